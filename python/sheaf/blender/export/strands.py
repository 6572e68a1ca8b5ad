"""Curves or points as arrays, whatever they came from, and the part that they make."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

import sheaf

from .hashes import hash_words, to_unit
from .materials import Worn
from .mesh_attributes import Column
from .mesh_data import Floats, settled
from .vertices import Indices

SHAPES: dict[str, Literal["ribbon", "round", "polyline"]] = {
    "RIBBONS": "ribbon", "THICK": "round", "THICK_LINEAR": "polyline"}

# Cycles draws a ribbon no finer than this, whatever the scene asks for.
MAX_SUBDIVISIONS = 4


@dataclass
class Strands:
    positions: Floats
    offsets: Indices  # of each curve's first point, and then the end of the last

    @cached_property
    def counts(self) -> Indices:
        counts: Indices = np.diff(self.offsets)
        return counts

    @cached_property
    def travelled(self) -> Any:
        """For each point, the distance from its curve's first, along straight lines."""
        steps = np.zeros(len(self.positions))
        steps[1:] = np.nan_to_num(np.linalg.norm(np.diff(self.positions, axis=0), axis=1), posinf=0)
        steps[self.offsets[:-1]] = 0
        total = steps.cumsum()
        return total - total[self.offsets[:-1]].repeat(self.counts)

    def lengths(self) -> Any:
        return self.travelled[self.offsets[1:] - 1]

    def intercepts(self) -> Any:
        return self.travelled / self.lengths().clip(1e-30).repeat(self.counts)

    def roots(self) -> Floats:
        return self.positions.take(self.offsets[:-1], axis=0)

    def read_info(self, name: str, first: int = 0) -> Column | None:
        """What Curves Info reads. `first` is how many curves of the same object come before these."""
        if name == "curve_intercept":
            return Column("POINT", self.intercepts()[:, None].astype(np.float32))
        if name == "curve_length":
            return Column("CURVE", self.lengths()[:, None].astype(np.float32))
        return Column("CURVE", randoms(first, len(self.counts))) if name == "curve_random" else None


def randoms(first: int, count: int) -> Floats:
    return to_unit(hash_words(np.arange(first, first + count), 0))[:, None]


def export_attributes(worn: Worn, read: Callable[[str], Column | None],
                      rows: dict[str, Any]) -> tuple[sheaf.Attribute, ...]:
    """`rows` picks the elements that are kept of each domain."""
    return tuple(sheaf.Attribute(name=name, domain="curve" if column.domain == "CURVE" else "vertex",
                                 width=column.values.shape[1],
                                 values=settled(column.values[rows[column.domain]].ravel()))
                 for name in sorted(worn.attributes) if (column := read(name)))


def export_strands(strands: Strands, radii: Floats, worn: Worn, read: Callable[[str], Column | None],
                   scene: Any, is_straight: bool = False) -> sheaf.Part | None:
    """`is_straight` overrides the scene's shape. A curve with one point shows nothing, and nor does one
    with a point at no place."""
    placed = np.isfinite(strands.positions).all(axis=1) & np.isfinite(radii)
    shown = np.logical_and.reduceat(placed, strands.offsets[:-1]) & (strands.counts > 1)
    if not shown.any():
        return None
    points: Any = slice(None) if shown.all() else shown.repeat(strands.counts)
    counts, settings = strands.counts[shown], scene.cycles_curves
    shape = "polyline" if is_straight else SHAPES[settings.shape]
    curves = sheaf.Curves(shape=shape, radii=settled(np.abs(radii[points])),
                          starts=settled((counts.cumsum() - counts).astype(np.uint32)),
                          subdivisions=min(settings.subdivisions, MAX_SUBDIVISIONS))
    return sheaf.Part(material=worn.index, positions=settled(strands.positions[points]), curves=(curves,),
                      attributes=export_attributes(worn, read, {"POINT": points, "CURVE": shown}))
