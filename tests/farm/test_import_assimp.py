"""OBJ, FBX, PLY and STL."""

import struct

import numpy as np
import OpenImageIO as oiio
import pytest

from support.chart import BLUE, GREEN, RED, WHITE, assert_shows, linear
from support.cycles import make_blend
from support.farm import needs_tools
from support.gltf import png

QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
SQUARE = ("v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
          "usemtl paint\nf 1/1 2/2 3/3 4/4\n")
CORNERS = [(0, 0, 0), (1, 0, 0), (0, 2, 3)]
TEXT_STL = ("solid part\nfacet normal 0 0 0\nouter loop\n" + "".join("vertex %g %g %g\n" % c for c in CORNERS)
            + "endloop\nendfacet\nendsolid part\n")
BINARY_STL = b"solid, as some programs write".ljust(80) + struct.pack("<I12fH", 1, 0, 0, 0,
                                                                      *np.ravel(CORNERS), 0)


def ply_header(form, vertices=3, faces=1, extra=""):
    return (f"ply\nformat {form} 1.0\nelement vertex {vertices}\nproperty float x\nproperty float y\n"
            f"property float z\n{extra}element face {faces}\n"
            "property list uchar int vertex_indices\nend_header\n")


TEXT_PLY = ply_header("ascii") + "0 0 0\n1 0 0\n0 2 3\n3 0 1 2\n"
BINARY_PLY = ply_header("binary_little_endian").encode() + struct.pack("<9fB3i", *np.ravel(CORNERS), 3, 0, 1,
                                                                       2)
TEXT_OBJ = "v 0 0 0\nv 1 0 0\nv 0 2 3\nf 1 2 3\n"


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def from_windows(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


def look(sheaf, path, *options):
    """At the square from -1 to 1, under a white sky."""
    return sheaf.render(path, "--eye", "0,0,1", "--target", "0,0,0", "--fov", 90, "--size", "16x16",
                        "--samples", 32, "--filter", "box", "--env", "1,1,1", *options)


def painted_square(folder, paint):
    write(folder / "my paints.mtl", from_windows(f"newmtl paint\n{paint}\n"))
    return write(folder / "square.obj", from_windows(f"mtllib my paints.mtl\n{SQUARE}"))


FILES = {"a.obj": TEXT_OBJ, "text.stl": TEXT_STL, "binary.stl": BINARY_STL, "text.ply": TEXT_PLY,
         "binary.ply": BINARY_PLY, "é a.OBJ": from_windows(TEXT_OBJ), "é a.STL": from_windows(TEXT_STL),
         "é a.PLY": from_windows(TEXT_PLY), "no last newline.ply": TEXT_PLY.strip(),
         "no last newline.obj": TEXT_OBJ.strip(), "latin.obj": b"o caf\xe9\n" + TEXT_OBJ.encode()}


@pytest.mark.parametrize("name", FILES)
def test_geometry_and_up(sheaf, tmp_path, name):
    path = write(tmp_path / name, FILES[name])
    info = sheaf.json("info", path)
    assert (info["triangles"], info["bounds"]["upper"], info["warnings"]) == (1, [1, 2, 3], [])
    bounds = sheaf.json("info", path, "--up", "z")["bounds"]
    assert bounds["lower"] + bounds["upper"] == pytest.approx([0, 0, -2, 1, 3, 0], abs=1e-6)


@pytest.mark.parametrize("paint, expected", [
    ("Kd 0.2 0.4 0.8", (0.2, 0.4, 0.8)),
    ("Kd 0 0 0\nKe 5 2 0", (5, 2, 0)),
    ("Kd 1 0 0\nd 0.25", (1, 0.75, 0.75)),
    ("map_Kd maps\\my picture.png", QUARTERS),
    ("map_Kd C:\\Users\\someone\\beside.tga", QUARTERS),
    ("Kd 0 0 0\nmap_d beside.tga", [[0, 1], [1, 0]]),
])
def test_obj_materials(sheaf, tmp_path, paint, expected):
    picture = write(tmp_path / "maps/my picture.png",
                    png(np.kron(np.array(QUARTERS) * 255, np.ones((32, 32, 1)))))
    oiio.ImageBuf(str(picture)).write(str(tmp_path / "beside.tga"))
    assert_shows(look(sheaf, painted_square(tmp_path, paint)), expected, atol=0.07)


def test_ply_colours(sheaf, tmp_path):
    header = ply_header("ascii", 4, extra="property uchar red\nproperty uchar green\nproperty uchar blue\n")
    rows = "".join(f"{x} {y} 0 255 128 0\n" for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    assert_shows(look(sheaf, write(tmp_path / "scan.ply", f"{header}{rows}4 0 1 2 3\n")),
                 linear((255, 128, 0)),
                 atol=0.05)


@needs_tools("blender")
def test_fbx_with_units_texture_and_animation(sheaf, tmp_path):
    path = make_blend(tmp_path, "fbx").with_suffix(".fbx")
    assert_shows(look(sheaf, path), QUARTERS, atol=0.07)
    assert_shows(look(sheaf, path, "--frames", 24), [[1, RED], [1, BLUE]], atol=0.07)
    write(path, path.read_bytes()[:3000])
    assert path.name in sheaf.run("info", path, status=2).stderr


BAD_FILES = {
    "index.obj": (TEXT_OBJ + "f 1 2 9\n", "out of range"),
    "nan.obj": (TEXT_OBJ.replace("0 2 3", "0 nan 3"), "nan"),
    "empty.obj": ("", "empty"),
    "points.obj": ("v 0 0 0\nv 1 0 0\nv 0 2 3\n", "no faces"),
    "cut.stl": (BINARY_STL[:-10], "cut off"),
    "cut text.stl": (TEXT_STL[:-40], "cut off"),
    "count.stl": (bytes(80) + struct.pack("<I", 4 * 10 ** 9) + bytes(50), "4000000000"),
    "cut.ply": (BINARY_PLY[:-6], "cut off"),
    "cut text.ply": (TEXT_PLY[:-8], "cut off"),
    "count.ply": (ply_header("ascii", 4 * 10 ** 9), "limit"),
    "index.ply": (TEXT_PLY.replace("0 1 2", "0 1 7"), "out of range"),
    "cloud.ply": (ply_header("ascii", 1, 0) + "0 0 0\n", "point cloud"),
    "noise.fbx": (bytes(range(256)), "FBX"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_file(sheaf, tmp_path, name):
    content, cause = BAD_FILES[name]
    said = sheaf.run("info", write(tmp_path / name, content), status=2).stderr
    assert cause in said.partition(name)[2]


def test_missing_texture_and_material_file(sheaf, tmp_path):
    path = painted_square(tmp_path, "map_Kd gone.png")
    said = sheaf.run("info", path, status=2).stderr
    assert '"paint"' in said and "gone.png" in said
    (tmp_path / "my paints.mtl").unlink()
    assert "my paints.mtl" in sheaf.json("info", path)["warnings"][0]
