"""Shader graphs written as nested calls, and small scenes that wear them, rendered with no kernel compiled.

    shader(op("emission", color=op("geometry")["normal"], strength=2))
"""

import numpy as np

from support.kernels import run_program
from support.scene_format import nodes

from sheaf.shader_nodes import NODES


class op:
    """An input is another of these, which stands for its first output, or one of its outputs, or a value."""

    def __init__(self, kind, **inputs):
        self.kind, self.inputs = kind, inputs

    def __getitem__(self, output):
        return {"from": self, "output": output}


def shader(surface, **settings):
    """`settings` are the output's other inputs."""
    operations, places = [], {}

    def add(node):
        links = {name: value[next(iter(NODES[value.kind].outputs))] if isinstance(value, op) else value
                 for name, value in node.inputs.items()}
        for value in links.values():
            if isinstance(value, dict) and value["from"] not in places:
                add(value["from"])
        places[node] = len(operations)
        inputs = [given(node, *link) for link in links.items()]
        operations.append(nodes.Operation(kind=node.kind, inputs=inputs))

    def given(node, name, value):
        if isinstance(value, dict):
            return nodes.Input(name=name, source=places[node] - places[value["from"]], output=value["output"])
        field = name if name in ("image", "object") else "text" if isinstance(value, str) else "numbers"
        return nodes.Input(name=name, **{field: np.ravel(value) if field == "numbers" else value})

    add(op("material_output", surface=surface, **settings))
    return nodes.Shader(operations=operations)


def card(material, side=2, z=0, x=0, **fields):
    """A square that faces +Z, with a default UV map."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    uvs = nodes.Attribute(name="uv:", width=2, values=np.ravel(corners + 1) / 2)
    return nodes.Part(positions=np.c_[corners * side / 2 + (x, 0), [z] * 4], triangles=[(0, 1, 2), (0, 2, 3)],
                      material=material, **{**fields, "attributes": [uvs, *fields.get("attributes", ())]})


def scene(surfaces, parts=None, objects=None, view=1, camera_z=5, **fields):
    """Material N wears the Nth surface or Shader. An orthographic camera sees from -`view` to `view`."""
    shaders = [surface if isinstance(surface, nodes.Shader) else shader(surface) for surface in surfaces]
    objects = objects or [nodes.Object(mesh=0)]
    return nodes.Scene(**{
        "shaders": shaders, "materials": [nodes.Material(shader=index) for index in range(len(shaders))],
        "meshes": [nodes.Mesh(parts=parts or [card(0)])],
        "objects": [*objects, nodes.Object(translation=(0, 0, camera_z))],
        "cameras": [nodes.Camera(object=len(objects), orthographic=True, half_height=view)], **fields})


def save(sheaf, made):
    nodes.save(path := sheaf.folder / f"{sheaf.unique('graphs')}.sheaf", made)
    return path


def host_render(sheaf, path, *options, sky=("--env", "0,0,0")):
    """The film's channels, by tests/kernels/render_host.c. `sky=()` shows the scene's own world."""
    told = np.frombuffer(run_program(sheaf, "kernels/render_host", path, *sky, *options).stdout, np.float32)
    width, height, channels = told[:3].astype(int)
    return told[3:].reshape(height, width, channels)
