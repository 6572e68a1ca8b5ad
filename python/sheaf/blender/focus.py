"""Where a camera of Blender's is sharp."""

from typing import Any


def focus_distance(camera: Any) -> float:
    dof = camera.data.dof
    if not dof.focus_object:
        return float(dof.focus_distance)
    target = dof.focus_object.matrix_world
    if dof.focus_object.pose and (bone := dof.focus_object.pose.bones.get(dof.focus_subtarget)):
        target = target @ bone.matrix
    offset = target.translation - camera.matrix_world.translation
    return float(abs(offset.dot(camera.matrix_world.col[2].xyz.normalized())))
