"""What the survey says of volumes that are damaged, or that only Blender can render."""

import importlib
import json
from pathlib import Path

import bpy
import numpy as np

import kit
from sheaf.blender.errors import BadScene

bpy.utils.expose_bundled_modules()
openvdb = importlib.import_module("openvdb")


def noise():
    made = openvdb.FloatGrid()
    made.copyFromArray(np.random.default_rng(0).random((32, 32, 32), np.float32))
    return made


def filled(*boxes):
    made = openvdb.FloatGrid()
    for first, last in boxes:
        made.fill((first,) * 3, (last,) * 3, 1)
    return made


def said_of(name, grid, harm=bytes):
    path = Path(kit.OUTPUT).with_name(f"{name}.vdb")
    grid.name = "density"
    openvdb.write(str(path), grid)
    path.write_bytes(harm(path.read_bytes()))
    kit.empty_scene(8, 8)
    data = kit.assign(bpy.data.volumes.new("data"), {"filepath": str(path)})
    kit.place(data, "Cloud", (0, 0, 0), (0, 0, -1))
    try:
        return kit.survey([1])["findings"]
    except BadScene as error:
        return str(error)


Path(kit.OUTPUT).with_suffix(".json").write_text(json.dumps({
    "no_header": said_of("no_header", noise(), lambda data: data[40:]),
    "cut_off": said_of("cut_off", noise(), lambda data: data[:len(data) // 2]),
    "wide": said_of("wide", filled((0, 1), (40000, 40001))),
    "sparse": said_of("sparse", filled((0, 1), (30000, 30001))),
    "full": said_of("full", filled((0, 4095)))}))
