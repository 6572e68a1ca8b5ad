#!/usr/bin/python3 -S
"""Answers a worker as python/sheaf/blender's `offer` and `serve` do. support/stand_in.py installs it.

Its .blend is Python, which runs for each request with `request` and this module's names at hand. A pixel is
its frame's number, its row, whether it was composited, and 1.
"""

import json
import os
import socket
import struct
import sys
import time
from pathlib import Path

LIB = Path(__file__).parent / "lib"
warnings = []


def send(what, files=(), **fields):
    listed = [{"name": name, "size": len(data)} for name, data in files]
    channel.write(json.dumps({"type": what, "files": listed, **fields}).encode() + b"\n")
    for _, data in files:
        channel.write(data)
    channel.flush()


def tell(**facts):
    """Into the job's log."""
    warnings.extend("told " + json.dumps({name: value}) for name, value in facts.items())


def hold(gate):
    """Until the test opens the gate. Blender's own folder is one that the sandbox shows."""
    send("progress", fraction=0.5, activity="held")
    while not (LIB / gate).exists():
        time.sleep(0.02)


def answer(request, bands, width, height):
    top, bottom = request.get("rows") or (0, height)
    film = b"".join(struct.pack("4f", request["frame"], row + y, bool(bands), 1) * 8
                    for row in range(top, bottom, 8) for _ in range(0, width, 8) for y in range(8))
    if bands:
        assert sorted(row for band in bands for row in range(*json.loads(band), 8)) == [*range(0, height, 8)]
    if request.get("rows") and request["needs_finishing"]:
        return [("film", film), ("layers.exr", json.dumps(request["rows"]).encode())]
    return [("film", film)]


def serve():
    opened = None
    for line in iter(channel.readline, b""):
        request = json.loads(line)
        received = [channel.read(file["size"]) for file in request["files"]]
        opened = opened or request
        job = Path(opened["folder"])
        send("progress", fraction=0, activity="")
        files = [] if request is opened else answer(request, received,
                                                    *map(int, opened["settings"]["size"].split("x")))
        exec((job / opened["project"]["blend"]).read_text(), {**globals(), **locals()})
        send("done", files, warnings=warnings)
        warnings.clear()


command = sys.argv[sys.argv.index("--") + 1:]
if command[0] == "serve":
    channel = socket.socket(fileno=int(command[1])).makefile("rwb")
    serve()
elif command[1:2] == ["warm"]:
    (Path(os.environ["HOME"]) / "kernel").write_text("built for " + command[2])
else:
    print("SHEAF_OFFER", (LIB / "offer.json").read_text())
