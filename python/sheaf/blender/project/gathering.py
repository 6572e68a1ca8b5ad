"""Opens a .blend on the client, and finds the files that a job's frames need.

Here a file's place in the mirror is its own absolute path. The project's places leave out what all share.
"""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import bpy

from ..errors import BadScene
from . import seeking
from .colours import copy_configuration
from .damage import is_damaged
from .mirror import Mirror, is_blenders_own, natural_place
from .needs import Frames, Need, need_of, point_cache_need
from .nodes import string_sources
from .references import Reference, point_caches, references
from .slots import is_never_shown
from .usage import TOOLS, Usage, choose_scene, is_enabled, make_current, shown_strips

NAMES_LISTED = 3


class Taken(NamedTuple):
    path: str
    kind: str


def place_for(path: str) -> str:
    """Places are printable UTF-8, and Blender takes a backslash for a slash."""
    return re.sub("[\0-\x1f\\\\\x7f-\x9f\ud800-\udfff]", "_", os.path.normpath(path).lstrip("/")) or "."


def files_in(folder: str, need: Need) -> dict[str, str]:
    """From the name that Blender will ask for to the file. Pipes and devices are never taken."""
    paths = {name: seeking.in_any_case(os.path.normpath(f"{folder}/{name}"))
             for name in (*need.required, *need.others(folder))}
    return {name: path for name, path in paths.items() if path and os.path.isfile(path)}


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_LISTED} more" if len(names) > NAMES_LISTED else ""
    return ", ".join(names[:NAMES_LISTED]) + more


def label(data: Any) -> str:
    return f'the {data.bl_rna.name.lower()} "{data.name}"'


def reader_label(data: Any) -> str:
    """An Alembic archive is a data-block of its own, which the user knows by an object that reads it."""
    users = bpy.data.user_map(subset=[data])[data] if isinstance(data, bpy.types.CacheFile) else ()
    return min((label(user) for user in users if isinstance(user, bpy.types.Object)), default=label(data))


class Gathering:
    def __init__(self, path: str, roots: Sequence[str], scratch: str) -> None:
        self.path, self.roots = os.path.normpath(path), list(roots)
        self.blend = place_for(self.path)
        self.mirror = Mirror(scratch)
        self.files = {self.blend: Taken(self.path, "library")}  # by place
        self.paths: dict[tuple[str, str], str] = {}  # from a .blend's place and a path in it to a place
        self.colour_files = copy_configuration(self.mirror.folder)
        self.missing: list[str] = []
        self.warnings: list[str] = []
        self.scene: Any = None
        self.usage: Usage

    def locate(self, owner: str, folder: str, need: Need) -> tuple[str, dict[str, str]] | None:
        """Where a folder that the .blend at `owner` names really is, and the wanted files in it."""
        blend = self.mirror.blends.get(owner, f"/{owner}")  # A packed library has no file.
        base = os.path.dirname(blend)
        named = seeking.named_folder(folder, base)
        if named and (files := files_in(named, need)):
            return named, files
        tops = list(dict.fromkeys([base, os.path.dirname(self.path), *self.roots]))
        sought = seeking.is_foreign(folder, blend) and seeking.seek_folder(
            folder, tops, lambda found: files_in(found, need))
        if not sought:
            return None
        if (line := f"the folder {sought} stands for {folder}") not in self.warnings:
            self.warnings.append(line)
        return sought, files_in(sought, need)

    def find_library(self, owner: str, stored: str) -> tuple[str, str] | None:
        folder, name = seeking.split(stored)
        found = self.locate(owner, folder, Need("library", [name]))
        if not found:
            return None
        path = found[1][name]
        self.paths[owner, stored] = place_for(path)
        return place_for(path), path

    def take_libraries(self) -> None:
        """Goes by the linked data: a packed asset, or a brush, names a library that need not exist."""
        for data, users in bpy.data.user_map().items():
            library = data.library
            if not library or library.packed_file or getattr(data, "is_linked_packed", False) or \
                    isinstance(data, TOOLS) or all(isinstance(user, TOOLS) for user in users):
                continue
            place = self.mirror.place_of(library)
            is_used = data in self.usage.data or data in self.usage.collections
            if place in self.mirror.blends:
                self.files[place] = Taken(self.mirror.blends[place], "library")
                if is_used and getattr(data, "is_missing", False):
                    self.warnings.append(f"{library.name} no longer holds {label(data)}")
            elif is_used and not is_blenders_own(self.mirror.path(place)):
                self.missing.append(f"{self.mirror.stored_path(library)} (a linked file)")

    def take(self, owner: str, stored: str, need: Need, user: Any) -> str | None:
        """Gives the place that the path must lead to, or None if there is nothing."""
        folder, name = (stored.rstrip("\\/") + "/" if stored != "//" else stored, "") if need.is_folder else \
            seeking.split(stored)
        found, files = self.locate(owner, folder, need) or (None, {})
        absent = [folder + wanted for wanted in need.required if wanted not in files]
        if not files and not absent and not need.may_be_absent:
            absent = [stored]
        if absent and not is_never_shown(user, self.usage.data):
            self.missing += [f"{path} (for {label(user)})" for path in absent]
        for wanted, path in files.items():
            if need.kind == "cache" and is_damaged(path):
                raise BadScene(f"the cache of {reader_label(user)} is damaged or cut short, at {path}")
            place = place_for(f"{found}/{wanted}")
            if not os.path.samefile(self.files.setdefault(place, Taken(path, need.kind)).path, path):
                raise BadScene(f"the names of {path} and {self.files[place].path} are too alike")
            self.mirror.add(place, path, need.writable)
        return place_for(f"{found}/{name}") if found else None

    def take_reference(self, reference: Reference, frames: Frames) -> None:
        owner, stored = self.mirror.place_of(reference.library), reference.stored
        need = need_of(reference, seeking.split(stored)[1], self.usage, frames)
        if place := need and self.take(owner, stored, need, reference.owner):
            self.paths[owner, stored] = place

    def take_disk_caches(self) -> None:
        """Their folder is stored nowhere: it is named after the .blend."""
        for member in self.usage.of_type(bpy.types.Object):
            for cache in (cache for modifier in member.modifiers if is_enabled(modifier)
                          for cache in point_caches(modifier)):
                if cache.use_disk_cache and not cache.use_external:
                    owner = self.mirror.place_of(member.library if cache.use_library_path else None)
                    folder = f"//blendcache_{os.path.basename(owner).removesuffix('.blend')}"
                    self.take(owner, folder, point_cache_need(member, cache), member)

    def check_imports(self) -> None:
        for node in self.usage.nodes:
            if None in string_sources(node.id_data, node):
                raise BadScene(f'the node "{node.name}" of "{node.id_data.name}" computes the path that it '
                               "imports, so Sheaf cannot tell what to send: bake it, and mute the node")

    def frames_evaluated(self, frames: Sequence[int]) -> Frames:
        render = self.scene.render
        shifted = any(strip.type in ("SCENE", "SPEED") for strip in shown_strips(self.scene))
        return None if shifted or render.frame_map_old != render.frame_map_new else frames

    def open(self, scene: str | None, view_layer: str | None, frames_of: Callable[[Any], Sequence[int]],
             scripts: bool) -> None:
        def mend() -> None:
            self.scene = choose_scene(scene, view_layer)
            self.usage = Usage(self.scene)
            self.check_imports()
            self.take_libraries()
            self.take_disk_caches()
            frames, held = self.frames_evaluated(frames_of(self.scene)), references()
            for reference in held:
                self.take_reference(reference, frames)
            for reference in held:
                key = self.mirror.place_of(reference.library), reference.stored
                self.mirror.mend(reference, self.paths.get(key))

        self.mirror.add_blend(self.blend, self.path, self.find_library)
        self.mirror.open(self.blend, scripts, mend)
        make_current(self.scene)

    def check_missing(self, allowed: bool) -> None:
        missing = list(dict.fromkeys(self.missing))
        if missing and not allowed:
            raise BadScene(f"{'a file is' if len(missing) == 1 else f'{len(missing)} files are'} missing, "
                           f"and --allow-missing would render without: {listed(missing)}")
        if missing:
            self.warnings.append(f"rendered without what is missing: {listed(missing)}")

    def take_bakes(self) -> None:
        """The open file goes in place of the user's, with what Blender has written into the mirror. Its paths
        are mended already, and lead to their places unaided."""
        baked = f"{self.mirror.folder}/baked.blend"
        bpy.ops.wm.save_as_mainfile(filepath=baked, copy=True, relative_remap=False, compress=True)
        self.files[self.blend] = Taken(baked, "library")
        for path in Path(self.mirror.tree).rglob("*"):
            place = str(path.relative_to(self.mirror.tree))
            if path.is_file() and not path.is_symlink() and place not in self.mirror.blends:
                self.files.setdefault(place, Taken(str(path), "cache"))

    def nameable(self, path: str, number: int) -> str:
        """JSON holds only UTF-8, so a file with any other name is reported by a link to it."""
        if os.fsencode(path).decode(errors="replace") == path:
            return path
        os.symlink(path, link := f"{self.mirror.folder}/link-{number}")
        return link

    def report(self) -> dict[str, Any]:
        """As client/import/blend_report.h has it. Of the paths, only those that need mending are listed."""
        paths = {key: place for key, place in self.paths.items() if key[0] in self.files}
        top = os.path.commonpath([os.path.dirname(place) for place in (*self.files, *paths.values())])

        def within(place: str) -> str:
            return os.path.relpath(place, top or ".")

        placed = {within(place): file for place, file in self.files.items()}
        placed |= {place: Taken(path, "other") for place, path in self.colour_files.items()}
        files = sorted(placed.items(), key=lambda entry: entry[0].encode())
        return {
            "blend": within(self.blend),
            "files": [{"place": place, "path": self.nameable(file.path, number), "kind": file.kind}
                      for number, (place, file) in enumerate(files)],
            "paths": [{"owner": within(owner), "stored": quote(os.fsencode(stored)), "place": within(place)}
                      for (owner, stored), place in sorted(paths.items())
                      if natural_place(within(owner), stored) != within(place)],
        }
