"""Lights. Those of FBX shine along -Y, and their intensity is in whatever unit their program has."""

import math
from typing import Any, Sequence

import numpy as np
import ufbx

from ...nodes import Lamp
from .library import Array, is_from, matrix_of
from .meshes import Sphere
from .stage import Z_TO_Y, Stage


def typical_distance(place: Array, spheres: Sequence[Sphere]) -> float:
    """To what a lamp lights. One that is within a mesh, as in a room, counts as being at its edge."""
    centres, radii = zip(*spheres)
    return float(np.median(np.maximum(np.linalg.norm(np.array(centres) - place, axis=1), radii)))


def brightness(stage: Stage, node: ufbx.Node, spheres: Sequence[Sphere]) -> float:
    """In lux for a directional light, and else in candela."""
    light = node.light
    intensity = max(float(light.intensity), 0)
    is_directional = light.type == ufbx.LightType.DIRECTIONAL
    if is_from(stage.file, "Blender"):  # which gives irradiance, or power
        return intensity if is_directional else intensity / (4 * math.pi)
    # Elsewhere, an intensity of 1 shows a matt surface that faces it in its own colour.
    lux = math.pi * intensity
    if is_directional:
        return lux
    # Light falls off with the square of distance, so any other decay is matched at one distance.
    distance = typical_distance(matrix_of(node.node_to_world)[:3, 3], spheres) or stage.metres
    start = (light.props.find_real("DecayStart", 0) or 1) * stage.metres
    return float(lux * min(abs(start) / distance, 1) ** int(light.decay) * distance ** 2)


def shape(stage: Stage, light: ufbx.Light) -> dict[str, Any]:
    if light.type == ufbx.LightType.DIRECTIONAL:
        return dict(kind="directional")
    if light.type == ufbx.LightType.SPOT:
        # The file has the whole cone's angles. Maya's penumbra may put them in either order.
        inner, outer = sorted(min(max(math.radians(angle) / 2, 0), math.pi / 2)
                              for angle in (light.inner_angle, light.outer_angle))
        return dict(kind="spot", inner_angle=inner, outer_angle=outer) if outer else dict(kind="spot")
    return dict(kind="point")


def read_lamps(stage: Stage, spheres: Sequence[Sphere]) -> list[Lamp]:
    lamps: list[Lamp] = []
    for node in stage.file.nodes:
        if not node.light or not node.light.cast_light or not stage.visibility.shows_at_rest(node):
            continue
        if node.light.type in (ufbx.LightType.AREA, ufbx.LightType.VOLUME):
            stage.conversion.warn(f'light "{stage.name_of(node)}" shines from a point: FBX gives it no size')
        stage.change(stage.mount(node, Z_TO_Y), lamp=len(lamps))
        intensity = np.maximum(node.light.color, 0) * brightness(stage, node, spheres)
        lamps.append(Lamp(name=stage.name_of(node), intensity=intensity, **shape(stage, node.light)))
    return lamps
