"""Many small scenes with volumes. Each is exported beside the file under its name, with Cycles' render.
Arguments name the only ones to make."""

import json
from pathlib import Path

import bpy

import kit
from sheaf.blender.export.film import read_sampling

FILE = Path(kit.OUTPUT)
CASES = {}
RED, TEAL = (0.9, 0.4, 0.2), (0.2, 0.7, 0.8)


def case(build):
    CASES[build.__name__] = build


def fill(owner, build):
    owner.use_nodes = True
    tree = owner.node_tree
    kit.feed(tree, tree.get_output_node("CYCLES").inputs["Volume"], build(kit.Nodes(tree)))
    return owner


def medium(build, surface=None):
    material = fill(kit.material("medium", surface or (lambda nodes: nodes("BsdfDiffuse"))), build)
    if not surface:
        tree = material.node_tree
        tree.links.remove(tree.get_output_node("CYCLES").inputs["Surface"].links[0])
    return material


def node(kind, phase=None, **inputs):
    return lambda nodes: nodes(kind, {name.replace("_", " "): value for name, value in inputs.items()},
                               **({"phase": phase} if phase else {}))


def cube(material, location=(0, 0, 1.3), scale=(1.6, 1.2, 1.2)):
    return kit.shape("cube", material, location, scale)


def stage(sky=0.0, floor=True, samples=256, **cycles):
    scene = kit.empty_scene(16, 12)
    kit.assign(scene.cycles, {"samples": samples, "sample_clamp_indirect": 0, "max_bounces": 4,
                              "light_sampling_threshold": 0, **cycles})
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (sky, sky, sky)}))
    if floor:
        kit.shape("plane", kit.simple("floor", "BsdfDiffuse", Color=(0.4, 0.4, 0.4)), (0, 0, 0), (6, 6, 1))
    kit.camera("view", (0.3, -6, 2.5), (0, 0, 1.2), lens=45)
    return scene


def sun():
    return kit.light("SUN", (2, 1, 3), (0, 0, 0), energy=3, angle=0.3)


@case
def absorption():
    stage(0.5, samples=64)
    sun()
    cube(medium(node("VolumeAbsorption", Color=TEAL, Density=0.8)))


@case
def lamp_within():
    stage()
    kit.light("POINT", (0.4, 0.2, 1.4), (0, 0, 0), energy=60, shadow_soft_size=0.2)
    cube(medium(node("VolumeScatter", Color=RED, Density=0.7, Anisotropy=0.4)))


@case
def many_bounces():
    stage(0.2, volume_bounces=3, transmission_bounces=0, glossy_bounces=0)
    sun()
    cube(medium(node("VolumePrincipled", Color=RED, Density=2, Absorption_Color=TEAL, Anisotropy=-0.3)))


@case
def beams_round_the_camera():
    stage(samples=512)
    kit.light("SPOT", (-2, 0, 3), (1, 0, 0), energy=400, spot_size=0.7, color=RED)
    kit.light("AREA", (2, 1, 2), (0, 0, 1), energy=30, spread=1.2).visible_camera = True
    kit.shape("cube", kit.simple("glow", "Emission", Color=TEAL, Strength=4), (-1, 1, 1), (0.3, 0.3, 0.3))
    cube(medium(node("VolumePrincipled", Density=0.15)), (0, 0, 0), (8, 8, 8))


@case
def clamped_after_the_fog():
    stage(samples=16, sample_clamp_direct=0.3)
    kit.light("SUN", (2, 1, 3), (0, 0, 0), energy=30, angle=0)
    cube(medium(node("VolumeAbsorption", Color=(0.5, 0.5, 0.5))), (0, 0, 9), (20, 20, 1))


@case
def world_fog():
    scene = stage(1, volume_bounces=1)
    sun()
    kit.light("POINT", (0, 0, 2), (0, 0, 0), energy=200)
    fill(scene.world, node("VolumeScatter", Color=(0.8, 0.5, 0), Density=0.05))
    scene.camera.data.clip_end = 20


@case
def beyond_the_far_clip():
    stage(1, samples=64).camera.data.clip_end = 6
    cube(medium(node("VolumeAbsorption", Color=RED)))


@case
def nested_and_overlapping():
    stage(0.3, volume_bounces=1)
    sun()
    cube(medium(node("VolumeScatter", Density=0.3, Anisotropy=0.6)))
    cube(medium(node("VolumeAbsorption", Color=RED, Density=2)), (0, 0, 1.2), (0.6, 0.6, 0.6))
    cube(medium(node("VolumeScatter", Color=TEAL, Anisotropy=-0.5)), (1.2, 0.1, 1.5), (-0.9, 0.8, 0.7))


@case
def within_surfaces():
    stage(0.6, max_bounces=8)
    sun()
    cube(medium(node("VolumeAbsorption", Color=RED, Density=2), node("BsdfGlass", Roughness=0)),
         (-1.1, 0, 1.2), (0.9, 0.9, 0.9))
    cube(medium(node("VolumeScatter", Color=TEAL), node("BsdfTransparent", Color=(0.8, 0.8, 0.6))),
         (1.1, 0, 1.2), (0.9, 0.9, 0.9))


@case
def glow_and_blackbody():
    stage()
    cube(medium(lambda nodes: nodes("AddShader", {
        0: node("Emission", Color=TEAL, Strength=0.3)(nodes),
        1: node("VolumePrincipled", Density=0.5, Emission_Strength=0.2, Emission_Color=RED)(nodes)})),
        (-1.1, 0, 1.2), (0.9, 0.9, 0.9))
    cube(medium(node("VolumePrincipled", Blackbody_Intensity=0.7, Temperature=2400, Blackbody_Tint=TEAL)),
         (1.1, 0, 1.2), (0.9, 0.9, 0.9))


@case
def phase_functions():
    stage(samples=512)
    sun()
    cube(medium(node("VolumeScatter", "RAYLEIGH", Color=TEAL)), (-1.1, 0, 1.2), (0.9, 0.9, 0.9))
    cube(medium(lambda nodes: nodes("MixShader", {
        0: 0.4, 1: node("VolumeScatter", "DRAINE", Color=RED, Anisotropy=0.3, Alpha=3)(nodes),
        2: node("VolumeCoefficients", Absorption_Coefficients=RED, Scatter_Coefficients=TEAL, Anisotropy=-0.4,
                Emission_Coefficients=(0, 0.1, 0))(nodes)})), (1.1, 0, 1.2), (0.9, 0.9, 0.9))


def clumps(nodes, peak):
    noise = nodes("TexNoise", {"Scale": 3, "Detail": 0})
    return nodes("MapRange", {0: noise, 1: 0.45, 2: 0.7, 4: peak})


@case
def patterned():
    stage(0.1, samples=512, volume_bounces=1)
    kit.light("POINT", (0.4, -0.6, 1.4), (0, 0, 0), energy=60, shadow_soft_size=0.2)
    cube(medium(lambda nodes: node("VolumePrincipled", Color=RED, Density=clumps(nodes, 4))(nodes)))
    cube(medium(node("VolumeScatter", Density=0.05)), (0, 0, 0), (8, 8, 8))


@case
def patterned_glow():
    stage(floor=False, samples=1024)
    cube(medium(lambda nodes: node("Emission", Color=TEAL, Strength=clumps(nodes, 2))(nodes)))


@case
def hidden_from_rays():
    scene = stage(0.3)
    sun()
    kit.light("POINT", (0, -2, 2), (0, 0, 0), energy=100).visible_volume_scatter = False
    scene.world.cycles_visibility.scatter = False
    cube(medium(node("VolumeScatter", Color=TEAL)), (-1.1, 0, 1.2), (0.9, 0.9, 0.9)).visible_shadow = False
    cube(medium(node("VolumeScatter", Color=RED)), (1.1, 0, 1.2), (0.9, 0.9, 0.9)).visible_camera = False
    kit.shape("plane", kit.simple("glow", "Emission", Strength=2), (0, 0, 3.5)).visible_volume_scatter = False


@case
def on_a_transparent_film():
    stage(0.3, floor=False, samples=1024).render.film_transparent = True
    sun()
    cube(medium(node("VolumePrincipled", Color=RED, Density=0.6)))


def beyond_sheaf():
    """One scene with each thing that must go to Cycles. Gives the findings."""
    scene = stage()
    fill(scene.world, lambda nodes: node("VolumeScatter", Density=clumps(nodes, 1))(nodes))
    cube(medium(node("VolumeScatter", "MIE"))).is_holdout = True
    cube(medium(lambda nodes: node("Emission", Strength=nodes("LightPath").outputs["Ray Depth"])(nodes)),
         (0.3, -5, 2.5), (1, 0.9, 1))
    lit = sun().light_linking.receiver_collection = bpy.data.collections.new("lit")
    lit.objects.link(bpy.data.objects["Plane"])
    for size in range(2, 8):
        cube(medium(node("VolumeScatter")), (0, 0, 1.3), (size / 10,) * 3)
    return kit.survey([1])["findings"]


def make(name):
    CASES[name]()
    scene = bpy.context.scene
    kit.OUTPUT = str(FILE.with_name(f"{name}.blend"))
    found = kit.survey([1])
    kit.export([1])
    kit.assign(scene.render.image_settings,
               {"file_format": "OPEN_EXR", "color_mode": "RGBA", "color_depth": "32"})
    scene.render.filepath = str(FILE.with_name(f"{name}.exr"))
    bpy.ops.render.render(write_still=True)
    options = {**read_sampling(scene), "samples": scene.cycles.samples}
    words = [word for option, value in options.items() for word in (f"--{option}", value)]
    return {**found, "options": words + ["--transparent"] * scene.render.film_transparent}


# The fog of a world matches too, but `auto` leaves it to Cycles: see docs/volumes.md.
made = {name: make(name) for name in kit.ARGUMENTS or CASES}
FILE.with_suffix(".json").write_text(json.dumps({
    "beyond": beyond_sheaf(),
    "options": {name: notes["options"] for name, notes in made.items()},
    **{key: [item for name, notes in made.items() if name != "world_fog" for item in notes[key]]
       for key in ("findings", "rows")}}))
