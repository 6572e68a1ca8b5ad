"""Simulations that are not baked, side by side, and Cycles' frames 4 and 6 once they have played."""

from pathlib import Path

import bpy

import kit

scene = kit.empty_scene(64, 16)
scene.view_settings.view_transform, scene.cycles.samples = "Standard", 8
scene.frame_start, scene.frame_end, scene.gravity = 1, 6, (0, -40, 0)
kit.camera("camera", (3, 0, 10), (0, 0, 0), type="ORTHO", ortho_scale=8).rotation_euler = 0, 0, 0
white = kit.simple("white", "Emission")

kit.shape("plane", white, (0, 0.5, 0), size=1).modifiers.new("drape", "CLOTH")
kit.shape("cube", white, (2, 0.5, 0), size=1)
bpy.ops.rigidbody.object_add()

drop = kit.shape("cube", white, (0, 9, 0))
emitter = kit.shape("plane", None, (4, 0.5, 0), size=1)
emitter.show_instancer_for_render = False
kit.assign(emitter.modifiers.new("rain", "PARTICLE_SYSTEM").particle_system.settings, {
    "count": 5, "frame_end": 3, "render_type": "OBJECT", "instance_object": drop, "particle_size": 0.2})


def add_zone(owner):
    """It moves its geometry down a little in each frame."""
    tree = bpy.data.node_groups.new("sinking", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        kit.add_socket(tree, side, "Geometry")
    chain = [tree.nodes.new(kind) for kind in ("NodeGroupInput", "GeometryNodeSimulationInput",
                                               "GeometryNodeSetPosition", "GeometryNodeSimulationOutput",
                                               "NodeGroupOutput")]
    chain[1].pair_with_output(chain[3])
    chain[2].inputs["Offset"].default_value = 0, -0.2, 0
    for node, following in zip(chain, chain[1:]):
        tree.links.new(node.outputs["Geometry"], following.inputs["Geometry"])
    owner.modifiers.new("sink", "NODES").node_group = tree


if bpy.app.version >= (4, 1):
    add_zone(kit.shape("plane", white, (6, 0.5, 0), size=1))
scene.render.image_settings.file_format = "OPEN_EXR"
kit.save()
for frame in range(1, 7):
    scene.frame_set(frame)
    if frame in (4, 6):
        scene.render.filepath = str(Path(kit.OUTPUT).with_name(f"cycles-{frame}.exr"))
        bpy.ops.render.render(write_still=True)
