"""Whether a frame may be made of bands, and whether those then need finishing.

A frame may be split only if its bands, once finished, are the picture that Blender makes of it whole."""

from typing import Any

import bpy

from sheaf.blender.project.usage import shown_strips
from sheaf.blender.render.trees import compositor_tree, live_nodes, shader_tree
from sheaf.blender.shown import animated_paths, why_tables_fall_short

# The switches of a view layer's passes that do not begin with "use_pass_".
OTHER_PASS_SWITCHES = ("denoising_store_passes", "pass_debug_sample_count", "pass_render_time")


def used_layers(scene: Any) -> list[Any]:
    return [layer for layer in scene.view_layers if layer.use]


def is_denoised(scene: Any, layer: Any) -> bool:
    return bool(scene.cycles.use_denoising and layer.cycles.use_denoising)


def has_passes(layer: Any) -> bool:
    """Besides Combined."""
    switches = [(owner, name) for owner in (layer, layer.cycles, layer.eevee) for name in dir(owner)
                if name.startswith("use_pass_") or name in OTHER_PASS_SWITCHES]
    return bool(layer.aovs or layer.lightgroups) or any(
        getattr(owner, name) for owner, name in switches
        if name not in ("use_pass_combined", "use_pass_cryptomatte_accurate"))


def has_layers(scene: Any) -> bool:
    """Whether a render holds more than one picture."""
    layers = used_layers(scene)
    return len(layers) > 1 or any(map(has_passes, layers)) or bool(scene.render.use_multiview)


def needs_finishing(scene: Any) -> bool:
    return (has_layers(scene) or bool(compositor_tree(scene) or why_tables_fall_short(scene))
            or any(is_denoised(scene, layer) for layer in used_layers(scene)))


def renders_other_scenes(scene: Any) -> bool:
    return any(node.type in ("R_LAYERS", "CRYPTOMATTE_V2") and node.scene not in (None, scene)
               for node in live_nodes(compositor_tree(scene)))


def has_volumes(objects: list[Any]) -> bool:
    shaded = [owner for owner in (*bpy.data.materials, *bpy.data.worlds) if owner.users]
    outputs = [tree.get_output_node("CYCLES") for tree in map(shader_tree, shaded) if tree]
    return (any(output and output.inputs["Volume"].is_linked for output in outputs)
            or any(member.type == "VOLUME" for member in objects))


def animates_finishing(scene: Any) -> bool:
    return any(path.startswith(("render.use_", "view_layers")) or "denois" in path
               for path in animated_paths(scene))


def may_split(scene: Any, engine: str) -> bool:
    render, cycles = scene.render, scene.cycles
    # Any object of the file may be instanced into the scene.
    objects = [member for member in bpy.data.objects if member.users and not member.hide_render]
    denoised = any(is_denoised(scene, layer) for layer in used_layers(scene))
    return engine == "cycles" and not (
        # These are drawn over the whole picture, or are not Cycles' work.
        render.use_freestyle or render.use_stamp or render.use_multiview or shown_strips(scene)
        or renders_other_scenes(scene)
        or any(member.type in ("GPENCIL", "GREASEPENCIL") for member in objects)
        # With these a pixel's samples depend on the rest of what is rendered with it. Blender 5 guides paths
        # through volumes by what it has learnt from the pixels around.
        or cycles.time_limit > 0 or cycles.use_guiding
        or (bpy.app.version >= (5, 0) and has_volumes(objects))
        # A band turns the denoiser and the compositor off, which keys would undo.
        or animates_finishing(scene)
        # Cycles denoises a shadow catcher's passes apart, and does not give them out.
        or (denoised and any(member.is_shadow_catcher and member.type != "LIGHT" for member in objects)))
