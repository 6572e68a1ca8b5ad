"""A refinement that is cancelled or fails, half-way through a job's frames."""

import json
import subprocess

import numpy as np
import pytest

from support.farm import assert_same_pixels, needs_tools, read_image, wait_until
from support.wire import BAD_INPUT, DENOISED_VALUE, RENDER, FakeWorker, expected_frame, paths_of

SIZE = 16, 8
DRAFT = ("--size", "16x8", "--samples", 4, "--frames", "0-2")
FRAME_PATHS = 16 * 8


def work_on(worker, wanted, until):
    """Answers only the leases that are wanted."""
    def step():
        worker.listen()
        for lease in filter(wanted, worker.unsent()):
            worker.answer(lease)
        return until()

    wait_until(step)


@pytest.fixture
def half_refined(farm, rolling_ball):
    """The job and its worker. Its first frame has 60 samples, and the others 4."""
    farm.start_coordinator()
    job, worker = farm.submit(rolling_ball, *DRAFT), FakeWorker(farm)
    worker.finish(job)
    farm.run("refine", job, "--samples", 60)
    work_on(worker, lambda lease: lease["frame"] == 0, lambda: farm.status(job)["frames_done"] == 1)
    return job, worker


def assert_ladders(farm, *ladders):
    for index, ladder in enumerate(ladders):
        np.testing.assert_allclose(read_image(farm.folder / f"{index}.exr"),
                                   expected_frame(*SIZE, ladder, index), rtol=3e-7)


@pytest.mark.parametrize("ending", ["cancelled", "failed"])
def test_each_frame_can_be_fetched_as_it_was_last_done_and_retried(farm, half_refined, ending):
    job, worker = half_refined
    waiting = farm.start("fetch", job, "-o", "waited/#.exr")
    wait_until((farm.folder / "waited/0.exr").exists)
    if ending == "cancelled":
        farm.run("cancel", job)
    else:
        worker.release(worker.next_lease(), BAD_INPUT, "no good")
    assert waiting.wait() == {"cancelled": 4, "failed": 1}[ending]
    farm.coordinator.crash()
    farm.start_coordinator()
    fetched = farm.run("fetch", job, "-o", "#.exr", "--metadata", status=int(ending == "failed"))
    assert "2 frames with the earlier samples" in fetched.stderr
    assert_ladders(farm, (0, 4, 60), (0, 4), (0, 4))
    assert [json.loads((farm.folder / f"{index}.json").read_text())["settings"]["samples"]
            for index in range(3)] == [60, 4, 4]

    farm.run("retry", job)
    worker.join()
    worker.finish(job)
    assert "Wrote 2 frames" in farm.run("fetch", job, "-o", "#.exr").stderr
    assert_ladders(farm, *[(0, 4, 60)] * 3)


@needs_tools("ffmpeg", "ffprobe")
def test_they_make_a_movie(farm, half_refined):
    job, _ = half_refined
    farm.run("cancel", job)
    farm.run("fetch", job, "-o", "a.mp4")
    probe = subprocess.check_output("ffprobe -v error -show_streams -of json a.mp4".split(), cwd=farm.folder)
    assert json.loads(probe)["streams"][0]["nb_frames"] == "3"


@pytest.mark.parametrize("total, first, others", [
    (4, (0, 4, 60), (0, 4)), (20, (0, 4, 60), (0, 4, 20)), (64, (0, 4, 60, 64), (0, 4, 64))])
def test_the_job_can_be_given_another_total(farm, half_refined, total, first, others):
    job, worker = half_refined
    assert "cancel it first" in farm.run("refine", job, "--samples", total, status=2).stderr
    farm.run("cancel", job)
    wait_until(lambda: worker.listen() or not worker.leases)
    assert "it has 4 samples" in farm.run("refine", job, "--samples", 3, status=2).stderr
    farm.run("refine", job, "--samples", total)
    farm.coordinator.crash()
    farm.start_coordinator()
    worker.join()
    worker.finish(job)
    assert (farm.status(job)["samples"], farm.status(job)["progress"]) == (total, 1)
    assert sum(map(paths_of, worker.answered)) == FRAME_PATHS * (first[-1] + 2 * others[-1])
    farm.run("fetch", job, "-o", "#.exr")
    assert_ladders(farm, first, others, others)


def test_a_frame_that_awaits_denoising_falls_back_on_its_earlier_denoised_form(farm, rolling_ball):
    farm.start_coordinator()
    job = farm.submit(rolling_ball, *DRAFT, "--denoise")
    worker = FakeWorker(farm, channels=10, denoised_pixels=FRAME_PATHS)

    def render_without_denoising():
        worker.acknowledged.clear()
        work_on(worker, lambda lease: lease["kind"] == RENDER, lambda: farm.status(job)["progress"] == 1)
        farm.run("cancel", job)

    render_without_denoising()
    farm.run("fetch", job, "-o", "#.exr", status=4)
    assert not list(farm.folder.glob("*.exr"))
    farm.run("retry", job)
    worker.finish(job)

    farm.run("refine", job, "--samples", 60)
    render_without_denoising()
    farm.run("fetch", job, "-o", "#.exr")
    assert_same_pixels(read_image(farm.folder / "2.exr"), np.full((8, 16, 4), DENOISED_VALUE, np.float32))
    farm.run("refine", job, "--samples", 60)
    worker.finish(job)
    assert sum(map(paths_of, worker.answered)) == 3 * FRAME_PATHS * 60 and farm.status(job)["state"] == "done"
