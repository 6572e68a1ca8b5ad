"""PLY. tests/unit/test_model_files.c has the seeded round trips through every type and byte order."""

import struct

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, assert_shows, linear
from support.graphs import host_render
from support.models import (CORNERS, GREY, QUARTERS, cases_of, from_windows, picture, refuse_each,
                            render_each, write)

XYZ = "float x, float y, float z"
RGB = "uchar red, uchar green, uchar blue"
INDICES = "list uchar int vertex_indices"
ORANGE = tuple(linear((255, 128, 0)))


def header(elements, form="ascii", remarks=""):
    """Each element is its name, its properties and its rows."""
    lines = "".join(f"element {name} {len(rows)}\n"
                    + "".join(f"property {one}\n" for one in properties.split(", "))
                    for name, properties, rows in elements)
    return f"ply\nformat {form} 1.0\n{remarks}{lines}end_header\n"


def text(*elements, remarks=""):
    return header(elements, remarks=remarks) + "".join(
        " ".join(map(str, row)) + "\n" for _, _, rows in elements for row in rows)


def ply(*elements, textures=()):
    remarks = "".join(f"comment TextureFile my {number}.png\n" for number in range(len(textures)))
    return {"m.ply": text(*elements, remarks=remarks),
            **{f"my {number}.png": picture(colours) for number, colours in enumerate(textures)}}


def vertices(properties="", *values):
    return "vertex", f"{XYZ}, {properties}".strip(", "), [(*corner, *values) for corner in CORNERS]


def face(properties="", *values):
    return "face", f"{INDICES}, {properties}".strip(", "), [(4, 0, 1, 2, 3, *values)]


def cloud(properties, *values):
    across = np.linspace(-1.1, 1.1, 45)
    return "vertex", f"{XYZ}, {properties}", [(x, y, -0.1, *values) for x in across for y in across]


PLAIN = text(vertices(), face())
# Its first byte is that of a line feed.
BINARY = (header([vertices(), face()], "binary_little_endian").encode()
          + b"\n" + struct.pack("<12fB4i", *np.ravel(CORNERS), 4, 0, 1, 2, 3)[1:])
WITH_UVS = "vertex", f"{XYZ}, float s, float t, {RGB}", [(x, y, z, (x + 1) / 2, (y + 1) / 2, 9, 9, 99)
                                                         for x, y, z in CORNERS]
SIX = "vertex", XYZ, [(x, y, 0) for x in (-1, 0, 1) for y in (1, -1)]
WHOLE = 8, 0, 0, 1, 0, 1, 1, 0, 1
ARTEC = (SIX, ("face", INDICES, [(4, 1, 3, 2, 0), (4, 3, 5, 4, 2)]),
         ("multi_texture_vertex", "uchar tx, float u, float v", [(0, 0, 1), (0, 1, 1), (0, 1, 0), (0, 0, 0)]),
         ("multi_texture_face", "uchar tx, uint tn, list uchar int texture_vertex_indices",
          [(0, 1, 4, 0, 1, 2, 3), (1, 0, 4, 0, 1, 2, 3)]))

GOOD = {
    "plain": ({"m.ply": PLAIN.strip()}, GREY),
    "windows": ({"é a.PLY": from_windows(PLAIN.upper().replace(" ", "\t").replace("\n", " \n\n"))}, GREY),
    "comments": ({"m.ply": PLAIN.replace("\n", "\ncomment element x 9\n")}, GREY),
    "binary": ({"m.ply": BINARY}, GREY),
    "binary with crlf": ({"m.ply": BINARY.replace(b"\n", b"\r\n", BINARY.count(b"\n") - 1)}, GREY),
    "any order": (ply(("camera", "float x, list int int more", [(1, 2, 7, 7)]), face(),
                      vertices(RGB, 255, 0, 0), ("edge", "int vertex1, int vertex2", [(0, 1)])), RED),
    "unused nan": (ply(("vertex", XYZ, [*CORNERS, ("nan",) * 3]), face()), GREY),
    "strips": (ply(SIX, ("tristrips", "list int int vertex_indices",
                         [(10, 0, 1, 2, 3, -1, 2, 2, 3, 4, 5)])), GREY),
    "colours": (ply(vertices(f"{RGB}, uchar alpha", 255, 128, 0, 0), face()), ORANGE),
    "dark colours": (ply(vertices(RGB, 1, 1, 0), face()), 0.04),
    "diffuse colours": (ply(vertices(RGB.replace("r ", "r diffuse_"), 255, 128, 0), face()), ORANGE),
    "float colours": (ply(vertices("float r, float g, float b", 1, 0.502, 0), face()), ORANGE),
    "16-bit colours": (ply(vertices(RGB.replace("uchar", "ushort"), 65535, 32896, 0), face()), ORANGE),
    "face colours": (ply(SIX, ("face", f"{INDICES}, {RGB}",
                               [(4, 0, 1, 3, 2, 255, 0, 0), (4, 2, 3, 5, 4, 0, 0, 255)])), [[RED, BLUE]]),
    "face colours over blank ones": (ply(vertices(RGB, 192, 192, 192), face(RGB, 0, 255, 0)), GREEN),
    "blank face colours": (ply(vertices(RGB, 0, 255, 0), face(RGB, 255, 255, 255)), GREEN),
    "corner colours": (ply(vertices(), face("list uchar float color", 12, *BLUE * 4)), BLUE),
    "materials": (ply(vertices(), face("int material_index", 1),
                      ("material", RGB, [(0, 0, 0), (0, 255, 0)])), GREEN),
    "texture": (ply(WITH_UVS, face(), textures=[QUARTERS]), QUARTERS),
    "textures by corner": (ply(SIX, ("face", f"{INDICES}, list uchar float texcoord, int texnumber",
                                     [(4, 1, 3, 2, 0, *WHOLE, 1), (4, 3, 5, 4, 2, *WHOLE, 0)]),
                               textures=[[[GREEN]], [[RED], [BLUE]]]), [[RED, GREEN], [BLUE, GREEN]]),
    "textures from Artec": ({**ply(*ARTEC), "m_0.png": picture([[GREEN]]),
                             "m_1.jpg": picture([[RED], [BLUE]])}, [[RED, GREEN], [BLUE, GREEN]]),
}
CLOUDS = {
    "cloud": text(cloud(RGB, 255, 0, 0)),
    "cloud with a gap": text(cloud(RGB, 255, 0, 0), ("face", INDICES, [])).replace("-1.1 -1.1", "nan 0"),
    "fine cloud": text(cloud(f"{RGB}, float radius", 255, 0, 0, 0.01)),
    "splats": text(cloud("float f_dc_0, float f_dc_1, float f_dc_2", 2, -2, -2)),
}


@pytest.fixture(scope="module")
def rendered(module_sheaf):
    return render_each(module_sheaf, module_sheaf.folder / "good", cases_of(GOOD))


@pytest.mark.parametrize("name", GOOD)
def test_it_shows(rendered, name):
    pixels, said = rendered[name]
    assert_shows(pixels, GOOD[name][1], atol=0.07)
    assert not said


@pytest.mark.parametrize("name", CLOUDS)
def test_a_cloud_closes_up_unless_it_has_radii(sheaf, tmp_path, name):
    pixels = host_render(sheaf, write(tmp_path / "m.ply", CLOUDS[name]), "--elevation", 0,
                         "--size", "24x24", "--samples", 16, "--env", "1,1,1")
    red, green, _ = pixels[8:16, 8:16, :3].mean(axis=(0, 1))
    assert red > 0.85
    uncovered = 1 - np.pi * 0.01 ** 2 / 0.05 ** 2 if name == "fine cloud" else 0
    assert green == pytest.approx(uncovered, abs=0.06)


def test_info_counts_the_points_that_are_drawn(sheaf, tmp_path):
    assert sheaf.json("info", write(tmp_path / "m.ply", CLOUDS["cloud with a gap"]))["points"] == 45 ** 2 - 1


BAD = {
    "cut": (BINARY[:-6], "face 1 of 1: the file is cut off"),
    "cut text": (PLAIN[:PLAIN.rindex("4 0")], "face 1 of 1: the file is cut off"),
    "cut in a row": (PLAIN[:-5], "face 1 of 1: the file is cut off"),
    "cut header": (PLAIN[:40].rpartition("\n")[0], "no end_header"),
    "count": (PLAIN.replace("vertex 4", "vertex 4000000000"), "line 3: element vertex: its count is 4000"),
    "index": (PLAIN.replace("2 3\n", "2 7\n"), "line 14: face 1 of 1: index 7 is out of range"),
    "uv index": (text(*ARTEC).replace("0 4 0 1 2 3", "0 4 0 1 2 4"), "2 of 2: index 4 is out of range"),
    "short row": (PLAIN.replace("\n1 1 0", "\n1 1"), "line 12: vertex 3 of 4: it has too few numbers"),
    "nan": (PLAIN.replace("\n1 1 0", "\n1 nan 0"), "face 1 of 1: the face has a vertex at (1, nan, 0)"),
    "type": (PLAIN.replace("float y", "real y"), 'line 5: "real" is not a type'),
    "no z": (PLAIN.replace("float z", "float w"), "x, y and z"),
    "no points": (text(("vertex", XYZ, [])), "no faces, and no points"),
    "other file": ("solid\n", "not a PLY file"),
    "utf-16": (PLAIN.encode("utf-16"), "save it as UTF-8"),
}


@pytest.fixture(scope="module")
def refused(module_sheaf):
    cases = {name: {"m.ply": content} for name, (content, _) in BAD.items()}
    return refuse_each(module_sheaf, module_sheaf.folder / "bad", cases)


@pytest.mark.parametrize("name", BAD)
def test_it_is_refused(refused, name):
    assert BAD[name][1] in refused[name]
