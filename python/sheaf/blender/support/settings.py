"""Holds Blender's settings against the list.

It walks the properties that this Blender has, and not those that the list names, so a setting that a later
Blender adds is found as soon as it leaves its default. A default is what a new data-block has, since those
that Blender's API states are often not.
"""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import bpy

from .inert import INERT
from .trusted import ANY, ROWS, SWITCHES, Row

# A root that also has the rows and patterns of another, where it has none of its own.
BASES = {"LampObject": "Object"}


@contextlib.contextmanager
def new_owners() -> Iterator[list[tuple[str, Any]]]:
    """Each root, with a new one of each of its types."""
    data = bpy.data
    scene, mesh = data.scenes.new("new"), data.meshes.new("new")
    lamps = [data.lights.new("new", kind)
             for kind in bpy.types.Light.bl_rna.properties["type"].enum_items.keys()]
    blocks = [("Scene", scene), ("Mesh", mesh), *(("Lamp", lamp) for lamp in lamps),
              ("Object", data.objects.new("new", mesh)), ("LampObject", data.objects.new("new", lamps[0])),
              ("Camera", data.cameras.new("new")), ("Material", data.materials.new("new")),
              ("World", data.worlds.new("new"))]
    try:
        layer = scene.view_layers.new("new")
        yield [*blocks, ("ViewLayer", layer), ("Collection", layer.layer_collection)]
    finally:
        data.batch_remove([block for _, block in blocks])


def plain(value: Any) -> Any:
    """As something that compares by value. A data-block or a collection is only there or not."""
    if isinstance(value, (bpy.types.bpy_struct, bpy.types.bpy_prop_collection)) or value is None:
        return bool(value)
    return value if isinstance(value, (str, int, float, set)) else tuple(map(plain, value))


def matches(name: str, patterns: str) -> bool:
    return bool(re.fullmatch("|".join(patterns.replace("*", ".*").split()), name))


def describe(definition: Any, value: Any) -> str:
    """Under the setting's name in Blender's interface, such as "Shadow Visibility is off"."""
    if definition.type == "BOOLEAN" and isinstance(value, bool):
        words = "on" if value else "off"
    elif definition.type == "ENUM" and isinstance(value, str):
        item = definition.enum_items.get(value)
        words = item.name if item else value
    elif definition.type in ("INT", "FLOAT") and not isinstance(value, tuple):
        words = f"{value:.4g}"
    else:
        words = "set"
    return f"{definition.name or definition.identifier} is {words}"


def is_own_setting(definition: Any, owner: Any) -> bool:
    """Not what every data-block has, what is only computed, or what an add-on other than Cycles has added."""
    if isinstance(owner, bpy.types.ID):
        if definition.identifier in bpy.types.ID.bl_rna.properties or (
                definition.is_runtime and not definition.identifier.startswith("cycles")):
            return False
    if definition.identifier in ("rna_type", "name"):
        return False
    return definition.type in ("POINTER", "COLLECTION") or not definition.is_readonly


@dataclass
class Rule:
    """For one property. Its functions take the root."""

    read: Callable[[Any], Any]
    read_switch: Callable[[Any], Any] | None
    definition: Any
    default: Any
    rows: list[Row]


class Checker:
    """It makes data-blocks, so make it before evaluating frames."""

    def __init__(self) -> None:
        self.rows_used: set[Row] = set()  # with a value that shows something: a fixed one, or not the default
        self._rows: dict[str, list[Row]] = {}
        for row in (row for group in ROWS.values() for row in group):
            self._rows.setdefault(row.path, []).append(row)
        with new_owners() as owners:
            self._rules = {(root, new.bl_rna.identifier): list(self._make_rules(new, root, ""))
                           for root, new in owners}

    def allows(self, path: str, value: Any) -> bool:
        return self._accept(self._rows.get(path, []), value, default=None)

    def causes(self, owner: Any, root: str) -> Iterator[str]:
        """Each of the owner's settings that is not on the list, in words."""
        for rule in self._rules[root, owner.bl_rna.identifier]:
            if rule.read_switch and not rule.read_switch(owner):
                continue
            value = plain(rule.read(owner))
            if not (self._accept(rule.rows, value, rule.default) if rule.rows else value == rule.default):
                yield describe(rule.definition, value)

    def _accept(self, rows: list[Row], value: Any, default: Any) -> bool:
        row = next((row for row in rows if row.value is ANY or row.value == value), None)
        if row and (row.value is not ANY or value != default):
            self.rows_used.add(row)
        return row is not None

    def _make_rules(self, new: Any, root: str, way: str) -> Iterator[Rule]:
        """`way` leads from the root to `new`, such as "cycles."."""
        owners = [f"{name}.{way}".rstrip(".") for name in (root, BASES.get(root, root))]
        patterns = " ".join(table.get(owner, "") for table in INERT for owner in owners)
        switches = {path: names for path, names in SWITCHES.items() if path.rpartition(".")[0] in owners}
        for definition in new.bl_rna.properties:
            name = definition.identifier
            rows = self._rows.get(f"{owners[0]}.{name}") or self._rows.get(f"{owners[1]}.{name}") or []
            switch = next((path for path, names in switches.items() if matches(name, names)), None)
            if not is_own_setting(definition, new) or (not rows and matches(name, patterns)):
                continue
            if switch and switch not in self._rows:
                continue  # The switch itself is the finding.
            value = getattr(new, name)
            if isinstance(value, bpy.types.bpy_struct) and not isinstance(value, bpy.types.ID):
                yield from self._make_rules(value, root, f"{way}{name}.")
            else:
                yield Rule(attrgetter(way + name), attrgetter(switch.partition(".")[2]) if switch else None,
                           definition, plain(value), rows)
