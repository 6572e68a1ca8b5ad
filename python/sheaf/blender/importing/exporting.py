"""The scene for Sheaf's engine, and what that engine would not match.

Where the scene is exported whole, one evaluation gives both. It may instead go in parts, one for each frame,
which the client sends on while later ones are made. The engine must be settled before the first, so under
`auto` all the frames are then surveyed beforehand.
"""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Sequence
from typing import Any

import bpy

import sheaf
from sheaf.scene_file import ScenePart

from .. import support
from ..errors import BadScene
from ..export import Exporter, export_frames
from ..project.gathering import Gathering
from ..render.splitting import used_layers
from ..support.survey import FIRST_VERSION

SCENE = "scene.sheaf"
LATER_PART = "frame{}.part"  # as client/import/blend_report.h has it


class Abandoned(Exception):
    """Ends the writing of a file that will not be needed."""


def survey_and_export(gathering: Gathering, frames: Sequence[int], despite_findings: bool,
                      allow_missing: bool) -> list[support.Finding]:
    """Leaves the file in the current folder if there are no findings, or despite them."""
    scene, layers = gathering.scene, used_layers(gathering.scene)
    if bpy.app.version < FIRST_VERSION and despite_findings:
        first = ".".join(map(str, FIRST_VERSION))
        raise BadScene(f"--engine sheaf needs Blender {first} or later, and this is "
                       f"{bpy.app.version_string}: set SHEAF_BLENDER to a later one, or leave the option out")
    if bpy.app.version < FIRST_VERSION:
        return support.findings(scene, layers, frames)

    name = os.path.basename(gathering.blend)
    with contextlib.suppress(Abandoned), sheaf.SceneFile(SCENE) as file:
        def add(snapshot: sheaf.Scene, frame: int) -> None:
            file.add(dataclasses.replace(snapshot, name=name), frame)

        exporter = Exporter(scene, layers[0], frames, add, allow_missing)
        findings = support.findings(scene, layers, frames, exporter.visit, despite_findings)
        if findings and not despite_findings:
            raise Abandoned
    return findings


def can_go_in_parts(scene: Any, frames: Sequence[int]) -> bool:
    """A scene without a camera is framed to hold all its frames."""
    return bpy.app.version >= FIRST_VERSION and len(frames) > 1 and bool(scene.camera)


def survey_before_parts(scene: Any, frames: Sequence[int], despite_findings: bool) -> list[support.Finding]:
    """Where the findings decide nothing, those of later frames can wait for their export."""
    return support.findings(scene, used_layers(scene), frames[:1] if despite_findings else frames)


def export_in_parts(gathering: Gathering, frames: Sequence[int], despite_findings: bool, allow_missing: bool,
                    begun: Callable[[], None]) -> list[support.Finding]:
    """Calls `begun` once the first frame's file is there. It surveys the frames only despite findings."""
    scene, layer = gathering.scene, used_layers(gathering.scene)[0]
    name = os.path.basename(gathering.blend)
    part: ScenePart | None = None

    def add(snapshot: sheaf.Scene, frame: int) -> None:
        nonlocal part
        part = ScenePart(LATER_PART.format(frame) if part else SCENE, part)
        with part:
            part.add(dataclasses.replace(snapshot, name=name), frame)
        if frame == frames[0]:
            begun()

    if despite_findings:
        exporter = Exporter(scene, layer, frames, add, allow_missing)
        return support.findings(scene, [layer], frames, exporter.visit, despite_findings)
    export_frames(scene, layer, frames, add, allow_missing)
    return []
