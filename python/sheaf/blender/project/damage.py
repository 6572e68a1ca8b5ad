"""Whether a file of a cache is cut short, as a bake or a copy that was interrupted leaves it.

Blender says nothing of these. It draws cloth as if it had not been baked, drops what geometry nodes have
baked, and aborts on an Alembic archive. Only the lengths are checked, so the bulk of a cache is never read.
"""

import json
import os
import struct
from typing import Any, BinaryIO

# A point cache has a header, and then a column for each bit of a mask. These are their bytes for one point.
COLUMN_BYTES = (4, 12, 12, 16, 12, 4, 12, 20)
POINT_KINDS = (0, 1, 2)  # Soft bodies, particles and cloth. The other kinds have layouts of their own.
IS_PACKED = 1
RAW, LZMA = 0, 2  # of the ways in which a column is packed


def read(file: BinaryIO, layout: str) -> tuple[Any, ...]:
    """Raises struct.error where the file ends first."""
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def skip_column(file: BinaryIO, raw_size: int, is_packed: bool) -> None:
    packing, = read(file, "<B") if is_packed else (RAW,)
    file.seek(raw_size if packing == RAW else read(file, "<I")[0], os.SEEK_CUR)
    if packing == LZMA:  # Its properties follow.
        file.seek(read(file, "<I")[0], os.SEEK_CUR)


def point_cache_is_whole(file: BinaryIO) -> bool:
    magic, kind, flags, count, mask = read(file, "<8sHHII")
    for bit, size in enumerate(COLUMN_BYTES):
        if kind in POINT_KINDS and mask >> bit & 1:
            skip_column(file, count * size, flags & IS_PACKED)
    return bool(magic == b"BPHYSICS" and file.tell() <= os.path.getsize(file.name))


def alembic_is_whole(file: BinaryIO) -> bool:
    """The root of an Ogawa archive is written last: a count, and as many offsets."""
    magic, root = read(file, "<5s3xQ")
    size = os.path.getsize(file.name)
    if magic != b"Ogawa":
        return True  # Blender refuses the older HDF5 kind by itself.
    file.seek(min(root, size))
    count, = read(file, "<Q")
    return bool(root and file.tell() + 8 * count <= size)


def bake_is_whole(file: BinaryIO) -> bool:
    """The index of one frame of geometry nodes names slices of the files in a folder beside its own."""
    blobs = os.path.join(os.path.dirname(os.path.dirname(file.name)), "blobs")
    ends: dict[str, int] = {}

    def note_slice(entry: dict[str, Any]) -> None:
        if entry.keys() >= {"name", "start", "size"} and entry["name"].endswith(".blob"):
            path = os.path.join(blobs, os.path.basename(entry["name"]))
            ends[path] = max(ends.get(path, 0), entry["start"] + entry["size"])

    json.load(file, object_hook=note_slice)
    return all(os.path.isfile(path) and end <= os.path.getsize(path) for path, end in ends.items() if end)


CHECKS = {".bphys": point_cache_is_whole, ".abc": alembic_is_whole, ".json": bake_is_whole}


def is_damaged(path: str) -> bool:
    """False for a kind of cache that is not checked."""
    if not (is_whole := CHECKS.get(os.path.splitext(path)[1].lower())):
        return False
    with open(path, "rb") as file:
        try:
            return not is_whole(file)
        except (struct.error, ValueError):
            return True
