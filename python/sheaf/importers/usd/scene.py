"""Puts a stage's prims into a scene's lists."""

import dataclasses
from collections.abc import Collection
from typing import Any

import numpy as np
from pxr import UsdGeom, UsdLux, UsdSkel

import sheaf

from ..conversion import Conversion
from .cameras import default_camera, has_exposure, is_viewport, read_camera
from .files import Files
from .hierarchy import Place, anchor, walk
from .lights import DOMES, LAMPS, Conventions, Light, world_shader
from .looks import Look, Looks, bound_material
from .meshes import Polygons, make_parts, material_subsets, read_mesh, subdivides
from .primvars import find_primvar
from .shapes import SHAPES
from .skeletons import Binding, Skeletons
from .strands import STRANDS, read_strands
from .timeline import NodeList, Rig, Timeline, all_prims, varies

# A mesh needs a part, so this keeps the place of one that is empty for a time. No object shows it.
NOTHING = sheaf.Mesh(changes=True, parts=[sheaf.Part(positions=np.zeros((3, 3)))])


def is_any(prim: Any, schemas: tuple[Any, ...]) -> bool:
    return any(prim.IsA(schema) for schema in schemas)


def own_attributes(prim: Any) -> list[Any]:
    """Those that say what it is, and not where or whether it is. What a clip gives is not "authored"."""
    return [attribute for attribute in prim.GetAttributes()
            if not attribute.GetName().startswith(("xformOp", "visibility", "extent", "userProperties"))]


class StageScene:
    def __init__(self, stage: Any, files: Files, conversion: Conversion) -> None:
        self._conversion, self._files, self._conventions = conversion, files, Conventions.of(stage)
        self.timeline = Timeline(stage)
        #: Why some gprims do not show.
        self.hidden: set[str] = set()
        start = self._start = self.timeline.start
        self._rig = Rig(self.timeline)
        self._looks = Looks(conversion, files, start, self._conventions.is_from_blender)
        self._meshes: NodeList[sheaf.Mesh] = NodeList(start)
        self._lamps: NodeList[sheaf.Lamp] = NodeList(start)
        self._cameras: NodeList[sheaf.Camera] = NodeList(start)
        self._shared_meshes: dict[object, int | None] = {}
        self._faces_to_subdivide = sum(
            len(mesh.GetFaceVertexCountsAttr().Get(start) or ())
            for mesh in map(UsdGeom.Mesh, all_prims(stage)) if mesh and subdivides(mesh))
        placed = [(prim, place) for prim, place in walk(stage, self._rig, self._conventions.to_sheaf())
                  if prim.GetTypeName() not in ("", "Xform", "Scope", "Shader", "Material")]
        self._skeletons = Skeletons(self._rig, {prim.GetPath(): place for prim, place in placed
                                                if prim.IsA(UsdSkel.Skeleton)})
        for prim, place in placed:
            self._add(prim, place)
            self._warn_of_losses(prim, place)
        self._add_cameras(placed, default_camera(stage))
        self._world = self._add_world([(prim, place) for prim, place in placed
                                       if place.is_rendered and is_any(prim, DOMES)])
        self._animations = [sheaf.Animation(tracks=self._rig.tracks)] if self._rig.tracks else []

    @property
    def varies(self) -> bool:
        """In ways that tracks cannot hold."""
        return bool(self._rig.objects.makers or self._meshes.makers or self._lamps.makers
                    or self._cameras.makers or self._looks.shaders.makers)

    @property
    def is_empty(self) -> bool:
        return all(index is None for index in self._shared_meshes.values())

    def at(self, time: float) -> sheaf.Scene:
        meshes, materials = self._meshes.at(time), self._looks.materials  # Meshes may add materials.
        objects = [each if each.mesh is None or meshes[each.mesh] is not NOTHING else sheaf.Object(moves=True)
                   for each in self._rig.objects.at(time)]
        return sheaf.Scene(objects=objects, meshes=meshes, shaders=self._looks.shaders.at(time),
                           materials=materials.nodes[:], images=materials.images.nodes[:], world=self._world,
                           lamps=self._lamps.at(time), cameras=self._cameras.at(time),
                           skins=self._skeletons.skins, animations=self._animations)

    def _add(self, prim: Any, place: Place) -> None:
        if not place.is_rendered:
            if prim.IsA(UsdGeom.Gprim):
                self.hidden.add("invisible" if place.is_invisible else f"of purpose {place.purpose}")
        elif is_any(prim, (UsdGeom.Mesh, *SHAPES, *STRANDS)):
            self._add_gprim(prim, place)
        elif is_any(prim, LAMPS):
            self._add_lamp(prim, place)
        elif prim.IsA(UsdLux.CylinderLight):
            self._add_tube(prim, place)
        elif prim.IsA(UsdGeom.Gprim):
            self._conversion.warn(f"prims of type {prim.GetTypeName()} do not carry over")

    def _warn_of_losses(self, prim: Any, place: Place) -> None:
        if place.is_rendered and is_any(prim, (*LAMPS, *DOMES, UsdLux.CylinderLight)):
            for name in Light(prim, self._start, self._conventions).losses():
                self._conversion.warn(f"{prim.GetPath()}: its {name} does not carry over")
        elif prim.IsA(UsdGeom.Camera) and not is_viewport(prim) and has_exposure(prim, self._start):
            self._conversion.warn(f"{prim.GetPath()}: its exposure does not carry over; see --exposure")

    def _add_gprim(self, prim: Any, place: Place) -> None:
        binding = None if is_any(prim, STRANDS) else self._skeletons.binding_of(prim)
        if binding and binding.is_skinned and place.copies:
            self._conversion.warn(f"{prim.GetPath()}: within a point instancer, its skeleton is ignored")
            binding = None
        if prim.HasAPI(UsdLux.LightAPI):
            self._conversion.warn(f"{prim.GetPath()}: as a mesh light, it gives only its material's emission")
        wearers = [prim, *(subset.GetPrim() for subset in material_subsets(prim))]
        materials = [bound_material(wearer) for wearer in wearers]
        looks = [self._looks.of(prim, material, place, self._start) for material in materials]
        key = (prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim, bool(binding), *looks)
        if key not in self._shared_meshes:
            self._shared_meshes[key] = self._add_mesh(prim, place, materials, binding)
        if (mesh := self._shared_meshes[key]) is not None:
            skin = self._skeletons.add_skin(binding) if binding and binding.is_skinned else None
            self._add_object(sheaf.Object(name=str(prim.GetPath()), mesh=mesh, skin=skin), place, binding,
                             {name for look in looks for name in look.attributes})

    def _add_mesh(self, prim: Any, place: Place, materials: list[Any], binding: Binding | None) -> int | None:
        inherited = [primvar.GetAttr() for name in ("displayColor", "displayOpacity")
                     if (primvar := find_primvar(prim, name))]
        subsets = [subset.GetIndicesAttr() for subset in material_subsets(prim)]
        changes = (varies([*own_attributes(prim), *inherited, *subsets])
                   or any(map(self._looks.varies, materials)))

        def make(time: float) -> sheaf.Mesh:
            looks = [self._looks.of(prim, material, place, time) for material in materials]
            parts = (read_strands(prim, looks[0], time, self._conversion) if is_any(prim, STRANDS)
                     else read_mesh(prim, looks, binding, time, self._faces_to_subdivide, self._conversion))
            return sheaf.Mesh(name=str(prim.GetPath()), parts=parts, changes=changes) if parts else NOTHING

        if changes:
            return self._meshes.add_made(make, True)
        return None if (mesh := make(self._start)) is NOTHING else self._meshes.add(mesh)

    def _add_object(self, bare: sheaf.Object, place: Place, binding: Binding | None = None,
                    attributes: Collection[str] = ()) -> None:
        """`attributes` are those that its materials read, which its instances may supply."""
        morphs = binding if binding and binding.target_count else None
        # An object that may have no mesh cannot have a track for its weights.
        is_varying = place.copies_vary or bool(morphs and bare.mesh in self._meshes.makers)

        def make(time: float) -> sheaf.Object:
            copies = place.copies_at(time)
            if not len(copies.matrices):
                return sheaf.Object(moves=is_varying)
            table = sheaf.Instances(matrices=copies.matrices[:, :3], attributes=[
                sheaf.Attribute(name=f"geometry:{name}", domain="instance", width=min(rows.shape[1], 4),
                                values=rows[:, :4].ravel()) for name, rows in copies.primvars.items()
                if name in attributes])
            return dataclasses.replace(bare, parent=place.parent, moves=is_varying,
                                       matrix=None if place.copies else place.matrix[:3],
                                       instances=[table] if place.copies else (),
                                       weights=morphs.weights(time) if morphs else None)

        index = self._rig.objects.add_made(make, is_varying)
        if morphs and not is_varying and len(place.copies_at(self._start).matrices):
            morphs.add_weights_track(self._rig, index)

    def _add_lamp(self, prim: Any, place: Place) -> None:
        lamp = self._lamps.add_made(lambda time: Light(prim, time, self._conventions).lamp(),
                                    varies(own_attributes(prim)))
        for matrix in place.copies_at(self._start).matrices:  # A lamp has no table of instances.
            self._add_object(sheaf.Object(name=str(prim.GetPath()), lamp=lamp),
                             dataclasses.replace(place, matrix=matrix, copies=None, copies_vary=False))

    def _add_tube(self, prim: Any, place: Place) -> None:
        def make(time: float) -> sheaf.Mesh:
            shape, material = Light(prim, time, self._conventions).tube()
            parts = make_parts(Polygons.of_shape(shape), [Look(self._looks.materials.add(material))])
            return sheaf.Mesh(name=str(prim.GetPath()), parts=parts, changes=changes) if parts else NOTHING

        changes = varies(own_attributes(prim))
        mesh = self._meshes.add_made(make, changes)
        self._add_object(sheaf.Object(name=str(prim.GetPath()), mesh=mesh), place)

    def _add_cameras(self, placed: list[tuple[Any, Place]], default: Any) -> None:
        cameras = [(prim, place) for prim, place in placed
                   if prim.IsA(UsdGeom.Camera) and not place.copies and not is_viewport(prim)]
        self.has_camera = bool(cameras)
        for prim, place in sorted(cameras, key=lambda each: bool(each[0].GetPath() != default)):
            self._add_camera(prim, self._rig.objects.add(sheaf.Object(parent=anchor(place, self._rig))))

    def _add_camera(self, prim: Any, carrier: int) -> None:
        self._cameras.add_made(lambda time: read_camera(prim, carrier, self._conventions.metres, time),
                               varies(own_attributes(prim)))

    def _add_world(self, domes: list[tuple[Any, Place]]) -> int | None:
        if not domes:
            return None
        is_varying = any(place.switches or place.moves or varies(own_attributes(prim))
                         for prim, place in domes)
        return self._looks.shaders.add_made(lambda time: world_shader(
            [Light(prim, time, self._conventions) for prim, place in domes if place.shows(time)],
            self._files, self._looks.images), is_varying)
