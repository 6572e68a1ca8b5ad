"""Light linking and shadow linking, over strips of a matt, a glossy and a mirror floor."""

import math

import bpy

import cases
import kit

INCLUDE, EXCLUDE = "INCLUDE", "EXCLUDE"


def stage():
    """Gives the three strips, and a screen that stands between them and the lights."""
    scene = kit.empty_scene(32, 24)
    kit.assign(scene.cycles, {"samples": 768, "max_bounces": 1, "sample_clamp_indirect": 0})
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Strength": 0}))
    kit.camera("view", (0, -5, 2.5), (0, 0, 0.3), lens=35)
    matt = kit.simple("matt", "BsdfDiffuse", Color=(0.8, 0.8, 0.8))
    return (kit.shape("plane", matt, (-2.5, 0, 0), (2, 4, 1)),
            kit.shape("plane", kit.simple("glossy", "BsdfGlossy", Roughness=0.4), (0, 0, 0), (0.5, 4, 1)),
            kit.shape("plane", kit.simple("mirror", "BsdfGlossy", Roughness=0), (2.5, 0, 0), (2, 4, 1)),
            kit.shape("plane", matt, (0, 0.5, 0.6), (2, 0.3, 1), rotation=(math.pi / 2, 0, 0)))


def link(emitter, setting, states):
    """`states` are by object or by collection."""
    collection = bpy.data.collections.new(setting)
    for member, state in states.items():
        if isinstance(member, bpy.types.Collection):
            collection.children.link(member)
            collection.collection_children[-1].light_linking.link_state = state
        else:
            collection.objects.link(member)
            collection.collection_objects[-1].light_linking.link_state = state
    setattr(emitter.light_linking, f"{setting}_collection", collection)
    return emitter


def group(*members):
    """A collection that is not in the scene."""
    collection = bpy.data.collections.new("group")
    for member in members:
        collection.objects.link(member)
    return collection


def area(colour):
    return kit.light("AREA", (0.6, 1.5, 1.4), (0, -0.5, 0), energy=30, size=1.5, color=colour)


def sun(colour):
    return kit.light("SUN", (0.6, 4, 2.2), (0, -0.5, 0), energy=1, angle=0.5, color=colour)


def panel(colour):
    return kit.shape("plane", kit.simple("glow", "Emission", Color=colour, Strength=2), (0.5, 1.4, 1.1),
                     (1.2, 0.5, 1), rotation=(1.3, 0, 0))


RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def receivers():
    matt, glossy, mirror, screen = stage()
    link(area(RED), "receiver", {matt: INCLUDE, screen: INCLUDE})
    link(sun(GREEN), "receiver", {group(mirror, matt): EXCLUDE})
    link(panel(BLUE), "receiver", {group(matt, glossy): INCLUDE, glossy: EXCLUDE})


def blockers():
    matt, _, _, screen = stage()
    link(area(RED), "blocker", {screen: EXCLUDE})
    link(sun(GREEN), "blocker", {matt: INCLUDE})
    lamp = link(kit.light("POINT", (-0.5, 2, 1.2), (0, 0, 0), energy=60, shadow_soft_size=0.5, color=BLUE),
                "blocker", {screen: INCLUDE})
    kit.shade(lamp.data,
              lambda nodes: nodes("Emission", {"Strength": nodes("LightFalloff", {"Strength": 1})}))
    veil = kit.material("veil", lambda nodes: nodes("BsdfPrincipled", {"Alpha": 0.5}))
    kit.shape("plane", veil, (0, 0, 0.3), (2, 0.3, 1), rotation=(math.pi / 2, 0, 0))


def instances():
    matt, glossy, mirror, screen = stage()
    maker = kit.assign(kit.place(None, "maker", (0, 0, 0), (0, 0, -1)),
                       {"instance_type": "COLLECTION", "instance_collection": group(matt, screen),
                        "rotation_euler": (0, 0, 0)})
    for member in matt, screen:
        bpy.context.scene.collection.objects.unlink(member)
    link(area(RED), "receiver", {maker: EXCLUDE})
    link(sun(GREEN), "blocker", {screen: EXCLUDE})
    lamp = area(BLUE)
    lamp.location.x = -1
    link(lamp, "receiver", {maker: INCLUDE, mirror: INCLUDE})


def nothing_named():
    stage()
    link(area(RED), "receiver", {})
    link(sun(GREEN), "receiver", {bpy.context.scene.camera: INCLUDE})


def many_sets():
    stage()
    for _ in range(17):
        link(area(RED), "receiver", {kit.shape("cube", None, (len(bpy.data.objects) * 3, 9, 0)): INCLUDE})


def shadows_of_a_mesh():
    *_, screen = stage()
    link(panel(RED), "blocker", {screen: EXCLUDE}).name = "panel"


cases.finish({build.__name__: build for build in (receivers, blockers, instances, nothing_named)},
             {build.__name__: build for build in (many_sets, shadows_of_a_mesh)})
