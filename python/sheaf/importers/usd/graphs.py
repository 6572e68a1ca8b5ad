"""Shader graphs, for dome lights and for the preview surfaces that the standard surface cannot hold."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

import sheaf

from ..conversion import ImageFile
from ..images import Images
from .networks import COLOURS, Lookup, Reader, Source, Surface

EXTENSIONS = {"repeat": "repeat", "clamp": "extend", "mirror": "mirror", "black": "clip"}
SOCKETS = {"diffuseColor": "base_color", "emissiveColor": "emission_color", "metallic": "metallic",
           "roughness": "roughness", "clearcoat": "coat_weight", "clearcoatRoughness": "coat_roughness",
           "ior": "ior", "opacity": "alpha"}


class Link(NamedTuple):
    operation: int
    output: str


class Graph:
    def __init__(self) -> None:
        self.operations: list[sheaf.Operation] = []

    def add(self, kind: str, output: str = "", **inputs: Any) -> Link:
        """An input is a Link, a text, an image's index or numbers."""
        given = [self._input(name, value) for name, value in inputs.items()]
        self.operations.append(sheaf.Operation(kind=kind, inputs=given))
        return Link(len(self.operations) - 1, output)

    def transform(self, vector: Link, rows: Any) -> Link:
        """By up to three rows of a matrix."""
        return self.add("combine_xyz", "vector", **{
            axis: self.add("vector_math", "value", operation="dot_product", vector=vector, vector_001=row)
            for axis, row in zip("xyz", rows)})

    def scale(self, vector: Any, factor: Sequence[float], bias: Sequence[float] = (0, 0, 0)) -> Link:
        return self.add("vector_math", "vector", operation="multiply_add", vector=vector, vector_001=factor,
                        vector_002=bias)

    def _input(self, name: str, value: Any) -> sheaf.Input:
        if isinstance(value, Link):
            return sheaf.Input(name=name, source=len(self.operations) - value.operation, output=value.output)
        if isinstance(value, str):
            return sheaf.Input(name=name, text=value)
        if name == "image":
            return sheaf.Input(name=name, image=value)
        return sheaf.Input(name=name, numbers=np.ravel(value))


class GraphImages:
    """A graph's images say how they are read, which a standard surface leaves to its inputs."""

    def __init__(self, images: Images) -> None:
        self._images = images
        self._indices: dict[object, int] = {}

    def add(self, tiles: Mapping[int, ImageFile], colour_space: str = "") -> int:
        if (key := (colour_space, *tiles.items())) not in self._indices:
            nodes, first = self._images.nodes, next(iter(tiles.values()))
            if 0 in tiles:
                index = self._images.add(first)
                image = nodes[index]
            else:
                index = len(nodes)
                image = sheaf.Image(name=first.name, tiles=[
                    sheaf.Tile(number=number, file=self._images.for_workers(file))
                    for number, file in tiles.items()])
            if index in self._indices.values():
                index = len(nodes)
            image = dataclasses.replace(image, colour_space=colour_space, channel_packed=True)
            nodes[index:index + 1] = [image]
            self._indices[key] = index
        return self._indices[key]


def is_glass(surface: Surface, is_from_blender: bool) -> bool:
    """Blender writes a transmission as a constant opacity, and reads it so. To others it is coverage."""
    opacity = surface["opacity"]
    return (is_from_blender and surface["opacityThreshold"] == (0,)
            and not isinstance(opacity, (Lookup, Reader)) and opacity[0] < 1)


def add_lookup(graph: Graph, socket: str, lookup: Lookup, images: GraphImages) -> Link:
    is_colour = lookup.colour_space == "auto" and socket in COLOURS
    colour_space = "" if is_colour else "sRGB" if lookup.colour_space == "sRGB" else "Non-Color"
    a, b, c, d, e, f = lookup.transform
    uv = graph.transform(graph.add("uv_map", "uv", uv_map=lookup.uv_name), [(a, b, 0), (d, e, 0)])
    texel = graph.add("image_texture", "color", image=images.add(dict(lookup.tiles), colour_space),
                      extension=EXTENSIONS[lookup.wrap[0]], vector=graph.scale(uv, (1, 1, 1), (c, f, 0)))
    if lookup.output == "rgb":
        return graph.scale(texel, lookup.scale[:3], lookup.bias[:3])
    channel = "rgba".index(lookup.output)
    value = (texel._replace(output="alpha") if lookup.output == "a"
             else graph.add("separate_xyz", "xyz"[channel], vector=texel))
    return graph.add("math", "value", operation="multiply_add", value=value, value_001=lookup.scale[channel],
                     value_002=lookup.bias[channel])


def surface_graph(name: str, surface: Surface, images: GraphImages, is_from_blender: bool) -> sheaf.Shader:
    graph = Graph()

    def feed(socket: str) -> Source | Link:
        source = surface[socket]
        if isinstance(source, Reader):
            return graph.add("attribute", "vector" if len(source.fallback) == 3 else "fac",
                             attribute_name=source.name)
        return add_lookup(graph, socket, source, images) if isinstance(source, Lookup) else source

    inputs = {SOCKETS[socket]: feed(socket) for socket in SOCKETS}
    if surface["useSpecularWorkflow"] != (0,):
        tint = graph.scale(feed("specularColor"), (1 / 0.04,) * 3)
        inputs.update(metallic=(0,), ior=(1.5,), specular_tint=tint)
    if isinstance(normal := surface["normal"], Lookup):
        inputs["normal"] = graph.add("normal_map", "normal", uv_map=normal.uv_name,
                                     color=graph.scale(feed("normal"), (0.5,) * 3, (0.5,) * 3))
    if surface["opacityThreshold"] != (0,):
        is_cut = graph.add("math", "value", operation="less_than", value=inputs["alpha"],
                           value_001=feed("opacityThreshold"))
        inputs["alpha"] = graph.add("math", "value", operation="subtract", value=1, value_001=is_cut)
    elif is_glass(surface, is_from_blender):
        inputs["transmission_weight"] = graph.add("math", "value", operation="subtract", value=1,
                                                  value_001=inputs.pop("alpha"))
    graph.add("material_output", surface=graph.add("principled_bsdf", "bsdf", emission_strength=1, **inputs))
    return sheaf.Shader(name=name, operations=graph.operations)
