"""A worker reads, decodes, builds and uploads once what snapshots share, and no picture shows it."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from support.farm import assert_same_pixels, preload
from support.gltf import png
from support.scene_format import nodes
from support.workload import counters

TINY = ("--size", "24x16", "--samples", 2, "--env", "0.2,0.2,0.2")
WORK = "asset_bytes_read", "images_decoded", "triangles_decoded", "triangles_built", "scene_bytes_uploaded"

HILL_SIDE, TEXTURE_SIDE = 80, 256
HILL_TRIANGLES, TILE_TRIANGLES = 2 * HILL_SIDE ** 2, 2 * 2 ** 2

# Far enough from zero that the kernels' origin is moved, which what moves must then not decide.
FAR = np.array((1000, 0, 0))


def sheet(side, size, bump, material):
    """A square that faces up, with 2 * side ** 2 triangles."""
    uvs = np.mgrid[:side + 1, :side + 1].reshape(2, -1).T / side
    x, z = (uvs.T - 0.5) * size
    corner = np.arange(side * (side + 1)).reshape(side, -1)[:, :side].reshape(-1, 1)
    triangles = (corner + (0, 1, side + 1, 1, side + 2, side + 1)).reshape(-1, 3)
    return [nodes.Part(positions=np.stack([x, bump * np.cos(3 * x) * np.cos(z), z], 1), triangles=triangles,
                       uv0=uvs, material=material)]


def noise(seed, side):
    return nodes.Image(file=png(np.random.default_rng(seed).integers(0, 256, (side, side, 3))))


HILL, SOIL = nodes.Mesh(parts=sheet(HILL_SIDE, 8, 0.2, 0)), noise(0, TEXTURE_SIDE)


def snapshot(x=0, bump=0.1, colour=(1, 1, 1, 1), soil=SOIL, glow=2, glow_seed=1, visitor=False, bumpy=False,
             double_sided=False):
    """A hill with a sign above it that stand still, a tile that moves, and a flag that changes."""
    def at(*place, **more):
        return nodes.Object(translation=tuple(FAR + place), **more)

    textures = [nodes.Texture(image=0)] + [nodes.Texture(image=1, input="normal")] * bumpy
    return nodes.Scene(
        images=[soil, noise(glow_seed, 2)],
        materials=[nodes.Material(base_colour=colour, metallic=0, textures=textures,
                                  double_sided=double_sided),
                   nodes.Material(emission=(glow,) * 3, double_sided=True,
                                  textures=[nodes.Texture(image=1, input="emission")])],
        meshes=[HILL, nodes.Mesh(parts=sheet(2, 1, 0, 1)), nodes.Mesh(parts=sheet(2, 2, 0, 0)),
                nodes.Mesh(parts=sheet(2, 1.5, bump, 1), changes=True)] +
               [nodes.Mesh(parts=sheet(2, 1.2, 0, 0), changes=True)] * visitor,
        objects=[at(0, 4, 6, rotation=(-0.28, 0, 0, 0.96)), at(0, 0, 0, mesh=0), at(-2, 2, 0, mesh=1),
                 at(x, 1, 1, mesh=2, moves=True), at(2, 2, 0, mesh=3)] +
                [at(0, 2, 0, mesh=4, moves=True)] * visitor,
        cameras=[nodes.Camera(object=0, half_height=0.5)])


def save(path, snapshots):
    with nodes.SceneFile(path) as file:
        for number, scene in enumerate(snapshots):
            file.add(scene, number)
    return path


def test_a_frame_costs_only_what_differs_from_those_before(farm, tmp_path):
    changes = [{}, {"x": 9}, {"bump": 0.4}, {"visitor": True}, {"colour": (1, 0, 0, 1)},
               {"soil": noise(2, TEXTURE_SIDE)}]
    path = save(tmp_path / "hill.sheaf", [snapshot(**change) for change in changes])
    farm.start_coordinator()
    worker = farm.start_worker(env=preload("own_memory"))
    totals = [counters(farm, worker)]
    for number in range(len(changes)):
        farm.wait(farm.submit(path, *TINY, "--frames", number))
        totals.append(counters(farm, worker))
    first, moved, changed, came, painted, textured = [
        {name: after[name] - before[name] for name in WORK} for before, after in zip(totals, totals[1:])]

    def made(work):
        return work["images_decoded"], work["triangles_decoded"], work["triangles_built"]

    assert first["images_decoded"] == 2 and first["triangles_built"] >= HILL_TRIANGLES
    assert made(moved) == made(painted) == (0, 0, 0)
    assert made(changed) == made(came) == (0, TILE_TRIANGLES, TILE_TRIANGLES)
    assert made(textured) == (1, 0, 0)
    for work in moved, changed, came, painted:
        for name in "asset_bytes_read", "scene_bytes_uploaded":
            assert 0 < work[name] < first[name] / 20
    assert textured["scene_bytes_uploaded"] < first["scene_bytes_uploaded"] - 64 * HILL_TRIANGLES


def test_a_frame_is_the_same_whatever_the_worker_built_before_it(farm, sheaf, tmp_path):
    changes = [{}, {"x": 2}, {"bump": 0.4}, {"colour": (1, 0, 0, 1)}, {"soil": noise(2, 8)},
               {"visitor": True}, {"glow": 9}, {"glow_seed": 3}, {"bumpy": True}, {"double_sided": True}]
    path = save(tmp_path / "hill.sheaf", [snapshot(**change) for change in changes])
    fresh = np.array([sheaf.render(path, *TINY, "--frames", number) for number in range(len(changes))])
    farm.start_coordinator()
    worker = farm.start_worker()

    assert_same_pixels(np.array(farm.fetch_frames(farm.submit(path, *TINY, "--frames", "all"))), fresh)
    for number in reversed(range(len(changes))):
        assert_same_pixels(farm.fetch(farm.submit(path, *TINY, "--frames", number)), fresh[number])
    assert counters(farm, worker)["images_decoded"] < len(changes)


def test_a_mesh_that_changes_renders_as_one_that_only_moves(sheaf, tmp_path):
    """Its tree is copied into other pages, with the attributes by which it finds its texture."""
    copied = snapshot()
    kept = replace(copied, meshes=[*copied.meshes[:3], replace(copied.meshes[3], changes=False)],
                   objects=[*copied.objects[:4], replace(copied.objects[4], moves=True)])
    pictures = [sheaf.render(save(tmp_path / f"{name}.sheaf", [scene]), *TINY)
                for name, scene in (("copied", copied), ("kept", kept))]
    assert_same_pixels(*pictures)


def test_memory_does_not_grow_with_the_count_of_roots(farm, tmp_path):
    side, count = 512, 60
    grey = (nodes.Image(file=png(np.full((side, side, 3), level))) for level in range(count))
    path = save(tmp_path / "hill.sheaf", (snapshot(soil=soil, bump=i / count) for i, soil in enumerate(grey)))
    farm.start_coordinator()
    worker = farm.start_worker()

    def resident_after(frames):
        farm.wait(farm.submit(path, *TINY, "--frames", frames))
        counters(farm, worker)
        return int(re.search(r"RssAnon:\s*(\d+) kB", Path(f"/proc/{worker.pid}/status").read_text())[1]) << 10

    before = resident_after("0-19")
    # Each of the forty holds its texels twice, so to keep either copy would take forty times their size.
    assert resident_after(f"20-{count - 1}") - before < 30 * 4 * side ** 2
