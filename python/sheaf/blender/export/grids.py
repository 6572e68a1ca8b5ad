"""A volume object or a smoke domain, as its grids and a box round them that wears its material."""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import bpy
import numpy as np
from numpy.typing import NDArray

import sheaf
from sheaf.voxels import GridBuilder

from ..errors import BadScene
from .evaluation import Frame
from .graphs import Graph, material_graph
from .grid_sources import (BeyondGrids, Indices, Source, open_volume, smoke_domain, smoke_sources,
                           texture_space)
from .materials import Materials
from .mesh_data import settled
from .placements import Placement

Box = NDArray[np.float64]  # its least corner and its greatest

PREFIX = "geometry:"

# Of the corners of a box, among which z varies fastest. They face outward.
BOX_TRIANGLES = ((0, 1, 3), (0, 3, 2), (4, 6, 7), (4, 7, 5), (0, 4, 5), (0, 5, 1),
                 (2, 3, 7), (2, 7, 6), (0, 2, 6), (0, 6, 4), (1, 5, 7), (1, 7, 3))


class Request(NamedTuple):
    """What a material asks of a volume."""

    names: frozenset[str]
    cubic: bool
    generated: bool


class Contents(NamedTuple):
    volume: sheaf.Volume
    corners: NDArray[np.float64]  # of the box
    texture_space: Box | None


def shows_grids(placement: Placement) -> bool:
    return placement.type == "VOLUME" or smoke_domain(placement) is not None


def grids_graph(placement: Placement, material: Any) -> Graph:
    """A volume object that has no material is a grey fog of its density."""
    if material or placement.type != "VOLUME":
        return material_graph(material)
    graph = Graph()
    graph.add("material_output", volume=graph.add("principled_volume", "volume", density_attribute="density"))
    return graph


def request_of(placement: Placement, material: Any) -> Request:
    graph = grids_graph(placement, material)
    for step in graph.steps:
        if step.kind == "principled_volume" and step.inputs.get("blackbody_intensity", (0,)) == (0,):
            step.inputs.pop("temperature_attribute", None)
    names = graph.attributes()
    return Request(frozenset(name.removeprefix(PREFIX) for name in names if name.startswith(PREFIX)),
                   bool(material) and material.cycles.volume_interpolation == "CUBIC", "generated" in names)


def corners_of(box: Any, matrix: Any = np.eye(4)) -> NDArray[np.float64]:
    corners = np.array(list(itertools.product(*box.T)))
    return np.asarray(corners @ matrix[:3, :3].T + matrix[:3, 3], np.float64)


def box_round(points: Iterable[NDArray[Any]]) -> NDArray[Any]:
    stacked = np.vstack(list(points))
    return np.array([stacked.min(0), stacked.max(0)])


def occupied_box(voxels: NDArray[np.float32], clipping: float) -> Indices | None:
    """The first and the last voxel of the box round those that are beyond the clipping."""
    beyond = (np.abs(voxels) > clipping).reshape(*voxels.shape[:2], -1)
    columns = beyond.any(2)
    if not columns.any():
        return None
    along = columns.any(1), columns.any(0), beyond.any((0, 1)).reshape(voxels.shape[2], -1).any(1)
    return np.array([np.flatnonzero(line)[[0, -1]] for line in along]).T


def convert(source: Source, clipping: float, quantised: bool) -> tuple[sheaf.Grid, Indices | None]:
    """The grid, and the box of its voxels that are not empty. Clipping narrows that, and changes no value."""
    builder, boxes = GridBuilder(source.background, quantised), []
    for corner, voxels in source.pieces:
        builder.add(voxels, corner)
        if (box := occupied_box(voxels, clipping)) is not None:
            boxes.append(box + corner)
    occupied = box_round(boxes).clip(*source.active) if boxes else None
    return builder.grid(PREFIX + source.name, source.matrix[:3]), occupied


def gather(sources: Iterable[Source], clipping: float, quantised: bool, cubic: bool
           ) -> tuple[tuple[sheaf.Grid, ...], NDArray[np.float64] | None]:
    """The grids, and the corners of the box that Cycles gives them: along the first one's axes, and as far
    out as any voxel counts in a blend."""
    grids, points, matrices, reach = [], [], [], 2 if cubic else 1
    for source in sources:
        if not (np.isfinite(source.matrix).all() and np.linalg.det(source.matrix)):
            raise BadScene(f'the voxels of its grid "{source.name}" have no size')
        grid, occupied = convert(source, clipping, quantised)
        grids.append(grid)
        if occupied is not None:
            matrices.append(source.matrix)
            to_first = np.linalg.inv(matrices[0]) @ source.matrix
            points.append(corners_of(occupied + [[-reach], [reach]], to_first))
    if not points:
        return (), None
    box = box_round(points)
    return tuple(grids), corners_of(box if np.linalg.det(matrices[0]) > 0 else box[::-1], matrices[0])


def read_contents(placement: Placement, request: Request) -> Contents | None:
    """Cycles 4 takes the position for the generated coordinates."""
    has_texture_space, space = request.generated and bpy.app.version >= (5, 0), None
    if domain := smoke_domain(placement):
        sources = smoke_sources(placement, request.names)
        grids, corners = gather(sources, domain.clipping, quantised=True, cubic=request.cubic)
        space = texture_space(placement.data) if has_texture_space else None
    else:
        settings = placement.data.render
        with open_volume(placement) as file:
            grids, corners = gather(file.sources(request.names), settings.clipping,
                                    settings.precision != "FULL", request.cubic)
            if grids and has_texture_space:
                space = box_round(corners_of(box, matrix) for matrix, box in file.leaf_boxes())
    volume = sheaf.Volume(name=placement.owners[-1].name, grids=grids, cubic=request.cubic,
                          object_space=not domain and placement.data.render.space == "OBJECT")
    return None if corners is None else Contents(volume, corners, space)


# The survey and the export both ask for a new placement's contents, which take seconds to read.
KNOWN: WeakKeyDictionary[Placement, tuple[Request, Contents | None]] = WeakKeyDictionary()


def contents_of(placement: Placement, request: Request) -> Contents | None:
    """None where the material reads no grid that has anything in it: Cycles then draws nothing."""
    if placement not in KNOWN or KNOWN[placement][0] != request:
        try:
            KNOWN[placement] = request, read_contents(placement, request)
        except BeyondGrids:
            raise
        except BadScene as error:
            raise BadScene(f'object "{placement.owners[-1].name}": {error}') from error
    return KNOWN[placement][1]


def wear(placement: Placement, material: Any, materials: Materials, frame: Frame
         ) -> tuple[int, frozenset[str]]:
    """The material's index, and the attributes that it reads."""
    if material:
        worn = materials.wear(material, frame)
        return worn.index, worn.attributes
    name = "(no volume material)"
    shader = materials.put_shader(name, name, grids_graph(placement, None), frame)
    return materials.put_material(name, sheaf.Material(name=name, shader=shader)), frozenset()


def export_grids(placement: Placement, material: Any, materials: Materials, frame: Frame, changes: bool
                 ) -> tuple[sheaf.Mesh | None, frozenset[str], sheaf.Volume | None]:
    """The box, the attributes that its material reads, and the grids."""
    try:
        contents = contents_of(placement, request_of(placement, material))
    except BeyondGrids:  # The survey names it.
        contents = None
    if not contents:
        return None, frozenset(), None
    index, names = wear(placement, material, materials, frame)
    attributes = []
    if contents.texture_space is not None:
        low, high = contents.texture_space
        generated = settled(((contents.corners - low) / (high - low)).astype(np.float32).ravel())
        attributes.append(sheaf.Attribute(name="generated", width=3, values=generated))
    part = sheaf.Part(material=index, positions=settled(contents.corners.astype(np.float32)),
                      triangles=BOX_TRIANGLES, attributes=tuple(attributes))
    return sheaf.Mesh(name=contents.volume.name, changes=changes, parts=(part,)), names, contents.volume
