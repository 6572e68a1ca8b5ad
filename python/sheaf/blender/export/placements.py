"""What stands where in a frame: Blender's objects, and its instances gathered into arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .evaluation import Frame, identity

# Blender has +Z up and Sheaf has +Y. Only world space is turned: an object's own space stays Blender's.
Y_UP = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0)], np.float64)


def to_sheaf(matrices: Any) -> NDArray[np.float64]:
    """From one or more of Blender's 4 by 4 world matrices."""
    converted: NDArray[np.float64] = Y_UP @ np.asarray(matrices, np.float64)
    return converted


@dataclass(eq=False)
class Placement:
    """An object, or all the instances of one thing that one object makes.

    The surfaces of curves, text and metaballs come as instances too, whose type is "MESH".
    """

    type: str  # as Object.type, but of what geometry nodes have made of it
    data: Any
    materials: tuple[Any, ...]  # by slot, with None for an empty one
    colour: tuple[float, ...]
    source: Any  # the evaluated object that `data` comes from
    instancer: Any  # None for an object that stands by itself
    shows_particles: bool
    matrices: NDArray[np.float32]  # N by 4 by 4, in Blender's world
    random_ids: NDArray[np.uint32] | None = None  # Blender's own, for instances

    @property
    def owners(self) -> tuple[Any, ...]:
        return (self.source, self.instancer) if self.instancer else (self.source,)


def describe(member: Any, source: Any, instancer: Any, shows_particles: bool) -> Placement:
    """For an instance, `member` is a temporary object, which the next instance overwrites."""
    return Placement(member.type, member.data, tuple(slot.material for slot in member.material_slots),
                     tuple(member.color), source, instancer, shows_particles,
                     np.array([member.matrix_world], np.float32))


def read_column(depsgraph: Any, name: str, dtype: Any, *shape: int) -> NDArray[Any]:
    column = np.empty(shape, dtype)
    depsgraph.object_instances.foreach_get(name, column.ravel())
    return column


def sort_instances(depsgraph: Any) -> tuple[list[Placement], list[int]]:
    """The distinct things, and which of them each instance is.

    This loop runs for every instance, so it reads no more than tells them apart.
    """
    things: list[Placement] = []
    numbers: dict[Any, int] = {}
    labels = []
    for instance in depsgraph.object_instances:
        member = instance.object
        key = member.data, member.original, instance.parent
        number = numbers.get(key)
        if number is None:
            number = numbers[key] = len(things)
            source = member.original.evaluated_get(depsgraph)
            instancer = instance.parent and instance.parent.original.evaluated_get(depsgraph)
            thing = describe(member, source, instancer, instance.show_particles)
            if not instance.show_self:  # Its hair may still be seen.
                thing.type, thing.data = "EMPTY", None
            things.append(thing)
        labels.append(number)
    return things, labels


def read_placements(depsgraph: Any) -> list[Placement]:
    things, labels = sort_instances(depsgraph)
    if any(thing.instancer for thing in things):
        # Blender stores a matrix column by column.
        matrices = read_column(depsgraph, "matrix_world", np.float32, len(labels), 4, 4).transpose(0, 2, 1)
        random_ids = read_column(depsgraph, "random_id", np.int32, len(labels)).view(np.uint32)
        by_thing = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
        for thing, rows in zip(things, by_thing):
            if thing.instancer:
                thing.matrices, thing.random_ids = matrices[rows], random_ids[rows]
    return things


class Placements:
    """Follows the placements from frame to frame. One that cannot have changed stays the same object."""

    def __init__(self) -> None:
        self._all: list[Placement] = []
        self._alone: dict[int, int] = {}  # by identity, where each object is that has no part in instancing

    def __iter__(self) -> Iterator[Placement]:
        return iter(self._all)

    def update(self, frame: Frame) -> list[Placement] | None:
        """Gives those that were read anew, or None if all are as they were."""
        touched = {key: data for key, data in frame.updated.items()
                   if isinstance(data, bpy.types.Object) and (data.type != "CAMERA" or data.is_instancer)}
        if frame.is_first or not all(self._stays_alone(member, frame) for member in touched.values()):
            self._read_all(frame.depsgraph)
            return self._all
        for key, member in touched.items():
            before = self._all[self._alone[key]]
            self._all[self._alone[key]] = describe(member, member, None, before.shows_particles)
        return [self._all[self._alone[key]] for key in touched] or None

    def _stays_alone(self, member: Any, frame: Frame) -> bool:
        """Only a walk over all instances tells what a modifier has made, or whether an object is shown."""
        key = identity(member)
        return key in self._alone and not (key in frame.reshaped or member.hide_render or member.is_instancer)

    def _read_all(self, depsgraph: Any) -> None:
        self._all = read_placements(depsgraph)
        instancing = {identity(owner) for thing in self._all if thing.instancer for owner in thing.owners}
        self._alone = {identity(thing.source): index for index, thing in enumerate(self._all)
                       if identity(thing.source) not in instancing and thing.type == thing.source.type}
