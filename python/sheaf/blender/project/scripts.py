"""What in a file needs Python to look as it should."""

from collections.abc import Iterator
from typing import Any

import bpy

from .nodes import tree_of
from .usage import Usage


def drives_something(data: Any, curve: Any) -> bool:
    try:
        data.path_resolve(curve.data_path)
    except ValueError:
        return False
    return not curve.mute


def python_drivers(data: Any) -> Iterator[str]:
    """Blender evaluates simple expressions by itself."""
    for owner in {data, tree_of(data)} - {None}:
        animation = getattr(owner, "animation_data", None)
        for curve in animation.drivers if animation else ():
            driver = curve.driver
            if driver.type == "SCRIPTED" and driver.expression.strip() and \
                    not driver.is_simple_expression and drives_something(owner, curve):
                yield f'the driver of {curve.data_path} in "{data.name}"'


def script_users(usage: Usage) -> list[str]:
    """Most scripts that run with a file only add panels, as a rig's does. A handler can do more."""
    users = [user for data in usage.of_type(bpy.types.ID) for user in python_drivers(data)]
    users += [f'Freestyle\'s Python mode in "{layer.name}"' for scene in usage.of_type(bpy.types.Scene)
              for layer in scene.view_layers if scene.render.use_freestyle and layer.use and
              layer.use_freestyle and layer.freestyle_settings.mode == "SCRIPT"]
    return users + [f'the script "{text.name}"' for text in bpy.data.texts
                    if text.use_module and "handlers" in text.as_string()]
