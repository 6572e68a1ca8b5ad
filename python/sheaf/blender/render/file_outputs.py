"""The compositor's File Output nodes, made to write in one folder and nowhere else."""

import re
import shutil
from pathlib import Path
from typing import Any

import bpy

from sheaf.blender.render.channel import Files
from sheaf.blender.render.trees import all_trees, compositor_tree


def safe_path(path: str) -> str:
    """Without its root or drive, and without steps upward. A slash at the end stays."""
    *folders, name = re.split(r"[/\\]", re.sub(r"^[A-Za-z]:", "", path))
    kept = [folder for folder in folders if folder not in ("", ".", "..")]
    return "/".join([*kept, "" if name in (".", "..") else name])


def place_of(path: str, render_path: str) -> str:
    """The user's output folder stands for the file's own, so a path below that one counts from there."""
    place, render_folder = safe_path(path), safe_path(render_path).rpartition("/")[0]
    if (place + "/").startswith(render_folder + "/"):
        return place[len(render_folder) + 1:]
    return place


def redirect_node(node: Any, folder: Path, render_path: str) -> None:
    if bpy.app.version < (5, 0):
        node.base_path = f"{folder}/{place_of(node.base_path, render_path)}"
        for slot in node.file_slots:
            slot.path = safe_path(slot.path)
        return
    node.directory = f"{folder}/{place_of(node.directory, render_path)}"
    node.file_name = safe_path(node.file_name)
    # Blender 5 numbers files only within an animation's render, and here each frame is a render of its own.
    if node.format.media_type == "MULTI_LAYER_IMAGE":
        node.file_name = numbered(node.file_name, "")
    else:
        for item in node.file_output_items:
            item.name = numbered(safe_path(item.name), node.file_name)


def numbered(name: str, prefix: str) -> str:
    return name if "#" in (prefix + name).rpartition("/")[2] else name + "####"


def redirect(folder: Path) -> None:
    """Of every scene, since the compositor or the sequencer of one may render another."""
    done = set()
    for scene in bpy.data.scenes:
        for tree in all_trees(compositor_tree(scene)):
            for node in tree.nodes:
                if node.type == "OUTPUT_FILE" and node not in done:
                    done.add(node)
                    redirect_node(node, folder, scene.render.filepath)


def take(folder: Path, prefix: str) -> Files:
    """What has been written since the last call."""
    if not folder.exists():
        return []
    files = [(prefix + path.relative_to(folder).as_posix(), path.read_bytes())
             for path in sorted(folder.rglob("*")) if path.is_file()]
    shutil.rmtree(folder)
    return files
