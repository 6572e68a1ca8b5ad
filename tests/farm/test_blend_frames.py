"""The frames of an exported animation share what did not change. The scene is blends/animation.py."""

import pytest

from support.cycles import PYTHONS, make_blend, notes_of, version_id
from support.scene_format import needed_assets, read_index


@pytest.fixture(scope="module", params=PYTHONS, ids=version_id)
def blend(request, tmp_path_factory):
    return make_blend(tmp_path_factory.mktemp("blend"), "animation", blender=request.param)


@pytest.fixture(scope="module")
def frames(blend):
    return list(notes_of(blend).values())


def names(nodes, quality):
    return {node["name"] for node in nodes if node[quality]}


def test_only_what_may_change_is_exported_again(frames):
    assert [names(frame["meshes"], "new") for frame in frames[1:]] == [{"flag"}, {"flag", "ghost"}, {"flag"}]
    assert not any({"terrain", "twin", "forest"} & names(frame["objects"], "new") for frame in frames[1:])
    assert all("pulse" in names(frame["shaders"], "new") and "soil" not in names(frame["shaders"], "new")
               for frame in frames[1:])


def test_what_varies_is_marked_and_comes_last(frames):
    assert names(frames[2]["objects"], "marked") == {"ball", "flag", "ghost", "view"}
    assert names(frames[2]["meshes"], "marked") == {"flag", "ghost"}
    for kind in "objects", "meshes":
        steady = [node["name"] for node in frames[0][kind] if not node["marked"]]
        assert all([node["name"] for node in frame[kind][:len(steady)]] == steady for frame in frames)


def test_instances_stay_instances(frames):
    assert frames[0]["copies"] == {"forest": 121}
    assert [node["name"] for node in frames[0]["meshes"]].count("terrain") == 1


def test_a_sequence_goes_file_by_file_and_byte_for_byte(blend, frames):
    assert [frame["files"] for frame in frames] == [
        [blend.with_name(f"film_{number}.png").read_bytes().hex()] for number in (1, 2, 2, 2)]
    assert [bool(names(frame["images"], "new")) for frame in frames] == [True, True, False, False]


def test_a_later_frame_adds_few_bytes(blend):
    assets, roots = read_index(blend.with_suffix(".sheaf"))
    first, last = (needed_assets(assets[roots[frame]]) for frame in (1, 4))
    assert sum(first.values()) > 1_000_000
    assert len(assets[roots[4]]) + sum(size for name, size in last.items() if name not in first) < 20_000
