"""What volume objects and smoke domains hold that Sheaf is not known to match."""

from collections.abc import Hashable, Iterator
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..export.changes import identity
from ..export.evaluation import Frame
from ..export.graphs import Graph, Link
from ..export.grid_sources import BeyondGrids, smoke_domain
from ..export.grids import BOX_TRIANGLES, PREFIX, contents_of, grids_graph, request_of
from ..export.objects import shape_key
from ..export.placements import Placement

# Versions differ in where voxels lie and how far a volume reaches. Of the earlier ones, only 4.5 is tested.
LAST_WITH_HULLS, FIRST_WITH_BOXES = (4, 5), (5, 2)

# For a kind of node, sets of its inputs. Its output is 0, or no medium, if each set has an input that is.
FACTORS: dict[str, list[tuple[str, ...]]] = {
    "emission": [("color", "strength")], "volume_absorption": [("density",)],
    "volume_scatter": [("density",)], "rgb_to_bw": [("color",)], "vector_to_float": [("vector",)],
    "add_shader": [("shader",), ("shader_001",)], "mix_shader": [("shader",), ("shader_001",)]}


def vanishes(graph: Graph, value: Any, names: set[str]) -> bool:
    """Whether an input is known to be 0, or no medium, wherever the grids of those names are 0."""
    if not isinstance(value, Link):
        return value is None or not any(value)
    step = graph.steps[value.step]

    def is_zero(*inputs: str) -> bool:
        return any(vanishes(graph, step.inputs.get(name), names) for name in inputs)

    def is_grid(option: str) -> bool:
        return step.inputs.get(option) in names

    if step.kind == "volume_info":
        return value.output in names
    if step.kind == "attribute":
        return is_grid("attribute_name") and step.inputs["attribute_type"] == "geometry" and \
            value.output != "alpha"
    if step.kind == "math":
        return step.inputs["operation"] == "multiply" and is_zero("value", "value_001")
    if step.kind == "principled_volume":
        return (is_grid("density_attribute") or is_zero("density")) and is_zero("emission_strength") and \
            (is_grid("temperature_attribute") or is_zero("blackbody_intensity"))
    return step.kind in FACTORS and all(is_zero(*inputs) for inputs in FACTORS[step.kind])


def hull_causes(graph: Graph, names: set[str]) -> Iterator[str]:
    """A Cycles that marches through volumes bounds one by the hull of its leaves, where Sheaf has a box."""
    output = graph.steps[-1].inputs
    if "surface" in output or not vanishes(graph, output.get("volume"), names):
        yield "its material may show where its grids are empty, and this Cycles bounds that otherwise"


class Grids:
    def __init__(self) -> None:
        # The corners of each volume's box, and the names of its grids that are 0 where they are empty.
        self._seen: dict[Hashable, tuple[NDArray[np.float64] | None, set[str]]] = {}

    def examine(self, placement: Placement, material: Any, frame: Frame
                ) -> tuple[list[str], NDArray[np.float64] | None]:
        """The causes, and the triangles of its box if it shows anything. Raises BadScene if it is damaged."""
        request = request_of(placement, material)
        key = shape_key(placement), request
        if key not in self._seen or identity(placement.source) in frame.changes.reshaped:
            try:
                contents = contents_of(placement, request)
            except BeyondGrids as error:
                return [str(error)], None
            grids = contents.volume.grids if contents else ()
            self._seen[key] = (contents.corners if contents else None,
                               {grid.name.removeprefix(PREFIX) for grid in grids
                                if not np.any(grid.background)})
        corners, names = self._seen[key]
        if corners is None:
            return [], None
        return list(self._causes(placement, material, names, frame)), corners[np.array(BOX_TRIANGLES)]

    def _causes(self, placement: Placement, material: Any, names: set[str], frame: Frame) -> Iterator[str]:
        scene = frame.depsgraph.scene_eval
        if (domain := smoke_domain(placement)) and (domain.use_noise or domain.use_adaptive_domain):
            yield "Sheaf is not known to match smoke with noise or an adaptive domain"
        if bpy.app.version[:2] != LAST_WITH_HULLS and bpy.app.version < FIRST_WITH_BOXES:
            yield "Sheaf is not known to match this Blender's grids"
        elif bpy.app.version < FIRST_WITH_BOXES or scene.cycles.volume_biased:
            yield from hull_causes(grids_graph(placement, material), names)
