"""The job's settings, and those of them that change how Blender samples."""

from typing import Any

from sheaf.blender.errors import BadScene
from sheaf.blender.render.channel import Json
from sheaf.blender.render.devices import has_denoiser
from sheaf.blender.render.properties import override
from sheaf.blender.render.splitting import is_denoised, used_layers

SEED_MASK = 0x7fffffff  # Cycles' seed is a signed integer.


class Options:
    """Settings by their options' names. `name in options` tells whether the user gave one."""

    def __init__(self, settings: Json, given: list[str]) -> None:
        self.settings, self.given = settings, set(given)

    def __contains__(self, name: str) -> bool:
        return name in self.given

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    def numbers(self, name: str) -> list[float]:
        """Of a setting such as "0.5,1" or "640x480". An empty one has none."""
        return [float(part) for part in str(self[name]).replace("x", ",").split(",") if part]


def override_samples(scene: Any, samples: int) -> None:
    override(scene.cycles, samples=samples, time_limit=0, use_layer_samples="IGNORE")
    if hasattr(scene.cycles, "use_sample_subset"):
        override(scene.cycles, use_sample_subset=False)
    override(scene.eevee, taa_render_samples=samples)
    for layer in scene.view_layers:
        override(layer, samples=0)


def override_paths(cycles: Any, options: Options) -> None:
    if "bounces" in options:
        override(cycles, max_bounces=options["bounces"])
    if "bounces-by-kind" in options:
        diffuse, glossy, transmission = map(int, options.numbers("bounces-by-kind"))
        override(cycles, diffuse_bounces=diffuse, glossy_bounces=glossy, transmission_bounces=transmission)
    if "clamp" in options and options["clamp"] != "auto":
        override(cycles, sample_clamp_direct=0, sample_clamp_indirect=float(options["clamp"]))
    if "cycles-clamp" in options:
        direct, indirect = options.numbers("cycles-clamp")
        override(cycles, sample_clamp_direct=direct, sample_clamp_indirect=indirect)


def override_shutter(scene: Any, frames: float) -> None:
    """The file's position, curve and steps still hold."""
    override(scene.render, use_motion_blur=frames > 0, motion_blur_shutter=frames)
    for layer in scene.view_layers:
        override(layer, use_motion_blur=True)


def override_sampling(scene: Any, options: Options) -> None:
    cycles = scene.cycles
    override_paths(cycles, options)
    if "samples" in options:
        override_samples(scene, options["samples"])
    if "seed" in options:
        override(cycles, seed=options["seed"] & SEED_MASK)
    if "noise-threshold" in options:
        override(cycles, use_adaptive_sampling=options["noise-threshold"] > 0,
                 adaptive_threshold=options["noise-threshold"])
    if "filter" in options:
        override(cycles, pixel_filter_type=options["filter"].upper().replace("-", "_"))
    if "filter-width" in options:
        override(cycles, filter_width=options["filter-width"])
        override(scene.render, filter_size=options["filter-width"])
    if "shutter" in options:
        override_shutter(scene, options["shutter"])
    if "transparent" in options:
        override(scene.render, film_transparent=options["transparent"])


def choose_denoiser(scene: Any, options: Options) -> list[str]:
    """Returns warnings."""
    if "denoise" in options:
        for owner in scene, *scene.view_layers:
            override(owner.cycles, use_denoising=options["denoise"])
    if not any(is_denoised(scene, layer) for layer in used_layers(scene)):
        return []
    if not has_denoiser():
        if "denoise" in options:
            raise BadScene("--denoise needs Open Image Denoise, and this Blender was built without it")
        override(scene.cycles, use_denoising=False)
        return ["this Blender was built without Open Image Denoise, so the frame is not denoised"]
    # OptiX denoises only on NVIDIA's GPUs, and all the frames of a job must look alike.
    override(scene.cycles, denoiser="OPENIMAGEDENOISE")
    return []
