"""Accessors, primitives, nodes and textures, in unlit materials before a black background."""

import ctypes
import ctypes.util

import numpy as np
import OpenImageIO as oiio
import pytest

from support.chart import BLUE, GREEN, RED, WHITE, Chart, linear
from support.farm import assert_same_pixels
from support.gltf import CLAMP, MIRROR, REPEAT, inside_out, joined, quad, rotation

chart = Chart()
QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
TOP_RIGHT = [[0, 1], [0, 0]]


def corner():
    return quad(1, centre=(0.5, 0.5, 0))


def quartered(scene, **fields):
    return scene.unlit(baseColorTexture=scene.texture(np.array(QUARTERS) * 255, **fields))


def raw_accessor(scene, view, component_type, shape, count=4, **fields):
    return scene.append("accessors", bufferView=view, componentType=component_type, type=shape, count=count,
                        **fields)


@chart.case(QUARTERS)
def interleaved(scene):
    shape = quad()
    rows = np.hstack([shape["TEXCOORD_0"], shape["POSITION"]]).astype(np.float32)
    view = scene.view(rows.tobytes(), byteStride=20)
    scene.add({**shape, "TEXCOORD_0": raw_accessor(scene, view, 5126, "VEC2"),
               "POSITION": raw_accessor(scene, view, 5126, "VEC3", byteOffset=8)}, quartered(scene))


def add_sparse(scene, accessor, indices, values):
    scene.json["accessors"][accessor]["sparse"] = {
        "count": len(indices), "values": {"bufferView": scene.view(np.float32(values).tobytes())},
        "indices": {"bufferView": scene.view(np.uint16(indices).tobytes()), "componentType": 5123}}
    return accessor


@chart.case([[1, 1], [0, 0]])
def sparse(scene):
    positions = add_sparse(scene, scene.accessor(quad()["POSITION"]), [0, 1], [(-1, 0, 0), (1, 0, 0)])
    scene.add({**quad(), "POSITION": positions}, scene.unlit())


@chart.case(TOP_RIGHT)
def sparse_over_zeros(scene):
    positions = add_sparse(scene, raw_accessor(scene, None, 5126, "VEC3"), [1, 2, 3],
                           corner()["POSITION"][1:])
    scene.add({**quad(), "POSITION": positions}, scene.unlit())


def add_quantised_case(kind, normalised):
    def build(scene):
        largest = np.iinfo(kind).max
        shape = corner()
        shape["POSITION"] = scene.accessor((shape["POSITION"] * largest).astype(kind), normalized=normalised)
        shape["TEXCOORD_0"] = scene.accessor((shape["TEXCOORD_0"] * largest).astype(kind), normalized=True)
        scene.add(shape, quartered(scene), translation=(-1, -1, 0),
                  scale=[2 if normalised else 2 / largest] * 3)

    chart.add(f"{'normalised' if normalised else 'quantised'}_{kind}", build, QUARTERS)


def add_index_case(kind):
    def build(scene):
        scene.add({**corner(), "indices": scene.accessor(corner()["indices"].astype(kind))}, scene.unlit())

    chart.add(f"indices_{kind}", build, TOP_RIGHT)


def add_mode_case(name, mode, order, expected):
    def build(scene):
        scene.node(mesh=scene.mesh({"POSITION": corner()["POSITION"][order]}, scene.unlit(), mode=mode))

    chart.add(name, build, expected)


for integer in ("int8", "uint8", "int16", "uint16"):
    add_quantised_case(integer, True)
    add_quantised_case(integer, False)
for integer in ("uint8", "uint16", "uint32"):
    add_index_case(integer)
add_mode_case("no_indices", 4, [0, 1, 2, 0, 2, 3], TOP_RIGHT)
add_mode_case("strip", 5, [0, 1, 3, 2], TOP_RIGHT)
add_mode_case("fan", 6, [0, 1, 2, 3], TOP_RIGHT)


def meshopt_accessor(scene, values, mode):
    library = ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))
    size, packed, stride = ctypes.c_size_t, ctypes.create_string_buffer(4096), values[0].nbytes
    encode = library.meshopt_encodeIndexBuffer if mode == "TRIANGLES" else library.meshopt_encodeVertexBuffer
    length = encode(packed, size(len(packed)), values.tobytes(), size(len(values)), size(stride))
    accessor = scene.accessor(np.zeros_like(values))
    plain, compressed = scene.json["bufferViews"][-1], scene.json["bufferViews"][scene.view(packed[:length])]
    plain["extensions"] = {
        "EXT_meshopt_compression": {**compressed, "mode": mode, "count": len(values), "byteStride": stride}}
    return accessor


@chart.case(TOP_RIGHT)
def meshopt(scene):
    scene.add({"POSITION": meshopt_accessor(scene, np.float32(corner()["POSITION"]), "ATTRIBUTES"),
               "indices": meshopt_accessor(scene, np.uint32(corner()["indices"]), "TRIANGLES")},
              scene.unlit())


@chart.case(TOP_RIGHT)
def degenerate_triangles_and_zero_normals(scene):
    shape = joined(corner(), quad(0), quad(0, 2))
    scene.add({**shape, "NORMAL": shape["NORMAL"] * 0}, scene.unlit())


@chart.case([[1, 0], [0, 0]])
def nested_transforms(scene):
    parent = scene.node(rotation=rotation((0, 0, 1), 90), scale=(0.5, 0.25, 1))
    scene.add(quad(2, 4), scene.unlit(), parent=parent, translation=(1, 2, 0))


@chart.case([[GREEN, RED], [WHITE, BLUE]])
def mirrored_node_keeps_its_front(scene):
    scene.add(quad(), quartered(scene), scale=(-1, 1, 1))


@chart.case(0)
def scale_of_zero(scene):
    scene.add(quad(), scene.unlit(), scale=(0, 0, 0))


@chart.case([[0, 1], [1, 0]])
def gpu_instancing(scene):
    scene.instances(scene.mesh(quad(0.5, centre=(0.25, 0.25, 0)), scene.unlit()),
                    TRANSLATION=[(0, 0, 0), (0, -1, 0)], SCALE=[(2, 2, 2)] * 2,
                    ROTATION=[(0, 0, 0, 1), rotation((0, 0, 1), 90)])


@chart.case(0)
def hidden_parent(scene):
    scene.add(quad(), scene.unlit(),
              parent=scene.node(extensions={"KHR_node_visibility": {"visible": False}}))


@chart.case([[GREEN, RED]])
def only_a_double_sided_back_shows(scene):
    scene.add(inside_out(quad(1, 2, (-0.5, 0, 1))), scene.unlit(RED))
    scene.add(inside_out(quad(1, 2, (0.5, 0, 1))), scene.unlit(RED, doubleSided=True))
    scene.add(quad(), scene.unlit(GREEN))


@chart.case([[(0.125, 0.75, 0), (0.375, 0.25, 0)]], atol=0.01)
def vertex_colours(scene):
    scene.add({**quad(), "COLOR_0": [GREEN, RED, RED, GREEN]}, scene.unlit((0.5, 1, 1)))


@chart.case((0.2, 0.4, 1))
def vertex_colours_in_bytes(scene):
    colours = scene.accessor(np.uint8([(51, 102, 255, 255)] * 4), normalized=True)
    scene.add({**quad(), "COLOR_0": colours}, scene.unlit())


@chart.case(linear((32, 128, 200)) * 0.5)
def colour_textures_are_srgb(scene):
    scene.add(quad(), scene.unlit(0.5, baseColorTexture=scene.texture([[(32, 128, 200)]])))


@chart.case([[0, 0.25, 0.75, 1]], atol=0.01)
def filtering_is_in_linear_light(scene):
    texture = scene.texture([[(0, 0, 0), (255, 255, 255)]], nearest=False, wrap=(CLAMP, CLAMP))
    scene.add(quad(), scene.unlit(baseColorTexture=texture))


@chart.case([[WHITE, BLUE], [GREEN, RED]])
def third_uv_set(scene):
    uvs = quad()["TEXCOORD_0"]
    scene.add({**quad(), "TEXCOORD_1": uvs * 0, "TEXCOORD_2": 1 - uvs}, quartered(scene, texCoord=2))


def add_texture_case(name, expected, **fields):
    chart.add(name, lambda scene: scene.add(quad(), quartered(scene, **fields)), expected)


BEYOND = {"offset": (1, -1)}
add_texture_case("repeat", QUARTERS, transform=BEYOND)
add_texture_case("clamp_u", [[GREEN], [WHITE]], transform=BEYOND, wrap=(CLAMP, REPEAT))
add_texture_case("clamp_v", [[RED, GREEN]], transform=BEYOND, wrap=(REPEAT, CLAMP))
add_texture_case("mirror", [[WHITE, BLUE], [GREEN, RED]], transform=BEYOND, wrap=(MIRROR, MIRROR))
add_texture_case("texture_scale", [[GREEN], [WHITE]], transform={"offset": (0.5, 0), "scale": (0.5, 1)})
add_texture_case("texture_rotation", [[BLUE, RED], [WHITE, GREEN]], transform={"rotation": np.pi / 2})


def add_alpha_case(name, expected, texel_alpha=255, vertex_alpha=1., **fields):
    def build(scene):
        texture = scene.texture([[(255, 0, 0, texel_alpha)]])
        scene.add({**quad(centre=(0, 0, 1)), "COLOR_0": [(1, 1, 1, vertex_alpha)] * 4},
                  scene.unlit(baseColorTexture=texture, **fields))
        scene.add(quad(), scene.unlit(GREEN))

    chart.add(name, build, expected, atol=0.03)


add_alpha_case("opaque_ignores_alpha", RED, texel_alpha=0, alpha=0)
add_alpha_case("mask_above_cutoff", RED, texel_alpha=140, alphaMode="MASK")
add_alpha_case("mask_below_cutoff", GREEN, texel_alpha=140, alphaMode="MASK", alphaCutoff=0.6)
add_alpha_case("blend", (0.2, 0.8, 0), texel_alpha=204, vertex_alpha=0.5, alpha=0.5, alphaMode="BLEND")


@pytest.fixture(scope="module")
def pixels(module_sheaf):
    scene = chart.scene().save(module_sheaf.folder / "chart.glb")
    return module_sheaf.render(scene, *chart.options(), "--samples", 64, "--env", "0,0,0")


@pytest.mark.parametrize("name", chart.cases)
def test_shows(pixels, name):
    chart.check(pixels, name)


@pytest.mark.parametrize("embed", [False, True])
def test_text_forms_match_the_binary_one(sheaf, pixels, embed):
    scene = chart.scene().save(sheaf.folder / "chart.gltf", embed)
    assert_same_pixels(sheaf.render(scene, *chart.options(), "--samples", 64, "--env", "0,0,0"), pixels)


def test_image_formats(sheaf):
    formats, colour = Chart(atol=0.01), (200, 128, 32)

    def add(name, channels, kind="uint8"):
        image = oiio.ImageBuf(oiio.ImageSpec(16, 16, len(channels), kind))
        oiio.ImageBufAlgo.fill(image, [part / 255 for part in channels])
        assert image.write(str(sheaf.folder / name)), image.geterror()

        def build(scene):
            scene.add(quad(), scene.unlit(baseColorTexture=scene.texture((sheaf.folder / name).read_bytes())))
            if name.endswith(".webp"):
                texture = scene.json["textures"][-1]
                texture["extensions"] = {"EXT_texture_webp": {"source": texture.pop("source")}}

        formats.add(name, build, linear(channels))

    for name in ("colour.jpg", "colour.webp"):
        add(name, colour)
    add("deep.png", colour, "uint16")
    add("grey.png", (128,))
    add("grey.jpg", (128,))
    pixels = sheaf.render(formats.scene().save(sheaf.folder / "formats.glb"), *formats.options(), "--samples",
                          1,
                          "--env", "0,0,0")
    for name in formats.cases:
        formats.check(pixels, name)
