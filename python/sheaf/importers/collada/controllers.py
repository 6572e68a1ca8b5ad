"""Skins and morphs. Each has a geometry or another controller as its source."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ...nodes import Influences
from ..skins import influences_of
from .document import Array, Document

MAX_JOINTS = 65535


class Skinning(NamedTuple):
    """After its named joints comes one more, the mesh's own node, for what none of them moves."""

    element: Element
    joint_names: list[str]
    inverse_binds: Array
    bind_shape: Array
    counts: Array  # of the weights of each position
    joints: Array
    weights: Array

    def influences(self, points: Array) -> list[Influences]:
        starts = np.cumsum(self.counts) - self.counts
        return influences_of(starts[points], self.counts[points], self.joints, self.weights,
                             len(self.joint_names))


class Morphing(NamedTuple):
    weights_id: str  # by which an animation knows them
    weights: Array
    moves: list[Array]  # of each position, for each target


class Shape(NamedTuple):
    geometry: Element
    skinning: Skinning | None = None
    morphing: Morphing | None = None


def positions_of(document: Document, geometry: Element) -> Array:
    vertices = document.child(geometry, "mesh/vertices")
    return document.source(document.inputs(vertices, "POSITION")["POSITION"])[:, :3]


def read_binds(document: Document, skin: Element) -> tuple[list[str], Array, Array]:
    inputs = document.inputs(document.child(skin, "joints"), "JOINT", "INV_BIND_MATRIX")
    names, binds = document.names(inputs["JOINT"]), document.source(inputs["INV_BIND_MATRIX"])
    if binds.size != 16 * len(names) or not np.isfinite(binds).all() or len(names) > MAX_JOINTS:
        raise document.fault(skin,
                             f"it needs a matrix for each of its {len(names)} joints, up to {MAX_JOINTS}")
    shape = skin.find("bind_shape_matrix")
    to_bound = np.eye(4) if shape is None else document.vector(shape, 16).reshape(4, 4)
    return names, binds.reshape(-1, 4, 4), to_bound


def read_skin(document: Document, skin: Element, point_count: int) -> Skinning:
    names, binds, bind_shape = read_binds(document, skin)
    table = document.child(skin, "vertex_weights")
    inputs = document.inputs(table, "JOINT", "WEIGHT")
    offsets = {name: document.integer(link, "offset", 0) for name, link in inputs.items()}
    counts, indices = (document.numbers(document.child(table, tag), int) for tag in ("vcount", "v"))
    width, weights = 1 + max(offsets.values()), document.source(inputs["WEIGHT"]).ravel()
    if ((counts < 0) | (counts > len(indices))).any() or counts.sum() * width != len(indices):
        raise document.fault(table, f"its vcount does not add up to its {len(indices)} indices")
    joints, chosen = (indices[offsets[name]::width] for name in ("JOINT", "WEIGHT"))
    if ((joints < -1) | (joints >= len(names)) | (chosen < 0) | (chosen >= len(weights))).any():
        raise document.fault(table, "one of its indices is out of range")
    return Skinning(skin, names, binds, bind_shape, np.pad(counts, (0, max(point_count - len(counts), 0))),
                    joints % (len(names) + 1), np.nan_to_num(weights[chosen]).clip(0, 1e9))


def read_morph(document: Document, morph: Element, base: Array) -> Morphing:
    inputs = document.inputs(document.child(morph, "targets"), "MORPH_TARGET", "MORPH_WEIGHT")
    moves = []
    for name in document.names(inputs["MORPH_TARGET"]):
        geometry = document.find(name, "geometry")
        if geometry is None or (target := positions_of(document, geometry)).shape != base.shape:
            raise document.fault(morph, f'its target "{name}" is no geometry of {len(base)} positions')
        moves.append(np.nan_to_num(target if morph.get("method") == "RELATIVE" else target - base))
    weights = np.nan_to_num(document.source(inputs["MORPH_WEIGHT"]).ravel())
    if len(weights) != len(moves):
        raise document.fault(morph, f"it has {len(weights)} weights for {len(moves)} targets")
    return Morphing(inputs["MORPH_WEIGHT"].get("source", "").removeprefix("#"), weights, moves)


def read_shape(document: Document, element: Element) -> Shape:
    """Of a geometry, or of a controller: a morph, a skin, or a skin over a morph."""
    skin = element.find("skin")
    if skin is not None:
        element = document.follow(skin, "source", "geometry", "controller")
    morph = None if element.tag == "geometry" else document.child(element, "morph")
    if morph is not None:
        element = document.follow(morph, "source", "geometry")
    if skin is None and morph is None:
        return Shape(element)
    base = positions_of(document, element)
    return Shape(element, None if skin is None else read_skin(document, skin, len(base)),
                 None if morph is None else read_morph(document, morph, base))
