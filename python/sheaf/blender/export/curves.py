"""Hair and point clouds, each as a mesh whose parts have curves."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import bpy
import numpy as np

import sheaf

from .changes import identity
from .evaluation import Frame
from .materials import Worn
from .mesh_attributes import WIDTHS, Column, read_stored
from .mesh_data import Floats, read, read_positions, settled
from .particle_hair import ParticleHair, hair_modifiers
from .placements import Placement
from .strands import Strands, export_attributes, export_strands, randoms
from .vertices import Indices

# Of points that have no radius of their own.
DEFAULT_RADII = {"CURVES": 0.005, "POINTCLOUD": 0.01}

# Two types of curve. Blender 5 draws the second as straight tubes, whatever shape the scene asks for.
CATMULL_ROM, POLY = 0, 1


def shows_curves(placement: Placement) -> bool:
    if placement.type in DEFAULT_RADII:
        return bool(placement.data.points)
    return any(hair_modifiers(placement))


def curves_key(placement: Placement) -> Hashable:
    data = placement.data
    return (identity(placement.source), data and (data.as_pointer(), data.session_uid),
            tuple(material and identity(material) for material in placement.materials))


def worn_slots(placement: Placement, slot_count: int) -> list[int]:
    """Curves and points wear the first slot, and each particle system the one that it names."""
    if placement.type in DEFAULT_RADII:
        return [0]
    return [min(max(modifier.particle_system.settings.material, 1), slot_count) - 1
            for modifier in hair_modifiers(placement)]


def read_radii(placement: Placement, counts: Indices | int = 1) -> Floats:
    """For each point. `counts` are the points of each curve, which may have one radius for them all."""
    stored = read_stored(placement.data, "radius")
    if not stored:
        return np.full(len(placement.data.points), DEFAULT_RADII[placement.type], np.float32)
    return stored.values[:, 0].repeat(counts if stored.domain == "CURVE" else 1)


def curve_types(curves: Any) -> set[int]:
    stored = curves.attributes.get("curve_type")
    return set(np.unique(read(stored.data, "value", np.int8)).tolist()) if stored else {CATMULL_ROM}


def read_named(data: Any, name: str) -> Column | None:
    kind, _, stored = name.partition(":")
    column = read_stored(data, stored) if kind in WIDTHS else None
    return column if column and column.values.shape[1] in WIDTHS[kind] else None


def read_of_curves(curves: Any, strands: Strands, name: str) -> Column | None:
    """The default UV map is where each curve stands on its surface: its first attribute of that kind."""
    if name == "uv:":
        return read_stored(curves, next((each.name for each in curves.attributes
                                         if (each.domain, each.data_type) == ("CURVE", "FLOAT2")), None))
    return strands.read_info(name) or read_named(curves, name)


def curves_part(placement: Placement, worn: Worn, scene: Any) -> sheaf.Part | None:
    curves = placement.data
    strands = Strands(read_positions(curves), read(curves.curve_offset_data, "value", np.int32))
    read_attribute = partial(read_of_curves, curves, strands)
    is_straight = bpy.app.version >= (5, 0) and curve_types(curves) == {POLY}
    radii = read_radii(placement, strands.counts)
    return export_strands(strands, radii, worn, read_attribute, scene, is_straight)


def points_part(placement: Placement, worn: Worn) -> sheaf.Part | None:
    cloud = placement.data
    positions, radii = read_positions(cloud), read_radii(placement)
    shown = np.isfinite(positions).all(axis=1) & np.isfinite(radii) & (radii > 0)
    if not shown.any():
        return None

    def read_of_points(name: str) -> Column | None:
        return Column("POINT", randoms(0, len(radii))) if name == "point_random" else read_named(cloud, name)

    return sheaf.Part(material=worn.index, positions=settled(positions[shown]),
                      curves=(sheaf.Curves(shape="spheres", radii=settled(radii[shown])),),
                      attributes=export_attributes(worn, read_of_points, {"POINT": shown}))


def particle_parts(placement: Placement, worn: list[Worn], scene: Any) -> Iterator[sheaf.Part | None]:
    first = 0
    for modifier, material in zip(hair_modifiers(placement), worn):
        hair = ParticleHair(placement.source, modifier, first)
        first += len(hair.numbers)
        if hair.numbers:
            strands = hair.read_strands()
            read_attribute = partial(hair.read_attribute, strands)
            yield export_strands(strands, hair.radii(strands), material, read_attribute, scene)


def export_curves(placement: Placement, worn: list[Worn], frame: Frame, changes: bool) -> sheaf.Mesh | None:
    """`worn` are the materials of worn_slots. Gives None where there is nothing to see."""
    scene = frame.depsgraph.scene_eval
    if placement.type == "POINTCLOUD":
        made = [points_part(placement, worn[0])]
    elif not frame.depsgraph.view_layer_eval.use_strand:
        made = []
    elif placement.type == "CURVES":
        made = [curves_part(placement, worn[0], scene)]
    else:
        made = list(particle_parts(placement, worn, scene))
    parts = tuple(filter(None, made))
    return sheaf.Mesh(name=placement.source.name, changes=changes, parts=parts) if parts else None
