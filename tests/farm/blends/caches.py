"""A file with baked cloth, a bake of geometry nodes and an Alembic archive, each in files beside it."""

from pathlib import Path

import bpy

import kit

ARCHIVE = str(Path(kit.OUTPUT).with_name("crate.abc"))

kit.empty_scene(8, 8)
kit.shape("cube", None, (0, 0, 0)).name = "Crate"
bpy.ops.wm.alembic_export(filepath=ARCHIVE, start=1, end=1)
kit.empty_scene(8, 8)
bpy.ops.wm.alembic_import(filepath=ARCHIVE, always_add_cache_reader=True)

rock = kit.assign(kit.shape("ico_sphere", None, (3, 0, 0)), {"name": "Rock"})
nodes = rock.modifiers.new("carve", "NODES")
tree = nodes.node_group = bpy.data.node_groups.new("carve", "GeometryNodeTree")
for side in "INPUT", "OUTPUT":
    kit.add_socket(tree, side, "Geometry")
source, bake, sink = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeBake", "NodeGroupOutput"))
bake.bake_items.clear()
bake.bake_items.new("GEOMETRY", "Geometry")
tree.links.new(source.outputs[0], bake.inputs[0])
tree.links.new(bake.outputs[0], sink.inputs[0])

flag = kit.assign(kit.shape("grid", None, (-3, 0, 0)), {"name": "Flag"})
cloth = flag.modifiers.new("wave", "CLOTH").point_cache

kit.save()  # The caches' folder is named after the file.
kit.assign(cloth, {"use_disk_cache": True, "frame_end": 2})
bpy.ops.ptcache.bake_all()
nodes.bake_target = "DISK"
bpy.ops.object.geometry_node_bake_single(session_uid=rock.session_uid, modifier_name=nodes.name,
                                         bake_id=nodes.bakes[0].bake_id)
kit.save()
