"""Surfaces that are in the very same place, which shadow each other in Cycles."""

import bpy

import cases
import kit

PLACE, SCALE = (0.125, 0.25, -0.125), (1.125, 0.875, 0.75)


def stage():
    scene = kit.empty_scene(32, 24)
    kit.assign(scene.cycles, {"samples": 192, "max_bounces": 3, "sample_clamp_indirect": 0})
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (0.4, 0.4, 0.4)}))
    kit.camera("view", (1.5, -4, 2), (0, 0, 0), lens=42)
    kit.light("SUN", (3, -2, 2), (0, 0, 0), energy=2, angle=0)


def matt(colour=(0.7, 0.7, 0.7)):
    return kit.simple("matt", "BsdfDiffuse", Color=colour)


def pair(kind, first=matt, second=None, offset=(0, 0, 0), linked=False, **options):
    def build():
        stage()
        one = kit.shape(kind, first(), PLACE, SCALE, **options)
        one.name = "first"
        other = kit.assign(one.copy(), {"name": "second", "data": one.data if linked else one.data.copy()})
        other.location = [a + b for a, b in zip(one.location, offset)]
        bpy.context.scene.collection.objects.link(other)
        if second:
            other.data.materials[0] = second()
    return build


def in_one_mesh():
    stage()
    member = kit.shape("cube", matt(), PLACE, SCALE)
    kit.assign(member.modifiers.new("again", "ARRAY"), {"relative_offset_displace": (0.3, 0, 0)})


def fog_on_a_floor():
    stage()
    fog = kit.material("fog", lambda nodes: nodes("BsdfTransparent"))
    nodes = kit.Nodes(fog.node_tree)
    kit.feed(nodes.tree, nodes.tree.get_output_node("CYCLES").inputs["Volume"], nodes("VolumeScatter"))
    kit.shape("cube", fog, (0, 0, 1)).name = "first"
    kit.shape("plane", matt(), (0, 0, 0), size=8).name = "second"


def glass():
    return kit.simple("glass", "BsdfGlass", Roughness=0.1)


def glow():
    return kit.material("glow", lambda nodes: nodes("BsdfPrincipled", {"Emission": (1, 1, 1),
                                                                       "Emission Strength": 1}))


def red():
    return matt((0.8, 0.1, 0.1))


cases.finish({
    "twice": pair("cube"),
    "flush": pair("cube", second=red, offset=(0.7, 0, 0)),
    "just proud": pair("cube", offset=(0.7, -1e-5, 1e-5)),
    "in one mesh": in_one_mesh,
    "balls": pair("ico_sphere", subdivisions=5),
    "glass": pair("cube", glass),
    "glow": pair("cube", glow),
}, {
    "tilted": pair("cube", rotation=(0.3, 0.2, 0.5)),
    "linked": pair("ico_sphere", subdivisions=5, linked=True),
    "fog": fog_on_a_floor,
})
