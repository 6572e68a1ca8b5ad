"""A shot that takes files of many kinds, by every kind of path, and Cycles' pictures of its frames 2 and 3.

The .blend is to be saved in STUDIO/film/shots/. Each thing fills one cell of a row, in a grey of its own.
"""

import os
import struct
from pathlib import Path

import bpy

import kit

SHOTS = Path(kit.OUTPUT).parent
FILM, STUDIO = SHOTS.parent, SHOTS.parents[1]
CELLS, CELL = 13, 4
cells = iter(range(CELLS))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return str(path)


def picture(path, shade):
    made = bpy.data.images.new(path.name, 2, 2)
    made.pixels = (shade, shade, shade, 1) * 4
    made.filepath_raw, made.file_format = write(path, b""), "PNG"
    made.save()
    made.source = "FILE"
    return made


def absent(name):
    return kit.assign(bpy.data.images.new(name, 1, 1), {"source": "FILE", "filepath": f"//{name}"})


def wearing(image, **user):
    def build(nodes):
        texture = nodes("TexImage", image=image)
        kit.assign(texture.image_user, user)
        return nodes("Emission", {"Color": texture})

    return kit.material(image.name, build)


def swatch(material):
    return kit.shape("plane", material, (next(cells), 0, 0), size=1)


def link(path, kind, name):
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


def save_library(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)


def make_libraries():
    """props.blend links paints.blend by an absolute path, and that names its own image by a relative one."""
    kit.empty_scene(1, 1)
    paint = picture(STUDIO / "paints/maps/paint.png", 0.2)
    wearing(paint).use_fake_user = True
    paint.filepath_raw = "//maps/paint.png"
    save_library(STUDIO / "paints/paints.blend")
    kit.empty_scene(1, 1)
    painted = link(STUDIO / "paints/paints.blend", "materials", "paint.png")
    kit.shape("plane", painted, (0, 0, 0), size=1).name = "prop"
    save_library(FILM / "props/props.blend")


def add_images():
    """Gives the paths to store once Cycles has rendered, since Blender here could not follow all of them."""
    stored = {}
    for shade, (path, written) in enumerate([
        (FILM / "textures/relative.png", "//../textures/relative.png"),
        (STUDIO / "stock/absolute.png", str(STUDIO / "stock/absolute.png")),
        (FILM / "Textures 2/Case.png", "//..\\textures 2\\CASE.PNG"),
        (FILM / "wood/drive.png", "D:\\Users\\Ann\\film\\wood\\drive.png"),
        (SHOTS / "maps/share.png", "\\\\nas\\work\\film\\maps\\share.png"),
    ], 3):
        image = picture(path, shade / 10)
        swatch(wearing(image))
        stored[image] = written
    picture(SHOTS / "drive.png", 0.05)
    reel = [picture(FILM / f"reel/frame_{number:03}.png", number / 23) for number in range(11, 17)][0]
    swatch(wearing(kit.assign(reel, {"source": "SEQUENCE"}), frame_duration=6, frame_offset=10))
    picture(FILM / "tiles/skin.1002.png", 0.75)
    tiled = kit.assign(picture(FILM / "tiles/skin.1001.png", 0.1), {"source": "TILED"})
    tiled.tiles.get(1002) or tiled.tiles.new(1002)
    for corner in swatch(wearing(tiled)).data.uv_layers[0].data:
        corner.uv.x += 1
    packed = picture(FILM / "packed.png", 0.85)
    packed.pack()
    os.remove(FILM / "packed.png")
    swatch(wearing(packed))
    return stored


def add_caches(white):
    cloth = swatch(white)
    cloth.modifiers.new("cloth", "CLOTH").point_cache.frame_end = 4
    scene.gravity = (0, -60, 0)
    kit.save()
    cloth.modifiers[0].point_cache.use_disk_cache = True
    bpy.ops.ptcache.bake_all()
    scene.gravity = (0, 0, 0)  # Only the cache now knows that it falls.
    halved = [part / 2 for vertex in cloth.data.vertices for part in vertex.co]
    kit.assign(swatch(white).modifiers.new("cache", "MESH_CACHE"), {"cache_format": "PC2", "filepath": write(
        STUDIO / "stock/points.pc2", struct.pack("<12siiffi12f", b"POINTCACHE2", 1, 4, 0, 1, 1, *halved))})


def add_import(white):
    """Its path is an input of the modifier."""
    tree = bpy.data.node_groups.new("importer", "GeometryNodeTree")
    kit.add_socket(tree, "OUTPUT", "Geometry")
    kit.add_socket(tree, "INPUT", "String")
    source, reader, dress, sink = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeImportOBJ",
                                                       "GeometryNodeSetMaterial", "NodeGroupOutput"))
    dress.inputs["Material"].default_value = white
    for node, following in (source, reader), (reader, dress), (dress, sink):
        tree.links.new(node.outputs[0], following.inputs[0])
    tree.interface.items_tree["String"].default_value = write(
        SHOTS / "wedge.obj", b"v -.5 -.5 0\nv .5 -.5 0\nv -.5 .5 0\nf 1 2 3\n")
    swatch(None).modifiers.new("import", "NODES").node_group = tree


def add_lamp():
    lamp = kit.light("POINT", (0, 0, 5), (0, 0, 0)).data
    profile = write(STUDIO / "stock/lamp.ies",
                    b"IESNA:LM-63-2002\nTILT=NONE\n1 1000 1 2 1 1 2 0 0 0\n1 1 100\n0 180\n0\n100 100\n")
    kit.shade(lamp, lambda nodes: nodes("Emission", {
        "Strength": nodes("TexIES", mode="EXTERNAL", filepath=profile)}))
    lamp.energy = 200
    swatch(kit.simple("lit", "BsdfDiffuse"))


def add_what_is_not_used(white):
    kit.Nodes(white.node_tree)("TexImage", image=absent("loose.png"))
    kit.shape("plane", wearing(absent("hidden.png")), (0, 0, 1)).hide_render = True
    kit.assign(bpy.data.images.new("guide", 1, 1), {"source": "FILE", "filepath": "//guide.png"})
    scene.camera.data.background_images.new().image = bpy.data.images["guide"]
    picture(SHOTS / "last.png", 0.1).use_fake_user = True
    bpy.data.texts.load(write(STUDIO / "notes.txt", b"notes"))


make_libraries()
scene = kit.empty_scene(CELLS * CELL, CELL)
scene.view_settings.view_transform, scene.cycles.samples = "Standard", 16
scene.frame_start, scene.frame_end = 1, 4
camera = kit.camera("camera", ((CELLS - 1) / 2, 0, 10), (0, 0, 0), type="ORTHO", ortho_scale=CELLS)
camera.rotation_euler = 0, 0, 0
white = kit.simple("white", "Emission")
add_caches(white)
stored = add_images()
prop = bpy.data.collections.new("props")
prop.objects.link(link(FILM / "props/props.blend", "objects", "prop"))
kit.assign(kit.place(None, "props", (next(cells), 0, 0), (0, 0, 0)),
           {"rotation_euler": (0, 0, 0), "instance_type": "COLLECTION", "instance_collection": prop})
add_lamp()
if bpy.app.version >= (4, 5):
    add_import(white)
add_what_is_not_used(white)
scene.render.image_settings.file_format = "OPEN_EXR"
for frame in 2, 3:
    scene.frame_current, scene.render.filepath = frame, str(STUDIO.parent / f"cycles-{frame}.exr")
    bpy.ops.render.render(write_still=True)
for image, path in stored.items():
    image.filepath_raw = path
bpy.context.preferences.filepaths.save_version = 0
kit.save()
