"""The file's settings for the picture as a whole, which become a job's defaults."""

from dataclasses import dataclass
from typing import Any

MAX_BOUNCES = 250  # Sheaf's limit


def read_sampling(scene: Any) -> dict[str, str]:
    """As the text of Sheaf's options. Both count bounces from the first hit, so 0 is direct light only."""
    cycles = scene.cycles
    by_kind = cycles.diffuse_bounces, cycles.glossy_bounces, cycles.transmission_bounces
    return {
        "bounces": str(min(cycles.max_bounces, MAX_BOUNCES)),
        "bounces-by-kind": ",".join(str(min(count, MAX_BOUNCES)) for count in by_kind),
        "cycles-clamp": f"{cycles.sample_clamp_direct:g},{cycles.sample_clamp_indirect:g}",
        "filter": cycles.pixel_filter_type.lower().replace("_", "-"),
        "filter-width": f"{cycles.filter_width:g}",
    }


@dataclass(frozen=True)
class Window:
    """The part of the camera's frame that the picture shows. All is in pixels, from the bottom left."""

    frame_width: int
    frame_height: int
    left: int
    bottom: int
    width: int
    height: int


def read_window(render: Any) -> Window:
    width, height = (max(1, side * render.resolution_percentage // 100)
                     for side in (render.resolution_x, render.resolution_y))
    if render.use_border and render.use_crop_to_border:
        left, right = int(render.border_min_x * width), int(render.border_max_x * width)
        bottom, top = int(render.border_min_y * height), int(render.border_max_y * height)
        if left < right and bottom < top:
            return Window(width, height, left, bottom, right - left, top - bottom)
    return Window(width, height, 0, 0, width, height)
