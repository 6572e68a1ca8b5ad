"""A device proves itself on a scene of known answer, and its launches and pool fit its time and memory."""

import numpy as np
import pytest

from support.devices import OddDriver, launches, save_stack
from support.farm import assert_same_pixels, read_image, wait_until
from support.faults import Driver
from support.workload import QUICK, SETTINGS, counters, device

# With one core the pool is the same on every machine.
ONE_CORE = {"POCL_MAX_PTHREAD_COUNT": "1"}


@pytest.fixture(scope="module")
def quick(module_sheaf, rolling_ball):
    return module_sheaf.render(rolling_ball, *QUICK, "--device", "cpu")


def render(sheaf, scene, driver, **how):
    return sheaf.run("render", scene, *QUICK, "--device", "cpu", "--cache", driver.cache, "-o", "out.exr",
                     env=driver.env, **how)


def test_a_wrong_device_is_set_aside_and_spoils_no_frame(farm, rolling_ball, quick):
    farm.start_coordinator()
    driver = OddDriver(farm, 0.97, 0.985)
    job = farm.submit(rolling_ball, *QUICK)
    bad = farm.start_worker(env=driver.env, cache=driver.cache)
    farm.wait_for(job, lambda state: "known answer" in state["reason"])
    assert device(farm, bad)["state"] == "set aside"
    assert "too dark" in device(farm, bad)["error"] and "known answer" in farm.run("status").stdout

    farm.run("enable", bad.worker_name)
    farm.start_worker()
    assert_same_pixels(farm.fetch(job), quick)
    wait_until(lambda: device(farm, bad)["state"] == "set aside")
    assert device(farm, bad)["chunks"] == 0


@pytest.mark.parametrize("gain, words", [(1.02, "too bright"), (np.nan, "no picture")])
def test_render_fails_with_the_reason(sheaf, rolling_ball, quick, gain, words):
    result = render(sheaf, rolling_ball, OddDriver(sheaf, gain, gain), status=1)
    assert "known answer" in result.stderr.splitlines()[-1] and words in result.stderr
    assert not (sheaf.folder / "out.exr").exists()


def test_the_fast_maths_is_given_up_where_it_is_wrong(sheaf, rolling_ball, quick):
    driver = OddDriver(sheaf, fast_gain=0.93)
    for first in True, False:
        assert ("without the fast maths" in render(sheaf, rolling_ball, driver).stderr) == first
        assert_same_pixels(read_image(sheaf.folder / "out.exr"), quick)


def test_a_pass_is_remembered_until_doctor_finds_otherwise(farm, quick):
    farm.start_coordinator()
    driver = OddDriver(farm, 1.005)
    for _ in range(2):
        worker = farm.start_worker(env=driver.env, cache=driver.cache)
        wait_until(lambda: device(farm, worker)["counters"].get("pool_size"))
        assert driver.control[driver.FILMS_READ] == 1
        assert worker.stop() == 0

    driver.control[[driver.FAST_GAIN, driver.PRECISE_GAIN]] = 0.9
    report = farm.run("doctor", "--device", "cpu", "--cache", driver.cache, env=driver.env, status=1).stdout
    [fault] = [line for line in report.splitlines() if line.startswith("FAULT")]
    assert "known answer" in fault and "update its driver" in fault
    worker = farm.start_worker(env=driver.env, cache=driver.cache)
    wait_until(lambda: device(farm, worker)["state"] == "set aside")


def test_a_pool_shrinks_while_memory_is_short_and_no_pixel_changes(farm, rolling_ball, undisturbed):
    farm.start_coordinator()
    driver = OddDriver(farm, pool_paths=3000)
    worker = farm.start_worker(env={**driver.env, **ONE_CORE})
    assert_same_pixels(farm.fetch(farm.submit(rolling_ball, *SETTINGS)), undisturbed)
    assert counters(farm, worker)["pool_size"] <= 3000

    driver.control[driver.POOL_PATHS] = np.inf
    farm.wait(farm.submit(rolling_ball, *SETTINGS, "--seed", 1))
    assert counters(farm, worker)["pool_size"] > 3000


def test_slow_rays_take_many_short_launches_and_give_the_same_pixels(sheaf):
    """One round would hold all these paths."""
    reports = [sheaf.json("render", save_stack(sheaf.folder / f"{copies}.glb", copies), *QUICK,
                          "--bounces", 0, "--device", "cpu", "--profile", "-o", f"{copies}.exr", env=ONE_CORE)
               for copies in (1, 8000)]
    assert launches(reports[1], "intersect") > 3 * launches(reports[0], "intersect")
    plain, slow = (read_image(sheaf.folder / f"{copies}.exr") for copies in (1, 8000))
    assert plain[..., :3].min() > 0.1
    assert_same_pixels(slow, plain)


def test_the_paths_of_a_cancelled_job_are_not_traced_to_their_ends(farm, rolling_ball, quick):
    farm.start_coordinator()
    driver, allowed = Driver(farm, held=True), 200  # launches, of which learning the frame takes half
    worker = farm.start_worker("--profile", env={**driver.env, **ONE_CORE})
    slow = farm.submit(save_stack(farm.folder / "slow.glb", 5000), "--size", "128x128", "--samples", 4096)
    driver.control[driver.ALLOWED] = allowed
    wait_until(lambda: driver.control[driver.LAUNCHES] >= allowed)
    farm.run("cancel", slow)
    job = farm.submit(rolling_ball, *QUICK)
    wait_until(lambda: device(farm, worker)["counters"]["frames_built"] == 2)
    driver.release()
    assert_same_pixels(farm.fetch(job), quick)
    totals = counters(farm, worker)
    assert totals["intersect_items"] < totals["generate_items"]
