"""The converters that read the scene, on a far, skewed object under a tilted camera.

Each graph has two rows of four pixels: one emits its value, and one the opposite.
"""

import itertools

import bpy
from mathutils import Euler, Matrix, Vector

import kit

WIDTH = 4
SPACES = ("WORLD", "OBJECT", "CAMERA")


def transform(kind, source, target):
    return lambda nodes: nodes("VectorTransform", {0: (0.3, -1.7, 0.9)}, vector_type=kind,
                               convert_from=source, convert_to=target)


def falloff(output, smooth):
    return lambda nodes: nodes("LightFalloff", {"Strength": 0.7, "Smooth": smooth}).outputs[output]


graphs = {" ".join(choices): transform(*choices)
          for choices in itertools.product(("POINT", "VECTOR", "NORMAL"), SPACES, SPACES)}
graphs |= {f"{output} {smooth}": falloff(output, smooth)
           for output in ("Quadratic", "Linear", "Constant") for smooth in (0, 9)}
height = 2 * len(graphs)

scene = kit.empty_scene(WIDTH, height)
kit.assign(scene.cycles, {"samples": 1, "max_bounces": 0})
kit.shade(scene.world, lambda nodes: nodes("Background", {"Strength": 0}))
camera = kit.overhead_camera(0, 0, height)
camera.matrix_world = view = Matrix.LocRotScale((40, -25, 13), Euler((0.9, 0.3, -2)), None)
camera.data.clip_start = 1e-4
placement = Matrix.LocRotScale((35, -20, 9), Euler((-0.4, 1.1, 0.7)), (2, -0.5, 1.3))

seen = [Vector((x, height / 2 - y, -5)) for y in range(height + 1) for x in (-WIDTH, WIDTH)]
mesh = bpy.data.meshes.new("rows")
mesh.from_pydata([placement.inverted() @ view @ corner for corner in seen], [],
                 [(2 * y, 2 * y + 2, 2 * y + 3, 2 * y + 1) for y in range(height)])
for (name, graph), strength in itertools.product(graphs.items(), (1, -1)):
    mesh.materials.append(kit.material(name, lambda nodes: nodes("Emission", {0: graph(nodes), 1: strength})))
mesh.polygons.foreach_set("material_index", range(height))
rows = bpy.data.objects.new("rows", mesh)
rows.matrix_world = placement
scene.collection.objects.link(rows)

kit.export([scene.frame_current])
kit.finish(names=list(graphs))
