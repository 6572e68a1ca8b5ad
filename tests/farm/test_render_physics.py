"""Whole renders of scenes whose radiance is known."""

import numpy as np
import pytest

from support.chart import Chart, means
from support.gltf import Gltf, box, floor, inside_out, joined, quad, rotation, sphere
from support.stages import SKYLIGHT, moved, noise, skylit_room

EXACT = ("--filter", "box", "--clamp", 0)


def render(sheaf, scene, *options):
    return sheaf.render(scene.save(sheaf.folder / "scene.glb"), *EXACT, *options)[..., :3]


# Under a white sky, what absorbs nothing cannot be seen. A cell is a plane, head on or nearly edge on.
furnace = Chart(rtol=0.02, atol=0)


def add_white(name, least=0.98, **fields):
    """It gains no light, and loses none but what `least` allows."""
    for degrees in 0, 75:
        def build(scene, degrees=degrees):
            scene.add(quad(2.1 / np.cos(np.radians(degrees)), 2.1), scene.material(**fields),
                      rotation=rotation((0, 1, 0), degrees))

        furnace.add(f"{name} at {degrees}", build, (least + 1.02) / 2, rtol=0, atol=(1.02 - least) / 2)


COAT = {"clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.3}}
SHEEN = {"sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.3}}
FILM = {"iridescence": {"iridescenceFactor": 1}}
CLEAR = {"transmission": {"transmissionFactor": 1}}
for roughness in 0, 0.05, 0.15, 0.3, 0.5, 0.75, 1:
    for metallic in 0, 0.5, 1:
        add_white(f"metalness {metallic}, roughness {roughness}", metallic=metallic, roughness=roughness)
add_white("clearcoat", metallic=0.5, roughness=0.5, **COAT)
add_white("sheen", **SHEEN)
add_white("frosted sheet", roughness=0.5, **CLEAR)
add_white("diffuse transmission", diffuse_transmission={"diffuseTransmissionFactor": 0.5})
for turn in 0, 1.57:
    add_white(f"anisotropy turned {turn}", metallic=1, roughness=0.3,
              anisotropy={"anisotropyStrength": 0.9, "anisotropyRotation": turn})
add_white("iridescence", 0.85, metallic=0.5, roughness=0.3, **FILM)
add_white("every layer", 0.85, metallic=0.3, roughness=0.4, **COAT, **SHEEN, **FILM, **CLEAR)
for roughness in 0, 0.3, 1:
    furnace.add(f"glass of roughness {roughness}", lambda scene, roughness=roughness: scene.add(
        box((2.1, 2.1, 0.1)), scene.material(roughness=roughness, **CLEAR, volume={"thicknessFactor": 1})), 1)


@pytest.fixture(scope="module")
def in_furnace(module_sheaf):
    return render(module_sheaf, furnace.scene(), *furnace.options(), "--env", "1,1,1", "--samples", 64,
                  "--bounces", 64)


@pytest.mark.parametrize("name", furnace.cases)
def test_white_furnace(in_furnace, name):
    furnace.check(in_furnace, name)


@pytest.mark.parametrize("bounces", [0, 1, 2, 8])
def test_a_closed_emitting_box_gains_a_term_with_each_bounce(sheaf, bounces):
    scene, albedo = Gltf(), np.array([0.2, 0.5, 0.9])
    scene.add(inside_out(box((2, 3, 4))), scene.matte(albedo, emission=1))
    scene.camera(eye=(0.2, 0.1, 1), fov=90)
    pixels = render(sheaf, scene, "--size", "16x16", "--samples", 64, "--bounces", bounces, "--env", "9,9,9")
    np.testing.assert_allclose(pixels.mean(axis=(0, 1)), sum(albedo ** k for k in range(bounces + 2)),
                               rtol=0.01)


def from_above(sheaf, scene, *options):
    """The floor from -1 to 1, and where its pixels are."""
    scene.camera(eye=(0, 0.01, 0), target=(0, -1, 0), half_height=1)
    z, x = (np.mgrid[:32, :32] + 0.5) / 16 - 1
    return render(sheaf, scene, "--size", "32x32", *options)[..., 0], x, z


def test_a_point_light_over_a_plane(sheaf):
    scene = Gltf()
    scene.add(floor(10), scene.matte(0.5))
    scene.light("point", 7, translation=(0.5, 1.5, -0.25))
    pixels, x, z = from_above(sheaf, scene, "--samples", 16)
    distance = np.sqrt((x - 0.5) ** 2 + 1.5 ** 2 + (z + 0.25) ** 2)
    np.testing.assert_allclose(pixels, 0.5 / np.pi * 7 * 1.5 / distance ** 3, rtol=0.003)


def test_a_directional_light_over_a_plane_with_a_shadow(sheaf):
    scene = Gltf()
    scene.add(floor(10), scene.matte(0.5))
    scene.add(moved(floor(1), (-0.75, 1, 0)), scene.matte(0))
    scene.light("directional", np.pi, direction=(0.6, -0.8, 0))
    pixels, x, z = from_above(sheaf, scene, "--samples", 64)
    np.testing.assert_allclose(pixels, np.where((abs(x) < 0.5) & (abs(z) < 0.5), 0, 0.5 * 0.8), atol=0.007)


def test_a_mirror_shows_the_disc_of_a_sun(sheaf):
    scene, radius = Gltf(), 0.1
    scene.add(quad(10), scene.material(metallic=1, roughness=0))
    sun = {"extensions": {"SHEAF_sun": {"angularRadius": radius}}}
    scene.light("directional", 3, direction=(0, 0, -1), properties=sun)
    scene.camera(fov=40)
    pixels = render(sheaf, scene, "--size", "16x16", "--samples", 4)
    np.testing.assert_allclose(pixels[7:9, 7:9], 3 / (np.pi * np.sin(radius) ** 2), rtol=1e-3)
    assert not pixels[:5].any()


def test_the_sky_through_a_window(sheaf):
    """The floor's light is the window's form factor, which four corners add up to."""
    def corner(a, b):
        return sum(p / np.hypot(p, 2) * np.arctan(q / np.hypot(p, 2)) / (2 * np.pi) for p,
                   q in ((a, b), (b, a)))

    pixels, x, z = from_above(sheaf, skylit_room(0.5), "--env", "4,4,4", "--bounces", 0, "--samples", 32)
    seen = sum(corner(SKYLIGHT / 2 + i * x, SKYLIGHT / 2 + j * z) for i in (-1, 1) for j in (-1, 1))
    np.testing.assert_allclose(pixels.mean(), 0.5 * 4 * seen.mean(), rtol=0.005)
    np.testing.assert_allclose(pixels, 0.5 * 4 * seen, rtol=0.25)


def still_life(sheaf, scale=1, offset=0, baked=False):
    """A ball in the sun, beside a sealed box that light must not leak into, cut open by the near plane."""
    def placed(shape):
        return {**shape, "POSITION": shape["POSITION"] * scale + offset} if baked else shape

    scene = Gltf()
    frame = {"scale": [scale] * 3, "translation": [offset] * 3}
    root = scene.node(**({} if baked else frame))
    scene.add(placed(joined(floor(8), moved(sphere(0.7), (-1, 0.7, 0)))), scene.matte(0.6), parent=root)
    scene.add(placed(moved(inside_out(box((1.6, 1.6, 6))), (1, 0.9, 0))),
              scene.matte(0.9, doubleSided=True), parent=root)
    scene.light("directional", 3, direction=(1, -2, -1))
    scene.camera(eye=np.array([0, 1.1, 5]) * scale + offset, target=np.array([0, 0.9, 0]) * scale + offset,
                 half_height=2 * scale, near=2.5 * scale)
    return render(sheaf, scene, "--size", "32x32", "--samples", 32, "--env", "0.3,0.3,0.3")


@pytest.mark.parametrize("scale, offset, baked", [(0.001, 0, False), (1000, 0, True), (1, 8000, False),
                                                  (1, 8000, True), (0.001, 8, False)])
def test_size_and_place_change_nothing(module_sheaf, scale, offset, baked):
    usual, changed = still_life(module_sheaf), still_life(module_sheaf, scale, offset, baked)
    assert usual[:, :14].min() > 0.02
    assert not changed[11:21, 19:29].any()
    np.testing.assert_allclose(means(changed, 8, 8), means(usual, 8, 8), rtol=0.01, atol=0.002)


def test_noise_between_seeds_is_the_error_against_a_converged_render(sheaf, rolling_ball):
    def picture(samples, seed):
        return sheaf.render(rolling_ball, *EXACT, "--size", "48x32", "--env", "studio", "--samples", samples,
                            "--seed", seed)[..., :3]

    converged, pictures = picture(256, 9), [picture(8, seed) for seed in (1, 2, 3, 4)]
    weight = 1 / (converged ** 2 + 0.01)
    error = np.mean([weight * (each - converged) ** 2 for each in pictures])
    assert np.mean(weight * np.var(pictures, axis=0, ddof=1)) == pytest.approx(error, rel=0.15)


def test_a_grid_of_lamps_is_far_cleaner_than_by_power_alone(sheaf):
    """100 by 100 lamps, one apart and one above the floor. Choice by power is worked out here, stratified."""
    samples, side, eye, target = 16, 24, np.array([-0.5, 0.9, -0.5]), np.array([1, 0, 1])
    scene, lamps = Gltf(), np.insert(np.mgrid[:100, :100].reshape(2, -1).T, 1, 1, axis=1).astype(float)
    scene.add(floor(400), scene.matte(0.5))
    scene.instances(scene.mesh(inside_out(floor(0.05)), scene.glowing(400)), TRANSLATION=lamps)
    matrix = np.reshape(scene.json["nodes"][scene.camera(eye, target, fov=40)]["matrix"], (4, 4))[:3, :3]
    pictures = [render(sheaf, scene, "--size", f"{side}x{side}", "--samples", samples, "--bounces", 0,
                       "--env", "0,0,0", "--seed", seed) for seed in (1, 2)]

    down, across = ((np.mgrid[:side, :side] + 0.5) / side * 2 - 1) * np.tan(np.radians(20))
    rays = np.stack([across, -down, -np.ones_like(down)], axis=-1) @ matrix
    points = eye - rays * eye[1] / rays[..., 1:2]
    light = 0.5 / np.pi * 400 * 0.05 ** 2 / ((lamps - points[..., None, :]) ** 2).sum(axis=-1) ** 2
    exact = light.sum(axis=-1)
    strata = light.reshape(side, side, samples, -1)
    picks = np.random.default_rng(0).integers(strata.shape[-1], size=(2, side, side, samples, 1))
    by_power = noise(*(np.take_along_axis(strata, each, -1).sum(axis=2) * strata.shape[-1] for each in picks))
    by_tree = noise(*pictures)
    print(f"noise by power {by_power:.3g}, by the tree {by_tree:.3g}")
    assert np.mean(pictures) == pytest.approx(exact.mean(), rel=0.03)
    assert by_tree < by_power / 4
