"""Image files as textures and environment maps: their formats, their depth, and what is refused."""

import os
import struct
import zlib

import numpy as np
import OpenImageIO as oiio
import pytest

from support.chart import assert_shows, linear
from support.farm import BINARY
from support.gltf import Gltf, floor, png, quad
from support.models import QUARTERS, look, painted_square
from support.scene_format import nodes
from test_scene_errors import assert_refused, textured
from test_scene_format import card, part, saved

FRONT = ("--eye", "0,0,1", "--target", "0,0,0", "--fov", 90, "--filter", "box")
NOISE = np.random.default_rng(1).random((64, 64, 3))


def image_file(path, pixels, kind, attributes=None, **fields):
    """Writes rows of pixels as they are, and gives the file's bytes. `fields` are those of an ImageSpec."""
    pixels = np.ascontiguousarray(pixels, np.float32)
    height, width, channels = pixels.shape
    spec = oiio.ImageSpec(width, height, channels, kind)
    for name, value in {"oiio:UnassociatedAlpha": 1, **(attributes or {})}.items():
        spec.attribute(name, value)
    for name, value in fields.items():
        setattr(spec, name, value)
    output = oiio.ImageOutput.create(str(path))
    assert output.open(str(path), spec) and output.write_image(pixels) and output.close(), output.geterror()
    return path.read_bytes()


def shown(sheaf, image, width, height, material=Gltf.unlit, slot="baseColorTexture", **fields):
    """The colours of a square picture that the texture fills."""
    scene = Gltf()
    scene.add(quad(), material(scene, **{slot: scene.texture(image)}, **fields))
    pixels = sheaf.render(scene.save(sheaf.folder / "texture.glb"), *FRONT, "--size", f"{width}x{height}",
                          "--samples", 1, "--env", "0,0,0")
    return pixels[..., :3]


def test_a_png_of_16_bits_keeps_its_precision(sheaf, tmp_path):
    """At 8 bits these sixteen greys are one. In the picture they are 1.1e-4 apart."""
    greys = 128 * 257 + np.arange(-64, 64, 8).reshape(4, 4, 1)
    pixels = shown(sheaf, image_file(tmp_path / "a.png", greys / 65535, "uint16"), 4, 4)
    assert pixels == pytest.approx(linear(greys / 257).repeat(3, 2), abs=2e-5)


def test_a_texture_that_an_importer_converts_keeps_its_precision(sheaf, tmp_path):
    grey = 128 * 257 + 100
    (tmp_path / "a.pgm").write_bytes(b"P5 1 1 65535\n" + struct.pack(">H", grey))
    square = painted_square(tmp_path, "Kd 0 0 0\nKe 1 1 1\nmap_Ke a.pgm")
    pixels = sheaf.render(square, *FRONT, "--size", "4x4", "--samples", 1, "--env", "0,0,0")
    assert_shows(pixels, linear(grey / 257), rtol=0, atol=2e-5)


@pytest.mark.parametrize("name, kind, brightest, within", [
    ("a.exr", "half", 3e4, 1e-3), ("a.exr", "float", 2e5, 1e-5), ("a.hdr", "float", 2e5, 1e-2)])
def test_floats_keep_their_range_and_are_linear(sheaf, tmp_path, name, kind, brightest, within):
    values = np.array([[[2 ** -16], [0.18]], [[7.5], [brightest]]]).repeat(3, 2)
    image = image_file(tmp_path / name, values, kind)
    assert shown(sheaf, image, 2, 2, Gltf.glowing, "emissiveTexture") == pytest.approx(values, within, 1e-6)


def test_python_gives_a_float_texture(sheaf, tmp_path):
    colour = (2e5, 3, 1e-3)
    scene = card(images=[nodes.Image(file=image_file(tmp_path / "a.exr", [[colour]], "float"))],
                 materials=[nodes.Material(unlit=True, textures=[nodes.Texture(image=0)])],
                 meshes=[nodes.Mesh(parts=[part(quad(), material=0)])])
    assert_shows(look(sheaf, saved(tmp_path, scene)), colour, atol=0)


def test_an_importer_joins_linear_colours_to_a_mask(sheaf, tmp_path):
    image_file(tmp_path / "colour.exr", [[[0.2, 0.4, 0.8]]], "half")
    (tmp_path / "mask.png").write_bytes(png([[(128, 128, 128)]]))
    square = painted_square(tmp_path, "map_Kd colour.exr\nmap_d mask.png")
    assert_shows(look(sheaf, square), (0.6, 0.7, 0.9), atol=0.04)


def test_an_importer_does_not_wait_for_its_parents_threads(sheaf, tmp_path):
    """Checking the environment map starts OpenEXR's threads, and a forked child would have none."""
    image_file(tmp_path / "colour.exr", np.full((512, 64, 3), 0.5), "half")
    (tmp_path / "mask.png").write_bytes(png([[(255, 255, 255)]]))
    square = painted_square(tmp_path, "map_Kd colour.exr\nmap_d mask.png")
    pixels = sheaf.render(square, *FRONT, "--size", "4x4", "--samples", 16, "--env", tmp_path / "colour.exr")
    assert_shows(pixels, 0.25, atol=0.03)


@pytest.mark.parametrize("kind", ["half", "float"])
def test_floats_that_are_no_colour_are_black(sheaf, tmp_path, kind):
    image = image_file(tmp_path / "a.exr", [[[np.nan, -1, 2], [-np.inf, 0.5, 0]]] * 2, kind)
    assert shown(sheaf, image, 2, 2)[0] == pytest.approx(np.array([[0, 0, 2], [0, 0.5, 0]]), abs=1e-5)


def test_an_exr_texture_is_premultiplied(sheaf, tmp_path):
    image = image_file(tmp_path / "a.exr", [[[0.25, 0.5, 0, 0.5]]], "half")
    assert shown(sheaf, image, 1, 1)[0, 0] == pytest.approx([0.5, 1, 0], abs=1e-5)


def test_a_float_texture_lights_as_its_value_and_reflects_no_more_than_all(sheaf, tmp_path):
    five = image_file(tmp_path / "five.exr", [[[5, 5, 5]]], "half")

    def floor_under_a_panel(with_textures):
        scene = Gltf()
        colour, glow = ({slot: scene.texture(five)} if with_textures else {}
                        for slot in ("baseColorTexture", "emissiveTexture"))
        scene.add(floor(), scene.matte(**colour))
        scene.add(quad(1, centre=(0, 1, -1)), scene.glowing(1 if with_textures else 5, **glow))
        return sheaf.render(scene.save(tmp_path / "room.glb"), "--eye", "0,1,1", "--target", "0,0,0",
                            "--fov", 10, "--size", "4x4", "--samples", 64,
                            "--env", "0,0,0")[..., :3].mean()

    plain = floor_under_a_panel(False)
    assert plain > 0.1 and floor_under_a_panel(True) == pytest.approx(plain, rel=0.03)


@pytest.mark.parametrize("tile", [0, 2])
def test_a_data_window_lies_within_its_display_window(sheaf, tmp_path, tile):
    values = NOISE[:5, :3]
    image = image_file(tmp_path / "a.exr", values, "float", x=12, y=-21, full_x=10, full_y=-20, full_width=4,
                       full_height=4, tile_width=tile, tile_height=tile)
    expected = np.zeros((4, 4, 3))
    expected[:, 2:] = values[1:, :2]
    assert shown(sheaf, image, 4, 4) == pytest.approx(expected, abs=1e-5)


def test_a_sky_is_black_outside_its_data_window(sheaf, tmp_path):
    image_file(tmp_path / "sky.exr", np.tile([1, 0, 0], (16, 64, 1)), "half", {"compression": "dwab"},
               full_height=32)
    scene = Gltf()
    scene.add(quad(centre=(0, 0, 5)))
    pixels = sheaf.render(scene.save(tmp_path / "empty.glb"), *FRONT, "--size", "4x4", "--samples", 1,
                          "--env", tmp_path / "sky.exr")
    assert_shows(pixels[[0, 3], :2], [[(1, 0, 0)], [0]], atol=0.01)


def test_an_exr_gives_its_first_layer_of_colours(sheaf, tmp_path):
    image = image_file(tmp_path / "a.exr", [[[9, 0.25, 0.5, 0.75]]], "half",
                       channelnames=("Z", "view.B", "view.G", "view.R"), alpha_channel=-1)
    assert shown(sheaf, image, 1, 1)[0, 0] == pytest.approx([0.75, 0.5, 0.25], abs=1e-5)


def tga(kind, bits, pixels):
    """Of 32 by 32 pixels, top row first."""
    return struct.pack("<3B5x4H2B", 0, 0, kind, 0, 0, 32, 32, bits, 0x20) + pixels.tobytes()


def bmp(bits, pixels):
    return (struct.pack("<2sI4xI", b"BM", 54 + pixels.nbytes, 54)
            + struct.pack("<IiiHH24x", 40, 32, 32, 1, bits) + pixels[::-1].tobytes())


def psd(bits, planes):
    return struct.pack(">4sH6xHIIHH14x", b"8BPS", 1, 3, 32, 32, bits, 3) + planes.tobytes()


COLOURS = np.kron(QUARTERS, np.ones((16, 16, 1))).astype(int)
FIVE_BITS_EACH = (COLOURS @ (31 << 10, 31 << 5, 31)).astype("<u2")
IMPORTED = {
    "grey.tga": (tga(3, 8, (COLOURS[..., 0] * 255).astype("u1")), [[1, 0], [0, 1]]),
    "16 bits.tga": (tga(2, 16, FIVE_BITS_EACH), QUARTERS),
    "16 bits.bmp": (bmp(16, FIVE_BITS_EACH), QUARTERS),
    "padded.bmp": (bmp(32, (COLOURS @ (255 << 16, 255 << 8, 255)).astype("<u4")), QUARTERS),
    "8 bits.psd": (psd(8, (COLOURS.transpose(2, 0, 1) * 255).astype("u1")), QUARTERS),
    "16 bits.psd": (psd(16, (COLOURS.transpose(2, 0, 1) * 65535).astype(">u2")), QUARTERS),
    "a.gif": (None, QUARTERS),
}


@pytest.mark.parametrize("name", IMPORTED)
def test_formats_that_only_importers_read(sheaf, tmp_path, name):
    image, expected = IMPORTED[name]
    image = image or image_file(tmp_path / name, COLOURS, "uint8")
    (tmp_path / name).write_bytes(image)
    assert_shows(look(sheaf, painted_square(tmp_path, f"map_Kd {name}")), expected, atol=0.07)
    scene = card(images=[nodes.Image(file=image)])
    assert_refused(sheaf, saved(tmp_path, scene), "not a PNG")


def test_a_format_off_the_list_is_refused_whatever_its_name(sheaf, tmp_path):
    (tmp_path / "a.png").write_bytes(image_file(tmp_path / "a.sgi", NOISE, "uint8"))
    assert_refused(sheaf, painted_square(tmp_path, "map_Kd a.png"), "a.png", "not a PNG")


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp", "a.exr", "a.hdr"])
def test_a_cut_off_image_is_refused_before_it_is_sent(sheaf, tmp_path, name):
    image = image_file(tmp_path / name, NOISE, "uint8")
    for size in (14, len(image) // 2, len(image) - 2):
        assert_refused(sheaf, textured(image=image[:size]).save(tmp_path / "model.glb"), "cut off")


def test_a_huge_display_window_is_refused(sheaf, tmp_path):
    image = image_file(tmp_path / "a.exr", NOISE, "half", full_width=20000, full_height=20000)
    assert_refused(sheaf, textured(image=image).save(tmp_path / "model.glb"), "20000x20000", "limit")


def test_a_huge_progressive_jpeg_is_refused_undecoded(sheaf, tmp_path):
    image = bytearray(image_file(tmp_path / "a.jpg", NOISE, "uint8", {"jpeg:progressive": 1}))
    struct.pack_into(">HH", image, image.index(b"\xff\xc2") + 5, 18000, 18000)
    assert_refused(sheaf, textured(image=bytes(image)).save(tmp_path / "model.glb"), "18000x18000", "limit")


def test_the_text_in_a_png_is_not_inflated(sheaf, tmp_path):
    """It would take 4 GB."""
    text = b"zTXt" + b"note\0\0" + zlib.compress(b"a" * 7_000_000)
    chunk = struct.pack(">I", len(text) - 4) + text + struct.pack(">I", zlib.crc32(text))
    plain = png([[(255, 0, 0)]])
    after_header = plain.index(b"IDAT") - 4
    (tmp_path / "a.png").write_bytes(plain[:after_header] + chunk * 600 + plain[after_header:])
    # An importer decodes a colour map, to see whether it has alpha.
    command = [BINARY, "info", painted_square(tmp_path, "map_Kd a.png")]
    _, status, usage = os.wait4(os.posix_spawn(BINARY, command, sheaf.environment), 0)
    assert status == 0 and usage.ru_maxrss < 1 << 20  # in KiB
