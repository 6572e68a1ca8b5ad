"""Measures Cycles on the farm against Blender by itself, on the CPU. It exits with 1 on a miss.

    bench_blender.py                  both rows, in about three minutes
    bench_blender.py still --denoise  just one, with the denoiser
    bench_blender.py --frames 4 --seconds 2 --workers 2 --still-size 480x270      a short trial

The farm's time is that of a whole `sheaf submit -o`, until its last PNG is written. Its workers have joined,
but no Blender is running. The scene is that of blends/spheres.py, with as many samples as take the time that
is asked for. Neither side denoises without --denoise, since a still's denoiser runs on one worker's cores.

animation   One worker with all the cores, against the whole of a `blender -b -a` with the same cores.
still       Each worker has cores of its own. Efficiency is the time of one Blender on one worker's cores,
            over the workers' count times the farm's time. Cores are slower when their neighbours are busy,
            so that Blender is timed on every worker's cores at once. It would take minutes, so its time is
            the sum of two parts. One is a whole `blender -b -a` of the full frame at one sample, which
            counts the start, the load, the denoiser and the PNG once. The other is the rest of the samples,
            which are timed on a smaller frame of the same view and multiplied by the ratio of the pixels.
            The still has a depth pass, so Blender must finish it from its bands, as it must a denoised one.

Rows without a target tell where the farm's time went. The end of the rendering and the start of the finishing
are seen only to a quarter of a second.

SHEAF_BLENDER names the Blender, as for `sheaf`. Farms are made in build/, or in BENCH_DIR.
"""

import argparse
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, NamedTuple

from bench_farm import CORES
from bench_farm_rig import BLENDER, SHEAF, Json, Rig, output_of, run_in_blender, wait_until
from bench_table import Row, Rows, report

Options = argparse.Namespace
Places = list[list[int]]

POLL_SECONDS = 0.25  # Each look starts a process, which takes the workers' cores for a moment.
TRIAL_SAMPLES = 32
SHRINK = 6  # A 36th of the pixels takes a Blender under a quarter of the time that eight need for them all.


class Scene(NamedTuple):
    rig: Rig
    size: str
    frames: int
    features: list[str]

    def save(self, samples: int) -> str:
        blend = str(self.rig.folder / f"spheres-{samples}.blend")
        run_in_blender("spheres.py", "make", blend, self.size, samples, self.frames, *self.features)
        return blend

    def pixels(self, shrink: int) -> int:
        width, height = map(int, self.size.split("x"))
        return (width // shrink) * (height // shrink)

    def render_seconds(self, blend: str, cores: list[int]) -> float:
        folder = self.rig.folder / f"alone-{cores[0]}"
        return run_in_blender("spheres.py", "render", blend, len(cores), folder, cores=cores)

    def sampling_seconds(self, blend: str, cores: list[int], shrink: int) -> float:
        """That all samples but the first would take in the full frame."""
        out = self.rig.folder / f"seconds-{cores[0]}.txt"
        run_in_blender("spheres.py", "sample", blend, len(cores), shrink, out, cores=cores)
        return float(out.read_text()) * self.pixels(1) / self.pixels(shrink)

    def samples_for(self, seconds: float, places: Places, shrink: int) -> int:
        """As many as take so long in one frame, on one of the places."""
        blend = self.save(TRIAL_SAMPLES)
        trial = at_once(lambda cores: self.sampling_seconds(blend, cores, shrink), places)
        return max(round(seconds / trial * (TRIAL_SAMPLES - 1)), 2)


def at_once(seconds_on: Callable[[list[int]], float], places: Places) -> float:
    """The time at the mean of the places' speeds."""
    with ThreadPoolExecutor(len(places)) as threads:
        return statistics.harmonic_mean(list(threads.map(seconds_on, places)))


class FarmRun(NamedTuple):
    """Its moments are Unix times."""
    began: float
    rendered: float
    stitched: float
    written: float
    job: Json
    devices: list[Json]

    @property
    def seconds(self) -> float:
        return self.written - self.began


def start_farm(rig: Rig, places: Places) -> None:
    rig.start_coordinator()
    for number, cores in enumerate(places):
        rig.start(SHEAF, "worker", "--farm", rig.directory / "worker.key", "--device", "cpu",
                  "--blender", BLENDER, "--name", f"cycles-{number}", cores=cores)
    wait_until(lambda: len(rig.status()["workers"]) == len(places))


def devices_of(farm: Json) -> list[Json]:
    return [worker["devices"][0] for worker in farm["workers"]]


def has_ended(process: "subprocess.Popen[str]", seconds: float) -> bool:
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True


def on_farm(rig: Rig, blend: str, places: Places) -> FarmRun:
    start_farm(rig, places)
    began = rendered = stitched = time.time()
    submit = rig.start(SHEAF, "submit", blend, "--engine", "cycles", "--frames", "all", "--json",
                       "-o", rig.folder / "frames/####.png", errors=subprocess.PIPE)
    while not has_ended(submit, POLL_SECONDS):
        farm, now = rig.status(), time.time()
        if any(device["leases"] for device in devices_of(farm)):
            rendered = stitched = now
        elif not farm["farm"]["leases"] and farm["farm"]["jobs_unfinished"]:
            stitched = now
    written = time.time()
    job = output_of(submit)
    # A worker's counters come with its next report.
    wait_until(lambda: all(device["counters"]["chunks_rendered"] >= device["chunks"]
                           for device in devices_of(rig.status())), pause=POLL_SECONDS)
    return FarmRun(began, rendered, stitched, written, job, devices_of(rig.status()))


def breakdown(run: FarmRun) -> Rows:
    job = run.job
    loaded = job["submitted"] + job["load_s"]
    moments = run.began, job["submitted"], loaded, run.rendered, run.stitched, job["ended"], run.written
    yield Row("Seconds of the client's Blender; the slowest worker's start; rendering; stitching; finishing; "
              "fetching", "; ".join(f"{end - start:.1f}" for start, end in zip(moments, moments[1:])))
    yield Row("Each worker's leases, and its idle seconds during the rendering",
              "; ".join(f"{device['chunks']}, {run.rendered - loaded - device['counters']['busy_s']:.1f}"
                        for device in run.devices))


def described(scene: Scene, samples: int) -> str:
    return f"{scene.size} at {samples} samples, {'' if 'denoise' in scene.features else 'not '}denoised,"


def animation(options: Options) -> Rows:
    with Rig() as rig:
        scene = Scene(rig, options.frame_size, options.frames, ["denoise"] * options.denoise)
        samples = scene.samples_for(options.frame_seconds, [CORES], shrink=1)
        blend = scene.save(samples)
        alone = scene.render_seconds(blend, CORES)
        run = on_farm(rig, blend, [CORES])
    yield Row(f"{scene.frames} frames of {described(scene, samples)} on one worker, against `blender -b -a`",
              f"{run.seconds / alone:.2f} times: {run.seconds:.1f} s against {alone:.1f} s",
              "at most 1.1 times", run.seconds <= 1.1 * alone)
    yield from breakdown(run)


def still(options: Options) -> Rows:
    share = len(CORES) // options.workers
    if not share:
        yield Row("still", f"skipped: needs {options.workers} cores")
        return
    places = [CORES[number * share:(number + 1) * share] for number in range(options.workers)]
    with Rig() as rig:
        scene = Scene(rig, options.still_size, 1, ["depth"] + ["denoise"] * options.denoise)
        samples = scene.samples_for(options.seconds * options.workers, places, SHRINK)
        blend, rough = scene.save(samples), scene.save(1)
        fixed = at_once(lambda cores: scene.render_seconds(rough, cores), places)
        sampling = at_once(lambda cores: scene.sampling_seconds(blend, cores, SHRINK), places)
        yield Row("Seconds of one Blender for the still: at one sample; for the other samples",
                  f"{fixed:.1f}; {sampling:.1f}")
        run = on_farm(rig, blend, places)
    efficiency = (fixed + sampling) / (options.workers * run.seconds)
    yield Row(f"A still of {described(scene, samples)} on {options.workers} workers of {share} cores, "
              "against Blender on one",
              f"{efficiency:.1%}: {run.seconds:.1f} s against {fixed + sampling:.1f} s",
              "at least 85%", efficiency >= 0.85)
    yield from breakdown(run)
    busy = sum(device["counters"]["busy_s"] for device in run.devices)
    yield Row("The workers' time in bands, against that Blender's sampling", f"{busy / sampling:.2f} times")


GROUPS: dict[str, Callable[[Options], Rows]] = {group.__name__: group for group in (animation, still)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", choices=[[], *GROUPS], metavar="|".join(GROUPS))
    parser.add_argument("--denoise", action="store_true", help="on both sides")
    parser.add_argument("--frames", type=int, default=100, help="of the animation")
    parser.add_argument("--frame-size", default="480x270")
    parser.add_argument("--frame-seconds", type=float, default=0.25, help="that a frame should sample for")
    parser.add_argument("--still-size", default="1920x1080")
    parser.add_argument("--seconds", type=float, default=60, help="that each worker should sample the still")
    parser.add_argument("--workers", type=int, default=8, help="for the still")
    options = parser.parse_args()
    report(row for name in options.groups or GROUPS for row in GROUPS[name](options))


if __name__ == "__main__":
    main()
