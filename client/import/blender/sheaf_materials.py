"""Gives every material one Principled shader, fed by constants or by images, and completes its glTF."""

import math
from typing import Any

import bpy

import sheaf_bake
import sheaf_images
from sheaf_common import Json, Losses, extend, is_animated
from sheaf_objects import SHAPES
from sheaf_shaders import DEFAULTS, INPUTS, WHITE, ShaderReader, Surface, follow, is_socket
from sheaf_textures import TEXTURED, approximate, is_procedural, white_like

GLOSSY_COAT = 0.25 if bpy.app.version < (4, 0) else 1  # of glTF's clear coat, at full weight
F0_OF_GLASS = 0.04  # what an index of 1.5 reflects head on


def read_surface(material: Any, losses: Losses) -> Surface:
    if not material.use_nodes or not material.node_tree.get_output_node("CYCLES"):
        material.use_nodes = True
        material.node_tree.nodes.new("ShaderNodeOutputMaterial")
        return {**DEFAULTS, "colour": tuple(material.diffuse_color[:3]), "metallic": material.metallic,
                "roughness": material.roughness, "specular": material.specular_intensity}
    inputs = material.node_tree.get_output_node("CYCLES").inputs
    for link in inputs["Surface"].links:
        sheaf_images.check(link.from_socket, f'material "{material.name}"', losses)
    if is_animated(material.node_tree):
        losses.add("a material keeps its look of the current frame", material.name)
    if inputs["Displacement"].is_linked:
        losses.add("displacement is left out", material.name)
    surface = ShaderReader(material, losses).read(inputs["Surface"])
    if surface["transmission"] and not is_socket(surface["ior"]) and surface["ior"] < 1:
        losses.add("an IOR below 1 is rendered as 1", material.name)
    volume = follow(inputs["Volume"], ())[0]
    if volume.is_output and volume.node.type == "VOLUME_ABSORPTION" and surface["transmission"]:
        colour, density = (volume.node.inputs[name].default_value for name in ("Color", "Density"))
        surface["absorption"] = [(1 - part) * density for part in colour[:3]]
    elif volume.is_output:
        losses.add("left out: volumes", material.name)
        surface["alpha"] = surface["alpha"] if inputs["Surface"].is_linked else 0.0
    return surface


def rebuild(material: Any, surface: Surface) -> None:
    tree = material.node_tree
    for node in list(tree.nodes):
        if node.type == "OUTPUT_MATERIAL" or any(output.type == "SHADER" for output in node.outputs):
            if not any(is_socket(value) and value.node == node for value in surface.values()):
                tree.nodes.remove(node)
    shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
    tree.links.new(shader.outputs[0], tree.nodes.new("ShaderNodeOutputMaterial").inputs["Surface"])
    shader.inputs["Emission Strength"].default_value = 1
    for key in TEXTURED:
        target, value = next(shader.inputs[name] for name in INPUTS[key]
                             if name in shader.inputs), surface[key]
        if is_socket(value):
            tree.links.new(value, target)
        elif value is not None:
            target.default_value = (*value, 1) if isinstance(value, tuple) else value
    material.blend_method = "OPAQUE" if surface["alpha"] == 1 else "BLEND"  # Cycles goes by the shader alone
    if is_socket(surface["alpha"]) and not is_socket(surface["colour"]):
        tree.links.new(white_like(tree, surface["alpha"]), shader.inputs["Base Color"])


def separate_glazing(objects: list[Any], surfaces: dict[str, Surface], losses: Losses) -> None:
    """Glass that casts no shadow wears a thin-walled copy of its material, which lets light through."""
    thin: dict[str, Any] = {}
    for member in (member for member in objects if member.type in SHAPES and not member.visible_shadow):
        for slot in member.material_slots:
            surface = slot.material and surfaces[slot.material.name]
            if not surface or not surface["transmission"] or surface["thin"]:
                continue
            if slot.material.name not in thin:
                copy = thin[slot.material.name] = slot.material.copy()
                surfaces[copy.name] = {**read_surface(copy, losses), "thin": True}
            slot.material = thin[slot.material.name]


def worn_materials(objects: list[Any]) -> list[Any]:
    slots = [slot for member in objects if member.type in SHAPES for slot in member.material_slots]
    return list(dict.fromkeys(slot.material for slot in slots if slot.material))


def dress_all(objects: list[Any], material: Any) -> None:
    for member in objects:
        if member.type == "MESH" and not member.material_slots:
            member.data.materials.append(material)
        for slot in member.material_slots:
            slot.material = material


def tidy_meshes() -> None:
    """The exporter trips over empty slots, and takes the UVs being edited for those that are rendered."""
    bare = bpy.data.materials.new("bare")
    for mesh in bpy.data.meshes:
        for index in [index for index, material in enumerate(mesh.materials) if not material]:
            mesh.materials[index] = bare
        for index, layer in enumerate(mesh.uv_layers):
            if layer.active_render:
                mesh.uv_layers.active_index = index


def prepare(objects: list[Any], bake: bool, losses: Losses) -> dict[str, Surface]:
    """Gives the surfaces by their materials' names."""
    if override := bpy.context.view_layer.material_override:
        dress_all(objects, override)
    surfaces = {material.name: read_surface(material, losses) for material in worn_materials(objects)}
    separate_glazing(objects, surfaces, losses)
    if bake:
        wanted = {name: [key for key in TEXTURED if is_procedural(key, surface[key])]
                  for name, surface in surfaces.items()}
        sheaf_bake.bake(objects, surfaces, wanted)
    encoder = sheaf_images.Encoder(losses)
    for material in worn_materials(objects):
        approximate(material, surfaces[material.name], losses)
        encoder.convert(surfaces[material.name])
        rebuild(material, surfaces[material.name])
    tidy_meshes()
    return surfaces


def factor(surface: Surface, key: str) -> Any:
    """The constant, or what multiplies the image."""
    if not is_socket(surface[key]):
        return surface[key]
    return surface["factors"].get(key, WHITE if isinstance(DEFAULTS[key], tuple) else 1)


def add_specular(gltf: Json, material: Json, surface: Surface) -> None:
    """glTF's layer reflects `weight` at its outline, and head on that times `tint` times the IOR's share."""
    weight, tint = float(surface["specular"] > 0), surface["specular_tint"]
    ior = max(surface["ior"], 1)  # glTF has none below that of air.
    if surface["fresnel"] == 0 and not any(is_socket(surface[key]) for key in ("colour", "metallic")):
        # glTF's metal is white at its outline, but this layer over black can be as strong all over.
        weight, ior = min(max(surface["colour"]), 1), 1.5
        tint = [part / (weight or 1) / F0_OF_GLASS for part in surface["colour"]]
        material["pbrMetallicRoughness"].update(baseColorFactor=[0, 0, 0, factor(surface, "alpha")],
                                                metallicFactor=0)
    elif surface["transmission"] == 1:
        weight *= min(max(tint), 1)
        tint = [part / (weight or 1) for part in tint]
    else:
        tint = [2 * surface["specular"] * part for part in tint]
    extend(gltf, material, "KHR_materials_ior", {"ior": ior})
    extend(gltf, material, "KHR_materials_specular", {"specularFactor": weight, "specularColorFactor": tint})


def complete_material(gltf: Json, material: Json, surface: Surface) -> None:
    exported = material.pop("extensions", {})
    pbr = material.setdefault("pbrMetallicRoughness", {})
    pbr.update(baseColorFactor=[*factor(surface, "colour"), factor(surface, "alpha")],
               metallicFactor=factor(surface, "metallic"), roughnessFactor=factor(surface, "roughness"))
    material.update(doubleSided=True, emissiveFactor=factor(surface, "emission"))
    extend(gltf, material, "KHR_materials_emissive_strength",
           {"emissiveStrength": surface["emission_strength"]})
    if surface["transmission"]:
        extend(gltf, material, "KHR_materials_transmission",
               {**exported.get("KHR_materials_transmission", {}),
                "transmissionFactor": factor(surface, "transmission")})
        if not surface["thin"]:
            colour = [math.exp(-part) for part in surface.get("absorption", (0, 0, 0))]
            extend(gltf, material, "KHR_materials_volume",
                   {"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": colour})
    add_specular(gltf, material, surface)
    if surface["translucency"]:
        extend(gltf, material, "KHR_materials_diffuse_transmission", {
            "diffuseTransmissionFactor": surface["translucency"],
            "diffuseTransmissionColorFactor": factor(surface, "colour"),
            "diffuseTransmissionColorTexture": pbr.get("baseColorTexture")})
    if surface["coat"]:
        extend(gltf, material, "KHR_materials_clearcoat", {
            "clearcoatFactor": surface["coat"] * GLOSSY_COAT,
            "clearcoatRoughnessFactor": surface["coat_roughness"]})
    if surface["sheen"]:
        extend(gltf, material, "KHR_materials_sheen",
               {"sheenColorFactor": [surface["sheen"] * part for part in surface["sheen_tint"]],
                "sheenRoughnessFactor": surface["sheen_roughness"]})
    if surface["anisotropy"]:
        extend(gltf, material, "KHR_materials_anisotropy", {"anisotropyStrength": surface["anisotropy"]})


def complete(gltf: Json, surfaces: dict[str, Surface]) -> None:
    materials = gltf.setdefault("materials", [])
    for material in materials:
        if material.get("name") in surfaces:
            complete_material(gltf, material, surfaces[material["name"]])
    # Cycles shows a bare mesh in light grey, where glTF shows rough metal.
    materials.append({"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.8, 0.8, 1], "metallicFactor": 0,
                                               "roughnessFactor": 0.5}, "doubleSided": True})
    for primitive in (primitive for mesh in gltf.get("meshes", []) for primitive in mesh["primitives"]):
        name = materials[primitive.setdefault("material", len(materials) - 1)].get("name")
        if not surfaces.get(name, {}).get("vertex_colours"):
            primitive["attributes"].pop("COLOR_0", None)
