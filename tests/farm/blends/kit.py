"""What the scripts that make .blend files share. They run inside Blender 3.4 or later, or a Python that
has bpy, and their command line ends in:

    -- OUT.blend [ARGUMENT]...
"""

import sys
from pathlib import Path

import bpy
from mathutils import Vector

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


def save():
    bpy.ops.wm.save_as_mainfile(filepath=OUTPUT)


def render(samples):
    """By Cycles, to an EXR beside the file."""
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.pixel_filter_type = samples, "BOX"
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = OUTPUT.removesuffix(".blend") + ".exr"
    bpy.ops.render.render(write_still=True)
