"""Curves and points: against closed forms, and against Cycles. The kernels run as C++."""

import json

import numpy as np
import pytest

from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy
from support.farm import read_image
from support.graphs import card, host_render, op, save, scene
from support.scene_format import nodes

WHITE = op("emission", color=(1, 1, 1), strength=1)
SLANT = np.array([0.6, 0.8, 0])


def strands(shape, positions, radii, starts=(0,), subdivisions=2, material=0, **fields):
    curves = nodes.Curves(shape=shape, radii=np.broadcast_to(radii, len(positions)),
                          subdivisions=subdivisions, starts=[] if shape == "spheres" else starts)
    return nodes.Part(material=material, positions=positions, curves=[curves], **fields)


def line(length, count=4):
    return np.outer(np.linspace(-0.5, 0.5, count) * length, SLANT)


def render(sheaf, made, size=32, samples=64, *options):
    return host_render(sheaf, save(sheaf, made), "--size", f"{size}x{size}", "--samples", samples,
                       "--filter", "box", "--clamp", 0, *options)[..., :3]


COVERAGE = {
    "ribbon": (strands("ribbon", line(1.5), 0.1), {}, 1.5 * 0.2),
    "tapered ribbon": (strands("ribbon", line(1.5), [0.15, 0.1, 0.05, 0]), {}, 1.5 * 0.15),
    "ribbon that leans away": (strands("ribbon", [(0, -0.6, -1), (0, 0.6, 1)], 0.1), {}, 1.2 * 0.2),
    "round, with open ends": (strands("round", line(1.5), 0.1), {}, 1.5 * 0.2),
    "polyline": (strands("polyline", line(1.2), 0.2), {}, 1.2 * 0.4 + np.pi * 0.2 ** 2),
    "polyline end on": (strands("polyline", [(0, 0, 1), (0, 0, -1)], [0.1, 0.5]), {}, np.pi * 0.5 ** 2),
    "sphere": (strands("spheres", [(0.1, 0, 0)], 0.7), {}, np.pi * 0.7 ** 2),
    "stretched sphere": (strands("spheres", [(0, 0, 0)], 1), {"scale": (0.9, 0.4, 2)}, np.pi * 0.9 * 0.4),
    "scaled instances": (strands("ribbon", line(3), 0.2), {"moves": True, "instances": [nodes.Instances(
        translations=[(-0.4, 0, 0), (0.4, 0, 0)], scales=[(0.4,) * 3, (-0.2,) * 3])]}, 1.2 * (0.16 + 0.04)),
}


@pytest.mark.parametrize("part, placing, area", COVERAGE.values(), ids=COVERAGE)
def test_a_shape_covers_its_area(sheaf, part, placing, area):
    pixels = render(sheaf, scene([WHITE], [part], [nodes.Object(mesh=0, **placing)]))
    assert 4 * pixels.mean() == pytest.approx(area, rel=0.005)


def tangle(count=40, points=5):
    steps = np.random.default_rng(1).normal(0, 0.3, (count, points, 3))
    return steps.cumsum(axis=1).reshape(-1, 3), np.arange(count) * points


@pytest.mark.parametrize("shape", ["ribbon", "round"])
def test_the_picture_does_not_depend_on_the_tree(sheaf, shape):
    """Far out of sight, long strands use up the tree's items, so that those in view are cut otherwise."""
    positions, starts = tangle()
    far, far_starts = tangle(6000)
    normals = op("emission", color=op("vector_math", operation="absolute", vector=op("geometry")["normal"]))
    parts = [strands(shape, positions, 0.01, starts),
             strands(shape, far * 20 + (0, 0, 500), 0.01, far_starts)]
    alone, with_others = (render(sheaf, scene([normals], parts[:count]), 48, 4) for count in (1, 2))
    assert alone.mean() > 0.02 and np.array_equal(alone, with_others)


def glowing_box(material):
    corners = np.array([(x, y, z) for x in (-6, 6) for y in (-6, 6) for z in (-6, 6)])
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return nodes.Part(material=material, positions=corners,
                      triangles=[half for a, b, c, d in sides for half in ((a, b, c), (a, c, d))])


@pytest.mark.parametrize("shape, roughness", [("ribbon", 0.1), ("ribbon", 0.9), ("round", 0.4)])
def test_hair_that_absorbs_nothing_vanishes_in_a_white_furnace(sheaf, shape, roughness):
    """The walls are sampled as lights too, so the BSDF's values must agree with its samples."""
    hair = op("principled_hair_bsdf", parametrization="absorption", absorption_coefficient=(0, 0, 0),
              roughness=roughness, radial_roughness=roughness, offset=0.1)
    positions, starts = tangle()
    made = scene([hair, WHITE], [strands(shape, positions, 0.06, starts), glowing_box(1)], view=0.4)
    pixels = render(sheaf, made, 8, 128, "--bounces", 60)
    assert pixels.std() > 0.001 and pixels.mean() == pytest.approx(1, abs=0.01)


def test_points_and_curves_wear_a_standard_material_with_their_colours(sheaf):
    """A convex matt shape under a white sky shows its albedo. The material's back faces are culled."""
    balls = strands("spheres", [(-0.5, 0.5, 0), (0.5, 0.5, -900)], 0.45,
                    colours=[(1, 0, 0, 1), (0, 0.5, 1, 1)])
    rod = strands("polyline", [(-1, -0.5, -500), (1, -0.5, -500)], 0.3, colours=[(0, 0, 0, 1), (1, 1, 0, 1)])
    matt = nodes.Material(base_colour=(0.8, 0.8, 0.8, 1), metallic=0, specular=0)
    pixels = render(sheaf, scene([], [balls, rod], materials=[matt]), 8, 64, "--env", "1,1,1")
    assert pixels[1, 1] == pytest.approx((0.8, 0, 0), abs=0.01)
    assert pixels[1, 5] == pytest.approx((0, 0.4, 0.8), abs=0.01)
    assert pixels[5, :, 0] == pytest.approx(0.8 * (np.arange(8) + 0.5) / 8, abs=0.01)


@pytest.mark.parametrize("shape", ["ribbon", "round", "polyline"])
def test_a_half_clear_strand_dims_a_ray_once(sheaf, shape):
    veil = op("transparent_bsdf", color=(0.5, 0.5, 0.5))
    bent = line(3, 12) + np.outer(np.arange(12) % 2, (0, 0, 0.1))
    pixels = render(sheaf, scene([veil, WHITE], [strands(shape, bent, 0.6), card(1, z=-2)], view=0.3), 8, 4)
    assert pixels == pytest.approx(0.5)


LONG = np.zeros((65537, 3))
DAMAGED = {
    "radii: it has 2 elements where 4 are needed":
        nodes.Part(positions=line(1), curves=[nodes.Curves(radii=[1, 1], starts=[0])]),
    "radii: element 2 is negative": strands("round", line(1), [1, 1, -1, 1]),
    "starts: curves need them": strands("round", line(1), 1, []),
    "starts: the first is 1, and must be 0": strands("round", line(1), 1, [1]),
    "starts: curve 1 has no points": strands("round", line(1), 1, [0, 4000000000]),
    "starts: curve 0 has 65537 points; the limit is 65536": strands("round", LONG, 1),
    "subdivisions: it is 5; the limit is 4": strands("ribbon", line(1), 1, subdivisions=5),
    "triangles: a part that has curves cannot have these":
        strands("round", line(1), 1, triangles=[(0, 1, 2)]),
    "values: it has 4 elements where 1 are needed":
        strands("round", line(1), 1, attributes=[nodes.Attribute(name="a", domain="curve", values=[1] * 4)]),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_damaged_curves_are_refused_by_name(sheaf, cause):
    made = scene([WHITE], meshes=[nodes.Mesh(name="Fur", parts=[DAMAGED[cause]])])
    said = sheaf.run("info", save(sheaf, made), status=2).stderr
    assert '"Fur"' in said and cause in said


@pytest.fixture(scope="module")
def charts(tmp_path_factory):
    made = make_blend(tmp_path_factory.mktemp("hair"), "hair", blender=LATEST)
    assert_trusted(made.with_stem("hair values THICK"))
    return made.parent


def cells(pixels, columns=6):
    side = pixels.shape[1] // columns
    rows = pixels.shape[0] // side
    return pixels[..., :3].reshape(rows, side, columns, side, 3).swapaxes(1, 2).reshape(-1, side * side, 3)


@needs_bpy
@pytest.mark.parametrize("chart, shape", [("values", "RIBBONS"), ("values", "THICK"),
                                          ("values", "THICK_LINEAR"), ("lit", "RIBBONS"), ("lit", "THICK")])
def test_hair_and_points_look_as_in_cycles(sheaf, charts, chart, shape):
    samples, sky = (128, "0.05,0.05,0.05") if chart == "lit" else (1, "0,0,0")
    path = charts / f"hair {chart} {shape}.sheaf"
    if shape == "THICK_LINEAR" and not path.exists():
        pytest.skip("needs Blender 5")
    notes, theirs = json.loads(path.with_suffix(".json").read_text()), read_image(path.with_suffix(".exr"))
    ours = host_render(sheaf, path, "--size", f"{theirs.shape[1]}x{theirs.shape[0]}", "--samples", samples,
                       "--env", sky, "--bounces", 8, "--bounces-by-kind", "4,1,12", "--clamp", 0,
                       "--filter", "gaussian", "--filter-width", 0.01)
    untrusted = {"half clear"} if (chart, shape) == ("lit", "THICK") else set()
    assert notes["findings"] == [f'cycles: object "{name}": its 3D curves are partly transparent'
                                 for name in untrusted]
    strays = {}
    for name, our, their in zip(notes["names"], cells(ours), cells(theirs)):
        whole = abs(our.mean(axis=0) - their.mean(axis=0)).max() / their.mean(axis=0).max()
        by_pixel = abs(our - their).sum() / their.sum()
        if not (whole < 0.02 and by_pixel < 0.12) and name not in untrusted:
            strays[name] = whole, by_pixel
    assert strays == {}
