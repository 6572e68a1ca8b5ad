"""A worker with a Blender: what it offers, how it runs it, and what becomes of both when something dies."""

import contextlib
import os
import signal

import pytest

from support import workload
from support.farm import TWO_DEVICES, Farm, assert_same_pixels, preload, wait_until
from support.stand_in import (NO_OPENCL, StandIn, descendants, expected_frame, gpu, is_running, needs_sandbox,
                              submit_project, told, wait_until_all_is_gone, without_sandbox, workspaces)

pytestmark = needs_sandbox

HELD_AT_FRAME_3 = 'if request.get("frame") == 3: hold("go")'


@pytest.fixture
def blender(tmp_path):
    return StandIn(tmp_path / "blender")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, shared_cache):
    """A farm whose one worker has a Blender and no OpenCL."""
    with contextlib.closing(Farm(tmp_path_factory.mktemp("home"), shared_cache)) as farm:
        farm.blender = StandIn(farm.folder / "blender")
        farm.start_coordinator()
        farm.node = farm.start_worker("--blender", farm.blender.program,
                                      env={**NO_OPENCL, "POCL_MAX_PTHREAD_COUNT": "1"})
        yield farm


def start_farm(farm, blender, *options, env=NO_OPENCL):
    farm.start_coordinator()
    return farm.start_worker("--blender", blender.program, *options, env=env)


def wait_until_held(farm, job, frames_done):
    """The stand-in says that it is half-way through the frame at which it is held."""
    farm.wait_for(job, lambda state: state["frames_done"] == frames_done
                  and state["progress"] * state["frames"] > frames_done + 0.4)


def assert_frames(farm, job, count):
    frames = farm.fetch_frames(job)
    assert len(frames) == count
    for number, frame in enumerate(frames, 1):
        assert_same_pixels(frame, expected_frame(number))


def offered(devices):
    return [(device["type"], [(each["version"], *each["engines"]) for each in device["blenders"]])
            for device in devices]


def test_devices_lists_what_each_blender_can_use(sheaf, tmp_path):
    cards = [gpu("Card", "0000:01:00"), gpu("Card", "0000:02:00")]
    new = StandIn(tmp_path / "new", "5.2.1", cards, eevee=True)
    old = StandIn(tmp_path / "old", "3.4.1", cards[1:])
    devices = sheaf.json("devices", "--blender", old.program, "--blender", new.program)
    assert [(device["index"], device["opencl"], device["pci"]) for device in devices] == \
        [(0, True, ""), (1, False, "0000:02:00"), (2, False, "0000:01:00")]
    assert offered(devices) == [("cpu", [("3.4.1", "cycles"), ("5.2.1", "cycles")]),
                                ("gpu", [("3.4.1", "cycles"), ("5.2.1", "cycles", "eevee")]),
                                ("gpu", [("5.2.1", "cycles", "eevee")])]


@pytest.mark.parametrize("buses, cards, expected", [
    ("12", [gpu("Another name", "0000:02:00")], [None, "OPTIX"]),
    ("12", [gpu("Card", "0000:03:00")], [None, None, "OPTIX"]),
    ("--", [gpu("Card", "0000:03:00") | {"backend": "CUDA"}, gpu("Card")], ["CUDA", "OPTIX"]),
], ids=["by address", "not by name against the address", "by name and order"])
def test_a_gpu_that_opencl_and_cycles_both_find_is_one_device(sheaf, tmp_path, buses, cards, expected):
    devices = sheaf.json("devices", "--blender", StandIn(tmp_path / "blender", gpus=cards).program,
                         env=preload("posing_gpus", POSING_GPUS=buses, **TWO_DEVICES))
    assert [next((each["backend"] for each in device["blenders"]), None)
            for device in devices if device["type"] == "gpu"] == expected


@pytest.mark.parametrize("selection, expected", [
    ((), [False, "First", "Second"]), (("--device", "2"), ["Second"]),
    (("--device", "gpu"), ["First", "Second"])])
def test_blender_keeps_to_the_chosen_devices(shared, tmp_path, selection, expected):
    blender = StandIn(tmp_path / "blender", gpus=[gpu("First"), gpu("Second")])
    name = shared.unique("chooser")
    worker = shared.start("worker", "--farm", shared.worker_key, "--name", name, "--blender", blender.program,
                          "--hours", "mon 00:00-00:01", *selection)
    devices = wait_until(lambda: worker.check_running() or shared.worker(name))["devices"]
    assert worker.stop() == 0
    assert [bool(device["blenders"]) and device["name"] for device in devices] == expected


def test_a_program_that_is_missing_or_too_old_or_a_wrapper_is_refused(shared, tmp_path):
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(f'#!/bin/sh\nexec "{StandIn(tmp_path / "wrapped").program}" "$@"\n')
    wrapper.chmod(0o755)
    for program, cause in [(tmp_path / "none", "there is no program"),
                           (wrapper, "name the program that it starts"),
                           (StandIn(tmp_path / "old", "2.93.0").program, "needs 3.4 or later")]:
        refused = shared.run("worker", "--farm", shared.worker_key, "--blender", program, status=2)
        assert cause in refused.stderr


def test_doctor_tries_each_blender(sheaf, blender, tmp_path):
    report = sheaf.run("doctor", "--blender", blender.program, env=NO_OPENCL).stdout
    assert "is Blender 5.2.1, and runs in a sandbox" in report and "only Blender uses it" in report
    report = sheaf.run("doctor", "--blender", blender.program, env=NO_OPENCL | without_sandbox(tmp_path),
                       status=1).stdout
    assert "no sandbox can be made (bwrap: No permissions" in report and "--allow-unsandboxed" in report


def test_one_blender_renders_all_of_a_jobs_frames_from_linked_files(shared):
    starts = workload.counters(shared, shared.node)["blender_starts"]
    job = submit_project(shared, """
        texture = job / "maps/a b/wood.png"
        tell(texture=texture.read_text(), links=texture.stat().st_nlink, empty=(job / "empty").read_text(),
             threads=opened["threads"], seed=opened["settings"]["seed"])
    """, {"maps/a b/wood.png": b"grain", "empty": b""}, frames="1-20", seed="7")
    assert_frames(shared, job, 20)
    assert told(shared, job) == {"texture": "grain", "links": 2, "empty": "", "threads": 1, "seed": 7}
    assert workload.counters(shared, shared.node)["blender_starts"] == starts + 1
    assert shared.run("logs", job).stdout.count("grain") == 1


def test_blender_is_given_the_studio_as_a_map(shared):
    job = submit_project(shared, "if request is opened: tell(start=received[0][:4].hex())", env="studio")
    assert told(shared, job) == {"start": "762f3101"}  # an EXR


def test_a_new_file_takes_the_place_of_the_last(shared):
    assert_frames(shared, submit_project(shared, "first = 1"), 1)
    before = descendants(shared.node.pid)
    assert_frames(shared, submit_project(shared, "second = 1"), 1)
    assert before and not any(map(is_running, before)) and len(workspaces(shared.node)) == 1


def test_a_file_and_a_folder_of_one_name_fail_the_job(shared):
    job = submit_project(shared, files={"maps": b"a file", "maps/wood.png": b"grain"})
    assert "maps" in shared.wait(job, status=None)["reason"]


@pytest.mark.parametrize("script, words", [
    ('print("x" * 3000000, "\\nBVH \\x1b[2Jtoo deep", flush=True); os.kill(os.getpid(), 11)',
     "BVH ?[2Jtoo deep"),
    ('send("error", message="System is out of memory", kind="memory")', "System is out of memory"),
    ('send("error", message="No camera", kind="job")', "No camera"),
    ('channel.write(b"x" * (9 << 20)); channel.flush()', "is too long"),
    ('channel.write(b\'{"files": [{"name": "film", "size": 99000000000}]}\\n\'); channel.flush()',
     "too large"),
    ('files[:] = [("film", b"short")]', "no picture of the right size"),
    ('files.append(("outputs/../../up.png", b""))', "up.png"),
], ids=["crash", "memory", "error", "endless line", "huge file", "short film", "bad name"])
def test_a_failure_comes_back_in_blenders_words_and_the_worker_goes_on(shared, script, words):
    job = submit_project(shared, f'if request["type"] == "render": {script}')
    wait_until(lambda: words in shared.run("logs", job).stdout)
    shared.run("cancel", job, status=None)
    assert_frames(shared, submit_project(shared), 1)


@pytest.mark.parametrize("action", ["cancel", "pause"])
def test_a_render_that_would_never_end_is_stopped(shared, action):
    job = submit_project(shared, f'if request["type"] == "render": hold("{action}")')
    wait_until_held(shared, job, 0)
    processes = descendants(shared.node.pid)
    shared.run(action, job)
    wait_until_all_is_gone(shared.node, processes)


def test_a_higher_priority_stops_a_render_that_would_never_end(shared):
    endless = submit_project(shared, 'if request["type"] == "render": hold("outranked")')
    wait_until_held(shared, endless, 0)
    urgent = submit_project(shared)
    shared.run("priority", urgent, 90)
    assert_frames(shared, urgent, 1)
    shared.run("cancel", endless)


def test_bands_are_composited_once(farm, blender):
    start_farm(farm, blender)
    farm.start_worker("--blender", blender.program, env=NO_OPENCL)
    job = submit_project(farm, splits=True, samples="1000000")
    assert_same_pixels(farm.fetch(job), expected_frame(1, composited=True))


def test_blender_and_the_kernels_take_turns_on_a_device(farm, blender, rolling_ball):
    worker = start_farm(farm, blender, env={})
    assert_frames(farm, submit_project(farm), 1)
    processes = descendants(worker.pid)
    farm.wait(farm.submit(rolling_ball, *workload.QUICK))
    assert processes and not any(map(is_running, processes))
    assert workload.counters(farm, worker)["pool_size"] > 0

    job = submit_project(farm, HELD_AT_FRAME_3, frames="3")
    wait_until_held(farm, job, 0)
    assert workload.device(farm, worker)["counters"]["pool_size"] == 0
    blender.open("go")
    farm.wait(job)


@pytest.mark.parametrize("sandboxed", [True, False], ids=["sandboxed", "unsandboxed"])
def test_a_killed_worker_leaves_nothing_behind_and_loses_no_frame(farm, blender, tmp_path, sandboxed):
    worker = start_farm(farm, blender, "--allow-unsandboxed",
                        env=NO_OPENCL if sandboxed else NO_OPENCL | without_sandbox(tmp_path))
    job = submit_project(farm, 'if request is opened and not os.fork(): time.sleep(600)\n' + HELD_AT_FRAME_3,
                         frames="1-4")
    wait_until_held(farm, job, 2)
    processes = descendants(worker.pid)
    assert len(processes) >= 3 and workspaces(worker)
    worker.crash()
    wait_until_all_is_gone(worker, processes)
    blender.open("go")
    second = farm.start_worker("--blender", blender.program, env=NO_OPENCL)
    assert_frames(farm, job, 4)
    assert workload.counters(farm, second)["chunks_rendered"] == 2


def test_a_killed_blender_is_started_again(farm, blender):
    worker = start_farm(farm, blender)
    job = submit_project(farm, HELD_AT_FRAME_3, frames="1-4")
    wait_until_held(farm, job, 2)
    processes = descendants(worker.pid)
    os.kill(processes[-1], signal.SIGKILL)
    worker.wait_for_log("Blender was killed")
    assert not any(map(is_running, processes))
    blender.open("go")
    assert_frames(farm, job, 4)
    assert workload.counters(farm, worker)["chunks_rendered"] == 4
    processes = descendants(worker.pid)
    assert worker.stop() == 0
    wait_until_all_is_gone(worker, processes)


def test_blender_goes_on_while_the_coordinator_is_away(farm, blender):
    worker = start_farm(farm, blender)
    job = submit_project(farm, HELD_AT_FRAME_3, frames="1-4")
    wait_until_held(farm, job, 2)
    farm.coordinator.crash()
    blender.open("go")
    farm.start_coordinator()
    assert_frames(farm, job, 4)
    wait_until(lambda: workload.counters(farm, worker)["chunks_rendered"] == 4)


def test_a_folder_that_a_power_cut_left_is_removed(sheaf, blender):
    left = sheaf.folder / "cache/sheaf/blender/run-abcdef"
    (left / "job").mkdir(parents=True)
    os.utime(left, (0, 0))
    sheaf.run("devices", "--blender", blender.program)
    assert list(left.parent.iterdir()) == []
