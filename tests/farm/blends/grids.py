"""Volumes of voxels in a row, seen from above against a white world. The notes name them, from the left.

The argument is a file that smoke.py has made, whose smoke comes last, or else "bounds". Cycles 5 takes
seconds to survey each volume, so it marches through all but that one case.
"""

import gc
import importlib
from pathlib import Path

import bpy
import numpy as np

import kit

bpy.utils.expose_bundled_modules()
openvdb = importlib.import_module("openvdb")

PIXELS, PITCH, FRAME = 12, 4, 3
BLACK = (0, 0, 0)
FOLDER = Path(kit.OUTPUT).parent
CASES = []


def case(build):
    CASES.append(build)
    return build


def blob(side, centre=(0.4, 0.55, 0.5)):
    """From 1 at a point that is off the middle, down to 0."""
    places = (np.moveaxis(np.indices((side,) * 3), 0, -1) + 0.5) / side
    return np.maximum(1 - 2.5 * np.linalg.norm(places - centre, axis=-1), 0).astype(np.float32)


def grid(name, values, kind="FloatGrid"):
    """A cube of side 3 round the origin, so its indices are partly negative."""
    made = getattr(openvdb, kind)()
    made.name, made.transform = name, openvdb.createLinearTransform(3 / len(values))
    made.copyFromArray(values, ijk=(-(len(values) // 2),) * 3)
    return made


def medium(build):
    made = bpy.data.materials.new("medium")
    made.use_nodes = True
    tree = made.node_tree
    tree.links.clear()
    kit.feed(tree, tree.get_output_node("CYCLES").inputs["Volume"], build(kit.Nodes(tree)))
    return made


def ink(nodes):
    return nodes("VolumePrincipled", {"Color": BLACK})


def glow(nodes):
    info = nodes("VolumeInfo")
    return nodes("Emission", {"Color": info.outputs["Color"], "Strength": info.outputs["Flame"]})


def from_file(name, grids, build=ink):
    openvdb.write(str(FOLDER / f"{name}.vdb"), grids)
    data = kit.assign(bpy.data.volumes.new(name), {"filepath": str(FOLDER / f"{name}.vdb")})
    if build:
        data.materials.append(medium(build))
    member = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(member)
    return member


@case
def coarse():
    return from_file("coarse", [grid("density", blob(6))])


@case
def cubic():
    member = from_file("cubic", [grid("density", blob(6))])
    member.data.materials[0].cycles.volume_interpolation = "CUBIC"
    return member


@case
def stretched():
    return kit.assign(from_file("stretched", [grid("density", blob(20))]), {"scale": (0.7, 0.8, 2)})


@case
def in_world_space():
    member = kit.assign(from_file("world", [grid("density", blob(20))]), {"scale": (0.7, -0.8, 2)})
    kit.assign(member.data.render, {"space": "WORLD", "precision": "FULL"})
    return member


@case
def turned_tiles():
    """Whole nodes of one value, in a grid of doubles that has a turn of its own."""
    made = openvdb.DoubleGrid()
    made.name, made.transform = "soot", openvdb.createLinearTransform(1 / 128)
    made.transform.postRotate(0.5, openvdb.Axis.Z)
    made.fill((-128, -8, -128), (140, 127, 3), 0.8)
    return from_file("tiles", [made], lambda nodes: nodes("VolumeAbsorption", {
        "Color": BLACK, "Density": nodes("Attribute", attribute_name="soot").outputs["Fac"]}))


@case
def fire():
    colours = np.stack([blob(12), blob(12, (0.6, 0.4, 0.5)), blob(12, (0.5, 0.5, 0.5))], axis=-1)
    return from_file("fire", [grid("color", colours, "Vec3SGrid"), grid("flame", 2 * blob(20))], glow)


@case
def no_material():
    return from_file("bare", [grid("density", blob(12))], None)


@case
def no_grid_that_is_read():
    return from_file("unread", [grid("heat", blob(6))])


@case
def sequence():
    for number in (1, 2, 3):
        openvdb.write(str(FOLDER / f"puff_{number}.vdb"), [grid("density", blob(8) * number / 2)])
    member = from_file("puff_0", [grid("density", blob(8) * 9)])
    kit.assign(member.data, {"is_sequence": True, "frame_duration": 3, "frame_start": 1, "frame_offset": -1})
    return member


@case
def geometry_nodes():
    member = kit.shape("plane", None, (0, 0, 0))
    tree = member.modifiers.new("mist", "NODES").node_group = bpy.data.node_groups.new("", "GeometryNodeTree")
    kit.add_socket(tree, "OUTPUT", "Geometry")
    fog, dress, sink = map(tree.nodes.new, ("GeometryNodeVolumeCube", "GeometryNodeSetMaterial",
                                            "NodeGroupOutput"))
    fog.inputs["Density"].default_value, dress.inputs["Material"].default_value = 0.5, medium(ink)
    tree.links.new(fog.outputs[0], dress.inputs[0])
    tree.links.new(dress.outputs[0], sink.inputs[0])
    return member


def bounds():
    """It glows wherever the volume reaches, in the colours of its generated coordinates."""
    return from_file("bounds", [grid("density", blob(10))], lambda nodes: nodes("Emission", {
        "Color": nodes("TexCoord"),
        "Strength": nodes("Math", {0: nodes("VolumeInfo").outputs["Density"], 1: 0.2})}))


def smoke():
    # A bpy wheel's solver lacks this method, which only a simulation needs, and so reads no cache.
    gc.get_referents(importlib.import_module("manta").LevelsetGrid.__dict__)[0]["setConst"] = lambda *_: None
    with bpy.data.libraries.load(kit.ARGUMENTS[0]) as (_, loaded):
        loaded.objects = ["domain"]
    domain, = loaded.objects
    bpy.context.scene.collection.objects.link(domain)
    domain.data.materials.append(medium(lambda nodes: nodes("AddShader", {0: ink(nodes), 1: glow(nodes)})))
    return domain


cases = [bounds] if kit.ARGUMENTS == ["bounds"] else [*CASES, smoke]
scene = kit.empty_scene(PIXELS * len(cases), PIXELS)
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
kit.assign(scene.cycles, {"samples": 128, "volume_step_rate": 0.25})
if bpy.app.version >= (5, 0):
    scene.cycles.volume_biased = cases != [bounds]
kit.overhead_camera(PITCH * (len(cases) - 1) / 2, 0, PITCH * len(cases))
for index, build in enumerate(cases):
    build().location.x = PITCH * index
scene.frame_set(FRAME)
kit.export([FRAME])
kit.finish(names=[build.__name__ for build in cases])
