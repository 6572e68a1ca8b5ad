"""What graphs read of an object or an instance as a whole, under the names in docs/shaders.md."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from .evaluation import Frame
from .hashes import hash_name, hash_words, to_unit
from .mesh_attributes import LAYOUTS, read_values
from .mesh_data import Floats, read
from .placements import Placement, read_column

NESTING = 8  # the length of an instance's `persistent_id`, which numbers it at each level from the innermost
NO_LEVEL = 2 ** 31 - 1


class BeyondExport(Exception):
    """Cycles may read a value that Blender does not let Python see."""


def as_rgba(values: Any) -> Floats:
    """A number is a grey, and what a vector lacks is 0, but for alpha."""
    rgba = np.zeros((len(values), 4), np.float32)
    rgba[:, 3] = 1
    rgba[:, :3 if values.shape[1] == 1 else values.shape[1]] = values
    return rgba


def read_property(owners: Iterable[Any], name: str) -> Floats | None:
    """From the first that has it, as a custom property or else by a path in Blender's API."""
    for owner in owners:
        for path in (f'["{bpy.utils.escape_identifier(name)}"]', name) if owner and name else ():
            try:
                values = np.array(owner.path_resolve(path)).reshape(1, -1)
            except ValueError:
                continue
            if values.dtype.kind in "bif" and 1 <= values.size <= 4:
                return as_rgba(values)
    return None


def read_levels(placement: Placement, frame: Frame) -> Any:
    count = len(frame.depsgraph.object_instances)
    return read_column(frame.depsgraph, "persistent_id", np.int32, count, NESTING)[placement.rows]


def holds_instance_attribute(holder: Any, name: str) -> bool:
    """At any depth, in an evaluated object or in a set of geometry that it instances."""
    if isinstance(holder, bpy.types.Collection):
        return any(holds_instance_attribute(member, name) for member in holder.all_objects)
    if isinstance(holder, bpy.types.Object):
        if not any(modifier.type == "NODES" for modifier in holder.modifiers):
            return False
        if bpy.app.version < (4, 5) or not holder.is_evaluated:
            return True
        holder = holder.evaluated_geometry()
    points = holder and holder.instances_pointcloud()
    return bool(points) and (name in points.attributes or any(
        holds_instance_attribute(inner, name) for inner in holder.instance_references()))


def read_from_geometry_nodes(placement: Placement, name: str, frame: Frame) -> Floats | None:
    """An attribute of the instances that the instancer's own modifiers make."""
    if not holds_instance_attribute(placement.instancer, name):
        if holds_instance_attribute(placement.source, name):
            raise BeyondExport
        return None
    if bpy.app.version < (4, 5) or placement.instancer.type != "MESH" or placement.particle_system:
        raise BeyondExport
    geometry = placement.instancer.evaluated_geometry()
    # With any of those beside them, the instances are numbered at another level.
    if geometry.curves or geometry.pointcloud or geometry.volume or geometry.grease_pencil or any(
            holds_instance_attribute(inner, name) for inner in geometry.instance_references()):
        raise BeyondExport
    points = geometry.instances_pointcloud()
    attribute, ids = points.attributes[name], points.attributes.get("id")
    numbers = read(ids.data, "value", np.int32) if ids else np.arange(len(points.points))
    distinct, places = np.unique(numbers, return_index=True)
    if attribute.data_type not in LAYOUTS or len(distinct) < len(numbers):
        raise BeyondExport
    levels = read_levels(placement, frame)
    outermost = levels[np.arange(len(levels)), (levels != NO_LEVEL).sum(axis=1) - 1]
    return as_rgba(read_values(attribute)[places[np.searchsorted(distinct, outermost)]])


def read_of_instancer(placement: Placement, name: str, frame: Frame) -> Floats | None:
    values = read_from_geometry_nodes(placement, name, frame) if placement.instancer else None
    particles = placement.particle_system and placement.particle_system.settings
    owners = particles, placement.instancer, placement.source, placement.source.data
    return read_property(owners, name) if values is None else values


def read_of_particles(placement: Placement, name: str, frame: Frame) -> Floats | None:
    """Child particles, whose numbers come after their parents', read as 0."""
    if not placement.particle_system:
        return None
    particles = placement.particle_system.particles
    numbers = np.arange(len(particles))
    if name in ("index", "random"):
        values = (numbers if name == "index" else to_unit(hash_words(numbers, 0)))[:, None]
    elif name == "age":
        values = frame.number - read(particles, "birth_time", np.float32, 1)
    else:
        values = read(particles, name, np.float32, 1 if name in ("lifetime", "size") else 3)
    padded = np.concatenate([values, np.zeros((1, values.shape[1]))]).astype(np.float32)
    chosen: Floats = padded[read_levels(placement, frame)[:, 0].clip(0, len(particles))]
    return chosen


def read_random(placement: Placement) -> Floats:
    ids = placement.random_ids
    return to_unit(hash_words(hash_name(placement.source.name), 0) if ids is None else ids)[:, None]


def read_object_attribute(placement: Placement, name: str, frame: Frame) -> Floats | None:
    """One row for all copies, or a row for each. None for what is missing, or is not of an object."""
    family, _, own_name = name.partition(":")
    scene = frame.depsgraph.scene_eval
    match family:
        case "object_color":
            return np.array([placement.colour[:3]], np.float32)
        case "object_alpha":
            return np.array([placement.colour[3:]], np.float32)
        case "object_index":
            return np.array([[placement.source.pass_index]], np.float32)
        case "object_random":
            return read_random(placement)
        case "object":
            return read_property((placement.source, placement.source.data), own_name)
        case "instancer":
            return read_of_instancer(placement, own_name, frame)
        case "view_layer":
            return read_property((frame.depsgraph.view_layer_eval, scene, scene.world), own_name)
    if family.startswith("particle_"):
        return read_of_particles(placement, name.removeprefix("particle_"), frame)
    return None
