"""Runs the test programs that use the renderer with no farm."""

import json
import os
import subprocess

import numpy as np
import pytest

from support.farm import BUILD, PATIENCE, ROOT, read_image

# tests/kernels/host_questions.cpp answers these, and questions.cl the rest.
HOST_QUESTIONS = ("warps", "scattering")

slow_build = pytest.mark.skipif("SLOW_BUILDS" not in os.environ, reason="takes minutes: set SLOW_BUILDS")


def run_program(sheaf, program, *arguments, env=None, prefix=()):
    result = subprocess.run([str(word) for word in (*prefix, BUILD / "tests" / program, *arguments)],
                            cwd=ROOT,
                            env={**sheaf.environment, **(env or {})}, capture_output=True, timeout=PATIENCE)
    assert result.returncode == 0, result.stderr.decode()
    return result


def ask(sheaf, scene, kernel, *columns, options=(), env=None):
    """Each column has up to four numbers for each row, or for all. Gives the kernel's four such columns."""
    columns = [np.atleast_2d(column) for column in columns]
    rows = np.zeros((max(map(len, columns)), 4, 4), np.float32)
    for index, column in enumerate(columns):
        rows[:, index, :column.shape[1]] = column
    rows.tofile(path := sheaf.folder / "rows")
    program = "kernels/ask_host" if kernel in HOST_QUESTIONS else "kernels/ask"
    told = run_program(sheaf, program, scene, "--kernel", kernel, "--rows", path, *options, env=env).stdout
    return np.frombuffer(told, np.float32).reshape(rows.shape).swapaxes(0, 1)


def bare_render(sheaf, scene, *options, **how):
    """The pixels, the report and the standard error of tests/bench/bare_loop.c."""
    output = sheaf.folder / "bare.exr"
    result = run_program(sheaf, "bench/bare_loop", scene, *options, "--output", output, **how)
    return read_image(output), json.loads(result.stdout), result.stderr.decode()
