"""Materials that lie only in slots which no face uses. Blender loads their images, but never shows them.

Finding that out reads every face, so ask only about what is missing.
"""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy

TYPES = bpy.types

# These leave each face in its slot. Any other modifier may move faces to another, as Solidify's rim does.
PLAIN_MODIFIERS = {"ARMATURE", "ARRAY", "CORRECTIVE_SMOOTH", "CURVE", "DECIMATE", "DISPLACE", "EDGE_SPLIT",
                   "LATTICE", "MIRROR", "MULTIRES", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SUBSURF",
                   "TRIANGULATE", "WEIGHTED_NORMAL", "WELD"}


def is_plain(member: Any) -> bool:
    return all(modifier.type in PLAIN_MODIFIERS for modifier in member.modifiers)


def shows(member: Any, material: Any) -> bool:
    slots = [index for index, slot in enumerate(member.material_slots) if slot.material == material]
    if not slots or member.type != "MESH" or not is_plain(member):
        return bool(slots)
    indices = numpy.empty(len(member.data.polygons), numpy.int32)
    member.data.polygons.foreach_get("material_index", indices)
    return bool(numpy.isin(indices.clip(0, len(member.material_slots) - 1), slots).any())


def nodes_choose_slots() -> bool:
    """Geometry nodes can take any object's faces, and give them another slot."""
    return any(node.type == "SET_MATERIAL_INDEX" or (
        node.type == "STORE_NAMED_ATTRIBUTE" and node.inputs["Name"].default_value == "material_index")
        for tree in bpy.data.node_groups for node in tree.nodes)


def is_idle(material: Any, users: Iterable[Any]) -> bool:
    """An object may also name a material outside its slots, as a modifier's input."""
    only_in_slots = all(isinstance(user, TYPES.Mesh) or (isinstance(user, TYPES.Object) and is_plain(user))
                        for user in users)
    return only_in_slots and not nodes_choose_slots() and not any(
        shows(member, material) for member in bpy.data.objects if member.users)


def is_never_shown(data: Any, used: set[Any] | None = None) -> bool:
    """Whether an image, a node group or a material serves only such slots. Of its users, those that are not
    among `used` do not count."""
    users = {user for user in bpy.data.user_map(subset=[data])[data] if used is None or user in used} - {data}
    if isinstance(data, TYPES.Material):
        return is_idle(data, users)
    return isinstance(data, (TYPES.Image, TYPES.ShaderNodeTree)) and all(
        is_never_shown(user, used) for user in users)
