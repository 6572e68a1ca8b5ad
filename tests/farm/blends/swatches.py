"""A row of squares under a white sky, one for each kind of material or object, and Cycles' render of
them at the frame after the one that is saved.

Their names go beside the file, a line each. A square has 8 by 8 pixels, and the next starts 8 further on.
"""

import math
from pathlib import Path

import bpy

import kit

GOLD, TEAL = (0.9, 0.6, 0.2), (0.1, 0.5, 0.6)
SAVED_FRAME = 5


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


def grouped(nodes):
    tree = bpy.data.node_groups.new("paint", "ShaderNodeTree")
    kit.add_socket(tree, "INPUT", "Color")
    kit.add_socket(tree, "OUTPUT", "Shader")
    diffuse = kit.Nodes(tree)("BsdfDiffuse", {"Color": tree.nodes.new("NodeGroupInput")})
    kit.feed(tree, tree.nodes.new("NodeGroupOutput").inputs[0], diffuse)
    return nodes("Group", {"Color": TEAL}, node_tree=tree)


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
    "group": grouped,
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
    "procedural": lambda nodes: diffuse(nodes, checks(nodes)),
    "procedural_emission": lambda nodes: nodes("Emission", {"Color": checks(nodes), "Strength": 3}),
}


def bare(square):
    square.data.materials.clear()


def hidden(square):
    square.hide_render = True


def hidden_in_viewport(square):
    square.hide_viewport = True


def modifier(square):
    square.scale = (0.5, 0.5, 1)
    square.location.x -= 0.5
    square.modifiers.new("array", "ARRAY").show_viewport = False


def collection_instance(square):
    holder = kit.place(None, "holder", square.location, (square.location.x, 0, -1))
    holder.instance_type, holder.instance_collection = "COLLECTION", bpy.data.collections.new("parts")
    bpy.context.scene.collection.objects.unlink(square)
    holder.instance_collection.objects.link(square)
    square.location = (0, 1, 0)


def vertex_instances(square):
    square.instance_type, square.show_instancer_for_render = "VERTS", False
    kit.shape("plane", square.active_material, (0, 0, 0), size=1).parent = square


def vertex_colours(square):
    layer = square.data.color_attributes.new("paint", "BYTE_COLOR", "CORNER")
    layer.data.foreach_set("color", [*TEAL, 1] * 4)
    square.data.color_attributes.active_color = layer
    square.active_material = kit.material("painted", lambda nodes: diffuse(nodes, nodes("VertexColor",
                                                                                        layer_name="paint")))


def material_of_the_object(square):
    square.material_slots[0].link = "OBJECT"
    square.material_slots[0].material = kit.material("own", lambda nodes: diffuse(nodes, TEAL))


def curve(square):
    hidden(square)
    bpy.ops.curve.primitive_bezier_circle_add(location=square.location)
    kit.assign(bpy.context.object.data, {"dimensions": "2D", "fill_mode": "BOTH"})
    bpy.context.object.data.materials.append(kit.material("disc", diffuse))


def geometry_nodes(square):
    tree = square.modifiers.new("scatter", "NODES").node_group = bpy.data.node_groups.new("",
                                                                                          "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        kit.add_socket(tree, side, "Geometry")
    source, grid, paint, scatter, sink = map(tree.nodes.new, (
        "NodeGroupInput", "GeometryNodeMeshGrid", "GeometryNodeSetMaterial", "GeometryNodeInstanceOnPoints",
        "NodeGroupOutput"))
    paint.inputs["Material"].default_value = kit.material("scattered", lambda nodes: diffuse(nodes, TEAL))
    for node, socket in ((source, scatter.inputs["Points"]), (grid, paint.inputs[0]),
                         (paint, scatter.inputs["Instance"]), (scatter, sink.inputs[0])):
        tree.links.new(node.outputs[0], socket)


def geometry_nodes_in_a_collection(square):
    geometry_nodes(square)
    collection_instance(square)


def metaball(square):
    hidden(square)
    bpy.ops.object.metaball_add(location=square.location, radius=1.5)
    kit.assign(bpy.context.object.data, {"resolution": 1, "render_resolution": 0.2})
    bpy.context.object.data.materials.append(kit.simple("drop", "Emission", Color=TEAL))


def linked_from_another_file(square):
    modifier(square)
    parts = bpy.data.collections.new("library")
    parts.objects.link(square)
    library = str(Path(kit.OUTPUT).with_name("library.blend"))
    bpy.data.libraries.write(library, {parts})
    bpy.data.objects.remove(square)
    with bpy.data.libraries.load(library, link=True, relative=False) as (_, wanted):
        wanted.collections = ["library"]
    kit.assign(kit.place(None, "link", (0, 0, 0), (0, 0, -1)),
               {"instance_type": "COLLECTION", "instance_collection": wanted.collections[0]})


def animate(owner, path, before, after):
    """The change comes between the file's frame and the next."""
    for frame, value in (SAVED_FRAME, before), (SAVED_FRAME + 1, after):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def keys(square):
    animate(square, "scale", (1, 1, 1), (0.5, 1, 1))


def constraint(square):
    leader = kit.place(None, "leader", (0, 0, 0), (0, 0, -1))
    animate(leader, "location", (0, 0, 0), (0, 1, 0))
    kit.assign(square.constraints.new("COPY_LOCATION"), {"target": leader, "use_x": False})


def strip(square):
    keys(square)
    action, square.animation_data.action = square.animation_data.action, None
    square.animation_data.nla_tracks.new().strips.new("strip", SAVED_FRAME, action)


def shape_key(square):
    square.shape_key_add()
    key = square.shape_key_add()
    for point in key.data:
        point.co.x += 1
    animate(key, "value", 0, 1)


def armature(square):
    bpy.ops.object.armature_add(location=square.location)
    rig = square.modifiers.new("skin", "ARMATURE").object = bpy.context.object
    square.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
    animate(rig.pose.bones[0], "location", (0, 0, 0), (0, 0, 1))


def armature_and_shape_key(square):
    shape_key(square)
    armature(square)


def hidden_armature(square):
    armature(square)
    square.find_armature().hide_render = square.find_armature().hide_viewport = True


def child_of_a_bone(square):
    armature(square)
    rig = square.find_armature()
    square.modifiers.clear()
    kit.assign(square, {"parent": rig, "parent_type": "BONE", "parent_bone": "Bone", "location": (0, -1, 0),
                        "rotation_euler": (-math.pi / 2, 0, 0)})


def extrapolated_keys(square):
    for frame in 0, 1:
        square.location.y = frame / (SAVED_FRAME + 1)
        square.keyframe_insert("location", index=1, frame=frame)
    action = square.animation_data.action
    curves = (action.layers[0].strips[0].channelbags[0] if bpy.app.version >= (4, 4) else action).fcurves
    curve = kit.assign(curves[0], {"extrapolation": "LINEAR"})
    for key in curve.keyframe_points:
        key.interpolation = "LINEAR"


def stretched_parent(square):
    parent = kit.place(None, "parent", (0, 0, 0), (0, 0, -1))
    kit.assign(parent, {"scale": (3, 1, 1), "rotation_euler": (0, 0, 0.6)})
    bpy.context.view_layer.update()
    kit.assign(square, {"parent": parent, "matrix_parent_inverse": parent.matrix_world.inverted()})


def second_slot(square):
    """From Blender 4.4, it shares an action with an object that was keyed before it."""
    if bpy.app.version >= (4, 4):
        other = kit.place(None, "other", (0, 0, 0), (0, 0, -1))
        animate(other, "location", (0, 0, 0), (0, 1, 0))
        square.animation_data_create().action = other.animation_data.action
    vanishing(square)


def vanishing(square):
    animate(square, "hide_render", False, True)


def appearing(square):
    animate(square, "hide_render", True, False)


OBJECTS = [bare, hidden, hidden_in_viewport, modifier, collection_instance, vertex_instances, vertex_colours,
           material_of_the_object, curve, geometry_nodes, geometry_nodes_in_a_collection, metaball,
           linked_from_another_file, keys, constraint, strip, shape_key, armature,
           armature_and_shape_key, hidden_armature, child_of_a_bone, extrapolated_keys, stretched_parent,
           vanishing, appearing, second_slot]

names = [*MATERIALS, *(change.__name__ for change in OBJECTS)]
scene = kit.empty_scene(32 * len(names), 16)
scene.render.resolution_percentage = 50
scene.render.fps, scene.render.fps_base = 30, 1.001
scene.frame_start, scene.frame_end = 4, 6
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (1, 1, 1)}))
for number, name in enumerate(names):
    square = kit.shape("plane", kit.material(name, MATERIALS.get(name, diffuse)), (4 * number, 0, 0))
    if name not in MATERIALS:
        OBJECTS[number - len(MATERIALS)](square)
scene.frame_set(SAVED_FRAME)
kit.camera("another", (0, 0, 5), (0, 1, 5))
kit.camera("overhead", (2 * len(names) - 1, 0, 5), (2 * len(names) - 1, 0, 0), type="ORTHO",
           ortho_scale=4 * len(names)).rotation_euler = (0, 0, 0)
Path(kit.OUTPUT).with_suffix(".txt").write_text("\n".join(names))
kit.save()
scene.frame_set(SAVED_FRAME + 1)
kit.render(64)
