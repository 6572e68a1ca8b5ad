"""What Cycles blurs and Sheaf does not. None of it counts in a scene that stands still."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..export.changes import Changes
from ..export.curves import shows_curves
from ..export.deformation import is_plain_velocity, velocity_of
from ..export.evaluation import Frame
from ..export.mesh_data import read_positions
from ..export.placements import Placement
from ..export.shutter import step_times
from ..export.steps import CameraStep
from .volumes import faces_meet_box, faces_of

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


def volume_inputs(materials: Iterable[Any]) -> list[Any]:
    """Those that are linked."""
    outputs = (each.node_tree.get_output_node("CYCLES") for each in materials if each and each.node_tree)
    return [output.inputs["Volume"] for output in outputs if output and output.inputs["Volume"].is_linked]


def holds_uneven_volume(placement: Placement) -> bool:
    return placement.type == "VOLUME" or any(map(may_vary, volume_inputs(placement.materials)))


def needs_steps() -> bool:
    """Whether the survey must see the steps of each frame, which is slower: to follow the camera through
    volumes, or to tell whether a displaced mesh deforms."""
    materials = bpy.data.materials
    return bool(bpy.data.volumes or volume_inputs(materials)) or any(
        material.displacement_method != "BUMP" for material in materials)


def camera_may_cross(placement: Placement, camera_steps: Sequence[CameraStep]) -> bool:
    """Whether the box round the camera's way, as an instance sees it, meets the boundary of its volume."""
    steps = placement.matrices[:, None] if placement.steps is None else placement.steps
    times = step_times(max(steps.shape[1], len(camera_steps)))
    eyes = resampled(np.array([step.matrix[:, 3] for step in camera_steps])[None], times)
    seen = (np.linalg.pinv(np.nan_to_num(resampled(steps, times))) @ eyes[..., None])[..., :3, 0]
    slack = np.abs(placement.deformation.positions).max() if placement.deformation else 0
    low, high = seen.min(1) - slack, seen.max(1) + slack
    corners = (read_positions(placement.data) if placement.type == "MESH" else
               np.array(placement.source.bound_box))
    first, last = corners.min(0), corners.max(0)
    is_near = (high > low).any(1) & (low <= last).all(1) & (high >= first).all(1)
    if placement.type != "MESH":
        return bool((is_near & ((low < first) | (high > last)).any(1)).any())
    return any(faces_meet_box(faces_of(placement.data), np.eye(4), *box)
               for box in zip(low[is_near], high[is_near]))


def resampled(steps: NDArray[Any], times: Sequence[float]) -> NDArray[Any]:
    """Along its second axis, at the nearest step to each time."""
    return steps[:, np.rint((np.array(times) + 1) / 2 * (steps.shape[1] - 1)).astype(int)]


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
    if frame.steps and needs_steps() and frame.camera and frame.camera.type == "CAMERA":
        volumes = (each for each in frame.placements if each.type == "VOLUME" or (
            each.type == "MESH" and each.data.polygons and volume_inputs(each.materials)))
        if any(camera_may_cross(each, frame.steps.camera(frame.camera)) for each in volumes):
            yield "the camera may enter or leave a volume while the shutter is open"
    if shutter.middle and any(isinstance(data, TAKEN_AT_THE_FRAME) for data in changes.updated.values()):
        yield "its shutter is not centred on the frame, and a material, the world or a lens is animated"
