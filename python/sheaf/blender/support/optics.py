"""The corners of cameras, the integrator and ray visibility in which Sheaf does not match Cycles."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy

from ..errors import BadScene
from ..export.evaluation import Frame
from ..export.graphs import Link, Step, material_graph
from ..export.objects import worn_materials
from ..export.placements import Placement
from ..export.projections import known_panorama
from ..export.visibility import is_catcher
from ..export.world import world_graph, world_of

# The cosine between two axes of a camera that moves the picture by about a pixel in 2,000.
MAX_SHEAR = 1e-3
USUAL_TRANSPARENT_BOUNCES = 8


def steps_of(materials: Iterable[Any]) -> Iterator[list[Step]]:
    for material in {material for material in materials if material}:
        try:
            yield material_graph(material).steps
        except BadScene:
            continue  # That is a finding of its own.


def may_emit(step: Step) -> bool:
    if step.kind != "principled_bsdf":
        return step.kind in ("emission", "background")
    factors = step.inputs.get("emission_strength", (0,)), step.inputs.get("emission_color", (1,))
    return all(isinstance(factor, Link) or any(factor) for factor in factors)


def any_emits(placements: Iterable[Placement], frame: Frame) -> bool:
    worn = (material for placement in placements for material in worn_materials(placement, frame))
    return any(may_emit(step) for steps in steps_of(worn) for step in steps)


def catcher_causes(frame: Frame) -> Iterator[str]:
    """Of the scene. Cycles leaves the light of all but catchers out of what a shadow is measured against."""
    if not any(placement.type == "MESH" and is_catcher(placement) for placement in frame.placements):
        return
    if not frame.depsgraph.scene_eval.render.film_transparent:
        yield "it has a shadow catcher, on a film that is not transparent"
    others = [placement for placement in frame.placements if not is_catcher(placement)]
    if any(other.type == "LIGHT" for other in others) or any_emits(
            (other for other in others if other.type == "MESH"), frame):
        yield "it has a shadow catcher, and light from something that is none"


def integrator_causes(scene: Any) -> Iterator[str]:
    if bpy.app.version < (5, 0) and 0 < scene.cycles.transparent_max_bounces < USUAL_TRANSPARENT_BOUNCES:
        yield "it has few transparent bounces, which this Blender counts in another way"


def reads_camera_space(steps: list[Step]) -> bool:
    outputs = {(steps[link.step].kind, link.output) for step in steps for link in step.inputs.values()
               if isinstance(link, Link)}
    return any(kind in ("camera_data", "vector_transform") or
               (kind == "texture_coordinate" and output in ("camera", "window")) for kind, output in outputs)


def world_reads_camera_space(frame: Frame) -> bool:
    try:
        world = world_of(frame.depsgraph.scene_eval, frame.depsgraph.view_layer_eval)
        return reads_camera_space(world_graph(world).steps)
    except BadScene:
        return False  # That is a finding of its own.


def panorama_causes(data: Any, frame: Frame) -> Iterator[str]:
    if not known_panorama(data, aspect=1):
        yield "Sheaf lacks its kind or range of panorama"
    if (data.shift_x or data.shift_y) and bpy.app.version < (4, 5):
        yield "it is a panorama with a shift"
    if data.dof.use_dof and (data.dof.aperture_blades >= 3 or data.dof.aperture_ratio != 1):
        yield "it is a panorama whose aperture is not round"
    worn = (material for placement in frame.placements if placement.type == "MESH"
            for material in worn_materials(placement, frame))
    if any(map(reads_camera_space, steps_of(worn))):
        yield "it is a panorama, and a material reads the camera's coordinates"


def camera_causes(camera: Any, frame: Frame) -> Iterator[str]:
    x, y, z = (camera.matrix_world.col[axis].xyz.normalized() for axis in range(3))
    if max(abs(x.dot(y)), abs(y.dot(z)), abs(z.dot(x))) > MAX_SHEAR:
        yield "its parent's scale shears it"
    if camera.data.type == "PANO":
        yield from panorama_causes(camera.data, frame)
    if camera.data.type != "PERSP" and world_reads_camera_space(frame):
        yield "it has no perspective, and the world reads its coordinates"
