"""A job renders while its later frames are still being sent, and an upload that fails leaves no riddle."""

import os
import signal
import time

import pytest

from support.disk import Disk
from support.farm import PATIENCE, wait_until
from support.relay import Relay
from support.scene_format import read_index
from support.slide import save_slide
from support.wire import FakeWorker

TINY = ("--size", "8x8", "--samples", 1)

# Far more than the ten that the gate lets by and the 32 that a client may have on their way.
FRAMES = 100


class Gate(Relay):
    """Carries nothing from when the farm has ten assets until it is opened."""

    def __init__(self, farm):
        super().__init__(farm, cut_after=float("inf"))
        self.assets, self.is_open = farm.directory / "assets", False

    def carry(self, source):
        if self.is_open or len(os.listdir(self.assets)) < 10:
            return super().carry(source)
        time.sleep(0.01)
        return True


def save_animation(folder, count=FRAMES):
    return save_slide(folder / "slide.sheaf", {frame: frame / count for frame in range(count)})


def begin_submit(farm, gate, *scenes):
    """Returns once job 1 has a second frame, which came after the job itself."""
    submit = farm.start("submit", *scenes, *TINY, "--frames", "all", "--connect", gate.address)
    wait_until(lambda: submit.check_running() or any(job["frames_sent"] > 1 for job in farm.status()["jobs"]))
    return submit


def waits_for_upload(state):
    return "waits for its upload" in state["reason"] and state["frames_done"] == state["frames_sent"]


def test_a_thousand_frames_begin_before_the_last_is_sent(farm, tmp_path):
    slide = save_animation(tmp_path, 1000)
    farm.start_coordinator()
    worker = farm.start_worker()
    with Gate(farm) as gate:
        submit = begin_submit(farm, gate, slide)
        state = farm.wait_for(1, waits_for_upload)
        assert f"{state['frames_sent']} of 1000 frames have been sent" in state["reason"]
        assert not (gate.assets / read_index(slide)[1][999].hex()).exists()
        assert submit.poll() is None and not submit.output

        worker.stop()
        gate.is_open = True
        assert (submit.wait(PATIENCE), submit.output) == (0, "1\n")
    assert farm.status(1)["frames_sent"] == 1000


def test_submit_writes_frames_while_it_still_sends(farm, tmp_path):
    slide = save_animation(tmp_path, 3)
    disk = Disk(farm)
    farm.start_coordinator(env=disk.env)
    worker = FakeWorker(farm)
    disk.set(Disk.STALL, f"write */{read_index(slide)[1][2].hex()}.part")
    submit = farm.start("submit", slide, *TINY, "--frames", "all", "-o", "#.exr")
    worker.work_until(lambda: submit.check_running() or (farm.folder / "0.exr").exists())
    assert not submit.output

    disk.set(Disk.NONE)
    worker.finish(1)
    assert (submit.wait(PATIENCE), submit.output) == (0, "1\n")
    assert (farm.folder / "2.exr").exists()


@pytest.mark.parametrize("batch", [False, True], ids=["snapshots", "batch"])
def test_frames_are_leased_only_with_their_assets_even_across_a_restart(farm, tmp_path, batch):
    if batch:
        scenes = [save_slide(tmp_path / f"{number}.sheaf", {0: number}) for number in range(FRAMES)]
    else:
        scenes = [save_animation(tmp_path)]
    roots = [root.hex() for scene in scenes for root in read_index(scene)[1].values()]
    farm.start_coordinator()
    worker = FakeWorker(farm)
    with Gate(farm) as gate:
        submit = begin_submit(farm, gate, *scenes)
        worker.work_until(lambda: waits_for_upload(farm.status(1)))
        sent = farm.status(1)["frames_sent"]
        farm.coordinator.crash()
        farm.start_coordinator()
        worker.join()
        worker.work_until(lambda: waits_for_upload(farm.status(1)))
        assert sent <= farm.status(1)["frames_sent"] < FRAMES
        assert all((gate.assets / roots[lease["frame"]]).exists() for lease in worker.answered)

        gate.is_open = True
        assert submit.wait(PATIENCE) == 0
    farm.coordinator.crash()
    farm.start_coordinator()
    worker.join()
    worker.finish(1)
    assert [(job["state"], job["frames_done"]) for job in farm.status()["jobs"]] == [("done", FRAMES)]


@pytest.mark.parametrize("mishap, status, said, keeps_assets", [
    ("interrupt", -signal.SIGINT, "", True), ("save", 2, "slide.sheaf changed", True),
    ("full disk", 1, "No space left", False)])
def test_a_submit_that_fails_takes_its_job_back(farm, tmp_path, mishap, status, said, keeps_assets):
    slide = save_animation(tmp_path)
    roots = read_index(slide)[1]
    disk = Disk(farm)
    farm.start_coordinator(env=disk.env)
    with Gate(farm) as gate:
        submit = begin_submit(farm, gate, slide)
        if mishap == "interrupt":
            submit.send_signal(signal.SIGINT)
        elif mishap == "save":
            save_animation(tmp_path, FRAMES + 1)
        else:
            disk.set(Disk.FAIL_ALWAYS, f"write */{roots[FRAMES - 1].hex()}.part")
        gate.is_open = True
        assert submit.wait(PATIENCE) == status
    assert said in submit.log and not submit.output
    assert farm.status()["jobs"] == []
    assert (gate.assets / roots[0].hex()).exists() == keeps_assets


def test_the_job_of_a_killed_submit_says_why_it_waits_and_goes_on_when_its_assets_come(farm, tmp_path):
    slide = save_animation(tmp_path)
    farm.start_coordinator()
    worker = FakeWorker(farm)
    with Gate(farm) as gate:
        begin_submit(farm, gate, slide).crash()
    worker.work_until(lambda: waits_for_upload(farm.status(1)))
    assert "if its submit has ended, cancel it" in farm.status(1)["reason"]

    farm.submit(slide, *TINY, "--frames", "all")
    farm.wait_for(1, lambda state: state["frames_sent"] == FRAMES)
