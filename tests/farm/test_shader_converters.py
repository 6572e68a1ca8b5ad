"""The converter, vector and colour nodes against Cycles: each choice, both linked and folded on the host."""

import itertools
import subprocess

import numpy as np
import pytest

from support.cycles import PYTHONS, answers_of, evaluate, given, make_blend, needs_bpy, node, version_id
from support.graphs import host_render, op, save, scene

from sheaf.shader_nodes import NODES

# Numbers that are equal, 0, whole or halves meet the operations' edge cases. Floats hold them exactly.
EDGES = [-2, -0.5, 0, 0.5, 1, 3]
COUNT = 2 * len(EDGES) ** 3


def make_points():
    """The numbers a to f and the vectors p to u: first edge cases, then a wide range, then 0 to 1."""
    random = np.random.default_rng(1)
    edges = np.array(list(itertools.product(EDGES, repeat=3)), float)

    def triples(first):
        return np.r_[first, random.uniform(-3, 3, (COUNT // 4, 3)), random.uniform(0, 1, (COUNT // 4, 3))]

    return {**dict(zip("abcdef", np.c_[triples(edges), triples(random.permutation(edges))].T)),
            **{name: triples(random.permutation(edges)) for name in "pqrstu"},
            "sweep": np.linspace(-0.1, 1.1, COUNT), "angle": np.geomspace(1e-3, 2000, COUNT),
            "kelvin": np.geomspace(500, 15000, COUNT), "nanometres": np.linspace(370, 790, COUNT)}


POINTS = make_points()
# The points that are also tried as constants. The second is among the edge cases.
FOLDED_POINT, FOLDED_EDGE = COUNT * 5 // 8, 50

SET_BY_EXPORT = ("interpolate", "extrapolate", "infinite_powers")

RAMP = """
ramp = node.color_ramp
ramp.color_mode, ramp.interpolation, ramp.hue_interpolation = {!r}, {!r}, {!r}
ramp.elements[0].position = 0.1
for place, colour in (0.3, (0.9, 0.1, 0.2, 0.3)), (0.5, (0.1, 0.7, 2, 1)), (0.502, (0.3, 0.9, 0.1, 0)):
    ramp.elements.new(place).color = colour
"""

CURVES = """
mapping = node.mapping
mapping.extend, mapping.use_clip = {!r}, {!r}
for index, curve in enumerate(mapping.curves):
    curve.points[0].location = (-0.25 * index, 0.1)
    curve.points[1].location = (0.9 + 0.1 * index, 0.8)
    curve.points.new(0.3, 0.9 - 0.2 * index).handle_type = "VECTOR" if index == 1 else "AUTO"
    curve.points.new(0.6, 0.5)
mapping.update()
"""


def cases(kind, inputs, outputs=None, setup="", label="", **fixed):
    """Every combination of a kind's choices and flags that `fixed` leaves open. Inputs name POINTS."""
    row = NODES[kind]
    values = {name: [word.upper() for word in option.choices] or [False, True]
              for name, option in row.options.items()
              if option.type in ("choice", "flag") and name not in SET_BY_EXPORT}
    values |= {name: value if isinstance(value, list) else [value] for name, value in fixed.items()}
    for words, output in itertools.product(itertools.product(*values.values()), outputs or row.outputs):
        yield (" ".join(map(str, [kind, *words, output, label])), row.blender_type.removeprefix("ShaderNode"),
               inputs, output, setup, dict(zip(values, words)))


def in_order(kind):
    """Gives each input of a kind its own number or vector."""
    numbers, vectors = iter("abcdef"), iter("pqrstu")
    return {name: next(numbers if socket.type == "float" else vectors)
            for name, socket in NODES[kind].inputs.items()}


def arithmetic_cases():
    yield from cases("math", in_order("math"), use_clamp=False)
    yield from cases("math", in_order("math"), use_clamp=True, operation="ADD")
    yield from cases("math", {"value": "angle"}, label="far", use_clamp=False, operation=["SINE", "COSINE"])
    for kind in "vector_math", "map_range", "clamp":
        yield from cases(kind, in_order(kind))


def mix_cases():
    inputs = {**in_order("mix"), "a_color": "t", "b_color": "u"}
    plain = {"factor_mode": "UNIFORM", "blend_type": "MIX", "clamp_result": False}
    yield from cases("mix", inputs, ["result_float"], **plain, data_type="FLOAT")
    yield from cases("mix", inputs, ["result_vector"], data_type="VECTOR", blend_type="MIX",
                     clamp_result=False)
    yield from cases("mix", inputs, ["result_color"], data_type="RGBA", factor_mode="UNIFORM",
                     clamp_result=False)
    yield from cases("mix", inputs, ["result_color"], **{**plain, "clamp_result": True}, data_type="RGBA")
    yield from cases("mix_rgb", in_order("mix_rgb"), use_clamp=False)
    yield from cases("mix_rgb", in_order("mix_rgb"), use_clamp=True, blend_type="ADD")


def table_cases():
    ramps = [("RGB", way, "NEAR") for way in ("LINEAR", "EASE", "CARDINAL", "B_SPLINE", "CONSTANT")]
    ramps += itertools.product(["HSV", "HSL"], ["LINEAR"], ["NEAR", "FAR", "CW", "CCW"])
    for ramp in [*ramps, ("HSV", "CONSTANT", "NEAR")]:
        yield from cases("color_ramp", {"fac": "sweep"}, setup=RAMP.format(*ramp), label=ramp)
    yield from cases("color_ramp", {"fac": "a"}, setup=RAMP.format("RGB", "CONSTANT", "NEAR"), label="stops")
    for kind in "rgb_curves", "vector_curves", "float_curve":
        yield from cases(kind, in_order(kind), label="straight")
        for curves in itertools.product(["HORIZONTAL", "EXTRAPOLATED"], [False, True]):
            yield from cases(kind, in_order(kind), setup=CURVES.format(*curves), label=curves)


def other_cases(is_blender_5):
    legacy = [] if is_blender_5 else ["separate_rgb", "combine_rgb", "separate_hsv", "combine_hsv"]
    for kind in ["hue_saturation", "brightness_contrast", "gamma", "invert", "separate_color",
                 "combine_color", "mapping", "vector_rotate", "separate_xyz", "combine_xyz", *legacy]:
        yield from cases(kind, in_order(kind))
    yield from cases("normal", {"normal": "p"}, setup="node.outputs[0].default_value = (0.2, -0.9, 0.7)")
    yield from cases("blackbody", {"temperature": "kelvin"})
    yield from cases("wavelength", {"wavelength": "nanometres"})


def make_graphs(is_blender_5):
    graphs = {}
    for name, kind, inputs, output, setup, properties in itertools.chain(
            arithmetic_cases(), mix_cases(), table_cases(), other_cases(is_blender_5)):
        if kind == "VectorMath" and properties["operation"] == "ROUND" and not is_blender_5:
            continue
        links = {socket: given(point, "Fac" if POINTS[point].ndim == 1 else "Vector")
                 for socket, point in inputs.items()}
        graphs[name] = node(kind, links, output, setup, **properties)
        if properties.get("operation") == "POWER":  # The film would show an infinity as 0.
            capped = node("VectorMath", {0: graphs[name], 1: (9, 9, 9)}, operation="MINIMUM")
            graphs[f"{name} capped"] = capped
        for index in [FOLDED_POINT] + [FOLDED_EDGE] * kind.endswith(("MapRange", "Curve")):
            constants = {socket: POINTS[point][index].tolist() for socket, point in inputs.items()}
            graphs[f"{name} folded at {index}"] = node(kind, constants, output, setup, **properties)
    return graphs


@needs_bpy
@pytest.mark.parametrize("blender", PYTHONS, ids=version_id)
def test_converters_give_cycles_values(sheaf, blender):
    version = subprocess.check_output(
        [blender, "-c", "from importlib.metadata import version; print(version('bpy'))"])
    answers = evaluate(sheaf, make_graphs(not version.startswith(b"4.")), POINTS, blender)
    assert answers.findings == []
    assert answers.strays() == {}


@needs_bpy
@pytest.mark.parametrize("blender", PYTHONS, ids=version_id)
def test_vector_transform_and_light_falloff_give_cycles_values(sheaf, blender, tmp_path):
    answers = answers_of(sheaf, make_blend(tmp_path, "spaces", blender=blender))
    assert answers.findings == []
    assert answers.strays() == {}


@pytest.mark.parametrize("value, settings, expected", [
    (0.7, {"mapping": [0.25]}, 0.25),
    (5, {"mapping": [0.25]}, 0.25),
    (0.7, {"mapping": [0.25, 1], "min_x": 1, "max_x": 1}, 0.25),
    (-3, {"mapping": [0.25, 0.5, 1], "extrapolate": 0}, 0.25),
    (1e15, {"mapping": [0.25, 0.5, 1], "extrapolate": 0}, 1),
], ids=["one row", "beyond one row", "no range", "below", "far above"])
def test_a_curve_reads_only_its_own_table(sheaf, value, settings, expected):
    made = scene([op("emission", color=op("float_curve", value=value, **settings))])
    assert host_render(sheaf, save(sheaf, made), "--size", "4x4", "--samples", 1)[1, 1, 0] == expected
