"""Surveys many small scenes, each with one thing changed, and writes their findings beside the file."""

import json
import struct
import zlib
from pathlib import Path

import bpy

import kit
from sheaf.blender import support

FRAMES = [1, 2, 3]
CASES = {}


def case(change):
    CASES[change.__name__] = change
    return change


def paint(cube, build):
    cube.active_material = kit.material("Oak", build)
    return cube.active_material


def only_at_the_last_frame(owner, path, value):
    for frame, keyed in (FRAMES[-2], getattr(owner, path)), (FRAMES[-1], value):
        setattr(owner, path, keyed)
        owner.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(FRAMES[0])


def toon_shaded(nodes):
    return nodes("Emission", {0: nodes("ShaderToRGB", {0: nodes("BsdfDiffuse")})})


@case
def plain(scene, cube):
    kit.assign(scene.cycles, {"use_denoising": True, "use_adaptive_sampling": True, "seed": 4})
    scene.render.motion_blur_shutter, scene.camera.data.dof.aperture_blades = 0.1, 5


@case
def set_to_eevee(scene, cube):
    scene.render.engine = "BLENDER_EEVEE_NEXT" if (4, 2) <= bpy.app.version < (5, 0) else "BLENDER_EEVEE"


@case
def only_eevee_draws_it(scene, cube):
    set_to_eevee(scene, cube)
    paint(cube, toon_shaded)


@case
def eevee_node_under_cycles(scene, cube):
    paint(cube, toon_shaded)


@case
def freestyle(scene, cube):
    scene.render.use_freestyle = True


@case
def second_view_layer(scene, cube):
    scene.view_layers.new("mattes")


@case
def further_pass(scene, cube):
    scene.view_layers[0].use_pass_uv = True


@case
def volumes_off_in_one_frame(scene, cube):
    only_at_the_last_frame(scene.view_layers[0], "use_volumes", False)


@case
def strip(scene, cube):
    editor = scene.sequence_editor_create()
    (editor.strips if bpy.app.version >= (4, 4) else editor.sequences).new_scene("cut", scene, 1, 1)


@case
def compositor(scene, cube):
    tree, _, sink = kit.compositor()
    tree.links.new(tree.nodes.new("CompositorNodeInvert").outputs[0], sink.inputs[0])


@case
def muted_compositor(scene, cube):
    tree, layers, sink = kit.compositor()
    invert = kit.assign(tree.nodes.new("CompositorNodeInvert"), {"mute": True})
    tree.links.new(layers.outputs[0], invert.inputs["Color"])
    tree.links.new(invert.outputs[0], sink.inputs[0])


@case
def file_output(scene, cube):
    tree, layers, sink = kit.compositor()
    tree.links.new(layers.outputs[0], sink.inputs[0])
    tree.nodes.new("CompositorNodeOutputFile")


@case
def setting_of_a_later_blender(scene, cube):
    type(scene.cycles).spectral = bpy.props.BoolProperty(name="Spectral Rendering")
    scene.cycles.spectral = True


@case
def that_setting_at_its_default(scene, cube):
    type(scene.cycles).spectral = bpy.props.BoolProperty(name="Spectral Rendering")


@case
def setting_of_a_node_in_a_later_blender(scene, cube):
    paint(cube, lambda nodes: nodes("BsdfTranslucent", depth=2))


@case
def unknown_node(scene, cube):
    paint(cube, lambda nodes: nodes("BsdfRayPortal"))


@case
def unknown_node_that_reaches_no_output(scene, cube):
    paint(cube, lambda nodes: nodes("BsdfRayPortal") and nodes("BsdfDiffuse"))


@case
def unknown_node_on_hidden_objects(scene, cube):
    kit.shape("cube", kit.simple("Portal", "BsdfRayPortal"), (3, 0, 0)).hide_render = True


@case
def unknown_node_in_one_frame(scene, cube):
    late = kit.shape("cube", kit.simple("Portal", "BsdfRayPortal"), (3, 0, 0))
    late.hide_render = True
    only_at_the_last_frame(late, "hide_render", False)


@case
def untrusted_input_in_one_frame(scene, cube):
    tree = paint(cube, lambda nodes: nodes("TexWave", name="grain")).node_tree
    only_at_the_last_frame(tree.nodes["grain"].inputs["Detail"], "default_value", 20)


@case
def setting_in_one_frame(scene, cube):
    only_at_the_last_frame(cube.cycles, "is_caustics_caster", True)


@case
def animated_bounces(scene, cube):
    only_at_the_last_frame(scene.cycles, "max_bounces", 1)


@case
def sheared_camera(scene, cube):
    cube.scale.z = 2
    scene.camera.parent, scene.camera.rotation_euler = cube, (1, 0, 0)


@case
def backward_panorama(scene, cube):
    kit.assign(scene.camera.data, {"type": "PANO", "panorama_type": "EQUIRECTANGULAR", "latitude_min": 1,
                                   "latitude_max": 0})


@case
def catcher_on_an_opaque_film(scene, cube):
    cube.is_shadow_catcher = True


@case
def catcher_beside_an_emitter(scene, cube):
    cube.is_shadow_catcher = scene.render.film_transparent = True
    kit.shape("plane", kit.simple("glow", "Emission"), (0, 0, 2))


def roll_the_shutter(scene):
    scene.render.use_motion_blur, scene.cycles.rolling_shutter_type = True, "TOP"


@case
def blur_by_rows_of_what_stands_still(scene, cube):
    roll_the_shutter(scene)
    tree = paint(cube, lambda nodes: nodes("Emission", name="glow")).node_tree
    only_at_the_last_frame(tree.nodes["glow"].inputs["Strength"], "default_value", 2)


@case
def blur_by_rows_of_a_zoom(scene, cube):
    roll_the_shutter(scene)
    only_at_the_last_frame(scene.camera.data, "lens", 20)


@case
def blur_off_centre_of_a_material(scene, cube):
    kit.assign(scene.render, {"use_motion_blur": True, "motion_blur_position": "START"})
    tree = paint(cube, lambda nodes: nodes("Emission", name="glow")).node_tree
    only_at_the_last_frame(tree.nodes["glow"].inputs["Strength"], "default_value", 2)


@case
def blur_of_strands_that_flow(scene, cube):
    scene.render.use_motion_blur = True
    curves = bpy.data.hair_curves.new("tuft")
    curves.add_curves([2])
    curves.attributes.new("velocity", "FLOAT_VECTOR", "POINT")
    kit.place(curves, "Tuft", (0, 0, 0), (0, 0, -1))


@case
def blur_by_velocity_on_faces(scene, cube):
    scene.render.use_motion_blur = True
    cube.data.attributes.new("velocity", "FLOAT_VECTOR", "FACE")


@case
def second_cause_in_a_later_frame(scene, cube):
    scene.render.use_freestyle = True
    only_at_the_last_frame(cube.cycles, "is_caustics_caster", True)


@case
def duplicate_in_place(scene, cube):
    kit.shape("cube", None, (0, 0, 0), size=1)
    only_at_the_last_frame(kit.shape("cube", None, (3, 0, 0)), "location", (0, 0, 0))


@case
def mirrored_onto_itself(scene, cube):
    cube.modifiers.new("again", "MIRROR").use_mirror_merge = False


@case
def flush_with_a_wall(scene, cube):
    kit.assign(kit.shape("cube", None, (0.8, 0, 0.5), (1, 1, 0.8)), {"name": "Lid"})


@case
def flush_where_unseen(scene, cube):
    kit.shape("cube", None, (0.8, 0.5, 0.5), (1, 0.5, 0.8))


@case
def just_proud_of_a_wall(scene, cube):
    kit.shape("cube", None, (0.8, -1e-5, 0.5), (1, 1, 0.8))


@case
def faces_that_fill_the_picture(scene, cube):
    kit.overhead_camera(0, 0, 2)


@case
def solids_that_touch(scene, cube):
    cube.modifiers.new("row", "ARRAY").count = 4


@case
def output_in_a_group(scene, cube):
    tree = bpy.data.node_groups.new("whole", "ShaderNodeTree")
    kit.Nodes(tree)("OutputMaterial")
    paint(cube, lambda nodes: nodes("Group", node_tree=tree) and nodes("BsdfDiffuse"))


@case
def one_side_sampled(scene, cube):
    paint(cube, lambda nodes: nodes("Emission")).cycles.emission_sampling = "FRONT"


@case
def wave_without_octaves(scene, cube):
    paint(cube, lambda nodes: nodes("TexWave", {"Detail": -1, "Distortion": 1}))


@case
def many_objects(scene, cube):
    for number in range(6):
        glass = kit.shape("cube", None, (0, 0, 3 + 3 * number))
        glass.name, glass.cycles.is_caustics_caster = f"Glass {number}", True


@case
def made_by_a_modifier(scene, cube):
    tree = cube.modifiers.new("mist", "NODES").node_group = bpy.data.node_groups.new("", "GeometryNodeTree")
    kit.add_socket(tree, "OUTPUT", "Geometry")
    fog, sink = map(tree.nodes.new, ("GeometryNodeVolumeCube", "NodeGroupOutput"))
    tree.links.new(fog.outputs[0], sink.inputs[0])


@case
def modifier_for_the_viewport(scene, cube):
    made_by_a_modifier(scene, cube)
    cube.modifiers["mist"].show_render = False


@case
def hair(scene, cube):
    cube.modifiers.new("fur", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"
    paint(cube, lambda nodes: nodes("Emission", {0: nodes("Wireframe")}))


@case
def vertex_group(scene, cube):
    cube.vertex_groups.new(name="wear").add([0], 1, "REPLACE")
    paint(cube, lambda nodes: nodes("Emission", {0: nodes("Attribute", attribute_name="wear")}))


@case
def normal_map_without_uv_map(scene, cube):
    cube.data.uv_layers.remove(cube.data.uv_layers[0])
    paint(cube, lambda nodes: nodes("BsdfGlossy", {"Normal": nodes("NormalMap")}))


def paint_texel(cube, channels, bits=8):
    """With a PNG on disk, of grey and alpha or of RGBA. Gives the image."""
    chunks = (b"IHDR" + struct.pack(">2I5B", 1, 1, bits, 4 if len(channels) == 2 else 6, 0, 0, 0),
              b"IDAT" + zlib.compress(bytes([0, *(part for part in channels for _ in range(bits // 8))])),
              b"IEND")
    path = Path(kit.OUTPUT).with_name("decal.png")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks))
    image = bpy.data.images.load(str(path))
    paint(cube, lambda nodes: nodes("Emission", {0: nodes("TexImage", image=image)}))
    return image


@case
def grey_with_alpha(scene, cube):
    paint_texel(cube, (200, 100))


@case
def deep_alpha(scene, cube):
    paint_texel(cube, (200, 50, 50, 100), bits=16)


@case
def packed_deep_alpha(scene, cube):
    paint_texel(cube, (200, 50, 50, 100), bits=16).pack()


@case
def packed_deep_alpha_that_is_opaque(scene, cube):
    paint_texel(cube, (200, 50, 50, 255), bits=16).pack()


@case
def packed_premultiplied_alpha(scene, cube):
    kit.assign(paint_texel(cube, (90, 50, 50, 100)), {"alpha_mode": "PREMUL"}).pack()


@case
def groups_that_multiply(scene, cube):
    """Each holds two of the last, which makes 8,191 nodes."""
    inner = None
    for _ in range(12):
        tree = bpy.data.node_groups.new("twice", "ShaderNodeTree")
        kit.add_socket(tree, "OUTPUT", "Shader")
        nodes = kit.Nodes(tree)
        halves = {side: nodes("Group", node_tree=inner) if inner else nodes("BsdfDiffuse") for side in (0, 1)}
        kit.feed(tree, tree.nodes.new("NodeGroupOutput").inputs[0], nodes("AddShader", halves))
        inner = tree
    paint(cube, lambda nodes: nodes("Group", node_tree=inner))


@case
def too_many_attributes(scene, cube):
    def build(nodes):
        total = nodes("BsdfDiffuse")
        for number in range(65):
            total = nodes("MixShader", {0: nodes("Attribute", attribute_name=f"mask {number}"), 1: total})
        return total

    paint(cube, build)


def state(scene):
    return (scene.render.engine, scene.render.use_freestyle, scene.render.use_compositing,
            scene.frame_current, len(bpy.data.scenes), scene.camera.name, len(bpy.data.objects),
            len(bpy.data.node_groups))


bpy.types.ShaderNodeBsdfTranslucent.depth = bpy.props.IntProperty(name="Depth")
found = {"version": bpy.app.version}
for name in kit.ARGUMENTS or CASES:
    scene = kit.empty_scene(8, 8)
    kit.camera("view", (0, -9, 0), (0, 0, 0))
    CASES[name](scene, kit.assign(kit.shape("cube", None, (0, 0, 0)), {"name": "Chest"}))
    before = state(scene)
    found[name] = [f"{finding.needs}: {finding.text}"
                   for finding in support.findings(scene, scene.view_layers, FRAMES)]
    assert state(scene) == before, name
    if name.startswith("blur"):  # A still has no other frame to be compared with.
        assert len(support.findings(scene, scene.view_layers, FRAMES[:1])) == len(found[name]), name
Path(kit.OUTPUT).with_suffix(".json").write_text(json.dumps(found))
