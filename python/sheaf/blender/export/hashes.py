"""The hash behind Cycles' random values for objects, particles and islands.

It is the final mix of Bob Jenkins' lookup3 (2006), as his hashword() applies it to one or two words.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SEED = 13
ROTATIONS = (14, 11, 25, 16, 4, 14, 24)


def hash_words(*words: Any) -> NDArray[np.uint32]:
    """Each is an array of whole numbers, or one for all."""
    columns = np.broadcast_arrays(*(np.atleast_1d(word).astype(np.uint32) for word in words))
    state = [np.full(columns[0].shape, 0xdeadbeef + 4 * len(words) + SEED, np.uint32) for _ in range(3)]
    for value, column in zip(state, columns):
        value += column
    for step, bits in enumerate(ROTATIONS):
        changed, other = state[(step + 2) % 3], state[(step + 1) % 3]
        changed ^= other
        changed -= other << np.uint32(bits) | other >> np.uint32(32 - bits)
    return state[2]


def hash_name(name: str) -> int:
    value = 0
    for byte in name.encode(errors="surrogateescape"):
        value = (value * 37 + byte) & 0xffffffff
    return value


def to_unit(hashes: NDArray[np.uint32]) -> NDArray[np.float32]:
    """From 0 to 1."""
    return (hashes / 0xffffffff).astype(np.float32)
