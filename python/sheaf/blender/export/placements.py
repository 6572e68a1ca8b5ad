"""What stands where in a frame: Blender's objects, and its instances gathered into arrays."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .changes import Changes, identity
from .deformation import Deformation

# Blender has +Z up and Sheaf has +Y. Only world space is turned: an object's own space stays Blender's.
Y_UP = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0)], np.float64)

# Blender knows an instance from frame to frame by a number for each level of instancing.
ID_LEVELS = 8
INSTANCE_ID = np.dtype((np.void, 4 * ID_LEVELS))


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
    matrices: NDArray[np.float32]  # N by 4 by 4, in Blender's world
    shows_hair: bool
    # The rest is for instances.
    instancer: Any = None
    particle_system: Any = None
    random_ids: NDArray[np.uint32] | None = None
    rows: NDArray[np.intp] | None = None  # in the dependency graph's list of instances
    # These are for motion blur. The ids tell apart the instances that have the same owners.
    ids: NDArray[np.void] = field(default_factory=lambda: np.zeros(1, INSTANCE_ID))
    steps: NDArray[np.float32] | None = None  # N by the steps over the shutter by 4 by 4
    deformation: Deformation | None = None

    @property
    def owners(self) -> tuple[Any, ...]:
        return (self.source, self.instancer) if self.instancer else (self.source,)

    @cached_property
    def owner_ids(self) -> tuple[int, ...]:
        """Once read, they outlast the evaluation."""
        return tuple(map(identity, self.owners))

    def keep(self, chosen: NDArray[np.bool_]) -> None:
        """Drops the other instances."""
        if not chosen.any():
            self.type, self.data = "EMPTY", None
            return
        for name in "matrices", "random_ids", "rows", "ids", "steps":
            setattr(self, name, getattr(self, name)[chosen])


def describe(member: Any, source: Any, shows_hair: bool) -> Placement:
    """For an instance, `member` is a temporary object, which the next instance overwrites."""
    return Placement(member.type, member.data, tuple(slot.material for slot in member.material_slots),
                     tuple(member.color), source, np.array([member.matrix_world], np.float32), shows_hair)


def describe_instance(instance: Any, depsgraph: Any) -> Placement:
    member = instance.object
    placement = describe(member, member.original.evaluated_get(depsgraph), instance.show_particles)
    if not instance.show_self:
        placement.type, placement.data = "EMPTY", None
    if instance.is_instance:
        placement.instancer = instance.parent.original.evaluated_get(depsgraph)
        placement.particle_system = instance.particle_system
    return placement


def read_column(depsgraph: Any, name: str, dtype: Any, *shape: int) -> NDArray[Any]:
    """Of all instances."""
    column = np.empty(shape, dtype)
    depsgraph.object_instances.foreach_get(name, column.ravel())
    return column


def read_placements(depsgraph: Any, with_ids: bool) -> dict[Hashable, Placement]:
    """Each under a key that it keeps for as long as Blender keeps its data."""
    placements: dict[Hashable, Placement] = {}
    numbers: dict[Hashable, int] = {}
    labels = []
    for instance in depsgraph.object_instances:  # There may be millions, so this reads as little as it can.
        member = instance.object
        key = member.data, member.original, instance.parent, instance.particle_system
        number = numbers.get(key)
        if number is None:
            number = numbers[key] = len(numbers)
            addresses = tuple(part and part.as_pointer() for part in key)
            placements[addresses] = describe_instance(instance, depsgraph)
        labels.append(number)
    if any(placement.instancer for placement in placements.values()):
        # Blender stores a matrix column by column.
        matrices = read_column(depsgraph, "matrix_world", np.float32, len(labels), 4, 4).transpose(0, 2, 1)
        random_ids = read_column(depsgraph, "random_id", np.int32, len(labels)).view(np.uint32)
        ids = read_column(depsgraph, "persistent_id", np.int32, len(labels), ID_LEVELS) if with_ids else None
        groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
        for placement, rows in zip(placements.values(), groups):
            if placement.instancer:
                placement.matrices, placement.random_ids = matrices[rows], random_ids[rows]
                placement.rows = rows
                if ids is not None:
                    placement.ids = ids[rows].view(INSTANCE_ID).ravel()
    return placements


class Placements:
    """Follows the placements from frame to frame. One that cannot have changed stays the same object."""

    def __init__(self, with_ids: bool) -> None:
        self._with_ids = with_ids
        self.all: list[Placement] = []
        self._keys: list[Hashable] | None = None  # of `all`, from the first frame on
        self._alone: dict[int, int] = {}  # by identity, where each object is that has no part in instancing

    def update(self, depsgraph: Any, changes: Changes) -> list[Placement] | None:
        """Gives those that are new, or None if nothing has come, gone or changed."""
        touched = [data for data in changes.updated.values()
                   if isinstance(data, bpy.types.Object) and (data.type != "CAMERA" or data.is_instancer)]
        if self._keys is None or not all(self._stays_alone(member, changes) for member in touched):
            return self._read_all(depsgraph, changes)
        places = [self._alone[identity(member)] for member in touched]
        for place, member in zip(places, touched):
            self.all[place] = describe(member, member, self.all[place].shows_hair)
        return [self.all[place] for place in places] or None

    def _stays_alone(self, member: Any, changes: Changes) -> bool:
        """Only a walk over all instances tells what a modifier has made, or whether an object is shown."""
        key = identity(member)
        return key in self._alone and key not in changes.reshaped and not (member.hide_render or
                                                                           member.is_instancer)

    def _read_all(self, depsgraph: Any, changes: Changes) -> list[Placement]:
        before, now = dict(zip(self._keys or (), self.all)), read_placements(depsgraph, self._with_ids)
        fresh = []
        for key, placement in now.items():
            old = before.get(key)
            if old and old.steps is None and not any(map(changes.touch, placement.owners)) and \
                    np.array_equal(old.matrices, placement.matrices):
                now[key], old.rows = old, placement.rows
            else:
                fresh.append(placement)
        self._keys, self.all = list(now), list(now.values())
        instancing = {identity(owner) for each in self.all if each.instancer for owner in each.owners}
        self._alone = {identity(each.source): place for place, each in enumerate(self.all)
                       if identity(each.source) not in instancing and each.type == each.source.type}
        return fresh
