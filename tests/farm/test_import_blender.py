""".blend files that the scripts in blends/ make, against Cycles' own renders of them."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support.chart import CELL, means
from support.farm import PATIENCE, needs_tools, read_image

needs_blender = needs_tools("blender")
SCRIPTS = Path(__file__).parent / "blends"


def make_blend(folder, script, *arguments):
    path = folder / f"{script} é.blend"
    subprocess.run(["blender", "--background", "--factory-startup", "--python-exit-code", "1",
                    "--python-expr",
                    f"import sys; sys.dont_write_bytecode = True; sys.path.append({str(SCRIPTS)!r})",
                    "--python", SCRIPTS / f"{script}.py", "--", path, *map(str, arguments)],
                   check=True, timeout=PATIENCE, env={**os.environ, "HOME": str(folder)})
    return path


def compare_with_cycles(sheaf, blend):
    """The ratio of brightness, and the relative errors on a 16 by 9 grid. The size is the file's own."""
    ours, theirs = (means(np.minimum(pixels, 10), 9, 16) for pixels in (
        sheaf.render(blend, "--samples", 64, "--filter", "box"), read_image(blend.with_suffix(".exr"))))
    return ours.mean() / theirs.mean(), np.abs(ours - theirs).sum(axis=2) / (theirs.sum(axis=2) + 0.03)


@needs_blender
def test_room(sheaf, tmp_path):
    brightness, errors = compare_with_cycles(sheaf, make_blend(tmp_path, "room", "camera", 64))
    # In Cycles, this glazing reflects none of the light that comes in.
    assert brightness == pytest.approx(0.93, abs=0.05) and np.median(errors) < 0.1


@needs_blender
def test_lights_world_and_lens(sheaf, tmp_path):
    brightness, errors = compare_with_cycles(sheaf, make_blend(tmp_path, "lights"))
    assert brightness == pytest.approx(1, abs=0.02) and errors.max() < 0.08 and np.median(errors) < 0.01


@pytest.fixture(scope="module")
def swatches(tmp_path_factory):
    return make_blend(tmp_path_factory.mktemp("blend"), "swatches")


def quarters(blend, pixels):
    return {name: means(pixels[:, 2 * CELL * number:][:, :CELL], 2, 2)
            for number, name in enumerate(blend.with_suffix(".txt").read_text().split())}


@needs_blender
def test_materials_and_objects_with_baking(sheaf, swatches):
    ours = quarters(swatches,
                    sheaf.render(swatches, "--bake", "--frames", 6, "--samples", 64, "--filter", "box"))
    cycles = quarters(swatches, read_image(swatches.with_suffix(".exr")))
    wrong = [f"{name}:\n{ours[name]}\nfor\n{cycles[name]}" for name in cycles
             if not np.allclose(ours[name], cycles[name], rtol=0.03, atol=0.03)]
    assert not wrong, "\n".join(wrong)


@needs_blender
def test_procedural_textures_without_baking(sheaf, swatches):
    """An option also overrides the file's white world, while the frame stays the file's own."""
    said = sheaf.run("render", swatches, "--samples", 16, "--env", "2,2,2", "--filter", "box", "-o",
                     "out.exr").stderr
    assert "--bake" in said and '"procedural"' in said
    ours = quarters(swatches, read_image(sheaf.folder / "out.exr"))
    np.testing.assert_allclose(ours["procedural"].mean(axis=(0, 1)), (1, 1.1, 0.8), rtol=0.1)
    cycles = quarters(swatches, read_image(swatches.with_suffix(".exr")))
    for name in ("tinted_image", "clipped_alpha"):
        np.testing.assert_allclose(ours[name], 2 * cycles[name], atol=0.1)
    assert "tinted_image" not in said
    np.testing.assert_allclose(ours["keys"], ours["diffuse"], rtol=0.05)


@needs_blender
def test_settings_and_cameras(sheaf, swatches):
    info = sheaf.json("info", swatches)
    assert info["settings"] == {"width": 16 * len(quarters(swatches,
                                                           read_image(swatches.with_suffix(".exr")))),
                                "height": 8, "fps": pytest.approx(29.97, abs=0.001), "frame": 5,
                                "first_frame": 4,
                                "last_frame": 6, "transparent": False}
    assert [camera["name"] for camera in info["cameras"]] == ["overhead", "another"]


@needs_blender
def test_losses_are_listed_and_scripts_are_not_run(sheaf, tmp_path):
    warnings = "\n".join(sheaf.json("info", make_blend(tmp_path, "troubled", "losses"))["warnings"])
    for loss in ("scripts", "motion blur", 'volumes: "smoke"', 'subsurface scattering is left out: "wax"'):
        assert loss in warnings
    assert not (tmp_path / "script ran").exists()


@needs_blender
def test_missing_image(sheaf, tmp_path):
    said = sheaf.run("info", make_blend(tmp_path, "troubled", "missing"), status=2).stderr
    assert "troubled é.blend" in said and '"poster"' in said and "gone.png" in said


@needs_blender
def test_cut_off_file(sheaf, swatches, tmp_path):
    (tmp_path / "half.blend").write_bytes(swatches.read_bytes()[:5000])
    assert "half.blend" in sheaf.run("info", tmp_path / "half.blend", status=2).stderr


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
