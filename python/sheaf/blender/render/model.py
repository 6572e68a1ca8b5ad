"""Where the scene's surfaces are, for an automatic camera, a turntable and the ground."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy
from mathutils import Vector

from sheaf.blender.render.exr import Floats
from sheaf.blender.render.properties import override
from sheaf.blender.render.result import instead_of_cycles, run_render
from sheaf.blender.render.window import window_of

SURFACES = ("MESH", "CURVES", "POINTCLOUD", "VOLUME")  # Text, curves and metaballs are evaluated to meshes.
MOMENTS = 17  # of an animation, as in common/scene/framing.c
MAX_VERTICES = 20_000_000  # Past this many over all moments, each further object counts as its box.


@dataclass
class Model:
    """In Blender's axes."""
    lower: Vector  # of the bounds at the file's current frame
    upper: Vector
    points: Floats  # over all that plays

    @property
    def centre(self) -> Vector:
        return (self.lower + self.upper) / 2

    @property
    def radius(self) -> float:
        return float((self.upper - self.lower).length / 2 or 1)


def points_of(depsgraph: Any, budget: int) -> list[Floats]:
    found = []
    for instance in depsgraph.object_instances:
        member = instance.object
        if member.type not in SURFACES or not instance.show_self:
            continue
        if member.type == "MESH" and len(member.data.vertices) <= budget:
            points = numpy.empty((len(member.data.vertices), 3), numpy.float32)
            member.data.vertices.foreach_get("co", points.ravel())
            budget -= len(points)
        else:
            points = numpy.array(member.bound_box, numpy.float32)
        matrix = numpy.array(instance.matrix_world, numpy.float32)
        found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return found


def survey(scene: Any, frames: list[int]) -> list[Floats]:
    """The points at each frame. Only a render evaluates the scene with what is rendered, at its detail, so
    this runs one of a copy of the scene, in which nothing is traced."""
    copy = scene.copy()
    camera = bpy.data.objects.new("Sheaf's survey", bpy.data.cameras.new("Sheaf's survey"))
    copy.camera = scene.camera or camera
    override(copy.render, engine="CYCLES", use_compositing=False, use_sequencer=False, use_freestyle=False,
             use_multiview=False, use_persistent_data=False)
    window_of(4, 4).apply(copy.render)
    moments, found = [], []
    budget = MAX_VERTICES // len(frames)
    with instead_of_cycles(lambda _, depsgraph: found.extend(points_of(depsgraph, budget))):
        for frame in frames:
            copy.frame_current = frame
            run_render(copy)
            moments.append(numpy.concatenate([numpy.empty((0, 3), numpy.float32), *found]))
            found.clear()
    bpy.data.batch_remove([copy, camera.data, camera])
    return moments


def measure(scene: Any, still_frame: int, plays: bool) -> Model:
    frames = [still_frame]
    if plays and bpy.data.actions:
        frames += sorted(set(map(round, numpy.linspace(scene.frame_start, scene.frame_end, MOMENTS))))
    moments = survey(scene, frames)
    points = numpy.concatenate(moments)
    if not len(points):
        points = numpy.array([(-1, -1, -1), (1, 1, 1)], numpy.float32)
    still = moments[0] if len(moments[0]) else points
    return Model(Vector(still.min(axis=0)), Vector(still.max(axis=0)), points)
