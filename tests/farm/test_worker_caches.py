"""What a worker makes or fetches once, it does not make or fetch again; and what it keeps cannot harm it."""

import json
import os

import numpy as np
import pytest

from support.farm import assert_same_pixels, needs_root, preload, read_image, wait_until
from support.gltf import Gltf, sphere
from support.workload import QUICK, SETTINGS, counters, device, save_scene

TEXTURE_SIDE = 512
TEXTURE_BYTES = 3 * TEXTURE_SIDE ** 2


@pytest.fixture
def heavy_scene(tmp_path):
    return save_scene(tmp_path / "heavy.gltf", texture_side=TEXTURE_SIDE)


def assets(worker):
    return sorted((worker.cache / "assets").iterdir(), key=lambda path: path.stat().st_size)


def restarted(farm, worker):
    assert worker.stop() == 0
    wait_until(lambda: not farm.worker(worker.worker_name))
    return farm.start_worker(name=worker.worker_name)


def test_later_jobs_and_later_runs_compile_nothing(farm, rolling_ball, undisturbed):
    farm.start_coordinator()
    worker = farm.start_worker()
    first_job = farm.wait(farm.submit(rolling_ball, *QUICK))
    first = counters(farm, worker)
    assert first["contexts"] == 1 and first["programs_compiled"] + first["programs_from_disk"] > 0
    assert first_job["load_s"] > 0 and first_job["compile_s"] > 0

    second_job = farm.wait(farm.submit(rolling_ball, *QUICK, "--seed", 1, "--frames", "1-3"))
    second = counters(farm, worker)
    for name in "contexts programs_compiled programs_from_disk scenes_loaded asset_bytes_fetched".split():
        assert second[name] == first[name]
    assert second["frames_built"] == first["frames_built"] + 3
    assert second_job["compile_s"] == 0

    worker = restarted(farm, worker)
    farm.wait(farm.submit(rolling_ball, *QUICK))
    third = counters(farm, worker)
    assert third["programs_compiled"] == third["asset_bytes_fetched"] == 0 < third["programs_from_disk"]


def test_damaged_programs_are_built_again(farm, rolling_ball, undisturbed):
    programs = farm.folder / "own/programs"
    programs.mkdir(parents=True)
    for number, path in enumerate((farm.shared_cache / "programs").glob("*.bin")):
        whole = path.read_bytes()
        damaged = [whole[:-1] + bytes([whole[-1] ^ 1]), whole[:len(whole) // 2], b""]
        (programs / path.name).write_bytes(damaged[number % len(damaged)])
    farm.start_coordinator()
    for made, not_made in [("compiled", "from_disk"), ("from_disk", "compiled")]:
        worker = farm.start_worker(cache=programs.parent)
        assert_same_pixels(farm.fetch(farm.submit(rolling_ball, *SETTINGS)), undisturbed)
        totals = counters(farm, worker)
        assert totals[f"programs_{made}"] > 0 == totals[f"programs_{not_made}"]
        assert worker.stop() == 0


def test_the_oldest_programs_go_past_a_gibibyte(farm):
    programs = farm.folder / "own/programs"
    programs.mkdir(parents=True)
    names = ["notes.txt", *(f"{digit * 64}.bin" for digit in "cab")]
    for date, name in enumerate(names):
        with open(programs / name, "w") as sparse:
            sparse.truncate(400 << 20)
        os.utime(programs / name, (date, date))
    farm.start_coordinator()
    farm.start_worker(cache=programs.parent)
    assert [(programs / name).exists() for name in names] == [True, False, True, True]


def test_the_device_does_not_wait_between_chunks(farm, rolling_ball):
    farm.start_coordinator()
    worker = farm.start_worker("--profile")
    farm.wait(farm.submit(rolling_ball, *SETTINGS))
    totals = counters(farm, worker)
    assert totals["refilled_chunks"] > 0 and totals["overlapped_reads"] > 0
    assert totals["film_bytes_copied"] == totals["scene_bytes_uploaded"] == 0
    assert any(name.endswith("_launches") and value > 0 for name, value in totals.items())


def views_file(folder, count):
    path = folder / f"{count}.json"
    path.write_text(json.dumps({f"{turn:02}": {"eye": [np.sin(turn), 0.5, np.cos(turn)], "relative": True}
                                for turn in range(count)}))
    return path


def test_a_device_with_its_own_memory_renders_the_same_views(farm, rolling_ball):
    """Each view has a small page of its own, which goes into a buffer that an earlier one has left."""
    farm.start_coordinator()
    frames = []
    for environment, copies in ({}, False), (preload("own_memory"), True):
        worker = farm.start_worker(env=environment)
        job = farm.submit(rolling_ball, *QUICK, "--env", "studio", "--views", views_file(farm.folder, 40))
        farm.run("wait", job)
        farm.run("fetch", job, "-o", farm.folder / job / "{camera}.exr")
        frames.append([read_image(path) for path in sorted((farm.folder / job).iterdir())])
        assert (counters(farm, worker)["film_bytes_copied"] > 0) == copies
        assert worker.stop() == 0
    assert 0 < worker.log.count("made a buffer") < len(frames[0]) == 40
    assert_same_pixels(np.array(frames[1]), np.array(frames[0]))


def test_views_of_one_moment_share_what_moves(farm, rolling_ball):
    farm.start_coordinator()
    worker = farm.start_worker(env=preload("own_memory"))

    def uploaded_after(*options):
        farm.wait(farm.submit(rolling_ball, *QUICK, *options))
        return counters(farm, worker)["scene_bytes_uploaded"]

    first = uploaded_after("--frames", 5)
    assert uploaded_after("--frames", 5, "--views", views_file(farm.folder, 3)) == first
    assert uploaded_after("--frames", 6) > first


def test_each_variant_is_built_once_for_all_its_views(farm, tmp_path):
    scene = Gltf()
    scene.add(sphere(1, 16), scene.matte())
    scene.variants(red=scene.matte((1, 0, 0)), blue=scene.matte((0, 0, 1)))
    batch = scene.save(tmp_path / "ball.glb"), *QUICK, "--env", "0,0,0", "--variant", "all", "--views"
    farm.start_coordinator()
    uploaded = []
    for views in 1, 6:
        worker = farm.start_worker(env=preload("own_memory"))
        farm.wait(farm.submit(*batch, views_file(farm.folder, views)))
        uploaded.append(counters(farm, worker)["scene_bytes_uploaded"])
        assert worker.stop() == 0
    assert uploaded[1] == uploaded[0] > 0


def test_the_next_frame_is_built_while_this_one_renders(farm, rolling_ball):
    farm.start_coordinator()
    worker = farm.start_worker()
    job = farm.submit(rolling_ball, "--size", "512x512", "--samples", 100000, "--frames", "0-9")
    wait_until(lambda: device(farm, worker)["counters"].get("frames_built", 0) > 1)
    chunks = device(farm, worker)["chunks"]
    wait_until(lambda: device(farm, worker)["chunks"] > chunks + 1)
    assert device(farm, worker)["counters"]["frames_built"] == 2
    assert farm.status(job)["progress"] < 0.05


@pytest.mark.parametrize("harm", ["flipped bit", "interrupted", "interrupted and damaged", "overlong"])
def test_a_harmed_asset_is_completed_or_fetched_again(farm, heavy_scene, harm):
    farm.start_coordinator()
    worker = farm.start_worker()
    expected = farm.fetch(farm.submit(heavy_scene, *QUICK))
    texture = assets(worker)[-1]
    whole = texture.read_bytes()
    flipped = whole[:100] + bytes([whole[100] ^ 1]) + whole[101:]
    half = len(whole) // 2
    suffix, content, fetched = {"flipped bit": ("", flipped, len(whole)),
                                "interrupted": (".part", whole[:half], len(whole) - half),
                                "interrupted and damaged": (".part", flipped[:half], 2 * len(whole) - half),
                                "overlong": (".part", whole + whole, len(whole))}[harm]
    texture.unlink()
    texture.with_suffix(suffix).write_bytes(content)

    worker = restarted(farm, worker)
    job = farm.submit(heavy_scene, *QUICK)
    assert_same_pixels(farm.fetch(job), expected)
    assert ("is damaged" in farm.run("logs", job).stdout) == (harm == "flipped bit")
    assert counters(farm, worker)["asset_bytes_fetched"] == fetched
    assert texture.read_bytes() == whole
    assert not [path for path in assets(worker) if path.suffix]


def test_workers_that_share_a_cache_fetch_a_scene_once(farm, heavy_scene):
    farm.start_coordinator()
    job = farm.submit(heavy_scene, *SETTINGS)
    farm.run("pause", job)
    workers = [farm.start_worker(cache=farm.make_cache("shared")) for _ in range(3)]
    farm.run("resume", job)
    assert np.isfinite(farm.fetch(job)).all()
    wait_until(lambda: all(counters(farm, worker)["scenes_loaded"] == 1 for worker in workers))
    fetched = sum(counters(farm, worker)["asset_bytes_fetched"] for worker in workers)
    assert TEXTURE_BYTES < fetched < 2 * TEXTURE_BYTES


def test_the_cache_keeps_to_its_limit(farm, tmp_path):
    farm.start_coordinator()
    worker = farm.start_worker("--cache-limit", 0.002)
    for seed in range(4):
        farm.wait(farm.submit(save_scene(tmp_path / f"{seed}.gltf", seed, TEXTURE_SIDE), *QUICK))
        assert TEXTURE_BYTES < sum(path.stat().st_size for path in assets(worker)) < 3 * TEXTURE_BYTES


def mode_of(path):
    return path.stat().st_mode & 0o7777


def test_a_cache_is_closed_to_other_accounts_and_the_folder_around_it_is_not(farm, rolling_ball):
    cache = farm.make_cache("tmp")
    left_open = cache / "assets" / ("a" * 64)
    left_open.parent.mkdir()
    left_open.touch()
    for path, mode in (cache, 0o1777), (left_open.parent, 0o755), (left_open, 0o644):
        path.chmod(mode)
    farm.start_coordinator()
    worker = farm.start_worker(cache=cache, prefix=("sh", "-c", 'umask 0 && exec "$@"', "sh"))
    farm.wait(farm.submit(rolling_ball, *QUICK))
    assert (mode_of(cache), mode_of(cache / "assets")) == (0o1777, 0o700)
    assert len(assets(worker)) > 1 and {mode_of(path) for path in assets(worker)} == {0o600}


@needs_root
@pytest.mark.parametrize("name", ["assets", "programs"])
def test_a_cache_of_another_account_is_refused_and_left_as_it_is(farm, name):
    theirs = farm.folder / "tmp" / name
    theirs.mkdir(parents=True)
    theirs.chmod(0o777)
    os.chown(theirs, 12345, 12345)
    farm.start_coordinator()
    refused = farm.run("worker", "--farm", farm.worker_key, "--cache", theirs.parent, status=1)
    assert f"{theirs} belongs to another account" in refused.stderr and mode_of(theirs) == 0o777
