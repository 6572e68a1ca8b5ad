"""With "losses", a file of things that cannot carry over. Otherwise, one whose image is the named file."""

from pathlib import Path

import bpy

import kit


def add_compositor():
    if bpy.app.version >= (5, 0):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("grade", "CompositorNodeTree")
        kit.add_socket(tree, "OUTPUT", "Color")
        sink = tree.nodes.new("NodeGroupOutput")
    else:
        scene.use_nodes = True
        tree, sink = scene.node_tree, scene.node_tree.nodes["Composite"]
    tree.links.new(tree.nodes.new("CompositorNodeInvert").outputs[0], sink.inputs[0])


scene = kit.empty_scene(8, 8)
if kit.ARGUMENTS != ["losses"]:
    image = kit.assign(bpy.data.images.new("poster", 1, 1),
                       {"source": "FILE", "filepath": "//" + kit.ARGUMENTS[0]})
    poster = kit.material("poster",
                          lambda nodes: nodes("BsdfDiffuse", {"Color": nodes("TexImage", image=image)}))
    kit.shape("plane", poster, (0, 0, 0))
else:
    kit.assign(scene.render, {"use_motion_blur": True, "use_border": True, "border_max_x": 0.5})
    add_compositor()
    kit.camera("near-sighted", (0, -9, 0), (0, 0, 0), clip_end=5)
    empty = bpy.data.node_groups.new("empty", "ShaderNodeTree")
    kit.add_socket(empty, "OUTPUT", "Shader")
    kit.shape("plane", kit.material("unfinished", lambda nodes: nodes("Group", node_tree=empty)), (0, 0, 0))
    kit.shape("plane", kit.material("random", lambda nodes: nodes("BsdfDiffuse", {
        "Color": nodes("ObjectInfo").outputs["Random"]})), (0, 0, 0))
    kit.light("POINT", (0, 0, 3), (0, 0, 0)).visible_glossy = False
    kit.shape("cube", kit.simple("wax", "BsdfPrincipled", Subsurface=0.5), (0, 0, 0))
    kit.place(bpy.data.volumes.new("smoke"), "smoke", (0, 0, 1), (0, 0, 0))
    script = bpy.data.texts.new("on_load.py")
    script.write(f"open({str(Path(kit.OUTPUT).with_name('script ran'))!r}, 'w')")
    script.use_module = True
kit.save()
