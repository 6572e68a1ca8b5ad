"""Animations with a root for each frame: they render as one scene, and only what changed is sent."""

import json

from support.farm import assert_same_pixels, read_image
from support.scene_format import nodes, read_index
from support.slide import save_slide, sliding_card

TINY = ("--size", "16x16", "--samples", "1")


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
        file.add(nodes.Scene(objects=[nodes.Object(name="Matte", holdout=True)]), 7)
    said = sheaf.run("render", slide, *TINY, "--frames", "all", "-o", "#.png", status=2).stderr
    assert "frame 7: " in said and '"Matte": holdout' in said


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
