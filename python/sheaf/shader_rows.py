"""The forms that the table of shader nodes has in Python. shader_nodes.py holds the table itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Collection, Literal, Mapping

SocketType = Literal["float", "vector", "color", "shader"]


@dataclass(frozen=True)
class Socket:
    """An input that takes a link, or else `numbers` unless it is a shader."""

    type: SocketType
    default: tuple[float, ...] = ()
    #: The kind of node and its output that it reads when it is left out, in place of a default.
    fallback: tuple[str, str] | None = None


@dataclass(frozen=True)
class Option:
    """An input that takes no link. A number, flag or table is given as `numbers`, a choice as `text`."""

    type: Literal["number", "flag", "choice", "text", "table", "image", "object"]
    default: float = 0
    #: The first is the default.
    choices: tuple[str, ...] = ()
    #: The numbers in each row of a table.
    width: int = 0


@dataclass(frozen=True)
class NodeKind:
    #: Blender's `bl_idname`, or None for a node that Blender lacks.
    blender_type: str | None
    inputs: Mapping[str, Socket]
    options: Mapping[str, Option]
    outputs: Mapping[str, SocketType]
    #: The pattern of each attribute's name, and the output that needs it, or None where all do.
    attribute_patterns: tuple[tuple[str, str | None], ...] = ()
    #: The inputs that are worked out again beside the point, and the option that says how far away.
    shifted: tuple[tuple[str, str], ...] = ()

    def attributes(self, texts: Mapping[str, str], outputs: Collection[str]) -> set[str]:
        """The attributes that it reads, given the texts of its options and the outputs that are used."""
        words = {name: texts.get(name) or next(iter(option.choices), "")
                 for name, option in self.options.items()}
        return {pattern.format_map(words) for pattern, output in self.attribute_patterns
                if output is None or output in outputs}
