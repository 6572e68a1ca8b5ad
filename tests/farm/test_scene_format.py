"""Sheaf's own format: what Python writes renders, what is wrong is refused, and little is sent twice."""

import dataclasses
import hashlib
import re
import subprocess
import sys

import numpy as np
import pytest

from support.farm import assert_same_pixels
from support.gltf import Gltf, png, quad, sphere
from support.scene_format import PYTHON, needed_assets, nodes, read_index
from support.workload import QUICK, save_scene

TEXELS = [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]]


def part(shape, **fields):
    return nodes.Part(**{"positions": shape["POSITION"], "normals": shape["NORMAL"],
                         "uv0": shape["TEXCOORD_0"], "triangles": shape["indices"], **fields})


def card(**lists):
    """A scene of one quad, in which keywords replace whole lists."""
    return nodes.Scene(**{"meshes": [nodes.Mesh(parts=[part(quad())])], "objects": [nodes.Object(mesh=0)],
                          **lists})


def with_part(**fields):
    return card(meshes=[nodes.Mesh(name="Card", parts=[part(quad(), **fields)])])


def saved(folder, scene):
    nodes.save(folder / "model.sheaf", scene)
    return folder / "model.sheaf"


def refusal(sheaf, path):
    said = sheaf.run("info", path, status=2).stderr
    assert path.name in said
    return said


def test_the_python_classes_and_the_reference_are_those_of_the_table():
    subprocess.run([sys.executable, PYTHON / "generate.py", "--check"], check=True)


def test_stored_numbers_keep_their_meaning():
    """Farms hold scenes, so the table may only grow at its ends. These are the counts of version 1."""
    counts = [17, 23, 7, 3, 16, 2, 8, 33, 7, 7, 2, 21, 16, 2, 2, 5, 1, 2, 3, 8, 4, 4, 4, 2, 4, 6, 1, 2, 3, 7]
    choices = {"alpha_mode": 3, "input": 18, "wrap_u": 3, "wrap_v": 3, "panorama": 6, "fit": 4, "kind": 8,
               "property": 4, "interpolation": 3, "domain": 6, "shape": 4}
    lines = []
    for name, count in zip(nodes.nodes.__all__, counts):
        for key, field in list(getattr(nodes, name).FIELDS.items())[:count]:
            form = {what: np.asarray(value).tolist() for what, value in vars(field).items()}
            if "words" in form:
                form["words"] = form["words"][:choices[key]]
            lines.append(f"{name} {key} {type(field).__name__} {' '.join(map(str, form.values()))}")
    assert hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16] == "7c454e7a7a9d9972"


def test_a_scene_from_python_has_the_pixels_of_the_same_gltf(sheaf, tmp_path):
    gltf = Gltf()
    gltf.add(quad(3), gltf.material(0.9, baseColorTexture=gltf.texture(TEXELS)))
    ball = gltf.add(sphere(0.5, 8), gltf.material((0.9, 0.6, 0.2), metallic=1, roughness=0.3), name="Ball")
    gltf.animate(ball, "translation", [0, 1], [(-1, 0, 1), (1, 0, 1)])
    gltf.light("point", 40, translation=(1, 1, 3))
    camera = gltf.camera(half_height=2)

    texture = nodes.Texture(image=0, nearest=True)
    track = nodes.Track(object=1, times=[0, 1], values=[(-1, 0, 1), (1, 0, 1)])
    scene = nodes.Scene(
        images=[nodes.Image(file=png(TEXELS))],
        materials=[nodes.Material(base_colour=(0.9, 0.9, 0.9, 1), metallic=0, textures=[texture]),
                   nodes.Material(base_colour=(0.9, 0.6, 0.2, 1), roughness=0.3)],
        meshes=[nodes.Mesh(parts=[part(quad(3), material=0)]),
                nodes.Mesh(parts=[part(sphere(0.5, 8), material=1)])],
        objects=[nodes.Object(mesh=0), nodes.Object(name="Ball", mesh=1),
                 nodes.Object(lamp=0, translation=(1, 1, 3)),
                 nodes.Object(matrix=np.reshape(gltf.json["nodes"][camera]["matrix"], (4, 4)).T[:3])],
        lamps=[nodes.Lamp(intensity=(40, 40, 40))],
        cameras=[nodes.Camera(object=3, orthographic=True, half_height=2, aspect=1, near_clip=1e-3)],
        animations=[nodes.Animation(tracks=[track])])
    paths = gltf.save(tmp_path / "model.glb"), saved(tmp_path, scene)
    expected, found = (sheaf.render(path, *QUICK, "--frames", 18) for path in paths)
    assert expected[..., :3].std() > 0.05
    assert_same_pixels(found, expected)
    expected, found = ({**sheaf.json("info", path), "bytes": 0} for path in paths)
    assert found == expected


def test_the_examples_in_the_document_run(sheaf, tmp_path):
    document = (PYTHON.parent / "docs/scene-format.md").read_text()
    (tmp_path / "picture.png").write_bytes(png(TEXELS))
    for example in re.findall(r"```python\n(.*?)```", document, re.S):
        subprocess.run([sys.executable, "-B", "-c", example], cwd=tmp_path, env={"PYTHONPATH": PYTHON},
                       check=True)
    assert sheaf.json("info", tmp_path / "slide.sheaf")["snapshots"]["count"] == 24
    assert [camera["name"] for camera in sheaf.json("info", tmp_path / "card.sheaf")["cameras"]] == ["Front"]


def test_instances_keep_their_places_in_doubles(sheaf, tmp_path):
    matrices = np.tile(np.eye(3, 4), (10000, 1, 1))
    matrices[:, 0, 3] = 1e12 + np.arange(10000) / 8
    scene = card(objects=[nodes.Object(mesh=0, instances=[nodes.Instances(matrices=matrices)])])
    found = sheaf.json("info", saved(tmp_path, scene))
    assert found["instances"] == 10000
    assert found["bounds"]["upper"][0] == pytest.approx(1e12 + 9999 / 8 + 1, rel=0, abs=0.01)


IMAGE = png(TEXELS)


@pytest.mark.parametrize("scene, place", [
    (card(objects=[nodes.Object(mesh=0, instances=[nodes.Instances(ids=[1])])]), "instances[0]: ids"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_cannot_be_rendered_yet_is_refused_by_name(sheaf, tmp_path, scene, place):
    assert f"{place}: this version of Sheaf cannot render that" in refusal(sheaf, saved(tmp_path, scene))


@pytest.mark.parametrize("field", ["hidden_from", "holdout", "shadow_catcher"])
def test_only_an_object_with_shaders_can_hide(sheaf, tmp_path, field):
    scene = card(objects=[nodes.Object(mesh=0, **{field: True})])
    assert f"{field}: it needs materials that have shaders" in refusal(sheaf, saved(tmp_path, scene))


def skinned(joint):
    influences = nodes.Influences(joints=[(joint, 0, 0, 0)] * 4, weights=[(1, 0, 0, 0)] * 4)
    return dataclasses.replace(with_part(influences=[influences]), skins=[nodes.Skin(joints=[0])],
                               objects=[nodes.Object(mesh=0, skin=0)])


def animated(**fields):
    return card(animations=[nodes.Animation(tracks=[nodes.Track(object=0, **fields)])])


@pytest.mark.parametrize("scene, words", [
    (with_part(triangles=[(0, 1, 4)]), 'meshes[0] "Card": parts[0]: triangles: index 4'),
    (with_part(triangles=None), "4 vertices are not whole threes"),
    (with_part(positions=[]), "positions: missing"),
    (with_part(normals=[(0, 0, 1)] * 3), "normals: it has 3 elements where 4 are needed"),
    (with_part(uv0=[(0, np.nan)] * 4), "uv0: element 0 is NaN"),
    (with_part(positions=[(0, 0, 1e30)] * 4), "the limit is 1e+18"),
    (with_part(material=0), "material: index 0 is out of range"),
    (with_part(variant_materials=[0]), "variant_materials: it has 1 elements where 0 are needed"),
    (with_part(targets=[nodes.Target(colours=np.zeros((4, 4)))]), "colours: the part itself has none"),
    (card(materials=[nodes.Material(roughness=2)]), "roughness: 2 is not a number from 0 to 1"),
    (card(images=[nodes.Image(name="wood", file=b"text")]), "wood: "),
    (card(images=[nodes.Image(file=IMAGE)],
          materials=[nodes.Material(textures=[nodes.Texture(image=0, uv_set=4)])]), "uv_set: 4"),
    (card(objects=[nodes.Object(translation=(0, np.inf, 0))]), "objects[0]: translation: inf"),
    (card(objects=[nodes.Object(name="Far", mesh=0, translation=(0, 1e19, 0))]), "Far: at 0 s it reaches"),
    (card(objects=[nodes.Object(parent=1), nodes.Object(parent=0)]), "it is its own ancestor"),
    (card(objects=[nodes.Object(parent=1), nodes.Object(parent=2), nodes.Object(parent=1)]), "cycle"),
    (card(objects=[nodes.Object(parent=n - 1 if n else None) for n in range(4097)]), "objects[4096]: parent"),
    (card(objects=[nodes.Object(mesh=0, weights=[1])]), "weights: it has 1 elements where 0 are needed"),
    (card(objects=[nodes.Object(mesh=0, instances=[nodes.Instances()] * 2)]), "the limit is 1"),
    (card(cameras=[nodes.Camera(object=1, half_height=1)]), "cameras[0]: object: index 1"),
    (skinned(1), "its mesh uses joint 1"),
    (card(skins=[nodes.Skin(joints=[1])]), "skins[0]: joints: index 1"),
    (animated(times=[1, 0], values=[0] * 6), "key 1 is earlier"),
    (animated(times=[0, 1], values=[0] * 5), "values: it has 5 elements where 6 are needed"),
    (animated(property="weights", times=[0], values=[0]), "no morph targets"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_scene_is_refused_by_place(sheaf, tmp_path, scene, words):
    assert words in refusal(sheaf, saved(tmp_path, scene))


@pytest.mark.parametrize("harm, words", [
    (lambda data: b"", "empty"), (lambda data: b"glTF" + data, "not a .sheaf file"),
    (lambda data: data[:-1], "cut off"), (lambda data: data[:8] + b"\2" + data[9:], "version 2"),
    (lambda data: data[:60] + bytes([data[60] ^ 1]) + data[61:], "is damaged"),
    (lambda data: data[:-16] + b"\xff" * 8 + data[-8:], "longer than the file"),
    (lambda data: data[:-60] + b"\xff" * 8 + data[-52:], "outside the file"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_damaged_file_is_refused(sheaf, tmp_path, harm, words):
    path = saved(tmp_path, card())
    path.write_bytes(harm(path.read_bytes()))
    assert words in refusal(sheaf, path)


@pytest.mark.parametrize("scene, words", [
    (with_part(positions=np.zeros((6, 2))), r"Part.positions: shape \(6, 2\)"),
    (with_part(triangles=[(0, 1, -1)]), "Part.triangles: it takes whole numbers"),
    (card(objects=[nodes.Object(rotation=(0, 0, 0))]), "Object.rotation: it takes 4 numbers"),
    (card(lamps=[nodes.Lamp(kind="area")]), "Lamp.kind: 'area' is not one of"),
    (card(objects=[nodes.Lamp()]), "it takes nodes of type Object"),
    (card(objects=(nodes.Object(mesh=0) for _ in range(2))), "Scene.objects: it takes a list .* generator"),
    (card(objects=[nodes.Object(matrix=np.eye(4)[:3].T)]), "Object.matrix: a matrix has 3 rows of 4"),
    (card(materials=[nodes.Material(textures=[nodes.Texture(image=0, transform=np.eye(3, 2))])]),
     r"Texture.transform: .* not shape \(3, 2\)"),
    (with_part(triangles=[]), "Part.triangles: it is empty"),
    (card(images=[nodes.Image(file="a.png")]), "Image.file: it takes bytes"),
], ids=range(10))
def test_python_refuses_what_it_cannot_encode_and_keeps_the_old_file(tmp_path, scene, words):
    before = saved(tmp_path, card()).read_bytes()
    with pytest.raises(ValueError, match=words):
        saved(tmp_path, scene)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_python_writes_what_was_changed_in_place(tmp_path):
    positions, place = np.array(quad()["POSITION"], float), [0, 0, 0]
    parts = [part(quad(), positions=positions)]
    scene = card(name="Card", meshes=[nodes.Mesh(parts=parts)],
                 objects=[nodes.Object(mesh=0, translation=place)])
    changes = [lambda: None, lambda: np.add(positions, 1, out=positions), lambda: place.__setitem__(0, 2),
               lambda: parts.append(part(quad()))]
    afresh = []
    with nodes.SceneFile(tmp_path / "all.sheaf") as file:
        for frame, change in enumerate(changes):
            change()
            file.add(scene, frame)
            afresh.append(read_index(saved(tmp_path, scene))[1][0])
    assert list(read_index(tmp_path / "all.sheaf")[1].values()) == afresh and len(set(afresh)) == len(changes)


def test_a_frame_in_which_one_object_moves_adds_only_a_small_root(sheaf, tmp_path):
    meshes = [nodes.Mesh(parts=[part(sphere(1 + n / 100, 5))]) for n in range(100)]
    still = [nodes.Object(mesh=n % 100, translation=(n, 0, 0)) for n in range(2000)]
    with nodes.SceneFile(tmp_path / "fall.sheaf") as file:
        for frame in range(-1, 9):
            falling = nodes.Object(mesh=0, translation=(0, -frame, 0), moves=True)
            file.add(nodes.Scene(meshes=meshes, objects=[*still, falling]), frame)
    assets, roots = read_index(tmp_path / "fall.sheaf")
    assert list(roots) == list(range(-1, 9)) and len(set(roots.values())) == 10
    shared = needed_assets(assets[roots[0]])
    assert sum(shared.values()) > 300_000
    for root in roots.values():
        assert len(assets[root]) < 500 and needed_assets(assets[root]) == shared
    found = sheaf.json("info", tmp_path / "fall.sheaf")
    assert found["instances"] == 2001 and found["bytes"] == sum(map(len, assets.values()))


def stored(farm):
    return {path.name: path.stat().st_size for path in (farm.directory / "assets").iterdir()}


def test_a_changed_texture_sends_only_that_texture_and_a_root(farm, tmp_path):
    farm.start_coordinator()
    farm.submit(save_scene(tmp_path / "ball.glb", 1, 64), *QUICK)
    before = stored(farm)
    farm.submit(save_scene(tmp_path / "ball.glb", 2, 64), *QUICK)
    root, texture = sorted(size for name, size in stored(farm).items() if name not in before)
    assert root < 1000 and 3 * 64 ** 2 < texture < 3 * 64 ** 2 + 500


def test_many_small_meshes_make_few_assets(farm, tmp_path):
    scene = Gltf()
    for number in range(2000):
        scene.add(sphere(1 + number / 2000, 5), translation=(number, 0, 0))
    farm.start_coordinator()
    path = scene.save(tmp_path / "parts.glb")
    farm.submit(path, *QUICK)
    assert len(stored(farm)) < 20 and sum(stored(farm).values()) < path.stat().st_size


@pytest.mark.parametrize("rings", [20, 120], ids=["small", "large"])
def test_shared_accessors_are_not_sent_for_each_use(sheaf, tmp_path, rings):
    scene = Gltf()
    primitive = scene.primitive(sphere(rings=rings))
    for _ in range(4000 // rings):
        scene.node(mesh=scene.append("meshes", primitives=[primitive]))
    path = scene.save(tmp_path / "copies.glb")
    assert sheaf.json("info", path)["bytes"] < path.stat().st_size + 3 * (256 << 10)


def test_what_the_file_holds_in_little_room_is_sent_in_little(sheaf, tmp_path):
    """Fifty sparse morph targets, which come to 12 MB as plain arrays."""
    scene, shape = Gltf(), sphere(rings=100)
    sparse = {"count": 1, "indices": {"bufferView": scene.view(bytes(4)), "componentType": 5125}}
    targets = [{"POSITION": scene.append(
        "accessors", count=len(shape["POSITION"]), type="VEC3", componentType=5126,
        sparse={**sparse, "values": {"bufferView": scene.view(np.float32([0, n, 0]).tobytes())}})}
        for n in range(50)]
    scene.node(mesh=scene.mesh(shape, targets=targets), weights=[0] * 49 + [1])
    path = scene.save(tmp_path / "face.glb")
    found = sheaf.json("info", path)
    assert found["bytes"] < path.stat().st_size and found["bounds"]["upper"][1] == 50


@pytest.mark.parametrize("line", ["v 0 1e30 0\nvt 0 0", "v 0 1 0\nvt 1e30 0"], ids=["position", "uv"])
def test_an_error_in_an_obj_speaks_of_no_gltf(sheaf, tmp_path, line):
    (tmp_path / "wood.png").write_bytes(IMAGE)
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd wood.png\n")
    (tmp_path / "a.obj").write_text(
        f"mtllib a.mtl\no Door\nv 0 0 0\nv 1 0 0\n{line}\nusemtl m\nf 1/1 2/1 3/1\n")
    said = refusal(sheaf, tmp_path / "a.obj")
    assert 'mesh "Door"' in said
    assert not re.search(r"\[\d+\]|gltf|accessor", said.replace(str(tmp_path), ""), re.I)


def test_a_worker_names_an_objs_damaged_texture_as_the_user_does(sheaf, tmp_path):
    image = bytearray(png([[(x, y, 0) for x in range(32)] for y in range(32)]))
    image[60:80] = bytes(20)
    (tmp_path / "wood.png").write_bytes(image)
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Ke wood.png\n")
    (tmp_path / "a.obj").write_text(
        "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n")
    result = sheaf.run("render", tmp_path / "a.obj", *QUICK, "-o", "a.exr", status=None)
    assert result.returncode and "a.obj: wood.png: " in result.stderr
