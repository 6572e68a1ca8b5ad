"""One run of an importer: what it was asked for, what it may ask of Sheaf, and the report that it leaves.

Sheaf finds and judges files, and decodes images. client/import/python_requests.h lists the requests.
"""

import argparse
import dataclasses
import importlib
import os
import socket
import struct
import traceback
from pathlib import Path
from typing import NamedTuple

from ..nodes import Scene
from ..scene_file import SceneFile

SIZE = struct.Struct("=Q")


class BadInput(Exception):
    """The file cannot be read as it is. The text gives the place and the cause, but not the file's name."""


class ImageFile(NamedTuple):
    name: str  # for messages
    path: Path


def printable(text: str) -> str:
    """JSON takes neither the bytes of a name that is not UTF-8, nor a zero."""
    return text.encode(errors="replace").decode().replace("\0", "?")


class Conversion:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.path: Path = arguments.path
        self.z_up: bool = arguments.z_up
        self.scene: str | None = arguments.scene
        self.frames: str | None = arguments.frames
        self.variants: list[str] = arguments.variant
        self.asked_fps: float | None = arguments.fps
        self.allow_missing: bool = arguments.allow_missing
        #: An importer sets this if its scene names all the variants but is only the first that was asked for.
        self.holds_one_variant = False
        #: An importer sets this to the file's own frame rate, which is then the default of --fps.
        self.fps: float | None = None
        self.warnings: dict[str, None] = {}
        self._embedded = 0
        self._channel = socket.socket(fileno=0).makefile("rwb")

    def warn(self, text: str) -> None:
        self.warnings[printable(text)] = None

    def take(self, path: str | Path, kind: str = "other") -> Path:
        """Call it before opening any file but the scene's own. The kinds are those of file_kind.h."""
        return Path(os.fsdecode(self.request("take", path, kind)[0]))

    def locate(self, spelling: str, holder: Path | None = None) -> Path | None:
        """Only looks. `holder` is the file in which the name stands, if that is not the scene's own."""
        found, = self.request("locate", spelling, holder or "")
        return Path(os.fsdecode(found)) if found else None

    def find_image(self, spelling: str, user: str, holder: Path | None = None) -> ImageFile | None:
        """Do without an image that is missing: Sheaf reports them all, each with its `user`."""
        found, = self.request("find_image", spelling, holder or "", user)
        return ImageFile(spelling, Path(os.fsdecode(found))) if found else None

    def note_missing(self, spelling: str, user: str, places: str) -> None:
        """For an image that only the importer could look for. `places` is a clause that says where it did."""
        self.request("note_missing", spelling, user, places)

    def embedded_image(self, name: str, data: bytes) -> ImageFile:
        self._embedded += 1
        path = Path(f"embedded-{self._embedded}").absolute()
        path.write_bytes(data)
        return ImageFile(name, path)

    def request(self, *words: str | bytes | Path) -> list[bytes]:
        self._channel.write(SIZE.pack(len(words)))
        for word in map(os.fsencode, words):
            self._channel.write(SIZE.pack(len(word)))
            self._channel.write(word)
        self._channel.flush()
        error, *answer = [self._channel.read(self._read_size()) for _ in range(self._read_size())]
        if error:
            raise BadInput(error.decode(errors="replace"))
        return answer

    def _read_size(self) -> int:
        return int(SIZE.unpack(self._channel.read(SIZE.size))[0])


class TemporarySceneFile(SceneFile):
    def _sync(self) -> None:
        """It is read at once, and need not outlast a power cut."""


def write_scene(module: str, conversion: Conversion) -> None:
    if not conversion.path.stat().st_size:
        raise BadInput("the file is empty")
    result = importlib.import_module(f"{__package__}.{module}").read(conversion)
    with TemporarySceneFile("scene.sheaf") as file:
        for frame, scene in [(0, result)] if isinstance(result, Scene) else result:
            file.add(dataclasses.replace(scene, name=scene.name or conversion.path.name), frame)


def run(arguments: argparse.Namespace) -> dict[str, object]:
    """Takes main.py's, and gives the report that client/import/conversion.h describes."""
    conversion = Conversion(arguments)
    try:
        write_scene(arguments.format, conversion)
    except ModuleNotFoundError:
        raise
    except BadInput as error:
        return {"error": printable(str(error)), "bad_input": True}
    except (OSError, MemoryError) as error:
        return {"error": printable(f"cannot convert it: {str(error) or 'out of memory'}")}
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return {"error": printable(f"the importer could not read it: {type(error).__name__}: {error} "
                                   f"({Path(place.filename).name}:{place.lineno})"), "bad_input": True}
    return {"warnings": list(conversion.warnings), "fps": conversion.fps,
            "holds_one_variant": conversion.holds_one_variant}
