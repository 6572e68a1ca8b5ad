"""A row of things that scatter light under their surfaces, lit from the side, and Cycles' render of them."""

import bpy

import kit

LEGACY = "RANDOM_WALK_LEGACY" if bpy.app.version >= (5, 2) else "RANDOM_WALK"
# Each method reads the radius in its own way. These scales let all of them blur about as far.
SCALES = {"RANDOM_WALK": 0.2, LEGACY: 2.5, "RANDOM_WALK_SKIN": 0.6, "BURLEY": 2.5}
COLOUR, RADIUS = (0.8, 0.6, 0.4), (1, 0.4, 0.2)


def subsurface(method, **inputs):
    inputs = {"Color": COLOUR, "Radius": RADIUS, "Scale": SCALES[method], **inputs}
    return kit.material(method, lambda nodes: nodes("SubsurfaceScattering", inputs, falloff=method))


def principled(method, tilt=0, **inputs):
    def build(nodes):
        normal = nodes("VectorMath", {0: nodes("NewGeometry").outputs["Normal"], 1: (0, tilt, 0)})
        return nodes("BsdfPrincipled", {
            "Base Color": COLOUR, "Subsurface": 0.8, "Subsurface Radius": RADIUS,
            "Subsurface Scale": SCALES[method], **({"Normal": normal} if tilt else {}),
            **{name.replace("_", " "): value for name, value in inputs.items()}}, subsurface_method=method)

    return kit.material(method, build)


def ball(x, surface):
    made = kit.shape("ico_sphere", surface, (x, 0, 0), radius=1.8, subdivisions=2)
    bpy.ops.object.shade_smooth()
    return made


def shells(x, surface):
    """Slabs that overlap, as one mesh."""
    slabs = [kit.shape("cube", surface, (x + 0.1 * step, 0.07 * step, -0.13 * step), (1.5, 1.5, 0.1))
             for step in range(4)]
    for slab in slabs:
        slab.select_set(True)
    bpy.ops.object.join()


CASES = {
    "walk": lambda x: ball(x, subsurface("RANDOM_WALK", Roughness=0.5, IOR=2, Anisotropy=0.5)),
    "legacy walk": lambda x: ball(x, principled(LEGACY, Roughness=0.7, Subsurface_Radius=(1, 0, 0.2))),
    "skin": lambda x: ball(x, principled("RANDOM_WALK_SKIN", Subsurface_IOR=1.6, Subsurface_Anisotropy=0.8)),
    "burley": lambda x: ball(x, subsurface("BURLEY")),
    "bumps": lambda x: ball(x, principled(LEGACY, tilt=0.5)),
    "inside out": lambda x: ball(x, subsurface("BURLEY")).data.flip_normals(),
    "open": lambda x: kit.shape("plane", subsurface(LEGACY, Scale=5), (x, 0, 0), size=3.6),
    "shells in one mesh": lambda x: shells(x, subsurface(LEGACY)),
}

scene = kit.empty_scene(8 * len(CASES), 8)
kit.overhead_camera(2 * len(CASES) - 2, 0, 4 * len(CASES))
kit.assign(scene.cycles, {"samples": 2048, "max_bounces": 0})
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (0, 0, 0)}))
kit.light("SUN", (0, 1, 0.8), (0, 0, 0), energy=3, angle=0)
for number, build in enumerate(CASES.values()):
    build(4 * number)
kit.export([scene.frame_current])
kit.finish(names=list(CASES))
