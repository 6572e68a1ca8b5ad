"""What Cycles blurs and Sheaf does not. None of it counts in a scene that stands still."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..export.changes import Changes
from ..export.curves import shows_curves
from ..export.deformation import is_plain_velocity, velocity_of
from ..export.evaluation import Frame
from ..export.placements import Placement

# Cycles takes these at the frame itself, and the export at the middle of the shutter.
TAKEN_AT_THE_FRAME = (bpy.types.Material, bpy.types.World, bpy.types.Camera)


def may_travel(placement: Placement, changes: Changes) -> bool:
    """What depends on time counts even while it rests."""
    return not changes.moved.isdisjoint(placement.owner_ids) or (
        bool(placement.instancer) and placement.owner_ids[-1] in changes.reshaped)


def has_velocity(placement: Placement) -> bool:
    if placement.type == "VOLUME":
        return any(grid.name.startswith(("vel", placement.data.velocity_grid or "vel"))
                   for grid in placement.data.grids)
    return placement.type in ("MESH", "CURVES", "POINTCLOUD") and bool(velocity_of(placement.data))


def may_vary(socket: Any) -> bool:
    """Whether anything but constants reaches the input of a shader."""
    return any(socket.type != "SHADER" or link.from_node.type == "GROUP" or
               any(map(may_vary, link.from_node.inputs)) for link in socket.links)


def holds_uneven_volume(placement: Placement) -> bool:
    outputs = (material.node_tree.get_output_node("CYCLES") for material in placement.materials
               if material and material.node_tree)
    return placement.type == "VOLUME" or any(each and may_vary(each.inputs["Volume"]) for each in outputs)


def is_smoke(placement: Placement) -> bool:
    return any(modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN" and
               modifier.domain_settings.domain_type == "GAS" for modifier in placement.source.modifiers)


def blur_causes(placement: Placement, frame: Frame) -> Iterator[str]:
    shutter = frame.shutter
    if not shutter or not shutter.step_count(placement.owners):
        return
    if is_smoke(placement) or (placement.type == "VOLUME" and has_velocity(placement)) or (
            may_travel(placement, frame.changes) and holds_uneven_volume(placement)):
        yield "Sheaf does not blur what is inside a volume"
    if not shutter.deforms(placement.owners):
        return
    is_reshaped = placement.owner_ids[0] in frame.changes.reshaped
    if shows_curves(placement) and (is_reshaped or (placement.type != "MESH" and has_velocity(placement))):
        yield "Sheaf does not blur curves or points that change their shape"
    if placement.type == "MESH" and has_velocity(placement) and \
            not is_plain_velocity(velocity_of(placement.data)):
        yield "its velocity attribute is not a vector on each point"


def shutter_causes(frame: Frame) -> Iterator[str]:
    shutter, changes = frame.shutter, frame.changes
    if not shutter or not shutter.blurs:
        return
    zooms = frame.camera and changes.touch(frame.camera.data)
    if frame.depsgraph.scene_eval.cycles.rolling_shutter_type != "NONE" and (
            changes.moved or changes.reshaped or zooms or any(map(has_velocity, frame.placements))):
        yield "Sheaf lacks a rolling shutter"
    if shutter.middle and any(isinstance(data, TAKEN_AT_THE_FRAME) for data in changes.updated.values()):
        yield "its shutter is not centred on the frame, and a material, the world or a lens is animated"
