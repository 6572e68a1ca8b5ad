"""Brings what feeds a shader to what glTF has: a constant, or an image times a factor and vertex colours."""

from typing import Any

import bpy

from sheaf_common import Losses, mean_of_socket, upstream
from sheaf_shaders import DEFAULTS, Surface, follow, is_socket

# The values that a texture can give. The others are always constants.
TEXTURED = ("colour", "metallic", "roughness", "emission", "alpha", "normal", "transmission")

# The exporter follows chains of these from an image to the shader.
PLAIN_NODES = {"TEX_IMAGE", "UVMAP", "MAPPING", "TEX_COORD", "REROUTE", "NORMAL_MAP", "SEPRGB",
               "SEPARATE_COLOR"}
VERTEX_COLOUR_NODES = {"VERTEX_COLOR", "ATTRIBUTE"}

# Beside the textures, these are the nodes that differ from one point or ray to the next.
VARYING_NODES = {*VERTEX_COLOUR_NODES, "NEW_GEOMETRY", "OBJECT_INFO", "PARTICLE_INFO", "UVMAP", "WIREFRAME",
                 "AMBIENT_OCCLUSION", "BEVEL", "FRESNEL", "LAYER_WEIGHT", "CAMERA", "LIGHT_PATH",
                 "SHADERTORGB"}


def is_uv_image(node: Any) -> bool:
    if node.type != "TEX_IMAGE" or not node.image:
        return False
    if node.image.source == "TILED" or node.projection != "FLAT":
        return False
    vector = follow(node.inputs["Vector"], ())[0]
    if vector.is_output and vector.node.type == "MAPPING":
        vector = follow(vector.node.inputs["Vector"], ())[0]
    return not vector.is_output or vector.name == "UV"


def is_plain(socket: Any) -> bool:
    nodes = list(upstream(socket))
    images = [node for node in nodes if node.type == "TEX_IMAGE"]
    return bool(images) and all(map(is_uv_image, images)) and all(node.type in PLAIN_NODES for node in nodes)


def terms(socket: Any) -> list[Any]:
    """The sockets whose product it is, without the constants."""
    node = socket.node
    inputs = [source for source in node.inputs if source.enabled]
    if getattr(node, "blend_type",
               None) == "MULTIPLY" and not inputs[0].is_linked and inputs[0].default_value == 1:
        inputs = inputs[1:]
    elif getattr(node, "operation", None) != "MULTIPLY":
        return [] if node.type in ("RGB", "VALUE") else [socket]
    return [term for source in inputs for link in source.links for term in terms(link.from_socket)]


def is_procedural(key: str, value: Any) -> bool:
    if not is_socket(value):
        return False
    rest = [term for term in terms(value)
            if key not in ("colour", "alpha") or term.node.type not in VERTEX_COLOUR_NODES]
    return len(rest) > 1 or not all(map(is_plain, rest))


def main_image(key: str, value: Any) -> Any:
    """The socket of the image that can stand for a value, or None."""
    nodes = [node for node in upstream(value) if node.id_data == value.id_data]
    sockets = [value,
               *(link.from_socket for node in nodes for source in node.inputs for link in source.links)]
    if key == "normal":
        sockets = [socket for socket in sockets if socket.node.type == "NORMAL_MAP"]
    elif key == "alpha" and is_procedural(key, value):
        sockets = [] if any(node.type in ("INVERT", "MIX_RGB", "MIX") for node in nodes) else sockets
    elif key not in ("colour", "emission") and is_procedural(key, value):
        sockets = []
    return next(filter(is_plain, sockets), None)


def approximate(material: Any, surface: Surface, losses: Losses) -> None:
    """An image stays, under a factor that gives it the value's mean. All else becomes its mean."""
    colour = surface["colour"]
    surface["vertex_colours"] = is_socket(colour) and any(
        term.node.type in VERTEX_COLOUR_NODES for term in terms(colour))
    surface["factors"] = {}
    for key, value in surface.items():
        if not is_socket(value) or (key in TEXTURED and is_plain(value)):
            continue
        if any(node.type.startswith("TEX_") or node.type in VARYING_NODES for node in upstream(value)):
            if key not in TEXTURED:
                losses.add(f"textures of {key.replace('_', ' ')} become their mean", material.name)
            elif is_procedural(key, value):
                losses.add("procedural textures are simplified (--bake keeps them)", material.name)
        image = surface[key] = main_image(key, value) if key in TEXTURED else None
        if key == "normal" or (image and key == "alpha" and is_procedural(key, value)):
            continue
        mean = mean_of_socket(material, value)
        if image:
            mean = tuple(ours / max(its, 1e-6) for ours, its in zip(mean, mean_of_socket(material, image)))
        (surface["factors"] if image else surface)[key] = mean if isinstance(DEFAULTS[key],
                                                                             tuple) else sum(mean) / 3


def white_like(tree: Any, alpha: Any) -> Any:
    """Colour to go with an image's alpha, or the exporter would show that image's own."""
    source = next(node for node in upstream(alpha) if node.type == "TEX_IMAGE")
    white = tree.nodes.new("ShaderNodeTexImage")
    white.image = bpy.data.images.new("white", 1, 1)
    white.image.pixels = (1, 1, 1, 1)
    white.image.pack()
    white.interpolation, white.extension = source.interpolation, source.extension
    for link in source.inputs["Vector"].links:
        tree.links.new(link.from_socket, white.inputs["Vector"])
    return white.outputs["Color"]
