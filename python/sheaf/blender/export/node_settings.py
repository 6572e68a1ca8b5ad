"""Reads what a shader node has besides its links, as the table of nodes asks for it.

An option or an input is the node's property or socket of the same name. READERS has the exceptions.
"""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import bpy

from sheaf.shader_nodes import NODES

from .profiles import EVEN, read_profile
from .skies import sky_tables, sun_angles, sun_radius

# Cycles cuts a ramp or a curve into this many even steps, and joins them by lines.
TABLE_STEPS = 256

KINDS = {row.blender_type: kind for kind, row in NODES.items() if row.blender_type}
OF_ALL_NODES = set(bpy.types.ShaderNode.bl_rna.properties.keys())

# Properties and inputs that change nothing in Cycles, or only along with another that the table lacks.
INERT = {"color_mapping", "image_user", "is_active_output", "target", "thickness", "use_alpha", "base"}

# The nodes whose tables are made from all their properties.
WHOLLY_IN_TABLES = ("TEX_SKY", "TEX_IES")


class Timing(NamedTuple):
    """The fields of Blender's ImageUser that say what frame of a sequence is shown."""

    frame_start: int
    frame_offset: int
    frame_duration: int
    use_cyclic: bool


class ImageUse(NamedTuple):
    image: Any
    user: Timing


def image_use(node: Any) -> ImageUse:
    """It outlives the node."""
    return ImageUse(node.image, Timing(*(getattr(node.image_user, name) for name in Timing._fields)))


@functools.cache
def snake(identifier: str) -> str:
    return re.sub(r"\W+", "_", identifier).lower()


def sample_ramp(ramp: Any) -> list[float]:
    return [part for step in range(TABLE_STEPS + 1) for part in ramp.evaluate(step / TABLE_STEPS)]


def curve_range(mapping: Any) -> tuple[float, float]:
    return (min(curve.points[0].location.x for curve in mapping.curves),
            max(curve.points[-1].location.x for curve in mapping.curves))


def sample_curves(mapping: Any) -> list[float]:
    """Over their range. Of four curves, the last acts on all three channels before their own."""
    mapping.initialize()
    low, high = curve_range(mapping)
    inputs = [low + (high - low) * step / TABLE_STEPS for step in range(TABLE_STEPS + 1)]
    if len(mapping.curves) == 4:
        inputs = [mapping.evaluate(mapping.curves[3], value) for value in inputs]
    return [mapping.evaluate(curve, value) for value in inputs for curve in mapping.curves[:3]]


def filter_width(node: Any, owner: Any) -> float:
    """A bump's, in pixels. It is a socket from Blender 4.4, which does not take a link."""
    if socket := node.inputs.get("Filter Width"):
        return float(socket.default_value)
    return 0.1 if bpy.app.version >= (4, 4) else 1


def subsurface_method(method: str) -> str:
    """Blender 5.2 has a new Random Walk, and calls the earlier one legacy."""
    return "RANDOM_WALK_LEGACY" if method == "RANDOM_WALK" and bpy.app.version < (5, 2) else method


def is_idle(node: Any, name: str) -> bool:
    """Whether that input changes nothing as the node is set, so that what feeds it need not be exported."""
    if node.type != "BSDF_PRINCIPLED" or not name.startswith("subsurface_"):
        return False
    weight = node.inputs["Subsurface Weight"]
    return not weight.is_linked and weight.default_value == 0


# Each takes the node, and the material, lamp or world that it is in.
READERS: dict[str, Callable[[Any, Any], Any]] = {
    "image": lambda node, owner: node.image and image_use(node),
    "color_ramp": lambda node, owner: sample_ramp(node.color_ramp),
    "interpolate": lambda node, owner: node.color_ramp.interpolation != "CONSTANT",
    "mapping": lambda node, owner: sample_curves(node.mapping),
    "min_x": lambda node, owner: curve_range(node.mapping)[0],
    "max_x": lambda node, owner: curve_range(node.mapping)[1],
    "extrapolate": lambda node, owner: node.mapping.extend == "EXTRAPOLATED",
    "infinite_powers": lambda node, owner: bpy.app.version < (5, 0),
    "filter_width": filter_width,
    "subsurface_method": lambda node, owner: subsurface_method(node.subsurface_method),
    "is_matt_after_diffuse": lambda node, owner: bpy.app.version < (5, 0),
    "falloff": lambda node, owner: subsurface_method(node.falloff),
    "sky": lambda node, owner: sky_tables(node).sky,
    "disc": lambda node, owner: sky_tables(node).disc,
    "sun_azimuth": lambda node, owner: sun_angles(node)[0],
    "sun_elevation": lambda node, owner: sun_angles(node)[1],
    "sun_radius": lambda node, owner: sun_radius(node),
    "horizontal": lambda node, owner: (read_profile(node) or EVEN).horizontal,
    "vertical": lambda node, owner: (read_profile(node) or EVEN).vertical,
    "candelas": lambda node, owner: (read_profile(node) or EVEN).candelas,
    "pcg_hash": lambda node, owner: bpy.app.version >= (5, 0),
    "pass_index": lambda node, owner: getattr(owner, "pass_index", 0),
    "use_transparent_shadow": lambda node, owner: owner.use_transparent_shadow,
    "is_sampled_as_light": lambda node, owner: owner.cycles.emission_sampling != "NONE",
    "use_bump_map_correction": lambda node, owner: owner.cycles.use_bump_map_correction,
}


def read_option(name: str, node: Any, owner: Any) -> Any:
    """None where this Blender's node lacks it."""
    if name in READERS:
        return READERS[name](node, owner)
    texts = (socket.default_value for socket in node.inputs
             if socket.type == "STRING" and snake(socket.identifier) == name)
    return next(texts, getattr(node, name, None))


def comparable(value: Any) -> Any:
    if isinstance(value, bpy.types.TexMapping):
        return [comparable(getattr(value, name)) for name in (
            "translation", "rotation", "scale", "use_min", "use_max", "mapping_x", "mapping_y", "mapping_z")]
    if isinstance(value, bpy.types.bpy_struct) or value is None:
        return value is not None
    return value if isinstance(value, (str, int, float, set)) else [comparable(part) for part in value]


def has_own_mapping(node: Any) -> bool:
    """Whether it is a texture whose vector goes through texture_mapping.py."""
    vector = NODES[KINDS[node.bl_idname]].inputs.get("vector")
    return bool(vector and vector.fallback and hasattr(node, "texture_mapping"))


def settings_beyond_table(node: Any) -> Iterator[tuple[str, Any]]:
    """The label and the value of each property and constant input that the node's row does not name."""
    row = NODES[KINDS[node.bl_idname]]
    known = {*INERT, *row.options, *row.inputs, *(["texture_mapping"] if has_own_mapping(node) else [])}
    if node.type in WHOLLY_IN_TABLES:
        known |= set(node.bl_rna.properties.keys()) - {"texture_mapping"}
    for definition in node.bl_rna.properties:
        if definition.identifier not in known and definition.identifier not in OF_ALL_NODES:
            yield definition.name, comparable(getattr(node, definition.identifier))
    for socket in node.inputs:
        if snake(socket.identifier) not in known:
            yield socket.name, comparable(getattr(socket, "default_value", None))


@functools.cache
def fresh_settings() -> dict[str, list[tuple[str, Any]]]:
    """Those settings as a new node has them. It makes nodes, so first call it before evaluating frames."""
    tree = bpy.data.node_groups.new("fresh nodes", "ShaderNodeTree")
    try:
        return {name: list(settings_beyond_table(tree.nodes.new(name)))
                for name in KINDS if hasattr(bpy.types, name)}
    finally:
        bpy.data.node_groups.remove(tree)


def changed_beyond_table(node: Any) -> Iterator[str]:
    fresh = fresh_settings()[node.bl_idname]
    return (setting[0] for setting in settings_beyond_table(node) if setting not in fresh)
