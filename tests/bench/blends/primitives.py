"""The scenes of bench_primitives.py. It runs in Blender:

    grid|hair COUNT OUT.blend [CUDA|CPU]

COUNT is of voxels or of strands. With a device, Cycles then renders the file once, and OUT.json gets its
seconds and the most memory that it reported on that device.
"""

import importlib
import json
import os
import re
import sys
import time
from pathlib import Path

import bpy
import numpy as np

POINTS_PER_STRAND = 8


def grid(count, blend):
    """A cube of fog in which every voxel differs, so that neither engine can leave any out."""
    bpy.utils.expose_bundled_modules()
    openvdb, side = importlib.import_module("openvdb"), round(count ** (1 / 3))
    wave = np.sin(np.linspace(0, 40, side, dtype=np.float32))
    fog = openvdb.FloatGrid()
    fog.name, fog.transform = "density", openvdb.createLinearTransform(2 / side)
    fog.copyFromArray(1.1 + wave[:, None, None] * wave[:, None] * wave, ijk=(-(side // 16 * 8),) * 3)
    volume = bpy.data.volumes.new("fog")
    volume.filepath = str(blend.with_suffix(".vdb"))
    openvdb.write(volume.filepath, [fog])
    return volume


def hair(count, blend):
    """Wavy strands that stand out from a ball."""
    random = np.random.default_rng(0)
    roots = random.standard_normal((count, 1, 3), np.float32)
    roots /= np.linalg.norm(roots, axis=2, keepdims=True)
    along = np.linspace(0, 1, POINTS_PER_STRAND, dtype=np.float32)[:, None]
    points = roots * (0.8 + 0.3 * along) + 0.01 * np.sin(6 * along + 50 * roots[..., ::-1])
    curves = bpy.data.hair_curves.new("hair")
    curves.add_curves([POINTS_PER_STRAND] * count)
    curves.attributes["position"].data.foreach_set("vector", points.ravel())
    radii = curves.attributes.get("radius") or curves.attributes.new("radius", "FLOAT", "POINT")
    radii.data.foreach_set("value", np.full(count * POINTS_PER_STRAND, 0.0005, np.float32))
    return curves


def make(build, count, blend):
    scene = bpy.context.scene
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    scene.collection.objects.link(bpy.data.objects.new(build.__name__, build(count, blend)))
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 64, 64
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = 1, False, False
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=False)


def render(blend, kind):
    """Where a line of progress gives two figures, the last is the device's."""
    if kind != "CPU":
        preferences = bpy.context.preferences.addons["cycles"].preferences
        preferences.compute_device_type = kind
        for device in preferences.get_devices_for_type(kind):
            device.use = device.type == kind
        assert preferences.has_active_device(), f"no {kind} device"
    lines = []
    start = time.monotonic()
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    bpy.context.scene.cycles.device = "CPU" if kind == "CPU" else "GPU"
    bpy.app.handlers.render_stats.append(lambda line, *_: lines.append(line))
    bpy.ops.render.render()
    mebibytes = max(float(found[-1]) for line in lines if (found := re.findall(r"Mem: ?([\d.]+)M", line)))
    blend.with_suffix(".json").write_text(json.dumps({"seconds": time.monotonic() - start,
                                                      "bytes": mebibytes * 2 ** 20}))


name, amount, path, *devices = sys.argv[sys.argv.index("--") + 1:]
make({"grid": grid, "hair": hair}[name], int(amount), Path(path))
for each in devices:
    render(Path(path), each)
os._exit(0)  # The bpy module can crash as it frees a scene.
