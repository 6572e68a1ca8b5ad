"""The faces of a <mesh>, as triangles. Lines, which SketchUp writes for loose edges, are not drawn."""

from typing import Iterator, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ..conversion import BadInput
from ..polygons import triangulate
from .document import Array, Document

KINDS = "triangles", "polylist", "polygons", "tristrips", "trifans"


class Channel(NamedTuple):
    """One input of a primitive."""

    semantic: str
    set: int
    rows: Array
    indices: Array  # for each corner of each triangle


class Primitive(NamedTuple):
    symbol: str  # of its material
    position: Channel
    channels: list[Channel]

    def find(self, semantic: str, wanted_set: int | None = None) -> Channel | None:
        """That of the set, or else the first."""
        found = [each for each in self.channels if each.semantic == semantic]
        return next((each for each in found if each.set == wanted_set), found[0] if found else None)


def area_vector(points: Array) -> Array:
    return np.asarray(np.cross(points - points[0], np.roll(points, -1, axis=0) - points[0]).sum(axis=0))


def bridge_holes(outline: Array, holes: list[Array], positions: Array, column: int) -> Array:
    """Gives one loop of corners, which goes to each hole and back by the shortest way, the nearest first."""
    normal = area_vector(positions[outline[:, column]])
    holes = [hole[::-1] if area_vector(positions[hole[:, column]]) @ normal > 0 else hole for hole in holes]

    def gaps(hole: Array) -> Array:
        apart = positions[outline[:, column], None] - positions[hole[:, column]]
        return np.asarray(np.linalg.norm(apart, axis=2))

    for hole in sorted(holes, key=lambda each: float(gaps(each).min())):
        start, end = divmod(int(gaps(hole).argmin()), len(hole))
        outline = np.concatenate([outline[:start + 1], hole[end:], hole[:end + 1], outline[start:]])
    return outline


class PrimitiveReader:
    """A corner is a row of indices, with a column for each offset that the inputs have."""

    def __init__(self, document: Document, element: Element) -> None:
        self._document, self._element = document, element
        vertex = document.inputs(element, "VERTEX")["VERTEX"]
        vertices = document.follow(vertex, "source", "vertices")
        self._column = document.integer(vertex, "offset", 0)
        self._inputs = [(link, document.integer(link, "offset", 0)) for link in element.iterfind("input")]
        self._width = 1 + max(offset for _, offset in self._inputs)
        self._inputs += [(link, self._column) for link in vertices.iterfind("input")]
        self._positions = document.source(document.inputs(vertices, "POSITION")["POSITION"])
        if self._positions.shape[1] < 3:
            raise document.fault(vertices, "a position needs three numbers")
        self._positions = self._positions[:, :3]

    def read(self) -> Primitive | None:
        if not len(corners := self._triangle_corners()):
            return None
        points = corners[:, self._column]
        if not (is_sound := (np.abs(self._positions) < 1e18).all(axis=1))[points].all():
            raise self._document.fault(self._element,
                                       f"position {points[~is_sound[points]][0]} is not finite")
        return Primitive(self._element.get("material", ""), Channel("POSITION", 0, self._positions, points),
                         list(self._channels(corners)))

    def _channels(self, corners: Array) -> Iterator[Channel]:
        """Writers give a corner that has no UV the index -1, and a degenerate face's normal as NaN."""
        for link, offset in self._inputs:
            semantic = link.get("semantic", "")
            width = {"NORMAL": 3, "TEXCOORD": 2, "COLOR": 3}.get(semantic, 0)
            if width and (rows := self._document.source(link)).shape[1] >= width and len(rows):
                indices = self._checked(corners[:, offset].clip(0), len(rows), semantic)
                rows = np.where(np.abs(rows[:, :width]) < 1e18, rows[:, :width], 0)
                number = link.get("set", "")
                yield Channel(semantic, int(number) if number.isdecimal() else 0, rows, indices)

    def _checked(self, indices: Array, count: int, semantic: str) -> Array:
        if len(strays := indices[(indices < 0) | (indices >= count)]):
            raise self._document.fault(self._element,
                                       f"index {strays[0]} of {semantic} is out of range: there are {count}")
        return indices

    def _corners(self, element: Element) -> Array:
        indices = self._document.numbers(element, int)
        if len(indices) % self._width:
            raise self._document.fault(element,
                                       f"it has {len(indices)} indices, and a corner takes {self._width}")
        corners = indices.reshape(-1, self._width)
        self._checked(corners[:, self._column], len(self._positions), "POSITION")
        return corners

    def _triangle_corners(self) -> Array:
        kind = self._element.tag
        runs = [self._corners(each) for each in self._element.iterfind("p")]
        for each in self._element.iterfind("ph"):
            holes = [hole for hole in map(self._corners, each.iterfind("h")) if len(hole) > 2]
            if len(outline := self._corners(self._document.child(each, "p"))) > 2:
                runs.append(bridge_holes(outline, holes, self._positions, self._column))
        if not runs:
            return np.zeros(0)
        corners, counts = np.concatenate(runs), np.array([len(run) for run in runs])
        if kind == "triangles":
            return corners[:len(corners) // 3 * 3]
        if kind in ("tristrips", "trifans"):
            return corners.take(unroll(counts, kind == "trifans"), axis=0)
        if kind == "polylist" and len(corners):
            counts = self._document.numbers(self._document.child(self._element, "vcount"), int)
            if counts.sum() != len(corners) or not ((counts >= 0) & (counts <= len(corners))).all():
                raise self._document.fault(self._element,
                                           f"its vcount does not add up to its {len(corners)} corners")
        try:
            triangles, _ = triangulate(self._positions, counts, corners[:, self._column])
        except BadInput as error:
            raise self._document.fault(self._element, str(error)) from None
        return corners.take(triangles.ravel(), axis=0)


def unroll(counts: Array, are_fans: bool) -> Array:
    """The corners of the triangles of strips or fans that lie end to end."""
    yields = np.maximum(counts - 2, 0)
    starts = (np.cumsum(counts) - counts).repeat(yields)
    rank = np.arange(yields.sum()) - (np.cumsum(yields) - yields).repeat(yields)
    odd = 0 if are_fans else rank % 2
    return np.column_stack([starts + (0 if are_fans else rank + odd), starts + rank + 1 - odd,
                            starts + rank + 2]).ravel()


def read_primitives(document: Document, geometry: Element) -> list[Primitive]:
    elements = [each for each in geometry.iterfind("mesh/*") if each.tag in KINDS and
                (each.find("p") is not None or each.find("ph") is not None)]
    return [primitive for each in elements if (primitive := PrimitiveReader(document, each).read())]
