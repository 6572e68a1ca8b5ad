"""Grids of voxels: their values against closed forms, their checks, and Blender's volumes against Cycles."""

import dataclasses

import numpy as np
import pytest

from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, notes_of
from support.farm import needs_tools, read_image
from support.gltf import box
from support.graphs import host_render, op, save, scene, shader
from support.scene_format import nodes

from sheaf.voxels import GridBuilder, dense_grid

DENSITY = "geometry:density"
SIDE = 20  # voxels, which fill the cube from -1 to 1
TO_CUBE = np.c_[np.eye(3) * 2 / (SIDE - 1), [-1] * 3]


def in_a_cube(grid, **fields):
    """A black ink whose density is the grid's."""
    shape = box()
    ink = op("volume_absorption", color=(0, 0, 0), density=op("attribute", attribute_name="density")["fac"])
    part = nodes.Part(positions=shape["POSITION"], triangles=shape["indices"], material=0)
    return scene([shader(op("transparent_bsdf"), volume=ink)], [part], [nodes.Object(mesh=0, volume=0)],
                 view=0.75, volumes=[nodes.Volume(name="Cloud", grids=[grid], **fields)])


def depths(sheaf, made, samples=4096):
    """The optical depth behind each of 4 columns of the picture."""
    light = host_render(sheaf, save(sheaf, made), "--env", "1,1,1", "--size", "4x4", "--samples", samples,
                        "--filter", "gaussian", "--filter-width", 0.01)
    return -np.log(light[..., :3].mean((0, 2)))


@pytest.mark.parametrize("quantised", [False, True], ids=["floats", "codes"])
def test_a_ramp_of_density_obeys_beers_law(sheaf, quantised):
    x, _, z = np.indices((SIDE,) * 3) * 2 / (SIDE - 1) - 1
    grid = dense_grid(DENSITY, 0.5 + 0.3 * x + 0.2 * z, TO_CUBE, quantised)
    columns = (np.arange(4) - 1.5) * 0.375
    assert depths(sheaf, in_a_cube(grid)) == pytest.approx(2 * (0.5 + 0.3 * columns), rel=0.02)


@pytest.mark.parametrize("cubic", [False, True], ids=["linear", "cubic"])
def test_one_thin_sheet_far_into_a_large_grid_is_not_missed(sheaf, cubic):
    """Either blend keeps its mass. It spans several upper nodes, and is finer than the lattice of probes."""
    builder, sheet = GridBuilder(), np.zeros((16, 16, 8))
    sheet[..., 7] = 1 / 0.004
    builder.add(sheet, (4088, 0, 4088))
    matrix = [(0.25, 0, 0, -0.25 * 4095.5), (0, 0.25, 0, -0.25 * 7.5), (0, 0, 0.004, 0.3 - 0.004 * 4095)]
    made = in_a_cube(builder.grid(DENSITY, matrix), cubic=cubic)
    assert depths(sheaf, made, 1024).mean() == pytest.approx(1, rel=0.02)


SOUND = dense_grid(DENSITY, np.arange(8 ** 3).reshape(8, 8, 8), np.eye(3, 4))


@pytest.mark.parametrize("harm, words", [
    ({"width": 2}, "width: 2 is not 1, 3 or 4"),
    ({"width": 3}, "values: it has 1 elements where 3 are needed"),
    ({"values": None}, "values: missing"),
    ({"values": np.full(512, np.nan)}, "values: element 0 is NaN"),
    ({"codes": np.zeros(512, int)}, "codes: they are for a grid of width 1 that has no values"),
    ({"codes": np.zeros(512, int), "values": None}, "ranges: missing"),
    ({"tiles": [(0, 0, 1)]}, "tile_values: missing"),
    ({"leaves": [(0, 4096, 0)]}, "leaves: element 0 lies past the limit of 32768 voxels a side"),
    ({"matrix": (0,) * 12}, "matrix: it leaves the voxels no size"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_damaged_grid_is_refused_by_name(sheaf, harm, words):
    path = save(sheaf, in_a_cube(dataclasses.replace(SOUND, **harm)))
    assert f'volumes[0] "Cloud": grids[0] "{DENSITY}": {words}' in sheaf.run("info", path, status=2).stderr


def strays_and_blanks(sheaf, blend):
    """The cases of which a quarter is not within 1% of Cycles', and those where Cycles shows nothing."""
    names, theirs = notes_of(blend)["names"], read_image(blend.with_suffix(".exr"))[..., :3]
    ours = host_render(sheaf, blend.with_suffix(".sheaf"), "--env", "1,1,1", "--filter", "box",
                       "--samples", 128, "--size", f"{theirs.shape[1]}x{theirs.shape[0]}")[..., :3]

    def quarters(pixels):
        return pixels.reshape(2, len(pixels) // 2, len(names), 2, -1, 3).mean((1, 4)).swapaxes(0, 1)

    errors = np.abs(quarters(ours) / quarters(theirs) - 1).max((1, 2, 3))
    strengths = np.abs(quarters(theirs) - 1).max((1, 2, 3))
    return ({name: error for name, error in zip(names, errors) if not error < 0.01},
            [name for name, strength in zip(names, strengths) if strength < 0.04])


@needs_bpy
@needs_tools("blender")
def test_blenders_volumes_and_smoke_are_as_in_cycles(sheaf, tmp_path):
    blend = make_blend(tmp_path, "grids", make_blend(tmp_path, "smoke"), blender=LATEST)
    assert strays_and_blanks(sheaf, blend) == ({}, ["no_grid_that_is_read"])
    assert_trusted(blend)


@needs_bpy
def test_a_volume_reaches_as_far_as_in_cycles(sheaf, tmp_path):
    blend = make_blend(tmp_path, "grids", "bounds", blender=LATEST)
    if any("bounds that otherwise" in finding for finding in notes_of(blend)["findings"]):
        pytest.skip("needs Blender 5.2")
    assert strays_and_blanks(sheaf, blend) == ({}, [])


@needs_bpy
def test_a_damaged_volume_is_named_and_one_past_a_limit_goes_to_cycles(tmp_path):
    said = notes_of(make_blend(tmp_path, "bad_grids", blender=LATEST))
    for name in "no_header", "cut_off":
        assert said.pop(name).startswith('object "Cloud": its OpenVDB file is damaged: ')
    start = 'cycles: object "Cloud": '
    assert said == {
        "wide": [start + 'its grid "density" has 40008 voxels a side, and the limit is 32768'],
        "sparse": [],
        "full": [start + f'its grid "density" has {4096 ** 3} voxels, and the limit is {2 ** 32}']}
