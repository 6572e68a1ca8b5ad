"""Cycles as the oracle. It needs SHEAF_TEST_BPY, a list like PATH of Pythons that have the bpy wheel.

For a whole scene, write a script in blends/ that builds it with blends/kit.py and ends in kit.finish():

    blend = make_blend(tmp_path, "lights", blender=LATEST)
    ours, theirs = render_both(sheaf, blend, LATEST)

For nodes, describe any number of graphs. One start of Blender evaluates them all, at every point:

    graphs = {"sum": node("Math", {0: given("a", "Fac"), 1: 0.5}, operation="ADD")}
    answers = evaluate(sheaf, graphs, {"a": [0.1, -2, 7]})
    assert answers.strays() == {}
"""

import itertools
import json
import os
import runpy
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from support.farm import PATIENCE, read_image
from support.graphs import host_render
from support.scene_format import PYTHON

from sheaf.shader_nodes import NODES

SCRIPTS = Path(__file__).parents[1] / "blends"
PYTHONS = [path for path in os.environ.get("SHEAF_TEST_BPY", "").split(":") if path]
LATEST = PYTHONS[-1] if PYTHONS else None
# The list that `auto` trusts. Its module needs no Blender, but the package around it does.
ROWS = runpy.run_path(PYTHON / "sheaf/blender/support/trusted.py")["ROWS"]

needs_bpy = pytest.mark.skipif(not PYTHONS, reason="needs SHEAF_TEST_BPY")


def version_id(program):
    return Path(program).parent.parent.name or program


def make_blend(folder, script, *arguments, blender="blender"):
    """Runs a script of blends/, in Blender or in one of PYTHONS, and gives the path of its .blend."""
    path = folder / f"{script} é.blend"
    start = ["-c"] if blender in PYTHONS else ["--background", "--factory-startup", "--python-exit-code", "1",
                                               "--python-expr"]
    # Bytecode is kept, since compiling the package anew would add a sixth to each start.
    code = (f"import os, sys; sys.dont_write_bytecode = False; sys.path[:0] = {[str(SCRIPTS), str(PYTHON)]}; "
            f"import {script}; sys.stdout.flush(); os._exit(0)")  # Blender can crash while it frees a scene.
    subprocess.run([blender, *start, code, "--", path, *map(str, arguments)],
                   check=True, timeout=PATIENCE, env={**os.environ, "HOME": str(folder)})
    return path


def notes_of(blend):
    """What kit.finish wrote: the survey's `findings` and `rows`, and whatever else the script gave it."""
    return json.loads(blend.with_suffix(".json").read_text())


def assert_trusted(blend):
    """`auto` gives the file to Sheaf, and relies for that on each row that stands under its script."""
    notes = notes_of(blend)
    assert notes["findings"] == []
    assert {str(row) for row in ROWS.get(blend.name.split()[0], ())} - set(notes["rows"]) == set()


def render_both(sheaf, blend, blender, *options):
    """The pixels of Sheaf's engine and of Cycles, with the file's own settings."""
    ours = sheaf.render(blend, "--engine", "sheaf", *options, env={"SHEAF_BLENDER": blender})
    return ours, read_image(blend.with_suffix(".exr"))


def node(kind, inputs=None, output=0, setup="", **properties):
    """An output of a node whose bl_idname is "ShaderNode" and `kind`.

    Sockets go by position, identifier or name. An input takes a number, a sequence or another node. `setup`
    is Python for all else, such as a ramp's stops: it sees `node`, `bpy` and `kit`.
    """
    return {"kind": kind, "inputs": list((inputs or {}).items()), "output": output, "setup": setup,
            "properties": properties}


def given(name, output="Vector"):
    """One of the values that `evaluate` is given for each point. Ask for the output "Fac" of a number."""
    return node("Attribute", output=output, attribute_name=name)


def every_choice(kind, inputs, together=()):
    """Graphs for a kind of sheaf.shader_nodes.NODES: each output, under each choice and flag in turn.

    `inputs` go by the table's names. All combinations are made of the options in `together`.
    """
    row = NODES[kind]
    values = {name: [word.upper() for word in option.choices] if option.type == "choice" else [False, True]
              for name, option in row.options.items() if option.type in ("choice", "flag")}
    combined = [dict(zip(together, words)) for words in itertools.product(*map(values.get, together))]
    settings = combined + [{name: value} for name in values if name not in together for value in values[name]]
    return {" ".join(map(str, [kind, *itertools.chain(*setting.items()), output])):
            node(row.blender_type.removeprefix("ShaderNode"), inputs, output, **setting)
            for setting in settings for output in row.outputs}


class Answers(NamedTuple):
    """By a graph's name, three numbers for each point. One whose output its options hide is left out."""

    ours: dict
    theirs: dict
    findings: list

    def strays(self, tolerance=0.001):
        """The worst error of each graph that is beyond the tolerance, which is relative above 1."""
        errors = {name: float((abs(self.ours[name] - theirs) / np.maximum(abs(theirs), 1)).max())
                  for name, theirs in self.theirs.items()}
        return {name: error for name, error in errors.items() if not error <= tolerance}


def evaluate(sheaf, graphs, points, blender=LATEST):
    """`points` has, for each name that `given` reads, a number or a vector for every point.

    Each point is a face that fills one pixel and emits the graph's value. Sheaf gets them through the export,
    and runs the kernels as C++.
    """
    request = sheaf.folder / f"{sheaf.unique('graphs')}.json"
    request.write_text(json.dumps({"graphs": graphs, "points": {
        name: np.asarray(values, float).tolist() for name, values in points.items()}}))
    return answers_of(sheaf, make_blend(sheaf.folder, "node_values", request, blender=blender))


def answers_of(sheaf, blend):
    """For a file that is laid out as blends/node_values.py does it."""
    notes, theirs = notes_of(blend), read_image(blend.with_suffix(".exr"))
    ours = host_render(sheaf, blend.with_suffix(".sheaf"), "--size", f"{theirs.shape[1]}x{theirs.shape[0]}",
                       "--samples", 1, "--bounces", 0,
                       "--filter", "gaussian", "--filter-width", 0.01)  # The sample is in the middle.

    def values(pixels):  # A graph has two rows: one emits its value, and one the opposite.
        light = pixels[..., :3].clip(0)
        return dict(zip(notes["names"], light[0::2] - light[1::2]))

    return Answers(values(ours), values(theirs), notes["findings"])
