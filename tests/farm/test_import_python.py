"""What the importers in Python share: how they are started, and their polygons and images."""

import numpy as np
import pytest

from support.chart import BLACK, GREEN, RED, WHITE, assert_shows
from support.fbx import SQUARE, Fbx, doubles, layer
from support.models import QUARTERS, look, picture, write
from support.scene_format import nodes  # noqa: F401

from sheaf.importers.polygons import triangulate, weld
from sheaf.importers.transforms import quaternions_of, rotations_of


def square_file(path):
    file = Fbx()
    file.node(file.mesh())
    return file.save(path)


def python_that(folder, script):
    path = write(folder / "python", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return {"SHEAF_PYTHON": str(path)}


def python_after(folder, statements, options=""):
    start = (f"import platform, runpy, sys; {statements}; sys.argv[:2] = []; "
             "runpy.run_path(sys.argv[0], run_name='__main__')")
    return python_that(folder, f'exec /usr/bin/python3 {options} -c "{start}" "$@"')


def test_a_missing_library_names_its_cure(sheaf, tmp_path):
    """To a Python with another tag, no folder has been installed."""
    env = python_after(tmp_path, "sys.implementation.cache_tag = 'other'", "-S")
    said = sheaf.run("info", square_file(tmp_path / "a.fbx"), env=env, status=1).stderr
    assert "a.fbx: it needs the Python library numpy; to install that, run: sheaf setup" in said


def test_setup_is_no_cure_where_a_library_has_no_build(sheaf, tmp_path):
    env = python_after(tmp_path, "sys.modules['lib3mf'] = None; platform.machine = lambda: 'aarch64'")
    said = sheaf.run("info", write(tmp_path / "a.3mf", "PK"), env=env, status=1).stderr
    assert "no build for aarch64" in said and "sheaf setup" not in said


def test_setup(sheaf, tmp_path):
    assert "sheaf-importers-" in sheaf.run("setup").stderr
    for command in ["setup"], ["info", square_file(tmp_path / "a.fbx")]:
        said = sheaf.run(*command, env={"SHEAF_PYTHON": "/no/python"}, status=1).stderr
        assert "needs Python (/no/python: No such file" in said


def test_a_crash_fails_only_its_own_scene(sheaf, tmp_path):
    env = python_that(tmp_path, 'case "$*" in *bad.fbx*) kill -SEGV $$;; esac; exec /usr/bin/python3 "$@"')
    scenes = [square_file(tmp_path / name) for name in ("bad.fbx", "good.fbx")]
    said = sheaf.run("render", *scenes, "--size", "8x8", "--samples", 1, "-o", tmp_path / "{scene}.png",
                     env=env, status=1).stderr
    assert "bad.fbx: the importer stopped while reading it: Segmentation fault" in said
    assert [path.name for path in tmp_path.glob("*.png")] == ["good.png"]


def test_channels_from_files_of_two_sizes_and_formats(sheaf, tmp_path):
    write(tmp_path / "colour.png", picture(QUARTERS))
    write(tmp_path / "mask.pgm", b"P5 1 2 255\n\xff\x00")
    file = Fbx()
    material = file.material(DiffuseColor=BLACK)
    file.texture(material, "DiffuseColor", "colour.png")
    file.texture(material, "TransparentColor", "mask.pgm")
    corners = np.array(SQUARE)
    uvs = layer("UV", "ByPolygonVertex", UV=doubles(corners[:, :2]))
    file.node(file.mesh(corners * 2 - (1, 1, 0), layers=[uvs]), material)
    assert_shows(look(sheaf, file.save(tmp_path / "a.fbx")), [[RED, GREEN], [WHITE, WHITE]], atol=0.07)


def areas(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2


@pytest.mark.parametrize("side", [1, -1])
def test_triangles_cover_their_polygons_once(side):
    random = np.random.default_rng(1)
    counts = random.integers(0, 30, 300)
    angles = np.concatenate([(np.arange(count) + random.random(count) * 0.4) / count for count in counts])
    angles *= side * 2 * np.pi
    stars = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    stars *= 0.1 + random.random((len(stars), 1))
    corners, faces = triangulate(stars, counts, np.arange(len(stars)))
    assert np.array_equal(np.bincount(faces, minlength=len(counts)), np.maximum(counts - 2, 0))
    assert (areas(stars[corners]) * side > 0).all()
    wanted = [np.cross(star, np.roll(star, -1, axis=0))[:, 2].sum() / 2
              for star in np.split(stars, np.cumsum(counts)[:-1])]
    np.testing.assert_allclose(np.bincount(faces, areas(stars[corners]), len(counts)), wanted, atol=1e-12)


def test_a_hole_on_a_bridge_stays_open():
    points = np.array([(x, y, 0) for low, high in ((0, 3), (1, 2))
                       for x, y in ((low, low), (high, low), (high, high), (low, high))])
    outline = np.array([0, 1, 2, 3, 0, 4, 7, 6, 5, 4])
    assert abs(areas(points[outline[triangulate(points, [10], outline)[0]]])).sum() == 8


def test_weld_joins_just_the_corners_that_agree():
    random = np.random.default_rng(1)
    points, normals = random.integers(0, 20, 2000), random.integers(0, 3, (2000, 3)).astype(np.float32)
    firsts, vertices = weld(points, normals)
    rows = np.column_stack([points, normals])
    assert np.array_equal(rows[firsts][vertices], rows) and len(firsts) == len(np.unique(rows, axis=0))


def test_quaternions():
    np.testing.assert_allclose(rotations_of([0.5] * 4) @ (1, 2, 3), (3, 1, 2))
    quaternions = np.random.default_rng(1).normal(size=(50, 4))
    quaternions /= np.linalg.norm(quaternions, axis=1, keepdims=True)
    np.testing.assert_allclose(abs((quaternions_of(rotations_of(quaternions)) * quaternions).sum(axis=1)), 1)
