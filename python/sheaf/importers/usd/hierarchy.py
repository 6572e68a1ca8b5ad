"""The walk over a stage, which finds where each prim stands and whether it shows.

Transforms that keep still are multiplied out, so only those that move cost an object.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Usd, UsdGeom

import sheaf

from ..conversion import BadInput
from .primvars import Array, are_indices, array_of, read_primvar
from .timeline import Rig, matrices_of, varies

MAX_INSTANCES = 16_000_000  # the format's limit
IDENTITY = np.eye(4)
CHILDREN = Usd.TraverseInstanceProxies(Usd.PrimIsActive)


class Copies(NamedTuple):
    """What point instancers make of a prim."""

    matrices: Array
    primvars: dict[str, Array]  # a row for each copy


@dataclass(frozen=True, eq=False)
class Place:
    """A prim's transform is that of its parent object, times each of its copies, times its matrix."""

    parent: int | None
    matrix: Array = field(default_factory=lambda: IDENTITY)
    copies: Callable[[float], Copies] | None = None
    copies_vary: bool = False
    instancers: tuple[Any, ...] = ()
    is_invisible: bool = False
    switches: tuple[Any, ...] = ()  # its own and its ancestors' visibilities that vary
    purpose: str = "default"
    moves: bool = False  # Its parent does.

    @property
    def is_rendered(self) -> bool:
        return not self.is_invisible and self.purpose in ("default", "render")

    def shows(self, time: float) -> bool:
        return all(switch.Get(time) != "invisible" for switch in self.switches)

    def copies_at(self, time: float) -> Copies:
        copies = self.copies(time) if self.copies else Copies(IDENTITY[None], {})
        return copies._replace(matrices=copies.matrices @ self.matrix)


def walk(stage: Any, rig: Rig, to_sheaf: Array) -> Iterator[tuple[Any, Place]]:
    """Every prim that is defined, once for each native instance and each prototype that it is part of."""
    check_size(stage)
    top = Place(rig.objects.add(sheaf.Object(matrix=to_sheaf[:3])))
    pending = [(stage.GetPseudoRoot(), top)]
    while pending:
        prim, place = pending.pop()
        if prim.IsA(UsdGeom.Imageable):
            place = with_visibility(UsdGeom.Imageable(prim), place, rig)
        if prim.IsA(UsdGeom.Xformable):
            place = with_transform(UsdGeom.Xformable(prim), place, top, rig)
        yield prim, place
        if prim.IsA(UsdGeom.PointInstancer):
            pending += reversed(list(prototypes(UsdGeom.PointInstancer(prim), place)))
        else:
            pending += ((child, place) for child in reversed(prim.GetFilteredChildren(CHILDREN))
                        if child.GetSpecifier() == Sdf.SpecifierDef)


def check_size(stage: Any) -> None:
    """Instances of instances let a short file stand for more prims than could ever be walked."""
    @functools.cache
    def count_below(root: Any) -> int:
        return sum(count_below(prim.GetPrototype()) if prim.IsInstance() else 1
                   for prim in Usd.PrimRange(root))

    if count_below(stage.GetPseudoRoot()) > MAX_INSTANCES:
        raise BadInput(f"its instances come to more than the limit of {MAX_INSTANCES} prims")


def with_visibility(imageable: Any, place: Place, rig: Rig) -> Place:
    visibility, purpose = imageable.GetVisibilityAttr(), imageable.GetPurposeAttr()
    if purpose.HasAuthoredValue():
        place = replace(place, purpose=purpose.Get())
    if varies([visibility]):
        return replace(place, parent=rig.add_switch(place.parent, visibility),
                       switches=(*place.switches, visibility))
    return replace(place, is_invisible=True) if visibility.Get(rig.timeline.start) == "invisible" else place


def with_transform(xformable: Any, place: Place, top: Place, rig: Rig) -> Place:
    if xformable.GetResetXformStack() and not place.copies:
        place = replace(place, matrix=IDENTITY,
                        parent=functools.reduce(rig.add_switch, place.switches, top.parent))
    if not (operations := xformable.GetOrderedXformOps()):
        return place

    def local(time: float) -> Array:
        return matrices_of(xformable.GetLocalTransformation(operations, time))

    if not varies(operation.GetAttr() for operation in operations):
        return replace(place, matrix=place.matrix @ local(rig.timeline.start))
    if place.copies:
        return replace(place, matrix=IDENTITY, copies_vary=True,
                       copies=lambda time: replace(place, matrix=place.matrix @ local(time)).copies_at(time))
    has_spline = any(operation.GetAttr().HasSpline() for operation in operations)
    keys = rig.timeline.keys(() if has_spline else xformable.GetTimeSamples())
    moving = rig.add_moving(str(xformable.GetPath()), anchor(place, rig), keys,
                            np.array([local(time) for time in keys]), local)
    return replace(place, parent=moving, matrix=IDENTITY, moves=True)


def anchor(place: Place, rig: Rig) -> int | None:
    """An object that stands at the place."""
    if place.matrix is IDENTITY:
        return place.parent
    return rig.objects.add(sheaf.Object(parent=place.parent, matrix=place.matrix[:3]))


def instance_primvars(instancer: Any) -> list[Any]:
    return [primvar for primvar in UsdGeom.PrimvarsAPI(instancer).GetPrimvarsWithAuthoredValues()
            if primvar.GetInterpolation() != "constant"
            and str(primvar.GetTypeName().scalarType) not in ("string", "token", "asset")]


def prototypes(instancer: Any, place: Place) -> Iterator[tuple[Any, Place]]:
    prim, paths = instancer.GetPrim(), instancer.GetPrototypesRel().GetForwardedTargets()
    if prim in place.instancers:
        raise BadInput(f"{prim.GetPath()}: it is among its own prototypes")
    table = functools.lru_cache(1)(functools.partial(read_instancer, instancer, len(paths)))
    is_varying = varies(attribute for attribute in prim.GetAttributes()
                        if attribute.GetNamespace() != "xformOp" and attribute.GetName() != "extent")

    def copies_of(index: int, time: float) -> Copies:
        indices, inner = table(time)
        outer, chosen = place.copies_at(time), np.flatnonzero(indices == index)
        if len(outer.matrices) * len(chosen) > MAX_INSTANCES:
            raise BadInput(f"{prim.GetPath()}: it makes more than the limit of {MAX_INSTANCES} instances")
        return Copies((outer.matrices[:, None] @ inner.matrices[chosen]).reshape(-1, 4, 4), {
            **{name: np.repeat(rows, len(chosen), axis=0) for name, rows in outer.primvars.items()},
            **{name: np.tile(rows[chosen], (len(outer.matrices), 1))
               for name, rows in inner.primvars.items()}})

    for index, path in enumerate(paths):
        if (prototype := prim.GetStage().GetPrimAtPath(path)) and prototype.IsActive():
            yield prototype, replace(place, matrix=IDENTITY, copies=functools.partial(copies_of, index),
                                     copies_vary=place.copies_vary or is_varying,
                                     instancers=(*place.instancers, prim))


def read_instancer(instancer: Any, prototype_count: int, time: float) -> tuple[Array, Copies]:
    """Each instance's prototype, which is -1 for one that is masked, and all the instances."""
    indices = array_of(instancer.GetProtoIndicesAttr(), time, np.int64)
    if not are_indices(indices, prototype_count):
        raise BadInput(f"{instancer.GetPath()}: protoIndices: an index is out of range: "
                       f"there are {prototype_count} prototypes")
    matrices = instancer.ComputeInstanceTransformsAtTime(time, time, instancer.ExcludeProtoXform,
                                                         instancer.IgnoreMask)
    if len(matrices) != len(indices):
        raise BadInput(f"{instancer.GetPath()}: its positions, orientations and scales do not number "
                       f"{len(indices)}, as its protoIndices do")
    if mask := instancer.ComputeMaskAtTime(time):
        indices = np.where(mask, indices, -1)
    primvars = {primvar.GetPrimvarName(): values.flattened() for primvar in instance_primvars(instancer)
                if (values := read_primvar(primvar, time))
                and not values.misfit({values.interpolation: len(indices)})}
    return indices, Copies(matrices_of(np.array(matrices).reshape(-1, 4, 4)), primvars)
