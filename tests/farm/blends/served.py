"""Files for test_blender_serve.py, in the folder of OUT.blend. The arguments name those to make. NAME.blend
comes with NAME/, which holds Blender's own render of its frames as ####.exr."""

import json
from pathlib import Path

import bpy

import kit

FOLDER = Path(kit.OUTPUT).parent
SIZE = 44, 36  # not whole blocks


def ball_on_floor():
    scene = kit.empty_scene(*SIZE)
    scene.cycles.samples, scene.frame_end = 8, 1
    kit.shape("plane", kit.simple("floor", "BsdfDiffuse", Color=(0.2, 0.5, 0.8)), (0, 0, 0), (3, 3, 3))
    ball = kit.shape("uv_sphere", kit.simple("red", "BsdfPrincipled", Base_Color=(0.8, 0.1, 0.1)), (0, 0, 1))
    kit.light("AREA", (2, -2, 4), (0, 0, 0), energy=200, size=3)
    kit.camera("front", (0, -7, 3), (0, 0, 0.7))
    return scene, ball


def key(owner, name, values):
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def set_region(scene, cropped):
    kit.assign(scene.render, {"use_border": True, "use_crop_to_border": cropped, "border_min_x": 0.2,
                              "border_max_x": 0.75, "border_min_y": 0.1, "border_max_y": 0.6})


def compositor(scene):
    """Returns the tree and the input of its result."""
    if bpy.app.version >= (5, 0):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("compositor", "CompositorNodeTree")
        scene.render.compositor_device = "CPU"
        kit.add_socket(tree, "OUTPUT", "Color")
        return tree, tree.nodes.new("NodeGroupOutput").inputs[0]
    scene.use_nodes = True
    return scene.node_tree, scene.node_tree.nodes["Composite"].inputs[0]


def add_file_output(tree, source, folder, name):
    node = tree.nodes.new("CompositorNodeOutputFile")
    if bpy.app.version >= (5, 0):
        node.directory, node.file_name, node.format.media_type = folder, name[:-1], "IMAGE"
        node.file_output_items.new("RGBA", name[-1])
    else:
        node.base_path, node.file_slots[0].path = folder, name
    kit.assign(node.format, {"file_format": "OPEN_EXR", "color_depth": "32"})
    tree.links.new(source, node.inputs[0])


def layered():
    """Two view layers with passes and a region, put together through a Cryptomatte and turned upside down."""
    scene, ball = ball_on_floor()
    set_region(scene, cropped=False)
    scene.frame_start = scene.frame_end = 2
    key(ball, "location", {1: (-1, 0, 1), 2: (0, 0, 1)})
    first, second = scene.view_layers[0], scene.view_layers.new("clay.2")
    first.use_pass_cryptomatte_object = first.use_pass_mist = second.use_pass_normal = True
    second.material_override = kit.simple("white", "BsdfDiffuse", Color=(1, 1, 1))
    tree, result = compositor(scene)
    top, bottom, matte, over, flip = (tree.nodes.new("CompositorNode" + kind) for kind in (
        "RLayers", "RLayers", "CryptomatteV2", "AlphaOver", "Flip"))
    bottom.layer, matte.scene, matte.matte_id = second.name, scene, ball.name
    below, above = [socket for socket in over.inputs if socket.type == "RGBA"]
    for source, target in ((top, matte.inputs[0]), (matte, above), (bottom, below), (over, flip.inputs[0]),
                           (flip, result)):
        tree.links.new(source.outputs[0], target)
    if bpy.app.version >= (5, 0):
        flip.inputs["Flip Y"].default_value = True
    else:
        flip.axis = "Y"
    add_file_output(tree, matte.outputs["Matte"], "//layered/mattes/", "ball_")
    add_file_output(tree, bottom.outputs[0], str(FOLDER / "elsewhere") + "/", "../clay_##_")
    return scene


def denoised():
    scene, _ = ball_on_floor()
    scene.cycles.use_denoising = scene.render.film_transparent = True
    return scene


def adaptive():
    scene, _ = ball_on_floor()
    set_region(scene, cropped=True)
    kit.assign(scene.render, {"resolution_x": 176, "resolution_y": 144, "resolution_percentage": 50})
    kit.assign(scene.cycles, {"samples": 128, "use_adaptive_sampling": True, "adaptive_threshold": 0.04,
                              "adaptive_min_samples": 8})
    return scene


def animated():
    """Wide pixels, time at half speed, a keyed seed and lamp, and a marker that switches cameras."""
    scene, ball = ball_on_floor()
    scene.frame_end, scene.render.pixel_aspect_x, scene.render.frame_map_new = 4, 1.5, 200
    key(ball, "location", {-1: (-1, 0, 3), 0: (-1, 0, 1), 2: (1, 0, 1)})
    key(scene.cycles, "seed", {0: 0, 2: 50})
    key(bpy.data.lights[0], "energy", {0: 100, 2: 400})
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (0, 0, 0)}))
    scene.timeline_markers.new("front", frame=0).camera = scene.camera
    scene.timeline_markers.new("side", frame=2).camera = kit.camera("side", (7, 0, 2), (0, 0, 1), shift_x=0.1)
    return scene


def edited():
    """Another scene, with Freestyle's lines, under a green strip of the sequencer."""
    scene, _ = ball_on_floor()
    scene.render.use_freestyle = True
    scene.view_layers[0].freestyle_settings.linesets[0].linestyle = bpy.data.linestyles.new("ink")
    shot, editor = scene.copy(), scene.sequence_editor_create()
    strips = editor.strips if bpy.app.version >= (4, 4) else editor.sequences
    strips.new_scene("shot", shot, 1, 1)
    extent = {"length" if bpy.app.version >= (5, 0) else "frame_end": 3}
    veil = strips.new_effect("veil", "COLOR", 2, 1, **extent)
    kit.assign(veil, {"color": (0, 1, 0), "blend_type": "ALPHA_OVER", "blend_alpha": 0.3})
    return scene


def stereo():
    scene, _ = ball_on_floor()
    scene.render.use_multiview = True
    scene.camera.data.stereo.interocular_distance = 1
    if bpy.app.version >= (5, 0):
        scene.render.image_settings.use_exr_interleave = True
    return scene


def mixed():
    """Motion blur, small tiles, a shadow catcher, and passes of many kinds."""
    scene, ball = ball_on_floor()
    key(ball, "location", {0: (-1, 0, 1), 2: (1, 0, 1)})
    scene.render.use_motion_blur = scene.render.film_transparent = True
    scene.cycles.tile_size = 16
    bpy.data.objects["Plane"].is_shadow_catcher = True
    layer = scene.view_layers[0]
    layer.aovs.add().name = "tint"
    layer.lightgroups.add(name="key")
    bpy.data.objects["area"].lightgroup = "key"
    layer.use_pass_diffuse_direct = layer.use_pass_object_index = layer.cycles.use_pass_shadow_catcher = True
    layer.cycles.denoising_store_passes = layer.use_pass_uv = layer.cycles.pass_debug_sample_count = True
    return scene


def sky():
    """A low sun, and a texture that reads the direction, so that no two sides look alike."""
    scene = kit.empty_scene(*SIZE)
    scene.cycles.samples, scene.world.cycles.sampling_method = 1, "NONE"
    kit.shade(scene.world, lambda nodes: nodes("AddShader", {
        0: nodes("Background", {"Color": nodes("TexSky", sun_rotation=1.0), "Strength": 0.1}),
        1: nodes("Background", {"Strength": nodes("TexNoise")})}))
    return None


def model():
    """A red box, and no camera or lamp. It is set to EEVEE."""
    scene = kit.empty_scene(*SIZE)
    scene.render.engine = "BLENDER_EEVEE_NEXT" if (4, 2) <= bpy.app.version < (5, 0) else "BLENDER_EEVEE"
    scene.cycles.samples, scene.eevee.taa_render_samples, scene.frame_end = 16, 1, 0
    kit.shape("cube", kit.simple("red", "BsdfDiffuse", Color=(0.8, 0.1, 0.1)), (1, 2, 3), (1, 0.5, 0.25))
    kit.shape("cube", None, (50, 0, 0)).hide_render = True
    bpy.context.object.data.materials.append(None)
    return None


def textured():
    """A sequence and two tiles, and an image that no shader reads and that is not there."""
    scene, ball = ball_on_floor()
    for name in "step_2.png", "step_3.png", "step_4.png", "tile.1002.png":
        bpy.data.images.remove(kit.saved_image(name, 0.5))
    steps, tiles = kit.saved_image("step_1.png", 0.5), kit.saved_image("tile.1001.png", 0.5)
    steps.source, tiles.source = "SEQUENCE", "TILED"
    steps.filepath, tiles.filepath = "//step_1.png", "//tile.<UDIM>.png"
    if 1002 not in [tile.number for tile in tiles.tiles]:
        tiles.tiles.new(1002)
    unread = bpy.data.images.new("unread", 1, 1)
    unread.source, unread.filepath = "FILE", "//unread.png"

    def surface(nodes):
        sequence = nodes("TexImage", image=steps)
        kit.assign(sequence.image_user, {"frame_duration": 3, "frame_offset": 1})
        nodes("TexImage", image=unread)
        return nodes("BsdfDiffuse", {"Color": sequence, "Roughness": nodes("TexImage", image=tiles)})

    ball.data.materials[0] = kit.material("painted", surface)
    return None


def fill_with_fog(tree):
    kit.feed(tree, tree.nodes["World Output"].inputs["Volume"], kit.Nodes(tree)("VolumeScatter"))


def splitting():
    """Writes down what decides how a frame is shared out."""
    from sheaf.blender.render.splitting import may_split, needs_finishing
    changes = {
        "plain": lambda: None,
        "denoiser": lambda: setattr(scene.cycles, "use_denoising", True),
        "pass": lambda: setattr(scene.view_layers[0], "use_pass_mist", True),
        "layers": lambda: scene.view_layers.new("second"),
        "compositor": lambda: compositor(scene),
        "time limit": lambda: setattr(scene.cycles, "time_limit", 5),
        "freestyle": lambda: setattr(scene.render, "use_freestyle", True),
        "volume": lambda: fill_with_fog(scene.world.node_tree),
        "stamp": lambda: setattr(scene.render, "use_stamp", True),
    }
    verdicts = {"version": bpy.app.version[0]}
    for name, change in changes.items():
        scene = kit.empty_scene(*SIZE)
        scene.view_layers[0].use_pass_z = False
        change()
        verdicts[name] = may_split(scene, "cycles"), needs_finishing(scene)
    verdicts["eevee"] = may_split(kit.empty_scene(*SIZE), "eevee"), False
    (FOLDER / "splitting.json").write_text(json.dumps(verdicts))


def without_gpu():
    """Writes down what is made of the words that Cycles has for GPUs and their faults."""
    from sheaf.blender.render.devices import distinct_devices
    from sheaf.blender.serve import describe_failure
    devices = distinct_devices([
        ("A", "CUDA", "CUDA_A_0000:3b:00"), ("A", "CUDA", "CUDA_A_0000:af:00"), ("C", "CPU", "CPU"),
        ("A", "OPTIX", "CUDA_A_0000:3b:00_OptiX"), ("C", "CPU", "CPU"), ("B", "HIP", "HIP_B_0000:03:00")])
    errors = ["System is out of GPU and shared host memory", "Out of memory in CUDA queue enqueue",
              "Illegal address in CUDA queue copy_from_device", "OPTIX_ERROR_UNKNOWN in optixLaunch",
              "No render output node in scene"]
    failures = [describe_failure(RuntimeError(f"Error: {words}\n")) for words in errors]
    (FOLDER / "without_gpu.json").write_text(json.dumps([devices, failures]))


def make(name):
    scene = globals()[name]()
    bpy.context.scene.render.filepath = f"//{name}/"
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{name}.blend"))
    if scene:
        settings = scene.render.image_settings
        if bpy.app.version >= (5, 0):
            settings.media_type = "MULTI_LAYER_IMAGE"
        kit.assign(settings, {"file_format": "OPEN_EXR_MULTILAYER", "color_depth": "32"})
        settings.views_format = "MULTIVIEW"
        bpy.ops.render.render(animation=True)


for wanted in kit.ARGUMENTS:
    make(wanted)
