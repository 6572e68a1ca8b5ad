"""Bad and oversized glTF is refused by file and place; harmless differences change nothing."""

import json
import struct
import zlib

import numpy as np
import pytest

from support.farm import BINARY
from support.gltf import Gltf, png, quad

# Far less than any of the absurd counts below would take, so that allocating before refusing fails the test.
# Sanitizers cannot run under such a limit.
SMALL_MEMORY = () if b"san_init" in BINARY.read_bytes() else ("prlimit", f"--data={1 << 30}")


def textured(shape=None, image=None):
    scene = Gltf()
    scene.add({**quad(), **(shape or {})},
              scene.unlit(baseColorTexture=scene.texture(image or [[(255, 0, 0)]])))
    return scene


def assert_refused(sheaf, path, *words):
    result = sheaf.run("info", path, status=2, prefix=SMALL_MEMORY)
    assert not result.stdout
    for word in (path.name, *words):
        assert word in result.stderr


def edited(path, place, value):
    """Sets the value at a place such as "nodes.0.mesh"."""
    document = target = json.loads(path.read_text())
    *steps, last = [int(step) if step.isdigit() else step for step in place.split(".")]
    for step in steps:
        target = target[step]
    target[last] = value
    path.write_text(json.dumps(document))
    return path


@pytest.fixture
def saved(tmp_path):
    return textured().save(tmp_path / "model.gltf")


@pytest.mark.parametrize("place, value, words", [
    ("asset.version", "1.0", ["asset.version", "glTF 2"]),
    ("asset.version", 1, ["asset.version", "this is glTF 1.0"]),
    ("extensionsRequired", ["VENDOR_sparkle"], ["VENDOR_sparkle"]),
    ("images.0.uri", "gone.png", ["images[0].uri", "gone.png", "is missing"]),
    ("images.0.uri", "model.bin", ["images[0]", "model.bin", "not a PNG"]),
    ("images.0.uri", ".", ["images[0].uri"]),
    ("images.0.uri", "https://example.invalid/a.png", ["images[0].uri", "downloads nothing"]),
    ("buffers.0.uri", "data:application/octet-stream;base64,!!", ["buffers[0].uri", "base64"]),
    ("buffers.0.byteLength", 10 ** 12, ["buffers[0]", "model.bin", "cut off"]),
    ("bufferViews.0.byteOffset", 2 ** 53, ["bufferViews[0]"]),
    ("bufferViews.0.byteStride", 2, ["bufferViews[0].byteStride"]),
    ("accessors.0.count", 5, ["accessors[0]", "5 elements"]),
    ("accessors.0.count", -1, ["accessors[0].count"]),
    ("accessors.0.count", 2 ** 32 + 4, ["accessors[0].count", "limit"]),
    ("accessors.0.componentType", 5124, ["accessors[0].componentType"]),
    ("accessors.0.type", "VEC2", ["POSITION", "VEC2"]),
    ("accessors.1.count", 3, ["NORMAL", "3 elements for 4 vertices"]),
    ("accessors.3.count", 3 * 10 ** 9, ["meshes[0].primitives[0]", "triangles; the limit"]),
    ("accessors.3", {"count": 6 * 10 ** 8, "type": "SCALAR", "componentType": 5125},
     ["accessors[3]", "limit"]),
    ("meshes.0.primitives.0.material", 1, ["meshes[0].primitives[0].material", "out of range"]),
    ("meshes.0.primitives.0.mode", 7, ["meshes[0].primitives[0].mode"]),
    ("textures.0.source", 9, ["textures[0].source", "out of range"]),
    ("materials.0.alphaMode", "CUTOUT", ["materials[0].alphaMode", "CUTOUT"]),
    ("nodes.0.mesh", "0", ["nodes[0].mesh"]),
    ("nodes.0.children", [0], ["nodes[0]", "cycle"]),
    ("nodes", [{"children": [1]}, {"children": [2]}, {"children": [1]}], ["nodes[2].children", "cycle"]),
    ("nodes", [{"children": [n + 1]} for n in range(5000)] + [{}], ["nodes[4096]", "nested"]),
    ("nodes.0.translation", [0, None, 0], ["nodes[0].translation"]),
    ("nodes.0.translation", [0, float("nan"), 0], ["line 1, column", "NaN"]),
    ("nodes.0.scale", [1e300] * 3, ["nodes[0]", "limit"]),
    ("scene", 3, ["scene", "out of range"]),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_value(sheaf, saved, place, value, words):
    assert_refused(sheaf, edited(saved, place, value), *words)


@pytest.mark.parametrize("shape, words", [
    ({"indices": [0, 1, 4]}, ["primitives[0].indices", "index 4, element 2"]),
    ({"POSITION": [(0, 0, 1)] * 3 + [(0, np.nan, 1)]}, ["accessors[0]", "element 3 is NaN"]),
    ({"TEXCOORD_0": [(np.inf, 0)] * 4}, ["accessors[2]", "element 0 is infinite"]),
])
def test_bad_vertices(sheaf, tmp_path, shape, words):
    assert_refused(sheaf, textured(shape).save(tmp_path / "model.glb"), *words)


@pytest.mark.parametrize("content, cause", [
    (b"", "empty"), (b"{", "not valid JSON"), (b"[]", "not a glTF"), (b"[" * 100000, "not valid JSON"),
    (b"glTF\1\0\0\0\x0c\0\0\0", "binary glTF 1"), ("{}".encode("utf-16"), "UTF-16"),
], ids=range(6))
def test_not_gltf(sheaf, tmp_path, content, cause):
    (tmp_path / "model.gltf").write_bytes(content)
    assert_refused(sheaf, tmp_path / "model.gltf", cause)


def test_json_past_the_limit_is_refused_unread(sheaf, tmp_path):
    with open(tmp_path / "model.gltf", "wb") as sparse:
        sparse.truncate(3 << 30)
    assert_refused(sheaf, tmp_path / "model.gltf", "the limit is")


def test_missing_or_unknown_file(sheaf, tmp_path):
    for name in ("gone.glb", "gone.obj", "gone.blend"):
        assert_refused(sheaf, tmp_path / name, "No such file")
    assert_refused(sheaf, tmp_path / "model.max", ".glb")


@pytest.mark.parametrize("name, cut", [("model.glb", "model.glb"), ("model.gltf", "model.bin"),
                                       ("model.gltf", "model-0.png")])
def test_cut_off_file(sheaf, tmp_path, name, cut):
    path = textured().save(tmp_path / name)
    (tmp_path / cut).write_bytes((tmp_path / cut).read_bytes()[:-20])
    assert_refused(sheaf, path, cut, "cut off")


@pytest.mark.parametrize("width, height", [(32769, 1), (20000, 20000)])
def test_huge_texture(sheaf, tmp_path, width, height):
    image = bytearray(png([[(0, 0, 0)]]))
    image[16:24] = struct.pack(">II", width, height)
    image[29:33] = struct.pack(">I", zlib.crc32(image[12:29]))
    assert_refused(sheaf, textured(image=bytes(image)).save(tmp_path / "model.glb"),
                   "images[0]", f"{width}x{height}", "limit")


def test_too_many_instances(sheaf, tmp_path):
    scene = Gltf()
    scene.instances(scene.mesh(quad()), TRANSLATION=[(0, 0, 0)])
    scene.json["accessors"][-1].update(count=16000001, bufferView=None)
    assert_refused(sheaf, scene.save(tmp_path / "model.glb"), "TRANSLATION", "instances")


def test_bad_animation_and_skin(sheaf, tmp_path):
    scene = textured()
    scene.animate(0, "translation", [1, 0], [(0, 0, 0)] * 2)
    assert_refused(sheaf, scene.save(tmp_path / "keys.glb"), "animations[0].samplers[0].input", "earlier")
    scene = textured({"JOINTS_0": np.uint8([(1, 0, 0, 0)] * 4), "WEIGHTS_0": [(1, 0, 0, 0)] * 4})
    scene.json["nodes"][0]["skin"] = scene.append("skins", joints=[scene.node()])
    assert_refused(sheaf, scene.save(tmp_path / "skin.glb"), "nodes[0].skin", "joint 1")


def test_submit_refuses_and_queues_nothing(farm, saved):
    farm.start_coordinator()
    (saved.parent / "model-0.png").unlink()
    assert "model-0.png" in farm.run("submit", saved, status=2).stderr
    assert farm.status()["jobs"] == []


def test_each_loss_is_warned_of_once(sheaf, tmp_path):
    scene = textured()
    for mode in (0, 1, 3):
        scene.node(mesh=scene.mesh({"NORMAL": quad()["NORMAL"]}, mode=mode),
                   extensions={"VENDOR_sparkle": {}})
    warnings = sheaf.json("info", scene.save(tmp_path / "model.glb"))["warnings"]
    assert len(warnings) == 2 and "VENDOR_sparkle" in warnings[0] and "no positions" in warnings[1]


def test_only_the_default_scene_counts(sheaf, tmp_path):
    scene = Gltf()
    scene.json.update(scenes=[{"nodes": [scene.add(quad(size))]} for size in (2, 6, 10)], scene=1)
    assert sheaf.json("info", scene.save(tmp_path / "model.glb"))["bounds"]["upper"] == [3, 3, 0]


@pytest.mark.parametrize("uri", ["../caf%C3%A9%20pictures/50%25.png", "../café pictures/50%.png",
                                 "..\\café pictures\\50%.png"])
def test_files_as_people_save_them(sheaf, saved, uri):
    expected = sheaf.json("info", saved)
    models, pictures = saved.parent / "my modèles", saved.parent / "café pictures"
    models.mkdir()
    pictures.mkdir()
    (saved.parent / "model-0.png").rename(pictures / "50%.png")
    edited(edited(saved, "images.0.uri", uri), "buffers.0.uri", "../model.bin")
    text = json.dumps(json.loads(saved.read_text()), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    (models / "A B.GLTF").write_bytes(text.encode("utf-8-sig"))
    found = sheaf.json("info", models / "A B.GLTF", "--asset-root", saved.parent)
    assert {**found, "bytes": 0} == {**expected, "bytes": 0}


@pytest.mark.parametrize("name", ["model.gltf", "model.bin", "model.obj", "model.blend"])
@pytest.mark.parametrize("text, cause", [
    ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "git lfs pull"),
    ("\n\n<!doctype html>\n<html>", "a web page"),
], ids=["pointer", "page"])
def test_what_a_failed_download_leaves_is_named(sheaf, saved, name, text, cause):
    path = saved.with_name(name)
    path.write_text(text)
    assert_refused(sheaf, saved if name == "model.bin" else path, name, cause)


def test_a_name_in_the_wrong_case_finds_its_file_if_only_one_fits(sheaf, tmp_path):
    folder = tmp_path / "model [1]"
    (folder / "textures").mkdir(parents=True)
    path = edited(textured().save(folder / "model.gltf"), "images.0.uri", "Textures/Wood%20[2].PNG")
    (folder / "textures/wood [2].png").write_bytes(png(np.zeros((3, 5, 3))))
    (folder / "model.obj").write_text("mtllib Paint.MTL\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n")
    (folder / "paint.mtl").write_text("newmtl m\nmap_Kd Textures\\WOOD [2].png\n")
    for scene in (path, folder / "model.obj"):
        assert sheaf.json("info", scene)["texture_pixels"] == 15
    (folder / "textures/WOOD [2].png").write_bytes(png(np.zeros((1, 1, 3))))
    assert_refused(sheaf, path, "Wood%20[2].PNG", "is missing")
