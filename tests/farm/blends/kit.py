"""What the scripts that make .blend files share. They run inside Blender 3.4 or later, or a Python that
has bpy, and their command line ends in:

    -- OUT.blend [ARGUMENT]...
"""

import json
import sys
from pathlib import Path

import bpy
from mathutils import Vector

import sheaf
from sheaf.blender.export import export_frames
from sheaf.blender.export.evaluation import evaluate_frames
from sheaf.blender.support.survey import Survey

OUTPUT, *ARGUMENTS = sys.argv[sys.argv.index("--") + 1:]

# The scripts use the names of Blender 3.
RENAMED_NODES, RENAMED_INPUTS = {}, {}
if bpy.app.version >= (4, 0):
    RENAMED_NODES = {"BsdfGlossy": "BsdfAnisotropic"}
    RENAMED_INPUTS = {"Specular": "Specular IOR Level", "Transmission": "Transmission Weight",
                      "Subsurface": "Subsurface Weight", "Emission": "Emission Color"}


def empty_scene(width, height):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    assign(scene.cycles, {"samples": 64, "pixel_filter_type": "BOX", "blur_glossy": 0})
    scene.world = bpy.data.worlds.new("world")
    scene.world.use_nodes = True
    return scene


def assign(target, properties):
    for name, value in properties.items():
        setattr(target, name, value)
    return target


def feed(tree, socket, value):
    if isinstance(value, bpy.types.Node):
        value = value.outputs[0]
    if isinstance(value, bpy.types.NodeSocket):
        tree.links.new(value, socket)
    else:
        socket.default_value = (*value, 1) if socket.type == "RGBA" else value


class Nodes:
    """nodes("BsdfDiffuse", {"Color": RED}) adds a node. An input takes a value, a node or a socket."""

    def __init__(self, tree):
        self.tree = tree

    def __call__(self, kind, inputs=None, **properties):
        node = assign(self.tree.nodes.new("ShaderNode" + RENAMED_NODES.get(kind, kind)), properties)
        for name, value in (inputs or {}).items():
            feed(self.tree, node.inputs[RENAMED_INPUTS.get(name, name)], value)
        return node


def add_socket(tree, side, kind):
    """To a node group's "INPUT" or "OUTPUT" side, named after its kind."""
    if bpy.app.version >= (4, 0):
        tree.interface.new_socket(kind, in_out=side, socket_type="NodeSocket" + kind)
    else:
        (tree.inputs if side == "INPUT" else tree.outputs).new("NodeSocket" + kind, kind)


def saved_image(name, shade):
    """A grey PNG beside the file."""
    made = bpy.data.images.new(name, 4, 2)
    made.pixels = (shade, shade, shade, 1) * 8
    made.filepath_raw, made.file_format = str(Path(OUTPUT).with_name(name)), "PNG"
    made.save()
    return made


def shade(owner, build):
    """Gives a material or a world the surface that build(nodes) makes."""
    owner.use_nodes = True
    tree = owner.node_tree
    feed(tree, tree.get_output_node("CYCLES").inputs["Surface"], build(Nodes(tree)))
    return owner


def material(name, build):
    return shade(bpy.data.materials.new(name), build)


def simple(name, kind, **inputs):
    return material(name, lambda nodes: nodes(kind, {key.replace("_", " "): value for key,
                                                     value in inputs.items()}))


def shape(kind, surface, location, scale=(1, 1, 1), **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=location, **options)
    member = bpy.context.object
    member.scale = scale
    if surface:
        member.data.materials.append(surface)
    return member


def place(data, name, location, target):
    member = bpy.data.objects.new(name, data)
    member.location = location
    member.rotation_euler = (Vector(target) - Vector(location)).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(member)
    return member


def light(kind, location, target, **properties):
    return place(assign(bpy.data.lights.new(kind, kind), properties), kind.lower(), location, target)


def camera(name, location, target, **properties):
    """It becomes the active one."""
    member = place(assign(bpy.data.cameras.new("lens"), properties), name, location, target)
    bpy.context.scene.camera = member
    return member


def overhead_camera(x, y, side):
    """It looks down without perspective, and the longer side of its picture has that length."""
    member = camera("overhead", (x, y, 5), (x, y, 0), type="ORTHO", ortho_scale=side)
    member.rotation_euler = (0, 0, 0)
    return member


def chart(names, percentage=100):
    """An empty scene that shows a row of squares 2 wide and 4 apart, at 8 by 8 pixels each."""
    scene = empty_scene(1600 * len(names) // percentage, 800 // percentage)
    scene.render.resolution_percentage = percentage
    overhead_camera(2 * len(names) - 1, 0, 4 * len(names))
    return scene


def compositor():
    """The scene's tree, its Render Layers node and its output node, with no links."""
    bpy.context.scene.render.compositor_device = "CPU"
    scene = bpy.context.scene
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        scene.node_tree.links.clear()
        return scene.node_tree, scene.node_tree.nodes["Render Layers"], scene.node_tree.nodes["Composite"]
    tree = scene.compositing_node_group = bpy.data.node_groups.new("grade", "CompositorNodeTree")
    add_socket(tree, "OUTPUT", "Color")
    return tree, tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new("NodeGroupOutput")


def save():
    bpy.ops.wm.save_as_mainfile(filepath=OUTPUT)


def export(frames):
    """To a .sheaf file beside the .blend."""
    with sheaf.SceneFile(Path(OUTPUT).with_suffix(".sheaf")) as file:
        export_frames(bpy.context.scene, bpy.context.view_layer, frames, file.add)


def survey(frames):
    """Each finding as its engine and its text, and the rows of the list that the scene relies on."""
    done = Survey(bpy.context.scene, [bpy.context.view_layer])
    evaluate_frames(bpy.context.scene, bpy.context.view_layer, frames, done.visit)
    return {"findings": [f"{finding.needs}: {finding.text}" for finding in done.report.findings()],
            "rows": sorted(map(str, done.checker.rows_used))}


def finish(frame=None, **notes):
    """Saves the file. Beside it go Cycles' render of a frame, and the survey's and the script's notes."""
    scene = bpy.context.scene
    save()
    frame = scene.frame_current if frame is None else frame
    Path(OUTPUT).with_suffix(".json").write_text(json.dumps({**notes, **survey([frame])}))
    scene.frame_set(frame)
    assign(scene.render.image_settings, {"file_format": "OPEN_EXR", "color_mode": "RGBA",
                                         "color_depth": "32"})
    scene.render.filepath = str(Path(OUTPUT).with_suffix(".exr"))
    bpy.ops.render.render(write_still=True)
