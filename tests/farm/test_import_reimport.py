"""What Blender exports renders as Blender's own import of it does. blends/reimport.py has the scene."""

import numpy as np
import pytest

from support.chart import means
from support.cycles import LATEST, make_blend, needs_bpy, notes_of
from support.farm import read_image

pytestmark = needs_bpy

SUFFIXES = ["fbx", "glb", "usdz", "obj", "ply", "stl"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return make_blend(tmp_path_factory.mktemp("reimport"), "reimport", *SUFFIXES, blender=LATEST)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_it_renders_as_blender_imports_it(sheaf, exported, tmp_path, suffix):
    sheaf.run("render", exported.with_name(f"scene.{suffix}"), *notes_of(exported)[suffix],
              "-o", tmp_path / f"{suffix}-#.exr")
    references = sorted(exported.parent.glob(f"{suffix}-*.exr"))
    assert len(references) == len(list(tmp_path.glob("*.exr"))) > 0
    for reference in references:
        ours, theirs = (means(read_image(path), 16, 24) for path in (tmp_path / reference.name, reference))
        np.testing.assert_allclose(ours, theirs, rtol=0.05, atol=0.04)
        np.testing.assert_allclose(ours.mean(axis=(0, 1)), theirs.mean(axis=(0, 1)), rtol=0.015)
