"""The coordinator's directory: damage to it, its bounds, and one that an earlier release left half done."""

import contextlib
import json
import os
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest

from support.farm import assert_same_pixels, read_image, wait_until
from support.gltf import Gltf, quad
from support.wire import BAD_ASSET, FakeWorker, Peer, expected_frame
from support.workload import QUICK, SETTINGS, save_scene

STILL = ("--size", "64x64", "--samples", 64)
STILL_FRAME = expected_frame(64, 64, (0, 64))


def flip_a_bit(path, place=-1):
    data = bytearray(path.read_bytes())
    data[place] ^= 1
    path.write_bytes(data)


HARMS = pytest.mark.parametrize("harm", [flip_a_bit, lambda path: os.truncate(path, 10), Path.unlink],
                                ids=["changed", "cut", "deleted"])


def files_in(farm, folder):
    return sorted(path for path in (farm.directory / folder).rglob("*") if path.is_file())


def change_store(farm, statement):
    with contextlib.closing(sqlite3.connect(farm.directory / "farm.db")) as store, store:
        store.execute(statement)


def refusal_to_start(farm, status):
    return farm.run("coordinator", "--dir", farm.directory, "--listen", "127.0.0.1:0", "--http", "off",
                    status=status).stderr


def test_a_second_coordinator_is_refused_and_changes_nothing(farm):
    farm.start_coordinator()
    key = farm.admin_key.read_text()
    assert "another coordinator is using" in refusal_to_start(farm, 1)
    assert farm.admin_key.read_text() == key and farm.status()["jobs"] == []


@pytest.mark.parametrize("name", ["assets/wood.png", "frames/1/take.exr", "spool/notes.txt"])
def test_a_folder_that_holds_someone_elses_files_is_refused_and_left_alone(farm, name):
    path = farm.directory / name
    path.parent.mkdir(parents=True)
    path.write_text("a week's work")
    os.utime(path, (0, 0))
    assert "give the farm a folder of its own" in refusal_to_start(farm, 2)
    assert files_in(farm, ".") == [path]


def test_a_new_farm_may_have_a_disk_to_itself(farm):
    for name in "lost+found", "frames":
        (farm.directory / name).mkdir(parents=True)
    farm.start_coordinator()
    assert farm.status()["jobs"] == []


def test_a_store_that_cannot_be_read_is_named_and_left_alone(farm, rolling_ball):
    farm.start_coordinator()
    farm.submit(rolling_ball, *STILL)
    worker = FakeWorker(farm)
    worker.store(worker.next_lease())
    farm.coordinator.stop()
    change_store(farm, "PRAGMA user_version = 999")
    assert "schema version 999, from a later Sheaf" in refusal_to_start(farm, 2)
    flip_a_bit(farm.directory / "farm.db", 0)
    assert "farm.db: file is not a database" in refusal_to_start(farm, 1)
    assert files_in(farm, "spool") and files_in(farm, "assets")


def contents_of(farm):
    """But for SQLite's index of its log, which is made again whenever the store is opened."""
    return {path: path.read_bytes() for path in files_in(farm, ".") if path.name != "farm.db-shm"}


def finish_a_job(farm, scene, *settings):
    job = farm.submit(scene, *STILL, *settings)
    FakeWorker(farm).finish(job)
    return job


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_an_empty_store_beside_files_starts_no_new_farm(farm, rolling_ball, stop):
    farm.start_coordinator()
    finish_a_job(farm, rolling_ball)
    farm.coordinator.stop(stop)
    os.truncate(farm.directory / "farm.db", 0)
    before = contents_of(farm)
    assert "farm.db is empty" in refusal_to_start(farm, 2)
    assert contents_of(farm) == before


@pytest.mark.parametrize("restarted, rendered, refusal", [
    (False, False, "farm.db is empty"), (True, True, "older than frames/1"),
    (True, False, "lacks its latest changes")])
def test_a_store_without_its_log_is_refused_until_that_is_back(farm, rolling_ball, restarted, rendered,
                                                               refusal):
    if restarted:
        farm.start_coordinator().stop()
    farm.start_coordinator()
    job = finish_a_job(farm, rolling_ball) if rendered else farm.submit(rolling_ball, *STILL)
    farm.coordinator.crash()
    log = (farm.directory / "farm.db-wal").rename(farm.folder / "log")
    before = contents_of(farm)
    assert refusal in refusal_to_start(farm, 2)
    assert contents_of(farm) == before

    log.rename(farm.directory / "farm.db-wal")
    farm.start_coordinator()
    assert farm.status(job)["frames_done"] == rendered


def test_a_log_that_another_program_has_folded_in_is_not_missed(farm, rolling_ball):
    farm.start_coordinator()
    job = finish_a_job(farm, rolling_ball)
    farm.coordinator.crash()
    change_store(farm, "PRAGMA wal_checkpoint")
    assert not (farm.directory / "farm.db-wal").exists()
    farm.start_coordinator()
    assert_same_pixels(farm.fetch(job), STILL_FRAME)


@pytest.mark.parametrize("known_to_be_done", [False, True])
def test_an_older_store_keeps_a_frame_that_is_better_than_it_knows(farm, rolling_ball, known_to_be_done):
    farm.start_coordinator()
    job = finish_a_job(farm, rolling_ball) if known_to_be_done else farm.submit(rolling_ball, *STILL)
    farm.coordinator.stop()
    older = (farm.directory / "farm.db").read_bytes()
    farm.start_coordinator()
    worker = FakeWorker(farm)
    worker.finish(job)
    farm.run("refine", job, "--samples", 100)
    worker.finish(job)
    refined = farm.fetch(job)
    farm.coordinator.stop()

    (farm.directory / "farm.db").write_bytes(older)
    farm.start_coordinator()
    FakeWorker(farm).finish(job)
    assert_same_pixels(farm.fetch(job), refined)


def test_a_damaged_job_does_not_stop_the_others(farm, rolling_ball):
    farm.start_coordinator()
    damaged, sound = (farm.submit(rolling_ball, *STILL) for _ in range(2))
    farm.coordinator.stop()
    change_store(farm, f"UPDATE descriptions SET description = x'00' WHERE job = {damaged}")
    assert f"job {damaged} is damaged" in farm.start_coordinator().log
    FakeWorker(farm).finish(sound)
    assert_same_pixels(farm.fetch(sound), STILL_FRAME)


@HARMS
def test_damaged_pixels_of_an_unfinished_frame_are_rendered_again(farm, rolling_ball, harm):
    farm.start_coordinator()
    job = farm.submit(rolling_ball, *STILL)
    worker = FakeWorker(farm)
    worker.store(worker.next_lease())
    harm(*files_in(farm, "spool"))
    worker.acknowledged.clear()
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), STILL_FRAME)
    assert "stored pixels are damaged" in farm.run("logs", job).stdout


@HARMS
def test_a_damaged_frame_is_rendered_again_while_fetch_waits(farm, rolling_ball, harm):
    farm.start_coordinator()
    job = farm.submit(rolling_ball, *STILL, "--frames", "0-1")
    worker = FakeWorker(farm)
    worker.finish(job)
    worker.listen(0)
    harm(farm.directory / f"frames/{job}/0.raw")
    worker.acknowledged = {part for part in worker.acknowledged if part[1] != 0}
    fetch = farm.start("fetch", job, "-o", "#.exr")
    worker.work_until(lambda: fetch.poll() is not None)
    assert fetch.returncode == 0
    assert_same_pixels(read_image(farm.folder / "0.exr"), STILL_FRAME)


def test_a_damaged_asset_is_sent_again_by_the_waiting_submit(farm, rolling_ball, undisturbed):
    farm.start_coordinator()
    client = farm.start("submit", rolling_ball, *SETTINGS, "-o", "out.exr")
    wait_until(lambda: client.output or client.check_running())
    for asset in files_in(farm, "assets"):
        flip_a_bit(asset)
    farm.start_worker()
    wait_until(lambda: client.poll() is not None)
    assert client.returncode == 0 and "damaged or was dropped" in farm.coordinator.log
    assert_same_pixels(read_image(farm.folder / "out.exr"), undisturbed)


def test_a_job_that_lost_an_asset_says_so_and_goes_on_when_the_scene_comes_again(farm, rolling_ball):
    farm.start_coordinator()
    job = farm.submit(rolling_ball, *STILL)
    asset = files_in(farm, "assets")[0]
    flip_a_bit(asset)
    worker = FakeWorker(farm)
    worker.release(worker.next_lease(), BAD_ASSET, "wrong hash", asset=bytes.fromhex(asset.name))
    farm.wait_for(job, lambda state: "submit the same scene again" in state["reason"])
    farm.submit(rolling_ball, "--tag", "none")
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), STILL_FRAME)


def test_remove_frees_what_no_other_job_uses(farm, rolling_ball, tmp_path):
    farm.start_coordinator()
    kept = farm.submit(rolling_ball, *STILL, "--tag", "none")
    shared = files_in(farm, "assets")
    job = farm.submit(save_scene(tmp_path / "ball.gltf", seed=1), *STILL, "--frames", "1-100")
    assert len(shared) < len(files_in(farm, "assets")) < 2 * len(shared)
    worker = FakeWorker(farm)
    while not (files_in(farm, "frames") and files_in(farm, "spool")):
        worker.store(worker.next_lease())
    farm.run("remove", job)
    wait_until(lambda: not files_in(farm, "frames") + files_in(farm, "spool"))
    assert files_in(farm, "assets") == shared
    farm.run("remove", kept)
    assert not files_in(farm, "assets")


def test_assets_keep_to_their_limit_but_for_those_of_unfinished_jobs(farm, tmp_path):
    farm.start_coordinator("--asset-limit", 250e3 / 2 ** 30)
    owners = {}
    for seed in range(5):
        job = farm.submit(save_scene(tmp_path / "ball.glb", seed, texture_side=180), *STILL)
        owners |= {path: job for path in files_in(farm, "assets") if path not in owners}
        if seed:
            farm.run("cancel", job)
    large = [owners[path] for path in files_in(farm, "assets") if path.stat().st_size > 90e3]
    assert sorted(large) == ["1", "5"]


TINY_ASSET_LIMIT = ("--asset-limit", 1e-6)


def drop_ended_scenes(farm):
    """Under TINY_ASSET_LIMIT, any submit does that."""
    scene = Gltf()
    scene.add(quad(1), scene.glowing(1))
    farm.run("remove", farm.submit(scene.save(farm.folder / "other.glb"), "--tag", "none"))


def fetch_metadata(farm, job, folder, status=0):
    farm.run("fetch", job, "--metadata", "-o", f"{folder}/#.exr", status=status)
    return {path.name: json.loads(path.read_text()) for path in (farm.folder / folder).glob("*.json")}


def test_metadata_outlives_its_scene(farm, rolling_ball):
    farm.start_coordinator(*TINY_ASSET_LIMIT)
    farm.start_worker()
    settings = (*QUICK, "--camera", "auto", "--turntable", 3, "--fstop", 2, "--shift", "0.1,0.2")
    job, posed = (farm.submit(rolling_ball, *settings, "--wait") for _ in range(2))
    farm.coordinator.stop()
    change_store(farm, f"DELETE FROM cameras WHERE job = {posed}")
    farm.start_coordinator(*TINY_ASSET_LIMIT)
    expected = fetch_metadata(farm, posed, "posed")
    assert len({str(each["camera_to_world"]) for each in expected.values()}) == 3

    drop_ended_scenes(farm)
    assert not files_in(farm, "assets")
    assert fetch_metadata(farm, job, "kept") == expected
    assert fetch_metadata(farm, posed, "posed") == expected
    for name, lesser in fetch_metadata(farm, posed, "lesser").items():
        assert lesser.items() < expected[name].items() and lesser.keys() >= {"frame", "settings"}


def test_events_and_the_stores_log_are_bounded(farm, rolling_ball):
    farm.start_coordinator()
    job = farm.submit(rolling_ball, *STILL)
    peer = Peer(farm, farm.admin_key)
    for _ in range(1100):  # each adds three pages or more to the log
        peer.ask("control", "done", job=int(job), action=5, value=60)
    assert len(farm.json("logs", job)) == 1000
    assert (farm.directory / "farm.db-wal").stat().st_size <= 8 << 20


@pytest.fixture
def inherited(farm):
    """fixtures/make_farm.py says what it holds. It has no keys, so the coordinator makes new ones."""
    shutil.copytree(Path(__file__).parent / "fixtures/farm_1", farm.directory)
    farm.start_coordinator(*TINY_ASSET_LIMIT)
    state = farm.status(1)
    assert (state["state"], state["frames"], state["frames_done"]) == ("running", 3, 1)
    assert state["progress"] > 1 / 3
    return farm


def inherited_frame(index):
    return expected_frame(20, 12, (0, 16, 96), index)


def test_an_inherited_job_is_finished_from_where_it_was(inherited):
    left = 1 - inherited.status(1)["progress"]
    worker = FakeWorker(inherited)
    worker.finish(1)
    assert sum(lease["block_count"] * lease["sample_count"] for lease in worker.answered) == \
        round(left * 3 * 6 * 96)
    for index, pixels in enumerate(inherited.fetch_frames(1)):
        assert_same_pixels(pixels, inherited_frame(index))


def test_an_inherited_job_keeps_the_scene_that_its_metadata_needs(inherited):
    inherited.run("cancel", 1)
    drop_ended_scenes(inherited)
    [metadata] = fetch_metadata(inherited, 1, "frames", status=4).values()
    assert [row[3] for row in metadata["camera_to_world"]] == pytest.approx([0, 3, 6, 1])
    inherited.run("remove", 1)
    assert not files_in(inherited, "assets")


def test_an_inherited_job_waits_for_its_renderer_until_it_is_retried(inherited):
    inherited.start_worker()
    inherited.wait_for(1, lambda state: "needs renderer fake" in state["reason"])
    assert "`sheaf retry 1`" in inherited.status(1)["reason"]
    inherited.run("retry", 1)
    kept, *rendered = inherited.fetch_frames(1)
    assert_same_pixels(kept, inherited_frame(0))
    scene = save_scene(inherited.folder / "ball.gltf")
    for number, pixels in enumerate(rendered, 1):
        direct = inherited.render(scene, *SETTINGS, "--size", "20x12", "--frames", number)
        assert_same_pixels(pixels, direct)
