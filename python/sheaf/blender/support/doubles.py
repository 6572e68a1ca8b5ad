"""Surfaces that are there twice, as a duplicate that was never moved leaves them.

Cycles starts a ray on the surface itself, so rounding decides whether it hits the twin, and the two come out
darker than one would. Sheaf's rays start clear of both.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..export.mesh_data import read, read_positions
from ..export.placements import Placement

Keys = NDArray[np.uint64]

# Many meshes have a stray double face, which is as likely hidden as not. More of their area than this shows.
MAX_DOUBLED_SHARE = 0.1
# Points count as one within this part of a mesh's size, since a mirrored copy is not exact.
GRID = 2.0 ** -18
# The constants of SplitMix64 (Steele, Lea and Flood 2014).
MULTIPLIERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def hash_rows(words: NDArray[Any], seed: Any = 0) -> Keys:
    keys = np.full(len(words), seed, np.uint64)
    for column in words.T:
        keys += column.astype(np.uint64)
        for multiplier in MULTIPLIERS:
            keys = (keys ^ (keys >> np.uint64(30))) * multiplier
    return keys


def repeated(keys: Keys) -> NDArray[np.bool_]:
    ordered = np.sort(keys)
    return np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]])


def face_keys(mesh: Any) -> Keys:
    """The same for faces with the same corners, in any order."""
    positions = np.nan_to_num(read_positions(mesh))
    size = np.abs(positions).max() or np.float32(1)
    points = hash_rows(np.rint(positions / size / GRID).astype(np.int32), size.view(np.uint32))
    corners = points[read(mesh.attributes[".corner_vert"].data, "value", np.int32)]
    return np.add.reduceat(corners, read(mesh.polygons, "loop_start", np.int32))


def has_doubled_faces(mesh: Any, keys: Keys) -> bool:
    """Faces that stand back to back are where two solids touch, and do not count."""
    twins = np.flatnonzero(repeated(keys))
    if not len(twins):
        return False
    facing = np.rint(read(mesh.polygon_normals, "vector", np.float32, 3)[twins]).astype(np.int32)
    areas = read(mesh.polygons, "area", np.float32)
    doubled = twins[repeated(hash_rows(facing, keys[twins]))]
    return bool(areas[doubled].sum() > MAX_DOUBLED_SHARE * areas.sum())


class Doubles:
    """Follows the meshes from frame to frame. Call `note` for each one that is new, and then `found`."""

    def __init__(self) -> None:
        self._instances: dict[Placement, Keys] = {}
        self._meshes: dict[int, tuple[np.uint64, bool]] = {}  # of this frame, by address

    def note(self, placement: Placement) -> list[str]:
        mesh = placement.data
        if mesh.as_pointer() not in self._meshes:
            keys = face_keys(mesh)
            self._meshes[mesh.as_pointer()] = keys.sum(), has_doubled_faces(mesh, keys)
        shape, is_doubled = self._meshes[mesh.as_pointer()]
        matrices = placement.matrices[:, :3] + np.float32(0)  # -0 + 0 is 0.
        matrices = matrices[matrices[..., :3].any(axis=(1, 2))]  # Those of no size may gather anywhere.
        self._instances[placement] = hash_rows(matrices.reshape(-1, 12).view(np.uint32), shape)
        return ["its faces are there twice, which Cycles draws darker"] if is_doubled else []

    def found(self, placements: list[Placement]) -> list[Placement]:
        """Those among a frame's that have a copy in the very same place."""
        self._meshes.clear()
        self._instances = {each: self._instances[each] for each in placements if each in self._instances}
        if not self._instances:
            return []
        owners = np.repeat(range(len(self._instances)), [len(keys) for keys in self._instances.values()])
        doubled = set(owners[repeated(np.concatenate(list(self._instances.values())))].tolist())
        return [placement for number, placement in enumerate(self._instances) if number in doubled]
