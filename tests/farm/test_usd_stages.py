"""USD's files, composition, variants, units, cameras and lights."""

import math
import zipfile

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, WHITE, assert_shows
from support.farm import read_image
from support.gltf import png
from support.graphs import host_render
from support.usd import bound, camera, material, moved, prim, square, stage, texture, write

MODEL = 'metersPerUnit = 1; defaultPrim = "Model"'
GLOWS = "color3f inputs:emissiveColor.connect = <~/Image.outputs:rgb>"


def glowing(file):
    """A model that shows a texture."""
    paint = material(GLOWS, texture(file), root="/Model")
    return stage(prim("Xform", "Model", paint + square(bound(root="/Model"))), MODEL)


def package(path, members):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def dot(colour):
    return png([[np.multiply(colour, 255)]])


def test_composition(sheaf, tmp_path):
    """Of files as Windows leaves them, and of packages within packages, each with a texture of its own."""
    home = tmp_path / "my é scene"
    write(home / "parts/Red.USDA", f"\n{glowing('./maps/dot.png')}".replace("\n", "\r\n").encode("utf-8-sig"))
    write(home / "parts/maps/dot.png", dot(RED))
    inner = package(tmp_path / "inner.usdz", {"a.usda": glowing("0/DOT.png"), "0/dot.png": dot(GREEN)})
    wrapper = stage(prim("", "Model", "", "references = @0/inner.usdz@"), MODEL)
    package(home / "outer.usdz", {"b.usda": wrapper, "0/inner.usdz": inner.read_bytes(), "w.png": dot(WHITE)})
    outside = write(tmp_path / "library/blue.usd", glowing("blue.png"))
    write(tmp_path / "library/blue.png", dot(BLUE))
    write(home / "white.usda", glowing("./outer.usdz[w.png]"))
    arcs = {"A": r"references = @.\parts\red.usda@", "B": "payload = @outer.usdz@",
            "C": "references = @../library/blue.usd@", "D": "payload = @white.usda@"}
    write(home / "layout.usda",
          stage("".join(f'over "{name}" {{ {moved(2 * x - 3)} }}' for x, name in enumerate(arcs))))
    prims = camera(8) + "".join(prim("", name, "", arc) for name, arc in arcs.items())
    path = write(home / "scene.usda", stage(prims, "metersPerUnit = 1; subLayers = [@layout.usda@]"))
    assert_shows(host_render(sheaf, path, "--size", "32x8", "--filter", "box"), [[RED, GREEN, BLUE, WHITE]])
    described = sheaf.json("info", path)
    assert {"path": str(outside), "kind": "cache"} in described["outside_files"]
    assert described["warnings"] == []


def test_units_axes_instances_and_cameras(sheaf, tmp_path):
    prims = f'class Xform "Kind" {{ {prim("Cube", "Box")} }}' + "".join(
        prim("Xform", f"Copy{z}", moved(0, 100, z), "instanceable = true; inherits = </Kind>")
        for z in (0, 300))
    prims += prim("PointInstancer", "Crowd", "rel prototypes = </Copy0>; int[] protoIndices = [0, 0, 0];"
                  "point3f[] positions = [(0, 0, 1), (0, 0, 2), (0, 0, 3)]")
    prims += prim("Camera", "Wide", "float horizontalAperture = 40; float verticalAperture = 20")
    prims += prim("Camera", "Main") + prim("RenderSettings", "Settings", "rel camera = </Main>")
    prims += prim("Xform", "Far", moved(1e6) + prim("Points", "Dot", """
        point3f[] points = [(0, 100, 0)]; float[] widths = [1]
        token[] xformOpOrder = ["!resetXformStack!"]"""))
    described = sheaf.json("info", write(tmp_path / "z.usda", stage(
        prims, 'upAxis = "Z"; renderSettingsPrimPath = "/Settings"')))
    assert described["bounds"]["lower"] == pytest.approx([-0.01, -0.01, -1.01])
    assert described["bounds"]["upper"] == pytest.approx([0.01, 3.01, -0.99])
    assert (described["triangles"], described["instanced_triangles"]) == (12, 60)
    assert [each["name"] for each in described["cameras"]] == ["Main", "Wide"]


def test_variants(sheaf, tmp_path):
    def shape(x):
        return square(bound(root="/Model") + moved(x))

    sets = (f'variantSet "side" = {{ "left" {{ {shape(-1)} }} "right" {{ {shape(1)} }} }}'
            'variantSet "glow" = { ' + "".join(
                f'"{name}" {{ {material(f"color3f inputs:emissiveColor = {colour}", root="/Model")} }}'
                for name, colour in (("red", RED), ("blue", BLUE))) + " }")
    path = write(tmp_path / "lamp.usda", stage(camera(4) + prim("Xform", "Model", sets, """
        variants = { string side = "left"; string glow = "red" }; prepend variantSets = ["side", "glow"]""")))
    sheaf.run("render", path, "--variant", "side=right", "--variant", "blue,right", "--variant", 0,
              "--size", "16x8", "--env", "0,0,0", "--samples", 1, "--filter", "box", "-o", "{variant}.exr")
    for name, expected in ("side=right", [0, RED]), ("blue,right", [0, BLUE]), ("0", [RED, 0]):
        assert_shows(read_image(sheaf.folder / f"{name}.exr"), [expected])
    assert '"glow=blue"' in sheaf.run("render", path, "--variant", "side=up", "-o", "up.png", status=2).stderr


def test_lights(sheaf, tmp_path):
    """Each lights a white floor of its own, 1 m below it, in a stage of centimetres."""
    cases = [("SphereLight", "float inputs:radius = 10; float inputs:intensity = 100", 1),
             ("SphereLight", "float radius = 10; float intensity = 25; float exposure = 1", 0.5),
             ("SphereLight", f"bool inputs:normalize = 1; float inputs:intensity = {4e4 * math.pi}", 1),
             ("DiskLight", "float inputs:radius = 100; float inputs:intensity = 2", 1),
             ("RectLight", "float inputs:width = 20; float inputs:intensity = 1571", 1),
             ("CylinderLight", "float inputs:length = 20; float inputs:intensity = 1571", 1),
             ("SphereLight", "float inputs:intensity = 4e4; float inputs:shaping:cone:angle = 30", 1),
             ("SphereLight", "float inputs:intensity = 4e4; token visibility = \"invisible\"", 0)]
    white = material("color3f inputs:diffuseColor = (1, 1, 1); float inputs:ior = 1", root="")
    cells = [prim("Xform", f"Cell{x}", moved(3000 * x)
                  + square(bound(root=""), 100) + prim(kind, "Light", moved(0, 0, 100) + body))
             for x, (kind, body, _) in enumerate(cases)]
    sun = prim("DistantLight", "Sun",
               f"float inputs:angle = 10; float inputs:intensity = {0.25 / math.sin(math.radians(5)) ** 2}")
    eye = camera(3000 * len(cases), 3000, 1500 * (len(cases) - 1))
    path = write(tmp_path / "lit.usda", stage(white + "".join(cells) + sun + eye, "metersPerUnit = 0.01"))
    pixels = host_render(sheaf, path, "--size", f"{len(cases)}x1", "--samples", 4096, "--filter", "gaussian",
                         "--filter-width", 0.01, "--bounces", 1)
    assert pixels[0, :, 0] == pytest.approx([lit + 0.25 for *_, lit in cases], rel=0.06)


def test_dome_light_and_perspective(sheaf, tmp_path):
    """The middle of its image is at +Z and its left quarter at +X. This camera is shifted to see above."""
    sky = np.kron([[WHITE, RED, GREEN, WHITE], [BLUE] * 4], np.full((32, 32, 1), 255))
    write(tmp_path / "sky.png", png(sky))
    dome = prim("DomeLight", "Sky", "asset inputs:texture:file = @sky.png@; float inputs:intensity = 2")
    eye = prim("Camera", "Eye", """float horizontalAperture = 20; float verticalAperture = 20
        float focalLength = 10; float verticalApertureOffset = 5; float xformOp:rotateY = 180
        uniform token[] xformOpOrder = ["xformOp:rotateY"]""")
    path = write(tmp_path / "sky.usda", stage(dome + eye))
    pixels = host_render(sheaf, path, "--size", "16x16", "--filter", "box", sky=())
    assert_shows(pixels / 2, [[RED, GREEN]] * 3 + [[BLUE, BLUE]], atol=0.05)


def test_a_blinding_dome_is_metered(sheaf, tmp_path):
    dome = prim("DomeLight", "Sky", "float inputs:intensity = 1000")
    path = write(tmp_path / "sky.usda", stage(dome + square()))
    said = sheaf.run("render", path, "--size", "8x8", "--samples", 1, "-o", "sky.png").stderr
    assert "--exposure -11" in said


def test_all_that_is_missing_is_named(sheaf, tmp_path):
    write(tmp_path / "secret.png", dot(RED))
    package(tmp_path / "kit.usdz", {"kit.usda": glowing(tmp_path / "secret.png")})
    path = write(tmp_path / "scene.usda", stage(
        prim("", "A", "", "references = @kit.usdz@") + prim("", "B", "", "payload = @./gone.usd@")
        + prim("Volume", "Fog") + square('color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)]'),
        "subLayers = [@lost.usda@]"))
    said = sheaf.run("info", path, status=2).stderr
    assert ": ./gone.usd, named in scene.usda" in said and "lost.usda" in said
    warnings = "\n".join(sheaf.json("info", path, "--allow-missing")["warnings"])
    for expected in ("gone.usd", "secret.png is missing; it was looked for in the package", "type Volume",
                     "/Mesh: displayColor is left out: it has 2 vertex values where 4 are needed"):
        assert expected in warnings


def test_what_is_lost_is_said(sheaf, tmp_path):
    def displaced(name, inputs):
        output = "token outputs:displacement.connect = <~/Surface.outputs:displacement>;"
        return (material(f"token outputs:displacement; {inputs}", output, name, root="")
                + square(bound(name, root=""), name=f"{name}Mesh"))

    prims = [displaced("Flat", "float inputs:displacement = 0"),
             displaced("Raised", "float inputs:displacement = 1"),
             prim("SphereLight", "Plain"), prim("Camera", "Usual", moved(z=5)),
             prim("SphereLight", "Rim", "uniform bool collection:lightLink:includeRoot = 0;"
                  "rel collection:lightLink:includes = </FlatMesh>"),
             prim("DomeLight", "Sky", "rel collection:shadowLink:excludes = </FlatMesh>"),
             prim("Camera", "Dim", moved(z=5) + "float exposure = -2")]
    path = write(tmp_path / "a.usda", stage("".join(prims)))
    assert sorted(sheaf.json("info", path)["warnings"]) == [
        "/Dim: its exposure does not carry over; see --exposure",
        "/Rim: its light linking does not carry over", "/Sky: its shadow linking does not carry over",
        'material "Raised": its displacement does not carry over']


CLIP = """clips = {{ dictionary default = {{ asset[] assetPaths = [@{}@]; string primPath = "/Model"
          double2[] active = [(0, 0)]; {} }} }}"""
MALFORMED, NAMING = stage("def secret oops"), stage(prim("", "Model", "", "references = @secret.usd@"), MODEL)


@pytest.mark.parametrize("arc, content", [
    (CLIP.format("FILE", ""), MALFORMED),
    (CLIP.format("FILE", "") + "; active = false", MALFORMED),
    (CLIP.format("a.usda", "asset manifestAssetPath = @FILE@"), MALFORMED),
    ('references = @`"FILE"`@', MALFORMED),
    ('references = @`"FILE"`@', NAMING),
], ids=range(5))
def test_nothing_is_told_of_a_refused_clip_or_expression(sheaf, tmp_path, arc, content):
    other = write(tmp_path / "other.usda", content)
    text = stage(prim("Cube", "A", "", arc.replace("FILE", str(other))))
    path = package(tmp_path / "a.usdz", {"a.usda": text})
    said = sheaf.run("info", path, "--allow-missing", status=2).stderr
    assert said.endswith(f"a.usdz: it names {other}, but a package cannot reach outside itself\n")


def reaching_out(folder):
    other = write(folder / "other.usda", stage(square(name="Model"), MODEL))
    return package(folder / "bad.usdz", {"a.usda": stage(prim("", "A", "", f"references = @{other}@"))})


def no_layer_outside(folder):
    write(folder / "notes.usda", "private")
    return write(folder / "scene/bad.usda", stage("", "subLayers = [@../notes.usda@]"))


def misnamed_layer(folder):
    write(folder / "part.usdc", stage(""))
    return write(folder / "bad.usda", stage("", "subLayers = [@part.usdc@]"))


def bomb(folder):
    """It only says that it is large."""
    path = package(folder / "bad.usdz", {"a.usda": stage("")})
    data = bytearray(path.read_bytes())
    size_at = data.index(b"PK\1\2") + 24
    data[size_at:size_at + 4] = (1 << 31).to_bytes(4, "little")
    return write(path, bytes(data))


def instances_of_instances(folder):
    levels = [f'class "Level{level}" {{ ' + "".join(
        prim("", f"Copy{copy}", "", f"instanceable = true; references = </Level{level + 1}>")
        for copy in range(10)) + " }" for level in range(8)]
    return write(folder / "bad.usda", stage("".join(levels) + f'class "Level8" {{ {square()} }}'
                                            + prim("", "Top", "", "references = </Level0>")))


# Of version 0.8, with its table of contents past its end.
CRATE_HEAD = b"PXR-USDC\0\x08" + bytes(6) + (9999).to_bytes(8, "little") + bytes(99)
BAD_FILES = {
    "syntax": (lambda folder: write(folder / "bad.usda", "#usda 1.0\n\ndef Mesh {\n"), "line 3: "),
    "index": (lambda folder: write(folder / "bad.usda", stage(square().replace("2, 3]", "2, 9]"))),
              "/Mesh: faceVertexIndices: index 9 is out of range: there are 4 points"),
    "cut_off": (lambda folder: write(folder / "bad.usdc", b"PXR-USDC" + bytes(30)), "cut off or damaged"),
    "index_cut_off": (lambda folder: write(folder / "bad.usd", CRATE_HEAD), "cut off or damaged"),
    "misnamed": (misnamed_layer, "part.usdc: it is text, despite its extension"),
    "member_outside": (lambda folder: package(folder / "bad.usdz", {"../a.usda": stage("")}),
                       "outside the package"),
    "reaching_out": (reaching_out, "cannot reach outside itself"),
    "no_layer_outside": (no_layer_outside, "outside the scene's folder"),
    "bomb": (bomb, "would expand past the limit"),
    "instances_of_instances": (instances_of_instances, "limit of 16000000"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_file(sheaf, tmp_path, name):
    make, cause = BAD_FILES[name]
    path = make(tmp_path)
    assert cause in sheaf.run("info", path, status=2).stderr.partition(path.name)[2]
