"""Boils a material's tree of shaders down to one surface in glTF's terms."""

import math
from typing import Any

import bpy

from sheaf_common import Colour, Losses, upstream

# Each value is a number, a colour, or the output socket that gives it in the material's own tree.
Surface = dict[str, Any]

# The group nodes that lead from the material's tree down to the one at hand.
Groups = tuple[Any, ...]

WHITE, BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
DEFAULTS: Surface = {
    "colour": BLACK, "metallic": 0.0, "roughness": 1.0, "specular": 0.0, "ior": 1.5, "transmission": 0.0,
    "translucency": 0.0, "emission": BLACK, "emission_strength": 1.0, "alpha": 1.0, "normal": None,
    "coat": 0.0, "coat_roughness": 0.0, "sheen": 0.0, "anisotropy": 0.0, "thin": False,
    "specular_tint": WHITE, "sheen_tint": WHITE, "sheen_roughness": 0.5,
    "fresnel": 1.0,  # 0 for a mirror that does not whiten toward its outline
}

# The inputs that give each value, under the names of Blender 3 and 4.
INPUTS = {
    "colour": ("Base Color", "Color"), "metallic": ("Metallic",), "roughness": ("Roughness",),
    "ior": ("IOR",),
    "specular": ("Specular", "Specular IOR Level"), "transmission": ("Transmission", "Transmission Weight"),
    "emission": ("Emission", "Emission Color"), "emission_strength": ("Emission Strength",),
    "alpha": ("Alpha",),
    "normal": ("Normal",), "coat": ("Clearcoat", "Coat Weight"), "sheen": ("Sheen", "Sheen Weight"),
    "coat_roughness": ("Clearcoat Roughness", "Coat Roughness"), "anisotropy": ("Anisotropic",),
}
if bpy.app.version >= (4, 0):  # Blender 3 has these tints as shares of the base colour.
    INPUTS.update(specular_tint=("Specular Tint",), sheen_tint=("Sheen Tint",),
                  sheen_roughness=("Sheen Roughness",))

# The inputs that are lost unless they have this value, with the words for that.
LOST_INPUTS = {
    "Subsurface": (0, "subsurface scattering"), "Subsurface Weight": (0, "subsurface scattering"),
    "Diffuse Roughness": (0, "diffuse roughness"), "Coat Tint": (WHITE, "a coat's tint"),
    "Thin Film Thickness": (0, "a thin film"), "Anisotropy": (0, "a Glossy or Metallic shader's anisotropy"),
    "Anisotropic Rotation": (0, "the rotation of anisotropy"), "Edge Tint": (WHITE, "a metal's edge tint"),
    "Transparent Color": (WHITE, "a Transparent shader's colour"),
}

# What a shader sets beyond its inputs. "specular" is Blender's, where 0.5 is ordinary.
GLASS = {"transmission": 1.0, "specular": 0.5}
MIRROR = {"metallic": 1.0, "fresnel": 0.0}
SHADERS: dict[str, Surface] = {
    "BSDF_PRINCIPLED": {}, "BSDF_DIFFUSE": {"roughness": 1.0}, "BSDF_GLOSSY": MIRROR,
    "BSDF_ANISOTROPIC": MIRROR, "BSDF_METALLIC": {"metallic": 1.0, "ior": 1.5}, "BSDF_GLASS": GLASS,
    "BSDF_REFRACTION": {"transmission": 1.0}, "BSDF_TRANSLUCENT": {"translucency": 1.0},
    "BSDF_TRANSPARENT": {"alpha": 0.0},
}
ANGLE_NODES = ("FRESNEL", "LAYER_WEIGHT")


def is_socket(value: Any) -> bool:
    return isinstance(value, bpy.types.NodeSocket)


def group_exit(tree: Any) -> Any:
    """The output node that counts, or None."""
    exits = [node for node in tree.nodes if node.type == "GROUP_OUTPUT"]
    return next((node for node in exits if node.is_active_output), exits[0] if exits else None)


def follow(socket: Any, groups: Groups) -> tuple[Any, Groups]:
    """The output that feeds an input, through reroutes and groups; or else the last input on the way."""
    while socket.is_linked and not socket.links[0].is_muted:
        source = socket.links[0].from_socket
        node = source.node
        if node.mute or node.type == "REROUTE":
            passed = [link.from_socket for link in node.internal_links if link.to_socket == source]
            if not passed:
                break
            socket = passed[0]
        elif node.type == "GROUP_INPUT" and groups:
            socket, groups = groups[-1].inputs[list(node.outputs).index(source)], groups[:-1]
        elif node.type == "GROUP" and node.node_tree and source.type == "SHADER":
            if not (exit_node := group_exit(node.node_tree)):
                break
            socket, groups = exit_node.inputs[list(node.outputs).index(source)], (*groups, node)
        else:
            return source, groups
    return socket, groups


def lead_out(socket: Any, groups: Groups) -> Any:
    """Gives the groups new outputs, so that a socket inside them can be linked from the material's tree."""
    for group in reversed(groups):
        tree, kind = group.node_tree, "NodeSocketVector" if socket.type == "VECTOR" else "NodeSocketColor"
        if hasattr(tree, "interface"):
            tree.interface.new_socket("sheaf", in_out="OUTPUT", socket_type=kind)
        else:
            tree.outputs.new(kind, "sheaf")
        tree.links.new(socket, group_exit(tree).inputs[len(group.outputs) - 1])
        socket = group.outputs[-1]
    return socket


def value_of(socket: Any, groups: Groups) -> Any:
    source, groups = follow(socket, groups)
    if source.is_output and source.node.type not in ("RGB", "VALUE"):
        return lead_out(source, groups)
    if socket.type == "VECTOR":
        return None
    value = source.default_value
    colour = tuple(value[:3]) if hasattr(value, "__len__") else (float(value),) * 3
    return colour if socket.type == "RGBA" else sum(colour) / 3


def blend(first: Any, second: Any, share: float) -> Any:
    if isinstance(first, float) and isinstance(second, float):
        return first + (second - first) * share
    if isinstance(first, tuple) and isinstance(second, tuple):
        return tuple(a + (b - a) * share for a, b in zip(first, second))
    if is_socket(first) != is_socket(second):
        return first if is_socket(first) else second
    return second if share > 0.5 else first


def emits(surface: Surface) -> bool:
    return bool(surface["emission"] != BLACK and surface["emission_strength"] != 0)


def single_scattering(colour: Colour, roughness: float) -> Colour:
    """Sheaf gives a metal back the light that bounces again among its facets, which Cycles' plain GGX
    loses. It multiplies a colour c by 1 + c k, where k is 1 / albedo - 1. This is the c that undoes that."""
    k = 1.45 * roughness ** 3.4  # fitted to GGX's mean albedo: 0.88 at a roughness of 0.5, and 0.41 at 1
    return tuple(2 * part / (1 + math.sqrt(1 + 4 * k * part)) for part in colour)


def match_closure(node: Any, surface: Surface) -> None:
    """Adjusts the constants where Cycles' shader and glTF's read the same one differently."""
    distribution = getattr(node, "distribution", None)
    if distribution == "SHARP":
        surface["roughness"] = 0.0
    if node.type == "BSDF_PRINCIPLED" and bpy.app.version < (4, 0) and not surface["transmission"]:
        surface["ior"] = 1.5  # It is only for refraction there.
    if surface["emission_strength"] == 0:
        surface["emission"] = BLACK  # Blender 4 leaves it white, which must not show in a mix.
    if node.type == "BSDF_PRINCIPLED" and surface["transmission"] == 1:
        surface["specular"] = 0.5  # Its glass reflects by the IOR alone.
    if any(is_socket(surface[key]) for key in ("colour", "metallic", "transmission")):
        return
    colour, metallic = tuple(max(part, 0.0) for part in surface["colour"]), surface["metallic"]
    if node.type == "BSDF_GLASS":
        surface["specular_tint"] = colour  # It tints what it reflects too.
    elif node.type == "BSDF_PRINCIPLED" and bpy.app.version >= (4, 0) and not surface["thin"]:
        # The colour is that of going in and out again, so each surface takes its root.
        colour = blend(colour, tuple(map(math.sqrt, colour)), surface["transmission"] * (1 - metallic))
    if distribution in ("GGX", "BECKMANN") and not is_socket(surface["roughness"]):
        colour = blend(colour, single_scattering(colour, max(surface["roughness"], 0)), metallic)
    surface["colour"] = colour


class ShaderReader:
    def __init__(self, material: Any, losses: Losses) -> None:
        self.material = material
        self.losses = losses

    def read(self, socket: Any, groups: Groups = ()) -> Surface:
        source, groups = follow(socket, groups)
        node = source.node
        if not source.is_output:
            return dict(DEFAULTS)
        if source.type != "SHADER":
            return {**DEFAULTS, "emission": value_of(socket, ()) if not groups else lead_out(source, groups)}
        if node.type == "EMISSION":
            return {**DEFAULTS, "emission": value_of(node.inputs["Color"], groups),
                    "emission_strength": value_of(node.inputs["Strength"], groups)}
        if node.type == "MIX_SHADER":
            return self.mix(self.read(node.inputs[1], groups), self.read(node.inputs[2], groups),
                            value_of(node.inputs[0], groups))
        if node.type == "ADD_SHADER":
            return self.add(self.read(node.inputs[0], groups), self.read(node.inputs[1], groups))
        return self.read_closure(node, groups)

    def read_closure(self, node: Any, groups: Groups) -> Surface:
        inputs = {socket.name: socket for socket in node.inputs if socket.enabled}
        if node.type not in SHADERS:
            self.losses.add(f"the {node.bl_label} shader is rendered as diffuse", self.material.name)
            inputs = {name: socket for name, socket in inputs.items()
                      if name in INPUTS["colour"] + INPUTS["normal"]}
        if getattr(node, "fresnel_type", None) == "PHYSICAL_CONDUCTOR":
            self.losses.add("a metal's IOR and extinction are left out", self.material.name)
            inputs["Base Color"] = next(socket for socket in node.inputs if socket.name == "Base Color")
        if getattr(node, "distribution", None) in ("BECKMANN", "ASHIKHMIN_SHIRLEY"):
            self.losses.add("Beckmann and Ashikhmin lobes are rendered as GGX", self.material.name)
        if node.type == "BSDF_DIFFUSE":
            inputs["Diffuse Roughness"] = inputs.pop("Roughness")
        if node.type == "BSDF_TRANSPARENT":
            inputs["Transparent Color"] = inputs["Color"]
        for name, (neutral, words) in LOST_INPUTS.items():
            if name in inputs and value_of(inputs[name], groups) != neutral:
                self.losses.add(f"{words} is left out", self.material.name)
        values = {key: value_of(inputs[name], groups)
                  for key, names in INPUTS.items() for name in names if name in inputs}
        surface = {**DEFAULTS, **values, **SHADERS.get(node.type, {})}
        surface["thin"] = "Thin Wall" in inputs and value_of(inputs["Thin Wall"], groups) == 1
        match_closure(node, surface)
        return surface

    def add(self, first: Surface, second: Surface) -> Surface:
        for glow, body in ((first, second), (second, first)):
            if glow["colour"] == BLACK and not emits(body):
                return {**body, "emission": glow["emission"], "emission_strength": glow["emission_strength"]}
        self.losses.add("added shaders are averaged", self.material.name)
        return self.mix(first, second, 0.5)

    def mix(self, first: Surface, second: Surface, share: Any) -> Surface:
        causes = {node.type for node in upstream(share)} if is_socket(share) else set()
        if "LIGHT_PATH" in causes:
            # Mostly the trick that lets light through a window. The camera's side is kept.
            seen = second if share.name == "Is Camera Ray" else first
            if not seen["transmission"] or 0 not in (first["alpha"], second["alpha"]):
                self.losses.add("light paths all see what the camera does", self.material.name)
            return {**seen, "thin": True}
        if share in (0, 1):
            return second if share else first
        if second["metallic"] == 1 and first["metallic"] == 0 and causes.intersection(ANGLE_NODES):
            clear = {**GLASS, "alpha": 1.0, "thin": True} if first["alpha"] == 0 else {}
            return {**first, "specular": 0.5, "roughness": second["roughness"], **clear}
        if first["alpha"] == 0:
            return {**second, "alpha": share}
        if second["alpha"] == 0:
            return {**first, "alpha": self.complement(share)}
        if is_socket(share):
            for glow, body in ((first, second), (second, first)):
                if not emits(body):  # Its black does the mixing.
                    body["emission_strength"] = glow["emission_strength"]
            return {key: self.mix_values(first[key], second[key], share, key) for key in DEFAULTS}
        return self.mix_evenly(first, second, share)

    @staticmethod
    def mix_evenly(first: Surface, second: Surface, share: float) -> Surface:
        mixed = {key: blend(first[key], second[key], share) for key in DEFAULTS}
        for one, other, weight in ((first, second, 1 - share), (second, first, share)):
            if other["specular"] == other["metallic"] == 0:  # it has no highlight to be rough or smooth
                mixed["roughness"] = one["roughness"]
            if not emits(other):
                mixed["emission"] = one["emission"]
                mixed["emission_strength"] = blend(0.0, one["emission_strength"],
                                                   weight) if emits(one) else 0.0
            if emits(one) and not emits(other):
                break
        return mixed

    def mix_values(self, first: Any, second: Any, share: Any, key: str) -> Any:
        """By a texture, which takes new nodes."""
        if first == second or key not in ("colour", "metallic", "roughness", "emission", "alpha"):
            if first != second and key in ("transmission", "translucency", "emission_strength", "coat"):
                self.losses.add(f"{key.replace('_', ' ')} that is mixed by a texture becomes even",
                                self.material.name)
            return blend(first, second, 0.5)
        tree = self.material.node_tree
        node = tree.nodes.new("ShaderNodeMixRGB")
        for target, value in zip(node.inputs, (share, first, second)):
            if is_socket(value):
                tree.links.new(value, target)
            else:
                target.default_value = (*(value if isinstance(value, tuple) else (value,) * 3), 1)
        return node.outputs[0]

    def complement(self, share: Any) -> Any:
        return self.mix_values(1.0, 0.0, share, "alpha") if is_socket(share) else 1 - share
