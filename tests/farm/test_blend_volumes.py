"""A .blend's volumes, held against Cycles."""

import numpy as np
import pytest

from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, notes_of
from support.farm import read_image
from support.kernels import run_program

pytestmark = needs_bpy


@pytest.fixture(scope="module")
def blend(tmp_path_factory):
    made = make_blend(tmp_path_factory.mktemp("volumes"), "volumes", blender=LATEST)
    assert_trusted(made)
    return made


def distance(ours, theirs):
    """The mean error of cells of 4 by 4 pixels, as a share of the light, or the worst cell's in alpha."""
    errors = np.abs((ours - theirs).reshape(3, 4, 4, 4, 4).mean((1, 3)))
    return float(max(errors[..., :3].mean() / theirs[..., :3].mean(), errors[..., 3].max()))


def test_each_case_is_as_in_cycles(sheaf, blend):
    errors = {}
    for name, options in notes_of(blend)["options"].items():
        told = run_program(sheaf, "kernels/render_host", blend.with_name(f"{name}.sheaf"), "--size", "16x12",
                           *options).stdout
        errors[name] = distance(np.frombuffer(told, np.float32)[3:].reshape(12, 16, 4),
                                read_image(blend.with_name(f"{name}.exr")))
    assert {name: error for name, error in errors.items() if not error <= 0.02} == {}


@pytest.mark.parametrize("words", ['world "world": it has a volume', "the choice MIE", "is a holdout",
                                   "reads ray depth", "near clip", "may overlap", "linking"])
def test_auto_gives_the_rest_to_cycles(blend, words):
    assert sum(words in finding for finding in notes_of(blend)["beyond"]) == 1
