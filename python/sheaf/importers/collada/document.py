"""A Collada file's elements, the links between them and the numbers in them. Errors give the line."""

import math
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np
from numpy.typing import NDArray

from ..conversion import BadInput
from ..markup import parse_xml

Array = NDArray[Any]

# As Microsoft's C library prints it.
NOT_A_NUMBER = re.compile(r"-?1\.#[A-Z]+\d*|-?nan\(ind\)")


def parse_numbers(text: str, kind: type) -> Array | None:
    try:
        return np.fromstring(text, kind, sep=" ") if text.strip() else np.zeros(0, kind)
    except ValueError:
        return None


def name_of(element: Element) -> str:
    return element.get("name") or element.get("id") or ""


class Document:
    def __init__(self, path: Path) -> None:
        self._lines: dict[Element, int] = {}
        # Writers give one id to a node and to its mesh, so the tag is part of the key.
        self._by_id: dict[tuple[str, str], Element] = {}
        self._sources: dict[Element, Array] = {}
        self.root = self._parse(path)
        if self.root.tag != "COLLADA":
            raise self.fault(self.root, "this is no Collada file")
        tools = self.root.iterfind("asset/contributor/authoring_tool")
        self.tool = " ".join(each.text or "" for each in tools)
        # From 2.8 on, it gives some elements meanings of its own.
        self.is_from_new_blender = bool(re.search(r"Blender (2\.[89]|[3-9]\.)", self.tool))

    def _parse(self, path: Path) -> Element:
        parser, builder = expat.ParserCreate(), TreeBuilder()

        def start(name: str, attributes: dict[str, str]) -> None:
            element = builder.start(name.rpartition(":")[2], attributes)
            self._lines[element] = parser.CurrentLineNumber
            if "id" in attributes:
                self._by_id.setdefault((element.tag, attributes["id"]), element)

        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = start, builder.data
        parser.EndElementHandler = lambda name: builder.end(name.rpartition(":")[2])
        with path.open("rb") as file:
            parse_xml(parser, file)
        return builder.close()

    def place(self, element: Element) -> str:
        return f"line {self._lines[element]}: <{element.tag}>"

    def fault(self, element: Element, cause: str) -> BadInput:
        return BadInput(f"{self.place(element)}: {cause}")

    def child(self, element: Element, path: str) -> Element:
        if (found := element.find(path)) is None:
            raise self.fault(element, f"it has no {path}")
        return found

    def find(self, url: str | None, *tags: str) -> Element | None:
        """The element of one of these kinds that has the id."""
        name = (url or "").strip().removeprefix("#")
        return next((self._by_id[tag, each] for each in (name, unquote(name)) for tag in tags
                     if (tag, each) in self._by_id), None)

    def follow(self, element: Element, attribute: str, *tags: str) -> Element:
        url = element.get(attribute, "")
        if (found := self.find(url, *tags)) is None:
            cause = "is in another file" if "#" in url[1:] else f"is no {tags[0]}"
            raise self.fault(element, f'its {attribute} "{url}" {cause}')
        return found

    def integer(self, element: Element, attribute: str, default: int) -> int:
        text = element.get(attribute, str(default)).strip()
        if not re.fullmatch("[0-9]{1,10}", text):
            raise self.fault(element, f'its {attribute} is "{text}", where a count is needed')
        return int(text)

    def numbers(self, element: Element, kind: type = float) -> Array:
        """3ds Max writes decimal commas where its user's language has them. Only blanks part numbers."""
        text = element.text or ""
        if (values := parse_numbers(text, kind)) is None:
            text = NOT_A_NUMBER.sub("nan", text).replace(",", ".")
            if (values := parse_numbers(text, kind)) is None:
                word = next((word for word in text.split() if parse_numbers(word, kind) is None), text)
                raise self.fault(element, f'"{word[:40]}" is not a {"whole " * (kind is int)}number')
        return values

    def vector(self, element: Element, *lengths: int) -> Array:
        values = self.numbers(element)
        if len(values) not in lengths or not np.isfinite(values).all():
            raise self.fault(element, f"it needs {lengths[0]} finite numbers")
        return values

    def number(self, parent: Element, path: str, default: float) -> float:
        element = parent.find(path)
        values = np.zeros(0) if element is None else self.numbers(element)
        return float(values[0]) if len(values) and math.isfinite(values[0]) else default

    def source(self, link: Element) -> Array:
        """The rows of numbers that an <input> names."""
        source = self.follow(link, "source", "source")
        if source not in self._sources:
            self._sources[source] = self._read_rows(source)
        return self._sources[source]

    def names(self, link: Element) -> list[str]:
        source = self.follow(link, "source", "source")
        return [
            word for array in source if array.tag.endswith("_array") for word in (array.text or "").split()]

    def inputs(self, element: Element, *needed: str) -> dict[str, Element]:
        """By semantic."""
        found = {link.get("semantic", ""): link for link in element.iterfind("input")}
        if lacking := [name for name in needed if name not in found]:
            raise self.fault(element, f"it has no {lacking[0]} input")
        return found

    def _read_rows(self, source: Element) -> Array:
        """Counts are often wrong, so the array's own length decides. A parameter with no name is skipped."""
        accessor = self.child(source, "technique_common/accessor")
        array = self.find(accessor.get("source"), "float_array", "int_array")
        values = self.numbers(self.child(source, "float_array") if array is None else array)
        stride = max(self.integer(accessor, "stride", 1), 1)
        values = values[self.integer(accessor, "offset", 0):]
        rows = values[:len(values) // stride * stride].reshape(-1, stride)
        named = [bool(each.get("name")) for each in accessor.iterfind("param")]
        return rows[:, named] if len(named) == stride and any(named) and not all(named) else rows
