"""A room with glazed windows, a sun, a sky and an area light.

Its arguments are a key of GLAZING, and Cycles' samples.
"""

import math

import bpy

import kit


def glass_without_shadow(nodes):
    """As architects have it, so that Cycles lets the sun in."""
    return nodes("MixShader", {0: nodes("LightPath").outputs["Is Shadow Ray"],
                               1: nodes("BsdfGlass", {"Roughness": 0}), 2: nodes("BsdfTransparent")})


def glass_for_the_camera(nodes):
    return nodes("MixShader", {0: nodes("LightPath").outputs["Is Camera Ray"],
                               1: nodes("BsdfTransparent"), 2: nodes("BsdfGlass", {"Roughness": 0})})


GLAZING = {
    "camera": glass_for_the_camera,
    "shadowless": glass_without_shadow,
    "glass": lambda nodes: nodes("BsdfGlass", {"Roughness": 0}),
    "principled": lambda nodes: nodes("BsdfPrincipled",
                                      {"Base Color": (1, 1, 1), "Transmission": 1, "Roughness": 0}),
}


def block(surface, x, y, z):
    """Each of x, y and z is a range."""
    kit.shape("cube", surface, [sum(span) / 2 for span in (x, y, z)], [(b - a) / 2 for a, b in (x, y, z)])


def build_room(glass):
    plaster = kit.simple("plaster", "BsdfDiffuse", Color=(0.75, 0.72, 0.68))
    block(kit.simple("boards", "BsdfPrincipled", Base_Color=(0.4, 0.22, 0.1), Roughness=0.4),
          (-3.2, 3.2), (-3.2, 3.2), (-0.2, 0))
    block(plaster, (-3.2, 3.2), (-3.2, 3.2), (3, 3.2))
    block(kit.simple("paint", "BsdfDiffuse", Color=(0.2, 0.4, 0.5)), (-3.2, -3), (-3, 3), (0, 3))
    block(plaster, (3, 3.2), (-3, 3), (0, 3))
    block(plaster, (-3.2, 3.2), (-3.2, -3), (0, 3))
    for heights in (0, 0.8), (2.6, 3):
        block(plaster, (-3.2, 3.2), (3, 3.2), heights)
    for pier in (-3.2, -2.2), (-0.4, 0.4), (2.2, 3.2):
        block(plaster, pier, (3, 3.2), (0.8, 2.6))
    for window in (-2.25, -0.35), (0.35, 2.25):
        block(glass, window, (3.1, 3.11), (0.75, 2.65))


def furnish():
    block(kit.simple("table", "BsdfPrincipled", Base_Color=(0.6, 0.1, 0.08)), (-1.8, -0.4), (0.2, 1.2),
          (0, 0.7))
    for surface, location in ((kit.simple("brass", "BsdfGlossy", Color=(0.9, 0.7, 0.3), Roughness=0.3),
                               (1, 1, 0.4)),
                              (kit.simple("globe", "Emission", Color=(1, 0.6, 0.3), Strength=3),
                               (-1.1, 0.7, 1.1))):
        kit.shape("uv_sphere", surface, location, radius=0.4)
        bpy.ops.object.shade_smooth()


SKY = "SINGLE_SCATTERING" if bpy.app.version >= (5, 0) else "NISHITA"

scene = kit.empty_scene(96, 54)
scene.cycles.max_bounces = scene.cycles.diffuse_bounces = scene.cycles.glossy_bounces = 8
build_room(kit.material("glazing", GLAZING[kit.ARGUMENTS[0]]))
furnish()
kit.shape("plane", kit.simple("lawn", "BsdfDiffuse", Color=(0.1, 0.2, 0.05)), (0, 0, -0.3), size=200)
kit.shade(scene.world, lambda nodes: nodes("Background", {
    "Strength": 0.15, "Color": nodes("TexSky", sky_type=SKY, sun_disc=False, sun_elevation=0.6)}))
kit.light("SUN", (3, 8, 6), (0, 0, 0), energy=4, angle=math.radians(2), color=(1, 0.95, 0.85))
kit.light("AREA", (0, -0.5, 2.9), (0, -0.5, 0), energy=60, shape="RECTANGLE", size=1.5, size_y=0.8)
kit.camera("view", (2.2, -2.7, 1.5), (-0.8, 3, 1.5), lens=20, shift_y=-0.05)
scene.cycles.samples = int(kit.ARGUMENTS[1])
kit.finish()
