"""The .sheaf file: assets end to end, and after them an index of the assets and of each frame's root."""

import dataclasses
import operator
import os
import secrets
import struct
from pathlib import Path
from types import TracebackType

from .encoding import hash_of
from .fields import Encoder
from .nodes import Scene

VERSION = 1
ROOT_MAGIC, FILE_MAGIC, END_MAGIC = b"SheafScn", b"SheafPak", b"SheafEnd"


class SceneFile:
    """Writes a scene for each of many frames, and each asset once, as they come.

        with sheaf.SceneFile("fall.sheaf") as file:
            for frame in range(100):
                file.add(scene_at(frame), frame)

    The file takes its name when the block ends, and not at all if an exception ends it.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._partial = self._path.with_name(f".{secrets.token_hex(8)}.partial")
        self._places: dict[bytes, tuple[int, int]] = {}
        self._roots: dict[int, bytes] = {}
        self._encoder = Encoder(self._store)

    def __enter__(self) -> "SceneFile":
        self._file = open(self._partial, "xb")
        self._file.write(struct.pack("<8sI", FILE_MAGIC, VERSION))
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 traceback: TracebackType | None) -> None:
        try:
            with self._file:
                if error is not None:
                    return
                self._write_index()
                self._sync()
            self._partial.replace(self._path)
        finally:
            self._partial.unlink(missing_ok=True)

    def add(self, scene: Scene, frame: int = 0) -> None:
        """A file's only scene serves every frame, whatever its number."""
        frame = operator.index(frame)
        if frame in self._roots:
            raise ValueError(f"frame {frame} has a scene already")
        node = self._encoder.encode_scene(dataclasses.replace(scene, name=scene.name or self._path.name))
        assets = b"".join(struct.pack("<32sQ", *asset) for asset in sorted(node.assets.items()))
        root = struct.pack("<8sII", ROOT_MAGIC, VERSION, len(node.assets)) + assets + node.data
        self._roots[frame] = hash_of(root)
        self._store(self._roots[frame], root)

    def _store(self, name: bytes, data: bytes) -> None:
        if name not in self._places:
            self._places[name] = self._file.tell(), len(data)
            self._file.write(data)

    def _write_index(self) -> None:
        if not self._roots:
            raise ValueError(f"{self._path}: no scene was added")
        for name, place in sorted(self._places.items()):
            self._file.write(struct.pack("<32sQQ", name, *place))
        for frame, root in sorted(self._roots.items()):
            self._file.write(struct.pack("<i32s", frame, root))
        self._file.write(struct.pack("<II8s", len(self._places), len(self._roots), END_MAGIC))

    def _sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())


class ScenePart(SceneFile):
    """One of a series of temporary files, which leaves out the assets that the earlier ones have held."""

    def __init__(self, path: str | os.PathLike[str], previous: "ScenePart | None") -> None:
        super().__init__(path)
        self._held: set[bytes] = previous._held if previous else set()
        if previous:
            self._encoder = previous._encoder
            self._encoder.store = self._store

    def _store(self, name: bytes, data: bytes) -> None:
        if name not in self._held:
            self._held.add(name)
            super()._store(name, data)

    def _sync(self) -> None:
        """It is read at once, and need not outlast a power cut."""


def save(path: str | os.PathLike[str], scene: Scene) -> None:
    """Writes a file of one scene, which serves every frame."""
    with SceneFile(path) as file:
        file.add(scene)
