"""Cameras, under their objects' names."""

from typing import Any

import sheaf

from .evaluation import Frame
from .film import Window, read_window
from .mesh_data import settled
from .placements import to_sheaf

# The first camera's name where markers switch between several. The others keep their places after it.
SWITCHED_CAMERA = "(markers)"
MIN_FSTOP = 1e-5  # Blender allows 0.


def focus_distance(camera: Any) -> float:
    dof = camera.data.dof
    if not dof.focus_object:
        return float(dof.focus_distance)
    target = dof.focus_object.matrix_world
    if bone := dof.focus_object.pose and dof.focus_object.pose.bones.get(dof.focus_subtarget):
        target = target @ bone.matrix
    offset = target.translation - camera.matrix_world.translation
    return float(abs(offset.dot(camera.matrix_world.col[2].xyz.normalized())))


def export_camera(camera: Any, name: str, window: Window, object_index: int) -> sheaf.Camera:
    data = camera.data
    # Blender measures sensor, scale and shift along one side of its frame. This is that side's length in
    # heights of the picture.
    side = {"HORIZONTAL": window.frame_width, "VERTICAL": window.frame_height,
            "AUTO": max(window.frame_width, window.frame_height)}[data.sensor_fit] / window.height
    off_centre = (window.left + (window.width - window.frame_width) / 2,
                  window.bottom + (window.height - window.frame_height) / 2)
    shift = (data.shift_x * side + off_centre[0] / window.height,
             data.shift_y * side + off_centre[1] / window.height)
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    orthographic = data.type == "ORTHO"
    blurs = data.dof.use_dof and not orthographic
    return sheaf.Camera(
        name=name, alias=data.name, object=object_index, orthographic=orthographic,
        half_height=(data.ortho_scale if orthographic else sensor / data.lens) / side / 2,
        aspect=window.width / window.height, near_clip=data.clip_start, shift=shift,
        lens_radius=data.lens / 1000 / (2 * max(data.dof.aperture_fstop, MIN_FSTOP)) if blurs else 0,
        focus_distance=focus_distance(camera) if blurs else 0)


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
        return ([export_camera(camera, name, self._window, first_index + index)
                 for index, (name, camera) in enumerate(named)],
                [sheaf.Object(name=name, matrix=settled(to_sheaf(camera.matrix_world)), moves=moves)
                 for name, camera in named])
