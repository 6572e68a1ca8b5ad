"""The options that change what is in the scene: clay, the ground, and the scale and turn of its lamps."""

from typing import Any

import bpy
from mathutils import Matrix

from sheaf.blender.render.model import Model
from sheaf.blender.render.properties import scale
from sheaf.blender.render.trees import live_nodes, shader_tree

CLAY = (0.7, 0.7, 0.7, 1)
GROUND_RADII = 100  # Its half width, in radii of the model: a low sun's shadow still ends on it.


def is_lit(socket: Any) -> bool:
    value = socket.default_value
    return bool(socket.is_linked or (any(value[:3]) if socket.type == "RGBA" else value))


def emits(material: Any) -> bool:
    for node in live_nodes(shader_tree(material)):
        if node.type == "EMISSION" and is_lit(node.inputs["Color"]) and is_lit(node.inputs["Strength"]):
            return True
        if node.type == "BSDF_PRINCIPLED" and is_lit(node.inputs["Emission Strength"]) and is_lit(
                node.inputs.get("Emission Color") or node.inputs["Emission"]):
            return True
    return False


def turn_to_clay(material: Any) -> Any:
    if not shader_tree(material):
        material.use_nodes = True
    tree = material.node_tree
    output = tree.get_output_node("CYCLES") or tree.nodes.new("ShaderNodeOutputMaterial")
    for other in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL" and node != output]:
        tree.nodes.remove(other)
    for link in output.inputs["Volume"].links:
        tree.links.remove(link)
    diffuse = tree.nodes.new("ShaderNodeBsdfDiffuse")
    diffuse.inputs["Color"].default_value = CLAY
    output.target = "ALL"
    tree.links.new(diffuse.outputs[0], output.inputs["Surface"])
    return material


def use_clay() -> None:
    for material in bpy.data.materials:
        if not material.is_grease_pencil and not emits(material):
            turn_to_clay(material)
    clay = turn_to_clay(bpy.data.materials.new("Sheaf's clay"))
    for member in bpy.data.objects:
        if member.type in ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD"):
            materials = member.data.materials  # A linked object's slots are read-only, but these are not.
            if not materials:
                materials.append(clay)
            for index, material in enumerate(materials):
                materials[index] = material or clay


def add_ground(scene: Any, model: Model) -> None:
    half = GROUND_RADII * model.radius
    mesh = bpy.data.meshes.new("Sheaf's ground")
    mesh.from_pydata([(-half, -half, 0), (half, -half, 0), (half, half, 0), (-half, half, 0)], [], [range(4)])
    ground = bpy.data.objects.new(mesh.name, mesh)
    ground.location = model.centre.x, model.centre.y, float(model.points[:, 2].min())
    ground.is_shadow_catcher = True
    scene.collection.objects.link(ground)


def scale_lamps(factor: float) -> None:
    scale(bpy.data.lights, "energy", factor)


def free_lamps(scene: Any) -> list[tuple[Any, Matrix]]:
    """Frees the lamps from whatever moves them, for a turntable. Returns where each stands."""
    scene.frame_set(scene.frame_current)
    depsgraph = scene.view_layers[0].depsgraph
    places = [(member, member.evaluated_get(depsgraph).matrix_world.copy())
              for member in scene.objects if member.type == "LIGHT"]
    for lamp, _ in places:
        lamp.parent = None
        lamp.constraints.clear()
        lamp.animation_data_clear()
    return places
