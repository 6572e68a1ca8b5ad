"""A row of squares under a white sky, one for each way in which Blender makes, places or moves an object, and
Cycles' render of them at the frame after the one that is saved."""

import math
from pathlib import Path

import bpy

import kit

GOLD, TEAL = (0.9, 0.6, 0.2), (0.1, 0.5, 0.6)
SAVED_FRAME = 5
STRETCH = 2  # Keys are at this many times the frame's number.


def diffuse(nodes, colour=GOLD):
    return nodes("BsdfDiffuse", {"Color": colour})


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
        owner.keyframe_insert(path, frame=STRETCH * frame)


def keys(square):
    animate(square, "scale", (1, 1, 1), (0.5, 1, 1))


def constraint(square):
    leader = kit.place(None, "leader", (0, 0, 0), (0, 0, -1))
    animate(leader, "location", (0, 0, 0), (0, 1, 0))
    kit.assign(square.constraints.new("COPY_LOCATION"), {"target": leader, "use_x": False})


def strip(square):
    keys(square)
    action, square.animation_data.action = square.animation_data.action, None
    square.animation_data.nla_tracks.new().strips.new("strip", STRETCH * SAVED_FRAME, action)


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
        square.location.y = frame / (SAVED_FRAME + 1) / STRETCH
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


def face_instances(square):
    kit.assign(square, {"instance_type": "FACES", "show_instancer_for_render": False,
                        "use_instance_faces_scale": True, "instance_faces_scale": 0.5})
    kit.shape("plane", square.active_material, (0, 0, 0), size=1).parent = square


def turned_instances(square):
    vertex_instances(square)
    square.use_instance_vertices_rotation = True


def particles(square):
    square.show_instancer_for_render = False
    grain = kit.shape("cube", kit.simple("grain", "Emission", Color=TEAL), (0, 50, 0))
    kit.assign(square.modifiers.new("sand", "PARTICLE_SYSTEM").particle_system.settings, {
        "type": "HAIR", "count": 6, "hair_length": 1, "render_type": "OBJECT", "instance_object": grain,
        "particle_size": 0.2, "display_percentage": 0})


def excluded_collection(square):
    aside = bpy.data.collections.new("aside")
    scene.collection.children.link(aside)
    scene.collection.objects.unlink(square)
    aside.objects.link(square)
    square.is_holdout = True  # It would be a finding, if it were shown.
    bpy.context.view_layer.layer_collection.children["aside"].exclude = True


def background_scene(square):
    scene.background_set = bpy.data.scenes.new("backdrop")
    scene.collection.objects.unlink(square)
    scene.background_set.collection.objects.link(square)


def render_subdivision(square):
    """Simplify lowers it to one level, which is an octagon."""
    kit.assign(square.modifiers.new("round", "SUBSURF"), {"levels": 0, "render_levels": 4})


def two_materials(square):
    kit.assign(square.modifiers.new("shell", "SOLIDIFY"), {"material_offset": 2, "offset": 1})
    square.data.materials.append(kit.simple("unused", "BsdfHair"))
    square.data.materials.append(kit.simple("lining", "Emission", Color=TEAL))


def animated_modifier(square):
    square.scale.x = 0.5
    square.location.x -= 0.5
    animate(square.modifiers.new("array", "ARRAY"), "count", 1, 2)


def animated_material(square):
    colour = square.active_material.node_tree.nodes["Diffuse BSDF"].inputs["Color"]
    animate(colour, "default_value", (*GOLD, 1), (*TEAL, 1))


def driver(square):
    square.driver_add("location", 1).driver.expression = f"frame / {STRETCH} - {SAVED_FRAME}"


def edit_mode(square):
    square.name = "edited"


OBJECTS = [bare, hidden, hidden_in_viewport, modifier, collection_instance, vertex_instances, vertex_colours,
           material_of_the_object, curve, geometry_nodes, geometry_nodes_in_a_collection, metaball,
           linked_from_another_file, keys, constraint, strip, shape_key, armature, armature_and_shape_key,
           hidden_armature, child_of_a_bone, extrapolated_keys, stretched_parent, vanishing, appearing,
           second_slot, face_instances, turned_instances, particles, excluded_collection, background_scene,
           render_subdivision, two_materials, animated_modifier, animated_material, driver, edit_mode]

names = [change.__name__ for change in OBJECTS]
scene = kit.chart(names, percentage=50)
kit.assign(scene.render, {"fps": 30, "fps_base": 1.001, "use_simplify": True,
                          "simplify_subdivision_render": 1, "frame_map_old": 80 * STRETCH,
                          "frame_map_new": 80})
scene.frame_start, scene.frame_end = 4, 6
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (1, 1, 1)}))
for number, change in enumerate(OBJECTS):
    change(kit.shape("plane", kit.material(change.__name__, diffuse), (4 * number, 0, 0)))
kit.place(bpy.data.cameras.new("spare"), "another", (0, 0, 5), (0, 1, 5))
scene.frame_set(SAVED_FRAME)
bpy.context.view_layer.objects.active = bpy.data.objects["edited"]
bpy.ops.object.mode_set(mode="EDIT")
kit.finish(SAVED_FRAME + 1, names=names)
