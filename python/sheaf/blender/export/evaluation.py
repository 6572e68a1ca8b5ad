"""Has Blender evaluate frames as it does for a render.

Python's usual dependency graph is the viewport's, with the viewport's subdivision levels, visibility and
particle counts. Only a render engine is handed the one for rendering, so this module is such an engine,
which draws nothing.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from ..errors import BadScene
from ..render.properties import temporarily
from .changes import Changes
from .placements import Placement, Placements
from .shutter import Shutter, read_shutter, step_times
from .steps import Steps
from .subdivision import diced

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
    shutter: Shutter | None
    steps: Steps | None  # where it has a shutter, and they were asked for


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


class Evaluation:
    """Takes the engine from frame to frame, and through the steps of each one's shutter."""

    def __init__(self, engine: Any, depsgraph: Any, stand_in: Any, with_steps: bool) -> None:
        self._engine, self._depsgraph, self._scene = engine, depsgraph, depsgraph.scene
        self._stand_in, self._with_steps = stand_in, with_steps
        self._shutter = self._read_shutter()
        may_blur = bool(self._shutter or self._scene.animation_data)
        self._placements = Placements(with_ids=with_steps and may_blur)
        # Since the last frame: the changes of each evaluation, and the placements that they have made.
        self._changes: list[Changes] = []
        self._made: set[Placement] | None = None

    def frame(self, number: int) -> Frame:
        """It stands as in the middle of its shutter."""
        self._changes, self._made = [], None
        # The frame itself may have another shutter than the last one, and its markers choose the camera.
        if is_there := bool(not self._shutter or self._shutter.middle or self._scene.animation_data):
            self._go_to(number)
            self._shutter = self._read_shutter()
        shutter, camera = self._shutter, self._scene.camera
        steps = self._take_steps(number, shutter) if shutter and self._with_steps else None
        if shutter and (steps or shutter.middle or not is_there):
            self._go_to(number + shutter.middle)
        camera = camera if is_there else self._scene.camera
        *earlier, changes = self._changes
        for each in earlier:
            changes.include(each, self._depsgraph)
        placements, fresh = self._placements.all, self._fresh()
        if steps:
            steps.apply(fresh or ())
        camera = camera.evaluated_get(self._depsgraph) if camera != self._stand_in else None
        return Frame(number, self._depsgraph, camera, changes, placements, fresh, shutter, steps)

    def _fresh(self) -> list[Placement] | None:
        return None if self._made is None else [each for each in self._placements.all if each in self._made]

    def _read_shutter(self) -> Shutter | None:
        return read_shutter(self._depsgraph.scene_eval, self._depsgraph.view_layer_eval)

    def _go_to(self, time: float) -> None:
        self._engine.frame_set(math.floor(time), time % 1)
        self._changes.append(Changes(self._depsgraph))
        made = self._placements.update(self._depsgraph, self._changes[-1])
        if made is not None:
            self._made = set(made).union(self._made or ())

    def _take_steps(self, number: int, shutter: Shutter) -> Steps:
        members = bpy.data.objects
        steps = Steps(shutter, self._depsgraph, [member for member in members if member.type == "CAMERA"])
        for time in step_times(max(3, *(shutter.step_count([member]) for member in members))):
            if time:
                self._go_to(number + shutter.middle + time * shutter.reach)
                steps.note(time, self._placements.all, self._changes[-1])
        return steps


def evaluate_frames(scene: Any, view_layer: Any, numbers: Sequence[int], visit: Callable[[Frame], None],
                    with_steps: bool = True) -> None:
    """Visits the frames in the given order. The scene is left as it was, but in Object Mode.

    Motion blur's steps take at least two more evaluations of each frame, and only an export needs them.
    """
    if bpy.context.object and bpy.context.object.mode != "OBJECT":  # A mesh in Edit Mode has no arrays.
        bpy.ops.object.mode_set(mode="OBJECT")
    with stand_in_camera(scene) as stand_in:
        def visit_all(engine: Any, depsgraph: Any) -> None:
            evaluation = Evaluation(engine, depsgraph, stand_in, with_steps)
            for number in numbers:
                visit(evaluation.frame(number))

        run = functools.partial(run_as_engine, scene, view_layer)
        with temporarily(scene, frame_current=numbers[0], frame_subframe=0), diced(scene, numbers, run):
            run(visit_all)
