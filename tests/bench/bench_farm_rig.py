"""A farm on loopback for bench_farm.py, in a folder of its own. It needs nothing but the standard library."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Optional

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
SHEAF = BUILD / "sheaf"
EXAMPLE = ROOT / "examples" / "harvest.glb"
BLENDER = shutil.which(os.environ.get("SHEAF_BLENDER", "blender")) or "blender"

Json = dict[str, Any]


def words(*arguments: object) -> list[str]:
    return [str(argument) for argument in arguments]


def wait_until(condition: Callable[[], object], seconds: float = 300, pause: float = 0.01) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds} s")
        time.sleep(pause)


def run_in_blender(script: str, *arguments: object, cores: Optional[list[int]] = None) -> float:
    """Runs one of blends/ in a Blender program or a Python that has bpy (see common/blender/launch.h), and
    gives the seconds."""
    start = time.monotonic()
    subprocess.run(words(BLENDER, "-b", "-P", Path(__file__).parent / "blends" / script, "--factory-startup",
                         "--", *arguments), check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                   preexec_fn=(lambda: os.sched_setaffinity(0, cores)) if cores else None)
    return time.monotonic() - start


class Rig:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="bench-farm-", dir=os.environ.get("BENCH_DIR", BUILD)))
        self.directory = self.folder / "farm"
        self.environment = {"POCL_CACHE_DIR": str(BUILD / "test-cache" / "pocl"), **os.environ,
                            "SHEAF_FARM": str(self.directory / "admin.key"),
                            "XDG_STATE_HOME": str(self.folder), "XDG_CACHE_HOME": str(BUILD / "bench-cache")}
        self.processes: list[subprocess.Popen[str]] = []

    def __enter__(self) -> "Rig":
        return self

    def __exit__(self, *failure: object) -> None:
        for process in self.processes:
            process.kill()
            process.wait()
        shutil.rmtree(self.folder)

    def start(self, *command: object, cores: Optional[list[int]] = None,
              errors: int = subprocess.DEVNULL) -> "subprocess.Popen[str]":
        environment = dict(self.environment)
        if cores:
            environment["POCL_MAX_PTHREAD_COUNT"] = str(len(cores))
        process = subprocess.Popen(words(*command), env=environment, stdout=subprocess.PIPE, stderr=errors,
                                   preexec_fn=(lambda: os.sched_setaffinity(0, cores)) if cores else None,
                                   text=True)
        self.processes.append(process)
        return process

    def attempt(self, *arguments: object) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(words(SHEAF, *arguments), env=self.environment, capture_output=True, text=True)

    def run(self, *arguments: object) -> str:
        result = self.attempt(*arguments)
        if result.returncode:
            raise RuntimeError(result.stderr)
        return result.stdout

    def timed(self, *arguments: object) -> float:
        start = time.monotonic()
        self.run(*arguments)
        return time.monotonic() - start

    def status(self, *job: object) -> Json:
        state: Json = json.loads(self.run("status", *job, "--json"))
        return state

    def answers(self) -> bool:
        return self.attempt("status").returncode == 0

    def start_coordinator(self, cores: Optional[list[int]] = None) -> None:
        self.coordinator = self.start(SHEAF, "coordinator", "--dir", self.directory, "--http", "off",
                                      "--listen", "127.0.0.1:0", cores=cores)
        wait_until(self.answers)

    def start_workers(self, device: str, places: list[Optional[list[int]]]) -> None:
        """One on each list of cores."""
        before = len(self.status()["workers"])
        for number, cores in enumerate(places):
            self.start(SHEAF, "worker", "--farm", self.directory / "worker.key", "--device", device,
                       "--name", f"{device}-{number}", cores=cores)
        wait_until(lambda: len(self.status()["workers"]) == before + len(places))

    def start_load(self, *options: object, cores: Optional[list[int]] = None) -> "subprocess.Popen[str]":
        """Returns once the load generator has begun to measure."""
        load = self.start(BUILD / "tests/bench/load", "--dir", self.directory, *options, cores=cores,
                          errors=subprocess.PIPE)
        assert load.stderr
        if (line := load.stderr.readline()) != "measuring\n":
            raise RuntimeError(line)
        return load

    def finish(self, *arguments: object) -> Json:
        """Submits a job, and gives its object once it is done."""
        job = self.run("submit", *arguments).strip()
        self.run("wait", job)
        return self.status(job)

    def processor_seconds(self) -> float:
        """That the coordinator has used."""
        fields = Path(f"/proc/{self.coordinator.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self) -> float:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.coordinator.pid}/status").read_text())
        assert found
        return int(found[1]) * 1024 / 1e6


def output_of(process: "subprocess.Popen[str]") -> Json:
    text, errors = process.communicate()
    if process.returncode:
        raise RuntimeError(errors or f"{process.args!r} failed")
    result: Json = json.loads(text)
    return result
