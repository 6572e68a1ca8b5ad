"""Scenes that a worker has no room for, in its memory, its device's or its disk, and the jobs beside them."""

import os
import re
import resource
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

from support.disk import Disk
from support.farm import BINARY, assert_same_pixels, needs_root, needs_tools, preload, wait_until
from support.faults import Driver
from support.gltf import Gltf, quad, sphere
from support.workload import QUICK, counters, device, save_scene

MIB, GIB = 1 << 20, 1 << 30

without_sanitizer = pytest.mark.skipif(b"san_init" in BINARY.read_bytes(), reason="sanitizers map terabytes")


def in_own_mounts(test):
    return needs_root(needs_tools("unshare", "mount")(test))


def black_png(side):
    """One bit a pixel, so it is tiny until it is decoded."""
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)) +
            chunk(b"IDAT", zlib.compress(bytes((side // 8 + 1) * side))) + chunk(b"IEND", b""))


def save_textured(path, mebibytes=1536):
    """Its textures decode to that size, a multiple of 64."""
    scene, image = Gltf(), black_png(4096)
    for _ in range(mebibytes // 64):
        scene.add(quad(), scene.material(baseColorTexture=scene.texture(image)))
    return scene.save(path)


def save_many_triangles(path):
    """Twenty-two million, in primitives that share their arrays."""
    scene = Gltf()
    primitive = scene.primitive(sphere(rings=100))
    count = 22_000_000 * 3 // scene.json["accessors"][primitive["indices"]]["count"]
    scene.node(mesh=scene.append("meshes", primitives=[primitive] * count))
    return scene.save(path)


def peak_memory(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024


def reason_becomes(farm, job, text):
    return farm.wait_for(job, lambda state: text in state["reason"])["reason"]


class Cgroup:
    """Stands a folder in for /sys/fs/cgroup, for one process. Nothing enforces the limit that it states."""

    def __init__(self, farm, limit):
        self.folder = farm.folder / farm.unique("cgroup")
        (self.folder / "memory").mkdir(parents=True)
        self.prefix = ("unshare", "--mount", "sh", "-c", 'mount --bind "$0" /sys/fs/cgroup && exec "$@"',
                       self.folder)
        self.write("memory.max", "memory.limit_in_bytes", limit)
        self.use(0)

    def write(self, name, name_in_version_1, text):
        for path in self.folder / name, self.folder / "memory" / name_in_version_1:
            path.with_name("new").write_text(f"{text}\n")
            path.with_name("new").rename(path)

    def use(self, held, cached=0):
        self.write("memory.stat", "memory.stat", f"inactive_file {cached}\ntotal_inactive_file {cached}")
        self.write("memory.current", "memory.usage_in_bytes", held + cached)


@pytest.fixture
def farm(farm):
    farm.start_coordinator()
    return farm


@without_sanitizer
@pytest.mark.parametrize("save, env, limit, words", [
    (save_many_triangles, {"POCL_MEMORY_LIMIT": "1"}, None, "MB of device memory"),
    (save_textured, {}, resource.RLIMIT_DATA, "`ulimit -d` is 2147 MB"),
    (save_many_triangles, {"MALLOC_ARENA_MAX": "1"}, resource.RLIMIT_AS, "`ulimit -v` is 2147 MB"),
], ids=["device", "data", "addresses"])
def test_a_large_scene_is_not_loaded_and_others_go_on(farm, rolling_ball, tmp_path, save, env, limit, words):
    worker = farm.start_worker(env={"POCL_MAX_PTHREAD_COUNT": "2", **env})
    farm.wait(farm.submit(rolling_ball, *QUICK))
    before = peak_memory(worker)
    if limit:  # only now, since PoCL would take it for the device's size
        resource.prlimit(worker.pid, limit, (2 * GIB, 2 * GIB))
    large = farm.submit(save(tmp_path / "large.glb"), *QUICK, "--priority", 60)
    assert words in reason_becomes(farm, large, "fits no")
    assert peak_memory(worker) < before + 64 * MIB
    farm.wait(farm.submit(rolling_ball, *QUICK))
    assert "restarted" not in worker.log


@in_own_mounts
def test_a_scene_past_a_cgroups_limit_goes_to_another_worker(farm, rolling_ball, tmp_path):
    scene = save_textured(tmp_path / "large.glb", 128)
    small = farm.start_worker(name="small", prefix=Cgroup(farm, 256 * MIB).prefix)
    job = farm.submit(scene, *QUICK)
    assert "the cgroup's limit is 268 MB" in reason_becomes(farm, job, "fits no worker: small: ")

    batch = farm.wait(farm.submit(scene, rolling_ball, *QUICK), status=1)
    assert (batch["frames_done"], batch["frames_failed"]) == (1, 1)
    farm.start_worker()
    farm.wait(job)
    assert counters(farm, small)["scenes_loaded"] == 1


@in_own_mounts
def test_memory_that_others_hold_is_waited_for_but_cached_files_are_not(farm, rolling_ball, tmp_path):
    cgroup = Cgroup(farm, GIB)
    cgroup.use(held=900 * MIB)
    farm.start_worker(prefix=cgroup.prefix)
    job = farm.submit(save_textured(tmp_path / "large.glb", 64), *QUICK, "--priority", 60)
    assert "of the cgroup's limit is free" in reason_becomes(farm, job, "will be tried again")
    farm.wait(farm.submit(rolling_ball, *QUICK))

    cgroup.use(held=0, cached=900 * MIB)
    farm.wait(job)


@without_sanitizer
def test_scenes_that_are_done_with_make_room_for_the_next(farm, tmp_path):
    """Each takes twice its textures, so the second fits only once both loader and device have let go."""
    worker = farm.start_worker(env={"POCL_MAX_PTHREAD_COUNT": "2"})
    farm.wait(farm.submit(save_textured(tmp_path / "first.glb", 256), *QUICK))
    taken = int(Path(f"/proc/{worker.pid}/statm").read_text().split()[0]) * os.sysconf("SC_PAGESIZE")
    resource.prlimit(worker.pid, resource.RLIMIT_AS, 2 * [taken + 384 * MIB])
    job = farm.submit(save_textured(tmp_path / "second.glb", 256), *QUICK)
    state = farm.wait_for(job, lambda state: state["state"] == "done" or "room" in state["reason"])
    assert state["state"] == "done"


@without_sanitizer
def test_render_fails_with_the_cause(sheaf, tmp_path):
    failed = sheaf.run("render", save_textured(tmp_path / "large.glb"), *QUICK, "-o", "large.exr",
                       prefix=("prlimit", f"--as={3 * GIB}"), status=1)
    assert "large.glb: the scene needs at least" in failed.stderr


@without_sanitizer
def test_eight_gibibytes_of_addresses_are_enough_for_256_cores(farm, rolling_ball):
    """Grid Engine gives the stack the same limit."""
    limited = dict(prefix=("prlimit", f"--as={8 * GIB}", f"--stack={8 * GIB}"),
                   env=preload("many_cores", HWLOC_SYNTHETIC="pu:256"))
    job = rolling_ball, *QUICK, "--env", "studio"
    farm.start_worker(**limited)
    assert_same_pixels(farm.fetch(farm.submit(*job)), farm.render(*job, **limited))


@pytest.mark.parametrize("fault", [Driver.NO_BUFFERS, Driver.NO_CONTEXT], ids=["buffer", "context"])
def test_a_device_that_another_program_fills_is_tried_again(farm, rolling_ball, fault):
    driver = Driver(farm, fault)
    workers = [farm.start_worker(env=driver.env) for _ in range(2)]
    job = farm.submit(rolling_ball, *QUICK)
    assert "ran out of memory" in reason_becomes(farm, job, "will be tried again")
    assert all("another program" in device(farm, worker)["error"] for worker in workers)

    driver.set(Driver.NONE)
    assert np.isfinite(farm.fetch(job)).all()
    assert [device(farm, worker)["error"] for worker in workers] == ["", ""]


def start_on_small_disk(farm, size):
    cache = farm.make_cache("small")
    (cache / "assets").mkdir()
    mount = f'mount -t tmpfs -o size={size} none "$0" && exec "$@"'
    prefix = "unshare", "--mount", "sh", "-c", mount, cache / "assets"
    worker = farm.start_worker(cache=cache, prefix=prefix)
    return worker, Path(f"/proc/{worker.pid}/root{cache}/assets")


@in_own_mounts
def test_the_oldest_scenes_leave_a_short_disk(farm, tmp_path):
    """It holds two of them."""
    worker, assets = start_on_small_disk(farm, "2m")
    scenes = [save_scene(tmp_path / f"{seed}.gltf", seed, 512) for seed in range(4)]
    for scene in scenes:
        farm.wait(farm.submit(scene, *QUICK))
    assert "No space" not in worker.log
    assert sum(path.stat().st_size > 500_000 for path in assets.iterdir()) == 2


def test_scenes_leave_when_a_write_fails_on_a_disk_that_seems_free(farm, tmp_path):
    """As under a quota."""
    disk = Disk(farm)
    worker = farm.start_worker(env=disk.env)
    farm.wait(farm.submit(save_scene(tmp_path / "old.gltf", 1, 64), *QUICK))
    old = set((worker.cache / "assets").iterdir())
    disk.set(Disk.FAIL_ONCE, "write *.part")
    farm.wait(farm.submit(save_scene(tmp_path / "new.gltf", 2, 64), *QUICK))
    assert disk.has_struck and "No space" not in worker.log
    assert not all(path.exists() for path in old)


@in_own_mounts
def test_a_scene_larger_than_the_disk_is_not_fetched_and_evicts_nothing(farm, rolling_ball, tmp_path):
    worker, assets = start_on_small_disk(farm, "512k")
    farm.wait(farm.submit(rolling_ball, *QUICK))
    cached = set(assets.iterdir())
    large = farm.submit(save_scene(tmp_path / "large.gltf", 1, 512), *QUICK, "--priority", 60)
    assert "holds 0.5 MB" in reason_becomes(farm, large, "fits no worker")
    farm.wait(farm.submit(rolling_ball, *QUICK, "--seed", 1))
    assert cached < set(assets.iterdir())
    assert farm.status()["farm"]["asset_bytes_sent"] < 100_000


@in_own_mounts
def test_a_scene_waits_for_a_disk_that_others_fill_while_smaller_ones_render(farm, rolling_ball, tmp_path):
    worker, assets = start_on_small_disk(farm, "2m")
    (assets / "filler").write_bytes(bytes(1_800_000))
    scene = save_scene(tmp_path / "large.gltf", 1, 512)
    large = farm.submit(scene, *QUICK, "--priority", 60)
    reason_becomes(farm, large, "No space left")
    assert "No space left" in farm.worker(worker.worker_name)["reason"]
    farm.wait(farm.submit(rolling_ball, *QUICK))

    (assets / "filler").unlink()
    assert_same_pixels(farm.fetch(large), farm.render(scene, *QUICK))
    wait_until(lambda: farm.worker(worker.worker_name)["reason"] == "")
