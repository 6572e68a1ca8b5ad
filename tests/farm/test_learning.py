"""What a device learns about a frame before it renders: right, and the same however the frame is split."""

import os

import numpy as np
import pytest

from support.gltf import Gltf, floor, quad, rotation
from support.kernels import bare_render
from support.stages import SKYLIGHT, skylit_room

SMALL = ("--size", "24x16", "--samples", 1)
SKY = ("--env", "4,4,4")


def learn(sheaf, scene, *options, **how):
    return bare_render(sheaf, scene, *SMALL, *options, **how)[1]


@pytest.fixture(scope="module")
def room(module_sheaf):
    scene = skylit_room(0.5)
    scene.light("point", 1, translation=(2, 0, 0))
    scene.light("directional", 3, direction=(0.3, -1, 0))
    scene.camera(eye=(0, 0, 3), target=(0, -0.5, 0))
    return scene.save(module_sheaf.folder / "room.glb")


@pytest.fixture(scope="module")
def usual(module_sheaf, room):
    return learn(module_sheaf, room, *SKY)["guide"]


def test_a_rooms_window_is_found(usual):
    [portal] = usual["portals"]
    np.testing.assert_allclose(portal["from_camera"], (0, 1, -3), atol=0.05)
    np.testing.assert_allclose(portal["size"], SKYLIGHT, rtol=0.1)
    assert usual["admitted_sun_share"] > 2 * usual["sun_share"] > 0


@pytest.mark.parametrize("options", [("--seed", 7, "--samples", 3), ("--region", "8,4,9,5"), ("--chunk", 1)],
                         ids=["seed and samples", "region", "chunks"])
def test_the_guide_is_learnt_once_and_never_differs(module_sheaf, room, usual, options):
    report = learn(module_sheaf, room, *SKY, *options)
    assert report["guide"] == usual and report["frames_learnt"] == 1


def test_the_size_of_the_pool_does_not_show_in_the_guide(module_sheaf, room, usual):
    one_core = ("taskset", "--cpu-list", min(os.sched_getaffinity(0)))
    assert learn(module_sheaf, room, *SKY, prefix=one_core)["guide"] == usual


def test_the_light_that_arrives_decides_the_shares(sheaf):
    """A share goes by the square root: the sun gives the floor 9, and the lamp far above it 1."""
    scene = Gltf()
    scene.add(floor(8), scene.matte(0.5))
    scene.light("directional", 9, direction=(0, -1, 0))
    scene.light("point", 100 ** 2, translation=(0, 100, 0))
    scene.camera(eye=(0, 1, 1))
    guide = learn(sheaf, scene.save(sheaf.folder / "floor.glb"), "--env", "0,0,0")["guide"]
    assert guide["sun_share"] == pytest.approx(3 / (3 + 1), abs=0.005)


def test_paths_follow_the_real_materials(sheaf):
    """The camera sees only a mirror, on which no light is sampled. The wall that it shows has the sun behind
    it and a lamp before it, so the sun, which shines on the mirror, gets only the smallest share."""
    scene = Gltf()
    scene.add(quad(4, centre=(0, 0, -1)), scene.material(metallic=1, roughness=0))
    scene.add(quad(4, centre=(0, 0, 1)), scene.matte(0.5, doubleSided=True))
    scene.light("directional", 100, direction=(1, 0, -1))
    scene.light("point", 1, translation=(0, 0, 0.5))
    scene.camera(eye=(0, 0, 0), target=(0, 0, -1))
    guide = learn(sheaf, scene.save(sheaf.folder / "mirror.glb"), "--env", "0,0,0")["guide"]
    assert guide["sun_share"] < 0.1


def test_a_pass_that_pauses_for_slow_rays_learns_the_same(sheaf):
    """Coinciding copies of the floor make each ray slow, and change nothing else."""
    guides = []
    for copies in (1, 1000):
        scene, ground = Gltf(), floor(8)
        scene.add(ground | {"indices": np.tile(ground["indices"], copies)}, scene.matte(0.5),
                  rotation=rotation((1, 0, 1), 20))
        scene.light("directional", 3, direction=(0, -1, 0))
        scene.light("point", 5, translation=(0, 2, 0))
        scene.camera(eye=(0, 2, 1))
        guides.append(learn(sheaf, scene.save(sheaf.folder / "floor.glb"), "--env", "studio")["guide"])
    assert guides[0] == guides[1] and 0 < guides[0]["emitter_share"] < 1
