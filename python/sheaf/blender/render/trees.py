"""Walking node trees."""

from collections.abc import Iterator
from typing import Any

import bpy

from sheaf.blender.project import nodes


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


def live_nodes(tree: Any) -> Iterator[Any]:
    """The nodes that feed an output and are not muted, with those inside their groups."""
    trees = [tree] if tree else []
    for outer in trees:
        for node in nodes.live_nodes(outer):
            yield node
            if getattr(node, "node_tree", None) and node.node_tree not in trees:
                trees.append(node.node_tree)
