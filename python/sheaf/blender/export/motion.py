"""Which objects and meshes to mark as differing between frames.

A worker keeps its tree of all that is not marked. A wrong mark costs time, and never changes the picture.
"""

from typing import Any

import bpy

from .changes import identity
from .evaluation import Frame
from .placements import Placement


class Motion:
    def __init__(self, is_animation: bool) -> None:
        self.is_animation = is_animation
        self._moving: set[int] = set()
        self._changing: set[int] = set()
        self._present: set[int] | None = None

    def note(self, frame: Frame) -> None:
        if not self.is_animation:
            return
        changes = frame.changes
        self._moving |= changes.moved
        self._changing |= changes.reshaped
        for key, data in changes.updated.items():
            # An animated material touches the objects that wear it, which are no different for that.
            if isinstance(data, bpy.types.Object) and (data.animation_data or data.type == "LIGHT"):
                self._moving.add(key)
        if frame.fresh is not None:  # What has appeared may vanish again, and take its mesh with it.
            present = {identity(placement.source) for placement in frame.placements}
            self._changing |= present - (present if self._present is None else self._present)
            self._present = present

    def object_moves(self, member: Any) -> bool:
        return identity(member) in self._moving or identity(member) in self._changing

    def moves(self, placement: Placement) -> bool:
        return any(map(self.object_moves, placement.owners))

    def changes(self, placement: Placement) -> bool:
        return identity(placement.source) in self._changing
