"""Cycles' passes that Sheaf's engine renders, and how they are made of the film's RENDER_PASSES
(common/job/film_channels.h)."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

import bpy
import numpy

from sheaf.blender.render.exr import Floats

NOTHING_HIT = 1e10  # Cycles' depth there

# The components of the rows that do not have three.
NARROW_ROWS = {"z": 1, "index_ob": 1, "index_ma": 1, "clarity": 1, "move_after": 2}


def depth(z: Floats) -> Floats:
    return numpy.where(z == 0, numpy.float32(NOTHING_HIT), z)


def mist(clarity: Floats) -> Floats:
    return numpy.clip(1 - clarity, 0, 1)


def quotient(above: Floats, below: Floats) -> Floats:
    return numpy.divide(above, below, out=numpy.zeros_like(above), where=below != 0)


def vector(before: Floats, after: Floats) -> Floats:
    """The mean of the samples that met something, whose share is the third number of `before`."""
    return quotient(numpy.concatenate([before[..., :2], after], axis=2), before[..., 2:])


def without_colour(light: Floats, colour: Floats) -> Floats:
    """Where the colour lacks a channel, the mean of the others stands in, so that the light looks grey."""
    known = colour != 0
    ratios = quotient(light, colour)
    count = known.sum(axis=2, keepdims=True, dtype=numpy.float32)
    return numpy.where(known, ratios, quotient(ratios.sum(axis=2, keepdims=True), count))


class Pass(NamedTuple):
    switch: str  # its path from a view layer
    names: tuple[str, str]  # before Blender 5, and since
    components: str
    rows: tuple[str, ...]
    make: Callable[..., Floats] = numpy.asarray  # takes the planes of those rows

    @property
    def name(self) -> str:
        return self.names[bpy.app.version >= (5, 0)]


def lobe_passes(kind: str, short: str) -> list[Pass]:
    colour, title = f"{short}_col", kind.title()
    return [Pass(f"use_pass_{kind}_{part}", (short.title() + end.title(), f"{title} {part.title()}"), "RGB",
                 (f"{short}_{end}", colour), without_colour)
            for part, end in (("direct", "dir"), ("indirect", "ind"))
            ] + [Pass(f"use_pass_{kind}_color", (f"{short.title()}Col", f"{title} Color"), "RGB", (colour,))]


PASSES = [
    Pass("use_pass_z", ("Depth", "Depth"), "Z", ("z",), depth),
    Pass("use_pass_mist", ("Mist", "Mist"), "Z", ("clarity",), mist),
    Pass("use_pass_normal", ("Normal", "Normal"), "XYZ", ("world_normal",)),
    Pass("use_pass_vector", ("Vector", "Vector"), "XYZW", ("move_before", "move_after"), vector),
    Pass("use_pass_object_index", ("IndexOB", "Object Index"), "X", ("index_ob",)),
    Pass("use_pass_material_index", ("IndexMA", "Material Index"), "X", ("index_ma",)),
    Pass("use_pass_emit", ("Emit", "Emission"), "RGB", ("emit",)),
    Pass("use_pass_environment", ("Env", "Environment"), "RGB", ("env",)),
    *lobe_passes("diffuse", "diff"), *lobe_passes("glossy", "gloss"), *lobe_passes("transmission", "trans"),
    Pass("cycles.denoising_store_passes", ("Denoising Albedo",) * 2, "RGB", ("denoising_albedo",)),
    Pass("cycles.denoising_store_passes", ("Denoising Normal",) * 2, "XYZ", ("denoising_normal",)),
]


def passes_on(layer: Any) -> list[Pass]:
    return [each for each in PASSES if attrgetter(each.switch)(layer)]


def rows_of(passes: Iterable[Pass]) -> list[str]:
    return sorted({row for each in passes for row in each.rows})


def make_passes(planes: dict[str, Floats]) -> dict[tuple[str, str], Floats]:
    """By name and components, each pass whose rows are among the planes."""
    return {(each.name, each.components): each.make(*(planes[row] for row in each.rows))
            for each in PASSES if all(row in planes for row in each.rows)}
