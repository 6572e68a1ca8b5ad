"""Between rotation matrices, for column vectors, and quaternions (x, y, z, w), any number at once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def rotations_of(quaternions: ArrayLike) -> NDArray[Any]:
    x, y, z, w = np.moveaxis(np.asarray(quaternions, float), -1, 0)
    rows = [(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
            (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
            (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y))]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def quaternions_of(rotations: ArrayLike) -> NDArray[Any]:
    """Bar-Itzhack, "New method for extracting the quaternion from a rotation matrix", 2000."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(np.asarray(rotations, float), (-2, -1), (0, 1))
    rows = [(xx - yy - zz, xy + yx, xz + zx, zy - yz), (xy + yx, yy - xx - zz, yz + zy, xz - zx),
            (xz + zx, yz + zy, zz - xx - yy, yx - xy), (zy - yz, xz - zx, yx - xy, xx + yy + zz)]
    return np.asarray(np.linalg.eigh(np.moveaxis(np.array(rows), (0, 1), (-2, -1)))[1][..., -1])
