"""How the client reads a .blend and gathers its project, and what a worker then sees of it."""

import hashlib
import os
import shutil

import numpy as np
import pytest

from support.cycles import LATEST, PYTHONS, make_blend, needs_bpy, version_id
from support.farm import needs_tools, read_image
from support.stand_in import needs_sandbox

INSTALLED = pytest.param("blender", marks=needs_tools("blender"))


def make_studio(folder, blender):
    """Gives the .blend of blends/project.py, and Cycles' pictures of its frames 2 and 3."""
    shots = folder / "studio/film/shots"
    shots.mkdir(parents=True)
    blend = make_blend(shots, "project", blender=blender)
    return blend, [read_image(folder / f"cycles-{frame}.exr") for frame in (2, 3)]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def render_frames(sheaf, blend, blender, frames):
    sheaf.run("render", blend, "--engine", "cycles", "--frames", ",".join(map(str, frames)), "-o", "#.exr",
              env={"SHEAF_BLENDER": blender})
    return [read_image(sheaf.folder / f"{frame}.exr") for frame in frames]


def assert_same_frames(ours, theirs):
    assert np.abs(theirs[0] - theirs[1]).max() > 0.05
    np.testing.assert_allclose(np.array(ours)[..., :3], np.array(theirs)[..., :3], atol=0.005)


@pytest.mark.parametrize("blender", [INSTALLED, *PYTHONS[:-1]], ids=version_id)
def test_files_of_every_kind_arrive_and_are_not_changed(sheaf, tmp_path, blender):
    blend, expected = make_studio(tmp_path, blender)
    before = contents(tmp_path)
    assert_same_frames(render_frames(sheaf, blend, blender, [2, 3]), expected)
    assert contents(tmp_path) == before


@needs_bpy
@needs_sandbox
def test_a_worker_needs_nothing_of_the_client_and_a_changed_texture_travels_alone(farm, tmp_path):
    blend, expected = make_studio(tmp_path, LATEST)
    studio, assets = tmp_path / "studio", farm.directory / "assets"
    farm.environment["SHEAF_BLENDER"] = LATEST
    farm.start_coordinator()
    first = farm.submit(blend, "--engine", "cycles", "--frames", "2-3")

    def is_stored(name):
        return (assets / hashlib.blake2b((studio / name).read_bytes(), digest_size=32).hexdigest()).exists()

    assert all(map(is_stored, (blend, "film/props/props.blend", "paints/maps/paint.png", "stock/absolute.png",
                               "film/reel/frame_013.png")))
    assert not any(map(is_stored, ("film/reel/frame_014.png", "notes.txt", "film/shots/drive.png")))
    before = set(assets.iterdir())
    changed = (studio / "film/reel/frame_016.png").read_bytes()
    (studio / "stock/absolute.png").write_bytes(changed)
    second = farm.submit(blend, "--engine", "cycles", "--frames", "2-3")
    sent = [path.read_bytes() for path in set(assets.iterdir()) - before]
    assert changed in sent and sum(map(len, sent)) < len(changed) + 8000  # and the list of the files

    shutil.rmtree(studio)
    farm.start_worker("--blender", LATEST)
    assert_same_frames(farm.fetch_frames(first), expected)
    differences = np.abs(farm.fetch_frames(second)[0] - expected[0])[..., :3].max(axis=(0, 2))
    assert list(np.flatnonzero(differences.reshape(-1, 4).min(axis=1) > 0.05)) == [3]


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    return make_studio(tmp_path_factory.mktemp("project"), LATEST)[0]


@pytest.fixture
def user(sheaf):
    sheaf.environment["SHEAF_BLENDER"] = LATEST
    return sheaf


@needs_bpy
def test_missing_files_are_named(user, studio):
    top = studio.parents[2]
    names = "paints/paints.blend", "film/tiles/skin.1002.png", "film/reel/frame_013.png"
    for name in names:
        (top / name).rename(top / f"{name}~")
    try:
        said = user.run("info", studio, "--engine", "cycles", status=2).stderr
        warnings = user.json("info", studio, "--engine", "cycles", "--allow-missing")["warnings"]
    finally:
        for name in names:
            (top / f"{name}~").rename(top / name)
    assert "3 files are missing" in said and "--allow-missing" in said
    assert all(name in said and name in "".join(warnings) for name in names)


@needs_bpy
def test_what_is_taken_from_outside_must_be_of_its_kind(user, studio):
    top = studio.parents[2]
    listed = {os.path.relpath(file["path"], top): file["kind"]
              for file in user.json("info", studio, "--engine", "cycles")["outside_files"]}
    assert listed.items() >= {"stock/lamp.ies": "profile", "stock/points.pc2": "cache",
                              "paints/paints.blend": "library", "film/wood/drive.png": "image"}.items()
    profile = (top / "stock/lamp.ies").read_bytes()
    (top / "stock/lamp.ies").write_text("what is private")
    try:
        said = user.run("info", studio, "--engine", "cycles", status=2).stderr
    finally:
        (top / "stock/lamp.ies").write_bytes(profile)
    assert "lamp.ies" in said and f"--asset-root {top}/stock" in said


@needs_bpy
def test_a_cache_that_is_cut_short_is_refused_by_its_object(user, tmp_path):
    blend = make_blend(tmp_path, "caches", blender=LATEST)
    for pattern, name in ("*02_00.bphys", "Flag"), ("*.blob", "Rock"), ("*.abc", "Crate"):
        [path] = tmp_path.rglob(pattern)
        whole = path.read_bytes()
        path.write_bytes(whole[:-1])
        said = user.run("info", blend, status=2).stderr
        path.write_bytes(whole)
        assert f'the cache of the object "{name}" is damaged' in said


@pytest.mark.parametrize("blender", [INSTALLED, *PYTHONS[-1:]], ids=version_id)
def test_simulations_that_are_not_baked_are_baked_once(sheaf, tmp_path, blender):
    blend = make_blend(tmp_path, "simulations", blender=blender)
    before = contents(tmp_path)
    assert_same_frames(render_frames(sheaf, blend, blender, [6, 4]),
                       [read_image(tmp_path / f"cycles-{frame}.exr") for frame in (6, 4)])
    assert contents(tmp_path) == before


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """The folder of blends/special_cases.py."""
    folder = tmp_path_factory.mktemp("cases") / "scenes"
    folder.mkdir()
    return make_blend(folder, "special_cases", blender=LATEST).parent


@needs_bpy
@pytest.mark.parametrize("name, options, words", [
    ("ambiguous", [], ["day/sky.png", "night/sky.png"]),
    ("rim_in_idle_slot", [], ["gone.png"]),
    ("python_driver", [], ['"pulse"', "--allow-scripts"]),
    ("freestyle_script", [], ["Freestyle", "--allow-scripts"]),
    ("computed_import", [], ['"Import OBJ" of "chain"']),
    ("two_scenes", ["--scene", "third"], ['no scene "third"', '"other"']),
    ("two_scenes", ["--scene", "other"], ["gone.png", '"poster"']),
])
def test_refusals(user, cases, name, options, words):
    before = contents(cases)
    said = user.run("info", cases / f"{name}.blend", *options, status=2).stderr
    assert all(word in said for word in words), said
    assert contents(cases) == before


@needs_bpy
def test_only_the_chosen_scene_and_view_layer_count(user, cases):
    pixels = user.render(cases / "two_scenes.blend", "--engine", "cycles", "--scene", "other", "--view-layer",
                         "ViewLayer")
    assert pixels.shape[:2] == (8, 24)


@needs_bpy
def test_an_image_in_a_slot_that_no_face_uses_is_not_missed(user, cases):
    assert user.render(cases / "idle_slot.blend", "--engine", "cycles")[4, 8, :3] == pytest.approx([1, 1, 1])


@needs_bpy
@needs_tools("ffmpeg")
@needs_sandbox
def test_movies_volumes_caches_fonts_and_shaders_arrive(farm, tmp_path):
    blender, folder = PYTHONS[0], tmp_path / "mon projet"
    folder.mkdir()
    row = make_blend(folder, "media", blender=blender)
    farm.environment["SHEAF_BLENDER"] = blender
    farm.start_coordinator()
    jobs = {blend.stem: farm.submit(blend, "--engine", "cycles", "--frames", "2-3")
            for blend in (row, folder / "edit.blend", folder / "graded.blend")}
    shutil.rmtree(folder)
    farm.start_worker("--blender", blender)
    for name, job in jobs.items():
        assert_same_frames(farm.fetch_frames(job), [read_image(tmp_path / f"{name}-{frame}.exr")
                                                    for frame in (2, 3)])


def write_colours(folder, tint):
    """A configuration in which sRGB textures are read through a table, which makes white into `tint`."""
    (folder / "look up").mkdir(parents=True)
    (folder / "look up/tint, 2.cube").write_text(f"LUT_1D_SIZE 2\n0 0 0\n{tint}\n")
    roles = "".join(f"  {role}: Linear\n" for role in (
        "default", "scene_linear", "color_picking", "texture_paint", "default_float", "default_sequencer"))
    (folder / "studio.ocio").write_text(f"""ocio_profile_version: 2
search_path: look up
roles:
{roles}  default_byte: sRGB
  data: Non-Color
displays:
  sRGB:
    - !<View> {{name: Standard, colorspace: Linear}}
colorspaces:
  - !<ColorSpace> {{name: Linear}}
  - !<ColorSpace> {{name: Non-Color, isdata: true}}
  - !<ColorSpace> {{name: sRGB, to_scene_reference: !<FileTransform> {{src: "tint, 2.cube"}}}}
""")
    return {"OCIO": str(folder / "studio.ocio")}


@needs_bpy
@needs_sandbox
def test_the_submitters_colour_configuration_holds_and_never_the_workers(farm, cases, tmp_path):
    blend, own = cases / "absolute_paths.blend", write_colours(tmp_path / "own", "0.25 0.5 0.75")
    farm.environment["SHEAF_BLENDER"] = LATEST
    farm.start_coordinator()
    tinted = farm.run("submit", blend, env=own)
    plain = farm.submit(blend, "--engine", "cycles")
    (tmp_path / "own/look up/tint, 2.cube").unlink()
    assert "tint, 2.cube" in farm.run("submit", blend, env=own, status=2).stderr
    farm.start_worker("--blender", LATEST, env=write_colours(tmp_path / "other", "0 1 0"))
    assert "OCIO" in tinted.stderr
    assert farm.fetch(tinted.stdout.strip())[4, 4, :3] == pytest.approx([0.25, 0.5, 0.75], abs=0.01)
    assert farm.fetch(plain)[4, 4, :3] == pytest.approx([1, 1, 1], abs=0.01)


@needs_bpy
def test_scripts_run_only_where_they_are_allowed(user, cases):
    for name in "simple_driver", "panel_script":
        user.run("info", cases / f"{name}.blend", "--engine", "cycles")
    assert not (cases / "script ran").exists()
    pixels = user.render(cases / "python_driver.blend", "--engine", "cycles", "--allow-scripts")
    assert pixels[4, 8, 0] == pytest.approx(0.5, abs=0.01)


@needs_bpy
def test_a_file_that_sheaf_matches_is_exported_frame_by_frame(user, cases, tmp_path):
    said = user.run("render", cases / "simple_driver.blend", "--frames", "1,3", "-o", "#.exr",
                    env={"TMPDIR": str(tmp_path)}).stderr
    brightness = [read_image(user.folder / f"{frame}.exr")[4, 8, 0] for frame in (1, 3)]
    assert brightness == pytest.approx([0.25, 0.75], abs=0.01)
    assert "Cycles" not in said and not list(tmp_path.iterdir())


@needs_tools("blender")
def test_an_old_blender_does_not_export(sheaf, tmp_path):
    blend, old = make_blend(tmp_path, "textured"), {"SHEAF_BLENDER": "blender"}
    assert sheaf.json("info", blend, env=old)["engine"] == "cycles"
    assert "4.2" in sheaf.run("info", blend, "--engine", "sheaf", env=old, status=2).stderr


@needs_bpy
def test_the_engine_of_a_file_that_is_set_to_eevee(user, cases):
    plain, toon = (user.json("info", cases / f"{name}.blend") for name in ("eevee", "toon"))
    assert plain["engine"] == "sheaf" and "path traced" in "".join(plain["engine_notes"])
    assert toon["engine"] == "eevee" and '"toon"' in toon["engine_reasons"][0] and not toon["engine_notes"]


@needs_tools("blender")
def test_a_fluid_sends_the_frames_that_are_needed_or_is_refused(sheaf, tmp_path):
    (tmp_path / "scenes").mkdir()
    blend, user = make_blend(tmp_path / "scenes", "fluid"), {"SHEAF_BLENDER": "blender"}
    before, expected = contents(tmp_path), read_image(blend.with_name("cycles.exr"))
    np.testing.assert_allclose(sheaf.render(blend, env=user), expected, atol=0.005)
    assert 0.1 < expected[..., 0].mean() < 0.7
    said = str(sheaf.json("info", blend, env=user)["outside_files"])
    assert all(name in said for name in ("config_0004.uni", "vel_0004.uni", "fluid_mesh_0004.bobj.gz"))
    assert (tmp_path / "fluid/mesh/fluid_mesh_0007.bobj.gz").exists() and "_0007" not in said
    said = sheaf.run("render", blend.with_name("replayed.blend"), "--frames", "3-4", "-o", "#.png", env=user,
                     status=2).stderr
    assert '"liquid" of "tank" is not baked' in said and contents(tmp_path) == before


@needs_bpy
def test_a_worker_without_a_sandbox_takes_no_file_from_its_own_disk(farm, cases, tmp_path):
    """The files are missing when the job is submitted, and back at their stored paths when it renders."""
    farm.environment["SHEAF_BLENDER"] = LATEST
    farm.start_coordinator()
    blend, lent = cases / "absolute_paths.blend", [cases / "lent.png", cases / "lent.blend"]
    whole = farm.submit(blend, "--engine", "cycles")
    for path in lent:
        shutil.move(path, tmp_path / path.name)
    without = farm.submit(blend, "--engine", "cycles", "--allow-missing")
    for path in lent:
        shutil.move(tmp_path / path.name, path)
    (tmp_path / "bwrap").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    worker = farm.start_worker("--blender", LATEST, "--allow-unsandboxed",
                               env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert farm.fetch(whole)[4, [4, 12], 1].min() > 0.9 and farm.fetch(without)[4, [4, 12], 1].max() < 0.1
    assert "sandbox" in worker.log


@needs_bpy
def test_cut_off_file(user, studio, tmp_path):
    (tmp_path / "half.blend").write_bytes(studio.read_bytes()[:5000])
    said = user.run("info", tmp_path / "half.blend", status=2).stderr
    assert "half.blend" in said and "cut off" in said


@needs_tools("blender")
@needs_bpy
def test_file_of_a_later_blender(sheaf, cases):
    """Whether the earlier one reads it, refuses it or crashes, the user is told the cure."""
    result = sheaf.run("info", cases / "eevee.blend", status=None, env={"SHEAF_BLENDER": "blender"})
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


@needs_tools("blender")
def test_an_image_that_a_blend_takes_is_not_overwritten(farm, tmp_path):
    farm.start_coordinator()
    job = farm.submit(make_blend(tmp_path, "textured"))
    for name, status, words in [("sky.png", 2, "inputs"), ("rough.png", 2, "inputs"),
                                ("tile.1002.png", 2, "inputs"), ("last.png", 1, "rendered yet")]:
        assert words in farm.run("fetch", job, "--partial", "-o", tmp_path / name, status=status).stderr
