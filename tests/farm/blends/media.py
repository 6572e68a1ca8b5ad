"""Files that read movies, volumes, caches, fonts and shaders, and Blender's pictures of their frames 2 and 3.

OUT.blend shows one thing in each cell of a row. Beside it go edit.blend, which is cut in the sequencer, and
graded.blend, whose compositor reads a movie clip.
"""

import glob
import os
import shutil
import subprocess
from pathlib import Path

import bpy

import kit

FOLDER = Path(kit.OUTPUT).parent
MEDIA = FOLDER / "médias reçus"
FRAMES = 5


def new_scene(width, height):
    scene = kit.empty_scene(width, height)
    scene.view_settings.view_transform, scene.cycles.samples = "Standard", 1
    scene.frame_start, scene.frame_end = 1, FRAMES
    return scene


def finish(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 2, 3
    scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "OPEN_EXR", "32"
    scene.render.filepath = str(FOLDER.parent / f"{path.stem}-#")
    bpy.ops.render.render(animation=True)


def make_movies():
    fade = f"color=s=16x16:r=24,format=rgb24,geq=r=40*N+20:g=15*X:b=15*Y,trim=end_frame={FRAMES}"
    for codec, name in ("ffv1", "fondu é.mkv"), ("png", "plate %03d.png"):
        subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", fade, "-c:v", codec, MEDIA / name],
                       check=True)


def make_caches():
    """A plane that shrinks by shape, and not by its transform."""
    new_scene(1, 1)
    plane = kit.shape("plane", None, (0, 0, 0))
    plane.shape_key_add()
    key = plane.shape_key_add()
    for point in key.data:
        point.co *= 0.2
    for frame, key.value in (1, 0), (FRAMES, 1):
        key.keyframe_insert("value", frame=frame)
    bpy.ops.wm.alembic_export(filepath=str(MEDIA / "shrink é.abc"), start=1, end=FRAMES)
    bpy.ops.wm.usd_export(filepath=str(MEDIA / "shrink é.usdc"), export_animation=True,
                          export_shapekeys=False)


def make_volumes():
    bpy.utils.expose_bundled_modules()
    import openvdb
    for frame in range(1, FRAMES + 1):
        grid = openvdb.FloatGrid()
        grid.name, grid.transform = "density", openvdb.createLinearTransform(voxelSize=0.25)
        grid.fill((-3, -3, -3), (3, 3, 3), frame / 8)
        openvdb.write(str(MEDIA / f"fog_{frame:03}.vdb"), grids=[grid])


def add_movie():
    def build(nodes):
        texture = nodes("TexImage", image=bpy.data.images.load(str(MEDIA / "fondu é.mkv")))
        texture.image_user.frame_duration = FRAMES
        return nodes("Emission", {"Color": texture})

    return kit.shape("plane", kit.material("movie", build), (0, 0, 0))


def add_volume(**properties):
    volume = kit.assign(bpy.data.volumes.new("fog"), {"filepath": str(MEDIA / "fog_001.vdb"), **properties})
    glow = bpy.data.materials.new("glow")
    glow.use_nodes = True
    glow.node_tree.links.clear()
    nodes = kit.Nodes(glow.node_tree)
    emission = nodes("Emission", {"Strength": nodes("Attribute", attribute_name="density").outputs["Fac"]})
    kit.feed(glow.node_tree, glow.node_tree.get_output_node("CYCLES").inputs["Volume"], emission)
    volume.materials.append(glow)
    return kit.place(volume, "fog", (0, 0, 0), (0, 0, -1))


def add_cache(read, name):
    before = set(bpy.data.objects)
    read(filepath=str(MEDIA / name), set_frame_range=False)
    member = next(member for member in set(bpy.data.objects) - before if member.type == "MESH")
    member.constraints.clear()
    member.data.materials.append(kit.simple("white", "Emission"))
    return member


def add_text():
    font = shutil.copy(glob.glob(bpy.utils.system_resource("DATAFILES") + "/fonts/DejaVuSansMono*")[0],
                       MEDIA / "Lettres é.woff2")
    text = kit.assign(bpy.data.curves.new("title", "FONT"), {
        "body": "i", "size": 3, "align_x": "CENTER", "align_y": "CENTER",
        "font": bpy.data.fonts.load(str(font))})
    text.materials.append(kit.simple("ink", "Emission"))
    return kit.place(text, "title", (0, 0, 0), (0, 0, -1))


def add_shader():
    (MEDIA / "tint.h").write_text("#define TINT color(0.2, 0.4, 0.8)\n")
    (MEDIA / "tint.osl").write_text('#include "tint.h"\nshader tint(output color Out = 0) { Out = TINT; }\n')

    def build(nodes):
        from cycles import osl
        script = nodes("Script", mode="EXTERNAL", filepath=str(MEDIA / "tint.osl"))
        osl.update_script_node(script, print)
        return nodes("Emission", {"Color": script})

    bpy.context.scene.cycles.shading_system = True
    return kit.shape("plane", kit.material("scripted", build), (0, 0, 0))


def make_row():
    cells = [add_movie, add_volume, lambda: add_volume(is_sequence=True, frame_duration=FRAMES),
             lambda: add_cache(bpy.ops.wm.alembic_import, "shrink é.abc"),
             lambda: add_cache(bpy.ops.wm.usd_import, "shrink é.usdc"), add_text, add_shader]
    new_scene(16 * len(cells), 16)
    kit.overhead_camera(len(cells) - 1, 0, 2 * len(cells))
    for index, add in enumerate(cells):
        add().location.x = 2 * index
    finish(Path(kit.OUTPUT))


def make_edit():
    scene = new_scene(48, 16)
    strips = scene.sequence_editor_create().strips
    movie = strips.new_movie("movie", str(MEDIA / "fondu é.mkv"), 1, 1)
    stills = strips.new_image("stills", str(MEDIA / "plate 001.png"), 2, 1)
    for number in range(2, FRAMES + 1):
        stills.elements.append(f"plate {number:03}.png")
    clip = strips.new_clip("clip", bpy.data.movieclips.load(str(MEDIA / "plate 001.png")), 3, 1)
    for strip, offset in (movie, -16), (stills, 0), (clip, 16):
        strip.blend_type, strip.transform.offset_x = "ALPHA_OVER", offset
    finish(FOLDER / "edit.blend")


def make_graded():
    new_scene(16, 16)
    kit.overhead_camera(0, 0, 2)
    tree, _, output = kit.compositor()
    clip = tree.nodes.new("CompositorNodeMovieClip")
    clip.clip = bpy.data.movieclips.load(str(MEDIA / "fondu é.mkv"))
    tree.links.new(clip.outputs[0], output.inputs[0])
    finish(FOLDER / "graded.blend")


os.makedirs(MEDIA)
for make in make_movies, make_caches, make_volumes, make_row, make_edit, make_graded:
    make()
