"""Denoising on workers. All but the first test need Open Image Denoise, which SHEAF_DENOISER names."""

import ctypes.util
import os

import numpy as np
import pytest

from support.farm import assert_same_pixels, read_image, wait_until
from support.gltf import Gltf, sphere
from support.workload import QUICK

needs_denoiser = pytest.mark.skipif(
    not os.environ.get("SHEAF_DENOISER") and not ctypes.util.find_library("OpenImageDenoise"),
    reason="needs Open Image Denoise 2: set SHEAF_DENOISER to its library")
WITHOUT_DENOISER = {"SHEAF_DENOISER": "/nonexistent/libOpenImageDenoise.so.2"}
NOISY = ("--size", "96x64", "--env", "studio", "--light-scale", 0, "--bounces", 3)


def within_two_pixels(mask):
    return np.lib.stride_tricks.sliding_window_view(np.pad(mask, 2), (5, 5)).any(axis=(2, 3))


def test_a_missing_denoiser_is_named_before_anything_renders(sheaf, rolling_ball):
    result = sheaf.run("render", rolling_ball, *QUICK, "--denoise", "-o", "out.exr", env=WITHOUT_DENOISER,
                       status=None)
    assert result.returncode != 0 and "openimagedenoise" in result.stderr
    assert not (sheaf.folder / "out.exr").exists()


@needs_denoiser
def test_one_worker_denoises_what_another_rendered(farm, rolling_ball):
    farm.start_coordinator()
    plain, able = farm.start_worker(env=WITHOUT_DENOISER), farm.start_worker()
    assert not farm.worker(plain.worker_name)["can_denoise"] and farm.worker(able.worker_name)["can_denoise"]
    job = farm.submit(rolling_ball, *NOISY, "--samples", 4, "--denoise")
    denoised = farm.fetch(job)
    farm.run("fetch", job, "--raw", "-o", "raw.exr")
    raw = read_image(farm.folder / "raw.exr")
    converged = farm.fetch(farm.submit(rolling_ball, *NOISY, "--samples", 128, "--seed", 1))

    def error(image):
        return np.mean((image - converged) ** 2 / (converged ** 2 + 0.01))

    assert error(denoised) < error(raw) / 2
    assert_same_pixels(denoised[..., 3:], raw[..., 3:])
    assert_same_pixels(denoised, farm.render(rolling_ball, *NOISY, "--samples", 4, "--denoise"))


@needs_denoiser
def test_the_grounds_shadow_is_denoised_though_it_lies_in_alpha(sheaf, tmp_path):
    scene = Gltf()
    scene.add(sphere(rings=8), scene.material((0.8, 0.2, 0.1)))
    shot = (scene.save(tmp_path / "ball.glb"), "--size", "96x64", "--bounces", 1, "--ground", "--transparent")
    raw, denoised = (sheaf.render(*shot, "--samples", 4, *more) for more in [(), ("--denoise",)])
    converged = sheaf.render(*shot, "--samples", 64, "--seed", 1)
    beside = ~converged[..., :3].any(axis=-1) & ~raw[..., :3].any(axis=-1)
    raw_error, error = (np.mean((image - converged)[beside] ** 2) for image in (raw, denoised))
    assert error < raw_error / 2
    assert denoised[beside, 3].mean() == pytest.approx(converged[beside, 3].mean(), rel=0.05)
    assert not denoised[beside, :3].any() and not denoised[0, :, 3].any()
    inside = ~within_two_pixels(raw[..., 3] < 1)
    assert inside.sum() > 1000 and (denoised[inside, 3] == 1).all()


@needs_denoiser
@pytest.mark.parametrize("alpha, options", [(1, ("--fstop", 0.03, "--focus", 2.5)), (0.5, ())])
def test_alpha_is_as_clean_as_colour(sheaf, tmp_path, alpha, options):
    """For an outline that is out of focus, and for a surface that is half there."""
    scene = Gltf()
    scene.add(sphere(rings=8), scene.unlit(1, alpha=alpha, alphaMode="BLEND"))
    scene.camera()
    shot = scene.save(tmp_path / "ball.glb"), "--size", "64x64", "--transparent", *options
    converged = sheaf.render(*shot, "--samples", 512, "--seed", 1)
    raw, denoised = (((sheaf.render(*shot, "--samples", 8, *more) - converged) ** 2).mean(axis=(0, 1))
                     for more in [(), ("--denoise",)])
    assert denoised[3] < raw[3] / 4 and denoised[3] < 1.2 * denoised[0]


@needs_denoiser
def test_denoising_rides_out_kills(farm, rolling_ball):
    settings = (*NOISY, "--samples", 1, "--denoise", "--transparent", "--frames", "0-7")
    farm.start_coordinator()
    worker = farm.start_worker()
    expected = farm.fetch_frames(farm.submit(rolling_ball, *settings))
    assert not expected[0][expected[0][..., 3] == 0].any()

    job = farm.submit(rolling_ball, *settings)
    wait_until(lambda: farm.status(job)["frames_done"] > 0)
    farm.coordinator.crash()
    farm.start_coordinator()
    worker.crash()
    farm.start_worker()
    for frame, same in zip(farm.fetch_frames(job), expected, strict=True):
        assert_same_pixels(frame, same)
