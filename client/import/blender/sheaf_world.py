"""The world's node tree, rendered to an environment map."""

import math
from typing import Any

import bpy
from mathutils import Vector

import sheaf_images
from sheaf_common import FOLDER, Losses, is_animated, mean_colour, render_to, studio, upstream

PLAIN_WIDTH, PROCEDURAL_WIDTH, GREATEST_WIDTH = 8, 1024, 4096
SKIES_WITH_SUN = ("NISHITA", "SINGLE_SCATTERING", "MULTIPLE_SCATTERING")  # Blender 5 has the last two.


def split_off_sun(scene: Any, sky: Any) -> None:
    """A sky's sun is too small for a map to hold well, so it becomes a lamp of the same light."""
    elevation, rotation = sky.sun_elevation, sky.sun_rotation
    toward = Vector((math.cos(elevation) * math.sin(rotation), math.cos(elevation) * math.cos(rotation),
                     math.sin(elevation)))
    side = 2.2 * math.tan(sky.sun_size / 2)
    with studio(32, 32, 16) as telescope:
        telescope.world = scene.world
        telescope.camera.rotation_euler = toward.to_track_quat("-Z", "Y").to_euler()
        telescope.camera.data.lens = telescope.camera.data.sensor_width / side
        with_sun = mean_colour(telescope)
        sky.sun_disc = False
        irradiance = [max(0, (a - b) * side ** 2) for a, b in zip(with_sun, mean_colour(telescope))]
    if max(irradiance) > 0:
        light = bpy.data.lights.new("sky's sun", "SUN")
        light.energy, light.angle = max(irradiance), sky.sun_size
        light.color = [part / light.energy for part in irradiance]
        sun = bpy.data.objects.new(light.name, light)
        sun.rotation_euler = toward.to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(sun)


def prepare(scene: Any, losses: Losses) -> int:
    """Gives the width that the map needs."""
    world = scene.world
    output = world and world.use_nodes and world.node_tree.get_output_node("CYCLES")
    if not output or not output.inputs["Surface"].is_linked:
        return PLAIN_WIDTH
    if is_animated(world.node_tree):
        losses.add("the world's animation is left out")
    for link in output.inputs["Volume"].links:
        losses.add("the world's volume is left out")
        world.node_tree.links.remove(link)
    surface = output.inputs["Surface"].links[0].from_socket
    sheaf_images.check(surface, "the world", losses)
    width = PLAIN_WIDTH
    for node in list(upstream(surface)):
        if node.type == "LIGHT_PATH":
            for link in node.outputs["Is Camera Ray"].links:
                losses.add("the camera sees the world that lights the scene, not a backdrop of its own")
                if link.to_socket.type == "VALUE":
                    link.to_socket.default_value = 0
                    node.id_data.links.remove(link)
        elif node.type == "TEX_SKY" and node.sky_type in SKIES_WITH_SUN and node.sun_disc:
            split_off_sun(scene, node)
        if getattr(node, "image", None):
            width = max(width, min(node.image.size[0], GREATEST_WIDTH))
        elif node.type.startswith("TEX_") or node.type == "NEW_GEOMETRY":
            width = max(width, PROCEDURAL_WIDTH)
    return width


def export(scene: Any, losses: Losses) -> None:
    scene.world = getattr(bpy.context.view_layer, "world_override", None) or scene.world
    if scene.world:
        seen = scene.world.cycles_visibility
        if not (seen.camera and seen.diffuse and seen.glossy and seen.transmission):
            losses.add("the world's ray visibility is ignored")
        seen.camera = True  # or the map would be black
        scene.world.cycles.sampling_method = "NONE"  # there is nothing to light, and its tables take a while
    width = prepare(scene, losses)
    with studio(width, width // 2, 2) as panorama:
        panorama.world = scene.world
        panorama.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)  # +X is the middle of Sheaf's maps
        lens = panorama.camera.data
        lens.type = "PANO"
        (lens if hasattr(lens, "panorama_type") else lens.cycles).panorama_type = "EQUIRECTANGULAR"
        render_to(panorama, FOLDER / "world.exr")
