"""The mapping that a texture node has of its own, in its sidebar, as operations ahead of its vector.

Cycles ignores its minimum and its maximum.
"""

import math
from collections.abc import Callable
from typing import Any

# Cycles divides by no smaller scale than this.
LEAST_SCALE = 1e-5


def swaps_axes(mapping: Any) -> bool:
    return (mapping.mapping_x, mapping.mapping_y, mapping.mapping_z) != ("X", "Y", "Z")


def is_identity(mapping: Any) -> bool:
    """Cycles skips such a mapping, so that even one of a normal leaves the vector's length alone."""
    moves = any(mapping.translation) or any(mapping.rotation) or tuple(mapping.scale) != (1, 1, 1)
    return not moves and not swaps_axes(mapping)


def map_vector(mapping: Any, vector: Any, add: Callable[..., Any]) -> Any:
    """`add` is Graph.add."""
    if swaps_axes(mapping):
        sources = {axis: getattr(mapping, f"mapping_{axis}").lower() for axis in "xyz"}
        vector = add("combine_xyz", "vector", **{axis: add("separate_xyz", source, vector=vector)
                                                 for axis, source in sources.items() if source != "none"})
    scale = tuple(mapping.scale)
    if mapping.vector_type in ("TEXTURE", "NORMAL"):
        scale = tuple(math.copysign(max(abs(factor), LEAST_SCALE), factor) for factor in scale)
    return add("mapping", "vector", vector=vector, vector_type=mapping.vector_type.lower(),
               location=tuple(mapping.translation), rotation=tuple(mapping.rotation), scale=scale)
