"""An OpenColorIO configuration that the environment names in place of Blender's own.

It decides how every texture is read and how the frame is shown, so it travels with the project. A worker
starts Blender with the one that it finds at PLACE, and never with one of its own.
"""

import os
import re
import shutil
from pathlib import Path

import bpy

from ..errors import BadScene
from .mirror import is_blenders_own

# worker/blender/workspace.h names this file too.
PLACE = Path("sheaf-ocio/config.ocio")

# How OpenColorIO writes the name of a table. It is quoted where YAML needs that.
TABLE = re.compile(r'(?<=!<FileTransform> {src: )(?:"([^"]*)"|([^,}]*))')


def custom_configuration() -> str | None:
    """Blender 5 sets the variable to its own configuration as it starts."""
    path = os.environ.get("BLENDER_OCIO") or os.environ.get("OCIO")
    return path if path and not is_blenders_own(path) else None


def copy_configuration(folder: str) -> dict[str, str]:
    """Writes it into the folder, with its tables wherever they lay. Gives each file by its place."""
    path = custom_configuration()
    if not path:
        return {}

    def refusal(why: object) -> BadScene:
        return BadScene(f"the colour configuration {path}, which OCIO names, cannot go with the job: {why}")

    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    try:
        import PyOpenColorIO as ocio
    except ImportError as error:
        raise refusal("this Blender lacks PyOpenColorIO, which those from blender.org have") from error
    copy = Path(folder) / PLACE
    copy.parent.mkdir(parents=True)
    names: dict[str, str] = {}

    def copy_table(match: re.Match[str]) -> str:
        table = configuration.getCurrentContext().resolveFileLocation(match[1] or match[2])
        if table not in names:
            names[table] = f"{len(names)}{Path(table).suffix}"
            shutil.copyfile(table, copy.with_name(names[table]))
        return names[table]

    try:
        configuration = ocio.Config.CreateFromFile(path)
        portable = ocio.Config.CreateFromStream(TABLE.sub(copy_table, configuration.serialize()))
        portable.setSearchPath(".")
        copy.write_text(portable.serialize(), encoding="utf-8")
    except (ocio.Exception, ocio.ExceptionMissingFile, OSError) as error:
        raise refusal(error) from error
    return {str(PLACE.with_name(file.name)): str(file) for file in copy.parent.iterdir()}
