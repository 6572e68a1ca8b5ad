"""Animations with a root for each frame: they render as one scene, and only what changed is sent."""

import dataclasses
import json

import numpy as np
import pytest

from support.farm import assert_same_pixels, read_image
from support.scene_format import nodes, read_index
from support.slide import CARD, save_slide, sliding_card

TINY = ("--size", "16x16", "--samples", "1")
NOT_CAMERA = ("frame", "time", "settings")


def stored_assets(farm):
    return {bytes.fromhex(path.name): path.stat().st_size for path in (farm.directory / "assets").iterdir()}


def test_each_frame_is_rendered_from_its_own_root(sheaf, tmp_path):
    slide = save_slide(tmp_path / "slide.sheaf", {3: -1, 4: 0, 9: 1})
    sheaf.run("render", slide, *TINY, "--frames", "all", "--metadata", "-o", tmp_path / "{scene}_##.exr")

    frames = sorted(tmp_path.glob("*.exr"))
    assert [path.name for path in frames] == ["slide_03.exr", "slide_04.exr", "slide_09.exr"]
    for path, column in zip(frames, (4, 8, 12)):
        red = read_image(path)[7, :, 1] < 0.01
        assert red[column - 1:column + 1].all() and red.sum() <= 5
    assert json.loads((tmp_path / "slide_09.json").read_text())["frame"] == 9
    assert_same_pixels(sheaf.render(slide, *TINY), read_image(frames[0]))


def test_a_frame_that_the_file_lacks_is_refused(sheaf, tmp_path):
    slide = save_slide(tmp_path / "slide.sheaf", {3: -1, 4: 0, 9: 1})
    said = sheaf.run("render", slide, "--frames", "3-5", "-o", "#.png", status=2).stderr
    assert "slide.sheaf: it has no frame 5: its 3 frames lie from 3 to 9" in said


def test_a_later_frame_that_cannot_be_rendered_is_named(sheaf, tmp_path):
    slide = tmp_path / "slide.sheaf"
    with nodes.SceneFile(slide) as file:
        file.add(sliding_card(0), 1)
        file.add(nodes.Scene(objects=[nodes.Object(name="Matte", motion=np.zeros((1, 3, 4)))]), 7)
    said = sheaf.run("render", slide, *TINY, "--frames", "all", "-o", "#.png", status=2).stderr
    assert "frame 7: " in said and '"Matte": motion' in said


def test_a_frame_in_which_one_object_moved_sends_only_its_root(farm, tmp_path):
    slide = save_slide(tmp_path / "slide.sheaf", {1: -1, 2: 0, 3: 1}, ballast=True)
    _, roots = read_index(slide)
    farm.start_coordinator()
    farm.submit(slide, *TINY, "--frames", "1")
    first = stored_assets(farm)
    farm.submit(slide, *TINY, "--frames", "1-2")
    both = stored_assets(farm)

    assert both.keys() - first.keys() == {roots[2]}
    assert both[roots[2]] < 1000 < 250_000 < sum(first.values())


def save_scenes(path, scenes):
    with nodes.SceneFile(path) as file:
        for number, scene in enumerate(scenes):
            file.add(scene, number)
    return path


def cards(*places, **lists):
    objects = [nodes.Object(mesh=0, translation=place) for place in places]
    return nodes.Scene(meshes=[CARD], materials=[nodes.Material(metallic=0)], objects=objects, **lists)


def cameras_of(sheaf, path, *options):
    sheaf.run("render", path, *TINY, *options, "--metadata", "-o", path.parent / "#.exr")
    return [{key: value for key, value in json.loads(each.read_text()).items() if key not in NOT_CAMERA}
            for each in sorted(path.parent.glob("[0-9]*.json"))]


@pytest.mark.parametrize("options", [(), ("--views", "views.json", "--fstop", "2")], ids=["auto", "relative"])
def test_a_camera_that_goes_by_the_bounds_goes_by_those_of_all_snapshots(sheaf, tmp_path, options):
    (tmp_path / "views.json").write_text('[{"eye": [0, 0, 3], "relative": true}]')
    options = [tmp_path / word if word == "views.json" else word for word in options]
    path = save_scenes(tmp_path / "walk.sheaf", [cards(), cards((9, 0, 0)), cards((11, 0, 0))])
    options += ["--transparent"]
    first, second, third = cameras_of(sheaf, path, "--frames", "all", *options)
    assert first == second == third
    empty, left, right = (read_image(each) for each in sorted(tmp_path.glob("*.exr")))
    assert not empty[..., 3].any()
    assert left[:, :8, 3].any() and not left[:, 8:, 3].any()
    assert right[:, 8:, 3].any() and not right[:, :8, 3].any()
    assert_same_pixels(sheaf.render(path, *TINY, "--frames", "2", *options), right)


@pytest.mark.parametrize("options", [("--ground",), ("--turntable", "4")], ids=["ground", "turntable"])
def test_the_ground_and_the_turntable_go_by_all_snapshots(sheaf, tmp_path, options):
    def picture(name, *scenes):
        return sheaf.render(save_scenes(tmp_path / name, scenes), *TINY, "--frames", "1", "--eye", "2,2,3",
                            *options)

    here, lower = cards((0, 0, 0)), cards((1, -1, 0))
    before, after = picture("a.sheaf", lower, here, here), picture("b.sheaf", here, here, lower)
    assert_same_pixels(before, after)
    assert not np.array_equal(before, picture("c.sheaf", here, here))


def test_a_lamp_in_any_snapshot_keeps_the_studio_out_of_all(sheaf, tmp_path):
    unlit = dataclasses.replace(sliding_card(0), lamps=[nodes.Lamp()])
    lit = dataclasses.replace(unlit, objects=[*unlit.objects, nodes.Object(lamp=0, translation=(0, 0, 2))])
    assert not sheaf.render(save_scenes(tmp_path / "a.sheaf", [unlit, lit]), *TINY)[0, 0, :3].any()
    assert sheaf.render(save_scenes(tmp_path / "b.sheaf", [unlit, unlit]), *TINY)[0, 0, :3].all()


def test_info_counts_the_snapshots_and_checks_each(sheaf, tmp_path):
    slide = save_slide(tmp_path / "slide.sheaf", {3: -1, 4: 0, 9: 1})
    assert "3, from frame 3 to 9" in sheaf.run("info", slide).stdout
    described = json.loads(sheaf.run("info", slide, "--json").stdout)
    assert described["snapshots"] == {"count": 3, "first_frame": 3, "last_frame": 9}
    torn = nodes.Scene(meshes=[nodes.Mesh(parts=[nodes.Part(positions=np.eye(3), triangles=[0, 1, 3])])])
    said = sheaf.run("info", save_scenes(tmp_path / "torn.sheaf", [cards(), cards(), torn]), status=2).stderr
    assert "torn.sheaf: frame 2: meshes[0]" in said


def test_a_damaged_array_of_a_later_snapshot_is_called_that(sheaf, tmp_path):
    path = save_scenes(tmp_path / "slide.sheaf", [sliding_card(0), sliding_card(0, ballast=True)])
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    for command in (("info", path), ("render", path, *TINY, "--frames", "all", "-o", tmp_path / "#.png")):
        said = sheaf.run(*command, status=2).stderr
        assert "slide.sheaf: frame 1: " in said and "the file is damaged" in said
