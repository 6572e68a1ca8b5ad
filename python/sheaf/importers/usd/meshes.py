"""Meshes and implicit shapes, as a part for each of their materials."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from pxr import UsdGeom

import sheaf

from ..conversion import BadInput, Conversion
from ..polygons import triangulate, weld
from .looks import Look
from .primvars import Array, Primvar, are_indices, array_of, find_primvar, read_primvar
from .shapes import Shape, read_shape
from .skeletons import Binding, strongest
from .subdivision import Cage, Faces, Surface, choose_level, edge_keys, unit
from .vertices import fitted, read_primvars, shading_fields

HOLE = -1
NORMALS = "(normals)"  # No primvar has such a name.


@dataclass
class Polygons:
    points: Array
    counts: Array
    vertices: Array  # of each corner
    groups: Array  # of each face: the position of its look, or HOLE
    is_left_handed: bool = False
    normals: Primvar | None = None
    primvars: dict[str, Primvar] = field(default_factory=dict)
    influences: tuple[Array, Array] | None = None
    targets: list[Array] = field(default_factory=list)

    @staticmethod
    def of_shape(shape: Shape) -> "Polygons":
        count = len(shape.quads)
        return Polygons(shape.points.astype(np.float32), np.full(count, 4), shape.quads.ravel(),
                        np.zeros(count, np.int32),
                        normals=None if shape.normals is None else Primvar(shape.normals, "vertex"))

    @property
    def sizes(self) -> dict[str, int]:
        return {"vertex": len(self.points), "varying": len(self.points), "faceVarying": len(self.vertices),
                "uniform": len(self.counts)}

    def normals_of(self, points: Array, sectors: Array) -> Array:
        return Faces(self.counts, self.vertices).normals(points, sectors) * (-1 if self.is_left_handed else 1)


def material_subsets(prim: Any) -> list[Any]:
    """Some writers name no family."""
    subsets = UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Imageable(prim)) if prim.IsA(UsdGeom.Mesh) else ()
    return [subset for subset in subsets if subset.GetElementTypeAttr().Get() == "face" and (
        subset.GetFamilyNameAttr().Get() == "materialBind"
        or subset.GetPrim().HasRelationship("material:binding"))]


def subdivides(mesh: Any) -> bool:
    """Catmull-Clark is the default, but a writer that gives normals and names no scheme means polygons."""
    scheme = mesh.GetSubdivisionSchemeAttr()
    has_normals = mesh.GetNormalsAttr().HasAuthoredValue() or find_primvar(mesh.GetPrim(), "normals")
    return scheme.Get() in ("catmullClark", "loop") and bool(scheme.HasAuthoredValue() or not has_normals)


def read_mesh(prim: Any, looks: list[Look], binding: Binding | None, time: float, faces_in_scene: int,
              conversion: Conversion) -> list[sheaf.Part]:
    """`looks` has the prim's own, and then one for each of its material subsets."""
    mesh = UsdGeom.Mesh(prim)
    polygons = read_polygons(mesh, time) if mesh else Polygons.of_shape(read_shape(prim, time))
    if not len(polygons.vertices):
        return []
    names = {name for look in looks for name in look.primvars}
    polygons.primvars = read_primvars(prim, names, polygons.sizes, time, conversion)
    if binding:
        polygons.influences = binding.influences(len(polygons.points)) if binding.is_skinned else None
        polygons.targets = binding.targets(len(polygons.points))
    if mesh and subdivides(mesh):
        polygons = subdivide(polygons, mesh, time, faces_in_scene)
    elif mesh and (normals := read_normals(mesh, time)):
        polygons.normals = fitted(normals, f"{prim.GetPath()}: normals", polygons.sizes, conversion)
    parts = make_parts(polygons, looks)
    if binding and binding.keeps_volume:
        return [replace(part, dual_quaternion_shares=np.ones(len(np.asarray(part.positions))))
                for part in parts]
    return parts


def read_polygons(mesh: Any, time: float) -> Polygons:
    points = array_of(mesh.GetPointsAttr(), time).reshape(-1, 3)
    counts, vertices = (array_of(attribute, time, np.int32)
                        for attribute in (mesh.GetFaceVertexCountsAttr(), mesh.GetFaceVertexIndicesAttr()))
    if (counts < 0).any() or counts.sum(dtype=np.int64) != len(vertices):
        raise BadInput(f"{mesh.GetPath()}: faceVertexCounts: they add up to {counts.sum(dtype=np.int64)}, "
                       f"but there are {len(vertices)} faceVertexIndices")
    if not are_indices(vertices, len(points)):
        wrong = vertices[(vertices < 0) | (vertices >= len(points))][0]
        raise BadInput(f"{mesh.GetPath()}: faceVertexIndices: index {wrong} is out of range: "
                       f"there are {len(points)} points")
    if not (is_finite := np.isfinite(points).all(axis=1)).all():
        raise BadInput(f"{mesh.GetPath()}: points: point {is_finite.argmin()} is not finite")
    groups = np.zeros(len(counts), np.int32)
    subsets = [subset.GetIndicesAttr() for subset in material_subsets(mesh.GetPrim())]
    for group, attribute in *enumerate(subsets, 1), (HOLE, mesh.GetHoleIndicesAttr()):
        faces = array_of(attribute, time, np.int32)
        groups[faces[(faces >= 0) & (faces < len(counts))]] = group
    return Polygons(points, counts, vertices, groups, mesh.GetOrientationAttr().Get() == "leftHanded")


def read_normals(mesh: Any, time: float) -> Primvar | None:
    if found := find_primvar(mesh.GetPrim(), "normals"):
        return read_primvar(found, time)
    values = np.nan_to_num(array_of(mesh.GetNormalsAttr(), time), posinf=0, neginf=0).reshape(-1, 3)
    return Primvar(values, mesh.GetNormalsInterpolation()) if len(values) else None


def read_cage(polygons: Polygons, mesh: Any, time: float) -> Cage:
    chains, lengths, corners = (array_of(attribute, time, np.int64) for attribute in (
        mesh.GetCreaseIndicesAttr(), mesh.GetCreaseLengthsAttr(), mesh.GetCornerIndicesAttr()))
    sharpness, pinned = (array_of(attribute, time).clip(0)
                         for attribute in (mesh.GetCreaseSharpnessesAttr(), mesh.GetCornerSharpnessesAttr()))
    per_crease_or_edge = len(lengths), (lengths - 1).sum()
    if (lengths < 1).any() or lengths.sum() != len(chains) or len(sharpness) not in per_crease_or_edge:
        raise BadInput(f"{mesh.GetPath()}: its creaseIndices, creaseLengths and creaseSharpnesses disagree")
    if len(corners) != len(pinned) or not are_indices(corners, len(polygons.points)):
        raise BadInput(f"{mesh.GetPath()}: its cornerIndices do not fit its cornerSharpnesses and its points")
    pins, creases = np.zeros(len(polygons.points)), np.zeros(len(polygons.vertices))
    pins[corners] = pinned
    if len(starts := np.delete(np.arange(len(chains)), np.cumsum(lengths) - 1)):
        keys, firsts = np.unique(edge_keys(chains[starts], chains[starts + 1]), return_index=True)
        by_edge = np.repeat(sharpness, lengths - 1) if len(sharpness) == len(lengths) else sharpness
        faces = Faces(polygons.counts, polygons.vertices)
        edges = edge_keys(faces.vertices, faces.vertices[faces.next])
        nearest = np.searchsorted(keys, edges).clip(max=len(keys) - 1)
        creases = np.where(keys[nearest] == edges, by_edge[firsts][nearest], 0)
    cage = Cage(polygons.counts, polygons.vertices, creases, pins)
    if mesh.GetInterpolateBoundaryAttr().Get(time) == "edgeAndCorner":
        cage.pin(cage.faces_around == 1)
    return cage


def is_own_limit(cage: Cage, points: Array) -> bool:
    """Flat faces that touch no other, and whose corners are pinned, stay as they are."""
    if cage.faces_around.max() > 1 or not np.isinf(cage.pins).all():
        return False
    edges = unit(points[cage.vertices[cage.next]] - points[cage.vertices])
    return bool(abs((edges * cage.normals(points, cage.face)[cage.face]).sum(axis=1)).max() < 1e-5)


def subdivide(polygons: Polygons, mesh: Any, time: float, faces_in_scene: int) -> Polygons:
    """Skin weights and morph targets are subdivided with the points, so that it need be done only once."""
    if polygons.counts.min() < 3:  # OpenSubdiv too makes no surface of such a mesh.
        return polygons
    cage = read_cage(polygons, mesh, time)
    if mesh.GetInterpolateBoundaryAttr().Get(time) == "none":
        polygons.groups[cage.face[cage.on_boundary()[cage.vertices]]] = HOLE
    if is_own_limit(cage, polygons.points) and not polygons.targets and not polygons.influences:
        return polygons
    surface = Surface.of(cage, choose_level(len(cage.counts), faces_in_scene),
                         mesh.GetFaceVaryingLinearInterpolationAttr().Get(time))
    finest = surface.levels[-1]
    fine = Polygons(surface.at_vertices(polygons.points), finest.counts, finest.vertices,
                    surface.at_faces(polygons.groups), polygons.is_left_handed,
                    primvars={name: surface.primvar(primvar) for name, primvar in polygons.primvars.items()},
                    targets=[surface.at_vertices(target) for target in polygons.targets])
    if polygons.influences:
        joints, weights = polygons.influences
        used, columns = np.unique(joints, return_inverse=True)
        dense = np.zeros((len(joints), len(used)), np.float32)
        np.add.at(dense, (np.arange(len(joints))[:, None], columns.reshape(joints.shape)), weights)
        dense = surface.at_vertices(dense)
        order = np.argsort(-dense, axis=1)[:, :np.count_nonzero(dense, axis=1).max()]
        fine.influences = used[order], np.take_along_axis(dense, order, axis=1)
    sectors = finest.sectors()
    fine.normals = Primvar(fine.normals_of(fine.points, sectors), "faceVarying", sectors)
    return fine


def at_corners(primvar: Primvar, polygons: Polygons) -> Array:
    if primvar.interpolation == "faceVarying":
        return primvar.flattened()
    elements = polygons.vertices
    if primvar.interpolation == "uniform":
        elements = np.repeat(np.arange(len(polygons.counts)), polygons.counts)
    return np.asarray(primvar.values[primvar.rows_of(elements)])


def make_parts(polygons: Polygons, looks: list[Look]) -> list[sheaf.Part]:
    triangles, faces = triangulate(polygons.points, polygons.counts, polygons.vertices)
    if polygons.is_left_handed:
        triangles = triangles[:, ::-1]
    primvars = {**polygons.primvars, **({NORMALS: polygons.normals} if polygons.normals else {})}
    values = {name: at_corners(primvar, polygons) for name, primvar in primvars.items()}
    corners, welded = weld(polygons.vertices, *values.values())
    turns = normal_turns(polygons, values[NORMALS]) if polygons.normals and polygons.targets else None
    parts = []
    for group, look in enumerate(looks):
        if len(chosen := welded[triangles[polygons.groups[faces] == group]].ravel()):
            firsts, indices = weld(chosen)
            kept = corners[chosen[firsts]]
            own = {name: rows[kept] for name, rows in values.items()}
            parts.append(
                sheaf.Part(material=look.material, triangles=indices, normals=own.pop(NORMALS, None),
                           positions=polygons.points[polygons.vertices[kept]],
                           **shading_fields(look, own, len(kept)), **deformers(polygons, kept, turns)))
    return parts


def normal_turns(polygons: Polygons, normals: Array) -> tuple[Array, list[Array]]:
    """Each corner's sector, and what each target adds to the sectors' normals. Few files say."""
    sectors = weld(polygons.vertices, normals)[1]
    rest = polygons.normals_of(polygons.points, sectors)
    return sectors, [
        polygons.normals_of(polygons.points + target, sectors) - rest for target in polygons.targets]


def deformers(polygons: Polygons, corners: Array, turns: tuple[Array, list[Array]] | None) -> dict[str, Any]:
    points = polygons.vertices[corners]
    sets = strongest(*(columns[points] for columns in polygons.influences)) if polygons.influences else ()
    return {"influences": [sheaf.Influences(joints=joints, weights=weights) for joints, weights in sets],
            "targets": [sheaf.Target(positions=target[points],
                                     normals=turns[1][index][turns[0][corners]] if turns else None)
                        for index, target in enumerate(polygons.targets)]}
