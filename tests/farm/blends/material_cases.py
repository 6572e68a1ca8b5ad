"""A row of floors under a clamp, and Cycles' render. Beside it goes a file with an image that is too wide."""

from pathlib import Path

import bpy

import kit


def sign(sampling):
    def add(x):
        material = kit.simple("sign", "Emission", Strength=40)
        material.cycles.emission_sampling = sampling
        kit.shape("plane", material, (x, 0, 0.4), size=0.6, rotation=(1.5708, 0, 0))

    return add


def coloured(name, kind):
    def add(x):
        material = kit.material(name, lambda nodes: nodes(kind, {"Color": nodes("TexCoord").outputs["UV"]}))
        kit.shape("plane", material, (x, 0, 0.1))

    return add


def smoke_as_surface(x):
    kit.shape("plane", kit.simple("smoke", "VolumeScatter"), (x, 0, 0.1))


def surface_as_volume(x):
    material = kit.simple("hollow", "BsdfPrincipled", Emission=(1, 0, 0), Emission_Strength=2)
    tree = material.node_tree
    output = tree.get_output_node("CYCLES")
    kit.feed(tree, output.inputs["Volume"], output.inputs["Surface"].links[0].from_socket)
    tree.links.remove(output.inputs["Surface"].links[0])
    kit.shape("cube", material, (x, 0, 1.1))
    kit.shape("plane", kit.simple("witness", "Emission", Color=(0, 0.1, 0)), (x, 0, 0.05), size=1)


def twin_lamps(x):
    """The camera sees them in a mirror."""
    kit.shape("plane", kit.simple("mirror", "BsdfGlossy", Roughness=0), (x, 0, 0.1))
    for _ in range(2):
        kit.light("AREA", (x, 0, 0.2), (x, 0, 0), energy=0.5, size=1)


def outputs(*targets):
    """Each has a colour of its own, and the first is the active one."""
    def add(x):
        material = kit.simple("outputs", "BsdfDiffuse")
        nodes = kit.Nodes(material.node_tree)
        nodes.tree.nodes.clear()
        for target, colour in zip(targets, ((1, 0, 0), (0, 1, 0), (0, 0, 1))):
            nodes("OutputMaterial", {0: nodes("BsdfDiffuse", {0: colour})}, target=target)
        kit.shape("plane", material, (x, 0, 0.1))

    return add


CASES = {"sampled": sign("AUTO"), "not sampled": sign("NONE"), "smoke": smoke_as_surface,
         "fibres": coloured("fibres", "BsdfHair"), "matt": coloured("matt", "BsdfDiffuse"),
         "hollow": surface_as_volume, "twin lamps": twin_lamps,
         "three outputs": outputs("ALL", "EEVEE", "CYCLES"), "one for Cycles": outputs("CYCLES"),
         "one for EEVEE first": outputs("EEVEE", "ALL"), "two for all": outputs("ALL", "ALL")}

scene = kit.empty_scene(8, 8)
kit.overhead_camera(0, 0, 2)
banner = bpy.data.images.new("banner", 40000, 1)
kit.shape("plane", kit.material("banner", lambda nodes: nodes("TexImage", image=banner)), (0, 0, 0))
bpy.ops.wm.save_as_mainfile(filepath=str(Path(kit.OUTPUT).with_name("wide.blend")))

scene = kit.chart(CASES)
kit.assign(scene.cycles, {"samples": 1024, "max_bounces": 0, "sample_clamp_direct": 2})
kit.shade(scene.world, lambda nodes: nodes("BsdfTransparent"))
kit.light("SUN", (0, 0, 1), (0, 0, 0), energy=0.5, angle=0)
floor = kit.simple("floor", "BsdfDiffuse")
for number, build in enumerate(CASES.values()):
    kit.shape("plane", floor, (4 * number, 0, 0))
    build(4 * number)
kit.export([scene.frame_current])
kit.finish(names=list(CASES))
