"""What each kind of USD prim shows. support/usd.py explains the cases."""

import math

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, WHITE, linear
from support.gltf import png
from support.usd import (Chart, Normal, bound, material, mesh, moved, painted, prim, primvar, shader, square,
                         stage, texture, write)

GREY = (0.6, 0.6, 0.6)
QUARTERS = {(-0.5, 0.5): RED, (0.5, 0.5): GREEN, (-0.5, -0.5): BLUE, (0.5, -0.5): WHITE}
DIFFUSE = "color3f inputs:diffuseColor.connect = <~/Image.outputs:rgb>;"
UV = "float2 inputs:st.connect = <~/UV.outputs:result>;"
HALVES = [(-1, -1), (0, -1), (1, -1), (1, 1), (0, 1), (-1, 1)], [(0, 1, 4, 5), (1, 2, 3, 4)]
CUBE = ([(x, y, z) for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)],
        [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)])
SMOOTH_CUBE = 68 / 81  # how far the middle of a face lies out
RIM = "int[] creaseIndices = [4, 5, 7, 6, 4]; int[] creaseLengths = [5]; float[] creaseSharpnesses = [%g];"
TOP_AND_BOTTOM = (primvar("int", "skel:jointIndices", [1, 1, 0, 0], "vertex")
                  + primvar("float", "skel:jointWeights", [1] * 4, "vertex"))
TILE = square(painted(RED), 0.2)


def reader(name, kind="float2", node="UV"):
    return shader(node, f"UsdPrimvarReader_{kind}",
                  f'string inputs:varname = "{name}"; {kind} outputs:result')


def textured(body="", nodes="", inputs=DIFFUSE, file="quarters.png"):
    return material(inputs, texture(file, body) + nodes)


def plain(colour, name="Paint"):
    return material(f"color3f inputs:diffuseColor = {colour}", name=name)


def curves(points, settings):
    return prim("BasisCurves", "Curves", f"""
        point3f[] points = {[(*point, 0) for point in points]}; {settings}
        int[] curveVertexCounts = [{len(points)}]; float[] widths = [0.1] (interpolation = "constant")""")


def instancer(positions, body="", prototypes=(TILE,), indices=None, name="Many", root="HERE"):
    paths = ", ".join(f"<{root}/{name}/Kit/Item{number}>" for number in range(len(prototypes)))
    kit = "".join(prim("Xform", f"Item{number}", each) for number, each in enumerate(prototypes))
    return prim("PointInstancer", name, f"""rel prototypes = [{paths}]; {body}
        int[] protoIndices = {indices or [0] * len(positions)}; over "Kit" {{ {kit} }}
        point3f[] positions = {[(*place, 0) for place in positions]}""")


def rigged(animation, body="", scheme="none", weights=TOP_AND_BOTTOM):
    """A strip whose top follows a joint at the origin, and whose bottom follows that one's parent. Like older
    files, it applies no schema."""
    rows = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, %g, 0, 1))"
    skeleton = prim("Skeleton", "Bones", f"""uniform token[] joints = ["hip", "hip/arm"]
        uniform matrix4d[] bindTransforms = [{rows % -1}, {rows % 0}]; token visibility = "invisible"
        uniform matrix4d[] restTransforms = [{rows % -1}, {rows % 1}]
        rel skel:animationSource = <HERE/Rig/Moves>""")
    strip = mesh([(-0.2, -1), (0.2, -1), (0.2, 0), (-0.2, 0)], [(0, 1, 2, 3)], f"""
        rel skel:skeleton = <HERE/Rig/Bones>; uniform token[] skel:joints = ["hip/arm", "hip"]
        {weights}; {body}""", scheme=scheme)
    return prim("SkelRoot", "Rig", skeleton + strip + prim("SkelAnimation", "Moves", animation))


def arm_rises(start, end):
    return f"""uniform token[] joints = ["hip/arm"]; quatf[] rotations = [(1, 0, 0, 0)]
        half3[] scales = [(1, 1, 1)]
        float3[] translations.timeSamples = {{ 0: [(0, {start}, 0)], 10: [(0, {end}, 0)] }}"""


STILL = {
    "concave_face": (
        mesh([(1, -1), (1, 1), (0, -0.5), (-1, 1), (-1, -1)], [range(5)]),
        {(0, 0.3): None, (0.8, 0): GREY, (-0.8, 0): GREY}),
    "holes": (mesh(*HALVES, "int[] holeIndices = [0]"), {(-0.5, 0): None, (0.5, 0): 0}),
    "colours_by_face": (
        mesh(*HALVES, primvar("color3f", "displayColor", [RED, BLUE], "uniform")
             + "int[] primvars:displayColor:indices = [1, 0]"),
        {(-0.5, 0): BLUE, (0.5, 0): RED}),
    "colours_by_vertex": (
        square(primvar("color3f", "displayColor", [RED, BLUE, BLUE, RED], "vertex")),
        {(0, 0.3): (0.5, 0, 0.5)}),
    "inherited_colour": (prim("Xform", "Group", painted(GREEN) + square()), {(0, 0): GREEN}),
    "primvar_that_does_not_fit": (
        square(primvar("color3f", "displayColor", [RED, RED], "vertex")), {(0, 0): 0}),
    "normals": (
        square(f'normal3f[] normals = {[(0.6, 0, 0.8)] * 4} (interpolation = "faceVarying")'),
        {(0, 0): Normal(0.6, 0, 0.8)}),
    "left_handed": (
        mesh([(-1, -1), (-1, 1), (1, 1), (1, -1)], [range(4)], 'uniform token orientation = "leftHanded";'
             + primvar("normal3f", "normals", [(0, 0.6, 0.8)])),
        {(0, 0): Normal(0, 0.6, 0.8)}),
    "subsets": (
        plain(RED) + plain(GREEN, "Trim") + mesh(*HALVES, bound() + prim("GeomSubset", "Right", f"""
        uniform token familyName = "materialBind"; int[] indices = [1]; {bound("Trim")}""")),
        {(-0.5, 0): RED, (0.5, 0): GREEN}),
    "stronger_binding": (
        plain(RED) + plain(GREEN, "Trim") + prim("Xform", "Group", square(bound()) + """
        rel material:binding = <HERE/Trim> (bindMaterialAs = "strongerThanDescendants")"""),
        {(0, 0): GREEN}),
    "subdivision": (
        mesh(*CUBE, scheme="catmullClark"),
        {(0, 0): SMOOTH_CUBE, (0.7, 0.7): None, (0, 0.001): Normal(0, 0, 1)}),
    "subdivision_by_default": (mesh(*CUBE, scheme=None), {(0, 0): SMOOTH_CUBE}),
    "normals_mean_polygons": (mesh(*CUBE, f"normal3f[] normals = {CUBE[0]}", scheme=None), {(0.9, 0.9): 1}),
    "creases": (
        mesh(*CUBE, RIM % 10, scheme="catmullClark"),
        {(0, 0): 1, (0.9, 0): Normal(0, 0, 1), (0.6, 0.6): 1, (0.7, 0.7): None}),
    "soft_creases": (mesh(*CUBE, RIM % 0.5, scheme="catmullClark"), {(0, 0): 0.9198}),  # from OpenSubdiv
    "corners": (
        mesh(*CUBE, RIM % 10 + f"int[] cornerIndices = [4, 5, 6, 7]; float[] cornerSharpnesses = {[10] * 4}",
             scheme="catmullClark"),
        {(0.9, 0.9): 1}),
    "rounded_boundary": (
        square('token interpolateBoundary = "edgeOnly"', scheme="catmullClark"),
        {(0.9, 0): 0, (0.6, 0.6): 0, (0.7, 0.7): None}),
    "subdivided_seams": (
        textured() + mesh(*HALVES, bound() + primvar("texCoord2f", "st", [
            *[(0.1, 0.6), (0.4, 0.6), (0.4, 0.9), (0.1, 0.9)],
            *[(0.1, 0.1), (0.4, 0.1), (0.4, 0.4), (0.1, 0.4)]],
            "faceVarying"), scheme="catmullClark"),
        {(-0.1, 0): RED, (0.1, 0): BLUE, (0.9, 0.9): BLUE}),
    "cube": (prim("Cube", "Shape", "double size = 1.1"), {(0.5, 0.5): 0.55, (0.6, 0): None}),
    "sphere": (prim("Sphere", "Shape"), {(0.6, 0): 0.8, (0, 0.6): Normal(0, 0.6, 0.8), (0.8, 0.8): None}),
    "cylinder": (
        prim("Cylinder", "Shape", 'uniform token axis = "X"; double radius = 0.5; double height = 1.5'),
        {(0.7, 0.3): 0.4, (0.8, 0): None}),
    "cone": (prim("Cone", "Shape"), {(0.5, 0): 0, (0.8, 0.8): None}),
    "capsule": (
        prim("Capsule", "Shape", 'uniform token axis = "Y"'), {(0, 0.4): 0.5, (0, 0.8): 0.4, (0.6, 0): None}),
    "plane": (prim("Plane", "Shape", "double length = 0.5"), {(0.9, 0.2): 0, (0, 0.3): None}),
    "points": (
        prim("Points", "Cloud", "point3f[] points = [(-0.5, 0, 0), (0.5, 0, 0)]; float[] widths = [0.4, 0.8];"
             + primvar("color3f", "displayColor", [RED, BLUE], "vertex")),
        {(-0.5, 0): 0.2, (0.5, 0): 0.4, (0.5, 0.1): BLUE, (0, 0): None}),
    "linear_curve": (
        curves([(-1, 0), (0, 0.8), (1, 0)], 'uniform token type = "linear"; uniform token wrap = "periodic"'),
        {(0.5, 0.4): 0.05, (0, 0): 0.05, (0, 0.4): None}),
    "bezier": (curves([(-1, 0), (-1, 0.8), (1, 0.8), (1, 0)], ""), {(0, 0.6): 0.05, (0, 0.8): None}),
    "pinned_bspline": (
        curves([(-1, 0), (0, 0.9), (1, 0)], 'uniform token basis = "bspline"; uniform token wrap = "pinned"'),
        {(0, 0.6): 0.05, (0.9, 0.1): GREY, (0, 0.9): None}),
    "nurbs": (
        prim("NurbsCurves", "Arc", f"""point3f[] points = [(1, 0, 0), (1, 1, 0), (0, 1, 0)]; int[] order = [3]
        int[] curveVertexCounts = [3]; double[] knots = [0, 0, 0, 1, 1, 1]; double2[] ranges = [(0, 1)]
        double[] pointWeights = [1, {math.sqrt(0.5)}, 1]; float[] widths = [0.1]"""),
        {(0.6, 0.8): 0.05}),
    "purposes": (
        "".join(prim("Xform", purpose, f'uniform token purpose = "{purpose}"; {moved(x)} {TILE}')
                for purpose, x in (("render", -0.6), ("proxy", 0), ("guide", 0.6))),
        {(-0.6, 0): RED, (0, 0): None, (0.6, 0): None}),
    "not_shown": (
        prim("Xform", "Hidden", 'token visibility = "invisible";' + square())
        + square(metadata="active = false") + f'over "Undefined" {{ {square()} }}',
        {(0, 0): None}),
    "instances": (
        f'class Xform "Kind" {{ {square(half=0.2)} }}' + "".join(
            prim("Xform", name, moved(x) + painted(colour), "instanceable = true; inherits = <HERE/Kind>")
            for name, x, colour in (("A", -0.5, RED), ("B", 0.5, BLUE))),
        {(-0.5, 0): RED, (0.5, 0): BLUE, (0, 0): None}),
    "point_instancer": (
        instancer([(-0.6, 0), (0, 0), (0.6, 0)], """int64[] invisibleIds = [1]
        quath[] orientations = [(1, 0, 0, 0), (1, 0, 0, 0), (0.7071, 0, 0, 0.7071)]""",
                  (TILE, moved(0.5) + square(painted(BLUE), 0.2)), [0, 0, 1]),
        {(-0.6, 0): RED, (0, 0): None, (0.6, 0.5): BLUE, (0.6, 0): None}),
    "nested_instancers": (
        instancer([(-0.5, 0), (0.5, 0)], prototypes=[
            instancer([(0, -0.5), (0, 0.5)], name="Few", root="HERE/Many/Kit/Item0")]),
        {**dict.fromkeys(QUARTERS, RED), (0, 0): None}),
    "texture": (textured(UV, reader("st")) + square(bound()), QUARTERS),
    "texture_on_named_uvs": (
        textured(UV, reader("other")) + square(bound() + primvar(
            "texCoord2f", "other", [(0.75, 0.75)] * 4, "faceVarying")),
        dict.fromkeys(QUARTERS, GREEN)),
    "texture_transform": (
        textured(UV, reader("st", node="Plain") + shader("UV", "UsdTransform2d", """
        float2 inputs:in.connect = <~/Plain.outputs:result>; float2 outputs:result; float inputs:rotation = 90
        float2 inputs:scale = (1, 0.5); float2 inputs:translation = (0.5, 0)""")) + square(bound()),
        {(-0.5, 0.3): BLUE, (0.5, 0.3): RED, (0.5, -0.3): RED}),
    "texture_scale": (
        textured("float4 inputs:scale = (0.5, 1, 0.25, 1)") + square(bound()), {(0.5, -0.5): (0.5, 1, 0.25)}),
    "cut_out": (
        textured(inputs="""float inputs:opacity.connect = <~/Image.outputs:g>
        float inputs:opacityThreshold = 0.5""") + square(bound()),
        {(-0.5, 0.5): None, (0.5, 0.5): 0}),
    "normal_map": (
        textured("float4 inputs:scale = (2, -2, 2, 1); float4 inputs:bias = (-1, 1, -1, 0)", file="tilt.png",
                 inputs="normal3f inputs:normal.connect = <~/Image.outputs:rgb>") + square(bound()),
        {(0, 0): Normal(0, -0.6, 0.8)}),
    "material_interface": (
        material("color3f inputs:diffuseColor.connect = <~.inputs:tint>",
                 f"color3f inputs:tint = {GREEN};") + square(bound()),
        {(0, 0): GREEN}),
    "primvar_reader": (
        material("color3f inputs:diffuseColor.connect = <~/UV.outputs:result>", reader("dye", "float3"))
        + mesh(*HALVES, bound() + primvar("color3f", "dye", [RED, BLUE], "uniform")),
        {(-0.5, 0): RED, (0.5, 0): BLUE}),
    "omniverse_material": (
        prim("Material", "Paint", "token outputs:mdl:surface.connect = <HERE/Paint/Pbr.outputs:out>;"
             + prim("Shader", "Pbr", "token outputs:out; asset inputs:diffuse_texture = @quarters.png@"))
        + square(bound()),
        QUARTERS),
    # These need shader graphs.
    "udim": (
        textured(file="tile.<UDIM>.png") + mesh(*HALVES, bound() + primvar(
            "texCoord2f", "st", [(0.5, 0.5), (1.5, 0.5)], "uniform")),
        {(-0.5, 0): RED, (0.5, 0): BLUE}),
    "black_wrap": (
        textured('token inputs:wrapS = "black"') + mesh(*HALVES, bound() + primvar(
            "texCoord2f", "st", [(0.25, 0.75), (1.25, 0.75)], "uniform")),
        {(-0.5, 0): RED, (0.5, 0): (0, 0, 0)}),
    "bias": (
        textured("float4 inputs:scale = (-1, -1, -1, 1); float4 inputs:bias = (1, 1, 1, 0)")
        + square(bound()),
        {(-0.5, 0.5): (0, 1, 1), (0.5, -0.5): (0, 0, 0)}),
    "raw_colour": (
        textured('token inputs:sourceColorSpace = "raw"', file="tilt.png") + square(bound()),
        {(0, 0): (0.5, 0.8, 0.9)}),
    "same_image_as_srgb": (
        textured('token inputs:wrapT = "black"', file="tilt.png") + square(bound()),
        {(0, 0): tuple(linear((128, 204, 230)))}),
    "colours_by_instance": (
        instancer([(-0.5, 0), (0.5, 0)], primvar("color3f", "displayColor", [GREEN, BLUE], "vertex"),
                  [square(half=0.2)]),
        {(-0.5, 0): GREEN, (0.5, 0): BLUE}),
}

# At time codes 0, 5 and 10.
TRACKS = {
    "translation": (
        square("""double3 xformOp:translate.timeSamples = { 0: (-0.6, 0, 0), 10: (0.6, 0, 0) }
        uniform token[] xformOpOrder = ["xformOp:translate"]""", 0.2),
        {(-0.6, 0): 0, (0, 0): None}, {(0, 0): 0}, {(0.6, 0): 0, (0, 0): None}),
    "whole_turn": (
        prim("Xform", "Arm", """float xformOp:rotateZ.timeSamples = { 0: 0, 10: 360 }
        uniform token[] xformOpOrder = ["xformOp:rotateZ"];""" + square(moved(0.6), 0.2)),
        {(0.6, 0): 0}, {(-0.6, 0): 0, (0.6, 0): None}, {(0.6, 0): 0}),
    "mirrored_growth": (
        prim("Xform", "Arm", """float3 xformOp:scale.timeSamples = { 0: (0, 0, 0), 10: (1, -1, 1) }
        uniform token[] xformOpOrder = ["xformOp:scale"];""" + square(moved(0.6, 0.6), 0.15)),
        {(0.6, -0.6): None}, {(0.3, -0.3): 0}, {(0.6, -0.6): 0}),
    "visibility": (
        prim("Xform", "Blinks",
             'token visibility.timeSamples = { 0: "inherited", 5: "invisible", 8: "inherited" }'
             + square()),
        {(0, 0): 0}, {(0, 0): None}, {(0, 0): 0}),
    "dual_quaternions": (
        rigged("""uniform token[] joints = ["hip/arm"]; quatf[] rotations = [(0.643, 0, 0.766, 0)]
        half3[] scales = [(1, 1, 1)]; float3[] translations = [(0, 1, 0)]""", weights="""
        uniform token primvars:skel:skinningMethod = "dualQuaternion"
        int[] primvars:skel:jointIndices = [0, 1] (elementSize = 2)
        float[] primvars:skel:jointWeights = [0.5, 0.5] (elementSize = 2)"""),
        *[{(0.1, -0.5): -0.1 * math.tan(math.radians(50))}] * 3),  # A linear blend would not reach so far.
    "skeleton": (
        rigged(arm_rises(1.05, 1.85)),
        {(0, 0): 0, (0, 0.1): None}, {(0, 0.4): 0, (0, 0.5): None}, {(0, 0.8): 0, (0, -0.9): 0}),
    "subdivided_skin": (
        rigged(arm_rises(1.05, 1.85), scheme="catmullClark"),
        {(0, 0.1): None}, {(0, 0.4): 0}, {(0, 0.8): 0, (0, -0.9): 0}),
    "blend_shape": (
        rigged("""uniform token[] blendShapes = ["other", "lift"]
        float[] blendShapeWeights.timeSamples = { 0: [1, 0], 10: [1, 1] }""", """
        uniform token[] skel:blendShapes = ["lift"]; rel skel:blendShapeTargets = <HERE/Rig/Mesh/Lift>
        def BlendShape "Lift" { uniform int[] pointIndices = [2, 3]
            uniform vector3f[] offsets = [(0, 0, 1), (0, 0, 1)]
            uniform vector3f[] inbetweens:dip = [(0, 0, -1), (0, 0, -1)] (weight = 0.5) }"""),
        {(0, -0.5): 0}, {(0, -0.5): -0.5}, {(0, -0.5): 0.5}),
}

SNAPSHOTS = {
    **TRACKS,
    "points_that_move": (
        square("point3f[] points.timeSamples = { 0: %s, 10: %s }" % tuple(
            [(-1, -1, z), (1, -1, z), (1, 1, z), (-1, 1, z)] for z in (0, 1))),
        {(0, 0): 0}, {(0, 0): 0.5}, {(0, 0): 1}),
    "faces_that_come": (
        square("""int[] faceVertexCounts.timeSamples = { 0: [], 10: [4] }
        int[] faceVertexIndices.timeSamples = { 0: [], 10: [0, 1, 2, 3] }"""),
        {(0, 0): None}, {(0, 0): None}, {(0, 0): 0}),
    "instances_that_move": (
        instancer([(0, 0)], "point3f[] positions.timeSamples = { 0: [(0, 0, 0)], 10: [(0, 0, 1)] }"),
        {(0, 0): 0}, {(0, 0): 0.5}, {(0, 0): 1}),
    "shear": (
        square("""matrix4d xformOp:transform.timeSamples = {
        0: ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)),
        10: ((1, 0, 1, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)) }
        uniform token[] xformOpOrder = ["xformOp:transform"]"""),
        {(0.8, 0): 0}, {(0.8, 0): 0.4}, {(0.8, 0): 0.8}),
    "value_clips": (
        prim("Cube", "Box", "", """clips = { dictionary default = { asset[] assetPaths = [@clip.usda@]
        double2[] active = [(0, 0)]; string primPath = "/Box" } }"""),
        {(0, 0): 0.5}, {(0, 0): 1}, {(0, 0): 1.5}),
    "colour_that_changes": (
        material(f"color3f inputs:diffuseColor.timeSamples = {{ 0: {RED}, 10: {BLUE} }}")
        + square(bound()),
        {(0, 0): RED}, {(0, 0): (0.5, 0, 0.5)}, {(0, 0): BLUE}),
}


@pytest.fixture(scope="module")
def user(module_sheaf):
    quarters = np.kron([[RED, GREEN], [BLUE, WHITE]], np.full((16, 16, 1), 255))
    for name, pixels in {"quarters": quarters, "tilt": [[(128, 204, 230)]],
                         "tile.1001": [[(255, 0, 0)]]}.items():
        write(module_sheaf.folder / f"{name}.png", png(pixels))
    write(module_sheaf.folder / "tile.1002.png", b"P6 1 1 255\n\0\0\xff")  # Workers do not read this format.
    write(module_sheaf.folder / "clip.usda",
          stage('over "Box" { double size.timeSamples = { 0: 1, 10: 3 } }'))
    return module_sheaf


def chart_fixture(*arguments):
    return pytest.fixture(scope="module")(lambda user: Chart(user, *arguments))


still = chart_fixture(STILL)
# The first has no range, and two frames to a time code. In the second, a time code is a frame.
tracks = chart_fixture(TRACKS, "metersPerUnit = 1; timeCodesPerSecond = 5; framesPerSecond = 10",
                       (0, 10, 20), 10)
snapshots = chart_fixture(SNAPSHOTS, "metersPerUnit = 1; timeCodesPerSecond = 30;"
                          "startTimeCode = 0; endTimeCode = 10", (0, 5, 10), 30)


@pytest.mark.parametrize("name", STILL)
def test_still(still, name):
    still.check(name)


@pytest.mark.parametrize("name", TRACKS)
def test_track(tracks, name):
    tracks.check(name)


@pytest.mark.parametrize("name", SNAPSHOTS)
def test_snapshot(snapshots, name):
    snapshots.check(name)
