"""Cameras, lenses and punctual lights, against their geometry."""

import numpy as np
import pytest

from support.chart import GREEN, RED, assert_shows
from support.gltf import Gltf, quad, rotation, sphere


def render(sheaf, scene, *options, size="32x32", samples=64):
    return sheaf.render(scene.save(sheaf.folder / "scene.glb"), "--size", size, "--filter", "box",
                        "--samples", samples, "--env", "0,0,0", *options)


def spot_on_film(pixels):
    """The area in pixels, the centre, and the variance about it, of what is bright."""
    weights, places = pixels[..., 0], np.indices(pixels.shape[:2])[::-1] + 0.5
    centre = [np.average(axis, weights=weights) for axis in places]
    return weights.sum(), centre, np.average((places[0] - centre[0]) ** 2, weights=weights)


@pytest.fixture
def card():
    """Through the camera, it is a quarter of the picture's height."""
    scene = Gltf()
    scene.add(quad(), scene.unlit())
    scene.camera((0, 0, 4), fov=90)
    return scene


@pytest.mark.parametrize("size, centre", [("32x32", [16, 16]), ("64x32", [32, 16]), ("16x32", [8, 16])])
def test_vertical_angle_holds_at_any_size(sheaf, card, size, centre):
    area, found, _ = spot_on_film(render(sheaf, card, size=size))
    assert area == pytest.approx(64, rel=0.01) and found == pytest.approx(centre, abs=0.02)


def test_shift(sheaf, card):
    area, centre, _ = spot_on_film(render(sheaf, card, "--shift", "0.25,0.125", size="64x32"))
    assert area == pytest.approx(64, rel=0.01) and centre == pytest.approx([24, 20], abs=0.02)


def test_depth_of_field(sheaf, card):
    """A 12 mm lens at f/0.012 is 1 m wide. Focused at 2 m, it blurs the card by a radius of 2 pixels."""
    _, _, pinhole = spot_on_film(render(sheaf, card))
    _, _, focused = spot_on_film(render(sheaf, card, "--fstop", 0.012, "--focus", 4))
    area, _, blurred = spot_on_film(render(sheaf, card, "--fstop", 0.012, "--focus", 2, samples=256))
    assert focused == pytest.approx(pinhole, abs=0.01)
    assert area == pytest.approx(64, rel=0.02) and blurred - pinhole == pytest.approx(1 + 1 / 6, abs=0.1)


def test_near_plane(sheaf):
    scene = Gltf()
    scene.add(quad(9, centre=(0, 0, 4)), scene.unlit(RED))
    scene.add(quad(9), scene.unlit(GREEN))
    scene.camera((0, 0, 5), near=1.01)
    assert_shows(render(sheaf, scene, samples=1), GREEN)


@pytest.mark.parametrize("choice, colour", [
    ((), RED), (("--camera", "close up"), GREEN), (("--camera", 1), GREEN),
    (("--eye", "9,0,1", "--target", "9,0,0", "--fov", 20), GREEN),
])
def test_choosing_a_camera(sheaf, choice, colour):
    scene = Gltf()
    for x, shown, name in (0, RED, "wide"), (9, GREEN, "close up"):
        scene.add(quad(centre=(x, 0, 0)), scene.unlit(shown))
        scene.camera((x, 0, 1), (x, 0, 0), name=name)
    assert_shows(render(sheaf, scene, *choice, samples=1), colour)


def lit_wall(kind, **properties):
    scene = Gltf()
    scene.add(quad(8), scene.matte())
    scene.light(kind, 10, (1, 0.5, 0.25), properties=properties, translation=(0, 0, 2))
    scene.camera(half_height=2)
    return scene


def cone(cosine, distance):
    return np.clip((cosine - np.cos(0.7)) / (np.cos(0.3) - np.cos(0.7)), 0, 1) ** 2


@pytest.mark.parametrize("kind, properties, options, factor", [
    ("point", {}, (), lambda cosine, distance: 1),
    ("point", {}, ("--light-scale", 0.01), lambda cosine, distance: 0.01),
    ("point", {}, ("--light-scale", 0), lambda cosine, distance: 0),
    ("point", {"range": 3}, (), lambda cosine, distance: np.clip(1 - (distance / 3) ** 4, 0, 1)),
    ("spot", {"spot": {"innerConeAngle": 0.3, "outerConeAngle": 0.7}}, (), cone),
])
def test_light_falls_off(sheaf, kind, properties, options, factor):
    distance = np.sqrt((((np.indices((32, 32)) + 0.5) / 8 - 2) ** 2).sum(axis=0) + 4)
    expected = 10 / np.pi * 2 / distance ** 3 * factor(2 / distance, distance)
    np.testing.assert_allclose(render(sheaf, lit_wall(kind, **properties), *options)[..., :3],
                               expected[..., None] * (1, 0.5, 0.25), rtol=0.01, atol=expected.max() * 0.02)


@pytest.mark.parametrize("scale, option", [(1e5, "--light-scale"), (1e-6, "--light-scale"), (1, None)])
def test_hint_for_a_white_or_black_frame(sheaf, scale, option):
    scene = lit_wall("point")
    scene.json["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"] *= scale
    said = sheaf.run("render", scene.save(sheaf.folder / "scene.glb"), "--size", "16x16", "--samples", 1,
                     "--exposure", 0, "-o", "out.png").stderr
    assert option in said if option else "--light-scale" not in said


@pytest.mark.parametrize("options, hinted", [((), True), (("--env", "0,0,0"), False)])
def test_hint_for_a_model_lost_in_the_default_void(sheaf, options, hinted):
    scene = Gltf()
    scene.add(quad(0.5), scene.matte(0.5))
    scene.light("directional", 3)
    scene.camera()
    said = sheaf.run("render", scene.save(sheaf.folder / "scene.glb"), "--size", "16x16", "--samples", 1,
                     *options, "-o", "out.png").stderr
    assert ("--env studio" in said) == hinted


@pytest.mark.parametrize("size", [(64, 32), (32, 64)])
def test_automatic_camera_fits_and_centres_the_model(sheaf, size):
    scene = Gltf()
    scene.add(sphere(), scene.unlit(), translation=(500, -20, 3), rotation=rotation((1, 2, 3), 50))
    area, centre, _ = spot_on_film(render(sheaf, scene, size="%dx%d" % size))
    assert area == pytest.approx(np.pi * (0.86 * 16) ** 2, rel=0.02)
    assert centre == pytest.approx(np.divide(size, 2), abs=0.1)


def test_empty_scene_shows_the_sky(sheaf):
    assert_shows(render(sheaf, Gltf(), "--env", "1,0,0", samples=1), RED)
