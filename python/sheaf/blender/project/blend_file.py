"""The paths of linked libraries, in a .blend's own bytes.

Blender follows them while it opens the file, before any script can step in. A .blend, which may be compressed
as a whole, is a header and a row of blocks. Each library is a block, and a block near the end, the DNA, gives
the layout of every struct.
"""

import contextlib
import ctypes
import functools
import gzip
import io
import math
import os
import re
import shutil
import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..errors import BadScene

PIECE_SIZE = 1 << 20
MAX_PATH = 1024  # Blender's, in bytes


class LibraryPath(NamedTuple):
    stored: str
    offset: int  # of its field, in the uncompressed file
    size: int


class ZstdBuffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("size", ctypes.c_size_t), ("position", ctypes.c_size_t)]


class ZstdReader(io.RawIOBase):
    """Through the library that Sheaf itself needs, since not every Blender's Python has a module for it."""

    def __init__(self, file: io.BufferedReader) -> None:
        self.file, self.zstd = file, ctypes.CDLL("libzstd.so.1")
        self.zstd.ZSTD_createDStream.restype = ctypes.c_void_p
        self.zstd.ZSTD_decompressStream.restype = ctypes.c_ssize_t  # its errors are small negative numbers
        self.stream = ctypes.c_void_p(self.zstd.ZSTD_createDStream())
        self.piece = ctypes.create_string_buffer(PIECE_SIZE)
        self.packed = ZstdBuffer(ctypes.addressof(self.piece), 0, 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        unpacked = ZstdBuffer(ctypes.addressof(ctypes.c_char.from_buffer(buffer)), len(buffer), 0)
        while not unpacked.position:
            if self.packed.position == self.packed.size:
                self.packed.position, self.packed.size = 0, self.file.readinto(self.piece)
            if self.zstd.ZSTD_decompressStream(self.stream, ctypes.byref(unpacked),
                                               ctypes.byref(self.packed)) < 0:
                raise ValueError("the compressed data is damaged")
            if not self.packed.size:
                break
        return int(unpacked.position)

    def close(self) -> None:
        if not self.closed:
            self.zstd.ZSTD_freeDStream(self.stream)
        super().close()


@contextlib.contextmanager
def open_uncompressed(path: str) -> Iterator[io.BufferedIOBase]:
    with open(path, "rb") as file:
        magic = file.peek(4)
        with (gzip.open(file) if magic.startswith(b"\x1f\x8b") else
              io.BufferedReader(ZstdReader(file), PIECE_SIZE) if magic.startswith(b"\x28\xb5\x2f\xfd") else
              file) as stream:
            yield stream


class Layout(NamedTuple):
    header_size: int
    order: str  # as the struct module spells it
    pointer_size: int
    block_header: struct.Struct  # gives a block's code and its size


def read_layout(stream: io.BufferedIOBase) -> Layout:
    """The header is as in "BLENDER-v402", or from Blender 5.0 as in "BLENDER17-01v0500"."""
    header = stream.read(12)
    if short := re.fullmatch(rb"BLENDER([-_])([vV])\d{3}", header):
        order, pointer_size = "<" if short[2] == b"v" else ">", 8 if short[1] == b"-" else 4
        return Layout(12, order, pointer_size, struct.Struct(f"{order}4sI{pointer_size + 8}x"))
    if re.fullmatch(rb"BLENDER17-01v\d{4}", header + stream.read(5)):
        return Layout(17, "<", 8, struct.Struct("<4s12xQ8x"))
    raise ValueError("its header is unknown")


def read_blocks(stream: io.BufferedIOBase, layout: Layout,
                codes: set[bytes]) -> Iterator[tuple[bytes, int, bytes]]:
    """The code, the offset and the content of each block that has one of these codes."""
    offset = layout.header_size
    while not (header := stream.read(layout.block_header.size)).startswith(b"ENDB"):
        code, size = layout.block_header.unpack(header)
        offset += len(header)
        pieces = []
        for start in range(0, size, PIECE_SIZE):
            if not (piece := stream.read(min(PIECE_SIZE, size - start))):
                raise EOFError
            if code.strip(b"\0") in codes:
                pieces.append(piece)
        if pieces:
            yield code.strip(b"\0"), offset, b"".join(pieces)
        offset += size


def struct_fields(dna: bytes, layout: Layout, wanted: str) -> dict[str, slice]:
    """Where each field of a struct lies. The DNA has four sections, each aligned to 4 bytes and named by 4:
    the fields' declarations, the types' names, their sizes, and the structs."""
    stream = io.BytesIO(dna)
    stream.seek(len(b"SDNA"))

    def numbers(code: str, count: int) -> tuple[int, ...]:
        form = struct.Struct(f"{layout.order}{count}{code}")
        return form.unpack(stream.read(form.size))

    def begin_section() -> None:
        stream.seek(-stream.tell() % 4 + 4, os.SEEK_CUR)

    def strings() -> list[str]:
        begin_section()
        count, = numbers("I", 1)
        *found, rest = stream.read().split(b"\0", count)
        stream.seek(-len(rest), os.SEEK_END)
        return [string.decode() for string in found]

    declarations, types = strings(), strings()
    begin_section()
    sizes = numbers("H", len(types))
    begin_section()
    for _ in range(*numbers("I", 1)):
        kind, count = numbers("H", 2)
        members = numbers("H", 2 * count)
        if types[kind] != wanted:
            continue
        fields, offset = {}, 0
        for member_type, declaration in zip(members[::2], (declarations[index] for index in members[1::2])):
            size = layout.pointer_size if "*" in declaration else sizes[member_type]
            size *= math.prod(int(length) for length in re.findall(r"\[(\d+)\]", declaration))
            fields[re.findall(r"\w+", declaration)[0]] = slice(offset, offset + size)
            offset += size
        return fields
    raise ValueError(f"it describes no {wanted}")


def library_paths(path: str) -> list[LibraryPath]:
    """Of the libraries that are not packed into the file."""
    try:
        with open_uncompressed(path) as stream:
            layout = read_layout(stream)
            blocks = list(read_blocks(stream, layout, {b"LI", b"DNA1"}))
        [dna] = (content for code, _, content in blocks if code == b"DNA1")
        fields = struct_fields(dna, layout, "Library")
        name, packed = fields["name"], fields.get("packedfile", slice(0))
    except (ValueError, LookupError, EOFError, struct.error, zlib.error, gzip.BadGzipFile) as error:
        raise BadScene("it is cut off or damaged, or is no .blend") from error
    except OSError as error:
        raise BadScene(f"it cannot be read: {error.strerror or error}") from error
    return [LibraryPath(os.fsdecode(content[name].partition(b"\0")[0]), offset + name.start,
                        name.stop - name.start)
            for code, offset, content in blocks if code == b"LI" and not any(content[packed])]


@functools.cache
def network_shares(path: str) -> set[str]:
    """The starts of the file's Windows network paths, with slashes, as in "//server/share/"."""
    pattern = re.compile(rb"\\\\[\w.$@-]{1,255}\\[^\\\0]{1,80}\\")
    shares, tail = set(), b""
    with open_uncompressed(path) as stream:
        while piece := stream.read(PIECE_SIZE):
            shares.update(pattern.findall(tail + piece))
            tail = piece[-MAX_PATH:]
    return {os.fsdecode(share).replace("\\", "/") for share in shares}


def write_copy(source: str, target: str, replacements: dict[LibraryPath, str]) -> None:
    """An uncompressed copy, in which these libraries have other paths."""
    with open_uncompressed(source) as stream, open(target, "xb") as copy:
        shutil.copyfileobj(stream, copy, PIECE_SIZE)
        for library, path in replacements.items():
            if len(os.fsencode(path)) >= library.size:
                raise BadScene(f"the path of the linked file {library.stored} is too long")
            copy.seek(library.offset)
            copy.write(os.fsencode(path).ljust(library.size, b"\0"))
