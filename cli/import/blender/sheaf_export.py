"""Runs inside Blender, in the folder that is to hold the result. cli/import/conversion.h describes that.

    blender --background --python sheaf_export.py -- FILE.blend [--bake]

The scene is first rewritten, in memory only, into what Blender's glTF exporter understands. What the
exporter still drops is then put into the JSON that it wrote.
"""

import glob
import json
import os
import re
import sys
import traceback
from pathlib import Path
from typing import Any

import bpy
import numpy

sys.path.insert(0, str(Path(__file__).resolve().parent))

import sheaf_cameras  # noqa: E402
import sheaf_lights  # noqa: E402
import sheaf_materials  # noqa: E402
import sheaf_motion  # noqa: E402
import sheaf_objects  # noqa: E402
import sheaf_world  # noqa: E402
from sheaf_common import FOLDER, BadScene, Json, Losses  # noqa: E402

# Each version of the exporter is given those that it knows.
EXPORT_OPTIONS = {
    "export_format": "GLTF_SEPARATE", "use_active_scene": True, "use_renderable": True, "export_apply": False,
    "export_cameras": True, "export_lights": True, "export_current_frame": True, "export_animations": False,
    "export_all_influences": True,
}


def open_file(path: str) -> Any:
    try:
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise BadScene(f"Blender {bpy.app.version_string} cannot open it: {str(error).strip()}") from error
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for library in bpy.data.libraries:
        if not library.packed_file and not Path(bpy.path.abspath(library.filepath)).exists():
            raise BadScene(f"the linked file {library.filepath} is missing")
    return bpy.context.scene


def list_inputs() -> None:
    """An image that is merely open in an editor is no input: it may well be the last render."""
    shading = (bpy.types.Material, bpy.types.World, bpy.types.Light, bpy.types.Texture,
               bpy.types.ShaderNodeTree, bpy.types.GeometryNodeTree)
    paths = []
    for image, users in bpy.data.user_map(subset=bpy.data.images).items():
        if image.filepath and any(isinstance(user, shading) for user in users):
            pattern = glob.escape(bpy.path.abspath(image.filepath, library=image.library))
            if image.source == "SEQUENCE":
                pattern = re.sub(r"\d+(?=[^\d/]*$)", "[0-9]*", pattern)
            paths += glob.glob(pattern.replace("<UDIM>", "1[0-9][0-9][0-9]").replace("<UVTILE>", "u*_v*"))
    (FOLDER / "inputs").write_bytes(b"".join(os.fsencode(path) + b"\0" for path in paths))


def read_defaults(scene: Any) -> Json:
    render = scene.render
    return {"width": max(1, render.resolution_x * render.resolution_percentage // 100),
            "height": max(1, render.resolution_y * render.resolution_percentage // 100),
            "fps": render.fps / render.fps_base, "frame": scene.frame_current,
            "first_frame": scene.frame_start,
            "last_frame": scene.frame_end, "transparent": render.film_transparent}


def note_render_settings(scene: Any, losses: Losses) -> None:
    if bpy.app.autoexec_fail:
        losses.add("scripts and scripted drivers are not run")
    if scene.render.use_motion_blur:
        losses.add("motion blur is left out")
    if scene.use_nodes and scene.render.use_compositing:
        losses.add("compositing is left out")
    if scene.render.pixel_aspect_x != scene.render.pixel_aspect_y:
        losses.add("pixels are rendered square")
    if scene.view_settings.exposure:
        losses.add(f"the view's exposure is left out: pass --exposure {scene.view_settings.exposure:g}")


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
    list_inputs()
    defaults = read_defaults(scene)
    losses = Losses()
    note_render_settings(scene, losses)
    sheaf_world.export(scene, losses)
    blinking = sheaf_objects.take_visibility_keys(scene, losses)
    objects = sheaf_objects.prepare(scene, blinking, losses)
    surfaces = sheaf_materials.prepare(objects, bake, losses)
    lights = sheaf_lights.prepare(objects, losses)
    cameras = sheaf_cameras.prepare(scene, defaults["width"] / defaults["height"], losses)
    recording = sheaf_motion.Recording(scene)

    gltf = run_exporter()
    sheaf_motion.complete(gltf, scene, recording, blinking)
    sheaf_materials.complete(gltf, surfaces)
    sheaf_lights.complete(gltf, lights)
    sheaf_cameras.complete(gltf, cameras)
    (FOLDER / "scene.gltf").write_text(json.dumps(gltf))
    return {"warnings": losses.lines(), "defaults": defaults}


def main() -> None:
    path, *options = sys.argv[sys.argv.index("--") + 1:]
    try:
        report = convert(path, "--bake" in options)
    except BadScene as error:
        report = {"error": str(error), "bad_input": True}
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = " ".join(repr(error).split())[-300:]
        report = {"error": f"Blender {bpy.app.version_string} failed to export it, at "
                           f"{Path(place.filename).name}:{place.lineno}: {cause}"}
    (FOLDER / "report.json").write_bytes(json.dumps(report, ensure_ascii=False).encode(errors="replace"))


main()
