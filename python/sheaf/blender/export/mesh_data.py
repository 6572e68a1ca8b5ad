"""Reads an evaluated mesh into arrays, each with one call into Blender."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .vertices import Indices

Floats = NDArray[np.float32]

MAX_NUMBER = 9.9e17  # just within the format's limit, whichever way a float rounds it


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


def settled(values: NDArray[Any]) -> NDArray[Any]:
    """An array of the export's own, within the format's range. It becomes read-only, which spares the encoder
    from looking in every frame whether it has changed."""
    if values.dtype.kind == "f" and not -MAX_NUMBER <= values.min() <= values.max() <= MAX_NUMBER:
        values = np.nan_to_num(values).clip(-MAX_NUMBER, MAX_NUMBER)
    values.flags.writeable = False
    if isinstance(values.base, np.ndarray):
        values.base.flags.writeable = False
    return values
