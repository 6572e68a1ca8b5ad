"""A 3MF file: the ZIP archive, the model that lib3mf makes of it, and that library's arrays as NumPy's."""

import ctypes
import html
import io
import re
import zipfile
from typing import Any, Callable, Iterator
from urllib.parse import unquote
from xml.parsers import expat

import lib3mf
import numpy as np
from numpy.typing import NDArray

from ..archives import DAMAGE, Allowance
from ..conversion import BadInput, Conversion
from ..markup import parse_xml

Array = NDArray[Any]

RELATIONSHIP = re.compile(rb"""<Relationship\s[^<>]*?Target=(["'])(.*?)\1[^<>]*/>""")
NEEDLESS_ATTRIBUTE = re.compile(rb' (?:p:UUID|thumbnail)="[^"]*"')
DEGENERATE_TRIANGLE = re.compile(rb'<triangle v1="(\d+)" v2="(?:\1"|(\d+)" v3="(?:\1|\2)")[^<>]*/>')


def each_of(iterator: Any) -> Iterator[Any]:
    while iterator.MoveNext():
        yield iterator.GetCurrent()


def matrix_of(transform: Any) -> Array:
    return np.frombuffer(transform, np.float32).reshape(4, 3).T.astype(float)


def fetch(mesh: Any, function: str, struct: Any, count: int, kind: type) -> Array:
    """A row for each struct. The library's own methods would make a Python object of each."""
    structs = (struct * count)()
    call = getattr(mesh._wrapper.lib, f"lib3mf_meshobject_{function}")
    if count:
        mesh._wrapper.checkError(mesh, call(mesh._handle, ctypes.c_uint64(count), ctypes.c_uint64(), structs))
    return np.frombuffer(structs, kind).reshape(count, ctypes.sizeof(struct) // 4)


def member_key(name: str) -> str:
    """Names know no case, and the archive and the XML may each have them percent-encoded or not."""
    return unquote(name).lower().lstrip("/")


class Package:
    def __init__(self, conversion: Conversion) -> None:
        try:
            self._archive = zipfile.ZipFile(conversion.path)
        except DAMAGE:
            raise BadInput("it is no ZIP archive, as a 3MF file must be, or is cut off") from None
        allowance = Allowance()
        allowance.grant(conversion.path.stat().st_size)
        allowance.spend(self._archive)
        self._members = {member_key(each.filename): each for each in self._archive.infolist()}
        self._lost_textures: set[str] = set()
        self.model = lib3mf.get_wrapper().CreateModel()
        reader = self.model.QueryReader("3mf")
        reader.SetStrictModeActive(False)  # Slicers bend the specification.
        try:
            reader.ReadFromFile(self._repack())
        except lib3mf.ELib3MFException as error:
            raise BadInput(self._explain(error.error_message or error.error_description)) from None

    def read(self, name: str) -> bytes:
        """A member, which is empty if it is not there."""
        member = self._members.get(member_key(name))
        return self._unpack(member) if member else b""

    def _unpack(self, member: zipfile.ZipInfo) -> bytes:
        try:
            with self._archive.open(member) as file:
                return file.read(member.file_size + 1)
        except DAMAGE as error:
            raise BadInput(f"{member.filename}: {error}") from None

    def _repack(self) -> str:
        """lib3mf refuses a whole file for faults that slicers overlook, so it gets a copy without them.
        A member that is longer than the archive says fails its checksum here, before it can be believed."""
        with zipfile.ZipFile("repacked.3mf", "w") as archive:
            for name, member in self._members.items():
                data = self._unpack(member)
                if name.endswith(".rels"):
                    data = RELATIONSHIP.sub(self._unless_dangling, data)
                elif name.endswith(".model"):
                    if not data.rstrip().endswith(b"model>"):  # The library would take what there is.
                        scan(member.filename, data, None)
                    data = DEGENERATE_TRIANGLE.sub(b"", NEEDLESS_ATTRIBUTE.sub(b"", data))
                archive.writestr(member.filename, data)
            for name in self._lost_textures:  # A stand-in lets properties.py report it, as any other.
                archive.writestr(name, b"lost")
        return "repacked.3mf"

    def _unless_dangling(self, relationship: re.Match[bytes]) -> bytes:
        """PrusaSlicer names a thumbnail whether or not it has made one."""
        target = html.unescape(relationship[2].decode(errors="replace"))
        if target.startswith("/") and member_key(target) not in self._members:
            if b"/3dtexture" not in relationship[0]:
                return b""
            self._lost_textures.add(target[1:])
        return relationship[0]

    def _explain(self, cause: str) -> str:
        """The library names no place. Where the XML itself is at fault, a parser finds the line."""
        models = [each.filename for name, each in self._members.items() if name.endswith(".model")]
        for name in models:
            scan(name, self.read(name), None)
        return f"{', '.join(models[:3])}: {cause}" if models else "it holds no .model file, so it is no 3MF"


def scan(name: str, text: bytes, visit: Callable[[str, dict[str, str]], None] | None) -> None:
    """Calls `visit` with the tag and the attributes of each element."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    try:
        parse_xml(parser, io.BytesIO(text))
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
