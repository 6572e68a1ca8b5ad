"""Adaptive subdivision, which Blender leaves to Cycles.

Blender's own modifier makes the same limit surface. So each object gets the one level at which no edge is
longer than its dicing rate in any of the frames, and what stands still is exported once.
"""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from ..render.properties import temporarily
from .changes import identity
from .mesh_attributes import read_edges
from .mesh_data import read_positions
from .node_trees import output_node, uses_nodes

MAX_FACES = 1 << 20  # An object gets no further level once it has more.
MAX_LEVEL = 11  # the modifier's own limit
TRIAL_LEVEL = 2  # Edges are measured at this one, so that the middle of a large face counts too.
SMOOTH_RATE = 2  # In pixels. Where nothing is displaced, shorter edges show nothing more.


def adaptive_modifier(member: Any, scene: Any) -> Any:
    """None unless Cycles would dice the object. That takes a Subdivision Surface at the end of the stack."""
    last = member.modifiers[-1] if member.type == "MESH" and member.modifiers else None
    if not (last and last.type == "SUBSURF" and last.show_render):
        return None
    if bpy.app.version >= (5, 0):
        return last if last.use_adaptive_subdivision else None
    is_adaptive = member.cycles.use_adaptive_subdivision and scene.cycles.feature_set == "EXPERIMENTAL"
    return last if is_adaptive else None


def displaces(material: Any) -> bool:
    if not material or material.displacement_method == "BUMP" or not uses_nodes(material):
        return False
    output = output_node(material)
    return bool(output and output.inputs["Displacement"].is_linked)


def is_displaced(member: Any) -> bool:
    return any(displaces(slot.material) for slot in member.material_slots)


def dicing_rate(member: Any, scene: Any) -> float:
    """In pixels."""
    own = member.modifiers[-1].adaptive_pixel_size if bpy.app.version >= (5, 0) else member.cycles.dicing_rate
    return float(max(own * scene.cycles.dicing_rate, 0.1))


def edge_pixels(member: Any, camera: Any, scene: Any) -> Any:
    """How long each edge would look, were it turned to face the camera. Those out of view count for less."""
    matrix = np.array(camera.matrix_world.normalized().inverted() @ member.matrix_world)
    ends = (read_positions(member.data) @ matrix[:3, :3].T + matrix[:3, 3])[read_edges(member.data)]
    lengths, middles = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1), ends.mean(axis=1)
    frame = np.array(camera.data.view_frame(scene=scene))
    is_flat = camera.data.type == "ORTHO"
    scales = 1 if is_flat else np.linalg.norm(middles, axis=1).clip(camera.data.clip_start) / -frame[0, 2]
    reach = np.abs(frame[:, :2]).max(axis=0) * (1 if is_flat else middles[:, 2:] / frame[0, 2])
    is_seen = (np.abs(middles[:, :2]) <= reach + lengths[:, None]).all(axis=1)
    width = scene.render.resolution_x * scene.render.resolution_percentage / 100
    pixels = lengths / scales * width / np.ptp(frame[:, 0])
    return np.where(is_seen, pixels, pixels / scene.cycles.offscreen_dicing_scale)


def level_needed(member: Any, camera: Any, scene: Any) -> int:
    """From the evaluated object at TRIAL_LEVEL."""
    if not member.data.polygons or camera.type != "CAMERA":
        return TRIAL_LEVEL
    rate = max(dicing_rate(member, scene), 0 if is_displaced(member) else SMOOTH_RATE)
    longest = np.nan_to_num(edge_pixels(member, camera, scene)).max()
    wanted = math.ceil(math.log2(max(longest / rate, 2 ** -TRIAL_LEVEL)))
    affordable = math.floor(math.log(MAX_FACES / len(member.data.polygons), 4)) + 1
    return max(min(TRIAL_LEVEL + min(wanted, affordable), MAX_LEVEL, int(scene.cycles.max_subdivisions)), 1)


@contextlib.contextmanager
def diced(scene: Any, numbers: Sequence[int],
          run_as_engine: Callable[[Callable[[Any, Any], None]], None]) -> Iterator[None]:
    """Gives the modifiers their levels for a while. To find those takes an evaluation of its own."""
    modifiers = {identity(member): modifier for member in bpy.data.objects
                 if (modifier := adaptive_modifier(member, scene))}
    levels: dict[int, int] = {}

    def measure(engine: Any, depsgraph: Any) -> None:
        for number in numbers:
            engine.frame_set(number, 0)
            camera = (scene.cycles.dicing_camera or scene.camera).evaluated_get(depsgraph)
            for member in depsgraph.ids:
                if (key := identity(member)) in modifiers:
                    levels[key] = max(levels.get(key, 0), level_needed(member, camera, depsgraph.scene_eval))

    with contextlib.ExitStack() as stack:
        for modifier in modifiers.values():
            stack.enter_context(temporarily(modifier, render_levels=TRIAL_LEVEL))
        if modifiers:
            run_as_engine(measure)
        for key, level in levels.items():
            modifiers[key].render_levels = level
        yield
