"""Names a file of each kind, all beside the .blend, and some that give nothing to the picture."""

import struct
from pathlib import Path

import bpy

import kit

FOLDER = Path(kit.OUTPUT).parent


def write(name, content):
    (FOLDER / name).write_bytes(content)
    return str(FOLDER / name)


def wear(name, image):
    return kit.material(name, lambda nodes: nodes("Emission", {"Color": nodes("TexImage", image=image)}))


def link_textured_material():
    library = str(FOLDER / "library.blend")
    material = wear("linked", kit.saved_image("linked.png", 0.3))
    bpy.data.libraries.write(library, {material})
    bpy.data.materials.remove(material)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.materials = ["linked"]
    return wanted.materials[0]


def import_by_nodes(owner):
    tree = owner.modifiers.new("import", "NODES").node_group = bpy.data.node_groups.new("importer",
                                                                                        "GeometryNodeTree")
    kit.add_socket(tree, "OUTPUT", "Geometry")
    plain, computed, join, sink = map(tree.nodes.new, ("GeometryNodeImportOBJ", "GeometryNodeImportOBJ",
                                                       "GeometryNodeJoinGeometry", "NodeGroupOutput"))
    plain.inputs["Path"].default_value = write("plain.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    replace = tree.nodes.new("FunctionNodeReplaceString")
    replace.inputs[0].default_value = write("computed.obj", b"v 0 0 0\nv 99 0 0\nv 0 1 0\nf 1 2 3\n")
    for node, socket in ((replace, computed.inputs["Path"]), (plain, join.inputs[0]),
                         (computed, join.inputs[0]), (join, sink.inputs[0])):
        tree.links.new(node.outputs[0], socket)


scene = kit.empty_scene(8, 8)
kit.shape("plane", link_textured_material(), (0, 0, 0))
kit.saved_image("frame_2.png", 0.2)
film = kit.assign(kit.saved_image("frame_1.png", 0.1), {"source": "SEQUENCE"})
cached = kit.shape("plane", wear("film", film), (0, 0, 0)).modifiers.new("cache", "MESH_CACHE")
kit.assign(cached, {"cache_format": "PC2", "filepath": write(
    "points.pc2", struct.pack("<12siiffi12f", b"POINTCACHE2", 1, 4, 0, 1, 1, *range(12)))})
kit.place(kit.assign(bpy.data.volumes.new("smoke"), {"filepath": write("smoke.vdb", b"")}), "smoke",
          (0, 0, 1), (0, 0, 0))
kit.shade(scene.world, lambda nodes: nodes("Background", {
    "Strength": nodes("TexIES", mode="EXTERNAL", filepath=write("profile.ies", b""))}))
if bpy.app.version >= (4, 5):
    import_by_nodes(kit.shape("plane", None, (0, 0, 0)))
bpy.data.texts.load(write("notes.txt", b"notes"))
kit.saved_image("last.png", 0.1).use_fake_user = True
kit.save()
