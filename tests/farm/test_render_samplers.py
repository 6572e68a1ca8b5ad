"""Chi-squared tests: each sampler draws from the density that it claims."""

import numpy as np
import pytest

from support.chi_squared import (BINS, COUNT, EVERYWHERE, RANDOM, sphere_surprise, square_counts, surprise,
                                 turns)
from support.gltf import Gltf, quad
from support.kernels import ask
from support.stages import skylit_room


def filter_integral(offset):
    x = offset / 3
    return 0.5 + x + sum(weight * np.sin(2 * np.pi * k * x) / (2 * np.pi * k * 0.35875)
                         for k, weight in enumerate((0.48829, 0.14128, 0.01168), 1))


# From each warp's answer back to the unit square, where it should be uniform.
UNWARPS = {
    "disk": lambda told: ((told[0][:, :2] ** 2).sum(axis=1), turns(told[0])),
    "triangle": lambda told: (told[0][:, 2:].sum(axis=1) ** 2, told[0][:, 2] / told[0][:, 2:].sum(axis=1)),
    "cosine": lambda told: (told[1][:, 2] ** 2, turns(told[1])),
    "pixel filter": lambda told: (filter_integral(told[1][:, 3]), RANDOM[:, 1]),
    "cone": lambda told: (2 - 2 * told[2][:, 2], turns(told[2])),
    "sequence across pixels": lambda told: told[3][:, :2].T,
    "lens across pixels": lambda told: told[3][:, 2:].T,
}


@pytest.fixture(scope="module")
def empty(module_sheaf):
    return Gltf().save(module_sheaf.folder / "empty.gltf")


@pytest.fixture(scope="module")
def warped(module_sheaf, empty):
    return ask(module_sheaf, empty, "warps", RANDOM, np.arange(COUNT)[:, None])


@pytest.mark.parametrize("name", UNWARPS)
def test_warp(warped, name):
    assert surprise(square_counts(*UNWARPS[name](warped)), np.full(BINS ** 2, COUNT / BINS ** 2)) < 4


def test_a_pixels_points_are_stratified_and_its_pairs_independent(module_sheaf, empty):
    pair, sample = np.mgrid[:8, :1024].reshape(2, -1)
    told = ask(module_sheaf, empty, "warps", 0, np.c_[0 * pair + 5, sample + 2048, pair])
    points = told[3][:, :2].reshape(8, -1, 2)
    for these in points:
        for columns in 2 ** np.arange(11):
            assert (np.histogram2d(*these.T, (columns, 1024 // columns), [(0, 1), (0, 1)])[0] == 1).all()
    counts = sum(square_counts(one[:, 0], other[:, 0]) for one, other in zip(points, points[1:]))
    assert surprise(counts, np.full(BINS ** 2, 7 * 1024 / BINS ** 2)) < 4


def test_the_lens_is_stratified_together_with_the_pixel(module_sheaf, empty):
    """The first four dimensions of Sobol's sequence put 8 points in each box of that volume."""
    points = ask(module_sheaf, empty, "warps", 0, [(5, 2048 + sample, 0) for sample in range(2048)])[3]
    for boxes in (4, 4, 4, 4), (16, 1, 16, 1), (1, 16, 1, 16), (1, 1, 16, 16), (2, 8, 8, 2):
        assert (np.histogramdd(points, boxes, [(0, 1)] * 4)[0] == 8).all()


CLEAR = {"transmission": {"transmissionFactor": 1}}
MATERIALS = {
    "matte": {"specular": {"specularFactor": 0}},
    "plastic": {"colour": 0.1, "roughness": 0.4},
    "metal": {"metallic": 1, "roughness": 0.5},
    "rough metal": {"metallic": 1, "roughness": 1},
    "brushed metal": {"metallic": 1, "roughness": 0.4, "anisotropy": {"anisotropyStrength": 0.8}},
    "frosted sheet": {"roughness": 0.5, **CLEAR},
    "frosted glass": {"roughness": 0.7, **CLEAR, "volume": {"thicknessFactor": 1}},
    "coated velvet": {"colour": 0.1, "clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.4},
                      "sheen": {"sheenColorFactor": [1, 0.5, 0.2], "sheenRoughnessFactor": 0.5}},
    "leaf": {"diffuse_transmission": {"diffuseTransmissionFactor": 0.6}},
}


def scattered(sheaf, name, cosine, front):
    scene = Gltf()
    scene.add(quad(), scene.material(**MATERIALS[name]))
    out = np.sqrt(1 - cosine ** 2) * np.array([0.6, 0.8, 0]) + (0, 0, cosine)
    samples, densities, *_ = ask(sheaf, scene.save(sheaf.folder / "swatch.glb"), "scattering", RANDOM,
                                 EVERYWHERE,
                                 out, front, options=("--env", "0,0,0"))
    return samples, densities[:, 0]


@pytest.mark.parametrize("cosine, front", [(0.9, True), (0.4, False)])
@pytest.mark.parametrize("name", MATERIALS)
def test_material(module_sheaf, name, cosine, front):
    assert sphere_surprise(*scattered(module_sheaf, name, cosine, front)) < 4


def test_a_wrong_density_is_noticed(module_sheaf):
    samples, densities = scattered(module_sheaf, "metal", 0.9, True)
    assert sphere_surprise(samples, densities * (1 + 0.15 * EVERYWHERE[:, 0])) > 4


def lit(sheaf, scene, place, normal, *options):
    scene.camera(eye=(0, 0, 0), target=(0, -1, -1))
    return ask(sheaf, scene.save(sheaf.folder / "lit.glb"), "lighting", RANDOM, EVERYWHERE, place, normal,
               options=options)[:2]


def test_environment_map(module_sheaf):
    scene = Gltf()
    scene.add(quad(100, centre=(0, 0, -2)))
    samples, told = lit(module_sheaf, scene, (0, 0, 0), (0, 1, 0), "--env-rotate", 70)
    assert sphere_surprise(samples, told[:, 0]) < 4


@pytest.mark.parametrize("side", [2, 6], ids=["few", "many"])
def test_light_tree(module_sheaf, side):
    scene = Gltf()
    scene.add(quad(100, centre=(0, 0, -2)))
    for column, row in np.ndindex(side, side):
        centre = (4 * (column + 0.5) / side - 2, 4 * (row + 0.5) / side - 1, -1)
        scene.add(quad(3.6 / side, centre=centre), scene.glowing(1 + (3 * column + row) % 5))
    samples, told = lit(module_sheaf, scene, (0.3, 0, 0.5), (0, 0.6, -0.8), "--env", "0,0,0")
    assert sphere_surprise(samples, told[:, 0]) < 4


def test_windows(module_sheaf):
    samples, told = lit(module_sheaf, skylit_room(0.5), (0.5, 0.2, -0.3), (0, 1, 0), "--env", "1,1,1")
    assert told[0, 1] == 1
    assert sphere_surprise(samples, told[:, 0]) < 4
