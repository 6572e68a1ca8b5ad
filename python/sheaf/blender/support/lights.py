"""What lamps and worlds hold that Sheaf is not known to match, besides their settings."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sheaf.shader_nodes import LIMIT_LINK_SETS

from ..errors import BadScene
from ..export.evaluation import Frame
from ..export.graphs import Graph, Link, Step
from ..export.lamps import lamp_graph, power
from ..export.links import Links
from ..export.objects import worn_materials
from ..export.placements import Placement
from ..export.world import world_graph
from .graphs import Examined, graph_causes
from .optics import may_emit, steps_of

# These read a surface or its object, for which Cycles has stand-ins of its own on a light. A BSDF that cannot
# emit is no concern, since it gives no light in either engine.
OF_SURFACES = {"ambient_occlusion", "bevel", "bump", "camera_data", "holdout", "normal_map", "object_info",
               "principled_bsdf", "tangent", "wireframe"}

# A light that is sampled does not know these of its ray, and one that is hit does. So what Cycles draws
# depends on how often it samples that light.
OF_SCATTERED_RAYS = {"is_diffuse_ray", "is_glossy_ray", "is_reflection_ray", "is_transmission_ray"}

MAX_SHEAR = 0.01  # the cosine between an area lamp's axes


def outputs_read(graph: Graph, kind: str) -> set[str]:
    return {link.output for step in graph.steps for link in step.inputs.values()
            if isinstance(link, Link) and graph.steps[link.step].kind == kind}


def light_graph_causes(graph: Graph) -> Iterator[str]:
    yield from graph_causes(graph)
    for step in graph.steps:
        if step.kind in OF_SURFACES:
            yield f'its node "{step.name}" is for surfaces'
        constants = [value for value in step.inputs.values() if not isinstance(value, Link)]
        if step.kind in ("emission", "background") and any(min(value) < 0 for value in constants):
            yield "its light is negative"
    if graph.attributes() - {"generated", "uv:"}:
        yield "its nodes read attributes"
    if outputs_read(graph, "light_path") & OF_SCATTERED_RAYS:
        yield "its light depends on how a ray was scattered"


def lamp_causes(placement: Placement) -> Iterator[str]:
    light, turns = placement.data, placement.matrices[:, :3, :3]
    if power(light, np.eye(4)).min() < 0:
        yield "its light is negative"
    products = np.abs(turns.transpose(0, 2, 1) @ turns)
    lengths = np.sqrt(products.diagonal(axis1=1, axis2=2))
    shears = np.triu(products, 1) > MAX_SHEAR * lengths[:, None] * lengths[..., None]
    if light.type == "AREA" and shears.any():
        yield "it is sheared"
    if light.type == "AREA" and light.spread == 0:
        yield "its Spread is 0"
    try:
        graph = lamp_graph(light)
    except BadScene as error:
        yield str(error)
        return
    if not graph:
        return
    yield from light_graph_causes(graph)
    if any(step.kind == "sky_texture" for step in graph.steps):
        yield "it has a Sky Texture"
    if light.type == "SUN" and any("texture" in step.kind or step.kind == "geometry" for step in graph.steps):
        yield "it is a sun with a texture"


def link_causes(placement: Placement, links: Links) -> Iterator[str]:
    for sets, kind in (links.lights, "light"), (links.shadows, "shadow"):
        if sets.is_past_limit(placement):
            yield f"the file has more than {LIMIT_LINK_SETS} different collections for {kind} linking"
    # Sheaf's mirrors show such an emitter only where nothing at all is in the way.
    if placement.type != "LIGHT" and links.shadows.number(placement):
        yield "it has shadow linking, and is no lamp"


def peak_emission(step: Step) -> float:
    """Of one that may emit. A linked colour counts as white, and a linked strength as endless."""
    prefix = "emission_" if step.kind == "principled_bsdf" else ""
    colour, strength = (step.inputs.get(prefix + name, (1,)) for name in ("color", "strength"))
    if isinstance(strength, Link):
        return math.inf
    return float(strength[0] * (1 if isinstance(colour, Link) else max(colour)))


def clamp_causes(frame: Frame) -> Iterator[str]:
    """Of the scene. What a clamp takes depends on how points are chosen on what emits."""
    limit = frame.depsgraph.scene_eval.cycles.sample_clamp_direct
    worn = (material for placement in frame.placements if placement.type == "MESH"
            for material in worn_materials(placement, frame))
    if limit and any(may_emit(step) and peak_emission(step) > limit
                     for steps in steps_of(worn) for step in steps):
        yield "it clamps the direct light of a mesh that emits"
    if limit and any(each.type == "LIGHT" and each.data.type == "AREA" for each in frame.placements):
        yield "it clamps the direct light of an area lamp"


def examine_world(world: Any) -> Examined:
    try:
        return Examined(list(light_graph_causes(world_graph(world))))
    except BadScene as error:
        return Examined([str(error)])
