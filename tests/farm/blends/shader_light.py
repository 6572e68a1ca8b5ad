"""A row of floors under a sun, over each of which a graph does something to the light, and Cycles' render."""

import bpy

import kit

GOLD, TEAL = (0.9, 0.6, 0.2), (0.1, 0.5, 0.6)
SLANT = 0.6  # The sun shines along +X, by this much for each unit that it comes down.


def diffuse(nodes, colour=(0.8, 0.8, 0.8), **inputs):
    return nodes("BsdfDiffuse", {"Color": colour, **inputs})


def path(nodes, output):
    return nodes("LightPath").outputs[output]


def veil(build):
    """It hangs over the floor, and the camera looks through it at its own shadow."""
    return lambda x: kit.shape("plane", kit.material("veil", build), (x - 0.4, 0, 0.7), size=1.5)


def sign(build):
    """It stands on the floor, edge on to the camera."""
    return lambda x: kit.shape("plane", kit.material("sign", build), (x, 0, 0.6), size=1,
                               rotation=(1.5708, 0, 0))


def ball(build):
    def add(x):
        kit.shape("uv_sphere", kit.material("ball", build), (x, 0, 0.9), radius=0.9, segments=10,
                  ring_count=6).data.shade_smooth()

    return add


def steps(build):
    """Two boxes of one mesh, and a third that is another object."""
    def add(x):
        material = kit.material("steps", build)
        boxes = [kit.shape("cube", material, (x + along, across, 0.1 + size), (size, size, size))
                 for along, across, size in ((0.2, 0.75, 0.25), (0.6, 0, 0.45), (-0.4, 0, 0.3))]
        boxes[1].select_set(True)
        bpy.ops.object.join()

    return add


def occlusion(**options):
    return steps(lambda nodes: diffuse(nodes, nodes("AmbientOcclusion", {"Distance": 0.8}, **options)))


def glow_by(output):
    return sign(lambda nodes: nodes("Emission", {"Color": TEAL, "Strength": path(nodes, output)}))


def opaque_to_shadows(x):
    veil(lambda nodes: nodes("BsdfTransparent"))(x).active_material.use_transparent_shadow = False


CASES = {
    "tinted veil": veil(lambda nodes: nodes("BsdfTransparent", {"Color": GOLD})),
    "alpha by place": veil(lambda nodes: nodes("BsdfPrincipled", {
        "Base Color": TEAL, "Alpha": nodes("TexCoord").outputs["UV"]})),
    "no shadow": veil(lambda nodes: nodes("MixShader", {
        0: path(nodes, "Is Shadow Ray"), 1: diffuse(nodes, TEAL), 2: nodes("BsdfTransparent")})),
    "unseen": veil(lambda nodes: nodes("MixShader", {
        0: path(nodes, "Is Camera Ray"), 1: diffuse(nodes, TEAL), 2: nodes("BsdfTransparent")})),
    "opaque to shadows": opaque_to_shadows,
    "half a holdout": veil(lambda nodes: nodes("MixShader", {1: nodes("Holdout"), 2: diffuse(nodes, GOLD)})),
    "even glow": sign(lambda nodes: nodes("Emission", {"Color": GOLD, "Strength": 8})),
    "glow by place": sign(lambda nodes: nodes("Emission", {"Color": nodes("TexCoord").outputs["UV"], 1: 12})),
    "glow from behind": sign(lambda nodes: nodes("MixShader", {
        0: nodes("NewGeometry").outputs["Backfacing"], 2: nodes("Emission", {"Strength": 8})})),
    "glow under a coat": sign(lambda nodes: nodes("BsdfPrincipled", {
        "Emission": GOLD, "Emission Strength": 8, "Coat Weight": 1, "Coat Tint": TEAL, "Alpha": 0.8})),
    "glow by depth": glow_by("Ray Depth"),
    "glow by length": glow_by("Ray Length"),
    "only for diffuse rays": veil(lambda nodes: nodes("BsdfTranslucent", {0: path(nodes, "Is Diffuse Ray")})),
    "coarse ball": ball(diffuse),
    "occlusion": occlusion(),
    "own occlusion": occlusion(only_local=True),
    "occlusion inside": occlusion(inside=True),
    "bevel": steps(lambda nodes: diffuse(nodes, Normal=nodes("Bevel", {"Radius": 0.3}, samples=8))),
}
for name in "Is Diffuse Ray", "Is Glossy Ray", "Is Singular Ray", "Is Reflection Ray", "Glossy Depth":
    def mirror_and_witness(x, name=name):
        """The camera sees a mirror, and in that a card which tells what kind of ray came.

        The floor is black: what such a card gave it would depend on how each renderer samples its lights.
        """
        bpy.context.object.active_material = kit.simple("black", "BsdfDiffuse", Color=(0, 0, 0))
        kit.shape("plane", kit.simple("mirror", "BsdfGlossy", Roughness=0), (x, 0.5, 0.6), size=0.9,
                  rotation=(0.7854, 0, 0))
        glow_by(name)(x).location.y = -0.5

    CASES[name] = mirror_and_witness
for name in "Is Transmission Ray", "Transmission Depth", "Transparent Depth":
    def panes_and_witness(x, name=name):
        kit.shape("plane", kit.simple("clear", "BsdfTransparent"), (x, 0, 0.3))
        kit.shape("plane", kit.simple("glass", "BsdfRefraction"), (x, 0, 0.2))
        glow_by(name)(x).rotation_euler.x = 0
        bpy.context.object.location.z = 0.1

    CASES[name] = panes_and_witness

scene = kit.chart(CASES)
kit.assign(scene.cycles, {"samples": 512, "max_bounces": 2, "sample_clamp_indirect": 0})
scene.render.film_transparent = True
kit.shade(scene.world, lambda nodes: nodes("Background", {"Strength": 0}))
kit.light("SUN", (-SLANT, 0, 1), (0, 0, 0), energy=2, angle=0)
floor = kit.material("floor", diffuse)
for number, build in enumerate(CASES.values()):
    kit.shape("plane", floor, (4 * number, 0, 0))
    build(4 * number)
kit.export([scene.frame_current])
kit.finish(names=list(CASES))
