"""Finishing a frame that was rendered in bands, or by Sheaf's engine.

Its layers are put together and denoised. Blender then runs an ordinary render of the scene, in which those
pixels are handed to it in place of Cycles' own. So the compositor runs unchanged, with all that it reads from
a render: view layers, Cryptomatte's manifests, the camera."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import bpy
import numpy

from sheaf.blender.render import exr
from sheaf.blender.render.exr import Floats, Layers
from sheaf.blender.render.properties import temporarily
from sheaf.blender.render.result import instead_of_cycles, read_picture, run_render
from sheaf.blender.render.splitting import is_denoised, used_layers
from sheaf.blender.render.window import Rect, window_of

GUIDES = {"RGB": (), "RGB_ALBEDO": ("Albedo",), "RGB_ALBEDO_NORMAL": ("Albedo", "Normal")}
GUIDE_COMPONENTS = {"Albedo": "RGB", "Normal": "XYZ"}


def stitch(bands: list[bytes], rect: Rect) -> Layers:
    whole = Layers(rect, {})
    missing = numpy.ones(rect.height, bool)
    with ThreadPoolExecutor() as pool:
        for band in pool.map(exr.decode, bands):
            whole.paste(band)
            whole.attributes = band.attributes
            if shared := band.rect.overlap(rect):
                missing[shared.slices_in(rect)[0]] = False
    if missing.any():
        raise ValueError(f"no band holds row {rect.y + missing.argmax()} of the frame")
    return whole


def float_image(pixels: Floats) -> Any:
    height, width, _ = pixels.shape
    image = bpy.data.images.new("Sheaf's pass", width, height, float_buffer=True, is_data=True)
    opaque = numpy.pad(pixels[::-1], ((0, 0), (0, 0), (0, 1)), constant_values=1)
    image.pixels.foreach_set(opaque.ravel())
    return image


def add_denoise_node(scene: Any, cycles: Any) -> Any:
    """Makes it the scene's whole compositor, with the settings of Cycles' denoiser."""
    if bpy.app.version >= (5, 0):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Sheaf's", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output, node = tree.nodes.new("NodeGroupOutput"), tree.nodes.new("CompositorNodeDenoise")
        node.inputs["Prefilter"].default_value = cycles.denoising_prefilter.title()
        node.inputs["Quality"].default_value = cycles.denoising_quality.title()
    else:
        scene.use_nodes = True
        tree = scene.node_tree
        tree.nodes.clear()
        output, node = tree.nodes.new("CompositorNodeComposite"), tree.nodes.new("CompositorNodeDenoise")
        node.prefilter = cycles.denoising_prefilter
        if hasattr(node, "quality"):
            node.quality = cycles.denoising_quality
    tree.links.new(node.outputs[0], output.inputs[0])
    return node


def denoised(inputs: dict[str, Floats], cycles: Any, scratch: Path) -> Floats:
    """Cycles' denoiser cannot be called by itself, but the compositor's is the same one."""
    height, width, _ = inputs["Image"].shape
    scene = bpy.data.scenes.new("Sheaf's denoiser")
    scene.render.engine = "CYCLES"
    if hasattr(scene.render, "compositor_device"):
        scene.render.compositor_device = "CPU"
    window_of(width, height).apply(scene.render)
    node = add_denoise_node(scene, cycles)
    tree, made = node.id_data, [scene]
    for name, pixels in inputs.items():
        source = tree.nodes.new("CompositorNodeImage")
        source.image = float_image(pixels)
        made.append(source.image)
        tree.links.new(source.outputs["Image"], node.inputs[name])
    run_render(scene)
    result = read_picture(scene, scratch).stack("", "RGB")
    bpy.data.batch_remove(made if tree.is_embedded_data else [*made, tree])
    return result


def denoise_layer(layers: Layers, name: str, cycles: Any, scratch: Path) -> None:
    for component in "RGBA":
        layers.channels[f"{name}.Noisy Image.{component}"] = layers.channels[f"{name}.Combined.{component}"]
    inputs = {guide: layers.stack(f"{name}.Denoising {guide}.", GUIDE_COMPONENTS[guide])
              for guide in GUIDES[cycles.denoising_input_passes]}
    clean = denoised({"Image": layers.stack(f"{name}.Combined.", "RGB"), **inputs}, cycles, scratch)
    for index, component in enumerate("RGB"):
        layers.channels[f"{name}.Combined.{component}"] = clean[..., index]


def hand_over(engine: Any, depsgraph: Any, layers: Layers) -> None:
    """Gives Blender one view layer's passes, as a render engine does."""
    import cycles
    scene = depsgraph.scene
    layer = scene.view_layers[depsgraph.view_layer.name]
    for name, components, _ in cycles.engine.list_render_passes(scene, layer):
        if name != "Combined" and f"{layer.name}.{name}.{components[0]}" in layers.channels:
            engine.add_pass(name, len(components), components, layer=layer.name)
    result = engine.begin_result(0, 0, layers.rect.width, layers.rect.height, layer=layer.name)
    for render_pass in result.layers[0].passes:
        prefix = f"{layer.name}.{render_pass.name}."
        if prefix + render_pass.channel_id[0] in layers.channels:
            pixels = layers.stack(prefix, render_pass.channel_id)[::-1]
            if bpy.app.version >= (4, 2):
                render_pass.rect.foreach_set(pixels.ravel())
            else:
                render_pass.rect = pixels.reshape(-1, render_pass.channels).tolist()
    engine.end_result(result)
    for key, (_, value) in layers.attributes.items():
        if key.startswith((b"cryptomatte/", b"cycles.")):
            engine.get_result().stamp_data_add_field(key.decode(), value.decode(errors="replace"))


def denoise(scene: Any, layers: Layers, scratch: Path) -> None:
    for layer in used_layers(scene):
        if is_denoised(scene, layer):
            denoise_layer(layers, layer.name, scene.cycles, scratch)


def composite(scene: Any, layers: Layers) -> None:
    """Leaves Blender's result as if it had rendered the frame whole."""
    failures: list[Exception] = []

    def render(engine: Any, depsgraph: Any) -> None:
        try:
            hand_over(engine, depsgraph, layers)
        except Exception as error:  # Blender would print it, and go on with a black picture.
            failures.append(error)

    # Cycles would miss what changes in the scene meanwhile, so it must drop what it has loaded.
    with temporarily(scene.render, use_persistent_data=False), instead_of_cycles(render):
        run_render(scene)
    if failures:
        raise failures[0]
