"""Running Blender's render, and taking its pixels."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from sheaf.blender.errors import BadScene
from sheaf.blender.render import exr
from sheaf.blender.render.exr import Layers
from sheaf.blender.render.properties import override, temporarily
from sheaf.blender.render.window import Rect, Window

IDLE_SCENE = "Sheaf's empty scene"


class Rendering(NamedTuple):
    picture: Layers
    layers: Layers  # without channels, if they were not asked for

    def cut(self, window: Window, rect: Rect) -> "Rendering":
        """Places what was rendered with that window in the frame, and gives a part of it."""
        made = self.picture.rect
        if (made.width, made.height) != (window.width, window.height):
            raise BadScene(f"Blender made a picture of {made.width}x{made.height}, "
                           f"not {window.width}x{window.height}")
        return Rendering(*(replace(part, rect=window.picture).cut(rect) for part in self))


def run_render(scene: Any, write_still: bool = False) -> None:
    """Raises RuntimeError with Blender's words."""
    # Before and after an operator, Blender evaluates the context's scene as for a viewport. That can take
    # longer than the render, so the context gets an empty one, unless the file's scripts may look at it.
    shown = scene
    if not bpy.context.preferences.filepaths.use_scripts_auto_execute:
        shown = bpy.data.scenes.get(IDLE_SCENE) or bpy.data.scenes.new(IDLE_SCENE)
        shown.frame_current = scene.frame_current  # The operator takes the frame from the context.
    with bpy.context.temp_override(scene=shown, view_layer=shown.view_layers[0]):
        if "FINISHED" not in bpy.ops.render.render(scene=scene.name, write_still=write_still):
            raise RuntimeError("Blender cancelled the render")


@contextlib.contextmanager
def instead_of_cycles(render: Callable[[Any, Any], None]) -> Iterator[None]:
    """Has Blender call render(engine, depsgraph) for each view layer, where it would have Cycles trace it.
    The scene's engine stays Cycles, so the compositor keeps its links to Cycles' passes."""
    import cycles  # Blender puts its add-ons on the path as it starts.
    with temporarily(cycles.CyclesRender, update=lambda engine, data, depsgraph: None,
                     render=lambda engine, depsgraph: render(engine, depsgraph)):
        yield


def use_exr(settings: Any, multilayer: bool) -> None:
    if bpy.app.version >= (5, 0):
        override(settings, media_type="MULTI_LAYER_IMAGE" if multilayer else "IMAGE", use_exr_interleave=True)
    override(settings, file_format="OPEN_EXR_MULTILAYER" if multilayer else "OPEN_EXR", color_mode="RGBA",
             color_depth="32", exr_codec="NONE", use_preview=False)


@functools.cache
def working_space() -> str:
    image = bpy.data.images.new("Sheaf's probe", 1, 1, float_buffer=True)
    name = str(image.colorspace_settings.name)
    bpy.data.images.remove(image)
    return name


def unconverted(settings: Any) -> contextlib.AbstractContextManager[None]:
    """Output settings may override the colour space of an EXR. That override cannot just be turned off for a
    while, since turning it on again replaces its view with the scene's."""
    if settings.color_management != "OVERRIDE":
        return contextlib.nullcontext()
    return temporarily(settings.linear_colorspace_settings, name=working_space())


def take_file(path: Path) -> Layers:
    layers = exr.decode(path.read_bytes())
    path.unlink()
    return layers


def save(scene: Any, scratch: Path, multilayer: bool) -> Layers:
    settings, path = scene.render.image_settings, scratch / "result.exr"
    use_exr(settings, multilayer)
    with unconverted(settings):
        result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
        result.save_render(str(path), scene=scene)
    return take_file(path)


def read_picture(scene: Any, scratch: Path) -> Layers:
    """The R, G, B and A that Blender would write for the last render."""
    picture = save(scene, scratch, multilayer=False)
    return Layers(picture.rect, {name: picture.channels[name] for name in "RGBA"})


def read_last(scene: Any, scratch: Path, with_layers: bool) -> Rendering:
    picture = read_picture(scene, scratch)
    layers = save(scene, scratch, multilayer=True) if with_layers else Layers(picture.rect, {})
    return Rendering(picture, layers)


def render_views(scene: Any, scratch: Path) -> Rendering:
    """Renders a stereoscopic scene, whose result only the render itself can save. The picture is the first
    view's."""
    path = scratch / "views.exr"
    use_exr(scene.render.image_settings, multilayer=True)
    override(scene.render.image_settings, views_format="MULTIVIEW")
    override(scene.render, filepath=str(path))
    with unconverted(scene.render.image_settings):
        run_render(scene, write_still=True)
    layers = take_file(path)
    # A channel is named by layer, pass, view and component, but without the view if there is only one.
    views = [f"{view.name}." for view in scene.render.views if view.use]
    prefixes = [f"{layer}.Combined.{view}" for layer in ("Composite", *scene.view_layers.keys())
                for view in (*views, "")]
    prefix = next(prefix for prefix in prefixes if prefix + "R" in layers.channels)
    return Rendering(Layers(layers.rect, {name: layers.channels[prefix + name] for name in "RGBA"}), layers)
