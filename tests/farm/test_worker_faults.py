"""Workers that fail, crash, hang or are told to go, and jobs that make them do so."""

import signal

import numpy as np
import pytest

from support.farm import assert_same_pixels, wait_until
from support.faults import Driver
from support.gltf import Gltf, png, quad
from support.workload import QUICK, SETTINGS, device, start_half_done_job


@pytest.fixture
def farm(farm):
    farm.start_coordinator()
    return farm


def save_undecodable_scene(path):
    """Its texture's pixels are damaged, which only decoding them can tell."""
    image = bytearray(png([[(x, y, 0) for x in range(32)] for y in range(32)]))
    image[60:80] = bytes(20)
    scene = Gltf()
    scene.add(quad(), scene.material(baseColorTexture=scene.texture(bytes(image))))
    return scene.save(path)


def test_a_bad_job_fails_in_the_workers_words_and_the_next_one_runs(farm, rolling_ball, tmp_path):
    bad = farm.submit(save_undecodable_scene(tmp_path / "bad.glb"), *QUICK)
    good = farm.submit(rolling_ball, *QUICK)
    worker = farm.start_worker()
    farm.wait(good)
    reason = farm.wait(bad, status=None)["reason"]
    assert farm.status(bad)["state"] == "failed"
    assert "bad.glb" in reason and "images[0]" in reason
    assert device(farm, worker)["error"] == ""


def test_a_bad_worker_is_set_aside_and_tried_again(farm, rolling_ball, undisturbed):
    driver = Driver(farm, Driver.ERROR)
    bad = farm.start_worker(env=driver.env)
    job = farm.submit(rolling_ball, *SETTINGS)
    wait_until(lambda: farm.worker(bad.worker_name)["state"] == "set aside")
    assert "OpenCL error -5" in device(farm, bad)["error"]
    assert "OpenCL error -5" in farm.run("logs", job).stdout

    driver.set(Driver.NONE)
    assert_same_pixels(farm.fetch(job), undisturbed)


def test_a_fault_that_follows_the_chunk_is_the_jobs(farm, rolling_ball):
    driver = Driver(farm, Driver.ERROR)
    for _ in range(2):
        farm.start_worker(env=driver.env)
    failed = farm.wait(farm.submit(rolling_ball, *QUICK), status=1)
    assert "OpenCL error -5" in failed["reason"]

    driver.set(Driver.NONE)
    farm.wait(farm.submit(rolling_ball, *QUICK))


@pytest.mark.parametrize("fault", [Driver.CRASH, Driver.OVERFLOW], ids=["bad address", "stack overflow"])
def test_a_job_fails_after_three_crashes_and_the_worker_lives_on(farm, rolling_ball, fault):
    driver = Driver(farm, fault)
    worker = farm.start_worker(env=driver.env)
    failed = farm.wait(farm.submit(rolling_ball, *QUICK), status=1)
    assert "crashed" in failed["reason"] and "Segmentation fault" in failed["reason"]
    assert worker.log.count("restarted after a crash") == 3

    driver.set(Driver.NONE)
    farm.wait(farm.submit(rolling_ball, *QUICK))
    assert worker.stop() == 0


def test_kills_are_not_crashes(farm, rolling_ball):
    driver = Driver(farm, held=True)
    job = farm.submit(rolling_ball, *QUICK)
    for _ in range(4):
        worker = farm.start_worker(env=driver.env)
        wait_until(lambda: device(farm, worker)["state"] in ("compiling", "rendering"))
        worker.crash()
    farm.start_worker()
    farm.wait(job)


def test_a_hung_driver_restarts_the_worker(farm, rolling_ball, undisturbed):
    driver = Driver(farm, held=True)
    worker = farm.start_worker(env=driver.env)
    job = start_half_done_job(farm, driver, rolling_ball, *SETTINGS)
    driver.set(Driver.HANG)
    driver.release()
    assert_same_pixels(farm.fetch(job), undisturbed)
    assert "has hung; restarting" in worker.log
    assert worker.stop() == 0


def test_a_job_fails_after_three_hangs_and_the_worker_lives_on(farm, rolling_ball):
    driver = Driver(farm)
    worker = farm.start_worker(env=driver.env)
    farm.wait(farm.submit(rolling_ball, *QUICK))
    driver.set(Driver.ALWAYS_HANG)
    reason = farm.wait(farm.submit(rolling_ball, *SETTINGS), status=1)["reason"]
    assert "it hung a worker 3 times" in reason and "outlasted the watchdog" in reason

    driver.set(Driver.NONE)
    farm.wait(farm.submit(rolling_ball, *QUICK))
    assert worker.stop() == 0


def save_slow_scene(path):
    """Four million long triangles that cross one another, whose tree takes many seconds to build."""
    scene, random = Gltf(), np.random.default_rng(0)
    scene.add({"POSITION": random.random((1000, 3)), "indices": random.integers(0, 1000, 3 * 4000000)})
    return scene.save(path)


@pytest.mark.parametrize("command", ["cancel", "pause"])
def test_a_load_stops_once_its_job_does(farm, rolling_ball, tmp_path, command):
    worker = farm.start_worker()
    job = farm.submit(save_slow_scene(tmp_path / "slow.glb"), *QUICK)
    wait_until(lambda: device(farm, worker)["counters"].get("triangles_decoded"))
    farm.run(command, job)
    wait_until(lambda: device(farm, worker)["counters"]["asset_bytes_fetched"])  # counted when its task ends
    assert device(farm, worker)["counters"]["frames_built"] == 0
    farm.wait(farm.submit(rolling_ball, *QUICK))


def test_a_stalled_devices_chunks_go_to_others_while_its_worker_answers(farm, rolling_ball, undisturbed):
    driver = Driver(farm, held=True)
    stalled = farm.start_worker(env=driver.env)
    job = start_half_done_job(farm, driver, rolling_ball, *SETTINGS)
    farm.start_worker()
    assert_same_pixels(farm.fetch(job), undisturbed)
    assert stalled.log.count("connected to") == 1 and "has hung" not in stalled.log


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_a_signal_hands_the_work_back_even_from_a_stuck_device(farm, rolling_ball, how):
    driver = Driver(farm, Driver.SLOW_BUILD)
    worker = farm.start_worker(env=driver.env)
    farm.submit(rolling_ball, *QUICK)
    wait_until(lambda: device(farm, worker)["state"] == "compiling")
    assert farm.status()["farm"]["leases"] > 0
    assert worker.stop(how) == 0
    status = farm.status()
    assert status["farm"]["leases"] == 0 and not status["workers"]


def test_a_silent_worker_is_dropped_but_a_compiling_one_is_not(farm, rolling_ball):
    driver = Driver(farm, Driver.SLOW_BUILD)
    silent, compiling = farm.start_worker(env=driver.env), farm.start_worker(env=driver.env)
    farm.submit(rolling_ball, *SETTINGS)
    wait_until(lambda: device(farm, silent)["state"] == device(farm, compiling)["state"] == "compiling")
    silent.send_signal(signal.SIGSTOP)
    wait_until(lambda: not farm.worker(silent.worker_name))
    assert device(farm, compiling)["state"] == "compiling" and device(farm, compiling)["leases"] > 0
    assert "lost the coordinator" not in compiling.log

    silent.send_signal(signal.SIGCONT)
    wait_until(lambda: farm.worker(silent.worker_name))
