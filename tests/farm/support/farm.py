"""Drives the real binary: one-off commands, and farms on loopback that end with their test.

    def test_two_workers(farm, tmp_path):
        farm.start_coordinator()
        farm.start_worker()
        job = farm.submit(scene, "--size", "32x32")
        assert farm.fetch(job).shape == (32, 32, 4)

Nothing here reads or writes the user's own folders, and every process is ended by its id.
"""

import itertools
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("BUILD", "build")
BINARY = BUILD / "sheaf"
SCENES = ROOT.parent / "shared" / "scenes"

# Only a test that has already failed waits this long. It covers a first compile on a busy machine.
PATIENCE = int(os.environ.get("TEST_PATIENCE", 300))

SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "verify_asan_link_order=0",  # a preloaded shim comes before the sanitizer's library
    "LSAN_OPTIONS": f"suppressions={ROOT}/tests/lsan.supp:print_suppressions=0",
    "TSAN_OPTIONS": f"suppressions={ROOT}/tests/tsan.supp:atexit_sleep_ms=0",  # else a second a command
    "UBSAN_OPTIONS": "print_stacktrace=1",
}

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}

needs_scenes = pytest.mark.skipif(not SCENES.is_dir(), reason="needs the scenes in ../shared/scenes")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def needs_tools(*names):
    missing = [name for name in names if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason="needs " + ", ".join(missing))


def preload(shim, **variables):
    """The environment that loads tests/farm/shims/<shim>.c into a process."""
    return {"LD_PRELOAD": str(BUILD / "tests/farm/shims" / f"{shim}.so"), **variables}


def read_image(path):
    """Every channel as floats, indexed by row, column and channel. Alpha is left as the file has it."""
    as_stored = oiio.ImageSpec()
    as_stored["oiio:UnassociatedAlpha"] = 1
    file = oiio.ImageInput.open(str(path), as_stored)
    assert file, oiio.geterror()
    pixels = file.read_image("float")
    assert pixels is not None, file.geterror()
    file.close()
    return pixels


def assert_same_pixels(actual, expected):
    """Bit for bit."""
    assert actual.shape == expected.shape
    differing = (actual.view(np.uint32) != expected.view(np.uint32)).any(axis=-1)
    assert not differing.any(), f"{differing.sum()} pixels differ, from {np.argwhere(differing)[0]} on"


def wait_until(condition, timeout=PATIENCE, describe=lambda: ""):
    """The first true value that condition() gives."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {timeout} s. {describe()}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def free_port():
    """Below the range of outgoing connections, so that it stays free while its server restarts."""
    while True:
        port = random.SystemRandom().randrange(12000, 32000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


class Process(subprocess.Popen):
    """A command in the background. `log` is what it has written to standard error, `output` the rest."""

    def __init__(self, command, name, folder, environment):
        self.name = name
        self.log_path = folder / f"{name}.log"
        self.output_path = folder / f"{name}.out"
        with open(self.output_path, "w") as output, open(self.log_path, "w") as log:
            super().__init__(command, stdin=subprocess.DEVNULL, stdout=output, stderr=log, cwd=folder,
                             env=environment)

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    @property
    def output(self):
        return self.output_path.read_text(errors="replace")

    def check_running(self):
        assert self.poll() is None, f"{self.name} ended with status {self.returncode}:\n{self.log}"

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log or self.check_running())

    def stop(self, how=signal.SIGTERM):
        """Sends the signal and gives the exit status."""
        self.send_signal(how)
        return self.wait(PATIENCE)

    def crash(self):
        self.stop(signal.SIGKILL)


class Sheaf:
    """The command line of a user whose home is `folder`, which is also where commands run."""

    def __init__(self, folder, shared_cache):
        self.folder = folder
        self.shared_cache = shared_cache
        self.processes = []
        self.prefix = ()  # a wrapping command, for calls that name none
        self._numbers = itertools.count(1)
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith("XDG_") and name not in ("SHEAF_FARM", "NOTIFY_SOCKET")}
        self.environment.update(HOME=str(folder), XDG_STATE_HOME=str(folder / "state"),
                                XDG_CACHE_HOME=str(folder / "cache"))
        self.environment.setdefault("POCL_CACHE_DIR", str(shared_cache / "pocl"))
        for name, options in SANITIZER_OPTIONS.items():
            self.environment[name] = f"{options}:{os.environ.get(name, '')}"
        self.make_cache("cache/sheaf")

    def unique(self, prefix):
        return f"{prefix}{next(self._numbers)}"

    def make_cache(self, name):
        """A worker's cache folder with no assets, and the programs that all tests share."""
        cache = self.folder / name
        if not cache.exists():
            cache.mkdir(parents=True)
            (cache / "programs").symlink_to(self.shared_cache / "programs")
        return cache

    def run(self, *arguments, status=0, env=None, prefix=(), timeout=PATIENCE, input=""):
        """Runs to the end and checks the exit status, unless that is None."""
        command = [str(word) for word in (*(prefix or self.prefix), BINARY, *arguments)]
        result = subprocess.run(command, input=input, capture_output=True, text=True, cwd=self.folder,
                                env={**self.environment, **(env or {})}, timeout=timeout)
        assert status in (None, result.returncode), \
            f"{' '.join(command)} ended with status {result.returncode}:\n{result.stderr}"
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def start(self, *arguments, env=None, prefix=()):
        command = [str(word) for word in (*(prefix or self.prefix), BINARY, *arguments)]
        process = Process(command, self.unique(f"{arguments[0]}-"), self.folder,
                          {**self.environment, **(env or {})})
        self.processes.append(process)
        return process

    def render(self, scene, *settings, **options):
        """The pixels of `sheaf render`."""
        output = self.folder / f"{self.unique('render')}.exr"
        self.run("render", scene, *settings, "-o", output, **options)
        return read_image(output)

    def close(self):
        """Ends what still runs, and prints every log, which pytest shows where the test failed."""
        for process in self.processes:
            process.kill()
            process.wait()
        for process in self.processes[-20:]:
            print(f"--- {process.name}: {' '.join(process.args[1:])}\n{process.log[-4000:]}")
        reports = [process.log for process in self.processes
                   if "Sanitizer:" in process.log or "runtime error:" in process.log]
        assert not reports, reports[0]


class Farm(Sheaf):
    """A coordinator's folder and address. Commands find the farm through SHEAF_FARM."""

    def __init__(self, folder, shared_cache):
        super().__init__(folder, shared_cache)
        self.directory = folder / "farm"
        self.admin_key = self.directory / "admin.key"
        self.worker_key = self.directory / "worker.key"
        self.address = f"127.0.0.1:{free_port()}"
        self.coordinator = None
        self.environment["SHEAF_FARM"] = str(self.admin_key)

    def start_coordinator(self, *arguments, http="off", wait=True, env=None, prefix=()):
        """Returns once it answers. Call it again to restart one that has ended, on the same address."""
        self.coordinator = self.start("coordinator", "--dir", self.directory, "--listen", self.address,
                                      "--http", http, *arguments, env=env, prefix=prefix)

        def answers():
            self.coordinator.check_running()
            return self.admin_key.exists() and self.worker_key.exists() and \
                self.run("status", "--json", status=None, prefix=prefix).returncode == 0

        if wait:
            wait_until(answers)
        return self.coordinator

    def start_worker(self, *arguments, name=None, cache=None, wait=True, env=None, prefix=()):
        """Returns once the coordinator lists its name. A name that was used before gets the same cache."""
        name = name or self.unique("node")
        cache = cache or self.make_cache(f"cache/{name.encode().hex()[:64]}")
        worker = self.start("worker", "--farm", self.worker_key, "--name", name, "--cache", cache,
                            "--device", "cpu", *arguments, env=env, prefix=prefix)
        worker.worker_name, worker.cache = name, cache
        if wait:
            wait_until(lambda: worker.check_running() or self.worker(name))
        return worker

    def status(self, job=None):
        return self.json("status") if job is None else self.json("status", job)

    def worker(self, name):
        """Its object in `status --json`, or None."""
        return next((worker for worker in self.status()["workers"] if worker["name"] == name), None)

    def submit(self, *arguments):
        """Gives the job's id."""
        return self.run("submit", *arguments).stdout.strip()

    def wait(self, job, status=0):
        """Gives the job's object once it has ended."""
        self.run("wait", job, status=status)
        return self.status(job)

    def wait_for(self, job, condition):
        """Gives the first object of the job's that meets the condition."""
        def met():
            state = self.status(job)
            if condition(state):
                return state
            assert state["state"] not in ("done", "failed", "cancelled"), state

        return wait_until(met)

    def fetch_frames(self, job):
        """Waits for the job, and gives the pixels of its frames in the order of their numbers."""
        folder = self.folder / self.unique("frames")
        folder.mkdir()
        self.run("wait", job)
        self.run("fetch", job, "-o", folder / "#######.exr")
        return [read_image(path) for path in sorted(folder.glob("*.exr"), key=lambda path: int(path.stem))]

    def fetch(self, job):
        """The same for a job of one frame."""
        [pixels] = self.fetch_frames(job)
        return pixels
