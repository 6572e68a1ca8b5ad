"""Skin weights as most formats list them, in the sets of four that a Part has."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..nodes import Influences


def influences_of(starts: NDArray[Any], counts: NDArray[Any], joints: NDArray[Any], weights: NDArray[Any],
                  spare_joint: int) -> list[Influences]:
    """Each vertex has so many of the joints and weights, from its start on. One that has none goes to the
    spare joint."""
    starts, counts, sets = starts[:, None], counts[:, None], []
    for first in range(0, max(int(counts.max()), 1), 4):
        ranks = np.arange(first, first + 4)
        is_used = ranks < counts
        four_joints = np.full(is_used.shape, spare_joint, np.uint16)
        four_weights = ((ranks == 0) & (counts == 0)).astype(np.float32)
        chosen = (starts + ranks)[is_used]
        four_joints[is_used], four_weights[is_used] = joints[chosen], weights[chosen]
        sets.append(Influences(joints=four_joints, weights=four_weights))
    return sets
