"""Cameras. Those of FBX look along +X, with +Y up."""

import math

import ufbx

from ...nodes import Camera
from .library import is_from
from .stage import Z_TO_MINUS_X, Stage


def is_viewport(stage: Stage, node: ufbx.Node) -> bool:
    """Older files hold MotionBuilder's seven views, whichever program wrote them."""
    return stage.name_of(node).startswith("Producer ")


def half_size(stage: Stage, camera: ufbx.Camera) -> tuple[float, float]:
    if camera.projection_mode == ufbx.ProjectionMode.PERSPECTIVE:
        return camera.field_of_view_tan.x, camera.field_of_view_tan.y
    metres = 1 if is_from(stage.file, "Blender") else stage.metres  # It leaves this one length unscaled.
    return camera.orthographic_size.x * metres / 2, camera.orthographic_size.y * metres / 2


def read_camera(stage: Stage, node: ufbx.Node) -> Camera | None:
    camera, props = node.camera, node.camera.props
    half_width, half_height = half_size(stage, camera)
    aspect = camera.aspect_ratio
    if not all(0 < value < math.inf for value in (half_width, half_height)) or not 1e-3 < aspect < 1e3:
        stage.conversion.warn(f'camera "{stage.name_of(node)}" has no field of view, and is left out')
        return None
    if is_from(stage.file, "Blender"):
        # Whatever its file says, Blender's sensor spans the longer side of the picture.
        half_width *= min(aspect, 1)
    holds_height = (camera.gate_fit == ufbx.GateFit.VERTICAL or
                    camera.aperture_mode == ufbx.ApertureMode.VERTICAL)
    half_height = half_height if holds_height else half_width / aspect
    film_height = camera.aperture_size_inch.y if holds_height else camera.aperture_size_inch.x / aspect
    if is_from(stage.file, "Blender"):
        film_height *= min(aspect, 1)
    shift = [props.find_real(f"FilmOffset{axis}", 0) / film_height if film_height else 0 for axis in "XY"]
    return Camera(name=stage.name_of(node), object=stage.mount(node, Z_TO_MINUS_X), half_height=half_height,
                  orthographic=camera.projection_mode == ufbx.ProjectionMode.ORTHOGRAPHIC, aspect=aspect,
                  fit="height" if holds_height else "width", shift=shift,
                  near_clip=max(camera.near_plane, 0) * stage.metres)


def read_cameras(stage: Stage) -> list[Camera]:
    """A hidden camera is still one to look through. The file's default comes first."""
    nodes = [node for node in stage.file.nodes if node.camera and not is_viewport(stage, node)]
    nodes.sort(key=lambda node: stage.name_of(node) != str(stage.file.settings.default_camera))
    return [camera for node in nodes if (camera := read_camera(stage, node))]
