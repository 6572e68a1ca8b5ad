"""Which files a scene may take: any in its folders, and from elsewhere only what proves to be an asset."""

import gzip
import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest

from support.cycles import make_blend
from support.farm import needs_tools
from support.gltf import Gltf, png, quad
from support.workload import QUICK

SECRET = b"newmtl PRIVATE-NOTE\n" * 40
PICTURE = png(np.zeros((3, 5, 3)))
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"
PLY = ("ply\nformat ascii 1.0\ncomment TextureFile {}\nelement vertex 3\nproperty float x\nproperty float y\n"
       "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
       "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")


@pytest.fixture
def model(tmp_path):
    """A stranger's folder. Beside it is one whose name begins alike, and which holds the user's own files."""
    for name in ("model", "model-private"):
        (tmp_path / name).mkdir()
    (tmp_path / "model-private/note").write_bytes(SECRET)
    (tmp_path / "model-private/photo.png").write_bytes(PICTURE)
    return tmp_path / "model"


@pytest.fixture
def private(model):
    return model.with_name("model-private")


def gltf_naming(folder, key, uri, worn=False):
    scene = Gltf()
    scene.add(quad(), scene.unlit(baseColorTexture=scene.texture(PICTURE)))
    path = scene.save(folder / "scene.gltf")
    document = json.loads(path.read_text())
    document[key].insert(0 if worn else 1, {"uri": uri})
    path.write_text(json.dumps(document))
    return path


def written(path, text):
    path.write_text(text)
    return path


def obj_naming(folder, statement, name):
    written(folder / "paint.mtl", f"newmtl m\n{statement} {name}\n")
    return written(folder / "scene.obj", f"mtllib paint.mtl\n{TRIANGLE}")


AS_IMAGE = {
    "image": lambda folder, name: gltf_naming(folder, "images", name, worn=True),
    "unused image": lambda folder, name: gltf_naming(folder, "images", name),
    "map": lambda folder, name: obj_naming(folder, "map_Kd", name),
    "mask": lambda folder, name: obj_naming(folder, "map_d", name),
    "unrendered map": lambda folder, name: obj_naming(folder, "map_Ka", name),
    "ply": lambda folder, name: written(folder / "scene.ply", PLY.format(name)),
}
AS_DATA = {
    "buffer": lambda folder, name: gltf_naming(folder, "buffers", name),
    "mtllib": lambda folder, name: written(folder / "scene.obj", f"mtllib {name}\n{TRIANGLE}"),
}


def assert_refused(sheaf, scene, file, command="info"):
    result = sheaf.run(command, scene, status=2)
    assert f"{file} is outside" in result.stderr and f"--asset-root {file.parent}\n" in result.stderr
    assert "PRIVATE" not in result.stdout + result.stderr


@pytest.mark.parametrize("way", [*AS_IMAGE, *AS_DATA])
def test_a_private_file_is_refused_however_it_is_used(sheaf, model, private, way):
    assert_refused(sheaf, {**AS_IMAGE, **AS_DATA}[way](model, "../model-private/note"), private / "note")


@pytest.mark.parametrize("name", [
    "{private}/note", "file://{private}/note", "%2E%2E%2Fmodel-private%2Fnote", "..\\model-private\\note",
    "../MODEL-private/NOTE", "link", "LINK", "door/note", "door/../model-private/note",
    "/proc/self/root{private}/note",
])
def test_a_private_file_is_refused_however_it_is_named(sheaf, model, private, name):
    (model / "link").symlink_to("../model-private/note")
    (model / "door").symlink_to(private)
    assert_refused(sheaf, gltf_naming(model, "buffers", name.format(private=private)), private / "note")


@pytest.mark.parametrize("way", ["buffer", "mtllib", "map"])
def test_devices_pipes_and_the_process_itself_are_refused(sheaf, model, way):
    os.mkfifo(model / "pipe")
    (model / "environment").symlink_to("/proc/self/environ")
    (model / "zeros").symlink_to("/dev/zero")
    for name, cause in (("pipe", "not a regular file"), ("zeros", "not a regular file"),
                        ("environment", "outside")):
        assert cause in sheaf.run("info", {**AS_IMAGE, **AS_DATA}[way](model, name), status=2).stderr


@pytest.mark.parametrize("way", AS_IMAGE)
def test_an_image_from_outside_is_taken_and_listed(sheaf, model, private, way):
    scene, photo = AS_IMAGE[way](model, "../model-private/photo.png"), str(private / "photo.png")
    assert sheaf.json("info", scene)["outside_files"] == [{"path": photo, "kind": "image"}]
    assert photo in sheaf.run("info", scene).stdout
    assert sheaf.json("info", scene, "--asset-root", private)["outside_files"] == []


@pytest.mark.parametrize("way", AS_DATA)
def test_only_an_asset_root_allows_other_files(sheaf, model, private, tmp_path, way):
    assert_refused(sheaf, AS_DATA[way](model, "../model-private/photo.png"), private / "photo.png")
    scene = AS_DATA[way](model, "../model-private/note")
    (tmp_path / "shortcut").symlink_to(private)
    sheaf.run("info", scene, "--asset-root", sheaf.folder, status=2)
    sheaf.run("info", scene, "--asset-root", sheaf.folder, "--asset-root", tmp_path / "shortcut")
    assert "--asset-root" in sheaf.run("info", scene, "--asset-root", private / "note", status=2).stderr


def test_a_linked_scene_has_the_folder_of_the_link(sheaf, model, private, tmp_path):
    (tmp_path / "shortcut").symlink_to(model)
    gltf_naming(model, "buffers", "scene.bin")
    assert sheaf.json("info", tmp_path / "shortcut/scene.gltf")["outside_files"] == []
    (model / "linked.gltf").symlink_to(gltf_naming(private, "buffers", "scene.bin"))
    sheaf.run("info", model / "linked.gltf")
    gltf_naming(private, "buffers", f"{private}/note")
    assert_refused(sheaf, model / "linked.gltf", private / "note")


def test_submit_lists_what_it_sends_and_sends_nothing_that_is_refused(farm, model, private):
    farm.start_coordinator()
    assert_refused(farm, gltf_naming(model, "buffers", f"{private}/note"), private / "note", "submit")
    assert not list((farm.directory / "assets").iterdir())
    scenes = [AS_IMAGE[way](model, f"{private}/photo.png") for way in ("image", "map")]
    assert farm.run("submit", *scenes, *QUICK).stderr.count(f"{private}/photo.png") == 1


IMAGE_FORMATS = ["png", "jpg", "webp", "tga", "bmp", "gif", "tif", "exr", "hdr", "jp2", "dpx", "sgi", "ppm"]


@pytest.mark.parametrize("suffix", IMAGE_FORMATS)
def test_an_image_is_known_by_more_than_its_first_bytes(sheaf, model, private, suffix):
    path = private / f"picture.{suffix}"
    assert oiio.ImageBuf(np.random.default_rng(1).random((32, 32, 3), np.float32)).write(str(path))
    scene = gltf_naming(model, "images", str(path))
    assert len(sheaf.json("info", scene)["outside_files"]) == 1
    path.write_bytes(path.read_bytes()[:4] + SECRET)
    assert_refused(sheaf, scene, path)


def test_a_tga_must_be_pixels_to_its_end(sheaf, model, private):
    scene = obj_naming(model, "map_Kd", private / "note")
    header = struct.pack("<3B9x2H2B", 0, 0, 2, 2, 2, 24, 0)
    (private / "note").write_bytes(header + bytes(12))
    assert sheaf.json("info", scene)["texture_pixels"] == 4
    (private / "note").write_bytes(header + SECRET)
    assert_refused(sheaf, scene, private / "note")


def stand_in_for_blender(folder, files, meanwhile=""):
    """The environment in which a .blend goes to Cycles, and is said to need these files."""
    defaults = dict.fromkeys(("width", "height", "fps", "frame", "first_frame", "last_frame", "frame_step",
                              "samples", "seed", "noise_threshold"), 1)
    report = {"engine": "cycles", "version": [5, 2], "blend": "0", "scene": "Scene",
              "files": [{"place": str(number), "path": str(path), "kind": kind}
                        for number, (path, kind) in enumerate(files)],
              "defaults": {**defaults, "region": [0] * 4, "transparent": False, "denoise": False,
                           "sampling": {}}}
    program = written(folder / "blender", f"""#!{sys.executable}
import time
open("grade", "w"), open("view-table", "w")
open("report.json", "w").write({json.dumps(report)!r})
{meanwhile}""")
    program.chmod(0o700)
    return {"SHEAF_BLENDER": str(program)}


def zstd_stored(data):
    """One frame of one raw block."""
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + (len(data) << 3 | 1).to_bytes(3, "little") + data


BLENDER_ASSETS = [
    ("library", b"BLENDER-v304REND" + bytes(99)), ("library", gzip.compress(b"BLENDER_V279REND" + bytes(99))),
    ("library", zstd_stored(b"BLENDER17-01v0502REND")),
    ("font", struct.pack(">IH6x4s12x4s12x", 0x10000, 2, b"OS/2", b"cmap")),
    ("volume", struct.pack("<qI", 0x56444220, 224) + bytes(99)),
    ("cache", b"Ogawa\xff\0\1" + bytes(99)), ("cache", b"#usda 1.0\n"),
    ("cache", b"POINTCACHE2\0" + bytes(99)),
    ("cache", struct.pack(">2i", 2, 3) + bytes(2 * 4 + 2 * 3 * 12)), ("image", PICTURE),
    ("cache", gzip.compress(b"MNT3" + bytes(999))), ("cache", gzip.compress(bytes(200) + b"C01\0")),
    ("cache", gzip.compress(struct.pack("<i36xi36xi12x", 3, 3, 1))),
    ("profile", b"IESNA:LM-63-2002\r\nTILT=NONE\r\n1 1000"),
]


@pytest.mark.parametrize("kind, content", BLENDER_ASSETS, ids=range(len(BLENDER_ASSETS)))
def test_a_blender_asset_must_be_of_the_kind_that_is_named(sheaf, model, private, kind, content):
    scene, asset = written(model / "a.blend", "BLENDER"), private / "asset"
    asset.write_bytes(content)
    listed = sheaf.json("info", scene, env=stand_in_for_blender(model, [(asset, kind)]))["outside_files"]
    assert listed == [{"path": str(asset), "kind": kind}]
    (private / "note.gz").write_bytes(gzip.compress(SECRET))
    for files in ([(asset, kind), (asset, "font" if kind == "image" else "image")], [(asset, "other")],
                  [(private / "note", kind)], [(private / "note.gz", kind)]):
        blender = stand_in_for_blender(model, files)
        assert "--asset-root" in sheaf.run("info", scene, env=blender, status=2).stderr


@pytest.mark.parametrize("name", ["a.blend", "paint.png"])
def test_a_file_that_is_saved_during_a_conversion_is_named(sheaf, model, name):
    scene, paint = written(model / "a.blend", "BLENDER"), written(model / "paint.png", "old")
    # A file's date may lag the clock by a tick.
    blender = stand_in_for_blender(model, [(paint, "image")],
                                   f"time.sleep(0.05); open({str(model / name)!r}, 'w').write('new')")
    assert f"{name} changed" in sheaf.run("info", scene, env=blender, status=2).stderr


FONTS = sorted(Path("/usr/share/fonts").rglob("*.ttf"))


@needs_tools("blender")
@pytest.mark.skipif(not FONTS, reason="needs a font")
def test_what_a_real_blend_or_fbx_borrows(sheaf, model, private):
    font = Path(shutil.copy(FONTS[0], private))
    blend = make_blend(model, "borrower", private / "photo.png", font)
    listed = {file["path"]: file["kind"] for file in sheaf.json("info", blend)["outside_files"]}
    assert listed == {str(private / "photo.png"): "image", str(font): "font"}
    [file] = sheaf.json("info", blend.with_suffix(".fbx"))["outside_files"]
    assert file["path"] == str(private / "photo.png")
    (private / "photo.png").write_bytes(PICTURE[:8] + SECRET)
    for scene in (blend, blend.with_suffix(".fbx")):
        assert_refused(sheaf, scene, private / "photo.png")


@needs_tools("ffmpeg")
@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "avi"])
def test_a_movie_counts_as_an_image(sheaf, model, private, suffix):
    movie = private / f"clip.{suffix}"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=size=16x16", "-frames:v", "1",
                    "-c:v", "mpeg4", movie], check=True)
    assert len(sheaf.json("info", gltf_naming(model, "images", str(movie)))["outside_files"]) == 1
