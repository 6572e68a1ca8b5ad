"""Volumes of voxels in a row, seen from above against a white world. The notes name them, from the left."""

from pathlib import Path

import bpy
import numpy as np

import kit

bpy.utils.expose_bundled_modules()
import openvdb  # noqa: E402

PIXELS, PITCH = 16, 4
BLACK = (0, 0, 0)
FOLDER = Path(kit.OUTPUT).parent


def blob(side, centre=(0.4, 0.55, 0.5)):
    """From 1 at a point that is off the middle, down to 0."""
    places = (np.indices((side,) * 3).T + 0.5) / side
    return np.maximum(1 - 2.5 * np.linalg.norm(places - centre, axis=-1), 0).astype(np.float32).T.copy()


def grid(name, values, size=3):
    """A cube of that size round the origin. Its indices are partly negative."""
    made = openvdb.Vec3SGrid() if values.ndim == 4 else openvdb.FloatGrid()
    made.name = name
    made.copyFromArray(values, ijk=(-(len(values) // 2),) * 3)
    made.transform = openvdb.createLinearTransform(size / len(values))
    return made


def medium(name, build):
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    tree = made.node_tree
    output = tree.get_output_node("CYCLES")
    tree.links.clear()
    kit.feed(tree, output.inputs["Volume"], build(kit.Nodes(tree)))
    return made


def ink(nodes, density=1):
    return nodes("VolumePrincipled", {"Color": BLACK, "Density": density})


def from_file(name, grids, build=ink):
    openvdb.write(str(FOLDER / f"{name}.vdb"), grids)
    data = bpy.data.volumes.new(name)
    data.filepath = str(FOLDER / f"{name}.vdb")
    data.materials.append(medium(name, build))
    return kit.place(data, name, (0, 0, 0), (0, 0, -1))


def fire():
    def glow(nodes):
        info = nodes("VolumeInfo")
        return nodes("Emission", {"Color": info.outputs["Color"], "Strength": info.outputs["Flame"]})

    colours = np.stack([blob(12), blob(12, (0.6, 0.4, 0.5)), blob(12, (0.5, 0.5, 0.5))], axis=-1)
    return from_file("fire", [grid("color", colours), grid("flame", 4 * blob(20))], glow)


if __name__ == "grids":
    scene = kit.empty_scene(PIXELS, PIXELS)
    kit.overhead_camera(0, 0, PITCH)
    fire()
    kit.finish()
