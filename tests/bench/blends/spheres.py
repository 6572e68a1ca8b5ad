"""The scene of bench_blender.py: glass, metal and matt balls that a camera passes, under a lamp and a sky.
It samples adaptively, as Blender does by default, but its noise threshold is so low that only the sky stops
early, so its time goes by its samples. It runs in Blender:

    make OUT.blend WIDTHxHEIGHT SAMPLES FRAMES [denoise] [depth]
    render FILE.blend THREADS FOLDER   as `blender -b FILE.blend -t THREADS -a`, which a Python with bpy lacks
    sample FILE.blend THREADS SHRINK OUT.txt

`sample` writes the seconds that all samples but the first take, in a frame whose sides are SHRINK times
shorter. Starting, loading, building the scene and denoising are no part of them.
"""

import os
import sys
import time
from pathlib import Path

import bpy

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


def make(path, size, samples, frames, *features):
    scene = bpy.context.scene
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.mesh.primitive_plane_add(size=12)
    for number in range(49):
        add_ball(number)
    scene.frame_end = int(frames)
    for frame in 1, scene.frame_end:
        scene.camera.keyframe_insert("location", frame=frame)
        scene.camera.location.y += 2
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = map(int, size.split("x"))
    scene.cycles.samples, scene.cycles.adaptive_threshold = int(samples), 1e-6
    scene.cycles.adaptive_min_samples = 16
    scene.cycles.use_denoising = "denoise" in features
    scene.view_layers[0].use_pass_z = "depth" in features
    bpy.ops.wm.save_as_mainfile(filepath=path)


def open_scene(path, threads):
    bpy.ops.wm.open_mainfile(filepath=path)
    scene = bpy.context.scene
    scene.render.threads_mode, scene.render.threads = "FIXED", int(threads)
    return scene


def render(path, threads, folder):
    open_scene(path, threads).render.filepath = f"{folder}/"
    bpy.ops.render.render(animation=True)


def sample(path, threads, shrink, out):
    scene = open_scene(path, threads)
    scene.render.resolution_x //= int(shrink)
    scene.render.resolution_y //= int(shrink)
    scene.cycles.use_denoising = False

    def seconds(samples):
        scene.cycles.samples = samples
        start = time.monotonic()
        bpy.ops.render.render()
        return time.monotonic() - start

    samples = scene.cycles.samples
    seconds(1)  # A process's first render is slower.
    Path(out).write_text(str(seconds(samples) - seconds(1)))


command, *arguments = sys.argv[sys.argv.index("--") + 1:]
{"make": make, "render": render, "sample": sample}[command](*arguments)
os._exit(0)  # The bpy module can crash as it frees a scene.
