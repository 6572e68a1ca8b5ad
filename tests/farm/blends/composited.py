"""A file whose compositor halves the picture and writes its alpha, and whose ball moves. Beside it go:

    plain              the same without a compositor
    guided, unguided   that with the denoiser, and its two extreme choices of Passes
    denoised           the first file with the denoiser, and a Depth pass that nothing reads

The notes have the passes that are needed once Mist is on too.
"""

import json
from pathlib import Path

import bpy

import kit
from sheaf.blender.support.pipeline import passes_needed


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(kit.OUTPUT).with_name(f"{name}.blend")))


scene = kit.empty_scene(24, 16)
kit.assign(scene, {"frame_start": 1, "frame_end": 2})
kit.assign(scene.render, {"film_transparent": True, "filepath": "//own/"})
scene.cycles.samples = 8
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (0.3, 0.4, 0.6)}))
ball = kit.shape("ico_sphere", kit.simple("red", "BsdfDiffuse", Color=(0.8, 0.1, 0.05)), (0, 0, 0))
kit.shape("plane", kit.simple("grey", "BsdfDiffuse"), (0, 0, -1), size=4)
for frame in 1, 2:
    ball.location.x = frame - 1.5
    ball.keyframe_insert("location", frame=frame)
kit.camera("front", (0, -7, 2), (0, 0, 0))
save("plain")
for name, guides in ("unguided", "RGB"), ("guided", "RGB_ALBEDO_NORMAL"):
    kit.assign(scene.cycles, {"use_denoising": True, "denoising_input_passes": guides})
    save(name)
scene.cycles.use_denoising = False

tree, layers, sink = kit.compositor()
darker, files = map(tree.nodes.new, ("CompositorNodeExposure", "CompositorNodeOutputFile"))
darker.inputs["Exposure"].default_value = -1
if bpy.app.version >= (5, 0):
    files.format.media_type = "IMAGE"
    files.directory, files.file_name = "//own/mattes/", ""
    files.file_output_items.new("RGBA", "alpha")
else:
    files.base_path, files.file_slots[0].path = "//own/mattes/", "alpha"
kit.assign(files.format, {"file_format": "OPEN_EXR", "color_depth": "32"})
tree.links.new(layers.outputs["Image"], darker.inputs[0])
tree.links.new(layers.outputs["Alpha"], files.inputs[0])
tree.links.new(darker.outputs[0], sink.inputs[0])
kit.save()

layer = scene.view_layers[0]
scene.cycles.use_denoising = layer.use_pass_z = True
save("denoised")

layer.use_pass_mist = True
needed = [each.name for each in passes_needed(scene, layer)]
Path(kit.OUTPUT).with_suffix(".json").write_text(json.dumps(needed))
