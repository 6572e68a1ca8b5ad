"""How graphs are checked, compiled and rendered, in scenes whose light is known."""

import dataclasses

import numpy as np
import pytest

from support.farm import assert_same_pixels
from support.gltf import png
from support.graphs import card, host_render, op, save, scene, shader
from support.scene_format import nodes
from support.workload import counters

from sheaf import shader_limits, shader_nodes

RED, GREEN, BLUE = np.eye(3)
TINY = ("--size", "8x8", "--filter", "box")
IMAGE = nodes.Image(file=png([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]]))


def seen(sheaf, made, *options, samples=1):
    return host_render(sheaf, save(sheaf, made), *TINY, "--samples", samples, *options)


def glow(colour, strength=1):
    return op("emission", color=colour, strength=strength)


def named(name, output="fac", kind="geometry"):
    return op("attribute", attribute_type=kind, attribute_name=name)[output]


def attribute(name, values, domain="vertex", width=1):
    return nodes.Attribute(name=name, domain=domain, width=width, values=np.ravel(values))


def mix(fac, first, second):
    return op("mix_shader", fac=fac, shader=first, shader_001=second)


def add_all(closures):
    """As a balanced tree."""
    half = len(closures) // 2
    return op("add_shader", shader=add_all(closures[:half]), shader_001=add_all(closures[half:])) if half \
        else closures[0]


@pytest.mark.parametrize("a, b", [(0, 0), (0, 1), (1, 0), (0.25, 0.5), (-3, 7)])
@pytest.mark.parametrize("linked", [False, True], ids=["constant", "linked"])
def test_a_closure_that_is_reached_in_two_ways_has_the_sum_of_their_weights(sheaf, a, b, linked):
    """The two closures read one value, which must be worked out even where the first of them is skipped."""
    level = named("level")
    red, green = glow(RED, level), glow(GREEN, level)
    first, second = (named("a"), named("b")) if linked else (a, b)
    surface = op("add_shader", shader=mix(first, mix(second, red, green), green), shader_001=glow(BLUE))
    values = [attribute(f"geometry:{name}", [value] * 4) for name, value in dict(a=a, b=b, level=2).items()]
    of_red = (1 - np.clip(a, 0, 1)) * (1 - np.clip(b, 0, 1))
    assert np.allclose(seen(sheaf, scene([surface], [card(0, attributes=values)])),
                       (2 * of_red, 2 - 2 * of_red, 1, 1))


def wide_graph(count):
    """It keeps that many numbers at once, since each is read under both halves of an Add Shader."""
    values = [op("value", value=named("level")) for _ in range(count)]
    return shader(op("add_shader", shader=add_all([glow(RED, value) for value in values]),
                     shader_001=add_all([glow(GREEN, value) for value in values])))


def test_a_graph_may_keep_more_numbers_than_cycles_has_room_for(sheaf):
    graph = wide_graph(400)
    assert shader_limits.excess(graph) is None
    pixels = seen(sheaf, scene([graph], [card(0, attributes=[attribute("geometry:level", [0.25] * 4)])]))
    assert np.allclose(pixels, (100, 100, 0, 1))


def many_values():
    colours = [op("rgb", color=op("geometry")["normal"]) for _ in range(400)]
    return shader(op("add_shader", shader=add_all([glow(colour) for colour in colours]),
                     shader_001=add_all([glow(colour, 2) for colour in colours])))


def many_widths():
    height = named("level")
    return shader(add_all([glow(op("bump", height=height, filter_width=1 + step)) for step in range(17)]))


@pytest.mark.parametrize("make, refusal, excess", [
    (lambda: shader(add_all([glow(RED) for _ in range(2049)])), "the limit is 4096", "nodes"),
    (many_values, "numbers at once; the limit is 1000", "numbers to keep"),
    (many_widths, "more than 16 different filter widths", "filter widths"),
    (lambda: shader(add_all([glow(RED, named(str(n))) for n in range(65)])), "more than 64 attributes",
     "attributes"),
], ids=["operations", "values", "widths", "attributes"])
def test_a_graph_past_a_limit_is_foreseen_in_python_and_refused_by_name(sheaf, make, refusal, excess):
    graph = dataclasses.replace(make(), name="Vast")
    assert excess in shader_limits.excess(graph)
    said = sheaf.run("render", save(sheaf, scene([graph])), *TINY, "-o", "no.png", status=None)
    assert said.returncode != 0 and 'shaders[0] "Vast"' in said.stderr and refusal in said.stderr


def of_operations(*operations):
    return scene([nodes.Shader(operations=[nodes.Operation(kind=kind, inputs=inputs)
                                           for kind, *inputs in operations])])


OUTPUT = ("material_output",)


@pytest.mark.parametrize("made, cause", [
    (of_operations(("fur",), OUTPUT), 'operations[0]: kind: this version of Sheaf cannot render "fur"'),
    (of_operations(("emission",)), "the last must be an output"),
    (of_operations(("emission", nodes.Input(name="color", source=1)), OUTPUT), "only 0 operations before"),
    (scene([op("emission", hue=1)]), '"hue": this version of Sheaf cannot render that input of emission'),
    (scene([glow(op("geometry")["age"])]), 'geometry has none named "age"'),
    (scene([glow(RED, op("geometry")["normal"])]), "needs a conversion"),
    (scene([op("geometry")["normal"]]), "needs a conversion"),
    (scene([glow((1, 1, 1, 1))]), "it has 4 elements where 3 are needed"),
    (scene([glow("red")]), "a value of the wrong kind"),
    (scene([glow(op("image_texture", projection=op("value")))]), "takes no link"),
    (scene([glow(op("attribute", attribute_type="world"))]), 'cannot render "world"'),
    (scene([], [card(None, attributes=[attribute("a", [1] * 5)])]), "it has 5 elements where 4 are needed"),
    (scene([], [card(None, attributes=[attribute("a", [1] * 20, width=5)])]), "width: 5 is not from 1 to 4"),
    (scene([], [card(None, attributes=[attribute("a", [1], "object")])]), "has no such elements"),
    (scene([glow(RED)], objects=[nodes.Object(mesh=0, materials=[0, 0])]), "2 elements where 1 are needed"),
    (scene([glow(RED)], images=[nodes.Image()]), "images[0]: file: missing"),
    (scene([glow(RED)], images=[dataclasses.replace(IMAGE, colour_space="ACEScg")]), 'render "ACEScg"'),
    (scene([glow(RED)], images=[nodes.Image(tiles=[nodes.Tile(number=1001, file=IMAGE.file)] * 2)]),
     "1001 is given twice"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_graph_is_refused_with_its_cause(sheaf, made, cause):
    assert cause in sheaf.run("info", save(sheaf, made), status=2).stderr


def test_every_node_of_the_table_renders_with_its_defaults(sheaf):
    closures = []
    for name, kind in shader_nodes.NODES.items():
        tables = {key: [0.5] * 2 * option.width for key, option in kind.options.items()
                  if option.type == "table"}
        node = op(name, **tables)
        closures += [node[output] if socket == "shader" else glow(node[output], 0.01)
                     for output, socket in kind.outputs.items()]
    pixels = seen(sheaf, scene([add_all(closures)]))
    assert np.isfinite(pixels).all() and pixels[..., :3].min() > 1


def test_attributes_are_read_on_each_domain(sheaf):
    parts = [card(0, attributes=[attribute("geometry:a", [0, 1, 1, 0]),
                                 attribute("geometry:b", [1, 1, 1, 2, 2, 2], "corner"),
                                 attribute("geometry:c", [3, 4], "face")])]
    surface = add_all([glow(colour, named(name)) for colour, name in zip(np.eye(3), "abc")])
    pixels = seen(sheaf, scene([surface], parts), samples=64)
    assert pixels[7, 6, :3] == pytest.approx((6.5 / 8, 1, 3), abs=0.005)
    assert pixels[0, 1, :3] == pytest.approx((1.5 / 8, 2, 4), abs=0.005)


@pytest.mark.parametrize("moves", [False, True], ids=["in place", "with a tree of its own"])
def test_instances_have_their_own_attributes_and_objects_their_own_materials(sheaf, moves):
    table = nodes.Instances(translations=[(-0.5, 0, 0), (0.5, 0, 0)],
                            attributes=[attribute("object_random", [0.25, 0.75], "instance")])
    objects = [nodes.Object(mesh=0, translation=(0, 0.5, 0), instances=[table], moves=moves,
                            attributes=[attribute("object_random", [9], "object"),
                                        attribute("object_color", GREEN, "object", 3)]),
               nodes.Object(mesh=0, translation=(-0.5, -0.5, 0), moves=moves),
               nodes.Object(mesh=0, translation=(0.5, -0.5, 0), materials=[1], moves=moves)]
    info = op("object_info")
    pixels = seen(sheaf, scene([glow(info["color"], info["random"]), glow(BLUE)], [card(0, side=1)], objects))
    assert np.allclose(pixels[2::4, 2::4, :3], [[GREEN / 4, GREEN * 0.75], [(0, 0, 0), BLUE]])


@pytest.mark.parametrize("output", [
    op("geometry")["normal"], op("geometry")["backfacing"], op("texture_coordinate")["object"],
    op("normal_map", color=(0.8, 0.3, 0.9)),
    op("bump", height=op("vector_to_float", vector=op("uv_map")), distance=1, filter_width=1),
], ids=["normal", "backfacing", "object", "normal map", "bump"])
def test_a_mirrored_mesh_is_the_same_in_place_and_with_a_tree_of_its_own(sheaf, output):
    part = card(0, side=4, normals=[(-1, -1, 3), (1, -1, 3), (1, 1, 3), (-1, 1, 3)])
    surface = op("add_shader", shader=glow(output), shader_001=glow((2, 2, 2)))
    still, moving = (seen(sheaf, scene([surface], [part], [nodes.Object(
        mesh=0, scale=(-1, 2, 1), rotation=(0.1, 0.2, 0, 1), translation=(0.2, 0, 0), moves=moves)]))
        for moves in (False, True))
    assert np.allclose(still, moving, atol=0.001) and still[..., :3].min() > 0


def test_an_image_has_its_origin_at_the_bottom_and_a_missing_tile_is_magenta(sheaf):
    tiles = [nodes.Tile(number=1001, file=IMAGE.file), nodes.Tile(number=1012, file=png([[(0, 255, 255)]]))]
    part = card(0, attributes=[attribute("uv:twice", [0, 0, 2, 0, 2, 2, 0, 2], width=2)])
    texture = op("image_texture", image=0, interpolation="closest", vector=op("uv_map", uv_map="twice"))
    pixels = seen(sheaf, scene([glow(texture)], [part], images=[nodes.Image(tiles=tiles)]))[::2, ::2, :3]
    assert np.allclose(pixels[2:, :2], [[RED, GREEN], [BLUE, (1, 1, 1)]])
    assert np.allclose(pixels[:2, 2:], (0, 1, 1)) and np.allclose(pixels[:2, :2], (1, 0, 1))


def test_transparency_and_holdout_leave_alpha_in_a_transparent_film(sheaf):
    surface = mix(0.25, mix(0.5, glow(RED), op("transparent_bsdf")), op("holdout"))
    assert np.allclose(seen(sheaf, scene([surface]), "--transparent", "--env", "1,1,1"), (0.375, 0, 0, 0.375))


def test_aovs_are_those_of_what_lies_behind_a_clear_surface(sheaf):
    made = scene([op("transparent_bsdf"), op("diffuse_bsdf", color=(0.2, 0.4, 0.6))], [card(0, z=1), card(1)])
    aovs = seen(sheaf, made, "--aov", "albedo,normal,depth")[..., 4:]
    assert np.allclose(aovs, (0.2, 0.4, 0.6, 0, 0, 1, 5))


def lamp_over_floor(lamp):
    """The camera is between the two."""
    return scene([op("diffuse_bsdf", color=(1, 1, 1)), lamp], [card(0), card(1, side=0.02, z=10)], view=0.01)


@pytest.mark.parametrize("colour", [(0.5, 0.5, 0), op("uv_map")], ids=["even", "varying"])
def test_a_small_emitter_is_sampled_as_a_light_and_then_clamped(sheaf, colour):
    made, lit = lamp_over_floor(glow(colour, 1e6)), 0.5 * 1e6 * 0.02 ** 2 / 10 ** 2 / np.pi
    assert np.allclose(seen(sheaf, made, samples=64), (lit, lit, 0, 1), rtol=0.03)
    clamped = seen(sheaf, made, "--cycles-clamp", "0.001,0", samples=64)
    assert np.allclose(clamped[..., :3].mean(axis=2), 0.001, rtol=0.03)


def test_clay_replaces_the_graphs_that_give_no_light(sheaf):
    made = scene([op("diffuse_bsdf", color=RED), glow(GREEN)], [card(0, x=-1), card(1, x=1)])
    pixels = seen(sheaf, made, "--clay", "--env", "1,1,1")
    assert np.allclose(pixels[:, :4, :3], 0.7) and np.allclose(pixels[:, 4:, :3], GREEN)


def test_a_floor_that_glows_takes_no_samples_from_the_lamps_that_light_it(sheaf):
    """It cannot light itself."""
    floor = op("add_shader", shader=op("diffuse_bsdf", color=(1, 1, 1)), shader_001=glow((1, 1, 1), 50))
    places, colours = np.array([(-1, 0, 1), (1, 0.5, 2)]), np.array([(3, 0, 1), (0, 9, 1)])
    made = scene([floor], [card(0, side=40)], lamps=[nodes.Lamp(intensity=colour) for colour in colours],
                 objects=[nodes.Object(mesh=0), *(nodes.Object(lamp=index, translation=place)
                                                  for index, place in enumerate(places))])
    lit = host_render(sheaf, save(sheaf, made), "--size", "16x16", "--samples", 256, "--filter", "box")
    y, x = (np.mgrid[:16, :16] + 0.5) / 8 - 1
    distances = np.linalg.norm(np.dstack([x, -y, 0 * x])[:, :, None] - places, axis=3)
    expected = (places[:, 2] / distances ** 3) @ colours / np.pi
    assert lit[..., :3] - 50 == pytest.approx(expected, abs=0.03)


def lit_room(tint=1.0, linked=False):
    """It needs every kernel of graphs: a pictured floor, a dented veil, a varying lamp, a plain wall."""
    texture = op("image_texture", image=0)
    grey = op("rgb_to_bw", color=texture)
    floor = op("principled_bsdf", base_color=texture, roughness=grey if linked else 0.4,
               normal=op("bump", height=grey, distance=0.1))
    veil = shader(op("principled_bsdf", base_color=(tint, 0.5, 0.5),
                     alpha=op("vector_to_float", vector=op("uv_map"))),
                  displacement=op("displacement", height=grey, scale=0.3))
    made = scene([floor, veil, glow(op("uv_map"), 40)],
                 [card(0), card(1, side=1, z=0.5), card(2, side=1, z=2, x=1.6), card(3, side=1, z=0.2, x=-1)],
                 images=[IMAGE])
    return dataclasses.replace(made, materials=[*made.materials, nodes.Material(metallic=0, specular=0)])


def test_a_device_renders_what_the_host_does_on_any_farm_and_compiles_nothing_for_an_edit(farm):
    settings = ("--size", "40x24", "--samples", 256, "--env", "0,0,0")
    path = save(farm, lit_room())
    alone = farm.render(path, *settings)
    assert abs(alone - host_render(farm, path, *settings)).mean() < 0.01 * alone[..., :3].mean()

    farm.start_coordinator()
    worker = farm.start_worker()
    assert_same_pixels(farm.fetch(farm.submit(path, *settings)), alone)

    def programs_built():
        told = counters(farm, worker)
        return told["programs_compiled"] + told["programs_from_disk"]

    before = programs_built()
    edited = farm.fetch(farm.submit(save(farm, lit_room(0.1, linked=True)), *settings))
    assert abs(edited - alone).max() > 0.01 and programs_built() == before > 0
