"""USD and USDZ, through OpenUSD.

files.py opens the stage, hierarchy.py walks it, and scene.py hands each prim to the module for its kind.
"""

import dataclasses
from collections.abc import Iterator

from pxr import Tf

import sheaf

from ...frame_list import listed_frames
from ..conversion import BadInput, Conversion
from . import variants
from .files import Files
from .layers import commentary
from .scene import StageScene
from .skeletons import apply_missing_schemas

MAX_SNAPSHOTS = 1_000_000  # the frames of a job


def read(conversion: Conversion) -> Iterator[tuple[int, sheaf.Scene]]:
    files = Files(conversion)
    try:
        yield from read_stage(files, conversion)
    except Tf.ErrorException as error:
        raise BadInput(commentary(error)) from None
    files.pass_on_warnings()


def read_stage(files: Files, conversion: Conversion) -> Iterator[tuple[int, sheaf.Scene]]:
    stage = files.open_stage()
    with files.composing(stage):
        offered = [sheaf.Variant(name=name) for name in variants.choose(stage, conversion.variants)]
    files.check_composition(stage)
    apply_missing_schemas(stage)
    scene = StageScene(stage, files, conversion)
    if scene.is_empty:
        for reason in sorted(scene.hidden):
            conversion.warn(f"nothing shows: its geometry is {reason}")
        for name in variants.unselected(stage):
            conversion.warn(f"nothing shows, and the set {name} has no variant selected: see --variant")
    conversion.fps, conversion.holds_one_variant = scene.timeline.fps, bool(offered)
    fps = conversion.asked_fps or scene.timeline.fps
    for frame in snapshot_frames(scene, fps, conversion.frames) if scene.varies else [0]:
        time = scene.timeline.time_of(frame, fps) if scene.varies else scene.timeline.start
        yield frame, dataclasses.replace(scene.at(time), variants=offered)


def snapshot_frames(scene: StageScene, fps: float, asked: str | None) -> list[int]:
    """The first sets the exposure, and a scene without a camera is framed to hold them all."""
    own = scene.timeline.frames(fps)
    needed = own if asked == "all" or not scene.has_camera else own[:1]
    if len(needed) > MAX_SNAPSHOTS:
        raise BadInput(f"it changes over {len(needed)} frames, which is past the limit of {MAX_SNAPSHOTS}")
    return sorted({*needed, *(listed_frames(asked) if asked and asked != "all" else ())})
