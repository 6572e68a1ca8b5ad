"""Turns Blender's face corners into Sheaf's vertices, which have one value of everything."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int32]

# Each round finds one more set of equal corners at every point. Few points have more, and their remaining
# corners merely take more room.
ROUNDS = 4


def rows_differ(values: NDArray[Any], these: Indices, those: Indices) -> NDArray[np.bool_]:
    differ = np.zeros(len(these), bool)
    for column in (values.take(these, axis=0) != values.take(those, axis=0)).T:
        differ |= column
    return differ


def weld(corner_points: Indices, point_count: int,
         columns: Sequence[NDArray[Any]]) -> tuple[Indices, Indices]:
    """Joins the corners of a point that agree in all columns, in linear time.

    Gives each corner's vertex, and for each vertex one of its corners.
    """
    corners = np.arange(len(corner_points), dtype=np.int32)
    leaders = corners.copy()
    pending = corners
    leader_of_point = np.empty(point_count, np.int32)
    for _ in range(ROUNDS):
        points = corner_points[pending]
        leader_of_point[points] = pending  # Any one of a point's corners will do.
        candidates = leader_of_point[points]
        differ = np.zeros(len(pending), bool)
        for values in columns:
            differ |= rows_differ(values, pending, candidates)
        leaders[pending[~differ]] = candidates[~differ]
        pending = pending[differ]
    is_leader = leaders == corners
    return (np.cumsum(is_leader, dtype=np.int32) - 1)[leaders], corners[is_leader]


def compact(triangles: Indices, vertex_count: int) -> tuple[Indices, Indices]:
    """Numbers only the vertices that are used. Gives the new triangles, and each vertex's old number."""
    used = np.zeros(vertex_count, bool)
    used[triangles] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[triangles], np.flatnonzero(used).astype(np.int32)
