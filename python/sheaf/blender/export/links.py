"""Light linking and shadow linking, as the numbered sets of sheaf.LightLinks."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

import sheaf
from sheaf.shader_nodes import LIMIT_LINK_SETS

from .changes import identity
from .placements import Placement


class Members(NamedTuple):
    """Of a collection that an emitter is linked to, by identity."""

    included: frozenset[int]
    excluded: frozenset[int]

    def leave_out(self, key: int) -> bool:
        return key in self.excluded or bool(self.included and key not in self.included)


def linked_objects(collection: Any) -> Iterator[tuple[Any, str]]:
    """All that is in a child collection has that child's state."""
    for member, entry in zip(collection.objects, collection.collection_objects):
        yield member, entry.light_linking.link_state
    for child, entry in zip(collection.children, collection.collection_children):
        yield from ((member, entry.light_linking.link_state) for member in child.all_objects)


def members_of(collection: Any) -> Members:
    linked = [(identity(member), state) for member, state in linked_objects(collection)]
    return Members(*(frozenset(key for key, state in linked if state == wanted)
                     for wanted in ("INCLUDE", "EXCLUDE")))


class Sets:
    """Of one of the two kinds. Emitters whose collections have the same members share a set."""

    def __init__(self, setting: str) -> None:
        self._sets: list[Members] = []
        self._numbers: dict[int, int] = {}  # of emitters, by identity
        for emitter in bpy.data.objects:
            collection = getattr(emitter.light_linking, setting)
            if collection and any(members := members_of(collection)):
                if members not in self._sets:
                    self._sets.append(members)
                self._numbers[identity(emitter)] = self._sets.index(members) + 1
        self._named = {key for members in self._sets for keys in members for key in keys}

    def __len__(self) -> int:
        return len(self._sets)

    def is_past_limit(self, placement: Placement) -> bool:
        return self._numbers.get(identity(placement.source), 0) > LIMIT_LINK_SETS

    def number(self, placement: Placement) -> int:
        """Of the set that it is in as an emitter, or 0."""
        return 0 if self.is_past_limit(placement) else self._numbers.get(identity(placement.source), 0)

    def bits(self, placement: Placement) -> int:
        """Of the sets that leave it out. An instance goes by its maker, if any set names that."""
        maker = identity(placement.owners[-1])
        key = maker if maker in self._named else identity(placement.source)
        return sum(members.leave_out(key) << bit for bit, members in enumerate(self._sets[:LIMIT_LINK_SETS]))


class Links:
    """They cannot be animated, so one of these serves all frames."""

    def __init__(self) -> None:
        self.lights, self.shadows = Sets("receiver_collection"), Sets("blocker_collection")

    def __bool__(self) -> bool:
        return bool(self.lights or self.shadows)

    def of(self, placement: Placement) -> tuple[sheaf.LightLinks, ...]:
        """As the field `light_links` has them."""
        fields = {"light_set": self.lights.number(placement), "shadow_set": self.shadows.number(placement)}
        if placement.type != "LIGHT":
            fields.update(unlit_by=self.lights.bits(placement), shadowless_in=self.shadows.bits(placement))
        return (sheaf.LightLinks(**fields),) if any(fields.values()) else ()
