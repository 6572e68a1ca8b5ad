"""The nodes that read the renderer, and what graphs do to light, against Cycles."""

import numpy as np
import pytest

from support.cycles import LATEST, make_blend, needs_bpy, notes_of
from support.farm import read_image
from support.graphs import host_render

pytestmark = needs_bpy


def both(sheaf, script, *options):
    blend = make_blend(sheaf.folder, script, blender=LATEST)
    theirs = read_image(blend.with_suffix(".exr"))
    size = f"{theirs.shape[1]}x{theirs.shape[0]}"
    return host_render(sheaf, blend.with_suffix(".sheaf"), "--size", size, *options), theirs, notes_of(blend)


def cells(pixels, columns):
    """Square cells, row by row."""
    side = pixels.shape[1] // columns
    return pixels.reshape(-1, side, columns, side, 4).swapaxes(1, 2).reshape(-1, side, side, 4)


def test_each_output_has_the_value_that_it_has_in_cycles(sheaf):
    """The two do not sample quite the same point of a pixel, so a few pixels on an edge may differ."""
    ours, theirs, notes = both(sheaf, "shader_inputs", "--samples", 16, "--bounces", 0,
                               "--filter", "gaussian", "--filter-width", 0.01)
    strays, columns = {}, notes["columns"]
    for name, own, other in zip(notes["names"], cells(ours, columns), cells(theirs, columns)):
        on_sheet = other[..., 2] > 0
        assert on_sheet.sum() > 40, name
        if (error := np.percentile(abs(own - other)[on_sheet][:, :3].max(axis=1), 85)) > 0.001:
            strays[name] = error
    assert strays == {} and notes["findings"] == []


def test_graphs_pass_and_give_the_light_that_they_do_in_cycles(sheaf):
    ours, theirs, notes = both(sheaf, "shader_light", "--samples", 512, "--bounces", 2, "--filter", "box",
                               "--clamp", 0, "--transparent")
    count = len(notes["names"])
    for name, own, other in zip(notes["names"], np.split(ours, count, 1), np.split(theirs, count, 1)):
        assert own.mean((0, 1)) == pytest.approx(other.mean((0, 1)), rel=0.02, abs=0.001), name
        assert abs(own - other).mean() < 0.04 * other.mean(), name
