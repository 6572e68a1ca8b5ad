"""Runs in Blender: measures closures on tilted patches, one to a pixel of an orthographic view down Z.

    python cycles_patches.py REQUEST.json ANSWER.npz

A request is a list of charts. A chart has `shaders`, one for each row, as closures.py makes them; `patches`,
for each column its `normal`, whether its `front` is seen, and the `bent` normal that a node may take;
`lights`; and `samples`. A light is the direction to a sun of strength 1, under which a pixel is the BSDF
times the cosine, or null for a sky whose colour is (1 + direction) / 2. No patch sees another. The answer has
an array for each chart, by light, row, column and channel."""

import json
import sys
import tempfile

import bpy
import numpy as np
from mathutils import Vector


def add_node(tree, kind, values):
    node = tree.nodes.new("ShaderNode" + kind)
    for name in sorted(values, key=str.islower, reverse=True):  # options first, since they reveal sockets
        value = values[name]
        if name.islower():
            setattr(node, name, value)
        elif value == "bent":
            tree.links.new(add_node(tree, "Attribute", {"attribute_name": "bent"}).outputs["Vector"],
                           node.inputs[name])
        elif name == "Tangent":
            vector = add_node(tree, "CombineXYZ", dict(zip("XYZ", value)))
            tree.links.new(vector.outputs[0], node.inputs[name])
        elif name in node.inputs:
            node.inputs[name].default_value = [*value, 1] if node.inputs[name].type == "RGBA" else value
    return node


def emptied_tree(owner):
    owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree


def make_material(shader):
    material = bpy.data.materials.new("shader")
    material.cycles.use_bump_map_correction = shader["bump_correction"]
    material.cycles.emission_sampling = "NONE"
    tree, total = emptied_tree(material), None
    for kind, values in shader["nodes"]:
        output = add_node(tree, "Bsdf" + kind, values).outputs[0]
        if total:
            add = add_node(tree, "AddShader", {})
            tree.links.new(total, add.inputs[0])
            tree.links.new(output, add.inputs[1])
            output = add.outputs[0]
        total = output
    tree.links.new(total, add_node(tree, "OutputMaterial", {}).inputs["Surface"])
    return material


def add_object(data, location=(0, 0, 0)):
    added = bpy.data.objects.new("object", data)
    added.location = location
    bpy.context.scene.collection.objects.link(added)
    return added


def add_patches(shaders, patches):
    """Each is an object of its own, so that its corners keep their precision however steep it is."""
    for column, patch in enumerate(patches):
        x, y, z = patch["normal"]
        reach = min(0.499, 50 * z)  # short of the next pixel, and of the camera
        square = reach * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        corners = [(u, v, -(u * x + v * y) / z) for u, v in square]
        mesh = bpy.data.meshes.new("patch")
        mesh.from_pydata(corners, [], [(0, 1, 2, 3) if patch["front"] else (3, 2, 1, 0)])
        mesh.attributes.new("bent", "FLOAT_VECTOR", "FACE").data[0].vector = patch["bent"]
        mesh.materials.append(None)
        for row, material in enumerate(shaders):
            added = add_object(mesh, (column - (len(patches) - 1) / 2, (len(shaders) - 1) / 2 - row, 0))
            added.material_slots[0].link = "OBJECT"
            added.material_slots[0].material = material
            added.visible_shadow = added.visible_diffuse = False
            added.visible_glossy = added.visible_transmission = False


def add_sky(scene):
    """Returns the socket of its strength."""
    scene.world = bpy.data.worlds.new("sky")
    scene.world.cycles.sampling_method = "NONE"
    tree = emptied_tree(scene.world)
    colour = add_node(tree, "VectorMath", {"operation": "MULTIPLY_ADD"})
    colour.inputs[1].default_value = colour.inputs[2].default_value = (0.5, 0.5, 0.5)
    background = add_node(tree, "Background", {})
    tree.links.new(add_node(tree, "TexCoord", {}).outputs["Generated"], colour.inputs[0])
    tree.links.new(colour.outputs[0], background.inputs["Color"])
    tree.links.new(background.outputs[0], add_node(tree, "OutputWorld", {}).inputs["Surface"])
    return background.inputs["Strength"]


def set_up(width, height, samples):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    render, cycles = scene.render, scene.cycles
    render.engine, render.use_persistent_data = "CYCLES", True
    render.resolution_x, render.resolution_y = width, height
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
    cycles.samples, cycles.filter_width = samples, 0.01
    cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_light_tree = False
    cycles.blur_glossy = cycles.sample_clamp_indirect = cycles.light_sampling_threshold = 0
    scene.camera = add_object(bpy.data.cameras.new("camera"), (0, 0, 100))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", max(width, height)
    return scene


def measure(chart, folder):
    scene = set_up(len(chart["patches"]), len(chart["shaders"]), chart["samples"])
    add_patches([make_material(shader) for shader in chart["shaders"]], chart["patches"])
    sky, sun = add_sky(scene), add_object(bpy.data.lights.new("sun", "SUN"))
    sun.data.angle = 0
    scene.render.filepath = folder + "/chart.exr"
    for light in chart["lights"]:
        sky.default_value, sun.data.energy = (0, 1) if light else (1, 0)
        sun.rotation_euler = Vector(light or (0, 0, 1)).to_track_quat("Z", "Y").to_euler()
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        yield np.array(image.pixels[:], np.float32).reshape(image.size[1], -1, 4)[::-1, :, :3]


def main(request, answer):
    with open(request) as file, tempfile.TemporaryDirectory() as folder:
        np.savez(answer, *[np.array(list(measure(chart, folder))) for chart in json.load(file)],
                 version=bpy.app.version[:2])


if __name__ == "__main__":
    main(*sys.argv[-2:])
