"""What commands do when the coordinator, the line or the disk fails them, and on Ctrl-C."""

import json
import os
import re
import shutil
import signal

import pytest

from support.farm import PATIENCE, assert_same_pixels, free_port, needs_root, read_image, wait_until
from support.faults import Driver
from support.relay import Relay
from support.wire import FakeWorker, Peer
from support.workload import QUICK, SETTINGS, save_scene, start_half_done_job

REMOVE = 4


def start_waiting_commands(farm, *shot):
    """Gives the job, its `submit`, that with a `wait` and a `fetch`, and a watch, once all are waiting."""
    submit = farm.start("submit", *shot, "-o", "submitted.exr")
    job = wait_until(lambda: submit.output.strip())
    followers = [submit, farm.start("wait", job), farm.start("fetch", job, "-o", "fetched.exr")]
    watch = farm.start("status", job, "--watch", "--json")
    for follower in followers:
        follower.wait_for_log("worker")
    wait_until(lambda: watch.output)
    return job, submit, followers, watch


def test_waiting_commands_ride_out_a_restart(farm, rolling_ball, undisturbed):
    farm.start_coordinator()
    job, submit, followers, watch = start_waiting_commands(farm, rolling_ball, *SETTINGS)

    farm.coordinator.crash()
    submit.wait_for_log("Waiting for the coordinator")
    farm.start_coordinator()
    farm.start_worker()
    assert [process.wait(120) for process in (*followers, watch)] == [0] * 4
    assert json.loads(watch.output.splitlines()[-1])["state"] == "done"
    for name in ("submitted.exr", "fetched.exr"):
        assert_same_pixels(read_image(farm.folder / name), undisturbed)


def restore_and_reuse_the_id(farm, backup, job, scene):
    """At another address, so that nobody comes back before the id is given out again."""
    farm.coordinator.crash()
    shutil.rmtree(farm.directory)
    backup.rename(farm.directory)
    address, farm.address = farm.address, f"127.0.0.1:{free_port()}"
    farm.start_coordinator()
    assert farm.submit(scene, *QUICK, "--seed", 1) == job
    farm.coordinator.stop()
    farm.address = address


@pytest.fixture
def backup(farm):
    """Of a farm that has no jobs yet, and is running."""
    farm.start_coordinator().stop()
    copy = shutil.copytree(farm.directory, farm.folder / "backup")
    farm.start_coordinator()
    return copy


def test_commands_that_ride_out_a_restore_take_no_other_job_for_theirs(farm, backup, rolling_ball):
    job, submit, followers, watch = start_waiting_commands(farm, rolling_ball, *QUICK)

    restore_and_reuse_the_id(farm, backup, job, rolling_ball)
    farm.start_coordinator()
    FakeWorker(farm).finish(job)
    assert [process.wait(PATIENCE) for process in (*followers, watch)] == [1, 1, 1, 2]
    assert all("restored from a backup" in process.log for process in (*followers, watch))
    assert not list(farm.folder.glob("*.exr")) and "To get back" not in submit.log


def test_a_restored_farm_takes_no_order_or_result_that_was_meant_for_another_job(farm, backup, rolling_ball):
    job = farm.submit(rolling_ball, *QUICK)
    token = Peer(farm, farm.admin_key).ask("find_job", "found", job=int(job))["token"]
    worker = FakeWorker(farm)
    held = worker.next_lease()

    restore_and_reuse_the_id(farm, backup, job, rolling_ball)
    farm.start_coordinator()
    peer = Peer(farm, farm.admin_key)
    for request in ("control", "open_frame", "read_camera", "describe", "preview", "logs", "status"):
        assert "restored" in peer.ask(request, "failure", job=int(job), token=token, action=REMOVE)["text"]
    worker.join()
    wait_until(lambda: worker.listen() or held["lease"] in worker.revoked)
    assert farm.status()["farm"]["leases_adopted"] == 0


def test_an_upload_goes_on_from_where_it_was_cut(farm, tmp_path):
    scene = save_scene(tmp_path / "heavy.gltf", texture_side=2000)
    size = sum(path.stat().st_size for path in tmp_path.iterdir())
    farm.start_coordinator()
    with Relay(farm, cut_after=0.8 * size) as relay:
        job = farm.submit(scene, "--connect", relay.address)
    assert relay.has_cut and size < relay.carried < 1.5 * size
    assert [str(each["id"]) for each in farm.status()["jobs"]] == [job]


def test_a_download_goes_on_from_where_it_was_cut(running_farm, rolling_ball):
    job = running_farm.submit(rolling_ball, "--size", "1024x768", "--samples", 1, "--bounces", 0)
    expected = running_farm.fetch(job)
    with Relay(running_farm, cut_after=0.8 * expected.nbytes) as relay:
        running_farm.run("fetch", job, "-o", "cut.exr", "--connect", relay.address)
    assert relay.has_cut and relay.carried < 1.5 * expected.nbytes
    assert_same_pixels(read_image(running_farm.folder / "cut.exr"), expected)


def test_ctrl_c_leaves_a_submitted_job_and_says_how_to_get_back(farm, rolling_ball):
    farm.start_coordinator()
    submit = farm.start("submit", rolling_ball, *QUICK, "--bits", 16, "-o", "it's $here.png")
    submit.wait_for_log("worker")
    assert submit.stop(signal.SIGINT) == -signal.SIGINT
    assert farm.status("last")["state"] == "queued"

    farm.start_worker()
    [command] = re.findall(r"^  sheaf (fetch .*)", submit.log, re.M)
    farm.run(prefix=("sh", "-c", f'"$0" {command}'))
    assert (farm.folder / "it's $here.png").read_bytes()[24] == 16


def test_partial_gives_the_picture_so_far(farm, rolling_ball, undisturbed):
    driver = Driver(farm, held=True)
    farm.start_coordinator()
    waiting = farm.submit(rolling_ball, "--tag", "none")
    assert "nothing of job" in farm.run("fetch", waiting, "--partial", "-o", "a.exr", status=1).stderr
    farm.start_worker(env=driver.env)
    job = start_half_done_job(farm, driver, rolling_ball, *SETTINGS)
    farm.run("fetch", job, "--partial", "-o", "a.exr")
    so_far = read_image(farm.folder / "a.exr")
    begun = so_far[..., 3] > 0
    assert begun.any() and (so_far != undisturbed).any()
    assert so_far[begun].mean() == pytest.approx(undisturbed[begun].mean(), rel=0.05)

    driver.release()
    farm.run("fetch", job, "-o", "a.exr")
    assert_same_pixels(read_image(farm.folder / "a.exr"), undisturbed)


@needs_root
def test_a_full_disk_pauses_a_fetch_until_there_is_room(running_farm, rolling_ball, undisturbed, tmp_path):
    job = running_farm.submit(rolling_ball, *SETTINGS, "--frames", "0,1")
    script = ('mount -t tmpfs -o size=1m none "$0" && head -c 1040000 /dev/zero > "$0/filler" && "$@" && '
              'ls -A "$0" && cp "$0/0.exr" roomy.exr')
    fetch = running_farm.start("fetch", job, "-o", tmp_path / "#.exr",
                               prefix=("unshare", "--mount", "sh", "-c", script, tmp_path))
    fetch.wait_for_log("waiting for room")
    inside = f"/proc/{fetch.pid}/root{tmp_path}"
    assert not [name for name in os.listdir(inside) if name.endswith(".exr")]
    os.unlink(f"{inside}/filler")
    assert fetch.wait(60) == 0 and fetch.output.split() == ["0.exr", "1.exr"]
    assert_same_pixels(read_image(running_farm.folder / "roomy.exr"), undisturbed)
