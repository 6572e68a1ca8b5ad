"""Finds the images that a frame uses and that cannot be loaded, which Blender would silently paint pink."""

import os
import re
from collections.abc import Iterator
from typing import Any

import bpy
import imbuf

from sheaf.blender.project.slots import is_never_shown
from sheaf.blender.render.trees import compositor_tree, live_nodes, shader_tree


def sequence_number(user: Any, frame: int) -> int:
    """The number of the file that a sequence shows at a frame of the scene."""
    length, position = user.frame_duration, frame - user.frame_start + 1
    if not length:
        return 0
    if user.use_cyclic:
        position = position % length or length
    return int(min(max(position, 0), length) + user.frame_offset)


def files_of(image: Any, user: Any, frame: int) -> list[str]:
    path = bpy.path.abspath(image.filepath_raw.replace("\\", "/"), library=image.library)
    folder, name = os.path.split(path)
    names = [name]
    if image.source == "TILED":
        names = [name.replace("<UDIM>", str(tile.number)).replace(
            "<UVTILE>", f"u{(tile.number - 1001) % 10 + 1}_v{(tile.number - 1001) // 10 + 1}")
            for tile in image.tiles]
    elif image.source == "SEQUENCE":
        stem, ending = os.path.splitext(name)
        number = sequence_number(user, frame)
        names = [re.sub(r"\d+(?=\D*$)", lambda digits: f"{number:0{len(digits[0])}}", stem) + ending]
    return [os.path.join(folder, name) for name in names]


def uses_of(owner: Any) -> list[tuple[Any, Any]]:
    """Each image, with what says which of its frames is shown."""
    if isinstance(owner, bpy.types.Scene):
        users = list(live_nodes(compositor_tree(owner)))
    elif isinstance(owner, bpy.types.Texture):
        users = [owner]
    else:
        users = list(live_nodes(shader_tree(owner)))
    return [(user.image.original, getattr(user, "image_user", user)) for user in users
            if getattr(user, "image", None) and user.image.source not in ("GENERATED", "VIEWER")]


def can_load_file(path: str) -> bool:
    try:
        imbuf.load(path).free()
    except (OSError, ValueError):
        return False
    return True


def can_load_image(image: Any) -> bool:
    loaded = image.size[0] > 0
    image.buffers_free()
    return bool(loaded)


class TextureCheck:
    """Each file is decoded once, and an owner is looked at again only if it shows a sequence."""

    def __init__(self) -> None:
        self.settled_owners: set[Any] = set()
        self.tried: set[Any] = set()

    def faults(self, depsgraph: Any) -> Iterator[str]:
        kinds = bpy.types.Material, bpy.types.World, bpy.types.Light, bpy.types.Texture, bpy.types.Scene
        for owner in depsgraph.ids:
            if not isinstance(owner, kinds) or owner.original in self.settled_owners:
                continue
            uses = uses_of(owner)
            if all(image.source != "SEQUENCE" for image, _ in uses):
                self.settled_owners.add(owner.original)
            faults = [(image, source, fault) for image, user in uses
                      for source, fault in self.faults_of(image, user, depsgraph.scene_eval.frame_current)]
            if faults and is_never_shown(owner.original):
                self.tried -= {source for _, source, _ in faults}  # Another owner may show the same file.
                self.settled_owners.add(owner.original)
                continue
            for image, _, fault in faults:
                yield f'the image "{image.name}" of "{owner.name}" cannot be loaded: {fault}'

    def is_new(self, source: Any) -> bool:
        new = source not in self.tried
        self.tried.add(source)
        return new

    def faults_of(self, image: Any, user: Any, frame: int) -> Iterator[tuple[Any, str]]:
        """Each with the file, or the image, that has it."""
        if image.packed_files or image.source == "MOVIE":
            if self.is_new(image) and not can_load_image(image):
                fault = "its packed data is damaged" if image.packed_files else "it is missing or damaged"
                yield image, fault
            return
        for path in files_of(image, user, frame):
            if self.is_new(path) and not can_load_file(path):
                state = "is damaged, or is no image" if os.path.isfile(path) else "is missing"
                yield path, f"{os.path.basename(path) or 'its file'} {state}"
