"""The file's settings for the picture as a whole, most of which become a job's defaults."""

from dataclasses import dataclass
from typing import Any

import sheaf

from ..render import window
from ..render.splitting import used_layers
from ..render.window import NO_BORDER, Border
from .mesh_data import MAX_NUMBER

MAX_BOUNCES = 250  # Sheaf's limit
MIST_EXPONENTS = {"QUADRATIC": 2, "LINEAR": 1, "INVERSE_QUADRATIC": 0.5}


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


def read_mist(world: Any) -> dict[str, Any]:
    if not world:
        return {}
    mist = world.mist_settings
    return {"mist_start": min(mist.start, MAX_NUMBER), "mist_depth": min(mist.depth, MAX_NUMBER),
            "mist_exponent": MIST_EXPONENTS[mist.falloff]}


def export_integrator(scene: Any) -> sheaf.Integrator:
    """The settings that no option gives. Each frame has its own."""
    cycles = scene.cycles
    return sheaf.Integrator(
        filter_glossy=cycles.blur_glossy, no_reflective_caustics=not cycles.caustics_reflective,
        no_refractive_caustics=not cycles.caustics_refractive,
        transparent_bounces=cycles.transparent_max_bounces, exposure=cycles.film_exposure,
        volume_bounces=cycles.volume_bounces,
        transparent_glass=scene.render.film_transparent and cycles.film_transparent_glass,
        transparent_roughness=cycles.film_transparent_roughness,
        alpha_threshold=used_layers(scene)[0].pass_alpha_threshold, **read_mist(scene.world))


@dataclass(frozen=True)
class Window:
    """The part of the camera's frame that the picture shows. All is in pixels, from the bottom left."""

    frame_width: int
    frame_height: int
    left: int
    bottom: int
    width: int
    height: int
    pixel_aspect: float
    region: Border = NO_BORDER  # that is rendered, where the picture is not cropped to it


def read_window(render: Any) -> Window:
    own = window.read_window(render)
    frame, picture = own.frame, own.picture
    return Window(frame.width, frame.height, picture.x, frame.height - picture.bottom, picture.width,
                  picture.height, render.pixel_aspect_x / render.pixel_aspect_y,
                  NO_BORDER if own.cropped else window.read_border(render))
