"""Changes to Blender's properties that hold at every frame, though the file animates them."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import bpy


def curves_of(struct: Any, name: str) -> list[Any]:
    """The drivers and keyed curves that move a property."""
    animation = getattr(struct.id_data, "animation_data", None)
    if not animation:
        return []
    curves = list(animation.drivers)
    for player in animation, *(strip for track in animation.nla_tracks for strip in track.strips):
        if player.action and bpy.app.version < (4, 4):
            curves += player.action.fcurves
        elif player.action:
            curves += [curve for layer in player.action.layers for strip in layer.strips
                       for bag in strip.channelbags if bag.slot_handle == player.action_slot_handle
                       for curve in bag.fcurves]
    return [curve for curve in curves
            if curve.data_path.endswith(name) and curve.data_path == struct.path_from_id(name)]


def assign(struct: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        # Any assignment, even of the same value, has Blender evaluate the owner again.
        if getattr(struct, name) != value:
            setattr(struct, name, value)


def override(struct: Any, **values: Any) -> None:
    for name in values:
        for curve in curves_of(struct, name):
            curve.mute = True
    assign(struct, values)


@contextlib.contextmanager
def temporarily(struct: Any, **values: Any) -> Iterator[None]:
    """Each property may limit the next, so they go back in the same order."""
    before = {name: getattr(struct, name) for name in values}
    try:
        assign(struct, values)
        yield
    finally:
        assign(struct, before)


def scale(structs: Iterable[Any], name: str, factor: float) -> None:
    curves = set()  # Several owners may share an action.
    for struct in structs:
        setattr(struct, name, getattr(struct, name) * factor)
        curves.update(curves_of(struct, name))
    for curve in curves:
        envelope = curve.modifiers.new("ENVELOPE")  # It maps -1 and 1 to its point's two values.
        point = envelope.control_points.add(0)
        point.min, point.max = -factor, factor
