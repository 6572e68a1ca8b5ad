"""The scene of bench_blender.py: glass, metal and matt balls that a camera passes, under a lamp and a sky.
It has Blender's defaults, with the denoiser where there is one. Its noise threshold is so low that only the
sky stops early, so its time goes by its samples. It runs in Blender:

    make OUT.blend WIDTHxHEIGHT SAMPLES FRAMES
    render FILE.blend THREADS      as `blender -b FILE.blend -t THREADS -a`, which a Python with bpy lacks
"""

import os
import sys

import bpy

import _cycles  # It exists once bpy has been imported.

TRANSMISSION = "Transmission Weight" if bpy.app.version >= (4, 0) else "Transmission"


def add_ball(number):
    row, column = divmod(number, 7)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.45, location=(column - 3, row - 3, 0.45))
    bpy.ops.object.shade_smooth()
    material = bpy.data.materials.new("ball")
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = 0.3 + row / 10, 0.6, 0.3 + column / 10, 1
    inputs["Roughness"].default_value = number % 4 / 8
    inputs["Metallic"].default_value, inputs[TRANSMISSION].default_value = number % 3 == 1, number % 3 == 2
    bpy.context.object.data.materials.append(material)


def make(path, size, samples, frames):
    scene = bpy.context.scene
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.mesh.primitive_plane_add(size=12)
    for number in range(49):
        add_ball(number)
    scene.frame_end = int(frames)
    for frame in 1, scene.frame_end:
        scene.camera.keyframe_insert("location", frame=frame)
        scene.camera.location.y += 2
    scene.render.engine, scene.render.filepath = "CYCLES", "//alone/"
    scene.render.resolution_x, scene.render.resolution_y = map(int, size.split("x"))
    scene.cycles.samples, scene.cycles.adaptive_threshold = int(samples), 1e-6
    scene.cycles.adaptive_min_samples = 16
    scene.cycles.use_denoising = _cycles.with_openimagedenoise
    bpy.ops.wm.save_as_mainfile(filepath=path)


def render(path, threads):
    bpy.ops.wm.open_mainfile(filepath=path)
    if int(threads):
        bpy.context.scene.render.threads_mode, bpy.context.scene.render.threads = "FIXED", int(threads)
    bpy.ops.render.render(animation=True)


command, *arguments = sys.argv[sys.argv.index("--") + 1:]
{"make": make, "render": render}[command](*arguments)
os._exit(0)  # The bpy module can crash as it frees a scene.
