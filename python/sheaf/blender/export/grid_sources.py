"""The grids of a volume object, by the OpenVDB module that Blender brings, and those of a baked smoke."""

import contextlib
import functools
import importlib
import importlib.util
import itertools
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from sheaf.shader_nodes import LIMIT_GRID_BYTES, LIMIT_GRID_SIDE, LIMIT_GRID_VOXELS
from sheaf.voxels import LEAF_SIDE, LEAF_VOXELS

from ..errors import BadScene
from .placements import Placement

Indices = NDArray[np.int64]

# The sides of OpenVDB's upper and lower nodes, in voxels.
NODE_SIDES = (4096, 128)

READABLE_TYPES = {"BOOLEAN", "FLOAT", "DOUBLE", "INT", "INT64", "VECTOR_FLOAT", "VECTOR_DOUBLE", "VECTOR_INT"}

SMOKE_WIDTHS = {"density": 1, "flame": 1, "heat": 1, "temperature": 1, "color": 4, "velocity": 3}


class BeyondGrids(BadScene):
    """The volume is sound, and only Blender can render it."""


@dataclass
class Source:
    """One grid. Its indices are not negative."""

    name: str
    matrix: NDArray[np.float64]  # 4 by 4, from a voxel's indices to where Cycles has its value
    background: Any
    active: Indices  # the first and the last voxel of the box round those that count
    pieces: Iterator[tuple[Indices, NDArray[np.float32]]]  # dense arrays, each after its corner


def moved_by(offset: Any) -> NDArray[np.float64]:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


# ---- OpenVDB ----

@functools.cache
def openvdb() -> Any:
    if bpy.app.version >= (4, 4):
        bpy.utils.expose_bundled_modules()
    name = "openvdb" if bpy.app.version >= (4, 4) else "pyopenvdb"
    if not importlib.util.find_spec(name):
        raise BeyondGrids("this Blender lacks OpenVDB's Python module")
    return importlib.import_module(name)


def corners_of_nodes(first: Indices, last: Indices, side: int) -> Iterator[Indices]:
    return map(np.array, itertools.product(*(range(a - a % side, b + 1, side) for a, b in zip(first, last))))


def read_pieces(grid: Any, first: Indices, last: Indices, depth: int = 0
                ) -> Iterator[tuple[Indices, NDArray[np.float32]]]:
    """A dense array for each lower node between those voxels. Python has no quick walk over a grid's leaves,
    but it can ask whether a node is there, and so pass over the empty ones."""
    accessor, side = grid.getConstAccessor(), NODE_SIDES[depth]
    for corner in corners_of_nodes(first, last, side):
        place = tuple(corner.tolist())
        if accessor.getValueDepth(place) <= depth and accessor.getValue(place) == grid.background:
            continue
        start, end = np.maximum(corner, first), np.minimum(corner + side - 1, last)
        if depth + 1 < len(NODE_SIDES):
            yield from read_pieces(grid, start, end, depth + 1)
        else:
            voxels = np.empty((*(end - start + 1), *np.shape(grid.background)), np.float32)
            grid.copyToArray(voxels, ijk=tuple(start.tolist()))
            yield start, voxels


def check_size(grid: Any, side: int, quantised: bool) -> None:
    width = np.size(grid.background)
    size = grid.leafCount() * LEAF_VOXELS * (2 if quantised and width == 1 else 4 * width)
    for amount, limit, unit in ((side, LIMIT_GRID_SIDE, "voxels a side"), (size, LIMIT_GRID_BYTES, "bytes"),
                                (grid.activeVoxelCount(), LIMIT_GRID_VOXELS, "voxels")):
        if amount > limit:
            raise BeyondGrids(f'its grid "{grid.name}" has {amount} {unit}, and the limit is {limit}')


def vdb_source(grid: Any, matrix: Any, quantised: bool) -> Source | None:
    active = np.array(grid.evalActiveVoxelBoundingBox(), np.int64)
    if (active[0] > active[1]).any():
        return None
    first, last = active[0] - active[0] % LEAF_SIDE, active[1] | (LEAF_SIDE - 1)
    check_size(grid, int((last - first).max()) + 1, quantised)
    # Cycles 4 takes a voxel's indices for its corner, and not for its middle.
    shift = 0.5 if bpy.app.version < (5, 0) else 0
    return Source(grid.name, np.array(matrix) @ moved_by(first + shift), grid.background, active - first,
                  ((corner - first, voxels) for corner, voxels in read_pieces(grid, first, last)))


class VolumeFile:
    """An evaluated volume, as a file. Leave it once its sources have been read."""

    def __init__(self, volume: Any, path: str) -> None:
        self._volume, self._path = volume, path

    def sources(self, names: frozenset[str]) -> Iterator[Source]:
        for name in sorted(names):
            if not (entry := self._volume.grids.get(name)):
                continue
            if entry.data_type not in READABLE_TYPES:
                raise BeyondGrids(f'Sheaf cannot read its {entry.data_type.lower()} grid "{name}"')
            grid = openvdb().read(self._path, name)
            if source := vdb_source(grid, entry.matrix_object, self._volume.render.precision != "FULL"):
                yield source

    def leaf_boxes(self) -> Iterator[tuple[NDArray[np.float64], NDArray[np.float64]]]:
        """For each grid, read or not, its matrix and the box of indices that its leaves fill."""
        for entry in (entry for entry in self._volume.grids if entry.data_type in READABLE_TYPES):
            first, last = np.array(openvdb().read(self._path, entry.name).evalLeafBoundingBox())
            if (first <= last).all():
                yield np.array(entry.matrix_object), np.array([first - 0.5, last + 0.5])


@contextlib.contextmanager
def open_volume(placement: Placement) -> Iterator[VolumeFile]:
    """Blender hands Python no voxels, but it can save those that modifiers and geometry nodes have made. A
    file that is missing has no grids, since the job has been refused by now unless it may do without."""
    grids = placement.data.grids
    if not grids.load() and not grids.error_message.endswith(" not found"):
        raise BadScene(f"its OpenVDB file is damaged: {grids.error_message}")
    with tempfile.TemporaryDirectory() as folder:
        path = grids.frame_filepath
        if len(grids) and (placement.source.modifiers or not path):
            if not grids.save(path := os.path.join(folder, "evaluated.vdb")):
                raise BadScene(f"Blender cannot write its grids to {folder}")
        try:
            yield VolumeFile(placement.data, path)
        except (OSError, RuntimeError, ValueError, LookupError, ArithmeticError, MemoryError) as error:
            raise BadScene(f"its OpenVDB file is damaged: {error}") from error


# ---- Smoke ----

def smoke_domain(placement: Placement) -> Any:
    """The settings of the gas that a mesh is the domain of, or None."""
    if placement.type != "MESH":
        return None
    return next((modifier.domain_settings for modifier in placement.source.modifiers
                 if modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN" and modifier.show_render and
                 modifier.domain_settings.domain_type == "GAS"), None)


def texture_space(mesh: Any) -> NDArray[np.float64]:
    """Its least and greatest corner."""
    middle, reach = mesh.texspace_location, mesh.texspace_size
    return np.array([middle - reach, middle + reach])


def read_smoke(domain: Any, name: str) -> NDArray[np.float32]:
    """By x, y, z and number. Noise refines all but the heat and the velocity."""
    stored, width = getattr(domain, f"{name}_grid"), SMOKE_WIDTHS[name]
    values = np.empty(len(stored), np.float32)
    if not len(values):
        return values
    stored.foreach_get(values)
    size = np.array(domain.domain_resolution)
    size *= round((len(values) / width / size.prod()) ** (1 / 3))
    voxels = values.reshape(*size[::-1], width).transpose(2, 1, 0, 3)
    if name == "color" and bpy.app.version >= (5, 0):  # Cycles 4 divides by the density only after blending.
        density = voxels[..., 3:]
        return np.divide(voxels[..., :3], density, out=voxels[..., :3].copy(), where=density > 1e-6)
    return voxels


def smoke_sources(placement: Placement, names: frozenset[str]) -> Iterator[Source]:
    """The voxels fill the texture space of the domain's mesh."""
    # In the bpy wheels the solver's classes lack their inherited methods, and every cache reads as empty.
    if not hasattr(importlib.import_module("manta").LevelsetGrid, "setConst"):
        raise BeyondGrids("this Blender cannot read the cache of its smoke")
    low, high = texture_space(placement.data)
    for name in sorted(names & SMOKE_WIDTHS.keys()):
        if (voxels := read_smoke(smoke_domain(placement), name)).size:
            size = np.array(voxels.shape[:3])
            matrix = moved_by(low) @ np.diag([*((high - low) / size), 1]) @ moved_by(0.5)
            corner = np.zeros(3, np.int64)
            yield Source(name, matrix, np.zeros(voxels.shape[3]), np.array([corner, size - 1]),
                         iter([(corner, voxels)]))
