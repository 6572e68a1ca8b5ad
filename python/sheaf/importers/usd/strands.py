"""Points, and basis and NURBS curves.

Sheaf draws a Catmull-Rom spline through points, so any other kind of curve is sampled. A Sampling says how:
as weights on the file's vertices, which serve for the points, the widths and the primvars alike.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from pxr import UsdGeom

import sheaf

from ..conversion import BadInput, Conversion
from .looks import Look
from .primvars import Array, Primvar, array_of
from .vertices import fitted, read_primvars, shading_fields

STRANDS = (UsdGeom.Points, UsdGeom.BasisCurves, UsdGeom.NurbsCurves)
NURBS_STEPS = 4  # samples for each control point
THIN = 0.002  # Curves without widths are so thick, beside their extent.


class Basis(NamedTuple):
    stride: int  # vertices from one segment to the next
    steps: int  # samples in a segment
    matrix: Array  # from the powers of t, rising, to the weights of a segment's vertices
    padding: int = 0  # phantom vertices at each end of a pinned curve


LINEAR = Basis(1, 1, np.array([[1, 0], [-1, 1]]))
BASES = {
    "bezier": Basis(3, 6, np.array([[1, 0, 0, 0], [-3, 3, 0, 0], [3, -6, 3, 0], [-1, 3, -3, 1]])),
    "bspline": Basis(1, 2, np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6, 1),
    "catmullRom": Basis(1, 1, np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2, 1),
}


class Sampling(NamedTuple):
    """Each array but the last has a row for each sample."""

    curves: Array
    along: Array  # how many segments from its curve's start
    vertices: Array
    weights: Array
    knots: Array  # the number of varying values of each curve

    def of(self, primvar: Primvar) -> Array:
        values = primvar.flattened()
        if primvar.interpolation == "uniform":
            return np.asarray(values[self.curves])
        if primvar.interpolation == "vertex":
            return np.asarray(np.einsum("sv,svw->sw", self.weights.astype(np.float32), values[self.vertices]))
        knots, before = self.knots[self.curves], self.along.astype(np.int64)
        first, share = (np.cumsum(self.knots) - self.knots)[self.curves], (self.along - before)[:, None]
        start, end = values[first + before % knots], values[first + (before + 1) % knots]
        return np.asarray(start + share * (end - start))


def sample_basis(counts: Array, basis: Basis, wrap: str) -> Sampling:
    order, is_periodic = len(basis.matrix), wrap == "periodic"
    padding = basis.padding if wrap == "pinned" else 0
    segments = (counts if is_periodic else counts + 2 * padding - order + basis.stride).clip(0)
    segments //= basis.stride
    samples = np.where(segments > 0, segments * basis.steps + 1, 0)
    curves = np.repeat(np.arange(len(counts)), samples)
    along = (np.arange(len(curves)) - (np.cumsum(samples) - samples)[curves]) / basis.steps
    segment = np.minimum(along.astype(np.int64), segments[curves] - 1)
    weights = (along - segment)[:, None] ** np.arange(order) @ basis.matrix
    vertices, count = (segment * basis.stride - padding)[:, None] + np.arange(order), counts[curves, None]
    if padding:  # A phantom is its end's neighbour, mirrored in that end.
        for column, inward, is_phantom in (0, 1, vertices[:, 0] < 0), (3, -1, vertices[:, 3] >= count[:, 0]):
            moved = weights[:, column] * is_phantom
            weights[:, [column, column + inward, column + 2 * inward]] += moved[:, None] * (-1, 2, -1)
    first = (np.cumsum(counts) - counts)[curves, None]
    return Sampling(curves, along, first + vertices % count, weights, segments + (not is_periodic))


def spline_weights(knots: Array, order: int, places: Array) -> Array:
    """The recursion of Cox and de Boor: a row for each place, and a column for each control point."""
    at = places[:, None]
    weights = ((knots[:-1] <= at) & (at < knots[1:])).astype(np.float64)
    for degree in range(1, order):
        spans = knots[degree:] - knots[:-degree]
        rising = (at - knots[:-degree]) / np.where(spans > 0, spans, 1) * weights
        weights = rising[:, :-1] + (weights - rising)[:, 1:]
    return weights


def sample_nurbs(prim: Any, counts: Array, time: float) -> Sampling:
    orders = array_of(prim.GetAttribute("order"), time, np.int64)
    knots, ranges, masses = (array_of(prim.GetAttribute(name), time, np.float64)
                             for name in ("knots", "ranges", "pointWeights"))
    if len(orders) != len(counts) or (orders < 2).any() or (orders > counts).any() \
            or len(knots) != (counts + orders).sum():
        raise BadInput(f"{prim.GetPath()}: its orders and knots do not fit its curveVertexCounts")
    masses = masses if len(masses) == counts.sum() else np.ones(counts.sum())
    pieces = []
    for curve, (first, count, order, own) in enumerate(zip(
            np.cumsum(counts) - counts, counts, orders, np.split(knots, np.cumsum(counts + orders)))):
        asked = ranges[curve] if len(ranges) == len(counts) else own[[0, -1]]
        start, end = np.clip(asked, own[order - 1], own[count])
        shares = np.linspace(0, 1, NURBS_STEPS * count)
        places = np.minimum(start + shares * (end - start), np.nextafter(end, start))
        weights = spline_weights(own, order, places) * masses[first:first + count]
        vertices = np.argmax(weights > 0, axis=1)[:, None] + np.arange(orders.max())
        weights = np.take_along_axis(np.pad(weights, ((0, 0), (0, orders.max()))), vertices, axis=1)
        pieces.append((np.full(len(places), curve), shares * (count - order + 1), first + vertices % count,
                       weights / weights.sum(axis=1, keepdims=True).clip(1e-30)))
    curves, along, vertices, weights = map(np.concatenate, zip(*pieces))
    return Sampling(curves, along, vertices, weights, counts - orders + 2)


def sample(prim: Any, point_count: int,
           time: float) -> tuple[Literal["spheres", "polyline", "round"], Sampling]:
    """Sheaf's shape for it, and its samples."""
    if prim.IsA(UsdGeom.Points):
        each = np.arange(point_count)
        return "spheres", Sampling(each, np.zeros(point_count), each[:, None], np.ones((point_count, 1)),
                                   np.ones_like(each))
    counts = array_of(prim.GetAttribute("curveVertexCounts"), time, np.int64)
    if (counts < 0).any() or counts.sum() != point_count:
        raise BadInput(f"{prim.GetPath()}: curveVertexCounts: they add up to {counts.sum()}, "
                       f"but there are {point_count} points")
    if prim.IsA(UsdGeom.NurbsCurves):
        return "round", sample_nurbs(prim, counts, time)
    kind, basis, wrap = (prim.GetAttribute(name).Get() for name in ("type", "basis", "wrap"))
    if kind == "linear" or basis not in BASES:
        return "polyline", sample_basis(counts, LINEAR, wrap)
    return "round", sample_basis(counts, BASES[basis], wrap)


def read_strands(prim: Any, look: Look, time: float, conversion: Conversion) -> list[sheaf.Part]:
    points = array_of(prim.GetAttribute("points"), time).reshape(-1, 3)
    if not len(points):
        return []
    shape, sampling = sample(prim, len(points), time)
    if not len(sampling.curves):
        return []
    sizes = {"vertex": len(points), "varying": sampling.knots.sum(), "faceVarying": sampling.knots.sum(),
             "uniform": len(sampling.knots)}
    primvars = read_primvars(prim, {"widths", *look.primvars}, sizes, time, conversion)
    widths = primvars.pop("widths", None)
    if not widths and len(given := array_of(prim.GetAttribute("widths"), time)):
        # Writers often leave out the interpolation, so their number decides.
        widths = fitted(Primvar(given[:, None], "constant"), f"{prim.GetPath()}: widths", sizes, conversion)
    if widths:
        radii = sampling.of(widths)[:, 0].clip(0) / 2
    else:  # Points that sample a surface then nearly touch.
        share = 0.5 / max(np.sqrt(len(points)), 10) if shape == "spheres" else THIN / 2
        radii = np.full(len(sampling.curves), share * (np.linalg.norm(np.ptp(points, axis=0)) or 1))
    starts = None if shape == "spheres" else np.flatnonzero(np.diff(sampling.curves, prepend=-1))
    fields = shading_fields(look if look.is_graph else look._replace(uv_names=()),
                            {name: sampling.of(primvar) for name, primvar in primvars.items()}, len(radii))
    return [sheaf.Part(material=look.material, positions=sampling.of(Primvar(points, "vertex")),
                       curves=[sheaf.Curves(shape=shape, radii=radii, starts=starts)], **fields)]
