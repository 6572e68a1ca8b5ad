"""The transform elements of a node, each as a matrix. Their values may have a leading axis of times."""

from typing import Mapping
from xml.etree.ElementTree import Element

import numpy as np

from ..transforms import rotations_of
from .document import Array, Document

LENGTHS = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9, "skew": 7}


def unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def matrix_of(kind: str, values: Array) -> Array:
    if kind == "matrix":
        return values.reshape(*values.shape[:-1], 4, 4)
    matrix = np.tile(np.eye(4), (*values.shape[:-1], 1, 1))
    if kind == "translate":
        matrix[..., :3, 3] = values
    elif kind == "scale":
        matrix[..., :3, :3] *= values[..., None]
    elif kind == "rotate":
        half = np.radians(values[..., 3:]) / 2
        quaternions = np.concatenate([unit(values[..., :3]) * np.sin(half), np.cos(half)], axis=-1)
        matrix[..., :3, :3] = rotations_of(quaternions)
    elif kind == "lookat":
        eye, target, up = np.split(values, 3, axis=-1)
        back = unit(eye - target)
        right = unit(np.cross(up, back))
        matrix[..., :3, :] = np.stack([right, np.cross(back, right), back, eye], axis=-1)
    else:  # RenderMan's skew, for axes at right angles.
        angle, leaning, along = np.split(values, [1, 4], axis=-1)
        shift = np.tan(np.radians(angle)) * unit(along)
        matrix[..., :3, :3] += shift[..., None] * unit(leaning)[..., None, :]
    return matrix


def values_of(document: Document, step: Element) -> Array:
    return document.vector(step, LENGTHS[step.tag])


def local_matrix(document: Document, node: Element, driven: Mapping[Element, Array]) -> Array:
    """`driven` has values that stand in for those of some of the node's elements."""
    matrix = np.eye(4)
    for step in node:
        if step.tag in LENGTHS:
            values = driven[step] if step in driven else values_of(document, step)
            matrix = matrix @ matrix_of(step.tag, values)
    if not (np.abs(matrix) < 1e18).all():
        raise document.fault(node, "its transform is not finite")
    return matrix
