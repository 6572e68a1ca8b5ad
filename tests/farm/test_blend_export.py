""".blend files that the scripts in blends/ make, on Sheaf's engine, against Cycles' own renders of them."""

import re

import numpy as np
import pytest

from support.chart import CELL, means
from support.cycles import (LATEST, PYTHONS, assert_trusted, evaluate, every_choice, given, make_blend,
                            needs_bpy, node, notes_of, render_both, version_id)
from support.farm import read_image

pytestmark = needs_bpy
every_blender = pytest.mark.parametrize("blender", PYTHONS, ids=version_id)


def compare(ours, theirs, rows=9, columns=16):
    """The ratio of brightness, and the relative errors on a grid."""
    ours, theirs = (means(np.minimum(pixels, 10), rows, columns) for pixels in (ours, theirs))
    return ours.mean() / theirs.mean(), np.abs(ours - theirs).sum(axis=2) / (theirs.sum(axis=2) + 0.03)


def strays(blend, ours, theirs, side=2, **tolerances):
    """Each square of a chart that differs, in cells of which it has `side` by `side`."""
    cells = {name: [means(pixels[:, 2 * CELL * number:][:, :CELL].clip(0), side, side)
                    for pixels in (ours, theirs)]
             for number, name in enumerate(notes_of(blend)["names"])}
    return {name: float(abs(ours - theirs).max()) for name, (ours, theirs) in cells.items()
            if not np.allclose(ours, theirs, **tolerances)}


@every_blender
def test_materials(sheaf, blender, tmp_path):
    """A material differs only if it has a node that the table lacks, and then the user is told."""
    blend = make_blend(tmp_path, "swatches", blender=blender)
    findings = notes_of(blend)["findings"]
    assert all(re.search(r": Sheaf lacks its [^:]* node$", finding) for finding in findings)
    named = set(re.findall(r'"(\w+)"', "".join(findings)))
    assert named <= {"mapped_image", "tinted_image", "clipped_alpha", "colour_and_alpha", "procedural",
                     "procedural_emission"}
    differing = strays(blend, *render_both(sheaf, blend, blender, "--samples", 256), rtol=0.03, atol=0.03)
    assert {name: error for name, error in differing.items() if name not in named} == {}


@every_blender
def test_attributes(sheaf, blender, tmp_path):
    blend = make_blend(tmp_path, "attributes", blender=blender)
    assert_trusted(blend)
    assert strays(blend, *render_both(sheaf, blend, blender), side=4, rtol=0.02, atol=0.015) == {}


@every_blender
def test_objects_in_the_last_frame_of_an_animation(sheaf, blender, tmp_path):
    blend = make_blend(tmp_path, "objects", blender=blender)
    assert_trusted(blend)
    sheaf.environment["SHEAF_BLENDER"] = blender
    sheaf.run("render", blend, "--frames", "all", "-o", "frame#.exr")
    assert strays(blend, read_image(sheaf.folder / "frame6.exr"), read_image(blend.with_suffix(".exr")),
                  rtol=0.03, atol=0.03) == {}
    if blender == LATEST:
        info = sheaf.json("info", blend)
        assert info["engine"] == "sheaf"
        assert [camera["name"] for camera in info["cameras"]] == ["overhead", "another"]
        assert info["settings"].items() >= {"width": 16 * len(notes_of(blend)["names"]), "height": 8,
                                            "frame": 5, "first_frame": 4, "last_frame": 6,
                                            "transparent": False}.items()
        assert info["settings"]["fps"] == pytest.approx(29.97, abs=0.001)


def test_shaders_at_every_angle(sheaf, tmp_path):
    blend = make_blend(tmp_path, "balls", blender=LATEST)
    assert_trusted(blend)
    assert strays(blend, *render_both(sheaf, blend, LATEST), atol=0.012) == {}


@pytest.mark.parametrize("blender, lamps", [*((python, "trusted") for python in PYTHONS), (LATEST, "all")],
                         ids=lambda word: word and version_id(word))
def test_lights_world_and_lens(sheaf, blender, lamps, tmp_path):
    blend = make_blend(tmp_path, "lights", lamps, blender=blender)
    if lamps == "trusted":
        assert_trusted(blend)
    brightness, errors = compare(*render_both(sheaf, blend, blender))
    assert brightness == pytest.approx(1, abs=0.02) and errors.max() < 0.08 and np.median(errors) < 0.01


def test_sampling_region_and_overrides(sheaf, tmp_path):
    blend = make_blend(tmp_path, "settings", blender=LATEST)
    assert_trusted(blend)
    assert notes_of(blend)["sampling"] == {"bounces": "5", "bounces-by-kind": "1,2,3", "cycles-clamp": "20,4",
                                           "filter": "gaussian", "filter-width": "2"}
    assert compare(*render_both(sheaf, blend, LATEST))[1].max() < 0.03


def test_markers_focus_and_a_transparent_film(sheaf, tmp_path):
    blend = make_blend(tmp_path, "cut_out", blender=LATEST)
    assert_trusted(blend)
    ours, theirs = render_both(sheaf, blend, LATEST, "--frames", 2)
    assert 0.1 < theirs[..., 3].mean() < 0.9
    for channels in slice(0, 3), [3, 3, 3]:
        np.testing.assert_allclose(*(means(pixels[..., channels], 16, 9) for pixels in (ours, theirs)),
                                   atol=0.03)


@pytest.mark.parametrize("glazing", ["camera", "glass"])
def test_room(sheaf, tmp_path, glazing):
    blend = make_blend(tmp_path, "room", glazing, 64, blender=LATEST)
    brightness, errors = compare(*render_both(sheaf, blend, LATEST))
    assert brightness == pytest.approx(1, abs=0.05) and np.median(errors) < 0.1


def test_values_of_nodes(sheaf):
    graphs = {"given": given("a"), "mean": node("Attribute", output="Fac", attribute_name="a"),
              **every_choice("rgb_to_bw", {"color": given("a")})}
    points = [(0, 0, 0), (1, -2, 3), (0.1, 0.2, 0.3), (-50, 7, 1e4)]
    answers = evaluate(sheaf, graphs, {"a": points})
    np.testing.assert_allclose(answers.theirs["given"], points, rtol=1e-6)
    assert answers.strays() == {} and len(answers.theirs) == 3 and answers.findings == []


def test_sheaf_renders_what_it_cannot_match_and_lists_what_it_lost(sheaf, tmp_path):
    blend = make_blend(tmp_path, "troubled", "losses", blender=LATEST)
    said = sheaf.run("render", blend, "--engine", "sheaf", "-o", "out.exr",
                     env={"SHEAF_BLENDER": LATEST}).stderr
    for loss in "Freestyle", 'object "sketch": it shows grease pencil', '"portal"':
        assert loss in said
    assert not (tmp_path / "script ran").exists()


@pytest.mark.parametrize("name, cause", [("gone.png", "missing"), ("diary.png", "not an image")])
def test_bad_image(sheaf, tmp_path, name, cause):
    (tmp_path / "diary.png").write_bytes(b"\x89PNG, and then what is private")
    blend = make_blend(tmp_path, "troubled", name, blender=LATEST)
    said = sheaf.run("info", blend, status=2, env={"SHEAF_BLENDER": LATEST}).stderr
    assert "troubled é.blend" in said and '"poster"' in said and name in said and cause in said
