"""Many small model files, each with a folder of its own, all read by one command.

    GOOD = {"red": ({"m.obj": ..., "m.mtl": ...}, RED)}
    pictures = render_each(sheaf, folder, cases_of(GOOD))

A case's first file is its scene. Pictures show x and y from -1 to 1, seen from +Z under a white sky.
"""

import numpy as np

from support.chart import BLUE, GREEN, RED, WHITE
from support.farm import read_image
from support.gltf import png

VIEW = ("--eye", "0,0,1", "--target", "0,0,0", "--fov", 90, "--size", "16x16", "--samples", 32,
        "--filter", "box", "--env", "1,1,1")
QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
CORNERS = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
POSITIONS = "".join("v %d %d %d\n" % corner for corner in CORNERS)
UVS = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
SQUARE = f"{POSITIONS}{UVS}usemtl paint\nf 1/1 2/2 3/3 4/4\n"
GREY = 0.62  # of a face that has no material


def picture(colours):
    """A PNG with a large block for each of these colours, which are out of 1."""
    return png(np.kron(np.array(colours) * 255, np.ones((32, 32, 1))))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_case(folder, files):
    """Gives the scene's path."""
    return [write(folder / name, content) for name, content in files.items()][0]


def from_windows(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


def look(sheaf, path, *options):
    return sheaf.render(path, *VIEW, *options)


def painted_square(folder, paint):
    return write_case(folder, {"square.obj": from_windows(f"mtllib my paints.mtl\n{SQUARE}"),
                               "my paints.mtl": from_windows(f"newmtl paint\n{paint}\n")})


def cases_of(*tables):
    return {name: files for table in tables for name, (files, _) in table.items()}


def run_each(sheaf, folder, cases, *options, status=0):
    """Gives what was said of each case, without the scene's path."""
    scenes = {name: write_case(folder / name, files) for name, files in cases.items()}
    lines = sheaf.run("render", *scenes.values(), *VIEW, *options, "-o", folder / "{folder}.exr",
                      status=status).stderr.splitlines()
    return {name: "\n".join(line.partition(f"{scene}: ")[2] for line in lines if f"{scene}: " in line)
            for name, scene in scenes.items()}


def render_each(sheaf, folder, cases, *options):
    """Gives each case's pixels and warnings."""
    said = run_each(sheaf, folder, cases, *options)
    return {name: (read_image(folder / f"{name}.exr"), said[name]) for name in cases}


def refuse_each(sheaf, folder, cases):
    return run_each(sheaf, folder, cases, status=2)
