"""For support/cycles.py: two rows of pixels for each graph of a request, by Cycles and as a .sheaf file."""

import json
from pathlib import Path

import bpy
import numpy as np

import kit
from sheaf.blender.export.node_settings import snake

request = json.loads(Path(kit.ARGUMENTS[0]).read_text())


def find(sockets, key):
    if isinstance(key, int):
        return sockets[key]
    return next(iter([socket for socket in sockets if snake(socket.identifier) == snake(key)] or
                     [socket for socket in sockets if socket.name == key and socket.enabled]))


def build(tree, description):
    node = tree.nodes.new("ShaderNode" + description["kind"])
    for name, value in description["properties"].items():
        choices = {item.identifier.upper(): item.identifier
                   for item in getattr(node.bl_rna.properties[name], "enum_items", ())}
        setattr(node, name, choices.get(value, value) if isinstance(value, str) else value)
    exec(description["setup"], {"node": node, "bpy": bpy, "kit": kit})
    for key, value in description["inputs"]:
        if (socket := find(node.inputs, key)).enabled:
            kit.feed(tree, socket, build(tree, value) if isinstance(value, dict) else value)
    return find(node.outputs, description["output"])


def row_of_points(points):
    count = len(next(iter(points.values())))
    mesh = bpy.data.meshes.new("points")
    mesh.from_pydata([(x, y, 0) for x in range(count + 1) for y in (0, 1)], [],
                     [(2 * x, 2 * x + 2, 2 * x + 3, 2 * x + 1) for x in range(count)])
    for name, values in points.items():
        kind, field = ("FLOAT", "value") if np.ndim(values) == 1 else ("FLOAT_VECTOR", "vector")
        mesh.attributes.new(name, kind, "FACE").data.foreach_set(field, np.ravel(values))
    mesh.materials.append(None)
    return mesh


def emitter(name, description, strength):
    """None if the graph's options hide its output."""
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.cycles.emission_sampling = "NONE"
    output = build(material.node_tree, description)
    return output.enabled and kit.shade(material, lambda nodes: nodes("Emission", {0: output, 1: strength}))


scene = kit.empty_scene(4, 4)
kit.shade(scene.world, lambda nodes: nodes("Background", {"Strength": 0}))
row, names = row_of_points(request["points"]), []
for name, description in request["graphs"].items():
    materials = [emitter(name, description, strength) for strength in (1, -1)]
    for half, material in enumerate(materials if all(materials) else ()):
        member = bpy.data.objects.new(name, row)
        member.location.y = -1 - 2 * len(names) - half
        kit.assign(member.material_slots[0], {"link": "OBJECT", "material": material})
        scene.collection.objects.link(member)
    names += [name] if all(materials) else []

width, height = len(row.polygons), 2 * len(names)
assert width >= 4 and height >= 4, "Blender renders no smaller picture: give 4 points and 2 graphs"
kit.assign(scene.render, {"resolution_x": width, "resolution_y": height})
kit.assign(scene.cycles, {"samples": 1, "max_bounces": 0})
kit.overhead_camera(width / 2, -height / 2, max(width, height))
kit.export([scene.frame_current])
kit.finish(names=names)
