"""Values over a prim's geometry, as NumPy arrays."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pxr import UsdGeom

Array: TypeAlias = NDArray[Any]


class Primvar(NamedTuple):
    values: Array  # in rows
    interpolation: str
    indices: Array | None = None  # of each element's row

    @property
    def size(self) -> int:
        return len(self.values if self.indices is None else self.indices)

    def rows_of(self, elements: Array) -> Array:
        return elements if self.indices is None else self.indices[elements]

    def flattened(self) -> Array:
        return self.values if self.indices is None else self.values[self.indices]

    def misfit(self, sizes: Mapping[str, int]) -> str | None:
        """Why it cannot serve geometry that has these numbers of elements, by interpolation."""
        if self.size != (needed := sizes.get(self.interpolation, 0)):
            return f"has {self.size} {self.interpolation} values where {needed} are needed"
        if self.indices is not None and not are_indices(self.indices, len(self.values)):
            return "has an index that is out of range"
        return None


def are_indices(indices: Array, count: int) -> bool:
    return bool(not indices.size or (indices.min() >= 0 and indices.max() < count))


def array_of(attribute: Any, time: Any, dtype: Any = np.float32) -> Array:
    """Empty where it has no value."""
    value = attribute.Get(time) if attribute else None
    return np.array(() if value is None else value, dtype, ndmin=1)


def find_primvar(prim: Any, name: str) -> Any:
    """The prim's own, or a constant one that it inherits. None unless it holds numbers."""
    primvar = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name) if name else None
    if not (primvar and primvar.HasAuthoredValue()):
        return None
    return None if str(primvar.GetTypeName().scalarType) in ("string", "token", "asset") else primvar


def read_primvar(primvar: Any, time: Any) -> Primvar | None:
    values = np.nan_to_num(array_of(primvar.GetAttr(), time), posinf=0, neginf=0)
    if not values.size:
        return None
    rows = values.reshape(len(values) if primvar.GetTypeName().isArray else 1, -1)
    indices = array_of(primvar.GetIndicesAttr(), time, np.int64) if primvar.IsIndexed() else None
    return Primvar(rows, primvar.GetInterpolation(), indices)


def sum_by(groups: Array, rows: Array, count: int) -> Array:
    """For each of `count` groups, the sum of its rows."""
    return np.stack([np.bincount(groups, column, count) for column in rows.T], axis=1).astype(np.float32)
