"""NURBS surfaces, which Maya and Rhino export as they are."""

import numpy as np
import ufbx

from ...nodes import Part
from ..conversion import BadInput
from .library import Array, view

# The steps along each span, and the most along a side: each point costs a call.
STEPS, MAX_STEPS = 8, 256


def parameters(basis: ufbx.NurbsBasis) -> Array:
    knots = view(basis.spans)
    spans = len(knots) - 1
    steps = spans * (1 if basis.order <= 2 else max(min(STEPS, MAX_STEPS // spans), 1))
    return np.interp(np.linspace(0, spans, steps + 1), np.arange(spans + 1), knots)


def tessellate(surface: ufbx.NurbsSurface, material: int) -> Part:
    if not all(basis.valid and len(basis.spans) > 1 for basis in (surface.basis_u, surface.basis_v)):
        raise BadInput("its knots do not make a NURBS surface")
    us, vs = parameters(surface.basis_u), parameters(surface.basis_v)
    points = np.array([surface.evaluate(u, v)[1:] for v in vs.tolist() for u in us.tolist()])
    normals = np.cross(points[:, 1], points[:, 2])
    grid = np.arange(len(points)).reshape(len(vs), len(us))
    a, b, c, d = (each.ravel() for each in (grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]))
    triangles = np.column_stack([a, b, c, a, c, d]).reshape(-1, 3)
    across, up = np.meshgrid(*((each - each[0]) / (each[-1] - each[0]) for each in (us, vs)))
    return Part(material=material, positions=points[:, 0], normals=normals, triangles=triangles,
                uv0=np.column_stack([across.ravel(), 1 - up.ravel()]))
