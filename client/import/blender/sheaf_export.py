"""Exports the open scene by way of glTF, into the folder that client/import/conversion.h describes.

The scene is first rewritten, in memory only, into what Blender's glTF exporter understands. What the
exporter still drops is then put into the JSON that it wrote.
"""

import json
from typing import Any

import bpy
import numpy

import sheaf_cameras
import sheaf_lights
import sheaf_materials
import sheaf_motion
import sheaf_objects
import sheaf_settings
import sheaf_world
from sheaf_common import FOLDER, Json, Losses

# Each version of the exporter is given those that it knows.
EXPORT_OPTIONS = {
    "export_format": "GLTF_SEPARATE", "use_active_scene": True, "use_renderable": True, "export_apply": False,
    "export_cameras": True, "export_lights": True, "export_current_frame": True, "export_animations": False,
    "export_all_influences": True, "export_vertex_color": "ACTIVE", "export_all_vertex_colors": False,
}


def run_exporter() -> Json:
    if "bool" not in vars(numpy):  # Debian 12's exporter needs this alias, which its NumPy has dropped
        setattr(numpy, "bool", bool)
    known = bpy.ops.export_scene.gltf.get_rna_type().properties
    bpy.ops.export_scene.gltf(filepath=str(FOLDER / "scene.gltf"),
                              **{name: value for name, value in EXPORT_OPTIONS.items() if name in known})
    gltf: Json = json.loads((FOLDER / "scene.gltf").read_bytes())
    return gltf


def convert(scene: Any, bake: bool) -> list[str]:
    """Gives what was lost."""
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    losses = Losses()
    sheaf_settings.note_losses(scene, losses)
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
    return losses.lines()
