"""Hair and points, case by case, each in a cell of a grid that is seen from above.

The first scene's cases emit what a node gives them, and the second's scatter the light of two suns and a
sky. Beside the file go Sheaf's export and Cycles' picture of each scene, for each shape of curve.
"""

import shutil
from pathlib import Path

import bpy
import numpy as np

import kit

COLUMNS, PITCH = 6, 2.4
RANDOM = np.random.default_rng(1)


def store(data, name, kind, domain, values):
    field = {"FLOAT": "value", "FLOAT_COLOR": "color", "BYTE_COLOR": "color"}.get(kind, "vector")
    attribute = data.attributes.get(name) or data.attributes.new(name, kind, domain)
    attribute.data.foreach_set(field, np.ravel(values).astype(np.float32))


def linked(data, surface):
    member = bpy.data.objects.new(surface.name, data)
    data.materials.append(surface)
    bpy.context.scene.collection.objects.link(member)
    return member


def groom(surface, count=14):
    """Wavy strands of different lengths in two layers, which thin toward their tips."""
    sizes = [4 + index % 3 for index in range(count)]
    data = bpy.data.hair_curves.new("groom")
    data.add_curves(sizes)
    along = np.concatenate([np.linspace(0, 1, size) ** 1.2 for size in sizes])
    row = np.repeat(range(count), sizes)
    store(data, "position", "FLOAT_VECTOR", "POINT", np.c_[
        1.6 * row / count - 0.75 + 0.1 * np.sin(5 * along + row), (1.5 + 0.1 * (row % 4)) * along - 0.9,
        0.3 * (row % 2) + 0.5 * along * along])
    store(data, "radius", "FLOAT", "POINT", 0.06 - 0.04 * along)
    store(data, "surface_uv_coordinate", "FLOAT2", "CURVE", RANDOM.random((count, 2)))
    store(data, "dye", "FLOAT_COLOR", "POINT", RANDOM.random((len(row), 4)))
    store(data, "age", "FLOAT", "CURVE", RANDOM.random(count))
    return linked(data, surface)


def stretched_groom(surface):
    member = groom(surface)
    member.scale, member.rotation_euler = (1.1, 0.7, 2), (0, 0.2, 0.3)
    return member


def even_groom(surface):
    member = groom(surface)
    member.data.attributes.remove(member.data.attributes["radius"])
    store(member.data, "radius", "FLOAT", "CURVE", np.linspace(0.02, 0.06, len(member.data.curves)))
    return member


def through_node(member, kind, **inputs):
    tree = bpy.data.node_groups.new("make", "GeometryNodeTree")
    kit.add_socket(tree, "INPUT", "Geometry")
    kit.add_socket(tree, "OUTPUT", "Geometry")
    chain = [tree.nodes.new(name) for name in ("NodeGroupInput", f"GeometryNode{kind}",
                                               "GeometryNodeSetMaterial", "NodeGroupOutput")]
    for before, after in zip(chain, chain[1:]):
        tree.links.new(before.outputs[0], after.inputs[0])
    for name, value in inputs.items():
        chain[1].inputs[name].default_value = value
    chain[2].inputs["Material"].default_value = member.data.materials[0]
    member.modifiers.new("make", "NODES").node_group = tree
    return member


def cloud(surface):
    along = np.linspace(0, 1, 40)
    data = bpy.data.meshes.new("line")
    data.from_pydata(np.c_[0.8 * np.sin(14 * along), 1.6 * along - 0.8, 0.3 * np.cos(9 * along)], [], [])
    store(data, "dye", "FLOAT_COLOR", "POINT", RANDOM.random((len(along), 4)))
    return through_node(linked(data, surface), "MeshToPoints", Radius=0.13)


def stretched_cloud(surface):
    member = cloud(surface)
    member.scale = (1, 0.6, 1.5)
    return member


def resampled(surface):
    return through_node(groom(surface), "ResampleCurve", Count=7)


def fur(surface, **settings):
    """The emitter is hidden, and wears another material."""
    member = kit.shape("grid", kit.simple("skin", "BsdfDiffuse"), (0, 0, 0), size=1.2,
                       scale=(0.9 if bpy.app.version >= (5, 2) else 1,) * 3)
    member.data.materials.append(surface)
    store(member.data, "dye", "BYTE_COLOR", "CORNER", RANDOM.random((len(member.data.loops), 4)))
    member.show_instancer_for_render, member.rotation_euler = False, (0.5, 0.3, 0)
    kit.assign(member.modifiers.new("fur", "PARTICLE_SYSTEM").particle_system.settings, {
        "type": "HAIR", "count": 40, "hair_length": 0.7, "material": 2, "radius_scale": 0.1, **settings})
    return member


def children(surface):
    return fur(surface, count=12, child_type="INTERPOLATED", rendered_child_count=8, kink="CURL",
               kink_amplitude=0.05, kink_frequency=1, shape=0.4, tip_radius=0.2, use_close_tip=False,
               radius_scale=0.12, child_length=0.7)


def emits(kind, output, **properties):
    def build(nodes):
        value = nodes(kind, **properties).outputs[output]
        raised = nodes("VectorMath", {0: value, 1: (1, 1, 1)})
        raised = nodes("VectorMath", {0: raised}, operation="ABSOLUTE")  # Emission cannot be negative.
        return nodes("Emission", {"Color": raised if value.type == "VECTOR" else value})
    return build


def bsdf(kind, inputs=None, **properties):
    return lambda nodes: nodes(kind, inputs, **properties)


def half_clear(nodes):
    return nodes("MixShader", {0: 0.5, 1: nodes("BsdfDiffuse"), 2: nodes("BsdfTransparent")})


def hair(inputs=None, **properties):
    return bsdf("BsdfHairPrincipled", inputs, model="CHIANG", **properties)


VALUES = {
    **{f"{make.__name__} {output}": (make, emits("HairInfo", output)) for make in (groom, children)
       for output in ("Is Strand", "Intercept", "Length", "Thickness", "Tangent Normal", "Random")},
    **{f"{make.__name__} {output}": (make, emits("NewGeometry", output))
       for make in (groom, stretched_groom, stretched_cloud) for output in ("Normal", "True Normal")},
    **{f"{make.__name__} {output}": (make, emits("TexCoord", output)) for make in (groom, fur, children)
       for output in ("Generated", "UV")},
    **{f"{make.__name__} dye": (make, emits("Attribute", "Color", attribute_name="dye"))
       for make in (groom, children, cloud, resampled)},
    **{f"cloud {output}": (cloud, emits("PointInfo", output)) for output in ("Position", "Radius", "Random")},
    "groom age": (groom, emits("Attribute", "Fac", attribute_name="age")),
    "groom Tangent": (groom, emits("NewGeometry", "Tangent")),
    "groom Color Attribute": (groom, emits("VertexColor", "Color", layer_name="dye")),
    "cloud Generated": (cloud, emits("TexCoord", "Generated")),
}
if bpy.app.version >= (5, 2):
    VALUES["stretched_groom Thickness"] = stretched_groom, emits("HairInfo", "Thickness")
    VALUES["even_groom Thickness"] = even_groom, emits("HairInfo", "Thickness")

LIT = {
    "diffuse": (groom, bsdf("BsdfDiffuse")),
    "principled": (groom, bsdf("BsdfPrincipled", {"Base Color": (0.1, 0.3, 0.8), "Roughness": 0.4})),
    "translucent": (groom, bsdf("BsdfTranslucent")),
    "half clear": (groom, half_clear),
    "diffuse fur": (children, bsdf("BsdfDiffuse")),
    "diffuse cloud": (cloud, bsdf("BsdfDiffuse")),
    "glass cloud": (cloud, bsdf("BsdfGlass", {"Roughness": 0.8})),
    "brown": (groom, hair()),
    "fair": (children, hair({"Color": (0.8, 0.6, 0.3), "Roughness": 0.5, "Radial Roughness": 0.6})),
    "red": (groom, hair({"Melanin": 0.4, "Melanin Redness": 0.7, "Tint": (1, 0.8, 0.9), "Random Color": 0.8,
                         "Random Roughness": 0.5}, parametrization="MELANIN")),
    "coated": (groom, hair({"Coat": 0.4, "Offset": 0.2, "IOR": 1.8, "Roughness": 0.4},
                           parametrization="ABSORPTION")),
    "stretched": (stretched_groom, hair({"Color": (0.3, 0.3, 0.3), "Offset": -0.15, "Roughness": 0.6})),
}


def build(cases, cell_pixels, samples, sky):
    rows = -(-len(cases) // COLUMNS)
    scene = kit.empty_scene(COLUMNS * cell_pixels, rows * cell_pixels)
    kit.assign(scene.cycles, {"samples": samples, "max_bounces": 8, "glossy_bounces": 1,
                              "sample_clamp_indirect": 0,
                              "pixel_filter_type": "GAUSSIAN", "filter_width": 0.01})  # in a pixel's middle
    kit.assign(scene.cycles_curves, {"subdivisions": 3})
    kit.shade(scene.world, bsdf("Background", {"Color": (sky,) * 3}))
    kit.overhead_camera(PITCH * (COLUMNS - 1) / 2, -PITCH * (rows - 1) / 2, PITCH * max(COLUMNS, rows))
    for index, (name, (make, surface)) in enumerate(cases.items()):
        row, column = divmod(index, COLUMNS)
        make(kit.material(name, surface)).location = (PITCH * column, -PITCH * row, 0)
    return scene


def finish(name, scene, cases, shapes):
    """Each shape's files take its name, and the last one's stay as they are too."""
    for shape in shapes:
        scene.cycles_curves.shape = shape
        kit.export([1])
        kit.finish(names=list(cases))
        for made in map(Path(kit.OUTPUT).with_suffix, (".sheaf", ".exr", ".json")):
            shutil.copy(made, made.with_stem(f"hair {name} {shape}"))


SHAPES = ["RIBBONS", "THICK", *(["THICK_LINEAR"] if bpy.app.version >= (5, 0) else [])]
finish("values", build(VALUES, 64, 1, 0), VALUES, SHAPES)
lit = build(LIT, 24, 128, 0.05)
kit.light("SUN", (1, 2, 3), (0, 0, 0), energy=3, angle=0.3)
kit.light("SUN", (-1, -1, -2), (0, 0, 0), energy=1, angle=0.3)
finish("lit", lit, LIT, SHAPES[:2])
