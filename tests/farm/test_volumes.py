"""Media in meshes and in the world, held against closed forms. The kernels run as C++."""

import numpy as np
import pytest

from support.graphs import card, host_render, op, save, scene, shader
from support.kernels import run_program
from support.scene_format import nodes

CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TRIANGLES = [triangle for a, b, c, d in FACES for triangle in ((a, b, c), (a, c, d))]
TINT = np.array([0.9, 0.5, 0.1])


def slab(material, near, far, side=4):
    """A box between two places on the camera's axis. The camera is at 5."""
    return nodes.Part(positions=CORNERS * (side, side, (near - far) / 2) + (0, 0, (near + far) / 2),
                      triangles=TRIANGLES, material=material)


def filled(volume):
    """With no surface."""
    *operations, output = shader(volume).operations
    link, = output.inputs
    return nodes.Shader(operations=[*operations, nodes.Operation(kind=output.kind, inputs=[
        nodes.Input(name="volume", source=link.source, output=link.output)])])


def absorbing(density=1):
    return filled(op("volume_absorption", color=TINT, density=density))


def ramp():
    """From 0 to 1 along a slab from 1 to -1."""
    along = op("separate_xyz", vector=op("texture_coordinate")["object"])["z"]
    return op("math", operation="multiply_add", value=along, value_001=0.5, value_002=0.5)


def seen(sheaf, made, samples=1, sky=1, *options):
    pixels = host_render(sheaf, save(sheaf, made), "--size", "8x8", "--samples", samples, "--bounces", 250,
                         "--clamp", 0, "--env", f"{sky},{sky},{sky}", *options)
    return pixels[..., :3].mean((0, 1))


@pytest.mark.parametrize("slabs, depth", [
    ([slab(0, 1, -1)], 2),
    ([slab(0, 6, 2)], 3),  # The camera is within it.
    ([slab(0, 2, -2), slab(1, 1, -0.5, side=3)], 4 + 2 * 1.5),
    ([slab(0, 7, 3), slab(1, 4, 2, side=3)], 2 + 2 * 2),
], ids=["slab", "round the camera", "nested", "overlapping"])
def test_absorption_follows_beers_law(sheaf, slabs, depth):
    light = seen(sheaf, scene([absorbing(), absorbing(2)], slabs))
    assert light == pytest.approx(np.exp(-(1 - TINT) * depth), rel=0.002)


def test_each_instance_is_a_volume_of_its_own_even_when_mirrored(sheaf):
    copies = [nodes.Object(mesh=0), nodes.Object(mesh=0, translation=(0, 0, 0.5), scale=(-0.9, 0.9, 1),
                                                 moves=True)]
    assert seen(sheaf, scene([absorbing()], [slab(0, 1, -1)], copies)) == pytest.approx(
        np.exp(-(1 - TINT) * 4), rel=0.002)


def test_a_density_that_varies_follows_beers_law(sheaf):
    light = seen(sheaf, scene([absorbing(ramp())], [slab(0, 1, -1)]), 256)
    assert light == pytest.approx(np.exp(-(1 - TINT)), rel=0.01)


def test_a_walk_goes_on_over_many_rounds(sheaf):
    """Only blue sets the rate of collisions, of which there are hundreds."""
    medium = op("volume_coefficients", scatter_coefficients=(0, 0, 0), absorption_coefficients=op(
        "vector_math", operation="scale", vector=(1, 0, 400), scale=ramp())["vector"])
    light = seen(sheaf, scene([filled(medium)], [slab(0, 1, -1)]), 4)
    assert light == pytest.approx([np.exp(-1), 1, 0], abs=0.01)


@pytest.mark.parametrize("density, depth", [(1, 2), (ramp(), 1)], ids=["uniform", "varying"])
def test_a_medium_that_emits_what_it_absorbs_glows_by_its_opacity(sheaf, density, depth):
    medium = op("add_shader", shader=op("volume_absorption", color=TINT, density=density),
                shader_001=op("emission", color=1 - TINT, strength=density))
    light = seen(sheaf, scene([filled(medium)], [slab(0, 1, -1)]), 256, 0)
    assert light == pytest.approx(1 - np.exp(-(1 - TINT) * depth), rel=0.01)


@pytest.mark.parametrize("medium", [
    op("volume_scatter", color=(1, 0.7, 0.5), density=1.5, anisotropy=0.6),
    op("volume_scatter", color=(1, 1, 1), density=ramp(), phase="rayleigh"),
    op("add_shader", shader=op("volume_scatter", anisotropy=-0.5, density=0.4),
       shader_001=op("volume_scatter", phase="draine", anisotropy=0.3, alpha=2, density=0.4)),
], ids=["coloured", "varying", "two phase functions"])
def test_fog_vanishes_in_a_white_furnace(sheaf, medium):
    assert seen(sheaf, scene([filled(medium)], [slab(0, 1, -1, side=1.2)]), 256) == pytest.approx(1, rel=0.02)


def test_a_lamp_in_fog_is_scattered_once_as_the_integral_says(sheaf):
    """The pixels see nearly one ray, which passes the lamp at 0.1. Few samples do, since they favour it."""
    density, height = 0.3, 0.1
    lamp = nodes.Object(translation=(height, 0, 0), lamp=0)
    made = scene([filled(op("volume_scatter", color=(1, 1, 1), density=density))], [slab(0, 3, -3)],
                 [nodes.Object(mesh=0), lamp], view=1e-4, lamps=[nodes.Lamp(kind="point")])
    z = np.linspace(-3, 3, 60001)
    distance = np.hypot(z, height)
    expected = np.mean(np.exp(-density * (3 - z + distance)) * density / (4 * np.pi * distance ** 2)) * 6
    assert seen(sheaf, made, 4, 0, "--bounces", 0) == pytest.approx(expected, rel=0.02)


def floor_under_lamp(sheaf, fog, depth, samples):
    """Each pixel's share of what Beer's law gives it, where light goes through that depth of black fog on its
    way from a lamp to a white floor, and up to the camera."""
    lamp = nodes.Object(translation=(0, 0, 4), lamp=0)
    made = scene([filled(op("volume_absorption", color=(0, 0, 0))), op("diffuse_bsdf", color=(1, 1, 1))],
                 [fog, card(1)], [nodes.Object(mesh=0), lamp], view=1e-3, camera_z=0.5,
                 lamps=[nodes.Lamp(kind="point")])
    pixels = host_render(sheaf, save(sheaf, made), "--size", "8x8", "--samples", samples, "--bounces", 1)
    return pixels[..., 0] / (np.exp(-depth) / (16 * np.pi))


def test_dim_shadow_rays_are_dropped_evenly_and_keep_the_mean(sheaf):
    assert floor_under_lamp(sheaf, slab(0, 3, -1), 3.5, 1).min() == 0
    assert floor_under_lamp(sheaf, slab(0, 3, -1), 3.5, 256) == pytest.approx(1, rel=0.03)


def test_no_shadow_ray_is_dropped_for_the_empty_part_of_a_volumes_box(sheaf):
    """Its mesh is a thin layer on the floor, and another far above the lamp."""
    low, high = slab(0, 0.01, -1), slab(0, 9, 8)
    layers = nodes.Part(positions=np.vstack([low.positions, high.positions]), material=0,
                        triangles=np.vstack([TRIANGLES, np.add(TRIANGLES, len(CORNERS))]))
    assert floor_under_lamp(sheaf, layers, 0.02, 1) == pytest.approx(1, rel=0.01)


def test_too_many_volumes_are_refused_by_the_object(sheaf):
    copies = nodes.Instances(matrices=np.tile(np.eye(4)[:3], (1 << 16, 1, 1)))
    face = nodes.Part(positions=CORNERS[:3], triangles=[(0, 1, 2)], material=0)
    path = save(sheaf, scene([absorbing()], [face], [nodes.Object(mesh=0, instances=[copies], moves=True)]))
    with pytest.raises(AssertionError, match="more than 65535 volumes"):
        run_program(sheaf, "kernels/render_host", path, "--size", "8x8")
