"""What hair and point clouds may hold that Sheaf is not known to match."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..errors import BadScene
from ..export.curves import worn_slots
from ..export.graphs import Graph, material_graph
from ..export.mesh_attributes import CYCLES_NAMES, LAYOUTS, WIDTHS
from ..export.mesh_data import read
from ..export.placements import Placement

# Of the curves whose points Cycles joins as they stand.
CATMULL_ROM, POLY = 0, 1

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


def holds_any(data: Any, name: str, dtype: Any, allowed: tuple[int, ...]) -> bool:
    """Whether that attribute has any other value."""
    stored = data.attributes.get(name)
    return bool(stored and not np.isin(read(stored.data, "value", dtype), allowed).all())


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
    if placement.type == "CURVES" and holds_any(placement.data, "curve_type", np.int8, (CATMULL_ROM, POLY)):
        yield "it has Bézier or NURBS curves"
    yield from unread_attributes(placement, attributes)
    for material in worn:
        with contextlib.suppress(BadScene):  # It is a finding of the material's own.
            yield from material_causes(material_graph(material))
