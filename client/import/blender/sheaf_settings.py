"""The file's render settings that are lost."""

from typing import Any

import bpy

from sheaf_common import Losses, upstream

# A compositor of only these shows the render as it is, or with less noise.
NEUTRAL_NODES = {"R_LAYERS", "REROUTE", "DENOISE"}


def is_composited(scene: Any) -> bool:
    tree = scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.use_nodes and scene.node_tree
    if not tree or not scene.render.use_compositing:
        return False
    links = [link for node in tree.nodes if node.type in ("COMPOSITE", "GROUP_OUTPUT")
             for link in node.inputs[0].links]
    return any(node.type not in NEUTRAL_NODES and not node.mute
               for link in links for node in upstream(link.from_socket))


def note_losses(scene: Any, losses: Losses) -> None:
    render, cycles, editor = scene.render, scene.cycles, scene.sequence_editor
    region = (render.border_min_x, render.border_min_y, render.border_max_x, render.border_max_y)
    strips = editor and (editor.strips if bpy.app.version >= (4, 4) else editor.sequences)
    for lost, words in (
        (bpy.app.autoexec_fail, "scripts and scripted drivers are not run"),
        (render.use_motion_blur, "motion blur is left out"),
        (is_composited(scene), "compositing is left out"),
        (render.use_sequencer and any(strip.type != "SOUND" for strip in strips or ()),
         "the sequencer's strips are left out"),
        (render.use_freestyle, "Freestyle lines are left out"),
        (render.use_multiview, "stereoscopy is left out"),
        (render.use_border and not render.use_crop_to_border and region != (0, 0, 1, 1),
         "the whole frame is rendered, not only its render region (see --region)"),
        (sum(layer.use for layer in scene.view_layers) > 1,
         f'only the view layer "{bpy.context.view_layer.name}" is rendered'),
        (scene.background_set, "the background scene is left out"),
        (cycles.film_exposure != 1, "the film's exposure is left out"),
        (render.film_transparent and cycles.film_transparent_glass, "glass is opaque on a transparent film"),
        (cycles.use_fast_gi, "light is traced in full, without Fast GI"),
        (not (cycles.caustics_reflective and cycles.caustics_refractive), "caustics are not turned off"),
        (bpy.app.version >= (5, 0) and bpy.data.colorspace.working_space != "Linear Rec.709",
         "colours are read as Linear Rec.709, not in the file's working space"),
        (render.pixel_aspect_x != render.pixel_aspect_y, "pixels are rendered square"),
    ):
        if lost:
            losses.add(words)
