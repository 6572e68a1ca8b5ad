"""Measures Cycles on the farm against Blender by itself, on the CPU. It exits with 1 on a miss.

    bench_blender.py                          both rows
    bench_blender.py still --workers 4        just one, on fewer cores
    bench_blender.py --frames 4 --seconds 2 --workers 2     a short trial

SHEAF_BLENDER names the Blender, as for `sheaf`. Farms are made in build/, or in BENCH_DIR. The scene is that
of blends/spheres.py. Each time is of a whole command, from its start until its last PNG is written.
"""

import argparse
from pathlib import Path
from typing import Callable, Optional

from bench_farm import CORES
from bench_farm_rig import BLENDER, SHEAF, Rig, run_in_blender, wait_until
from bench_table import Row, Rows, report

Options = argparse.Namespace

TRIAL_SAMPLES = 8, 40  # Two counts tell the time of a sample from that of starting and denoising.


def make_blend(rig: Rig, size: str, samples: int, frames: int) -> Path:
    blend = rig.folder / f"spheres-{samples}.blend"
    run_in_blender("spheres.py", "make", blend, size, samples, frames)
    return blend


def start_farm(rig: Rig, places: list[Optional[list[int]]]) -> None:
    rig.start_coordinator()
    for number, cores in enumerate(places):
        rig.start(SHEAF, "worker", "--farm", rig.directory / "worker.key", "--device", "cpu",
                  "--blender", BLENDER, "--name", f"cycles-{number}", cores=cores)
    wait_until(lambda: len(rig.status()["workers"]) == len(places))


def on_farm(rig: Rig, blend: Path) -> tuple[float, float]:
    """The seconds of the command, and those that the job spent on the farm."""
    seconds = rig.timed("submit", blend, "--engine", "cycles", "--frames", "all",
                        "-o", rig.folder / "frames/####.png")
    job = rig.status("last")
    return seconds, job["ended"] - job["submitted"]


def animation(options: Options) -> Rows:
    with Rig() as rig:
        blend = make_blend(rig, options.frame_size, options.frame_samples, options.frames)
        alone = run_in_blender("spheres.py", "render", blend, 0)
        start_farm(rig, [None])
        whole, farm = on_farm(rig, blend)
    yield Row(f"{options.frames} frames of {options.frame_size} at {options.frame_samples} samples "
              "on one worker, against `blender -b -a`",
              f"{whole / alone:.2f} times: {whole:.1f} s ({farm:.1f} s on the farm) against {alone:.1f} s",
              "at most 1.1 times", whole <= 1.1 * alone)


def still(options: Options) -> Rows:
    """Each worker has cores of its own, and Blender alone has those of one worker."""
    share = len(CORES) // options.workers
    if not share:
        yield Row("still", f"skipped: needs {options.workers} cores")
        return
    places = [CORES[number * share:(number + 1) * share] for number in range(options.workers)]
    with Rig() as rig:
        def alone(samples: int) -> tuple[Path, float]:
            blend = make_blend(rig, options.still_size, samples, 1)
            return blend, run_in_blender("spheres.py", "render", blend, share, cores=places[0])

        (_, few), (_, more) = map(alone, TRIAL_SAMPLES)
        per_sample = (more - few) / (TRIAL_SAMPLES[1] - TRIAL_SAMPLES[0])
        samples = max(round(options.seconds * options.workers / per_sample), 1)
        blend, single = alone(samples)
        start_farm(rig, list(places))
        whole, farm = on_farm(rig, blend)
    efficiency = single / (options.workers * whole)
    yield Row(f"A still of {options.still_size} at {samples} samples on {options.workers} workers of {share} "
              "cores, against Blender on one",
              f"{efficiency:.1%}: {whole:.1f} s ({farm:.1f} s on the farm) against {single:.1f} s",
              "at least 85%", efficiency >= 0.85)


GROUPS: dict[str, Callable[[Options], Rows]] = {group.__name__: group for group in (animation, still)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", choices=[[], *GROUPS], metavar="|".join(GROUPS))
    parser.add_argument("--frames", type=int, default=100, help="of the animation")
    parser.add_argument("--frame-size", default="480x270")
    parser.add_argument("--frame-samples", type=int, default=16)
    parser.add_argument("--still-size", default="960x540")
    parser.add_argument("--seconds", type=float, default=60, help="that the still should take on the farm")
    parser.add_argument("--workers", type=int, default=8, help="for the still")
    options = parser.parse_args()
    report(row for name in options.groups or GROUPS for row in GROUPS[name](options))


if __name__ == "__main__":
    main()
