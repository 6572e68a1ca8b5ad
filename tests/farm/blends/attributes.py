"""A row of squares that each emit an attribute of a mesh, an object or an instance, and Cycles' render."""

import bpy
import numpy as np

import kit

RANDOM = np.random.default_rng(1)
CASES = {}


def case(kind, output, **properties):
    def add(build):
        CASES[build.__name__] = kind, output, properties, build
        return build

    return add


def stored(domain, kind, field, width, dtype=float):
    def build(square):
        data = square.data.attributes.new("wear", kind, domain).data
        data.foreach_set(field, (1.9 * RANDOM.random(len(data) * width)).astype(dtype))

    CASES[f"{kind} by {domain}".lower()] = "Attribute", "Color", {"attribute_name": "wear"}, build


stored("POINT", "FLOAT", "value", 1)
stored("EDGE", "FLOAT", "value", 1)
stored("FACE", "FLOAT_VECTOR", "vector", 3)
stored("FACE", "INT", "value", 1, int)
stored("POINT", "BOOLEAN", "value", 1, int)
stored("CORNER", "FLOAT2", "vector", 2)
stored("CORNER", "BYTE_COLOR", "color", 4)


def crumple(square):
    for vertex in square.data.vertices:
        vertex.co.z = RANDOM.random() / 2


@case("VertexColor", "Color")
def colour_for_rendering(square):
    for name in "first", "second", "third":
        data = square.data.color_attributes.new(name, "FLOAT_COLOR", "POINT").data
        data.foreach_set("color", RANDOM.random(4 * len(data)))
    square.data.color_attributes.render_color_index = 1


@case("TexCoord", "UV")
def uv_for_rendering(square):
    layer = square.data.uv_layers.new(name="second")
    layer.data.foreach_set("uv", RANDOM.random(2 * len(layer.data)))
    layer.active_render = True


@case("TexCoord", "Generated")
def generated_before_a_modifier(square):
    crumple(square)
    kit.assign(square.modifiers.new("twist", "SIMPLE_DEFORM"), {"deform_method": "TAPER", "deform_axis": "X"})


@case("TexCoord", "Generated")
def own_texture_space(square):
    kit.assign(square.data, {"use_auto_texspace": False, "texspace_location": (-1, 0, -1),
                             "texspace_size": (3, 2, 4)})


@case("TexCoord", "Object")
def space_of_another_object(square):
    anchor = kit.place(None, "anchor", (square.location.x - 2, -2, -1), (square.location.x - 2, -2.2, -3))
    square.active_material.node_tree.nodes["Texture Coordinate"].object = anchor


@case("NewGeometry", "Normal")
def smooth_normals(square):
    crumple(square)
    square.data.shade_smooth()


@case("NewGeometry", "Normal")
def some_flat_faces(square):
    smooth_normals(square)
    square.data.polygons[5].use_smooth = square.data.polygons[6].use_smooth = False


@case("NewGeometry", "Normal")
def custom_normals(square):
    square.data.shade_smooth()
    normals = RANDOM.random((len(square.data.loops), 3)) + (0, 0, 1)
    square.data.normals_split_custom_set(normals / np.linalg.norm(normals, axis=1, keepdims=True))


@case("NewGeometry", "Normal")
def custom_normals_on_flat_faces(square):
    some_flat_faces(square)
    normals = RANDOM.random((len(square.data.loops), 3)) + (0, 0, 1)
    square.data.normals_split_custom_set(normals / np.linalg.norm(normals, axis=1, keepdims=True))


@case("NewGeometry", "Normal")
def sharp_edges(square):
    smooth_normals(square)
    square.data.set_sharp_from_angle(angle=0.5)


@case("NewGeometry", "Normal")
def mirrored(square):
    smooth_normals(square)
    square.scale = (-1, 1, 2)


@case("NormalMap", "Normal")
def tangents_of_uvs_without_area(square):
    layer = square.data.uv_layers[0]
    layer.data.foreach_set("uv", [0] * (2 * len(layer.data)))
    square.active_material.node_tree.nodes["Normal Map"].inputs["Color"].default_value = (0.8, 0.3, 0.8, 1)


@case("NormalMap", "Normal")
def tangents(square):
    smooth_normals(square)
    square.active_material.node_tree.nodes["Normal Map"].inputs["Color"].default_value = (0.9, 0.7, 0.8, 1)


@case("NewGeometry", "Pointiness")
def pointiness(square):
    crumple(square)
    square.modifiers.new("split", "EDGE_SPLIT").split_angle = 0.6


@case("NewGeometry", "Random Per Island")
def islands(square):
    pointiness(square)


@case("ObjectInfo", "Random")
def random_by_name(square):
    square.name = "Würfel"


@case("ObjectInfo", "Color")
def object_colour(square):
    square.color = (0.2, 0.4, 0.9, 1)


@case("ObjectInfo", "Object Index")
def object_index(square):
    square.pass_index = 3


@case("Attribute", "Color", attribute_type="OBJECT", attribute_name="tint")
def property_of_the_object(square):
    square["tint"], square.data["tint"] = (0.3, 0.6), 0.9


@case("Attribute", "Color", attribute_type="VIEW_LAYER", attribute_name="season")
def property_of_the_scene(square):
    scene["season"] = 0.4


@case("ObjectInfo", "Random")
def random_by_instance(square):
    """Its faces shrink to points, which then carry small squares."""
    tree = bpy.data.node_groups.new("scatter", "GeometryNodeTree")
    square.modifiers.new("scatter", "NODES").node_group = tree
    for side in "INPUT", "OUTPUT":
        kit.add_socket(tree, side, "Geometry")
    source, points, grid, paint, scatter, sink = map(tree.nodes.new, (
        "NodeGroupInput", "GeometryNodeMeshToPoints", "GeometryNodeMeshGrid", "GeometryNodeSetMaterial",
        "GeometryNodeInstanceOnPoints", "NodeGroupOutput"))
    points.mode, scatter.inputs["Scale"].default_value = "FACES", (0.5, 0.5, 0.5)
    paint.inputs["Material"].default_value = square.active_material
    for node, socket in ((source, points.inputs[0]), (points, scatter.inputs["Points"]),
                         (grid, paint.inputs[0]), (paint, scatter.inputs["Instance"]),
                         (scatter, sink.inputs[0])):
        tree.links.new(node.outputs[0], socket)


@case("Attribute", "Color", attribute_type="INSTANCER", attribute_name="tint")
def attribute_of_instances(square):
    square.data.attributes.new("tint", "FLOAT_VECTOR", "FACE").data.foreach_set("vector", RANDOM.random(48))
    random_by_instance(square)
    tree = square.modifiers["scatter"].node_group
    renumber, numbers = map(tree.nodes.new, ("GeometryNodeSetID", "FunctionNodeRandomValue"))
    numbers.inputs["Max"].default_value = 1e6
    tree.links.new(next(output for output in numbers.outputs if output.enabled), renumber.inputs["ID"])
    tree.links.new(tree.nodes["Mesh to Points"].outputs[0], renumber.inputs[0])
    tree.links.new(renumber.outputs[0], tree.nodes["Instance on Points"].inputs["Points"])


@case("Attribute", "Color", attribute_type="INSTANCER", attribute_name="tint")
def property_of_the_instancer(square):
    kit.assign(square, {"instance_type": "FACES", "show_instancer_for_render": False})
    square["tint"] = (0.1, 0.8, 0.3)
    kit.shape("plane", square.active_material, (0, 0, 0), size=0.5).parent = square


@case("ObjectInfo", "Color")
def colour_of_the_instancer(square):
    property_of_the_instancer(square)
    square.color = (0.9, 0.1, 0.5, 1)


@case("ObjectInfo", "Object Index")
def index_of_an_instance(square):
    property_of_the_instancer(square)
    square.pass_index, bpy.context.object.pass_index = 2, 1


def sprinkle(square):
    square.show_instancer_for_render = False
    grain = kit.shape("cube", square.active_material, (square.location.x, 50, 0))
    square.active_material.node_tree.nodes["Emission"].inputs["Strength"].default_value = 0.25
    kit.assign(square.modifiers.new("sand", "PARTICLE_SYSTEM").particle_system.settings, {
        "count": 8, "frame_start": -3, "frame_end": 0, "physics_type": "NO", "render_type": "OBJECT",
        "instance_object": grain, "particle_size": 0.25, "size_random": 0.5})


for name in "Index", "Random", "Age", "Size":
    CASES[f"particle {name.lower()}"] = "ParticleInfo", name, {}, sprinkle

scene = kit.chart(CASES)
kit.assign(scene.cycles, {"max_bounces": 0, "samples": 256})
kit.shade(scene.world, lambda nodes: nodes("Background", {"Strength": 0}))
for number, (name, (kind, output, properties, build)) in enumerate(CASES.items()):
    material = kit.material(name,
                            lambda nodes: nodes("Emission", {0: nodes(kind, **properties).outputs[output]}))
    material.cycles.emission_sampling = "NONE"
    build(kit.shape("grid", material, (4 * number, 0, 0), x_subdivisions=4, y_subdivisions=4))
kit.finish(names=list(CASES))
