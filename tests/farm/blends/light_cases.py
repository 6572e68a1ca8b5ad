"""Many small scenes of one light each. Beside the file go each one's export and Cycles' render of it.

The arguments, if any, name the cases that are wanted.
"""

import json
import math
from pathlib import Path

import bpy
import numpy as np

import kit

PROFILE = """IESNA:LM-63-2002
TILT=NONE
1 -1 2 5 3 1 2 0 0 0
0.9 1 40
0 30 60 90 180
0 45 90
10 9 4 1 0  10 6 5 2 1  10 3 1 3 2
"""


def stage(with_pane=False):
    """Strips of a matt, a glossy and a mirror floor, a block, and perhaps a pane of frosted glass."""
    scene = kit.empty_scene(32, 24)
    kit.assign(scene.cycles, {"samples": 256, "max_bounces": 0, "sample_clamp_indirect": 0})
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Strength": 0}))
    matt = kit.simple("matt", "BsdfDiffuse", Color=(0.8, 0.8, 0.8))
    kit.shape("plane", matt, (-2.5, 0, 0), (2, 4, 1))
    kit.shape("plane", kit.simple("glossy", "BsdfGlossy", Roughness=0.4), (0, 0, 0), (0.5, 4, 1))
    kit.shape("plane", kit.simple("mirror", "BsdfGlossy", Roughness=0), (2.5, 0, 0), (2, 4, 1))
    kit.shape("cube", matt, (-1.2, 0, 0.3), (0.2, 0.2, 0.3))
    if with_pane:
        kit.shape("plane", kit.simple("frost", "BsdfRefraction", Roughness=0.6), (-0.6, -1.5, 0.4),
                  (0.4, 0.4, 1), rotation=(math.pi / 2, 0, 0))
    kit.camera("view", (0, -5, 2.5), (0, 0, 0.3), lens=35)


def lamp(kind, location=(0.6, 1, 1.2), scale=(1, 1, 1), cycles=(), rays=(), shader=None, **properties):
    def build():
        stage(with_pane=bool(rays))
        member = kit.light(kind, location, (-0.8, -0.5, 0), **{"energy": 60, **properties})
        kit.assign(member, {"scale": scale, **{f"visible_{ray}": seen for ray, seen in dict(rays).items()}})
        kit.assign(member.data.cycles, dict(cycles))
        if shader:
            kit.shade(member.data, shader)
    return build


def sun(**properties):
    return lamp("SUN", (0.6, 4, 2.2), **{"energy": 2, "angle": 0.4, **properties})


def area(**properties):
    return lamp("AREA", **{"size": 0.8, "energy": 20, **properties})


def bounced(limit):
    """The lamp shines on a ceiling, which alone lights the floor."""
    def build():
        lamp("SPOT", cycles={"max_bounces": limit}, shadow_soft_size=0, spot_size=2)()
        bpy.data.objects["spot"].rotation_euler = (math.pi, 0, 0)
        kit.shape("plane", bpy.data.materials["matt"], (0, 0, 3), (9, 9, 1))
        bpy.context.scene.cycles.max_bounces = 1
    return build


def crowd():
    """Lamps that overlap and lie behind each other, with and without graphs."""
    stage()
    for number in range(6):
        member = kit.light("POINT", (0.6 + number * 0.15, 1 + number * 0.2, 1 + number % 2 * 0.2),
                           (0, 0, 0), energy=10, shadow_soft_size=0.4)
        if number % 3:
            kit.shade(member.data, emits("NewGeometry", "Parametric"))


def emits(kind, output):
    return lambda nodes: nodes("Emission", {"Strength": 2, "Color": nodes(kind).outputs[output]})


def checks(kind, output, offset=0):
    return lambda nodes: nodes("Emission", {"Color": nodes("TexChecker", {
        "Vector": nodes("VectorMath", {0: nodes(kind).outputs[output], 1: (offset,) * 3}), "Scale": 2.3,
        "Color1": (1, 0.5, 0.4), "Color2": (0.5, 0.8, 1)})})


def profiled(nodes):
    text = bpy.data.texts.new("profile")
    text.write(PROFILE)
    return nodes("Emission", {"Strength": nodes("TexIES", {"Strength": 1.5}, ies=text)})


def surroundings(nodes, **properties):
    image = bpy.data.images.new("surroundings", 16, 8, float_buffer=True)
    image.pixels = np.random.default_rng(1).uniform((1, 1, 1, 1), (2, 2, 2, 1), (8, 16, 4)).flatten()
    return nodes("TexEnvironment", image=image, **properties)


def turned(nodes):
    texture = surroundings(nodes)
    texture.texture_mapping.rotation = (0.2, 0, 1)
    return texture


def lit_by(shader, **rays):
    def build():
        stage(with_pane=True)
        kit.assign(kit.shade(bpy.context.scene.world, shader).cycles_visibility, rays)
    return build


def backdrop(nodes):
    return nodes("MixShader", {0: nodes("LightPath").outputs["Is Camera Ray"],
                               1: nodes("Background", {"Color": surroundings(nodes), "Strength": 0.5}),
                               2: nodes("Background", {"Color": (0.1, 0.7, 0.2)})})


def seen(colour, target=(-1, 0.2, 0.6), lens=20):
    """The world alone, at the centres of the pixels."""
    def build():
        scene = kit.empty_scene(32, 24)
        kit.assign(scene.cycles, {"samples": 1, "pixel_filter_type": "GAUSSIAN", "filter_width": 0.01})
        kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": colour(nodes), "Strength": 0.7}))
        scene.world.cycles.sampling_method = "NONE"
        kit.camera("view", (3, 1, 2), np.add((3, 1, 2), target), lens=lens)
    return build


def coordinates(kind, output, anchored=False):
    def colour(nodes):
        node = nodes(kind)
        if anchored:
            node.object = kit.place(None, "anchor", (0.3, -0.2, 0.1), (1, 1, 1))
        return nodes("VectorMath", {0: node.outputs[output], 1: (2, 2, 2)})
    return seen(colour)


def sky(model, **properties):
    return lambda nodes: nodes("TexSky", sky_type=model, **properties)


def sunlit(rotation):
    colour = sky(SCATTERING[-1], sun_elevation=0.6, sun_rotation=rotation)
    return lit_by(lambda nodes: nodes("Background", {"Strength": 0.05, "Color": colour(nodes)}))


def rising_sun():
    lit_by(sky(SCATTERING[0]))()
    node = bpy.context.scene.world.node_tree.nodes["Sky Texture"]
    node.driver_add("sun_elevation").driver.expression = "frame / 10"
    bpy.context.scene.frame_set(1)


SCATTERING = ["NISHITA"] if bpy.app.version < (5, 0) else ["SINGLE_SCATTERING", "MULTIPLE_SCATTERING"]
LOW_SUN = {"sun_elevation": 0.1, "sun_rotation": 0.5, "sun_size": 0.08, "sun_intensity": 0.3}
TO_LOW_SUN = (math.sin(0.5), math.cos(0.5), math.tan(0.1))
SPOT = {"spot_size": 1.5, "spot_blend": 0.4, "shadow_soft_size": 0.3}

CASES = {
    "point": lamp("POINT", shadow_soft_size=0, color=(1, 0.5, 0.2)),
    "soft point": lamp("POINT", shadow_soft_size=0.6, scale=(2, 1, 3)),
    "sphere": lamp("POINT", shadow_soft_size=0.6, use_soft_falloff=False),
    "sphere through the floor": lamp("POINT", (-1, 1, 0.4), shadow_soft_size=1.2, use_soft_falloff=False),
    "spot": lamp("SPOT", spot_size=1.2, spot_blend=0, shadow_soft_size=0),
    "stretched spot": lamp("SPOT", scale=(0.5, 2, 1.2), **SPOT),
    "sphere spot": lamp("SPOT", use_soft_falloff=False, **{**SPOT, "spot_size": 2.8, "spot_blend": 1}),
    "rectangle": area(shape="RECTANGLE", size_y=0.4, scale=(-1.5, 2, 1)),
    "ellipse with spread": area(shape="ELLIPSE", size_y=1.2, spread=1.7),
    "narrow square": area(spread=0.15),
    "narrow disk": area(shape="DISK", spread=0.3),
    "sun": sun(),
    "sharp sun": sun(angle=0),
    "without MIS": area(cycles={"use_multiple_importance_sampling": False}),
    "sun without MIS": sun(cycles={"use_multiple_importance_sampling": False}),
    "without shadows": lamp("POINT", shadow_soft_size=0.1, use_shadow=False),
    "bounced": bounced(1),
    "bounced too often": bounced(0),
    "portal": area(cycles={"is_portal": True}),
    "shown to the camera": area(rays={"camera": True}),
    **{f"hidden from {ray}": area(rays={ray: False}) for ray in ("diffuse", "glossy", "transmission")},
    "crowd": crowd,
    "tinted": area(shader=lambda nodes: nodes("Emission", {"Color": (0.2, 0.5, 1), "Strength": 3})),
    "falloff": lamp("POINT", shadow_soft_size=0.2, shader=lambda nodes: nodes("Emission", {
        "Strength": nodes("LightFalloff", {"Strength": 0.5, "Smooth": 0.5}).outputs["Linear"]})),
    "spot by normal": lamp("SPOT", shader=checks("TexCoord", "Normal"), **SPOT),
    "sphere by normal": lamp("POINT", shader=checks("TexCoord", "Normal"), shadow_soft_size=0.5,
                             use_soft_falloff=False),
    "spot by uv": lamp("SPOT", shader=emits("TexCoord", "UV"), **SPOT),
    "area by parametric": area(shader=emits("NewGeometry", "Parametric"), spread=0.6),
    "area by position": area(shader=checks("NewGeometry", "Position"), spread=0.3),
    "area by object": area(shader=checks("TexCoord", "Object", 0.1), spread=0.3),
    "profile": lamp("POINT", shader=profiled, shadow_soft_size=0.1),
    "backdrop": lit_by(backdrop),
    **{f"world hidden from {ray}": lit_by(lambda nodes: nodes("Background"), **{ray: False})
       for ray in ("camera", "diffuse", "glossy", "transmission")},
    "sunlit": sunlit(-1.2),
    "sunlit from behind": sunlit(-1.2 - math.pi / 2),
    **{f"seen {word}": seen(lambda nodes, word=word: surroundings(nodes, interpolation=word))
       for word in ("Linear", "Closest", "Cubic", "Smart")},
    "seen turned": seen(turned),
    "seen in a ball": seen(lambda nodes: surroundings(nodes, projection="MIRROR_BALL"), target=(1, -2, 0)),
    **{f"seen {output}": coordinates("TexCoord", output)
       for output in ("Generated", "Normal", "UV", "Object", "Camera", "Window", "Reflection")},
    "seen from an object": coordinates("TexCoord", "Object", anchored=True),
    **{f"seen geometry {output}": coordinates("NewGeometry", output) for output in ("Position", "Incoming")},
    **{f"sky {model}": seen(sky(model, sun_direction=(0.6, 0.64, 0.48), turbidity=4))
       for model in ("PREETHAM", "HOSEK_WILKIE")},
    **{f"sky {model}": seen(sky(model, sun_rotation=2, air_density=2)) for model in SCATTERING},
    "sky within the sun": seen(sky(SCATTERING[-1], **LOW_SUN), TO_LOW_SUN, lens=600),
}

NOISY = ("crowd", "narrow disk", "area by object", "area by parametric")

# Each gives one finding, and is not rendered.
UNTRUSTED = {
    "negative": lamp("POINT", energy=-5),
    "glossy world": lit_by(emits("LightPath", "Is Glossy Ray")),
    "no profile": lamp("POINT", shader=emits("TexIES", 0)),
    "animated sky": rising_sun,
}

whole, notes = Path(kit.OUTPUT), {"findings": [], "rows": [], "sampling": {}}
for name in kit.ARGUMENTS or CASES:
    CASES[name]()
    cycles = bpy.context.scene.cycles
    cycles.samples *= 4 if name in NOISY else 1
    notes["sampling"][name] = ["--samples", cycles.samples, "--bounces", cycles.max_bounces,
                               "--filter", cycles.pixel_filter_type.lower(), "--filter-width", 0.01]
    kit.OUTPUT = str(whole.with_name(f"{name}.blend"))
    kit.export([1])
    kit.finish()
    for key, lines in json.loads(whole.with_name(f"{name}.json").read_text()).items():
        notes[key] += lines
notes["untrusted"] = {name: build() or kit.survey([1, 2])["findings"] for name, build in UNTRUSTED.items()}
whole.with_suffix(".json").write_text(json.dumps(notes))
