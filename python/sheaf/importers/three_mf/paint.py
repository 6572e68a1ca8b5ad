"""A slicer's brush strokes. A painted triangle has a tree of ever smaller ones, in hexadecimal digits that
are read from the last.

A digit's low two bits say how many sides are halved. If any is, its high two give the corner from which they
are counted, and the pieces follow, last first. If none is, they give the extruder, where 0 is the volume's
own, and 3 adds the next digit.
"""

from typing import Iterator

import numpy as np

from ..conversion import BadInput
from .package import Array

MAX_DEPTH = 32

A, B, C = np.eye(3)
AB, BC, CA = (A + B) / 2, (B + C) / 2, (C + A) / 2
# For each number of halved sides, the corners of the pieces as shares of the whole's.
PIECES = {1: np.array([(A, B, BC), (BC, C, A)]),
          2: np.array([(A, AB, CA), (AB, B, CA), (B, C, CA)]),
          3: np.array([(A, AB, CA), (AB, B, BC), (BC, C, CA), (AB, BC, CA)])}


def leaves(digits: list[int], corners: Array, depth: int) -> Iterator[tuple[int, Array]]:
    high, halved = divmod(digits.pop(), 4)
    if not halved:
        yield high + (digits.pop() if high == 3 else 0), corners
    elif depth == MAX_DEPTH:
        raise ValueError
    else:
        for piece in PIECES[halved][::-1] @ np.roll(corners, -high, axis=0):
            yield from leaves(digits, piece, depth + 1)


def read_strokes(code: str) -> tuple[Array, Array]:
    """The extruder of each piece of a triangle, and its corners as shares of the triangle's."""
    try:
        extruders, shares = zip(*leaves([int(digit, 16) for digit in code], np.eye(3), 0))
    except (ValueError, IndexError):
        raise BadInput(f'the paint "{code[:40]}" is damaged') from None
    return np.array(extruders), np.array(shares)
