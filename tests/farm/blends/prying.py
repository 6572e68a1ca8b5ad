"""A file that reaches into a folder of the test's. Its red world turns green if it reads secret.png there.

With "image" it tries that through an image's path. Otherwise a script does, which also makes the world blue
to show that it ran, and both the script and a File Output node try to write there.
"""

import sys

import bpy

path, outside, way = sys.argv[sys.argv.index("--") + 1:]
SCRIPT = f"""
import bpy, contextlib
colour = bpy.data.worlds[0].node_tree.nodes["Background"].inputs["Color"].default_value
colour[2] = 1
with contextlib.suppress(OSError):
    colour[1] = bool(open({outside!r} + "/secret.png", "rb").read())
with contextlib.suppress(OSError):
    open({outside!r} + "/script.txt", "w").write("was here")
"""

scene = bpy.context.scene
bpy.data.objects.remove(bpy.data.objects["Cube"])
scene.render.engine = "CYCLES"
scene.render.resolution_x, scene.render.resolution_y = 16, 32
scene.cycles.samples, scene.cycles.use_denoising = 1, False
world = scene.world.node_tree
world.nodes["Background"].inputs["Color"].default_value = 1, 0, 0, 1

if way == "image":
    texture = world.nodes.new("ShaderNodeTexEnvironment")
    texture.image = bpy.data.images.load(f"{outside}/secret.png")
    world.links.new(texture.outputs["Color"], world.nodes["Background"].inputs["Color"])
else:
    text = bpy.data.texts.new("pry.py")
    text.write(SCRIPT)
    text.use_module = True
    scene.use_nodes = True
    tree = scene.node_tree
    output = tree.nodes.new("CompositorNodeOutputFile")
    output.base_path = outside
    output.file_slots[0].path = f"{'../' * 12}{outside}/node"
    tree.links.new(tree.nodes["Render Layers"].outputs["Image"], output.inputs[0])

bpy.ops.wm.save_as_mainfile(filepath=path, relative_remap=False)
