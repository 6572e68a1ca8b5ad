"""UsdGeom's implicit shapes, as polygons."""

from typing import Any, NamedTuple

import numpy as np
from pxr import UsdGeom

from .primvars import Array

SEGMENTS = 64  # round an axis
SHAPES = (UsdGeom.Cube, UsdGeom.Plane, UsdGeom.Sphere, UsdGeom.Cylinder, UsdGeom.Cylinder_1, UsdGeom.Cone,
          UsdGeom.Capsule, UsdGeom.Capsule_1)
# Shapes are made along Z. These orders of their coordinates turn them to each axis.
AXES = {"X": [2, 0, 1], "Y": [1, 2, 0], "Z": [0, 1, 2]}


class Shape(NamedTuple):
    points: Array
    quads: Array
    normals: Array | None = None

    def along(self, axis: str) -> "Shape":
        order = AXES.get(axis, AXES["Z"])
        normals = None if self.normals is None else self.normals[:, order]
        return Shape(self.points[:, order], self.quads, normals)


def revolve(profile: Array) -> Shape:
    """A row of the profile is a radius, a height and the latitude of the normal. They rise."""
    angles = np.linspace(0, 2 * np.pi, SEGMENTS, endpoint=False)

    def rings(radii: Array, heights: Array) -> Array:
        return np.column_stack([np.outer(radii, np.cos(angles)).ravel(),
                                np.outer(radii, np.sin(angles)).ravel(), np.repeat(heights, SEGMENTS)])

    radii, heights, latitudes = profile.T
    bands = np.flatnonzero(np.diff(profile[:, :2], axis=0).any(axis=1))[:, None] * SEGMENTS
    here, beside = bands + np.arange(SEGMENTS), bands + np.roll(np.arange(SEGMENTS), -1)
    quads = np.stack([here, beside, beside + SEGMENTS, here + SEGMENTS], axis=2).reshape(-1, 4)
    return Shape(rings(radii, heights), quads, rings(np.cos(latitudes), np.sin(latitudes)))


def arc(radius: float, height: float, start: float, end: float) -> Array:
    latitudes = np.linspace(start, end, SEGMENTS // 4 + 1)
    return np.stack([radius * np.cos(latitudes), height + radius * np.sin(latitudes), latitudes], axis=1)


def capsule(bottom: float, top: float, height: float) -> Shape:
    slope = np.arcsin(np.clip((bottom - top) / height, -1, 1)) if height else 0
    return revolve(np.concatenate([arc(bottom, -height / 2, -np.pi / 2, slope),
                                   arc(top, height / 2, slope, np.pi / 2)]))


def cylinder(bottom: float, top: float, height: float, has_caps: bool = True) -> Shape:
    slope, half = np.arctan2(bottom - top, height), height / 2
    side = [(bottom, -half, slope), (top, half, slope)]
    return revolve(np.array([(0, -half, -np.pi / 2), (bottom, -half, -np.pi / 2), *side,
                             (top, half, np.pi / 2), (0, half, np.pi / 2)] if has_caps else side))


def read_shape(prim: Any, time: float) -> Shape:
    def number(*names: str) -> float:
        values = (prim.GetAttribute(name).Get(time) for name in names if prim.HasAttribute(name))
        return float(next(values, 0))

    if prim.IsA(UsdGeom.Cube):
        corners = np.array([(x, y, z) for z in (-0.5, 0.5) for y in (-0.5, 0.5) for x in (-0.5, 0.5)])
        return Shape(corners * number("size"), np.array(
            [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]))
    if prim.IsA(UsdGeom.Sphere):
        return capsule(number("radius"), number("radius"), 0)
    axis = prim.GetAttribute("axis").Get()
    if prim.IsA(UsdGeom.Plane):
        corners = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)])
        sides = (number("width"), number("length"))[::1 if axis == "Z" else -1]
        return Shape(corners * (*sides, 0), np.array([(0, 1, 2, 3)])).along(axis)
    top = 0 if prim.IsA(UsdGeom.Cone) else number("radiusTop", "radius")
    sizes = number("radiusBottom", "radius"), top, number("height")
    is_capsule = prim.IsA(UsdGeom.Capsule) or prim.IsA(UsdGeom.Capsule_1)
    return (capsule(*sizes) if is_capsule else cylinder(*sizes)).along(axis)
