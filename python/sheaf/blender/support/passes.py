"""Where the passes of Sheaf's engine are not known to be Cycles'."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..export.curves import shows_curves
from ..export.evaluation import Frame
from ..export.visibility import is_catcher
from ..render.passes import Pass
from ..render.properties import curves_of
from ..render.splitting import has_volumes


def may_turn(camera: Any) -> bool:
    """Cycles then gives the world other vectors than its motion across the picture."""
    keyed = [curves_of(camera, f"{delta}rotation_{form}") for delta in ("", "delta_")
             for form in ("euler", "quaternion", "axis_angle")]
    return bool(camera.parent or camera.constraints or camera.data.animation_data or any(keyed))


def pass_causes(passes: Sequence[Pass], frame: Frame) -> Iterator[str]:
    """Of the scene, given the passes that it needs."""
    if not passes:
        return
    placements, camera = frame.placements, frame.camera
    if any(placement.type == "MESH" and is_catcher(placement) for placement in placements):
        yield "it has passes, and a shadow catcher"
    if has_volumes(list(placements)):
        yield "it has passes, and a volume"
    if frame.depsgraph.scene_eval.render.use_motion_blur:
        yield "it has passes, and Motion Blur is on"
    if any(map(shows_curves, placements)):
        yield "it has passes, and hair or points"
    if camera and camera.type == "CAMERA" and any(each.switch == "use_pass_vector" for each in passes):
        if camera.data.type == "PANO":
            yield "it has the Vector pass, and a panorama"
        elif camera.data.type == "PERSP" and may_turn(camera.original):
            yield "it has the Vector pass, and a camera that may turn or zoom"
