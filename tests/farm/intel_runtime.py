"""Intel's OpenCL runtime for CPUs, which OCL_ICD_VENDORS must register. `make test-intel` runs this, and
the physics tests with it."""

import os
import shutil
from pathlib import Path

import numpy as np

from support.devices import launches, save_stack
from support.farm import assert_same_pixels, read_image, wait_until
from support.workload import QUICK, SETTINGS

POCL = "/etc/OpenCL/vendors/pocl.icd"

# The kernels of a GPU. Its vectoriser would round a path differently in each lane.
AS_A_GPU = {"SHEAF_PORTABLE": "1", "CL_CONFIG_CPU_VECTORIZER_MODE": "1"}


def test_it_is_listed_with_no_help_from_the_user(sheaf):
    assert "LD_PRELOAD" not in sheaf.environment
    assert [device["platform"] for device in sheaf.json("devices")] == ["Intel(R) OpenCL"]
    assert "FAULT" not in sheaf.run("doctor").stdout


def test_other_programs_do_not_inherit_its_libraries(sheaf, tmp_path):
    blender = tmp_path / "blender"
    blender.write_text(f'#!/bin/sh\necho "$LD_PRELOAD" > {tmp_path}/preload\nexit 1\n')
    blender.chmod(0o755)
    (tmp_path / "empty.blend").write_bytes(b"BLENDER-v304" + bytes(64))
    for own in "", "libm.so.6":
        sheaf.run("render", tmp_path / "empty.blend", "-o", "out.png", status=None,
                  env={"SHEAF_BLENDER": str(blender), "LD_PRELOAD": own})
        assert (tmp_path / "preload").read_text().strip() == own


def test_a_worker_gives_the_pixels_of_render_and_the_light_of_pocl(farm, rolling_ball, undisturbed):
    farm.start_coordinator()
    farm.start_worker()
    assert_same_pixels(farm.fetch(farm.submit(rolling_ball, *SETTINGS)), undisturbed)
    by_pocl = farm.render(rolling_ball, *SETTINGS, env={"OCL_ICD_VENDORS": POCL})
    np.testing.assert_allclose(undisturbed.mean(axis=(0, 1)), by_pocl.mean(axis=(0, 1)), rtol=1e-3)


def test_beside_pocl_the_processor_is_used_once(farm, tmp_path):
    for icd in POCL, *Path(os.environ["OCL_ICD_VENDORS"]).glob("*.icd"):
        shutil.copy(icd, tmp_path)
    both = {"OCL_ICD_VENDORS": str(tmp_path)}
    assert len(farm.json("devices", env=both)) == 2
    farm.start_coordinator()
    farm.start("worker", "--farm", farm.worker_key, "--name", "both", env=both)
    assert len(wait_until(lambda: farm.worker("both"))["devices"]) == 1


def test_the_kernels_of_a_gpu_are_right_whatever_its_fast_maths(sheaf, tmp_path):
    """Its native reciprocal is good to only 14 bits. Slow rays make the launches pause, too."""
    options = *QUICK, "--samples", 64, "--bounces", 0
    plain, slow = (save_stack(tmp_path / f"{copies}.glb", copies) for copies in (1, 2000))
    reports = [sheaf.json("render", scene, *options, "--profile", "-o", f"{scene.stem}.exr", env=AS_A_GPU)
               for scene in (plain, slow)]
    assert launches(reports[1], "intersect") > launches(reports[0], "intersect")
    pixels = read_image(sheaf.folder / "1.exr")
    assert_same_pixels(read_image(sheaf.folder / "2000.exr"), pixels)
    np.testing.assert_allclose(pixels, sheaf.render(plain, *options), rtol=1e-3)
