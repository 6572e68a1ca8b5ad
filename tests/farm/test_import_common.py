"""What importers share: axes, the search for textures, why a model is invisible, and a reader's crash."""

import gzip
import json

import numpy as np
import OpenImageIO as oiio
import pytest

from support.chart import RED, assert_shows
from support.gltf import Gltf, quad
from support.models import (GREY, POSITIONS, QUARTERS, SQUARE, VIEW, look, painted_square, picture,
                            refuse_each, render_each, write, write_case)

TRIANGLES = {
    "a.obj": "v 0 0 0\nv 1 0 0\nv 0 2 3\nf 1 2 3",
    "a.ply": "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
             "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
             "0 0 0\n1 0 0\n0 2 3\n3 0 1 2",
    "a.stl": "solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 3\nendloop\nendfacet\n"
             "endsolid",
}


@pytest.mark.parametrize("name", TRIANGLES)
def test_geometry_and_up(sheaf, tmp_path, name):
    path = write(tmp_path / name, TRIANGLES[name])
    info = sheaf.json("info", path)
    assert (info["triangles"], info["bounds"]["upper"], info["warnings"]) == (1, [1, 2, 3], [])
    bounds = sheaf.json("info", path, "--up", "z")["bounds"]
    assert bounds["lower"] + bounds["upper"] == [0, 0, -2, 1, 3, 0]


def test_a_file_of_another_kind_than_its_name_says_is_named_as_such(sheaf, tmp_path):
    said = refuse_each(sheaf, tmp_path, {
        "ply": {"a.stl": TRIANGLES["a.ply"]}, "stl": {"a.glb": TRIANGLES["a.stl"]},
        "gzip": {"a.obj": gzip.compress(TRIANGLES["a.obj"].encode())},
        "cut": {"a.STL": TRIANGLES["a.stl"][:-9]}})
    assert said["ply"].startswith("it seems to be a PLY file, so name it .ply (line 3: ")
    assert "name it .stl" in said["stl"] and "gzip, so unpack it first" in said["gzip"]
    assert said["cut"].startswith("the file is cut off")


# How a file spells a texture, and where that lies beside the scene.
MOVED = {
    "backslashes": ("maps\\my picture.png", "maps/my picture.png"),
    "another machine": ("C:\\Users\\someone\\a.png", "a.png"),
    "part of the path": ("/home/someone/chair/wood/a.png", "wood/a.png"),
    "uri": ("file:///D:/my%20maps/a%231.png", "my maps/a#1.png"),
    "percent sign": ("100%25.png", "100%25.png"),
    "case": ("Wood/A.PNG", "wood/a.png"),
    "usual folder": ("..\\..\\a.png", "Textures/a.png"),
    "scene's name": ("a.png", "square/a.png"),
    "asset root": ("E:/library/oak/b.png", "../../library/oak/b.png"),
}


def test_a_texture_that_has_moved_is_found(sheaf, tmp_path):
    cases = {name: {"square.obj": f"mtllib m.mtl\n{SQUARE}", "m.mtl": f"newmtl paint\nmap_Kd {spelling}\n",
                    place: picture(QUARTERS)} for name, (spelling, place) in MOVED.items()}
    cases["part of the path"]["a.png"] = picture([[RED]])
    pictures = render_each(sheaf, tmp_path / "cases", cases, "--asset-root", tmp_path / "library")
    for pixels, _ in pictures.values():
        assert_shows(pixels, QUARTERS, atol=0.07)


def test_a_texture_that_workers_do_not_read_is_converted(sheaf, tmp_path):
    oiio.ImageBuf(str(write(tmp_path / "a.png", picture(QUARTERS)))).write(str(tmp_path / "a.tga"))
    assert_shows(look(sheaf, painted_square(tmp_path, "map_Kd a.tga")), QUARTERS, atol=0.07)


def test_all_missing_textures_are_listed_as_they_are_spelt(sheaf, tmp_path):
    names = [f"C:\\work\\a long name for the gone one {number}.png" for number in range(30)]
    path = write_case(tmp_path, {
        "m.obj": "mtllib m.mtl\n" + POSITIONS + "".join(f"usemtl m{n}\nf 1 2 3\n" for n in range(30)),
        "m.mtl": "".join(f"newmtl m{number}\nmap_Kd {name}\nmap_d {name}\nmap_Ka unrendered.png\n"
                         for number, name in enumerate([*names, "unworn.png"]))})
    *lines, last = sheaf.run("info", path, "--asset-root", sheaf.folder, status=2).stderr.splitlines()
    assert "30 textures are missing" in last and "--allow-missing" in last and len(lines) == 30
    for number, line in enumerate(lines):
        assert f'material "m{number}": {names[number]} is missing' in line
        assert f"{tmp_path}/ and {sheaf.folder}/" in line and "textures/" in line


def test_allow_missing_renders_without_the_texture(sheaf, tmp_path):
    path = painted_square(tmp_path, "Kd 1 0 0\nmap_Kd gone.png")
    said = sheaf.run("info", path, status=2).stderr
    assert 'material "paint": gone.png is missing' in said and "--allow-missing" in said
    assert "gone.png is missing" in sheaf.json("info", path, "--allow-missing")["warnings"][0]
    assert_shows(look(sheaf, path, "--allow-missing"), RED, atol=0.07)


def test_factors_that_stood_for_a_missing_map_go_with_it(sheaf, tmp_path):
    path = painted_square(tmp_path, "Kd 0 0 0\nmap_Kd gone.png\nKe 9 0 0\nmap_Ke gone.png")
    assert_shows(look(sheaf, path, "--allow-missing"), GREY, atol=0.03)


def test_a_missing_name_in_another_encoding_says_so(sheaf, tmp_path):
    files = {"m.obj": SQUARE, "m.mtl": "newmtl paint\nmap_Kd é.png".encode("latin-1"),
             "é.png": picture([[RED]])}
    said = sheaf.run("info", write_case(tmp_path, files), status=2).stderr
    assert "?.png (its name is not UTF-8 text) is missing" in said


def test_a_reader_that_dies_fails_only_its_own_scene(farm, tmp_path):
    """The limit on a file's size kills the readers of the large models, as they write their results."""
    farm.start_coordinator()
    small = write(tmp_path / "small.obj", f"{POSITIONS}f 1 2 3\n")
    large = write(tmp_path / "large.obj", POSITIONS + "f 1 2 3\n" * 20000)
    gltf = Gltf()
    gltf.add({**quad(), "indices": [0, 1, 2] * 20000})
    gltf.json["extras"] = "KHR_draco_mesh_compression"
    scenes = large, gltf.save(tmp_path / "packed.glb"), small
    said = farm.run("submit", *scenes, *VIEW, prefix=("prlimit", "--fsize=100000"), status=None).stderr
    for scene in scenes[:2]:
        assert f"{scene}: Sheaf's importer stopped while reading it" in said
    assert [job["frames"] for job in farm.status()["jobs"]] == [1]


def test_a_gltf_that_is_read_in_a_child_loses_nothing(sheaf, tmp_path):
    scene = Gltf()
    scene.add(quad(), scene.material(baseColorTexture=scene.texture(picture(QUARTERS))))
    scene.light("point", 5435.14, translation=(0, 0, 2))
    scene.json["asset"]["generator"] = "Khronos glTF Blender I/O v4.2.57"
    path = scene.save(tmp_path / "scene.gltf")
    document = json.loads(path.read_text())
    document["scenes"] = [{"name": "empty"}, {**document["scenes"][0], "name": "lit"}]
    results = []
    for extras in "", "KHR_draco_mesh_compression":
        path.write_text(json.dumps({**document, "extras": extras}))
        results.append((sheaf.json("info", path, "--scene", "lit"),
                        look(sheaf, path, "--scene", "lit").tolist()))
    assert results[0] == results[1] and results[0][0]["triangles"] == 2


def clear_texture(scene):
    return {"baseColorTexture": scene.texture([[(9, 9, 9, 0), (9, 9, 9, 100)]]), "alphaMode": "MASK"}


INVISIBLE = {
    'material "veil" is wholly transparent':
        lambda scene: scene.add(quad(), scene.material(alpha=0, alphaMode="BLEND", name="veil")),
    "the alpha of its vertex colours":
        lambda scene: scene.add({**quad(), "COLOR_0": np.zeros((4, 4))}, scene.material(alphaMode="BLEND")),
    "its texture's alpha": lambda scene: scene.add(quad(), scene.material(**clear_texture(scene))),
    "scaled to nothing": lambda scene: scene.add(quad(), scale=(0, 0, 0)),
    "no area": lambda scene: scene.add({**quad(), "indices": [0, 1, 1]}),
    "behind the scene's camera": lambda scene: scene.add(quad(), translation=(0, 0, 9)),
    "turned away": lambda scene: scene.add({**quad(), "indices": [2, 1, 0]}),
}


def warnings_of(sheaf, folder, *builds):
    scene = Gltf()
    scene.camera(eye=(0, 0, 5), target=(0, 0, 0))
    for build in builds:
        build(scene)
    return sheaf.json("info", scene.save(folder / "scene.glb"))["warnings"]


@pytest.mark.parametrize("cause", INVISIBLE)
def test_an_invisible_model_says_why(sheaf, tmp_path, cause):
    [warning] = warnings_of(sheaf, tmp_path, INVISIBLE[cause])
    assert warning.startswith("the model is invisible: ") and cause in warning


@pytest.mark.parametrize("build", [
    lambda scene: scene.add(quad(), scale=(-1, 1, 1)),
    lambda scene: scene.add(quad(), scene.material(**clear_texture(scene), alphaCutoff=0.3)),
    lambda scene: scene.add({**quad(), "indices": [2, 1, 0]}, scene.material(alpha=0, doubleSided=True)),
])
def test_one_thing_that_shows_is_enough(sheaf, tmp_path, build):
    assert warnings_of(sheaf, tmp_path, *INVISIBLE.values(), build) == []


def test_an_obj_that_is_dissolved_says_so(sheaf, tmp_path):
    assert sheaf.json("info", painted_square(tmp_path, "d 0"))["warnings"] == [
        'the model is invisible: material "paint" is wholly transparent']
