"""Meshes, and the objects that place them. Materials belong to a node, so instances may differ in them."""

from typing import Any, Iterator, NamedTuple

import numpy as np
import ufbx

from ...nodes import Mesh, Object, Part, Skin
from ...srgb import srgb_to_linear
from ..conversion import BadInput
from ..polygons import triangulate, weld
from .deformers import keyframe_weights, read_influences, read_skin, read_targets
from .library import Array, matrix_of, per_corner, view
from .materials import Surface, Surfaces
from .nurbs import tessellate
from .stage import Stage

# A larger mesh is read in several parts, which bounds the memory that is needed on the way.
MAX_FACES_IN_PART = 1 << 16
# Of the angle by which rounding may have turned a face's normal: a degree.
FACET_COSINE = 0.99985


class Sphere(NamedTuple):
    centre: Array
    radius: float


class Layout(NamedTuple):
    """What the material in one slot needs of a mesh's vertices."""

    uv_sets: tuple[int, ...]
    has_colours: bool


class Shape(NamedTuple):
    """A mesh that has been read."""

    mesh: int
    slots: list[int]  # of each part
    origin: Array  # of its vertices, in the file's mesh
    bounds: Sphere  # from there


def sphere_around(points: Array) -> Sphere:
    lower, upper = (np.array([bound(axis) for axis in points.T]) for bound in (np.min, np.max))
    if not np.isfinite(lower + upper).all():
        x, y, z = points[np.argmin(np.isfinite(points).all(axis=1))]
        raise BadInput(f"a vertex is at ({x:g}, {y:g}, {z:g})")
    return Sphere((lower + upper) / 2, float(np.linalg.norm(upper - lower)) / 2)


def faces_by_slot(mesh: ufbx.Mesh) -> dict[int, Array]:
    is_drawn = view(mesh.faces)[:, 1] >= 3
    if len(mesh.face_hole):
        is_drawn &= ~view(mesh.face_hole)
    faces = np.flatnonzero(is_drawn).astype(np.uint32)
    slots = view(mesh.face_material)[faces] if len(mesh.face_material) else np.zeros(len(faces), "u4")
    return {int(slot): faces[slots == slot] for slot in np.flatnonzero(np.bincount(slots))}


def layout_for(mesh: ufbx.Mesh, surface: Surface, has_material: bool) -> Layout:
    """A texture that names no UV set of the mesh takes the first. Materials ignore vertex colours, in which
    game assets keep masks."""
    names = [uv_set.name for uv_set in mesh.uv_sets]
    indices = tuple(names.index(name) if name and name in names else 0 for name in surface.uv_sets)
    return Layout(indices if names else (), mesh.vertex_color.exists and not has_material)


def corner_values(mesh: ufbx.Mesh, layout: Layout, corners: Array) -> Iterator[tuple[str, Array]]:
    """By the name of a part's field. Writers give a degenerate face's as NaN."""
    attributes = {f"uv{number}": mesh.uv_sets[index].vertex_uv for number, index in enumerate(layout.uv_sets)}
    attributes["normals"] = mesh.vertex_normal
    if layout.has_colours:
        attributes["colours"] = mesh.vertex_color
    for name, attribute in attributes.items():
        if attribute.exists and len(attribute.values):
            values = per_corner(attribute, corners).astype(np.float32)
            yield name, values if np.isfinite(values).all() else np.nan_to_num(values, posinf=0, neginf=0)


def is_faceted(mesh: ufbx.Mesh, points: Array, normals: Array, triangles: Array) -> bool:
    """Whether the normals only repeat the triangles' own. They would then triple the vertices for nothing."""
    a, b, c = (normals.take(corners, axis=0) for corners in triangles.T)
    if (a != b).any() or (a != c).any():
        return False
    first, second, third = view(mesh.vertices).take(points.take(triangles.T), axis=0)
    own = np.cross(second - first, third - first)
    agreement, own_length, length = (np.einsum("ij,ij->i", *pair) for pair in ((own, a), (own, own), (a, a)))
    return bool((agreement ** 2 >= FACET_COSINE ** 2 * own_length * length).all())


def read_part(mesh: ufbx.Mesh, faces: Array, layout: Layout, material: int, origin: Array,
              shapes: list[ufbx.BlendShape]) -> Part:
    starts, counts = view(mesh.faces).take(faces, axis=0).astype(np.intp).T
    corners = np.arange(counts.sum()) + (starts - (np.cumsum(counts) - counts)).repeat(counts)
    points = view(mesh.vertex_indices).take(corners)
    values = dict(corner_values(mesh, layout, corners))
    triangles = triangulate(view(mesh.vertices), counts, points)[0]
    if "normals" in values and is_faceted(mesh, points, values["normals"], triangles):
        del values["normals"]
    firsts, vertices = weld(points, *values.values())
    triangles = vertices.take(triangles).astype(np.uint32)
    points = points.take(firsts)
    positions = (view(mesh.vertices).take(points, axis=0) - origin).astype(np.float32)
    fields: dict[str, Any] = {name: each.take(firsts, axis=0) for name, each in values.items()}
    for name, each in fields.items():
        if name.startswith("uv"):
            each[:, 1] = 1 - each[:, 1]
        elif name == "colours":
            each[:, :3], each[:, 3] = srgb_to_linear(each[:, :3]), 1
    if skin := skin_of(mesh):
        fields["influences"] = read_influences(skin, points)
        shares = view(skin.vertices)["dual_quaternion_weight"][points]
        fields["dual_quaternion_shares"] = shares.astype(np.float32) if shares.any() else None
    if shapes:
        fields["targets"] = read_targets(shapes, mesh.num_vertices, points, positions, fields.get("normals"),
                                         triangles)
    return Part(material=material, positions=positions, triangles=triangles, **fields)


def skin_of(mesh: ufbx.Mesh) -> ufbx.SkinDeformer | None:
    return next((skin for skin in mesh.skin_deformers if len(skin.clusters)), None)


def nurbs_of(node: ufbx.Node) -> ufbx.NurbsSurface | None:
    return node.attrib if node.attrib_type == ufbx.ElementType.NURBS_SURFACE else None


class Meshes:
    def __init__(self, stage: Stage, surfaces: Surfaces) -> None:
        self.nodes: list[Mesh] = []
        self.skins: list[Skin] = []
        self.spheres: list[Sphere] = []  # around each placed mesh, in the world
        self._stage, self._surfaces = stage, surfaces
        self._faces: dict[ufbx.Mesh, dict[int, Array]] = {}
        self._shapes: dict[object, Shape] = {}
        self._keyed = {prop.element for layer in stage.file.anim_layers for prop in layer.anim_props
                       if prop.prop_name == "DeformPercent"}
        if len(stage.file.nurbs_trim_surfaces):
            stage.conversion.warn("its trimmed NURBS surfaces are left out; export them as polygons")

    def has_faces(self, node: ufbx.Node) -> bool:
        if node.mesh and node.mesh.num_triangles and node.mesh not in self._faces:
            self._faces[node.mesh] = faces_by_slot(node.mesh)
        return bool(self._faces.get(node.mesh) or nurbs_of(node))

    def place(self, node: ufbx.Node) -> None:
        materials = list(node.materials)
        has_colours = bool(node.mesh and node.mesh.vertex_color.exists)
        worn = {slot: materials[slot] if slot < len(materials) else None
                for slot in self._faces.get(node.mesh, [0])}
        surfaces = {slot: self._surfaces.of(material) if material else self._surfaces.plain(has_colours)
                    for slot, material in worn.items()}
        try:
            shape = self._mesh_shape(node, worn, surfaces) if node.mesh else self._nurbs_shape(node, surfaces)
        except BadInput as error:
            raise BadInput(f'mesh "{self._stage.name_of(node)}": {error}') from None
        holder = self._add_holder(node, shape)
        wears = [surfaces[slot].material for slot in shape.slots]
        is_own = wears == [part.material for part in self.nodes[shape.mesh].parts]
        self._stage.change(holder, mesh=shape.mesh, materials=None if is_own else wears)
        if node.mesh:
            self._deform(node, holder, shape)

    def _channels(self, mesh: ufbx.Mesh) -> list[ufbx.BlendChannel]:
        """A character may come with hundreds that are never used."""
        return [channel for deformer in mesh.blend_deformers for channel in deformer.channels
                if len(channel.keyframes) and (channel.weight or channel in self._keyed)]

    def _mesh_shape(self, node: ufbx.Node, worn: dict[int, Any], surfaces: dict[int, Surface]) -> Shape:
        mesh = node.mesh
        layouts = {slot: layout_for(mesh, surfaces[slot], worn[slot] is not None) for slot in worn}
        key = mesh, *layouts.values()
        if key not in self._shapes:
            centre, radius = sphere_around(view(mesh.vertices))
            # Floats would lose the detail of a mesh that lies far from its own origin, as surveys do.
            origin = centre if np.abs(centre).max() > 16 * radius else np.zeros(3)
            blends = [keyframe.shape for channel in self._channels(mesh) for keyframe in channel.keyframes]
            pieces = [(slot, faces[first:first + MAX_FACES_IN_PART])
                      for slot, faces in self._faces[mesh].items()
                      for first in range(0, len(faces), MAX_FACES_IN_PART)]
            parts = [read_part(mesh, faces, layouts[slot], surfaces[slot].material, origin, blends)
                     for slot, faces in pieces]
            self._shapes[key] = Shape(len(self.nodes), [slot for slot, _ in pieces], origin,
                                      Sphere(centre - origin, radius))
            self.nodes.append(Mesh(name=mesh.name or self._stage.name_of(node), parts=parts))
        return self._shapes[key]

    def _nurbs_shape(self, node: ufbx.Node, surfaces: dict[int, Surface]) -> Shape:
        if node.attrib not in self._shapes:
            part = tessellate(node.attrib, surfaces[0].material)
            bounds = sphere_around(np.asarray(part.positions))
            self._shapes[node.attrib] = Shape(len(self.nodes), [0], np.zeros(3), bounds)
            self.nodes.append(Mesh(name=self._stage.name_of(node), parts=[part]))
        return self._shapes[node.attrib]

    def _add_holder(self, node: ufbx.Node, shape: Shape) -> int:
        """A geometric transform moves a node's mesh but not its children, so it needs its own object."""
        stage, holder = self._stage, int(node.typed_id)
        if stage.visibility.switches(node):
            stage.switch(holder := stage.add(Object(name=stage.name_of(node), parent=holder)), node)
        from_origin = np.eye(4)
        from_origin[:3, 3] = shape.origin
        if node.has_geometry_transform or shape.origin.any():
            matrix = matrix_of(node.geometry_to_node) @ from_origin
            holder = stage.add(Object(name=stage.name_of(node), parent=holder, matrix=matrix[:3]))
        to_world = matrix_of(node.geometry_to_world) @ from_origin
        self.spheres.append(Sphere(to_world[:3] @ (*shape.bounds.centre, 1),
                                   shape.bounds.radius * float(np.abs(to_world[:3, :3]).max())))
        return holder

    def _deform(self, node: ufbx.Node, holder: int, shape: Shape) -> None:
        stage, mesh = self._stage, node.mesh
        if channels := self._channels(mesh):
            stage.blends[holder] = channels
            stage.change(holder, weights=np.hstack([keyframe_weights(channel, np.array([channel.weight]))[0]
                                                    for channel in channels]))
        if skin := skin_of(mesh):
            stage.change(holder, skin=len(self.skins))
            self.skins.append(read_skin(skin, holder, shape.origin))
        losses = {
            "does not play its geometry cache": len(mesh.cache_deformers),
            "is not subdivided": mesh.subdivision_preview_levels and
            mesh.subdivision_display_mode >= ufbx.SubdivisionDisplayMode.HULL_AND_SMOOTH,
        }
        for loss in filter(losses.get, losses):
            stage.conversion.warn(f'mesh "{stage.name_of(node)}" {loss}')
