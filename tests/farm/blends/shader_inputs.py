"""A grid of bent, turned and stretched sheets that each emit one output of a node, and Cycles' render."""

import itertools
from pathlib import Path

import bpy
import numpy as np

import kit

COLUMNS, CELL_PIXELS, HEIGHT = 16, 12, 60
LIFT = 100  # It is added to every value, since a film holds no negative light.
RANDOM = np.random.default_rng(1)
CASES = {}


def case(kind, output, inputs=None, back=False, label="", **properties):
    """An input may be a function of the tree's `nodes`."""
    def build(nodes):
        given = {name: value(nodes) if callable(value) else value for name, value in (inputs or {}).items()}
        return nodes(kind, given, **properties).outputs[output]

    numbers = [f"{name} {value}" for name, value in (inputs or {}).items() if not callable(value)]
    words = [kind, output, *numbers, *(getattr(value, "name", value) for value in properties.values())]
    CASES[" ".join(map(str, [*words, label, "from behind" * back])).strip()] = build, back


def coordinate(name):
    return lambda nodes: nodes("TexCoord").outputs[name]


def picture(name, suffix="png", space="sRGB", alpha_mode="STRAIGHT", opaque=False, **kind):
    made = bpy.data.images.new(name, 5, 3, alpha=True, **kind)
    texels = RANDOM.random((15, 4))
    texels[:, 3] = 1 if opaque else 0.4 + 0.6 * texels[:, 3]
    made.pixels = texels.ravel()
    made.filepath_raw = str(Path(kit.OUTPUT).with_name(f"{name}.{suffix}"))
    made.file_format = {"png": "PNG", "exr": "OPEN_EXR"}[suffix]
    made.save()
    path = made.filepath_raw
    bpy.data.images.remove(made)
    loaded = bpy.data.images.load(path)
    loaded.colorspace_settings.name, loaded.alpha_mode = space, alpha_mode
    return loaded


def colour_beside_alpha(image):
    """Cycles takes alpha out of the colour only where both are used."""
    def build(nodes):
        texture = nodes("TexImage", image=image)
        return nodes("AddShader", {0: nodes("Emission", {0: texture}),
                                   1: nodes("Emission", {0: (0, 0, 1), 1: texture.outputs["Alpha"]})})

    CASES[f"TexImage Color and Alpha {image.name}"] = build, False


def add_geometry():
    for back in False, True:
        for output in "Normal", "True Normal", "Tangent", "Backfacing":
            case("NewGeometry", output, back=back)
        case("TexCoord", "Normal", back=back)
        case("Fresnel", 0, {"IOR": 1.3}, back)
        for blend, output in itertools.product((0.2, 0.8), ("Fresnel", "Facing")):
            case("LayerWeight", output, {"Blend": blend}, back)
    for output in "Position", "Incoming", "Parametric":
        case("NewGeometry", output)
    for output in "Generated", "UV", "Object", "Camera", "Window", "Reflection":
        case("TexCoord", output)
    for output in range(3):
        case("CameraData", output)
    for output in "Is Camera Ray", "Is Singular Ray", "Ray Length", "Ray Depth":
        case("LightPath", output)
    case("ObjectInfo", "Location")
    case("Wireframe", 0, {"Size": 0.2})
    case("Wireframe", 0, {"Size": 1}, use_pixel_size=True)
    for output in "Color", "Alpha":
        case("Attribute", output, attribute_name="missing")
        case("VertexColor", output, layer_name="missing")
    case("Attribute", "Fac", attribute_name="UVMap")


def add_normals(heights):
    for axis in "XYZ":
        case("Tangent", 0, axis=axis)
    case("Tangent", 0, direction_type="UV_MAP")
    for space in "TANGENT", "OBJECT", "WORLD", "BLENDER_OBJECT", "BLENDER_WORLD":
        for strength, back in (1, False), (0.6, True), (2, False):
            case("NormalMap", 0, {"Strength": strength, "Color": (0.7, 0.3, 0.9)}, back, space=space)
    if bpy.app.version >= (5, 2):
        case("NormalMap", 0, {"Color": (0.7, 0.3, 0.9)}, convention="DIRECTX")

    def height(nodes):
        return nodes("TexImage", image=heights, interpolation="Cubic")

    for invert, back in (False, False), (True, False), (False, True):
        case("Bump", 0, {"Height": height, "Distance": 0.3, "Strength": 0.8}, back, invert=invert)
    case("Bump", 0, {"Height": height, "Distance": 0.3, "Filter Width": 1})
    for name, back in itertools.product(("Object", "Generated", "Normal"), (False, True)):
        case("Bump", 0, {"Height": coordinate(name), "Distance": 0.5, "Filter Width": 1}, back, name)
    case("Bump", 0, {"Height": coordinate("UV"), "Distance": 1, "Filter Width": 1,
                     "Normal": lambda nodes: nodes("Bump", {"Height": height(nodes), "Distance": 0.2})},
         label="of a bump")
    for space in "OBJECT", "WORLD":
        case("Displacement", 0, {"Height": height, "Scale": 2}, space=space)
    for space in "TANGENT", "OBJECT", "WORLD":
        case("VectorDisplacement", 0, {"Vector": (0.7, 0.3, 0.9), "Midlevel": 0.1, "Scale": 2}, space=space)

    def displaced(nodes):
        kit.feed(nodes.tree, nodes.tree.get_output_node("CYCLES").inputs["Displacement"],
                 nodes("Displacement", {"Height": height(nodes), "Scale": 0.3}))
        return nodes("NewGeometry").outputs["Normal"]

    CASES["the normal under a displacement"] = displaced, False


def add_images(plain):
    for interpolation in "Linear", "Closest", "Cubic", "Smart":
        for extension in "REPEAT", "EXTEND", "CLIP", "MIRROR":
            case("TexImage", 0, {"Vector": coordinate("Object")}, image=plain, interpolation=interpolation,
                 extension=extension)
    for projection in "SPHERE", "TUBE":
        case("TexImage", 0, {"Vector": coordinate("Generated")}, image=plain, projection=projection)
    for blend, back in itertools.product((0, 0.3, 1), (False, True)):
        case("TexImage", 0, {"Vector": coordinate("Generated")}, back, image=plain, projection="BOX",
             projection_blend=blend)
    case("TexImage", 0, label="with no image")
    images = [picture("data", space="Non-Color"), picture("linear", space="Linear Rec.709"),
              picture("deep", float_buffer=True)]
    for mode in "STRAIGHT", "PREMUL", "CHANNEL_PACKED", "NONE":
        images += [picture(mode, alpha_mode=mode),
                   picture(mode, "exr", "Linear Rec.709", mode, float_buffer=True)]
    for image in images:
        case("TexImage", "Color", image=image)
        colour_beside_alpha(image)


def emitter(build):
    def surface(nodes):
        value = build(nodes)
        value = value if isinstance(value, bpy.types.Node) else nodes("Emission", {0: value})
        return nodes("AddShader", {0: value, 1: nodes("Emission", {1: LIFT})})

    return surface


def sheet(material, place, back):
    """A dome, whose normals turn far enough for each side of a box to show."""
    member = kit.shape("grid", material, place, (1.6, -1.3 if back else 1.3, 1.4), x_subdivisions=4,
                       y_subdivisions=4)
    for vertex in member.data.vertices:
        vertex.co.z = (0.6 - 0.55 * vertex.co.length_squared) * (-1 if back else 1)
    member.data.shade_smooth()
    member.rotation_euler = (0.2 + np.pi * back, -0.1, 0.15)


scene = kit.empty_scene(4, 4)
kit.shade(scene.world, lambda nodes: nodes("Background", {"Strength": 0}))
add_geometry()
add_normals(picture("heights", space="Non-Color", opaque=True))
add_images(picture("plain", opaque=True))
for number, (name, (build, back)) in enumerate(CASES.items()):
    material = kit.material(name, emitter(build))
    material.cycles.emission_sampling = "NONE"
    sheet(material, (4 * (number % COLUMNS) + 2, -4 * (number // COLUMNS) - 2, 0), back)

rows = -(-len(CASES) // COLUMNS)
kit.assign(scene.render, {"resolution_x": COLUMNS * CELL_PIXELS, "resolution_y": rows * CELL_PIXELS})
kit.assign(scene.cycles, {"samples": 16, "max_bounces": 0, "pixel_filter_type": "GAUSSIAN",
                          "filter_width": 0.01})
eye = kit.camera("eye", (2 * COLUMNS, -2 * rows, HEIGHT), (0, 0, 0), lens=36 * HEIGHT / (4 * COLUMNS),
                 clip_start=2)
eye.rotation_euler = (0, 0, 0)
kit.export([scene.frame_current])
kit.finish(names=list(CASES), columns=COLUMNS, lift=LIFT)
