"""Tells whether a graph is within the limits of docs/shaders.md, without rendering it."""

from __future__ import annotations

import itertools
from collections import defaultdict
from typing import Sequence

import numpy as np

from . import shader_nodes
from .nodes import Operation, Shader
from .shader_nodes import NODES

WIDTHS = {"float": 1, "vector": 3, "color": 3, "shader": 2}  # A closure keeps a weight and a factor.

#: A bump works out its height at three points.
BUMP_POINTS = 3


def last_readers(operations: Sequence[Operation]) -> dict[tuple[int, str], int]:
    """By an operation's position and one of its outputs, the position of the last that reads it."""
    return {(position - link.source, link.output): position
            for position, operation in enumerate(operations) for link in operation.inputs if link.source}


def shift_widths(operation: Operation) -> set[float]:
    given = {link.name: link for link in operation.inputs}
    kind = NODES[operation.kind]
    return {np.asarray(given[width].numbers).item() if width in given else kind.options[width].default
            for socket, width in kind.shifted if socket in given and given[socket].source}


def numbers_kept(operations: Sequence[Operation]) -> int:
    """At the worst moment, if the operations ran in their order and none were folded away."""
    changes = [0] * len(operations)
    for (position, output), reader in last_readers(operations).items():
        width = WIDTHS[NODES[operations[position].kind].outputs[output]]
        changes[position] += width
        changes[reader] -= width
    return max(itertools.accumulate(changes)) * (BUMP_POINTS if any(map(shift_widths, operations)) else 1)


def attributes_read(operations: Sequence[Operation]) -> set[str]:
    used = defaultdict(set)
    for position, output in last_readers(operations):
        used[position].add(output)
    names: set[str] = set()
    for position, operation in enumerate(operations):
        kind = NODES[operation.kind]
        names |= kind.attributes({link.name: link.text for link in operation.inputs}, used[position])
        for socket in kind.inputs.values():
            if socket.fallback:
                names |= NODES[socket.fallback[0]].attributes({}, [socket.fallback[1]])
    return names


def table_numbers(operation: Operation) -> int:
    options = NODES[operation.kind].options
    return sum(np.asarray(link.numbers).size for link in operation.inputs
               if link.name in options and options[link.name].type == "table")


def excess(shader: Shader) -> str | None:
    """The first limit that a valid graph may be past, in words that follow "it has", or None."""
    operations = shader.operations
    for count, limit, what in (
            (len(operations), shader_nodes.LIMIT_SHADER_OPERATIONS, "nodes"),
            (numbers_kept(operations), shader_nodes.LIMIT_SHADER_VALUES, "numbers to keep at once"),
            (len({width for operation in operations for width in shift_widths(operation)}),
             shader_nodes.LIMIT_SHADER_SHIFTS, "different filter widths of bumps"),
            (len(attributes_read(operations)), shader_nodes.LIMIT_SHADER_ATTRIBUTES, "attributes"),
            (sum(map(table_numbers, operations)), shader_nodes.LIMIT_SHADER_TABLE_NUMBERS,
             "numbers in its ramps and curves")):
        if count > limit:
            return f"{count} {what}, and the limit is {limit}"
    return None
