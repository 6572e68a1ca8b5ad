"""Motion blur: streaks whose length is known, bad steps, and a .blend's blur held against Cycles."""

import numpy as np
import pytest

from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, notes_of
from support.farm import read_image
from support.gltf import Gltf, quad
from support.graphs import card, host_render, op, save, scene
from support.kernels import run_program
from support.scene_format import nodes

# The view is 8 wide, so a column is a quarter wide.
STRIP = ("--size", "32x4", "--samples", 256, "--filter", "box", "--bounces", 0)
COLUMNS = (np.arange(32) + 0.5) / 4 - 4
GLOW = op("emission", color=(1, 1, 1))


def at(x, y=0, z=0):
    return np.c_[np.eye(3), (x, y, z)]


def profile(sheaf, path, *options):
    return host_render(sheaf, path, *STRIP, *options)[..., 0].mean(axis=0)


def streak(start, end):
    """The share of the time for which a card 1 wide covers each column, as its middle goes evenly."""
    covered = np.minimum(COLUMNS + 0.5, end) - np.maximum(COLUMNS - 0.5, start)
    return pytest.approx(covered.clip(0) / (end - start), abs=0.015)


def strip(objects=None, camera={}, carrier={}, **fields):
    """A card 1 wide that glows, and fills the height of the view."""
    objects = objects or [nodes.Object(mesh=0)]
    made = scene([GLOW], fields.pop("parts", [card(0, side=1)]), objects, **fields)
    return nodes.Scene(**{
        **{name: getattr(made, name) for name in ("shaders", "materials", "meshes", "shutter")},
        "objects": [*objects, nodes.Object(matrix=at(0, 0, 5), **carrier)],
        "cameras": [nodes.Camera(object=len(objects), orthographic=True, half_height=0.5, **camera)]})


OFFSETS = [(-2, 0, 0), (1, 0, 0)] * 4
STREAKS = {
    "object": strip([nodes.Object(mesh=0, motion=[at(-2), at(-0.5), at(1)])]),
    "instances": strip([nodes.Object(mesh=0, instances=[nodes.Instances(
        matrices=[at(0, 9), at(0)], motion=[at(0, 9), at(3, 9), at(-2), at(1)])])]),
    "vertices": strip(parts=[card(0, side=1, motion=OFFSETS)]),
    "both": strip([nodes.Object(mesh=0, motion=[at(1), at(0.5), at(0)])],
                  parts=[card(0, side=1, motion=[(-3, 0, 0), (1, 0, 0)] * 4)]),
    "far from its origin": strip([nodes.Object(mesh=0, matrix=at(-100), motion=[at(-102), at(-99)])],
                                 parts=[card(0, side=1, x=100)]),
    "squashed flat": strip([nodes.Object(mesh=0, scale=(1, 1, 0),
                                         motion=[at(x) * (1, 1, 0, 1) for x in (-2, 1)])]),
    "camera": strip(carrier={"motion": [at(2, 0, 5), at(-1, 0, 5)]}),
    "part of the shutter": strip([nodes.Object(mesh=0, motion=[at(-5), at(1)])], shutter=[0, 1]),
}


@pytest.mark.parametrize("name", STREAKS)
def test_a_streak_is_as_long_as_the_way_and_keeps_its_light(sheaf, name):
    assert profile(sheaf, save(sheaf, STREAKS[name])) == streak(-2, 1)


def test_what_turns_keeps_its_distance_from_the_axis(sheaf):
    """A straight way from one key to the next would cut the corner, and a box round the keys would too."""
    def turned(angle):
        return [(np.cos(angle), -np.sin(angle), 0, 0), (np.sin(angle), np.cos(angle), 0, 0), (0, 0, 1, 0)]

    made = strip([nodes.Object(mesh=0, motion=[turned(-1.5), turned(1.5)])], parts=[card(0, side=1, x=3)])
    seen = profile(sheaf, save(sheaf, made), "--samples", 1024)
    assert not seen[COLUMNS < 2.25].any()
    assert seen[COLUMNS == 3.125] == pytest.approx(2 * np.arcsin(0.5 / 3.125) / 3, abs=0.01)


def sliding_gltf(by):
    """The card's middle goes 6 in each frame, at 1 frame a second, and is at 0 in frame 0."""
    gltf = Gltf()
    glow, shape = gltf.glowing(), quad(1)
    ends = [(-6., 0, 0), (6, 0, 0)]
    if by == "morph":
        node = gltf.node(mesh=gltf.mesh(shape, glow, targets=[{"POSITION": gltf.accessor([(6., 0, 0)] * 4)}]))
        gltf.animate(node, "weights", [-1, 1], [-1., 1])
    elif by == "skin":
        joint = gltf.node()
        gltf.add({**shape, "JOINTS_0": np.zeros((4, 4), np.uint8), "WEIGHTS_0": [(1., 0, 0, 0)] * 4}, glow,
                 skin=gltf.append("skins", joints=[joint]))
        gltf.animate(joint, "translation", [-1, 1], ends)
    else:
        node = gltf.add(shape, glow)
    camera = gltf.camera((0, 0, 5), half_height=0.5)
    if by in ("object", "camera"):
        gltf.animate(node if by == "object" else camera, "translation", [-1, 1],
                     np.add(ends, (0, 0, 5 * (by == "camera"))))
    return gltf


@pytest.mark.parametrize("by", ["object", "camera", "morph", "skin"])
def test_the_shutter_option_blurs_what_a_gltf_animates(sheaf, tmp_path, by):
    path, frame = sliding_gltf(by).save(tmp_path / "slide.glb"), ("--fps", 1)
    assert profile(sheaf, path, *frame, "--shutter", 0.5) == streak(-1.5, 1.5)
    assert profile(sheaf, path, *frame) == pytest.approx(abs(COLUMNS) < 0.5)


def test_a_turntable_blurs_the_model(sheaf, tmp_path):
    """A card 6 wide turns an eighth of a turn either way."""
    gltf = Gltf()
    gltf.add(quad(6, 2), gltf.glowing())
    gltf.camera((0, 0, 5), half_height=0.5)
    seen = profile(sheaf, gltf.save(tmp_path / "card.glb"), "--turntable", 4, "--shutter", 1)
    places = abs(COLUMNS[:, None] + np.linspace(-0.12, 0.12, 25))
    covered = np.minimum(np.arccos(np.minimum(places / 3, 1)) / (np.pi / 4), 1)
    assert seen == pytest.approx(covered.mean(axis=1), abs=0.015)


def test_only_a_frame_in_which_something_moves_has_other_kernels(sheaf, tmp_path):
    def features(starts, shutter):
        gltf = Gltf()
        gltf.animate(gltf.add(quad(), gltf.glowing()), "translation", [starts, 9], [(0., 0, 0), (1, 0, 0)])
        path = gltf.save(tmp_path / "late.glb")
        return run_program(sheaf, "kernels/frame_features", path, "--shutter", shutter).stdout

    assert features(starts=1, shutter=0.5) == features(starts=0, shutter=0) != features(starts=0, shutter=0.5)


@pytest.mark.parametrize("made, words", [
    (strip([nodes.Object(name="Kite", mesh=0, motion=[at(0)] * 130)]),
     'objects[0] "Kite": motion: it has 130 steps; the limit is 129'),
    (strip([nodes.Object(name="Kite", mesh=0, motion=[at(0), at(1e18, 1e18)])]),
     '"Kite": motion: it reaches past 1e+18'),
    (strip(parts=[card(0, motion=OFFSETS[:7])]),
     "motion: its 7 elements are not two or more steps for each of 4"),
    (strip(parts=[card(0, motion=OFFSETS, motion_normals=OFFSETS)]), "the part itself has no normals"),
    (strip(camera={"zoom": [1, 0]}), "zoom: 0 is not from"),
    (strip(camera={"zoom": [1, 2]}, carrier={"motion": [at(0)] * 3}), "zoom: it has 2 elements where 3"),
    (strip(shutter=[0, 2]), "shutter: 2 is not from -1 to 1"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_steps_are_refused_by_name(sheaf, made, words):
    assert words in sheaf.run("info", save(sheaf, made), status=2).stderr


def distance(ours, theirs):
    """The mean error over squares of 4 by 4 pixels, as a share of the light."""
    errors = (ours - theirs)[..., :3].reshape(3, 4, 4, 4, 3).mean((1, 3))
    return float(np.abs(errors).mean() / theirs[..., :3].mean())


@pytest.fixture(scope="module")
def blend(tmp_path_factory):
    made = make_blend(tmp_path_factory.mktemp("blur"), "blur", blender=LATEST)
    assert_trusted(made)
    return made


def render_case(sheaf, blend, name, *options):
    return host_render(sheaf, blend.with_name(f"{name}.sheaf"), "--size", "16x12", *options)


@needs_bpy
def test_each_case_is_blurred_as_in_cycles(sheaf, blend):
    strays, sharp = {}, set()
    for name, options in notes_of(blend)["options"].items():
        theirs = read_image(blend.with_name(f"{name}.exr"))
        if not (error := distance(render_case(sheaf, blend, name, *options), theirs)) <= 0.02:
            strays[name] = error
        if distance(read_image(blend.with_name(f"{name} sharp.exr")), theirs) < 0.04:
            sharp.add(name)
    assert (strays, sharp) == ({}, {"sharp_object", "sharp_layer", "sharp_lamp", "unused_velocity"})


@needs_bpy
def test_a_frame_of_an_animation_is_blurred_as_it_is_alone(sheaf, blend):
    notes = notes_of(blend)
    for name in notes["also_second"]:
        alone, second = (render_case(sheaf, blend, each, *notes["options"][name], "--samples", 8)
                         for each in (name, f"{name} second"))
        assert distance(second, alone) < 0.002, name


@needs_bpy
def test_only_a_camera_that_enters_fog_while_the_shutter_is_open_needs_cycles(blend):
    crossing = 'cycles: scene "Scene": the camera may enter or leave a volume while the shutter is open'
    assert notes_of(blend)["dives"] == [[], [], [crossing]]
