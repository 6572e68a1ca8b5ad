"""Measures the renderer against Cycles, for docs/performance.md. It exits with 1 on a miss.

    bench.py                    every table, on the GPU or else the CPU
    bench.py score stages       just these

It needs the scenes, and the references with their compare.py, in the folder that --shared names.
"""

import argparse
import functools
import json
import os
import runpy
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from bench_farm_rig import BUILD, EXAMPLE, ROOT, Json, Rig, output_of, run_in_blender, words

EXACT = ("--bounces", 8, "--clamp", 0, "--filter", "box")

# Cycles 5.2.3 on an H100 at 1,024 samples: the seconds of the better of OptiX and CUDA, and its noise.
CYCLES_ON_H100 = {
    "staircase": (22.61, 0.000984),
    "dining-room": (13.23, 0.001942),
    "living-room": (13.16, 0.006780),
    "classroom": (14.12, 0.012912),
    "toy-car": (7.46, 0.000425),
}

# The same at 256 samples, for files that use Blender's own features, and the score to reach.
BLENDS_ON_H100 = {
    "hard-surface-landscape": (1.38, 0.001164, 3),
    "maze": (1.61, 0.0000718, 3),
    "pipes": (5.27, 0.01547, 2),
    "hair": (4.32, 0.0000709, 2),
}

Pixels = NDArray[np.float64]
Table = Iterator[tuple[object, ...]]


@functools.cache
def newest_bpy() -> str:
    """A Python that has Blender 5.2, installed under build/ at the first call."""
    return subprocess.check_output(ROOT / ".ci/install-bpy", text=True).strip().split(":")[-1]


class Bench:
    """A coordinator and one worker, and the scenes at the size and samples for that device."""

    def __init__(self, rig: Rig, shared: Path, device: Json) -> None:
        self.rig, self.shared, self.device = rig, shared, device
        self.on_gpu = device["type"] == "gpu"
        self.shrink, self.samples = (1, 1024) if self.on_gpu else (6, 64)
        self.scenes: Json = json.loads((shared / "bench/scenes.json").read_text())
        self.compare = runpy.run_path(str(shared / "bench/compare.py"))
        self.missed = False
        rig.start_coordinator()
        rig.start_workers(str(device["index"]), [None])

    def judged(self, text: str, met: bool) -> str:
        self.missed |= not met
        return text if met else f"{text} (missed)"

    def settings(self, name: str, shrink: int, samples: int, map_option: str = "--env") -> list[str]:
        scene, folder = self.scenes[name], self.shared / "scenes"
        width, height = (side // shrink for side in scene["size"])
        sky = ("--env", scene["env"]) if "," in scene["env"] else (map_option, folder / scene["env"])
        return words(folder / scene["file"], *sky, "--env-strength", scene.get("env_strength", 1), *EXACT,
                     "--size", f"{width}x{height}", "--samples", samples)

    def render(self, *settings: object) -> tuple[float, Pixels]:
        """The seconds of sampling through the farm, and the pixels."""
        job = self.rig.finish(*settings)
        path = self.rig.folder / f"{job['id']}.exr"  # OpenImageIO would not read one name afresh
        self.rig.run("fetch", job["id"], "-o", path)
        return job["sampling_s"], self.compare["read"](str(path))

    def render_twice(self, *settings: object) -> tuple[float, Pixels, Pixels]:
        """With seeds 1 and 2, and the better time."""
        (first, one), (second, other) = (self.render(*settings, "--seed", seed) for seed in (1, 2))
        return min(first, second), one, other

    def bare(self, name: str, samples: int, *options: object) -> Json:
        return output_of(self.rig.start(BUILD / "tests/bench/bare_loop",
                                        *self.settings(name, self.shrink, samples, "--map"), "--device",
                                        self.device["index"], *options, errors=subprocess.PIPE))

    def cycles(self, name: str) -> tuple[float, float]:
        """Its seconds and noise: recorded for an H100, unknown for another card, measured on a CPU."""
        if self.on_gpu:
            seconds, noise = CYCLES_ON_H100.get(name, (np.nan, np.nan))
            return seconds if "H100" in self.device["name"] else np.nan, noise
        log = subprocess.check_output(words(
            newest_bpy(), self.shared / "bench/cycles_render.py", "--", name,
            "--shrink", self.shrink, "--samples", self.samples, "--out", self.rig.folder), text=True)
        report = json.loads(next(line for line in log.splitlines() if line.startswith("{")))
        pictures = (self.compare["read"](str(self.rig.folder / f"{name}-{seed}.exr")) for seed in (1, 2))
        return min(report["sampling_s"]), self.compare["noise"](*pictures)


def match(bench: Bench) -> Table:
    yield "Reference", "Brightness", "Median region error", "90th percentile"
    for reference in sorted((bench.shared / "bench/reference").glob("*.exr")):
        name, clay, _ = reference.stem.partition("-clay")
        _, pixels = bench.render(*bench.settings(name, 8, 512), *["--clay"] * bool(clay))
        brightness, median, worst = bench.compare["match"](pixels,
                                                           bench.compare["read"](str(reference))).values()
        # Toy-car's cloth has glTF's sheen, which is brighter than Cycles'.
        low, high, limit = ((0.98, 1.02, 0.02) if clay else (0.8, 1.3, 0.1) if name == "toy-car"
                            else (0.95, 1.05, 0.03))
        yield (reference.stem, bench.judged(f"{brightness:.3f}", low <= brightness <= high),
               bench.judged(f"{median:.3f}", median < limit),
               bench.judged(f"{worst:.3f}", worst < 0.05 or not clay))


def score(bench: Bench) -> Table:
    yield ("Scene", "Cycles, s", "Sheaf, s", "Ratio", "Cycles' noise", "Sheaf's noise", "Score",
           "Of the bare loop")
    least, least_mean = (4, 7) if bench.on_gpu else (0.5, 1)
    scores = []
    for name in bench.scenes:
        their_seconds, their_noise = bench.cycles(name)
        bench.render(*bench.settings(name, 8, 1))
        seconds, *pictures = bench.render_twice(*bench.settings(name, bench.shrink, bench.samples))
        noise = bench.compare["noise"](*pictures)
        scores.append(their_seconds * their_noise / (seconds * noise))
        share = bench.bare(name, bench.samples)["sampling_s"] / seconds if bench.on_gpu else None
        yield (name, f"{their_seconds:.2f}", f"{seconds:.2f}", f"{their_seconds / seconds:.1f}",
               f"{their_noise:.3g}",
               f"{noise:.3g}", bench.judged(f"{scores[-1]:.1f}", not scores[-1] < least),
               bench.judged(f"{share:.0%}", share >= 0.95) if share else "")
    mean = statistics.geometric_mean(scores)
    yield "Geometric mean", *[""] * 5, bench.judged(f"{mean:.1f}", not mean < least_mean), ""


def blends(bench: Bench) -> Table:
    """Each file has its own bounces, clamps and filter. The build is of what earlier rows did not need."""
    yield "File", "Cycles, s", "Sheaf, s", "Cycles' noise", "Sheaf's noise", "Score", "Kernel build, s"
    if "H100" not in bench.device["name"] or "SHEAF_BLENDER" not in os.environ:
        yield "not measured: it needs an H100 and SHEAF_BLENDER", *[""] * 6
        return
    scores = []
    for name, (their_seconds, their_noise, least) in BLENDS_ON_H100.items():
        blend = bench.rig.folder / f"{name}.blend"
        run_in_blender("plain.py", bench.shared / "blends/files" / blend.name, blend)
        settings = blend, "--engine", "sheaf", "--size", "1280x720", "--samples"
        build = bench.rig.finish(*settings, 1)["compile_s"]
        seconds, *pictures = bench.render_twice(*settings, 256)
        noise = bench.compare["noise"](*pictures)
        scores.append(their_seconds * their_noise / (seconds * noise))
        yield (name, f"{their_seconds:.2f}", f"{seconds:.2f}", f"{their_noise:.3g}", f"{noise:.3g}",
               bench.judged(f"{scores[-1]:.1f}", scores[-1] >= least),
               bench.judged(f"{build:.0f}", build <= 30))
    mean = statistics.geometric_mean(scores)
    yield "Geometric mean", *[""] * 4, bench.judged(f"{mean:.1f}", mean >= 4), ""


def stages(bench: Bench) -> Table:
    """In milliseconds, at an eighth of the samples."""
    names = "generate", "intersect", "sort", "shade", "shadow", "accumulate"
    yield "Scene", *(name.title() for name in names), "Split, in all", "Megakernel", "Million rays a second"
    for name in bench.scenes:
        split, whole = (bench.bare(name, bench.samples // 8, option) for option in ("--profile",
                                                                                    "--megakernel"))
        seconds = [split["stages"].get(stage, 0) for stage in names]
        seconds += split["sampling_s"], whole["sampling_s"]
        rate = split["rays"] / split["sampling_s"] / 1e6
        yield name, *(f"{1e3 * each:.0f}" for each in seconds), f"{rate:.4g}"


def threshold(bench: Bench) -> Table:
    """Toy-car, with a threshold whose square is half the worst region's noise."""
    def measure(*options: object) -> tuple[float, float]:
        seconds, *pictures = bench.render_twice(*bench.settings("toy-car", bench.shrink, 1024), *options)
        one, other = pictures
        variance = (one - other) ** 2 / 2 / (((one + other) / 2) ** 2 + 0.01)
        return seconds, bench.compare["regions"](variance).mean(axis=2).max()

    yield "`--noise-threshold`", "Seconds", "Noise of the worst region"
    seconds, worst = measure()
    yield "none", f"{seconds:.2f}", f"{worst:.3g}"
    limit = round((worst / 2) ** 0.5, 3)
    fewer, now_worst = measure("--noise-threshold", limit)
    yield (limit, bench.judged(f"{fewer:.2f}", fewer <= seconds / 2),
           bench.judged(f"{now_worst:.3g}", now_worst < 1.05 * worst))


def denoise(bench: Bench) -> Table:
    """Staircase as it renders by default. The product of the differences from two deep renders is the squared
    error against a converged one, since their own noise is independent and cancels."""
    def render(samples: int, seed: int, *options: object) -> Pixels:
        return bench.render(bench.shared / "scenes/staircase.glb", "--env", "0,0,0", "--size",
                            f"{720 // bench.shrink}x{1280 // bench.shrink}", "--samples", samples,
                            "--seed", seed, *options)[1]

    def errors(pixels: Pixels) -> list[float]:
        shown = [np.clip(each, 0, 1) ** (1 / 2.2) for each in (pixels, one, other)]
        squares = (pixels - one) * (pixels - other)
        return [(squares / (((one + other) / 2) ** 2 + 0.01)).mean(),
                ((shown[0] - shown[1]) * (shown[0] - shown[2])).mean(), squares.mean()]

    yield "Staircase's squared error", "Relative", "As displayed", "Linear"
    if not bench.rig.status()["workers"][0]["can_denoise"]:
        yield "not measured: set SHEAF_DENOISER", "", "", ""
        return
    one, other = (render(2048 if bench.on_gpu else 256, seed) for seed in (1, 2))
    raw, denoised = errors(render(256, 3)), errors(render(32, 4, "--denoise"))
    yield "256 samples", *(f"{error:.3g}" for error in raw)
    yield ("32 samples, denoised", bench.judged(f"{denoised[0]:.3g}", denoised[0] < raw[0]),
           *(f"{error:.3g}" for error in denoised[1:]))


def first_build(bench: Bench) -> Table:
    """On two cores, with no cache of any kind."""
    with Rig() as rig:
        rig.environment.update(POCL_CACHE_DIR=str(rig.folder / "pocl"),
                               XDG_CACHE_HOME=str(rig.folder / "cache"))
        job = output_of(rig.start(BUILD / "sheaf", "render", EXAMPLE, "--size", "8x8", "--device", "cpu",
                                  "--json",
                                  "-o", rig.folder / "frame.exr", cores=sorted(os.sched_getaffinity(0))[:2]))
    yield "Measure", "Seconds"
    yield "First kernel build on PoCL", bench.judged(f"{job['compile_s']:.0f}", job["compile_s"] < 30)


TABLES: dict[str, Callable[[Bench], Table]] = {
    "match": match, "score": score, "blends": blends, "stages": stages, "threshold": threshold,
    "denoise": denoise, "first-build": first_build}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", choices=[[], *TABLES], metavar="|".join(TABLES))
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    options = parser.parse_args()
    if not (options.shared / "bench/scenes.json").exists():
        parser.error(f"{options.shared} does not hold the benchmark's scenes and references")
    with Rig() as rig:
        devices = json.loads(rig.run("devices", "--json"))
        device = next((each for each in devices if each["type"] == "gpu"), devices[0])
        bench = Bench(rig, options.shared.resolve(), device)
        print(device["name"])
        for name in options.tables or TABLES:
            print()
            for number, row in enumerate(TABLES[name](bench)):
                print("|", " | ".join(words(*row)), "|", flush=True)
                if number == 0:
                    print("|---" * len(row) + "|")
    others = [] if options.tables else ["large_scenes.py", "bench_import.py"]
    others += ["bench_latency.py"] * (not options.tables and bench.on_gpu)
    others += ["bench_export.py", "bench_blender.py"] * (not options.tables and "SHEAF_BLENDER" in os.environ)
    statuses = [subprocess.call([sys.executable, Path(__file__).with_name(script)]) for script in others]
    sys.exit(bench.missed or any(statuses))


if __name__ == "__main__":
    main()
