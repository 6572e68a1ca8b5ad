"""Catmull-Clark subdivision, which OpenUSD's wheel lacks.

The rules for creases and corners are those of DeRose, Kass and Truong, "Subdivision Surfaces in Character
Animation" (1998). A face-varying primvar is subdivided as a mesh of its own, which is cut open at its seams.
"""

import math
from typing import NamedTuple

import numpy as np

from ..polygons import weld
from .primvars import Array, Primvar, sum_by

INFINITELY_SHARP = 10  # as UsdGeom has it
SMOOTH_FACES = 1024  # A mesh of this many looks smooth,
MIN_LEVEL, MAX_LEVEL = 2, 5  # if its own edges have been halved this often.
SCENE_FACES = 1 << 21  # what all of a stage's meshes may come to


def choose_level(faces: int, faces_in_scene: int) -> int:
    wanted = min(max(math.ceil(math.log(SMOOTH_FACES / faces, 4)), MIN_LEVEL), MAX_LEVEL)
    return max(min(wanted, math.floor(math.log(SCENE_FACES / max(faces_in_scene, faces), 4))), 0)


class Faces:
    """Polygons as a list of corners. A corner also stands for the edge that leaves it."""

    def __init__(self, counts: Array, vertices: Array) -> None:
        self.counts, self.vertices = counts, vertices
        self.face = np.repeat(np.arange(len(counts)), counts)
        ends = np.cumsum(counts)[counts > 0]
        self.next = np.arange(1, len(vertices) + 1)
        self.next[ends - 1] = ends - counts[counts > 0]

    def normals(self, points: Array, sectors: Array) -> Array:
        """Of each sector, which is a set of corners that share a normal: the mean of its faces', by area."""
        corners = points[self.vertices]
        corners -= corners[np.repeat(np.cumsum(self.counts) - self.counts, self.counts)]
        of_faces = sum_by(self.face, np.cross(corners, corners[self.next]), len(self.counts))
        return unit(sum_by(sectors, of_faces[self.face], sectors.max() + 1))


def unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: Array = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


def edge_keys(first: Array, second: Array) -> Array:
    """A number for each pair of vertices, whichever way round."""
    keys: Array = np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)
    return keys


class Cage(Faces):
    """One level of a surface. `creases` has the sharpness of each corner's edge, `pins` of each vertex."""

    def __init__(self, counts: Array, vertices: Array, creases: Array, pins: Array) -> None:
        super().__init__(counts, vertices)
        _, firsts, self.edge, uses = np.unique(edge_keys(vertices, vertices[self.next]), return_index=True,
                                               return_inverse=True, return_counts=True)
        self.ends = np.stack([vertices[firsts], vertices[self.next[firsts]]], axis=1)
        self.is_open = uses != 2
        is_infinite = self.is_open | (creases[firsts] >= INFINITELY_SHARP)
        self.sharpness = np.where(is_infinite, np.inf, creases[firsts])
        self.faces_around = np.bincount(vertices, minlength=len(pins))
        self.pins = np.where((pins >= INFINITELY_SHARP) | (self.faces_around == 0), np.inf, pins)

    def pin(self, which: Array) -> None:
        self.pins = np.where(which, np.inf, self.pins)

    def on_boundary(self) -> Array:
        found: Array = np.bincount(self.ends[self.is_open].ravel(), minlength=len(self.pins)) > 0
        return found

    def child(self) -> "Cage":
        """A quad for each corner. Its vertices are this level's vertices, then its edges, then its faces."""
        previous = np.empty_like(self.next)
        previous[self.next] = np.arange(len(self.next))
        edges = len(self.pins) + self.edge
        centres = len(self.pins) + len(self.ends) + self.face
        quads = np.stack([self.vertices, edges, centres, edges[previous]], axis=1)
        creases = np.zeros(quads.shape)
        creases[:, 0] = np.maximum(self.sharpness - 1, 0)[self.edge]
        creases[:, 3] = creases[previous, 0]
        pins = np.concatenate([np.maximum(self.pins - 1, 0), np.zeros(len(self.ends) + len(self.counts))])
        return Cage(np.full(len(quads), 4), quads.ravel(), creases.ravel(), pins)

    def refine(self, values: Array, is_linear: bool = False) -> Array:
        """The values at the child's vertices."""
        centres, middles = self._centres(values), values[self.ends].mean(axis=1)
        if is_linear:
            return np.concatenate([values, middles, centres])
        on_edges = blend(middles / 2 + sum_by(self.edge, centres[self.face], len(self.ends)) / 4, middles,
                         self.sharpness)
        valence, neighbours, faces = self._rings(values, centres)
        smooth = (valence - 2) / valence * values + (neighbours + faces) / valence ** 2
        return np.concatenate([self._sharpen(values, smooth, 6), on_edges, centres])

    def limit(self, values: Array) -> Array:
        """Where endless refinement would take the vertices of a level of quads."""
        valence, neighbours, faces = self._rings(values, self._centres(values))
        smooth = (valence * (valence - 1) * values + 2 * neighbours + 4 * faces) / (valence * (valence + 5))
        return self._sharpen(values, smooth, 4)

    def sectors(self) -> Array:
        """A number for each corner, which those around a vertex share unless a sharp edge parts them."""
        if not self.sharpness[~self.is_open].any():
            return self.vertices
        by_edge = np.argsort(self.edge, kind="stable")
        one, other = by_edge[self.sharpness[self.edge[by_edge]] == 0].reshape(-1, 2).T
        first, second = np.concatenate([one, other]), self.next[np.concatenate([other, one])]
        meet = self.vertices[first] == self.vertices[second]
        first, second, labels = first[meet], second[meet], np.arange(len(self.vertices))
        while (labels[first] != labels[second]).any():
            labels[first] = np.minimum(labels[first], labels[second])
            labels[second] = np.minimum(labels[first], labels[second])
            labels = labels[labels]
        return labels

    def _centres(self, values: Array) -> Array:
        sums = sum_by(self.face, values[self.vertices], len(self.counts))
        centres: Array = sums / self.counts[:, None].astype(np.float32)
        return centres

    def _rings(self, values: Array, centres: Array) -> tuple[Array, Array, Array]:
        """Each vertex's valence, the sum of its neighbours, and the sum of its faces' centres."""
        return (np.maximum(self.faces_around, 1)[:, None].astype(np.float32),
                sum_by(self.ends.ravel(), values[self.ends[:, ::-1].ravel()], len(values)),
                sum_by(self.vertices, centres[self.face], len(values)))

    def _sharpen(self, values: Array, smooth: Array, own_weight: int) -> Array:
        """On a crease, a vertex has that weight, and its two neighbours there have 1 each."""
        is_sharp = self.sharpness > 0
        ends, far_ends = self.ends[is_sharp].ravel(), self.ends[is_sharp, ::-1].ravel()
        count = np.bincount(ends, minlength=len(values))
        total = np.bincount(ends, np.repeat(self.sharpness[is_sharp], 2), len(values))
        sharpness = total / np.maximum(count, 1)
        on_crease = (own_weight * values + sum_by(ends, values[far_ends], len(values))) / (own_weight + 2)
        sharp = np.where(count[:, None] == 2, on_crease, values)
        return blend(blend(smooth, sharp, np.where(count >= 2, sharpness, 0)), values, self.pins)


def blend(smooth: Array, sharp: Array, sharpness: Array) -> Array:
    share = np.minimum(sharpness, 1).astype(np.float32)[:, None]
    blended: Array = smooth * (1 - share) + sharp * share
    return blended


class Surface(NamedTuple):
    """A cage and each of the levels that follow from it."""

    levels: list[Cage]
    linear_seams: str = ""  # the mesh's faceVaryingLinearInterpolation

    @staticmethod
    def of(cage: Cage, level: int, linear_seams: str = "") -> "Surface":
        levels = [cage]
        for _ in range(level):
            levels.append(levels[-1].child())
        return Surface(levels, linear_seams)

    def at_vertices(self, values: Array, is_linear: bool = False) -> Array:
        for cage in self.levels[:-1]:
            values = cage.refine(values, is_linear)
        return values if is_linear or len(self.levels) == 1 else self.levels[-1].limit(values)

    def at_faces(self, values: Array) -> Array:
        for cage in self.levels[:-1]:
            values = values[cage.face]
        return values

    def primvar(self, primvar: Primvar) -> Primvar:
        if primvar.interpolation == "uniform":
            return primvar._replace(indices=self.at_faces(primvar.rows_of(np.arange(primvar.size))))
        if primvar.interpolation == "faceVarying":
            return self._face_varying(primvar.flattened())
        return Primvar(self.at_vertices(primvar.flattened(), primvar.interpolation == "varying"), "vertex")

    def _face_varying(self, values: Array) -> Primvar:
        whole = self.levels[0]
        firsts, vertices = weld(whole.vertices, values)
        origins = whole.vertices[firsts]
        cut = Cage(whole.counts, vertices, whole.sharpness[whole.edge], whole.pins[origins])
        if self.linear_seams != "none":
            cut.pin(cut.faces_around == 1)
        if self.linear_seams in ("cornersPlus1", "cornersPlus2"):
            regions = np.bincount(origins)[origins]
            cut.pin(regions > 2)
            if self.linear_seams == "cornersPlus2":  # also where a seam ends, and in a concave corner
                cut.pin(cut.on_boundary() & ~whole.on_boundary()[origins] & (regions == 1))
                cut.pin(np.bincount(origins, cut.faces_around == 1)[origins] > 0)
        elif self.linear_seams == "boundaries":
            cut.pin(cut.on_boundary())
        surface = Surface.of(cut, len(self.levels) - 1)
        return Primvar(surface.at_vertices(values[firsts], self.linear_seams == "all"), "faceVarying",
                       surface.levels[-1].vertices)
