"""An animated .blend renders while Blender exports its later frames, whatever befalls that export."""

import signal

import pytest

from support.cycles import LATEST, make_blend, needs_bpy
from support.farm import PATIENCE, assert_same_pixels, read_image, wait_until
from support.wire import FakeWorker

pytestmark = needs_bpy

FRAMES, HELD = range(1, 7), 4
BEFORE = [f"{frame}.exr" for frame in range(1, HELD)]
ALL = ("--allow-scripts", "--frames", "all")
OUTPUT = ("-o", "out/#.exr")


@pytest.fixture(scope="module")
def blend(module_sheaf):
    return make_blend(module_sheaf.folder, "held", blender=LATEST)


@pytest.fixture(scope="module")
def exported_whole(module_sheaf, blend):
    """An automatic camera needs all the frames first, so nothing waits at the gate, which never opens."""
    module_sheaf.run("render", blend, *ALL, "--camera", "eye", "--camera", "auto", "-o", "{camera}/#.exr",
                     env=held(module_sheaf))
    frames = [read_image(module_sheaf.folder / f"eye/{frame}.exr") for frame in FRAMES]
    assert len({frame.tobytes() for frame in frames}) >= 5
    return frames


def held(user, **variables):
    """The environment of a command whose export waits for the file `gate`."""
    scratch = user.folder / "scratch"
    scratch.mkdir(exist_ok=True)
    return {"SHEAF_BLENDER": LATEST, "HELD_FRAME": str(HELD), "GATE": str(user.folder / "gate"),
            "TMPDIR": str(scratch), **variables}


def open_gate(user, word="go"):
    (user.folder / "word").write_text(word)
    (user.folder / "word").rename(user.folder / "gate")


def delivered(user):
    """Each file's name, and what would change if it were written again."""
    return {path.name: path.stat().st_mtime_ns for path in sorted((user.folder / "out").glob("?.exr"))}


def start_held(user, *arguments):
    """Returns once the frames before the held one have their files."""
    command = user.start(*arguments, *ALL, *OUTPUT, env=held(user))
    wait_until(lambda: command.check_running() or list(delivered(user)) == BEFORE)
    return command


def assert_delivered_all(user, expected):
    for frame, pixels in zip(FRAMES, expected):
        assert_same_pixels(read_image(user.folder / f"out/{frame}.exr"), pixels)


def test_render_delivers_during_the_export_though_the_file_is_saved(sheaf, blend, exported_whole):
    render = start_held(sheaf, "render", blend)
    assert "Rendering with Sheaf's engine" in render.log
    blend.touch()
    open_gate(sheaf)
    assert render.wait(PATIENCE) == 0, render.log
    assert_delivered_all(sheaf, exported_whole)
    assert not list((sheaf.folder / "scratch").iterdir())


def test_render_resumes_after_a_kill_and_after_an_export_that_fails(sheaf, blend, exported_whole):
    start_held(sheaf, "render", blend).crash()
    first = delivered(sheaf)

    open_gate(sheaf, "crash")
    said = sheaf.run("render", blend, *ALL, *OUTPUT, env=held(sheaf), status=2).stderr
    assert f"frame {HELD} could not be exported: Blender stopped" in said

    open_gate(sheaf)
    assert "Resuming" in sheaf.run("render", blend, *ALL, *OUTPUT, env=held(sheaf)).stderr
    assert first.items() <= delivered(sheaf).items()
    assert_delivered_all(sheaf, exported_whole)


def test_a_resumed_render_keeps_only_the_frames_that_are_still_the_same(sheaf, blend):
    assert start_held(sheaf, "render", blend).stop(signal.SIGINT) == -signal.SIGINT
    first = delivered(sheaf)
    open_gate(sheaf)
    sheaf.run("render", blend, *ALL, *OUTPUT, env=held(sheaf, LIFT="1"))
    assert [name for name, _ in first.items() & delivered(sheaf).items()] == ["1.exr"]
    assert len(delivered(sheaf)) == len(FRAMES)


def test_submit_delivers_during_the_export_and_resumes_its_job(farm, blend, exported_whole):
    farm.start_coordinator()
    farm.start_worker()
    submit = start_held(farm, "submit", blend, "--engine", "sheaf")
    submit.crash()
    assert not submit.output
    first = delivered(farm)
    farm.coordinator.crash()
    farm.start_coordinator()
    state = farm.wait_for(1, lambda state: "waits for Blender's export" in state["reason"])
    assert (state["frames"], state["frames_sent"], state["frames_done"]) == (len(FRAMES), HELD - 1, HELD - 1)

    again = farm.start("submit", blend, "--engine", "sheaf", *ALL, *OUTPUT, env=held(farm))
    again.wait_for_log("Resuming")
    farm.coordinator.crash()
    farm.start_coordinator()
    assert not again.output
    open_gate(farm)
    assert (again.wait(PATIENCE), again.output) == (0, "1\n"), again.log
    assert [job["state"] for job in farm.status()["jobs"]] == ["done"]
    assert first.items() <= delivered(farm).items()
    assert_delivered_all(farm, exported_whole)


def test_an_export_that_fails_keeps_the_frames_before_and_fails_the_job(farm, blend):
    farm.start_coordinator()
    open_gate(farm, "crash")
    result = farm.run("submit", blend, *ALL, env=held(farm), status=2)
    cause = f"frame {HELD} could not be exported: Blender stopped"
    assert not result.stdout and f"job 1 stops after {HELD - 1} frames: {cause}" in result.stderr

    farm.coordinator.crash()
    farm.start_coordinator()
    worker = FakeWorker(farm)
    worker.work_until(lambda: farm.status(1)["state"] == "failed")
    state = farm.status(1)
    assert (state["frames_done"], state["frames_failed"]) == (HELD - 1, len(FRAMES) - HELD + 1)
    assert cause in state["reason"]

    farm.run("retry", 1)
    open_gate(farm)
    assert farm.run("submit", blend, *ALL, env=held(farm)).stdout == "1\n"
    worker.finish(1)
    assert farm.status(1)["frames_done"] == len(FRAMES)
