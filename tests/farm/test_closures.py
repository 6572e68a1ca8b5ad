"""The closures of shader graphs, run on the host: against Cycles, and against the laws of physics."""

import itertools
import os

import numpy as np
import pytest

from support import closures
from support.chi_squared import EVERYWHERE, RANDOM, sphere_surprise
from support.closure_cases import (FILM, NODES, SHADERS, TANGENT, WHITE, conductor, glass, glossy, metal,
                                   principled, sheen)
from support.closures import ask_cycles, ask_sheaf, even_randoms, node, patch, shader, sheaf_chart, unit

PYTHONS = [path for path in os.environ.get("SHEAF_TEST_BPY", "").split(":") if path]
SLANT = patch((0.6, 0.5, 0.6), bent=unit((0.7, 0.2, 0.6)))


def spiral_of_patches(count):
    """From nearly edge on to head on, front and back by turns, with normals bent by up to 30 degrees."""
    cosines, angles = 0.08 + 0.92 * (np.arange(count) + 0.5) / count, 2.4 * np.arange(count)
    normals = np.c_[np.sqrt(1 - cosines[:, None] ** 2) * np.c_[np.cos(angles), np.sin(angles)], cosines]
    bent = unit(normals + 0.5 * unit(np.random.default_rng(1).normal(size=(count, 3))))
    return [patch(normals[index], index % 2 == 0, bent[index]) for index in range(count)]


SUNS = unit([(0.3, 0.2, 1), (1, -0.3, 0.3), (-0.5, 0.8, -0.6), (0.2, 0.25, -1)]).tolist()
CHARTS = [{"shaders": list(SHADERS.values()), "patches": spiral_of_patches(24), "lights": SUNS, "samples": 1},
          {"shaders": list(SHADERS.values()), "patches": spiral_of_patches(6), "lights": [None],
           "samples": 4096}]

# Blender 4 has other thin films, and lets light leak around the bent normals of some lobes.
OTHER_BEFORE_5 = [name for name in SHADERS if "film" in name] + ["bent velvet", "bent toon", "bent glossy",
                                                                 "uncorrected glossy"]
# At a grazing view, Cycles' samples of these add light that its own evaluation of them does not have.
OTHER_UNDER_SKY = ["glossy ASHIKHMIN_SHIRLEY 0.9", "glossy ASHIKHMIN_SHIRLEY stretched by -0.5"]


@pytest.fixture(scope="module")
def our_charts():
    return [sheaf_chart(chart) for chart in CHARTS]


@pytest.mark.parametrize("python", PYTHONS)
def test_closures_are_within_two_percent_of_cycles(our_charts, python, tmp_path):
    version, their_charts = ask_cycles(python, tmp_path, CHARTS)
    errors = {}
    for row, name in enumerate(SHADERS):
        if version < (5, 0) and name in OTHER_BEFORE_5 or version < (5, 2) and "thin wall" in name:
            continue
        # A value near 0 is judged against a floor, which is higher where the chart has noise.
        for light, floor, ours, theirs in zip(("suns", "sky"), (0.005, 0.05), our_charts, their_charts):
            if light == "suns" or name not in OTHER_UNDER_SKY:
                errors[name, light] = (abs(ours[:, row] - theirs[:, row]) / (theirs[:, row] + floor)).max()
        assert their_charts[1][:, row].max() > 0.01, name
    assert {case: error for case, error in errors.items() if not error < 0.02} == {}


ROUGH = ["diffuse", "rough diffuse", "translucent", "glossy GGX 0.35", "glossy MULTI_GGX 0.9",
         "glossy BECKMANN 0.35", "glossy ASHIKHMIN_SHIRLEY 0.35",
         *(name for name in NODES if "stretched" in name),
         "metal", "conductor film", "glass GGX 0.4 1.5", "glass MULTI_GGX 0.6 0.7", "glass BECKMANN 0.5 1.45",
         "refraction GGX 0.5", "sheen MICROFIBER 0.8", "sheen ASHIKHMIN 0.3", "toon DIFFUSE", "toon GLOSSY",
         "principled brushed", "principled frosted", "principled sheen", "bent principled", "sum",
         "thin wall, frosted"]


@pytest.mark.parametrize("name", ROUGH)
def test_samples_follow_the_pdf(name):
    told = ask_sheaf([(SHADERS[name], SLANT)], EVERYWHERE, RANDOM)[0]
    pdfs = told["pdf"]
    if name.startswith("bent"):  # samples that would pass through the triangle are dropped
        pdfs = pdfs * (EVERYWHERE @ SLANT["normal"] > 0)
    assert sphere_surprise(np.c_[told["direction"], told["sample_pdf"]], pdfs) < 4


def white(**values):
    return principled(Base_Color=WHITE, **values)


# How much of a white world each may lose, and none may add more than 2%.
FURNACE = {
    "diffuse": (node("Diffuse", Color=WHITE, Roughness=0), 0),
    "rough diffuse": (node("Diffuse", Color=WHITE, Roughness=1), 0),
    "translucent": (node("Translucent", Color=WHITE), 0),
    "transparent": (node("Transparent", Color=WHITE), 0),
    "glossy": (glossy("MULTI_GGX", 0.9, Color=WHITE), 0),
    "Beckmann": (glossy("BECKMANN", 0.4, Color=WHITE), 0.1),
    "Ashikhmin and Shirley": (glossy("ASHIKHMIN_SHIRLEY", 0.3, Color=WHITE), 0.3),
    "metal": (metal("MULTI_GGX", 0.6, Base_Color=WHITE, Edge_Tint=WHITE), 0),
    "clear glass": (glass("GGX", 0, Color=WHITE), 0),
    "frosted glass": (glass("MULTI_GGX", 0.7, Color=WHITE), 0.05),
    "glass of an index below 1": (glass("MULTI_GGX", 0.4, 0.6, Color=WHITE), 0.03),
    "glass under a film": (glass("GGX", 0, Color=WHITE, **FILM), 0),
    "refraction": (glass("GGX", 0.2, 1.05, "Refraction", Color=WHITE), 0.5),
    "sheen": (sheen("MICROFIBER", 1, Color=WHITE), 0.7),
    "velvet": (sheen("ASHIKHMIN", 1, Color=WHITE), 0.9),
    "toon": (node("Toon", component="DIFFUSE", Color=WHITE, Size=0.5), 0),
    "thin wall": (white(Transmission_Weight=1, Thin_Wall=True), 0),
    "principled": (white(), 0),
    "principled, half metal": (white(Metallic=0.5, Roughness=0.8), 0),
    "principled, every layer": (white(Coat_Weight=1, Coat_Roughness=0.3, Sheen_Weight=1, Alpha=0.7,
                                      Transmission_Weight=0.5, Roughness=0.3, Diffuse_Roughness=0.5), 0),
}


@pytest.mark.parametrize("name", FURNACE)
def test_furnace(name):
    asked, loss = FURNACE[name]
    views = [patch((np.sqrt(1 - cosine ** 2), 0, cosine), front)
             for cosine in (0.35, 0.7, 1) for front in (0, 1)]
    found = ask_sheaf([(shader(asked), at) for at in views], randoms=even_randoms(4096))["weight"].mean(1)
    assert 0.98 - loss < found.min() and found.max() < 1.02, found


def test_more_lobes_than_the_list_holds_add_up():
    nodes = [NODES[name] for name in ("principled coat", "principled frosted", "principled sheen", "metal",
                                      "translucent", "mirror", "rough diffuse", "sheen ASHIKHMIN 0.8")]
    cases = [(shader(one), SLANT) for one in nodes] + [(shader(*nodes), SLANT)]
    *each, together = ask_sheaf(cases, SUNS[1], even_randoms(40000))
    assert together["value"].std(axis=0).max() > 0.01, "the list did not overflow"
    for member in ("value", "weight"):
        assert together[member].mean(axis=0) == pytest.approx(sum(one[member].mean(axis=0) for one in each),
                                                              rel=0.02)


def test_filter_glossy_roughens_what_is_smoother_and_nothing_else():
    def values(roughness, min_alpha):
        return ask_sheaf([(shader(glass("GGX", roughness)), SLANT)], SUNS, min_alpha=min_alpha)["value"]

    assert not values(0, 0).any()
    assert values(0, 0.25) == pytest.approx(values(0.5, 0))
    assert values(0.7, 0.25) == pytest.approx(values(0.7, 0))


@pytest.mark.parametrize("option, bounces", [
    (0, {closures.DIFFUSE, closures.GLOSSY, closures.GLOSSY | closures.TRANSMIT}),
    (closures.NO_REFLECTION, {closures.DIFFUSE, closures.GLOSSY | closures.TRANSMIT}),
    (closures.NO_REFRACTION, {closures.DIFFUSE, closures.GLOSSY}),
])
def test_a_caustics_switch_removes_its_bounces(option, bounces):
    asked = shader(principled(Metallic=0.3, Transmission_Weight=0.5, Coat_Weight=1, Coat_Roughness=0.2))
    told = ask_sheaf([(asked, SLANT)], randoms=even_randoms(256), options=option)[0]
    assert set(told["bounce"][told["weight"].any(axis=1)]) == bounces


def test_inputs_out_of_range_give_finite_light():
    nodes = []
    for amount, ior, colour in itertools.product((-1, 0, 0.004, 1, 50), (-1, 0, 1, 1.00001, 1000),
                                                 (-1, 0, 1, 9)):
        rgb = (colour, 1, 0)
        shape = {"Anisotropy": amount, "Rotation": ior, "Tangent": (0, 0, 0) if colour else TANGENT}
        film = {"Thin_Film_Thickness": 1e5 * colour, "Thin_Film_IOR": amount}
        nodes += [
            principled(Base_Color=rgb, Roughness=amount, IOR=ior, Metallic=0.3, Transmission_Weight=0.3,
                       Specular_IOR_Level=amount, Specular_Tint=rgb, Coat_Weight=amount, Coat_IOR=ior,
                       Coat_Tint=rgb, Sheen_Weight=amount, Sheen_Roughness=amount, Diffuse_Roughness=amount,
                       Thin_Wall=colour > 0, Normal="bent", **film),
            *(glossy(name, amount, Color=rgb, **shape) for name in closures.DISTRIBUTIONS),
            *(glass(name, amount, ior, Color=rgb, **film) for name in ("MULTI_GGX", "BECKMANN")),
            conductor("MULTI_GGX", amount, IOR=(ior, 0, 1), Extinction=rgb, **film),
            sheen("ASHIKHMIN", amount), node("Toon", component="GLOSSY", Size=amount, Smooth=ior),
        ]
    patches = [patch((0, 0, 1), bent=(0, 0, -1)), patch((1, 0, 1e-6), False), SLANT]
    directions = np.r_[SUNS, [(0, 0, 1), (0, 0, -1), (1, 0, 0), (0, 1, 0)]]
    randoms = list(itertools.product((0, 1 - 2 ** -24), repeat=3))
    cases = [(shader(each), at) for each in nodes for at in patches]
    told = ask_sheaf(cases, directions, randoms)
    for member in ("value", "pdf", "weight", "sample_pdf"):
        sound = (np.isfinite(told[member]) & (told[member] >= 0)).reshape(len(cases), -1).all(axis=1)
        assert sound.all(), (member, cases[sound.argmin()])
    assert np.linalg.norm(told["direction"][told["weight"].any(axis=2)], axis=1) == pytest.approx(1, abs=1e-3)
