"""A .usdz, laid out in a folder of its own. What it holds can name only what it holds.

OpenUSD reads only packages that are stored as its own tools store them, and people also zip theirs by hand.
"""

import posixpath
import shutil
import zipfile
from pathlib import Path, PurePosixPath

from ..archives import DAMAGE, Allowance
from ..conversion import BadInput
from .layers import LAYER_SUFFIXES


def inner_path(name: str) -> str | None:
    """None if it leads out of the package."""
    path = posixpath.normpath(name.replace("\\", "/"))
    return None if path.startswith("/") or path.partition("/")[0] == ".." else path


class Package:
    def __init__(self, path: Path, folder: Path, allowance: Allowance) -> None:
        self.path, self.folder = path, folder
        self._members: dict[str, Path] = {}
        try:
            with zipfile.ZipFile(path) as archive:
                allowance.spend(archive)
                for member in archive.infolist():
                    self._unpack(archive, member)
        except (*DAMAGE, FileExistsError, IsADirectoryError, NotADirectoryError) as error:
            raise BadInput(f"it is cut off, damaged or no USDZ package: {error}") from None
        layers = [file for file in self._members.values() if file.suffix.lower() in LAYER_SUFFIXES]
        if not layers:
            raise BadInput("it holds no .usd, .usda or .usdc file")
        self.root_layer = layers[0]

    def _unpack(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        if not (name := inner_path(member.filename)):
            raise BadInput(f"{member.filename} would lie outside the package")
        if member.is_dir() or name.startswith("__MACOSX/"):
            return
        file = self._members[name] = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as source, open(file, "wb") as target:
            shutil.copyfileobj(source, target)

    def find(self, spelling: str, holder: Path) -> Path | None:
        """Beside the layer that names it, else beside the root layer, else wherever only one has its name."""
        for base in holder.parent, self.root_layer.parent:
            if (name := inner_path(posixpath.join(base.relative_to(self.folder), spelling))) in self._members:
                return self._members[name or ""]
        wanted = PurePosixPath(spelling.replace("\\", "/").lower()).parts
        for ending in (wanted[first:] for first in range(len(wanted))):
            found = [file for name, file in self._members.items()
                     if tuple(name.lower().split("/"))[-len(ending):] == ending]
            if len(found) == 1:
                return found[0]
        return None
