"""The ground, clamps, bounce limits, filters, the film's range and the noise threshold."""

import numpy as np
import pytest

from support.farm import assert_same_pixels
from support.gltf import Gltf, box, floor, inside_out, quad, rotation, sphere
from support.kernels import bare_render
from support.stages import moved, noise


@pytest.fixture
def table(tmp_path):
    """Black, on one thin leg, seen from above. Its shadow falls beside it."""
    scene, black = Gltf(), {"colour": 0, "doubleSided": True}
    scene.add(moved(floor(1), (-0.5, 1, 0)), scene.matte(**black))
    scene.add(moved(floor(0.01), (-0.5, 0, 0)), scene.matte(**black))
    scene.light("directional", 3, direction=(1, -1, 0))
    scene.camera(eye=(0, 5, 0), target=(0, 0, 0), half_height=1)
    path = scene.save(tmp_path / "table.glb")
    return path, "--size", "16x16", "--filter", "box", "--samples", 16, "--ground"


def test_the_ground_shows_only_its_shadow(sheaf, table):
    alpha = sheaf.render(*table, "--transparent")[..., 3]
    np.testing.assert_allclose(alpha[4:12], 1, atol=1e-3)
    np.testing.assert_allclose(alpha[:4], 0, atol=1e-3)


def test_a_full_shadow_has_no_grain(sheaf):
    scene = Gltf()
    scene.add(floor(0.01), scene.matte(), translation=(5, 0, 0))
    scene.add(floor(2000), scene.matte(), translation=(0, 2, 0))
    scene.camera(eye=(0, 1, 0.1), target=(0, 0, 0))
    path = scene.save(sheaf.folder / "roof.glb")
    pixels = sheaf.render(path, "--size", "16x16", "--samples", 16, "--ground", "--transparent")
    assert not pixels[..., :3].any()
    np.testing.assert_allclose(pixels[..., 3], 1, atol=0.01)


def test_an_unlit_ground_leaves_an_outline_as_it_is(sheaf):
    scene = Gltf()
    scene.add(sphere(1, 8), scene.glowing(1))
    scene.camera(eye=(0, 4, 3), target=(0, 0, 0))
    shot = scene.save(sheaf.folder / "lamp.glb"), "--size", "16x16", "--env", "0,0,0", "--transparent"
    alpha = sheaf.render(*shot)[..., 3]
    assert ((0.1 < alpha) & (alpha < 0.9)).any()
    assert_same_pixels(sheaf.render(*shot, "--ground")[..., 3], alpha)


def test_a_shadow_takes_its_lights_share_from_what_lies_behind(sheaf, table):
    """The sun gives the ground 3 / sqrt(2), and the sky pi / 10, of which the table hides a little."""
    pixels = sheaf.render(*table, "--env", "0.1,0.1,0.1", "--samples", 256)[..., 0]
    left = np.pi / 10 / (np.pi / 10 + 3 / np.sqrt(2))
    assert pixels[4:12, 12:].mean() == pytest.approx(0.1 * 0.94 * left, abs=0.001)
    assert pixels[:4, 12:].mean() == pytest.approx(0.1, abs=0.001)


@pytest.mark.parametrize("skinned", [False, True])
def test_the_ground_lies_under_the_whole_animation(sheaf, skinned):
    """The ball is lowest at frame 7 alone, and stands on the ground then."""
    scene, shape = Gltf(), sphere(0.5, 4)
    if skinned:
        count = len(shape["POSITION"])
        shape.update(JOINTS_0=np.zeros((count, 4), np.uint8), WEIGHTS_0=np.tile([1., 0, 0, 0], (count, 1)))
        mover = scene.node()
        scene.add(shape, scene.unlit(1), skin=scene.append("skins", joints=[mover]))
    else:
        mover = scene.add(shape, scene.unlit(1))
    scene.animate(mover, "translation", [0, 7 / 24, 2], [(0, 3, 0), (0, -2, 0), (0, 3, 0)])
    scene.camera(eye=(0, 0, 6), target=(0, -2, 0), fov=20)
    path = scene.save(sheaf.folder / "ball.glb")
    shot = path, "--size", "16x16", "--samples", 64, "--transparent", "--frames", 7
    bare, grounded = sheaf.render(*shot), sheaf.render(*shot, "--ground")
    assert bare[..., 0].sum() > 30
    np.testing.assert_allclose(grounded[..., :3], bare[..., :3], atol=1e-6)
    assert (grounded - bare)[11:13, 6:10, 3].max() > 0.3


def bulb_in_a_globe(scene):
    scene.add(sphere(0.2, 4), scene.glowing(60))
    scene.add(sphere(0.4, 8), scene.material(roughness=0, transmission={"transmissionFactor": 1},
                                             volume={"thicknessFactor": 1}))


def uplight(scene):
    scene.light("spot", 200, direction=(0, 1, 0), translation=(0, 1.2, 0),
                properties={"spot": {"innerConeAngle": 0.3, "outerConeAngle": 0.45}})
    scene.light("point", 0.5)


def room_lit_by(sheaf, lamp):
    scene = Gltf()
    scene.add(inside_out(box((6, 3, 6))), scene.matte(0.7))
    lamp(scene)
    scene.camera(eye=(2, 0, 0), target=(3, 0, 0))
    return scene.save(sheaf.folder / "room.glb"), "--size", "16x16", "--samples", 32, "--env", "0,0,0"


@pytest.mark.parametrize("lamp", [bulb_in_a_globe, uplight])
def test_no_light_is_deleted_by_default(sheaf, lamp):
    room = room_lit_by(sheaf, lamp)
    pixels = sheaf.render(*room)
    assert_same_pixels(pixels, sheaf.render(*room, "--clamp", 0))
    assert sheaf.render(*room, "--clamp", 1)[..., :3].mean() < 0.7 * pixels[..., :3].mean()


def glowing_box(sheaf, emission, *options):
    """Its walls return half, so what has bounced N times reads `emission` / 2 ** N."""
    scene = Gltf()
    scene.add(inside_out(box()), scene.matte(0.5, emission=emission))
    scene.camera(eye=(0, 0, 0.5))
    path = scene.save(sheaf.folder / "box.glb")
    pixels = sheaf.render(path, "--size", "8x8", "--samples", 64, "--env", "0,0,0", *options)
    return pixels[..., :3].mean(axis=(0, 1))


def test_cycles_clamps_limit_the_mean_of_the_channels_by_bounce(sheaf):
    colour, tiny = np.array([6, 3, 0]), 1e-4
    np.testing.assert_allclose(
        glowing_box(sheaf, colour, "--cycles-clamp", f"0,{tiny}"),
        1.5 * colour, rtol=0.01)
    np.testing.assert_allclose(glowing_box(sheaf, colour, "--cycles-clamp",
                               f"{tiny},0", "--bounces", 1), colour / 4, rtol=0.02)
    scene = Gltf()
    scene.add(quad(9), scene.glowing(colour))
    scene.camera()
    pixels = sheaf.render(scene.save(sheaf.folder / "wall.glb"), "--size", "8x8", "--cycles-clamp", "1,0")
    np.testing.assert_allclose(pixels[4, 4, :3], (2, 1, 0), rtol=1e-5)


@pytest.mark.parametrize("limits, terms", [("0,9,9", 2), ("2,0,0", 4), ("9,0,0", 7)])
def test_diffuse_bounces_have_a_limit_of_their_own(sheaf, limits, terms):
    np.testing.assert_allclose(glowing_box(sheaf, 1, "--bounces", 5, "--bounces-by-kind", limits),
                               sum(0.5 ** k for k in range(terms)), rtol=0.005)


@pytest.mark.parametrize("limits, seen",
                         [("0,0,0", 0),
                          ("0,9,0", 0),
                          ("0,0,1", 0),
                          ("0,0,2", 1),
                          ("0,1,2", 1)])
def test_transmission_bounces_have_a_limit_of_their_own(sheaf, limits, seen):
    """A lit wall behind a slab takes two transmissions to reach."""
    scene = Gltf()
    scene.add(
        box((9, 9, 1)),
        scene.material(
            roughness=0, ior={"ior": 1},
            transmission={"transmissionFactor": 1},
            volume={"thicknessFactor": 1}))
    scene.add(quad(9), scene.matte(1), translation=(0, 0, -2))
    scene.light("point", np.pi, translation=(0, 0, -1))
    scene.camera(fov=1)
    pixels = sheaf.render(scene.save(sheaf.folder / "slab.glb"), "--size", "8x8", "--bounces-by-kind", limits)
    assert pixels[..., 0].mean() == pytest.approx(seen, abs=0.01)


@pytest.mark.parametrize("options, deviation", [
    (("--filter", "box", "--filter-width", 4), 12 ** -0.5), ((), 0.415), (("--filter-width", 6), 1.66),
    (("--filter", "gaussian", "--filter-width", 6), 1.5)])
def test_a_filter_is_as_wide_as_in_blender(sheaf, options, deviation):
    """A slanted edge crosses the pixels at every phase, so their values trace the filter's distribution."""
    scene, slope = Gltf(), 1 / 16
    scene.add(quad(100, centre=(50, 0, 0)), scene.unlit(1),
              rotation=rotation((0, 0, 1), np.degrees(np.arctan(slope))))
    scene.camera(half_height=8)
    covered = sheaf.render(scene.save(sheaf.folder / "edge.glb"), "--size", "16x16",
                           "--samples", 1024, "--env", "0,0,0", *options)[..., 0]
    down, across = np.mgrid[:16, :16] - 7.5
    offset = across - slope * down
    variance = 2 * (abs(offset) * np.where(offset < 0, covered, 1 - covered)).sum(axis=1).mean()
    assert variance ** 0.5 == pytest.approx(deviation, rel=0.02)


@pytest.mark.parametrize("radiance", [2e8, 3e8, 1.47e9, 1e15, 1e21, 1e24])
def test_a_pixel_holds_any_radiance(sheaf, radiance):
    scene, root = Gltf(), radiance ** 0.5
    scene.add(quad(2), scene.matte(0.5))
    scene.camera(half_height=2)
    pixels = sheaf.render(scene.save(sheaf.folder / "card.glb"), "--size", "8x8", "--filter", "box", "--env",
                          f"{root},{root / 2},{1 / root}", "--env-strength", root)
    np.testing.assert_allclose(pixels[0, 0, :3], (radiance, radiance / 2, 1), rtol=3e-4)
    np.testing.assert_allclose(pixels[4, 4, :3], pixels[0, 0, :3] / 2, rtol=3e-4)


def test_a_noise_threshold_spends_samples_where_the_noise_is(sheaf):
    scene = Gltf()
    scene.add(sphere(rings=8), scene.material(0.8, metallic=1, roughness=0.6))
    scene.camera(eye=(0, 0, 12))
    options = scene.save(sheaf.folder / "ball.glb"), "--size", "48x48", "--samples", 256, "--clamp", 0
    full, whole, _ = bare_render(sheaf, *options)
    first, report, _ = bare_render(sheaf, *options, "--noise-threshold", 0.003)
    second, _, _ = bare_render(sheaf, *options, "--noise-threshold", 0.003, "--seed", 1)
    assert report["paths"] < whole["paths"] / 2
    _, floored, _ = bare_render(sheaf, *options, "--noise-threshold", 0.003, "--min-samples", 192)
    assert 0.75 * whole["paths"] <= floored["paths"] < whole["paths"]
    np.testing.assert_array_equal(first[16:32, 16:32], full[16:32, 16:32])
    assert noise(first[:16], second[:16]) < 0.003 ** 2
