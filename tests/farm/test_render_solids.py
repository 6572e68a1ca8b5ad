"""glTF's volumes that scatter light or disperse it, against closed forms."""

import numpy as np
import pytest

from support.gltf import Gltf, box, quad
from support.graphs import host_render
from support.half_space import half_space_reflectance, single_albedo

CLEAR = {"roughness": 0, "transmission": {"transmissionFactor": 1}, "specular": {"specularFactor": 0}}
DIFFUSING = {"diffuse_transmission": {"diffuseTransmissionFactor": 1}, "specular": {"specularFactor": 0}}


def cloudy_cube(sheaf, surface, distance, **scatter):
    """Its middle under a white sky."""
    scene = Gltf()
    volume = {"thicknessFactor": 1, "attenuationColor": [0.2, 0.4, 0.5], "attenuationDistance": distance}
    scene.add(box(), scene.material(**surface, ior={"ior": 1}, volume=volume,
                                    extensions={"KHR_materials_volume_scatter": scatter}))
    scene.camera(half_height=0.2)
    pixels = host_render(sheaf, scene.save(sheaf.folder / "cube.glb"), "--env", "1,1,1", "--size", "8x8",
                         "--samples", 1024, "--bounces", 16)
    return pixels[..., :3].mean(axis=(0, 1))


def test_a_deep_volume_returns_what_chandrasekhar_says(sheaf):
    colour = [0.7, 0.4, 0.2]
    expected = [half_space_reflectance(single_albedo(part)) for part in colour]
    assert cloudy_cube(sheaf, CLEAR, 0.01, multiscatterColor=colour) == pytest.approx(expected, rel=0.02)


def test_a_white_volume_behind_a_diffusing_surface_vanishes_in_a_furnace(sheaf):
    seen = cloudy_cube(sheaf, DIFFUSING, 0.5, multiscatterColorFactor=[1, 1, 1], scatterAnisotropy=0.5)
    assert seen == pytest.approx([1, 1, 1], abs=0.015)


def test_a_diffusing_surface_lets_light_into_a_volume_that_scatters(sheaf):
    """Diffuse light is what the colour is defined for."""
    colour = [0.7, 0.5, 0.3]
    assert cloudy_cube(sheaf, DIFFUSING, 0.01, multiscatterColor=colour) == pytest.approx(colour, rel=0.02)


def test_a_slab_shifts_each_colour_as_its_abbe_number_says(sheaf):
    """Seen at a slant through it, the edge of a white card lies further along for blue than for red."""
    ior, dispersion, thickness, angle, view = 1.5, 4, 2, np.radians(60), 0.1
    wavelengths = np.array([611, 549, 464])
    indices = ior + (ior - 1) * dispersion / 20 * (523655 / wavelengths ** 2 - 1.5168)
    travel = thickness * np.tan(np.arcsin(np.sin(angle) / indices))
    scene = Gltf()
    glass = scene.material(**CLEAR, ior={"ior": ior}, volume={"thicknessFactor": 1},
                           extensions={"KHR_materials_dispersion": {"dispersion": dispersion}})
    scene.add(box((20, 20, thickness)), glass, translation=(0, 0, -thickness / 2))
    scene.add(quad(4, centre=(-2 - travel[1], 0, -thickness - 1e-4)), scene.unlit())
    scene.camera(eye=(np.sin(angle), 0, np.cos(angle)), half_height=view)
    pixels = host_render(sheaf, scene.save(sheaf.folder / "slab.glb"), "--size", "8x8", "--samples", 1024,
                         "--filter", "box")
    covered = 0.5 + (travel - travel[1]) * np.cos(angle) / (2 * view)
    assert covered[0] - covered[2] > 0.25
    assert pixels[..., :3].mean(axis=(0, 1)) == pytest.approx(covered, abs=0.01)
