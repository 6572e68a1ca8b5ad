"""The scene's lists of materials and shaders, and of what their graphs name. Indices hold in every frame."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

import sheaf

from ..errors import BadScene
from .changes import identity
from .evaluation import Frame
from .graphs import Graph, Link, material_graph
from .images import Images
from .mesh_data import MAX_NUMBER
from .node_settings import ImageUse, fresh_settings


def export_shader(name: str, graph: Graph, refer: Callable[[str, Any], sheaf.Input | None]) -> sheaf.Shader:
    """`refer` gives the input for an image or an object, or None to leave it out."""
    def export_input(name: str, value: Any, step: int) -> sheaf.Input | None:
        if isinstance(value, Link):
            return sheaf.Input(name=name, source=step - value.step, output=value.output)
        if isinstance(value, str):
            return sheaf.Input(name=name, text=value) if value else None
        if isinstance(value, tuple) and not isinstance(value, ImageUse):
            return sheaf.Input(name=name, numbers=tuple(np.nan_to_num(value).clip(-MAX_NUMBER, MAX_NUMBER)))
        return refer(name, value)

    operations = []
    for number, step in enumerate(graph.steps):
        inputs = (export_input(socket, value, number) for socket, value in step.inputs.items())
        operations.append(sheaf.Operation(name=step.name, kind=step.kind, inputs=tuple(filter(None, inputs))))
    return sheaf.Shader(name=name, operations=tuple(operations))


@dataclass
class Worn:
    """A material that is in the list."""

    index: int
    original: Any
    attributes: frozenset[str]
    shows_sequence: bool


class Materials:
    def __init__(self, allow_missing: bool) -> None:
        self.images = Images(allow_missing)
        self.anchors: list[Any] = []  # the objects that graphs name, which open the scene's list of objects
        self._materials: dict[Hashable, tuple[int, sheaf.Material]] = {}
        self._shaders: dict[Hashable, tuple[int, sheaf.Shader]] = {}
        self._worn: dict[int, Worn] = {}
        fresh_settings()

    def material_nodes(self) -> tuple[sheaf.Material, ...]:
        return tuple(node for _, node in self._materials.values())

    def shader_nodes(self) -> tuple[sheaf.Shader, ...]:
        return tuple(node for _, node in self._shaders.values())

    def attributes(self) -> set[str]:
        """The names of all that any material reads."""
        return {name for worn in self._worn.values() for name in worn.attributes}

    def put_material(self, key: Hashable, node: sheaf.Material) -> int:
        """Adds it, or replaces the one that has the key. Gives its index."""
        index = self._materials.get(key, (len(self._materials),))[0]
        self._materials[key] = index, node
        return index

    def put_shader(self, key: Hashable, name: str, graph: Graph, frame: Frame) -> int:
        shader = export_shader(name, graph, functools.partial(self._reference, frame=frame))
        index = self._shaders.get(key, (len(self._shaders),))[0]
        self._shaders[key] = index, shader
        return index

    def wear(self, material: Any, frame: Frame) -> Worn:
        """Takes an evaluated material, or None for an empty slot."""
        key = identity(material) if material else 0
        return self._worn.get(key) or self._export(key, material, frame)

    def refresh(self, frame: Frame) -> bool:
        """Brings animated materials to this frame. Tells whether any now reads other attributes."""
        reads_others = False
        for key, worn in list(self._worn.items()):
            if key in frame.changes.updated or worn.shows_sequence:
                now = self._export(key, worn.original.evaluated_get(frame.depsgraph), frame)
                reads_others |= now.attributes != worn.attributes
        return reads_others

    def _export(self, key: int, material: Any, frame: Frame) -> Worn:
        name = material.name if material else "(no material)"
        try:
            graph = material_graph(material)
            shader = self.put_shader(key, name, graph, frame)
        except BadScene as error:
            raise BadScene(f'material "{name}": {error}') from error
        self._worn[key] = Worn(self.put_material(key, sheaf.Material(name=name, shader=shader)),
                               material and material.original, graph.attributes(),
                               any(use.image.source == "SEQUENCE" for use in graph.images()))
        return self._worn[key]

    def _reference(self, name: str, value: Any, frame: Frame) -> sheaf.Input | None:
        if isinstance(value, ImageUse):
            index = self.images.index_of(value, frame.number)
            return None if index is None else sheaf.Input(name=name, image=index)
        if value.original not in self.anchors:
            self.anchors.append(value.original)
        return sheaf.Input(name=name, object=self.anchors.index(value.original))
