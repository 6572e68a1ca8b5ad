"""With "losses", a file of things that Sheaf does not match. Otherwise, one whose image is the named file."""

from pathlib import Path

import bpy

import kit

scene = kit.empty_scene(8, 8)
if kit.ARGUMENTS != ["losses"]:
    image = kit.assign(bpy.data.images.new("poster", 1, 1),
                       {"source": "FILE", "filepath": "//" + kit.ARGUMENTS[0]})
    poster = kit.material("poster",
                          lambda nodes: nodes("BsdfDiffuse", {"Color": nodes("TexImage", image=image)}))
    kit.shape("plane", poster, (0, 0, 0))
else:
    scene.render.use_freestyle = True
    tree, layers, sink = kit.compositor()
    tree.links.new(tree.nodes.new("CompositorNodeInvert").outputs[0], sink.inputs[0])
    kit.camera("view", (0, -9, 0), (0, 0, 0))
    empty = bpy.data.node_groups.new("empty", "ShaderNodeTree")
    kit.add_socket(empty, "OUTPUT", "Shader")
    kit.shape("plane", kit.material("unfinished", lambda nodes: nodes("Group", node_tree=empty)), (0, 0, 0))
    kit.shape("cube", kit.simple("portal", "BsdfRayPortal", Color=(1, 0, 0)), (0, 0, 0))
    bpy.ops.object.grease_pencil_add(type="MONKEY")
    bpy.context.object.name = "sketch"
    script = bpy.data.texts.new("on_load.py")
    script.write(f"open({str(Path(kit.OUTPUT).with_name('script ran'))!r}, 'w')")
    script.use_module = True
kit.save()
