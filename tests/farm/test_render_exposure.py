"""With no options, a model is neither black nor white, and stands out from the backdrop."""

import numpy as np
import pytest

from support.farm import assert_same_pixels, read_image
from support.gltf import Gltf, box, quad, rotation

SMALL = ("--size", "16x16", "--filter", "box", "--samples", 256)
FROM_BLENDER = "Khronos glTF Blender I/O v4.5.48"


def wall(folder, kind, intensity, generator=None, name="wall.glb", camera=True):
    """Grey, with a lamp two metres before it. The left half glows as well."""
    scene = Gltf()
    scene.json["asset"]["generator"] = generator or "a test"
    scene.add(quad(1, 2, (-0.5, 0, 0)), scene.matte(0.5, emission=0.25))
    scene.add(quad(1, 2, (0.5, 0, 0)), scene.matte(0.5))
    scene.light(kind, intensity, direction=(0, 0, -1), translation=(0, 0, 2))
    if camera:
        scene.camera(fov=1)
    return scene.save(folder / name)


@pytest.mark.parametrize("generator, kind, intensity, lux", [
    (FROM_BLENDER, "point", 100 * 683 / (4 * np.pi), 100 / (16 * np.pi)),
    (FROM_BLENDER, "point", 100.3 * 683 / (4 * np.pi), 100.3 / (16 * np.pi)),
    (FROM_BLENDER, "point", 683 / (4 * np.pi), 2),  # too dim to see by
    ("glTF-Transform v4", "point", 100 * 683 / (4 * np.pi), 100 / (16 * np.pi)),
    (FROM_BLENDER, "point", 5000 / (4 * np.pi), 5000 / (16 * np.pi)),
    (FROM_BLENDER, "directional", 3 * 683, 3),
    (FROM_BLENDER, "directional", 3, 3),  # the exporter's unitless mode
    (FROM_BLENDER, "point", 100 / (4 * np.pi), 100 / (16 * np.pi)),
    (FROM_BLENDER, "point", 100, 100 / (16 * np.pi)),
    (None, "directional", 3 * 683, 3 * 683),
])
def test_blenders_lamps_are_as_bright_as_in_blender(module_sheaf, generator, kind, intensity, lux):
    pixels = module_sheaf.render(wall(module_sheaf.folder, kind, intensity, generator), *SMALL)
    np.testing.assert_allclose(pixels[8, [2, 13], 0], 0.5 / np.pi * lux + np.array([0.25, 0]), rtol=0.01)


@pytest.mark.parametrize("option", [("--light-scale", 1), ("--exposure", 0)])
@pytest.mark.parametrize("generator", [FROM_BLENDER, None])
def test_an_option_takes_the_lamps_as_they_are(module_sheaf, generator, option):
    path = wall(module_sheaf.folder, "directional", 2000, generator)
    said = module_sheaf.run("render", path, *SMALL, *option, "-o", "out.png").stderr
    assert read_image(module_sheaf.folder / "out.png").min() > 0.99
    assert "Using" not in said


def test_one_exposure_suits_daylight_in_every_frame_and_every_fetch(running_farm):
    farm = running_farm
    path = wall(farm.folder, "directional", 1e5)
    result = farm.run("submit", path, *SMALL, "--tonemap", "srgb", "--frames", "1-2", "-o", "a#.png")
    assert result.stderr.count("--exposure -16") == 1
    farm.run("fetch", "last", "-o", "b#.png")
    first, *others = (read_image(farm.folder / f"{name}.png") for name in ("a1", "a2", "b1"))
    np.testing.assert_allclose(first ** 2.2, 0.5 / np.pi * 1e5 / 2 ** 16, atol=0.01)
    for other in others:
        assert_same_pixels(other, first)


def test_a_batch_scales_only_the_scenes_that_blender_wrote(sheaf):
    paths = (wall(sheaf.folder, "directional", 683, FROM_BLENDER, "a.glb"),
             wall(sheaf.folder, "directional", 1, None, "b.glb"))
    said = sheaf.run("render", *paths, *SMALL, "-o", "{scene}.exr").stderr
    assert said.count("--light-scale") == 1
    np.testing.assert_allclose(*(read_image(sheaf.folder / f"{name}.exr") for name in "ab"), rtol=1e-5)


def test_a_model_with_a_lamp_keeps_the_studio_and_a_shot_does_not(sheaf):
    scene = Gltf()
    scene.add(box(), scene.material((1, 0.8, 0.3), metallic=1, roughness=0.1))
    scene.light("point", 0.1, translation=(0, 3, 0))
    model = scene.save(sheaf.folder / "model.glb")
    assert_same_pixels(sheaf.render(model, *SMALL), sheaf.render(model, *SMALL, "--env", "studio"))
    scene.camera()
    assert not sheaf.render(scene.save(sheaf.folder / "shot.glb"), *SMALL)[0, :, :3].any()


def test_a_models_blinding_lamp_is_turned_down_beside_its_emission_and_the_studio(sheaf):
    dim, bright = (sheaf.render(wall(sheaf.folder, "directional", lux, camera=False), *SMALL)
                   for lux in (2, 16))
    assert_same_pixels(bright, dim)


@pytest.mark.parametrize("kind, intensity", [("directional", 100), ("point", 4000), ("spot", 4000)])
def test_each_shot_of_a_batch_is_exposed_as_it_is_alone(module_sheaf, kind, intensity):
    folder, scene = module_sheaf.folder, Gltf()
    scene.add(quad(6, centre=(2, 0, 0)), scene.matte(0.5))
    scene.light(kind, intensity, direction=(0, 0, -1), translation=(0, 0, 4),
                properties={"spot": {"outerConeAngle": 0.3}} if kind == "spot" else None)
    scene.camera(fov=1)
    paths = scene.save(folder / "bright.glb"), wall(folder, "directional", 2)
    module_sheaf.run("render", *paths, *SMALL, "--tonemap", "srgb", "-o", "{scene}.png")
    for name in "bright", "wall":
        assert 0.2 < read_image(folder / f"{name}.png")[8, 13, 0] ** 2.2 < 0.5


@pytest.mark.parametrize("degrees", [0, 30, -30])
def test_a_mirror_is_darker_than_the_backdrop(module_sheaf, degrees):
    scene = Gltf()
    scene.add(quad(), scene.material(metallic=1, roughness=0), rotation=rotation((0, 1, 0), degrees))
    path = scene.save(module_sheaf.folder / "mirror.glb")
    row = module_sheaf.render(path, *SMALL, "--size", "32x16", "--eye", "0,1,5")[8, :, 1]
    assert row[16] < 0.75 * min(row[0], row[-1])
