"""Files that are there already, or that someone else is writing, where a command is to write."""

import contextlib
import json
import os
import shutil
import subprocess

import numpy as np
import pytest

from support.farm import Farm, needs_root, needs_tools, read_image
from support.wire import FakeWorker
from support.workload import QUICK

needs_ffmpeg = needs_tools("ffmpeg", "ffprobe")


@pytest.fixture(scope="module")
def module_farm(tmp_path_factory, shared_cache):
    """A coordinator with no worker."""
    with contextlib.closing(Farm(tmp_path_factory.mktemp("home"), shared_cache)) as farm:
        farm.start_coordinator()
        yield farm


@pytest.fixture(scope="module")
def denoised(module_farm, rolling_ball):
    """Fetches two finished frames that have a raw form too."""
    job = module_farm.submit(rolling_ball, *QUICK, "--frames", "1-2", "--denoise")
    FakeWorker(module_farm, channels=10, denoised_pixels=16 * 16).finish(job)
    return lambda *words, **options: module_farm.run("fetch", job, *words, **options)


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name, text", [
    ("2.json", '{"sku": 17}'), ("2.json", '{"sheaf": "of wheat"}'), ("2.json", ""),
    ("2.raw.png", "a photograph")])
def test_a_file_that_was_not_named_is_not_replaced(denoised, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert name in denoised("-o", tmp_path / "#.png", "--metadata", "--keep-raw", status=2).stderr
    assert contents_of(tmp_path) == {name: text.encode()}


def test_an_image_that_was_named_once_is_no_raw_frame(denoised, tmp_path):
    denoised("-o", tmp_path / "#.raw.png")
    (tmp_path / "1.raw.png").unlink()
    before = contents_of(tmp_path)
    assert "2.raw.png" in denoised("-o", tmp_path / "#.png", "--keep-raw", status=2).stderr
    assert contents_of(tmp_path) == before


def test_sheafs_own_files_are_replaced_and_keep_their_modes(denoised, tmp_path):
    words = ("-o", tmp_path / "#.png", "--metadata", "--keep-raw")
    denoised(*words)
    (tmp_path / "1.json").write_bytes((tmp_path / "2.json").read_bytes())
    modes = {"1.png": 0o600, "1.raw.png": 0o640, "1.json": 0o600, "2.png": 0o666}
    for name, mode in modes.items():
        (tmp_path / name).chmod(mode)
    before = contents_of(tmp_path)
    denoised(*words, "--exposure", -1)
    for name, mode in modes.items():
        assert (tmp_path / name).read_bytes() != before[name]
        assert (tmp_path / name).stat().st_mode & 0o777 == mode


@needs_root
def test_a_replaced_file_keeps_its_owner_and_group(denoised, tmp_path):
    (tmp_path / "1.png").write_text("an earlier picture")
    os.chown(tmp_path / "1.png", 1234, 5678)
    denoised("-o", tmp_path / "#.png")
    assert ((tmp_path / "1.png").stat().st_uid, (tmp_path / "1.png").stat().st_gid) == (1234, 5678)


def test_read_only_frames_may_be_kept_but_not_replaced(denoised, tmp_path):
    words = ("-o", tmp_path / "#.png", "--metadata")
    denoised(*words)
    for path in tmp_path.iterdir():
        path.chmod(0o444)
    before = contents_of(tmp_path)
    assert "2 there already" in denoised(*words).stderr
    assert "is read-only" in denoised(*words, "--exposure", 1, status=2).stderr
    assert contents_of(tmp_path) == before


@pytest.mark.parametrize("command", ["render", "submit"])
@pytest.mark.parametrize("output, name", [("#.png", "3.png"), ("a.mp4", "a.mp4")])
def test_a_read_only_file_is_refused_before_anything_renders(module_farm, rolling_ball, tmp_path, command,
                                                             output, name):
    (tmp_path / name).write_text("a photograph")
    (tmp_path / name).chmod(0o400)
    result = module_farm.run(command, rolling_ball, *QUICK, "--frames", "1-3", "-o", tmp_path / output,
                             status=2)
    assert f"{name} is read-only" in result.stderr and result.stdout == ""
    assert contents_of(tmp_path) == {name: b"a photograph"}


def test_a_file_that_comes_during_the_job_is_not_replaced(module_farm, rolling_ball, tmp_path):
    client = module_farm.start("submit", rolling_ball, *QUICK, "--metadata", "-o", tmp_path / "a.png",
                               "--tag", "late")
    client.wait_for_log("ball: ")
    (tmp_path / "a.json").write_text("notes")
    FakeWorker(module_farm, tags=["late"]).work_until(lambda: client.poll() is not None)
    assert client.returncode == 2 and (tmp_path / "a.json").read_text() == "notes"


def movie_frames(path):
    result = subprocess.run(["ffmpeg", "-i", path, *"-v error -f rawvideo -pix_fmt rgb24 -".split()],
                            capture_output=True, check=True)
    assert not result.stderr
    return np.frombuffer(result.stdout, np.uint8).reshape(-1, 16, 16, 3) / 255


@pytest.fixture(scope="module")
def long_job(module_farm, rolling_ball):
    job = module_farm.submit(rolling_ball, *QUICK, "--frames", "1-60", "--tag", "long")
    FakeWorker(module_farm, tags=["long"]).finish(job)
    return job


@needs_ffmpeg
def test_writers_of_one_movie_leave_the_whole_of_one(module_farm, long_job, tmp_path):
    writers = [module_farm.start("fetch", long_job, "-o", tmp_path / "a.mp4", "--exposure", exposure)
               for exposure in (-20, 20, -20)]
    assert [writer.wait() for writer in writers] == [0] * 3
    brightness = movie_frames(tmp_path / "a.mp4").mean(axis=(1, 2, 3))
    assert len(brightness) == 60 and np.ptp(brightness) < 0.2
    assert os.listdir(tmp_path) == ["a.mp4"]


def test_writers_of_one_image_leave_the_whole_of_one(module_farm, long_job, tmp_path):
    writers = [module_farm.start("fetch", long_job, "-o", tmp_path / "#.png", "--bits", bits)
               for bits in (8, 16)]
    assert [writer.wait() for writer in writers] == [0] * 2
    assert [read_image(path).shape[:2] for path in tmp_path.iterdir()] == [(16, 16)] * 60


def ffmpeg_without(folder, *encoders):
    """The environment for an ffmpeg that was built without them."""
    script = folder / "bin/ffmpeg"
    script.parent.mkdir()
    script.write_text(f'#!/bin/sh\nfor word; do case $word in {"|".join(encoders)})\n'
                      'echo "Unknown encoder \'$word\'" >&2; exit 1;; esac; done\n'
                      f'exec {shutil.which("ffmpeg")} "$@"\n')
    script.chmod(0o755)
    return {"PATH": f"{script.parent}:{os.environ['PATH']}"}


@needs_ffmpeg
def test_a_movie_is_made_without_libx264(module_farm, long_job, tmp_path):
    module_farm.run("fetch", long_job, "-o", tmp_path / "usual.mp4", "--exposure", -2)
    module_farm.run("fetch", long_job, "-o", tmp_path / "other.mp4", "--exposure", -2,
                    env=ffmpeg_without(tmp_path, "libx264", "libopenh264"))
    probe = subprocess.check_output("ffprobe -v error -show_streams -of json other.mp4".split(), cwd=tmp_path)
    assert json.loads(probe)["streams"][0]["codec_name"] == "mpeg4"
    assert np.abs(movie_frames(tmp_path / "other.mp4") - movie_frames(tmp_path / "usual.mp4")).mean() < 0.03


@needs_ffmpeg
def test_an_ffmpeg_with_no_encoder_is_refused_before_anything_renders(module_farm, rolling_ball, tmp_path):
    result = module_farm.run("submit", rolling_ball, *QUICK, "-o", tmp_path / "out/a.mp4", status=2,
                             env=ffmpeg_without(tmp_path, "libx264", "libopenh264", "mpeg4"))
    assert "Unknown encoder" in result.stderr and result.stdout == ""
    assert not os.listdir(tmp_path / "out")
