"""The scheduling rules through the real coordinator and commands. The workers are scripted, so that what is
asserted does not depend on how fast this machine is. unit/test_scheduler.c has them on a virtual clock."""

import collections
import functools
import os

import msgpack
import numpy as np
import pytest

from support.farm import assert_same_pixels, wait_until
from support.wire import BAD_DEVICE, BAD_INPUT, TOO_LARGE, FakeWorker, Peer, expected_frame, packed, paths_of
from support.workload import save_scene

STILL = ("--size", "64x64", "--samples", 64)
STILL_FRAME = expected_frame(64, 64, (0, 64))
ENDLESS = ("--size", "64x64", "--samples", 1024, "--frames", "1-10000")


@pytest.fixture
def farm(farm):
    farm.start_coordinator()
    return farm


def reason_becomes(farm, job, text):
    return farm.wait_for(job, lambda state: text in state["reason"])


def jobs_of(leases):
    return [str(lease["job"]) for lease in leases]


def submit_copy(farm, job, submitter, token):
    peer = Peer(farm, farm.admin_key)
    description = msgpack.unpackb(peer.ask("describe", "description", job=int(job))["description"])
    answer = peer.ask("submit", "submitted", token=token,
                      description=msgpack.packb(description | {"submitter": submitter}))
    return str(answer["job"])


def test_a_higher_priority_takes_over_after_the_chunk_in_hand(farm, rolling_ball):
    first = farm.submit(rolling_ball, *ENDLESS)
    worker = FakeWorker(farm)
    worker.work(5)
    second = farm.submit(rolling_ball, *ENDLESS, "--priority", 51)
    wait_until(lambda: worker.listen() or second in jobs_of(worker.unsent()))
    assert jobs_of(worker.work(20)) == [first] + 19 * [second]
    reason_becomes(farm, first, f"behind job {second}, of priority 51")
    farm.run("priority", first, 52)
    wait_until(lambda: worker.listen() or first in jobs_of(worker.unsent()))
    assert jobs_of(worker.work(20)) == [second] + 19 * [first]


def test_time_is_shared_by_submitter_and_then_by_job(farm, rolling_ball):
    mine = [farm.submit(rolling_ball, *ENDLESS) for _ in range(2)]
    theirs = submit_copy(farm, mine[0], "other@host", os.urandom(32))
    paths = collections.Counter()
    for lease in FakeWorker(farm).work(400):
        paths[str(lease["job"])] += paths_of(lease)
    shares = [paths[job] / sum(paths.values()) for job in (*mine, theirs)]
    assert shares == pytest.approx([0.25, 0.25, 0.5], abs=0.05)
    assert farm.status("last")["id"] == int(mine[1])


def test_a_worker_keeps_to_its_scene_and_starves_nobody(farm, rolling_ball, tmp_path):
    jobs = [farm.submit(scene, *ENDLESS) for scene in (rolling_ball, save_scene(tmp_path / "b.glb", seed=1))]
    worker, loaded = FakeWorker(farm), []
    for _ in range(200):
        lease = worker.next_lease()
        is_new = loaded[-1:] != [lease["job"]]
        loaded += [lease["job"]] * is_new
        worker.answer(lease, load_seconds=3 * is_new)
    served = jobs_of(worker.answered)
    assert len(loaded) < 20
    assert min(served.count(job) for job in jobs) > 70


def test_a_submit_repeated_makes_one_job_even_across_a_restart(farm, rolling_ball):
    job, token = farm.submit(rolling_ball, *STILL), os.urandom(32)
    first = submit_copy(farm, job, "other@host", token)
    farm.coordinator.crash()
    farm.start_coordinator()
    assert submit_copy(farm, job, "other@host", token) == first and len(farm.status()["jobs"]) == 2


def test_a_job_says_which_tag_it_waits_for(farm, rolling_ball):
    job = farm.submit(rolling_ball, *STILL, "--tag", "a100", "--tag", "linux")
    reason_becomes(farm, job, "no worker is connected")
    others = [FakeWorker(farm, tags=["linux"]) for _ in range(12)]
    reason_becomes(farm, job, "needs tag a100; none of 12 workers has it")
    others.append(FakeWorker(farm, tags=["a100"]))
    reason_becomes(farm, job, "needs 2 tags on one worker")
    FakeWorker(farm, tags=["linux", "a100", "more"]).finish(job)
    assert not [other for other in others if other.listen(0) or other.leases]


def test_a_scene_that_does_not_fit_goes_to_a_larger_device(farm, rolling_ball):
    job = farm.submit(rolling_ball, *STILL)
    small = FakeWorker(farm, memory=1 << 30)
    for lease in wait_until(lambda: small.listen() or len(small.unsent()) == 2 and small.unsent()):
        small.release(lease, TOO_LARGE, "it needs 3 GiB")
    reason_becomes(farm, job, "fits no device: it needs 3 GiB")
    FakeWorker(farm, memory=4 << 30).finish(job)
    assert_same_pixels(farm.fetch(job), STILL_FRAME)


def test_pause_priority_and_drain_outlast_a_restart_and_lose_nothing(farm, rolling_ball):
    job = farm.submit(rolling_ball, *STILL)
    worker = FakeWorker(farm, "node")
    worker.store(worker.next_lease())
    for command in ("pause", job), ("priority", job, 7), ("drain", "node"):
        farm.run(*command)
    wait_until(lambda: worker.listen() or not worker.leases)
    before = farm.status(job)
    farm.coordinator.crash()
    farm.start_coordinator()
    worker.join()
    after = farm.status(job)
    assert (after["state"], after["priority"]) == ("paused", 7)
    assert after["progress"] == before["progress"] > 0

    farm.run("resume", job)
    reason_becomes(farm, job, "every worker that could take it is drained")
    farm.run("enable", "node")
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), STILL_FRAME)


@pytest.mark.parametrize("ending", ["cancelled", "failed"])
def test_retry_keeps_what_was_stored(farm, rolling_ball, ending):
    job = farm.submit(rolling_ball, *STILL)
    worker = FakeWorker(farm)
    worker.store(worker.next_lease())
    if ending == "cancelled":
        farm.run("cancel", job)
    else:
        worker.release(worker.next_lease(), BAD_INPUT, "its own words")
        assert farm.wait(job, status=1)["reason"] == "its own words"
    wait_until(lambda: worker.listen() or not worker.leases)
    assert farm.status(job)["state"] == ending
    farm.run("retry", job)
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), STILL_FRAME)


def test_refine_adds_samples_without_redoing_any_across_a_restart(farm, rolling_ball):
    job = farm.submit(rolling_ball, "--size", "20x12", "--samples", 40)
    assert "only a job that is done" in farm.run("refine", job, "--samples", 80, status=2).stderr
    worker = FakeWorker(farm)
    worker.finish(job)
    assert "give the new total" in farm.run("refine", job, "--samples", 20, status=2).stderr
    farm.run("refine", job, "--samples", 1500)
    worker.store(worker.next_lease())
    farm.coordinator.crash()
    farm.start_coordinator()
    worker.join()
    worker.finish(job)
    assert sum(map(paths_of, worker.answered)) == 6 * 64 * 1500
    np.testing.assert_allclose(farm.fetch(job), expected_frame(20, 12, (0, 40, 1024, 1500)), rtol=3e-7)


def test_frames_are_handed_out_in_order(farm, rolling_ball):
    job = farm.submit(rolling_ball, *STILL, "--frames", "1-20")
    worker = FakeWorker(farm)
    worker.work(10)
    assert farm.status(job)["time_left_s"] is not None
    worker.finish(job)
    frames = [lease["frame"] for lease in worker.answered]
    assert frames == sorted(frames) and farm.status(job)["frames_done"] == 20


def test_an_idle_device_takes_over_a_stragglers_chunk(farm, rolling_ball):
    job = farm.submit(rolling_ball, *STILL)
    straggler = FakeWorker(farm)
    lease = straggler.next_lease()
    FakeWorker(farm).work_until(lambda: straggler.listen(0) or farm.status(job)["state"] == "done")
    straggler.answer(lease, np.zeros_like(straggler.pixels_for(lease)))
    wait_until(lambda: straggler.listen() or lease["lease"] in straggler.revoked)
    assert farm.status()["farm"]["leases_duplicated"] > 0
    assert_same_pixels(farm.fetch(job), STILL_FRAME)


def test_results_may_come_packed(farm, rolling_ball):
    job = farm.submit(rolling_ball, *STILL)
    worker = FakeWorker(farm)
    worker.answer = functools.partial(worker.answer, pack=packed)
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), STILL_FRAME)


@pytest.mark.parametrize("spoil, pack, cause", [
    (lambda pixels: pixels * np.nan, None, "NaN or infinite"),
    (lambda pixels: pixels * np.nan, packed, "NaN or infinite"),
    (lambda pixels: pixels[:-1], None, "wrong shape"),
    (lambda pixels: pixels, lambda *piece: packed(*piece)[:-1], "wrong shape"),
], ids=["NaN", "packed NaN", "shape", "packing"])
def test_a_worker_with_bad_results_is_set_aside_and_none_is_kept(farm, rolling_ball, spoil, pack, cause):
    job = farm.submit(rolling_ball, *STILL)
    bad = FakeWorker(farm, "bad")
    lease = bad.next_lease()
    bad.answer(lease, spoil(bad.pixels_for(lease)), pack)
    assert cause in reason_becomes(farm, job, "set aside: bad: ")["reason"]
    assert farm.worker("bad")["state"] == "set aside"
    bad.leave()
    FakeWorker(farm).finish(job)
    assert_same_pixels(farm.fetch(job), STILL_FRAME)


def test_leases_of_short_frames_name_the_next_scene(farm, rolling_ball, tmp_path):
    scenes = rolling_ball, save_scene(tmp_path / "next.glb", seed=1)
    job = farm.submit(*scenes, "--size", "8x8", "--samples", 1, "--frames", "1-50")
    worker = FakeWorker(farm)
    worker.finish(job)
    ahead = {each["frame"]: each["next_frame"] for each in worker.answered if each.get("next_description")}
    assert set(ahead.values()) == {50} and min(ahead) < 10 and max(ahead) == 49


def test_a_scene_that_fails_on_every_worker_fails_only_its_own_frames(farm, rolling_ball, tmp_path):
    bad = save_scene(tmp_path / "bad.glb", seed=1)
    job = farm.submit(bad, rolling_ball, "--size", "8x8", "--samples", 16)
    workers = [FakeWorker(farm) for _ in range(2)]

    def work():
        for worker in workers:
            worker.listen()
            for lease in worker.unsent():
                worker.answer(lease) if lease["frame"] else worker.release(lease, BAD_DEVICE, "error -5")
        return farm.status(job)["state"] == "failed"

    wait_until(work)
    farm.coordinator.crash()
    farm.start_coordinator()
    state = farm.status(job)
    assert (state["frames_done"], state["frames_failed"]) == (1, 1)
    assert [(each["scene"][:3], each["reason"]) for each in state["failures"]] == [("bad", "error -5")]


def crash(farm, worker, job):
    """As a worker comes back after a crash."""
    lease = worker.next_lease()
    return FakeWorker(farm, previous_run=worker.run, crashed_job=int(job), crashed_frame=lease["frame"],
                      crash="Segmentation fault")


def test_a_job_that_crashes_is_tried_on_one_worker_and_fails_after_three_in_a_row(farm, rolling_ball):
    job = farm.submit(rolling_ball, *ENDLESS)
    worker = crash(farm, crash(farm, FakeWorker(farm), job), job)
    worker.next_lease()
    spared = FakeWorker(farm, "spared")
    reason_becomes(farm, job, "it crashed a worker, so it is tried on one at a time")
    spared.listen(0.2)
    assert not spared.leases
    spared.leave()

    worker.store(worker.next_lease())
    worker = crash(farm, crash(farm, worker, job), job)
    worker.next_lease()
    farm.run("priority", job, 50)
    farm.coordinator.crash()
    farm.start_coordinator()
    crash(farm, FakeWorker(farm), job)
    assert farm.wait(job, status=1)["reason"] == "it crashed a worker 3 times, last fake: Segmentation fault"
