"""The scene's objects. Each node has the one at its own index, and what it holds may add more below."""

import dataclasses
import functools
import math
from typing import Any, Callable, NamedTuple

import numpy as np
import ufbx

from ...nodes import Object
from ..conversion import BadInput, Conversion
from ..transforms import quaternions_of, rotations_of
from .library import Array, matrix_of
from .visibility import Visibility

Quaternion = tuple[float, float, float, float]

# Each turns one axis into another.
Z_TO_Y: Quaternion = (-math.sqrt(0.5), 0, 0, math.sqrt(0.5))
Z_TO_MINUS_X: Quaternion = (0, -math.sqrt(0.5), 0, math.sqrt(0.5))

AIM_PROPERTIES = "LookAtProperty", "UpVectorProperty"


class Aim(NamedTuple):
    """A camera or a lamp that faces another node, whatever its own rotation."""

    node: ufbx.Node
    target: ufbx.Node
    above: ufbx.Node | None

    def transform(self, anim: ufbx.Anim | None = None, time: float = 0) -> ufbx.Transform:
        own = world_matrix(self.node, anim, time)
        place = own[:3, 3]
        back = place - world_matrix(self.target, anim, time)[:3, 3]
        back = back if back.any() else -own[:3, 0]
        up = world_matrix(self.above, anim, time)[:3, 3] - place if self.above else np.array((0., 1, 0))
        right = next(side for side in np.cross([up, own[:3, 1], (0, 0, -1), (0, 1, 0)], back) if side.any())
        axes = [axis / np.linalg.norm(axis) for axis in (right, np.cross(back, right), back)]
        return ufbx.Transform(place, quaternions_of(np.column_stack(axes)), (1, 1, 1))


class Dial(NamedTuple):
    """A field of a camera or a lamp that follows from properties which may have keys."""

    element: ufbx.Camera | ufbx.Light
    at_rest: dict[str, Any]  # the value of each property
    subject: dict[str, Any]  # as a ValueTrack names it, with the field
    formula: Callable[..., Any]  # takes the properties in that order, with a row for each time


def world_matrix(node: ufbx.Node, anim: ufbx.Anim | None, time: float) -> Array:
    if anim is None:
        return matrix_of(node.node_to_world)
    matrix = np.eye(4)
    while not node.is_root:
        translation, rotation, scale = node.evaluate_transform(anim, time)
        matrix[:3] = rotations_of(rotation) * scale @ matrix[:3]
        matrix[:3, 3] += translation
        node = node.parent
    return matrix_of(node.node_to_world) @ matrix


def owner(node: ufbx.Node) -> ufbx.Node:
    """ufbx hands what a node holds to its scale helper, if it needs one."""
    return node.parent if node.is_scale_helper else node


class Stage:
    def __init__(self, conversion: Conversion, file: ufbx.Scene) -> None:
        self.conversion, self.file = conversion, file
        rate: float = file.settings.frames_per_second
        self.fps = rate if 0 < rate <= 1000 else 24
        self.metres: float = file.settings.unit_meters  # in one of the file's units
        self.visibility = Visibility(file)
        # By the index of the object that each drives, for animation.py.
        self.aims: dict[int, Aim] = {}
        self.switches: dict[int, tuple[ufbx.Node, ...]] = {}
        self.blends: dict[int, list[ufbx.BlendChannel]] = {}
        self.dials: list[Dial] = []
        self._top = len(file.nodes)
        self.objects = [self._object_of(node) for node in file.nodes]
        turns = conversion.z_up and file.settings.axes.up != ufbx.CoordinateAxis.POSITIVE_Z
        self.add(Object(rotation=Z_TO_Y) if turns else Object())

    def name_of(self, node: ufbx.Node) -> str:
        return str(owner(node).name)

    def add(self, member: Object) -> int:
        self.objects.append(member)
        return len(self.objects) - 1

    def change(self, index: int, **fields: Any) -> None:
        self.objects[index] = dataclasses.replace(self.objects[index], **fields)

    def switch(self, index: int, node: ufbx.Node) -> None:
        """Has an object, which holds only what the node shows, come and go with the node."""
        self.switches[index] = self.visibility.switches(node)
        self.change(index, hidden=not self.visibility.shows_at_rest(node))

    def mount(self, node: ufbx.Node, rotation: Quaternion) -> int:
        """Adds an object for a camera or a lamp. The rotation turns Sheaf's axes for it into FBX's."""
        target, above = (self._links.get((owner(node), name)) for name in AIM_PROPERTIES)
        if not target:
            return self.add(Object(name=self.name_of(node), parent=node.typed_id, rotation=rotation))
        aim = self.aims[len(self.objects)] = Aim(node, target, above)
        return self.add(Object(name=self.name_of(node), parent=self._top, **aim.transform()._asdict()))

    @functools.cached_property
    def _links(self) -> dict[tuple[ufbx.Node, str], ufbx.Node]:
        return {(link.dst, link.dst_prop): link.src for link in self.file.connections_dst
                if link.dst_prop in AIM_PROPERTIES and isinstance(link.src, ufbx.Node)}

    def _object_of(self, node: ufbx.Node) -> Object:
        transform = node.local_transform
        if not math.isfinite(sum(map(sum, transform))):
            raise BadInput(f'node "{self.name_of(node)}": its transform is not finite')
        return Object(name=self.name_of(node), parent=self._top if node.is_root else node.parent.typed_id,
                      **transform._asdict())
