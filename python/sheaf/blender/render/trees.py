"""Walking node trees."""

from collections.abc import Iterator
from typing import Any

import bpy


def shader_tree(owner: Any) -> Any:
    """Of a material, a world or a light, if it is in use. From Blender 5 it always is."""
    return owner.node_tree if bpy.app.version >= (5, 0) or owner.use_nodes else None


def compositor_tree(scene: Any) -> Any:
    """None where a render does not run one."""
    if not scene.render.use_compositing:
        return None
    if bpy.app.version >= (5, 0):
        return scene.compositing_node_group
    return scene.node_tree if scene.use_nodes else None


def all_trees(tree: Any) -> list[Any]:
    """The tree, and each group within it at any depth, once."""
    trees = [tree] if tree else []
    for outer in trees:
        for node in outer.nodes:
            if getattr(node, "node_tree", None) and node.node_tree not in trees:
                trees.append(node.node_tree)
    return trees


def is_output(node: Any) -> bool:
    is_kind = node.type.startswith("OUTPUT_") or node.type in ("COMPOSITE", "GROUP_OUTPUT")
    return is_kind and not node.mute


def live_nodes(tree: Any) -> Iterator[Any]:
    """The nodes that feed an output and are not muted, with those inside their groups."""
    trees = [tree] if tree else []
    for current in trees:
        sources: dict[Any, list[Any]] = {}
        for link in current.links:
            if not link.is_muted and link.to_socket.enabled:
                sources.setdefault(link.to_node, []).append(link.from_node)
        pending = [node for node in current.nodes if is_output(node)]
        seen = set(pending)
        while pending:
            node = pending.pop()
            pending += set(sources.get(node, ())) - seen
            seen.update(sources.get(node, ()))
            if node.mute:
                continue
            yield node
            if getattr(node, "node_tree", None) and node.node_tree not in trees:
                trees.append(node.node_tree)
