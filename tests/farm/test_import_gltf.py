"""glTF as exporters and optimisers write it: small faults, newer extensions, several scenes, points and
lines."""

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, WHITE, Chart
from support.gltf import Gltf, quad
from support.kernels import run_program
from test_scene_errors import assert_refused, edited, textured

chart = Chart()


def red_matte(scene, **changes):
    scene.add({**quad(), **changes}, scene.matte(RED))


@chart.case(RED, atol=0.02)
def normals_that_are_no_numbers(scene):
    red_matte(scene, NORMAL=[(np.nan, 0, 1), (0, 0, 1), (0, np.inf, 1), (0, 0, 1)])


@chart.case(RED)
def a_uv_that_is_no_number(scene):
    scene.add({**quad(), "TEXCOORD_0": [(np.nan, 0)] + [(0.5, 0.5)] * 3},
              scene.unlit(baseColorTexture=scene.texture([[(255, 0, 0)]])))


@chart.case(RED, atol=0.02)
def more_normals_than_positions(scene):
    red_matte(scene, NORMAL=[(0, 0, 1)] * 4 + [(1, 0, 0)] * 2)


@chart.case(RED, atol=0.02)
def more_normals_than_their_view_holds(scene):
    normals = scene.accessor(np.float32([(0, 0, 1)] * 4))
    scene.json["accessors"][normals]["count"] = 12
    red_matte(scene, NORMAL=normals)


@chart.case(RED, atol=0.02)
def more_positions_than_normals(scene):
    red_matte(scene, POSITION=[*quad()["POSITION"], (0, 0, 0)])


@chart.case(GREEN)
def a_zero_in_a_name(scene):
    scene.add(quad(), scene.unlit(GREEN, name="paint\0"), name="\0square")


@chart.case((0.2, 0.4, 0.6))
def meshopt_of_version_1_with_its_colour_filter(scene):
    """No element differs from the one in the stream's tail, which is in YCoCg."""
    stream = b"\xa1\xaa" + bytes(19) + bytes([102, 256 - 51, 0, 255]) + b"\0"
    colours = scene.accessor(np.zeros((4, 4), np.uint8), normalized=True)
    plain, compressed = scene.json["bufferViews"][-1], scene.json["bufferViews"][scene.view(stream)]
    plain["extensions"] = {"KHR_meshopt_compression": {
        **compressed, "mode": "ATTRIBUTES", "filter": "COLOR", "count": 4, "byteStride": 4}}
    scene.json["extensionsRequired"] = ["KHR_meshopt_compression"]
    scene.add({**quad(), "COLOR_0": colours}, scene.unlit())


def test_small_faults_and_new_extensions(sheaf, tmp_path):
    pixels = sheaf.render(chart.scene().save(tmp_path / "chart.glb"), *chart.options(), "--samples", 16,
                          "--env", "1,1,1")
    for name in chart.cases:
        chart.check(pixels, name)


def test_only_an_image_that_is_worn_can_be_missed(sheaf, tmp_path):
    scene = textured()
    scene.add(quad(), scene.glowing(emissiveTexture=scene.texture([[(0, 0, 0)]])))
    scene.unlit(baseColorTexture=scene.texture([[(0, 0, 0)]]))
    path = edited(scene.save(tmp_path / "model.gltf"), "images.2.uri", "unworn.png")
    assert sheaf.json("info", path)["images"] == 2
    for name in "model-0.png", "model-1.png":
        (tmp_path / name).unlink()
    assert_refused(sheaf, path, "images[0].uri: model-0.png", "images[1].uri: model-1.png", "textures/")
    found = sheaf.json("info", path, "--allow-missing")
    assert found["images"] == 0 and len(found["warnings"]) == 2


def test_a_file_may_need_a_later_version(sheaf, tmp_path):
    path = edited(textured().save(tmp_path / "model.gltf"), "asset", {"version": "2.1", "minVersion": "2.0"})
    assert sheaf.json("info", path)["triangles"] == 2
    assert_refused(sheaf, edited(path, "asset.minVersion", "2.1"), "asset.minVersion", "needs glTF 2.1")


def test_choosing_a_scene(sheaf, tmp_path):
    scene = Gltf()
    scene.json["scenes"] = [{"nodes": [scene.add(quad(size))], "name": name}
                            for size, name in ((2, "small"), (6, None), (10, "large"))]
    path = scene.save(tmp_path / "model.glb")
    for choice, name, reach in ("large", "large", 5), (1, "1", 3), (0, "small", 1):
        found = sheaf.json("info", path, "--scene", choice)
        assert (found["scene"], found["bounds"]["upper"][0], found["warnings"]) == (name, reach, [])
    assert found["scenes"] == ["small", "1", "large"]
    assert 'no scene "3"; the file has 0 "small"' in sheaf.run("info", path, "--scene", 3, status=2).stderr


def drawn_on_host(sheaf, shape, mode):
    """What lies about the square from (-1, -1) to (1, 1), in red, in 5 by 5 pixels."""
    scene = Gltf()
    scene.node(mesh=scene.mesh(shape, scene.material((0.5, 0, 0), emission=(0.5, 0, 0)), mode=mode))
    scene.camera(half_height=1.25)
    told = run_program(sheaf, "kernels/render_host", scene.save(sheaf.folder / "strands.glb"), "--size",
                       "5x5", "--samples", 2048, "--filter", "box", "--env", "0,0,0").stdout
    return np.frombuffer(told, np.float32)[3:].reshape(5, 5, -1)[..., 0]


@pytest.mark.parametrize("mode, indices, sides", [
    (1, None, "bottom top"), (1, [1, 2, 2, 2, 2, 3], "right top"), (2, None, "bottom right top left"),
    (3, None, "bottom right top")])
def test_lines_are_thin_unlit_tubes(sheaf, mode, indices, sides):
    pixels = drawn_on_host(sheaf,
                           {"POSITION": quad()["POSITION"], **({"indices": indices} if indices else {})},
                           mode)
    share = 2 * 0.002 * 8 ** 0.5 / 0.5  # of a pixel's width
    for side, strip in dict(bottom=pixels[4], right=pixels[:, 4], top=pixels[0], left=pixels[:, 0]).items():
        assert strip[1:4].mean() == pytest.approx(share * (side in sides), rel=0.15)
    assert not pixels[1:4, 1:4].any()


def test_points_are_spheres_of_their_colours(sheaf):
    pixels = drawn_on_host(sheaf, {"POSITION": quad()["POSITION"], "COLOR_0": [RED, WHITE, BLUE, RED],
                                   "indices": [0, 1, 2]}, 0)
    expected = np.zeros((5, 5))
    expected[4, [0, 4]] = np.pi * (0.05 * 8 ** 0.5 / 0.5) ** 2
    assert pixels == pytest.approx(expected, abs=0.01)
