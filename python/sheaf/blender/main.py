"""Runs one of this package's commands inside Blender, or in a Python that has bpy.

    blender -b -P main.py -- COMMAND [ARGUMENT...]

A command is a module with a function `main(arguments)`.
"""

import importlib
import os
import sys
import traceback
from pathlib import Path


def run(command: str, *arguments: str) -> int:
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    try:
        importlib.import_module(f"sheaf.blender.{command}").main(list(arguments))
    except Exception:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    status = run(*sys.argv[sys.argv.index("--") + 1:])
    sys.stdout.flush()
    sys.stderr.flush()
    # Blender would ignore the status, and can take seconds or crash while it frees a scene.
    os._exit(status)
