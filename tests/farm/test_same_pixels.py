"""The split never shows: however a frame is shared out or interrupted, it equals that of `sheaf render`."""

import pytest

from support.farm import TWO_DEVICES, assert_same_pixels, wait_until
from support.faults import Driver
from support.gltf import Gltf, sphere
from support.stages import skylit_room
from support.workload import (BLOCKS, PASSES, PATHS, QUICK, SAMPLES, SETTINGS, all_devices, counters, device,
                              save_scene, start_half_done_job)


@pytest.mark.parametrize("workers, environment, devices", [(1, {}, 1), (3, {}, 3), (1, TWO_DEVICES, 2)],
                         ids=["one worker", "three workers", "two devices"])
def test_all_devices_work_at_once(farm, rolling_ball, undisturbed, workers, environment, devices):
    farm.start_coordinator()
    driver = Driver(farm, held=True)
    for _ in range(workers):
        farm.start_worker(env={**driver.env, **environment})
    job = farm.submit(rolling_ball, *SETTINGS)
    assert len(all_devices(farm)) == devices
    driver.advance_until(lambda: all(device["state"] == "rendering" for device in all_devices(farm)))
    driver.release()
    assert_same_pixels(farm.fetch(job), undisturbed)
    assert all(device["paths"] > 0 for device in all_devices(farm))


def test_a_worker_killed_in_mid_chunk(farm, rolling_ball, undisturbed):
    farm.start_coordinator()
    driver = Driver(farm, held=True)
    first = farm.start_worker(env=driver.env)
    job = start_half_done_job(farm, driver, rolling_ball, *SETTINGS)
    assert device(farm, first)["leases"] > 0
    first.crash()
    stored = farm.status(job)["progress"]

    second = farm.start_worker()
    assert_same_pixels(farm.fetch(job), undisturbed)
    # Progress counts whole blocks, and paths only the pixels inside the image.
    assert 0 < device(farm, second)["paths"] < PATHS
    assert device(farm, second)["paths"] <= (1 - stored) * BLOCKS * 64 * SAMPLES + 1


def test_a_coordinator_killed_and_restarted_adopts_the_running_work(farm, rolling_ball, undisturbed):
    farm.start_coordinator()
    driver = Driver(farm, held=True)
    worker = farm.start_worker(env=driver.env)
    job = start_half_done_job(farm, driver, rolling_ball, *SETTINGS)
    stored = farm.status(job)["progress"]
    farm.coordinator.crash()
    driver.release()
    worker.wait_for_log("lost the coordinator")

    farm.start_coordinator()
    assert farm.status(job)["progress"] >= stored
    assert_same_pixels(farm.fetch(job), undisturbed)
    assert farm.status()["farm"]["leases_adopted"] > 0
    assert counters(farm, worker)["blocks_rendered"] == BLOCKS * PASSES


def test_a_worker_joins_in_mid_frame(farm, rolling_ball, undisturbed):
    farm.start_coordinator()
    driver = Driver(farm, held=True)
    farm.start_worker(env=driver.env)
    job = start_half_done_job(farm, driver, rolling_ball, *SETTINGS)
    late = farm.start_worker()
    wait_until(lambda: device(farm, late)["paths"] > 0)
    driver.release()
    assert_same_pixels(farm.fetch(job), undisturbed)


def test_frames_rendered_before_leave_no_trace(running_farm, rolling_ball, undisturbed):
    frames = running_farm.fetch_frames(running_farm.submit(rolling_ball, *SETTINGS, "--frames", "12,0"))
    assert_same_pixels(frames[0], undisturbed)
    assert abs(frames[1] - frames[0]).mean() > 0.01


@pytest.mark.parametrize("turntable_first", [True, False])
def test_a_turntable_and_an_animation_leave_no_trace_on_each_other(running_farm, tmp_path, turntable_first):
    scene = save_scene(tmp_path / "ball.gltf")
    jobs = [(*QUICK, "--frames", 12), (*QUICK, "--frames", 12, "--turntable", 100)]
    for settings in reversed(jobs) if turntable_first else jobs:
        assert_same_pixels(running_farm.fetch(running_farm.submit(scene, *settings)),
                           running_farm.render(scene, *settings))


def test_a_room_leaves_no_trace_on_the_next_frames_guide(running_farm, rolling_ball, tmp_path):
    """After a room, a device traces a room's further rays for the next frame at once."""
    room = skylit_room(0.5)
    room.camera(eye=(0, 0, 3), target=(0, -0.5, 0))
    room, settings = room.save(tmp_path / "room.glb"), (*QUICK, "--env", "studio")
    alone = {scene: running_farm.render(scene, *settings) for scene in (room, rolling_ball)}
    for scene in room, room, rolling_ball:
        assert_same_pixels(running_farm.fetch(running_farm.submit(scene, *settings)), alone[scene])


def test_a_lamp_turns_with_each_turntable(running_farm, tmp_path):
    scene = Gltf()
    scene.add(sphere(1, 8), scene.matte())
    scene.add(sphere(0.5, 4), scene.glowing(40, extensions={"SHEAF_lamp": {}}), translation=(4, 0, 0))
    scene.camera(eye=(0, 0, 5))
    frame = scene.save(tmp_path / "lamp.glb"), *QUICK, "--env", "0,0,0", "--frames", 1
    for turn in (), ("--turntable", 24), ("--turntable", 2):
        assert_same_pixels(running_farm.fetch(running_farm.submit(*frame, *turn)),
                           running_farm.render(*frame, *turn))
