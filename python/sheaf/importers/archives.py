"""What the formats that are ZIP archives share."""

import lzma
import zipfile
import zlib

from .conversion import BadInput

# As common/scene/limits.h has them for any archive.
FREE_BYTES, MAX_EXPANSION, MAX_MEMBERS = 512 << 20, 100, 100_000

#: What zipfile raises for a damaged archive. RuntimeError is for a password, or a method that it lacks.
DAMAGE = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError


class Allowance:
    """What all of a scene's archives may come to. One that lies within another adds nothing to it."""

    def __init__(self) -> None:
        self._bytes, self._members = FREE_BYTES, MAX_MEMBERS

    def grant(self, archive_size: int) -> None:
        self._bytes += MAX_EXPANSION * archive_size

    def spend(self, archive: zipfile.ZipFile) -> None:
        """By the sizes that it states, beyond which zipfile does not read."""
        self._bytes -= sum(member.file_size for member in archive.infolist())
        self._members -= len(archive.infolist())
        if self._members < 0:
            raise BadInput(f"it holds more than the limit of {MAX_MEMBERS:,} files")
        if self._bytes < 0:
            raise BadInput(f"it would expand past the limit of {FREE_BYTES >> 20} MiB "
                           f"and {MAX_EXPANSION} times its size")
