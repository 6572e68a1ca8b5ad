"""FBX. Most cases stand side by side in one file, and each has a cell that shows x and y from -1 to 1."""

import codecs
import math

import numpy as np
import pytest

from support.chart import BLACK, BLUE, CELL, GREEN, RED, WHITE, assert_shows, linear
from support.cycles import make_blend
from support.farm import needs_tools, read_image
from support.fbx import CUBIC, SQUARE, STEPPED, Fbx, doubles, fields, integers, layer, record
from support.graphs import host_render
from support.models import QUARTERS, look, picture, write

FRAMES = 6, 20, 24
PICTURE = picture(QUARTERS)
WHOLE = np.array(SQUARE) * 2 - (1, 1, 0)
UVS = np.array(SQUARE)[:, :2]
PIXELS = "--size", "16x16", "--samples", 64, "--filter", "box"
CASES = {}


def case(*expected):
    """What it shows at each of FRAMES, or at all of them. The sky is black."""
    return lambda build: CASES.setdefault(build.__name__, (build, expected * (len(FRAMES) // len(expected))))


def box(left, bottom, right=None, top=None):
    """A white rectangle, by default of side 1."""
    edges = np.linspace(-1, 1, CELL + 1)

    def cover(low, high):
        return np.diff(edges.clip(low, low + 1 if high is None else high)) * CELL / 2

    return np.outer(cover(bottom, top)[::-1], cover(left, right)).tolist()


def glow(file, colour=WHITE, **props):
    return file.material(DiffuseColor=BLACK, EmissiveColor=colour, **props)


def square(file, colour=WHITE, **props):
    """From (0, 0) to (1, 1)."""
    return file.node(file.mesh(), glow(file, colour), **props)


def screen(file, *layers):
    """Fills the cell, and gives its material."""
    material = glow(file)
    file.node(file.mesh(WHOLE, layers=layers or [layer("UV", "ByPolygonVertex", UV=doubles(UVS))]), material)
    return material


@case(box(-1, -1))
def pivots_and_offsets(file):
    square(file, Lcl_Rotation=(0, 0, 180), RotationPivot=(0.5, 0, 0), RotationOffset=(-1, 0, 0))


@case(box(-0.5, 0, 1, 0.5))
def scaling_pivot(file):
    square(file, Lcl_Scaling=(1.5, 0.5, 1), ScalingPivot=(1, 0, 0))


@case(box(0, -1))
def post_rotation_is_inverted_and_follows_pre_rotation(file):
    square(file, RotationActive=1, PreRotation=(0, 0, 90), PostRotation=(0, 0, 180))


@case([[0, GREEN], [RED, 0]])
def geometric_transform_spares_children(file):
    square(file, GREEN, parent=square(file, RED, GeometricTranslation=(-1, -1, 0)))


@case(box(-1, 0, -0.5, 0.5))
def child_ignores_parent_scale(file):
    parent = file.node(Lcl_Scaling=(4, 4, 4))
    square(file, parent=parent, InheritType=2, Lcl_Translation=(-0.25, 0, 0), Lcl_Scaling=(0.5, 0.5, 1))


@case(box(-1, 0, 0, 0.5))
def child_takes_parent_scale_along_its_own_axes(file):
    square(file, parent=file.node(Lcl_Scaling=(0.5, 1, 1)), InheritType=0, Lcl_Rotation=(0, 0, 90))


@case([[0, RED], [GREEN, 0]])
def scaled_parent_keeps_its_mesh_and_material(file):
    parent = file.node(file.mesh(np.array(SQUARE) / 2), glow(file, RED), Lcl_Scaling=(2, 2, 2))
    square(file, GREEN, parent=parent, InheritType=2, Lcl_Translation=(-0.5, -0.5, 0))


@case(box(-0.25, 0))
def survey_coordinates(file):
    far = 2 ** 26
    file.node(file.mesh(np.array(SQUARE) + (far - 0.25, 0, 0)), glow(file), Lcl_Translation=(-far, 0, 0))


@case([[0, 1], [1, 1]])
def concave_polygon(file):
    outline = [(-1, 0), (-1, -1), (1, -1), (1, 1), (0, 1), (0, 0)]
    file.node(file.mesh([(x, y, 0) for x, y in outline]), glow(file))


@case(box(-1, -1, 1, 0))
def nurbs_surface(file):
    points = [(x, y, 0, 1) for y in (-1, 0) for x in (-1, 0.5, 1)]
    file.node(glow(file), file.add("Geometry", "NurbsSurface", [
        record("NurbsSurfaceOrder", 3, 2), record("Dimensions", 3, 2), record("Step", 4, 4),
        record("Form", "Open", "Open"),
        *fields(Points=doubles(points), KnotVectorU=doubles([0, 0, 0, 1, 1, 1]),
                KnotVectorV=doubles([0, 0, 1, 1]))]))


@case(*(box(-(3 - 2 * t) * t * t, 0) for t in np.array(FRAMES) / 24))
def cubic_keys(file):
    file.keys(square(file), "Lcl Translation", {0: 0, 24: -1}, kind=CUBIC)


@case(box(0, 0), box(-1, 0), box(-1, 0))
def stepped_keys_change_on_their_frame(file):
    file.keys(square(file), "Lcl Translation", {0: 0, 20: -1, 30: 0}, kind=STEPPED)


@case(box(0, 0), box(-0.5, 0), box(-1, 0))
def keys_that_begin_late(file):
    file.keys(square(file), "Lcl Translation", {16: 0, 24: -1})


@case(box(-0.375, 0), box(-0.25, 0), box(-0.5, 0))
def keys_that_cycle(file):
    cycle = record("Post-Extrapolation", children=fields(Type=ord("R"), Repetition=-1))
    file.keys(square(file), "Lcl Translation", {0: 0, 16: -1}, children=[cycle])


@case(box(0, -1), box(-1, -1), box(0, 0))
def turn_about_a_pivot(file):
    node = square(file, RotationPivot=(0, 1, 0), RotationOffset=(0, -1, 0))
    file.keys(node, "Lcl Rotation", {6: 0, 20: 270, 24: 450}, "Z")


@case(box(-0.5, 0), box(-0.5, 0), box(-1, 0))
def parent_grows_but_child_does_not(file):
    parent = file.node(Lcl_Scaling=(1, 1, 1))
    square(file, parent=parent, InheritType=2, Lcl_Translation=(-0.5, 0, 0))
    file.keys(parent, "Lcl Scaling", {20: 1, 24: 2}, rest=(1.0, 1.0, 1.0))


@case(box(0, 0), box(0, 0), box(-1, 0))
def forty_weights(file):
    mesh, bones = file.mesh(), [file.node() for _ in range(40)]
    file.node(mesh, glow(file))
    file.skin(mesh, *((bone, [0.03 if bone < bones[20] else 0.02] * 4) for bone in bones))
    for bone in bones[20:]:
        file.keys(bone, "Lcl Translation", {20: 0, 24: -2.5})


def twisted(file, **settings):
    """Linear skinning would halve the square. The first bone takes the others away from the skin's origin."""
    mesh = file.mesh(np.array(SQUARE) / 2)
    file.node(mesh, glow(file))
    bones = [file.node(Lcl_Rotation=(0, 0, angle), Lcl_Scaling=(2, 2, 2)) for angle in (120, 240)]
    far = file.node(Lcl_Translation=(5, 7, 9))
    file.skin(mesh, (far, [0]), *((bone, [1] * 4) for bone in bones), **settings)


@case(box(-1, -1))
def dual_quaternions(file):
    twisted(file, SkinningType="DualQuaternion")


@case(box(-0.75, -0.75, 0, 0))
def half_dual_quaternions(file):
    twisted(file, SkinningType="Blend", Indexes=integers(range(4)), BlendWeights=doubles([0.5] * 4))


@case(box(-1, -1))
def skin_under_a_geometric_transform(file):
    mesh = file.mesh()
    file.node(mesh, glow(file), GeometricTranslation=(0, -1, 0))
    file.skin(mesh, (file.node(Lcl_Translation=(-1, 0, 0)), [1] * 4))


@case(box(0, -1, 1, 1))
def points_without_weights_stay_with_their_node(file):
    mesh = file.mesh()
    file.node(mesh, glow(file))
    file.skin(mesh, (file.node(Lcl_Translation=(0, -1, 0)), [1, 1]))


@case(box(-0.5, -0.25), box(-1 / 3, -0.25), box(0, -0.25))
def blend_shapes_with_an_in_between(file):
    mesh = file.mesh()
    file.node(mesh, glow(file))
    file.blend_channel(mesh, {100: [(9, 9, 9)] * 4})
    file.blend_channel(mesh, {100: [(0, -1, 0)] * 4}, percent=25.0)
    channel = file.blend_channel(mesh, {50: [(-1, 0, 0)] * 4, 100: [(0, 0, 0)] * 4})
    file.keys(channel, "DeformPercent", {0: 0, 24: 100}, None)


@case([[0, 0], [0, BLUE]])
def hidden_nodes_and_their_children(file):
    hidden = square(file, RED, Visibility=0.0)
    square(file, GREEN, parent=hidden, Lcl_Translation=(-1, 0, 0))
    square(file, BLUE, parent=hidden, Lcl_Translation=(0, -1, 0), Visibility_Inheritance=0)
    file.link(square(file, Lcl_Translation=(-1, -1, 0)),
              file.add("CollectionExclusive", "DisplayLayer", props={"Show": 0}))


@case(0, box(0, 0), 0)
def keys_of_visibility(file):
    parent = file.node(Visibility=0.0)
    mesh = file.mesh()
    file.node(mesh, glow(file), parent=parent)
    file.skin(mesh, (file.node(), [1] * 4))
    file.keys(parent, "Visibility", {0: 0, 20: 1, 24: 0}, None, STEPPED)


@case([[0, RED], [0, 0]])
def finest_level_of_detail(file):
    group = file.node(file.attribute("LodGroup"), subtype="LodGroup")
    square(file, RED, parent=group, Visibility=0.0)
    square(file, GREEN, parent=group, Lcl_Translation=(-1, 0, 0))


@case([[RED, GREEN], [BLUE, WHITE]])
def materials_by_face_and_instance(file):
    mesh = file.mesh([(x, y, 0) for y in (0, 1) for x in (-1, 0, 1)], [(0, 1, 4, 3), (1, 2, 5, 4)],
                     [layer("Material", "ByPolygon", Materials=integers([0, 1]))])
    file.node(mesh, glow(file, RED), glow(file, GREEN))
    file.node(mesh, glow(file, BLUE), glow(file), Lcl_Translation=(0, -1, 0))


@case(QUARTERS)
def embedded_texture(file):
    file.texture(screen(file), "EmissiveColor", "nowhere.png", content=PICTURE)


@case(QUARTERS)
def texture_by_its_absolute_name(file):
    file.texture(screen(file), "EmissiveColor", absolute="D:\\art\\Picture.PNG")


@case(QUARTERS)
def texture_on_the_sixth_uv_set(file):
    sets = [layer("UV", "ByPolygonVertex", number, f"map{number}", UV=doubles(UVS * (number == 5)))
            for number in range(6)]
    file.texture(screen(file, *sets), "EmissiveColor", "picture.png", UVSet="map5")


@case([[WHITE, BLUE, WHITE, BLUE]])
def tiling(file):
    file.texture(screen(file), "EmissiveColor", "picture.png", Scaling=(2, 0.4, 1),
                 Translation=(0.5, 0.05, 0))


@case([[BLUE, WHITE, WHITE, WHITE]])
def clamping(file):
    file.texture(screen(file), "EmissiveColor", "picture.png", Scaling=(2, 0.4, 1), WrapModeU=1, WrapModeV=1)


@case([[WHITE, GREEN], [BLUE, RED]])
def swapped_u_and_v(file):
    file.texture(screen(file), "EmissiveColor", "picture.png", UVSwap=1)


@case([[0.4, 0.25], [1, 0.5]])
def transparency_as_each_program_writes_it(file):
    ways = {(-1, 0): dict(TransparencyFactor=0.6),
            (0, 0): dict(TransparencyFactor=1.0, TransparentColor=(0.75,) * 3),
            (-1, -1): dict(TransparencyFactor=1.0, TransparentColor=BLACK),
            (0, -1): dict(TransparencyFactor=0.5, TransparentColor=RED, Opacity=0.5)}
    for (x, y), props in ways.items():
        file.node(file.mesh(), glow(file, **props), Lcl_Translation=(x, y, 0))


@case(1)
def alpha_that_is_only_padding(file):
    file.texture(screen(file), "DiffuseColor", "clear.png", content=picture([[(0, 0, 0, 0)]]))


@case([[1, 0], [0, 1]])
def opacity_map(file):
    file.texture(screen(file), "TransparentColor", "picture.png")


def aimed_camera(file, place, name="", **props):
    """It looks along -Z."""
    return file.node(file.attribute("Camera", **props), subtype="Camera", name=name, Lcl_Translation=place,
                     Lcl_Rotation=(0, 90, 0))


@pytest.fixture(scope="module")
def chart(module_sheaf):
    file, width = Fbx(), 4 * len(CASES)
    aimed_camera(file, (width / 2 - 1, 0, 10), CameraProjectionType=1, OrthoZoom=width / 30, GateFit=2,
                 AspectWidth=float(width), AspectHeight=2.0)
    file.take(frames=(0, 30))
    for number, (build, _) in enumerate(CASES.values()):
        file.parent = file.node(parent=np.int64(0), Lcl_Translation=(4 * number, 0, 0))
        build(file)
    folder = module_sheaf.folder
    (folder / "picture.png").write_bytes(PICTURE)
    module_sheaf.run("render", file.save(folder / "chart.fbx"), "--size", f"{width * CELL // 2}x{CELL}",
                     "--frames", ",".join(map(str, FRAMES)), "--samples", 64, "--filter", "box",
                     "--env", "0,0,0", "--bounces", 0, "-o", folder / "chart-#.exr")
    return [read_image(folder / f"chart-{frame}.exr") for frame in FRAMES]


@pytest.mark.parametrize("name", CASES)
def test_case(chart, name):
    left = 2 * CELL * list(CASES).index(name)
    for pixels, expected in zip(chart, CASES[name][1]):
        assert_shows(pixels[:, left:left + CELL], expected, atol=0.05)


def test_surfaces(sheaf, tmp_path):
    file = Fbx()
    colours = layer("Color", "AllSame", Colors=doubles([1, 0.5, 0, 0]))
    inputs = {"base": 0.5, "baseColor": GREEN, "specular": 0.0}
    arnold = file.material("unknown", **{f"Maya|{name}": value for name, value in inputs.items()})
    shader = file.add("Implementation", props={"RenderAPI": "ARNOLD_SHADER_ID"})
    file.link(arnold, shader)
    file.add("BindingTable", to=shader, children=[
        record("Entry", f"Maya|{name}", "FbxPropertyEntry", name, "FbxSemanticEntry") for name in inputs])
    worn = {(-1, 0): [file.material(DiffuseColor=(1, 0.5, 0.25), DiffuseFactor=0.8)], (0, 0): [],
            (-1, -1): [file.material("phong", DiffuseColor=BLUE, SpecularFactor=0.0)], (0, -1): [arnold]}
    for (x, y), materials in worn.items():
        file.node(file.mesh(layers=[colours]), *materials, Lcl_Translation=(x, y, 0))
    assert_shows(look(sheaf, file.save(tmp_path / "a.fbx")),
                 [[(0.8, 0.4, 0.2), linear((255, 127.5, 0))], [BLUE, (0, 0.5, 0)]], atol=0.05)


def test_camera_and_lamp_follow_their_target(sheaf, tmp_path):
    """In centimetres with +Z up. A lamp without decay shows what it faces in its own colour."""
    file = Fbx(UnitScaleFactor=1.0, UpAxis=2, FrontAxis=1, FrontAxisSign=-1, DefaultCamera="main")
    wall = file.node(file.mesh(WHOLE * 10), file.material(DiffuseColor=(0.5,) * 3), Lcl_Rotation=(90, 0, 0))
    file.node(file.mesh(np.array(SQUARE) * 10), glow(file, RED), parent=wall, Lcl_Translation=(0, 0, 0.01))
    aimed_camera(file, (0, 0, 0), "spare", FieldOfView=40.0)
    lens = file.attribute("Camera", ApertureMode=3, FocalLength=254.0, FilmWidth=1.0, FilmHeight=1.0,
                          FilmOffsetX=0.25, NearPlane=150.0)
    lamp = file.attribute("Light", LightType=2, Intensity=150.0, Color=(1, 1, 0.5), InnerAngle=20.0,
                          OuterAngle=30.0)
    target = file.node()
    for held in lens, lamp:
        file.link(target, file.node(held, name="main", Lcl_Translation=(0, -200, 0)), "LookAtProperty")
    file.keys(target, "Lcl Translation", {0: 0, 10: -5})
    file.keys(lens, "FocalLength", {10: 254, 20: 127}, None)
    file.keys(lamp, "Intensity", {10: 150, 20: 50}, None)
    path = file.save(tmp_path / "shot.fbx")
    lit, dim = (0.75, 0.75, 0.375), (0.25, 0.25, 0.125)
    first, turned, wide = (host_render(sheaf, path, *PIXELS, "--fps", 30, "--frame", frame)
                           for frame in (0, 10, 20))
    assert_shows(first, [[lit, RED, RED, 0], [lit, lit, lit, 0]], atol=0.03)
    assert_shows(turned, [[lit, RED], [lit, lit]], atol=0.03)
    assert_shows(wide[4:12, 2:10], [[dim, RED], [dim, dim]], atol=0.03)
    assert_shows(wide[:, 10:], 0, atol=0.01)


def test_normals_from_smoothing_shapes_and_heights(sheaf, tmp_path):
    file = Fbx()
    roof = [(x, y, -abs(x)) for y in (0, 1) for x in (-1, 0, 1)]
    file.node(file.mesh(roof, [(0, 1, 4, 3), (1, 2, 5, 4)],
                        [layer("Smoothing", "ByPolygon", Smoothing=integers([1, 1]))]))
    leaning = doubles([(0, 0, 1)] * 3 + [(0.001, 0, 1)])  # Flat ones would be dropped.
    sheet = file.mesh(layers=[layer("Normal", "ByPolygonVertex", Normals=leaning)])
    file.node(sheet, Lcl_Translation=(-1, -1, 0))
    file.blend_channel(sheet, {100: [(0, 0, -1)] * 2}, percent=100.0)
    bumpy = file.material(BumpFactor=2.0)
    ramp = np.repeat(np.arange(8, dtype=np.uint8)[::-1] * 32, 256)  # It rises by an eighth in each row.
    file.texture(bumpy, "Bump", "ramp.pgm", content=b"P5 256 8 255\n" + ramp.tobytes())
    file.node(file.mesh(layers=[layer("UV", "ByPolygonVertex", UV=doubles(UVS))]), bumpy,
              Lcl_Translation=(0, -1, 0))
    output = tmp_path / "normals.exr"
    sheaf.run("render", file.save(tmp_path / "a.fbx"), "--eye", "0,0,100", "--target", "0,0,0", "--fov", 1.14,
              "--size", "16x16", "--samples", 4, "--aov", "normal", "-o", output)
    normals = read_image(output)[..., 4:]
    assert normals[4, 7:9, 2] == pytest.approx([1, 1], abs=0.02)
    assert normals[12, 12] == pytest.approx(np.array([0, -0.25, 1]) / math.hypot(0.25, 1), abs=0.02)
    assert normals[12, 4] == pytest.approx([0, -math.sqrt(0.5), math.sqrt(0.5)], abs=0.01)


def triangle(**settings):
    file = Fbx(**settings)
    file.node(file.mesh([(0, 0, 0), (1, 0, 0), (0, 2, 3)], name="cloth"), name="sail")
    return file


def bounds_of(sheaf, path, *options):
    bounds = sheaf.json("info", path, *options)["bounds"]
    return pytest.approx(bounds["lower"] + bounds["upper"], abs=1e-6)


def test_axes_and_units(sheaf, tmp_path):
    upright = [0, 0, -2, 1, 3, 0]
    assert bounds_of(sheaf, triangle().save(tmp_path / "a.fbx"), "--up", "z") == upright
    z_up = triangle(UpAxis=2, FrontAxis=1, FrontAxisSign=-1).save(tmp_path / "a.fbx")
    assert bounds_of(sheaf, z_up, "--up", "z") == upright
    in_inches = triangle(UpAxis=2, FrontAxis=0, CoordAxis=1, UnitScaleFactor=2.54).save(tmp_path / "a.fbx")
    assert bounds_of(sheaf, in_inches) == [0, 0, 0, 0.0508, 0.0762, 0.0254]


VERSION_6 = """; FBX 6.1.0 project file
FBXHeaderExtension: { FBXVersion: 6100 }
Objects: {
    Model: "Model::sail", "Mesh" {
        Vertices: 0,0,0,100,0,0,
        0,200,300
        PolygonVertexIndex: 0,1,-3
    }
    Model: "Model::Producer Top", "Camera" { }
}
Connections: {
    Connect: "OO", "Model::sail", "Model::Scene"
}
"""


@pytest.mark.parametrize("name, content", [
    ("six.fbx", VERSION_6.replace("\n", "\r").encode()),
    ("é \udce9.FBX", codecs.BOM_UTF8 + triangle().text().replace("\n", "\r\n\r\n\t").encode()),
], ids=["version 6", "as Windows saves it"])
def test_text(sheaf, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    info = sheaf.json("info", tmp_path / name)
    assert (info["bounds"]["upper"], info["cameras"], info["warnings"]) == ([1, 2, 3], [], [])


def test_takes(sheaf, tmp_path):
    file = Fbx()
    node = square(file)
    file.take("empty")
    for name, frames in ("walk", (0, 60)), ("run", (15, 45)):
        file.take(name, frames)
        file.keys(node, "Lcl Translation", {20: 0, 30: 1})
    file.ending = [record("Takes", children=fields(Current="run"))]
    animations = sheaf.json("info", file.save(tmp_path / "a.fbx"))["animations"]
    assert [tuple(each.values()) for each in animations] == [("run", 0.5, 1.5), ("walk", 0, 2)]


def test_shutter_and_another_frame_rate(sheaf, tmp_path):
    file = Fbx()
    file.keys(square(file), "Lcl Translation", {-15: -1, 15: 0})
    aimed_camera(file, (0, 0, 1), FieldOfView=90.0)
    pixels = host_render(sheaf, file.save(tmp_path / "a.fbx"), *PIXELS, "--fps", 2, "--shutter", 2)
    assert_shows(pixels, [[0.25, 0.75, 0.75, 0.25], [0, 0, 0, 0]], atol=0.02)


def test_conventions_of_blender(sheaf, tmp_path):
    """Its textures move before they scale, its reflection is metalness, and its takes repeat shape keys."""
    file = Fbx(creator="Blender (stable FBX IO) - 5.2.0 - 5.15.0")
    gold = file.material("phong", DiffuseColor=RED, ReflectionFactor=1.0, ShininessExponent=100.0)
    metal = file.node(file.mesh(), gold)
    mesh = file.mesh(layers=[layer("UV", "ByPolygonVertex", UV=doubles(UVS))])
    painted = file.node(mesh, paint := glow(file, SpecularFactor=0.0))
    file.texture(paint, "EmissiveColor", "a.png", content=PICTURE, Translation=(-2.5, 0, 0),
                 Scaling=(0.25, 0.4, 1))
    channel = file.blend_channel(mesh, {100: [(0, -1, 0)] * 4})
    for node in metal, painted:
        file.take()
        file.keys(node, "Lcl Translation", {0: 0, 1: -1})
        file.keys(channel, "DeformPercent", {0: 0, 1: 100}, None)
    pixels = look(sheaf, file.save(tmp_path / "a.fbx"), "--frames", 1, "--env", "0.5,0.5,0.5")
    assert_shows(pixels, [[(0.5, 0, 0), 0.5], [WHITE, 0.5]], atol=0.02)


@pytest.mark.parametrize("version, shown", [("2.79 (sub 0) - 3.7.17", 1), ("2.90.1 - 4.21.3", 1 / np.pi)])
def test_blenders_lights_became_watts(sheaf, tmp_path, version, shown):
    file = Fbx(creator=f"Blender (stable FBX IO) - {version}")
    white = file.material(DiffuseColor=WHITE, SpecularFactor=0.0)
    file.node(file.mesh(np.array(SQUARE) * 2 - (1, 1, 0)), white)
    file.node(file.attribute("Light", LightType=1, Intensity=100.0), Lcl_Rotation=(90, 0, 0))
    assert_shows(look(sheaf, file.save(tmp_path / "a.fbx"), "--env", "0,0,0"), shown, atol=0.03)


def test_unreal_hides_its_collision_shapes(sheaf, tmp_path):
    file = triangle(creator="Unreal Engine")
    square(file, name="UCX_sail_00")
    assert sheaf.json("info", file.save(tmp_path / "a.fbx"))["triangles"] == 1


@needs_tools("blender")
def test_file_from_blender_3(sheaf, tmp_path):
    path = make_blend(tmp_path, "fbx").with_suffix(".fbx")
    assert_shows(look(sheaf, path), QUARTERS, atol=0.07)
    assert_shows(look(sheaf, path, "--frames", 24), [[1, RED], [1, BLUE]], atol=0.07)
    path.write_bytes(path.read_bytes()[:3000])
    assert f"{path.name}: the file is cut off" in sheaf.run("info", path, status=2).stderr


def test_missing_textures(sheaf, tmp_path):
    file = Fbx()
    for name in "maps\\oak.png", "elm.png":
        file.texture(screen(file), "DiffuseColor", name)
    file.texture(glow(file), "DiffuseColor", "unworn.png")
    path = file.save(tmp_path / "a.fbx")
    said = sheaf.run("info", path, status=2).stderr
    assert "maps\\oak.png" in said and "elm.png" in said and "unworn" not in said
    assert len(sheaf.json("info", path, "--allow-missing")["warnings"]) == 2


def with_bad_index():
    file = triangle()
    file.node(file.mesh(faces=[(0, 1, 7)], name="torn"))
    square(file)
    return file


TEXT, TORN = triangle().text(), with_bad_index().text()
BAD_FILES = {
    "empty": ("", "the file is empty"),
    "noise": (bytes(range(256)), "not an FBX file"),
    "UTF-16": (TEXT.encode("utf-16"), "UTF-16"),
    "cut off": (TEXT[:TEXT.index("Connections") - 4], "cut off"),
    "cut off among its connections": (TEXT[:TEXT.rindex("C:")], "cut off"),
    "zeros made blanks": (triangle().binary().replace(b"\0", b" "), "saved or sent as text"),
    "index": (with_bad_index().binary(), 'Geometry "torn" is damaged'),
    "index in text": (TORN, f'line {len(TORN.partition("::torn")[0].splitlines())}: Geometry "torn"'),
    "word": (TEXT.replace("0,1,-3", "0,one,-3"), 'Geometry "cloth" is damaged'),
    "nan": (TEXT.replace("2.0,3.0", "nan,3.0"), 'mesh "sail": a vertex is at (0, nan, 3)'),
    "hidden": (TEXT.replace('"InheritType", "int", "", "A", 1', '"Visibility", "double", "", "A", 0'),
               'all of its meshes are hidden, such as "sail"'),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_file(sheaf, tmp_path, name):
    content, cause = BAD_FILES[name]
    said = sheaf.run("info", write(tmp_path / "bad.fbx", content), status=2).stderr
    assert cause in said.partition("bad.fbx: ")[2]
