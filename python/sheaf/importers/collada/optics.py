"""Cameras and lights. Both look down -Z, as Sheaf's do."""

import math
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from ...nodes import Camera, Lamp, Object
from .stage import Mount, Stage


def read_camera(stage: Stage, mount: Mount) -> Camera | None:
    """A file gives one or two of the width, the height and their ratio."""
    document, lens = stage.document, mount.element.find("optics/technique_common/*")
    if lens is None:
        return None
    if orthographic := lens.tag == "orthographic":
        width, height = (document.number(lens, f"{axis}mag", 0) * stage.metres for axis in "xy")
    else:
        width, height = (math.tan(math.radians(document.number(lens, f"{axis}fov", 0)) / 2) for axis in "xy")
    aspect = width / height if width > 0 and height > 0 else document.number(lens, "aspect_ratio", 0)
    aspect = aspect if 1e-3 < aspect < 1e3 else 0
    half_height = height if height > 0 else width / (aspect or 1)
    if not 1e-12 < half_height < 1e12:
        stage.conversion.warn(f'camera "{mount.name}" has no field of view, and is left out')
        return None
    return Camera(name=mount.name, object=mount.object, orthographic=orthographic, half_height=half_height,
                  aspect=aspect, fit="width" if aspect and height <= 0 else "height",
                  near_clip=min(max(document.number(lens, "znear", 0) * stage.metres, 0), 1e12))


def read_cameras(stage: Stage) -> list[Camera]:
    return [camera for mount in stage.mounts
            if mount.element.tag == "camera" and (camera := read_camera(stage, mount))]


def brightness(stage: Stage, mount: Mount, light: Element) -> float:
    """What turns the light's colour into lux, or into candela."""
    is_directional = light.tag == "directional"
    if stage.document.is_from_new_blender:  # which gives irradiance, or power
        return 1 if is_directional else 1 / (4 * math.pi)
    # Elsewhere, a white light shows a matt surface that faces it in its own colour.
    if is_directional:
        return math.pi
    # Light falls off with the square of distance, so the file's attenuation is matched at the model.
    lower, upper = np.min(stage.corners, axis=0), np.max(stage.corners, axis=0)
    distance = max(math.dist((lower + upper) / 2, mount.place), math.dist(lower, upper) / 2)
    terms = [stage.document.number(light, f"{name}_attenuation", default)
             for name, default in dict(quadratic=0, linear=0, constant=1).items()]
    attenuation = float(np.polyval(terms, distance / stage.metres))
    return math.pi * distance ** 2 / (attenuation if attenuation > 0 else 1)


def read_lamps(stage: Stage) -> list[Lamp]:
    """Ambient lights are left out: a path tracer finds that light for itself."""
    lamps: list[Lamp] = []
    for mount in stage.mounts:
        light = mount.element.find("technique_common/*")
        if light is None or light.tag not in ("directional", "point", "spot"):
            continue
        colour = stage.document.vector(stage.document.child(light, "color"), 3, 4)[:3]
        half_angle = math.radians(min(max(stage.document.number(light, "falloff_angle", 180), 0), 180)) / 2
        kind: Any = light.tag
        stage.add(Object(name=mount.name, parent=mount.object, lamp=len(lamps)))
        lamps.append(Lamp(name=mount.name, kind=kind, outer_angle=half_angle, inner_angle=0.85 * half_angle,
                          intensity=(colour * brightness(stage, mount, light)).clip(0, 1e17)))
    return lamps
