"""What `sheaf render` keeps when it is interrupted or fails, and what it frees on its way."""

import json
import math
import os
import shutil
import signal

import pytest

from support.farm import assert_same_pixels, needs_root, needs_tools, read_image, wait_until
from support.faults import Driver
from support.workload import HEIGHT, PATHS, QUICK, SAMPLES, SETTINGS, WIDTH, save_scene

# A profile counts whole blocks of 8 by 8 pixels, and this frame ends in the middle of some.
FRAME_PATHS = math.ceil(WIDTH / 8) * math.ceil(HEIGHT / 8) * 64 * SAMPLES
QUICK_PATHS = 16 * 16 * 4
MOVIE = pytest.param("mp4", marks=needs_tools("ffmpeg"))


def renders(sheaf, pattern="*"):
    return list(sheaf.folder.glob(f"state/sheaf/renders/{pattern}"))


def paths_traced(result):
    """By this run alone, which has had --profile and --json."""
    [device] = json.loads(result.stdout)["profile"]
    return sum(stage["items"] for stage in device["stages"] if stage["name"] == "generate")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_render_resumes(sheaf, rolling_ball, undisturbed, how):
    driver = Driver(sheaf, held=True)
    command = ("render", rolling_ball, *SETTINGS, "--frames", "1,0", "-o", "#.exr")
    first = sheaf.start(*command, env=driver.env)
    driver.advance_until(lambda: first.check_running() or list(sheaf.folder.glob("?.exr")))
    assert first.stop(how) == -how
    [finished] = sheaf.folder.glob("?.exr")
    finished.unlink()

    result = sheaf.run(*command, "--profile", "--json")
    assert "Resuming" in result.stderr
    assert 0 < paths_traced(result) < 1.5 * PATHS
    assert_same_pixels(read_image(sheaf.folder / "0.exr"), undisturbed)
    assert (sheaf.folder / "1.exr").exists() and not renders(sheaf)


@pytest.mark.parametrize("ending", ["exr", MOVIE])
def test_frames_are_freed_once_written_and_only_a_lost_one_is_rendered_again(sheaf, rolling_ball, ending):
    driver = Driver(sheaf, held=True)
    output = "out/a.mp4" if ending == "mp4" else "out/##.exr"
    command = ("render", rolling_ball, *QUICK, "--frames", "1-60", "--profile", "--json", "-o", output)

    def written():
        return sorted(path for path in (sheaf.folder / "out").rglob("*") if path.suffix in (".exr", ".png"))

    first = sheaf.start(*command, env=driver.env)
    driver.advance_until(lambda: first.check_running() or len(written()) >= 6)
    wait_until(lambda: len(renders(sheaf, "*/frames/*/*")) == 1)
    first.crash()
    lost, *kept = written()
    contents = lost.read_bytes()
    lost.unlink()

    traced = paths_traced(sheaf.run(*command))
    assert 0 < traced <= (60 - len(kept)) * QUICK_PATHS and not renders(sheaf)
    if ending == "exr":
        assert len(written()) == 60 and lost.read_bytes() == contents
    else:
        sheaf.run(*command[:-1], "direct.mp4")
        assert os.listdir(sheaf.folder / "out") == ["a.mp4"]
        assert (sheaf.folder / output).read_bytes() == (sheaf.folder / "direct.mp4").read_bytes()


@needs_root
def test_a_render_needs_room_for_little_more_than_a_frame(sheaf, rolling_ball):
    (sheaf.folder / "state").mkdir()
    script = 'mount -t tmpfs -o size=3m none state && exec "$@"'
    sheaf.run("render", rolling_ball, "--size", "128x128", "--samples", 1, "--bounces", 0, "--frames", "1-20",
              "-o", "out/#.jpg", prefix=("unshare", "--mount", "sh", "-c", script, "sh"))
    assert len(os.listdir(sheaf.folder / "out")) == 20


def test_a_render_whose_device_fails_goes_on_from_there(sheaf, rolling_ball, undisturbed):
    driver = Driver(sheaf, held=True)
    command = ("render", rolling_ball, *SETTINGS, "--frames", "1,0", "-o", "#.exr", "--profile", "--json")
    first = sheaf.start(*command, env=driver.env)
    driver.advance_until(lambda: first.check_running() or (sheaf.folder / "1.exr").exists())
    driver.set(Driver.ERROR)
    driver.release()
    assert first.wait() == 1 and "the same command goes on" in first.log

    assert 0 < paths_traced(sheaf.run(*command)) <= FRAME_PATHS
    assert_same_pixels(read_image(sheaf.folder / "0.exr"), undisturbed)
    assert not renders(sheaf)


@pytest.mark.parametrize("ending", ["png", MOVIE])
def test_a_batch_goes_on_once_its_broken_scene_is_mended(sheaf, tmp_path, ending):
    scenes = [save_scene(tmp_path / f"{name}.glb", seed) for seed, name in enumerate("abc")]
    scenes[0].write_text("not yet")
    command = ("render", *scenes, *QUICK, "--frames", "1-2", "--profile", "--json",
               "-o", "out/{scene}.mp4" if ending == "mp4" else "out/{scene}#.png")
    assert paths_traced(sheaf.run(*command, status=1)) == 4 * QUICK_PATHS
    assert not renders(sheaf, "*/assets/*")
    inodes = {path.name: path.stat().st_ino for path in (sheaf.folder / "out").iterdir()}

    save_scene(scenes[0])
    save_scene(scenes[2], seed=7)
    assert paths_traced(sheaf.run(*command)) == 4 * QUICK_PATHS and not renders(sheaf)
    files = list((sheaf.folder / "out").iterdir())
    assert {path.name[0] for path in files} == {*"abc"}
    assert {path.name[0] for path in files if inodes.get(path.name) == path.stat().st_ino} == {"b"}


def failing_ffmpeg(folder):
    script = folder / "ffmpeg"
    script.write_text('#!/bin/sh\ncase "$*" in *%07d*) echo "out of memory" >&2; exit 1;; esac\n'
                      f'exec {shutil.which("ffmpeg")} "$@"\n')
    script.chmod(0o755)
    return {"PATH": str(folder)}


@needs_tools("ffmpeg")
def test_a_movie_that_cannot_be_encoded_is_not_rendered_again(sheaf, rolling_ball, tmp_path):
    command = ("render", rolling_ball, *QUICK, "--frames", "1-4", "-o", "out/a.mp4", "--profile", "--json")
    assert "out of memory" in sheaf.run(*command, env=failing_ffmpeg(tmp_path), status=1).stderr
    assert paths_traced(sheaf.run(*command)) == 0
    assert os.listdir(sheaf.folder / "out") == ["a.mp4"] and not renders(sheaf)


@needs_tools("ffmpeg")
def test_a_frame_that_is_lost_after_its_job_was_done_is_rendered_again(sheaf, rolling_ball, tmp_path):
    command = ("render", rolling_ball, *QUICK, "--frames", "1-4", "-o", "out/a.mp4", "--profile", "--json")
    sheaf.run(*command, env=failing_ffmpeg(tmp_path), status=1)
    next((sheaf.folder / "out").rglob("*.png")).unlink()
    assert paths_traced(sheaf.run(*command)) == QUICK_PATHS
    assert os.listdir(sheaf.folder / "out") == ["a.mp4"]
