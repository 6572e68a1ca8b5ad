"""When Cycles' shutter is open, and how many steps an object takes meanwhile."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .mesh_data import Floats, settled

MAX_STEPS = 129  # the format's limit, and that of Blender's interface
CURVE_SAMPLES = 256
# Where the middle of the shutter lies, in half its length from the frame.
POSITIONS = {"START": 1, "CENTER": 0, "END": -1}


class Shutter(NamedTuple):
    """Its own time runs from -1 to 1, as in the format."""

    middle: float  # in frames from the frame
    reach: float  # in frames, to either side of that
    fps: float
    times: Floats | None  # as sheaf.Scene.shutter
    blurs: bool = True  # If not, the steps are only for the Vector pass, and lie a frame away.

    def step_count(self, owners: Sequence[Any]) -> int:
        """Of an object, or of an instance and what makes it. It is 0 where one of them does not blur."""
        if not self.blurs:
            return 3
        if not all(owner.cycles.use_motion_blur for owner in owners):
            return 0
        level = max(1, *(owner.cycles.motion_steps for owner in owners))
        return min(1 + (1 << min(int(level), MAX_STEPS.bit_length())), MAX_STEPS)

    def deforms(self, owners: Sequence[Any]) -> bool:
        return bool(self.step_count(owners)) and (
            not self.blurs or all(owner.cycles.use_deform_motion for owner in owners))


def step_times(count: int) -> list[float]:
    """Counts are one more than a power of two, so these are exact, and a larger count has them all."""
    return [2 * step / (count - 1) - 1 for step in range(count)]


def read_curve(mapping: Any) -> Floats | None:
    """Inverts the integral of how far the shutter is open. One that is evenly open needs no table."""
    mapping.initialize()
    middles = (np.arange(CURVE_SAMPLES) + 0.5) / CURVE_SAMPLES
    opening = np.abs([mapping.evaluate(mapping.curves[0], place) for place in middles])
    if np.allclose(opening, opening[0]):
        return None
    light = np.concatenate([[0], np.cumsum(opening)]) / opening.sum()
    shares = np.linspace(0, 1, CURVE_SAMPLES + 1)
    # The ends are drawn in a little, so that they fall where the light begins and ends.
    times = np.interp(shares.clip(1e-9, 1 - 1e-9), light, 2 * shares - 1)
    return settled(times.astype(np.float32))


def read_shutter(scene: Any, view_layer: Any) -> Shutter | None:
    render = scene.render
    fps = render.fps / render.fps_base
    if render.use_motion_blur and view_layer.use_motion_blur:
        reach = render.motion_blur_shutter / 2
        return Shutter(POSITIONS[render.motion_blur_position] * reach, reach, fps,
                       read_curve(render.motion_blur_shutter_curve)) if reach > 0 else None
    if view_layer.use_pass_vector:
        return Shutter(0, 1, fps, settled(np.zeros(2, np.float32)), blurs=False)
    return None
