""".blend files that the scripts in blends/ make, against Cycles' own renders of them.

Most tests run with `blender`, and again with each Python in SHEAF_TEST_BPY, a list like PATH. Each of those
has the bpy wheel of another version."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support.chart import CELL, means
from support.farm import PATIENCE, needs_tools, read_image

needs_blender = needs_tools("blender")
SCRIPTS = Path(__file__).parent / "blends"
EXPORTER = Path(__file__).parents[2] / "client/import/blender"
PYTHONS = [path for path in os.environ.get("SHEAF_TEST_BPY", "").split(":") if path]
INSTALLED = pytest.param("blender", marks=needs_blender)
with_one_blender = pytest.mark.parametrize("blender", [INSTALLED], indirect=True, scope="module")


@pytest.fixture(scope="module", params=[INSTALLED, *PYTHONS],
                ids=lambda program: Path(program).parent.parent.name or program)
def blender(request):
    return request.param


@pytest.fixture
def user(sheaf, blender):
    """The command line of someone who has that Blender."""
    sheaf.environment["SHEAF_BLENDER"] = blender
    return sheaf


def make_blend(folder, script, *arguments, blender="blender"):
    path = folder / f"{script} é.blend"
    start = ["-c"] if blender in PYTHONS else ["--background", "--factory-startup", "--python-exit-code", "1",
                                               "--python-expr"]
    code = f"import sys; sys.dont_write_bytecode = True; sys.path.append({str(SCRIPTS)!r}); import {script}"
    subprocess.run([blender, *start, code, "--", path, *map(str, arguments)],
                   check=True, timeout=PATIENCE, env={**os.environ, "HOME": str(folder)})
    return path


def compare_with_cycles(sheaf, blend):
    """The ratio of brightness, and the relative errors on a 16 by 9 grid. The size is the file's own."""
    ours, theirs = (means(np.minimum(pixels, 10), 9, 16) for pixels in (
        sheaf.render(blend, "--samples", 64, "--filter", "box"), read_image(blend.with_suffix(".exr"))))
    return ours.mean() / theirs.mean(), np.abs(ours - theirs).sum(axis=2) / (theirs.sum(axis=2) + 0.03)


def export(blender, blend, folder):
    """The report of the export script, run as client/import/blender.c does."""
    shutil.copytree(EXPORTER, folder)
    subprocess.run([blender, "-b", "-P", "sheaf_export.py", "--factory-startup", "--", blend], cwd=folder,
                   check=True, timeout=PATIENCE, env={**os.environ, "HOME": str(folder), "PWD": str(folder)})
    return json.loads((folder / "report.json").read_text())


@needs_blender
@pytest.mark.parametrize("glazing, expected", [("camera", 0.93), ("glass", 1)])
def test_room(sheaf, tmp_path, glazing, expected):
    """In Cycles, glass that only the camera sees reflects none of the light that comes in."""
    brightness, errors = compare_with_cycles(sheaf, make_blend(tmp_path, "room", glazing, 64))
    assert brightness == pytest.approx(expected, abs=0.05) and np.median(errors) < 0.1


def test_lights_world_and_lens(user, blender, tmp_path):
    brightness, errors = compare_with_cycles(user, make_blend(tmp_path, "lights", blender=blender))
    assert brightness == pytest.approx(1, abs=0.02) and errors.max() < 0.08 and np.median(errors) < 0.01


def test_sampling_region_and_override(user, blender, tmp_path):
    blend = make_blend(tmp_path, "settings", blender=blender)
    assert compare_with_cycles(user, blend)[1].max() < 0.1
    report = export(blender, blend, tmp_path / "export")
    assert report["warnings"] == []
    assert report["defaults"]["sampling"] == {
        "bounces": "5", "bounces-by-kind": "1,2,3", "cycles-clamp": "20,4", "filter": "gaussian",
        "filter-width": "2"}


@pytest.fixture(scope="module")
def swatches(tmp_path_factory, blender):
    return make_blend(tmp_path_factory.mktemp("blend"), "swatches", blender=blender)


def quarters(blend, pixels):
    return {name: means(pixels[:, 2 * CELL * number:][:, :CELL], 2, 2)
            for number, name in enumerate(blend.with_suffix(".txt").read_text().split())}


def assert_like_cycles(blend, pixels, **tolerances):
    ours, cycles = quarters(blend, pixels), quarters(blend, read_image(blend.with_suffix(".exr")))
    wrong = [f"{name}:\n{ours[name]}\nfor\n{cycles[name]}" for name in cycles
             if not np.allclose(ours[name], cycles[name], **tolerances)]
    assert not wrong, "\n".join(wrong)


def test_materials_and_objects_with_baking(user, swatches):
    pixels = user.render(swatches, "--bake", "--frames", 6, "--samples", 64, "--filter", "box")
    assert_like_cycles(swatches, pixels, rtol=0.03, atol=0.03)


def test_shaders_at_every_angle(user, blender, tmp_path):
    blend = make_blend(tmp_path, "balls", blender=blender)
    assert_like_cycles(blend, user.render(blend, "--samples", 64, "--filter", "box"), atol=0.012)


@with_one_blender
def test_procedural_textures_without_baking(user, swatches):
    """An option also overrides the file's white world, while the frame stays the file's own."""
    said = user.run("render", swatches, "--samples", 16, "--env", "2,2,2", "--filter", "box", "-o",
                    "out.exr").stderr
    assert "--bake" in said and '"procedural"' in said
    ours = quarters(swatches, read_image(user.folder / "out.exr"))
    np.testing.assert_allclose(ours["procedural"].mean(axis=(0, 1)), (1, 1.1, 0.8), rtol=0.1)
    cycles = quarters(swatches, read_image(swatches.with_suffix(".exr")))
    for name in ("tinted_image", "clipped_alpha"):
        np.testing.assert_allclose(ours[name], 2 * cycles[name], atol=0.1)
    assert "tinted_image" not in said
    np.testing.assert_allclose(ours["keys"], ours["diffuse"], rtol=0.05)


@with_one_blender
def test_settings_and_cameras(user, swatches):
    info = user.json("info", swatches)
    assert info["settings"] == {"width": 16 * len(quarters(swatches,
                                                           read_image(swatches.with_suffix(".exr")))),
                                "height": 8, "fps": pytest.approx(29.97, abs=0.001), "frame": 5,
                                "first_frame": 4,
                                "last_frame": 6, "transparent": False}
    assert [camera["name"] for camera in info["cameras"]] == ["overhead", "another"]


def test_losses_are_listed_and_scripts_are_not_run(user, blender, tmp_path):
    blend = make_blend(tmp_path, "troubled", "losses", blender=blender)
    warnings = "\n".join(user.json("info", blend)["warnings"])
    for loss in ("scripts", "motion blur", 'volumes: "smoke"', 'subsurface scattering is left out: "wax"',
                 "compositing", "render region", 'ray visibility is ignored: "point"', "Clip End",
                 '(--bake keeps them): "random"'):
        assert loss in warnings
    assert not (tmp_path / "script ran").exists()


def test_every_file_that_can_reach_the_export_is_reported(blender, tmp_path):
    report = export(blender, make_blend(tmp_path, "sources", blender=blender), tmp_path / "export")
    expected = {"library.blend": "library", "linked.png": "image", "frame_1.png": "image",
                "frame_2.png": "image", "points.pc2": "cache", "smoke.vdb": "volume", "profile.ies": "other"}
    if (tmp_path / "plain.obj").exists():
        expected["plain.obj"] = "other"
        accessors = json.loads((tmp_path / "export/scene.gltf").read_text())["accessors"]
        assert all(99 not in accessor.get("max", ()) for accessor in accessors)
        assert 'by a computed path: "importer"' in "".join(report["warnings"])
    assert {file["path"]: file["kind"] for file in report["files"]} == {
        str(tmp_path / name): kind for name, kind in expected.items()}


@needs_blender
@pytest.mark.parametrize("name, cause", [("gone.png", "missing"), ("diary.png", "not an image")])
def test_bad_image(sheaf, tmp_path, name, cause):
    (tmp_path / "diary.png").write_bytes(b"\x89PNG, and then what is private")
    said = sheaf.run("info", make_blend(tmp_path, "troubled", name), status=2).stderr
    assert "troubled é.blend" in said and '"poster"' in said and name in said and cause in said


@with_one_blender
def test_cut_off_file(user, swatches, tmp_path):
    (tmp_path / "half.blend").write_bytes(swatches.read_bytes()[:5000])
    assert "half.blend" in user.run("info", tmp_path / "half.blend", status=2).stderr


@needs_blender
@pytest.mark.skipif(not PYTHONS, reason="needs SHEAF_TEST_BPY")
def test_file_of_a_later_blender(sheaf, tmp_path):
    """Whether the earlier one reads it, refuses it or crashes, the user is told the cure."""
    result = sheaf.run("info", make_blend(tmp_path, "textured", blender=PYTHONS[-1]), status=None)
    assert result.returncode in (0, 2) and "SHEAF_BLENDER" in result.stdout + result.stderr


@pytest.mark.parametrize("script, cause", [(None, "SHEAF_BLENDER"), ("kill -SEGV $$", "Segmentation fault"),
                                           ("echo no display; exit 1", "no display")])
def test_blender_is_missing_or_fails(sheaf, tmp_path, script, cause):
    program, scratch = tmp_path / "blender", tmp_path / "scratch"
    scratch.mkdir()
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    (tmp_path / "scene.blend").write_bytes(b"BLENDER")
    said = sheaf.run("info", tmp_path / "scene.blend", status=2,
                     env={"SHEAF_BLENDER": str(program), "TMPDIR": str(scratch)}).stderr
    assert "scene.blend" in said and cause in said and not list(scratch.iterdir())


@needs_blender
def test_an_image_that_is_converted_is_not_overwritten(farm, tmp_path):
    farm.start_coordinator()
    job = farm.submit(make_blend(tmp_path, "textured"))
    for name, status, words in [("sky.png", 2, "inputs"), ("rough.png", 2, "inputs"),
                                ("tile.1002.png", 2, "inputs"), ("last.png", 1, "rendered yet")]:
        assert words in farm.run("fetch", job, "--partial", "-o", tmp_path / name, status=status).stderr
