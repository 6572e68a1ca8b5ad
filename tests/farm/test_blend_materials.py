"""A material's own settings, and what becomes of one that Sheaf's engine cannot take."""

import json

import numpy as np
import pytest

from support.cycles import LATEST, make_blend, needs_bpy, notes_of
from support.farm import read_image
from support.graphs import host_render

pytestmark = needs_bpy
WITH_BLENDER = {"SHEAF_BLENDER": LATEST}


@pytest.fixture(scope="module")
def blend(module_sheaf):
    return make_blend(module_sheaf.folder, "material_cases", blender=LATEST)


@pytest.fixture(scope="module")
def charts(module_sheaf, blend):
    """Sheaf's and Cycles', each with the colours of a case under its name."""
    theirs, names = read_image(blend.with_suffix(".exr")), notes_of(blend)["names"]
    ours = host_render(module_sheaf, blend.with_suffix(".sheaf"), "--size", f"{theirs.shape[1]}x8",
                       "--samples", 1024, "--bounces", 0, "--filter", "box", "--cycles-clamp", "2,0")
    return [dict(zip(names, np.split(pixels[..., :3], len(names), 1))) for pixels in (ours, theirs)]


def test_an_emitter_that_is_not_sampled_loses_to_a_clamp_what_it_does_in_cycles(charts):
    ours, theirs = charts
    assert theirs["not sampled"].mean() < 0.7 * theirs["sampled"].mean()
    assert ours["not sampled"].mean() == pytest.approx(theirs["not sampled"].mean(), rel=0.02)


@pytest.mark.parametrize("name", ["three outputs", "one for Cycles", "one for EEVEE first", "two for all"])
def test_a_material_has_the_output_that_cycles_takes(charts, name):
    ours, theirs = (chart[name].mean(axis=(0, 1)) for chart in charts)
    assert theirs.max() > 0.05 and ours == pytest.approx(theirs, abs=0.002)


@pytest.mark.parametrize("name, like", [("fibres", "matt"), ("smoke", "smoke")])
def test_a_surface_that_sheaf_lacks_is_matt_in_its_colours_and_a_volume_is_none(blend, charts, name, like):
    ours, theirs = (chart[case].reshape(2, 4, 4, 4, 3).mean(axis=(1, 3))
                    for chart, case in zip(charts, (name, like)))
    assert ours == pytest.approx(theirs, abs=0.002)
    assert any(f'material "{name}": Sheaf lacks' in line for line in notes_of(blend)["findings"])


def test_a_bsdf_gives_no_light_in_a_volume_or_the_world(blend, charts):
    ours, theirs = (chart["hollow"].mean(axis=(0, 1)) for chart in charts)
    assert ours == pytest.approx(theirs, abs=0.002)
    assert not [line for line in notes_of(blend)["findings"] if "hollow" in line or "world" in line]


def test_a_mirror_shows_one_of_two_lamps_in_the_same_place(charts):
    ours, theirs = (chart["twin lamps"].mean() for chart in charts)
    assert theirs > 0.01 and ours == pytest.approx(theirs, rel=0.02)


def test_a_file_past_a_limit_goes_to_cycles_unless_sheaf_is_asked_for(sheaf, blend):
    wide = blend.with_name("wide.blend")
    facts = json.loads(sheaf.run("info", wide, "--json", env=WITH_BLENDER).stdout)
    [reason] = facts["engine_reasons"]
    assert facts["engine"] == "cycles" and "banner" in reason and "40000" in reason
    assert "40000" in sheaf.run("info", wide, "--engine", "sheaf", env=WITH_BLENDER, status=2).stderr
