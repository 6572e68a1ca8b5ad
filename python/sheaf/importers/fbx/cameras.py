"""Cameras. Those of FBX look along +X, with +Y up."""

import math

import numpy as np
import ufbx

from ...nodes import Camera
from .library import Array, is_from
from .stage import Z_TO_MINUS_X, Dial, Stage

ZOOMS = {ufbx.ApertureMode.FOCAL_LENGTH: "FocalLength",
         ufbx.ApertureMode.HORIZONTAL_AND_VERTICAL: "FieldOfViewX"}


def is_viewport(stage: Stage, node: ufbx.Node) -> bool:
    """Older files hold MotionBuilder's seven views, whichever program wrote them."""
    return stage.name_of(node).startswith("Producer ")


def half_size(stage: Stage, camera: ufbx.Camera) -> tuple[float, float]:
    if camera.projection_mode == ufbx.ProjectionMode.PERSPECTIVE:
        return camera.field_of_view_tan.x, camera.field_of_view_tan.y
    metres = 1 if is_from(stage.file, "Blender") else stage.metres  # It leaves this one length unscaled.
    return camera.orthographic_size.x * metres / 2, camera.orthographic_size.y * metres / 2


def zoom(camera: ufbx.Camera, index: int, half_height: float) -> Dial:
    """Scales the view as its one property that counts does."""
    if camera.projection_mode == ufbx.ProjectionMode.ORTHOGRAPHIC:
        name = "OrthoZoom"
    else:
        name = ZOOMS.get(camera.aperture_mode, "FieldOfView")
    at_rest = camera.props.find_real(name, 1.0)

    def size(value: Array) -> Array:
        if name.startswith("FieldOfView"):
            return np.array(np.tan(np.radians(value.clip(1e-3, 179)) / 2))
        return value.clip(1e-6) ** (-1 if name == "FocalLength" else 1)

    return Dial(camera, {name: at_rest}, dict(camera=index, field="half_height"),
                lambda value: half_height * size(value) / size(np.array(at_rest)))


def read_camera(stage: Stage, node: ufbx.Node, index: int) -> Camera | None:
    camera, aspect = node.camera, node.camera.aspect_ratio
    half_width, half_height = half_size(stage, camera)
    if not all(0 < value < math.inf for value in (half_width, half_height)) or not 1e-3 < aspect < 1e3:
        stage.conversion.warn(f'camera "{stage.name_of(node)}" has no field of view, and is left out')
        return None
    film_width, film_height = camera.aperture_size_inch
    holds_height = (camera.gate_fit == ufbx.GateFit.VERTICAL or
                    camera.aperture_mode == ufbx.ApertureMode.VERTICAL)
    if not holds_height:
        # Whatever its file says, Blender's sensor spans the longer side of the picture.
        divisor = max(aspect, 1) if is_from(stage.file, "Blender") else aspect
        half_height, film_height = half_width / divisor, film_width / divisor
    shift = [camera.props.find_real(f"FilmOffset{axis}", 0) / (film_height or math.inf) for axis in "XY"]
    stage.dials.append(zoom(camera, index, half_height))
    return Camera(name=stage.name_of(node), object=stage.mount(node, Z_TO_MINUS_X), half_height=half_height,
                  orthographic=camera.projection_mode == ufbx.ProjectionMode.ORTHOGRAPHIC, aspect=aspect,
                  fit="height" if holds_height else "width", shift=shift,
                  near_clip=max(camera.near_plane, 0) * stage.metres)


def read_cameras(stage: Stage) -> list[Camera]:
    """A hidden camera is still one to look through. The file's default comes first."""
    nodes = [node for node in stage.file.nodes if node.camera and not is_viewport(stage, node)]
    nodes.sort(key=lambda node: stage.name_of(node) != str(stage.file.settings.default_camera))
    cameras: list[Camera] = []
    for node in nodes:
        if camera := read_camera(stage, node, len(cameras)):
            cameras.append(camera)
    return cameras
