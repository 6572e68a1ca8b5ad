"""Instances of one mesh in the very same place, as a linked duplicate that was never moved leaves them.

Cycles takes a ray into the space of each, and that rounding decides how much they shadow each other, however
small their faces are. overlaps.py has the rest.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..export.placements import Placement

DOUBLED = "a linked copy is in its place, and rounding decides how dark that is"


def repeats(placements: list[Placement]) -> Iterable[Placement]:
    """Those that have a matrix that is there twice. Instances of no size may gather anywhere."""
    matrices = np.concatenate([each.matrices[:, :3] for each in placements]) + np.float32(0)  # -0 + 0 is 0.
    owners = np.repeat(range(len(placements)), [len(each.matrices) for each in placements])
    rows = matrices.reshape(-1, 12).view(f"V{matrices[0].nbytes}").ravel()
    _, labels, counts = np.unique(rows, return_inverse=True, return_counts=True)
    is_double = (counts[labels] > 1) & matrices[..., :3].any(axis=(1, 2))
    return (placements[number] for number in np.unique(owners[is_double]))


def linked_doubles(placements: Iterable[Placement]) -> list[Placement]:
    by_mesh: dict[Any, list[Placement]] = {}
    for placement in placements:
        if placement.type == "MESH" and placement.data.polygons:
            by_mesh.setdefault(placement.data.as_pointer(), []).append(placement)
    return [double for group in by_mesh.values() if len(group) > 1 or len(group[0].matrices) > 1
            for double in repeats(group)]
