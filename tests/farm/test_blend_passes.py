"""Cycles' passes on Sheaf's engine, with the kernels as C++. blends/passes.py has the scene."""

import re

import numpy as np
import OpenImageIO as oiio
import pytest

from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy
from support.farm import BUILD, ROOT, read_image

pytestmark = needs_bpy
TABLE = (ROOT / "common/job/film_channels.h").read_text()
ROWS = re.findall(r"AOV\(\w+, (\w+),", TABLE.partition("#define RENDER_PASSES")[2])
LOBES = "Diffuse", "Glossy", "Transmission"
PARTS = "Direct", "Indirect"
FAINT = 8  # an object's index
SEEN_THROUGH = 3, 5, FAINT  # The denoiser's guides blend what lies behind these otherwise than Cycles' do.


def read_passes(path):
    """By Blender 5's names, each with its components in order."""
    names = oiio.ImageInput.open(str(path)).spec().channelnames
    channels = {tuple(name.split(".")[1:]): plane
                for name, plane in zip(names, np.moveaxis(read_image(path), 2, 0))}
    return {name: np.dstack([channels[name, part] for part in "RGBAXYZW" if (name, part) in channels])
            for name, _ in channels}


@pytest.fixture(scope="module")
def renders(tmp_path_factory):
    blend = make_blend(tmp_path_factory.mktemp("passes"), "passes", BUILD / "tests/kernels/render_host",
                       ",".join(ROWS), blender=LATEST)
    assert_trusted(blend)
    return {name: [read_passes(blend.with_name(f"{name}{end}.exr")) for end in ("-ours", "")]
            for name in ("opaque", "clear")}


@pytest.fixture(params=["opaque", "clear"])
def both(request, renders):
    """Sheaf's passes and Cycles'."""
    return renders[request.param]


def light_of(passes, lobe, part):
    return passes[f"{lobe} {part}"] * passes[f"{lobe} Color"]


def objects_in(passes):
    """Each index, with its pixels."""
    indices = passes["Object Index"][..., 0]
    return {index: indices == index for index in np.unique(indices)}


def test_the_light_passes_sum_to_the_picture(renders):
    for name, (ours, _) in renders.items():
        total = ours["Emission"] + sum(light_of(ours, lobe, part) for lobe in LOBES for part in PARTS)
        assert ours["Environment"][0, 0] == pytest.approx(1.5 * np.array([0.3, 0.4, 0.6]), rel=1e-5)
        total += ours["Environment"] * (name == "opaque")
        assert total == pytest.approx(ours["Combined"][..., :3], rel=1e-4, abs=1e-4)


def test_light_against_cycles(both):
    ours, theirs = both
    for lobe in LOBES:
        for part in PARTS:
            made, wanted = light_of(ours, lobe, part), light_of(theirs, lobe, part)
            assert made.mean() == pytest.approx(wanted.mean(), rel=0.02), (lobe, part)
            for index, pixels in objects_in(theirs).items():
                error = (made - wanted)[pixels].mean()
                assert abs(error) < 0.02 * theirs["Combined"][pixels][:, :3].mean() + 1e-6, (lobe, index)


def test_light_on_a_colour_that_lacks_a_channel(both):
    pixels = both[1]["Diffuse Color"][..., 1] == 0
    pixels &= both[1]["Diffuse Color"][..., 0] > 0.7
    ours, theirs = (passes["Diffuse Direct"][pixels].mean(axis=0) for passes in both)
    assert theirs[1] > 0.1 and ours == pytest.approx(theirs, rel=0.02)


@pytest.mark.parametrize("name", ["Emission", "Environment", "Mist", "Normal", "Vector", "Denoising Normal",
                                  "Denoising Albedo", *(f"{lobe} Color" for lobe in LOBES)])
def test_means_of_samples_against_cycles(both, name):
    ours, theirs = both
    objects = objects_in(theirs)
    assert len(objects) == 15 and abs(theirs[name]).max() > 0.5
    for index, pixels in objects.items():
        if not (name.startswith("Denoising") and index in SEEN_THROUGH):
            made, wanted = ours[name][pixels].mean(axis=0), theirs[name][pixels].mean(axis=0)
            assert made == pytest.approx(wanted, abs=0.02 * max(abs(wanted).max(), 0.5)), index


def test_first_samples_against_cycles(both):
    """Chance decides whether a sample shows the ball that is fainter than the Alpha Threshold. Cycles'
    sample lies a hair off the middle, which can tell at an outline."""
    ours, theirs = both
    is_certain = (ours["Object Index"] != FAINT) & (theirs["Object Index"] != FAINT)
    assert is_certain.mean() > 0.95
    for name in "Depth", "Object Index", "Material Index":
        assert np.isclose(ours[name], theirs[name], rtol=1e-3)[is_certain].mean() > 0.998, name
