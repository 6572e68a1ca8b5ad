"""Talks to python/sheaf/blender/serve.py as a worker does, with no sandbox and no farm."""

import json
import os
import socket
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from support.farm import PATIENCE

MAIN = Path(__file__).parents[3] / "python/sheaf/blender/main.py"
AOV_COMPONENTS = {"albedo": 3, "normal": 3, "depth": 1}
# Those that serve.py reads though they are not given.
DEFAULTS = {"region": "", "turntable": 0, "elevation": 20, "fstop": 0, "focus": 0, "clay": False,
            "ground": False}


def command(blender, script, *arguments):
    return [blender, "-b", "-P", script, "--factory-startup", "--disable-autoexec", "-noaudio", "--",
            *map(str, arguments)]


def environment(home):
    return {**os.environ, "HOME": str(home), "TMPDIR": str(home), "PYTHONDONTWRITEBYTECODE": "1"}


def read_channels(path):
    """An EXR's channels by name, from all its parts, and its attributes."""
    file = oiio.ImageInput.open(str(path))
    assert file, oiio.geterror()
    channels, attributes, part = {}, {}, 0
    while file.seek_subimage(part, 0):
        spec, pixels = file.spec(), file.read_image(part, 0, 0, 10000, "float")
        channels.update({name: pixels[..., index] for index, name in enumerate(spec.channelnames)})
        attributes.update({attribute.name: attribute.value for attribute in spec.extra_attribs})
        part += 1
    file.close()
    return channels, attributes


class Refused(Exception):
    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


class Answer:
    def __init__(self, done, files, progress):
        self.camera, self.warnings = done.get("camera"), done["warnings"]
        self.files, self.progress, self.pixels = files, progress, None


class Served:
    """Each keyword is an option that the user gave. `size` is the job's, given or not."""

    def __init__(self, blender, blend, size, aovs=(), engine="cycles", device="CPU", env_map=None, **options):
        options = {name.replace("_", "-"): value for name, value in options.items()}
        self.aovs, self.temporary = list(aovs), tempfile.TemporaryDirectory()
        self.scratch = Path(self.temporary.name)
        self.region = [int(part) for part in options.get("region", f"0,0,{size[0]},{size[1]}").split(",")]
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.settimeout(PATIENCE)
            self.process = subprocess.Popen(command(blender, MAIN, "serve", theirs.fileno()),
                                            pass_fds=[theirs.fileno()], env=environment(self.scratch))
            self.stream = ours.makefile("rwb")
        places = sorted(path.name for path in blend.parent.iterdir() if path.is_file())
        project = {"blend": blend.name, "scene": None, "view_layer": None, "given": list(options),
                   "files": places, "paths": []}
        self.opening = ({"type": "open", "folder": str(blend.parent), "project": project, "scripts": False,
                         "scratch": str(self.scratch), "engine": engine, "device": device, "threads": 0,
                         "settings": {**DEFAULTS, "size": f"{size[0]}x{size[1]}", **options},
                         "aovs": self.aovs},
                        [("environment", env_map.read_bytes())] if env_map else [])

    def __enter__(self):
        try:
            self.opened = self.ask(*self.opening)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure):
        self.stream.close()
        self.process.wait(PATIENCE)
        self.temporary.cleanup()

    def ask(self, request, files=()):
        listed = [{"name": name, "size": len(data)} for name, data in files]
        self.stream.write(json.dumps({**request, "files": listed}).encode() + b"\n")
        self.stream.write(b"".join(data for _, data in files))
        self.stream.flush()
        progress = []
        while (message := json.loads(self.stream.readline()))["type"] == "progress":
            progress.append(message)
        if message["type"] == "error":
            raise Refused(message["kind"], message["message"])
        files = {file["name"]: self.stream.read(file["size"]) for file in message.get("files", ())}
        return Answer(message, files, progress)

    def pixels_of(self, film, rows):
        x, y, width, height = self.region
        top, bottom = (max(rows[0], y), min(rows[1], y + height)) if rows else (y, y + height)
        columns, channels = -(-(x + width) // 8) - x // 8, 4 + sum(map(AOV_COMPONENTS.get, self.aovs))
        blocks = np.frombuffer(film, np.float32).reshape(-(-bottom // 8) - top // 8, columns, 8, 8, channels)
        pixels = blocks.swapaxes(1, 2).reshape(-1, columns * 8, channels)
        return pixels[top % 8:top % 8 + bottom - top, x % 8:x % 8 + width]

    def render(self, frame=1, rows=None, bands=None, **view):
        request = {"type": "composite" if bands else "render", "frame": frame, "rows": rows,
                   "view": {"kind": "default", "name": "", **view}}
        answer = self.ask(request, [("layers.exr", band.files["layers.exr"]) for band in bands or ()])
        answer.pixels = self.pixels_of(answer.files["film"], rows)
        return answer

    def bands(self, edges, frame=1, **view):
        return [self.render(frame, rows, **view) for rows in zip(edges, edges[1:])]
