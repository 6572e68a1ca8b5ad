"""True displacement and adaptive subdivision, under a low sun and a grey sky."""

import bpy
import numpy as np

import cases
import kit


def stage():
    scene = kit.empty_scene(32, 24)
    kit.assign(scene.cycles, {"samples": 192, "max_bounces": 1, "sample_clamp_indirect": 0})
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (0.1, 0.1, 0.1)}))
    kit.camera("view", (0, -4, 2), (0, 0, 0), lens=42)
    kit.light("SUN", (3, -2, 2), (0, 0, 0), energy=2, angle=0)
    return scene


def matt(nodes):
    return nodes("BsdfDiffuse", {"Color": (0.7, 0.7, 0.7)})


def relief(method, displacement, surface=matt):
    def build(nodes):
        kit.feed(nodes.tree, nodes.tree.get_output_node("CYCLES").inputs["Displacement"], displacement(nodes))
        return surface(nodes)
    return kit.assign(kit.material("relief", build), {"displacement_method": method})


def hills(kind="TexCoord", output="Object", **properties):
    return lambda nodes: nodes("Displacement", {"Scale": 0.8, "Height": nodes("TexNoise", {
        "Vector": nodes(kind).outputs[output], "Scale": 1.7, "Detail": 0})}, **properties)


def mapped(nodes):
    image = bpy.data.images.new("heights", 6, 5, float_buffer=True)
    image.pixels = np.random.default_rng(1).uniform((0, 0, 0, 1), 1, (5, 6, 4)).flatten()
    return nodes("TexImage", image=image)


def ball(material, smooth=True):
    member = kit.shape("uv_sphere", material, (0.1, 0, 0), (1.3, 0.8, 0.9), rotation=(0.3, 0, 0.5),
                       segments=16, ring_count=12)
    member.data.shade_smooth() if smooth else member.data.shade_flat()
    return member


def on_ball(method, displacement, smooth=True, surface=matt, then=lambda member: None):
    def build():
        stage()
        then(ball(relief(method, displacement, surface), smooth))
    return build


def half_plain(member):
    member.data.materials.append(kit.material("plain", matt))
    for face in member.data.polygons:
        face.material_index = face.center.x > 0


def with_sharp_edges(member):
    member.data.set_sharp_from_angle(angle=0.35)


def mirrored_copy(member):
    copy = kit.assign(member.copy(), {"location": (-1, 0, 0), "scale": (-0.5, 0.6, 0.7)})
    bpy.context.scene.collection.objects.link(copy)
    kit.assign(member, {"location": (0.8, 0, 0), "scale": (0.7, 0.7, 0.7)})


def with_normal_map(nodes):
    return nodes("BsdfDiffuse", {"Normal": nodes("NormalMap", {"Color": (0.7, 0.6, 0.9)})})


def adaptive(material, kind="CATMULL_CLARK", size=1, **settings):
    def build():
        scene = stage()
        member = kit.shape("cube" if kind == "CATMULL_CLARK" else "plane", material(), (0, 0, 0), (size,) * 3)
        member.name = "diced"
        member.data.shade_smooth()
        modifier = kit.assign(member.modifiers.new("dice", "SUBSURF"),
                              {"subdivision_type": kind, "levels": 0, "render_levels": 0})
        if bpy.app.version >= (5, 0):
            modifier.use_adaptive_subdivision = True
        else:
            scene.cycles.feature_set, member.cycles.use_adaptive_subdivision = "EXPERIMENTAL", True
        kit.assign(scene.cycles, {"dicing_rate": 0.5, **settings})
    return build


def from_image(nodes):
    return nodes("Displacement", {"Height": mapped(nodes), "Scale": 0.5})


def sideways(space):
    return lambda nodes: nodes("VectorDisplacement", {"Vector": mapped(nodes), "Midlevel": 0.5, "Scale": 0.4},
                               space=space)


cases.finish({
    "smooth": on_ball("DISPLACEMENT", hills()),
    "flat": on_ball("DISPLACEMENT", hills("NewGeometry", "Position", space="WORLD"), smooth=False),
    "normal map": on_ball("DISPLACEMENT", from_image, surface=with_normal_map),
    "in tangent space": on_ball("DISPLACEMENT", sideways("TANGENT")),
    "half plain": on_ball("DISPLACEMENT", hills(), then=half_plain),
    "sharp edges": on_ball("DISPLACEMENT", hills(), then=with_sharp_edges),
    "shared": on_ball("DISPLACEMENT", hills(), then=mirrored_copy),
    "diced": adaptive(lambda: kit.material("plain", matt)),
    "diced flat": adaptive(lambda: relief("DISPLACEMENT", hills()), "SIMPLE", 1.5),
    "diced and displaced": adaptive(lambda: relief("DISPLACEMENT", hills())),
}, {
    "by the view": on_ball("DISPLACEMENT", hills(output="Window")),
    "both": on_ball("BOTH", hills()),
    "coarse": adaptive(lambda: relief("DISPLACEMENT", hills()), dicing_rate=8),
})
