"""Light linking and shadow linking: in the scene format, and from a .blend against Cycles."""

import math

import pytest

from support.cases import strays
from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, notes_of
from support.graphs import card, host_render, op, save, scene
from support.scene_format import nodes

WHITE = op("diffuse_bsdf", color=(1, 1, 1))


def linked(**fields):
    return [nodes.LightLinks(**fields)]


def test_each_sun_heeds_its_own_sets(sheaf):
    """A screen that the camera does not see covers a card. Red may not light the card, green is stopped by
    the screen, and blue goes through it."""
    links = [linked(light_set=16, shadow_set=1), linked(light_set=1, shadow_set=2), linked(shadow_set=16)]
    suns = [nodes.Lamp(kind="distant", intensity=[math.pi * (channel == own) for channel in range(3)],
                       light_links=links[own]) for own in range(3)]
    objects = [nodes.Object(mesh=0, light_links=linked(unlit_by=0x8000)),
               nodes.Object(mesh=0, translation=(0, 0, 1), hidden_from=1,
                            light_links=linked(shadowless_in=0x8001)),
               *(nodes.Object(lamp=number) for number in range(3))]
    pixels = host_render(sheaf, save(sheaf, scene([WHITE], objects=objects, lamps=suns, view=0.5)),
                         "--size", "8x8", "--samples", 48, "--bounces", 0)
    assert pixels[..., :3].mean(axis=(0, 1)) == pytest.approx([0, 0, 1], abs=0.01)


@pytest.mark.parametrize("fields, words", [
    ({"objects": [nodes.Object(name="Wall", mesh=0, light_links=linked(unlit_by=1 << 16))]},
     '"Wall": light_links: it names a set past the limit of 16'),
    ({"lamps": [nodes.Lamp(name="Key", kind="disc", light_links=linked(shadow_set=17))]},
     '"Key": light_links: it names a set past the limit of 16'),
    ({"lamps": [nodes.Lamp(light_links=linked(light_set=1))]}, "one of Blender's kinds of lamp"),
    ({"parts": [card(None)], "objects": [nodes.Object(mesh=0, light_links=linked(light_set=1))]},
     "materials have shaders"),
], ids=["bit", "set", "punctual", "standard"])
def test_links_that_cannot_hold_are_refused(sheaf, fields, words):
    assert words in sheaf.run("info", save(sheaf, scene([WHITE], **fields)), status=2).stderr


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    blend = make_blend(tmp_path_factory.mktemp("linking"), "linking", blender=LATEST)
    assert_trusted(blend)
    return blend


@needs_bpy
def test_links_are_as_cycles_has_them(sheaf, cases):
    assert strays(sheaf, cases, grid=(2, 2)) == {}


@needs_bpy
def test_what_auto_leaves_to_cycles(cases):
    assert notes_of(cases)["untrusted"] == {
        "many_sets": [
            'cycles: object "area.016": the file has more than 16 different collections for light linking'],
        "shadows_of_a_mesh": ['cycles: object "panel": it has shadow linking, and is no lamp']}
