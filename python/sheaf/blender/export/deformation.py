"""How a mesh changes its shape while the shutter is open."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .mesh_data import Floats, read, read_positions

POSITIONS = "positions"


class Deformation(NamedTuple):
    """What is added at each step. A row has all the steps of one point or corner."""

    positions: Floats
    normals: dict[str, Floats]  # by domain; without its own, the normals stay as they are


def read_shape(mesh: Any) -> dict[str, Floats]:
    """Its positions, and by domain the normals that it may be shaded with."""
    shape = {POSITIONS: read_positions(mesh)}
    if mesh.normals_domain != "FACE":
        shape["POINT"] = read(mesh.vertex_normals, "vector", np.float32, 3)
    if mesh.normals_domain == "CORNER":
        shape["CORNER"] = read(mesh.corner_normals, "vector", np.float32, 3)
    return shape


def from_shapes(mesh: Any, shapes: Sequence[dict[str, Floats] | None]) -> Deformation | None:
    """As in Cycles, the mesh keeps its own shape at a step where it has another number of points, or none."""
    own = read_shape(mesh)
    fitting = [shape if shape and len(shape[POSITIONS]) == len(own[POSITIONS]) else own for shape in shapes]
    offsets = {name: np.hstack([shape[name] - values if name in shape and len(shape[name]) == len(values) else
                                np.zeros_like(values) for shape in fitting]) for name, values in own.items()}
    positions = np.nan_to_num(offsets.pop(POSITIONS), posinf=0, neginf=0)
    return Deformation(positions, offsets) if positions.any() else None


def velocity_of(data: Any) -> Any:
    """The attribute from which Cycles takes the motion of a mesh that has it, as a fluid's does."""
    return data.attributes.get("velocity")


def is_plain_velocity(attribute: Any) -> bool:
    return (attribute.domain, attribute.data_type) == ("POINT", "FLOAT_VECTOR")


def from_velocity(attribute: Any, seconds: float) -> Deformation | None:
    """`seconds` is half of the time for which the shutter is open."""
    if not is_plain_velocity(attribute):
        return None
    velocities = read(attribute.data, "vector", np.float32, 3)
    way = np.nan_to_num(velocities * np.float32(seconds), posinf=0, neginf=0)
    return Deformation(np.hstack([-way, way]), {}) if way.any() else None
