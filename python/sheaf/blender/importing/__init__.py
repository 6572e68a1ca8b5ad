"""Reads a .blend for the client, chooses its engine, and then exports it or gathers its project.

It runs in the folder that client/import/conversion.h describes, and leaves there the report of
client/import/blend_report.h.
"""

import argparse
import json
import traceback
from pathlib import Path
from typing import Any

import bpy

from .. import support
from ..errors import BadScene
from ..project.gathering import Gathering, listed
from ..project.mirror import LATER_BLENDER_ADVICE
from ..project.scripts import script_users
from ..project.simulations import bake_simulations
from ..render.options import override_shutter
from ..render.passes import rows_of
from ..render.splitting import may_split, needs_finishing, used_layers
from ..support.pipeline import composites, passes_needed
from . import exporting, settings, view

Json = dict[str, Any]

BLENDER = f"Blender {bpy.app.version_string}"
REPORT, EARLY_REPORT = Path("report.json"), Path("early-report.json")


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    for name in "path", "--engine", "--scene", "--view-layer", "--frames":
        parser.add_argument(name)
    for name in "--allow-scripts", "--allow-missing", "--in-parts":
        parser.add_argument(name, action="store_true")
    parser.add_argument("--shutter", type=float)
    parser.add_argument("--asset-root", action="append", default=[])
    return parser.parse_args(arguments)


def write_report(report: Json, path: Path = REPORT) -> None:
    partial = path.with_suffix(".partial")  # The client reads an early one as soon as it is there.
    partial.write_bytes(json.dumps(report, ensure_ascii=False).encode(errors="replace"))
    partial.replace(path)


def later_blender() -> str | None:
    """The Blender that saved the open file, if it is later than this one."""
    major, minor = bpy.data.version[:2]
    return f"Blender {major}.{minor}" if (major, minor) > bpy.app.version[:2] else None


def open_file(request: argparse.Namespace) -> Gathering:
    gathering = Gathering(request.path, request.asset_root, "mirror")
    # If Blender crashes, this report is the one that is left.
    write_report({"error": f"{BLENDER} crashed while opening it. {LATER_BLENDER_ADVICE}", "bad_input": True})
    gathering.open(request.scene, request.view_layer, lambda scene: settings.frames_of(scene, request.frames),
                   request.allow_scripts)
    REPORT.unlink()
    gathering.check_missing(request.allow_missing)
    return gathering


def check_scripts(gathering: Gathering, allowed: bool) -> list[str]:
    users = script_users(gathering.usage)
    if users and not allowed:
        raise BadScene(f"it needs Python, which runs only with --allow-scripts, for {listed(users)}")
    return users


def choose_engine(asked: str, findings: list[support.Finding]) -> str:
    if asked != "auto":
        return asked
    if not findings:
        return "sheaf"
    return "eevee" if any(finding.needs == "eevee" for finding in findings) else "cycles"


def engine_note(scene: Any, engine: str) -> str | None:
    own = scene.render.engine
    if own == "CYCLES" or engine == "eevee":
        return None
    if own.startswith("BLENDER_EEVEE"):
        return "it is set to EEVEE, and is path traced; --engine eevee renders it as it is set"
    return f"it is set to {'Workbench' if own == 'BLENDER_WORKBENCH' else own}, and is path traced"


def import_file(request: argparse.Namespace) -> Json:
    gathering = open_file(request)
    scene, warnings = gathering.scene, gathering.warnings
    frames = settings.frames_of(scene, request.frames)
    needs_scripts = bool(check_scripts(gathering, request.allow_scripts))
    if later := later_blender():
        warnings.append(f"{later} saved it, and {BLENDER} drops what it does not know: see SHEAF_BLENDER")
    if bake_simulations(scene, gathering.usage, frames):
        gathering.take_bakes()
    if not used_layers(scene):
        raise BadScene(f'no view layer of the scene "{scene.name}" is used for rendering: see --view-layer')
    if request.shutter is not None:
        override_shutter(scene, request.shutter)
    is_forced = request.engine == "sheaf"
    in_parts = request.in_parts and exporting.can_go_in_parts(scene, frames)
    if request.engine in ("cycles", "eevee"):
        findings = []
    elif in_parts:
        findings = exporting.survey_before_parts(scene, frames, is_forced)
    else:
        findings = exporting.survey_and_export(gathering, frames, is_forced, request.allow_missing)
    engine = choose_engine(request.engine, findings)
    findings.sort(key=lambda finding: finding.needs != engine)  # What decided the engine comes first.
    report = {
        **gathering.report(), **settings.describe(scene), "engine": engine, "warnings": warnings,
        "version": bpy.app.version[:2], "engine_note": engine_note(scene, engine),
        "findings": [finding.text for finding in findings],
        "defaults": settings.read_defaults(scene, engine), "needs_scripts": needs_scripts,
        "may_split": may_split(scene, engine), "needs_finishing": needs_finishing(scene),
        "composites": engine == "sheaf" and composites(scene, used_layers(scene)),
        "passes": ",".join(rows_of(passes_needed(scene, used_layers(scene)[0]))),
    }
    view.write_tables(scene)
    if in_parts and engine == "sheaf":
        findings = exporting.export_in_parts(gathering, frames, is_forced, request.allow_missing,
                                             begun=lambda: write_report(report, EARLY_REPORT))
        report["findings"] = [finding.text for finding in findings]
    return report


def describe_failure(error: Exception) -> Json:
    if later := later_blender():
        return {"error": f"{later} saved it, and {BLENDER} cannot read it: set SHEAF_BLENDER to that one",
                "bad_input": True}
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = " ".join(repr(error).split())[-300:]
    return {"error": f"{BLENDER} failed to read it, at {Path(place.filename).name}:{place.lineno}: {cause}"}


def main(arguments: list[str]) -> None:
    try:
        report = import_file(parse(arguments))
    except BadScene as error:
        report = {"error": str(error), "bad_input": True}
    except Exception as error:
        report = describe_failure(error)
    write_report(report)
