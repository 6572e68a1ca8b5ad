"""Each material property and texture channel, against values worked out from glTF's formulas."""

import numpy as np
import pytest

from support.chart import RED, Chart, assert_shows, linear
from support.gltf import box, quad, rotation

# Under a white sky, a flat surface seen head on shows all that it reflects, lets through and emits.
sky = Chart(rtol=0.02, atol=0.003)
# Under a lamp of pi lux from one side, a Lambertian surface shows its colour times the cosine.
lamp = Chart(rtol=0.02, atol=0.003)
TO_LAMP = np.array([0.36, 0.48, 0.8])

GOLD = np.array([1, 0.7, 0.3])
TEXEL = (51, 102, 153, 204)  # 0.2, 0.4, 0.6 and 0.8 as data
TEXEL_COLOUR = linear(TEXEL[:3])
MIRROR = {"colour": 0, "roughness": 0}
NO_HIGHLIGHT = {"specular": {"specularFactor": 0}}


def with_textures(scene, fields):
    """Any key that ends in "Texture" holds its one texel."""
    return {key: scene.texture([[value]]) if key.endswith("Texture")
            else with_textures(scene, value) if isinstance(value, dict) else value
            for key, value in fields.items()}


def swatch(chart, name, expected, shape=quad(), tolerance=None, **fields):
    chart.add(name, lambda scene: scene.add(shape, scene.material(**with_textures(scene, fields))), expected,
              **({"rtol": tolerance} if tolerance else {}))


def reflectance(outside, inside):
    return ((inside - outside) / (inside + outside)) ** 2


swatch(sky, "lambertian", GOLD, colour=GOLD, **NO_HIGHLIGHT)
swatch(sky, "dielectric", 0.04, **MIRROR)
swatch(sky, "metal", GOLD, colour=GOLD, metallic=1, roughness=0)
swatch(sky, "rough_metal_loses_nothing", 1, metallic=1)
swatch(sky, "metallic_texture", 0.04 * 0.4, **MIRROR, metallic=1, metallicRoughnessTexture=TEXEL)
swatch(sky, "ior", reflectance(1, 2.5), **MIRROR, ior={"ior": 2.5})
swatch(sky, "specular", 0.04 * 0.5 * GOLD * 10, **MIRROR,
       specular={"specularFactor": 0.5, "specularColorFactor": GOLD * 10})
swatch(sky, "specular_textures", 0.8 * 0.8 * TEXEL_COLOUR, **MIRROR,
       specular={"specularTexture": TEXEL, "specularColorTexture": TEXEL, "specularColorFactor": [20] * 3})
swatch(sky, "clearcoat", 0.04, **MIRROR, metallic=1, clearcoat={"clearcoatFactor": 1})
swatch(sky, "clearcoat_texture", 0.04 * 0.2, **MIRROR, metallic=1,
       clearcoat={"clearcoatFactor": 1, "clearcoatTexture": TEXEL})
swatch(sky, "emission", 50 * GOLD, colour=0, **NO_HIGHLIGHT, emission=50 * GOLD)
swatch(sky, "emission_texture", 5 * TEXEL_COLOUR, colour=0, **NO_HIGHLIGHT, emission=5, emissiveTexture=TEXEL)
swatch(sky, "specular_glossiness", GOLD * 0.5, colour=RED, pbrSpecularGlossiness={
    "diffuseFactor": (0, 0, 0, 1), "specularFactor": GOLD * 0.5, "glossinessFactor": 1})
swatch(sky, "specular_glossiness_texture", TEXEL_COLOUR, pbrSpecularGlossiness={
    "diffuseFactor": (0, 0, 0, 1), "specularGlossinessTexture": (*TEXEL[:3], 255)})
swatch(sky, "thin_transmission", 0.04 + 0.96 * GOLD, colour=GOLD, roughness=0,
       transmission={"transmissionFactor": 1})
swatch(sky, "absorption", GOLD ** 2, box((2, 2, 1)), roughness=0, ior={"ior": 1},
       transmission={"transmissionFactor": 1},
       volume={"thicknessFactor": 1, "attenuationColor": GOLD, "attenuationDistance": 0.5})
swatch(sky, "film_of_no_thickness", 0.04, **MIRROR,
       iridescence={"iridescenceFactor": 1, "iridescenceThicknessMaximum": 0})
# A film too thick for its waves to keep step reflects as two plain boundaries do.
TOP, BOTTOM = reflectance(1, 2.5), reflectance(2.5, 1.5)
THICK_FILM = TOP + (1 - TOP) ** 2 * BOTTOM / (1 - TOP * BOTTOM)
THICK = {"iridescenceFactor": 1, "iridescenceIor": 2.5, "iridescenceThicknessMaximum": 5000}
swatch(sky, "thick_film", THICK_FILM, **MIRROR, iridescence=THICK)
swatch(sky, "film_texture", 0.2 * THICK_FILM + 0.8 * 0.04, **MIRROR,
       iridescence={**THICK, "iridescenceTexture": TEXEL})
# A quarter of a wave of green light, at the root of the glass's index: an anti-reflection coating.
sky.add("quarter_wave_film", lambda scene: scene.add(quad(), scene.material(**MIRROR, iridescence={
    "iridescenceFactor": 1, "iridescenceIor": 1.5 ** 0.5, "iridescenceThicknessMinimum": 0,
    "iridescenceThicknessMaximum": 550 / 4 / 1.5 ** 0.5 / 0.4,
    "iridescenceThicknessTexture": scene.texture([[TEXEL]])})), 0, atol=0.01)


def add_backlit_case(name, expected, **fields):
    def build(scene):
        scene.add(quad(centre=(0, 0, 0.01)), scene.material(**with_textures(scene, fields)))
        scene.add(quad(2.5), scene.glowing(3))

    sky.add(name, build, expected)


add_backlit_case("transmission_texture", 0.2 * 3 + 0.8, roughness=0, ior={"ior": 1},
                 transmission={"transmissionFactor": 1, "transmissionTexture": TEXEL})
add_backlit_case("diffuse_transmission", 0.25 * 3 * GOLD + 0.75 * 0.5, colour=0.5, **NO_HIGHLIGHT,
                 diffuse_transmission={"diffuseTransmissionFactor": 0.25,
                                       "diffuseTransmissionColorFactor": GOLD})
add_backlit_case("diffuse_transmission_textures", 0.8 * 3 * TEXEL_COLOUR, colour=0, **NO_HIGHLIGHT,
                 diffuse_transmission={"diffuseTransmissionFactor": 1, "diffuseTransmissionTexture": TEXEL,
                                       "diffuseTransmissionColorTexture": TEXEL})


def add_refraction_case(name, expected, thickness):
    """A slab at 45 degrees moves a ray aside by 0.33 of its thickness, here onto a red mark."""
    def build(scene):
        glass = scene.material(roughness=0, **NO_HIGHLIGHT, transmission={"transmissionFactor": 1},
                               volume={"thicknessFactor": thickness})
        scene.add(box((2, 9, 2)), glass, rotation=rotation((1, 0, 0), 45))
        scene.add(quad(2, 2, (0, 1.658 - 0.5, -6)), scene.unlit(RED))
        scene.add(quad(2, 8, (0, 0, -7)), scene.unlit(0))

    sky.add(name, build, expected, atol=0.1)


add_refraction_case("volume_refracts", [[RED], [RED], [RED], [0]], 1)
add_refraction_case("thin_wall_does_not", [[RED], [(0.68, 0, 0)], [0], [0]], 0)


def ggx(alpha_x, alpha_y, to_lamp=TO_LAMP):
    """A white highlight in one scattering, times the lamp's pi lux, for a view along the normal."""
    half = (to_lamp + (0, 0, 1)) / np.linalg.norm(to_lamp + (0, 0, 1), axis=-1, keepdims=True)
    density = 1 / (alpha_x * alpha_y * np.sum((half / (alpha_x, alpha_y, 1)) ** 2, axis=-1) ** 2)
    visibility = 0.5 / (to_lamp[..., 2] + np.linalg.norm(to_lamp * (alpha_x, alpha_y, 1), axis=-1))
    return density * visibility * to_lamp[..., 2]


def whole_ggx(*alphas):
    """With the light that scatters again put back."""
    height, turn = (np.mgrid[:500, :100] + 0.5) / [[[500]], [[100 / (2 * np.pi)]]]
    across = np.sqrt(1 - height ** 2)
    hemisphere = np.stack([across * np.cos(turn), across * np.sin(turn), height], axis=-1)
    return ggx(*alphas) / (2 * ggx(*alphas, hemisphere).mean())


def charlie(alpha):
    """The specification's sheen, with its fit of the shadowing, under the same lamp."""
    def fit(cosine):
        rough = np.array([21.5473, 3.82987, 0.19823, -1.97760, -4.32054])
        smooth = np.array([25.3245, 3.32435, 0.16801, -1.27393, -4.85967])
        a, b, c, d, e = rough + (1 - alpha) ** 2 * (smooth - rough)
        return a / (1 + b * cosine ** c) + d * cosine + e

    shadowing = sum(np.exp(2 * fit(0.5) - fit(1 - cosine)) for cosine in (1, TO_LAMP[2]))
    sine = np.sqrt((1 - TO_LAMP[2]) / 2)
    return (2 + 1 / alpha) * sine ** (1 / alpha) / 2 / (4 * (1 + shadowing))


# Multiple scattering adds a few percent to these.
SHINY = {"metallic": 1, "roughness": 0.4, "tolerance": 0.07}
STRETCHED = 0.16 + 0.84 * 0.25
swatch(lamp, "cosine", 0.8 * GOLD, colour=GOLD, **NO_HIGHLIGHT)
swatch(lamp, "unlit", GOLD, colour=GOLD, unlit={})
swatch(lamp, "highlight", ggx(0.16, 0.16), **SHINY)
swatch(lamp, "roughness_texture", ggx(0.16, 0.16), **{**SHINY, "roughness": 1},
       metallicRoughnessTexture=(0, 102, 255))
swatch(lamp, "glossiness", ggx(0.16, 0.16), tolerance=0.07,
       pbrSpecularGlossiness={"diffuseFactor": (0, 0, 0, 1), "glossinessFactor": 0.6})
swatch(lamp, "diffuse_of_specular_glossiness", 0.8 * TEXEL_COLOUR,
       pbrSpecularGlossiness={"diffuseTexture": TEXEL, "specularFactor": (0, 0, 0)}, tolerance=0.06)
swatch(lamp, "clearcoat_roughness", 0.04 * ggx(0.16, 0.16), colour=0, tolerance=0.07, **NO_HIGHLIGHT,
       clearcoat={"clearcoatFactor": 1, "clearcoatRoughnessFactor": 1, "clearcoatRoughnessTexture": TEXEL})
swatch(lamp, "sheen", GOLD * charlie(1), colour=0, **NO_HIGHLIGHT,
       sheen={"sheenColorFactor": GOLD, "sheenRoughnessFactor": 1})
swatch(lamp, "sheen_textures", TEXEL_COLOUR * charlie(0.64), colour=0, **NO_HIGHLIGHT,
       sheen={"sheenColorFactor": (1, 1, 1), "sheenRoughnessFactor": 1, "sheenColorTexture": TEXEL,
              "sheenRoughnessTexture": TEXEL})
STRETCHY = {**SHINY, "tolerance": 0.03}
swatch(lamp, "anisotropy", whole_ggx(STRETCHED, 0.16), **STRETCHY, anisotropy={"anisotropyStrength": 0.5})
swatch(lamp, "anisotropy_rotation", whole_ggx(0.16, STRETCHED), **STRETCHY,
       anisotropy={"anisotropyStrength": 0.5, "anisotropyRotation": np.pi / 2})
swatch(lamp, "anisotropy_texture", whole_ggx(0.16, STRETCHED), **STRETCHY,
       anisotropy={"anisotropyStrength": 1, "anisotropyTexture": (128, 255, 128)})

TILT = (166, 153, 245)
MATTE = {**NO_HIGHLIGHT, "normalTexture": TILT}


def tilted(signs=(1, 1, 1)):
    normal = (np.array(TILT) / 127.5 - 1) * signs
    return normal @ TO_LAMP / np.linalg.norm(normal)


swatch(lamp, "generated_tangents", tilted(), **MATTE)
swatch(lamp, "generated_tangents_of_mirrored_uvs", tilted((-1, 1, 1)),
       {**quad(), "TEXCOORD_0": quad()["TEXCOORD_0"] * (-1, 1)}, **MATTE)
swatch(lamp, "given_tangents", tilted((1, -1, 1)), {**quad(), "TANGENT": [(1, 0, 0, -1)] * 4}, **MATTE)
swatch(lamp, "given_normals", 0.856, {**quad(), "NORMAL": [(0.6, 0, 0.8)] * 4}, **NO_HIGHLIGHT)
swatch(lamp, "generated_normals", 0.8, {key: quad()[key] for key in ("POSITION", "indices")}, **NO_HIGHLIGHT)
swatch(lamp, "zero_normals", 0.8, {**quad(), "NORMAL": np.zeros((4, 3))}, **NO_HIGHLIGHT)


@lamp.case(tilted((0.5, 0.5, 1)))
def normal_scale(scene):
    scene.add(quad(), scene.matte(normalTexture=scene.texture([[TILT]], scale=0.5)))


@lamp.case(tilted((-1, 1, 1)))
def normal_map_on_a_mirrored_node(scene):
    scene.add(quad(), scene.matte(normalTexture=scene.texture([[TILT]])), scale=(-1, 1, 1))


@lamp.case((0.36 * 0.3 + 0.8 * 0.8) / np.hypot(0.3, 0.8))
def normals_under_uneven_scale(scene):
    scene.add({**quad(1, 2), "NORMAL": [(0.6, 0, 0.8)] * 4}, scene.matte(), scale=(2, 1, 1))


@pytest.fixture(scope="module")
def under_sky(module_sheaf):
    scene = sky.scene().save(module_sheaf.folder / "sky.glb")
    return module_sheaf.render(scene, *sky.options(), "--samples", 256, "--env", "1,1,1")


@pytest.fixture(scope="module")
def under_lamp(module_sheaf):
    scene = lamp.scene()
    scene.light("directional", np.pi, direction=-TO_LAMP)
    return module_sheaf.render(scene.save(module_sheaf.folder / "lamp.glb"), *lamp.options(), "--samples", 4)


@pytest.mark.parametrize("name", sky.cases)
def test_under_a_white_sky(under_sky, name):
    sky.check(under_sky, name)


@pytest.mark.parametrize("name", lamp.cases)
def test_under_a_lamp(under_lamp, name):
    lamp.check(under_lamp, name)


def test_variants(sheaf):
    shown = Chart()
    shown.add("quad", lambda scene: scene.add(quad(), scene.unlit(0.5)), None)
    scene = shown.scene()
    scene.variants(red=scene.unlit(RED), printed=scene.unlit(baseColorTexture=scene.texture([[TEXEL]])))
    path = scene.save(sheaf.folder / "variants.glb")
    for options, colour in ((), 0.5), (("--variant", "red"), RED), (("--variant", "printed"), TEXEL_COLOUR):
        pixels = sheaf.render(path, *shown.options(), "--samples", 1, "--env", "0,0,0", *options)
        assert_shows(shown.cell(pixels, "quad"), colour)
    message = sheaf.run("render", path, "--variant", "blue", "-o", "out.exr", status=2).stderr
    assert "blue" in message and "printed" in message
