"""Has Blender evaluate frames as it does for a render.

Python's usual dependency graph is the viewport's, with the viewport's subdivision levels, visibility and
particle counts. Only a render engine is handed the one for rendering, so this module is such an engine,
which draws nothing.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from ..errors import BadScene
from ..render.properties import temporarily
from .changes import Changes
from .placements import Placement, Placements

ENGINE = "SHEAF_EVALUATION"

# What a render would otherwise go on to do, which could take long or write files.
AFTER_THE_ENGINE = ("use_compositing", "use_sequencer", "use_freestyle", "use_multiview", "use_stamp")


@dataclass
class Frame:
    """One evaluated frame. What it holds of Blender's is valid only until the next is evaluated."""

    number: int
    depsgraph: Any
    camera: Any  # the evaluated object that the markers or the scene choose, if any
    changes: Changes
    placements: list[Placement]
    # Those that are not the very objects that the last frame had. None if the whole list is as it was.
    fresh: list[Placement] | None


@contextlib.contextmanager
def stand_in_camera(scene: Any) -> Iterator[Any]:
    """Blender renders nothing without a camera, whereas Sheaf frames such a scene by itself."""
    if scene.camera or any(marker.camera for marker in scene.timeline_markers):
        with temporarily(scene, camera=scene.camera):
            yield None
        return
    lens = bpy.data.cameras.new("stand-in")
    try:
        scene.camera = bpy.data.objects.new(lens.name, lens)
        yield scene.camera
    finally:
        bpy.data.cameras.remove(lens)  # Its object goes with it.


def run_as_engine(scene: Any, view_layer: Any, work: Callable[[Any, Any], None]) -> None:
    """Calls `work` with the engine and its dependency graph."""
    failures: list[BaseException] = []

    def render(engine: Any, depsgraph: Any) -> None:
        try:
            work(engine, depsgraph)
        except BaseException as error:  # Blender would only print it.
            failures.append(error)

    engine_type = type("Evaluation", (bpy.types.RenderEngine,),
                       {"bl_idname": ENGINE, "bl_label": "Sheaf's export", "render": render})
    bpy.utils.register_class(engine_type)
    try:
        with temporarily(scene.render, engine=ENGINE, **dict.fromkeys(AFTER_THE_ENGINE, False)):
            bpy.ops.render.render(scene=scene.name, layer=view_layer.name)
    except RuntimeError as error:
        raise BadScene(f"Blender cannot render it: {str(error).removeprefix('Error: ').strip()}") from error
    finally:
        bpy.utils.unregister_class(engine_type)
    if failures:
        raise failures[0]


def evaluate_frames(scene: Any, view_layer: Any, numbers: Sequence[int],
                    visit: Callable[[Frame], None]) -> None:
    """Visits the frames in the given order. The scene is left as it was, but in Object Mode."""
    if bpy.context.object and bpy.context.object.mode != "OBJECT":  # A mesh in Edit Mode has no arrays.
        bpy.ops.object.mode_set(mode="OBJECT")
    with stand_in_camera(scene) as stand_in:
        def visit_all(engine: Any, depsgraph: Any) -> None:
            placements = Placements()
            for number in numbers:
                engine.frame_set(number, 0)
                changes = Changes(depsgraph)
                fresh = placements.update(depsgraph, changes)
                camera = scene.camera.evaluated_get(depsgraph) if scene.camera != stand_in else None
                visit(Frame(number, depsgraph, camera, changes, placements.all, fresh))

        with temporarily(scene, frame_current=numbers[0], frame_subframe=0):
            run_as_engine(scene, view_layer, visit_all)
