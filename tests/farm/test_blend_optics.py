"""A .blend's cameras, integrator settings, ray visibility and film, held against Cycles."""

import numpy as np
import pytest

from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, notes_of
from support.farm import read_image
from support.graphs import host_render

pytestmark = needs_bpy

TOLERANCE = 0.02


def cells(pixels):
    """The means of squares of 4 by 4 pixels."""
    height, width = (side // 4 for side in pixels.shape[:2])
    return pixels[:4 * height, :4 * width].reshape(height, 4, width, 4, 4).mean((1, 3))


def distance(ours, theirs):
    """The mean error of the cells' light, as a share of the light, or else that of the worst cell's alpha."""
    errors = np.abs(cells(ours) - cells(theirs))
    return float(max(errors[..., :3].mean() / theirs[..., :3].mean(), errors[..., 3].max()))


@pytest.fixture(scope="module")
def blend(tmp_path_factory):
    made = make_blend(tmp_path_factory.mktemp("optics"), "optics", blender=LATEST)
    assert_trusted(made)
    return made


def cycles_render(blend, name):
    return read_image(blend.with_name(f"{name}.exr"))


def test_each_case_is_as_in_cycles_and_shows_its_setting(sheaf, blend):
    notes, strays, unseen = notes_of(blend), {}, []
    for name, options in notes["options"].items():
        theirs, plain = cycles_render(blend, name), cycles_render(blend, notes["unlike"][name])
        ours = host_render(sheaf, blend.with_name(f"{name}.sheaf"), *options,
                           "--size", f"{theirs.shape[1]}x{theirs.shape[0]}")
        if not (error := distance(ours, theirs)) <= TOLERANCE:
            strays[name] = error
        is_comparable = name != notes["unlike"][name] and plain.shape == theirs.shape
        if is_comparable and distance(plain, theirs) < 2 * error:
            unseen.append(name)
    assert (strays, unseen) == ({}, [])
