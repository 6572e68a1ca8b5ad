"""3MF, with its materials and production extensions. lib3mf reads the model, and slicers.py what a slicer
keeps beside it."""

from typing import Any, Iterator

import numpy as np

from ...nodes import Mesh, Object, Scene
from ..conversion import BadInput, Conversion
from .package import Package, each_of, matrix_of
from .properties import Properties
from .shapes import read_parts
from .slicers import Project

METRES = 1e-6, 1e-3, 1e-2, 0.0254, 0.3048, 1  # in the order of lib3mf's ModelUnit
Z_TO_Y = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0)])

# A few nested components can stand for any number.
MAX_OBJECTS = 2_000_000


class Build:
    def __init__(self, conversion: Conversion) -> None:
        self._conversion, package = conversion, Package(conversion)
        self._model, self._project = package.model, Project(conversion, package)
        self.properties = Properties(conversion, package)
        self.objects = [Object(matrix=Z_TO_Y * METRES[self._model.GetUnit()])]
        self.meshes: list[Mesh] = []
        self._indices: dict[object, int | None] = {}
        self._counts: dict[int, int] = {}
        items = list(each_of(self._model.GetBuildItems()))
        if sum(self._count(item.GetObjectResource()) for item in items) > MAX_OBJECTS:
            raise BadInput(f"its components stand for over {MAX_OBJECTS:,} objects, which is the limit")
        for item in items:
            resource = item.GetObjectResource()
            self._place(resource, 0, item.GetObjectTransform(), resource.GetModelResourceID())

    def _components(self, resource: Any) -> Iterator[Any]:
        if resource.IsComponentsObject():
            whole = self._model.GetComponentsObjectByID(resource.GetUniqueResourceID())
            yield from map(whole.GetComponent, range(whole.GetComponentCount()))

    def _count(self, resource: Any) -> int:
        if (key := resource.GetUniqueResourceID()) not in self._counts:
            below = (each.GetObjectResource() for each in self._components(resource))
            self._counts[key] = 1 + sum(map(self._count, below))
        return self._counts[key]

    def _place(self, resource: Any, parent: int, transform: Any, item: int) -> None:
        """`item` is the id of the object that the build names, by which a slicer knows its settings."""
        if self._project.is_aid(resource, item):
            return
        index = len(self.objects)
        self.objects.append(Object(name=resource.GetName(), parent=parent, matrix=matrix_of(transform),
                                   mesh=self._mesh(resource, item) if resource.IsMeshObject() else None))
        for component in self._components(resource):
            self._place(component.GetObjectResource(), index, component.GetTransform(), item)

    def _mesh(self, resource: Any, item: int) -> int | None:
        volumes = self._project.volumes(resource.GetModelResourceID(), item)
        if (key := (resource.GetUniqueResourceID(), volumes)) not in self._indices:
            mesh = self._model.GetMeshObjectByID(key[0])
            if mesh.BeamLattice().GetBeamCount():
                self._conversion.warn(f"object {mesh.GetModelResourceID()}: its beam lattice is left out")
            parts = read_parts(mesh, volumes, self._project, self.properties)
            self._indices[key] = len(self.meshes) if parts else None
            self.meshes += [Mesh(name=resource.GetName(), parts=parts)] if parts else []
        return self._indices[key]


def read(conversion: Conversion) -> Scene:
    build = Build(conversion)
    if not build.meshes:
        raise BadInput("its build holds no triangles; a sliced file has only G-code, and no model")
    materials = build.properties.materials
    return Scene(objects=build.objects, meshes=build.meshes, materials=materials.nodes,
                 images=materials.images.nodes)
