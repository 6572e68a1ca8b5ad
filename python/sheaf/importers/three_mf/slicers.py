"""What slicers add to a 3MF file: the filament of each piece, and the pieces that only guide the printing.

PrusaSlicer keeps an object's volumes as ranges of one mesh's triangles. Bambu Studio and OrcaSlicer make each
a component. Cura marks an object in its metadata.
"""

import itertools
import json
import re
from typing import Any, NamedTuple

import numpy as np

from ...srgb import srgb_to_linear
from ..conversion import BadInput, Conversion
from .package import Package, scan

PRUSA_SETTINGS, PRUSA_OBJECTS = "Metadata/Slic3r_PE.config", "Metadata/Slic3r_PE_model.config"
BAMBU_SETTINGS, BAMBU_OBJECTS = "Metadata/project_settings.config", "Metadata/model_settings.config"
PRINTED = "ModelPart", "normal_part"
NEGATIVE = "NegativeVolume", "negative_part"
CURA_AIDS = "anti_overhang_mesh", "cutting_mesh", "infill_mesh", "support_mesh"  # in its own namespace
PAINT_ATTRIBUTES = "paint_color", "slic3rpe:mmu_segmentation"

Settings = dict[str, str]
Paint = dict[tuple[int, ...], str]  # by a triangle's vertices


class Volume(NamedTuple):
    """Some of a mesh's triangles."""

    first: int
    end: int | None
    extruder: int  # from 1


def whole_number(settings: Settings, key: str) -> int:
    return int(settings[key]) if re.fullmatch("[0-9]{1,10}", settings.get(key, "")) else 0


def colour_of(text: object) -> tuple[float, ...] | None:
    if not (match := re.match("#([0-9a-fA-F]{6})", str(text).strip(' "\r'))):
        return None
    return (*srgb_to_linear(np.frombuffer(bytes.fromhex(match[1]), np.uint8) / 255), 1)


def read_filaments(package: Package) -> list[tuple[float, ...] | None]:
    """In PrusaSlicer, an extruder's own colour comes before its filament's."""
    if text := package.read(BAMBU_SETTINGS):
        try:
            return list(map(colour_of, json.loads(text).get("filament_colour", [])))
        except (ValueError, AttributeError, TypeError, RecursionError):
            raise BadInput(f"{BAMBU_SETTINGS}: it is no JSON object of settings") from None
    lines = dict(re.findall(r"^; (\w+) = (.*)", package.read(PRUSA_SETTINGS).decode(errors="replace"), re.M))
    own, filaments = (lines.get(f"{kind}_colour", "").split(";") for kind in ("extruder", "filament"))
    return [colour_of(first) or colour_of(second) for first, second in itertools.zip_longest(own, filaments)]


class Project:
    def __init__(self, conversion: Conversion, package: Package) -> None:
        self._conversion, self._package = conversion, package
        self._filaments = read_filaments(package)
        # An object's settings, and then those of each of its pieces.
        self._objects: dict[int, list[Settings]] = {}
        self._paints: dict[str, dict[int, Paint]] = {}
        for name in PRUSA_OBJECTS, BAMBU_OBJECTS:
            if text := package.read(name):
                self._read_objects(name, text)

    def _read_objects(self, name: str, text: bytes) -> None:
        current: list[Settings] = [{}]

        def visit(tag: str, attributes: Settings) -> None:
            nonlocal current
            if tag == "object":
                current = self._objects[whole_number(attributes, "id")] = [{}]
            elif tag in ("volume", "part"):
                current.append(attributes)
            elif tag == "metadata":
                current[-1][attributes.get("key", "")] = attributes.get("value", "")
            elif tag in ("plate", "assemble"):
                current = [{}]

        scan(name, text, visit)

    def filament(self, extruder: int) -> tuple[float, ...] | None:
        """Its colour. A printer takes its first for one that it lacks."""
        colours = self._filaments or [None]
        return colours[extruder - 1 if 0 < extruder <= len(colours) else 0]

    def _is_printed(self, piece: Settings) -> bool:
        kind = piece.get("subtype") or piece.get("volume_type") or PRINTED[0]
        if kind in NEGATIVE:
            self._conversion.warn("its negative volumes are not cut out of the model")
        return kind in PRINTED and piece.get("modifier") != "1"

    def _part(self, mesh: int, item: int) -> Settings:
        return next((each for each in self._objects.get(item, [])[1:] if each.get("id") == str(mesh)), {})

    def is_aid(self, resource: Any, item: int) -> bool:
        group = resource.GetMetaDataGroup()
        marks = map(group.GetMetaData, range(group.GetMetaDataCount()))
        if any(each.GetName() in CURA_AIDS and each.GetValue() == "True" for each in marks):
            return True
        part = self._part(resource.GetModelResourceID(), item) if resource.IsMeshObject() else {}
        return not self._is_printed(part)

    def volumes(self, mesh: int, item: int) -> tuple[Volume, ...]:
        """Those that are printed."""
        whole, *pieces = self._objects.get(item, [{}])
        usual = whole_number(whole, "extruder")
        if not (ranges := [each for each in pieces if "firstid" in each]):
            return (Volume(0, None, whole_number(self._part(mesh, item), "extruder") or usual),)
        return tuple(Volume(whole_number(each, "firstid"), whole_number(each, "lastid") + 1,
                            whole_number(each, "extruder") or usual)
                     for each in ranges if self._is_printed(each))

    def paint(self, member: str, mesh: int) -> Paint:
        """lib3mf drops the attributes that hold it."""
        if member not in self._paints and any(self._filaments):
            self._paints[member] = read_paint(member, self._package.read(member))
        return self._paints.get(member, {}).get(mesh, {})


def read_paint(name: str, text: bytes) -> dict[int, Paint]:
    paints: dict[int, Paint] = {}
    current: Paint = {}

    def visit(tag: str, attributes: Settings) -> None:
        nonlocal current
        if tag == "object":
            current = paints[whole_number(attributes, "id")] = {}
        elif tag == "triangle" and (code := next(filter(None, map(attributes.get, PAINT_ATTRIBUTES)), None)):
            current[tuple(whole_number(attributes, corner) for corner in ("v1", "v2", "v3"))] = code

    if any(attribute.encode() in text for attribute in PAINT_ATTRIBUTES):
        scan(name, text, visit)
    return paints
