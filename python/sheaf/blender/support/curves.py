"""What hair and point clouds may hold that Sheaf is not known to match."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np

from ..errors import BadScene
from ..export.curves import CATMULL_ROM, POLY, curve_types, worn_slots
from ..export.graphs import Graph, Link, Step, material_graph
from ..export.mesh_attributes import CYCLES_NAMES, LAYOUTS, WIDTHS
from ..export.placements import Placement

# These take a triangle's edges or its inside, or trace rays from it.
ONLY_ON_TRIANGLES = {"ambient_occlusion": "Ambient Occlusion", "bevel": "Bevel", "bump": "Bump",
                     "normal_map": "Normal Map", "subsurface_scattering": "Subsurface Scattering",
                     "tangent": "Tangent", "wireframe": "Wireframe"}


def material_causes(graph: Graph) -> Iterator[str]:
    for step in graph.steps:
        if step.kind in ONLY_ON_TRIANGLES:
            yield f"its curves or points wear a {ONLY_ON_TRIANGLES[step.kind]} node"
        if step.inputs.get("subsurface_weight", (0,)) != (0,):
            yield "its curves or points scatter light under their surface"
    for name in {"displacement", "volume"} & graph.steps[-1].inputs.keys():
        yield f"its curves or points have a {name}"


def type_causes(curves: Any) -> Iterator[str]:
    types = curve_types(curves)
    if types - {CATMULL_ROM, POLY}:
        yield "it has Bézier or NURBS curves"
    elif POLY in types and bpy.app.version >= (5, 0) and (len(types) > 1 or bpy.app.version < (5, 2)):
        yield "it has poly curves among others, or in a Blender whose rule for them Sheaf does not know"


def may_be_clear(step: Step) -> bool:
    return step.kind == "transparent_bsdf" or (step.kind == "principled_bsdf" and
                                               step.inputs.get("alpha", (1,)) != (1,))


def misreads_size(placement: Placement, graph: Graph) -> bool:
    """An older Cycles may leave an object's scale out of the sizes in Curves Info and Point Info."""
    reads = any(isinstance(link, Link) and link.output in ("thickness", "radius")
                for step in graph.steps for link in step.inputs.values())
    return reads and bpy.app.version < (5, 2) and not np.allclose(
        np.linalg.norm(placement.matrices[:, :3, :3], axis=1), 1, atol=0.001)


def unread_attributes(placement: Placement, names: Iterable[str]) -> Iterator[str]:
    """Those under whose names Cycles may find something else than the export does."""
    for name in names:
        kind, _, stored = name.partition(":")
        if kind not in WIDTHS:
            continue
        attribute = placement.type in ("CURVES", "POINTCLOUD") and placement.data.attributes.get(stored)
        if (kind == "geometry" and CYCLES_NAMES.fullmatch(stored)) or (
                attribute and LAYOUTS.get(attribute.data_type, (0, 0, 0))[2] not in WIDTHS[kind]):
            yield f'Sheaf cannot read its attribute "{stored}"'


def curves_materials(placement: Placement, materials: tuple[Any, ...]) -> list[Any]:
    """Of those in its slots, the ones that its curves or points wear."""
    return [materials[slot] for slot in worn_slots(placement, len(materials)) if materials[slot]]


def curves_causes(placement: Placement, worn: list[Any], attributes: Iterable[str]) -> Iterator[str]:
    if placement.type == "CURVES":
        yield from type_causes(placement.data)
    yield from unread_attributes(placement, attributes)
    is_round = placement.type != "POINTCLOUD" and any(
        scene.cycles_curves.shape == "THICK" for scene in bpy.data.scenes)
    for material in worn:
        with contextlib.suppress(BadScene):  # It is a finding of the material's own.
            graph = material_graph(material)
            yield from material_causes(graph)
            if misreads_size(placement, graph):
                yield "it is scaled, and its material reads the size of its curves or points"
            if is_round and any(map(may_be_clear, graph.steps)):
                yield "its 3D curves are partly transparent"
