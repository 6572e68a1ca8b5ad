"""Polygons to triangles, and corners to vertices. Both work on whole meshes at once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .conversion import BadInput

Indices = NDArray[np.intp]
Points = NDArray[np.float64]

# To cut ears takes time in the square of the number of corners.
MAX_CONCAVE_CORNERS = 32768


def triangulate(positions: ArrayLike, counts: ArrayLike, indices: ArrayLike) -> tuple[Indices, Indices]:
    """Takes each face's number of corners, and each corner's vertex. Gives each triangle's three corners,
    and its face. The triangles are in the order of the faces, and a face of under three corners has none."""
    positions, counts, indices = np.asarray(positions), np.asarray(counts, np.intp), np.asarray(indices)
    starts = np.cumsum(counts) - counts
    yields = np.maximum(counts - 2, 0)
    firsts = np.cumsum(yields) - yields
    faces = np.repeat(np.arange(len(counts)), yields)
    second = np.arange(len(faces)) + (starts + 1 - firsts)[faces]
    corners = np.stack([starts[faces], second, second + 1], axis=1)
    # Those fans are right for convex faces.
    for count in np.unique(counts[counts > 3]):
        chosen = np.flatnonzero(counts == count)
        outlines = flatten(positions[indices[starts[chosen, None] + np.arange(count)]].astype(np.float64))
        is_concave = (turn(np.roll(outlines, 1, 1), outlines, np.roll(outlines, -1, 1)) < 0).any(axis=1)
        if not len(chosen := chosen[is_concave]):
            continue
        if count > MAX_CONCAVE_CORNERS:
            raise BadInput(f"a concave face has {count:,} corners, and the limit is {MAX_CONCAVE_CORNERS:,}")
        ears = cut_ears(outlines[is_concave])
        corners[firsts[chosen, None] + np.arange(count - 2)] = starts[chosen, None, None] + ears
    return corners, faces


def flatten(faces: Points) -> Points:
    """Sees each face along the axis that is nearest to its normal, from where it runs anticlockwise."""
    faces = faces - faces[:, :1]
    normals = np.cross(faces[:, 1:-1], faces[:, 2:]).sum(axis=1)
    axes = np.abs(normals).argmax(axis=1)
    is_reversed = normals[np.arange(len(faces)), axes] < 0
    kept = (axes[:, None] + np.where(is_reversed[:, None], (2, 1), (1, 2))) % 3
    return np.take_along_axis(faces, kept[:, None, :], axis=2)


def turn(a: Points, b: Points, c: Points) -> Points:
    """Positive where the way from a through b to c turns left."""
    first, second = b - a, c - a
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def cut_ears(outlines: Points) -> Indices:
    """Meisters, "Polygons have ears", 1975. All the outlines have as many points, and are cut in step."""
    number, count, _ = outlines.shape
    following, preceding = (np.tile(np.roll(np.arange(count), shift), (number, 1)) for shift in (-1, 1))
    remains = np.ones((number, count), bool)
    tips, done, misses = np.zeros((3, number), np.intp)
    triangles = np.empty((number, count - 2, 3), np.intp)
    while len(rows := np.flatnonzero(done < count - 2)):
        ear = np.stack([preceding[rows, tips[rows]], tips[rows], following[rows, tips[rows]]], axis=1)
        points = outlines[rows]
        a, b, c = (outlines[rows, ear[:, i], None] for i in range(3))
        inside = remains[rows] & (turn(a, b, points) >= 0) & (turn(b, c, points) >= 0)
        inside &= turn(c, a, points) >= 0
        for corner in a, b, c:  # The two sides of a bridge to a hole lie on one another.
            inside &= (points != corner).any(axis=2)
        # An outline that crosses itself may have no ear, and then loses its corners in turn.
        has_no_ear = misses[rows] >= count - done[rows]
        is_cut = (turn(a, b, c)[:, 0] > 0) & ~inside.any(axis=1) | has_no_ear
        tips[rows] = np.where(is_cut, ear[:, 0], ear[:, 2])
        misses[rows] = np.where(is_cut & ~has_no_ear, 0, misses[rows] + 1)
        rows, ear = rows[is_cut], ear[is_cut]
        triangles[rows, done[rows]] = ear
        done[rows] += 1
        remains[rows, ear[:, 1]] = False
        following[rows, ear[:, 0]], preceding[rows, ear[:, 2]] = ear[:, 2], ear[:, 0]
    return triangles


def weld(points: NDArray[Any], *attributes: NDArray[Any]) -> tuple[Indices, Indices]:
    """Takes each corner's point, as an index, and its other indices or rows of values. Corners that agree in
    all of them become one vertex. Gives a corner for each vertex, and the vertex of each corner."""
    tables = [array.reshape(len(points), -1) for array in attributes if array.size]
    leaders = np.empty(len(points), np.intp)
    leader_of_point = np.empty(int(points.max(initial=0)) + 1, np.intp)
    left = np.arange(len(points))
    # A round settles one vertex at each point, which is all that most have. It costs far less than a sort.
    for _ in range(8):
        leader_of_point[points[::-1]] = left[::-1]
        leaders[left] = proposed = leader_of_point[points]
        differs = np.zeros(len(left), bool)
        for table in tables:
            own = table if len(left) == len(table) else table.take(left, axis=0)
            for column in (table.take(proposed, axis=0) != own).T:
                differs |= column
        differs &= proposed != left
        left, points = left[differs], points[differs]
        if not len(left):
            break
    else:
        rows = np.column_stack([points, *(table[left] for table in tables)])
        _, firsts, inverse = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        leaders[left] = left[firsts[inverse.ravel()]]
    leads = leaders == np.arange(len(leaders))
    return np.flatnonzero(leads), (np.cumsum(leads) - 1)[leaders]
