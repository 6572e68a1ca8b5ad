"""Many small scenes for cameras, Cycles' integrator settings and ray visibility. Each is exported beside the
file under its name, with Cycles' render. Arguments name the only ones to make."""

import json
import math
from pathlib import Path

import bpy

import kit
from sheaf.blender.export.film import read_sampling

FILE = Path(kit.OUTPUT)
SKY = 0.3
CASES = {}


def cases(build, **variants):
    """Each variant must look unlike the first."""
    CASES.update({name: (build, settings) for name, settings in variants.items()})


def begin(samples, sky=SKY):
    scene = kit.empty_scene(16, 12)
    scene.cycles.samples = samples
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (sky, sky, sky)}))
    return scene


def glowing(colour, strength=1):
    return kit.simple("glow", "Emission", Color=colour, Strength=strength)


def matt(*colour):
    return kit.simple("matt", "BsdfDiffuse", Color=colour)


def veil(clear):
    return kit.material("veil", lambda nodes: nodes("MixShader", {
        0: clear, 1: nodes("BsdfDiffuse", {"Color": (0.8, 0.3, 0.2)}), 2: nodes("BsdfTransparent")}))


def view(render={}, scale=(1, 1, 1), size=None, **lens):
    """From within a box whose colour tells the place. Sheaf gets `size` only as an option."""
    scene = begin(64)
    kit.assign(scene.render, render)
    room = kit.shape("cube", kit.material("place", lambda nodes: nodes("Emission", {
        "Color": nodes("TexCoord").outputs["Generated"]})), (0, 0, 0), (3, 3, 3))
    room.rotation_euler.z = 0.2
    kit.camera("view", (0.2, -0.5, 0.1), (1, 3, 1), **{"lens": 18, **lens}).scale = scale
    return size


def panorama(kind, **lens):
    return dict(type="PANO", panorama_type=kind, **lens)


REGION = dict(use_border=True, border_min_x=0.2, border_max_x=0.7, border_min_y=0.3, border_max_y=0.9)
cases(view, far_clip=dict(clip_end=2.9), near_clip=dict(clip_start=2.9),
      orthographic_clips=dict(type="ORTHO", ortho_scale=4, clip_start=2.2, clip_end=3.2),
      wide_pixels=dict(render={"pixel_aspect_x": 1.5}, shift_x=0.1, shift_y=0.2),
      tall_pixels=dict(render={"pixel_aspect_y": 2}, shift_x=0.1, shift_y=0.2),
      upright_size=dict(size=(8, 20), shift_x=0.1, shift_y=0.2),
      wide_size=dict(size=(20, 8), sensor_fit="HORIZONTAL", shift_y=0.1),
      vertical_fit=dict(size=(20, 8), sensor_fit="VERTICAL", shift_x=0.1),
      scaled=dict(scale=(2, 3, 0.5), clip_end=3.2), mirrored=dict(scale=(-1, 1, 1), shift_x=0.2),
      inverted=dict(scale=(-1, -1, -1)), region=dict(render=REGION),
      cropped=dict(render={**REGION, "use_crop_to_border": True, "pixel_aspect_x": 1.5}),
      equirectangular=panorama("EQUIRECTANGULAR", size=(20, 8), clip_end=3.8, clip_start=2.8),
      part_of_a_sphere=panorama("EQUIRECTANGULAR", latitude_min=-0.3, latitude_max=1, longitude_min=-2,
                                longitude_max=0.5, shift_x=0.1, shift_y=0.1),
      cube_face=panorama("EQUIANGULAR_CUBEMAP_FACE"), mirror_ball=panorama("MIRRORBALL"),
      equidistant=panorama("FISHEYE_EQUIDISTANT", fisheye_fov=4, render={"film_transparent": True}),
      equisolid=panorama("FISHEYE_EQUISOLID", fisheye_lens=9, fisheye_fov=3.5, size=(12, 16), shift_x=0.1),
      polynomial=panorama("FISHEYE_LENS_POLYNOMIAL", fisheye_fov=3, **{
          f"fisheye_polynomial_k{power}": term
          for power, term in enumerate((-0.01, -0.06, -1e-3, 2e-5, -2e-6))}),
      cylinder=panorama("CENTRAL_CYLINDRICAL", central_cylindrical_range_u_min=-1,
                        central_cylindrical_range_u_max=2, central_cylindrical_range_v_min=-0.5,
                        central_cylindrical_range_v_max=2, central_cylindrical_radius=1.5))


def bokeh(lens={}, **aperture):
    """A square far out of focus."""
    begin(2048, sky=0)
    kit.shape("plane", glowing((1, 1, 1), 4), (0, 0, 0), (0.55, 0.55, 1))
    camera = kit.camera("view", (0, 0, 5), (0, 0, 0), **lens)
    camera.rotation_euler = (0, 0, 0)
    kit.assign(camera.data.dof, {"use_dof": True, "focus_distance": 1, "aperture_fstop": 0.1, **aperture})


cases(bokeh, blades=dict(aperture_blades=3, aperture_rotation=0.4), anamorphic=dict(aperture_ratio=2),
      squeezed_blades=dict(aperture_blades=4, aperture_ratio=0.7),
      orthographic_blur=dict(lens=dict(type="ORTHO", ortho_scale=4), aperture_fstop=2),
      panoramic_blur=dict(lens=panorama("FISHEYE_EQUIDISTANT", fisheye_fov=0.8)))


def caustics(sky=0, **settings):
    """A floor that a glowing card lights only by way of a mirror, and through a pane."""
    scene = begin(512, sky)
    kit.assign(scene.cycles, {"sample_clamp_indirect": 0, **settings})
    kit.shape("plane", matt(0.8, 0.8, 0.8), (0, 0, 0), (2, 2, 1))
    kit.shape("plane", kit.simple("mirror", "BsdfGlossy", Color=(1, 0.5, 0.1), Roughness=0), (0, 0, 2),
              (3, 3, 1))
    kit.shape("plane", kit.simple("pane", "BsdfRefraction", Color=(0.1, 0.1, 1), Roughness=0, IOR=1.1),
              (1.5, 0, 1), (1, 2, 1)).rotation_euler.y = -math.pi / 2
    kit.shape("plane", glowing((1, 1, 1), 3), (1.8, 0, 1), (0.9, 1.5, 1)).rotation_euler.y = math.pi / 2
    kit.camera("view", (-1.5, 0, 1.5), (0, 0, 0), lens=60)


cases(caustics, all_caustics={}, no_reflective_caustics=dict(caustics_reflective=False),
      no_refractive_caustics=dict(caustics_refractive=False, sky=0.1),
      filter_glossy=dict(blur_glossy=10),
      no_glossy_bounce=dict(glossy_bounces=0),
      one_bounce=dict(max_bounces=1),
      clamped=dict(sample_clamp_indirect=0.3))


def softbox(**visibility):
    """A card that glows over a floor, whose diffuse lobe is red and whose glossy one is blue."""
    begin(256, sky=0)
    kit.shape("plane", kit.material("floor", lambda nodes: nodes("AddShader", {
        0: nodes("BsdfDiffuse", {"Color": (0.8, 0, 0)}),
        1: nodes("BsdfGlossy", {"Color": (0, 0, 0.8), "Roughness": 0.6})})), (0, 0, 0), (3, 3, 1))
    kit.assign(kit.shape("plane", glowing((1, 1, 1), 9), (0, 1, 2), (0.5, 0.5, 1)), visibility)
    kit.camera("view", (0, -2, 2), (0, 0, 0))


cases(softbox, emitter={}, emitter_without_diffuse=dict(visible_diffuse=False),
      emitter_without_glossy=dict(visible_glossy=False))


def layers(limit):
    """Ever more veils toward the right, under a sun. The camera sees the floor from the side."""
    begin(128).cycles.transparent_max_bounces = limit
    kit.shape("plane", matt(0.8, 0.8, 0.8), (0, 0, 0), (4, 4, 1))
    surface = veil(0.8)
    for number in range(6):
        kit.shape("plane", surface, (number / 2, 0, 1.5 + number / 60), (2, 1, 1))
    kit.light("SUN", (0, 0, 5), (0, 0, 0), energy=2)
    kit.camera("view", (0, -6, 6), (0, 0, 0.7), lens=55)


cases(layers, no_transparent_bounce=dict(limit=0), one_transparent_bounce=dict(limit=1),
      three_transparent_bounces=dict(limit=3))


def stack(limit):
    """More sheets before the sky than a path counts."""
    begin(2).cycles.transparent_max_bounces = limit
    tint = kit.simple("tint", "BsdfTransparent", Color=(1, 0.99, 0.98))
    kit.shape("plane", tint, (0, 0, 0), (9, 9, 1)).modifiers.new("stack", "ARRAY")
    kit.assign(bpy.context.object.modifiers[0], {"count": 130, "use_relative_offset": False,
                                                 "use_constant_offset": True,
                                                 "constant_offset_displace": (0, 0, -0.01)})
    kit.overhead_camera(0, 0, 2)


cases(stack, many_transparent_bounces=dict(limit=256))


def terminator(**offsets):
    begin(256, sky=0)
    ball = kit.shape("uv_sphere", matt(0.8, 0.8, 0.8), (0, 0, 0), segments=8, ring_count=5)
    ball.data.shade_smooth()
    kit.assign(ball, {f"shadow_terminator_{name}_offset": value for name, value in offsets.items()})
    kit.light("SUN", (5, -1, 2), (0, 0, 0), energy=6, angle=0)
    kit.camera("view", (0, -4, 0), (0, 0, 0))


cases(terminator, usual_offset={}, no_geometry_offset=dict(geometry=0), shading_offset=dict(shading=0.5))


def still_life(instanced=False, collection={}, cycles={}, transparent=False, clear=0, catches=False,
               **settings):
    """A green box on a floor, before a mirror and partly behind glass."""
    scene = begin(256)
    kit.assign(scene.cycles, cycles)
    scene.render.film_transparent = transparent
    kit.shape("plane", matt(0.8, 0.8, 0.8), (0, 0, 0), (3, 2, 1)).is_shadow_catcher = catches
    mirror = kit.shape("plane", kit.simple("mirror", "BsdfGlossy", Roughness=0), (1.5, 1.2, 1))
    mirror.rotation_euler = (math.pi / 2, 0, -0.6)
    for x, roughness in (-0.9, 0.05), (-2, 0.3):
        kit.shape("cube", kit.simple("glass", "BsdfGlass", Roughness=roughness, IOR=1.2), (x, -1.5, 1.7),
                  (0.5, 0.05, 0.9))
    box = kit.shape("cube", veil(clear) if clear else matt(0.1, 0.9, 0.1), (-0.2, 0, 0.85), (0.8, 0.6, 0.8))
    group = bpy.data.collections.new("group")
    box.users_collection[0].objects.unlink(box)
    group.objects.link(box)
    if instanced:
        kit.assign(box, instanced)
        box = kit.assign(bpy.data.objects.new("maker", None),
                         {"instance_type": "COLLECTION", "instance_collection": group})
        group = bpy.data.collections.new("makers")
        group.objects.link(box)
    scene.collection.children.link(group)
    kit.assign(bpy.context.view_layer.layer_collection.children[group.name], collection)
    kit.assign(box, settings)
    kit.light("SUN", (-3, 0.5, 4), (0, 0, 0), energy=3)
    kit.camera("view", (0, -7, 3), (0, 0, 1), lens=45)


GLASS = {"film_transparent_glass": True}
cases(still_life, seen_by_all={},
      **{f"unseen_by_{ray}": {f"visible_{ray}": False}
         for ray in ("camera", "diffuse", "glossy", "transmission", "shadow")},
      unseen_instance=dict(instanced={"visible_shadow": False}, visible_camera=False),
      indirect_only=dict(collection={"indirect_only": True}),
      holdout=dict(is_holdout=True), holdout_veil=dict(is_holdout=True, clear=0.6, transparent=True),
      holdout_collection=dict(collection={"holdout": True, "indirect_only": True}, transparent=True),
      holdout_instancer=dict(instanced={"visible_glossy": False}, is_holdout=True),
      holdout_instance=dict(instanced={"is_holdout": True, "visible_shadow": False}),
      no_diffuse_bounce=dict(cycles={"diffuse_bounces": 0}),
      one_transmission_bounce=dict(cycles={"transmission_bounces": 1}),
      shadow_catcher=dict(catches=True, transparent=True, cycles={"samples": 1024}),
      two_catchers=dict(catches=True, transparent=True, is_shadow_catcher=True, cycles={"samples": 1024}),
      exposure=dict(cycles={"film_exposure": 2.5}, transparent=True),
      transparent_glass=dict(cycles=GLASS, transparent=True, is_holdout=True),
      transparent_rough_glass=dict(cycles={**GLASS, "film_transparent_roughness": 0.4}, transparent=True))


def make(name):
    build, settings = CASES[name]
    size, scene = build(**settings), bpy.context.scene
    kit.OUTPUT = str(FILE.with_name(f"{name}.blend"))
    found = kit.survey([1])
    kit.export([1])
    if size:
        scene.render.resolution_x, scene.render.resolution_y = size
    kit.assign(scene.render.image_settings,
               {"file_format": "OPEN_EXR", "color_mode": "RGBA", "color_depth": "32"})
    scene.render.filepath = str(FILE.with_name(f"{name}.exr"))
    bpy.ops.render.render(write_still=True)
    sky = scene.world.node_tree.get_output_node("CYCLES").inputs[0].links[0].from_node.inputs[0].default_value
    options = {**read_sampling(scene), "samples": scene.cycles.samples, "env": "{},{},{}".format(*sky)}
    words = [word for option, value in options.items() for word in (f"--{option}", value)]
    first = next(other for other in CASES if CASES[other][0] is build)
    return {**found, "unlike": first, "options": words + ["--transparent"] * scene.render.film_transparent}


made = {name: make(name) for name in kit.ARGUMENTS or CASES}
FILE.with_suffix(".json").write_text(json.dumps({
    **{key: {name: notes[key] for name, notes in made.items()} for key in ("options", "unlike")},
    **{key: [item for notes in made.values() for item in notes[key]] for key in ("findings", "rows")}}))
