"""Frames that Sheaf's engine renders and Blender composites, through the real binary.

blends/composited.py describes the files."""

import contextlib

import numpy as np
import pytest

from support.cycles import LATEST, make_blend, needs_bpy, notes_of
from support.farm import Farm, read_image
from support.served import read_channels
from support.stand_in import needs_sandbox

pytestmark = [needs_bpy, needs_sandbox]
HALF = np.array([0.5, 0.5, 0.5, 1], np.float32)


@pytest.fixture(scope="module")
def blend(tmp_path_factory):
    return make_blend(tmp_path_factory.mktemp("blends"), "composited", blender=LATEST)


@pytest.fixture(scope="module")
def mixed_farm(tmp_path_factory, shared_cache):
    """It begins with one worker, which has no Blender."""
    with contextlib.closing(Farm(tmp_path_factory.mktemp("home"), shared_cache)) as farm:
        farm.environment["SHEAF_BLENDER"] = LATEST
        farm.start_coordinator()
        farm.start_worker()
        yield farm


def fetched(farm, job, pattern, *options):
    farm.wait(job)
    farm.run("fetch", job, "-o", pattern, "--bits", 32, *options)


def test_a_farm_composites_only_once_it_has_a_blender(mixed_farm, blend):
    farm = mixed_farm
    said = farm.run("submit", blend, status=1).stderr
    assert "to composite, and no worker offers Blender" in said and farm.status()["jobs"] == []

    farm.start_worker("--blender", LATEST)
    job = farm.submit(blend, blend.with_name("plain.blend"), "--frames", "all", "--aov", "depth")
    fetched(farm, job, "out/{scene}-#.exr", "--keep-raw")
    assert farm.status(job)["engine"] == "sheaf"
    out = farm.folder / "out"
    for frame in 1, 2:
        plain, made = (read_image(out / f"{name}-{frame}.exr") for name in ("plain", blend.stem))
        assert 0 < plain[..., 3].mean() < 1 and plain[..., 4].max() > 5
        assert made == pytest.approx(plain * [*HALF, 1], rel=1e-6)
        assert (read_image(out / f"{blend.stem}-{frame}.raw.exr") == plain).all()
        [matte] = out.rglob(f"mattes/alpha000{frame}.exr")
        assert read_image(matte)[..., 0] == pytest.approx(plain[..., 3], abs=1e-6)

    farm.run("refine", job, "--samples", 16)
    fetched(farm, job, "finer/{scene}-#.exr")
    finer = [read_image(farm.folder / f"finer/{name}-2.exr") for name in ("plain", blend.stem)]
    assert (finer[0] != plain).any() and finer[1] == pytest.approx(finer[0] * [*HALF, 1], rel=1e-6)


def grain(pixels):
    """Of the floor."""
    return np.abs(np.diff(pixels[-3:, 4:-4, 2], 2, axis=1)).mean()


def test_render_denoises_and_then_composites(sheaf, blend):
    said = sheaf.run("render", blend.with_name("denoised.blend"), "-o", "out.exr", "--bits", 32, "--keep-raw",
                     env={"SHEAF_BLENDER": LATEST}).stderr
    assert "Rendering with Sheaf's engine, and compositing with Blender." in said
    made, raw = read_image(sheaf.folder / "out.exr")[..., :4], read_image(sheaf.folder / "out.raw.exr") * HALF

    assert made.mean(axis=(0, 1)) == pytest.approx(raw.mean(axis=(0, 1)), rel=0.03)
    assert grain(made) < grain(raw) / 2
    channels, _ = read_channels(sheaf.folder / "out.exr")
    assert "ViewLayer.Combined.R" in channels and "ViewLayer.Depth.Z" not in channels


def test_depth_is_rendered_beside_another_pass(blend):
    assert notes_of(blend) == ["Depth", "Mist"]


def test_sheafs_denoiser_takes_the_files_settings(sheaf, blend):
    raw, guided, unguided = (sheaf.render(blend.with_name(f"{name}.blend"), env={"SHEAF_BLENDER": LATEST})
                             for name in ("plain", "guided", "unguided"))
    assert max(grain(guided), grain(unguided)) < grain(raw) and (guided != unguided).any()
