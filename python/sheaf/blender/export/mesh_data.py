"""Reads an evaluated mesh into arrays, each with one call into Blender."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .vertices import Indices

Floats = NDArray[np.float32]


def read(collection: Any, name: str, dtype: Any, *width: int) -> NDArray[Any]:
    """Blender copies in bulk only into the type that it holds itself."""
    values = np.empty((len(collection), *width), dtype)
    collection.foreach_get(name, values.ravel())
    return values


def read_positions(mesh: Any) -> Floats:
    return read(mesh.attributes["position"].data, "vector", np.float32, 3)


def read_slots(mesh: Any, slot_count: int) -> Indices:
    """Of each face. One past the last slot takes the last."""
    slots = mesh.attributes.get("material_index")
    if slot_count <= 1 or not slots or (slots.domain, slots.data_type) != ("FACE", "INT"):
        return np.zeros(len(mesh.polygons), np.int32)
    clipped: Indices = read(slots.data, "value", np.int32).clip(0, slot_count - 1)
    return clipped
