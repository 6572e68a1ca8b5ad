"""Choosing an engine, and delivering what Blender renders, against Blender's own output.

blends/engines.py describes the files."""

import contextlib
import json
import shutil

import numpy as np
import OpenImageIO as oiio
import pytest

from support.cycles import LATEST, make_blend, needs_bpy
from support.farm import Farm, read_image
from support.gltf import Gltf, png, quad
from support.stand_in import needs_sandbox

pytestmark = [needs_bpy, needs_sandbox]
WITH_BLENDER = {"SHEAF_BLENDER": LATEST}


@pytest.fixture(scope="module")
def layered(tmp_path_factory):
    return make_blend(tmp_path_factory.mktemp("blends"), "engines", blender=LATEST)


@pytest.fixture
def files(layered):
    return {name: layered.with_name(f"{name}.blend") for name in ("plain", "smoky", "toon")}


@pytest.fixture(scope="module")
def blender_farm(tmp_path_factory, shared_cache):
    with contextlib.closing(Farm(tmp_path_factory.mktemp("home"), shared_cache)) as farm:
        farm.environment.update(WITH_BLENDER)
        farm.start_coordinator()
        farm.start_worker("--blender", LATEST)
        yield farm


@pytest.fixture(scope="module")
def job(blender_farm, layered):
    number = blender_farm.submit(layered, "--frames", "all")
    blender_farm.wait(number)
    return number


def read_channels(path):
    spec = oiio.ImageInput.open(str(path)).spec()
    return spec, dict(zip(spec.channelnames, np.moveaxis(read_image(path), 2, 0)))


def assert_is_blenders_png(path, own):
    ours, theirs = read_image(path), read_image(own)
    assert theirs[..., :3].std() > 0.02
    assert np.abs(ours * ours[..., 3:] - theirs * theirs[..., 3:]).max() < 1.5 / 255


def test_render_gives_blenders_frames_and_file_outputs(sheaf, layered):
    said = sheaf.run("render", layered, "--frames", "all", "-o", "out/####.png", env=WITH_BLENDER).stderr
    assert "Rendering with Cycles, since" in said and "Wrote 2 files of File Output nodes" in said
    out, own = sheaf.folder / "out", layered.parent / "own"
    names = sorted(str(path.relative_to(out)) for path in out.rglob("[!.]*.*"))
    assert names == ["0001.png", "0003.png", "passes/before0001.exr", "passes/before0003.exr"]
    for name in names[:2]:
        assert_is_blenders_png(out / name, own / name)
    for name in names[2:]:
        assert read_image(out / name) == pytest.approx(read_image(own / name), abs=1e-3)


def test_an_exr_has_every_layer_and_pass(blender_farm, job, layered):
    blender_farm.run("fetch", job, "-o", "exr/#.exr", "--bits", 16, "--metadata")
    spec, ours = read_channels(blender_farm.folder / "exr/3.exr")
    own_spec, theirs = read_channels(layered.parent / "own/layers.exr")
    passes = {name for name in theirs if name.startswith(("Fore.", "Back."))}
    assert {"Back.Combined.R", "Fore.Depth.Z", "Fore.CryptoObject00.r"} < passes < set(ours)
    assert not [name for name in ours if name.startswith("sheaf")]
    for name in passes:
        assert np.allclose(ours[name], theirs[name], rtol=1e-3 if "Combined" in name else 0, atol=0), name
    assert ours["R"] == pytest.approx(2 * theirs["Fore.Combined.R"], rel=1e-3)
    [manifest] = [each for each in own_spec.extra_attribs if each.name.endswith("/manifest")]
    assert json.loads(spec[manifest.name])["Sphere"] == json.loads(manifest.value)["Sphere"]
    metadata = json.loads((blender_farm.folder / "exr/3.json").read_text())
    assert (metadata["engine"], metadata["settings"]["samples"]) == ("cycles", 4) and "intrinsics" in metadata


def test_options_of_the_look_apply_to_blenders_frames(blender_farm, job):
    def fetched(name, *options):
        blender_farm.run("fetch", job, "-o", f"{name}/#.png", *options)
        return read_image(blender_farm.folder / name / "3.png")

    plain = fetched("look")
    assert fetched("darker", "--exposure", -2)[12, 20, 0] < plain[12, 20, 0] - 0.1
    backed = fetched("backed", "--background", "white")
    assert (backed[0, 0] == 1).all() and backed[12, 20] == pytest.approx(plain[12, 20, :3], abs=1 / 255)
    for option in "--raw", "--keep-raw":
        said = blender_farm.run("fetch", job, "-o", "raw/#.png", option, status=2).stderr
        assert f"{option} does not go with the engine cycles" in said


def test_file_outputs_replace_only_sheafs_own_files(blender_farm, job):
    passes = blender_farm.folder / "taken/passes"
    passes.mkdir(parents=True)
    (passes / "before0001.exr").write_text("mine")
    said = blender_farm.run("fetch", job, "-o", "taken/#.png", status=2).stderr
    assert "before0001.exr, which Sheaf did not write" in said
    assert (passes / "before0001.exr").read_text() == "mine" and not (passes.parent / "1.png").exists()

    (passes / "before0001.exr").unlink()
    blender_farm.run("fetch", job, "-o", "taken/#.png")
    right = (passes / "before0001.exr").read_bytes()
    shutil.copy(passes / "before0003.exr", passes / "before0001.exr")
    blender_farm.run("fetch", job, "-o", "taken/#.jpg")
    assert (passes / "before0001.exr").read_bytes() == right != (passes / "before0003.exr").read_bytes()


def test_file_outputs_stay_in_their_folder(blender_farm, job, tmp_path):
    (blender_farm.folder / "linked").mkdir()
    (blender_farm.folder / "linked/passes").symlink_to(tmp_path)
    assert "leads through a link" in blender_farm.run("fetch", job, "-o", "linked/#.png", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_each_shot_has_a_folder_for_its_file_outputs(blender_farm, layered):
    blender_farm.run("submit", layered, "--camera", "all", "--view-layer", "Fore", "-o", "shots/{camera}.exr")
    shots = blender_farm.folder / "shots"
    front, side = (read_image(shots / name / "passes/before0003.exr") for name in ("front", "side"))
    assert not np.array_equal(front, side)
    assert not [name for name in read_channels(shots / "side.exr")[1] if name.startswith("Back.")]


def test_status_names_the_engine_and_the_offers(blender_farm, job):
    status = blender_farm.status(job)
    assert (status["engine"], status["samples"], status["frames"]) == ("cycles", 4, 2)
    screen = blender_farm.run("status", job).stdout
    assert f"Cycles {status['blender']}" in screen and status["engine_reasons"][0] in screen
    jobs, workers = blender_farm.run("status").stdout.split("WORKER")
    assert "Cycles" in jobs and "BLENDER" in workers and status["renderer"] in workers


def test_info_names_the_engine_and_the_choices(sheaf, layered, files):
    text = sheaf.run("info", files["smoky"], env=WITH_BLENDER).stdout
    assert "Engine      Cycles" in text and "smoke?[2J" in text and "\033" not in text
    assert "set to EEVEE, and is path traced" in text and "Triangles" not in text
    other = sheaf.json("info", layered, "--scene", "Other", "--engine", "cycles", env=WITH_BLENDER)
    assert (other["scene"], other["settings"]["width"], other["engine_reasons"]) == ("Other", 16, [])
    assert sorted(other["scenes"]) == ["Other", "Scene"]


def test_a_farm_without_blender_says_so_before_anything_is_sent(farm, files):
    farm.environment.update(WITH_BLENDER)
    farm.start_coordinator()
    early = farm.run("submit", files["smoky"], "--blender-version", "any")
    assert "so it will wait" in early.stderr and farm.status(early.stdout.strip())["blender"] == "any"
    assert early.stderr.count("\n  ") == 4 and " more, which 'sheaf info' lists" in early.stderr

    farm.start_worker(env={"SHEAF_DENOISER": "absent"})
    for name in "smoky", "plain":
        said = farm.run("submit", files[name], status=1).stderr
        assert "--blender PROGRAM" in said and "--engine sheaf" in said
    assert len(farm.status()["jobs"]) == 1
    assert farm.status(farm.submit(files["smoky"], "--queue"))["state"] == "queued"

    said = farm.run("submit", files["smoky"], files["plain"], "--engine", "sheaf", "--tag", "none").stderr
    assert said.count("not as in Blender") >= 5 and "Freestyle" in said and "not denoised" in said
    assert farm.status("last")["engine"] == "sheaf"


def test_one_engine_renders_a_batch(farm, files, rolling_ball):
    farm.environment.update(WITH_BLENDER)
    farm.start_coordinator()
    status = farm.json("submit", files["plain"], files["smoky"])
    assert (status["engine"], status["frames"]) == ("cycles", 2)
    assert all(reason.startswith("smoky: ") for reason in status["engine_reasons"])
    for first, second, words in (rolling_ball, "smoky", "Cycles"), (files["toon"], "plain", "EEVEE"):
        said = farm.run("submit", first, files[second], status=2).stderr
        assert "one engine renders a job" in said and f"needs {words}" in said


@pytest.mark.parametrize("name, options, cause", [
    (None, "--engine cycles", "--engine cycles renders only .blend files"),
    (None, "--view-layer Fore", "--view-layer is only for a .blend"),
    ("smoky", "--fps 12", "--fps does not go with the engine cycles"),
    ("toon", "--bounces 2", "--bounces does not go with the engine eevee"),
    ("smoky", "--blender-version 3.6", "--blender-version is 3.6, but the Blender here is"),
])
def test_options_that_cannot_hold_are_refused_by_name(sheaf, files, rolling_ball, name, options, cause):
    scene = files.get(name, rolling_ball)
    result = sheaf.run("render", scene, *options.split(), "-o", "a.png", status=2, env=WITH_BLENDER)
    assert cause in result.stderr


def test_many_files_of_one_outside_folder_get_one_line(sheaf):
    for name in "model", "maps":
        (sheaf.folder / name).mkdir()
    scene = Gltf()
    scene.add(quad(), scene.unlit())
    path = scene.save(sheaf.folder / "model/scene.gltf")
    names = [f"maps/{number}.png" for number in range(7)] + ["lone.png"]
    for name in names:
        (sheaf.folder / name).write_bytes(png(np.zeros((1, 1, 3))))
    images = [{"uri": f"../{name}"} for name in names]
    path.write_text(json.dumps({**json.loads(path.read_text()), "images": images}))
    text = sheaf.run("info", path).stdout
    assert "maps/ (7 image files)" in text and "lone.png (image)" in text and "3.png" not in text
    assert len(sheaf.json("info", path)["outside_files"]) == 8
