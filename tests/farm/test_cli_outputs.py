"""The files that the client writes, as OpenImageIO and ffprobe read them."""

import json
import subprocess

import numpy as np
import OpenImageIO as oiio
import pytest

from support.farm import assert_same_pixels, needs_tools, read_image
from support.gltf import Gltf, quad
from support.workload import QUICK

COLOUR = np.array([0.5, 0.25, 0.125])
SIZE = ("--size", "32x32", "--samples", 16, "--filter", "box")


def encoded(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def spec_of(path):
    return oiio.ImageBuf(str(path)).nativespec()


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    """A glowing card 5 away, that covers columns and rows 8 to 23 of 32, and half of column 24."""
    scene = Gltf()
    scene.add(quad(2 + 1 / 16, 2, centre=(1 / 32, 0, 0)), scene.glowing(COLOUR))
    scene.camera(eye=(0, 0, 5), half_height=2)
    return scene.save(tmp_path_factory.mktemp("scene") / "card.glb")


@pytest.fixture(scope="module")
def fetched(running_farm, card):
    """Fetches one job of the card, with a transparent world and every layer."""
    job = running_farm.submit(card, *SIZE, "--env", "0,0,0", "--transparent", "--aov", "albedo,normal,depth")

    def fetch(name, *options):
        running_farm.run("fetch", job, "-o", name, *options)
        return running_farm.folder / name

    return fetch


@pytest.mark.parametrize("options, kind", [((), "float"), (("--bits", 16), "half")])
def test_exr_is_linear_and_premultiplied_with_layers_and_settings(fetched, options, kind):
    path = fetched(f"{kind}.exr", *options)
    spec, pixels = spec_of(path), read_image(path)

    def layer(*names):
        return pixels[..., [spec.channelindex(name) for name in names]]

    assert set(spec.channelnames) == {*"RGBA", "albedo.R", "albedo.G", "albedo.B", "normal.X", "normal.Y",
                                      "normal.Z", "depth.Z"}
    assert str(spec.channelformat(0)) == kind
    assert layer(*"RGBA")[16, 16] == pytest.approx([*COLOUR, 1], abs=1e-3)
    assert layer(*"RGBA")[16, 24] == pytest.approx([*COLOUR / 2, 0.5], abs=0.01)
    assert not layer(*"RGBA")[0, 0].any()
    assert layer("normal.X", "normal.Y", "normal.Z")[16, 16] == pytest.approx([0, 0, 1], abs=1e-3)
    assert set(np.round(layer("depth.Z"), 3).ravel()) == {0, 5}
    assert json.loads(spec["sheaf:settings"])["settings"]["samples"] == 16


@pytest.mark.parametrize("bits", [8, 16])
def test_png_is_not_premultiplied(fetched, bits):
    path = fetched(f"{bits}.png", "--tonemap", "srgb", "--bits", bits)
    pixels = read_image(path)
    assert str(spec_of(path).format) == f"uint{bits}"
    assert pixels[16, 16] == pytest.approx([*encoded(COLOUR), 1], abs=2 / 2 ** bits + 1e-4)
    assert pixels[16, 24] == pytest.approx([*encoded(COLOUR), 0.5], abs=0.01)
    assert pixels[0, 0, 3] == 0


def test_jpeg_stands_on_white(fetched):
    pixels = read_image(fetched("upper-case.JPG", "--tonemap", "srgb"))
    assert pixels[16, 16] == pytest.approx(encoded(COLOUR), abs=0.02)
    assert pixels[0, 0] == pytest.approx([1, 1, 1], abs=0.01)


def test_the_look(fetched):
    # Below its knee, Khronos PBR Neutral takes 0.04 from each channel.
    assert read_image(fetched("a.png"))[16, 16, :3] == pytest.approx(encoded(COLOUR - 0.04), abs=0.005)
    darker = read_image(fetched("a.png", "--tonemap", "srgb", "--exposure", -1, "--background", "#336699"))
    assert darker[16, 16] == pytest.approx(encoded(COLOUR / 2), abs=0.005)
    assert list(np.round(darker[0, 0] * 255)) == [0x33, 0x66, 0x99]
    filmic = read_image(fetched("a.png", "--tonemap", "agx", "--exposure", 3))[16, 16, :3]
    assert 1 > filmic[0] > filmic[1] > filmic[2] > 0.6


def test_a_look_given_at_submit_is_the_default_of_fetch(running_farm, card):
    job = running_farm.submit(card, *SIZE, "--env", "0,0,0", "--background", "white", "--tonemap", "srgb")
    running_farm.run("fetch", job, "-o", "kept.png", "--exposure", -1)
    pixels = read_image(running_farm.folder / "kept.png")
    assert pixels[16, 16] == pytest.approx(encoded(COLOUR / 2), abs=0.005)
    assert list(pixels[0, 0]) == [1, 1, 1]


def test_a_region_is_the_data_window_of_the_same_pixels(running_farm, rolling_ball):
    whole = running_farm.fetch(running_farm.submit(rolling_ball, *SIZE))
    running_farm.run("submit", rolling_ball, *SIZE, "--region", "5,9,13,11", "-o", "crop.exr")
    spec = spec_of(running_farm.folder / "crop.exr")
    assert (spec.x, spec.y, spec.full_width, spec.full_height) == (5, 9, 32, 32)
    assert_same_pixels(read_image(running_farm.folder / "crop.exr"), whole[9:20, 5:18])


def test_fetch_skips_only_its_own_frames(running_farm, rolling_ball, tmp_path):
    job, other = (running_farm.submit(rolling_ball, *QUICK, "--frames", "-1-2") for _ in range(2))
    running_farm.run("fetch", job, "-o", tmp_path / "%03d.png")
    running_farm.run("fetch", other, "-o", tmp_path / "other/###.png")
    paths = kept, cut, foreign, missing = [tmp_path / f"{name}.png" for name in ("-001", "000", "001", "002")]
    contents, inode = [path.read_bytes() for path in paths], kept.stat().st_ino
    cut.write_bytes(contents[1][:-20])
    (tmp_path / "other/001.png").rename(foreign)
    missing.unlink()

    assert "Wrote 3 frames" in running_farm.run("fetch", job, "-o", tmp_path / "%03d.png").stderr
    assert [path.read_bytes() for path in paths] == contents and kept.stat().st_ino == inode
    assert "Wrote 4" in running_farm.run("fetch", job, "-o", tmp_path / "%03d.png", "--exposure", 1).stderr


@pytest.mark.parametrize("camera", [(), ("--eye", "3,2,6", "--target", "0.5,0,0", "--shift", "0.1,-0.05")])
def test_metadata_projects_a_point_to_where_it_was_rendered(running_farm, tmp_path, camera):
    spot = (0.7, 0.4, 0)
    scene = Gltf()
    scene.add(quad(0.3, centre=spot), scene.glowing(1))
    scene.camera(eye=(-1, 1, 5))
    running_farm.run("submit", scene.save(tmp_path / "spot.glb"), "--size", "64x48", "--samples", 64, *camera,
                     "--env", "0,0,0", "--region", "8,4,50,40", "--metadata", "-o", tmp_path / "spot.exr")
    metadata = json.loads((tmp_path / "spot.json").read_text())
    to_camera = np.array(metadata["world_to_camera"])
    assert to_camera @ metadata["camera_to_world"] == pytest.approx(np.eye(4), abs=1e-6)
    x, y, w = metadata["intrinsics"] @ ((to_camera @ [*spot, 1])[:3] * [1, -1, -1])
    light = read_image(tmp_path / "spot.exr")[..., 0]
    rows, columns = np.indices(light.shape) + 0.5
    centre = np.average(columns, weights=light), np.average(rows, weights=light)
    assert centre == pytest.approx((x / w, y / w), abs=0.15)


@needs_tools("ffmpeg", "ffprobe")
def test_a_movie_has_every_frame_at_its_rate(running_farm, rolling_ball, tmp_path):
    path = tmp_path / "-take: 100% é.mp4"
    job = running_farm.submit(rolling_ball, "--size", "63x47", "--samples", 16, "--fps", 5, "-o", path)
    assert list(tmp_path.iterdir()) == [path]
    probe = subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", "-of", "json", path])
    [stream] = json.loads(probe)["streams"]
    assert (stream["r_frame_rate"], stream["pix_fmt"]) == ("5/1", "yuv420p")

    running_farm.run("fetch", job, "-o", tmp_path / "#.png")
    stills = np.array([read_image(still) for still in sorted(tmp_path.glob("*.png"))])
    raw = subprocess.check_output(["ffmpeg", "-i", path, *"-v error -f rawvideo -pix_fmt rgb24 -".split()])
    frames = np.frombuffer(raw, np.uint8).reshape(-1, 48, 64, 3)[:, :47, :63] / 255
    assert len(frames) == len(stills) >= 5
    assert [np.abs(stills - frame).mean(axis=(1, 2, 3)).argmin() for frame in frames] == [*range(len(stills))]
    assert frames.mean(axis=(0, 1, 2)) == pytest.approx(stills.mean(axis=(0, 1, 2)), abs=0.015)


@needs_tools("ffmpeg")
@pytest.mark.parametrize("region", ["0,0,15,9", "0,0,16,9", "0,0,1,1"])
def test_a_movie_of_odd_size_has_no_dark_edge(running_farm, tmp_path, region):
    scene, path = Gltf(), tmp_path / "white.mp4"
    scene.add(quad(100), scene.glowing(100))
    running_farm.run("submit", scene.save(tmp_path / "white.glb"), *SIZE, "--eye", "0,0,1",
                     "--region", region, "-o", path)
    raw = subprocess.check_output(["ffmpeg", "-i", path, *"-v error -f rawvideo -pix_fmt rgb24 -".split()])
    assert min(raw) > 245


def test_a_missing_ffmpeg_is_named_before_anything_renders(running_farm, rolling_ball):
    result = running_farm.run("submit", rolling_ball, "-o", "a.mp4", env={"PATH": "/nonexistent"}, status=2)
    assert "needs ffmpeg" in result.stderr and result.stdout == ""


@pytest.mark.parametrize("scale, looks", [(1e5, "white"), (1e-6, "black")])
def test_a_hint_names_an_option_that_mends_the_exposure(running_farm, rolling_ball, scale, looks):
    def messages(light_scale):
        settings = (*QUICK, "--light-scale", light_scale)
        return running_farm.run("submit", rolling_ball, *settings, "-o", "h.png").stderr

    hint = messages(scale)
    assert f"h.png is nearly all {looks}" in hint
    assert "hint" not in messages(hint.split("--light-scale ")[1].split()[0])


def test_a_hint_mends_an_environment_given_in_bytes(running_farm, rolling_ball):
    words = ("submit", rolling_ball, *QUICK, "--env", "255,255,255", "-o", "h.png")
    strength = running_farm.run(*words).stderr.split("--env-strength ")[1].split(",")[0]
    assert "hint" not in running_farm.run(*words, "--env-strength", strength).stderr


@pytest.mark.parametrize("words, warning", [
    ("-o a.png --keep-raw", "--keep-raw does nothing"),
    ("-o a.png --quality 50", "--quality does nothing"),
    ("-o a.exr --exposure 2", "--exposure does nothing"),
    ("-o a.png --eye 0,1,5 --elevation 45", "--elevation does nothing"),
    pytest.param("-o a.mp4 --frames 1", "will have one frame", marks=needs_tools("ffmpeg")),
    ("-o a.jpg --quality 50 --exposure 1 --camera auto --elevation 45", None),
])
def test_an_option_that_will_not_show_gets_a_warning(running_farm, rolling_ball, words, warning):
    messages = running_farm.run("submit", rolling_ball, *QUICK, *words.split()).stderr
    assert warning in messages if warning else "warning" not in messages
