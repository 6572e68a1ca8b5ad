"""How each kind of field is encoded, and the encoder that puts nodes together from them.

Values are only converted here. It is Sheaf that checks a scene, against the table that the nodes come from.
"""

from __future__ import annotations

import abc
import itertools
import struct
import zlib
from typing import Any, ClassVar, Mapping, NamedTuple, Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from .encoding import MAX_RUN_IN_ROOT, MIN_ASSET_SIZE, Encoded, Runs, Store, encode_list, encode_runs, u32


class Node:
    """The base of the classes in nodes.py."""

    NUMBER: ClassVar[int]
    FIELDS: ClassVar[Mapping[str, Field]]


def is_mutable(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(is_mutable, value))
    if isinstance(value, np.ndarray):
        return value.flags.writeable or is_mutable(value.base)
    return not (value is None or isinstance(value, (str, bytes, int, float, np.generic, Node)))


class Watch(NamedTuple):
    """An array or a list that its owner could change in place, and how it was when it was encoded."""

    field: Field
    value: Any
    fingerprint: object

    def is_unchanged(self) -> bool:
        return self.field.fingerprint(self.value) == self.fingerprint


class Known(NamedTuple):
    encoded: Encoded
    watches: list[Watch]  # of the node and of all that it holds


class Encoder:
    """Remembers each node for as long as it lives, so that one that many frames share is encoded once.

    It is encoded again if one of its arrays or lists has been changed in place. Tuples and read-only arrays
    cannot be, so a frame costs next to nothing for the nodes that hold only such.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self._known: WeakKeyDictionary[Node, Known] = WeakKeyDictionary()
        # The groups of nodes that cannot change, in this scene's own lists and in the last scene's.
        self._groups: dict[tuple[Node, ...], Runs] = {}
        self._last_groups: dict[tuple[Node, ...], Runs] = {}

    def encode_scene(self, scene: Node) -> Encoded:
        self._last_groups, self._groups = self._groups, {}
        return self._encode(scene)

    def encode_group(self, nodes: tuple[Node, ...], in_root: bool) -> Runs:
        if not in_root:
            return encode_runs(map(self.encode, nodes), MIN_ASSET_SIZE, self.store)
        runs = self._last_groups.get(nodes)
        if runs is None:
            runs = encode_runs(map(self.encode, nodes), MAX_RUN_IN_ROOT, self.store)
            if any(self._known[node].watches for node in nodes):
                return runs
        self._groups[nodes] = runs
        return runs

    def encode(self, node: Node) -> Encoded:
        known = self._known.get(node)
        if known is None or not all(watch.is_unchanged() for watch in known.watches):
            known = self._known[node] = Known(self._encode(node), self._watch(node))
        return known.encoded

    def _watch(self, node: Node) -> list[Watch]:
        watches = []
        for name, field in node.FIELDS.items():
            value = getattr(node, name)
            if is_mutable(value):
                watches.append(Watch(field, value, field.fingerprint(value)))
            if isinstance(field, List):
                watches += [watch for child in value for watch in self._known[child].watches]
        return watches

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

    def fingerprint(self, value: Any) -> object:
        """Differs once the value has been changed in place. A checksum costs far less than encoding does."""
        array = np.ascontiguousarray(value)
        return array.shape, zlib.crc32(array.data)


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
        if numbers.squeeze().ndim > 1 and numbers.shape != (2, 3):  # a texture's transform has two rows
            raise ValueError(f"it takes {self.default.size} numbers in a row, not shape {numbers.shape}")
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
        if value is None:
            return None
        if not (given := np.asarray(value)).size:
            # An empty array is stored as none, and without triangles every three vertices make one.
            if self is owner.FIELDS.get("triangles"):
                raise ValueError("it is empty: leave out a part that has no triangles")
            return None
        element_sizes = np.cumprod((1, *given.shape[::-1]))
        if given.size % self.width or (given.ndim > 1 and self.width not in element_sizes):
            raise ValueError(f"shape {given.shape} does not make elements of {self.width} numbers")
        if self.width == 12 and given.ndim > 1 and given.shape[-1] != 12 and given.shape[-2:] != (3, 4):
            raise ValueError(f"a matrix has 3 rows of 4 numbers, which shape {given.shape} does not make")
        array = given.astype(self.dtype, copy=False)
        if self.dtype.kind == "u" and not np.array_equal(array, given):
            raise ValueError(f"it takes whole numbers from 0 to {256 ** self.dtype.itemsize - 1}")
        encoded = Encoded(bytearray(u32(array.size // self.width)))
        encoded.add_blob(array.tobytes(), MIN_ASSET_SIZE, encoder.store)
        return encoded


class Asset(Field):
    def encode(self, value: bytes, owner: Node, encoder: Encoder) -> Encoded | None:
        if not isinstance(value, (bytes, bytearray, memoryview)):
            raise ValueError(f"it takes bytes, as from Path.read_bytes(), not {type(value).__name__}")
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

    def fingerprint(self, value: Sequence[Node]) -> object:
        return tuple(value)

    def encode(self, value: Sequence[Node], owner: Node, encoder: Encoder) -> Encoded | None:
        if not isinstance(value, Sequence):
            raise ValueError(f"it takes a list or a tuple, not {type(value).__name__}")
        for node in value:
            if type(node).__name__ != self.child:
                raise ValueError(f"it takes nodes of type {self.child}, not {type(node).__name__}")
        if not value:
            return None
        in_root = type(owner).__name__ == "Scene"
        return encode_list([encoder.encode_group(tuple(group), in_root)
                            for _, group in itertools.groupby(value, varies)])
