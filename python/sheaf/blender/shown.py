"""Frames through the scene's own colour management, for the scenes whose view a job's tables cannot hold.

A job stores one sampled view transform for each scene, and the client develops linear frames through that.
Where that would not give Blender's picture, the worker's Blender develops each frame too. The result travels
among the frame's layers, as common/image/layers.h describes.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy
from numpy.typing import NDArray

from ..srgb import srgb_to_linear
from .project.colours import custom_configuration
from .render.properties import temporarily

CHANNELS = tuple(f"sheaf:shown.{component}" for component in "RGBA")

# The views whose tables are within two 8-bit levels of Blender's own result: alone, and under any look.
EXACT_ALONE = {"Standard", "Raw", "Khronos PBR Neutral"}
EXACT_WITH_LOOKS = {"AgX", "Filmic"}


def output_overrides_view(scene: Any) -> bool:
    output = scene.render.image_settings
    return bool(output.color_management == "OVERRIDE" and not output.has_linear_colorspace)


def animated_paths(scene: Any) -> Iterator[str]:
    animation = scene.animation_data
    if not animation:
        return
    yield from (driver.data_path for driver in animation.drivers)
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    for action in (user.action for user in (animation, *strips) if user.action):
        if bpy.app.version >= (4, 4):
            bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
        else:
            bags = [action]
        yield from (curve.data_path for bag in bags for curve in bag.fcurves)


def why_tables_fall_short(scene: Any) -> str | None:
    """In words for the user, or None where the job's tables give Blender's picture."""
    view = (scene.render.image_settings if output_overrides_view(scene) else scene).view_settings
    if custom_configuration():
        return "OCIO names a colour configuration other than Blender's own"
    if any("view_settings" in path for path in animated_paths(scene)):
        return "the colour management is animated"
    if view.use_curve_mapping and view.curve_mapping.tone != "STANDARD":
        return "the view's curves are film-like"
    if view.view_transform not in EXACT_ALONE | EXACT_WITH_LOOKS:
        return f'the view transform is "{view.view_transform}"'
    if view.view_transform in EXACT_ALONE and view.look != "None":
        return f'the view transform "{view.view_transform}" has the look "{view.look}"'
    return None


class Developer:
    """Make it before the scene's output settings are changed."""

    def __init__(self, scene: Any, scratch: Path) -> None:
        self.scene, self.path = scene, str(scratch / "shown.png")
        self.overrides = output_overrides_view(scene)
        self.is_needed = why_tables_fall_short(scene) is not None

    def channels(self, film: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """What to add to the layers of a finished frame, which must be the scene's current one.

        The film is premultiplied RGBA, as rows of pixels. Each channel has those rows, in the same order.
        """
        if not self.is_needed:
            return {}
        shown = self._through_png(numpy.ascontiguousarray(film, numpy.float32))
        encoded, alpha = shown[..., :3], shown[..., 3:]
        light = srgb_to_linear(encoded)
        return dict(zip(CHANNELS, numpy.moveaxis(numpy.concatenate([light * alpha, alpha], axis=2), 2, 0)))

    def _through_png(self, film: NDArray[Any]) -> NDArray[Any]:
        render = self.scene.render
        view = (render.image_settings if self.overrides else self.scene).view_settings
        png = {"media_type": "IMAGE"} if bpy.app.version >= (5, 0) else {}
        # 16 bits of False Color crash Blender 3.4.
        png |= {"file_format": "PNG", "color_mode": "RGBA",
                "color_depth": "8" if view.view_transform == "False Color" else "16",
                "color_management": "OVERRIDE" if self.overrides else "FOLLOW_SCENE"}
        linear = bpy.data.images.new("linear", film.shape[1], film.shape[0], alpha=True, float_buffer=True)
        linear.pixels.foreach_set(film.ravel())
        with temporarily(render.image_settings, **png), temporarily(render, dither_intensity=0):
            linear.save_render(self.path, scene=self.scene)
        saved = bpy.data.images.load(self.path)
        saved.colorspace_settings.is_data = True
        saved.alpha_mode = "CHANNEL_PACKED"  # else Blender would premultiply what it reads
        shown = numpy.empty_like(film)
        saved.pixels.foreach_get(shown.ravel())
        bpy.data.batch_remove([linear, saved])
        return shown
