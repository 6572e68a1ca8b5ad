"""OBJ and MTL. tests/unit/test_model_files.c has the seeded round trips and the polygons."""

import numpy as np
import OpenImageIO as oiio
import pytest

from support.chart import BLACK, BLUE, GREEN, RED, WHITE, assert_shows, linear, means
from support.gltf import png
from support.models import (CORNERS, GREY, POSITIONS, QUARTERS, SQUARE, UVS, cases_of, from_windows, look,
                            picture, refuse_each, render_each, write, write_case)

FACE = "f 1 2 3 4\n"
PAINTS = "newmtl paint\nKd 1 0 0\nnewmtl other\nKd 0 1 0\n"
BLENDER = "# Blender 5.2 MTL File: 'None'\n"
IMAGE = picture(QUARTERS)
CUT_OUT = picture([[(*RED, 1), (*GREEN, 0)], [(*BLUE, 0), (*BLACK, 1)]])
LEFT_HALF = picture([[WHITE, BLACK]])


def obj(body, paints=PAINTS, **files):
    """Each keyword is a PNG's name."""
    return {"m.obj": f"mtllib m.mtl\n{body}", "m.mtl": paints, **{f"{key}.png": files[key] for key in files}}


def painted(paint, header="", **files):
    return obj(SQUARE, f"{header}newmtl paint\n{paint}\n", **{"a": IMAGE, **files})


def coloured(colour):
    return "".join("v %d %d %d %s\n" % (*corner, colour) for corner in CORNERS)


def red(body):
    return obj(f"usemtl paint\n{body}"), RED


SYNTAX = {
    "blanks": red(f"\n  {POSITIONS}\n\n".replace(" ", " \t ") + "\tf  1 2 3 4 \n\x1a"),
    "comments": red(POSITIONS.replace("\n", " # one\n") + "# C:\\folder\\\nf 1 2 3 4# 5\n"),
    "capitals": ({"m.OBJ": f"mtllib m.mtl\n{SQUARE}".upper(), "m.mtl": PAINTS.lower()}, RED),
    "windows": ({"é a.obj": from_windows(f"mtllib m.mtl\n{SQUARE}"), "m.mtl": from_windows(PAINTS)}, RED),
    "old mac": ({name: text.replace("\n", "\r") for name, text in obj(SQUARE).items()}, RED),
    "latin": ({"m.obj": f"o café\nmtllib m.mtl\n{SQUARE}".replace("paint", "é").encode("latin-1"),
               "m.mtl": "newmtl è\nKd 0 1 0\nnewmtl é\nKd 1 0 0".encode("latin-1")}, RED),
    "numbers": red("v -1. -.1e1 0\nv +1 -1,0 -0\nv 1E+00 10e-1 .0 1\nv -1.0D0 1 0\nf 1 2 3 +4"),
    "continued": red(f"{POSITIONS}f 1 2 \\\n 3\\\r\n4\n"),
    "relative indices": red(f"v 9 9 9\n{POSITIONS}f -4 -3 -2 -1\nv 9 9 9\n"),
    "faces first": red(FACE + POSITIONS),
    "absent values": red(f"{POSITIONS}vn -1.#IND00 nan 1.#QNAN\nf 1/1/1 2/2/0 3// 4/\n"),
    "unused nan": red(f"{POSITIONS}v nan inf 0\n{FACE}"),
    "short and long uvs": (obj(SQUARE.replace(UVS, "vt 0\nvt 1 0 0\nvt 1 1 7\nvt 0 1\n"),
                               "newmtl paint\nmap_Kd a.png", a=IMAGE), QUARTERS),
    "concave": (obj("v 1 0 0\nv 0 0 0\nv 0 1 0\nv -1 1 0\nv -1 -1 0\nv 1 -1 0\nusemtl paint\nf 1 2 3 4 5 6"),
                [[RED, 1], [RED, RED]]),
    "twins": (obj(f"{POSITIONS}{POSITIONS}usemtl other\nf 8 7 6 5\nusemtl paint\n{FACE}"), RED),
    "twins cut differently": (obj(f"{POSITIONS}usemtl other\nf 4 3 2\nf 4 2 1\n"
                                  "usemtl paint\nf 1 2 3\nf 1 3 4"), RED),
    "a fan's twin": (obj(f"{POSITIONS}v 0 0 0\nusemtl other\nf 5 2 1\nf 5 3 2\nf 5 4 3\nf 5 1 4\n"
                         f"usemtl paint\n{FACE}"), RED),
    "half covered": red(f"{POSITIONS}f 4 3 2\nf 4 2 1\nf 1 2 3\n"),
    "from behind": red(f"{POSITIONS}f 4 3 2 1\n"),
    "no material": ({"m.obj": POSITIONS + FACE}, GREY),
}

COLOURS = {
    "vertex colours": ({"m.obj": coloured("1 0.5 0") + FACE}, tuple(linear((255, 127.5, 0)))),
    "out of 255": ({"m.obj": coloured("255 128 0 255") + FACE}, tuple(linear((255, 128, 0)))),
    "polypaint": ({"m.obj": f"v 9 9 9\n{POSITIONS}#MRGB ff0000ffff0000ff\n#MRGB ff0000ffff0000ff\nf 2 3 4 5"},
                  BLUE),
    "on some vertices": ({"m.obj": "v -1 -1 0\nv 0 -1 0\nv 0 1 0\nv -1 1 0\n" + FACE
                          + coloured("0 0 1").replace("v -1", "v 0") + "f 5 6 7 8\n"}, [[GREY, BLUE]]),
    "tinted": (obj(f"{coloured('1 1 1')}usemtl other\n{FACE}"), GREEN),
    "all black": (obj(f"{coloured('0 0 0')}usemtl other\n{FACE}"), GREEN),
    "beside a texture": (obj(SQUARE.replace(POSITIONS, coloured(".5 .5 .5")), "newmtl paint\nmap_Kd a.png",
                             a=IMAGE), QUARTERS),
    "a texture but no uvs": (obj(f"{coloured('0 0 1')}usemtl paint\n{FACE}", "newmtl paint\nmap_Kd a.png",
                                 a=picture([[RED]])), BLUE),
}

LIBRARIES = {
    "named late": ({"m.obj": f"{SQUARE}mtllib m.mtl\n", "m.mtl": PAINTS}, RED),
    "several": ({"m.obj": f'mtllib first one.mtl "b.MTL" c.mtl # all\n{SQUARE}', "first one.mtl": "newmtl x",
                 "b.mtl": PAINTS, "c.mtl": "newmtl paint\nKd 0 0 1"}, RED),
    "in a folder": ({"m.obj": f"mtllib paints\\m.mtl\n{SQUARE}", "paints/m.mtl": "newmtl paint\nmap_Kd a.png",
                     "paints/a.png": IMAGE, "a.png": LEFT_HALF}, QUARTERS),
    "not named": ({"m.obj": SQUARE, "m.mtl": PAINTS}, RED),
    "not chosen from": (obj(POSITIONS + FACE, "newmtl only\nKd 1 0 0"), RED),
    "names from max": (obj(SQUARE.replace("paint", "Material #2"),
                           "newmtl Material #1\nKd 0 1 0\nnewmtl Material #2 # red\nKd 1 0 0"), RED),
}

PINK = (1, 0.75, 0.75)
MATERIALS = {
    "colour": (painted("Kd 0.2 0.4 0.8"), (0.2, 0.4, 0.8)),
    "one number": (painted("  Kd 0.2 # grey"), 0.23),
    "xyz": (painted("Ka spectral a.rfl\nKd xyz 0.4124 0.2126 0.0193"), RED),
    "emission": (painted("Kd 0 0 0\nKe 5 2 0"), (5, 2, 0)),
    "d": (painted("Kd 1 0 0\nd 0.25"), PINK),
    "halo": (painted("Kd 1 0 0\nd -halo 0.25"), PINK),
    "d over Tr": (painted("Kd 1 0 0\nd 0.25\nTr 0.25"), PINK),
    "Tr": (painted("Kd 1 0 0\nTr 0.75"), PINK),
    "Tr of a scan": (painted("Kd 1 0 0\nTr 1.000000"), RED),
    "Tf of Maya": (painted("illum 4\nKd 1 0 0\nTf 0.25 0.25 0.25"), PINK),
    "black Tf": (painted("illum 4\nKd 1 0 0\nTf 0 0 0"), RED),
    "glass": (painted("illum 7\nKd 0 0 0\nNi 1.01\nTf 0.1 0.05 0\nd 0.5"), (1, 0.5, 0)),
    "clear glass": (painted("illum 6\nKd 0 0 0\nNi 1.01"), WHITE),
    "paint from Cinema 4D": (painted("illum 7\nKd 0.5 0 0\nKs 1 1 1\nNs 100"), (0.52, 0, 0)),
    "tinted mirror": (painted("illum 5\nKd 0 0 0\nKs 0.9 0.5 0"), (0.9, 0.5, 0)),
    "skin from MakeHuman": (painted("illum 5\nKd 1 0 0\nKs 0.33 0.33 0.52\nNs 50"), RED),
    "map": (painted("Kd 0 0 0\nmap_Kd a.png  # wood"), QUARTERS),
    "map with blanks": (painted('map_Kd "my #1.png" ', **{"my #1": IMAGE}), QUARTERS),
    "map from max": (painted("map_Kd ./Wood.001 #25.png # was -o 0.5", **{"Wood.001 #25": IMAGE}), QUARTERS),
    "scale": (painted("map_Kd -s 0.4 0.4 -o 0.05 0.05 a.png"), BLUE),
    "offset": (painted("map_Kd -o 0.5 a.png"), [[GREEN, RED], [WHITE, BLUE]]),
    "clamp": (painted("map_Kd -clamp on -o 0 0.6 0 a.png"), [[RED, GREEN], [RED, GREEN]]),
    "bare clamp": (painted("map_Kd -o 0 0.6 -clamp a.png"), [[RED, GREEN], [RED, GREEN]]),
    "range": (painted("map_Kd -mm 0.25 0.25 a.png\nKs 0"),
              [[tuple(0.25 + 0.25 * np.array(colour)) for colour in row] for row in QUARTERS]),
    "other options": (painted("map_Kd -blendu on -blendv off -boost 2 -cc on -t 0 0 -texres 512 a.png -bm 2"),
                      QUARTERS),
    "mask": (painted("Kd 0 0 0\nmap_d a.png"), [[0, 1], [1, 0]]),
    "mask by channel": (painted("Kd 0 0 0\nd 0.5\nmap_d -imfchan b a.png"), [[1, 1], [0.5, 0.5]]),
    "mask by alpha": (painted("Kd 0 0 0\nmap_d b.png", b=CUT_OUT), [[0, 1], [1, 0]]),
    "mask of no alpha": (painted("map_Kd a.png\nmap_d a.png"), QUARTERS),
    "mask placed apart": (painted("map_Kd -s 1 2 b.png\nmap_d -o 0.5 c.png", b=picture([[RED], [BLUE]]),
                                  c=LEFT_HALF), [[1, RED], [1, BLUE]] * 2),
    "colour's alpha": (painted("map_Kd b.png", b=CUT_OUT), [[RED, 1], [1, 0]]),
    "colour's unpainted alpha": (painted("map_Kd b.png", b=picture([[(*RED, 0)]])), RED),
    "colour's alpha from Blender": (painted("map_Kd b.png", BLENDER, b=CUT_OUT), [[RED, GREEN], [BLUE, 0]]),
    "emission map": (painted("Kd 0 0 0\nKe 0 0 0\nmap_Ke a.png"), QUARTERS),
}
GOOD = {**SYNTAX, **COLOURS, **LIBRARIES, **MATERIALS}

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
WARNED = {
    "no library": ({"m.obj": f"mtllib my paints.mtl\n{SQUARE}"}, "my paints.mtl is missing"),
    "no such material": (obj(SQUARE, "newmtl x"), 'no library has the material "paint"'),
    "lines": ({"m.obj": f"{POSITIONS}{FACE}l 1 3\n"}, "lines are left out"),
}


@pytest.fixture(scope="module")
def rendered(module_sheaf):
    return render_each(module_sheaf, module_sheaf.folder / "good", cases_of(GOOD, WARNED))


@pytest.mark.parametrize("name", GOOD)
def test_it_shows(rendered, name):
    pixels, said = rendered[name]
    assert_shows(pixels, GOOD[name][1], atol=0.07)
    assert not said


@pytest.mark.parametrize("name", WARNED)
def test_it_is_grey_with_a_warning(rendered, name):
    pixels, said = rendered[name]
    assert_shows(pixels, GREY, atol=0.03)
    assert WARNED[name][1] in said and "\n" not in said


RIDGE = "v -3 -3 -3\nv 3 -3 -3\nv 3 0 0\nv -3 0 0\nv 3 3 -3\nv -3 3 -3\nusemtl paint\n"
MATT = "newmtl paint\nKd 1 1 1\nKs 0 0 0\n"
UPWARD = png([[(128, 218, 218)]])
RAMP = png(np.repeat(np.linspace(0, 255, 64), 64 * 3).reshape(64, 64, 3))  # it rises downward
SHADED = {
    "smooth": obj(f"{RIDGE}s 1\nf 1 2 3 4\nf 4 3 5 6\n", MATT),
    "stated": obj(f"{RIDGE}vn 0 -1 1\nvn 0 0 1\nvn 0 1 1\nf 1//1 2//1 3//2 4//2\nf 4//2 3//2 5//3 6//3",
                  MATT),
    "two groups": obj(f"{RIDGE}s 1\nf 1 2 3 4\ns 2\nf 4 3 5 6\n", MATT),
    "flat": obj(f"{RIDGE}s 1\ns off\nf 1 2 3 4\nf 4 3 5 6\n", MATT),
    "plain": obj(SQUARE, MATT),
    "normal map": obj(SQUARE, f"{MATT}norm a.png", a=UPWARD),
    "normal map as bump": obj(SQUARE, f"{MATT}bump a.png -bm 1", a=UPWARD),
    "no strength": obj(SQUARE, f"{MATT}map_Bump -bm 0 a.png", a=UPWARD),
    "heights": obj(SQUARE, f"{MATT}bump -bm 128 a.png", a=RAMP),
    "mirror": painted("Kd 1 1 1\nPm 1\nPr 0"),
    "mirror by its model": painted("Kd 0 0 0\nKs 1 1 1\nillum 3"),
    "mirror by exponent": painted("Kd 1 1 1\nPm 1\nNs 1e9"),
    "mirror from Blender": painted("Kd 1 1 1\nKa 1 1 1\nNs 1000\nillum 3", BLENDER),
    "mirror by maps": painted("Kd 1 1 1\nmap_Pm w.png\nmap_Pr k.png", w=picture([[WHITE]]),
                              k=picture([[BLACK]])),
    "mirror by gloss": painted("Kd 1 1 1\nPm 1\nmap_Ns w.png", w=picture([[WHITE]])),
}


@pytest.fixture(scope="module")
def shaded(module_sheaf):
    """Each case's brightness in eight bands, from the top, where only the upper half of the sky is lit."""
    sky = module_sheaf.folder / "sky.exr"
    oiio.ImageBuf(np.repeat(np.float32([1, 0]), 32 * 128 * 3).reshape(64, 128, 3)).write(str(sky))
    pictures = render_each(module_sheaf, module_sheaf.folder / "shaded", SHADED, "--env", sky)
    return {name: means(pixels, 8, 1)[:, 0, 0] for name, (pixels, _) in pictures.items()}


def test_a_smoothing_group_shares_its_normals(shaded):
    assert shaded["smooth"] == pytest.approx(shaded["stated"], abs=0.01)
    assert shaded["smooth"][3] - shaded["smooth"][4] < 0.25
    for name in "flat", "two groups":
        assert shaded[name][1:7] == pytest.approx([0.854] * 3 + [0.146] * 3, abs=0.04)


def test_normal_and_height_maps_tilt_the_surface(shaded):
    assert shaded["plain"] == pytest.approx([0.5] * 8, abs=0.04)
    assert shaded["no strength"] == pytest.approx(shaded["plain"], abs=0.01)
    assert shaded["normal map as bump"] == pytest.approx(shaded["normal map"], abs=0.01)
    assert shaded["normal map"].mean() > 0.65
    assert shaded["heights"][1:7].mean() > 0.6


@pytest.mark.parametrize("name", [name for name in SHADED if "mirror" in name])
def test_it_is_a_mirror(shaded, name):
    assert shaded[name] == pytest.approx([1] * 4 + [0] * 4, abs=0.08)


def test_survey_coordinates_keep_their_detail(sheaf, tmp_path):
    east, north = 500000.123, 4500000.456
    rail = "".join(f"v {east + x:.3f} {north + y / 100:.3f} 30\n" for x, y, _ in CORNERS)
    path = write(tmp_path / "rail.obj", f"v 0 0 0\n{rail}f 2 3 4 5\n")
    bounds = sheaf.json("info", path, "--up", "z")["bounds"]
    assert bounds["lower"] + bounds["upper"] == pytest.approx(
        [east - 1, 30, -north - 0.01, east + 1, 30, -north + 0.01], abs=1e-6, rel=0)


def test_a_distant_object_keeps_its_detail_beside_a_near_one(sheaf, tmp_path):
    east, north = 500000.1, 4500000.3
    half = "".join(f"v {east + x:.1f} {north + (y + 1) / 2:.1f} 0\n" for x, y, _ in CORNERS)
    path = write(tmp_path / "m.obj", f"o marker\n{POSITIONS}{FACE}o site\n{half}f 5 6 7 8\n")
    assert_shows(look(sheaf, path, "--eye", f"{east},{north},1", "--target", f"{east},{north},0"),
                 [[GREY], [1]], atol=0.03)


@pytest.mark.parametrize("keyword", "og")
def test_faces_are_gathered_into_objects_by_name(sheaf, tmp_path, keyword):
    text = POSITIONS + "".join(f"{keyword} {name}\n{FACE}" for name in ("leg", "seat", "leg"))
    info = sheaf.json("info", write_case(tmp_path, {"m.obj": text}))
    assert (info["triangles"], info["instances"]) == (6, 2)


BAD = {
    "index": ({"m.obj": TRIANGLE + "\nf 1 2 9\n"}, "line 6: index 9 is out of range: there are 3 vertices"),
    "zero": ({"m.obj": TRIANGLE + "f 0 1 2\n"}, "line 5: index 0 is out of range"),
    "far back": ({"m.obj": TRIANGLE + "f -1 -2 -4\nv 1 1 1\n"}, "line 5: index -4 is out of range"),
    "uv": ({"m.obj": TRIANGLE + "vt 0 0\nf 1/1 2/2 3/1\n"}, "line 6: index 2 is out of range"),
    "corner": ({"m.obj": TRIANGLE + "f 1 2 3.5\n"}, 'line 5: "3.5" is not a corner'),
    "word": ({"m.obj": "v 1 \x7ftwo 3\n"}, 'line 1: "?two" is not a number'),
    "short": ({"m.obj": TRIANGLE + "v 1 2"}, "line 5: it has too few numbers"),
    "nan": ({"m.obj": TRIANGLE.replace("0 1 0", "0 nan 3")}, "line 4: the face has a vertex at (0, nan, 3)"),
    "vast face": ({"m.obj": TRIANGLE + "f" + " 1 2 3" * 22000}, "66000 corners; the limit is 65536"),
    "empty": ({"m.obj": ""}, "empty"),
    "bare vertices": ({"m.obj": POSITIONS}, "no faces"),
    "nurbs": ({"m.obj": POSITIONS + "cstype bspline\nsurf 0 1 0 1 1 2 3 4\n"}, "as a polygon mesh"),
    "utf-16": ({"m.obj": TRIANGLE.encode("utf-16")}, "save it as UTF-8"),
    "unmarked utf-16": ({"m.obj": TRIANGLE.encode("utf-16-be")}, "save it as UTF-8"),
    "library": (painted("Kd red"), 'line 1: m.mtl: line 2: "red" is not a number'),
    "image": (painted("map_Kd a.png", a=b"text"), 'material "paint": a.png: not a'),
}


@pytest.fixture(scope="module")
def refused(module_sheaf):
    return refuse_each(module_sheaf, module_sheaf.folder / "bad", cases_of(BAD))


@pytest.mark.parametrize("name", BAD)
def test_it_is_refused(refused, name):
    assert BAD[name][1] in refused[name]
