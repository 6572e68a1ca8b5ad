"""Sheaf has no motion blur, but that changes nothing in a scene that stands still."""

from collections.abc import Iterator
from typing import Any

from ..export.changes import identity
from ..export.evaluation import Frame


def blurred(frame: Frame) -> Iterator[Any]:
    """The objects that Cycles may blur. Those that depend on time count even while they rest."""
    if not frame.depsgraph.scene_eval.render.use_motion_blur:
        return
    timed = frame.changes.moved | frame.changes.reshaped
    if frame.camera and (identity(frame.camera) in timed or frame.changes.touch(frame.camera.data)):
        yield frame.camera
    for placement in frame.placements:
        # Cycles takes a mesh's motion from this attribute where it has one, as a fluid's does.
        has_velocity = placement.type == "MESH" and "velocity" in placement.data.attributes
        is_timed = not timed.isdisjoint(map(identity, placement.owners))
        if has_velocity or (is_timed and placement.type not in ("EMPTY", "ARMATURE", "CAMERA")):
            yield placement.owners[-1]
