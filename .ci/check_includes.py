"""Checks that includes run one way: cli -> client -> coordinator, worker -> common. docs/architecture.md says why."""

import re
import sys
from pathlib import Path
from typing import Iterator

# What the files under a folder may include from this tree. The longest folder that matches decides.
MAY_INCLUDE = {
    "cli/": ("cli/", "client/", "coordinator/", "worker/", "common/"),
    "client/": ("cli/", "client/", "coordinator/", "worker/", "common/"),
    "coordinator/": ("coordinator/", "common/base/", "common/image/", "common/job/", "common/net/"),
    "worker/": ("worker/", "common/"),
    "worker/render/": ("worker/render/", "worker/device/", "kernels/", "common/base/", "common/image/",
                       "common/job/", "common/scene/"),
    "worker/device/": ("worker/device/", "common/base/"),
    "kernels/": ("kernels/", "common/scene/material.h"),
    "common/": ("common/",),
    "common/base/": ("common/base/",),
}

# The only folders that may include a library's headers.
LIBRARY_USERS = {
    "CL/": ("worker/device/opencl/",),
    "zmq": ("common/net/", "coordinator/"),
    "sqlite3": ("coordinator/",),
    "microhttpd": ("coordinator/dashboard/",),
    "assimp/": ("client/import/",),
}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def faults(path: Path) -> Iterator[str]:
    folder = max((folder for folder in MAY_INCLUDE if str(path).startswith(folder)), key=len)
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            quote, name = match.groups()
            if quote == '"':
                allowed = name.startswith(MAY_INCLUDE[folder])
            else:
                allowed = all(str(path).startswith(users) for library, users in LIBRARY_USERS.items()
                              if name.startswith(library))
            if not allowed:
                yield f"{path}:{number}: {folder} may not include {name}"


def main() -> None:
    paths = {path for folder in MAY_INCLUDE for path in Path(folder).rglob("*")
             if path.suffix in (".c", ".cpp", ".h", ".cl")}
    found = [fault for path in sorted(paths) for fault in faults(path)]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
