"""How far a render has come, from the line of status that Blender keeps up to date."""

import contextlib
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import bpy

Report = Callable[[float, str], None]

INTERVAL = 0.1  # seconds: a small render changes its status fifty times in less
SAMPLES = re.compile(r"(?:Sample|Rendering) (\d+) ?/ ?(\d+)")  # Cycles' words, and EEVEE's
TILES = re.compile(r"Rendered (\d+)/(\d+) Tiles")
STATISTICS = re.compile(r"\s*(Fra|Mem|Time|Remaining):")


class Progress:
    def __init__(self, report: Report, layer_count: int) -> None:
        self.report, self.layer_count = report, layer_count
        self.layers_begun: set[str] = set()
        self.fraction, self.reported_at = 0.0, -INTERVAL

    def begin_layer(self, name: str) -> None:
        self.layers_begun.add(name)

    def read_status(self, status: str) -> None:
        before = self.fraction
        if samples := SAMPLES.search(status):
            done = int(samples[1]) / max(int(samples[2]), 1)
            if tiles := TILES.search(status):
                done = min((int(tiles[1]) + done % 1) / int(tiles[2]), 1)
            self.fraction = min(max(before, (len(self.layers_begun) - 1 + done) / self.layer_count), 1)
        if time.monotonic() - self.reported_at >= INTERVAL or before < self.fraction == 1:
            self.reported_at = time.monotonic()
            words = [part.strip() for part in status.split("|") if not STATISTICS.match(part)]
            self.report(self.fraction, " | ".join(words))


@contextlib.contextmanager
def handling(handlers: list[Any], handler: Callable[..., None]) -> Iterator[None]:
    handlers.append(handler)
    try:
        yield
    finally:
        handlers.remove(handler)


@contextlib.contextmanager
def following_output(progress: Progress) -> Iterator[None]:
    """Blender 3 prints its status and then calls its handlers without it. So what it prints goes through a
    file, from which each call passes it on."""
    with tempfile.NamedTemporaryFile() as file, open(file.name, "rb") as reader, \
            open(os.dup(sys.stdout.fileno()), "wb", buffering=0) as output:
        def pass_on(*_: Any) -> None:
            printed = reader.read()
            output.write(printed)
            if lines := printed.decode(errors="replace").strip().splitlines():
                progress.read_status(lines[-1])

        os.dup2(file.fileno(), sys.stdout.fileno())
        try:
            with handling(bpy.app.handlers.render_stats, pass_on):
                yield
        finally:
            os.dup2(output.fileno(), sys.stdout.fileno())
            output.write(reader.read())


def following(progress: Progress) -> contextlib.AbstractContextManager[None]:
    if bpy.app.version < (4, 0):
        return following_output(progress)
    return handling(bpy.app.handlers.render_stats, lambda status, *_: progress.read_status(status))
