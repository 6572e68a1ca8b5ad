"""The package in python/, under a name that the `sheaf` fixture does not hide, and a reader of its files."""

import struct
import sys
from pathlib import Path

PYTHON = Path(__file__).resolve().parents[3] / "python"
sys.path.insert(0, str(PYTHON))

import sheaf as nodes  # noqa: E402, F401


def read_index(path):
    """The bytes of each asset by its hash, and the hash of each frame's root."""
    data = path.read_bytes()
    asset_count, frame_count = struct.unpack("<II", data[-16:-8])
    frames = len(data) - 16 - 36 * frame_count
    assets = struct.iter_unpack("<32sQQ", data[frames - 48 * asset_count:frames])
    return ({name: data[offset:offset + size] for name, offset, size in assets},
            dict(struct.iter_unpack("<i32s", data[frames:-16])))


def needed_assets(root):
    """The size of each asset that a root lists, by its hash."""
    [count] = struct.unpack("<I", root[12:16])
    return dict(struct.iter_unpack("<32sQ", root[16:16 + 40 * count]))
