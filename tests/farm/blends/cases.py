"""Many small scenes from one start of Blender. support/cases.py reads what this leaves beside the file.

The script's arguments, if any, name the cases that are wanted.
"""

import json
from pathlib import Path

import bpy

import kit


def options_of(scene):
    """Those that give Sheaf the scene's settings."""
    cycles = scene.cycles
    return ["--size", f"{scene.render.resolution_x}x{scene.render.resolution_y}", "--samples", cycles.samples,
            "--bounces", cycles.max_bounces, "--clamp", 0,
            "--cycles-clamp", f"{cycles.sample_clamp_direct},{cycles.sample_clamp_indirect}",
            "--filter", cycles.pixel_filter_type.lower(), "--filter-width", f"{cycles.filter_width:.4g}"]


def finish(rendered, surveyed):
    """Each is functions that build a scene, by name. Those of the second are to give findings."""
    whole, notes = Path(kit.OUTPUT), {"findings": [], "rows": [], "options": {}}
    for name in kit.ARGUMENTS or rendered:
        rendered[name]()
        notes["options"][name] = options_of(bpy.context.scene)
        kit.OUTPUT = str(whole.with_name(f"{name}.blend"))
        kit.export([1])
        kit.finish()
        for key, lines in json.loads(whole.with_name(f"{name}.json").read_text()).items():
            notes[key] += lines
    notes["untrusted"] = {name: build() or kit.survey([1])["findings"] for name, build in surveyed.items()}
    whole.with_suffix(".json").write_text(json.dumps(notes))
