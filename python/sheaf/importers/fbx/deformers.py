"""Skins and blend shapes."""

import numpy as np
import ufbx

from ...nodes import Influences, Skin, Target
from ..polygons import weld
from ..skins import influences_of
from .library import Array, matrix_of, view


def read_skin(skin: ufbx.SkinDeformer, holder: int, centre: Array) -> Skin:
    """Its last joint is the mesh's own object, for the vertices that no bone moves."""
    from_centre = np.eye(4)
    from_centre[:3, 3] = centre
    binds = [matrix_of(cluster.geometry_to_bone) @ from_centre for cluster in skin.clusters]
    return Skin(joints=[*(cluster.bone_node.typed_id for cluster in skin.clusters), holder],
                inverse_binds=np.array([*binds, np.eye(4)])[:, :3])


def read_influences(skin: ufbx.SkinDeformer, points: Array) -> list[Influences]:
    """Of the vertices that lie at these points of the mesh."""
    ranges, pairs = view(skin.vertices)[points], view(skin.weights)
    return influences_of(ranges["start"], ranges["count"], pairs["cluster"], pairs["weight"],
                         len(skin.clusters))


def keyframe_weights(channel: ufbx.BlendChannel, weights: Array) -> Array:
    """For each weight of a channel, those of its shapes. In-betweens blend from each to the next."""
    knots = np.array([0, *(keyframe.target_weight for keyframe in channel.keyframes)])
    order = np.argsort(knots, kind="stable")
    upper = np.searchsorted(knots[order], weights).clip(1, len(knots) - 1)
    low, high = order[upper - 1], order[upper]
    span = knots[high] - knots[low]
    share = (weights - knots[low]) / np.where(span > 0, span, np.inf)
    shares = np.zeros((len(weights), len(knots)))
    shares[np.arange(len(weights)), low] = 1 - share
    shares[np.arange(len(weights)), high] = share
    return shares[:, 1:]


def shape_offsets(shape: ufbx.BlendShape, point_count: int) -> Array:
    offsets = np.zeros((point_count, 3), np.float32)
    if shape.num_offsets:
        points, moves = view(shape.offset_vertices), view(shape.position_offsets)
        if len(shape.offset_weights) == len(points):
            moves = moves * view(shape.offset_weights)[:, None]
        offsets[points[points < point_count]] = moves[points < point_count]
    return offsets


def smooth_normals(positions: Array, triangles: Array, groups: Array) -> Array:
    """Of each vertex: the mean, by area, of the triangles around all the vertices of its group."""
    a, b, c = (positions[corner].astype(float) for corner in triangles.T)
    faces = np.cross(b - a, c - a).repeat(3, axis=0)
    sums = np.column_stack([np.bincount(groups[triangles].ravel(), axis, len(groups)) for axis in faces.T])
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    return np.asarray(sums / np.where(lengths > 0, lengths, 1))[groups]


def read_targets(shapes: list[ufbx.BlendShape], point_count: int, points: Array, positions: Array,
                 normals: Array | None, triangles: Array) -> list[Target]:
    """Most writers leave a shape's normals at zero, so these turn as the surface does."""
    if normals is not None:
        groups = weld(points, normals)[1]
        at_rest = smooth_normals(positions, triangles, groups)
    targets = []
    for shape in shapes:
        moves = shape_offsets(shape, point_count)[points]
        if not moves.any():
            targets.append(Target())
        elif normals is None:
            targets.append(Target(positions=moves))
        else:
            turns = smooth_normals(positions + moves, triangles, groups) - at_rest
            targets.append(Target(positions=moves, normals=turns.astype(np.float32)))
    return targets
