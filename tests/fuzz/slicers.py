"""Fuzzes what Sheaf itself reads of a 3MF file: a slicer's paint and its settings.

Each round writes a random tree of strokes and a random project, which must come back as they were. It then
changes the members of a project, which must be read or else refused as bad input.
"""

import json
import re
import types

import rounds

import numpy as np
from sheaf.importers.three_mf import slicers
from sheaf.importers.three_mf.paint import read_strokes
from sheaf.srgb import srgb_to_linear

MODEL = "/3D/3dmodel.model"
ODD_WORDS = [b"", b"-1", b"0", b"3", b"F", b"9" * 30, b"1e400", b"null", b"[", b"{}", b'"', b";", b"#", b"&",
             b"\xff", b"\0", "²".encode(), "٣".encode(), b"[" * 5000, b"3" * 5000, b"utf-16", b"shift_jis",
             b"object", b"part", b"volume", b"plate", b"firstid", b"negative_part"]


def strokes(chance, depth=0):
    """Its digits in the order of reading, and the extruder and the share of the area of each piece."""
    if depth == 4 or chance.random() < 0.5:
        extruder = chance.randrange(17)
        return [4 * extruder] if extruder < 3 else [12, extruder - 3], [(extruder, 1)]
    halved = chance.randint(1, 3)
    digits, pieces = [halved + 4 * (chance.randrange(3) if halved < 3 else 0)], []
    for area in {1: (0.5, 0.5), 2: (0.5, 0.25, 0.25), 3: (0.25,) * 4}[halved]:
        more, below = strokes(chance, depth + 1)
        digits += more
        pieces += [(extruder, area * share) for extruder, share in below]
    return digits, pieces


def code_of(digits):
    return "".join(f"{digit:X}" for digit in reversed(digits))


def project_members(chance, colours, extruder, code):
    """Of either slicer. Object 1 is or has mesh 2."""
    own = f'<metadata key="extruder" value="{extruder}"/>'
    if chance.random() < 0.5:
        attribute, piece = "paint_color", f'<part id="2" subtype="normal_part">{own}</part>'
        names, settings = (slicers.BAMBU_SETTINGS, slicers.BAMBU_OBJECTS), json.dumps(
            {"filament_colour": colours})
    else:
        attribute, piece = "slic3rpe:mmu_segmentation", f'<volume firstid="0" lastid="0">{own}</volume>'
        names, settings = (slicers.PRUSA_SETTINGS, slicers.PRUSA_OBJECTS), (
            f'; extruder_colour = ""\n; filament_colour = {";".join(colours)}\n')
    objects = f'<?xml version="1.0" encoding="UTF-8"?><config><object id="1">{piece}</object></config>'
    model = f'<model><object id="2"><triangle v1="0" v2="1" v3="2" {attribute}="{code}"/></object></model>'
    return {name: text.encode() for name, text in zip((*names, MODEL), (settings, objects, model))}


def read_project(members):
    """The colour of each volume, and the pieces of each painted triangle."""
    project = slicers.Project(types.SimpleNamespace(warn=lambda text: None),
                              types.SimpleNamespace(read=lambda name: members.get(name, b"")))
    return ([project.filament(volume.extruder) for volume in project.volumes(2, 1)],
            {corners: read_strokes(code) for corners, code in project.paint(MODEL, 2).items()})


def check_round_trip(chance):
    digits, pieces = strokes(chance)
    colours = [chance.randbytes(3) for _ in range(chance.randint(1, 16))]
    chosen = chance.randrange(len(colours))
    (colour,), painted = read_project(
        project_members(chance, [f"#{each.hex()}" for each in colours], chosen + 1, code_of(digits)))
    np.testing.assert_allclose(colour[:3], srgb_to_linear(np.array(list(colours[chosen])) / 255))
    extruders, shares = painted[0, 1, 2]
    np.testing.assert_allclose(np.column_stack([extruders, np.linalg.det(shares)]), pieces)


def read_changed(chance):
    members = project_members(chance, ["#FF0000", "#00FF00"], 2, code_of(strokes(chance)[0]))
    for _ in range(chance.randint(1, 3)):
        name = chance.choice(list(members))
        text = members[name]
        unit = chance.choice([rb"[\w-]+", rb".", rb"<[^<>]*>|\[.*\]|\{.*\}"])
        start, end = chance.choice([each.span() for each in re.finditer(unit, text)] or [(0, 0)])
        word = chance.choice([chance.choice(ODD_WORDS), chance.randbytes(1), 2 * text[start:end]])
        members[name] = text[:start] + word + text[end:]
    for extruders, shares in read_project(members)[1].values():
        assert extruders.min() >= 0 and np.isclose(np.linalg.det(shares).sum(), 1)


if __name__ == "__main__":
    rounds.run(__doc__, check_round_trip, read_changed)
