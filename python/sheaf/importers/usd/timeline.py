"""The stage's time, and the scene as a function of it.

Transforms, visibility, joints and blend shapes become tracks, so that one root serves every frame. Any other
node that varies is kept as a function of the time code, and the scene is then written as snapshots.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from pxr import Usd

import sheaf

from ..transforms import quaternions_of
from .primvars import Array

MAX_KEYS = 100_000  # in a track, besides the file's own samples
VIDEO_RATES = 12, 120

T = TypeVar("T")
Property = Literal["translation", "rotation", "scale", "weights", "visible"]


class Timeline:
    """Its times are time codes."""

    def __init__(self, stage: Any) -> None:
        self.codes_per_second = positive(stage.GetTimeCodesPerSecond())
        # Most writers give only the first, and mean a time code to be a frame.
        codes_are_frames = (not stage.HasAuthoredMetadata("framesPerSecond")
                            and VIDEO_RATES[0] <= self.codes_per_second <= VIDEO_RATES[1])
        self.fps = self.codes_per_second if codes_are_frames else positive(stage.GetFramesPerSecond())
        self.start, self.end = time_range(stage)

    def keys(self, samples: Sequence[float]) -> Array:
        """Where to sample what has these samples. A key on each frame keeps the turns of Euler angles."""
        span = (samples[0], samples[-1]) if samples else (self.start, self.end)
        first, last = np.clip(span, self.start, self.end)
        step = max(self.codes_per_second / self.fps, (last - first) / MAX_KEYS)
        frames = np.arange(math.ceil(first / step), math.floor(last / step) + 1) * step
        keys = np.concatenate([(self.start, self.end), frames, samples])
        return np.asarray(np.unique(keys.clip(self.start, self.end)))

    def frames(self, fps: float) -> range:
        first, last = (round(code / self.codes_per_second * fps) for code in (self.start, self.end))
        return range(first, last + 1)

    def time_of(self, frame: int, fps: float) -> float:
        return min(max(frame * self.codes_per_second / fps, self.start), self.end)


def positive(rate: float) -> float:
    return rate if 0 < rate < math.inf else 24


def time_range(stage: Any) -> tuple[float, float]:
    """The stage's own, or else that of all its samples."""
    start, end = stage.GetStartTimeCode(), stage.GetEndTimeCode()
    if start < end and math.isfinite(end - start):
        return start, end
    if not any(layer.ListAllTimeSamples() for layer in stage.GetUsedLayers()):
        return start, start
    ends = [time for prim in all_prims(stage) for attribute in prim.GetAuthoredAttributes()
            if len(samples := attribute.GetTimeSamples()) > 1 for time in (samples[0], samples[-1])]
    return (min(ends), max(ends)) if ends else (start, start)


def all_prims(stage: Any) -> Iterable[Any]:
    """Each once, however often it is instanced."""
    for root in stage.GetPseudoRoot(), *stage.GetPrototypes():
        yield from Usd.PrimRange(root, Usd.PrimIsActive)


def varies(attributes: Iterable[Any]) -> bool:
    """Some writers sample everything on every frame, so values are compared."""
    for attribute in attributes:
        if attribute and attribute.ValueMightBeTimeVarying():
            first, *later = attribute.GetTimeSamples() or [None]
            if not later:
                return True  # It is a spline, or comes from clips.
            value = attribute.Get(first)
            if any(attribute.Get(time) != value for time in later):
                return True
    return False


class NodeList(Generic[T]):
    """One of the scene's lists."""

    def __init__(self, start: float) -> None:
        self._start = start
        self._nodes: list[T] = []
        self.makers: dict[int, Callable[[float], T]] = {}

    def add(self, node: T) -> int:
        self._nodes.append(node)
        return len(self._nodes) - 1

    def add_made(self, make: Callable[[float], T], is_varying: bool) -> int:
        index = self.add(make(self._start))
        if is_varying:
            self.makers[index] = make
        return index

    def at(self, time: float) -> list[T]:
        nodes = self._nodes.copy()
        for index, make in self.makers.items() if time != self._start else ():
            nodes[index] = make(time)
        return nodes


class Rig:
    """The scene's objects, and the tracks that drive them."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.objects: NodeList[sheaf.Object] = NodeList(timeline.start)
        self.tracks: list[sheaf.Track] = []

    def add_track(self, index: int, name: Property, keys: Array, values: Array) -> None:
        self.tracks.append(sheaf.Track(object=index, property=name, values=values.ravel(),
                                       times=keys / self.timeline.codes_per_second,
                                       interpolation="step" if name == "visible" else "linear"))

    def add_switch(self, parent: int | None, visibility: Any) -> int:
        """An object that hides all below it whenever the attribute says so."""
        keys = self.timeline.keys(visibility.GetTimeSamples())
        shows = np.array([visibility.Get(time) != "invisible" for time in keys], np.float32)
        index = self.objects.add(sheaf.Object(parent=parent, hidden=not shows[0]))
        self.add_track(index, "visible", keys, shows)
        return index

    def add_moving(self, name: str, parent: int | None, keys: Array, matrices: Array,
                   matrix_at: Callable[[float], Array]) -> int:
        """An object that has these matrices at the keys. No track can shear, so then each frame makes it."""
        still = sheaf.Object(name=name, parent=parent, matrix=matrices[0, :3])
        if (matrices == matrices[0]).all():
            return self.objects.add(still)
        if not (parts := decompose(matrices)):
            return self.objects.add_made(
                lambda time: dataclasses.replace(still, matrix=matrix_at(time)[:3], moves=True), True)
        first: dict[str, Any] = {part: values[0] for part, values in parts.items()}
        index = self.objects.add(dataclasses.replace(still, **first))
        for part, values in parts.items():
            if not np.allclose(values, values[0], rtol=1e-9, atol=1e-12):
                self.add_track(index, part, keys, values)
        return index


def matrices_of(matrices: Any) -> Array:
    """USD's act on row vectors, and all others here on columns."""
    return np.array(matrices, np.float64).swapaxes(-1, -2)


def decompose(matrices: Array) -> dict[Property, Array] | None:
    """A translation, a rotation and a scale for each matrix, or None if any is sheared."""
    linear = matrices[:, :3, :3]
    if not np.isfinite(linear).all():
        return None
    scales = np.linalg.norm(linear, axis=1)
    scales[:, 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    left, _, right = np.linalg.svd(linear / np.where(scales == 0, 1, scales)[:, None])
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]  # A scale of 0 leaves the handedness open.
    rotations = left @ right
    if (abs(rotations * scales[:, None] - linear) > 1e-4 * abs(scales)[:, None]).any():
        return None
    return {"translation": matrices[:, :3, 3], "rotation": quaternions_of(rotations), "scale": scales}
