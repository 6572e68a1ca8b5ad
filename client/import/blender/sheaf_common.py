"""What the parts of the export script share."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy

Json = dict[str, Any]
Colour = tuple[float, ...]

FOLDER = Path(__file__).resolve().parent
NAMES_LISTED = 4


class Losses:
    """What does not carry over: a warning for each kind, with the names of the things that it touches."""

    def __init__(self) -> None:
        self.kinds: dict[str, set[str]] = {}

    def add(self, kind: str, *names: str) -> None:
        self.kinds.setdefault(kind, set()).update(names)

    def lines(self) -> list[str]:
        def listed(names: list[str]) -> str:
            more = f" and {len(names) - NAMES_LISTED} more" if len(names) > NAMES_LISTED else ""
            return ", ".join(f'"{name}"' for name in names[:NAMES_LISTED]) + more

        return [f"{kind}: {listed(sorted(names))}" if names else kind for kind, names in self.kinds.items()]


def is_animated(data: Any) -> bool:
    animation = getattr(data, "animation_data", None)
    return bool(animation and (animation.action or animation.drivers or animation.nla_tracks))


def keyed_curves(data: Any) -> list[Any]:
    """The curves of its action. From Blender 4.4 an action holds a set of them for each of its users."""
    animation = data.animation_data
    if not animation or not animation.action:
        return []
    if bpy.app.version < (4, 4):
        return list(animation.action.fcurves)
    return [curve for layer in animation.action.layers for strip in layer.strips for bag in strip.channelbags
            if bag.slot_handle == animation.action_slot_handle for curve in bag.fcurves]


def file_path(path: str, library: Any = None) -> str:
    """The absolute path that Blender opens for one that is stored in the file, or in that library."""
    return os.path.abspath(str(bpy.path.abspath(path.replace("\\", "/"), library=library)))


def extend(gltf: Json, owner: Json, name: str, fields: Json) -> None:
    """Adds fields to one of the owner's extensions."""
    owner.setdefault("extensions", {}).setdefault(name, {}).update(fields)
    if name not in gltf.setdefault("extensionsUsed", []):
        gltf["extensionsUsed"].append(name)


def upstream(socket: Any) -> Iterator[Any]:
    """Every node that feeds an output socket, its own first, with all that is inside groups."""
    pending, seen = [socket.node], set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        yield node
        pending += [link.from_node for source in node.inputs for link in source.links]
        if node.type == "GROUP" and node.node_tree:
            pending += [inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT"]


def use_plain_cycles(scene: Any, samples: int) -> None:
    scene.render.engine = "CYCLES"
    scene.cycles.device = "CPU"
    scene.cycles.samples = samples
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.pixel_filter_type = "BOX"


@contextlib.contextmanager
def studio(width: int, height: int, samples: int) -> Iterator[Any]:
    """An empty scene with a camera, in which to have Cycles evaluate a node tree."""
    scene = bpy.data.scenes.new("studio")
    use_plain_cycles(scene, samples)
    scene.frame_current = bpy.context.scene.frame_current
    render = scene.render
    render.resolution_x, render.resolution_y, render.resolution_percentage = width, height, 100
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
    render.image_settings.color_mode = "RGB"
    scene.camera = bpy.data.objects.new("studio", bpy.data.cameras.new("studio"))
    scene.collection.objects.link(scene.camera)
    try:
        yield scene
    finally:
        for member in list(scene.objects):
            bpy.data.objects.remove(member)
        bpy.data.scenes.remove(scene)


def render_to(scene: Any, path: Path) -> None:
    """Writes the pixels alone: Blender's stamps of date and time would give the same picture another hash."""
    for name in dir(scene.render):
        if name.startswith("use_stamp"):
            setattr(scene.render, name, False)
    bpy.ops.render.render(scene=scene.name)
    rendered = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    rendered.save_render(str(path), scene=scene)
    plain = bpy.data.images.new("plain", scene.render.resolution_x, scene.render.resolution_y,
                                float_buffer=True)
    plain.pixels.foreach_set(read_pixels(path).ravel())
    plain.save_render(str(path), scene=scene)
    bpy.data.images.remove(plain)


def pixels_of(image: Any) -> Any:
    """Rows of RGBA. Floats are linear, and bytes are as the file has them, over 255."""
    pixels = numpy.empty(len(image.pixels), numpy.float32)
    image.pixels.foreach_get(pixels)
    return pixels.reshape(-1, 4)


def read_pixels(path: Path) -> Any:
    image = bpy.data.images.load(str(path))
    pixels = pixels_of(image)
    bpy.data.images.remove(image)
    return pixels


def mean_colour(scene: Any) -> Colour:
    """Of a studio's picture."""
    render_to(scene, FOLDER / "mean.exr")
    return tuple(float(part) for part in read_pixels(FOLDER / "mean.exr").mean(axis=0, dtype=float)[:3])


def show_as_emission(material: Any, socket: Any) -> None:
    tree = material.node_tree
    emission = tree.nodes.new("ShaderNodeEmission")
    tree.links.new(socket, emission.inputs["Color"])
    tree.links.new(emission.outputs[0], tree.get_output_node("CYCLES").inputs["Surface"])


def same_socket(copy: Any, socket: Any) -> Any:
    """In a copy of a material, an output socket of the original's."""
    outputs = copy.node_tree.nodes[socket.node.name].outputs
    return next(output for output in outputs if output.identifier == socket.identifier)


def mean_of_socket(material: Any, socket: Any) -> Colour:
    """Over a square of one metre that has the whole texture space on it."""
    probe = material.copy()
    show_as_emission(probe, same_socket(probe, socket))
    square = bpy.data.meshes.new("square")
    square.from_pydata([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [], [(0, 1, 2, 3)])
    square.uv_layers.new()
    for node in upstream(socket):  # vertex colours count as white
        if node.type in ("VERTEX_COLOR", "ATTRIBUTE"):
            name = getattr(node, "layer_name", None) or getattr(node, "attribute_name", None) or "Col"
            square.color_attributes.new(name, "FLOAT_COLOR", "POINT").data.foreach_set("color", [1] * 16)
            square.color_attributes.render_color_index = 0
    square.materials.append(probe)
    with studio(32, 32, 2) as scene:
        scene.collection.objects.link(bpy.data.objects.new("square", square))
        scene.camera.location = (0.5, 0.5, 1)
        scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1
        return mean_colour(scene)
