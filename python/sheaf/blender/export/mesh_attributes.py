"""The attributes of a mesh that graphs read, under the names in docs/shaders.md."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .hashes import hash_words, to_unit
from .mesh_data import Floats, read, read_positions
from .vertices import Indices

# For each type of attribute: the property that holds its value, how Blender stores it, and its width.
LAYOUTS = {"FLOAT": ("value", np.float32, 1), "INT": ("value", np.int32, 1), "INT8": ("value", np.int8, 1),
           "BOOLEAN": ("value", bool, 1), "FLOAT2": ("vector", np.float32, 2),
           "FLOAT_VECTOR": ("vector", np.float32, 3), "FLOAT_COLOR": ("color", np.float32, 4),
           "BYTE_COLOR": ("color", np.float32, 4)}

# To an Attribute node these mean something of Cycles' own, even where the mesh has an attribute of that name.
CYCLES_NAMES = re.compile(r"""N|Ng|uv|vertex_color|generated(_transform)?|(.*[._])?tangent(_sign)?|undeformed|
                              undisplaced(_N)?|motion_[PN]|particle|pointiness|random_per_island|point_random|
                              curve_(intercept|length|random)|ptex_(face_id|uv)|shadow_transparency|density|
                              color|flame|heat|temperature|velocity(_[xyz])?""", re.VERBOSE)


class Column(NamedTuple):
    domain: str  # "POINT", "CORNER" or "FACE"
    values: Floats  # a row for each


def read_edges(mesh: Any) -> Indices:
    return read(mesh.attributes[".edge_verts"].data, "value", np.int32, 2)


def sum_by_point(points: Indices, values: Any, count: int) -> Any:
    return np.stack([np.bincount(points, column, count) for column in values.T], axis=1)


def read_values(attribute: Any) -> Floats:
    name, dtype, width = LAYOUTS[attribute.data_type]
    return read(attribute.data, name, dtype, width).astype(np.float32, copy=False)


def read_stored(mesh: Any, name: str | None) -> Column | None:
    attribute = mesh.attributes.get(name) if name else None
    if not attribute or attribute.data_type not in LAYOUTS:
        return None
    values = read_values(attribute)
    if attribute.domain != "EDGE":
        return Column(attribute.domain, values)
    ends, count = read_edges(mesh).ravel(), len(mesh.vertices)
    edge_counts = np.bincount(ends, minlength=count).clip(1)[:, None]
    means = sum_by_point(ends, values.repeat(2, axis=0), count) / edge_counts
    return Column("POINT", means.astype(np.float32))


def generated(mesh: Any) -> Column:
    """From 0 to 1 across the texture space, by where each point was before any modifier moved it."""
    space = mesh.texco_mesh or mesh
    middle, reach = np.array(space.texspace_location, np.float32), np.array(space.texspace_size, np.float32)
    scale = np.divide(np.float32(0.5), reach, out=np.zeros_like(reach), where=reach != 0)
    return Column("POINT", (read(mesh.vertices, "undeformed_co", np.float32, 3) - middle) * scale + 0.5)


def unit(vectors: Any) -> Any:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30)


def pointiness(mesh: Any) -> Column:
    """The angle between a point's normal and its edges, over pi, and averaged with its neighbours' angles.

    Points at one place count as one, so that a split edge does not show.
    """
    places, merged = np.unique(read_positions(mesh) + 0, axis=0, return_inverse=True)  # -0 + 0 is 0.
    merged, count = merged.ravel(), len(places)
    normals = unit(sum_by_point(merged, read(mesh.vertex_normals, "vector", np.float32, 3), count))
    edges = np.unique(np.sort(merged[read_edges(mesh)], axis=1), axis=0)
    starts, ends = np.concatenate([edges, edges[:, ::-1]]).T
    degrees = np.bincount(starts, minlength=count)
    outward = sum_by_point(starts, unit(places[ends] - places[starts]), count) / degrees.clip(1)[:, None]
    angles = np.where(degrees > 0, np.arccos((normals * outward).sum(axis=1).clip(-1, 1)) / np.pi, 0)
    smoothed = (angles + np.bincount(starts, angles[ends], count)) / (degrees + 1)
    return Column("POINT", smoothed[merged, None].astype(np.float32))


def random_per_island(mesh: Any) -> Column:
    """A hash of the point that stands for each island after union by rank, over the edges in their order."""
    parents, ranks = list(range(len(mesh.vertices))), [0] * len(mesh.vertices)

    def find(point: int) -> int:
        while parents[point] != point:
            parents[point] = parents[parents[point]]
            point = parents[point]
        return point

    for first, second in read_edges(mesh).tolist():
        first, second = find(first), find(second)
        if first != second:
            if ranks[first] < ranks[second]:
                first, second = second, first
            parents[second] = first
            ranks[first] += ranks[first] == ranks[second]
    return Column("POINT", to_unit(hash_words([find(point) for point in range(len(parents))]))[:, None])


def point(mesh: Any) -> Column:
    return Column("POINT", np.arange(len(mesh.vertices), dtype=np.float32)[:, None])


def point_normal(mesh: Any) -> Column:
    return Column("POINT", read(mesh.vertex_normals, "vector", np.float32, 3))


COMPUTED = {compute.__name__: compute
            for compute in (generated, pointiness, random_per_island, point, point_normal)}
WIDTHS = {"uv": (2,), "color": (3, 4), "geometry": (1, 2, 3, 4)}


def of_meshes(names: Iterable[str]) -> frozenset[str]:
    """Those of a graph's attributes that a mesh holds. Sheaf makes tangents from their UV map."""
    sources = (re.sub("^tangent:", "uv:", name) for name in names)
    return frozenset(name for name in sources if name in COMPUTED or name.partition(":")[0] in WIDTHS)


def stored_name(mesh: Any, name: str) -> str | None:
    if name == "uv:":
        return next((layer.name for layer in mesh.uv_layers if layer.active_render), None)
    return mesh.attributes.default_color_name if name == "color:" else name.partition(":")[2]


def read_attribute(mesh: Any, name: str) -> Column | None:
    if name in COMPUTED:
        return COMPUTED[name](mesh)
    column = read_stored(mesh, stored_name(mesh, name))
    return column if column and column.values.shape[1] in WIDTHS[name.partition(":")[0]] else None


def is_beyond_export(mesh: Any, member: Any, name: str) -> bool:
    """Whether Cycles may find something else under that name than read_attribute does."""
    if name in COMPUTED or not (stored := stored_name(mesh, name)):
        return False
    if name.startswith("geometry:") and CYCLES_NAMES.fullmatch(stored):
        return True
    if attribute := mesh.attributes.get(stored):
        return LAYOUTS.get(attribute.data_type, (0, 0, 0))[2] not in WIDTHS[name.partition(":")[0]]
    return stored in member.vertex_groups
