"""Makes the sparse Grid of the scene format out of dense arrays of voxels."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .nodes import Grid

LEAF_SIDE = 8
LEAF_VOXELS = LEAF_SIDE ** 3
MAX_CODE = 0xffff
MAX_VALUE = 1e17  # The format's limit leaves room for the difference of two such.


def bounded(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.nan_to_num(values).clip(-MAX_VALUE, MAX_VALUE), np.float32)


class GridBuilder:
    """Takes a grid piece by piece, so that it is never dense in memory all at once.

    `background` has as many numbers as each voxel does. With `quantised`, a grid of single numbers takes 16
    bits a voxel, and each is within 1/131,070 of the range of its leaf.
    """

    def __init__(self, background: ArrayLike = 0, quantised: bool = False) -> None:
        self._background = bounded(np.array(background, np.float32, ndmin=1))
        self._width = len(self._background)
        self._quantised = quantised and self._width == 1
        self._pieces: dict[str, list[NDArray[Any]]] = {}

    def add(self, voxels: ArrayLike, corner: ArrayLike = (0, 0, 0)) -> None:
        """`voxels` is indexed by x, y and z. Its first lies at `corner`, whose indices are multiples of 8 and
        not negative. NaN counts as 0."""
        leaves, places = self._cut(np.asarray(voxels, np.float32))
        places += np.asarray(corner) // LEAF_SIDE
        low, high = leaves.min(1), leaves.max(1)
        if not -MAX_VALUE <= low.min() <= high.max() <= MAX_VALUE:
            leaves = bounded(leaves)
            low, high = leaves.min(1), leaves.max(1)
        varies = (low != high).any(1)
        is_tile = ~varies & (low != self._background).any(1)
        self._keep(tiles=places[is_tile].astype(np.uint32), tile_values=low[is_tile].ravel(),
                   leaves=places[varies].astype(np.uint32))
        if not self._quantised:
            self._keep(values=leaves[varies].reshape(-1, LEAF_VOXELS))
            return
        low, quantum = low[varies], np.maximum((high - low)[varies] / MAX_CODE, np.finfo(np.float32).tiny)
        codes = leaves[varies, :, 0]
        codes -= low
        codes /= quantum
        self._keep(codes=np.rint(codes, out=codes).astype(np.uint16), ranges=np.hstack([low, quantum]))

    def grid(self, name: str, matrix: ArrayLike) -> Grid:
        """`matrix` has three rows, from a voxel's indices to object space. This empties the builder."""
        arrays = {field: np.concatenate(self._pieces.pop(field)) for field in list(self._pieces)}
        for array in arrays.values():
            array.flags.writeable = False  # So the encoder need not look for changes in it.
        return Grid(name=name, matrix=tuple(np.ravel(matrix)), width=self._width,
                    background=(*self._background, *[0] * (4 - self._width)), **arrays)

    def _keep(self, **arrays: NDArray[Any]) -> None:
        for field, array in arrays.items():
            self._pieces.setdefault(field, []).append(array)

    def _cut(self, voxels: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Into leaves, by voxel and then by number, and their places."""
        x, y, z = voxels.shape[:3]
        voxels = voxels.reshape(x, y, z, self._width)
        counts = [-(-side // LEAF_SIDE) for side in (x, y, z)]
        if any(side % LEAF_SIDE for side in (x, y, z)):
            whole = np.tile(self._background, [count * LEAF_SIDE for count in counts] + [1])
            whole[:x, :y, :z] = voxels
            voxels = whole
        blocks = voxels.reshape(counts[0], LEAF_SIDE, counts[1], LEAF_SIDE, counts[2], LEAF_SIDE, self._width)
        return (blocks.transpose(0, 2, 4, 1, 3, 5, 6).reshape(-1, LEAF_VOXELS, self._width),
                np.indices(counts).reshape(3, -1).T)


def dense_grid(name: str, voxels: ArrayLike, matrix: ArrayLike, quantised: bool = False) -> Grid:
    """From an array that is indexed by x, y and z, and then by number if a voxel has 3 or 4."""
    builder = GridBuilder(np.zeros(np.shape(voxels)[3:]), quantised)
    builder.add(voxels)
    return builder.grid(name, matrix)
