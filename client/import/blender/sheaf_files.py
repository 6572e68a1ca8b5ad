"""Lists the other files whose content can reach the export, for the client to judge.

What cannot reach it is first dropped from memory. Every path that Blender then still holds is listed, so a
kind of reference that is unknown here is reported as "other" and not overlooked.
"""

import glob
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from sheaf_common import BadScene, Json, Losses, file_path
from sheaf_shaders import follow

# What only these use is no part of any scene.
TOOLS = (bpy.types.Screen, bpy.types.WorkSpace, bpy.types.WindowManager, bpy.types.Brush)

# These may hold an image or a sound, but give none of it to geometry or shaders.
ONLOOKERS = (*TOOLS, bpy.types.Scene, bpy.types.Camera, bpy.types.Speaker, bpy.types.CompositorNodeTree)

# What simulations and bakes read from a folder that they name, at most three levels down.
CACHE_PATTERNS = [f"{'*/' * depth}*.{suffix}" for depth in range(3)
                  for suffix in ("bphys", "vdb", "uni", "bobj.gz", "blob")] + ["disp_*.exr", "foam_*.exr"]


def check_libraries(losses: Losses) -> None:
    """Goes by the linked data: a packed asset, or a brush, names a library that need not exist."""
    needed = set()
    for data, users in bpy.data.user_map().items():
        library = data.library
        if not library or library.packed_file or getattr(data, "is_linked_packed", False) or \
                isinstance(data, TOOLS) or all(isinstance(user, TOOLS) for user in users):
            continue
        if not os.path.exists(file_path(library.filepath)):
            raise BadScene(f"the linked file {library.filepath} is missing")
        if getattr(data, "is_missing", False):
            losses.add("left out: data that its linked file no longer holds", data.name)
        needed.add(library)
    for library in set(bpy.data.libraries) - needed:
        if not any(image.library == library for image in bpy.data.images):  # Their paths start from its own.
            library.filepath = ""


def drop_unused() -> None:
    """An image that is merely open in an editor is no input: it may well be the last render."""
    for scene in bpy.data.scenes:
        scene.sequence_editor_clear()
    for data in *bpy.data.texts, *bpy.data.movieclips:  # A clip's tracking data is in the .blend itself.
        data.filepath = ""
    unused = []
    for data, users in bpy.data.user_map().items():
        if data.library_weak_reference:  # This only records where it was once appended from.
            data.library_weak_reference.filepath = ""
        if isinstance(data, (bpy.types.Image, bpy.types.Sound)) and all(
                isinstance(user, ONLOOKERS) or getattr(user, "data", None) == data for user in users):
            unused.append(data)
    bpy.data.batch_remove(unused)


def expand(path: str, is_sequence: bool) -> list[str]:
    """The files of a path that may stand for UDIM tiles or numbered frames."""
    pattern = glob.escape(path)
    if is_sequence:
        pattern = re.sub(r"\d+(?=[^\d/]*$)", "[0-9]*", pattern)
    return glob.glob(pattern.replace("<UDIM>", "[12][0-9][0-9][0-9]").replace("<UVTILE>", "u*_v*"))


def data_files() -> Iterator[tuple[str, str]]:
    for kind, blocks in (("image", bpy.data.images), ("font", bpy.data.fonts), ("volume", bpy.data.volumes),
                         ("cache", bpy.data.cache_files), ("library", bpy.data.libraries)):
        for data in blocks:
            if not data.filepath or getattr(data, "packed_file", None):
                continue
            numbered = getattr(data, "source", None) == "SEQUENCE" or getattr(data, "is_sequence", False)
            yield from ((path, kind) for path in expand(file_path(data.filepath, data.library), numbered))
    for cache in bpy.data.cache_files:
        yield from ((file_path(layer.filepath, cache.library), "cache") for layer in cache.layers)


def baked_files(folder: str) -> Iterator[str]:
    """A bake of geometry nodes has JSON files, which name the files that hold its arrays."""
    for meta in glob.glob(f"{glob.escape(folder)}/meta/*.json") + glob.glob(
            f"{glob.escape(folder)}/*/meta/*.json"):
        yield meta
        blobs, pending = Path(meta).parent.with_name("blobs"), [read_json(meta)]
        while pending:
            value = pending.pop()
            if isinstance(value, dict) and "start" in value:
                yield os.path.abspath(f"{blobs}/{value.get('name')}")
            pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def read_json(path: str) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise BadScene(f"the bake {path} cannot be read") from error


def cache_files(folder: str) -> Iterator[str]:
    for pattern in CACHE_PATTERNS:
        yield from glob.glob(f"{glob.escape(folder)}/{pattern}")
    yield from baked_files(folder)


def modifier_files() -> Iterator[tuple[str, str]]:
    for member in bpy.data.objects:
        for modifier in member.modifiers:
            if modifier.type == "MESH_CACHE":
                yield file_path(modifier.filepath, member.library), "cache"
            elif modifier.type == "NODES" and bpy.app.version >= (4, 1):
                folders = {modifier.bake_directory, *(bake.directory for bake in modifier.bakes)} - {""}
                for folder in folders:
                    yield from ((path, "cache") for path in baked_files(file_path(folder, member.library)))


def imported_files(losses: Losses) -> Iterator[tuple[str, str]]:
    """A path that nodes compute cannot be known beforehand, so such an import is cut off."""
    for tree in bpy.data.node_groups:
        for node in tree.nodes:
            if not node.bl_idname.startswith("GeometryNodeImport"):
                continue
            socket = node.inputs["Path"]
            source = follow(socket, ())[0]
            if source.is_output and source.node.bl_idname != "FunctionNodeInputString":
                losses.add("left out: files that geometry nodes import by a computed path", tree.name)
            path = getattr(source.node, "string", "") if source.is_output else source.default_value
            for link in socket.links:
                tree.links.remove(link)
            socket.default_value = path
            yield file_path(path, tree.library), "volume" if node.bl_idname.endswith("VDB") else "other"


def collect(losses: Losses) -> list[Json]:
    drop_unused()
    check_libraries(losses)
    files = {*data_files(), *modifier_files(), *imported_files(losses)}
    known = {path for path, _ in files}
    for path in {os.path.abspath(path) for path in bpy.utils.blend_paths(absolute=True) if path} - known:
        if os.path.isdir(path):
            files.update((inner, "cache") for inner in cache_files(path))
        else:
            files.add((path, "other"))
    found = [(path, kind) for path, kind in sorted(files) if os.path.exists(path) and not os.path.isdir(path)]
    for path, _ in found:
        if os.fsencode(path).decode(errors="replace") != path:  # The report could not name it.
            raise BadScene(f"the name of the file {path} is not UTF-8")
    return [{"path": path, "kind": kind} for path, kind in found]
