"""Sheaf's pictures of linear frames, against those that Blender saves of the very same frames."""

import contextlib
import subprocess
from types import SimpleNamespace

import numpy as np
import OpenImageIO as oiio
import pytest

from support.chart import linear
from support.cycles import LATEST, PYTHONS, make_blend, needs_bpy
from support.dashboard import EXAMPLE, Dashboard
from support.farm import Farm, needs_tools, read_image
from support.stand_in import needs_sandbox
from support.terminal import Terminal

SAMPLES = "--samples", 16
WITHOUT_BLENDER = {"SHEAF_BLENDER": "/no/blender"}


def assert_within_a_level(ours, theirs, share=1):
    """Of 8-bit pictures, wherever there is anything to see."""
    ours, theirs = read_image(ours), read_image(theirs)
    seen = ours[..., 3] > 0 if ours.shape[2] == 4 else np.full(ours.shape[:2], True)
    levels = np.round(255 * np.abs(ours - theirs[..., :ours.shape[2]])[seen].max(axis=1))
    assert seen.mean() > 0.5 and np.quantile(levels, share) <= 1


def submit_views(farm, blender, views, *more, engine="sheaf"):
    """Gives the job of one chart under each view, with what Blender makes of its pixels as VIEW.png."""
    make_blend(farm.folder, "views", *views, blender=blender)
    job = farm.run("submit", *(f"{view}.blend" for view in views), *more, *SAMPLES, "--engine", engine,
                   env={"SHEAF_BLENDER": blender}).stdout.strip()
    farm.run("fetch", job, "-o", "{scene}.exr")
    make_blend(farm.folder, "views", farm.folder / f"{views[0]}.exr", *views, blender=blender)
    return job


@pytest.fixture(scope="module")
def batch(tmp_path_factory, shared_cache, rolling_ball):
    """A job of several .blend files and a glTF file, on a farm that has since dropped its scenes."""
    views = "graded", "standard", "overridden", "false-colour"
    with contextlib.closing(Farm(tmp_path_factory.mktemp("home"), shared_cache)) as farm:
        farm.start_coordinator("--asset-limit", 1e-6)  # a kilobyte
        farm.start_worker()
        job = submit_views(farm, LATEST, views, rolling_ball, "--size", "32x28")
        large = [path for path in (farm.directory / "assets").rglob("*")
                 if path.is_file() and path.stat().st_size > 1 << 10]
        farm.wait(farm.submit(EXAMPLE, "--size", "8x8", "--samples", 1))
        assert large and not any(path.exists() for path in large)
        farm.coordinator.stop()
        farm.environment.update(WITHOUT_BLENDER)
        dashboard = Dashboard(farm)

        def fetched(scene, *options):
            farm.run("fetch", job, "-o", "out/{scene}.png", *options)
            return farm.folder / f"out/{scene}.png"

        yield SimpleNamespace(farm=farm, folder=farm.folder, job=job, dashboard=dashboard, fetched=fetched)


@needs_bpy
@pytest.mark.parametrize("view", ["graded", "standard", "overridden"])
def test_each_blend_of_a_batch_looks_as_in_blender(batch, view):
    assert_within_a_level(batch.fetched(view), batch.folder / f"{view}.png")


@needs_bpy
def test_a_scene_that_brings_no_view_is_neutral(batch):
    default = read_image(batch.fetched("ball"))
    assert np.array_equal(default, read_image(batch.fetched("ball", "--tonemap", "neutral")))
    assert not np.array_equal(default, read_image(batch.fetched("ball", "--tonemap", "srgb")))


@needs_bpy
def test_a_chosen_tone_map_replaces_all_of_the_files_and_can_be_taken_back(batch):
    assert_within_a_level(batch.fetched("graded", "--tonemap", "srgb"), batch.folder / "standard.png")
    assert_within_a_level(batch.fetched("graded", "--tonemap", "file"), batch.folder / "graded.png")


@needs_bpy
def test_exr_stays_linear(batch):
    assert np.array_equal(read_image(batch.folder / "graded.exr"), read_image(batch.folder / "standard.exr"))


@needs_bpy
def test_exposure_and_background_go_with_the_files_view(batch):
    pixels = read_image(batch.fetched("overridden", "--exposure", -2, "--background", "#336699"))
    light = read_image(batch.folder / "overridden.exr")
    raw_with_gamma = np.minimum(light[..., :3] / 4, 1) ** (1 / 2.2)
    opaque, empty = light[..., 3] == 1, light[..., 3] == 0
    assert opaque.any() and pixels[opaque] == pytest.approx(raw_with_gamma[opaque], abs=1 / 255)
    assert empty.any() and (np.round(255 * pixels[empty]) == [0x33, 0x66, 0x99]).all()


def on_backdrop(path, backdrop):
    """The screen's light for a picture laid over a grey."""
    pixels = read_image(path)
    return linear(255 * pixels[..., :3]) * pixels[..., 3:] + backdrop * (1 - pixels[..., 3:])


@needs_bpy
@pytest.mark.parametrize("frame, view", [(0, "graded"), (3, "false-colour")])
def test_the_dashboard_shows_each_frame_in_its_own_view(batch, frame, view):
    _, jpeg = batch.dashboard.request(f"/api/v1/jobs/{batch.job}/picture?frame={frame}")
    (batch.folder / "preview.jpg").write_bytes(jpeg)
    preview = linear(255 * read_image(batch.folder / "preview.jpg"))
    assert np.abs(preview - on_backdrop(batch.folder / f"{view}.png", 0.13)).mean() < 0.025


@needs_bpy
@needs_tools("tmux", "ffmpeg")
def test_the_terminal_and_a_movie_show_the_files_view(running_farm):
    make_blend(running_farm.folder, "views", "false-colour", blender=LATEST)
    # It is large enough that the movie's coarser grid of colours changes little.
    job = running_farm.run("submit", "false-colour.blend", "--engine", "sheaf", "--size", "256x224",
                           "--samples", 2, "--background", "black",
                           env={"SHEAF_BLENDER": LATEST}).stdout.strip()
    for name in ("frame.png", "frame.mp4"):
        running_farm.run("fetch", job, "-o", name)
    frame = read_image(running_farm.folder / "frame.png")
    assert frame[..., 1].mean() > 1.2 * frame[..., 0].mean()  # in no other view is the chart this green
    with contextlib.closing(Terminal(running_farm, columns=96, rows=40)) as terminal:
        terminal.enter("sheaf status last --watch")
        terminal.wait_for("▀")
        terminal.wait_for_prompt()
        shown = np.array(terminal.picture()) / 255
    subprocess.run(["ffmpeg", "-i", "frame.mp4", "still.png"], cwd=running_farm.folder, check=True)
    for picture in shown, read_image(running_farm.folder / "still.png"):
        assert picture.mean(axis=(0, 1)) == pytest.approx(frame.mean(axis=(0, 1)), abs=0.02)


@pytest.mark.parametrize("python", PYTHONS)
def test_the_views_of_later_blenders(running_farm, python):
    views = "balanced", "punchy-p3", "khronos", "false-colour"
    running_farm.run("fetch", submit_views(running_farm, python, views), "-o", "out/{scene}.png")
    for view in views:
        # A pixel on the very edge of a band of false colour may fall on either side.
        assert_within_a_level(running_farm.folder / f"out/{view}.png", running_farm.folder / f"{view}.png",
                              share=0.98 if view == "false-colour" else 1)
    display_p3 = b"cICP" + bytes([12, 13, 0, 1])
    assert display_p3 in (running_farm.folder / "out/punchy-p3.png").read_bytes()
    assert b"cICP" not in (running_farm.folder / "out/balanced.png").read_bytes()


@needs_sandbox
@pytest.mark.parametrize("blender, views", [
    pytest.param("blender", ["graded", "film-like", "false-colour"], marks=needs_tools("blender")),
    pytest.param(LATEST, ["aces-output"], marks=needs_bpy)])
def test_blender_develops_the_views_that_tables_cannot_hold(farm, blender, views):
    farm.start_coordinator()
    farm.start_worker("--blender", blender)
    farm.run("fetch", submit_views(farm, blender, views, engine="auto"), "-o", "out/{scene}.png")
    for view in views:
        assert_within_a_level(farm.folder / f"out/{view}.png", farm.folder / f"{view}.png")


@pytest.mark.parametrize("python", PYTHONS)
def test_agx_is_blenders_on_a_sweep_of_colours(running_farm, rolling_ball, python):
    random = np.random.default_rng(1)
    stops = np.arange(512)[:, None] % 64 / 64 * 28 - 14
    sweep = 2 ** stops * random.random((256, 512, 3)) ** 3 * (random.random((256, 512, 3)) > 0.3)
    oiio.ImageBuf(sweep.astype(np.float32)).write(str(running_farm.folder / "sweep.exr"))
    job = running_farm.submit(rolling_ball, "--env", "sweep.exr", "--eye", "0,9,0", "--target", "0,49,-99",
                              "--fov", 100, "--size", "128x128", "--samples", 1)
    running_farm.run("fetch", job, "-o", "sky.exr")
    running_farm.run("fetch", job, "-o", "sky.png", "--tonemap", "agx", env=WITHOUT_BLENDER)
    make_blend(running_farm.folder, "views", running_farm.folder / "sky.exr", "agx", blender=python)
    brightest = read_image(running_farm.folder / "sky.exr")[..., :3].max(axis=2)
    assert np.quantile(brightest, 0.05) < 1e-3 and np.quantile(brightest, 0.95) > 100
    assert_within_a_level(running_farm.folder / "sky.png", running_farm.folder / "agx.png")
