"""Which rays see an object, and what else of its own settings bears on how it is shaded."""

from typing import Any

import bpy

from .evaluation import Frame
from .mesh_data import MAX_NUMBER
from .placements import Placement

# In the order of the bits of sheaf.Object.hidden_from.
RAY_SWITCHES = ("visible_camera", "visible_diffuse", "visible_glossy", "visible_transmission",
                "visible_volume_scatter", "visible_shadow")
HIDDEN_FROM_CAMERA = 1


def is_holdout(placement: Placement, frame: Frame) -> bool:
    """An instance goes by the object that makes it."""
    owner = placement.owners[-1]
    return bool(owner.is_holdout or owner.original.holdout_get(view_layer=frame.depsgraph.view_layer))


def hidden_from(placement: Placement, frame: Frame) -> int:
    """An instance hides from what it does itself, and from what the object that makes it does."""
    owners = placement.owners
    bits = sum(1 << bit for bit, name in enumerate(RAY_SWITCHES)
               if not all(getattr(owner, name) for owner in owners))
    is_indirect = owners[-1].original.indirect_only_get(view_layer=frame.depsgraph.view_layer)
    return bits | HIDDEN_FROM_CAMERA if is_indirect and not is_holdout(placement, frame) else bits


def is_catcher(placement: Placement) -> bool:
    return any(owner.is_shadow_catcher for owner in placement.owners)


def terminator_offsets(member: Any) -> tuple[float, float]:
    """Of the geometry and of the shading. Blender 4.5 moved them from Cycles' settings to the object."""
    if bpy.app.version >= (4, 5):
        return member.shadow_terminator_geometry_offset, member.shadow_terminator_shading_offset
    return member.cycles.shadow_terminator_geometry_offset, member.cycles.shadow_terminator_offset


def read_appearance(placement: Placement, frame: Frame) -> dict[str, Any]:
    """As fields of a sheaf.Object."""
    geometry, shading = terminator_offsets(placement.source)
    return {"hidden_from": hidden_from(placement, frame), "holdout": is_holdout(placement, frame),
            "shadow_catcher": is_catcher(placement),
            "pass_index": placement.source.pass_index,
            "terminator_geometry_offset": min(geometry, MAX_NUMBER),
            "terminator_shading_offset": min(shading, 1)}
