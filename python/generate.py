"""Rewrites sheaf/nodes.py and the reference in docs/scene-format.md from the table of node types, and
sheaf/shader_nodes.py from the table of shader nodes.

Run it after any change to common/scene/format/table.h or to the rows of kernels/shader/nodes.h. With --check
it changes nothing, and fails if a file is out of date.
"""

import os
import re
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

import generate_shaders

ROOT = Path(__file__).resolve().parents[1]
TABLE = ROOT / "common/scene/format/table.h"
MODULE = ROOT / "python/sheaf/nodes.py"
DOCUMENT = ROOT / "docs/scene-format.md"
REFERENCE_MARK = "<!-- python/generate.py writes the rest of this page. -->\n"
LINE_LENGTH = 110

MODULE_HEAD = '''"""The node types of Sheaf's scene format. Sheaf refuses a scene that sets a reserved field.

python/generate.py makes this file from common/scene/format/table.h: edit that instead.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Sequence

from numpy.typing import ArrayLike

from . import fields
from .fields import Node
'''

# A row, with the comment on the line above it or at its end.
ROW = re.compile(r"^(?:/\* (.*) \*/\n)?([A-Z]+)\(([^()]*)\)(?: /\* (.*) \*/)?$", re.MULTILINE)

DTYPES = {"float": "<f4", "double": "<f8", "uint16_t": "<u2", "uint32_t": "<u4"}
SHORT_TYPES = {"float": "f32", "double": "f64", "uint16_t": "u16", "uint32_t": "u32"}
BOUNDS = {"BIG": "10¹⁸", "-BIG": "-10¹⁸", "M_PI_2": "π/2"}


@dataclass
class Row:
    name: str
    use: str
    comment: str
    annotation: str  # in Python
    default: str
    codec: str  # an expression for one of the classes of sheaf/fields.py
    description: str  # for the document


@dataclass
class NodeType:
    name: str
    comment: str
    rows: list[Row] = field(default_factory=list)


def describe_choice(constants: list[str]) -> tuple[str, str, str, str]:
    prefix = os.path.commonprefix(constants).rfind("_") + 1
    words = [f'"{constant[prefix:].lower()}"' for constant in constants]
    return (f"Literal[{', '.join(words)}]", words[0], f"Choice({', '.join(words)})",
            "choice: " + ", ".join(word.replace('"', "`") for word in words))


def describe_numbers(ctype: str, width: str, low: str, high: str, *values: str) -> tuple[str, str, str, str]:
    default = values[0] if width == "1" else f"({', '.join(values)})"
    bounds = "" if high == "ANY" else f", {BOUNDS.get(low, low)} to {BOUNDS.get(high, high)}"
    count = "" if width == "1" else f"{width} × "
    return ("float" if width == "1" else "ArrayLike", default, f'Numbers("{DTYPES[ctype]}", {default})',
            f"{count}{SHORT_TYPES[ctype]}{bounds}; default {default}")


def describe(kind: str, arguments: list[str]) -> tuple[str, str, str, str]:
    """The last four members of a Row."""
    match kind, arguments:
        case "FLAG", []:
            return "bool", "False", "Flag()", "flag"
        case "INTEGER", [default]:
            return "int", default, f"Integer({default})", f"integer; default {default}"
        case "CHOICE", constants:
            return describe_choice(constants)
        case "NUMBER", [ctype, *rest]:
            return describe_numbers(ctype, "1", *rest)
        case "NUMBERS", rest:
            return describe_numbers(*rest)
        case "TEXT", []:
            return "str", '""', "Text()", "text"
        case "INDEX", [target]:
            return "int | None", "None", "Integer(None)", f"index of {target}"
        case "INDICES", [target]:
            return "ArrayLike | None", "None", 'Array("<u4", 1)', f"array of u32: indices of {target}"
        case "VALUES", [ctype, width]:
            count = "" if width == "1" else f"{width} × "
            return ("ArrayLike | None", "None", f'Array("{DTYPES[ctype]}", {width})',
                    f"array of {count}{SHORT_TYPES[ctype]}")
        case "ASSET", []:
            return "bytes", 'b""', "Asset()", "asset"
        case "LIST", [child, length]:
            limit = "" if length == "MANY" else f", at most {length}"
            return f"Sequence[{child}]", "()", f'List("{child}")', f"list of {child}{limit}"
    raise ValueError(f"{TABLE}: cannot read the row {kind}({arguments})")


def read_table() -> list[NodeType]:
    types: list[NodeType] = []
    text = TABLE.read_text()
    for above, kind, listed, beside in ROW.findall(text):
        owner, *arguments = (argument.strip() for argument in listed.split(","))
        if kind == "NODE":
            types.append(NodeType(owner, above))
        elif kind != "END":
            name, use, *rest = arguments
            types[-1].rows.append(Row(name, use, beside, *describe(kind, rest)))
    # A row that was passed over would shift the numbers of those after it.
    if sum(len(node.rows) + 2 for node in types) != len(re.findall(r"^[A-Z]+\(", text, re.MULTILINE)):
        raise ValueError(f"{TABLE}: some row is not in the form that this script reads")
    return types


def wrapped(text: str, indent: str, continuation: str) -> list[str]:
    return textwrap.wrap(text, LINE_LENGTH, initial_indent=indent, subsequent_indent=continuation)


def bracketed(line: str, indent: str) -> list[str]:
    """Breaks a long line after its first bracket."""
    if len(indent + line) <= LINE_LENGTH:
        return [indent + line]
    head, bracket, rest = re.split(r"(Literal\[|Choice\()", line, maxsplit=1)
    return [indent + head + bracket, *wrapped(rest, indent + "    ", indent + "    ")]


def remark(row: Row) -> str:
    use = {"OPTIONAL": "", "REQUIRED": "Required. ", "RESERVED": "Reserved. "}[row.use]
    return (use + row.comment).strip()


def python_class(number: int, node: NodeType) -> list[str]:
    lines = ["", "", "@dataclass(frozen=True, eq=False, kw_only=True)", f"class {node.name}(Node):"]
    if node.comment:
        lines += [*wrapped(f'"""{node.comment}"""', "    ", "    "), ""]
    for row in node.rows:
        lines += wrapped(remark(row), "    #: ", "    #: ")
        default = "" if row.use == "REQUIRED" else f" = {row.default}"
        lines += bracketed(f"{row.name}: {row.annotation}{default}", "    ")
    lines += ["", f"    NUMBER = {number}", "    FIELDS = {"]
    for row in node.rows:
        lines += bracketed(f'"{row.name}": fields.{row.codec},', "        ")
    return [*lines, "    }"]


def python_module(types: list[NodeType]) -> str:
    names = ", ".join(f'"{node.name}"' for node in types)
    lines = [MODULE_HEAD, *wrapped(f"__all__ = [{names}]", "", " " * len("__all__ = ["))]
    for number, node in enumerate(types):
        lines += python_class(number, node)
    return "\n".join(lines) + "\n"


def document(types: list[NodeType]) -> str:
    lines = []
    for number, node in enumerate(types):
        lines += ["", f"### {node.name} ({number})", "", *([node.comment, ""] if node.comment else []),
                  "| | Field | Kind | Meaning |", "|---|---|---|---|"]
        lines += [f"| {index} | `{row.name}` | {row.description} | {remark(row)} |"
                  for index, row in enumerate(node.rows)]
    return DOCUMENT.read_text().partition(REFERENCE_MARK)[0] + REFERENCE_MARK + "\n".join(lines) + "\n"


def main() -> None:
    types = read_table()
    texts = {MODULE: python_module(types), DOCUMENT: document(types),
             generate_shaders.MODULE: generate_shaders.python_module()}
    for path, text in texts.items():
        if "--check" not in sys.argv:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is out of date: run python/generate.py")


if __name__ == "__main__":
    main()
