"""Lamps, as bright as Cycles makes them. An area lamp is a mesh that only emits."""

import math
from collections.abc import Hashable
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

import sheaf

from .graphs import constant_light
from .materials import Materials
from .mesh_data import settled
from .node_trees import uses_nodes

DISC_SIDES = 32


def node_tint(light: Any) -> tuple[float, ...] | None:
    """None for a graph that is more than one Emission node of constants."""
    return constant_light(light, "EMISSION") if uses_nodes(light) else (1, 1, 1)


def power(light: Any, matrix: Any) -> Any:
    """In watts, or for a sun in watts per square metre."""
    watts = light.energy * np.array(light.color) * (node_tint(light) or 1)
    if bpy.app.version >= (4, 5):
        watts *= 2 ** light.exposure * (1 if light.normalize else light.area(matrix_world=Matrix(matrix)))
        if light.use_temperature:
            watts *= light.temperature_color
    return watts


def outline(light: Any) -> Any:
    """Of an area lamp, which faces its -Z."""
    if light.shape in ("DISK", "ELLIPSE"):
        angles = np.arange(DISC_SIDES) * -2 * math.pi / DISC_SIDES
        corners = np.stack([np.cos(angles), np.sin(angles), np.zeros(DISC_SIDES)], axis=1)
    else:
        corners = np.array([(-1, -1, 0), (-1, 1, 0), (1, 1, 0), (1, -1, 0)])
    depth = light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
    return corners * (light.size / 2, depth / 2, 0)


def export_area_lamp(light: Any, matrix: Any, key: Hashable, materials: Materials,
                     changes: bool) -> sheaf.Mesh | None:
    corners = outline(light)
    placed = corners @ matrix[:3, :3].T
    area = np.linalg.norm(np.cross(placed, np.roll(placed, 1, axis=0)).sum(axis=0)) / 2
    if area == 0 or light.cycles.is_portal:
        return None
    material = materials.put_material(key, sheaf.Material(
        name=light.name, area_lamp=True, base_colour=(0, 0, 0, 1), metallic=0,
        emission=tuple(power(light, matrix).clip(0) / (math.pi * area))))
    fan = tuple((0, corner, corner + 1) for corner in range(1, len(corners) - 1))
    return sheaf.Mesh(name=light.name, changes=changes,
                      parts=(sheaf.Part(material=material, positions=settled(corners), triangles=fan),))


def export_lamp(light: Any, matrix: Any, key: Hashable, materials: Materials,
                changes: bool) -> sheaf.Mesh | sheaf.Lamp | None:
    """For one copy of a lamp, which has that key in every frame. None if it gives no light."""
    watts = power(light, matrix).clip(0)
    if not watts.any():
        return None
    if light.type == "AREA":
        return export_area_lamp(light, matrix, key, materials, changes)
    if light.type == "SUN":
        return sheaf.Lamp(name=light.name, kind="directional", intensity=tuple(watts),
                          angular_radius=min(light.angle / 2, math.pi / 2))
    intensity = tuple(watts / (4 * math.pi))
    if light.type == "POINT":
        return sheaf.Lamp(name=light.name, intensity=intensity)
    # Cycles fades by a smooth step and Sheaf by a square. At 3/4 the width, as much gets through.
    outer = min(light.spot_size / 2, math.pi / 2)
    inner = math.acos(math.cos(outer) + 0.75 * light.spot_blend * (1 - math.cos(outer)))
    return sheaf.Lamp(name=light.name, kind="spot", intensity=intensity, outer_angle=outer,
                      inner_angle=min(inner, outer))
