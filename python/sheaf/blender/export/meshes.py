"""An evaluated mesh, as a part for each material that it wears."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

import sheaf

from .deformation import Deformation
from .materials import Worn
from .mesh_attributes import Column, of_meshes, read_attribute
from .mesh_data import read, read_positions, read_slots, settled
from .vertices import Indices, compact, weld

# These stand among the attributes, none of which has such a name.
NORMALS, MOTION, MOTION_NORMALS = "normals", "motion", "motion_normals"
POINT = "point"  # Where any part is displaced, all have this attribute, so that they stay joined.


def read_flags(mesh: Any, name: str, count: int) -> Any:
    flags = mesh.attributes.get(name)
    return read(flags.data, "value", bool) if flags else np.zeros(count, bool)


def read_shading(mesh: Any) -> tuple[Column | None, Any]:
    """The normals that Cycles blends, and which faces do without them."""
    domain, flat = mesh.normals_domain, np.zeros(len(mesh.polygons), bool)
    if domain == "FACE":
        return None, flat
    # Until Blender 5.1, flat faces alone do not part the normals of the smooth faces around them.
    if domain == "CORNER" and bpy.app.version < (5, 1) and not mesh.has_custom_normals and \
            not read_flags(mesh, "sharp_edge", 0).any():
        domain, flat = "POINT", read_flags(mesh, "sharp_face", len(flat))
    normals = mesh.vertex_normals if domain == "POINT" else mesh.corner_normals
    return Column(domain, read(normals, "vector", np.float32, 3)), flat


def motion_columns(deformation: Deformation | None, normals: Column | None) -> dict[str, Column]:
    columns = {MOTION: Column("POINT", deformation.positions)} if deformation else {}
    if deformation and normals and normals.domain in deformation.normals:
        columns[MOTION_NORMALS] = Column(normals.domain, deformation.normals[normals.domain])
    return columns


class Surface:
    """All of a mesh's triangles, on vertices that have one value of each column that is not by face."""

    def __init__(self, mesh: Any, attributes: frozenset[str], deformation: Deformation | None) -> None:
        normals, self.flat_faces = read_shading(mesh)
        found = {NORMALS: normals, **{name: read_attribute(mesh, name) for name in attributes}}
        self.columns = {name: column for name, column in found.items() if column}
        self.columns.update(motion_columns(deformation, normals))
        self.positions = read_positions(mesh)
        self.faces = read(mesh.loop_triangle_polygons, "value", np.int32)
        corner_points = read(mesh.attributes[".corner_vert"].data, "value", np.int32)
        by_corner = [column.values for column in self.columns.values() if column.domain == "CORNER"]
        self.rows: dict[str, Indices] = {"POINT": np.arange(len(self.positions), dtype=np.int32)}
        corner_vertices = corner_points
        if by_corner:
            corner_vertices, corners = weld(corner_points, len(self.positions), by_corner)
            self.rows = {"POINT": corner_points[corners], "CORNER": corners}
        self.triangles = corner_vertices[read(mesh.loop_triangles, "loops", np.int32, 3)]

    def drop_triangles_at_no_place(self) -> None:
        """A modifier may leave a point infinite, or no number. Cycles draws the rest of such a mesh."""
        if not np.isfinite(self.positions).all():
            whole = np.isfinite(self.positions).all(axis=1)[self.rows["POINT"]][self.triangles].all(axis=1)
            self.triangles, self.faces = self.triangles[whole], self.faces[whole]

    def number_points_in_use(self) -> None:
        """The format has no room for those that no triangle has."""
        if POINT in self.columns:
            used = np.zeros(len(self.positions), bool)
            used[self.rows["POINT"][self.triangles]] = True
            self.columns[POINT] = Column("POINT", (np.cumsum(used) - 1).astype(np.float32)[:, None])

    def part(self, chosen: Any, worn: Worn, is_flat: bool) -> sheaf.Part:
        triangles, vertices = compact(self.triangles[chosen], len(self.rows["POINT"]))
        rows = {"FACE": self.faces[chosen], **{domain: rows[vertices] for domain, rows in self.rows.items()}}

        def values(column: Column) -> Any:
            return settled(column.values.take(rows[column.domain], axis=0))

        attributes = tuple(
            sheaf.Attribute(name=name, domain="face" if column.domain == "FACE" else "vertex",
                            width=column.values.shape[1], values=values(column).ravel())
            for name in sorted({POINT, *of_meshes(worn.attributes)}) if (column := self.columns.get(name)))
        normals = None if is_flat else self.columns.get(NORMALS)
        steps = {name: values(self.columns[name]).reshape(-1, 3) for name in (MOTION, MOTION_NORMALS)
                 if name in self.columns and (normals or name == MOTION)}
        return sheaf.Part(material=worn.index, triangles=settled(triangles.view(np.uint32)),
                          positions=values(Column("POINT", self.positions)),
                          normals=normals and values(normals), attributes=attributes, **steps)


def used_slots(mesh: Any, slot_count: int) -> list[int]:
    return [int(slot) for slot in np.flatnonzero(np.bincount(read_slots(mesh, slot_count)))]


def export_mesh(mesh: Any, slots: Sequence[Worn | None], changes: bool,
                deformation: Deformation | None = None) -> sheaf.Mesh | None:
    """A slot that no face has may be None. Gives None for a mesh with no triangles."""
    worn = {each.index: each for each in slots if each}
    surface = Surface(mesh, of_meshes(name for each in worn.values() for name in each.attributes),
                      deformation)
    surface.drop_triangles_at_no_place()
    surface.number_points_in_use()
    materials = np.array([each.index if each else 0 for each in slots], np.int32)
    kinds = (2 * materials[read_slots(mesh, len(slots))] + surface.flat_faces)[surface.faces]
    present = np.flatnonzero(np.bincount(kinds)).tolist()
    parts = tuple(surface.part(kinds == kind if len(present) > 1 else slice(None), worn[kind // 2],
                               is_flat=kind % 2 == 1) for kind in present)
    return sheaf.Mesh(name=mesh.name, changes=changes, parts=parts) if parts else None
