"""Which nodes the program that wrote a file would show."""

import re
from typing import NamedTuple

import ufbx

from .library import is_from

# By these names the two engines tell what they do not draw: collision shapes, and coarser levels of detail.
UNDRAWN_NAMES = {"Unreal": re.compile(r"^U(CX|BX|SP|CP)_"), "Unity": re.compile(r"_LOD[1-9]\d*$")}


class State(NamedTuple):
    is_hidden: bool  # at all times
    switches: tuple[ufbx.Node, ...] = ()  # the nodes whose Visibility is animated, and hides this one


def finest_level(group: ufbx.Node) -> ufbx.Node | None:
    """A LOD group's children are its levels, and the first is the finest."""
    holder = group.scale_helper or group
    levels = list(holder.children or group.children)
    displays = [level.display for level in holder.attrib.lod_levels]
    allowed = [level for number, level in enumerate(levels)
               if displays[number:number + 1] != [ufbx.LodDisplay.HIDE]]
    return next(iter(allowed or levels), None)


class Visibility:
    def __init__(self, file: ufbx.Scene) -> None:
        self._keyed = {prop.element for layer in file.anim_layers for prop in layer.anim_props
                       if prop.prop_name == "Visibility"}
        self._in_hidden_layer = {node for layer in file.display_layers if not layer.visible
                                 for node in layer.nodes}
        self._undrawn = [names for program, names in UNDRAWN_NAMES.items() if is_from(file, program)]
        # Blender claims that children inherit it, but they do not there.
        self._inherits = not is_from(file, "Blender")
        self._states: dict[ufbx.Node, State] = {}
        for node in file.nodes:  # Parents come first.
            self._states[node] = State(False) if node.is_root else self._state(node)

    def may_show(self, node: ufbx.Node) -> bool:
        return not self._states[node].is_hidden

    def switches(self, node: ufbx.Node) -> tuple[ufbx.Node, ...]:
        return self._states[node].switches

    def shows_at_rest(self, node: ufbx.Node) -> bool:
        return self.may_show(node) and all(switch.visible for switch in self.switches(node))

    def _state(self, node: ufbx.Node) -> State:
        above = self._states[node.parent]
        if node.is_scale_helper:
            return above
        group = node.parent.parent if node.parent.is_scale_helper else node.parent
        if (group.scale_helper or group).attrib_type == ufbx.ElementType.LOD_GROUP:
            # A level's own Visibility tells only how far away the camera was when the file was saved.
            return above if node is finest_level(group) else State(True)
        if not self._inherits or not node.props.find_bool("Visibility Inheritance", True):
            above = State(False)
        if node in self._in_hidden_layer or any(names.search(node.name) for names in self._undrawn):
            return State(True)
        if node in self._keyed:
            return State(above.is_hidden, (*above.switches, node))
        return State(above.is_hidden or not node.visible, above.switches)
