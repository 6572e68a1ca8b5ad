"""Sky Textures. Cycles itself works out their tables, so every model of every version is as it has it.

It cannot render while frames are being evaluated, so `prepare_skies` comes before those.
"""

import contextlib
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from .node_trees import Wiring, output_node, reached

SIDE = 256  # Cycles' own table of a scattering sky has as many steps over half a turn.
DISC_STEPS = 33
DISC_REACH = 0.99  # of the sun's radius. At the very rim, its light changes too fast to be measured.
LIMB_DARKENING = 0.6  # as kernels/shader/nodes/emitters.h has it
SCATTERING = ("NISHITA", "SINGLE_SCATTERING", "MULTIPLE_SCATTERING")  # Blender 5 has the last two.

Settings = tuple[tuple[str, Any], ...]


class Tables(NamedTuple):
    sky: tuple[float, ...] = (0, 0, 0)
    disc: tuple[float, ...] = (0, 0, 0)


prepared: dict[Settings, Tables] = {}


def sky_settings(node: Any) -> Settings:
    """All that its tables depend on. They turn with the sun, so its rotation is not among those."""
    values = ((own.identifier, getattr(node, own.identifier)) for own in node.bl_rna.properties
              if own.identifier not in bpy.types.ShaderNode.bl_rna.properties and own.type != "POINTER")
    return tuple((name, value if isinstance(value, (str, int, float)) else tuple(value))
                 for name, value in values if name != "sun_rotation")


def sun_angles(node: Any) -> tuple[float, float]:
    """Its azimuth, from +X toward +Y, and its elevation."""
    if node.sky_type in SCATTERING:
        level = math.cos(node.sun_elevation)
        x, y = level * math.sin(node.sun_rotation), level * math.cos(node.sun_rotation)
        z = math.sin(node.sun_elevation)
    else:
        x, y, z = node.sun_direction
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


def sun_radius(node: Any) -> float:
    return float(node.sun_size) / 2 if node.sky_type in SCATTERING and node.sun_disc else 0


def sky_nodes(world: Any) -> list[Any]:
    output = world and output_node(world)
    places = reached(Wiring(), output) if output else ()
    return [place.node for place in places if place.node.type == "TEX_SKY"]


@contextlib.contextmanager
def studio(width: int, height: int) -> Iterator[Any]:
    """A scene of nothing but a world and a camera, whose pixels are each sampled at their centre."""
    scene, lens = bpy.data.scenes.new("studio"), bpy.data.cameras.new("studio")
    scene.world, scene.camera = bpy.data.worlds.new("studio"), bpy.data.objects.new("studio", lens)
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    scene.world.cycles.sampling_method = "NONE"  # There is nothing to light, and its tables take a while.
    scene.collection.objects.link(scene.camera)
    render, cycles = scene.render, scene.cycles
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", width, height
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
    cycles.samples, cycles.filter_width = 1, 0.01
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    try:
        yield scene
    finally:
        bpy.data.batch_remove([scene.camera, lens, scene.world, scene])


def add_sky(scene: Any, settings: Settings) -> Any:
    """As all that the studio's world shows."""
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexSky")
    for name, value in settings:
        setattr(sky, name, value)
    tree.links.new(sky.outputs[0], tree.get_output_node("CYCLES").inputs["Surface"])
    return sky


def render_studio(scene: Any) -> Any:
    """Its colours, row by row from the bottom."""
    bpy.ops.render.render(scene=scene.name)
    rendered = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    with tempfile.TemporaryDirectory() as folder:
        rendered.save_render(path := str(Path(folder, "sky.exr")), scene=scene)
        image = bpy.data.images.load(path)
        image.colorspace_settings.is_data = True
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        bpy.data.images.remove(image)
    return pixels.reshape(-1, 4)[:, :3]


def table_directions(azimuth: float) -> Any:
    """As the pixels of an image. kernels/shader/nodes/emitters_rows.h explains their order."""
    steps = np.linspace(-1, 1, SIDE)
    round_about, up = np.meshgrid(azimuth + np.linspace(0, math.pi, SIDE), steps * abs(steps) * math.pi / 2)
    return np.stack([np.cos(up) * np.cos(round_about), np.cos(up) * np.sin(round_about), np.sin(up),
                     np.ones_like(up)], axis=-1).astype(np.float32).flatten()


def measure_sky(settings: Settings) -> Any:
    with studio(SIDE, SIDE) as scene:
        sky, tree = add_sky(scene, settings), scene.world.node_tree
        sky.sun_disc = False
        directions = tree.nodes.new("ShaderNodeTexImage")
        directions.interpolation = "Closest"
        directions.image = bpy.data.images.new("directions", SIDE, SIDE, float_buffer=True, is_data=True)
        directions.image.pixels.foreach_set(table_directions(sun_angles(sky)[0]))
        tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["Window"], directions.inputs["Vector"])
        tree.links.new(directions.outputs["Color"], sky.inputs["Vector"])
        colours = render_studio(scene)
        bpy.data.images.remove(directions.image)
    return colours


def measure_disc(settings: Settings) -> Any:
    """Through a slit that runs up its middle, less the sky behind it."""
    with studio(4, DISC_STEPS) as scene:  # Blender renders nothing narrower.
        sky, lens = add_sky(scene, settings), scene.camera.data
        (azimuth, elevation), radius = sun_angles(sky), sun_radius(sky)
        scene.camera.rotation_euler = (math.pi / 2 + elevation, 0, azimuth - math.pi / 2)
        lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
        lens.latitude_max = DISC_REACH * radius * DISC_STEPS / (DISC_STEPS - 1)
        lens.longitude_max = radius / 1000
        lens.latitude_min, lens.longitude_min = -lens.latitude_max, -lens.longitude_max
        with_sun = render_studio(scene)
        sky.sun_disc = False
        colours = (with_sun - render_studio(scene)).reshape(DISC_STEPS, -1, 3).mean(axis=1).clip(0)
    heights = np.linspace(-DISC_REACH, DISC_REACH, DISC_STEPS)
    colours = colours / (1 - LIMB_DARKENING * (1 - np.sqrt(1 - heights ** 2)))[:, None]
    # Each step is then moved outward along its slope, so that the last lie on the rim.
    moves = heights / DISC_REACH - heights
    return (colours + np.gradient(colours, heights, axis=0) * moves[:, None]).clip(0)


def prepare_skies(world: Any) -> None:
    """Of the world as it now stands."""
    prepared.clear()
    for node in sky_nodes(world):
        if (settings := sky_settings(node)) not in prepared:
            disc = measure_disc(settings) if sun_radius(node) else np.zeros(3)
            prepared[settings] = Tables(tuple(measure_sky(settings).flatten().tolist()),
                                        tuple(disc.flatten().tolist()))


def sky_tables(node: Any) -> Tables:
    """A sky that was not prepared, which is a finding, gets the tables of another, or else is black."""
    another = next(iter(prepared.values()), Tables())
    return prepared.get(sky_settings(node), another)
