"""Renders one project for a worker, with the scene loaded between requests.

    serve SOCKET_FD

A message, in either direction, is one line of JSON and then the bytes of the files that it lists under
"files", as [{"name": ..., "size": ...}], one after another. The worker sends a request and reads messages
until one of type "done" or "error". The command ends when the socket closes. The first request is "open":

    {"type": "open",
     "folder": the project's files, which are only read, "project": the Project node's description,
     "scratch": an empty folder that may be written,
     "engine": "cycles" | "eevee" | "sheaf", "scripts": bool,
     "device": an "id" of offer.py's, "threads": how many to use on the CPU, or 0 for all,
     "settings": every setting by its option's name, as in an image's header,
     "aovs": the film's AOVs by name, in the order of common/job/film_channels.h,
     "passes": likewise its render passes, which only Sheaf's engine has,
     "files": "environment", where the settings name a map}

Only the options that the project lists as given override the file. Other settings take a new process.

    {"type": "render", "frame": number, "view": VIEW, "rows": [top, bottom] | null}
    {"type": "composite", "frame": number, "view": VIEW, "files": each band's "layers.exr", in any order}

VIEW is {"kind", "name", "eye": [x, y, z], "target": [x, y, z], "fov"}, as in common/job/settings.h. Without
"rows" the whole frame is rendered and finished. With them it is a band, of the pixels from row `top` of the
full frame to before row `bottom`, both on the grid of blocks. "composite" finishes a frame from its bands,
which may overlap. With the engine "sheaf" it is the only request, and its one file is the raw frame: the
pixels of the job's region as floats, row by row, with the film's channels. The answers are:

    {"type": "progress", "fraction": 0 to 1, "activity": Blender's words}
    {"type": "error", "kind": "job" | "memory" | "device", "message": Blender's words}
    {"type": "done", "warnings": [text], "camera": [the 18 numbers of a CameraRecord], "files": ...}

Progress comes whenever Blender reports any. An error of kind "job" would happen on any worker. After any
error the command ends. The "done" of "open" has no camera and no files, and a frame that only the sequencer
makes has no camera. The files are:

    film           The blocks of the band, or of the whole frame, exactly as common/job/film_layout.h lays
                   out a result, with the AOVs of "aovs". It is always there, and first.
    layers.exr     Of a whole frame: all its layers and passes, if there is more than the film, in one part
                   that is as large as the job's region. Of a band: what "composite" needs, if the frame
                   needs finishing. Only this command reads that one.
    outputs/NAME   What the File Output nodes wrote. NAME is relative, and has no "." or ".." in its path.
"""

import os
import re
import traceback
from pathlib import Path
from typing import NoReturn

import bpy

from sheaf.blender.errors import BadScene
from sheaf.blender.project.opening import open_project
from sheaf.blender.render.channel import Channel, Files, Json
from sheaf.blender.render.compositor import Compositor
from sheaf.blender.render.devices import DeviceFault
from sheaf.blender.render.session import Listener, Session

# Blender's errors are only words. These are the ones that blame the machine and not the file.
MEMORY_WORDS = re.compile(r"out of (\w+ ){0,4}memory|OUT_OF_\w*MEMORY|bad_alloc|failed to allocate", re.I)
DEVICE_WORDS = re.compile(r"\b(CUDA|OptiX|HIP|HIPRT|oneAPI|SYCL|GPU|OpenGL|Vulkan)(\b|_)|device|kernel"
                          r"|Error writing tile|No space left", re.I)


def describe_failure(error: Exception) -> Json:
    message = str(error).strip().removeprefix("Error: ")
    if isinstance(error, BadScene):
        kind = "job"
    elif isinstance(error, MemoryError) or MEMORY_WORDS.search(message):
        kind, message = "memory", message or "Blender is out of memory"
    elif isinstance(error, (DeviceFault, OSError)) or DEVICE_WORDS.search(message):
        kind = "device"
    else:
        kind = "job"
        if not isinstance(error, RuntimeError):  # It is not Blender's, and so is a fault of this package.
            place = traceback.extract_tb(error.__traceback__)[-1]
            message = f"{error!r}, at {Path(place.filename).name}:{place.lineno}"
    return {"type": "error", "kind": kind, "message": message}


def open_session(request: Json, files: Files, listener: Listener) -> Session:
    listener.report(0, "Opening the file")
    environment_map = None
    for _, data in files:
        environment_map = Path(request["scratch"]) / "environment"
        environment_map.write_bytes(data)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = request["scripts"]
    bpy.context.preferences.filepaths.temporary_directory = request["scratch"]
    scene = open_project(request["folder"], request["project"], scripts=request["scripts"])
    kind = Compositor if request["engine"] == "sheaf" else Session
    return kind(scene, request, environment_map, listener)


def answer(session: Session, request: Json, files: Files) -> Files:
    frame, view = request["frame"], request["view"]
    if request["type"] == "composite":
        return session.composite(frame, view, [data for _, data in files])
    if request.get("rows"):
        return session.render_band(frame, view, *request["rows"])
    return session.render_whole(frame, view)


def main(arguments: list[str]) -> None:
    channel = Channel(int(arguments[0]))

    def report(fraction: float, activity: str) -> None:
        channel.send({"type": "progress", "fraction": fraction, "activity": activity})

    def abort(error: Exception) -> NoReturn:
        try:
            channel.send(describe_failure(error))
        finally:
            os._exit(1)

    def finish(session: Session, files: Files) -> None:
        camera = {"camera": session.camera} if session.camera else {}
        channel.send({"type": "done", "warnings": session.warnings, **camera}, files)
        session.warnings = []

    if not (opening := channel.receive()):
        return
    try:
        session = open_session(*opening, Listener(report, abort))
        finish(session, [])
        while request := channel.receive():
            finish(session, answer(session, *request))
    except Exception as error:
        abort(error)
