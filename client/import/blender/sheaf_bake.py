"""Bakes procedural textures to images, over a new set of UVs for each mesh."""

import math
from typing import Any

import bpy

from sheaf_common import same_socket, show_as_emission, use_plain_cycles
from sheaf_shaders import Surface, is_socket

UV_NAME = "sheaf bake"
TEXELS_PER_METRE, LEAST_SIDE, GREATEST_SIDE = 256, 512, 2048
MARGIN = 4  # texels


def image_side(member: Any) -> int:
    scale = abs(member.matrix_world.to_3x3().determinant()) ** (1 / 3)
    side = math.sqrt(sum(face.area for face in member.data.polygons)) * scale * TEXELS_PER_METRE
    return int(min(max(side, LEAST_SIDE), GREATEST_SIDE))


def unwrap(member: Any, side: int) -> None:
    """Textures go on reading the UVs that they did, as those stay the ones for rendering."""
    layers = member.data.uv_layers
    layers.active = layers.new(name=UV_NAME)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.reveal()
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(island_margin=2 * MARGIN / side)
    bpy.ops.object.mode_set(mode="OBJECT")


def bake_value(member: Any, key: str, side: int, surfaces: dict[str, Surface]) -> Any:
    """An image of that value of each of the object's materials, which stand-ins show while it is baked."""
    image = bpy.data.images.new(f"{member.name} {key}", side, side, is_data=key not in ("colour", "emission"))
    worn = [slot.material for slot in member.material_slots]
    for slot, material in zip(member.material_slots, worn):
        stand_in = slot.material = material.copy() if material else bpy.data.materials.new("bare")
        stand_in.use_nodes = True
        tree, value = stand_in.node_tree, material and surfaces[material.name][key]
        if is_socket(value) and key == "normal":
            shader = tree.nodes.new("ShaderNodeBsdfDiffuse")
            tree.links.new(same_socket(stand_in, value), shader.inputs["Normal"])
            tree.links.new(shader.outputs[0], tree.get_output_node("CYCLES").inputs["Surface"])
        elif is_socket(value):
            show_as_emission(stand_in, same_socket(stand_in, value))
        target = tree.nodes.new("ShaderNodeTexImage")
        target.image = image
        tree.nodes.active = target
    bpy.ops.object.bake(type="NORMAL" if key == "normal" else "EMIT", margin=MARGIN, uv_layer=UV_NAME,
                        use_selected_to_active=False, target="IMAGE_TEXTURES", normal_space="TANGENT")
    for slot, material in zip(member.material_slots, worn):
        slot.material = material
    image.pack()
    return image


def read_image(material: Any, key: str, image: Any) -> Any:
    """The socket of new nodes that read a baked image."""
    tree = material.node_tree
    uvs, texture = tree.nodes.new("ShaderNodeUVMap"), tree.nodes.new("ShaderNodeTexImage")
    uvs.uv_map, texture.image = UV_NAME, image
    tree.links.new(uvs.outputs[0], texture.inputs["Vector"])
    if key != "normal":
        return texture.outputs["Color"]
    normals = tree.nodes.new("ShaderNodeNormalMap")
    normals.uv_map = UV_NAME
    tree.links.new(texture.outputs["Color"], normals.inputs["Color"])
    return normals.outputs[0]


def move_materials_to_mesh(member: Any) -> None:
    """The exporter finds a material's UVs only through a mesh that holds it."""
    if any(slot.link == "OBJECT" for slot in member.material_slots):
        member.data = member.data.copy()
        for slot in member.material_slots:
            material, slot.link = slot.material, "DATA"
            slot.material = material


def bake_object(member: Any, surfaces: dict[str, Surface], wanted: dict[str, list[str]]) -> None:
    move_materials_to_mesh(member)
    slots = [slot for slot in member.material_slots if slot.material and wanted.get(slot.material.name)]
    keys = {key for slot in slots for key in wanted[slot.material.name]}
    # glTF keeps each of these pairs in one image, so on one set of UVs.
    for pair in ({"metallic", "roughness"}, {"colour", "alpha"}):
        keys |= {key for key in pair if keys & pair
                 and any(is_socket(surfaces[slot.material.name][key]) for slot in slots)}
    side = image_side(member)
    unwrap(member, side)
    images = {key: bake_value(member, key, side, surfaces) for key in sorted(keys)}
    for slot in slots:
        surface, copy = dict(surfaces[slot.material.name]), slot.material.copy()
        for key, value in surface.items():
            if is_socket(value):
                surface[key] = read_image(copy, key, images[key]) if key in images else same_socket(copy,
                                                                                                    value)
        surfaces[copy.name], slot.material = surface, copy


def bake(objects: list[Any], surfaces: dict[str, Surface], wanted: dict[str, list[str]]) -> None:
    """`wanted` has the values to bake for each material. Objects that share a mesh share its images."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    use_plain_cycles(scene, 2)
    scene.world = None
    for member in layer.objects:
        member.select_set(False)
    for member in objects:
        member.hide_render = True  # or Cycles would load the whole scene for every bake
    for member in objects:
        if member.type != "MESH" or not member.data.polygons or member.data.library or \
                not any(slot.material and wanted.get(slot.material.name) for slot in member.material_slots):
            continue
        visitor = member.name not in layer.objects  # it is in a collection that is only instanced
        if visitor:
            scene.collection.objects.link(member)
        member.hide_render = member.hide_select = False
        member.hide_set(False)
        member.select_set(True)
        layer.objects.active = member
        bake_object(member, surfaces, wanted)
        member.select_set(False)
        member.hide_render = True
        if visitor:
            scene.collection.objects.unlink(member)
    for member in objects:
        member.hide_render = False
