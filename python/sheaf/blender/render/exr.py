"""Pictures of named channels, and the plain OpenEXR files in which they enter and leave Blender.

Blender's API does not give out a render's passes, and Blender 3.4 has no library that reads them from a file.
So this reads and writes the one kind that is needed: a single part of scan lines, with channels of 32-bit
floats, uncompressed or under ZIP. The layout is that of "OpenEXR File Layout" in OpenEXR's documentation."""

import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy
from numpy.typing import NDArray

from sheaf.blender.render.window import Rect

Floats = NDArray[numpy.float32]
Attributes = dict[bytes, tuple[bytes, bytes]]  # by name, the type and the value

MAGIC, VERSION, LONG_NAMES = 20000630, 2, 0x400
NO_COMPRESSION, ZIP = 0, 3
ROWS_IN_CHUNK = {NO_COMPRESSION: 1, ZIP: 16}
FLOAT_CHANNEL = struct.pack("<i4xii", 2, 1, 1)  # its type, and a sample at every pixel across and down
# What a file says about its picture, and not about its own layout: stamps, Cryptomatte's manifests, views.
KEPT_TYPES = (b"string", b"stringvector", b"chromaticities")


@dataclass
class Layers:
    rect: Rect  # where it lies in the frame
    channels: dict[str, Floats]  # rows from the top
    attributes: Attributes = field(default_factory=dict)

    def paste(self, other: "Layers") -> None:
        """Takes the other's pixels where the two overlap. A channel that is new is 0 elsewhere."""
        shared = self.rect.overlap(other.rect)
        for name, values in other.channels.items():
            if name not in self.channels:
                self.channels[name] = numpy.zeros((self.rect.height, self.rect.width), numpy.float32)
            if shared:
                self.channels[name][shared.slices_in(self.rect)] = values[shared.slices_in(other.rect)]

    def cut(self, rect: Rect) -> "Layers":
        if rect == self.rect:
            return self
        part = Layers(rect, {}, self.attributes)
        part.paste(self)
        return part

    def stack(self, prefix: str, components: str) -> Floats:
        """Rows of pixels, such as stack("ViewLayer.Normal.", "XYZ")."""
        return numpy.stack([self.channels[prefix + component] for component in components], axis=2)


def deflate(raw: bytes) -> bytes:
    values = numpy.frombuffer(raw, numpy.uint8)
    values = numpy.concatenate([values[0::2], values[1::2]])
    values[1:] = numpy.diff(values) + numpy.uint8(128)
    packed = zlib.compress(values.tobytes(), 1)  # Higher levels gain little on noise.
    return packed if len(packed) < len(raw) else raw


def inflate(packed: bytes) -> bytes:
    steps = numpy.frombuffer(zlib.decompress(packed), numpy.uint8).copy()
    steps[1:] -= 128
    return numpy.cumsum(steps, dtype=numpy.uint8).reshape(2, -1).T.tobytes()


def read_text(data: bytes, at: int) -> tuple[bytes, int]:
    end = data.index(0, at)
    return data[at:end], end + 1


def read_header(data: bytes) -> tuple[Attributes, int]:
    magic, version = struct.unpack_from("<ii", data)
    if magic != MAGIC or version & ~LONG_NAMES != VERSION:
        raise ValueError("not an OpenEXR file of one part with scan lines")
    attributes, at = {}, 8
    while data[at]:
        name, at = read_text(data, at)
        kind, at = read_text(data, at)
        size, = struct.unpack_from("<I", data, at)
        attributes[name] = kind, data[at + 4:at + 4 + size]
        at += 4 + size
    return attributes, at + 1


def read_channel_names(listed: bytes) -> list[str]:
    names, at = [], 0
    while listed[at]:
        name, at = read_text(listed, at)
        if listed[at:at + 4] != FLOAT_CHANNEL[:4]:
            raise ValueError(f"the channel {name!r} does not hold 32-bit floats")
        names.append(name.decode(errors="surrogateescape"))
        at += len(FLOAT_CHANNEL)
    return names


def decode(data: bytes) -> Layers:
    attributes, at = read_header(data)
    names = read_channel_names(attributes[b"channels"][1])
    left, top, right, bottom = struct.unpack("<4i", attributes[b"dataWindow"][1])
    rect = Rect(left, top, right - left + 1, bottom - top + 1)
    step = ROWS_IN_CHUNK[attributes[b"compression"][1][0]]
    rows = numpy.zeros((rect.height, len(names), rect.width), numpy.float32)
    for offset in struct.unpack_from(f"<{-(-rect.height // step)}Q", data, at):
        y, size = struct.unpack_from("<iI", data, offset)
        chunk, stored = rows[y - top:y - top + step], data[offset + 8:offset + 8 + size]
        raw = stored if size == chunk.nbytes else inflate(stored)
        chunk[:] = numpy.frombuffer(raw, numpy.float32).reshape(chunk.shape)
    return Layers(rect, {name: rows[:, index] for index, name in enumerate(names)},
                  {name: value for name, value in attributes.items() if value[0] in KEPT_TYPES})


def encode(layers: Layers) -> bytes:
    rect, step = layers.rect, ROWS_IN_CHUNK[ZIP]
    channels = {name.encode(errors="surrogateescape"): values for name, values in layers.channels.items()}
    names = sorted(channels)
    box = b"box2i", struct.pack("<4i", rect.x, rect.y, rect.right - 1, rect.bottom - 1)
    one = b"float", struct.pack("<f", 1)
    attributes = {
        **layers.attributes,
        b"channels": (b"chlist", b"".join(name + b"\0" + FLOAT_CHANNEL for name in names) + b"\0"),
        b"compression": (b"compression", bytes([ZIP])), b"lineOrder": (b"lineOrder", b"\0"),
        b"dataWindow": box, b"displayWindow": box, b"pixelAspectRatio": one,
        b"screenWindowCenter": (b"v2f", bytes(8)), b"screenWindowWidth": one,
    }
    header = struct.pack("<ii", MAGIC, VERSION | LONG_NAMES) + b"".join(
        name + b"\0" + kind + b"\0" + struct.pack("<I", len(value)) + value
        for name, (kind, value) in attributes.items()) + b"\0"

    def chunk_at(row: int) -> bytes:
        stored = deflate(numpy.stack([channels[name][row:row + step] for name in names], axis=1).tobytes())
        return struct.pack("<iI", rect.y + row, len(stored)) + stored

    with ThreadPoolExecutor() as pool:
        chunks = list(pool.map(chunk_at, range(0, rect.height, step)))
    offsets = numpy.cumsum([len(header) + 8 * len(chunks), *map(len, chunks[:-1])], dtype="<u8")
    return b"".join([header, offsets.tobytes(), *chunks])
