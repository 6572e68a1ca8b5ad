"""Collada, as SketchUp, Blender, Mixamo and the tools behind ROS packages write it."""

import subprocess
import sys

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, WHITE, assert_shows, linear
from support.collada import (SQUARE, UVS, channel, colour, document, faces, geometry, instance, link,
                             material, morph, skin, source, words)
from support.farm import ROOT, read_image
from support.gltf import png
from support.models import look, write
from test_scene_errors import assert_refused

GLOW = material("white", colour("emission", 1, 1, 1))
# Each 0.5 that it rises covers a quarter more.
CURTAIN = [(-1, -5, 0), (1, -5, 0), (1, -0.5, 0), (-1, -0.5, 0)]
QUARTERS = [[RED, GREEN], [BLUE, WHITE]]


def rendered(sheaf, cases, *options, frames=(0,), tool="", asset=""):
    """Each case has its libraries and its node's content. Gives its cell of each frame."""
    nodes = "".join(f"<node><translate>{4 * number} 0 0</translate>{content}</node>"
                    for number, (_, content, *_) in enumerate(cases.values()))
    path = sheaf.folder / "chart.dae"
    path.write_text(document(GLOW + "".join(case[0] for case in cases.values()), nodes, tool, asset))
    middle = 2 * len(cases) - 1
    sheaf.run("render", path, "--eye", f"{middle},0,1000", "--target", f"{middle},0,0", "--fov",
              2 * np.degrees(1e-3), "--size", f"{16 * len(cases)}x8", "--filter", "box", "--samples", 64,
              "--env", "0,0,0", "--frames", ",".join(map(str,
                                                         frames)), *options, "-o", sheaf.folder / "#.exr")
    pictures = [read_image(sheaf.folder / f"{frame}.exr") for frame in frames]
    return {
        name: [each[:, 16 * number:16 * number + 8] for each in pictures]
        for number, name in enumerate(cases)}


def shape(name, expected, primitives=None, points=SQUARE, steps=""):
    return geometry(name, primitives, points), f"<node>{steps}{instance(name, m='white')}</node>", expected


def painted(name, expected, body, parameters="", binds=""):
    """Its second set of UVs is upright, and its first upside down."""
    inputs = link("TEXCOORD", f"{name}-0") + link("TEXCOORD", f"{name}-1", number=1)
    sources = source(f"{name}-0", UVS[::-1]) + source(f"{name}-1", UVS)
    return (geometry(name, faces(name, inputs=inputs), sources=sources) +
            material(name, body, parameters=parameters), instance(name, m=name, binds=binds), expected)


def transparent(mode, rgba, factor):
    return (f'{colour("emission", 1, 1, 1, 1)}<transparent opaque="{mode}"><color>{words(rgba)}</color>'
            f"</transparent><transparency><float>{factor}</float></transparency>")


STILLS = {
    "strip": shape("a", 1, faces("a", "<p>0 1 3 2</p>", "tristrips")),
    "fan": shape("b", 1, faces("b", kind="trifans")),
    "concave": shape("c", [[1, 0], [1, 1]], faces("c", "<vcount>6</vcount><p>2 4 5 3 0 1</p>", "polylist"),
                     [(-1, -1, 0), (1, -1, 0), (1, 0, 0), (-1, 1, 0), (0, 0, 0), (0, 1, 0)]),
    "hole": shape("d", [[1] * 4, [1, 0, 0, 1], [1, 0, 0, 1], [1] * 4],
                  faces("d", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>"), [*SQUARE, *np.divide(SQUARE, 2)]),
    "steps in order": shape(
        "e", [[1, 0], [0, 0]], steps="<rotate>0 0 1 90</rotate><translate>.5 .5 0</translate>"
        "<scale>.5 .5 1</scale>"),
    "matrix": shape("f", [[0, 1], [0, 1]], steps="<matrix>0,5 0 0 0,5 0 1 0 0 0 0 1 0 0 0 0 1</matrix>"),
    "sampler and bound set": painted(
        "g", QUARTERS, '<emission><texture texture="sampler" texcoord="map"/></emission>',
        '<newparam sid="surface"><surface><init_from>picture</init_from></surface></newparam>'
        '<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>'
        '<image id="picture"><init_from>file:///C:/My%20models/four%20colours.png</init_from></image>',
        '<bind_vertex_input semantic="map" input_set="1"/>'),
    "image named directly": painted("h", QUARTERS[::-1], '<emission><texture texture="picture"/></emission>'),
    "alpha": painted("i", 0.25, transparent("A_ONE", (0, 0, 0, 0.5), 0.5)),
    "inverse colour": painted("j", 0.75, transparent("RGB_ZERO", (0.5, 0.5, 0.5, 1), 0.5)),
    "none meant as opaque": painted("k", 1, transparent("A_ONE", (1, 1, 1, 1), 0)),
    "vertex colours": (geometry("l", faces("l", inputs=link("COLOR", "l-c")),
                                sources=source("l-c", [
                                    (1, 0.2, 0)] * 4)), instance("l", m="white"), (1, linear(51), 0)),
    "faces with no symbol": (geometry("n", faces("n", material="")), instance("n", skin="red"), RED),
    "instanced node": (material("red", colour("emission", *RED)) +
                       f'<library_nodes><node id="part">{instance("a", m="red")}</node></library_nodes>',
                       '<instance_node url="#part"/>', RED), }


def test_faces_nodes_and_materials(sheaf):
    (sheaf.folder / "four colours.png").write_bytes(png(np.kron(QUARTERS, np.full((64, 64, 1), 255))))
    for name, (cell,) in rendered(sheaf, STILLS).items():
        print(name)
        assert_shows(cell, STILLS[name][2], atol=0.03)


def test_alpha_that_is_all_zero_is_padding(sheaf, tmp_path):
    (tmp_path / "a.png").write_bytes(png([[(255, 0, 0, 0)]]))
    libraries, node, _ = painted("a", RED, '<emission><texture texture="picture"/></emission>',
                                 '<image id="picture"><init_from>a.png</init_from></image>')
    (tmp_path / "model.dae").write_text(document(libraries, f"<node>{node}</node>"))
    assert_shows(look(sheaf, tmp_path / "model.dae"), RED, atol=0.03)


def test_sketchup_has_screen_colours_and_a_face_for_each_side(sheaf):
    both = geometry("wall", faces("wall", "<p>0 2 1 0 3 2</p>", "triangles", "back") +
                    faces("wall", "<p>0 1 2 0 2 3</p>", "triangles") + faces("wall", "<p>0 1</p>", "lines"))
    wall = instance("wall", m="front", back="white")
    cells = rendered(
        sheaf, {
            "front": (both + material("front", colour("emission", 1, 0.2, 0, 1)), wall),
            "back": ("", f"<node><rotate>0 1 0 180</rotate>{wall}</node>")}, tool="SketchUp 21.1")
    assert_shows(cells["front"][0], (1, linear(51), 0), atol=0.01)
    assert_shows(cells["back"][0], 1, atol=0.01)


def lifted(height):
    return [1, 0, 0, 0, 0, 1, 0, height, 0, 0, 1, 0, 0, 0, 0, 1]


def curtain(name, step, *keys, member="", **more):
    return (channel(f"{name}-keys", f"{name}/step{member}", [0, 1], *keys, **more),
            f'<node id="{name}">{step}{instance("curtain", m="white")}</node>')


RISE = '<translate sid="step">0 0 0</translate>'
# The share of its cell that each covers at 0, 0.25 and 1 s.
MOVING = {
    "matrix": (*curtain("a", f'<matrix sid="step">{words(lifted(0))}</matrix>',
                        [lifted(0), lifted(1)]), [0.25, 0.375, 0.75]),
    "step": (*curtain("b", RISE, [0, 1], "STEP", member=".Y"), [0.25, 0.25, 0.75]),
    "bezier": (*curtain("c", RISE, [0, 1], "BEZIER", member="(1)", OUT_TANGENT=[
        (1 / 3, 0), (2, 1)], IN_TANGENT=[(-1, 0), (2 / 3, 1)]), [0.25, 0.25 + 0.15625 / 2, 0.75]),
    "whole turn": (*curtain("d", '<rotate sid="step">1 0 0 0</rotate>', [0, 360], member=".ANGLE"),
                   [0.25, 0, 0.25]),
    "morph": (geometry("raised", points=np.add(CURTAIN, (0, 1, 0))) + morph("e", "curtain", ["raised"], [0]) +
              channel("e-keys", "e-w(0)", [0, 1], [0, 1]), instance("e", "controller",
                                                                    m="white"), [0.25, 0.375, 0.75]),
    "skin of five weights": (
        skin("f", "curtain", ["hip", "arm"], [lifted(0), lifted(-3)], [5] * 4, [0, 0] * 3 + [1, 1] * 2 +
             ([0, 0] * 3 + [1, 1] * 2) * 3, [1 / 6, 0.25]) + channel("f-keys", "Arm/step.Y", [0, 1], [3, 5]),
        '<node id="Hip" sid="hip"><node id="Arm" sid="arm">'
        '<translate sid="step">0 3 0</translate></node></node>' +
        instance("f", "controller", "<skeleton>#Hip</skeleton>", m="white"), [0.25, 0.375, 0.75]), }


def test_animation(sheaf):
    cases = {**MOVING, "still": (geometry("curtain", points=CURTAIN), "", [0] * 3)}
    for name, cells in rendered(sheaf, cases, "--fps", 4, frames=(0, 1, 4)).items():
        assert [cell[..., 0].mean() for cell in cells] == pytest.approx(cases[name][2], abs=0.01), name


def test_units_axes_cameras_and_lights(sheaf, tmp_path):
    """A square of 100 inches on the ground, which fills the camera's view, under Blender's sun."""
    optics = ('<library_cameras><camera id="eye"><optics><technique_common><perspective><xfov>90</xfov>'
              "<aspect_ratio>2</aspect_ratio></perspective></technique_common></optics></camera>"
              '</library_cameras><library_lights><light id="sun"><technique_common><directional>'
              "<color>3.1416 0 0</color></directional></technique_common></light></library_lights>")
    nodes = (f'<node>{instance("a", m="grey")}</node><node name="View"><translate>0 0 100</translate>'
             '<instance_camera url="#eye"/><instance_light url="#sun"/></node>')
    grey = material("grey", colour("diffuse", 0.5, 0.5, 0.5, 1) + colour("specular", 0, 0, 0, 1), "phong")
    path = tmp_path / "model.DAE"
    text = document(geometry("a", points=np.multiply(SQUARE, 50)) + grey + optics, nodes, "Blender 4.5.0",
                    '<unit meter="0.0254"/><up_axis>Z_UP</up_axis>')
    path.write_bytes(f"\n{text}".replace("\n", "\r\n\t").encode("utf-8-sig"))
    assert sheaf.json("info", path)["bounds"]["upper"] == pytest.approx([1.27, 0, 1.27])
    pixels = sheaf.render(path, "--size", "8x4", "--filter", "box", "--samples", 4)
    assert_shows(pixels, [[0, (0.5, 0, 0), (0.5, 0, 0), 0]], atol=0.01)


def test_blender_binds_a_skin_within_its_armature(sheaf, tmp_path):
    rig = skin("s", "a", ["bone"], [lifted(-3)], [1] * 4, [0, 0] * 4, [1])
    skinned = instance("s", "controller")
    nodes = f'<node><translate>0 3 0</translate><node sid="bone"/><node>{skinned}</node></node>'
    for tool, top in ("Blender 4.5.0", 4), ("FBX COLLADA exporter", 1):
        (tmp_path / "model.dae").write_text(document(geometry("a") + rig, nodes, tool))
        assert sheaf.json("info", tmp_path / "model.dae")["bounds"]["upper"][1] == pytest.approx(top)


ONE = f"<node>{instance('a')}</node>"
DOUBLING = "".join(f'<node id="n{n}">' + f'<instance_node url="#n{n + 1}"/>' * 2 + "</node>"
                   for n in range(40))


@pytest.mark.parametrize("text, cause", [
    (document(geometry("a"), ONE)[:-20], "line 8: not valid XML: it is cut off"),
    (document("", '<node name="é"/>').encode("latin-1"), "line 4: it is not UTF-8"),
    (document(geometry("a", faces("a", "<p>0 1 4</p>")), ONE), "line 5: <polygons>: index 4 of POSITION"),
    (document(geometry("a", points=[("0;5", 0, 0)]), ONE), 'line 4: <float_array>: "0;5" is not a number'),
    (document(geometry("a"), '<node><instance_geometry url="b.dae#a"/></node>'), "in another file"),
    (document("", '<node id="a"><instance_node url="#a"/></node>'), "within itself"),
    (document("", DOUBLING + '<node id="n40"/>'), "which is the limit"),
    ('<!DOCTYPE a [<!ENTITY b SYSTEM "secret.txt">]><COLLADA>&b;</COLLADA>', "declares an entity"),
], ids=range(8))
def test_a_bad_file_is_refused_by_its_line(sheaf, tmp_path, text, cause):
    assert_refused(sheaf, write(tmp_path / "model.dae", text), cause)


def test_seeded_meshes_come_back_and_changed_files_are_read_or_refused():
    subprocess.run([sys.executable, ROOT / "tests/fuzz/collada.py", "--rounds", "150"], check=True)
