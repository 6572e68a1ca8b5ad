"""The world, as an environment map. Cycles renders the map of a world that is not of one colour."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from .graphs import constant_light
from .images import decode, encode
from .mesh_data import Floats
from .node_trees import Wiring, output_node, reached, uses_nodes

PLAIN_WIDTH, PROCEDURAL_WIDTH, MAX_WIDTH = 8, 1024, 4096
SKIES_WITH_SUN = ("NISHITA", "SINGLE_SCATTERING", "MULTIPLE_SCATTERING")  # Blender 5 has the last two.


def plain_colour(world: Any) -> tuple[float, ...] | None:
    """None for a graph that is more than one Background node of constants."""
    if not world:
        return (0, 0, 0)
    return constant_light(world, "BACKGROUND") if uses_nodes(world) else tuple(world.color)


@contextlib.contextmanager
def studio(world: Any, width: int, height: int, samples: int) -> Iterator[Any]:
    """A scene of nothing but that world and a camera."""
    scene, lens = bpy.data.scenes.new("studio"), bpy.data.cameras.new("studio")
    scene.world, scene.frame_current = world, bpy.context.scene.frame_current
    scene.camera = bpy.data.objects.new("studio", lens)
    scene.collection.objects.link(scene.camera)
    render, cycles = scene.render, scene.cycles
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", width, height
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
    cycles.samples, cycles.pixel_filter_type = samples, "BOX"
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    try:
        yield scene
    finally:
        bpy.data.batch_remove([scene.camera, lens, scene])


def render_studio(scene: Any, scratch: Path) -> Floats:
    bpy.ops.render.render(scene=scene.name)
    rendered = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    rendered.save_render(str(scratch), scene=scene)
    return decode(scratch.read_bytes(), "Non-Color", scratch.name)[0]


def split_off_sun(scene: Any, world: Any, sky: Any, scratch: Path) -> None:
    """A sky's sun is too small for a map to hold well, so it becomes a lamp of the same light."""
    elevation, rotation = sky.sun_elevation, sky.sun_rotation
    toward = Vector((math.cos(elevation) * math.sin(rotation), math.cos(elevation) * math.cos(rotation),
                     math.sin(elevation)))
    side = 2.2 * math.tan(sky.sun_size / 2)
    with studio(world, 32, 32, 16) as telescope:
        telescope.camera.rotation_euler = toward.to_track_quat("-Z", "Y").to_euler()
        telescope.camera.data.lens = telescope.camera.data.sensor_width / side
        with_sun = render_studio(telescope, scratch)
        sky.sun_disc = False
        radiance = (with_sun - render_studio(telescope, scratch)).mean(axis=(0, 1), dtype=float)[:3].clip(0)
    if radiance.any():
        light = bpy.data.lights.new("sky's sun", "SUN")
        light.energy, light.color = radiance.max() * side ** 2, radiance / radiance.max()
        light.angle = sky.sun_size
        sun = bpy.data.objects.new(light.name, light)
        sun.rotation_euler = toward.to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(sun)


def prepare(scene: Any, world: Any, scratch: Path) -> int:
    """Makes the camera see the world as it lights the scene. Gives the width that the map needs."""
    output = output_node(world)
    world.cycles_visibility.camera = True
    world.cycles.sampling_method = "NONE"  # There is nothing to light, and its tables take a while.
    for link in output.inputs["Volume"].links:
        world.node_tree.links.remove(link)
    width = PLAIN_WIDTH
    for node in [place.node for place in reached(Wiring(), output)]:
        if node.type == "LIGHT_PATH":
            for link in node.outputs["Is Camera Ray"].links:
                if link.to_socket.type == "VALUE":
                    link.to_socket.default_value = 0
                    node.id_data.links.remove(link)
        elif node.type == "TEX_SKY" and node.sky_type in SKIES_WITH_SUN and node.sun_disc:
            split_off_sun(scene, world, node, scratch)
        if getattr(node, "image", None):
            width = max(width, min(node.image.size[0], MAX_WIDTH))
        elif node.type.startswith("TEX_") or node.type == "NEW_GEOMETRY":
            width = max(width, PROCEDURAL_WIDTH)
    return width


def render_map(scene: Any, view_layer: Any, path: Path) -> None:
    """As an OpenEXR file. Call it before the frames are exported, since a sky's sun joins the scene."""
    world = view_layer.world_override or scene.world
    if colour := plain_colour(world):
        pixels = np.full((PLAIN_WIDTH // 2, PLAIN_WIDTH, 4), (*colour, 1), np.float32)
    else:
        width = prepare(scene, world, path)
        with studio(world, width, width // 2, 2) as panorama:
            panorama.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)  # +X is in a map's middle.
            panorama.camera.data.type, panorama.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
            pixels = render_studio(panorama, path)
    path.write_bytes(encode(pixels, as_floats=True))  # Blender's stamps would change the hash each time.
