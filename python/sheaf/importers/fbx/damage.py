"""Says where a file that ufbx refuses is damaged, which ufbx does not. It is given ever shorter beginnings of
the file, each closed after a whole object, until the first object that it refuses is found."""

import bisect
import re
import struct
from typing import Callable, Iterator, NamedTuple

BINARY_MAGIC = b"Kaydara FBX Binary"
FIRST_RECORD = 27
TEXT_OBJECT = re.compile(rb'^[ \t]*(\w+): *(?:-?\d+ *, *)?"\w+::([^"\n]*)" *,.*\{', re.MULTILINE)
TEXT_OBJECTS_END = re.compile(rb"^[ \t]*(?:Relations|Connections):", re.MULTILINE)
STRING_OR_COMMENT = re.compile(rb'"[^"\n]*"|;.*')
BINARY_NAME = re.compile(rb"(?:L.{8})?S.{4}([^\0]{0,200})", re.DOTALL)


class Record(NamedTuple):
    start: int
    kind: bytes
    name: bytes = b""
    body: int = 0  # where its children begin
    end: int = 0


class CutOff(Exception):
    pass


def binary_records(data: bytes, header: struct.Struct, start: int, limit: int) -> Iterator[Record]:
    """As far as they follow one another."""
    while start + header.size <= limit:
        end, _, values_size, kind_size = header.unpack_from(data, start)
        if end > len(data) and limit == len(data):
            raise CutOff
        values = start + header.size + kind_size
        if not start < end <= limit:
            return
        name = BINARY_NAME.match(data, values)
        kind = data[values - kind_size:values]
        yield Record(start, kind, name[1] if name else b"", values + values_size, end)
        start = end


def culprit(objects: list[Record], loads_up_to: Callable[[int], bool], end: int) -> Record | None:
    starts = [*(each.start for each in objects), end]
    first_refused = bisect.bisect_left(starts, True, key=lambda start: not loads_up_to(start))
    return objects[first_refused - 1] if 0 < first_refused < len(starts) else None


def binary_culprit(data: bytes, loads: Callable[[bytes], bool]) -> Record | None:
    version = int.from_bytes(data[FIRST_RECORD - 4:FIRST_RECORD], "little")
    header = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")
    sections = {each.kind: each for each in binary_records(data, header, FIRST_RECORD, len(data))}
    if b"Objects" not in sections:
        return None
    section = sections[b"Objects"]
    _, *sizes = header.unpack_from(data, section.start)

    def loads_up_to(end: int) -> bool:
        beginning = bytearray(data[:end]) + bytes(2 * header.size)
        header.pack_into(beginning, section.start, end + header.size, *sizes)
        return loads(bytes(beginning))

    objects = list(binary_records(data, header, section.body, section.end))
    return culprit(objects, loads_up_to, objects[-1].end) if objects else None


def text_culprit(data: bytes, loads: Callable[[bytes], bool]) -> Record | None:
    after = TEXT_OBJECTS_END.search(data)
    end = data.rfind(b"}", 0, after.start() if after else len(data))
    objects = [Record(match.start(), match[1], match[2]) for match in TEXT_OBJECT.finditer(data, 0, end)]
    return culprit(objects, lambda start: loads(data[:start] + b"}\n"), end)


def ends_early(text: bytes) -> bool:
    """ufbx takes the end of a text for that of each open block, and would lose the rest without a word."""
    if text.count(b"{") == text.count(b"}"):
        return False
    text = STRING_OR_COMMENT.sub(b"", text)
    return text.count(b"{") > text.count(b"}")


def describe_damage(data: bytes, loads: Callable[[bytes], bool]) -> str:
    is_binary = data.startswith(BINARY_MAGIC)
    try:
        found = (binary_culprit if is_binary else text_culprit)(data, loads)
    except CutOff:
        return "the file is cut off"
    if not found:
        return "the FBX is damaged, outside its objects"
    line = 1 + data.count(b"\n", 0, found.start)
    place = f"byte {found.start}" if is_binary else f"line {line}"
    kind, name = (text.decode(errors="replace") for text in (found.kind, found.name))
    return f'{place}: {kind} "{name}" is damaged: it has a malformed value, or an index that is out of range'
