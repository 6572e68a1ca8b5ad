"""Cameras, under their objects' names."""

from typing import Any

import numpy as np

import sheaf

from ..focus import focus_distance
from .evaluation import Frame
from .film import Window, read_window
from .mesh_data import MAX_NUMBER, settled
from .placements import to_sheaf
from .projections import fitted_side, read_projection

# The first camera's name where markers switch between several. The others keep their places after it.
SWITCHED_CAMERA = "(markers)"
MIN_FSTOP = 1e-5  # Blender allows 0.
MIN_FOCUS_DISTANCE = 1e-5  # Likewise, and to Sheaf 0 means the middle of the scene.
MAX_ASPECT = 1e6  # the format's limit
MAX_ZOOM = 1e4  # likewise


def read_aperture(camera: Any) -> dict[str, Any]:
    data, dof = camera.data, camera.data.dof
    if not dof.use_dof:
        return {}
    diameter_at_f1 = 1 if data.type == "ORTHO" else data.lens / 1000
    return {"lens_radius": diameter_at_f1 / (2 * max(dof.aperture_fstop, MIN_FSTOP)),
            "focus_distance": max(focus_distance(camera), MIN_FOCUS_DISTANCE), "blades": dof.aperture_blades,
            "blade_rotation": dof.aperture_rotation,
            "aperture_aspect": within_aspects(1 / dof.aperture_ratio)}


def within_aspects(aspect: float) -> float:
    return min(max(aspect, 1 / MAX_ASPECT), MAX_ASPECT)


def read_view(data: Any, window: Window) -> dict[str, Any]:
    aspect = window.frame_width * window.pixel_aspect / window.frame_height
    film, side = read_projection(data, aspect), fitted_side(data, aspect)
    # A panorama's shift counts in each side of the frame, and any other in the fitted one.
    across, down = (1, 1) if "panorama" in film.fields else (side / aspect, side)
    # Where the middle of the picture lies, in the frame's widths and heights from the frame's middle.
    right = data.shift_x * across + (window.left + window.width / 2) / window.frame_width - 0.5
    up = data.shift_y * down + (window.bottom + window.height / 2) / window.frame_height - 0.5
    height = film.height * window.height / window.frame_height
    is_cropped = (window.width, window.height) != (window.frame_width, window.frame_height)
    pixel_aspect = window.pixel_aspect if film.fit != "both" else (
        film.width * window.frame_height / (film.height * window.frame_width))
    return {**film.fields, "half_height": height / 2, "aspect": window.width / window.height,
            "pixel_aspect": within_aspects(pixel_aspect), "region": window.region,
            "fit": "height" if is_cropped and film.fit != "both" else film.fit,
            "shift": ((film.centre[0] + right * film.width) / height,
                      (film.centre[1] + up * film.height) / height)}


def read_steps(camera: Any, frame: Frame) -> tuple[Any, Any]:
    """Its object's `motion` and its own `zoom`. Either is None where it stays the same."""
    if not frame.steps:
        return None, None
    matrices, widths = map(np.array, zip(*frame.steps.camera(camera)))
    zoom = (widths / widths[len(widths) // 2]).clip(1 / MAX_ZOOM, MAX_ZOOM)
    return (settled(to_sheaf(matrices)) if (matrices != matrices[0]).any() else None,
            settled(zoom) if np.ptp(zoom) else None)


def export_camera(camera: Any, name: str, window: Window, object_index: int, zoom: Any) -> sheaf.Camera:
    data = camera.data
    return sheaf.Camera(name=name, alias=data.name, object=object_index, near_clip=data.clip_start,
                        far_clip=min(data.clip_end, MAX_NUMBER), mirrored=camera.matrix_world.is_negative,
                        zoom=zoom, **read_view(data, window), **read_aperture(camera))


class Cameras:
    """The scene's camera, and then the others by name. Every frame has the same ones."""

    def __init__(self, scene: Any, view_layer: Any) -> None:
        self._window = read_window(scene.render)
        marked = {marker.camera for marker in scene.timeline_markers if marker.camera}
        self._is_switched = len(marked) > 1
        offered = marked | {member for member in view_layer.objects if not member.hide_render}
        self._offered = sorted((member for member in offered if member.type == "CAMERA"),
                               key=lambda member: str(member.name_full))

    def export(self, frame: Frame, first_index: int,
               moves: bool) -> tuple[list[sheaf.Camera], list[sheaf.Object]]:
        """The cameras, and the objects that carry them, which will stand in the scene from `first_index`."""
        named = [(member.name, member.evaluated_get(frame.depsgraph)) for member in self._offered]
        if frame.camera and frame.camera.type == "CAMERA":
            if self._is_switched:
                named.insert(0, (SWITCHED_CAMERA, frame.camera))
            else:
                others = [(name, camera) for name, camera in named if camera != frame.camera]
                named = [(frame.camera.name, frame.camera), *others]
        cameras, carriers = [], []
        for index, (name, camera) in enumerate(named, first_index):
            motion, zoom = read_steps(camera, frame)
            cameras.append(export_camera(camera, name, self._window, index, zoom))
            carriers.append(sheaf.Object(name=name, matrix=settled(to_sheaf(camera.matrix_world)),
                                         moves=moves, motion=motion))
        return cameras, carriers
