"""The photometric profiles of IES Textures, which are in the format of IES LM-63."""

import functools
import math
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

# Blender's watts for each candela: those of a lamp that shines every way with 177.83 lumens to the watt.
WATTS_PER_CANDELA = 4 * math.pi / 177.83
TYPE_C = 1
HEADER_NUMBERS = 13


class Profile(NamedTuple):
    """The tables of the node."""

    horizontal: tuple[float, ...]
    vertical: tuple[float, ...]
    candelas: tuple[float, ...]


# For a profile that cannot be read, which is a finding.
EVEN = Profile((0, 2 * math.pi), (0, math.pi), (1,) * 4)


def whole_turn(angles: Any, rows: Any) -> tuple[Any, Any]:
    """A file leaves out what its symmetry repeats."""
    if len(angles) == 1:
        return np.array([0, 360]), np.concatenate([rows, rows])
    if angles[0] == 90:
        angles = angles - 90
    for mirror in 90, 180:
        if angles[-1] == mirror:
            angles = np.concatenate([angles, 2 * mirror - angles[-2::-1]])
            rows = np.concatenate([rows, rows[-2::-1]])
    if angles[0] == 0 and np.isclose(360 - angles[-1], np.diff(angles)[[0, -1]]).any():
        return np.append(angles, 360), np.concatenate([rows, rows[:1]])
    return angles, rows


@functools.lru_cache(maxsize=64)
def parse_profile(text: str) -> Profile | None:
    """None unless it is whole, and of type C, as nearly all are."""
    tilt, _, rest = text.partition("\nTILT=")[2].partition("\n")
    try:
        numbers = np.array(rest.replace(",", " ").partition("END")[0].strip("\x1a\0 \r\n").split(), float)
        if tilt.startswith("INCLUDE"):
            numbers = numbers[2 + 2 * int(numbers[1]):]
        _, _, multiplier, downs, rounds, kind, *_, ballast, photometric, _ = numbers[:HEADER_NUMBERS]
        vertical, horizontal, values, _ = np.split(
            numbers[HEADER_NUMBERS:], np.cumsum([int(downs), int(rounds), int(downs) * int(rounds)]))
        if kind != TYPE_C or downs < 2 or rounds < 1:
            return None
        horizontal, rows = whole_turn(horizontal, values.reshape(int(rounds), int(downs)))
    except (ValueError, IndexError, OverflowError):
        return None
    return Profile(tuple(np.radians(horizontal)), tuple(np.radians(vertical)),
                   tuple(rows.flatten() * multiplier * ballast * photometric * WATTS_PER_CANDELA))


def read_profile(node: Any) -> Profile | None:
    if node.mode == "INTERNAL":
        return parse_profile(node.ies.as_string()) if node.ies else None
    path = Path(bpy.path.abspath(node.filepath, library=node.id_data.original.library))
    return parse_profile(path.read_text("latin-1")) if path.is_file() else None
