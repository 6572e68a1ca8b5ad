"""Holds Blender's settings against the list.

It walks the properties that this Blender has, and not those that the list names, so a setting that a later
Blender adds is found as soon as it leaves its default.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from .inert import INERT
from .trusted import ANY, ROWS, SWITCHES, Row

# A root that also has the rows and patterns of another, where it has none of its own.
BASES = {"LampObject": "Object"}


def plain(value: Any) -> Any:
    """As something that compares by value. A data-block or a collection is only there or not."""
    if isinstance(value, (bpy.types.ID, bpy.types.bpy_prop_collection)) or value is None:
        return bool(value)
    if isinstance(value, (str, int, float, set)):
        return value
    return tuple(map(plain, value))


def default_of(definition: Any) -> Any:
    if definition.type in ("POINTER", "COLLECTION"):
        return False
    if definition.type == "ENUM" and definition.is_enum_flag:
        return definition.default_flag
    return plain(definition.default_array if getattr(definition, "is_array", False) else definition.default)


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
    """For one property of one kind of owner."""

    name: str
    definition: Any
    default: Any
    rows: list[Row]
    switch: str | None


class Checker:
    def __init__(self) -> None:
        self.rows_used: set[Row] = set()  # with a value that shows something: a fixed one, or not the default
        self._rules: dict[tuple[str, str], list[Rule]] = {}
        self._rows: dict[str, list[Row]] = {}
        for row in (row for group in ROWS.values() for row in group):
            self._rows.setdefault(row.path, []).append(row)

    def allows(self, path: str, value: Any) -> bool:
        return self._accept(self._rows.get(path, []), value, default=None)

    def causes(self, owner: Any, path: str) -> Iterator[str]:
        """Each of the owner's settings that is not on the list, in words."""
        key = path, owner.bl_rna.identifier
        if key not in self._rules:
            self._rules[key] = list(self._make_rules(owner, path))
        for rule in self._rules[key]:
            if rule.switch and not getattr(owner, rule.switch):
                continue
            value = getattr(owner, rule.name)
            if isinstance(value, bpy.types.bpy_struct) and not isinstance(value, bpy.types.ID):
                yield from self.causes(value, f"{path}.{rule.name}")
                continue
            value = plain(value)
            if not (self._accept(rule.rows, value, rule.default) if rule.rows else value == rule.default):
                yield describe(rule.definition, value)

    def _accept(self, rows: list[Row], value: Any, default: Any) -> bool:
        row = next((row for row in rows if row.value is ANY or row.value == value), None)
        if row and (row.value is not ANY or value != default):
            self.rows_used.add(row)
        return row is not None

    def _make_rules(self, owner: Any, path: str) -> Iterator[Rule]:
        root, dot, rest = path.partition(".")
        paths = [path, BASES[root] + dot + rest] if root in BASES else [path]
        patterns = " ".join(table.get(known, "") for table in INERT for known in paths)
        switches = {switch.rpartition(".")[2]: names for switch, names in SWITCHES.items()
                    if switch.rpartition(".")[0] in paths}
        for definition in owner.bl_rna.properties:
            name = definition.identifier
            if not is_own_setting(definition, owner):
                continue
            rows = self._rows.get(f"{path}.{name}") or self._rows.get(f"{paths[-1]}.{name}") or []
            switch = next((switch for switch, names in switches.items() if matches(name, names)), None)
            if switch and f"{path}.{switch}" not in self._rows:
                continue  # The switch itself is the finding.
            if rows or not matches(name, patterns):
                yield Rule(name, definition, default_of(definition), rows, switch)
