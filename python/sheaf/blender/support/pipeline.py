"""What Blender would do to a picture around the path tracing: layers, compositing, strips and the view."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy

from ..export.film import read_sampling, read_window
from ..export.node_trees import Wiring, all_nodes, group_output
from ..shown import why_tables_fall_short


def compositor_of(scene: Any) -> Any:
    if not scene.render.use_compositing:
        return None
    return scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.use_nodes and scene.node_tree


def passes_through(sink: Any, scene: Any, view_layer: Any) -> bool:
    wiring = Wiring()
    image, *others = (wiring.feed(socket) for socket in sink.inputs)
    layers = image.place and image.place.node
    return bool(layers and layers.type == "R_LAYERS" and image.socket == layers.outputs[0] and
                set(image.types) == {"RGBA"} and layers.scene == scene and layers.layer == view_layer.name and
                not any(feed.place for feed in others) and getattr(sink, "use_alpha", True))


def compositor_causes(scene: Any, view_layer: Any) -> Iterator[str]:
    if not (tree := compositor_of(scene)):
        return
    if any(node.type == "OUTPUT_FILE" and not node.mute for node in all_nodes(tree)):
        yield "the compositor has a File Output node"
    sinks = ([group_output(tree)] if bpy.app.version >= (5, 0) else
             [node for node in tree.nodes if node.type == "COMPOSITE"])
    if any(sink and not sink.mute and not passes_through(sink, scene, view_layer) for sink in sinks):
        yield "the compositor changes the picture"


def has_strips(scene: Any) -> bool:
    editor = scene.render.use_sequencer and scene.sequence_editor
    strips = (editor.strips if bpy.app.version >= (4, 4) else editor.sequences) if editor else ()
    return any(strip.type != "SOUND" for strip in strips)


def pipeline_causes(scene: Any, view_layers: Sequence[Any]) -> Iterator[str]:
    if len(view_layers) > 1:
        yield f"it renders {len(view_layers)} view layers"
    # Blender 2 and 3 gave every file a depth pass, whether or not anything was to come of it.
    if view_layers[0].use_pass_z and scene.render.image_settings.file_format == "OPEN_EXR_MULTILAYER":
        yield "its output has a depth pass"
    yield from compositor_causes(scene, view_layers[0])
    if has_strips(scene):
        yield "the sequencer has strips"
    if bpy.app.version >= (5, 0) and bpy.data.colorspace.working_space != "Linear Rec.709":
        yield f"the working colour space is {bpy.data.colorspace.working_space}"
    if cause := why_tables_fall_short(scene):
        yield cause


def job_settings(scene: Any) -> object:
    """What a job has once, for all its frames."""
    return read_sampling(scene), read_window(scene.render), scene.render.film_transparent
