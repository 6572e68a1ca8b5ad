"""Holds the scenes of a script that ends in blends/cases.py against Cycles, with the kernels as C++."""

import numpy as np

from support.chart import means
from support.cycles import notes_of
from support.farm import read_image
from support.kernels import run_program


def render_both_on_host(sheaf, blend, name):
    theirs = read_image(blend.with_name(f"{name}.exr"))
    told = run_program(sheaf, "kernels/render_host", blend.with_name(f"{name}.sheaf"),
                       *notes_of(blend)["options"][name]).stdout
    return np.frombuffer(told, np.float32)[3:].reshape(*theirs.shape[:2], -1), theirs


def worst_error(ours, theirs, grid):
    """Among the cells of a grid. It is relative, but for what is darker than the picture's mean."""
    ours, theirs = means(ours, *grid), means(theirs, *grid)
    return float((abs(ours - theirs) / np.maximum(theirs, max(theirs.mean(), 1e-6))).max())


def strays(sheaf, blend, grid=(3, 4), tolerance=0.02):
    """The worst error of each case that is beyond the tolerance."""
    errors = {name: worst_error(*render_both_on_host(sheaf, blend, name), grid)
              for name in notes_of(blend)["options"]}
    return {name: error for name, error in errors.items() if not error <= tolerance}
