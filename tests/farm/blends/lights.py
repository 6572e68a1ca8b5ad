"""Every kind of light over its own patch of a white floor, and Cycles' render of them through a shifted lens
that is out of focus. With the argument "all", also a spot, and a world that is a graph."""

import math

import bpy

import kit

LIGHTS = [
    ("POINT", {"energy": 40, "shadow_soft_size": 0, "color": (1, 0.5, 0.2)}),
    ("AREA", {"energy": 15, "size": 0.5, "color": (0.3, 0.6, 1)}),
    ("AREA", {"energy": 15, "shape": "ELLIPSE", "size": 1.5, "size_y": 0.3}),
    ("AREA", {"energy": 15, "shape": "RECTANGLE", "size": 0.2, "size_y": 1}),
    ("AREA", {"energy": 15, "shape": "DISK", "size": 0.7}),
]
if bpy.app.version >= (4, 5):
    LIGHTS[0][1].update(exposure=-1, use_temperature=True, temperature=3000)
    LIGHTS[1][1].update(energy=60, normalize=False)

scene = kit.empty_scene(96, 54)
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (0.2, 0.1, 0.3), "Strength": 0.5}))
if kit.ARGUMENTS == ["all"]:
    LIGHTS[3:] = [
        ("POINT", {"energy": 40, "shadow_soft_size": 0.2}),
        ("SPOT", {"energy": 60, "shadow_soft_size": 0, "spot_size": math.radians(90), "spot_blend": 0.3})]
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": nodes(
        "VectorMath", {0: nodes("TexCoord"), 1: (0.2, 0.1, 0.3), 2: (0.2, 0.1, 0.3)},
        operation="MULTIPLY_ADD")}))
kit.shape("plane", kit.simple("floor", "BsdfDiffuse", Color=(0.8, 0.8, 0.8)), (0, 0, 0), (9, 3, 1))
for number, (kind, properties) in enumerate(LIGHTS):
    lamp = kit.light(kind, (3 * number - 6, -1, 1), (3 * number - 6, -1, 0), **properties)
    lamp.scale = (1.5, 0.8, 1) if kind == "AREA" else (1, 1, 1)
kit.light("SUN", (-3, 0, 3), (0, 0, 0), energy=0.5, angle=0.3)
lens = kit.camera("view", (1, -12, 7), (0, 0, 0), lens=24, sensor_width=30, shift_x=0.04, shift_y=0.06).data
kit.assign(lens.dof, {"use_dof": True, "focus_distance": 3, "aperture_fstop": 0.1})
kit.finish()
