"""Running Blender's render, and taking its pixels."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy

from sheaf.blender.render import exr
from sheaf.blender.render.exr import Layers
from sheaf.blender.render.properties import override, temporarily

IDLE_SCENE = "Sheaf's empty scene"


def run_render(scene: Any) -> None:
    """Raises RuntimeError with Blender's words."""
    # Before and after an operator, Blender evaluates the context's scene as for a viewport. That can take
    # longer than the render, so the context gets an empty one, unless the file's scripts may look at it.
    shown = scene
    if not bpy.context.preferences.filepaths.use_scripts_auto_execute:
        shown = bpy.data.scenes.get(IDLE_SCENE) or bpy.data.scenes.new(IDLE_SCENE)
        shown.frame_current = scene.frame_current  # The operator takes the frame from the context.
    with bpy.context.temp_override(scene=shown, view_layer=shown.view_layers[0]):
        if "FINISHED" not in bpy.ops.render.render(scene=scene.name):
            raise RuntimeError("Blender cancelled the render")


@contextlib.contextmanager
def instead_of_cycles(render: Callable[[Any, Any], None]) -> Iterator[None]:
    """Has Blender call render(engine, depsgraph) for each view layer, where it would have Cycles trace it.
    The scene's engine stays Cycles, so the compositor keeps its links to Cycles' passes."""
    import cycles  # Blender puts its add-ons on the path as it starts.
    with temporarily(cycles.CyclesRender, update=lambda engine, data, depsgraph: None,
                     render=lambda engine, depsgraph: render(engine, depsgraph)):
        yield


def save(scene: Any, scratch: Path, multilayer: bool) -> Layers:
    settings, path = scene.render.image_settings, scratch / "result.exr"
    if bpy.app.version >= (5, 0):
        override(settings, media_type="MULTI_LAYER_IMAGE" if multilayer else "IMAGE", use_exr_interleave=True)
    override(settings, file_format="OPEN_EXR_MULTILAYER" if multilayer else "OPEN_EXR", color_mode="RGBA",
             color_depth="32", exr_codec="NONE", use_preview=False)
    if scene.render.use_multiview:
        override(settings, views_format="MULTIVIEW")
    # File Output nodes follow the colour management of the output settings, so that is put back.
    with temporarily(settings, color_management="FOLLOW_SCENE"):
        result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
        result.save_render(str(path), scene=scene)
    layers = exr.decode(path.read_bytes())
    path.unlink()
    return layers


def read_picture(scene: Any, scratch: Path) -> Layers:
    """The R, G, B and A that Blender would write for the last render. Of several views, it is the first."""
    picture = save(scene, scratch, multilayer=False)
    return Layers(picture.rect, {name: picture.channels[name] for name in "RGBA"})


def read_layers(scene: Any, scratch: Path) -> Layers:
    return save(scene, scratch, multilayer=True)
