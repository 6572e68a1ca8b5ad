"""FBX."""

from support.chart import BLUE, RED, assert_shows
from support.cycles import make_blend
from support.farm import needs_tools
from support.models import QUARTERS, look, write


@needs_tools("blender")
def test_fbx_with_units_texture_and_animation(sheaf, tmp_path):
    path = make_blend(tmp_path, "fbx").with_suffix(".fbx")
    assert_shows(look(sheaf, path), QUARTERS, atol=0.07)
    assert_shows(look(sheaf, path, "--frames", 24), [[1, RED], [1, BLUE]], atol=0.07)
    write(path, path.read_bytes()[:3000])
    assert path.name in sheaf.run("info", path, status=2).stderr


def test_bad_file(sheaf, tmp_path):
    said = sheaf.run("info", write(tmp_path / "noise.fbx", bytes(range(256))), status=2).stderr
    assert "FBX" in said.partition("noise.fbx")[2]
