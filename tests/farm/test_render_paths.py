"""Other ways through the same stages: a GPU's portable kernels, the megakernel, and a scene in many buffers.
Oclgrind runs them, and reports any race or access out of bounds."""

import numpy as np
import pytest

from support.farm import needs_tools
from support.gltf import Gltf, floor, quad, rotation, sphere
from support.kernels import bare_render

# 128 paths fit the first group of threads, so the others, which would find no work, need not be simulated.
SETTINGS = ("--size", "16x8", "--samples", 1, "--bounces", 2, "--ground", "--aov", "albedo,normal,depth")
# The usual learning pass has many times the rays of this picture.
SMALL_PASS = ("--learning-grid", 4)
# It lacks intrinsics that optimising or inlining would bring.
OCLGRIND = ("oclgrind", "--data-races", "--quick", "--compute-units", 1, "--num-threads", 1,
            "--global-mem-size", 1 << 23, "--build-options", "-O0 -Dalways_inline=unused")


@pytest.fixture(scope="module")
def everything(module_sheaf):
    """Each class of material and kind of light, a cutout, a pane, and something that moves."""
    scene, random = Gltf(), np.random.default_rng(0)
    textures = [scene.texture(random.integers(0, 256, (128, 128, 4)), nearest=False) for _ in range(5)]
    scene.add(floor(4), scene.matte(baseColorTexture=textures[0]))
    scene.add(quad(1, centre=(-1, 0.5, 1)), scene.material(baseColorTexture=textures[1], alphaMode="BLEND"))
    scene.add(quad(1, centre=(1, 0.5, 1)), scene.material(roughness=0,
                                                          transmission={"transmissionFactor": 1}))
    scene.add(quad(2, centre=(0, 1, -2)), scene.glowing(3, emissiveTexture=textures[2]))
    ball = scene.add(sphere(0.8, 6), scene.material(metallic=1, metallicRoughnessTexture=textures[3],
                                                    clearcoat={
        "clearcoatFactor": 1, "clearcoatTexture": textures[4]}), rotation=rotation((1, 1, 0), 20))
    scene.animate(ball, "translation", [0, 1], [(0, 0.8, 0), (1, 0.8, 0)])
    scene.light("point", 10, translation=(1, 3, 2))
    scene.light("directional", 1, direction=(1, -2, -1))
    scene.camera(eye=(0, 2, 4), target=(0, 0.5, 0))
    return scene.save(module_sheaf.folder / "everything.glb"), *SETTINGS, "--env", "studio", *SMALL_PASS


@pytest.fixture(scope="module")
def usual(module_sheaf, everything):
    pixels, report, _ = bare_render(module_sheaf, *everything)
    assert pixels[..., :3].std() > 0.05 and not report["many_pages"]
    return pixels


@needs_tools("oclgrind")
@pytest.mark.parametrize("options", [("--chunk", 1), ("--megakernel", "--buffer", 100000)],
                         ids=["split", "megakernel in many buffers"])
def test_under_oclgrind(module_sheaf, everything, usual, options):
    pixels, report, complaints = bare_render(module_sheaf, *everything, *options, prefix=OCLGRIND)
    assert complaints == ""
    assert report["many_pages"] == ("--buffer" in options)
    assert np.isclose(pixels, usual, rtol=1e-3, atol=1e-4).mean() > 0.97


@pytest.mark.parametrize("threshold", [(), ("--noise-threshold", 0.1)], ids=["fixed", "adaptive"])
def test_the_size_of_chunks_never_shows(module_sheaf, everything, threshold):
    options = (*everything, "--size", "36x20", "--samples", 80, *threshold)
    reports = [bare_render(module_sheaf, *options, "--chunk", blocks)[1] for blocks in (1, 4, 15)]
    assert len({report["pixels"] for report in reports}) == 1
