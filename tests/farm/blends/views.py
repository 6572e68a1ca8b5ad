"""A chart of glowing colours on a transparent film, saved beside OUT as NAME.blend for each view named.

With an EXR file as its first argument, it has Blender save that as NAME.png under each view instead.
"""

import itertools
from pathlib import Path

import bpy

import kit

HUES = [(1, 1, 1), (1, 0.7, 0.5), (0.3, 0.6, 0.2), (0.1, 0.3, 1), (1, 0.03, 0.01), (0, 1, 0), (0.8, 0, 1)]
STOPS = [-9, -6, -4, -2.5, -1, 0.3, 2, 5]


def bend_curves(view):
    view.use_curve_mapping = True
    mapping = view.curve_mapping
    mapping.black_level, mapping.white_level = (0.01, 0, -0.02), (1.5, 1, 0.8)
    mapping.curves[0].points.new(0.3, 0.45)
    mapping.curves[2].points[0].location = (0, 0.05)
    mapping.curves[3].points.new(0.5, 0.35)
    mapping.update()


def graded(scene):
    kit.assign(scene.view_settings, {"view_transform": "Filmic", "look": "High Contrast", "exposure": -1.5,
                                     "gamma": 1.4})
    bend_curves(scene.view_settings)


def balanced(scene):
    kit.assign(scene.view_settings, {"view_transform": "AgX", "exposure": 0.7, "use_white_balance": True,
                                     "white_balance_temperature": 3400, "white_balance_tint": -20})
    bend_curves(scene.view_settings)


def overridden(scene):
    output = scene.render.image_settings
    output.color_management = "OVERRIDE"
    output.view_settings.view_transform, output.view_settings.gamma = "Raw", 2.2


def film_like(scene):
    bend_curves(scene.view_settings)
    scene.view_settings.curve_mapping.tone = "FILMLIKE"


def aces_output(scene):
    output = scene.render.image_settings
    output.color_management = "OVERRIDE"
    output.view_settings.view_transform = "ACES 2.0"


def punchy_p3(scene):
    scene.display_settings.display_device = "Display P3"
    kit.assign(scene.view_settings, {"view_transform": "AgX", "look": "AgX - Punchy"})


def plain(view_transform):
    return lambda scene: kit.assign(scene.view_settings, {"view_transform": view_transform})


VIEWS = {"graded": graded, "overridden": overridden, "balanced": balanced, "punchy-p3": punchy_p3,
         "standard": plain("Standard"), "agx": plain("AgX"), "false-colour": plain("False Color"),
         "khronos": plain("Khronos PBR Neutral"), "film-like": film_like, "aces-output": aces_output}


def add_chart():
    """The squares' edges fall within pixels, which so get many degrees of coverage."""
    for (row, hue), (column, stops) in itertools.product(enumerate(HUES), enumerate(STOPS)):
        glow = kit.simple(f"{row} {column}", "Emission", Color=hue, Strength=2 ** stops)
        kit.shape("plane", glow, (column - 3.5, row - 3, 0), size=0.55 + 0.05 * column)
    kit.camera("camera", (0, 0, 5), (0, 0, 0), type="ORTHO", ortho_scale=8).rotation_euler = (0, 0, 0)


linear = kit.ARGUMENTS.pop(0) if kit.ARGUMENTS[0].endswith(".exr") else None
for name in kit.ARGUMENTS:
    scene = kit.empty_scene(32, 28)
    scene.render.film_transparent, scene.render.dither_intensity = True, 0
    VIEWS[name](scene)
    path = Path(kit.OUTPUT).with_name(name)
    if linear:
        bpy.data.images.load(linear).save_render(f"{path}.png", scene=scene)
    else:
        add_chart()
        bpy.ops.wm.save_as_mainfile(filepath=f"{path}.blend")
