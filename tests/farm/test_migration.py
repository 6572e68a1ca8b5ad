"""A directory that release 1 wrote, whose scenes are glTF. fixtures/make_farm.py says what it holds."""

import contextlib
import itertools
import json
import os
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest

from fixtures.make_farm import JOBS, SETTINGS, save_inputs
from support.disk import Disk
from support.farm import Farm, assert_same_pixels, read_image, wait_until

FIXTURE = Path(__file__).parent / "fixtures/farm_1_jobs"
STRIDE = 1 if os.environ.get("DISK_FAULTS") == "all" else 13


def inherit(farm):
    shutil.copytree(FIXTURE / "farm", farm.directory)
    return farm


@pytest.fixture
def old_farm(farm):
    save_inputs(farm.folder)
    return inherit(farm)


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def query(farm, statement):
    with contextlib.closing(sqlite3.connect(farm.directory / "farm.db")) as store, store:
        return store.execute(statement).fetchall()


def manifest_of(farm, name):
    return next(path for path in (farm.directory / "assets").iterdir()
                if path.read_bytes().startswith(b"{") and json.loads(path.read_bytes()).get("name") == name)


def document_of(farm, name):
    manifest = json.loads(manifest_of(farm, name).read_bytes())
    return farm.directory / "assets" / manifest["assets"][manifest["document"]]


def assert_fetched_as_before(farm, job):
    farm.run("fetch", job, "-o", f"again/{job}-##.exr")
    for path in FIXTURE.glob(f"fetched/{job}-*.exr"):
        assert_same_pixels(read_image(farm.folder / "again" / path.name), read_image(path))


def test_jobs_frames_cameras_and_keys_are_as_release_1_left_them(old_farm):
    farm = old_farm
    assert "Migrating the scenes of 5 jobs" in farm.start_coordinator().log
    assert [farm.status(job)["state"] for job in JOBS] == ["done", "done", "queued", "paused", "cancelled"]
    for job in 1, 2:
        assert_fetched_as_before(farm, job)
        farm.run("fetch", job, "--metadata", "-o", f"again/{job}-##.exr")
    for path in FIXTURE.glob("fetched/*.json"):
        before, now = (json.loads(each.read_text()) for each in (path, farm.folder / "again" / path.name))
        for key in "camera_to_world", "intrinsics":
            assert sum(now[key], []) == pytest.approx(sum(before[key], []), abs=1e-5)

    old_key = json.loads((FIXTURE / "farm/admin.key").read_text())
    (farm.folder / "old.key").write_text(json.dumps(old_key | {"address": farm.address}))
    farm.run("status", "--farm", "old.key")

    farm.coordinator.stop()
    assert "Migrating" not in farm.start_coordinator().log


def test_fetch_skips_the_files_that_release_1_wrote(old_farm):
    fetched = shutil.copytree(FIXTURE / "fetched", old_farm.folder / "fetched")
    inodes = {path: path.stat().st_ino for path in fetched.glob("*.exr")}
    old_farm.start_coordinator()
    for job in 1, 2:
        old_farm.run("fetch", job, "-o", f"fetched/{job}-##.exr")
    assert {path: path.stat().st_ino for path in fetched.glob("*.exr")} == inodes


def test_unfinished_jobs_render_as_they_were_submitted(old_farm):
    farm = old_farm
    farm.start_coordinator()
    farm.start_worker()
    farm.run("resume", 4)
    farm.run("retry", 5)
    for job in 4, 5:
        assert_same_pixels(farm.fetch(job), farm.fetch(farm.submit(*JOBS[job][0], *SETTINGS)))

    # The lamp's scene has no camera, so a new job would give it the studio.
    farm.run("wait", 3)
    farm.run("fetch", 3, "-o", "{scene}.exr")
    for name, job in ("ball", 1), ("lamp", 2):
        now, before = read_image(farm.folder / f"{name}.exr"), read_image(min(FIXTURE.glob(f"*/{job}-*.exr")))
        assert now[..., :3].mean() == pytest.approx(before[..., :3].mean(), rel=0.1)
    assert not read_image(farm.folder / "lamp.exr")[0, 0, :3].any()


def test_a_finished_job_is_refined_on_the_new_renderer(old_farm):
    old_farm.start_coordinator()
    old_farm.start_worker()
    old_farm.run("refine", 1, "--samples", 32)
    old_farm.wait_for(1, lambda state: "needs renderer" in state["reason"])
    old_farm.run("retry", 1)
    assert old_farm.wait(1)["samples"] == 32


def test_the_old_assets_go_and_the_new_ones_go_with_their_jobs(old_farm):
    old = [find(old_farm, name) for find in (manifest_of, document_of) for name in ("ball.gltf", "other.glb")]
    old_farm.start_coordinator()
    assert not any(path.exists() for path in old)
    for job in JOBS:
        old_farm.run("remove", job)
    assert not files_in(old_farm.directory / "assets")


def drop(farm):
    manifest_of(farm, "lamp.glb").unlink()


def damage(farm):
    os.truncate(document_of(farm, "lamp.glb"), 10)


def name_what_is_no_scene(farm):
    """The document is sound, and stands where its manifest should."""
    manifest, document = manifest_of(farm, "lamp.glb").name, document_of(farm, "lamp.glb").name
    for job, description in query(farm, "SELECT job, description FROM descriptions"):
        changed = description.replace(manifest.encode(), document.encode())
        query(farm, f"UPDATE descriptions SET description = x'{changed.hex()}' WHERE job = {job}")


@pytest.mark.parametrize("harm, cause", [(drop, "dropped or deleted"), (damage, "files was damaged"),
                                         (name_what_is_no_scene, "manifest is damaged")])
def test_a_scene_that_is_lost_fails_only_its_own_unfinished_frames_and_says_why(old_farm, harm, cause):
    farm = old_farm
    harm(farm)
    assert "2 jobs have a scene that can no longer be rendered" in farm.start_coordinator().log
    assert cause in farm.run("logs", 2).stdout
    assert_fetched_as_before(farm, 2)
    farm.run("fetch", 2, "--metadata", "-o", "lesser/#.exr")
    farm.start_worker()
    state = wait_until(lambda: (state := farm.status(3))["state"] == "failed" and state)
    assert state["frames_done"] == 1 and cause in state["reason"]


def test_a_damaged_job_does_not_stop_the_migration(old_farm):
    query(old_farm, "UPDATE descriptions SET description = x'00' WHERE job = 3")
    log = old_farm.start_coordinator().log
    assert "The migration is done" in log and "job 3 is damaged" in log


def start_and_stop(farm, disk=None):
    coordinator = farm.start_coordinator(wait=False, env=disk and disk.env)
    wait_until(lambda: coordinator.poll() is not None or "The farm is at" in coordinator.log)
    struck = disk and disk.has_struck
    if disk:
        disk.set(Disk.NONE)
    return coordinator.stop(), struck


def stored_state(farm):
    tables = [name for name, in query(farm, "SELECT name FROM sqlite_schema WHERE type = 'table'")]
    return ({name: sorted(query(farm, f"SELECT * FROM {name}")) for name in tables if name != "commits"},
            [files_in(farm.directory / name) for name in ("assets", "frames")])


FILES, LOG = "!(write *-wal|* *.key*|* */secrets*)", "write *-wal"


@pytest.mark.parametrize("fault, pattern, stride", [
    (Disk.KILL, FILES, 1), (Disk.KILL, LOG, STRIDE), (Disk.FAIL_ALWAYS, FILES, STRIDE),
    (Disk.FAIL_ALWAYS, LOG, STRIDE)], ids=["killed", "killed-in-log", "full", "full-in-log"])
def test_a_fault_at_any_write_loses_nothing(tmp_path, shared_cache, fault, pattern, stride):
    def new_farm(name):
        (tmp_path / name).mkdir()
        return contextlib.closing(inherit(Farm(tmp_path / name, shared_cache)))

    with new_farm("undisturbed") as farm:
        start_and_stop(farm)
        expected = stored_state(farm)
    for spared in itertools.count(0, stride):
        with new_farm(str(spared)) as farm:
            disk = Disk(farm)
            disk.set(fault, pattern, spared)
            status, struck = start_and_stop(farm, disk)
            if not struck:
                break
            assert status == (-signal.SIGKILL if fault == Disk.KILL else 1) or \
                "The migration is done" in farm.coordinator.log
            start_and_stop(farm)
            assert stored_state(farm) == expected, spared
    assert spared >= 40
