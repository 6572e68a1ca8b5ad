"""Cameras under their objects' names, the active one first, with their shift and depth of field."""

import itertools
import math
from typing import Any

import bpy
from mathutils import Vector

from sheaf_common import Json, Losses, extend, is_animated
from sheaf.blender.export.film import Window, read_window

FAR_PROBES = 8  # a side: enough to find a floor or a backdrop


def focus_distance(camera: Any) -> float:
    dof = camera.data.dof
    if not dof.focus_object:
        return float(dof.focus_distance)
    offset = dof.focus_object.matrix_world.translation - camera.matrix_world.translation
    return float(abs(offset.dot(camera.matrix_world.col[2].xyz.normalized())))


def describe(camera: Any, window: Window) -> Json:
    data = camera.data
    # Blender measures sensor, scale and shift along one side of its frame. This is that side's length in
    # heights of the picture.
    side = {"HORIZONTAL": window.frame_width, "VERTICAL": window.frame_height,
            "AUTO": max(window.frame_width, window.frame_height)}[data.sensor_fit] / window.height
    aspect = window.width / window.height
    lens: Json = {"shift": [
        data.shift_x * side + (window.left + (window.width - window.frame_width) / 2) / window.height,
        data.shift_y * side + (window.bottom + (window.height - window.frame_height) / 2) / window.height]}
    if data.type == "ORTHO":
        half_height = data.ortho_scale / side / 2
        kind, projection = "orthographic", {"xmag": half_height * aspect, "ymag": half_height}
    else:
        sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
        kind = "perspective"
        projection = {"yfov": 2 * math.atan(sensor / side / 2 / data.lens), "aspectRatio": aspect}
        if data.dof.use_dof:
            lens.update(apertureRadius=data.lens / 1000 / (2 * max(data.dof.aperture_fstop, 1e-5)),
                        focusDistance=focus_distance(camera))
    projection.update(znear=data.clip_start, zfar=data.clip_end)
    return {"name": data.name, "type": kind, kind: projection, "lens": lens, "object": camera.name}


def clips_far_surfaces(scene: Any) -> bool:
    """Looks on from a grid of points on the far plane of the scene's camera."""
    data, graph = scene.camera.data, bpy.context.evaluated_depsgraph_get()
    to_world = scene.camera.matrix_world.normalized()
    top_right, bottom_right, bottom_left, top_left = data.view_frame(scene=scene)
    for across, up in itertools.product([(cell + 0.5) / FAR_PROBES for cell in range(FAR_PROBES)], repeat=2):
        point = bottom_left.lerp(bottom_right, across).lerp(top_left.lerp(top_right, across), up)
        ahead = Vector((0, 0, -1)) if data.type == "ORTHO" else point / -point.z
        far = point + ahead * (data.clip_end + point.z)
        direction = (to_world.to_3x3() @ ahead).normalized()
        if scene.ray_cast(graph, to_world @ far, direction)[0] and not scene.ray_cast(
                graph, to_world @ (far - ahead * data.clip_end), direction,
                distance=data.clip_end * ahead.length)[0]:
            return True
    return False


def prepare(scene: Any, losses: Losses) -> dict[str, Json]:
    """Gives the cameras in order, by the names of their data, which is how the exporter names them."""
    if any(marker.camera for marker in scene.timeline_markers):
        losses.add("markers do not switch cameras")
    if scene.camera:
        scene.camera.hide_render = False
        if scene.camera.name not in scene.collection.objects:
            scene.collection.objects.link(scene.camera)  # its own collection may be hidden
        if scene.camera.type == "CAMERA" and clips_far_surfaces(scene):
            losses.add("what lies beyond the camera's Clip End is seen", scene.camera.name)
    cameras = {}
    for camera in sorted(scene.objects, key=lambda member: (member != scene.camera, member.name)):
        if camera.type != "CAMERA" or camera.hide_render:
            continue
        if camera.data.users > 1:
            camera.data = camera.data.copy()
        if camera.data.type not in ("PERSP", "ORTHO"):
            losses.add("panoramic and custom cameras are rendered in perspective", camera.name)
            camera.data.type = "PERSP"
        dof = camera.data.dof
        if dof.use_dof and (dof.aperture_blades >= 3 or dof.aperture_ratio != 1):
            losses.add("apertures are round", camera.name)
        if is_animated(camera.data):
            losses.add("a lens keeps its settings of the current frame", camera.name)
        cameras[camera.data.name] = describe(camera, read_window(scene.render))
    return cameras


def complete(gltf: Json, cameras: dict[str, Json]) -> None:
    order = list(cameras)
    for node in gltf.get("nodes", []):
        name = gltf["cameras"][node.pop("camera")]["name"] if "camera" in node else None
        if name in cameras:
            node.update(camera=order.index(name), name=cameras[name]["object"])
    gltf["cameras"] = list(cameras.values())
    for camera in gltf["cameras"]:
        del camera["object"]
        extend(gltf, camera, "SHEAF_lens", camera.pop("lens"))
