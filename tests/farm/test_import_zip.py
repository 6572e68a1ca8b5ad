"""Archives as model sites give them out, and as nobody should."""

import io
import struct
import zipfile

import numpy as np
import pytest

from support.chart import RED, assert_shows
from support.gltf import Gltf, png, quad
from test_images import FRONT
from test_scene_errors import assert_refused, textured
from test_scene_format import card, saved

SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nf 1/1 2/1 3/1 4/1\n"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
PAINT = png(np.full((2, 3, 3), (255, 0, 0)))


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def painted(texture, folder=""):
    return {f"{folder}chair.obj": f"mtllib chair.mtl\nusemtl paint\n{SQUARE}",
            f"{folder}chair.mtl": f"newmtl paint\nKd 0 0 0\nKs 0 0 0\nKe 1 1 1\nmap_Ke {texture}\n"}


@pytest.fixture
def download(sheaf, tmp_path):
    """Saves an archive. Whatever becomes of it, nothing must be left unpacked."""
    def save(members):
        (tmp_path / "download.zip").write_bytes(members if isinstance(members, bytes) else zipped(members))
        return tmp_path / "download.zip"

    (temporary := tmp_path / "temporary").mkdir()
    sheaf.environment["TMPDIR"] = str(temporary)
    yield save
    assert not list(temporary.iterdir())


def test_a_zip_within_a_zip_with_its_textures_converted_and_elsewhere(sheaf, download):
    source = zipped(
        {**painted("C:\\Users\\Ann\\Paint.tga", "Chair\\final\\"), "__MACOSX/._chair.obj": "\0\5"})
    path = download({"a chair/source/chair.zip": source, "a chair/textures/paint.tga.png": PAINT})
    assert_shows(sheaf.render(path, *FRONT, "--size", "4x4", "--samples", 1, "--env", "0,0,0"), RED,
                 atol=0.01)


def test_a_model_is_the_same_in_an_archive(sheaf, download, tmp_path):
    for path, beside in ((textured().save(tmp_path / "model.gltf"), ["model.bin", "model-0.png"]),
                         (saved(tmp_path, card()), [])):
        members = {f"top/{name}": (tmp_path / name).read_bytes() for name in (path.name, *beside)}
        found, expected = sheaf.json("info", download(members)), sheaf.json("info", path)
        assert {**found, "bytes": 0} == {**expected, "bytes": 0}


def test_folders_and_older_members_are_no_obstacle(sheaf, download):
    folder = zipfile.ZipInfo("top")
    folder.create_system, folder.external_attr = 0, 0x10
    path = download({"/": "", folder: "", "top/chair.obj": SQUARE, "./top/chair.obj": TRIANGLE})
    assert sheaf.json("info", path)["triangles"] == 1


def test_of_several_formats_the_richest_is_taken(sheaf, download, tmp_path):
    scene = Gltf()
    scene.add(quad(6))
    path = download({
        "OBJ/chair.obj": TRIANGLE, "glTF/deep/Chair.GLB": scene.save(tmp_path / "a.glb").read_bytes()})
    found = sheaf.json("info", path)
    assert (found["scene"], found["triangles"], found["warnings"]) == ("glTF/deep/Chair.GLB", 2, [])
    assert sheaf.json("info", path, "--scene", "chair.obj")["triangles"] == 1


def test_of_several_models_the_user_chooses(sheaf, download):
    path = download({"chair.obj": SQUARE, "table.obj": TRIANGLE})
    assert_refused(sheaf, path, "--scene", "chair.obj, table.obj")
    assert sheaf.json("info", path, "--scene", 1)["triangles"] == 1
    warning, = sheaf.json("info", download({"chair.obj": SQUARE, "extras/table.obj": TRIANGLE}))["warnings"]
    assert "extras/table.obj" in warning


def test_a_model_reaches_nothing_outside_its_archive(sheaf, download, tmp_path):
    (tmp_path / "secret.png").write_bytes(png(np.zeros((7, 7, 3))))
    link = zipfile.ZipInfo("secret.png")
    link.create_system, link.external_attr = 3, 0o120777 << 16
    for members in (painted(tmp_path / "secret.png"), painted("../../secret.png"),
                    {**painted("secret.png"), link: str(tmp_path / "secret.png")}):
        assert_refused(sheaf, download(members), "chair.obj", "secret.png is missing",
                       "throughout the archive")
    inside = download({**painted(tmp_path / "secret.png"), "maps/secret.png": PAINT})
    assert sheaf.json("info", inside)["texture_pixels"] == 6
    allowed = download(painted(tmp_path / "secret.png"))
    assert sheaf.json("info", allowed, "--asset-root", tmp_path)["texture_pixels"] == 49


def with_stated_size(size):
    data = bytearray(zipped({"chair.obj": SQUARE}))
    for mark, offset in (b"PK\3\4", 22), (b"PK\1\2", 24):
        struct.pack_into("<I", data, data.index(mark) + offset, size)
    return bytes(data)


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth else {"chair.obj": SQUARE})


@pytest.mark.parametrize("members, words", [
    ({"../chair.obj": SQUARE}, "../chair.obj: its name leads outside"),
    ({"a\\..\\..\\chair.obj": SQUARE}, "its name leads outside"),
    ({"/chair.obj": SQUARE}, "its name leads outside"),
    ({"chair": "", "chair/chair.obj": SQUARE}, "chair/chair.obj: cannot unpack it"),
    (with_stated_size(1 << 30), "chair.obj: it takes the archive past"),
    (with_stated_size(10), "chair.obj: it is damaged"),
    (nested(4), "nested past the limit"),
    (nested(0)[:-30], "cut off"),
    ({"chair.max": "", "source.rar": ""}, "no kind of scene that Sheaf reads: it has chair.max, source.rar"),
    ({"in.zip": zipped({"a/chair.obj": "v 0 0 0\nf 1 2 3\n"})}, "download.zip: in.zip/a/chair.obj: line 2"),
], ids=range(10))
def test_a_bad_archive_is_refused_by_its_member(sheaf, download, members, words):
    result = sheaf.run("info", download(members), status=2)
    assert "download.zip" in result.stderr and words in result.stderr and "temporary" not in result.stderr
