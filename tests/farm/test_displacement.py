"""True displacement and adaptive subdivision: in the scene format, and from a .blend against Cycles."""

import numpy as np
import pytest

from support.cases import strays
from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, notes_of
from support.graphs import card, host_render, op, save, scene, shader
from support.kernels import run_program
from support.scene_format import nodes

SLOPE = 0.5
OWN_X = op("separate_xyz", vector=op("texture_coordinate")["object"])["x"]
RAMP = op("displacement", height=OWN_X, midlevel=-2, scale=SLOPE)


def shows(output):
    """Plus 4, in the graph's axes: the card's z is -y there."""
    return op("emission", color=op("vector_math", vector=op("geometry")[output], vector_001=(4, 4, 4)))


def seen(sheaf, made):
    pixels = host_render(sheaf, save(sheaf, made), "--size", "8x8", "--samples", 1, "--bounces", 0,
                         "--clamp", 0, "--filter", "gaussian", "--filter-width", 0.01)
    return pixels[..., :3] - 4


def points(numbers):
    return [nodes.Attribute(name="point", values=numbers)]


def test_a_linear_height_makes_a_ramp(sheaf):
    x, minus_z, _ = seen(sheaf, scene([shader(shows("position"), true_displacement=RAMP)])).T
    assert -minus_z == pytest.approx(SLOPE * (x + 2), abs=1e-4) and np.ptp(x) > 1.7


@pytest.mark.parametrize("normals", [None, [(0, 0, 1)] * 4], ids=["flat", "smooth"])
@pytest.mark.parametrize("bump", [{}, {"displacement": RAMP, "undisplaced": op("undisplace")}],
                         ids=["alone", "with a bump"])
def test_the_slope_counts_once_in_the_normal(sheaf, normals, bump):
    made = scene([shader(shows("normal"), true_displacement=RAMP, **bump)], [card(0, normals=normals)])
    assert abs(seen(sheaf, made) - np.array([-SLOPE, -1, 0]) / np.hypot(SLOPE, 1)).max() < 0.002


def test_a_part_that_shares_points_is_pulled_along(sheaf):
    """The left card rises by 1, and takes the right one's left edge with it."""
    raised = shader(shows("position"), true_displacement=op("displacement", height=1, midlevel=0, scale=1))
    parts = [card(0, x=-1, attributes=points([0, 1, 2, 3])), card(1, x=1, attributes=points([1, 4, 5, 2]))]
    x, minus_z, _ = seen(sheaf, scene([raised, shows("position")], parts)).T
    assert -minus_z == pytest.approx(np.minimum(1, 1 - x / 2), abs=1e-4)


@pytest.mark.parametrize("part, weights, words", [
    (card(0, attributes=points([0, 1, 2, 4])), {}, "its mesh has the point 4, which must be below"),
    (card(0, targets=[nodes.Target(positions=np.ones((4, 3)))]), {"weights": [1]},
     "a mesh that is skinned or morphed cannot be displaced"),
], ids=["point", "morph"])
def test_what_cannot_be_displaced_is_named(sheaf, part, weights, words):
    made = scene([shader(shows("position"), true_displacement=RAMP)], [part],
                 [nodes.Object(name="Hill", mesh=0, **weights)])
    with pytest.raises(AssertionError, match=f'"Hill": {words}'):
        run_program(sheaf, "kernels/render_host", save(sheaf, made), "--size", "8x8")


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return make_blend(tmp_path_factory.mktemp("displacement"), "displacement", blender=LATEST)


@needs_bpy
def test_displacement_is_as_cycles_has_it(sheaf, cases):
    assert_trusted(cases)
    assert strays(sheaf, cases) == {}


@needs_bpy
def test_what_auto_leaves_to_cycles(cases):
    assert notes_of(cases)["untrusted"] == {
        "by the view": ['cycles: material "relief": its displacement depends on the view'],
        "both": ['cycles: material "relief": it has both Displacement and Bump'],
        "coarse": ['cycles: object "diced": its adaptive subdivision may be coarse enough to show']}
