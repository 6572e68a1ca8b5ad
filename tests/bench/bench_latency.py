"""Measures how long a GPU waits, through a coordinator and a worker on loopback. It exits with 1 on a miss.

    bench_latency.py                           every group of rows
    bench_latency.py animation --frames 40     just one, shortened
    bench_latency.py --device cpu --shrink 16  a trial without a GPU

BUILD names the folder of the binary, which may be the bin/ of a `make dist` archive. Farms are made there,
or in BENCH_DIR. A device counts as busy while a stage's kernel runs, by the driver's own timestamps.
"""

import argparse
import contextlib
import itertools
import json
import math
import os
import resource
import statistics
import struct
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, Iterator

from bench_farm_rig import BUILD, ROOT, SHEAF, Json, Rig, wait_until, words
from bench_table import Row, Rows, report

Options = argparse.Namespace
Process = subprocess.Popen[str]

REPEATS = 5
TOY_CAR, FOX = "toy-car/ToyCar.gltf", "khronos/Fox/glTF-Binary/Fox.glb"
# The slowest to load is not the first, whose loading is over before the clock starts.
MODELS = [FOX, *(f"khronos/{name}/glTF/{name}.gltf" for name in (
    "RiggedFigure IridescenceSuzanne NegativeScaleTest BoxAnimated AnimatedMorphCube OrientationTest "
    "SpecularTest MorphPrimitivesTest").split())]
MODELS.insert(3, TOY_CAR)

# All that any program must do before it can use a device. It prints the seconds that this took.
DRIVER_ALONE = """
import ctypes as c, sys, time
start = time.monotonic()
cl = c.CDLL("libOpenCL.so.1")
platforms, count, device = (c.c_void_p * 16)(), c.c_uint(), c.c_void_p()
cl.clGetPlatformIDs(16, platforms, c.byref(count))
kind = c.c_uint64({"cpu": 2, "gpu": 4}[sys.argv[1]])
for platform in platforms[:count.value]:
    cl.clGetDeviceIDs(c.c_void_p(platform), kind, 1, c.byref(device), None)
    if device and cl.clCreateContext(None, 1, c.byref(device), None, None, None):
        sys.exit(print(time.monotonic() - start))
sys.exit("no context")
"""


def picture(options: Options, width: int, height: int, samples: int) -> list[str]:
    return words("--size", f"{width // options.shrink}x{height // options.shrink}", "--samples", samples)


def staircase(options: Options, samples: int) -> list[str]:
    return words(options.scenes / "staircase.glb", "--env", "0,0,0") + picture(options, 720, 1280, samples)


def start_worker(rig: Rig, options: Options, *arguments: object) -> Process:
    return rig.start(SHEAF, "worker", "--farm", rig.directory / "worker.key", "--device", options.device,
                     *arguments)


def stop_worker(rig: Rig, worker: Process) -> None:
    worker.terminate()
    worker.wait()
    wait_until(lambda: not rig.status()["workers"])


@contextlib.contextmanager
def farm() -> Iterator[Rig]:
    with Rig() as rig:
        rig.start_coordinator()
        yield rig


def spread(seconds: list[float]) -> str:
    return f"{statistics.median(seconds):.3f} s (median; {min(seconds):.3f} to {max(seconds):.3f})"


def submit(options: Options) -> Rows:
    with farm() as rig:
        start_worker(rig, options)
        rig.finish(*staircase(options, 16))
        seeds = itertools.count(1)  # so that no frame has been built before
        for ending, target in ("png", 0.3), ("exr", 0.4):
            seconds = [rig.timed("submit", *staircase(options, 16), "--seed", next(seeds),
                                 "-o", rig.folder / f"out.{ending}") for _ in range(REPEATS)]
            job = rig.status("last")
            yield Row(f"Submit to fetched {ending.upper()}, warm worker, staircase at 16 samples",
                      f"{spread(seconds)}; the last was {job['ended'] - job['submitted']:.3f} s on the farm, "
                      f"{job['load_s']:.3f} s loading and {job['sampling_s']:.3f} s sampling",
                      f"under {target} s", statistics.median(seconds) < target)


def driver_seconds(rig: Rig, options: Options) -> float:
    libraries = f"{BUILD.parent / 'lib'}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    return float(subprocess.check_output([sys.executable, "-c", DRIVER_ALONE, options.device],
                                         env={**rig.environment, "LD_LIBRARY_PATH": libraries}))


def start(options: Options) -> Rows:
    """The job waits for the worker. Its first launch is `sampling_s` before its end, or a little sooner."""
    scenes = {"Fox": words(options.scenes / FOX), "staircase": staircase(options, 1)}
    with farm() as rig:
        for name, scene in scenes.items():
            launches, contexts = [], []
            for _ in range(1 + REPEATS):
                contexts.append(driver_seconds(rig, options))
                number = rig.run("submit", *scene, "--size", "8x8", "--samples", 1).strip()
                began = time.time()
                worker = start_worker(rig, options)
                rig.run("wait", number)
                job = rig.status(number)
                launches.append(job["ended"] - job["sampling_s"] - began)
                stop_worker(rig, worker)
            beyond = statistics.median(launches[1:]) - statistics.median(contexts[1:])
            yield Row(f"A new worker with a warm disk cache to its first launch of {name}, less the driver",
                      f"{beyond:.3f} s: {spread(launches[1:])} less {spread(contexts[1:])}; the last spent "
                      f"{job['load_s']:.3f} s on the scene and {job['compile_s']:.3f} s on programs",
                      "under 0.3 s", beyond < 0.3)


def processor_seconds(path: Path) -> float:
    user, system = (path / "stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def usage(rig: Rig, worker: Process) -> dict[str, float]:
    """Seconds so far. The worker's counters come once a second, so it must have nothing to do."""
    def device() -> Json:
        first: Json = rig.status()["workers"][0]["devices"][0]
        return first

    wait_until(lambda: (now := device())["counters"].get("chunks_rendered", 0) >= now["chunks"])
    counters = device()["counters"]
    stages = [name.removesuffix("launches") for name in counters if name.endswith("_launches")]
    return {"kernels": sum(counters[f"{stage}s"] for stage in stages), "holding work": counters["busy_s"],
            "chunks": counters["chunks_rendered"], "worker": processor_seconds(Path(f"/proc/{worker.pid}")),
            "coordinator": processor_seconds(Path(f"/proc/{rig.coordinator.pid}"))}


def children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def busy_rows(options: Options, what: str, target: float, warming: list[str], arguments: list[str]) -> Rows:
    """From a job's first launch to its last result, while a client writes its frames."""
    with farm() as rig:
        worker = start_worker(rig, options, "--profile")
        rig.finish(*warming)
        before = usage(rig, worker)
        client = -children_seconds()
        whole = rig.timed("submit", *arguments, "-o", rig.folder / "frames/{scene}-{camera}-####.png")
        client += children_seconds()
        spent = {name: value - before[name] for name, value in usage(rig, worker).items()}
        job = rig.status("last")
    seconds = job["sampling_s"]
    busy, cores = spent["kernels"] / seconds, spent["worker"] / seconds
    yield Row(f"Device busy over {job['frames']} {what}",
              f"{busy:.1%} (holding work for {spent['holding work'] / seconds:.1%}) of {seconds:.1f} s, "
              f"in {spent['chunks']} chunks at {job['paths'] / seconds / 1e6:.4g} M paths/s; "
              f"{whole:.1f} s from submit to the last file, {job['load_s']:.1f} s loading, "
              f"{job['compile_s']:.1f} s compiling",
              f"at least {target:.0%}", busy >= target)
    yield Row("The worker's use of the host meanwhile",
              f"{cores:.2f} cores (coordinator {spent['coordinator'] / seconds:.2f}, "
              f"client {client / seconds:.2f})",
              "under half a core", cores < 0.5)


def animation_rows(options: Options, what: str, *arguments: object) -> Rows:
    job = words(*arguments, "--frames", f"0-{options.frames - 1}")
    return busy_rows(options, f"frames of {what}, 1080p at 256 samples", 0.95,
                     job + words("--size", "16x9", "--samples", 1), job + picture(options, 1920, 1080, 256))


def animation(options: Options) -> Rows:
    return animation_rows(options, "toy-car on a turntable", options.scenes / TOY_CAR, "--turntable", 240)


def skinned(options: Options) -> Rows:
    """Its geometry is built anew for every frame, and its paths are cheap: the host has little time."""
    return animation_rows(options, "the skinned Fox", options.scenes / FOX, "--ground", "--fps", 80)


def views(options: Options) -> Rows:
    angles = [2 * math.pi * number / options.views for number in range(options.views)]
    poses = {str(number): {"eye": [2.5 * math.sin(angle), 1, 2.5 * math.cos(angle)], "relative": True}
             for number, angle in enumerate(angles)}
    path = Path(os.environ.get("BENCH_DIR", BUILD)) / "views.json"
    path.write_text(json.dumps(poses))
    for what, models in (f"{len(MODELS)} small models", MODELS), ("toy-car", [TOY_CAR]):
        job = words(*(options.scenes / model for model in models), "--views", path)
        yield from busy_rows(options, f"views of {what}, 512x512 at 64 samples", 0.8,
                             job + words("--size", "8x8", "--samples", 1),
                             job + picture(options, 512, 512, 64))
    path.unlink()


def exr_pixels(path: Path) -> bytes:
    """All that follows the header, which names the job, and the table of offsets."""
    data, at = path.read_bytes(), 8
    while data[at]:
        at = data.index(0, data.index(0, at) + 1) + 1
        at += 4 + struct.unpack_from("<I", data, at)[0]
    return data[struct.unpack_from("<Q", data, at + 1)[0]:]


def chunks(options: Options) -> Rows:
    """A new worker's chunks begin small, a warm one's large, and three on one device are each slower."""
    counts, frames = [], set()
    with farm() as rig:
        for number, (joining, workers) in enumerate([(1, 1), (0, 1), (2, 3)]):
            for _ in range(joining):
                start_worker(rig, options)
            wait_until(lambda: len(rig.status()["workers"]) == workers)
            before = rig.status()["farm"]["chunks"]
            rig.run("submit", *staircase(options, 256), "-o", rig.folder / f"{number}.exr")
            counts.append(rig.status()["farm"]["chunks"] - before)
            frames.add(exr_pixels(rig.folder / f"{number}.exr"))
    same = len(frames) == 1
    yield Row("Staircase at 256 samples on a new worker, a warm one, and three that share the device",
              f"{'the same' if same else 'different'} pixels, from {', '.join(words(*counts))} chunks",
              "the same, bit for bit", same and len(set(counts)) > 1)


GROUPS: dict[str, Callable[[Options], Rows]] = {
    group.__name__: group for group in (submit, start, animation, skinned, views, chunks)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", choices=[[], *GROUPS], metavar="|".join(GROUPS))
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--scenes", type=Path, default=ROOT.parent / "shared" / "scenes")
    parser.add_argument("--frames", type=int, default=240, help="of an animation")
    parser.add_argument("--views", type=int, default=50, help="of each model")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sides of every picture")
    options = parser.parse_args()
    report(row for name in options.groups or GROUPS for row in GROUPS[name](options))


if __name__ == "__main__":
    main()
