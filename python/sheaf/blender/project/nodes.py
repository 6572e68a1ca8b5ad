"""Questions about node trees of any kind."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy

# These give something to the render from within a group, whether or not the group's outputs are linked.
SIDE_OUTPUTS = {"OUTPUT_FILE", "OUTPUT_AOV", "OUTPUT_MATERIAL", "OUTPUT_WORLD", "OUTPUT_LIGHT", "COMPOSITE"}


def tree_of(data: Any) -> Any:
    """The tree that a data-block is or holds, or None. From Blender 5 a scene's is a data-block itself."""
    if isinstance(data, bpy.types.NodeTree):
        return data
    return data.node_tree if "node_tree" in data.bl_rna.properties else None


def node_trees() -> Iterator[tuple[Any, Any]]:
    """Each with the data-block that it is or is part of."""
    data = bpy.data
    for owner in (*data.node_groups, *data.materials, *data.worlds, *data.lights, *data.textures,
                  *data.linestyles, *data.scenes):
        if tree := tree_of(owner):
            yield owner, tree


def has_side_output(node: Any) -> bool:
    group = getattr(node, "node_tree", None)
    return node.type in SIDE_OUTPUTS or bool(group and any(map(has_side_output, group.nodes)))


def live_nodes(tree: Any) -> set[Any]:
    """Those that lead to an output, and are not muted."""
    feeders = defaultdict(list)
    for link in tree.links:
        if not link.is_muted:
            feeders[link.to_node].append(link.from_node)
    for node in tree.nodes:
        if getattr(node, "paired_output", None):  # The two ends of a zone need no link.
            feeders[node.paired_output].append(node)
    pending = [node for node in tree.nodes
               if has_side_output(node) or (not node.outputs and node.type != "VIEWER")]
    reached = set()
    while pending:
        if (node := pending.pop()) not in reached:
            reached.add(node)
            pending += feeders[node]
    return {node for node in reached if not node.mute}


def data_in(node: Any) -> set[Any]:
    """The data-blocks that a node names."""
    values = [getattr(node, entry.identifier) for entry in node.bl_rna.properties if entry.type == "POINTER"]
    values += [getattr(socket, "default_value", None) for socket in node.inputs]
    return {value for value in values if isinstance(value, bpy.types.ID)}


def imports_file(node: Any) -> bool:
    return bool(node.bl_idname.startswith("GeometryNodeImport"))


def modifier_input(modifier: Any, identifier: str) -> tuple[Any, str]:
    if bpy.app.version >= (5, 2):
        return getattr(modifier.properties.inputs, identifier), "value"
    return modifier, f'["{identifier}"]'


def trace_string(tree: Any, socket: Any) -> Iterator[tuple[Any, str] | None]:
    link = next((link for link in socket.links if not link.is_muted), None)
    if not link:
        yield (socket, "default_value") if socket.type == "STRING" else None
    elif link.from_node.type == "REROUTE":
        yield from trace_string(tree, link.from_node.inputs[0])
    elif link.from_node.bl_idname == "FunctionNodeInputString":
        yield link.from_node, "string"
    elif link.from_node.type == "GROUP_INPUT" and link.from_socket.type == "STRING":
        identifier = link.from_socket.identifier
        for outer in bpy.data.node_groups:
            for entry in (entry for node in outer.nodes if getattr(node, "node_tree", None) == tree
                          for entry in node.inputs if entry.identifier == identifier):
                yield from trace_string(outer, entry)
        yield from (modifier_input(modifier, identifier) for member in bpy.data.objects
                    for modifier in member.modifiers if getattr(modifier, "node_group", None) == tree)
    else:
        yield None


def string_sources(tree: Any, node: Any) -> list[tuple[Any, str] | None]:
    """Where the path of a node that imports a file is written: each a struct and its property, or None for a
    path that other nodes compute. Other nodes have none."""
    return list(trace_string(tree, node.inputs["Path"])) if imports_file(node) else []
