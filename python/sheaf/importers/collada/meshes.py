"""Meshes. An instance binds the materials, so one geometry may become several."""

import functools
from typing import Any, NamedTuple, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from ...nodes import Mesh, Part, Target
from ...srgb import srgb_to_linear
from ..conversion import Conversion
from ..polygons import weld
from .controllers import Shape, read_shape
from .document import Array, Document, name_of
from .effects import Effects
from .primitives import Primitive, read_primitives


class Binding(NamedTuple):
    symbol: str
    material: Element | None
    uv_sets: tuple[tuple[str, int], ...] = ()  # the mesh's set for each name that a texture has


class Instance(NamedTuple):
    source: Element  # a geometry or a controller
    bindings: tuple[Binding, ...]


class Placed(NamedTuple):
    """A mesh that has been read."""

    mesh: int
    lower: Array
    upper: Array


def find_twins(primitives: Sequence[Primitive]) -> list[Array]:
    """For each triangle of each, whether another lies on it and faces the other way."""
    corners = np.concatenate([each.position.rows[each.position.indices] for each in primitives])
    points = np.unique(corners, axis=0, return_inverse=True)[1].reshape(-1, 3)
    winding = np.sign(points - np.roll(points, 1, axis=1)).sum(axis=1)
    places = weld(*np.sort(points, axis=1).T)[1]
    has_twin = (np.bincount(places, winding > 0) > 0)[places] & (np.bincount(places, winding < 0) > 0)[places]
    return np.split(has_twin, np.cumsum([len(each.position.indices) // 3 for each in primitives])[:-1])


class Meshes:
    def __init__(self, conversion: Conversion, document: Document) -> None:
        self.nodes: list[Mesh] = []
        self.effects = Effects(conversion, document)
        self.shape = functools.cache(functools.partial(read_shape, document))
        self._primitives = functools.cache(functools.partial(read_primitives, document))
        self._document = document
        self._placed: dict[tuple[Instance, ...], Placed | None] = {}

    def instance(self, element: Element) -> Instance:
        document = self._document
        bindings = (Binding(each.get("symbol", ""), document.find(each.get("target"), "material"),
                            tuple((link.get("semantic", ""), document.integer(link, "input_set", 0))
                                  for link in each.iterfind("bind_vertex_input")))
                    for each in element.iterfind("bind_material/technique_common/instance_material"))
        return Instance(document.follow(element, "url", element.tag.removeprefix("instance_")),
                        tuple(bindings))

    def join(self, instances: tuple[Instance, ...]) -> Placed | None:
        """One mesh of them all, or None where they have no faces."""
        if instances not in self._placed:
            self._placed[instances] = self._read(instances)
        return self._placed[instances]

    def _read(self, instances: tuple[Instance, ...]) -> Placed | None:
        pieces = [(each, primitive) for each in instances
                  for primitive in self._primitives(self.shape(each.source).geometry)]
        if not pieces:
            return None
        # SketchUp gives the back of a face its own material by writing the face twice.
        twins = (find_twins([primitive for _, primitive in pieces]) if "SketchUp" in self._document.tool else
                 [np.zeros(len(primitive.position.indices) // 3, bool) for _, primitive in pieces])
        parts = [self._part(instance, primitive, np.repeat(has_twin == which, 3), which)
                 for (instance, primitive), has_twin in zip(pieces, twins) for which in (False, True)
                 if (has_twin == which).any()]
        geometry = self.shape(instances[0].source).geometry
        self.nodes.append(Mesh(name=name_of(geometry), parts=parts))
        points = np.concatenate([np.asarray(part.positions) for part in parts])
        return Placed(len(self.nodes) - 1, points.min(axis=0), points.max(axis=0))

    def _binding(self, instance: Instance, symbol: str) -> Binding:
        """Some writers bind nothing, and use a material's id as its symbol. MakeHuman binds one material,
        and gives its faces no symbol."""
        fallback = Binding(symbol, self._document.find(symbol, "material"))
        if not symbol and len(instance.bindings) == 1:
            fallback = instance.bindings[0]
        return next((each for each in instance.bindings if each.symbol == symbol), fallback)

    def _part(self, instance: Instance, primitive: Primitive, corners: Array, has_twin: bool) -> Part:
        binding, colours = self._binding(instance, primitive.symbol), primitive.find("COLOR")
        surface = self.effects.surface(binding.material, colours is not None, has_twin)
        wanted = {"normals": primitive.find("NORMAL"), "colours": colours if surface.takes_colours else None}
        for number, name in enumerate(surface.uv_sets):
            wanted[f"uv{number}"] = primitive.find("TEXCOORD", dict(binding.uv_sets).get(name))
        channels = {name: each for name, each in wanted.items() if each}
        points = primitive.position.indices[corners]
        firsts, vertices = weld(points, *(each.indices[corners] for each in channels.values()))
        fields: dict[str, Any] = {}
        for name, each in channels.items():
            values = each.rows[each.indices[corners][firsts]]
            if name == "colours":
                values = np.column_stack([srgb_to_linear(values.clip(0, 1)), np.ones(len(values))])
            fields[name] = values * (1, -1) + (0, 1) if name.startswith("uv") else values
        return Part(material=surface.material, positions=primitive.position.rows[points[firsts]],
                    triangles=vertices.reshape(-1, 3), **fields,
                    **deformation(self.shape(instance.source), points[firsts]))


def deformation(shape: Shape, points: Array) -> dict[str, Any]:
    return dict(influences=shape.skinning.influences(points) if shape.skinning else [],
                targets=[Target(positions=moves[points]) for moves in shape.morphing.moves]
                if shape.morphing else [])
