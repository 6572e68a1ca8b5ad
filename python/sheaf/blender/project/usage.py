"""What a render of a scene can depend on. Where that is in doubt, it counts as used."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import bpy

from ..errors import BadScene
from .nodes import data_in, live_nodes, tree_of
from .references import strips_of

TYPES = bpy.types

# These serve only for editing.
TOOLS = (TYPES.Screen, TYPES.WorkSpace, TYPES.WindowManager, TYPES.Brush, TYPES.Palette, TYPES.PaintCurve)

# In a scene, a camera or a speaker these are for the viewport or the ear, unless nodes or strips use them.
MEDIA = (TYPES.Image, TYPES.MovieClip, TYPES.Sound)


def named(blocks: Any, name: str, what: str) -> Any:
    if name not in blocks:
        names = ", ".join(f'"{block.name}"' for block in blocks)
        raise BadScene(f'it has no {what} "{name}", only {names}')
    return blocks[name]


def choose_scene(name: str | None, view_layer: str | None) -> Any:
    """Leaves in use only the view layers that are to be rendered."""
    scene = named(bpy.data.scenes, name, "scene") if name else bpy.context.scene
    if view_layer:
        chosen = named(scene.view_layers, view_layer, "view layer")
        for layer in scene.view_layers:
            layer.use = layer == chosen
    return scene


def make_current(scene: Any) -> None:
    if bpy.context.scene != scene:
        bpy.context.window_manager.windows[0].scene = scene


def curves_of(action: Any) -> list[Any]:
    """From Blender 4.4 an action holds a set of curves for each of its users."""
    if bpy.app.version < (4, 4):
        return list(action.fcurves)
    return [curve for layer in action.layers for strip in layer.strips for bag in strip.channelbags
            for curve in bag.fcurves]


def is_animated(data: Any, *properties: str) -> bool:
    """Whether keys or a driver can change a property with one of these names, in any part of a data-block."""
    animation = getattr(data, "animation_data", None)
    if not animation:
        return False
    actions = {animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)}
    curves = [*animation.drivers, *(curve for action in actions if action for curve in curves_of(action))]
    return any(curve.data_path.rpartition(".")[2] in properties for curve in curves)


def is_enabled(modifier: Any) -> bool:
    return bool(modifier.show_render) or is_animated(modifier.id_data, "show_render")


def shown_strips(scene: Any) -> list[Any]:
    return [strip for strip in strips_of(scene) if scene.render.use_sequencer and strip.type != "SOUND" and (
        not strip.mute or is_animated(scene, "mute"))]


class Usage:
    def __init__(self, scene: Any) -> None:
        self.data: set[Any] = set()  # the data-blocks
        self.nodes: set[Any] = set()  # the live nodes in those
        self.collections: set[Any] = set()  # those that the view layers show, if not all their objects
        self.uses = defaultdict(set)
        for data, users in bpy.data.user_map().items():
            for user in users:
                self.uses[user].add(data)
        pending = [scene]
        while pending:
            if (data := pending.pop()) not in self.data and not isinstance(data, TOOLS):
                self.data.add(data)
                pending += self.used_by(data)

    def of_type(self, kind: type) -> list[Any]:
        return sorted((data for data in self.data if isinstance(data, kind)), key=attrgetter("name_full"))

    def used_by(self, data: Any) -> set[Any]:
        used = self.uses[data]
        if isinstance(data, TYPES.Scene):
            return self.used_by_scene(data)
        if isinstance(data, (TYPES.Camera, TYPES.Speaker)):
            return {other for other in used if not isinstance(other, MEDIA)}
        if isinstance(data, TYPES.Object):
            # A clip's tracks are in the .blend itself, and an empty's image is only a guide.
            return {other for other in used if not isinstance(other, TYPES.MovieClip) and not (
                isinstance(other, TYPES.Image) and other == data.data)}
        if tree := tree_of(data):
            in_any_node = set().union(*map(data_in, tree.nodes))
            uses_nodes = bpy.app.version >= (5, 0) or getattr(data, "use_nodes", True)
            return used - in_any_node | (self.used_by_tree(tree) if uses_nodes else set())
        return used

    def used_by_tree(self, tree: Any) -> set[Any]:
        nodes = live_nodes(tree)
        self.nodes |= nodes
        return set().union(*map(data_in, nodes))

    def used_by_scene(self, scene: Any) -> set[Any]:
        chosen_below = (TYPES.Object, TYPES.Collection, TYPES.NodeTree, *MEDIA)
        used = {data for data in self.uses[scene] if not isinstance(data, chosen_below)}
        used |= {scene.camera, *(marker.camera for marker in scene.timeline_markers)}
        for layer in scene.view_layers:
            if layer.use or not any(other.use for other in scene.view_layers):
                used.update(self.shown_objects(layer.layer_collection))
        if scene.rigidbody_world:
            used |= {scene.rigidbody_world.collection, scene.rigidbody_world.constraints}
        if scene.render.use_compositing and bpy.app.version >= (5, 0):
            used.add(scene.compositing_node_group)
        elif scene.render.use_compositing and scene.use_nodes and scene.node_tree:
            used |= self.used_by_tree(scene.node_tree)
        for strip in shown_strips(scene):
            used |= {getattr(strip, "clip", None), getattr(strip, "scene_camera", None),
                     *(getattr(part, "node_group", None) for part in (strip, *strip.modifiers))}
        return used - {None}

    def shown_objects(self, layer_collection: Any) -> Iterator[Any]:
        collection = layer_collection.collection
        if collection.hide_render:
            return
        if not layer_collection.exclude:  # A collection within an excluded one can still be included.
            self.collections.add(collection)
            yield from (member for member in collection.objects
                        if not member.hide_render or is_animated(member, "hide_render"))
        for child in layer_collection.children:
            yield from self.shown_objects(child)
