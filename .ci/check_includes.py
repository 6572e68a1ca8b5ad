"""Checks that includes run one way: cli -> client -> coordinator, worker -> common.

It also refuses circles between modules, where a.c and a.h are one module. docs/architecture.md says why."""

import functools
import graphlib
import re
import sys
from pathlib import Path
from typing import Iterator, Mapping

# What the files under a folder may include from this tree. The longest folder that matches decides.
MAY_INCLUDE = {
    "cli/": ("cli/", "client/sheaf.h", "common/"),
    "cli/commands/render.c": ("cli/", "client/sheaf.h", "common/", "worker/device/drivers.h"),
    # These run or examine the parts of a farm, which is no business of the library's public header.
    **{f"cli/commands/{command}.c": ("cli/", "client/", "coordinator/", "worker/", "common/")
       for command in ("benchmark", "coordinator", "dashboard", "devices", "doctor", "rekey", "setup",
                       "worker")},
    "client/": ("client/", "common/"),
    "client/farm/": ("client/", "coordinator/coordinator.h", "worker/worker.h", "worker/denoiser.h",
                     "common/"),
    "client/import/migration.h": ("coordinator/scene_converter.h",),
    "client/sheaf.h": (),
    "coordinator/": ("coordinator/", "common/base/", "common/image/", "common/job/", "common/net/"),
    "worker/": ("worker/", "common/"),
    "worker/render/": ("worker/render/", "worker/device/", "kernels/", "common/base/", "common/image/",
                       "common/job/", "common/scene/"),
    "worker/device/": ("worker/device/", "common/base/"),
    "kernels/": ("kernels/", "common/scene/material.h", "common/job/film_channels.h"),
    "common/": ("common/",),
    "common/scene/shader_kinds.": ("common/", "kernels/shader/kinds.h", "kernels/shader/nodes.h"),
    "common/base/": ("common/base/",),
}

# The only folders that may include a library's headers.
LIBRARY_USERS = {
    "CL/": ("worker/device/opencl/",),
    "zmq": ("common/net/", "coordinator/"),
    "sqlite3": ("coordinator/",),
    "microhttpd": ("coordinator/dashboard/",),
    "OpenImageIO/": ("common/image/oiio/",),
    "draco/": ("client/import/gltf/",),
}

# Folders of this tree whose headers are for certain others only.
PRIVATE_HEADERS = {"client/import/gltf/": ("client/import/",)}

# What the library leaves to its caller, except in an importer's child process, which is its own.
PROCESS_NAME = re.compile(r"(?<![\w.>])(stdin|stdout|stderr|v?printf|puts|putchar|perror|_?exit|_Exit|"
                          r"quick_exit|signal|sigaction|raise|setlocale|argv)\b")
LIBRARY, CHILD_PROCESSES = "client/", ("client/import/conversion.c", "client/import/image_child.c")

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')

COMMENT_OR_LITERAL = re.compile(r'''/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'''', re.DOTALL)
# Of a function or a variable with external linkage. The formatter begins each one in the first column.
DEFINITION = re.compile(r"^(?!(?:\w+\(\d+\) )?(?:static|typedef|namespace|template)\b)"
                        r"\w[\w *]*?[ *\n](\w+)(?:\([^;{]*\)\s*\{|(?:\[\w*\])* =)", re.MULTILINE)
DIRECTIVE_OR_LINKAGE = re.compile(r"^#(?:.*\\\n)*.*|^extern +\{", re.MULTILINE)
BRACKETS = re.compile(r"\{[^{}]*\}|\([^()]*\)")
STATIC = re.compile(r"\bstatic [^=;({]*?(\w+)\s*[(\[=;]")
NAME = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")

# For each module, the modules that it uses, each with the include or the name through which it does.
Graph = dict[str, dict[str, str]]


def is_user(path: Path, header: str, users: Mapping[str, tuple[str, ...]]) -> bool:
    return all(str(path).startswith(folders) for start, folders in users.items() if header.startswith(start))


def faults(path: Path) -> Iterator[str]:
    folder = max((folder for folder in MAY_INCLUDE if str(path).startswith(folder)), key=len)
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            quote, name = match.groups()
            if quote == '"':
                allowed = name.startswith(MAY_INCLUDE[folder]) and is_user(path, name, PRIVATE_HEADERS)
            else:
                allowed = is_user(path, name, LIBRARY_USERS)
            if not allowed:
                yield f"{path}:{number}: {folder} may not include {name}"


def process_faults(path: Path) -> Iterator[str]:
    if str(path).startswith(LIBRARY) and str(path) not in CHILD_PROCESSES:
        for name in sorted(set(PROCESS_NAME.findall(DIRECTIVE_OR_LINKAGE.sub("", code_of(path))))):
            yield f"{path}: the library may not use {name}: it never prints, exits or handles a signal"


def module_of(path: Path) -> str:
    return str(path.with_suffix(""))


def includes(path: Path) -> list[Path]:
    matches = map(INCLUDE.match, path.read_text().splitlines())
    return [Path(match[2]) for match in matches if match and match[1] == '"']


def code_of(path: Path) -> str:
    return COMMENT_OR_LITERAL.sub("", path.read_text())


@functools.cache
def top_level_names(path: Path) -> set[str]:
    text, found = DIRECTIVE_OR_LINKAGE.sub("", code_of(path)), 1
    while found:
        text, found = BRACKETS.subn(" ", text)
    return set(NAME.findall(text))


def declared_for(path: Path) -> set[str]:
    """The names that the file declares, or any header that it reaches."""
    reached = [path]
    for file in reached:
        reached += [header for header in includes(file) if header not in reached and header.exists()]
    return {name for file in reached for name in top_level_names(file)}


def dependencies(paths: list[Path]) -> Graph:
    """Follows names as well as includes, since a shared header of declarations would hide who calls whom."""
    code = {path: code_of(path) for path in paths if path.suffix in (".c", ".cpp")}
    definers = {name: module_of(path) for path, text in code.items() for name in DEFINITION.findall(text)}
    graph: Graph = {module_of(path): {} for path in paths}
    for path in paths:
        text = code.get(path, "")
        names = (set(NAME.findall(text)) - set(STATIC.findall(text))) & definers.keys()
        used = {definers[name]: name for name in sorted(names and names & declared_for(path))}
        used |= {module_of(header): header.name for header in includes(path)}
        graph[module_of(path)] |= {module: why for module, why in used.items() if module != module_of(path)}
    return graph


def circles(graph: Graph) -> Iterator[str]:
    """Breaks each circle once it has named it, and goes on until none is left."""
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
        steps = [f"{used} (through {graph[user][used]})" for user, used in zip(circle, circle[1:])]
        yield f"a circle: {circle[0]} uses " + ", which uses ".join(steps)
        del graph[circle[0]][circle[1]]


def main() -> None:
    paths = {path for folder in MAY_INCLUDE for path in Path(folder).rglob("*")
             if path.suffix in (".c", ".cpp", ".h", ".cl")}
    found = [fault for path in sorted(paths) for fault in (*faults(path), *process_faults(path))]
    found += circles(dependencies(sorted(paths)))
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
