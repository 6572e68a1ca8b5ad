"""Textures that a device has no room for are packed, or stay on the host, and the pixels do not show it."""

import re

import numpy as np

from support.farm import assert_same_pixels, preload, wait_until
from support.graphs import card, host_render, op, save, scene
from support.scene_format import nodes
from support.workload import QUICK, counters
from test_images import image_file

from sheaf.voxels import dense_grid

MIB = 1 << 20


def varied_texels(height, width):
    """In bands of noise, grey noise, a smooth ramp and one colour, so that lanes take any number of bits."""
    texels = np.random.default_rng(0).random((height, width, 4))
    noise, grey, smooth, flat = np.array_split(texels, 4)
    grey[..., 1:3], grey[..., 3] = grey[..., :1], 1
    smooth[:] = np.linspace(0.2, 1, width)[:, None] + smooth * 0.01 * np.arange(4)
    flat[:] = 0.3, 0.5, 0.7, 1
    return texels


def test_packed_textures_give_the_same_pixels_and_need_not_fit_a_buffer(sheaf, tmp_path):
    """The floats take 1.3 MB. No side is a whole number of blocks."""
    texels = varied_texels(301, 277)
    images = [nodes.Image(file=image_file(tmp_path / name, texels, kind)) for name, kind in
              (("a.png", "uint8"), ("b.png", "uint16"), ("c.exr", "half"), ("d.exr", "float"))]
    graphs = [op("emission", color=op("image_texture", image=index, interpolation="cubic"))
              for index in range(4)]
    materials = [*(nodes.Material(shader=index) for index in range(4)),
                 *(nodes.Material(unlit=True, textures=[nodes.Texture(input="base_colour", image=index)])
                   for index in range(4))]
    cards = [card(index, x=2 * index - 7, uv0=[(0, 1), (1, 1), (1, 0), (0, 0)]) for index in range(8)]
    path = save(sheaf, scene(graphs, cards, materials=materials, images=images))
    plain, packed = (host_render(sheaf, path, "--size", "256x32", "--samples", 2, "--bounces", 0, *options)
                     for options in ((), ("--buffer", MIB)))
    assert all(picture[..., :3].std() > 0.05 for picture in np.split(plain, 8, axis=1))
    assert_same_pixels(packed, plain)


def test_what_does_not_fit_a_card_stays_on_the_host_and_status_says_so(farm, tmp_path):
    """A grid is the ballast, since textures of that size would be packed, and need kernels of their own."""
    ballast = dense_grid("geometry:colour", np.tile(np.eye(8, 4, dtype=np.float32), (160, 160, 20, 1)),
                         np.eye(3, 4))
    made = scene([], [card(0, uv0=[(0, 1), (1, 1), (1, 0), (0, 0)])], volumes=[nodes.Volume(grids=[ballast])],
                 images=[nodes.Image(file=image_file(tmp_path / "a.png", varied_texels(64, 64), "uint8"))],
                 materials=[nodes.Material(textures=[nodes.Texture(input="base_colour", image=0)])])
    path = save(farm, made)
    farm.start_coordinator()
    worker = farm.start_worker(env=preload("small_card", CARD_BYTES=str(60 * MIB)))
    assert_same_pixels(farm.fetch(farm.submit(path, *QUICK)), farm.render(path, *QUICK))
    told = counters(farm, worker)
    assert 160 ** 3 * 16 < told["memory_grids"] < told["memory_on_host"]
    assert told["scene_bytes_uploaded"] < 4 * MIB

    endless = farm.submit(path, "--size", "256x256", "--samples", 1 << 20)
    line = wait_until(lambda: re.search("Memory .*", farm.run("status", endless).stdout))[0]
    assert re.fullmatch(r"Memory  geometry .* textures .* grids 62\.\d MiB.* paths .* on the host", line)
    assert re.search(r"\d MiB, \d\d% grids", farm.run("status").stdout)
