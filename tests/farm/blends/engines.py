"""Files for each engine, beside the one that is named, and Blender 5's own renders of that one, in own/.

    OUT.blend   layers, passes, a compositor with a File Output node, and an exposure that is animated
    plain       what Sheaf's engine matches, with the denoiser on
    smoky       the same with four things that it does not, and set to EEVEE
    toon        what only EEVEE draws
"""

from pathlib import Path

import bpy

import kit

FOLDER = Path(kit.OUTPUT).parent


def simple_scene():
    scene = kit.empty_scene(40, 24)
    scene.cycles.samples = 4
    scene.frame_start, scene.frame_end, scene.frame_step, scene.frame_current = 1, 3, 2, 3
    scene.render.dither_intensity = 0
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (0.3, 0.4, 0.6)}))
    kit.shape("uv_sphere", kit.simple("red", "BsdfDiffuse", Color=(0.8, 0.1, 0.05)), (0, 0, 0))
    kit.camera("side", (6, 0, 0), (0, 0, 0))
    kit.camera("front", (0, -6, 1), (0, 0, 0))
    return scene


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{name}.blend"))


def add_compositor(scene):
    tree = scene.compositing_node_group = bpy.data.node_groups.new("grade", "CompositorNodeTree")
    kit.add_socket(tree, "OUTPUT", "Color")
    layers, brighter, files, sink = map(tree.nodes.new, (
        "CompositorNodeRLayers", "CompositorNodeExposure", "CompositorNodeOutputFile", "NodeGroupOutput"))
    brighter.inputs["Exposure"].default_value = 1
    files.format.media_type = "IMAGE"
    files.format.file_format = "OPEN_EXR"
    files.directory, files.file_name = "//own/passes/", ""
    files.file_output_items.new("RGBA", "before")
    tree.links.new(layers.outputs["Image"], brighter.inputs[0])
    tree.links.new(layers.outputs["Image"], files.inputs[0])
    tree.links.new(brighter.outputs[0], sink.inputs[0])


scene = simple_scene()
scene.cycles.use_denoising = True
save("plain")

scene = simple_scene()
scene.render.engine = "BLENDER_EEVEE"
kit.assign(scene.render, {"use_freestyle": True, "use_stamp": True, "use_multiview": True})
smoke = kit.material("smoke\x1b[2J", lambda nodes: nodes("BsdfDiffuse"))
output = smoke.node_tree.get_output_node("ALL")
kit.feed(smoke.node_tree, output.inputs["Volume"], kit.Nodes(smoke.node_tree)("Holdout"))
kit.shape("cube", smoke, (0, 3, 0))
save("smoky")

scene = simple_scene()
scene.render.engine = "BLENDER_EEVEE"
toon = kit.material("toon", lambda nodes: nodes("ShaderToRGB", {0: nodes("BsdfDiffuse")}))
kit.shape("cube", toon, (0, 3, 0))
save("toon")

scene = simple_scene()
scene.render.film_transparent = True
kit.assign(scene.view_layers[0], {"name": "Fore", "use_pass_z": True, "use_pass_cryptomatte_object": True})
scene.view_layers.new("Back")
add_compositor(scene)
for frame, stops in (1, -2), (3, 1):
    scene.view_settings.exposure = stops
    scene.view_settings.keyframe_insert("exposure", frame=frame)
scene.render.filepath = "//own/####"
other = kit.assign(bpy.data.scenes.new("Other"), {"camera": scene.camera})
other.collection.objects.link(scene.camera)
kit.assign(other.render, {"engine": "CYCLES", "resolution_x": 16, "resolution_y": 8})
kit.save()

bpy.ops.render.render(animation=True)
kit.assign(scene.render.image_settings, {"media_type": "MULTI_LAYER_IMAGE", "color_depth": "32",
                                         "use_exr_interleave": True})
scene.render.filepath = "//own/layers.exr"
bpy.ops.render.render(write_still=True)
