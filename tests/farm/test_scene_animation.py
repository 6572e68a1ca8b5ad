"""Keys, skins, morph targets, moving cameras and lights, and the turntable."""

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, WHITE, Chart, assert_shows
from support.farm import assert_same_pixels, read_image
from support.gltf import Gltf, box, floor, quad, rotation, sphere, turned

# A case's value has one entry for each of these frames, of keys at 0 s and 1 s.
FRAMES = ("--fps", 4, "--frames", "-1,1,2,4,6")
chart = Chart()


def render_frames(sheaf, scene, *options):
    folder = sheaf.folder / sheaf.unique("frames")
    folder.mkdir()
    sheaf.run("render", scene.save(folder / "scene.glb"), *options, "-o", folder / "####.exr")
    return {int(path.stem): read_image(path) for path in folder.glob("*.exr")}


def curtain(scene):
    """It covers the cell's bottom quarter. Each 0.5 that it rises covers another."""
    return scene.add(quad(2, 4, (0, -2.5, 0)), scene.unlit())


def rise(*heights):
    return [(0, height, 0) for height in heights]


@chart.case([0.25, 0.375, 0.5, 0.75, 0.75])
def linear(scene):
    scene.animate(curtain(scene), "translation", [0, 1], rise(0, 1))


@chart.case([0.25, 0.25, 0.5, 0.75, 0.75])
def step(scene):
    scene.animate(curtain(scene), "translation", [0, 0.5, 1], rise(0, 0.5, 1), "STEP")


@chart.case([0.25, 0.25 + 0.4375 / 2, 0.25 + 0.75 / 2, 0.75, 0.75])
def cubic_spline(scene):
    """With a slope of 2 at the start and 0 at the end, the curve is 2t - t * t."""
    scene.animate(curtain(scene), "translation", [0, 1], rise(9, 0, 2, 0, 1, 9), "CUBICSPLINE")


@chart.case([0.25, 0.3125, 0.375, 0.5, 0.5])
def scale_of_a_parent(scene):
    parent = scene.node(translation=(0, -1, 0))
    scene.add(quad(2, 1), scene.unlit(), parent=parent)
    scene.animate(parent, "scale", [0, 1], [(1, 1, 1), (1, 2, 1)])


@chart.case(np.cos(np.radians([0, 40, 80, 160, 160])).clip(0))
def rotation_at_even_speed_by_the_short_way(scene):
    scene.animate(scene.add(quad(), scene.unlit()), "rotation", [0, 1],
                  [(0, 0, 0, 1), -np.array(rotation((1, 0, 0), 160))])


def morphing(scene):
    targets = [{"POSITION": scene.accessor(rise(0, 0, height, height))} for height in (1, 0.5)]
    return scene.mesh(quad(2, 0.5, (0, -0.75, 0)), scene.unlit(), targets=targets)


@chart.case([0.5, 0.5625, 0.625, 0.75, 0.75])
def morph_targets(scene):
    scene.animate(scene.node(mesh=morphing(scene)), "weights", [0, 1], [0, 1, 1, 0])


@chart.case([0.625] * 5)
def morph_weights_of_the_mesh(scene):
    scene.node(mesh=morphing(scene))
    scene.json["meshes"][-1]["weights"] = [0.5, 0.5]


@chart.case([0.5] * 5)
def morph_weights_of_the_node(scene):
    scene.node(mesh=morphing(scene), weights=[0, 1])
    scene.json["meshes"][-1]["weights"] = [1, 0]


@chart.case([0.25, 0.375, 0.5, 0.75, 0.75])
def skin(scene):
    """The top edge follows the second joint by half. The mesh's own node must not move it."""
    joints = [scene.node(), scene.node(translation=(0, 3, 0))]
    binds = np.array([np.eye(4).ravel()] * 2)
    binds[1, 13] = -3
    shape = {**quad(2, 0.5, (0, -0.75, 0)), "JOINTS_0": np.uint8([(0, 1, 0, 0)] * 4),
             "WEIGHTS_0": [(1, 0, 0, 0)] * 2 + [(0.5, 0.5, 0, 0)] * 2}
    scene.add(shape, scene.unlit(), translation=(0, 50, 0),
              skin=scene.append("skins", joints=joints, inverseBindMatrices=scene.accessor(binds)))
    scene.animate(joints[1], "translation", [0, 1], rise(3, 5))


@chart.case([0.25, 0.375, 0.5, 0.75, 0.75])
def skin_of_many_weights(scene):
    """As above, but the second joint has only the last of 24 weights."""
    joints = [scene.node(), scene.node()]
    shape = quad(2, 0.5, (0, -0.75, 0))
    for number in range(6):
        shape[f"JOINTS_{number}"] = np.uint8([(0, 0, 0, number == 5)] * 4)
        shape[f"WEIGHTS_{number}"] = [(1 / 6, 0, 0, 0)] * 2 + [(1 / 12, 0, 0, 0.5 * (number == 5))] * 2
    scene.add(shape, scene.unlit(), skin=scene.append("skins", joints=joints))
    scene.animate(joints[1], "translation", [0, 1], rise(0, 2))


OPTIONS = (*chart.options(), "--samples", 64, "--env", "0,0,0")


@pytest.fixture(scope="module")
def frames(module_sheaf):
    return render_frames(module_sheaf, chart.scene(), *OPTIONS, *FRAMES)


@pytest.mark.parametrize("name", chart.cases)
def test_coverage_at_each_frame(frames, name):
    covered = [chart.cell(frames[number], name)[..., 0].mean() for number in sorted(frames)]
    np.testing.assert_allclose(covered, chart.cases[name][1], atol=0.005)


def test_a_frame_is_the_same_alone(sheaf, frames):
    assert_same_pixels(render_frames(sheaf, chart.scene(), *OPTIONS, "--fps", 4, "--frames", 4)[4], frames[4])


SMALL = ("--size", "8x8", "--filter", "box", "--samples", 16)


def test_choosing_an_animation_and_all_its_frames(sheaf):
    scene = Gltf()
    node = curtain(scene)
    scene.camera(half_height=1)
    scene.animate(node, "translation", [0, 1], rise(0, 1), name="slow")
    scene.animate(node, "translation", [0, 0.5], rise(0.5, 1.5), name="quick")
    for choice, expected in (((), [0.25, 0.5, 0.75]), (("--animation", "quick"), [0.5, 1]),
                             (("--animation", 1), [0.5, 1])):
        frames = render_frames(sheaf, scene, *SMALL, "--env", "0,0,0", "--fps", 2, "--frames", "all", *choice)
        assert [frames[number][..., 0].mean() for number in range(len(frames))] == pytest.approx(expected,
                                                                                                 abs=0.01)
    message = sheaf.run("render", scene.save(sheaf.folder / "two.glb"), "--animation", "run", "-o", "out.exr",
                        status=2).stderr
    assert "slow" in message and "quick" in message


def test_cameras_and_lights_move(sheaf):
    scene = Gltf()
    scene.add(quad(), scene.matte(RED))
    scene.add(quad(centre=(4, 0, 0)), scene.matte(GREEN))
    dolly = scene.node()
    scene.camera(half_height=1, parent=dolly)
    scene.animate(dolly, "translation", [0, 1], [(0, 0, 0), (4, 0, 0)])
    scene.animate(scene.light("directional", np.pi), "rotation", [0, 1],
                  [(0, 0, 0, 1), rotation((0, 1, 0), 60)])
    frames = render_frames(sheaf, scene, *SMALL, "--fps", 1, "--frames", "0-1")
    assert_shows(frames[0], RED)
    assert_shows(frames[1], (0, 0.5, 0))


def test_turntable_turns_the_model_under_fixed_light(sheaf):
    scene = Gltf()
    side = quad(centre=(0, 0, 1))
    for colour in (RED, GREEN, BLUE, WHITE):
        scene.add(side, scene.matte(colour), translation=(7, 0, -3))
        side = turned(side, [(0, 0, -1), (0, 1, 0), (1, 0, 0)])
    scene.light("directional", np.pi, direction=(-0.6, 0, -0.8))
    scene.camera((7, 0, 5), (7, 0, -3), half_height=0.5)
    frames = render_frames(sheaf, scene, *SMALL, "--turntable", 4)
    assert len(frames) == 4
    for number, colour in zip(sorted(frames), (RED, GREEN, BLUE, WHITE)):
        assert_shows(frames[number], 0.8 * np.array(colour))


def test_turntable_keeps_the_sky_still_and_the_model_in_view(sheaf):
    scene = Gltf()
    scene.add(sphere(), scene.matte())
    frames = render_frames(sheaf, scene, *SMALL, "--samples", 256, "--turntable", 3)
    for pixels in frames.values():
        np.testing.assert_allclose(pixels, frames[min(frames)], rtol=0.1, atol=0.03)
    scene.add(box((9, 1, 1)), scene.matte())
    for pixels in render_frames(sheaf, scene, "--size", "48x48", "--samples", 4, "--turntable", 8,
                                "--transparent").values():
        assert pixels[..., 3].any() and not pixels[[0, -1], :, 3].any() and not pixels[:, [0, -1], 3].any()


def test_elevation(sheaf):
    scene = Gltf()
    scene.add(floor(), scene.unlit())
    level, above, below = (render_frames(sheaf, scene, *SMALL, "--env", "0,0,0", "--elevation",
                                         degrees)[0][..., 0]
                           for degrees in (0, 90, -45))
    assert level.mean() < 0.001 and above.mean() > 0.3 and below.mean() == 0
