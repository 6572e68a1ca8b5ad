"""The scene's lists of objects, meshes and lamps. What has not changed keeps its nodes."""

import contextlib
import dataclasses
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

import sheaf

from .changes import identity
from .curves import curves_key, export_curves, shows_curves, worn_slots
from .evaluation import Frame
from .grids import export_grids, shows_grids
from .lamps import export_lamps
from .links import Links
from .materials import Materials, Worn
from .mesh_data import settled
from .meshes import export_mesh, used_slots
from .motion import Motion
from .object_attributes import BeyondExport, read_object_attribute
from .placements import Placement, to_sheaf
from .visibility import read_appearance


@dataclasses.dataclass
class Shown:
    """An object and what it carries. Its index of that is the one from the last frame in which it stood."""

    content: sheaf.Mesh | sheaf.Lamp
    object: sheaf.Object
    volume: sheaf.Volume | None = None


class Shape(NamedTuple):
    mesh: sheaf.Mesh | None
    attributes: frozenset[str]  # that its materials read
    volume: sheaf.Volume | None = None


def worn_materials(placement: Placement, frame: Frame) -> tuple[Any, ...]:
    """By slot, of which there is at least one."""
    override = frame.depsgraph.view_layer_eval.material_override
    return (override,) if override else placement.materials or (None,)


def shape_key(placement: Placement) -> Hashable:
    """Blender gives a mesh that it makes anew a new `session_uid`, but perhaps an old one's address."""
    return (placement.data.as_pointer(), placement.data.session_uid,
            tuple(material and identity(material) for material in placement.materials))


def export_object(placement: Placement, names: frozenset[str], frame: Frame,
                  moves: bool) -> sheaf.Object | None:
    placed = np.isfinite(placement.matrices).all(axis=(1, 2))
    if not placed.any():
        return None
    shared, each = [], []
    for name in sorted(names):
        with contextlib.suppress(BeyondExport):  # The survey names it.
            if (values := read_object_attribute(placement, name, frame)) is None:
                continue
            if len(values) == 1:
                shared.append(sheaf.Attribute(name=name, domain="object", width=values.shape[1],
                                              values=settled(values.flatten())))
            else:
                each.append(sheaf.Attribute(name=name, domain="instance", width=values.shape[1],
                                            values=settled(values[placed].flatten())))
    matrices = settled(to_sheaf(placement.matrices[placed]))
    node = sheaf.Object(name=placement.owners[-1].name, moves=moves, attributes=tuple(shared),
                        **read_appearance(placement, frame))
    motion = None if placement.steps is None else settled(to_sheaf(placement.steps[placed]))
    if len(placed) == 1:
        return dataclasses.replace(node, matrix=matrices, motion=motion)
    table = sheaf.Instances(matrices=matrices, motion=motion, attributes=tuple(each))
    return dataclasses.replace(node, instances=(table,))


class Objects:
    def __init__(self, materials: Materials, motion: Motion) -> None:
        self.objects: tuple[sheaf.Object, ...] = ()
        self.meshes: tuple[sheaf.Mesh, ...] = ()
        self.lamps: tuple[sheaf.Lamp, ...] = ()
        self.volumes: tuple[sheaf.Volume, ...] = ()
        self._materials, self._motion = materials, motion
        self._links = Links()
        self._shown: dict[Placement, list[Shown]] = {}
        self._shape_keys: dict[Placement, Hashable] = {}
        self._curves_keys: dict[Placement, Hashable] = {}
        self._shapes: dict[Hashable, Shape] = {}

    def refresh(self, frame: Frame, reads_others: bool) -> None:
        """`reads_others` says that materials need other attributes than they did."""
        if reads_others:
            self._shapes.clear()
        if reads_others or self._reads_changed_scene(frame):
            self._shown.clear()
        elif frame.fresh is None:
            return
        self._forget_shapes(frame)
        self._shown = {placement: self._shown[placement] if placement in self._shown else
                       list(self._export(placement, frame)) for placement in frame.placements}
        self._make_lists()

    def _reads_changed_scene(self, frame: Frame) -> bool:
        scene = frame.depsgraph.scene_eval
        if not any(owner and frame.changes.touch(owner) for owner in (scene, scene.world)):
            return False
        return any(name.startswith("view_layer:") for name in self._materials.attributes())

    def _forget_shapes(self, frame: Frame) -> None:
        """Those that nothing shows any more, and those that Blender has made again."""
        self._shape_keys = {placement: self._shape_keys.get(placement) or shape_key(placement)
                            for placement in frame.placements if placement.type in ("MESH", "VOLUME")}
        self._curves_keys = {placement: self._curves_keys.get(placement) or curves_key(placement)
                             for placement in frame.placements if shows_curves(placement)}
        remade = {keys.get(placement) for keys in (self._shape_keys, self._curves_keys)
                  for placement in frame.fresh or () if identity(placement.source) in frame.changes.reshaped}
        kept = {*self._shape_keys.values(), *self._curves_keys.values()} - remade
        self._shapes = {key: shape for key, shape in self._shapes.items() if key in kept}

    def _export(self, placement: Placement, frame: Frame) -> Iterator[Shown]:
        moves = self._motion.moves(placement)
        for mesh, attributes, volume in self._shapes_of(placement, frame):
            if mesh and (node := export_object(placement, attributes, frame, moves or mesh.changes)):
                yield Shown(mesh, dataclasses.replace(node, light_links=self._links.of(placement)), volume)
        if placement.type == "LIGHT":
            for lamp, matrix in export_lamps(placement, self._materials, frame):
                lamp = dataclasses.replace(lamp, light_links=self._links.of(placement))
                yield Shown(lamp, sheaf.Object(name=placement.source.name, moves=moves,
                                               matrix=settled(to_sheaf(matrix))))

    def _shapes_of(self, placement: Placement, frame: Frame) -> Iterator[Shape]:
        """A mesh's particle hair is a shape beside its faces."""
        has_faces = placement.type == "VOLUME" or (placement.type == "MESH" and placement.data.polygons)
        for key, export in ((has_faces and self._shape_keys[placement], self._export_shape),
                            (self._curves_keys.get(placement), self._export_curves)):
            if key:
                if key not in self._shapes:
                    self._shapes[key] = export(placement, frame)
                yield self._shapes[key]

    def _export_curves(self, placement: Placement, frame: Frame) -> Shape:
        materials = worn_materials(placement, frame)
        worn = [self._materials.wear(materials[slot], frame)
                for slot in worn_slots(placement, len(materials))]
        return Shape(export_curves(placement, worn, frame, self._motion.changes(placement)),
                     frozenset(name for each in worn for name in each.attributes))

    def _export_shape(self, placement: Placement, frame: Frame) -> Shape:
        materials = worn_materials(placement, frame)
        if shows_grids(placement):
            if not frame.depsgraph.view_layer_eval.use_volumes:  # It leaves the media in meshes alone.
                return Shape(None, frozenset())
            return Shape(*export_grids(placement, materials[0], self._materials, frame,
                                       self._motion.changes(placement)))
        slots: list[Worn | None] = [None] * len(materials)
        for slot in used_slots(placement.data, len(materials)):
            slots[slot] = self._materials.wear(materials[slot], frame)
        return Shape(export_mesh(placement.data, slots, self._motion.changes(placement),
                                 placement.deformation),
                     frozenset(name for worn in slots if worn for name in worn.attributes))

    def _make_lists(self) -> None:
        """What varies comes last, so that the rest has the same indices and the same bytes in every frame."""
        everything = sorted((shown for group in self._shown.values() for shown in group),
                            key=lambda shown: (shown.object.moves, getattr(shown.content, "changes", False)))
        meshes: dict[sheaf.Mesh, int] = {}
        lamps: dict[sheaf.Lamp, int] = {}
        volumes: dict[sheaf.Volume, int] = {}
        for shown in everything:
            content = shown.content
            mesh = meshes.setdefault(content, len(meshes)) if isinstance(content, sheaf.Mesh) else None
            lamp = lamps.setdefault(content, len(lamps)) if isinstance(content, sheaf.Lamp) else None
            volume = volumes.setdefault(shown.volume, len(volumes)) if shown.volume else None
            if (mesh, lamp, volume) != (shown.object.mesh, shown.object.lamp, shown.object.volume):
                shown.object = dataclasses.replace(shown.object, mesh=mesh, lamp=lamp, volume=volume)
        self.objects = tuple(shown.object for shown in everything)
        self.meshes, self.lamps, self.volumes = tuple(meshes), tuple(lamps), tuple(volumes)
