#!/usr/bin/python3
"""Processor time to survey and export a scene, beyond that in which Blender evaluates it.

Only the exporting thread counts, since Blender evaluates on others too. It runs itself again in
SHEAF_BLENDER, which must be 4.2 or later. It prints a table, and exits with 1 if a target is missed.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIRST_TARGET, CAMERA_TARGET = 10, 0.05
FRAMES = range(1, 12)


def grid_by_nodes(bpy, side, finish):
    """An object whose modifier makes a grid of points, and then what finish(add, grid) makes of that."""
    tree = bpy.data.node_groups.new("grid", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")

    def add(kind, inputs):
        node = tree.nodes.new(kind)
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value
        return node

    grid = add("GeometryNodeMeshGrid", {"Vertices X": side, "Vertices Y": side})
    add("NodeGroupOutput", {0: finish(add, grid).outputs[0]})
    bpy.data.objects["Cube"].modifiers.new("grid", "NODES").node_group = tree


def triangles(bpy):
    """Smooth, with a UV map that an image reads."""
    material = bpy.data.materials["Material"]
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("paint", 64, 64)
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])

    def finish(add, grid):
        mapped = add("GeometryNodeStoreNamedAttribute", {0: grid.outputs[0], "Name": "UVMap"})
        mapped.data_type, mapped.domain = "FLOAT2", "CORNER"
        mapped.id_data.links.new(grid.outputs["UV Map"], mapped.inputs["Value"])
        smooth = add("GeometryNodeSetShadeSmooth", {0: mapped.outputs[0]})
        return add("GeometryNodeSetMaterial", {0: smooth.outputs[0], "Material": material})

    grid_by_nodes(bpy, math.ceil(math.sqrt(5e6 / 2)) + 1, finish)


def instances(bpy):
    grid_by_nodes(bpy, 1000, lambda add, grid: add("GeometryNodeInstanceOnPoints", {
        "Points": grid.outputs[0], "Instance": add("GeometryNodeMeshCube", {}).outputs[0]}))


def objects(bpy):
    for number in range(10000):
        member = bpy.data.objects.new(str(number), bpy.data.meshes["Cube"])
        member.location = (number % 100, number // 100, 0)
        bpy.context.scene.collection.objects.link(member)


SCENES = {"5 million triangles": triangles, "A million instances": instances, "10,000 objects": objects}


def measure(bpy, build, path):
    """For the first frame, and the median of the others, in which only the camera moves."""
    import sheaf
    from sheaf.blender import export, support
    from sheaf.blender.export.evaluation import run_as_engine

    bpy.ops.wm.read_factory_settings()
    build(bpy)
    scene, layer = bpy.context.scene, bpy.context.view_layer
    for frame in FRAMES[0], FRAMES[-1]:
        scene.camera.location.x += 1
        scene.camera.keyframe_insert("location", frame=frame)

    def evaluate_only(engine, depsgraph):
        for number in FRAMES:
            engine.frame_set(number, 0)
            alone.append(time.thread_time())

    def add(snapshot, frame):
        file.add(snapshot, frame)
        whole.append(time.thread_time())

    alone = [time.thread_time()]
    run_as_engine(scene, layer, evaluate_only)
    whole = [time.thread_time()]
    with sheaf.SceneFile(path) as file:
        support.findings(scene, [layer], FRAMES, export.Exporter(scene, layer, FRAMES, add).visit, True)
    first, *others = [whole[i + 1] - whole[i] - (alone[i + 1] - alone[i]) for i in range(len(FRAMES))]
    return first, sorted(others)[len(others) // 2]


def main_in_blender():
    import bpy

    sys.dont_write_bytecode = True
    sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))
    print(f"| Blender {bpy.app.version_string} | The first frame | A frame in which only the camera moves |")
    print("|---|---|---|")
    missed = False
    for name, build in SCENES.items():
        with tempfile.TemporaryDirectory() as folder:
            first, other = measure(bpy, build, Path(folder) / "scene.sheaf")
        print(f"| {name} | {first:.1f} s | {1000 * other:.0f} ms |", flush=True)
        missed |= first > FIRST_TARGET or other > CAMERA_TARGET
    print(f"| Target | {FIRST_TARGET} s | {1000 * CAMERA_TARGET:.0f} ms |", flush=True)
    os._exit(missed)


if "--" in sys.argv:
    main_in_blender()
else:
    sys.exit(subprocess.run([os.environ.get("SHEAF_BLENDER", "blender"), "-b", "-P", __file__,
                             "--factory-startup", "--"]).returncode)
