"""The ground, the clamp and the noise threshold."""

import numpy as np
import pytest

from support.farm import assert_same_pixels
from support.gltf import Gltf, floor, inside_out, sphere
from support.kernels import bare_render
from support.stages import moved, noise, skylit_room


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


@pytest.mark.parametrize("brightness", [0.01, 1, 1e5])
def test_the_default_clamp_does_not_darken_a_room(sheaf, brightness):
    scene = skylit_room(0.8)
    scene.light("directional", 10 * brightness, direction=(1, -2, 0))
    scene.add(moved(inside_out(floor(0.3)), (-2, 0.9, -2)), scene.glowing(50 * brightness))
    scene.camera(eye=(3, 0, 3), target=(0, 0, 0), fov=60)
    options = scene.save(sheaf.folder / "room.glb"), "--size", "24x16", "--samples", 32, "--env", ",".join(
        [str(brightness)] * 3)
    assert sheaf.render(*options)[..., :3].mean() == pytest.approx(
        sheaf.render(*options, "--clamp", 0)[..., :3].mean(), rel=0.02)


def test_a_noise_threshold_spends_samples_where_the_noise_is(sheaf):
    scene = Gltf()
    scene.add(sphere(rings=8), scene.material(0.8, metallic=1, roughness=0.6))
    scene.camera(eye=(0, 0, 12))
    options = scene.save(sheaf.folder / "ball.glb"), "--size", "48x48", "--samples", 256, "--clamp", 0
    full, whole, _ = bare_render(sheaf, *options)
    first, report, _ = bare_render(sheaf, *options, "--noise-threshold", 0.003)
    second, _, _ = bare_render(sheaf, *options, "--noise-threshold", 0.003, "--seed", 1)
    assert report["paths"] < whole["paths"] / 2
    np.testing.assert_array_equal(first[16:32, 16:32], full[16:32, 16:32])
    assert noise(first[:16], second[:16]) < 0.003 ** 2
