"""Subsurface scattering, against closed forms and against Cycles."""

import numpy as np
import pytest

from support import gltf
from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, notes_of
from support.farm import read_image
from support.graphs import card, host_render, op, save, scene
from support.half_space import half_space_reflectance, single_albedo
from support.scene_format import nodes

WALKS = ["random_walk", "random_walk_legacy", "random_walk_skin"]
COLOUR = (0.7, 0.4, 0.2)


def part_of(shape, material=0):
    return nodes.Part(positions=shape["POSITION"], triangles=shape["indices"].reshape(-1, 3),
                      material=material)


def under_white_sky(sheaf, made, samples=256):
    pixels = host_render(sheaf, save(sheaf, made), "--env", "1,1,1", "--size", "8x8", "--samples", samples)
    return pixels[..., :3].mean(axis=(0, 1))


@pytest.mark.parametrize("method, scale", list(zip(WALKS, (1, 12, 600))))
def test_white_skin_vanishes_in_a_white_furnace(sheaf, method, scale):
    skin = op("subsurface_scattering", color=(1, 1, 1), radius=(1, 0.5, 0.3), scale=scale, anisotropy=0.3,
              falloff=method)
    made = scene([skin], [part_of(gltf.sphere(rings=6))], view=0.6)
    assert under_white_sky(sheaf, made, 1024) == pytest.approx([1, 1, 1], abs=0.012)


def test_a_deep_walk_returns_what_chandrasekhar_says(sheaf):
    wax = op("subsurface_scattering", color=COLOUR, radius=(1, 0.7, 0.5), scale=0.01, roughness=0)
    seen = under_white_sky(sheaf, scene([wax], [part_of(gltf.box(4))]), 1024)
    assert seen == pytest.approx([half_space_reflectance(single_albedo(part)) for part in COLOUR], rel=0.02)


def test_burleys_profile_returns_its_colour_from_a_plane(sheaf):
    wax = op("subsurface_scattering", color=COLOUR, scale=0.5, falloff="burley")
    assert under_white_sky(sheaf, scene([wax], [card(0, side=20)])) == pytest.approx(COLOUR, rel=0.02)


@pytest.mark.parametrize("moves", [False, True], ids=["in one tree", "in trees of their own"])
def test_a_walk_meets_only_the_object_that_it_entered(sheaf, moves):
    def seen(*others):
        return under_white_sky(sheaf, scene(
            [op("subsurface_scattering", color=COLOUR, scale=0.3), op("emission", strength=100)],
            meshes=[nodes.Mesh(parts=[part_of(gltf.box(3))]), nodes.Mesh(parts=[part_of(gltf.box(2.9), 1)])],
            objects=[nodes.Object(mesh=mesh, moves=moves) for mesh in (0, *others)]), 16)

    assert seen().min() > 0.1 and seen(1) == pytest.approx(seen(), rel=1e-3)


@pytest.mark.parametrize("method, is_flagged, shines", [
    ("random_walk", False, True), ("random_walk", True, False), ("burley", False, False)])
def test_which_walls_pass_light_on_to_a_matt_floor(sheaf, method, is_flagged, shines):
    wall = op("subsurface_scattering", scale=1, falloff=method, is_matt_after_diffuse=int(is_flagged))
    slab = gltf.box((40, 40, 0.1))
    slab["POSITION"] += (0, 0, 6)
    parts = [part_of(slab), card(1), card(2, side=30, z=6.1)]
    made = scene([wall, op("diffuse_bsdf"), op("emission")], parts)
    floor = host_render(sheaf, save(sheaf, made), "--size", "8x8", "--samples", 16)[..., :3].mean()
    assert floor > 0.2 if shines else floor == 0


@needs_bpy
def test_each_method_and_each_kind_of_mesh_looks_as_in_cycles(sheaf):
    blend = make_blend(sheaf.folder, "skin", blender=LATEST)
    assert_trusted(blend)
    theirs, names = read_image(blend.with_suffix(".exr")), notes_of(blend)["names"]
    ours = host_render(sheaf, blend.with_suffix(".sheaf"), "--size", f"{theirs.shape[1]}x8",
                       "--samples", 2048, "--bounces", 0, "--filter", "box")

    def measures(pixels):  # Of each case: its colour, and its halves toward the sun and away from it.
        halves = pixels[..., :3].reshape(2, 4, len(names), 8, 3).mean(axis=(1, 3))
        return np.c_[halves.mean(axis=0), halves.mean(axis=2).T]

    ours, theirs = measures(ours), measures(theirs)
    scales = np.c_[theirs[:, :3], [[1, 1]] * theirs[:, 3:].max(axis=1, keepdims=True)]
    errors = dict(zip(names, (abs(ours - theirs) / scales).max(axis=1)))
    assert scales.min() > 0.02
    assert {name: error for name, error in errors.items() if not error <= 0.02} == {}
