"""A row of smooth balls under a grey sky, one for each shader whose meaning differs between Cycles
and glTF, and Cycles' render of them."""

import bpy

import kit

GOLD, GREY = (0.9, 0.6, 0.2), (0.5, 0.5, 0.5)
BALLS = {
    "plastic": ("BsdfPrincipled", {"Base Color": (0.02, 0.02, 0.02), "IOR": 2, "Roughness": 0.3}, {}),
    "dark_mirror": ("BsdfGlossy", {"Color": (0.05, 0.05, 0.05), "Roughness": 0.2}, {}),
    "single_scattering": ("BsdfGlossy", {"Color": GOLD, "Roughness": 0.7}, {"distribution": "GGX"}),
    "glass": ("BsdfGlass", {"Color": GREY, "Roughness": 0}, {}),
    "refraction": ("BsdfRefraction", {"Color": GREY, "Roughness": 0}, {}),
    "principled_glass": ("BsdfPrincipled", {"Base Color": GREY, "Transmission": 1, "Roughness": 0}, {}),
}
if bpy.app.version >= (4, 3):
    BALLS["metallic"] = ("BsdfMetallic", {"Base Color": GOLD, "Edge Tint": (1, 1, 1), "Roughness": 0.3}, {})

scene = kit.chart(BALLS)
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": GREY}))
for number, (name, (kind, inputs, properties)) in enumerate(BALLS.items()):
    surface = kit.material(name, lambda nodes: nodes(kind, inputs, **properties))
    kit.shape("uv_sphere", surface, (4 * number, 0, 0))
    bpy.ops.object.shade_smooth()
kit.finish(names=list(BALLS))
