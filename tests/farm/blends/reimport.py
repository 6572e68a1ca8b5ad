"""One scene with textures, instances and animation, exported in each format that the arguments name.
Cycles then renders what Blender imports from each file, at each of FRAMES.

It leaves scene.SUFFIX, SUFFIX-FRAME.exr, and notes that give Sheaf's options for each suffix.
"""

import json
import math
from pathlib import Path

import bpy
import numpy

import kit

FOLDER = Path(kit.OUTPUT).parent
WIDTH, HEIGHT, FRAMES, SKY = 48, 32, (3, 17), 0.5
EYE, TARGET, HEIGHT_ANGLE = (1, -7, 3), (0, 0, 0.5), 30

# How to export, how to import, and what Sheaf must be told because the file does not say it.
FORMATS = {
    "fbx": (lambda path: bpy.ops.export_scene.fbx(filepath=path, path_mode="COPY", embed_textures=True,
                                                  bake_anim_use_all_actions=False,
                                                  bake_anim_use_nla_strips=False),
            lambda path: bpy.ops.wm.fbx_import(filepath=path, anim_offset=0), []),
    "usdz": (lambda path: bpy.ops.wm.usd_export(filepath=path, export_animation=True, use_instancing=True,
                                                convert_world_material=False),
             lambda path: bpy.ops.wm.usd_import(filepath=path), []),
    "obj": (lambda path: bpy.ops.wm.obj_export(filepath=path), lambda path: import_obj(path), []),
    "ply": (lambda path: bpy.ops.wm.ply_export(filepath=path, export_normals=True),
            lambda path: import_grey(bpy.ops.wm.ply_import, path), ["--up", "z"]),
    "stl": (lambda path: bpy.ops.wm.stl_export(filepath=path),
            lambda path: import_grey(bpy.ops.wm.stl_import, path), ["--up", "z"]),
    # Of several animations, Blender's importer plays only the first.
    "glb": (lambda path: bpy.ops.export_scene.gltf(filepath=path, export_cameras=True, export_lights=True,
                                                   export_animation_mode="ACTIVE_ACTIONS"),
            lambda path: bpy.ops.import_scene.gltf(filepath=path), []),
}
STILL = "obj", "ply", "stl"  # these hold no animation, so one frame shows all


def picture(name, texels, colour_space="sRGB"):
    image = bpy.data.images.new(name, 32, 32, alpha=True)
    image.colorspace_settings.name = colour_space
    image.pixels = numpy.kron(texels, numpy.ones((16, 16, 1))).ravel()
    image.filepath_raw, image.file_format = str(FOLDER / name), "PNG"
    image.save()
    return image


def principled(name, **inputs):
    """An input may be a function that makes its node."""
    material = kit.material(name, lambda nodes: nodes("BsdfPrincipled", {
        key.replace("_", " "): value(nodes) if callable(value) else value for key, value in inputs.items()}))
    # The OBJ exporter looks for textures on the first node of this kind, be it in use or not.
    material.node_tree.nodes.remove(material.node_tree.nodes["Principled BSDF"])
    return material


def import_obj(path):
    """The importer leaves a normal map as sRGB, which bends every normal. The exported scene had it right."""
    bpy.ops.wm.obj_import(filepath=path)
    bpy.data.images["slopes.png"].colorspace_settings.name = "Non-Color"


def import_grey(load, path):
    """For a format that has no materials, where each program has its own stand-in."""
    load(filepath=path)
    bpy.context.object.data.materials.append(principled("grey", Base_Color=(0.6, 0.6, 0.6)))


def key(owner, path, *values):
    for frame, value in zip((1, 25), values):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def build_props():
    quarters = picture("quarters.png", [[(0, 0, 1, 1), (1, 1, 1, 1)], [(1, 0, 0, 1), (0, 1, 0, 1)]])
    # The renderers shade a normal map differently at grazing angles, so it goes on a wall.
    slopes = picture("slopes.png", [[(0.7, 0.5, 0.96, 1), (0.5, 0.7, 0.96, 1)],
                                    [(0.3, 0.5, 0.96, 1), (0.5, 0.3, 0.96, 1)]], "Non-Color")
    tiles = principled("tiles", Base_Color=(0.7, 0.7, 0.7), Roughness=0.9,
                       Normal=lambda nodes: nodes("NormalMap", {"Color": nodes("TexImage", image=slopes)}))
    kit.shape("plane", tiles, (-2.2, 2, 1), rotation=(math.pi / 2, 0, 0))
    kit.shape("plane", principled("floor", Base_Color=(0.5, 0.5, 0.5), Roughness=0.9), (0, 0, 0), (3, 3, 1))
    paint = principled("paint", Base_Color=lambda nodes: nodes("TexImage", image=quarters))
    kit.shape("plane", paint, (0, 2, 1), rotation=(math.pi / 2, 0, 0))
    ball = kit.shape("ico_sphere", principled("gold", Base_Color=(0.9, 0.6, 0.1), Metallic=1, Roughness=0.4),
                     (-2, 0, 0.5), (0.5, 0.5, 0.5))
    bpy.ops.object.shade_smooth()
    box = kit.shape("cube", principled("red", Base_Color=(0.8, 0.1, 0.1)), (0, -1, 0.4), (0.4, 0.3, 0.3))
    for original, location in (ball, (2, 1, 0.5)), (box, (0, 0, 2.5)):
        twin = original.copy()
        twin.location = location
        bpy.context.scene.collection.objects.link(twin)
    twin.parent, twin.scale = box, (0.7, 0.7, 0.7)
    key(box, "location", (-1, -1, 0.4), (1, -1, 0.4))
    key(box, "rotation_euler", (0, 0, 0), (0, 0.5, 1.5))


def build_figure():
    """A column that a bone bends and a shape key widens."""
    column = kit.shape("cylinder", principled("teal", Base_Color=(0.1, 0.6, 0.6)), (2, -0.5, 0.7),
                       vertices=8, radius=0.15, depth=1.4)
    column.shape_key_add()
    wide = column.shape_key_add(name="wide")
    for point in wide.data:
        point.co.xy *= 2.5
    key(wide, "value", 0, 1)
    bpy.ops.object.armature_add(location=(2, -0.5, 0))
    rig = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    top = kit.assign(rig.data.edit_bones.new("top"), {"head": (0, 0, 1), "tail": (0, 0, 2)})
    top.parent = rig.data.edit_bones["Bone"]
    bpy.ops.object.mode_set(mode="OBJECT")
    for name, side in ("Bone", -1), ("top", 1):
        members = [vertex.index for vertex in column.data.vertices if vertex.co.z * side > 0]
        column.vertex_groups.new(name=name).add(members, 1, "REPLACE")
    column.modifiers.new("rig", "ARMATURE").object = rig
    column.parent, column.location = rig, (0, 0, 0.7)
    key(rig.pose.bones["top"], "rotation_quaternion", (1, 0, 0, 0), (0.7, 0, 0, 0.7))


def add_camera():
    lens = 18 / (math.tan(math.radians(HEIGHT_ANGLE) / 2) * WIDTH / HEIGHT)
    return kit.camera("view", EYE, TARGET, lens=lens)


def build():
    scene = kit.empty_scene(WIDTH, HEIGHT)
    scene.frame_start, scene.frame_end = 1, 25
    build_props()
    build_figure()
    add_camera()
    kit.light("SUN", (3, -2, 4), (0, 0, 0), energy=1.5, angle=0)
    kit.light("POINT", (-2, -2, 2), (0, 0, 0), energy=40, color=(1, 0.5, 0.5), shadow_soft_size=0)
    scene.frame_set(1)


def render(suffix):
    """Gives Sheaf's options for the same picture."""
    scene = kit.empty_scene(WIDTH, HEIGHT)
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (SKY,) * 3}))
    scene.cycles.samples = 192
    _, load, options = FORMATS[suffix]
    load(str(FOLDER / f"scene.{suffix}"))
    scene.camera = next((member for member in scene.objects if member.type == "CAMERA"), None)
    if not scene.camera:
        add_camera()
        eye, target = (f"{x},{z},{-y}" for x, y, z in (EYE, TARGET))
        options = [*options, "--eye", eye, "--target", target, "--fov", HEIGHT_ANGLE]
    kit.assign(scene.render.image_settings, {"file_format": "OPEN_EXR", "color_depth": "32"})
    frames = FRAMES[:1] if suffix in STILL else FRAMES
    for frame in frames:
        scene.frame_set(frame)
        scene.render.filepath = str(FOLDER / f"{suffix}-{frame}.exr")
        bpy.ops.render.render(write_still=True)
    return [*options, "--size", f"{WIDTH}x{HEIGHT}", "--env", f"{SKY},{SKY},{SKY}", "--filter", "box",
            "--samples", scene.cycles.samples, "--frames", ",".join(map(str, frames))]


build()
for name in kit.ARGUMENTS:
    FORMATS[name][0](str(FOLDER / f"scene.{name}"))
Path(kit.OUTPUT).with_suffix(".json").write_text(json.dumps({name: render(name) for name in kit.ARGUMENTS}))
