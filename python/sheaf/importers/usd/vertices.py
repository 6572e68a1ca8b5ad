"""A part's arrays, from the primvars that its material reads."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import sheaf

from ..conversion import Conversion
from .looks import Look
from .primvars import Array, Primvar, find_primvar, read_primvar


def read_primvars(prim: Any, names: set[str], sizes: Mapping[str, int], time: float,
                  conversion: Conversion) -> dict[str, Primvar]:
    """Those that fit geometry which has these numbers of elements."""
    primvars = {}
    for name in sorted(names):
        found = find_primvar(prim, name)
        primvar = read_primvar(found, time) if found else None
        if primvar and (primvar := fitted(primvar, f"{prim.GetPath()}: {name}", sizes, conversion)):
            primvars[name] = primvar
    return primvars


def fitted(primvar: Primvar, label: str, sizes: Mapping[str, int], conversion: Conversion) -> Primvar | None:
    """One that is constant comes out uniform. Files that forget the interpolation get the one that fits."""
    if primvar.interpolation == "constant":
        if primvar.size == 1:
            everywhere = primvar.rows_of(np.zeros(sizes["uniform"], np.int64))
            primvar = Primvar(primvar.values, "uniform", everywhere)
        else:
            primvar = primvar._replace(
                interpolation=next((name for name, size in sizes.items() if size == primvar.size), "vertex"))
    if misfit := primvar.misfit(sizes):
        conversion.warn(f"{label} is left out: it {misfit}")
        return None
    return primvar


def shading_fields(look: Look, values: Mapping[str, Array], count: int) -> dict[str, Any]:
    """`values` has, by primvar, a row for each of a part's vertices."""
    if look.is_graph:
        return {"attributes": [
            *(sheaf.Attribute(name=f"uv:{name}", width=2, values=values[name][:, :2].ravel())
              for name in look.uv_names if name in values),
            *(sheaf.Attribute(name=f"geometry:{name}", width=min(values[name].shape[1], 4),
                              values=values[name][:, :4].ravel())
              for name in look.attributes if name in values)]}
    fields = {}
    for index, name in enumerate(look.uv_names):
        uvs = values.get(name, np.zeros((count, 2), np.float32))
        fields[f"uv{index}"] = np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])  # USD's V points up.
    if look.colour in values or look.opacity in values:
        colours = fields["colours"] = np.ones((count, 4), np.float32)
        if look.colour in values:
            colours[:, :3] = values[look.colour][:, :3]
        if look.opacity in values:
            colours[:, 3] = values[look.opacity][:, 0]
    return fields
