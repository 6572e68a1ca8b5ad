"""The options that replace, scale and turn the light from far away."""

import math
from pathlib import Path
from typing import Any

import bpy

from sheaf.blender.errors import BadScene
from sheaf.blender.render.options import Options
from sheaf.blender.render.properties import override, scale
from sheaf.blender.render.trees import all_trees, shader_tree

# The outputs that give a world's shader the direction in which it is seen.
DIRECTIONS = {"TEX_COORD": ("Generated", "Normal", "Object", "Reflection"),
              "NEW_GEOMETRY": ("Position", "Normal", "True Normal", "Incoming")}


def new_world(colour: Any) -> tuple[Any, Any]:
    """Returns it, and the input of its colour."""
    world = bpy.data.worlds.new("Sheaf's world")
    if not world.node_tree:
        world.use_nodes = True
    socket = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND").inputs["Color"]
    socket.default_value = (*colour, 1)
    return world, socket


def world_of_option(options: Options, map_path: Path | None) -> Any:
    if not map_path:
        if "," not in options["env"]:
            raise BadScene(f"the worker sent no map for --env {options['env']}")
        return new_world(options.numbers("env"))[0]
    world, socket = new_world((0, 0, 0))
    texture = world.node_tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image = bpy.data.images.load(str(map_path))
    world.node_tree.links.new(texture.outputs["Color"], socket)
    # Cycles samples a world from a table at least this wide, and builds that again whenever it turns.
    if texture.image.size[0] < world.cycles.sample_map_resolution:
        override(world.cycles, sampling_method="MANUAL", sample_map_resolution=texture.image.size[0])
    return world


def insert_after(socket: Any, node: Any, entry: Any) -> None:
    tree = node.id_data
    for target in [link.to_socket for link in socket.links]:
        tree.links.new(node.outputs[0], target)
    tree.links.new(socket, entry)


def scale_strength(tree: Any, factor: float) -> None:
    for node in list(tree.nodes):
        if node.type in ("BACKGROUND", "EMISSION") and node.inputs["Strength"].is_linked:
            product = tree.nodes.new("ShaderNodeMath")
            product.operation, product.inputs[1].default_value = "MULTIPLY", factor
            tree.links.new(node.inputs["Strength"].links[0].from_socket, product.inputs[0])
            tree.links.new(product.outputs[0], node.inputs["Strength"])
        elif node.type in ("BACKGROUND", "EMISSION"):
            scale([node.inputs["Strength"]], "default_value", factor)


def wrap_bare_colour(tree: Any) -> None:
    """A colour that is plugged straight into the output shines as a background of strength 1."""
    output = tree.get_output_node("CYCLES")
    for link in output.inputs["Surface"].links if output else ():
        if link.from_socket.type != "SHADER":
            background = tree.nodes.new("ShaderNodeBackground")
            tree.links.new(link.from_socket, background.inputs["Color"])
            tree.links.new(background.outputs[0], output.inputs["Surface"])


def add_rotations(tree: Any) -> list[Any]:
    """Passes each direction that the tree reads through a rotation, and returns their angles' inputs."""
    for node in list(tree.nodes):
        vector = node.inputs.get("Vector")
        if node.type.startswith("TEX_") and vector and vector.enabled and not vector.is_linked:
            tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["Generated"], vector)
    angles = []
    for socket in [node.outputs[name] for node in tree.nodes for name in DIRECTIONS.get(node.type, ())]:
        if socket.is_linked:
            rotation = tree.nodes.new("ShaderNodeVectorRotate")
            rotation.rotation_type, rotation.invert = "Z_AXIS", True
            insert_after(socket, rotation, rotation.inputs["Vector"])
            angles.append(rotation.inputs["Angle"])
    return angles


class Environment:
    def __init__(self, scene: Any, options: Options, map_path: Path | None) -> None:
        overriding = [layer for layer in scene.view_layers if getattr(layer, "world_override", None)]
        if "env" in options:
            scene.world = world_of_option(options, map_path)
            for layer in overriding:
                layer.world_override = None
        strength = options["env-strength"] if "env-strength" in options else 1
        if strength != 1 and scene.world and not shader_tree(scene.world):
            scene.world = new_world(scene.world.color)[0]
        worlds = {scene.world, *(layer.world_override for layer in overriding)} - {None}
        roots = [tree for world in worlds if (tree := shader_tree(world))]
        trees = {tree for root in roots for tree in all_trees(root)}
        if strength != 1:
            for root in roots:
                wrap_bare_colour(root)
            for tree in trees:
                scale_strength(tree, strength)

        self.rotation = math.radians(options["env-rotate"]) if "env-rotate" in options else 0
        turning = trees if self.rotation or options["turntable"] else set()
        self.angles = [angle for tree in turning for angle in add_rotations(tree)]
        # A sky with a sun has no input for the direction.
        self.skies = [(node, node.sun_rotation) for tree in turning for node in tree.nodes
                      if node.type == "TEX_SKY" and not any(socket.is_linked for socket in node.inputs)]
        self.turn(0)

    def turn(self, angle: float) -> None:
        """Anticlockwise from above, beyond --env-rotate."""
        for socket in self.angles:
            socket.default_value = self.rotation + angle
        for sky, rotation in self.skies:
            override(sky, sun_rotation=rotation - self.rotation - angle)
