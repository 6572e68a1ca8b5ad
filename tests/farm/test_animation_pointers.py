"""KHR_animation_pointer, and the tracks of Sheaf's format that it becomes."""

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, Chart, assert_shows
from support.farm import assert_same_pixels
from support.gltf import Gltf, quad
from support.scene_format import nodes
from test_scene_animation import SMALL, render_frames
from test_scene_errors import assert_refused
from test_scene_format import card, saved

# A case has a value for each of these frames, of keys at 0 s and 1 s.
FRAMES = ("--fps", 4, "--frames", "0,1,2,4")
chart = Chart()


def point(scene, pointer, values, interpolation="LINEAR", times=(0, 1)):
    """Adds a channel to the scene's one animation."""
    scene.animate(0, "pointer", times, values, interpolation)
    added = scene.json["animations"].pop()
    animation, = scene.json["animations"] = scene.json["animations"] or [{"samplers": [], "channels": []}]
    animation["channels"].append({"sampler": len(animation["samplers"]), "target": {
        "path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}})
    animation["samplers"] += added["samplers"]


def wear(scene, material):
    scene.add(quad(), material)
    return f"/materials/{material}"


@chart.case([RED, (0.75, 0, 0.25), (0.5, 0, 0.5), BLUE])
def base_colour(scene):
    point(scene, f"{wear(scene, scene.unlit())}/pbrMetallicRoughness/baseColorFactor", [(*RED, 1),
                                                                                        (*BLUE, 1)])


@chart.case([0, 0.25, 1, 4])
def a_colour_times_a_strength(scene):
    material = wear(scene, scene.matte(0))
    point(scene, f"{material}/emissiveFactor", [(0, 0, 0), (1, 1, 1)])
    point(scene, f"{material}/extensions/KHR_materials_emissive_strength/emissiveStrength", [0, 4])


@chart.case([0, 0.15625, 0.5, 1])
def cubic_keys(scene):
    point(scene, f"{wear(scene, scene.matte(0))}/emissiveFactor", [(0, 0, 0)] * 4 + [(1, 1, 1), (0, 0, 0)],
          "CUBICSPLINE")


@chart.case([RED, RED, GREEN, BLUE])
def a_texture_that_steps(scene):
    texture = scene.texture([np.eye(3) * 255], transform={"scale": [1 / 3, 1]})
    point(scene, f"{wear(scene, scene.unlit(baseColorTexture=texture))}/pbrMetallicRoughness/baseColorTexture"
          "/extensions/KHR_texture_transform/offset", [(0, 0), (1 / 3, 0), (2 / 3, 0)], "STEP", (0, 0.5, 1))


@chart.case([1, 0.875, 0.75, 0.5])
def a_node(scene):
    point(scene, f"/nodes/{scene.add(quad(), scene.unlit())}/translation", [(0, 0, 0), (0, 1, 0)])


@chart.case([0, 0, 1, 0])
def the_visibility_of_a_parent(scene):
    parent = scene.node(extensions={"KHR_node_visibility": {"visible": False}})
    scene.add(quad(), scene.unlit(), parent=parent)
    point(scene, f"/nodes/{parent}/extensions/KHR_node_visibility/visible", np.uint8([0, 1, 0]), "STEP",
          (0, 0.5, 1))


def test_materials_and_nodes(sheaf):
    options = *chart.options(), "--samples", 16, "--env", "0,0,0"
    frames = render_frames(sheaf, chart.scene(), *options, *FRAMES)
    for name, (_, values, _) in chart.cases.items():
        for number, expected in zip(sorted(frames), values, strict=True):
            assert_shows(chart.cell(frames[number], name), expected, atol=0.005)
    assert_same_pixels(render_frames(sheaf, chart.scene(), *options, "--fps", 4, "--frames", 2)[2], frames[2])


def test_lights_and_cameras(sheaf):
    """The camera draws back to twice the height, the sun dims, and a second one goes out."""
    scene = Gltf()
    scene.add(quad(), scene.matte())
    scene.camera(half_height=1)
    scene.light("directional", 1, RED)
    second = scene.light("directional", np.pi, BLUE)
    point(scene, "/cameras/0/orthographic/ymag", [1, 2])
    point(scene, "/extensions/KHR_lights_punctual/lights/0/intensity", [np.pi, np.pi / 2])
    point(scene, f"/nodes/{second}/extensions/KHR_node_visibility/visible", np.uint8([1, 0]), "STEP")
    frames = render_frames(sheaf, scene, *SMALL, "--fps", 1, "--frames", "all")
    assert_shows(frames[0], (1, 0, 1), atol=0.03)
    assert_shows(frames[1], (0.125, 0, 0))


@pytest.mark.parametrize("excess", [4 * np.pi, 1])
def test_the_keys_of_blenders_point_lamps_agree_with_the_lamp(sheaf, excess):
    """Its exporter leaves them 4 pi times too bright, unless that has been mended."""
    scene = Gltf()
    scene.json["asset"]["generator"] = "Khronos glTF Blender I/O v5.2.41"
    scene.add(quad(), scene.matte())
    scene.camera(half_height=0.01)
    scene.light("point", np.pi, translation=(0, 0, 1))
    point(scene, "/extensions/KHR_lights_punctual/lights/0/intensity", [excess * np.pi, excess * np.pi / 2])
    assert_shows(render_frames(sheaf, scene, *SMALL, "--light-scale", 1, "--fps", 1, "--frames", 1)[1], 0.5)


def test_a_pointer_that_leads_elsewhere_is_warned_of(sheaf, tmp_path):
    scene = Gltf()
    wear(scene, scene.unlit())
    point(scene, "/extensions/VENDOR_audio/emitters/0/gain", [0, 1])
    warning, = sheaf.json("info", scene.save(tmp_path / "model.glb"))["warnings"]
    assert "/extensions/VENDOR_audio/emitters/0/gain" in warning


@pytest.mark.parametrize("fields, words", [
    (dict(field="roughness"), "just one of"),
    (dict(material=0, field="name"), "no track can drive"),
    (dict(material=0, field="emission", element=3), "number 3"),
    (dict(material=0, field="transform"), "texture: 0 is out of range"),
    (dict(material=0, field="roughness"), "key 1 is 2"),
])
def test_a_bad_value_track_is_refused(sheaf, tmp_path, fields, words):
    track = nodes.ValueTrack(times=[0, 1], values=[0, 2], **fields)
    scene = card(materials=[nodes.Material()], animations=[nodes.Animation(value_tracks=[track])])
    assert_refused(sheaf, saved(tmp_path, scene), "value_tracks[0]", words)
