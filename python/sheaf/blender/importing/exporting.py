"""The scene for Sheaf's engine, and what that engine would not match. One evaluation gives both."""

import contextlib
import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

import bpy

import sheaf

from .. import support
from ..errors import BadScene
from ..export import Exporter
from ..export.world import render_map
from ..project.gathering import Gathering
from ..render.splitting import used_layers
from ..support.survey import FIRST_VERSION

SCENE, WORLD = "scene.sheaf", "world.exr"


class Abandoned(Exception):
    """Ends the writing of a file that will not be needed."""


def survey_and_export(gathering: Gathering, frames: Sequence[int], despite_findings: bool,
                      allow_missing: bool) -> list[support.Finding]:
    """Leaves the two files in the current folder if there are no findings, or despite them."""
    scene, layers = gathering.scene, used_layers(gathering.scene)
    if bpy.app.version < FIRST_VERSION and despite_findings:
        first = ".".join(map(str, FIRST_VERSION))
        raise BadScene(f"--engine sheaf needs Blender {first} or later, and this is "
                       f"{bpy.app.version_string}: set SHEAF_BLENDER to a later one, or leave the option out")
    if bpy.app.version < FIRST_VERSION:
        return support.findings(scene, layers, frames)

    if despite_findings:  # The sun of a sky becomes a lamp, which the frames must hold.
        render_map(scene, layers[0], Path(WORLD).resolve())
    name = os.path.basename(gathering.blend)
    with contextlib.suppress(Abandoned), sheaf.SceneFile(SCENE) as file:
        def add(snapshot: sheaf.Scene, frame: int) -> None:
            file.add(dataclasses.replace(snapshot, name=name), frame)

        exporter = Exporter(scene, layers[0], frames, add, allow_missing)
        findings = support.findings(scene, layers, frames, exporter.visit, despite_findings)
        if findings and not despite_findings:
            raise Abandoned
    if not findings and not despite_findings:
        render_map(scene, layers[0], Path(WORLD).resolve())
    return findings
