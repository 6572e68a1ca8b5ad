"""Volumes, skin, hair, motion blur and displacement in one scene, on a real device. Their own modules run the
kernels as C++, which leaves out the queues, the stored paths and the learning pass."""

import pytest

from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, render_both
from support.farm import assert_same_pixels
from support.kernels import slow_build

pytestmark = [needs_bpy, slow_build]


def test_a_device_gives_cycles_picture_and_the_split_does_not_show(farm):
    blend = make_blend(farm.folder, "together", blender=LATEST)
    assert_trusted(blend)
    ours, theirs = render_both(farm, blend, LATEST)
    cells = [picture[..., :3].reshape(4, 8, 6, 8, 3).mean(axis=(1, 3)) for picture in (ours, theirs)]
    assert cells[0] == pytest.approx(cells[1], rel=0.03)

    farm.environment["SHEAF_BLENDER"] = LATEST
    farm.start_coordinator()
    farm.start_worker()
    farm.start_worker()
    assert_same_pixels(farm.fetch(farm.submit(blend)), ours)
