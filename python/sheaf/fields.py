"""How each kind of field is encoded, and the encoder that puts nodes together from them.

Values are only converted here. It is Sheaf that checks a scene, against the table that the nodes come from.
"""

from __future__ import annotations

import abc
import itertools
import struct
from typing import Any, ClassVar, Mapping
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from .encoding import MAX_RUN_IN_ROOT, MIN_ASSET_SIZE, Encoded, Store, encode_list, u32


class Node:
    """The base of the classes in nodes.py. Change none of a node's arrays or lists once it is written."""

    NUMBER: ClassVar[int]
    FIELDS: ClassVar[Mapping[str, Field]]


class Encoder:
    """Remembers each node for as long as it lives, so that one that many frames share is encoded once."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._known: WeakKeyDictionary[Node, Encoded] = WeakKeyDictionary()

    def encode(self, node: Node) -> Encoded:
        if node not in self._known:
            self._known[node] = self._encode(node)
        return self._known[node]

    def _encode(self, node: Node) -> Encoded:
        encoded = Encoded(bytearray([node.NUMBER, 0]))
        for number, (name, field) in enumerate(node.FIELDS.items()):
            try:
                value = field.encode(getattr(node, name), node, self)
            except (TypeError, ValueError, struct.error) as error:
                raise ValueError(f"{type(node).__name__}.{name}: {error}") from None
            if value is not None:
                encoded.data[1] += 1
                encoded.data.append(number)
                encoded.add(value)
        return encoded


class Field(abc.ABC):
    @abc.abstractmethod
    def encode(self, value: Any, owner: Node, encoder: Encoder) -> Encoded | None:
        """None for the default, which is not stored."""


class Flag(Field):
    def encode(self, value: bool, owner: Node, encoder: Encoder) -> Encoded | None:
        return Encoded() if value else None


class Integer(Field):
    def __init__(self, default: int | None) -> None:
        self.default = default

    def encode(self, value: int, owner: Node, encoder: Encoder) -> Encoded | None:
        return None if value == self.default else Encoded(bytearray(u32(value)))


class Choice(Field):
    def __init__(self, *words: str) -> None:
        self.words = words

    def encode(self, value: str, owner: Node, encoder: Encoder) -> Encoded | None:
        if value not in self.words:
            raise ValueError(f"{value!r} is not one of {', '.join(self.words)}")
        return None if value == self.words[0] else Encoded(bytearray([self.words.index(value)]))


class Numbers(Field):
    def __init__(self, dtype: str, default: ArrayLike) -> None:
        self.default = np.array(default, dtype)

    def encode(self, value: ArrayLike, owner: Node, encoder: Encoder) -> Encoded | None:
        numbers = np.asarray(value, self.default.dtype)
        if numbers.size != self.default.size:
            raise ValueError(f"it takes {self.default.size} numbers, not {numbers.size}")
        data = numbers.tobytes()
        return None if data == self.default.tobytes() else Encoded(bytearray(data))


class Text(Field):
    def encode(self, value: str, owner: Node, encoder: Encoder) -> Encoded | None:
        data = str.encode(value, errors="replace")
        return Encoded(bytearray(u32(len(data)) + data)) if data else None


class Array(Field):
    """Takes a flat array, or one whose last axes make an element, such as (N, 3, 4) for matrices."""

    def __init__(self, dtype: str, width: int) -> None:
        self.dtype, self.width = np.dtype(dtype), width

    def encode(self, value: ArrayLike | None, owner: Node, encoder: Encoder) -> Encoded | None:
        if value is None or not (given := np.asarray(value)).size:
            return None
        element_sizes = np.cumprod((1, *given.shape[::-1]))
        if given.size % self.width or (given.ndim > 1 and self.width not in element_sizes):
            raise ValueError(f"shape {given.shape} does not make elements of {self.width} numbers")
        array = given.astype(self.dtype, copy=False)
        if self.dtype.kind == "u" and not np.array_equal(array, given):
            raise ValueError(f"it takes whole numbers from 0 to {256 ** self.dtype.itemsize - 1}")
        encoded = Encoded(bytearray(u32(array.size // self.width)))
        encoded.add_blob(array.tobytes(), MIN_ASSET_SIZE, encoder.store)
        return encoded


class Asset(Field):
    def encode(self, value: bytes, owner: Node, encoder: Encoder) -> Encoded | None:
        if not value:
            return None
        encoded = Encoded()
        encoded.add_asset(value, encoder.store)
        return encoded


def varies(node: Node) -> bool:
    return bool(getattr(node, "moves", False) or getattr(node, "changes", False))


class List(Field):
    """Nodes that vary between frames never share a run with those that do not."""

    def __init__(self, child: str) -> None:
        self.child = child

    def encode(self, value: list[Node], owner: Node, encoder: Encoder) -> Encoded | None:
        for node in value:
            if type(node).__name__ != self.child:
                raise ValueError(f"it takes nodes of type {self.child}, not {type(node).__name__}")
        if not value:
            return None
        groups = (map(encoder.encode, group) for _, group in itertools.groupby(value, varies))
        in_root = type(owner).__name__ == "Scene"
        return encode_list(groups, MAX_RUN_IN_ROOT if in_root else MIN_ASSET_SIZE, encoder.store)
