"""A mesh's triangles, as a part for each material. 3MF has no normals, so shading is flat, as in a slicer."""

from typing import Any, Iterator

import lib3mf
import numpy as np

from ...nodes import Part
from ..conversion import BadInput
from ..polygons import weld
from .package import Array, fetch
from .paint import read_strokes
from .properties import Properties
from .slicers import Paint, Project, Volume

# Each colour under a texture costs a copy of its image, so more than these are averaged.
MAX_GROUNDS = 16


def part_of(positions: Array, triangles: Array, material: int) -> Part:
    firsts, vertices = weld(triangles.ravel())
    return Part(material=material, positions=positions[triangles.ravel()[firsts]],
                triangles=vertices.reshape(-1, 3))


def parts_of_group(positions: Array, triangles: Array, ids: Array, group: int,
                   properties: Properties) -> Iterator[Part]:
    """`ids` has the property of each corner. Triangles that are partly clear need a material of their own,
    as do those of each colour that lies under a texture."""
    table = properties.table(group)
    is_clear = (table.colours[:, 3] < 1)[ids].any(axis=1)
    grounds = np.zeros((len(ids), 3)) if table.grounds is None else table.grounds[ids[:, 0]]
    leaders, kinds = weld(is_clear.astype(np.intp), grounds)
    if len(leaders) > MAX_GROUNDS:
        grounds[:] = grounds.mean(axis=0)
        leaders, kinds = weld(is_clear.astype(np.intp))
    for kind, leader in enumerate(leaders):
        texture = table.texture
        if texture and table.grounds is not None:
            texture = properties.laid_over(texture, tuple(grounds[leader]))
        points, chosen = triangles[kinds == kind].ravel(), ids[kinds == kind].ravel()
        firsts, vertices = weld(points, chosen)
        yield Part(material=properties.material((1, 1, 1, 1), bool(is_clear[leader]), texture),
                   positions=positions[points[firsts]], triangles=vertices.reshape(-1, 3),
                   colours=table.colours[chosen[firsts]],
                   uv0=None if table.uvs is None else table.uvs[chosen[firsts]])


def apply_paint(positions: Array, triangles: Array, extruders: Array,
                paint: Paint) -> tuple[Array, Array, Array]:
    """Gives the three again, with each painted triangle cut into its pieces."""
    by_code: dict[str | None, list[int]] = {}
    for index, vertices in enumerate(triangles.tolist()):
        by_code.setdefault(paint.get(tuple(vertices)), []).append(index)
    corners, painted = [], []
    for code, indices in by_code.items():
        strokes, shares = read_strokes(code or "0")
        corners.append((shares @ positions[triangles[indices]][:, None]).reshape(-1, 3))
        painted.append(np.where(strokes > 0, strokes, extruders[indices, None]).ravel())
    positions = np.concatenate(corners)
    return positions, np.arange(len(positions)).reshape(-1, 3), np.concatenate(painted)


def read_parts(mesh: Any, volumes: tuple[Volume, ...], project: Project,
               properties: Properties) -> list[Part]:
    count = mesh.GetTriangleCount()
    positions = fetch(mesh, "getvertices", lib3mf.Position, mesh.GetVertexCount(), np.float32)
    triangles = fetch(mesh, "gettriangleindices", lib3mf.Triangle, count, np.uint32)
    rows = fetch(mesh, "getalltriangleproperties", lib3mf.TriangleProperties, count, np.uint32)
    group, property_id, has_own = mesh.GetObjectLevelProperty()
    if has_own:
        rows[rows[:, 0] == 0] = group, property_id, property_id, property_id
    extruders = np.full(count, -1)
    for volume in volumes:
        extruders[volume.first:volume.end] = volume.extruder
    parts: list[Part] = []
    for group in np.unique(rows[extruders >= 0, 0]).tolist():
        chosen = (extruders >= 0) & (rows[:, 0] == group)
        if group:
            parts += parts_of_group(positions, triangles[chosen], rows[chosen, 1:], group, properties)
            continue
        points, faces, filaments = positions, triangles[chosen], extruders[chosen]
        try:
            if paint := project.paint(mesh.PackagePart().GetPath(), mesh.GetModelResourceID()):
                points, faces, filaments = apply_paint(points, faces, filaments, paint)
        except BadInput as error:
            raise BadInput(f"object {mesh.GetModelResourceID()}: {error}") from None
        for extruder in np.unique(filaments).tolist():
            material = properties.material(project.filament(extruder))
            parts.append(part_of(points, faces[filaments == extruder], material))
    return parts
