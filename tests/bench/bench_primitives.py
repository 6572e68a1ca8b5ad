"""Measures the loading of a 512³ grid and of a million strands, beside Cycles. It exits with 1 on a miss.

    bench_primitives.py                               both, on the first GPU and with Cycles' CUDA
    bench_primitives.py hair --device cpu --scale 0.01      a short trial

SHEAF_BLENDER names the Blender, as for `sheaf`. The scenes are those of blends/primitives.py. Sheaf's time is
of a whole `submit` of the .blend until a tiny picture is written, less any building of kernels. Each
engine's memory is what it reports on the device, less what it does for a tiny scene of the same kind.
"""

import argparse
import json
import time
from typing import NamedTuple

from bench_farm_rig import Json, Rig, run_in_blender, wait_until
from bench_table import Row, Rows, report

SIZES = {"grid": (512 ** 3, "voxels"), "hair": (1_000_000, "strands")}
TINY = 512
SCENE_MEMORY = "geometry", "textures", "grids", "environment", "lights"


class Cost(NamedTuple):
    seconds: float
    bytes: float


def idle_counters(rig: Rig, frames: int) -> Json:
    """Empty until the worker has told of so many frames, and of every chunk that it rendered."""
    device = rig.status()["workers"][0]["devices"][0]
    counters: Json = device["counters"]
    has_told = counters.get("frames_built", 0) >= frames and counters["chunks_rendered"] >= device["chunks"]
    return counters if has_told and device["state"] == "idle" else {}


def measure(rig: Rig, kind: str, count: int, cycles_device: str, frames: int) -> tuple[Cost, Cost]:
    """Of Sheaf and of Cycles. `frames` counts this one among those that the worker has rendered."""
    blend = rig.folder / f"{kind}-{count}.blend"
    run_in_blender("primitives.py", kind, count, blend, cycles_device)
    start = time.monotonic()
    job = json.loads(rig.run("submit", blend, "--engine", "sheaf", "--json", "-o", blend.with_suffix(".png")))
    seconds = time.monotonic() - start - job["compile_s"]
    wait_until(lambda: idle_counters(rig, frames), pause=0.1)
    counters = idle_counters(rig, frames)
    return (Cost(seconds, sum(counters[f"memory_{use}"] for use in SCENE_MEMORY)),
            Cost(**json.loads(blend.with_suffix(".json").read_text())))


def rows(kind: str, options: argparse.Namespace) -> Rows:
    count = round(SIZES[kind][0] * options.scale)
    with Rig() as rig:
        rig.start_coordinator()
        rig.start_workers(options.device, [None])
        (tiny, cycles_tiny), (tenth, _), (whole, cycles) = (
            measure(rig, kind, amount, "CPU" if options.device == "cpu" else "CUDA", number)
            for number, amount in enumerate((TINY, count // 10, count), 1))
    name = f"{count:,} {SIZES[kind][1]}"
    ours, theirs = whole.bytes - tiny.bytes, cycles.bytes - cycles_tiny.bytes
    slower, larger = whole.seconds / tenth.seconds, ours / (tenth.bytes - tiny.bytes)
    yield Row(f"{name}: loading", f"{whole.seconds:.1f} s; Cycles {cycles.seconds:.1f} s", "under 20 s",
              whole.seconds < 20)
    yield Row(f"{name}: device memory", f"{ours / 1e6:.0f} MB; Cycles {theirs / 1e6:.0f} MB",
              "at most 1.5 times Cycles'", ours <= 1.5 * theirs)
    yield Row(f"{name}: against a tenth", f"{slower:.1f} times the time; {larger:.1f} times the memory",
              "at most 12 times", max(slower, larger) <= 12)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", nargs="?", choices=SIZES)
    parser.add_argument("--device", default="gpu", choices=("gpu", "cpu"))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the voxels and the strands")
    options = parser.parse_args()
    report(row for kind in ([options.kind] if options.kind else SIZES) for row in rows(kind, options))


if __name__ == "__main__":
    main()
