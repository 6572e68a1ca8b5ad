"""Lamps, as bright as Cycles makes them."""

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

import sheaf

from .changes import identity
from .evaluation import Frame
from .graphs import Graph, light_graph
from .materials import Materials
from .node_trees import uses_nodes
from .placements import Placement

# In the order of the bits of the format's `hidden_from`.
RAY_KINDS = ("camera", "diffuse", "glossy", "transmission")


def lamp_graph(light: Any) -> Graph | None:
    return light_graph(light, "light_output") if uses_nodes(light) else None


def power(light: Any, matrix: Any) -> Any:
    """In watts, or for a sun in watts per square metre."""
    watts = light.energy * np.array(light.color)
    if bpy.app.version >= (4, 5):
        watts *= 2 ** light.exposure * (1 if light.normalize else light.area(matrix_world=Matrix(matrix)))
        if light.use_temperature:
            watts *= light.temperature_color
    return watts


def is_portal(light: Any) -> bool:
    """Such a lamp gives no light. It only tells Cycles of a window, which Sheaf finds by itself."""
    return bool(light.type == "AREA" and light.cycles.is_portal)


def shape_fields(light: Any, watts: Any) -> dict[str, Any]:
    if light.type == "SUN":
        return {"kind": "distant", "intensity": tuple(watts),
                "angular_radius": min(light.angle / 2, math.pi / 2)}
    if light.type == "AREA":
        return {"kind": "ellipse" if light.shape in ("DISK", "ELLIPSE") else "rectangle",
                "intensity": tuple(watts / math.pi), "spread": min(light.spread / 2, math.pi / 2),
                "size": (light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size)}
    fields = {"kind": "disc" if light.use_soft_falloff else "sphere",
              "intensity": tuple(watts / (4 * math.pi)), "radius": light.shadow_soft_size}
    if light.type == "SPOT":
        outer = min(light.spot_size / 2, math.pi / 2)
        inner = math.acos(min(math.cos(outer) + light.spot_blend * (1 - math.cos(outer)), 1))
        fields.update(spot=True, outer_angle=outer, inner_angle=min(inner, outer))
    return fields


def export_lamps(placement: Placement, materials: Materials, frame: Frame) -> list[tuple[sheaf.Lamp, Any]]:
    """Each copy that gives light, and its matrix."""
    light = placement.data
    graph = lamp_graph(light)
    shared = {
        "name": light.name, "shadowless": not light.use_shadow, "max_bounces": light.cycles.max_bounces,
        "only_sampled": not light.cycles.use_multiple_importance_sampling,
        "shader": materials.put_shader(identity(light), light.name, graph, frame) if graph else None,
        "hidden_from": sum(1 << bit for bit, kind in enumerate((*RAY_KINDS, "volume_scatter"))
                           if not all(getattr(owner, f"visible_{kind}") for owner in placement.owners))}
    copies = [(power(light, matrix).clip(0), matrix) for matrix in placement.matrices
              if np.isfinite(matrix).all() and not is_portal(light)]
    return [(sheaf.Lamp(**shared, **shape_fields(light, watts)), matrix)
            for watts, matrix in copies if watts.any()]
