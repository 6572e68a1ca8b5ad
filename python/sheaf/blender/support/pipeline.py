"""What Blender would do to a picture around the path tracing: layers, compositing, strips and the view."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy

from ..export.film import read_sampling, read_window
from ..export.node_trees import Wiring, all_nodes, group_output
from ..render.passes import PASSES, Pass, passes_on
from ..render.splitting import renders_other_scenes
from ..render.trees import compositor_tree, live_nodes
from ..shown import why_tables_fall_short

# The outputs of a Render Layers node that need no pass but the picture.
PICTURE_OUTPUTS = ("Image", "Alpha", "Noisy Image")


def passes_through(sink: Any, scene: Any, view_layer: Any) -> bool:
    wiring = Wiring()
    image, *others = (wiring.feed(socket) for socket in sink.inputs)
    layers = image.place and image.place.node
    return bool(layers and layers.type == "R_LAYERS" and image.socket == layers.outputs[0] and
                set(image.types) == {"RGBA"} and layers.scene == scene and layers.layer == view_layer.name and
                not any(feed.place for feed in others) and getattr(sink, "use_alpha", True))


def compositor_works(scene: Any, view_layer: Any) -> bool:
    """Whether it writes files or changes the picture."""
    if not (tree := compositor_tree(scene)):
        return False
    sinks = ([group_output(tree)] if bpy.app.version >= (5, 0) else
             [node for node in tree.nodes if node.type == "COMPOSITE"])
    return (any(node.type == "OUTPUT_FILE" and not node.mute for node in all_nodes(tree)) or
            any(sink and not sink.mute and not passes_through(sink, scene, view_layer) for sink in sinks))


def has_one_render(scene: Any, view_layers: Sequence[Any]) -> bool:
    """Sheaf's engine renders one view layer, so a compositor that may read another cannot run."""
    return len(view_layers) == 1 and not renders_other_scenes(scene)


def outputs_read(scene: Any) -> set[str]:
    """Of Render Layers nodes."""
    nodes = set(live_nodes(compositor_tree(scene)))
    return {output.name for node in nodes if node.type == "R_LAYERS" for output in node.outputs
            if output.enabled and any(not link.is_muted and (link.to_node in nodes or link.to_node.mute)
                                      for link in output.links)}


def passes_needed(scene: Any, view_layer: Any) -> list[Pass]:
    """Those that the compositor reads, or that an EXR is to hold. Blender 2 and 3 gave every file a depth
    pass, so by itself that one counts only where it is read, or the file's own output has layers."""
    passes = [each for each in passes_on(view_layer)  # Cycles leaves the Vector pass empty under blur.
              if not (each.switch == "use_pass_vector" and scene.render.use_motion_blur)]
    is_kept = scene.render.image_settings.file_format == "OPEN_EXR_MULTILAYER"
    is_only_depth = [each.switch for each in passes] == ["use_pass_z"]
    return [] if is_only_depth and not is_kept and "Depth" not in outputs_read(scene) else passes


def composites(scene: Any, view_layers: Sequence[Any]) -> bool:
    """Whether Blender is to finish the frames of Sheaf's engine."""
    return has_one_render(scene, view_layers) and (
        compositor_works(scene, view_layers[0]) or bool(passes_needed(scene, view_layers[0])))


def compositor_causes(scene: Any, view_layers: Sequence[Any]) -> Iterator[str]:
    if not compositor_works(scene, view_layers[0]):
        return
    if not has_one_render(scene, view_layers):
        yield "the compositor takes more than one view layer"
        return
    known = {name for each in PASSES for name in each.names}
    for name in sorted(outputs_read(scene).difference(PICTURE_OUTPUTS, known)):
        yield f"the compositor reads the {name} pass"


def has_strips(scene: Any) -> bool:
    editor = scene.render.use_sequencer and scene.sequence_editor
    strips = (editor.strips if bpy.app.version >= (4, 4) else editor.sequences) if editor else ()
    return any(strip.type != "SOUND" for strip in strips)


def pipeline_causes(scene: Any, view_layers: Sequence[Any]) -> Iterator[str]:
    if len(view_layers) > 1:
        yield f"it renders {len(view_layers)} view layers"
    yield from compositor_causes(scene, view_layers)
    if has_strips(scene):
        yield "the sequencer has strips"
    if bpy.app.version >= (5, 0) and bpy.data.colorspace.working_space != "Linear Rec.709":
        yield f"the working colour space is {bpy.data.colorspace.working_space}"
    if cause := why_tables_fall_short(scene):
        yield cause


def job_settings(scene: Any) -> object:
    """What a job has once, for all its frames."""
    return read_sampling(scene), read_window(scene.render), scene.render.film_transparent
