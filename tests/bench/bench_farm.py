"""Measures the farm against its targets, for docs/performance.md. It exits with 1 on a miss.

    bench_farm.py               every group of rows that this machine can run
    bench_farm.py load past     just these

Farms are made in build/, or in BENCH_DIR: that is the disk that is measured.
"""

import argparse
import contextlib
import json
import os
import random
import sqlite3
import statistics
import struct
import subprocess
import time
import zlib
from pathlib import Path
from typing import Callable, Optional

from bench_farm_rig import BUILD, EXAMPLE, SHEAF, Json, Rig, output_of, wait_until, words
from bench_table import Row, Rows, report

CORES = sorted(os.sched_getaffinity(0))
TWO_CORES, OTHER_CORES = CORES[:2], CORES[2:]
CPU_WORKERS, FRAME_SECONDS = 14, 50
PAST_JOBS = 100_000


def useful_rate(job: Json) -> float:
    """Chunks that were rendered twice count once."""
    return float(job["width"] * job["height"] * job["samples"] * job["frames"] / job["sampling_s"])


def latency_row(measure: str, seconds: list[float]) -> Row:
    worst = sorted(seconds)[int(len(seconds) * 0.99)]
    median = statistics.median(seconds)
    return Row(measure, f"{worst * 1e3:.0f} ms (median {median * 1e3:.0f}, of {len(seconds)})",
               "under 100 ms", worst < 0.1)


def cpus() -> Rows:
    """14 one-core workers, against the sum of their rates alone. It needs 16 cores. The picture is small so
    that a lone core takes many samples of each pixel too: few are slower, which would flatter the farm."""
    places = [[core] for core in OTHER_CORES[:CPU_WORKERS]]
    width, height = 320, 180
    frame = (EXAMPLE, "--size", f"{width}x{height}", "--samples")
    with Rig() as rig:
        def alone(cores: list[int], samples: int) -> "subprocess.Popen[str]":
            return rig.start(SHEAF, "render", *frame, samples, "--device", "cpu", "--json",
                             "-o", rig.folder / f"{cores[0]}.exr", cores=cores)

        each = round(useful_rate(output_of(alone(places[0], 16))) * FRAME_SECONDS / (width * height))
        renders = [alone(cores, each) for cores in places]
        total = sum(useful_rate(output_of(render)) for render in renders)
        rig.start_coordinator(TWO_CORES)
        rig.start_workers("cpu", list(places))
        rig.finish(*frame, 16)
        job = rig.finish(*frame, each * CPU_WORKERS)
    share = useful_rate(job) / total
    yield Row(f"One frame of {job['sampling_s']:.0f} s on {CPU_WORKERS} one-core workers, against the sum of "
              "their rates", f"{share:.1%}", "at least 95%", share >= 0.95)


def gpu() -> Rows:
    """A GPU alone, and with one-core workers on all but four of the cores."""
    frame = (EXAMPLE, "--size", "1920x1080", "--samples")

    def best(rig: Rig, samples: int, runs: int) -> float:
        return max(useful_rate(rig.finish(*frame, samples)) for _ in range(runs))

    with Rig() as rig:
        rig.start_coordinator()
        rig.start_workers("gpu", [None])
        second = best(rig, 256, 2) / (1920 * 1080)
        depths = {seconds: (round(second * seconds), runs) for seconds, runs in ((1, 3), (15, 1))}
        alone = {seconds: best(rig, *depth) for seconds, depth in depths.items()}
        rig.start_workers("cpu", [[core] for core in CORES[4:]])
        warming = rig.run("submit", *frame, 4 * depths[15][0]).strip()
        wait_until(lambda: all(worker["devices"][0]["chunks"] for worker in rig.status()["workers"]))
        rig.run("cancel", warming)
        for seconds, depth in depths.items():
            share = best(rig, *depth) / alone[seconds]
            yield Row(f"A GPU with {len(CORES) - 4} CPU workers added, against it alone: {seconds} s frame",
                      f"{share:.1%}", "at least 98%", share >= 0.98)


def estimate() -> Rows:
    """The time left that `status` gives, with a real worker on this machine's CPU."""
    frame = (EXAMPLE, "--size", "640x360", "--samples")
    with Rig() as rig:
        rig.start_coordinator()
        rig.start_workers("cpu", [None])
        rig.finish(*frame, 1)
        samples = round(useful_rate(rig.finish(*frame, 8)) * 30 / (640 * 360))
        job = rig.run("submit", *frame, samples).strip()
        forecasts = []
        while (state := rig.status(job))["state"] in ("queued", "running"):
            if state["progress"] >= 0.2:
                forecasts.append((time.time(), state["time_left_s"]))
            time.sleep(0.25)
    errors = [abs(left / (state["ended"] - at) - 1) for at, left in forecasts if state["ended"] - at > 3]
    yield Row(f"Worst error in the time left of a {state['sampling_s']:.0f} s frame, from a fifth of the way "
              "to the last 3 s", f"{max(errors):.0%}", "within 20%", max(errors) <= 0.2)


def simulated() -> Rows:
    """The real scheduler on a virtual clock."""
    for samples in 1024, 16384, 65536:
        command = words(BUILD / "tests/bench/simulate", "--samples", samples)
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        yield Row(f"Simulated: 1,000 devices, a 4K frame of {samples:,} samples in a minute",
                  f"{result['efficiency']:.1%}", "at least 90%", result["efficiency"] >= 0.9)
        if samples == 1024:
            yield bytes_row("that frame", result["bytes_per_pixel"])


def bytes_row(what: str, per_pixel: float) -> Row:
    return Row(f"Result bytes per pixel of {what}", f"{per_pixel:.1f}", "under 40", per_pixel < 40)


def traffic() -> Rows:
    """What crosses the wire for one frame, and how fast the coordinator takes pixels in."""
    for workers, blocks in (1, 512), (1000, 16):
        with Rig() as rig:
            rig.start_coordinator(TWO_CORES)
            rig.start_load("--workers", workers, "--blocks", blocks, "--seconds", 3600)
            job = rig.finish(EXAMPLE, "--size", "1920x1080", "--samples", 1024)
            yield bytes_row(f"a 1080p frame of 1,024 samples, from {workers:,} connected",
                            job["result_bytes"] / (1920 * 1080))
    with Rig() as rig:
        rig.start_coordinator(TWO_CORES)
        rig.run("submit", EXAMPLE, "--size", "3840x2160", "--samples", 1024, "--frames", "1-1000")
        result = under_load(rig, "--workers", 8, "--blocks", 1024, "--seconds", 4)
        rate = result["chunks_per_s"] * result["pixels_per_chunk"] * 16 / 1e6
        cost = rig.processor_seconds() / (rig.status()["farm"]["result_bytes"] / 1e9)
        yield Row("Results committed in large chunks; the coordinator's processor time for them",
                  f"{rate:.0f} MB/s; {cost:.1f} s/GB")


def under_load(rig: Rig, *options: object) -> Json:
    wait_until(lambda: not rig.status()["workers"])
    return output_of(rig.start_load(*options, cores=OTHER_CORES))


def start_endless_job(rig: Rig) -> None:
    """The coordinator has two cores, which the load generator shares if there are no more."""
    rig.start_coordinator(TWO_CORES)
    rig.run("submit", EXAMPLE, "--size", "3840x2160", "--samples", 64, "--frames", "1-1000")


def load() -> Rows:
    """1,000 made-up workers."""
    with Rig() as rig:
        start_endless_job(rig)
        result = under_load(rig, "--seconds", 8)
        yield Row(f"1,000 workers: {result['pixels_per_chunk']:.0f}-pixel chunks committed per second",
                  f"{result['chunks_per_s']:,.0f}", "at least 5,000", result["chunks_per_s"] >= 5000)
        result = under_load(rig, "--seconds", 15, "--rate", 5000, "--probe", "true")
        yield latency_row(f"`status` request at {result['chunks_per_s']:,.0f} chunks/s, 99th percentile",
                          result["status_s"])
        wait_until(lambda: not rig.status()["workers"])
        generator = rig.start_load("--seconds", 12, "--rate", 5000, cores=OTHER_CORES)
        seconds = []
        while generator.poll() is None:
            seconds.append(rig.timed("status"))
        yield latency_row("The whole `sheaf status` command under that load", seconds)
        yield Row("Coordinator memory under that load", f"{rig.peak_megabytes():.0f} MB", "under 500 MB",
                  rig.peak_megabytes() < 500)


def crowd() -> Rows:
    """What each worker costs. Two cores that also make the workers up carry no more than these."""
    with Rig() as rig:
        start_endless_job(rig)
        generator = rig.start_load("--workers", 3000, "--seconds", 8, "--rate", 3000, cores=OTHER_CORES)
        before = rig.processor_seconds()
        time.sleep(4)
        cores = (rig.processor_seconds() - before) / 4
        status = rig.timed("status")
        yield Row("3,000 workers that each offer a chunk a second: committed per second; cores; memory",
                  f"{output_of(generator)['chunks_per_s']:,.0f}; {cores:.1f}; {rig.peak_megabytes():.0f} MB")
        yield Row("`sheaf status` with them", f"{status:.2f} s")


def memory_with(*settings: object, frames_done: int) -> float:
    with Rig() as rig:
        rig.start_coordinator()
        job = rig.run("submit", EXAMPLE, *settings).strip()
        rig.start_load("--workers", 8, "--blocks", 1024, "--seconds", 3600)
        wait_until(lambda: rig.status(job)["frames_done"] >= frames_done, seconds=3600, pause=0.5)
        return rig.peak_megabytes()


def memory() -> Rows:
    """The coordinator's peak resident memory."""
    large = memory_with("--size", "7680x4320", "--samples", 1024, frames_done=1)
    yield Row("Coordinator memory with an 8K frame", f"{large:.0f} MB", "under 2 GB", large < 2000)
    small = ("--size", "16x16", "--samples", 64)
    few, many = (memory_with(*small, "--frames", f"1-{count}", frames_done=count) for count in (100, 100_000))
    yield Row("Coordinator memory with a job of 100,000 frames, run to its end", f"{many:.0f} MB",
              f"as with 100 frames: {few:.0f} MB", many < few * 1.1)


def clone_job(database: Path, count: int, ended: bool) -> None:
    """Copies the rows of job 1, which is quicker than running so many."""
    with contextlib.closing(sqlite3.connect(database)) as store, store:
        store.execute("CREATE TEMP TABLE ids (n INTEGER)")
        store.executemany("INSERT INTO ids VALUES (?)", ((n,) for n in range(2, count + 1)))
        changed = {"id": "n", "job": "n", "token": "randomblob(32)", "end_order": "n" if ended else "0"}
        for table in "jobs", "descriptions", "frames", "events", "job_assets":
            names = [column[1] for column in store.execute(f"PRAGMA table_info({table})")]
            columns = ", ".join(changed.get(name, name) for name in names)
            store.execute(f"INSERT INTO {table} SELECT {columns} FROM ids, {table} WHERE {names[0]} = 1")


def restart_with_clones(rig: Rig, count: int, ended: bool) -> float:
    rig.start_coordinator()
    job = rig.run("submit", EXAMPLE, "--size", "16x16", "--samples", 1).strip()
    if ended:
        output_of(rig.start_load("--workers", 1, "--seconds", 0.1))
        rig.run("wait", job)
    rig.coordinator.terminate()
    rig.coordinator.wait()
    clone_job(rig.directory / "farm.db", count, ended)
    os.sync()
    start = time.monotonic()
    rig.start_coordinator()
    return time.monotonic() - start


def past() -> Rows:
    """A long history, and a long queue."""
    with Rig() as rig:
        seconds = restart_with_clones(rig, PAST_JOBS, ended=True)
        yield Row(f"Restart with {PAST_JOBS:,} past jobs, until `status` answers", f"{seconds:.2f} s",
                  "under 2 s", seconds < 2)
        yield latency_row("`sheaf status` with them", [rig.timed("status") for _ in range(200)])
        yield latency_row("`sheaf status JOB` for any of them",
                          [rig.timed("status", random.randint(1, PAST_JOBS)) for _ in range(200)])
        idle = rig.peak_megabytes()
    with Rig() as rig:
        seconds = restart_with_clones(rig, 10_000, ended=False)
        yield Row("Restart with 10,000 queued jobs; memory for each",
                  f"{seconds:.2f} s; {(rig.peak_megabytes() - idle) / 10:.1f} kB")
        result = output_of(rig.start_load("--workers", 100, "--seconds", 1))
        yield Row("Chunks committed per second from that queue", f"{result['chunks_per_s']:,.0f}")


def noise_png(seed: int, side: int = 512) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    noise = random.Random(seed)
    rows = b"".join(b"\0" + noise.randbytes(3 * side) for _ in range(side))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))


def texture() -> Rows:
    """A scene with four textures, submitted again with one of them changed."""
    four = range(4)
    scene = {
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": n} for n in four]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": n}}} for n in four],
        "textures": [{"source": n} for n in four], "images": [{"uri": f"{n}.png"} for n in four],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                       "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "mesh.bin", "byteLength": 36}],
    }
    with Rig() as rig:
        (rig.folder / "scene.gltf").write_text(json.dumps(scene))
        (rig.folder / "mesh.bin").write_bytes(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
        rig.start_coordinator()
        received = []
        for seeds in (0, 1, 2, 3), (0, 1, 2, 4):
            for number, seed in enumerate(seeds):
                (rig.folder / f"{number}.png").write_bytes(noise_png(seed))
            rig.run("submit", rig.folder / "scene.gltf")
            received.append(rig.status()["farm"]["asset_bytes_received"])
    sent, size = received[1] - received[0], len(noise_png(4))
    yield Row(f"Submitting {received[0]:,} bytes again with a texture of {size:,} changed",
              f"{sent:,} bytes", "that texture, and the list of files", size <= sent < size + 4096)


GROUPS: dict[str, Callable[[], Rows]] = {
    group.__name__: group
    for group in (cpus, gpu, simulated, load, memory, past, traffic, texture, estimate, crowd)}


def obstacle(name: str) -> Optional[str]:
    if name == "cpus" and len(OTHER_CORES) < CPU_WORKERS:
        return f"needs {CPU_WORKERS + 2} cores"
    if name == "gpu":
        devices = subprocess.run(words(SHEAF, "devices", "--json"), capture_output=True, text=True).stdout
        if not any(device["type"] == "gpu" for device in json.loads(devices or "[]")):
            return "needs a GPU"
    return "needs 5 cores" if name == "gpu" and len(CORES) < 5 else None


def rows_of(name: str) -> Rows:
    why = obstacle(name)
    yield from [Row(name, f"skipped: {why}")] if why else GROUPS[name]()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", choices=[[], *GROUPS], metavar="|".join(GROUPS))
    report(row for name in parser.parse_args().groups or GROUPS for row in rows_of(name))


if __name__ == "__main__":
    main()
