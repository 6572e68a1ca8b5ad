"""Each write, sync and rename from a submit to its frames fails once, and the coordinator is killed at each.

SQLite writes its log a page at a time. Those writes are sampled, unless DISK_FAULTS is `all`.
"""

import contextlib
import itertools
import os
import re
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.disk import Disk
from support.farm import PATIENCE, Farm, assert_same_pixels, read_image, wait_until
from support.wire import DENOISED_VALUE, FakeWorker, expected_frame

WIDTH, HEIGHT, LADDER = 20, 12, (0, 16, 96)
STILL = ("--size", f"{WIDTH}x{HEIGHT}", "--samples", LADDER[-1])
LOG_STRIDE = 1 if os.environ.get("DISK_FAULTS") == "all" else 23
AT_ONCE = 6


def start_coordinator(farm, env=None):
    """Asking `sheaf status` until it answers would cost more than all the rest of an attempt."""
    farm.start_coordinator(wait=False, env=env).wait_for_log("The farm is at")


def run_with_fault(farm, scene, fault, pattern, spared):
    """The first frame goes by way of a spool, the second straight from memory, and both are denoised.
    Gives whether the fault struck."""
    disk = Disk(farm)
    start_coordinator(farm, disk.env)
    worker = FakeWorker(farm, channels=10, denoised_pixels=WIDTH * HEIGHT)
    disk.set(fault, pattern, spared)
    client = farm.start("submit", scene, *STILL, "--frames", "0-1", "--denoise", "-o", "#.exr")
    deadline = time.monotonic() + PATIENCE
    while client.poll() is None:
        assert time.monotonic() < deadline
        if farm.coordinator.poll() is not None:
            assert (fault, farm.coordinator.returncode) == (Disk.KILL, -signal.SIGKILL), farm.coordinator.log
            start_coordinator(farm)
            worker.join()
        worker.listen()
        for lease in worker.unsent():
            if worker.acknowledged or not worker.sent - worker.revoked:
                worker.answer(lease)
    struck = disk.has_struck
    disk.set(Disk.NONE)
    assert client.returncode == 0, client.log

    for frame in 0, 1:
        expected = expected_frame(WIDTH, HEIGHT, LADDER, frame, channels=10)[..., :4].copy()
        expected[...] = DENOISED_VALUE
        assert_same_pixels(read_image(farm.folder / f"{frame}.exr"), expected)
    assert farm.coordinator.stop() in (0, -signal.SIGKILL * (fault == Disk.KILL))
    with contextlib.closing(sqlite3.connect(farm.directory / "farm.db")) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert store.execute("SELECT count(*) FROM jobs").fetchall() == [(1,)]
    assert not os.listdir(farm.directory / "spool")
    assert not list((farm.directory / "assets").glob("*.part"))
    return struck


@pytest.mark.parametrize("fault", [Disk.FAIL_ONCE, Disk.KILL], ids=["failed", "killed"])
@pytest.mark.parametrize("pattern, stride, least", ids=["files", "log"],
                         argvalues=[("!(write *-wal)", 1, 35), ("write *-wal", LOG_STRIDE, 45)])
def test_every_step_of_the_commit_path(tmp_path, shared_cache, rolling_ball, fault, pattern, stride, least):
    def attempt(spared):
        folder = tmp_path / str(spared)
        folder.mkdir()
        with contextlib.closing(Farm(folder, shared_cache)) as farm:
            return run_with_fault(farm, rolling_ball, fault, pattern, spared)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        for first in itertools.count(0, AT_ONCE * stride):
            struck = list(pool.map(attempt, range(first, first + AT_ONCE * stride, stride)))
            if not all(struck):
                break
    assert first + struck.index(False) * stride >= least


@pytest.mark.parametrize("samples, pattern", [
    (96, "write */spool/+([0-9])"), (96, "sync */spool/+([0-9])"), (96, "sync */spool"), (96, "sync *-wal"),
    (16, "sync */spool/frame-*"), (16, "rename *.raw"), (16, "sync */frames/1"), (16, "sync */frames"),
    (16, "write *-wal")])
def test_nothing_is_acknowledged_until_it_is_on_disk(farm, rolling_ball, samples, pattern):
    disk = Disk(farm)
    farm.start_coordinator(env=disk.env)
    worker = FakeWorker(farm)
    job = farm.submit(rolling_ball, "--size", "8x8", "--samples", samples)
    lease = worker.next_lease()
    disk.set(Disk.FAIL_ALWAYS, pattern)
    worker.answer(lease)
    state = farm.wait_for(job, lambda state: "cannot write" in state["reason"])
    worker.listen(0.3)
    assert state["progress"] == 0 and not worker.acknowledged
    assert re.search("No space left|disk is full|Input/output error|I/O error", state["reason"])

    disk.set(Disk.NONE)
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), expected_frame(8, 8, sorted({0, 16, samples})))
    assert farm.status()["farm"]["reason"] == ""


def test_on_a_full_disk_commands_say_so_and_remove_makes_room(farm, rolling_ball):
    disk = Disk(farm)
    farm.start_coordinator(env=disk.env)
    job = farm.submit(rolling_ball, *STILL)
    FakeWorker(farm).finish(job)
    disk.set(Disk.FAIL_ALWAYS, "write *")
    assert "disk is full" in farm.run("submit", rolling_ball, status=1).stderr
    assert_same_pixels(farm.fetch(job), expected_frame(WIDTH, HEIGHT, LADDER))
    assert "not on disk yet" in farm.run("remove", job, status=1).stderr
    assert not os.listdir(farm.directory / "frames") and not os.listdir(farm.directory / "assets")

    disk.set(Disk.NONE)
    wait_until(lambda: farm.status()["farm"]["reason"] == "")
    farm.coordinator.crash()
    farm.start_coordinator()
    assert farm.status()["jobs"] == []


@pytest.fixture
def first_lease(farm, rolling_ball):
    """The coordinator's disk, still sound; a worker; a job; and the lease that the worker holds."""
    disk = Disk(farm)
    farm.start_coordinator(env=disk.env)
    worker = FakeWorker(farm)
    job = farm.submit(rolling_ball, *STILL)
    lease = worker.next_lease()
    return disk, worker, job, lease


def test_a_coordinator_that_cannot_write_still_stops(farm, first_lease):
    disk, worker, job, lease = first_lease
    disk.set(Disk.FAIL_ALWAYS, "write *")
    worker.answer(lease)
    farm.wait_for(job, lambda state: "cannot write" in state["reason"])
    assert farm.coordinator.stop() == 0
    farm.start_coordinator()
    worker.join()
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), expected_frame(WIDTH, HEIGHT, LADDER))


def test_the_loop_does_not_wait_for_the_disk(farm, first_lease):
    disk, worker, job, lease = first_lease
    disk.set(Disk.STALL)
    farm.start("priority", job, 60)
    worker.answer(lease)
    worker.work_until(lambda: farm.status(job)["paths"] >= WIDTH * HEIGHT * LADDER[-1] and disk.has_struck)
    assert farm.status()["jobs"][0]["progress"] == 0 and not worker.acknowledged
    disk.set(Disk.NONE)
    assert_same_pixels(farm.fetch(job), expected_frame(WIDTH, HEIGHT, LADDER))


def test_a_folder_on_nfs_gets_a_warning(farm):
    disk = Disk(farm)
    disk.set(Disk.NFS)
    assert "is on NFS" in farm.start_coordinator(env=disk.env).log
