"""Single-sided faces: those that the camera sees through let light by, and all others block it."""

import numpy as np
import pytest

from support.gltf import Gltf, box, floor, inside_out, joined, quad, rotation, sphere
from support.stages import moved

SMALL = ("--size", "16x16", "--filter", "box", "--samples", 16)
WHITE_SKY = ("--env", "1,1,1")
MIDDLE = np.s_[6:10, 6:10, :3]


def render(sheaf, scene, *options):
    return sheaf.render(scene.save(sheaf.folder / "scene.glb"), *SMALL, *options)


def cube():
    scene = Gltf()
    scene.add(box(), scene.matte((0.8, 0.2, 0.1)))
    scene.camera(eye=(1, 1, 7))
    return scene


def half(shape):
    faces = shape["indices"].reshape(-1, 3)
    return {**shape, "indices": faces[(shape["POSITION"][faces, 1] > -1e-6).all(axis=1)].ravel()}


def sky_box(scene):
    shape = inside_out(box(40))
    sides = [scene.primitive({**shape, "indices": side}, scene.matte(0.5))
             for side in shape["indices"].reshape(6, 6)]
    scene.node(mesh=scene.append("meshes", primitives=sides))


SHELLS = {
    "outline": lambda scene: scene.add(inside_out(box(2.1)), scene.matte(0)),
    "unlit outline": lambda scene: scene.add(inside_out(box(2.1)), scene.unlit(0)),
    "glowing outline": lambda scene: scene.add(inside_out(box(2.1)), scene.glowing(0.3)),
    "outline in the model's mesh": lambda scene: scene.json["meshes"][0]["primitives"].append(
        scene.primitive(inside_out(box(2.1)), scene.matte(0))),
    "mirrored outline": lambda scene: scene.add(inside_out(box()), scene.matte(0), scale=(-1.1, 1.1, 1.1)),
    "dome": lambda scene: scene.add(inside_out(sphere(30, 6)), scene.matte((0.4, 0.6, 0.9))),
    "half a dome": lambda scene: scene.add(moved(half(inside_out(sphere(30, 6))), (0, -1, 0)),
                                           scene.unlit(0.2)),
    "sky box": sky_box,
}


@pytest.mark.parametrize("name", SHELLS)
def test_a_shell_leaves_the_model_in_it_lit(module_sheaf, name):
    scene = cube()
    scene.light("directional", 2, direction=(0, 0, -1))
    SHELLS[name](scene)
    lit = render(module_sheaf, scene, *WHITE_SKY, "--samples", 64)[MIDDLE].mean(axis=(0, 1))
    np.testing.assert_allclose(lit, np.array([0.8, 0.2, 0.1]) * (1 + 2 / np.pi), rtol=0.02)


def test_the_camera_sees_a_dome_lit_by_the_sky(sheaf):
    scene = cube()
    SHELLS["dome"](scene)
    top = render(sheaf, scene, *WHITE_SKY)[:2, :, :3]
    np.testing.assert_allclose(top.mean(axis=(0, 1)), (0.4, 0.6, 0.9), rtol=0.02)


@pytest.mark.parametrize("shell, reflected", [("unlit outline", 1), ("half a dome", 0.2)])
def test_a_mirror_shows_a_dome_but_not_its_own_outline(module_sheaf, shell, reflected):
    scene = Gltf()
    scene.add(box(), scene.material(metallic=1, roughness=0))
    SHELLS[shell](scene)
    scene.camera(eye=(0, -0.5, 7), target=(0, 0.5, 1), fov=5)
    np.testing.assert_allclose(render(module_sheaf, scene, *WHITE_SKY)[MIDDLE], reflected, rtol=1e-3)


@pytest.mark.parametrize("moves", [False, True])
@pytest.mark.parametrize("camera", [{}, {"half_height": 0.9}])
def test_a_face_that_is_turned_away_neither_shades_nor_tints(module_sheaf, camera, moves):
    scene = Gltf()
    scene.add(quad(4), scene.matte(0.9))
    card = scene.add(quad(1), scene.matte((1, 0, 0)), translation=(
        0, 0, 0.1), rotation=rotation((0, 1, 0), 180))
    if moves:
        scene.animate(card, "translation", [0, 1], [(0, 0, 0.1), (1, 0, 0.1)])
    scene.camera(**camera)
    np.testing.assert_allclose(render(module_sheaf, scene, *WHITE_SKY)[MIDDLE], 0.9, rtol=1e-3)


def test_a_room_is_lit_through_the_wall_that_the_camera_looks_through(sheaf):
    scene = Gltf()
    scene.add(inside_out(box(2)), scene.matte(0.5))
    scene.light("directional", np.pi, direction=(0, 0, -1))
    scene.camera()
    np.testing.assert_allclose(render(sheaf, scene, "--bounces", 0)[MIDDLE], 0.5, rtol=1e-3)


@pytest.mark.parametrize("light, furniture", [("lamp", 1), ("window", 1), ("lamp", (6, 6, 3))])
def test_a_room_that_has_light_keeps_its_walls(module_sheaf, light, furniture):
    def room(**fields):
        scene, walls = Gltf(), inside_out(box(6.1))
        sides = [scene.matte(0.7, **fields)] * 6
        if light == "window":
            sides[0] = scene.material(roughness=0, transmission={"transmissionFactor": 1}, **fields)
        else:
            scene.light("point", 5, translation=(0, 0, 1))
        primitives = [scene.primitive({**walls, "indices": side}, material)
                      for side, material in zip(walls["indices"].reshape(6, 6), sides)]
        scene.node(mesh=scene.append("meshes", primitives=primitives))
        scene.add(box(furniture), scene.matte(0.7, **fields), translation=(0, 0, -1.5))
        scene.camera(eye=(2, 0, 2))
        return render(module_sheaf, scene, "--env", "9,9,9")

    np.testing.assert_array_equal(room(), room(doubleSided=True))


def test_the_far_side_of_a_solid_or_a_hill_still_reflects_light(sheaf):
    def landscape(**fields):
        scene = Gltf()
        scene.add(joined(floor(20), moved(half(sphere(1, 6)), (1, 0, 0))), scene.matte(0.8, **fields))
        scene.add(box(1), scene.matte((0.9, 0.1, 0.1), **fields), translation=(-1, 0.51, 0))
        scene.add(quad(6), scene.material(metallic=1, roughness=0, **fields), translation=(0, 0, -2))
        scene.camera(eye=(0, 3, 5))
        return render(sheaf, scene, *WHITE_SKY)

    np.testing.assert_array_equal(landscape(), landscape(doubleSided=True))
