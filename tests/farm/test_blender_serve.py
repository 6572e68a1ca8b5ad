"""The Python that renders inside a worker's Blender, against that Blender's own renders of the same files.

Most tests use the latest Blender at hand. Those that meet what differs between versions use each."""

import json
import math
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest

from support.farm import PATIENCE
from support.served import MAIN, Refused, Served, command, environment, read_channels

PYTHONS = [path for path in os.environ.get("SHEAF_TEST_BPY", "").split(":") if path]
BLENDERS = (["blender"] if shutil.which("blender") else []) + PYTHONS
SIZE = 44, 36
EDGES = 0, 8, 24, 40

pytestmark = pytest.mark.skipif(not BLENDERS, reason="needs blender")
with_each_blender = pytest.mark.parametrize("blender", BLENDERS,
                                            ids=lambda program: Path(program).parent.parent.name or program)


@pytest.fixture
def blender():
    return BLENDERS[-1]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Makes each Blender's files on first use, in one start."""
    made = {}

    def folder_of(blender):
        if blender not in made:
            made[blender] = folder = tmp_path_factory.mktemp("served")
            names = ["layered", "textured", "splitting", "model"]
            names += ["denoised"] * (blender in PYTHONS)
            if blender == BLENDERS[-1]:
                names += ["adaptive", "animated", "mixed", "edited", "stereo", "sky", "without_gpu"]
            paths = [str(Path(__file__).parent / "blends"), str(MAIN.parents[2])]
            code = f"import os, sys; sys.path += {paths!r}; import served; os._exit(0)"
            start = ["-c"] if blender in PYTHONS else ["-b", "--factory-startup", "--python-exit-code", "1",
                                                       "--python-expr"]
            subprocess.run([blender, *start, code, "--", folder / "out.blend", *names], check=True,
                           timeout=PATIENCE, env=environment(folder))
        return made[blender]

    return folder_of


@pytest.fixture
def folder(folders, blender):
    return folders(blender)


def own_render(folder, name, frame=1, layer="ViewLayer"):
    channels, _ = read_channels(folder / name / f"{frame:04}.exr")
    return np.stack([channels[f"{layer}.Combined.{component}"] for component in "RGBA"], axis=2)


def assert_close(actual, expected, tolerance=1e-5):
    """Cycles may add a pixel's samples in another order."""
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def joined(bands):
    return np.concatenate([band.pixels for band in bands])


def channels_in(answer, name, tmp_path):
    (tmp_path / "sent.exr").write_bytes(answer.files[name])
    return read_channels(tmp_path / "sent.exr")


def assert_same_channels(actual, expected):
    assert sorted(actual) == sorted(expected)
    for name in expected:
        assert_close(actual[name], expected[name])


def covered_box(pixels):
    """The first and last row and column that are not clear."""
    rows, columns = np.nonzero(pixels[..., 3] > 0.5)
    return rows.min(), rows.max(), columns.min(), columns.max()


@with_each_blender
def test_whole_frames_and_finished_bands_are_blenders_own(blender, folder, tmp_path):
    layers, attributes = read_channels(folder / "layered/0002.exr")
    manifests = {name: value for name, value in attributes.items() if name.startswith("cryptomatte/")}
    matte, _ = read_channels(folder / "layered/mattes/ball_0002.exr")
    assert manifests and 0.02 < next(iter(matte.values())).mean() < 1
    written = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}

    with Served(blender, folder / "layered.blend", SIZE, aovs=["depth"]) as served:
        whole = served.render(2)
        bands = served.bands(EDGES, 2)
        served.render(1, (16, 24))
        finished = served.render(2, bands=bands[::-1])
        assert_close(served.render(2, (8, 24)).pixels, bands[1].pixels)

    assert all(sorted(band.files) == ["film", "layers.exr"] for band in bands)
    assert written == {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    for answer in whole, finished:
        assert_close(answer.pixels[..., :4], own_render(folder, "layered", 2, "Composite"))
        assert_close(answer.pixels[..., 4], joined(bands)[..., 4])
        sent_layers, sent_attributes = channels_in(answer, "layers.exr", tmp_path)
        assert_same_channels(sent_layers, layers)
        assert manifests.items() <= sent_attributes.items()
        assert set(answer.files) == {"film", "layers.exr", "outputs/mattes/ball_0002.exr",
                                     f"outputs{folder}/elsewhere/clay_02_.exr"}
        assert_same_channels(channels_in(answer, "outputs/mattes/ball_0002.exr", tmp_path)[0], matte)
    fractions = [message["fraction"] for message in whole.progress]
    assert served.opened.progress and fractions == sorted(fractions) and fractions[-1] == 1


@pytest.mark.parametrize("blender", PYTHONS, ids=lambda program: Path(program).parent.parent.name)
def test_bands_are_denoised_once_as_cycles_would(blender, folder):
    with Served(blender, folder / "denoised.blend", SIZE) as served:
        bands = served.bands(EDGES)
        finished = served.render(bands=bands)
    expected = own_render(folder, "denoised")
    assert np.abs(joined(bands) - expected).max() > 0.05
    assert_close(finished.pixels, expected, 1e-3)
    assert list(finished.files) == ["film"]


def test_adaptive_bands_of_a_cropped_region_have_no_seam(blender, folder):
    expected = own_render(folder, "adaptive")
    with Served(blender, folder / "adaptive.blend", expected.shape[1::-1]) as served:
        bands = served.bands(range(0, 48, 8))
    assert_close(joined(bands), expected)
    assert all(list(band.files) == ["film"] for band in bands)


def test_bands_keep_passes_of_every_kind(blender, folder, tmp_path):
    with Served(blender, folder / "mixed.blend", SIZE) as served:
        finished = served.render(bands=served.bands(EDGES))
    assert_same_channels(channels_in(finished, "layers.exr", tmp_path)[0],
                         read_channels(folder / "mixed/0001.exr")[0])


def test_the_sequencer_and_freestyle_are_in_a_whole_frame(blender, folder):
    with Served(blender, folder / "edited.blend", SIZE) as served:
        pixels = served.render().pixels
    assert pixels[0, 0, 1] > 0.05
    assert_close(pixels, own_render(folder, "edited", layer="Composite"))


def test_both_eyes_are_kept(blender, folder, tmp_path):
    with Served(blender, folder / "stereo.blend", SIZE) as served:
        answer = served.render()
    expected, _ = read_channels(folder / "stereo/0001.exr")
    assert_same_channels(channels_in(answer, "layers.exr", tmp_path)[0], expected)
    assert_close(answer.pixels[..., 0], expected["ViewLayer.Combined.left.R"])


def test_size_scales_a_cropped_region_and_region_cuts_it(blender, folder):
    expected = own_render(folder, "adaptive")
    height, width, _ = expected.shape
    with Served(blender, folder / "adaptive.blend", (2 * width, 2 * height), samples=8,
                region="10,20,60,40") as served:
        pixels = served.render().pixels
    halved = pixels.reshape(20, 2, 30, 2, 4).mean(axis=(1, 3))
    assert np.abs(halved - expected[10:30, 5:35]).mean() < 0.015


def test_the_files_choices_hold_at_frames_in_any_order(blender, folder):
    with Served(blender, folder / "animated.blend", SIZE) as served:
        answers = {frame: served.render(frame) for frame in (3, 1, 4)}
        assert np.abs(served.render(-2).pixels - served.render(0).pixels).max() > 0.1
        named = served.render(4, kind="camera", name="front")
        assert_close(served.render(2).pixels, own_render(folder, "animated", 2))
    for frame, answer in answers.items():
        assert_close(answer.pixels, own_render(folder, "animated", frame))
    assert answers[1].camera[:3] == named.camera[:3] == pytest.approx([0, 3, 7])
    assert answers[4].camera[:3] == pytest.approx([7, 2, 0])
    aspect = SIZE[0] * 1.5 / SIZE[1]
    assert answers[4].camera[12:] == pytest.approx([0, 18 / 50 / aspect, 0.1 * aspect, 0, 0, 0])


def test_a_taller_size_keeps_the_fitted_width_and_options_beat_keys(blender, folder):
    with Served(blender, folder / "animated.blend", (SIZE[0], SIZE[1] + 12), light_scale=0.5, samples=32,
                shift="0,0.25") as served:
        pixels = served.render(4).pixels
    expected = own_render(folder, "animated", 4)[:-6, :, :3]
    assert np.abs(2 * pixels[18:, :, :3] - expected).mean() < 0.1 * expected.mean()


def test_a_model_is_framed_and_has_sheafs_aovs(blender, folder):
    with Served(blender, folder / "model.blend", SIZE, aovs=["albedo", "normal", "depth"], transparent=True,
                env="1,1,1", env_strength=2, bounces=0, filter="box") as served:
        framed = served.render()
        front = served.render(kind="pose", eye=[1, 3, 2], target=[1, 3, -2], fov=40)
        above = served.render(kind="relative-pose", eye=[0, 4, 0], target=[0, 0, 0], fov=40)
    top, bottom, left, right = covered_box(framed.pixels)
    assert right + 1 - left == pytest.approx(0.86 * SIZE[0], abs=2)
    assert left + right == pytest.approx(SIZE[0] - 1, abs=1) and top + bottom == pytest.approx(SIZE[1], abs=4)
    assert front.pixels[18, 22, 3:] == pytest.approx([1, 0.8, 0.1, 0.1, 0, 0, 1, 3.5], abs=1e-3)
    assert front.pixels[17:20, 16:28, :3].mean(axis=(0, 1)) == pytest.approx([1.6, 0.2, 0.2], rel=0.05)
    assert not front.pixels[0, 0].any()
    assert front.camera[:12] == pytest.approx([1, 3, 2, 1, 0, 0, 0, 1, 0, 0, 0, -1], abs=1e-5)
    assert front.camera[13] == pytest.approx(math.tan(math.radians(20)))
    assert above.pixels[18, 22, 7:] == pytest.approx([0, 1, 0, 4 * math.hypot(1, 0.5, 0.25) - 0.25], abs=1e-3)
    assert list(front.files) == ["film"]


def test_a_clay_model_turns_on_the_ground_under_a_fixed_map(blender, folder, tmp_path):
    """The map is green where a camera that looks along -Z sees it, once it has been turned."""
    sky = np.ones((8, 16, 3), np.float32)
    sky[:, 6:10] = 0, 1, 0
    oiio.ImageBuf(sky).write(str(tmp_path / "sky.exr"))
    view = {"kind": "pose", "eye": [1, 4.5, 3], "target": [1, 3, -2], "fov": 40}
    with Served(blender, folder / "model.blend", SIZE, aovs=["albedo"], env="blake2b:0", env_rotate=90,
                env_map=tmp_path / "sky.exr", turntable=4, clay=True, ground=True, fstop=8,
                bounces=0) as served:
        start, quarter = (served.render(frame, **view) for frame in (0, 1))
    assert quarter.camera[:3] == pytest.approx([-4, 4.5, -2], abs=1e-4)
    assert start.camera[16:] == pytest.approx([0.012 / math.tan(math.radians(20)) / 16, math.hypot(1.5, 5)])
    for answer in start, quarter:
        assert answer.pixels[0, 22, :3] == pytest.approx([0, 1, 0], abs=0.05)
        assert answer.pixels[18, 22, 4:] == pytest.approx([0.7] * 3, abs=1e-3)
    below = start.pixels[:, 18:26, 1].mean(axis=1)
    assert below[22:25].min() < 0.9 * below[-1]


def test_the_files_world_is_turned_and_scaled(blender, folder):
    view = {"kind": "pose", "eye": [0, 0, 0], "fov": 60}
    with Served(blender, folder / "sky.blend", SIZE) as served:
        plain = served.render(target=[1, 0.7, 0], **view).pixels
    with Served(blender, folder / "sky.blend", SIZE, env_rotate=90, env_strength=2) as served:
        turned = served.render(target=[0, 0.7, -1], **view).pixels
    assert_close(turned[..., :3], 2 * plain[..., :3], 0.01)


@with_each_blender
def test_an_image_that_cannot_be_loaded_fails_its_frame(blender, folder, tmp_path):
    project = shutil.copytree(folder, tmp_path / "project")
    (project / "step_1.png").write_bytes(b"never shown")
    (project / "step_4.png").write_bytes((project / "step_4.png").read_bytes()[:60])
    with Served(blender, project / "textured.blend", SIZE, samples=1) as served:
        assert not served.render(1).warnings
        with pytest.raises(Refused, match='"painted" cannot be loaded: step_4.png is damaged') as refusal:
            served.render(3)
    assert refusal.value.kind == "job"


def test_allow_missing_renders_without_a_tile_and_says_so(blender, folder, tmp_path):
    project = shutil.copytree(folder, tmp_path / "project")
    (project / "tile.1002.png").unlink()
    with Served(blender, project / "textured.blend", SIZE, samples=1, allow_missing=True) as served:
        warning, = served.render().warnings
    assert "tile.1002.png is missing" in warning


def test_a_lost_device_is_not_the_jobs_fault(blender, folder):
    with pytest.raises(Refused, match="CUDA_gone") as refusal:
        with Served(blender, folder / "model.blend", SIZE, device="CUDA_gone"):
            pass
    assert refusal.value.kind == "device"


def test_each_gpu_is_listed_once_and_its_faults_are_told_from_the_jobs(folder):
    devices, failures = json.loads((folder / "without_gpu.json").read_text())
    assert [(device["backend"], device["pci"]) for device in devices] == [
        ("CPU", None), ("OPTIX", "0000:3b:00"), ("CUDA", "0000:af:00"), ("HIP", "0000:03:00")]
    assert [failure["kind"] for failure in failures] == ["memory", "memory", "device", "device", "job"]
    assert failures[-1]["message"] == "No render output node in scene"


@with_each_blender
def test_what_may_be_split_and_what_needs_finishing(folder):
    verdicts = json.loads((folder / "splitting.json").read_text())
    version = verdicts.pop("version")
    assert verdicts.pop("volume") == [version < 5, False]
    assert {name for name, (splits, _) in verdicts.items() if not splits} == {
        "time limit", "freestyle", "stamp", "eevee"}
    assert {name for name, (_, finishes) in verdicts.items() if finishes} == {
        "denoiser", "pass", "layers", "compositor"}


def offer_of(blender, home, *arguments):
    output = subprocess.run(command(blender, MAIN, "offer", *arguments), stdout=subprocess.PIPE, text=True,
                            timeout=PATIENCE, env=environment(home)).stdout
    return json.loads(output.rpartition("\nSHEAF_OFFER ")[2].splitlines()[0])


@with_each_blender
def test_offer(blender, tmp_path):
    offer = offer_of(blender, tmp_path)
    assert offer["full_version"].startswith(offer["version"] + ".") and offer["eevee"] is False
    assert offer["devices"][0]["id"] == offer["devices"][0]["backend"] == "CPU"
    assert blender not in PYTHONS or Path(offer["denoiser"]).is_file()


@pytest.mark.parametrize("blender", BLENDERS[:1], ids=["oldest"])
def test_eevee_renders_where_it_is_offered(blender, folder, tmp_path):
    """Without a GPU, the EEVEE of Blender 4.2 and later takes half a minute to build its shaders."""
    if not offer_of(blender, tmp_path, "eevee")["eevee"]:
        pytest.skip("needs a driver for EGL")
    with Served(blender, folder / "model.blend", SIZE, engine="eevee", env="1,1,1",
                transparent=True) as served:
        pixels = served.render().pixels
    assert pixels[18, 22] == pytest.approx([0.8, 0.1, 0.1, 1], abs=0.1) and not pixels[0, 0].any()
