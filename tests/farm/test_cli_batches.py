"""One job of many scenes, cameras and variants, and the names of its files."""

import json
import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest

from support.farm import PATIENCE, read_image
from support.gltf import Gltf, png, quad
from test_scene_errors import SMALL_MEMORY

TINY = ("--size", "8x8", "--samples", 1, "--env", "0,0,0")


def save_product(path, cameras=("front", "far"), brightness=1):
    """A card that fills the first camera's view, and the middle of the second's."""
    scene = Gltf()
    scene.add(quad(4), scene.glowing(brightness))
    scene.variants(red=scene.glowing((brightness, 0, 0)), blue=scene.glowing((0, 0, brightness)))
    for name, distance in zip(cameras, (2, 15)):
        scene.camera(eye=(0, 0, distance), name=name)
    path.parent.mkdir(exist_ok=True)
    return scene.save(path)


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_every_camera_and_variant_of_a_list_as_windows_saves_it(running_farm, tmp_path):
    save_product(tmp_path / "lamp é.glb", brightness=0.5)
    save_product(tmp_path / "stool.glb", brightness=0.25)
    (tmp_path / "list.txt").write_bytes('\ufefflamp é.glb\r\n\r\n# Spring\r\n"stool.glb" '.encode())
    job = running_farm.submit(f"@{tmp_path}/list.txt", *TINY, "--camera", "all", "--variant", "all",
                              "-o", tmp_path / "out/{scene}/{camera}-{variant}.exr")
    assert running_farm.status(job)["frames"] == len(names_in(tmp_path / "out")) == 8
    for scene, brightness in (("lamp é", 0.5), ("stool", 0.25)):
        for variant, colour in (("red", [1, 0, 0]), ("blue", [0, 0, 1])):
            near, far = (read_image(tmp_path / f"out/{scene}/{camera}-{variant}.exr")[..., :3]
                         for camera in ("front", "far"))
            assert np.allclose([near[0, 0], far[4, 4]], np.multiply(colour, brightness))
            assert not far[0, 0].any()


def test_names_cannot_lead_out_of_the_folder(running_farm, tmp_path):
    scene = save_product(tmp_path / "scenes/...glb", cameras=("..", "/../../up"))
    running_farm.run("submit", scene, *TINY, "--camera", "all", "-o", tmp_path / "out/{scene}/{camera}/a.png")
    assert names_in(tmp_path) == ["out/__/_.._.._up/a.png", "out/__/__/a.png", "scenes/...glb"]


def test_frames_that_would_collide_are_refused_with_the_cure(running_farm, tmp_path):
    scenes = [save_product(tmp_path / folder / "scene.glb") for folder in ("lamp", "stool")]
    before = running_farm.status()["jobs"]
    for pattern, cure in (("a", "{camera}"), ("{scene}-{camera}", "{folder}")):
        result = running_farm.run("submit", *scenes, "--camera", "all", "-o", f"{pattern}.png", status=2)
        assert f"put {cure} in the name" in result.stderr
    alike = save_product(tmp_path / "alike.glb", cameras=("a/b", "a_b"))
    running_farm.run("submit", alike, "--camera", "all", "-o", "{camera}.png", status=2)
    twins = [save_product(tmp_path / name) for name in ("x.glb", "x.raw.glb")]
    result = running_farm.run("submit", *twins, "--denoise", "--keep-raw", "-o", "{scene}.png", status=2)
    assert "both be written to x.raw.png" in result.stderr
    assert running_farm.status()["jobs"] == before
    running_farm.run("submit", *scenes, *TINY, "-o", tmp_path / "out/{folder}.png")
    assert names_in(tmp_path / "out") == ["lamp.png", "stool.png"]


@pytest.mark.parametrize("command", ["render", "submit"])
def test_a_broken_scene_fails_only_its_own_frames(running_farm, tmp_path, command):
    scenes = [save_product(tmp_path / f"{name}.glb") for name in ("first", "cut", "last")]
    scenes[1].write_bytes(scenes[1].read_bytes()[:-30])
    result = running_farm.run(command, *scenes, tmp_path / "gone.glb", *TINY, "--json",
                              "-o", tmp_path / "out/{scene}.png", status=1)
    assert names_in(tmp_path / "out") == ["first.png", "last.png"]
    at_once, summary = result.stderr.split("Wrote 2 frames")
    assert all(name in part for name in ("cut.glb", "gone.glb") for part in (at_once, summary))
    job = json.loads(result.stdout)
    assert (job["state"], job["frames_done"], len(job["failures"])) == ("failed", 2, 2)


def test_views_in_scene_units_and_relative_to_the_model(running_farm, tmp_path):
    scene = Gltf()
    scene.add(quad(6, 8, centre=(100, 0, 0)), scene.glowing(1))
    views = {"fixed": {"eye": [100, 0, 15], "target": [100, 0, 0]},
             "fitted": {"eye": [0, 0, 3], "relative": True}}
    (tmp_path / "views.json").write_text(json.dumps(views), encoding="utf-8-sig")
    running_farm.run("submit", scene.save(tmp_path / "card.glb"), *TINY, "--views", tmp_path / "views.json",
                     "--metadata", "-o", tmp_path / "{camera}.exr")
    for name in views:
        metadata = json.loads((tmp_path / f"{name}.json").read_text())
        assert np.array(metadata["camera_to_world"])[:3, 3] == pytest.approx([100, 0, 15])
        assert read_image(tmp_path / f"{name}.exr")[4, 4, 0] == 1


@pytest.mark.parametrize("text, cause", [
    ("{", "not JSON"), ("{}", "no views"), ('{"a": {"eye": [1, 2]}}', "view 'a'"),
    ('{"a": {"eye": [1, 2, 3], "taget": [0, 0, 0]}}', '"taget" is unknown'),
    ('{"a": {"eye": [0, 0, 0]}}', "same point"),
    ('{"a": {"eye": [1, 2, 3]}, "a": {"eye": [1, 2, 4]}}', "duplicate"),
])
def test_bad_views_are_named(running_farm, rolling_ball, tmp_path, text, cause):
    (tmp_path / "views.json").write_text(text)
    message = running_farm.run("submit", rolling_ball, "--views", tmp_path / "views.json", status=2).stderr
    assert "views.json" in message and cause in message


def test_a_list_in_utf16_is_named_as_such(running_farm, rolling_ball, tmp_path):
    for text in (f"{rolling_ball}\r\n", f"{rolling_ball}"):
        (tmp_path / "list.txt").write_text(text, encoding="utf-16")
        assert "UTF-8" in running_farm.run("submit", f"@{tmp_path}/list.txt", status=2).stderr


def test_a_turntable_is_all_its_frames(running_farm, tmp_path):
    scene = save_product(tmp_path / "a.glb")
    running_farm.run("submit", scene, *TINY, "--turntable", 3, "-o", tmp_path / "o/#.png")
    assert names_in(tmp_path / "o") == ["0.png", "1.png", "2.png"]


@pytest.mark.parametrize("pattern, name", [
    ("%d.png", "7.png"), ("a%03dleft.png", "a007left.png"), ("take #2/#.png", "take #2/7.png"),
    ("50%done.png", "50%done.png"), ("my%20dir/a.png", "my%20dir/a.png"),
])
def test_what_stands_for_the_frame(running_farm, rolling_ball, tmp_path, pattern, name):
    running_farm.run("submit", rolling_ball, *TINY, "--frames", 7, "-o", tmp_path / pattern)
    assert names_in(tmp_path) == [name]


def test_a_batch_holds_on_to_none_of_its_files(farm, tmp_path):
    """They come to 320 MiB, in scenes that Sheaf reads itself and in ones that it converts."""
    scene, size, count = Gltf(), 8 << 20, 20
    scene.add(quad(), scene.unlit(baseColorTexture=scene.texture(png([[(9, 9, 9)]]) + bytes(size))))
    scene.save(tmp_path / "0.gltf")
    (tmp_path / "0.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n")
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd 0-0.png\n")
    for number in range(1, count):
        for suffix in ("gltf", "obj"):
            os.link(tmp_path / f"0.{suffix}", tmp_path / f"{number}.{suffix}")
    (tmp_path / "temporary").mkdir()
    farm.start_coordinator().send_signal(signal.SIGSTOP)
    # The warning about --elevation comes once every scene has been read. Each processor holds a scene.
    submit = farm.start("submit", *tmp_path.glob("*.gltf"), *tmp_path.glob("*.obj"), *TINY, "--eye", "0,0,3",
                        "--elevation", 10, env={"TMPDIR": str(tmp_path / "temporary")},
                        prefix=("taskset", "-c", min(os.sched_getaffinity(0))))
    submit.wait_for_log("--elevation")
    process = Path(f"/proc/{submit.pid}")
    assert str(tmp_path) not in (process / "maps").read_text()
    [kept] = [link for link in (process / "fd").iterdir() if tmp_path in link.resolve().parents]
    assert kept.stat().st_size < size
    peak = int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1]) << 10
    assert peak < size * count or not SMALL_MEMORY
    farm.coordinator.send_signal(signal.SIGCONT)
    assert submit.wait(PATIENCE) == 0 and farm.status("last")["frames"] == 2 * count


def test_a_job_too_large_for_one_message_is_stored_and_described(farm, tmp_path):
    scene, count = Gltf(), 120000
    scene.add(quad())
    scene.camera(eye=(0, 0, 3))
    scene.json["nodes"] += [{"camera": 0, "name": f"{number:0250}"} for number in range(1, count)]
    farm.start_coordinator()
    job = farm.submit(scene.save(tmp_path / "cameras.glb"), *TINY, "--camera", "all")
    assert sum(path.stat().st_size for path in farm.directory.glob("farm.db*")) > 33 << 20
    farm.coordinator.crash()
    farm.start_coordinator()
    assert farm.status(job)["frames"] == count
    assert "put {camera} in the name" in farm.run("fetch", job, "-o", "a.png", status=2).stderr


def test_more_assets_than_one_offer_holds_all_arrive(farm, tmp_path):
    scene, count = Gltf(), 4200
    mesh = scene.mesh(quad())
    primitives = scene.json["meshes"][mesh]["primitives"]
    textures = [scene.texture([[(*divmod(number, 256), 0)]]) for number in range(count)]
    primitives[:] = [{**primitives[0], "material": scene.unlit(baseColorTexture=each)} for each in textures]
    scene.node(mesh=mesh)
    farm.start_coordinator()
    farm.submit(scene.save(tmp_path / "swatches.glb"), *TINY)
    stored = {path.read_bytes() for path in (farm.directory / "assets").iterdir()}
    assert len(set(scene.image_files)) == count and stored >= set(scene.image_files)


def test_too_many_frames_are_refused_before_the_rest_is_opened(sheaf, tmp_path):
    scene = save_product(tmp_path / "a.glb")
    for scenes, options in ((["gone.glb"] * 3, "--frames 1-400000"),
                            ([scene, scene, "gone.glb"], "--frames 1-200000 --camera all --variant all")):
        said = sheaf.run("render", *scenes, *options.split(), "-o", "#.png", status=2).stderr
        assert "at most 1000000 frames" in said and "gone.glb" not in said


def test_all_cameras_are_told_apart_whatever_they_are_called(running_farm, tmp_path):
    """The second has no name, and its index is the name of the first."""
    scene = save_product(tmp_path / "a.glb", cameras=("1", None))
    running_farm.run("submit", scene, *TINY, "--camera", "all", "-o", tmp_path / "out/{camera}.exr")
    assert sorted(read_image(path)[0, 0, 0] for path in (tmp_path / "out").iterdir()) == [0, 1]
