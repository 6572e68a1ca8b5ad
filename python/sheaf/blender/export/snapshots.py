"""Puts each frame's scene together."""

from collections.abc import Callable, Sequence
from typing import Any

import sheaf

from .cameras import Cameras
from .evaluation import Frame, evaluate_frames
from .film import export_integrator
from .materials import Materials
from .mesh_data import settled
from .motion import Motion
from .objects import Objects
from .placements import to_sheaf
from .skies import prepare_skies
from .world import World, world_of

#: Takes a frame's scene and its number, as SceneFile.add does.
Sink = Callable[[sheaf.Scene, int], None]


class Exporter:
    """Make it before the frames are evaluated, and then have it visit each, from the first."""

    def __init__(self, scene: Any, view_layer: Any, frames: Sequence[int], add: Sink,
                 allow_missing: bool = False) -> None:
        self._add = add
        self._motion = Motion(is_animation=len(frames) > 1)
        self._materials = Materials(allow_missing)
        self._objects = Objects(self._materials, self._motion)
        self._cameras = Cameras(scene, view_layer)
        self._world = World(self._materials)
        prepare_skies(world_of(scene, view_layer))

    def visit(self, frame: Frame) -> None:
        materials, objects = self._materials, self._objects
        self._motion.note(frame)
        self._world.refresh(frame)
        objects.refresh(frame, materials.refresh(frame))
        anchors = [sheaf.Object(name=anchor.name, moves=self._motion.object_moves(anchor),
                                matrix=settled(to_sheaf(anchor.evaluated_get(frame.depsgraph).matrix_world)))
                   for anchor in materials.anchors]
        cameras, carriers = self._cameras.export(frame, len(anchors) + len(objects.objects),
                                                 self._motion.is_animation)
        scene = sheaf.Scene(objects=(*anchors, *objects.objects, *carriers), meshes=objects.meshes,
                            lamps=objects.lamps, cameras=tuple(cameras), materials=materials.material_nodes(),
                            shaders=materials.shader_nodes(), images=tuple(materials.images.nodes),
                            volumes=objects.volumes,
                            world=self._world.shader, world_hidden_from=self._world.hidden_from,
                            integrators=(export_integrator(frame.depsgraph.scene_eval),),
                            shutter=frame.shutter.times if frame.shutter else None)
        self._add(scene, frame.number)


def export_frames(scene: Any, view_layer: Any, frames: Sequence[int], add: Sink,
                  allow_missing: bool = False) -> None:
    """Hands on each frame as soon as it is ready. Raises BadScene for a file that cannot be rendered."""
    evaluate_frames(scene, view_layer, frames, Exporter(scene, view_layer, frames, add, allow_missing).visit)
