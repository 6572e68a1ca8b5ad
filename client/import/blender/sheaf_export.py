"""Runs inside Blender, or a Python that has bpy, in the folder that client/import/conversion.h describes.

    blender -b -P sheaf_export.py -- FILE.blend [--bake]

The scene is first rewritten, in memory only, into what Blender's glTF exporter understands. What the
exporter still drops is then put into the JSON that it wrote.
"""

import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

import bpy
import numpy

sys.path.insert(0, str(Path(__file__).resolve().parent))

import sheaf_cameras  # noqa: E402
import sheaf_files  # noqa: E402
import sheaf_lights  # noqa: E402
import sheaf_materials  # noqa: E402
import sheaf_motion  # noqa: E402
import sheaf_objects  # noqa: E402
import sheaf_settings  # noqa: E402
import sheaf_view  # noqa: E402
import sheaf_world  # noqa: E402
from sheaf_common import FOLDER, BadScene, Json, Losses  # noqa: E402

# Each version of the exporter is given those that it knows.
EXPORT_OPTIONS = {
    "export_format": "GLTF_SEPARATE", "use_active_scene": True, "use_renderable": True, "export_apply": False,
    "export_cameras": True, "export_lights": True, "export_current_frame": True, "export_animations": False,
    "export_all_influences": True, "export_vertex_color": "ACTIVE", "export_all_vertex_colors": False,
}

BLENDER = f"Blender {bpy.app.version_string}"


def write_report(report: Json) -> None:
    (FOLDER / "report.json").write_bytes(json.dumps(report, ensure_ascii=False).encode(errors="replace"))


def later_blender() -> str | None:
    """The Blender that saved the open file, if it is later than this one."""
    major, minor = bpy.data.version[:2]
    return f"Blender {major}.{minor}" if (major, minor) > bpy.app.version[:2] else None


def open_file(path: str) -> Any:
    advice = "If a later Blender saved it, set SHEAF_BLENDER to that one"
    # Blender may crash on such a file, and then this report is the one that is left.
    write_report({"error": f"{BLENDER} crashed while opening it. {advice}", "bad_input": True})
    try:
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise BadScene(f"{BLENDER} cannot open it: {str(error).strip().rstrip('.')}. {advice}") from error
    finally:
        (FOLDER / "report.json").unlink()
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    return bpy.context.scene


def run_exporter() -> Json:
    if "bool" not in vars(numpy):  # Debian 12's exporter needs this alias, which its NumPy has dropped
        setattr(numpy, "bool", bool)
    known = bpy.ops.export_scene.gltf.get_rna_type().properties
    bpy.ops.export_scene.gltf(filepath=str(FOLDER / "scene.gltf"),
                              **{name: value for name, value in EXPORT_OPTIONS.items() if name in known})
    gltf: Json = json.loads((FOLDER / "scene.gltf").read_bytes())
    return gltf


def convert(path: str, bake: bool) -> Json:
    scene = open_file(path)
    defaults = sheaf_settings.read_defaults(scene)
    losses = Losses()
    if later := later_blender():
        losses.add(f"{later} saved it, and {BLENDER} drops what it does not know: see SHEAF_BLENDER")
    sheaf_settings.note_losses(scene, losses)
    files = sheaf_files.collect(losses)
    sheaf_view.export(scene, losses)
    sheaf_world.export(scene, losses)
    blinking = sheaf_objects.take_visibility_keys(scene, losses)
    objects = sheaf_objects.prepare(scene, blinking, losses)
    surfaces = sheaf_materials.prepare(objects, bake, losses)
    lights = sheaf_lights.prepare(objects, losses)
    cameras = sheaf_cameras.prepare(scene, losses)
    recording = sheaf_motion.Recording(scene)

    gltf = run_exporter()
    sheaf_motion.complete(gltf, scene, recording, blinking)
    sheaf_materials.complete(gltf, surfaces)
    sheaf_lights.complete(gltf, lights)
    sheaf_cameras.complete(gltf, cameras)
    (FOLDER / "scene.gltf").write_text(json.dumps(gltf))
    return {"warnings": losses.lines(), "defaults": defaults, "files": files}


def report_failure(error: Exception) -> Json:
    if later := later_blender():
        return {"error": f"{later} saved it, and {BLENDER} cannot export it: set SHEAF_BLENDER to that one",
                "bad_input": True}
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = " ".join(repr(error).split())[-300:]
    return {"error": f"{BLENDER} failed to export it, at {Path(place.filename).name}:{place.lineno}: {cause}"}


def main() -> None:
    path, *options = sys.argv[sys.argv.index("--") + 1:]
    try:
        report = convert(path, "--bake" in options)
    except BadScene as error:
        report = {"error": str(error), "bad_input": True}
    except Exception as error:
        report = report_failure(error)
    write_report(report)
    os._exit(0)  # Blender's own way out frees the whole scene first, and the bpy module can crash in it.


main()
