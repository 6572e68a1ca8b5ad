"""The corners of true displacement and of adaptive subdivision in which Sheaf does not match Cycles."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy

from sheaf.shader_nodes import LIMIT_DISPLACED_POINTS

from ..export.evaluation import Frame
from ..export.graphs import Graph, Link
from ..export.placements import Placement
from ..export.subdivision import MAX_FACES, MAX_LEVEL, adaptive_modifier, dicing_rate, displaces

# A vertex is displaced once for all views and all rays. Cycles has stand-ins of its own for what these read.
OF_RAYS = {"ambient_occlusion", "bevel", "bump", "camera_data", "fresnel", "layer_weight", "light_path",
           "normal_map", "vector_transform", "wireframe"}
OUTPUTS_OF_RAYS = {"backfacing", "camera", "incoming", "reflection", "window"}

MAX_RATE = 2  # In pixels. Longer edges show, and Sheaf's are not where Cycles' are.


def displacement_causes(graph: Graph) -> Iterator[str]:
    if "undisplaced" in graph.steps[-1].inputs:  # It is a few percent darker where the light grazes it.
        yield "it has both Displacement and Bump"
    inputs = [graph.steps[-1].inputs.get("true_displacement"),
              *(value for step in graph.upstream("true_displacement") for value in step.inputs.values())]
    if any(graph.steps[link.step].kind in OF_RAYS or link.output in OUTPUTS_OF_RAYS
           for link in inputs if isinstance(link, Link)):
        yield "its displacement depends on the view"


def dicing_causes(placement: Placement, modifier: Any, is_displaced: bool, frame: Frame) -> Iterator[str]:
    scene = frame.depsgraph.scene_eval
    if len(placement.data.polygons) > MAX_FACES or modifier.render_levels >= MAX_LEVEL:
        yield f"its adaptive subdivision needs more than {MAX_FACES:,} faces"
    is_coarse = getattr(modifier, "adaptive_space", "PIXEL") != "PIXEL" or \
        dicing_rate(placement.source, scene) > MAX_RATE
    if is_coarse or modifier.render_levels >= scene.cycles.max_subdivisions:
        yield "its adaptive subdivision may be coarse enough to show"
    if scene.cycles.dicing_camera or scene.render.use_simplify or (
            frame.camera and frame.camera.type == "CAMERA" and frame.camera.data.type == "PANO"):
        yield "it has adaptive subdivision, with a dicing camera, a panorama or Simplify"
    if placement.instancer and is_displaced:
        yield "it is an instance with adaptive subdivision"


def relief_causes(placement: Placement, worn: Sequence[Any], frame: Frame) -> Iterator[str]:
    """Of a mesh, and the materials that its faces wear."""
    displacing = set(filter(displaces, worn))
    if modifier := adaptive_modifier(placement.source, frame.depsgraph.scene_eval):
        yield from dicing_causes(placement, modifier, bool(displacing), frame)
    if not displacing:
        return
    if len(displacing) > 1:
        yield "more than one of its materials displaces it"
    if bpy.app.version < (5, 1) and placement.data.normals_domain == "CORNER":
        yield "it is displaced, and has sharp edges or custom normals"
    if placement.deformation:
        yield "it is displaced, and deforms while the shutter is open"
    if len(placement.data.vertices) > LIMIT_DISPLACED_POINTS:
        yield f"it is displaced, and has more than {LIMIT_DISPLACED_POINTS:,} vertices"
