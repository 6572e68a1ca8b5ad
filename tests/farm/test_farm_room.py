"""A coordinator whose disk is too small for one of its jobs."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.disk import Disk
from support.farm import assert_same_pixels, needs_root, wait_until
from support.gltf import Gltf, quad
from support.wire import FakeWorker, expected_frame
from support.workload import save_scene

MIB = 1 << 20
SMALL = ("--size", "16x16", "--samples", 4)
SMALL_FRAME = expected_frame(16, 16, (0, 4))
MIB_FRAME = ("--size", "256x256")


@pytest.fixture
def small_farm(farm):
    """Its directory is a disk of 12 MiB that only the coordinator has mounted."""
    farm.directory.mkdir()
    script = 'mount -t tmpfs -o size=12m none "$0" && exec "$@"'
    farm.start_coordinator(wait=False, prefix=("unshare", "--mount", "sh", "-c", script, farm.directory))
    farm.coordinator.wait_for_log("The farm is at")
    farm.directory = Path(f"/proc/{farm.coordinator.pid}/root{farm.directory}")
    farm.worker_key = farm.directory / "worker.key"
    farm.environment["SHEAF_FARM"] = str(farm.directory / "admin.key")
    return farm


def work_until_it_waits(farm, worker, job):
    worker.work_until(lambda: "cannot write" in farm.status(job)["reason"])


def store_until_spooled(farm, worker, size):
    while sum(path.stat().st_size for path in farm.directory.glob("spool/*")) < size:
        worker.store(worker.next_lease())


def assert_a_small_job_is_done(farm, worker, scene):
    job = farm.submit(scene, *SMALL)
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), SMALL_FRAME)


@needs_root
@pytest.mark.parametrize("large", ids=["one frame", "its passes", "its frames"], argvalues=[
    ("--size", "1024x1024", "--samples", 1), (*MIB_FRAME, "--samples", 20000),
    (*MIB_FRAME, "--samples", 1, "--frames", "1-30")])
def test_a_job_that_does_not_fit_waits_by_itself(small_farm, rolling_ball, large):
    farm, worker = small_farm, FakeWorker(small_farm)
    job = farm.submit(rolling_ball, *large, "--priority", 100)
    work_until_it_waits(farm, worker, job)
    assert_a_small_job_is_done(farm, worker, rolling_ball)
    work_until_it_waits(farm, worker, job)
    assert f"job {job} waits" in farm.status()["farm"]["reason"]
    farm.run("cancel", job)
    assert farm.status()["farm"]["reason"] == ""


@needs_root
def test_a_job_goes_on_once_there_is_room(small_farm, rolling_ball):
    farm, worker = small_farm, FakeWorker(small_farm)
    filler = farm.directory / "filler"
    filler.write_bytes(bytes(8 * MIB))
    job = farm.submit(rolling_ball, *MIB_FRAME, "--samples", 96)
    work_until_it_waits(farm, worker, job)
    assert farm.status()["farm"]["bytes_in_flight"] == 0
    filler.unlink()
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), expected_frame(256, 256, (0, 16, 96)))


@needs_root
def test_cancelling_frees_a_disk_that_is_full_to_its_last_byte(small_farm, rolling_ball):
    farm, worker = small_farm, FakeWorker(small_farm)
    job = farm.submit(rolling_ball, "--size", "512x512", "--samples", 1)
    store_until_spooled(farm, worker, 2 * MIB)
    with pytest.raises(OSError), open(farm.directory / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(MIB))
    work_until_it_waits(farm, worker, job)
    farm.run("cancel", job, status=None)
    wait_until(lambda: not os.listdir(farm.directory / "spool") and not farm.status()["farm"]["reason"])
    assert farm.status(job)["state"] == "cancelled"
    assert_a_small_job_is_done(farm, worker, rolling_ball)


@needs_root
def test_a_scene_that_does_not_fit_is_refused_and_frees_the_disk(small_farm, rolling_ball, tmp_path):
    scene, noise = Gltf(), np.random.default_rng(0)
    for _ in range(5):
        texture = scene.texture(noise.integers(0, 256, (1000, 1000, 3)))
        scene.add(quad(1), scene.material(baseColorTexture=texture))
    refused = small_farm.run("submit", scene.save(tmp_path / "large.glb"), *SMALL, status=1)
    assert "No space left" in refused.stderr
    wait_until(lambda: shutil.disk_usage(small_farm.directory).free > 7 * MIB)
    assert_a_small_job_is_done(small_farm, FakeWorker(small_farm), rolling_ball)


@needs_root
def test_a_cancelled_job_keeps_its_unfinished_frame_until_a_scene_needs_the_room(small_farm, rolling_ball):
    farm = small_farm
    job = farm.submit(rolling_ball, "--size", "512x512", "--samples", 1)
    store_until_spooled(farm, FakeWorker(farm), 3 * MIB)
    farm.run("cancel", job)
    farm.submit(rolling_ball, *SMALL)
    assert farm.status(job)["progress"] > 0.5
    farm.submit(save_scene(farm.folder / "large.glb", texture_side=1650), *SMALL)
    assert farm.status(job)["progress"] == 0


def test_a_write_that_keeps_failing_halts_only_its_job(farm, rolling_ball):
    disk = Disk(farm)
    farm.start_coordinator(env=disk.env)
    disk.set(Disk.FAIL_ALWAYS, "rename */frames/1/*")
    worker = FakeWorker(farm)
    job = farm.submit(rolling_ball, *SMALL)
    work_until_it_waits(farm, worker, job)
    assert_a_small_job_is_done(farm, worker, rolling_ball)

    farm.run("cancel", job)
    wait_until(lambda: farm.status()["farm"]["bytes_in_flight"] == 0)
    disk.set(Disk.NONE)
    farm.run("retry", job)
    worker.acknowledged.clear()
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), SMALL_FRAME)
