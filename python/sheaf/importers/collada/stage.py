"""The scene's objects: one for each time that a node is reached, under one for the file's unit and axes."""

import dataclasses
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ...nodes import Object, Skin
from ..conversion import Conversion
from .controllers import Morphing, Skinning
from .document import Array, Document, name_of
from .meshes import Instance, Meshes
from .placement import local_matrix

# A few nested <instance_node> can stand for any number.
MAX_NODES, MAX_DEPTH = 2_000_000, 256

TO_Y_UP = {"X_UP": [(0, -1, 0), (1, 0, 0), (0, 0, 1)], "Z_UP": [(1, 0, 0), (0, 0, 1), (0, -1, 0)]}


class Mount(NamedTuple):
    """Where a camera or a light stands."""

    element: Element
    name: str
    object: int
    place: Array  # in the world


class Stage:
    def __init__(self, conversion: Conversion, document: Document) -> None:
        self.conversion, self.document = conversion, document
        self.meshes = Meshes(conversion, document)
        self.objects: list[Object] = []
        self.skins: list[Skin] = []
        self.objects_of: dict[Element, list[int]] = {}  # of each node
        self.morphs: dict[int, Morphing] = {}  # by object
        self.mounts: list[Mount] = []
        self.corners: list[Array] = []  # two for each mesh that is placed, in the world
        self.metres = self._read_unit()
        self._skinned: list[tuple[int, Skinning, Element]] = []
        self._sizes: dict[Element, int] = {}
        up = "Z_UP" if conversion.z_up else document.root.findtext("asset/up_axis", "").strip().upper()
        self._to_world = np.eye(4)
        self._to_world[:3, :3] = np.array(TO_Y_UP.get(up, np.eye(3))) * self.metres
        scene = self._find_scene()
        self._count(scene, 0)
        top = self.add(Object(matrix=self._to_world[:3]))
        for node in self._children(scene):
            self._place(node, top, self._to_world)
        for holder, skinning, instance in self._skinned:
            self._bind(holder, skinning, instance)

    def add(self, member: Object) -> int:
        self.objects.append(member)
        return len(self.objects) - 1

    def change(self, index: int, **fields: Any) -> None:
        self.objects[index] = dataclasses.replace(self.objects[index], **fields)

    def _read_unit(self) -> float:
        if (unit := self.document.root.find("asset/unit")) is None:
            return 1
        try:
            metres = float(unit.get("meter", "1").replace(",", "."))
        except ValueError:
            metres = 0
        if not 1e-12 < metres < 1e12:
            raise self.document.fault(unit, f'"{unit.get("meter")}" is no length in metres')
        return metres

    def _find_scene(self) -> Element:
        if (instance := self.document.root.find("scene/instance_visual_scene")) is not None:
            return self.document.follow(instance, "url", "visual_scene")
        return self.document.child(self.document.root, "library_visual_scenes/visual_scene")

    def _children(self, node: Element) -> list[Element]:
        return [each if each.tag == "node" else self.document.follow(each, "url", "node")
                for each in node if each.tag in ("node", "instance_node")]

    def _count(self, node: Element, depth: int) -> int:
        if depth > MAX_DEPTH:
            raise self.document.fault(node, f"it is within itself, or nested past the limit of {MAX_DEPTH}")
        if node not in self._sizes:
            self._sizes[node] = 1 + sum(self._count(child, depth + 1) for child in self._children(node))
        if self._sizes[node] > MAX_NODES:
            raise self.document.fault(node, f"it stands for over {MAX_NODES:,} nodes, which is the limit")
        return self._sizes[node]

    def _place(self, node: Element, parent: int, above: Array) -> None:
        name, matrix = name_of(node), local_matrix(self.document, node, {})
        index, to_world = self.add(Object(name=name, parent=parent, matrix=matrix[:3])), above @ matrix
        self.objects_of.setdefault(node, []).append(index)
        self._hold(index, tuple(map(self.meshes.instance, node.iterfind("instance_geometry"))), to_world)
        for each in node:
            if each.tag == "instance_controller":
                self._deform(self.add(Object(name=name, parent=index)), each, to_world)
            elif each.tag in ("instance_camera", "instance_light"):
                found = self.document.find(each.get("url"), each.tag.removeprefix("instance_"))
                if found is not None:
                    self.mounts.append(Mount(found, name, index, to_world[:3, 3]))
        for child in self._children(node):
            self._place(child, index, to_world)

    def _hold(self, index: int, instances: tuple[Instance, ...], to_world: Array) -> bool:
        if placed := self.meshes.join(instances):
            self.change(index, mesh=placed.mesh)
            self.corners += [to_world[:3] @ (*corner, 1) for corner in (placed.lower, placed.upper)]
        return placed is not None

    def _deform(self, holder: int, element: Element, to_world: Array) -> None:
        instance = self.meshes.instance(element)
        if not self._hold(holder, (instance,), to_world):
            return
        shape = self.meshes.shape(instance.source)
        if shape.morphing and shape.morphing.moves:
            self.morphs[holder] = shape.morphing
            self.change(holder, weights=shape.morphing.weights)
        if skinning := shape.skinning:
            if self.document.is_from_new_blender:  # whose bind shape is within the mesh's parent
                within = np.linalg.solve(self._to_world, to_world)
                skinning = skinning._replace(inverse_binds=skinning.inverse_binds @ within)
            self._skinned.append((holder, skinning, element))

    def _bind(self, holder: int, skinning: Skinning, instance: Element) -> None:
        """A joint is named by its sid under one of the instance's skeletons. Writers also use its id or its
        name, and leave the skeletons out."""
        roots = (self.document.find(each.text, "node") for each in instance.iterfind("skeleton"))
        near = [node for root in roots if root is not None
                for node in root.iter("node") if node in self.objects_of]
        joints: dict[str | None, int] = {}
        for nodes in near, list(self.objects_of):
            for attribute in "sid", "id", "name":
                for node in nodes:
                    joints.setdefault(node.get(attribute), self.objects_of[node][0])
        if lacking := [name for name in skinning.joint_names if name not in joints]:
            raise self.document.fault(skinning.element, f'its joint "{lacking[0]}" is not in the scene')
        self.change(holder, skin=len(self.skins))
        binds = np.concatenate([skinning.inverse_binds, [np.eye(4)]]) @ skinning.bind_shape
        self.skins.append(Skin(joints=[*(joints[name] for name in skinning.joint_names), holder],
                               inverse_binds=binds[:, :3]))
