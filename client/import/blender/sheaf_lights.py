"""Lights as bright as Cycles makes them. Those that have a size become meshes that only emit."""

import math
from dataclasses import dataclass, field
from typing import Any

import bmesh
import bpy
from mathutils import Matrix

from sheaf_common import Colour, Json, Losses, extend, is_animated, mean_of_socket

DISC_SIDES = 32
PUNCTUAL = "KHR_lights_punctual"


@dataclass
class Lamp:
    radiance: Colour
    double_sided: bool


@dataclass
class Lights:
    punctual: dict[str, Json] = field(default_factory=dict)  # by the name of a light's data
    lamps: dict[str, Lamp] = field(default_factory=dict)  # by the name of a material


def blackbody(kelvin: float) -> Colour:
    material = bpy.data.materials.new("blackbody")
    material.use_nodes = True
    node = material.node_tree.nodes.new("ShaderNodeBlackbody")
    node.inputs[0].default_value = kelvin
    return mean_of_socket(material, node.outputs[0])


def node_tint(light: Any, losses: Losses) -> Colour:
    output = light.data.use_nodes and light.data.node_tree.get_output_node("CYCLES")
    if not output or not output.inputs[0].is_linked:
        return (1, 1, 1)
    emission = output.inputs[0].links[0].from_node
    if emission.type == "EMISSION" and not emission.inputs["Strength"].is_linked:
        colour, strength = emission.inputs["Color"], emission.inputs["Strength"].default_value
        if not colour.is_linked:
            return tuple(part * strength for part in colour.default_value[:3])
        if colour.links[0].from_node.type == "BLACKBODY":
            return tuple(part * strength
                         for part in blackbody(colour.links[0].from_node.inputs[0].default_value))
    losses.add("textures and profiles of lights are left out", light.name)
    return (1, 1, 1)


def power(light: Any, losses: Losses) -> Colour:
    """In watts, or for a sun in watts per square metre."""
    data = light.data
    strength, tint = data.energy, node_tint(light, losses)
    if bpy.app.version >= (4, 5):
        strength *= 2 ** data.exposure * (1 if data.normalize else data.area(matrix_world=light.matrix_world))
        if data.use_temperature:
            tint = tuple(a * b for a, b in zip(tint, data.temperature_color))
    return tuple(strength * a * b for a, b in zip(data.color, tint))


def lamp_shape(light: Any) -> Any:
    """In the light's own space. An area light faces its -Z, and a ball keeps its size at any scale."""
    data, shape = light.data, bmesh.new()
    if data.type == "POINT":
        unscale = Matrix.Diagonal([1 / (part or 1) for part in light.matrix_world.to_scale()]).to_4x4()
        bmesh.ops.create_icosphere(shape, subdivisions=2, radius=data.shadow_soft_size, matrix=unscale)
        return shape
    if data.shape in ("DISK", "ELLIPSE"):
        angles = [-2 * math.pi * side / DISC_SIDES for side in range(DISC_SIDES)]
        corners = [(math.cos(angle), math.sin(angle)) for angle in angles]
    else:
        corners = [(-1, -1), (-1, 1), (1, 1), (1, -1)]
    depth = data.size_y if data.shape in ("RECTANGLE", "ELLIPSE") else data.size
    shape.faces.new([shape.verts.new((x * data.size / 2, y * depth / 2, 0)) for x, y in corners])
    return shape


def add_lamp(light: Any, watts: Colour, lights: Lights) -> None:
    mesh, shape = bpy.data.meshes.new(light.name), lamp_shape(light)
    shape.to_mesh(mesh)
    shape.transform(light.matrix_world)
    area = sum(face.calc_area() for face in shape.faces)
    if area == 0:
        return
    # Until Blender 4, an area light gave only pi / 4 of the power that it stated.
    spread = 4 if light.data.type == "AREA" and bpy.app.version < (4, 0) else math.pi
    material = bpy.data.materials.new("lamp")
    # A ball's far side shines through its near one, half each. So it also lights what reaches into it.
    sides = 2 if light.data.type == "POINT" else 1
    lights.lamps[material.name] = Lamp(tuple(part / (spread * area * sides) for part in watts), sides == 2)
    mesh.materials.append(material)
    lamp = bpy.data.objects.new(f"{light.name} lamp", mesh)
    lamp.parent = light
    for collection in light.users_collection:
        collection.objects.link(lamp)


def describe_punctual(data: Any, watts: Colour) -> Json:
    peak = max(watts)
    light: Json = {"color": [part / peak for part in watts]}
    if data.type == "SUN":
        return {**light, "type": "directional", "intensity": peak, "sun": {"angularRadius": data.angle / 2}}
    light.update(type=data.type.lower(), intensity=peak / (4 * math.pi))
    if data.type == "SPOT":
        # Cycles fades by a smooth step and glTF by a square. At 3/4 the width, as much gets through.
        outer = math.cos(data.spot_size / 2)
        light["spot"] = {"outerConeAngle": data.spot_size / 2,
                         "innerConeAngle": math.acos(outer + 0.75 * data.spot_blend * (1 - outer))}
        if bpy.app.version < (4, 0):  # it also dims by the cosine from its axis, whose mean this is
            light["intensity"] *= (1 + outer + data.spot_blend * (1 - outer) / 2) / 2
    return light


def note_losses(light: Any, losses: Losses) -> None:
    data = light.data
    if is_animated(data) or is_animated(data.node_tree):
        losses.add("a light keeps its strength and colour of the current frame", light.name)
    if data.type == "AREA" and data.spread < math.radians(179):
        losses.add("area lights spread over the full 180 degrees", light.name)
    if data.type == "SPOT" and len({round(abs(part), 3) for part in light.matrix_world.to_scale()}) > 1:
        losses.add("a spot light's cone is not stretched by its scale", light.name)
    if data.type == "SPOT" and data.shadow_soft_size > 0:
        losses.add("spot lights cast sharp shadows", light.name)
    if not (data.use_shadow if bpy.app.version >= (4, 2) else data.cycles.cast_shadow):
        losses.add("every light casts shadows", light.name)
    if bpy.app.version >= (4, 0) and light.visible_camera:
        losses.add("the camera does not see lights", light.name)
    if data.energy < 0:
        losses.add("negative lights are left out", light.name)


def prepare(objects: list[Any], losses: Losses) -> Lights:
    lights = Lights()
    for light in (member for member in objects if member.type == "LIGHT"):
        data = light.data
        note_losses(light, losses)
        watts = power(light, losses)
        if max(watts) <= 0 or (data.type == "AREA" and data.cycles.is_portal):
            continue
        if data.type == "AREA" or (data.type == "POINT" and data.shadow_soft_size > 0):
            add_lamp(light, watts, lights)
        else:
            lights.punctual[data.name] = describe_punctual(data, watts)
    return lights


def complete(gltf: Json, lights: Lights) -> None:
    exported = gltf.get("extensions", {}).get(PUNCTUAL, {}).get("lights", [])
    for node in gltf.get("nodes", []):
        reference = node.get("extensions", {}).get(PUNCTUAL)
        if reference and exported[reference["light"]]["name"] not in lights.punctual:
            del node["extensions"][PUNCTUAL]
    for light in exported:
        light.update(lights.punctual.get(light["name"], {}))
        light.pop("range", None)  # Cycles has none
        if "sun" in light:
            extend(gltf, light, "SHEAF_sun", light.pop("sun"))
    for material in gltf.get("materials", []):
        if lamp := lights.lamps.get(material.get("name")):
            peak = max(lamp.radiance)
            material.update(pbrMetallicRoughness={"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0},
                            emissiveFactor=[part / peak for part in lamp.radiance],
                            doubleSided=lamp.double_sided)
            extend(gltf, material, "KHR_materials_emissive_strength", {"emissiveStrength": peak})
            extend(gltf, material, "SHEAF_lamp", {})
