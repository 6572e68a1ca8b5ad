"""The cameras that Sheaf places. They stand where common/scene/{framing,camera}.c put them, so that a view is
the same whichever engine renders it. Matrices are in Blender's axes, where +Z is up."""

import math

import numpy
from mathutils import Matrix, Vector

from sheaf.blender.render.channel import Json
from sheaf.blender.render.exr import Floats
from sheaf.blender.render.model import Model

AUTOMATIC_HALF_HEIGHT = math.tan(math.radians(30) / 2)
AZIMUTH = math.radians(30)
FILL = 0.86  # of the picture's width or height
FLAT_DEPTH = 0.25  # of its width or height: a model this shallow is seen from the front
TURNTABLE_POINTS = 64


def from_sheaf(vector: list[float]) -> Vector:
    return Vector((vector[0], -vector[2], vector[1]))


def to_sheaf(vector: Vector) -> list[float]:
    return [vector[0], vector[2], -vector[1]]


def posed(view: Json, model: Model | None) -> tuple[Matrix, float]:
    """The camera of a pose, and how far away its target is. A relative pose comes with the model."""
    eye, sight = from_sheaf(view["eye"]), from_sheaf(view["target"]) - from_sheaf(view["eye"])
    if model:
        eye, sight = model.centre + eye * model.radius, sight * model.radius
    forward = sight.normalized()
    right = forward.cross((0, 0, 1)).normalized() if forward.xy.length else Vector((1, 0, 0))
    axes = Matrix((right, right.cross(forward), -forward)).transposed()
    return Matrix.Translation(eye) @ axes.to_4x4(), sight.length


def swept_points(model: Model) -> Floats:
    """Two circles that hold all that the model's bounds sweep as they turn."""
    radius = (model.upper - model.centre).xy.length
    angles = numpy.linspace(0, 2 * math.pi, TURNTABLE_POINTS, endpoint=False)
    x, y = model.centre.xy
    return numpy.array([(x + radius * math.sin(angle), y + radius * math.cos(angle), z)
                        for angle in angles for z in (model.lower.z, model.upper.z)], numpy.float32)


def automatic(model: Model, aspect: float, elevation: float, turning: bool) -> Matrix:
    """As close as shows every point: each side of the view's pyramid is pushed out until it holds them."""
    size = model.upper - model.lower
    azimuth = 0 if size.y < FLAT_DEPTH * max(size.x, size.z) else AZIMUTH
    axes = Matrix.Rotation(azimuth, 3, "Z") @ Matrix.Rotation(math.radians(90 - elevation), 3, "X")
    points = (swept_points(model) if turning else model.points) @ numpy.array(axes)
    middles, distances = [], []
    for axis, slope in enumerate((AUTOMATIC_HALF_HEIGHT * FILL * aspect, AUTOMATIC_HALF_HEIGHT * FILL)):
        reach, opposite_reach = ((sign * points[:, axis] + slope * points[:, 2]).max() for sign in (1, -1))
        middles.append((reach - opposite_reach) / 2)
        distances.append((reach + opposite_reach) / (2 * slope))
    return axes.to_4x4() @ Matrix.Translation((*middles, max(distances)))


def turn_angle(frame: int, frames: int) -> float:
    """By how much a turntable turns all but the model, which so seems to turn anticlockwise from above."""
    return -2 * math.pi * (frame % frames) / frames


def turn_about(model: Model, angle: float) -> Matrix:
    pivot = Matrix.Translation(model.centre)
    return pivot @ Matrix.Rotation(angle, 4, "Z") @ pivot.inverted()
