"""A row of squares under a white sky, one for each kind of material, and Cycles' render of them."""

import struct
from pathlib import Path

import bpy

import kit

GOLD, TEAL = (0.9, 0.6, 0.2), (0.1, 0.5, 0.6)
FOLDER = Path(kit.OUTPUT).parent


def picture(nodes, vector=(0, 0, 0)):
    image = bpy.data.images.new("picture", 2, 2, alpha=True)
    image.pixels = [1, 0, 0, 1, 0, 0.5, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0]
    image.pack()
    return nodes("TexImage", {"Vector": vector}, image=image, interpolation="Closest")


def ramp(nodes, peak, **kind):
    """Four tones of orange. `kind` makes them floats or data."""
    image = bpy.data.images.new("ramp", 2, 2, **kind)
    image.pixels = [part for tone in (0.1, 0.3, 0.6, 1) for part in (peak * tone, peak * tone / 2, 0, 1)]
    image.pack()
    return nodes("TexImage", image=image, interpolation="Closest")


def colour_and_alpha(nodes):
    """One sRGB image, read both as a colour and as a number."""
    image = ramp(nodes, 0.8)
    return nodes("BsdfPrincipled", {"Base Color": image, "Specular": 0,
                                    "Alpha": nodes("SeparateColor", {0: image})})


def group(nodes, takes, gives, value, build=lambda nodes, source: source):
    """A group with one input and one output, of those kinds."""
    tree = bpy.data.node_groups.new("group", "ShaderNodeTree")
    kit.add_socket(tree, "INPUT", takes)
    kit.add_socket(tree, "OUTPUT", gives)
    kit.feed(tree, tree.nodes.new("NodeGroupOutput").inputs[0],
             build(kit.Nodes(tree), tree.nodes.new("NodeGroupInput")))
    return nodes("Group", {} if value is None else {0: value}, node_tree=tree)


def group_used_twice(nodes):
    first = group(nodes, "Color", "Shader", TEAL, diffuse)
    return nodes("MixShader", {0: 0.25, 1: first, 2: nodes("Group", {0: GOLD}, node_tree=first.node_tree)})


def reroute(nodes, source=None):
    node = nodes.tree.nodes.new("NodeReroute")
    if source:
        kit.feed(nodes.tree, node.inputs[0], source)
    return node


def rgb(nodes):
    node = nodes("RGB")
    node.outputs[0].default_value = (*TEAL, 1)
    return node


def muted_link(nodes):
    node = nodes("BsdfDiffuse", {"Color": GOLD})
    nodes.tree.links.new(picture(nodes).outputs[0], node.inputs["Color"]).is_muted = True
    return node


def on_disk(name, file_format, tones=(0.1, 0.3, 0.6, 1), alpha=1, **kind):
    image = bpy.data.images.new(name, 2, 2, alpha=True, **kind)
    image.pixels = [part for tone in tones for part in (tone, tone / 2, 0.2, alpha)]
    image.filepath_raw, image.file_format = str(FOLDER / name), file_format
    image.save()
    bpy.data.images.remove(image)
    return bpy.data.images.load(str(FOLDER / name))


def glowing(nodes, image, space=None, vector=(0, 0, 0), **user):
    if space:
        image.colorspace_settings.name = space
    texture = nodes("TexImage", {"Vector": vector}, image=image, interpolation="Closest")
    kit.assign(texture.image_user, user)
    return nodes("Emission", {"Color": texture})


def cropped(nodes):
    """Its display window is made twice as wide and as high as its data."""
    path = FOLDER / "crop.exr"
    bpy.data.images.remove(on_disk(path.name, "OPEN_EXR", float_buffer=True))
    window = b"displayWindow\0box2i\0"
    before, _, after = path.read_bytes().partition(window)
    path.write_bytes(before + window + struct.pack("<5i", 16, 0, 0, 3, 3) + after[20:])
    return glowing(nodes, bpy.data.images.load(str(path)), "Linear Rec.709")


def sequence(nodes):
    for number in 1, 2, 3:
        image = on_disk(f"take2_{number:03}.png", "PNG", [number / 4] * 4)
    return glowing(nodes, kit.assign(image, {"source": "SEQUENCE"}), frame_start=-2, frame_duration=2,
                   frame_offset=1, use_cyclic=True)


def tiled(nodes):
    on_disk("skin.1002.png", "PNG", (0.9, 0.7, 0.5, 0.2))
    image = kit.assign(on_disk("skin.1001.png", "PNG"), {"source": "TILED"})
    image.reload()
    return glowing(nodes, image, vector=nodes("UVMap", uv_map="wide"))


def generated_image(nodes):
    return glowing(nodes, kit.assign(bpy.data.images.new("plain", 2, 2), {"generated_color": (*TEAL, 1)}))


def without_nodes(name):
    """Blender 5 has no such materials."""
    material = kit.assign(bpy.data.materials.new(name), {"diffuse_color": (*TEAL, 1), "metallic": 1})
    material.use_nodes = False
    return material


def checks(nodes):
    return nodes("TexChecker", {"Scale": 2, "Color1": GOLD, "Color2": TEAL})


def diffuse(nodes, colour=GOLD):
    return nodes("BsdfDiffuse", {"Color": colour})


MATERIALS = {
    "diffuse": diffuse,
    "glossy": lambda nodes: nodes("BsdfGlossy", {"Color": GOLD, "Roughness": 0.1}),
    "glass": lambda nodes: nodes("BsdfGlass", {"Color": GOLD, "Roughness": 0}),
    "emission": lambda nodes: nodes("Emission", {"Color": TEAL, "Strength": 7}),
    "translucent": lambda nodes: nodes("BsdfTranslucent", {"Color": TEAL}),
    "principled": lambda nodes: nodes("BsdfPrincipled",
                                      {"Base Color": TEAL, "Emission": GOLD, "Emission Strength": 2}),
    "mixed": lambda nodes: nodes("MixShader", {0: 0.25, 1: diffuse(nodes), 2: diffuse(nodes, TEAL)}),
    "added": lambda nodes: nodes("AddShader", {0: diffuse(nodes), 1: nodes("Emission", {"Color": TEAL})}),
    "glowing_mix": lambda nodes: nodes("MixShader",
                                       {0: 0.25, 1: diffuse(nodes), 2: nodes("Emission", {"Color": TEAL})}),
    "see_through": lambda nodes: nodes("MixShader", {0: 0.5, 1: nodes("BsdfTransparent"), 2: diffuse(nodes)}),
    "glowing_by_image": lambda nodes: nodes("MixShader", {
        0: picture(nodes).outputs["Alpha"], 1: nodes("BsdfPrincipled", {"Specular": 0}),
        2: nodes("Emission", {"Color": TEAL, "Strength": 4})}),
    "group": group_used_twice,
    "group_in_a_group": lambda nodes: group(nodes, "Color", "Shader", picture(nodes),
                                            lambda inner, fed: group(inner, "Color", "Shader", fed, diffuse)),
    "colour_through_a_number": lambda nodes: diffuse(nodes, group(nodes, "Float", "Color", picture(nodes))),
    "constant_through_a_number": lambda nodes: diffuse(nodes, group(nodes, "Float", "Color",
                                                                    group(nodes, "Color", "Color", GOLD))),
    "link_through_an_integer": lambda nodes: diffuse(nodes, group(nodes, "Int", "Color", picture(nodes))),
    "vector_through_a_number": lambda nodes: diffuse(nodes, group(nodes, "Vector", "Float", GOLD)),
    "number_through_an_integer": lambda nodes: nodes("Emission", {"Strength": group(
        nodes, "Int", "Float", group(nodes, "Float", "Float", 2.7))}),
    "colour_as_a_shader": lambda nodes: picture(nodes),
    "vector_of_a_group": lambda nodes: diffuse(nodes, group(nodes, "Vector", "Color", TEAL, picture)),
    "constant_group": lambda nodes: diffuse(nodes, group(nodes, "Color", "Color", None, lambda *_: GOLD)),
    "reroute": lambda nodes: diffuse(nodes, reroute(nodes, picture(nodes))),
    "reroute_from_nothing": lambda nodes: diffuse(nodes, reroute(nodes)),
    "muted_link": muted_link,
    "muted_node": lambda nodes: diffuse(nodes, nodes("Invert", {"Color": picture(nodes)}, mute=True)),
    "muted_node_of_constants": lambda nodes: diffuse(nodes, nodes("Invert", {"Color": TEAL}, mute=True)),
    "muted_in_a_group": lambda nodes: diffuse(nodes, group(
        nodes, "Color", "Color", TEAL, lambda inner, fed: inner("Invert", {"Color": fed}, mute=True))),
    "rgb_node_through_a_number": lambda nodes: diffuse(nodes, group(nodes, "Float", "Color", rgb(nodes))),
    "muted_source": lambda nodes: diffuse(nodes, nodes("RGB", mute=True)),
    "muted_mix": lambda nodes: nodes("MixShader", {1: diffuse(nodes), 2: diffuse(nodes, TEAL)}, mute=True),
    "image": lambda nodes: diffuse(nodes, picture(nodes)),
    "mapped_image": lambda nodes: diffuse(nodes, picture(nodes, nodes(
        "Mapping", {"Vector": nodes("TexCoord").outputs["UV"], "Location": (0.5, 0, 0)}))),
    "tinted_image": lambda nodes: diffuse(nodes, nodes("MixRGB", {0: 1, 1: picture(nodes), 2: GOLD},
                                                       blend_type="MULTIPLY")),
    "cut_out": lambda nodes: nodes("MixShader", {
        0: picture(nodes).outputs["Alpha"], 1: nodes("BsdfTransparent"), 2: diffuse(nodes)}),
    "clipped_alpha": lambda nodes: nodes("BsdfPrincipled", {
        "Base Color": TEAL, "Specular": 0,
        "Alpha": nodes("Math", {0: picture(nodes).outputs["Alpha"], 1: 0.5}, operation="GREATER_THAN")}),
    "translucent_image": lambda nodes: nodes("BsdfTranslucent", {"Color": picture(nodes)}),
    "metallic_image": lambda nodes: nodes("BsdfPrincipled", {
        "Base Color": (0, 0, 0), "Specular": 1, "Roughness": 0, "Metallic": picture(nodes).outputs["Alpha"]}),
    "glowing_image": lambda nodes: nodes("Emission", {"Color": picture(nodes), "Strength": 3}),
    "float_image": lambda nodes: diffuse(nodes, ramp(nodes, 0.7, float_buffer=True)),
    "glowing_float_image": lambda nodes: nodes("Emission", {"Color": ramp(nodes, 9, float_buffer=True)}),
    "data_as_colour": lambda nodes: diffuse(nodes, ramp(nodes, 1, is_data=True)),
    "colour_and_alpha": colour_and_alpha,
    "exr": lambda nodes: glowing(nodes, on_disk("hot.exr", "OPEN_EXR", (0.001, 0.3, 6, 900),
                                                float_buffer=True), "Linear Rec.709"),
    "exr_in_srgb": lambda nodes: glowing(nodes, on_disk("warm.exr", "OPEN_EXR", (0.1, 0.3, 2, 3),
                                                        float_buffer=True), "sRGB"),
    "cropped_exr": cropped,
    "tiff": lambda nodes: glowing(nodes, on_disk("scan.tif", "TIFF")),
    "deep_tiff": lambda nodes: glowing(nodes, on_disk("deep.tif", "TIFF", float_buffer=True)),
    "targa_with_alpha": lambda nodes: glowing(nodes, on_disk("old.tga", "TARGA", alpha=0.5)),
    "other_colour_space": lambda nodes: glowing(nodes, on_disk("wide.png", "PNG"), "Display P3"),
    "other_linear_space": lambda nodes: glowing(nodes, on_disk("aces.exr", "OPEN_EXR", float_buffer=True),
                                                "Linear Rec.2020"),
    "sequence": sequence,
    "tiles": tiled,
    "generated_image": generated_image,
    "procedural": lambda nodes: diffuse(nodes, checks(nodes)),
    "procedural_emission": lambda nodes: nodes("Emission", {"Color": checks(nodes), "Strength": 3}),
}


names = [*MATERIALS, "without_nodes"]
scene = kit.chart(names)
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (1, 1, 1)}))
for number, name in enumerate(names):
    material = kit.material(name, MATERIALS[name]) if name in MATERIALS else without_nodes(name)
    maps = kit.shape("plane", material, (4 * number, 0, 0)).data.uv_layers
    maps.new(name="wide").data.foreach_set("uv", (0, 0, 2, 0, 2, 1, 0, 1))
kit.finish(names=names)
