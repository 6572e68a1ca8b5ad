"""The procedural textures draw Cycles' patterns, point for point."""

import numpy as np
import pytest

from support.cycles import PYTHONS, evaluate, every_choice, given, needs_bpy, node, version_id

pytestmark = needs_bpy

COUNT = 48
RANDOM = np.random.default_rng(15)


def spread(low, high, *corners):
    """A number for each point, among them the given corner cases."""
    return RANDOM.permutation([*corners, *RANDOM.uniform(low, high, COUNT - len(corners))])


POINTS = {
    "place": RANDOM.uniform(-1.5, 1.5, (COUNT, 3)), "axis": RANDOM.normal(size=(COUNT, 3)),
    "colour": RANDOM.random((COUNT, 3)), "scale": spread(-2, 6, 1),
    # White Noise reads every bit of W, and Cycles' Attribute node can round a number that has many.
    "w": (spread(-3, 3) * 256).round() / 256 + 0.0,
    "detail": spread(0, 4, 0, 0, 1, 2, 3), "roughness": spread(0.1, 0.8, -0.5, 0, 1),
    "lacunarity": spread(0.5, 2.5, 2), "offset": spread(-0.3, 1.2, 0), "gain": spread(0, 2, 0),
    "distortion": spread(-1, 1.5, 0, 0, 0, 0), "share": spread(0, 1, -0.5, 0, 0, 1, 1.5),
    "randomness": spread(0.1, 1, 0, 1, 1, 1, 2), "exponent": spread(0.4, 4, 1, 2),
    "size": spread(0.2, 0.9), "joint": spread(0, 0.2, 0),
    "round": RANDOM.integers(-4, 5, (COUNT, 3)) / 4,
    "far": RANDOM.uniform(-1, 1, (COUNT, 3)) * 10 ** RANDOM.uniform(4, 7, (COUNT, 1)),
}


def linked(**names):
    """Inputs that vary from point to point, so that the host cannot fold a texture away."""
    return {socket: given(name, "Fac" if np.ndim(POINTS[name]) == 1 else "Vector")
            for socket, name in {"vector": "place", **names}.items()}


OCTAVES = {name: name for name in ("w", "scale", "detail", "roughness", "lacunarity")}
NOISE = linked(**OCTAVES, offset="offset", gain="gain", distortion="distortion")
VORONOI = linked(**OCTAVES, smoothness="share", exponent="exponent", randomness="randomness")
WAVE = linked(scale="scale", distortion="distortion", detail="detail", detail_scale="lacunarity",
              detail_roughness="roughness", phase_offset="w")
BRICK = linked(color1="colour", scale="scale", mortar_size="joint", mortar_smooth="share", bias="offset",
               brick_width="size", row_height="lacunarity")
MAGIC = linked(scale="scale", distortion="distortion")
GABOR = linked(scale="scale", frequency="detail", anisotropy="share", orientation_2d="w",
               orientation_3d="axis")


def voronoi_graphs():
    """Each dimension with each feature and with each metric. The metrics take turns among the features."""
    metrics = ["EUCLIDEAN", "MANHATTAN", "CHEBYCHEV", "MINKOWSKI"]
    features = {"F1": 4, "F2": 2, "SMOOTH_F1": 2, "DISTANCE_TO_EDGE": 1, "N_SPHERE_RADIUS": 1}
    graphs = {}
    for index, dimensions in enumerate(["1D", "2D", "3D", "4D"]):
        for feature, count in features.items():
            for metric in np.roll(metrics, index)[:count].tolist():
                for output, normalize in [("distance", False), ("distance", True), ("color", index % 2 == 0),
                                          ("position", False), ("w", False), ("radius", False)]:
                    graphs[f"voronoi {dimensions} {feature} {metric} {normalize} {output}"] = node(
                        "TexVoronoi", VORONOI, output, voronoi_dimensions=dimensions, feature=feature,
                        distance=metric, normalize=normalize)
    return graphs


def mapped(kind, inputs, **settings):
    return node(f"Tex{kind}", inputs, setup=f"kit.assign(node.texture_mapping, {settings})")


MOVED = {"translation": (0.3, -0.2, 0.1), "rotation": (0.4, -0.7, 1.1), "scale": (0.5, -1.5, 0.8)}
TYPES = ["Noise", "WhiteNoise", "Voronoi", "Wave", "Checker", "Gradient", "Brick", "Magic", "Gabor"]

FAMILIES = {
    "noise": {
        **every_choice("noise_texture", NOISE, together=("noise_dimensions", "noise_type")),
        **{f"noise far {dimensions}": node("TexNoise", linked(vector="far") | {"scale": 1, "detail": 0},
                                           noise_dimensions=dimensions) for dimensions in ("2D", "3D", "4D")},
        "noise under the least detail": node("TexNoise", linked() | {"detail": -1}),
        "noise past the most detail": node("TexNoise", linked() | {"detail": 40, "roughness": 1,
                                                                   "lacunarity": 1.1})},
    "white noise": every_choice("white_noise_texture", linked(w="w")),
    "voronoi": {**voronoi_graphs(), "no scale": node("TexVoronoi", linked() | {"scale": 0}, "position")},
    "wave": {
        **every_choice("wave_texture", WAVE, together=("wave_type", "rings_direction")),
        "wave of the most detail": node("TexWave", linked() | {"distortion": 2, "detail": 15,
                                                               "detail_roughness": 0.7})},
    "checker": every_choice("checker_texture", linked(color1="colour", scale="scale")),
    "gradient": every_choice("gradient_texture", linked()),
    "brick": {f"brick {index} {output}": node("TexBrick", BRICK, output, **options)
              for output in ("color", "fac") for index, options in enumerate([
                  {}, {"offset": 0.3, "offset_frequency": 3, "squash": 0.6, "squash_frequency": 2},
                  {"offset": 1, "offset_frequency": 1, "squash": 2.5, "squash_frequency": 3}])},
    "magic": {
        **{f"magic {depth}": node("TexMagic", MAGIC, "color", turbulence_depth=depth) for depth in range(11)},
        "magic fac": node("TexMagic", MAGIC, "fac")},
    "gabor": every_choice("gabor_texture", GABOR),
    "defaults": {f"new {name}": node(f"Tex{name}", linked()) for name in TYPES},
    # Faces often lie at round coordinates, which are on the borders between cells.
    "borders": {f"round {name}": node(f"Tex{name}", linked(vector="round")) for name in TYPES} | {
        "round radial": node("TexGradient", linked(vector="round"), gradient_type="RADIAL")},
    # Generated coordinates vary within a pixel, so these are textures that change slowly.
    "unlinked": {"unlinked gradient": node("TexGradient"), "unlinked white noise": node("TexWhiteNoise"),
                 "unlinked noise": node("TexNoise", {"scale": 0.05})},
    "own mapping": {
        **{f"mapped {name}": mapped(name, linked(), **MOVED) for name in TYPES if name != "WhiteNoise"},
        **{f"mapped as {kind}": mapped("Noise", linked(), vector_type=kind, **MOVED)
           for kind in ("TEXTURE", "VECTOR", "NORMAL")},
        "other axes": mapped("Noise", linked(), mapping_x="Z", mapping_y="NONE", mapping_z="X", **MOVED),
        "flat normal": mapped("Noise", linked(), vector_type="NORMAL", scale=(1, 0, 1)),
        "unmoved normal": mapped("Noise", linked(), vector_type="NORMAL"),
        "limited": mapped("Noise", linked(), use_min=True, use_max=True, **MOVED),
        "mapped and unlinked": mapped("Gradient", {}, translation=(0.2, 0, 0), scale=(0.5, 1, 1))},
    "folded": {f"constant {name}": node(f"Tex{name}", {"vector": node("RGB")}) for name in TYPES},
}
GRAPHS = {name: graph for graphs in FAMILIES.values() for name, graph in graphs.items()}


@pytest.fixture(scope="module", params=PYTHONS, ids=version_id)
def answers(module_sheaf, request):
    return evaluate(module_sheaf, GRAPHS, POINTS, request.param)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_texture_has_cycles_values(answers, family):
    assert answers.theirs.keys() & FAMILIES[family].keys()
    assert {name: error for name, error in answers.strays().items() if name in FAMILIES[family]} == {}


def test_auto_trusts_every_texture(answers):
    assert answers.findings == []
