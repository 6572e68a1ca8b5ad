"""Notes the scene at each step of the shutter, and then tells each placement of the frame how it moves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .changes import Changes, identity
from .deformation import Deformation, from_shapes, from_velocity, read_shape, velocity_of
from .mesh_data import Floats
from .placements import Placement
from .projections import sensor_of
from .shutter import Shutter, step_times


class CameraStep(NamedTuple):
    matrix: Floats
    width: float  # of its view at distance 1; 1 for a camera that has no perspective


def read_camera(camera: Any) -> CameraStep:
    data = camera.data
    return CameraStep(np.array(camera.matrix_world, np.float32),
                      sensor_of(data) / data.lens if data.type == "PERSP" else 1)


class Crowd:
    """All that has the same owners at one step, which may show several things."""

    def __init__(self, placements: Sequence[Placement]) -> None:
        self._placements = placements
        self._ends = np.cumsum([len(placement.matrices) for placement in placements])
        self._matrices = np.concatenate([placement.matrices for placement in placements])
        ids = np.concatenate([placement.ids for placement in placements])
        self._order = np.argsort(ids, kind="stable")
        self._ids = ids[self._order]

    def find(self, ids: NDArray[np.void]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """The row of each, and whether it is there at all."""
        places = np.searchsorted(self._ids, ids).clip(max=len(self._ids) - 1)
        return self._order[places], self._ids[places] == ids

    def matrices(self, ids: NDArray[np.void]) -> Floats:
        """No numbers for those that are not there."""
        rows, found = self.find(ids)
        return np.where(found[:, None, None], self._matrices[rows], np.float32("nan"))

    def placement(self, ids: NDArray[np.void]) -> Placement | None:
        """That which shows the first of them that is there."""
        rows, found = self.find(ids)
        if not found.any():
            return None
        return self._placements[int(np.searchsorted(self._ends, rows[found.argmax()], side="right"))]


class Step:
    """The scene at one time. It keeps nothing of Blender's that it reads again."""

    def __init__(self, placements: Sequence[Placement], cameras: Sequence[Any]) -> None:
        self.cameras = {identity(camera): read_camera(camera) for camera in cameras}
        self.shapes: dict[Placement, dict[str, Floats]] = {}
        self._by_owners: dict[tuple[int, ...], list[Placement]] = {}
        self._crowds: dict[tuple[int, ...], Crowd] = {}
        self.placements = set(placements)
        for placement in placements:
            self._by_owners.setdefault(placement.owner_ids, []).append(placement)

    def crowd(self, like: Placement) -> Crowd | None:
        key = like.owner_ids
        if key in self._by_owners and key not in self._crowds:
            self._crowds[key] = Crowd(self._by_owners[key])
        return self._crowds.get(key)

    def matrices(self, like: Placement) -> Floats:
        crowd = self.crowd(like)
        return crowd.matrices(like.ids) if crowd else np.full_like(like.matrices, np.nan)

    def shape(self, like: Placement) -> dict[str, Floats] | None:
        own = crowd.placement(like.ids) if (crowd := self.crowd(like)) else None
        return self.shapes.get(own) if own else None


class Steps:
    """For one frame. Call `note` at each time but the middle, and then `apply` there."""

    def __init__(self, shutter: Shutter, depsgraph: Any, cameras: Sequence[Any]) -> None:
        self.shutter = shutter
        self._depsgraph, self._cameras = depsgraph, cameras
        self._steps: dict[float, Step] = {}

    def note(self, time: float, placements: Sequence[Placement], changes: Changes) -> None:
        step = Step(placements, [camera.evaluated_get(self._depsgraph) for camera in self._cameras])
        self._steps[time] = step
        shapes: dict[int, dict[str, Floats]] = {}  # by address, since an object and its instances share one
        for placement in placements:
            if placement.owner_ids[0] in changes.reshaped and self._is_sampled(placement) and \
                    time in step_times(self.shutter.step_count(placement.owners)):
                address = placement.data.as_pointer()
                step.shapes[placement] = shapes[address] = shapes.get(address) or read_shape(placement.data)

    def apply(self, fresh: Sequence[Placement]) -> None:
        for placement in fresh:
            if not all(placement in step.placements for step in self._steps.values()):
                self._set_steps(placement)
            placement.deformation = self._deformation(placement)

    def camera(self, camera: Any) -> list[CameraStep]:
        """At each of its steps. As in Cycles, a zoom is taken only at the ends and in the middle."""
        middle, count = read_camera(camera), self.shutter.step_count([camera])

        def at(time: float) -> CameraStep:
            return self._steps[time].cameras.get(identity(camera), middle) if time in self._steps else middle

        widths = [at(time).width for time in step_times(3)]
        return [CameraStep(at(time if count else 0).matrix, float(np.interp(time, step_times(3), widths)))
                for time in step_times(count or 3)]

    def _may_deform(self, placement: Placement) -> bool:
        has_faces = placement.type == "MESH" and bool(placement.data.polygons)
        return has_faces and self.shutter.deforms(placement.owners)

    def _is_sampled(self, placement: Placement) -> bool:
        """Cycles takes no shapes of an object's own mesh unless one of its modifiers is said to deform."""
        source = placement.source
        return self._may_deform(placement) and not velocity_of(placement.data) and (
            placement.data != source.data or source.is_deform_modified(self._depsgraph.scene, "RENDER"))

    def _set_steps(self, placement: Placement) -> None:
        own, times = placement.matrices, step_times(self.shutter.step_count(placement.owners))
        if not times:
            return
        steps = np.stack([self._steps[time].matrices(placement) if time in self._steps else own
                          for time in times], axis=1)
        # To Cycles, a matrix of all zeros also means that it is not there.
        rows = steps[:, :, :3]
        missing = ~(np.isfinite(rows).all(axis=(2, 3), keepdims=True) & rows.any(axis=(2, 3), keepdims=True))
        steps = np.where(missing, own[:, None], steps)
        if missing.any() or (steps != own[:, None]).any():
            placement.steps = steps
        if placement.particle_system and missing.any():  # Cycles hides one that is born or dies meanwhile.
            placement.keep(~missing.any(axis=(1, 2, 3)))

    def _deformation(self, placement: Placement) -> Deformation | None:
        if not self._may_deform(placement):
            return None
        if velocity := velocity_of(placement.data):
            return from_velocity(velocity, self.shutter.reach / self.shutter.fps)
        if not any(step.shapes for step in self._steps.values()):
            return None
        shapes = [self._steps[time].shape(placement) if time in self._steps else None
                  for time in step_times(self.shutter.step_count(placement.owners))]
        return from_shapes(placement.data, shapes) if any(shapes) else None
