"""The file's render settings: those that become Sheaf's defaults, and those that are lost."""

from typing import Any

import bpy

from sheaf_common import Json, Losses, upstream

MAX_BOUNCES = 250  # Sheaf's limit

# A compositor of only these shows the render as it is, or with less noise.
NEUTRAL_NODES = {"R_LAYERS", "REROUTE", "DENOISE"}


def read_sampling(cycles: Any) -> Json:
    """As the text of Sheaf's options. Both count bounces from the first hit, so 0 is direct light only."""
    by_kind = cycles.diffuse_bounces, cycles.glossy_bounces, cycles.transmission_bounces
    return {
        "bounces": str(min(cycles.max_bounces, MAX_BOUNCES)),
        "bounces-by-kind": ",".join(str(min(count, MAX_BOUNCES)) for count in by_kind),
        "cycles-clamp": f"{cycles.sample_clamp_direct:g},{cycles.sample_clamp_indirect:g}",
        "filter": cycles.pixel_filter_type.lower().replace("_", "-"),
        "filter-width": f"{cycles.filter_width:g}",
    }


def read_defaults(scene: Any) -> Json:
    render = scene.render
    return {
        "width": max(1, render.resolution_x * render.resolution_percentage // 100),
        "height": max(1, render.resolution_y * render.resolution_percentage // 100),
        "fps": render.fps / render.fps_base, "frame": scene.frame_current,
        "first_frame": scene.frame_start, "last_frame": scene.frame_end,
        "transparent": render.film_transparent,
        "sampling": read_sampling(scene.cycles),
    }


def is_composited(scene: Any) -> bool:
    tree = scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.use_nodes and scene.node_tree
    if not tree or not scene.render.use_compositing:
        return False
    links = [link for node in tree.nodes if node.type in ("COMPOSITE", "GROUP_OUTPUT")
             for link in node.inputs[0].links]
    return any(node.type not in NEUTRAL_NODES and not node.mute
               for link in links for node in upstream(link.from_socket))


def note_losses(scene: Any, losses: Losses) -> None:
    render, editor = scene.render, scene.sequence_editor
    strips = editor and (editor.strips if bpy.app.version >= (4, 4) else editor.sequences)
    for lost, words in (
        (bpy.app.autoexec_fail, "scripts and scripted drivers are not run"),
        (render.use_motion_blur, "motion blur is left out"),
        (is_composited(scene), "compositing is left out"),
        (render.use_sequencer and any(strip.type != "SOUND" for strip in strips or ()),
         "the sequencer's strips are left out"),
        (render.use_freestyle, "Freestyle lines are left out"),
        (render.use_multiview, "stereoscopy is left out"),
        (render.use_border, "the render region is left out"),
        (render.pixel_aspect_x != render.pixel_aspect_y, "pixels are rendered square"),
    ):
        if lost:
            losses.add(words)
