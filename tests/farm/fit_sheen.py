"""Writes worker/render/sheen_fit.h from measurements of Cycles' Microfiber sheen.

    python3 tests/farm/fit_sheen.py PYTHON_WITH_BPY > worker/render/sheen_fit.h

The lobe is f cos = R z a^2 / (pi ((a x + b z)^2 + (a y)^2 + z^2)^2), for a light at (x, y, z) and a viewer
toward +X. So sqrt(z / (pi f cos)) is linear in x^2 + y^2, x z and z^2, and least squares gives a, b and R."""

import sys
import tempfile
import textwrap
from pathlib import Path

import numpy as np

from support.closures import ask_cycles, node, patch, shader, unit

SIDE, TURNS = 32, 6
STEPS = np.linspace(0, 1, SIDE)
COSINES = np.clip(STEPS, 3e-4, 1 - 1e-5)  # edge on nothing is seen, and head on there is no +X
SUNS = unit([(1, 0.1, 0.15), (0.3, 1, -0.4), (0.1, -0.5, 1)])
HEADER = """\
/* The coefficients a and b and the albedo of the sheen of Zeltner, Burley and Chiang 2022, "Practical
 * multiple-scattering sheen using linearly transformed cosines", each by [roughness][cosine].
 * tests/farm/fit_sheen.py writes this file from measurements of Cycles, which uses those authors' fit. */
#pragma once

#include "kernels/closure/tables.h"

/* clang-format off */
static const double SHEEN_FIT[3][FINE_SIDE][FINE_SIDE] = {"""


def normals_at(cosine):
    angles = 2 * np.pi * np.arange(TURNS) / TURNS
    sine = np.sqrt(1 - cosine ** 2)
    return np.c_[sine * np.cos(angles), sine * np.sin(angles), np.full(TURNS, cosine)]


def fit(normals, values):
    """`values` are by sun and normal."""
    x, z = SUNS @ unit((0, 0, 1) - normals[:, 2:] * normals).T, SUNS @ normals.T
    lit = (z > 0.02) & (values > 0)
    if not lit.any():
        return 0, 0, 0
    x, z, target = x[lit], z[lit], np.sqrt(z[lit] / (np.pi * values[lit]))
    terms = np.c_[1 - z * z, x * z, z * z]
    p, q, r = np.linalg.lstsq(terms / target[:, None], np.ones(len(z)), rcond=None)[0]
    albedo = 1 / (p * r - q * q / 4)
    return p * np.sqrt(albedo), q * np.sqrt(albedo) / 2, albedo


def main(python):
    # Cycles drops a lobe that is very faint, so the colour is far above white.
    colour = 1000
    chart = {"shaders": [shader(node("Sheen", Color=[colour] * 3, Roughness=step)) for step in STEPS],
             "patches": [patch(normal) for cosine in COSINES for normal in normals_at(cosine)],
             "lights": SUNS.tolist(), "samples": 1}
    with tempfile.TemporaryDirectory() as folder:
        values = ask_cycles(python, Path(folder), [chart])[1][0]
    values = values[..., 0].reshape(-1, SIDE, SIDE, TURNS) / colour
    table = np.array([[fit(normals_at(COSINES[column]), values[:, row, column]) for column in range(SIDE)]
                      for row in range(SIDE)])
    print(HEADER)
    for layer in table.transpose(2, 0, 1):
        rows = ("{" + ", ".join(f"{round(value, 5) + 0:.5g}" for value in row) + "}," for row in layer)
        print("{", *(textwrap.fill(row, 110, subsequent_indent=" ") for row in rows), "},", sep="\n")
    print("};\n/* clang-format on */")


if __name__ == "__main__":
    main(sys.argv[1])
