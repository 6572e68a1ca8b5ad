"""A tree of links to a project's files, which is what Blender opens.

A place is a path within the tree. A path that leads to none of the project's files is turned into one in the
folder `missing`, beside the tree, where nothing is.
"""

import os
import shutil
from collections.abc import Callable
from typing import Any

import bpy

from ..errors import BadScene
from . import blend_file
from .references import Reference

LATER_BLENDER_ADVICE = "If a later Blender saved it, set SHEAF_BLENDER to that one"

# From the place of a .blend and a library's path in it, to the library's place and the file to put there.
LibraryFinder = Callable[[str, str], tuple[str, str] | None]


def natural_place(owner: str, stored: str) -> str | None:
    """Where a path in the .blend at `owner` leads unaided, if that is within the tree."""
    if not stored.startswith("//"):
        return None
    place = os.path.normpath("/".join((".", os.path.dirname(owner), stored[2:].replace("\\", "/"))))
    return None if place.partition("/")[0] == ".." else place


def is_blenders_own(path: str) -> bool:
    """Blender links its brushes from its own folder, which every worker has too."""
    return os.path.realpath(path).startswith(os.path.realpath(bpy.utils.system_resource("DATAFILES")) + "/")


class Mirror:
    def __init__(self, folder: str) -> None:
        self.folder = os.path.abspath(folder)
        self.tree = f"{self.folder}/tree"
        self.blends: dict[str, str] = {}  # from the place of each to its file
        self.absences: dict[str, int] = {}  # a number for each missing path, so that no two become one

    def path(self, place: str) -> str:
        return f"{self.tree}/{place}"

    def make_way(self, place: str) -> str:
        os.makedirs(os.path.dirname(self.path(place)), exist_ok=True)
        return self.path(place)

    def add(self, place: str, source: str, writable: bool = False) -> None:
        """A file that Blender may write over is copied."""
        if os.path.lexists(self.path(place)):
            return
        if writable:
            shutil.copyfile(source, self.make_way(place))
        else:
            os.symlink(source, self.make_way(place))

    def mended(self, owner: str, stored: str, place: str | None) -> str:
        """What the .blend at `owner` must hold in place of `stored`. For None, it leads to nothing."""
        if place is not None and natural_place(owner, stored) == place:
            return stored
        name = os.path.basename(stored.replace("\\", "/").rstrip("/")).strip(".")
        target = self.path(place) if place is not None else \
            f"{self.folder}/missing/{self.absences.setdefault(stored, len(self.absences))}/{name}"
        return "//" + os.path.relpath(target, os.path.dirname(self.path(owner)))

    def add_blend(self, place: str, source: str, find: LibraryFinder) -> None:
        """With all that it links. One whose links would lead elsewhere is added as a mended copy."""
        libraries = blend_file.library_paths(source)
        self.blends[place] = source
        paths = {library: self.mended(place, library.stored, self.add_library(place, library.stored, find))
                 for library in libraries}
        if all(path == library.stored for library, path in paths.items()):
            self.add(place, source)
        else:
            blend_file.write_copy(source, self.make_way(place), paths)

    def add_library(self, owner: str, stored: str, find: LibraryFinder) -> str | None:
        found = find(owner, stored)
        if found and found[0] not in self.blends:
            try:
                self.add_blend(*found, find)
            except BadScene as error:
                raise BadScene(f"the linked file {stored}: {error}") from error
        return found[0] if found else None

    def place_of(self, library: Any) -> str:
        """Of a library, or for None of the open file."""
        path = bpy.path.abspath(library.filepath.replace("\\", "/")) if library else bpy.data.filepath
        return str(os.path.relpath(path, self.tree))

    def stored_path(self, library: Any) -> str:
        """Of a missing library, as the user knows it."""
        number = os.path.basename(os.path.dirname(self.place_of(library)))
        return next((path for path, index in self.absences.items() if str(index) == number), library.filepath)

    def mend(self, reference: Reference, place: str | None) -> None:
        path = self.mended(self.place_of(reference.library), reference.stored, place)
        if path != reference.stored:
            reference.store(path)

    def check_closed(self) -> None:
        """Fails if Blender still holds the path of a file elsewhere, which references.py does not know."""
        # These only record where something was once appended from.
        origins = {data.library_weak_reference.filepath for data in bpy.data.user_map()
                   if data.library_weak_reference}
        for stored, path in zip(bpy.utils.blend_paths(), bpy.utils.blend_paths(absolute=True)):
            if stored not in origins and os.path.isfile(path) and not is_blenders_own(path) and \
                    not os.path.abspath(path).startswith(f"{self.folder}/"):
                raise BadScene(f"it names the file {stored} in a way that Sheaf cannot follow")

    def open(self, place: str, scripts: bool, mend: Callable[[], None]) -> None:
        """Calls `mend` once the file is read. Blender evaluates the scene before its operator returns, and
        in doing so reads files and writes caches, so any later would be too late."""
        failures = []

        def after_reading(*_: Any) -> None:
            try:
                mend()
                self.check_closed()
            except Exception as error:  # Blender would print it and go on.
                failures.append(error)
                bpy.data.batch_remove(list(bpy.data.objects))

        bpy.app.handlers.load_post.insert(0, bpy.app.handlers.persistent(after_reading))
        try:
            bpy.ops.wm.open_mainfile(filepath=self.path(place), load_ui=False, use_scripts=scripts)
        except RuntimeError as error:
            # It also raises for what it has put right, and then the file is open.
            if bpy.data.filepath != self.path(place):
                cause = str(error).replace(self.path(place), os.path.basename(place)).strip().rstrip(".")
                raise BadScene(f"Blender {bpy.app.version_string} cannot open it: {cause}. "
                               f"{LATER_BLENDER_ADVICE}") from error
        finally:
            if after_reading in bpy.app.handlers.load_post:  # The file's own scripts may clear the list.
                bpy.app.handlers.load_post.remove(after_reading)
        if failures:
            raise failures[0]
