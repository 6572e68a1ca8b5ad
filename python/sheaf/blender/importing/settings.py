"""The file's own settings, which become a job's defaults, and the names that options can choose from."""

from typing import Any

import bpy

from ...frame_list import listed_frames
from ..errors import BadScene
from ..export.film import read_sampling
from ..render.camera import cameras
from ..render.splitting import is_denoised, used_layers
from ..render.window import read_window


def frames_of(scene: Any, asked: str | None) -> list[int]:
    """In rising order. `asked` is "all", or a list that common/job/frame_list.h has checked."""
    if not asked:
        return [scene.frame_current]
    if asked == "all":
        if scene.frame_end < scene.frame_start:
            raise BadScene(f'the scene "{scene.name}" ends before it starts')
        return list(range(scene.frame_start, scene.frame_end + 1, scene.frame_step))
    return listed_frames(asked)


def read_picture(render: Any) -> dict[str, Any]:
    """A region that is cropped to is the whole picture."""
    window = read_window(render)
    region = (0, 0, 0, 0) if window.rendered == window.picture else window.rendered
    return {"width": window.width, "height": window.height, "region": list(region)}


def read_noise_threshold(cycles: Any, samples: int) -> float:
    """A threshold of 0 has Cycles choose one by the samples."""
    return float(cycles.adaptive_threshold or max(1 / samples, 0.001)) if cycles.use_adaptive_sampling else 0


def read_noise_settings(cycles: Any) -> dict[str, str]:
    """As the text of the settings in ENGINE_TABLE. Blender 3 has no choice of quality."""
    choices = {"denoiser-guides": cycles.denoising_input_passes,
               "denoiser-prefilter": cycles.denoising_prefilter,
               "denoiser-quality": getattr(cycles, "denoising_quality", "HIGH")}
    return {"min-samples": str(cycles.adaptive_min_samples),
            **{name: word.lower().replace("_", "-") for name, word in choices.items() if word}}


def read_defaults(scene: Any, engine: str) -> dict[str, Any]:
    render, cycles, traced = scene.render, scene.cycles, engine != "eevee"
    layer = used_layers(scene)[0]
    samples = cycles.samples if traced else scene.eevee.taa_render_samples
    if traced and layer.samples and cycles.use_layer_samples != "IGNORE":
        samples = layer.samples if cycles.use_layer_samples == "USE" else min(layer.samples, samples)
    return {
        **read_picture(render),
        "fps": render.fps / render.fps_base, "frame": scene.frame_current, "first_frame": scene.frame_start,
        "last_frame": scene.frame_end, "frame_step": scene.frame_step, "transparent": render.film_transparent,
        "samples": samples, "seed": cycles.seed,
        "noise_threshold": read_noise_threshold(cycles, samples) if traced else 0,
        "denoise": traced and is_denoised(scene, layer),
        "sampling": read_sampling(scene) | read_noise_settings(cycles),
    }


def describe(scene: Any) -> dict[str, Any]:
    window = read_window(scene.render)
    return {
        "scene": scene.name, "scenes": [other.name for other in bpy.data.scenes],
        "view_layers": [layer.name for layer in scene.view_layers],
        "cameras": [{"name": camera.name, "alias": camera.data.name if camera.data else "",
                     "orthographic": getattr(camera.data, "type", None) == "ORTHO",
                     "aspect": window.width / window.height} for camera in cameras(scene)],
    }
