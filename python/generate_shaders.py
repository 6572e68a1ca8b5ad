"""The part of generate.py that makes sheaf/shader_nodes.py from the table of shader nodes."""

import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TABLE = ROOT / "kernels/shader/nodes.h"
LIMITS = ROOT / "common/scene/limits.h"
MODULE = ROOT / "python/sheaf/shader_nodes.py"
LINE_LENGTH = 110

MODULE_HEAD = '''"""The shader nodes that Sheaf renders, and the limits of a graph.

python/generate.py makes this file from kernels/shader/nodes.h: edit that instead.
"""

from .shader_rows import NodeKind, Option, Socket
'''

ROW = re.compile(r"^([A-Z_]+)\(([^()]*)\)", re.MULTILINE)


@dataclass
class Kind:
    """Each list holds Python's text for the items of that member of a NodeKind."""

    name: str
    blender_type: str
    inputs: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    attribute_patterns: list[str] = field(default_factory=list)
    shifted: list[str] = field(default_factory=list)


def as_tuple(items: list[str]) -> str:
    return f"({', '.join(items)}{',' if len(items) == 1 else ''})"


def add_row(kind: Kind, macro: str, name: str, arguments: list[str]) -> None:
    match macro, arguments:
        case "INPUT", [socket, *defaults]:
            kind.inputs.append(f'"{name}": Socket("{socket.lower()}", {as_tuple(defaults)})')
        case "INPUT_OR", [socket, other, output]:
            kind.inputs.append(f'"{name}": Socket("{socket.lower()}", fallback=("{other}", "{output}"))')
        case "SHADER_INPUT", []:
            kind.inputs.append(f'"{name}": Socket("shader")')
        case "NUMBER" | "FLAG", [default]:
            kind.options.append(f'"{name}": Option("{macro.lower()}", {default})')
        case "CHOICE", constants:
            words = [f'"{constant.partition("_")[2].lower()}"' for constant in constants]
            kind.options.append(f'"{name}": Option("choice", choices={as_tuple(words)})')
        case "TABLE", [width]:
            kind.options.append(f'"{name}": Option("table", width={width})')
        case "TEXT" | "IMAGE" | "OBJECT", []:
            kind.options.append(f'"{name}": Option("{macro.lower()}")')
        case "ATTRIBUTE", [pattern, output]:
            kind.attribute_patterns.append(as_tuple([pattern, "None" if output == "any" else f'"{output}"']))
        case "SHIFTED", [socket, _, width, axis]:
            kind.shifted += [f'("{socket}", "{width}")'] if axis == "0" else []
        case "OUTPUT", [socket]:
            kind.outputs.append(f'"{name}": "{socket.lower()}"')
        case "SHADER_OUTPUT", []:
            kind.outputs.append(f'"{name}": "shader"')
        case _:
            raise ValueError(f"{TABLE}: cannot read the row {macro}({kind.name}, {name}, ...)")


def read_table() -> list[Kind]:
    kinds: list[Kind] = []
    for family in re.findall(r'^#include "(.*)"', TABLE.read_text(), re.MULTILINE):
        for macro, listed in ROW.findall((ROOT / family).read_text()):
            owner, *arguments = (argument.strip() for argument in listed.split(","))
            if macro == "NODE":
                kinds.append(Kind(owner, "None" if arguments[0] == "None" else f'"ShaderNode{arguments[0]}"'))
            elif macro not in ("END", "INPUT_NEEDS", "CHOICE_NEEDS"):
                add_row(kinds[-1], macro, arguments[0], arguments[1:])
    return kinds


def item_lines(item: str) -> list[str]:
    """Only a list of choices can be too long for a line."""
    indent = " " * 12
    if len(f"{indent}{item},") <= LINE_LENGTH:
        return [f"{indent}{item},"]
    head, bracket, words = item.partition("choices=(")
    return [indent + head + bracket, *textwrap.wrap(f"{words},", LINE_LENGTH, initial_indent=indent + "    ",
                                                    subsequent_indent=indent + "    ")]


def member(name: str, brackets: str, items: list[str]) -> list[str]:
    lines = [line for item in items for line in item_lines(item)]
    if not items:
        return [f"        {name}={{}},"] if brackets == "{}" else []
    return [f"        {name}={brackets[0]}", *lines, f"        {brackets[1]},"]


def python_module() -> str:
    limits = re.findall(r"#define (LIMIT_\w+) (\d+)", LIMITS.read_text().partition("/* Shader graphs.")[2])
    lines = [MODULE_HEAD, *(f"{name} = {value}" for name, value in limits), "", "NODES = {"]
    for kind in read_table():
        lines += [f'    "{kind.name}": NodeKind(', f"        {kind.blender_type},",
                  *member("inputs", "{}", kind.inputs), *member("options", "{}", kind.options),
                  *member("outputs", "{}", kind.outputs),
                  *member("attribute_patterns", "()", kind.attribute_patterns),
                  *member("shifted", "()", kind.shifted), "    ),"]
    return "\n".join([*lines, "}"]) + "\n"
