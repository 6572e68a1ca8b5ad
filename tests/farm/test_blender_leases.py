"""The coordinator's side of jobs for Blender: whole frames, bands, compositing and attachments."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support import fake_blender
from support.disk import Disk
from support.fake_blender import COMPOSITED_VALUE, RAW, FakeBlender, submit_changed, submit_for_blender
from support.farm import Farm, assert_same_pixels, wait_until
from support.wire import BLENDER, COMPOSITE, CRASH, PIECE_SIZE, FakeWorker, Peer, expected_frame

WIDTH, HEIGHT, SAMPLES = 20, 30, 2048
COLUMNS, BLOCKS = 3, 12
STILL = ("--size", f"{WIDTH}x{HEIGHT}", "--samples", SAMPLES)


def start(farm, env=None):
    farm.start_coordinator(wait=False, env=env).wait_for_log("The farm is at")


def pixels(farm, job, frame=0, **which):
    return fake_blender.pixels(Peer(farm, farm.admin_key), job=job, frame=frame, **which)


def attachments(farm, job, frame=0):
    return fake_blender.attachments(Peer(farm, farm.admin_key), job=job, frame=frame)


def rendered(frame=0):
    return expected_frame(WIDTH, HEIGHT, (0, SAMPLES), frame)


def files(farm, job):
    return sorted((farm.directory / f"frames/{job}").glob("*.attachment"))


def damage(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def store_bands(worker):
    """Gives the lease to composite them."""
    while (lease := worker.next_lease())["kind"] != COMPOSITE:
        worker.store(lease)
    return lease


def assert_composited(farm, worker, job):
    assert (pixels(farm, job) == COMPOSITED_VALUE).all()
    assert_same_pixels(pixels(farm, job, form=RAW), rendered())
    assert attachments(farm, job) == {(0, BLOCKS): worker.attachment_for(COMPOSITE, 0, 0)}


def test_whole_frames_are_final_with_their_attachments_until_the_job_is_removed(farm, rolling_ball):
    start(farm)
    worker = FakeBlender(farm, attachment_size=40 * PIECE_SIZE + 5)
    job = submit_for_blender(farm, rolling_ball, *STILL, "--frames", "0-1", "--denoise")
    worker.finish(job)
    assert [(lease["kind"], lease["blender"], lease["block_count"], lease["sample_count"])
            for lease in worker.answered] == [(BLENDER, "5.2.1", BLOCKS, SAMPLES)] * 2
    farm.coordinator.crash()
    start(farm)
    for frame in 0, 1:
        assert_same_pixels(pixels(farm, job, frame), rendered(frame))
        assert attachments(farm, job, frame) == {(0, BLOCKS): worker.attachment_for(BLENDER, frame, 0)}
    refusal = farm.run("refine", job, "--samples", 4096, status=2).stderr
    assert "submit it again with --samples 4096" in refusal
    farm.run("remove", job)
    assert not os.listdir(farm.directory / "frames") and not os.listdir(farm.directory / "spool")


def test_bands_are_composited_once_by_the_holder_of_the_ticket(farm, rolling_ball):
    start(farm)
    worker = FakeBlender(farm, devices=2)
    job = submit_for_blender(farm, rolling_ball, *STILL)
    lease = store_bands(worker)
    bands = worker.read_bands(lease)
    assert len(bands) > 1 and sum(count for _, count in bands) == BLOCKS and list(bands) == sorted(bands)
    assert all(first % COLUMNS == 0 and data == worker.attachment_for(BLENDER, 0, first)
               for (first, _), data in bands.items())
    assert pixels(farm, job) is None and attachments(farm, job) is None
    assert farm.status(job)["reason"] == "fake is compositing"
    stranger = Peer(farm, farm.worker_key)
    for request in "list_attachments", "read_attachment":
        for ticket in b"", worker.answered[0]["ticket"]:
            refusal = stranger.ask(request, "failure", job=job, form=RAW, run=worker.run, ticket=ticket)
            assert "worker key is refused" in refusal["text"]

    worker.store(lease)
    assert farm.status(job)["state"] == "done"
    assert_composited(farm, worker, job)
    wait_until(lambda: len(files(farm, job)) == 1)


def test_bands_that_need_no_finishing_are_final(farm, rolling_ball):
    start(farm)
    worker = FakeBlender(farm, devices=2, attachment_size=0)
    job = submit_for_blender(farm, rolling_ball, *STILL, needs_finishing=False)
    worker.finish(job)
    assert len(worker.answered) > 1 and {lease["kind"] for lease in worker.answered} == {BLENDER}
    assert_same_pixels(pixels(farm, job), rendered())
    assert attachments(farm, job) == {}


@pytest.mark.parametrize("harm", [damage, os.unlink])
def test_a_frame_whose_attachment_is_harmed_is_rendered_again(farm, rolling_ball, harm):
    start(farm)
    worker = FakeBlender(farm, devices=2)
    job = submit_for_blender(farm, rolling_ball, *STILL)
    lease = store_bands(worker)
    harm(files(farm, job)[0])
    worker.acknowledged.clear()
    assert worker.read_bands(lease) is None
    worker.finish(job)
    assert_composited(farm, worker, job)

    # The file of the bands is still there and sound, and must not pass for the whole frame that follows.
    worker.leave()
    wait_until(lambda: len(files(farm, job)) == 1)
    harm(files(farm, job)[0])
    assert attachments(farm, job) is None
    alone = FakeBlender(farm)
    alone.pixels_for = lambda lease: np.ones(BLOCKS * 64 * 4, np.float32)
    alone.finish(job)
    assert (pixels(farm, job) == 1).all()
    assert attachments(farm, job) == {(0, BLOCKS): alone.attachment_for(BLENDER, 0, 0)}


def test_damaged_pixels_of_a_band_have_the_frame_rendered_again(farm, rolling_ball):
    start(farm)
    worker = FakeBlender(farm, devices=2)
    job = submit_for_blender(farm, rolling_ball, *STILL)
    worker.store(worker.next_lease())
    [spool] = (farm.directory / "spool").glob("[0-9]*")
    damage(spool)
    worker.parts_of = lambda lease: set()
    worker.finish(job)
    assert_composited(farm, worker, job)
    wait_until(lambda: len(files(farm, job)) == 1)


@pytest.mark.parametrize("fields, words", [({"attachment_checksum": 1}, "wrong checksum"),
                                           ({"attachment_size": 2000}, "attachment of the wrong shape"),
                                           ({"attachment_size": 1 << 40}, "result of the wrong shape")])
def test_a_bad_attachment_is_refused_and_leaves_nothing(farm, rolling_ball, fields, words):
    start(farm)
    worker = FakeBlender(farm)
    job = submit_for_blender(farm, rolling_ball, *STILL)
    lease = worker.next_lease()
    worker.answer(lease, **fields)
    wait_until(lambda: worker.listen() or lease["lease"] in worker.revoked)
    assert words in farm.worker("fake")["devices"][0]["error"]
    wait_until(lambda: not os.listdir(farm.directory / "spool"))
    assert not files(farm, job) and farm.status(job)["frames_done"] == 0


def test_a_job_keeps_its_version_across_a_restart_before_any_result(farm, rolling_ball):
    start(farm)
    worker = FakeBlender(farm, versions=["4.5.3"])
    job = submit_for_blender(farm, rolling_ball, *STILL, "--frames", "0-1", version="any", may_split=False)
    lease = worker.next_lease()
    farm.coordinator.crash()
    start(farm)
    worker.offer["devices"][0]["blenders"].append({"version": "5.2.1", "cycles": True})
    worker.join()
    worker.finish(job)
    assert lease in worker.answered
    assert {each["blender"] for each in worker.answered} == {"4.5.3"} == {farm.status(job)["renderer"]}


def test_status_names_the_engine_and_tells_of_a_long_frame(farm, rolling_ball):
    start(farm)
    admin = Peer(farm, farm.admin_key)
    job = submit_for_blender(farm, rolling_ball, *STILL, engine_reasons=["'Fur' is hair"], engine_notes=["a"])
    old = FakeBlender(farm, "old", versions=["4.5.3"])
    state = farm.wait_for(job, lambda state: "only 4.5.3" in state["reason"])
    assert [state[key] for key in ("engine", "blender", "engine_reasons", "engine_notes")] == \
        ["cycles", "5.2", ["'Fur' is hair"], ["a"]]
    assert farm.worker("old")["devices"][0]["blenders"] == \
        [{"version": "4.5.3", "engines": ["cycles"], "scripts": False}]
    found = admin.ask("find_blender", "blender_found", engine=2, major=5, minor=2)
    assert (found["workers"], found["lack"]) == (1, "needs Blender 5.2, and no worker offers it, only 4.5.3")

    worker = FakeBlender(farm)
    lease = worker.next_lease()
    assert admin.ask("find_blender", "blender_found", engine=2, major=5, minor=2)["lack"] == ""
    assert "its tags" in admin.ask("find_blender", "blender_found", engine=2, tags=[{"text": "x"}])["lack"]
    worker.peer.send("report", devices=[{"activity": 4, "lease": lease["lease"], "progress": 0.25}])
    state = farm.wait_for(job, lambda state: state["progress"])
    assert state["progress"] == 0.25 and state["time_left_s"] is not None

    worker.release(lease, CRASH, "Segmentation fault in BVH")
    wait_until(lambda: "Segmentation fault in BVH" in farm.run("logs", job).stdout)
    assert farm.worker("fake")["devices"][0]["state"] != "set aside"
    old.listen(0)
    assert not old.leases


def test_each_scene_of_a_batch_has_its_own_samples_and_region(farm, rolling_ball):
    def add_a_series(description):
        description["series"].append(description["series"][0] | {"samples": "96", "region": "0,0,12,9"})

    start(farm)
    job = submit_changed(farm, rolling_ball, ("--size", "20x30", "--samples", 16), add_a_series)
    worker = FakeWorker(farm)
    worker.finish(job)
    farm.coordinator.crash()
    start(farm)
    assert_same_pixels(pixels(farm, job, 0), expected_frame(20, 30, (0, 16)))
    assert_same_pixels(pixels(farm, job, 1), expected_frame(12, 9, (0, 16, 96), frame=1))

    farm.run("refine", job, "--samples", 32)
    worker = FakeWorker(farm)
    worker.finish(job)
    assert {(lease["frame"], lease["first_sample"], lease["sample_count"]) for lease in worker.answered} == \
        {(0, 16, 16)}


@pytest.mark.parametrize("pattern", ["write */spool/attachment-*", "sync */spool/attachment-*",
                                     "rename *.attachment", "sync */frames"])
def test_nothing_is_acknowledged_until_its_attachment_is_on_disk(farm, rolling_ball, pattern):
    disk = Disk(farm)
    start(farm, disk.env)
    worker = FakeBlender(farm, devices=2)
    job = submit_for_blender(farm, rolling_ball, *STILL)
    lease = worker.next_lease()
    disk.set(Disk.FAIL_ALWAYS, pattern)
    worker.answer(lease)
    wait_until(lambda: worker.listen() or lease["lease"] in worker.revoked)
    wait_until(lambda: "cannot write" in farm.run("logs", job).stdout)
    struck = int(disk.control["calls"][0])
    wait_until(lambda: disk.control["calls"] > struck + 2)  # It tries the disk again, with no result to lose.
    assert farm.run("logs", job).stdout.count("cannot write") == 1 and not worker.acknowledged

    disk.set(Disk.NONE)
    worker.finish(job)
    assert_composited(farm, worker, job)
    wait_until(lambda: len(files(farm, job)) == 1)


def run_with_kill(farm, scene, spared):
    """Gives whether the coordinator was killed."""
    def has_ended():
        if farm.coordinator.poll() is not None:
            assert farm.coordinator.returncode == -signal.SIGKILL, farm.coordinator.log
            start(farm)
            worker.join()
        worker.listen()
        for lease in worker.unsent()[:worker.sent.isdisjoint(worker.leases)]:
            worker.answer(lease)
        return any(f"job {job}: done" in process.log for process in farm.processes)

    disk = Disk(farm)
    start(farm, disk.env)
    worker = FakeBlender(farm, devices=2)
    job = submit_for_blender(farm, scene, *STILL)
    disk.set(Disk.KILL, "!(write *-wal)", spared)
    wait_until(has_ended)
    struck = disk.has_struck
    disk.set(Disk.NONE)
    farm.coordinator.stop()
    start(farm)
    assert_composited(farm, worker, job)
    assert not os.listdir(farm.directory / "spool")
    return struck


def test_a_kill_at_any_write_loses_nothing_that_was_acknowledged(tmp_path, shared_cache, rolling_ball):
    def attempt(spared):
        folder = tmp_path / str(spared)
        folder.mkdir()
        with contextlib.closing(Farm(folder, shared_cache)) as farm:
            return run_with_kill(farm, rolling_ball, spared)

    stride = 1 if os.environ.get("DISK_FAULTS") == "all" else 7
    with ThreadPoolExecutor(6) as pool:
        struck = []
        while all(struck):
            struck += pool.map(attempt, [(len(struck) + place) * stride for place in range(6)])
    assert struck.index(False) * stride >= 30
