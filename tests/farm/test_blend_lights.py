"""Blender's lamps and world, one at a time, against Cycles. blends/light_cases.py has the cases."""

import numpy as np
import pytest

from support.chart import means
from support.cycles import LATEST, PYTHONS, assert_trusted, make_blend, needs_bpy, notes_of, version_id
from support.farm import read_image
from support.kernels import run_program

pytestmark = needs_bpy

# By the first word of a case's name. Those two show the world alone, and are compared pixel by pixel.
TOLERANCES = {"seen": 0.001, "sky": 0.01}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    blend = make_blend(tmp_path_factory.mktemp("lights"), "light_cases", blender=LATEST)
    assert_trusted(blend)
    return blend


def arguments(blend, name):
    sampling = notes_of(blend)["sampling"][name]
    return blend.with_name(f"{name}.sheaf"), "--size", "32x24", "--clamp", 0, *sampling


def render_on_host(sheaf, blend, name, *options):
    told = run_program(sheaf, "kernels/render_host", *arguments(blend, name), *options).stdout
    return np.frombuffer(told, np.float32)[3:].reshape(24, 32, -1)


def excess(ours, blend, name):
    """The worst error over its tolerance. It is relative, but for what is darker than the picture's mean."""
    kind = name.split()[0]
    grid = (24, 32) if kind in TOLERANCES else (3, 4)
    ours, theirs = means(ours, *grid), means(read_image(blend.with_name(f"{name}.exr")), *grid)
    errors = abs(ours - theirs) / np.maximum(theirs, max(theirs.mean(), 1e-6))
    return float(errors.max()) / TOLERANCES.get(kind, 0.02)


def strays(sheaf, blend):
    found = {name: excess(render_on_host(sheaf, blend, name), blend, name)
             for name in notes_of(blend)["sampling"]}
    return {name: times for name, times in found.items() if not times <= 1}


def test_each_light_is_as_cycles_has_it(sheaf, cases):
    assert strays(sheaf, cases) == {}


@pytest.mark.parametrize("blender", PYTHONS[:-1], ids=version_id)
def test_lights_of_an_earlier_blender(sheaf, blender, tmp_path):
    blend = make_blend(tmp_path, "light_cases", "stretched spot", "spot by normal", "ellipse with spread",
                       "profile", "backdrop", "sunlit", "sky within the sun", blender=blender)
    assert notes_of(blend)["findings"] == [] and strays(sheaf, blend) == {}


def test_what_auto_leaves_to_cycles(cases):
    assert notes_of(cases)["untrusted"] == {
        "negative": ['cycles: lamp "point": its light is negative'],
        "glossy world": ['cycles: world "world": its light depends on how a ray was scattered'],
        "no profile": ['cycles: lamp "point": Sheaf lacks the profile of its IES Texture node'],
        "animated sky": ['cycles: world "world": its Sky Texture is animated'],
    }


@pytest.mark.parametrize("name", ["crowd", "backdrop", "sunlit"])
def test_a_device_samples_them_by_what_it_has_learnt(sheaf, cases, name):
    assert excess(sheaf.render(*arguments(cases, name)), cases, name) <= 1


def test_options_scale_turn_and_replace_the_world(sheaf, cases):
    turned = render_on_host(sheaf, cases, "sunlit", "--env-rotate", 90, "--env-strength", 2,
                            "--light-scale", 0)
    assert excess(turned / 2, cases, "sunlit from behind") <= 1
    assert render_on_host(sheaf, cases, "sunlit", "--env", "1,2,3")[0, 0, :3] == pytest.approx([1, 2, 3])
