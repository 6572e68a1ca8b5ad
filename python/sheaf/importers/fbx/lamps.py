"""Lights. Those of FBX shine along -Y, and their intensity is in whatever unit their program has."""

import math
import re
from typing import Any, Sequence

import numpy as np
import ufbx

from ...nodes import Lamp
from .library import Array, is_from, matrix_of
from .meshes import Sphere
from .stage import Z_TO_Y, Dial, Stage


def typical_distance(place: Array, spheres: Sequence[Sphere]) -> float:
    """To what a lamp lights. One that is within a mesh, as in a room, counts as being at its edge."""
    centres, radii = zip(*spheres)
    return float(np.median(np.maximum(np.linalg.norm(np.array(centres) - place, axis=1), radii)))


def gives_watts(file: ufbx.Scene) -> bool:
    """Blender gives power, or a sun's irradiance, from 2.8 on. Until then its lights were as others'."""
    return is_from(file, "Blender") and not re.search(r" 2\.[0-7]\d", file.metadata.creator)


def brightness(stage: Stage, node: ufbx.Node, spheres: Sequence[Sphere]) -> float:
    """Of an intensity of 100: in lux for a directional light, and else in candela."""
    light = node.light
    is_directional = light.type == ufbx.LightType.DIRECTIONAL
    if gives_watts(stage.file):
        return 1 if is_directional else 1 / (4 * math.pi)
    # Elsewhere, it shows a matt surface that faces it in its own colour.
    lux = math.pi
    if is_directional:
        return lux
    # Light falls off with the square of distance, so any other decay is matched at one distance.
    distance = typical_distance(matrix_of(node.node_to_world)[:3, 3], spheres) or stage.metres
    start = (light.props.find_real("DecayStart", 0) or 1) * stage.metres
    return float(lux * min(abs(start) / distance, 1) ** int(light.decay) * distance ** 2)


def cone(stage: Stage, light: ufbx.Light) -> tuple[float, float] | None:
    """The angles from its axis between which it fades."""
    from_blender = is_from(stage.file, "Blender")
    if light.type == ufbx.LightType.AREA and not from_blender:  # Blender reads its own back as a point.
        return 0, math.pi / 2
    if light.type != ufbx.LightType.SPOT:
        return None
    # The file has the whole cone's. Maya's penumbra may put them in either order.
    inner, outer = sorted(min(max(math.radians(angle) / 2, 0), math.pi / 2)
                          for angle in (light.inner_angle, light.outer_angle))
    if from_blender and outer:  # Its Blend is a share of the cosine, which it writes as one of the angle.
        inner = min(math.acos(1 - inner / outer * (1 - math.cos(outer))), outer)
    return inner, outer or math.pi / 8


def shape(stage: Stage, light: ufbx.Light) -> dict[str, Any]:
    if angles := cone(stage, light):  # Only a round lamp fades by a smooth step, as these do.
        return dict(kind="sphere", spot=True, inner_angle=angles[0], outer_angle=angles[1])
    return dict(kind="directional" if light.type == ufbx.LightType.DIRECTIONAL else "point")


def read_lamp(stage: Stage, node: ufbx.Node, index: int, spheres: Sequence[Sphere]) -> Lamp:
    light, mount = node.light, stage.mount(node, Z_TO_Y)
    if light.type in (ufbx.LightType.AREA, ufbx.LightType.VOLUME):
        stage.conversion.warn(f'light "{stage.name_of(node)}" shines from a point: FBX gives it no size')
    stage.change(mount, lamp=index)
    stage.switch(mount, node)
    unit = brightness(stage, node, spheres) / 100
    dial = Dial(light, {"Color": np.array(light.color), "Intensity": 100 * light.intensity},
                dict(lamp=index, field="intensity"), lambda colour, level: (colour * level * unit).clip(0))
    stage.dials.append(dial)
    intensity = dial.formula(*dial.at_rest.values())
    return Lamp(name=stage.name_of(node), intensity=intensity, **shape(stage, light))


def read_lamps(stage: Stage, spheres: Sequence[Sphere]) -> list[Lamp]:
    nodes = [node for node in stage.file.nodes
             if node.light and node.light.cast_light and stage.visibility.may_show(node)]
    return [read_lamp(stage, node, index, spheres) for index, node in enumerate(nodes)]
