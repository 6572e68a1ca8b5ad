"""The formats that a client converts for workers: TIFF, DDS, KTX2 and AVIF. Unit tests have the rest of KTX2,
of plain DDS, and TGA."""

import ctypes.util
import functools
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, Chart, assert_shows, linear
from support.gltf import Gltf, quad
from test_images import FRONT, image_file
from test_scene_errors import assert_refused, textured

QUARTERS = [[RED, GREEN], [BLUE, (1, 1, 0)]]
TEXELS = np.kron(QUARTERS, np.ones((16, 16, 1)))
DEEP_GREY = (128 * 257 + 100) / 65535  # At 8 bits it would be 1.4e-3 darker in the picture.
KTX2 = (Path(__file__).parent / "fixtures" / "quarters.ktx2").read_bytes()
# Two pixels of its one colour, the end of the row and the end of the image.
RUN_LENGTH_BMP = struct.pack("<2sI4x4I2H2I8x2I4B6B", b"BM", 64, 58, 40, 2, 1, 1, 8, 1, 6, 1, 0, 0, 0, 255, 0,
                             2, 0, 0, 0, 0, 1)


def tiff(pixels, kind="uint8", attributes=None, **fields):
    with tempfile.TemporaryDirectory() as folder:
        return image_file(Path(folder, "a.tif"), pixels, kind, attributes, **fields)


def planar_tiff(texels):
    """Each plane is one compressed strip, as from Photoshop. OpenImageIO would write a strip for each row."""
    height, width, _ = texels.shape
    strips = [zlib.compress(plane.tobytes()).ljust(256) for plane in texels.transpose(2, 0, 1)]
    lists_at = 8 + 3 * 256
    tags = [(256, 1, width), (257, 1, height), (258, 1, 8), (259, 1, 8), (262, 1, 2), (273, 3, lists_at),
            (277, 1, 3), (278, 1, height), (279, 3, lists_at + 12), (284, 1, 2)]
    return (struct.pack("<4sI", b"II*", lists_at + 24) + b"".join(strips)
            + struct.pack("<6IH", 8, 8 + 256, 8 + 512, 256, 256, 256, len(tags))
            + b"".join(struct.pack("<2H2I", tag, 4, count, value) for tag, count, value in tags) + bytes(4))


def avif(pixels, layout):
    height, width, _ = pixels.shape
    with tempfile.NamedTemporaryFile(suffix=".avif") as file:
        subprocess.run([
            "ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb48le", "-s", f"{width}x{height}",
            "-i", "-", "-crf", "0", "-cpu-used", "8", "-pix_fmt", layout, "-vf", "scale=out_range=pc",
            "-color_range", "pc", file.name], input=np.rint(pixels * 65535).astype("<u2").tobytes(),
                       check=True)
        return file.read()


def dds(code, side, blocks, caps=0):
    return struct.pack("<4s7I44x2I4s20x2I12x", b"DDS ", 124, 0x81007, side, side, len(blocks), 0, 1, 32, 4,
                       code, 0x1000, caps) + blocks


def dx10(dxgi_format):
    return struct.pack("<5I", dxgi_format, 3, 0, 1, 0)


def ktx2(vk_format, texels, faces=1, metadata=b""):
    height, width, _ = texels.shape
    return struct.pack(
        "<12s13I5Q", KTX2[:12], vk_format, texels.itemsize, width, height, 0, 0, faces, 1, 0, 0, 0, 104,
        len(metadata), 0, 0, 104 + len(metadata), texels.nbytes, texels.nbytes) + metadata + texels.tobytes()


def entry(key, value):
    text = f"{key}\0{value}\0".encode()
    return struct.pack("<I", len(text)) + text + bytes(-len(text) % 4)


# How to make each file, what it shows, and within what.
IMAGES = {
    "tiff with LZW": (lambda: tiff(TEXELS, attributes={"compression": "lzw"}), QUARTERS, 1e-4),
    "tiff in tiles": (lambda: tiff(TEXELS, tile_width=16, tile_height=16), QUARTERS, 1e-4),
    "tiff in planes": (lambda: tiff(TEXELS, attributes={"planarconfig": "separate"}), QUARTERS, 1e-4),
    "tiff in long planes": (lambda: planar_tiff(np.uint8(TEXELS * 255)), QUARTERS, 1e-4),
    "tiff of 16 bits": (lambda: tiff([[[DEEP_GREY]]], "uint16"), linear(DEEP_GREY * 255), 1e-4),
    "tiff of 32 bits": (lambda: tiff([[[DEEP_GREY]]], "uint"), linear(DEEP_GREY * 255), 1e-4),
    "tiff of floats": (lambda: tiff([[(7.5, 0.18, 0)]], "float"), (7.5, 0.18, 0), 1e-4),
    "tiff, premultiplied": (lambda: tiff([[
        (0.2, 0, 0, 0.2)]], attributes={"oiio:UnassociatedAlpha": 0}), RED, 1e-4),
    "tiff, not premultiplied": (lambda: tiff([[(0.2, 0, 0, 0.2)]]), (linear(51), 0, 0), 1e-4),
    "dds": (lambda: dds(b"DXT1", 8, struct.pack("<" + "H6x" * 4, 0xf800, 0x7e0, 0x1f, 0xffe0)), QUARTERS,
            1e-4),
    "dds, typeless": (lambda: dds(b"DX10", 4, dx10(70) + struct.pack("<H6x", 0xf800)), RED, 1e-4),
    "dds of halves": (lambda: dds(b"DX10", 1, dx10(10) + struct.pack("<4e", 7.5, 0.25, 0, 1)), (7.5, 0.25, 0),
                      1e-4),
    "dds of 5, 6 and 5 bits": (lambda: dds(b"DX10", 1, dx10(85) + struct.pack("<H", 31 << 11 | 21 << 5)),
                               (1, linear(85), 0), 1e-4),
    "bmp in runs": (lambda: RUN_LENGTH_BMP, RED, 1e-4),
    "dds of normals": (lambda: dds(b"ATI2", 4, struct.pack("<2B6x2B6x", *[128] * 4)), (linear(128),
                                                                                       linear(128), 1), 0.01),
    "ktx2 of ETC1S": (lambda: KTX2, QUARTERS, 0.1),
    "ktx2 of halves": (lambda: ktx2(97, np.float16([[(7.5, 0.25, 0, 1)]])), (7.5, 0.25, 0), 1e-4),
    "ktx2 from the bottom, swizzled": (
        lambda: ktx2(29, np.uint8(TEXELS[::-1, :, ::-1] * 255), metadata=entry("KTXorientation", "ru") +
                     entry("KTXswizzle", "bgr1")), QUARTERS, 1e-4),
    "avif": (lambda: avif(TEXELS, "yuv444p"), QUARTERS, 0.02),
    "avif of 12 bits": (lambda: avif(np.full(
        (16, 16, 3), DEEP_GREY), "yuv444p12le"), linear(DEEP_GREY * 255), 6e-4), }
EXTENSIONS = {"ktx2": "KHR_texture_basisu", "avif": "EXT_texture_avif", "dds": "MSFT_texture_dds"}


def show(name, scene):
    texture = scene.texture(IMAGES[name][0]())
    if extension := EXTENSIONS.get(name.split()[0]):
        json = scene.json["textures"][texture["index"]]
        json["extensions"] = {extension: {"source": json.pop("source")}}
        scene.json["extensionsRequired"] = list(EXTENSIONS.values())
    scene.add(quad(), scene.unlit(baseColorTexture=texture))


chart = Chart(rtol=0)
for title, (_, shown, within) in IMAGES.items():
    chart.add(title, functools.partial(show, title), shown, atol=within)


@pytest.fixture(scope="module")
def pixels(module_sheaf):
    return module_sheaf.render(chart.scene().save(module_sheaf.folder / "chart.glb"), *chart.options(),
                               "--samples", 4, "--env", "0,0,0")


@pytest.mark.parametrize("name", chart.cases)
def test_as_a_texture(pixels, name):
    chart.check(pixels, name)


@pytest.mark.parametrize("name", ["tiff of floats", "tiff of 16 bits"])
def test_as_an_environment(sheaf, tmp_path, name):
    make, expected, _ = IMAGES[name]
    (tmp_path / "sky.tif").write_bytes(make())
    scene = Gltf()
    scene.add(quad(centre=(0, 0, 5)))
    assert_shows(sheaf.render(scene.save(tmp_path / "empty.glb"), *FRONT, "--size", "4x4", "--samples", 1,
                              "--env", tmp_path / "sky.tif"), expected)


@pytest.mark.parametrize("make, words", [
    (lambda: ktx2(37, np.zeros((1, 1, 4), np.uint8), faces=6), "cube map"),
    (lambda: dds(b"DXT1", 4, bytes(48), caps=0xfe00), "cube map"),
    (lambda: ktx2(157, np.zeros((4, 4, 1), np.uint8)), "VkFormat 157"),
    (lambda: dds(b"DXT1", 8, bytes(16)), "cut off"),
    (lambda: tiff(TEXELS)[:100], "cut off"),
    (lambda: b"\0\0\0\x14ftypavif\0\0\0\0avif", "AVIF image is damaged"),
], ids=range(6))
def test_what_cannot_be_converted_is_named(sheaf, tmp_path, make, words):
    assert_refused(sheaf,
                   textured(image=make()).save(tmp_path / "model.gltf"), "images[0]: model-0.png", words)


def test_a_tag_that_libtiff_does_not_know_is_passed_over_in_silence(sheaf, tmp_path):
    image = tiff(TEXELS)
    date_tag = struct.pack("<2H", 306, 2)
    assert date_tag in image
    path = textured(image=image.replace(date_tag, struct.pack("<2H", 307, 2))).save(tmp_path / "model.glb")
    assert sheaf.run("info", path).stderr == ""


def test_a_reader_that_crashes_fails_only_its_scene(sheaf, tmp_path):
    """The stand-in for libavif crashes as it is loaded."""
    name = ctypes.util.find_library("avif")
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", tmp_path / name], check=True,
                   input=b"__attribute__((constructor)) void crash(void) { __builtin_trap(); }")
    bad = textured(image=b"\0\0\0\x14ftypavif\0\0\0\0avif").save(tmp_path / "bad.glb")
    result = sheaf.run("render", bad, textured().save(tmp_path / "good.glb"), "--size", "4x4", "--samples", 1,
                       "-o", tmp_path / "{scene}.exr", env={"LD_LIBRARY_PATH": str(tmp_path)}, status=1)
    assert "bad.glb: images[0]: the AVIF reader stopped" in result.stderr and (tmp_path / "good.exr").exists()
