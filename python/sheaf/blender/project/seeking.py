"""Finding, on the client's disk, the folder that a stored path means.

Windows and macOS ignore case, so a name that is not there as written is taken in any case. A path from such a
machine's own disk cannot be there at all. It is sought in the project's folders, and the one whose path ends
most like it wins.
"""

import filecmp
import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence

from ..errors import BadScene
from .blend_file import network_shares

# A drive, a network share, or the two places in which macOS keeps users' files.
FOREIGN = re.compile(r"[A-Za-z]:[\\/]|\\\\|/Users/|/Volumes/")

# A .blend may lie in a home folder, which is too large to search. Nearer folders come first.
MAX_FOLDERS = 5000
# Projects keep scenes a few folders down, as in shots/010/light/, with their textures off the top.
MAX_LEVELS_UP = 4


@functools.cache
def names_by_case(folder: str) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in os.listdir(folder) if os.access(folder, os.R_OK) and os.path.isdir(folder) else ():
        names.setdefault(name.casefold(), []).append(name)
    return names


def in_any_case(path: str) -> str | None:
    """The absolute path, or else the only one that differs from it in case alone."""
    if os.path.exists(path):
        return path
    parent, name = os.path.split(path)
    folder = in_any_case(parent)
    if folder is None:
        return None
    names = names_by_case(folder).get(name.casefold(), [])
    name = names[0] if len(names) == 1 else name
    return os.path.join(folder, name) if os.path.exists(os.path.join(folder, name)) else None


def parts_of(path: str) -> list[str]:
    return [part for part in re.split(r"[\\/]", path) if part]


def split(stored: str) -> tuple[str, str]:
    """Into a folder, which keeps its last separator, and a name."""
    cut = max(stored.rfind("/"), stored.rfind("\\")) + 1
    return stored[:cut], stored[cut:]


def shared_ending(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = list(zip(reversed(first), reversed(second)))
    return next((index for index, (a, b) in enumerate(pairs) if a.casefold() != b.casefold()), len(pairs))


@functools.cache
def folders_within(top: str) -> list[str]:
    folders = [top]
    for folder in folders:
        if len(folders) < MAX_FOLDERS and os.access(folder, os.R_OK | os.X_OK):
            folders += sorted(entry.path for entry in os.scandir(folder)
                              if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."))
    return folders


def likely_folders(parts: Sequence[str], tops: Sequence[str]) -> Iterator[str | None]:
    for top in tops:
        yield from folders_within(top)
        for levels in range(MAX_LEVELS_UP + 1):
            above = os.path.normpath(top + "/.." * levels)
            yield from (in_any_case(os.path.join(above, *parts[start:])) for start in range(1, len(parts)))


def is_foreign(stored: str, blend: str) -> bool:
    """Blender turns backslashes round as it reads a file, so a network share looks like a relative path."""
    return bool(FOREIGN.match(stored)) or (os.path.isfile(blend) and any(
        stored.startswith(share) for share in network_shares(blend)))


def named_folder(stored: str, base: str) -> str | None:
    """Where Blender itself would look, for a .blend in the folder `base`. To it, C: is /c."""
    path = re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", stored).replace("\\", "/")
    relative = stored.startswith("//") or not path.startswith("/")
    return in_any_case(os.path.normpath(f"{base if relative else ''}/{path}").replace("//", "/"))


def seek_folder(stored: str, tops: Sequence[str], files_in: Callable[[str], dict[str, str]]) -> str | None:
    """For a foreign folder. `files_in` gives the wanted files that a folder holds, by name."""
    parts = parts_of(stored)
    holding = {folder: files for folder in dict.fromkeys(likely_folders(parts, tops))
               if folder and (files := files_in(folder))}
    likeness = {folder: shared_ending(parts, parts_of(folder)) for folder in holding}
    best = [folder for folder in holding if likeness[folder] == max(likeness.values())]
    for rival in best[1:]:
        for name, path in holding[rival].items():
            if name in holding[best[0]] and not filecmp.cmp(holding[best[0]][name], path, shallow=False):
                raise BadScene(f"{stored}{name} could be {holding[best[0]][name]} or {path}, which differ: "
                               "set its path in Blender")
    return best[0] if best else None
