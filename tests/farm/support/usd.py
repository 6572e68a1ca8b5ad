"""USD written as text, and charts of many small cases, which one render checks.

A case is some prims about the origin, in which HERE stands for their parent's path. It is seen from +Z
without perspective. Its probes say what is at places (x, y), in tenths from -1 to 1: a colour, a height, a
Normal or None. A semicolon ends a line, and so does a blank before a closing brace.
"""

from typing import NamedTuple

import pytest

from support.graphs import host_render

CELL = 21  # pixels, a tenth wide
EYE = 10
ALPHA, ALBEDO, NORMAL, DEPTH = 3, slice(4, 7), slice(7, 10), 10


class Normal(NamedTuple):
    x: float
    y: float
    z: float


def stage(prims, metadata=""):
    text = f"#usda 1.0\n({metadata or 'metersPerUnit = 1'})\n{prims}\n"
    return text.replace(";", "\n").replace(" }", "\n}\n")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def prim(kind, name, body="", metadata=""):
    return f'def {kind} "{name}" ({metadata}) {{ {body} }}'


def mesh(points, faces, body="", name="Mesh", metadata="", scheme="none"):
    scheme = f'uniform token subdivisionScheme = "{scheme}"' if scheme else ""
    return prim("Mesh", name, f"""point3f[] points = {[(*point, 0)[:3] for point in points]}; {scheme}
        int[] faceVertexCounts = {list(map(len, faces))}
        int[] faceVertexIndices = {[index for face in faces for index in face]}; {body}""", metadata)


def square(body="", half=1, **options):
    """With UVs from 0 to 1."""
    return mesh([(-half, -half), (half, -half), (half, half), (-half, half)], [(0, 1, 2, 3)],
                primvar("texCoord2f", "st", [(0, 0), (1, 0), (1, 1), (0, 1)], "vertex") + body, **options)


def primvar(kind, name, values, interpolation="constant"):
    return f'{kind}[] primvars:{name} = {values} (interpolation = "{interpolation}");'


def painted(colour):
    return primvar("color3f", "displayColor", [colour])


def moved(x=0, y=0, z=0):
    return f'double3 xformOp:translate = {(x, y, z)}; uniform token[] xformOpOrder = ["xformOp:translate"];'


def shader(name, kind, body):
    return prim("Shader", name, f'uniform token info:id = "{kind}"; {body}')


def material(inputs, nodes="", name="Paint", root="HERE"):
    """In its text, ~ stands for its own path."""
    body = "token outputs:surface.connect = <~/Surface.outputs:surface>;" + nodes + shader(
        "Surface", "UsdPreviewSurface", f"token outputs:surface; {inputs}")
    return prim("Material", name, body.replace("~", f"{root}/{name}"))


def bound(name="Paint", root="HERE"):
    return f"rel material:binding = <{root}/{name}>;"


def texture(file, body="", name="Image"):
    return shader(name, "UsdUVTexture", f"""asset inputs:file = @{file}@; {body}
        float3 outputs:rgb; float outputs:r; float outputs:g; float outputs:a""")


def camera(width=2, height=2, x=0):
    return prim("Camera", "Eye", f"""token projection = "orthographic"; {moved(x, 0, EYE)}
        float horizontalAperture = {10 * width}; float verticalAperture = {10 * height}""")


class Chart:
    """`cases` has, by name, the prims and then the probes of each frame."""

    def __init__(self, sheaf, cases, metadata="", frames=(0,), fps=24):
        self.cases = cases
        step, count = 2 * CELL / 10, len(cases)
        cells = [prim("Xform", name, moved(step * number) + prims.replace("HERE", f"/{name}"))
                 for number, (name, (prims, *_)) in enumerate(cases.items())]
        path = write(sheaf.folder / f"{sheaf.unique('chart')}.usda", stage(
            ";".join([camera(step * count, step / 2, step * (count / 2 - 0.25)), *cells]), metadata))
        self.films = [
            host_render(sheaf, path, "--size", f"{2 * CELL * count}x{CELL}", "--samples", 1, "--aov",
                        "albedo,normal,depth", "--filter", "gaussian", "--filter-width", 0.01,
                        "--transparent", "--frame", frame, "--fps", fps) for frame in frames]

    def check(self, name):
        left = 2 * CELL * list(self.cases).index(name)
        for number, (film, probes) in enumerate(zip(self.films, self.cases[name][1:], strict=True)):
            for (x, y), expected in probes.items():
                pixel = film[round(10 - 10 * y), left + round(10 + 10 * x)]
                place = f"at {x}, {y} in picture {number}"
                assert pixel[ALPHA] == (expected is not None), place
                if isinstance(expected, Normal):
                    assert pixel[NORMAL] == pytest.approx(expected, abs=0.03), place
                elif isinstance(expected, tuple):  # The albedo includes the highlight's.
                    assert pixel[ALBEDO] == pytest.approx(expected, abs=0.06), place
                elif expected is not None:
                    assert EYE - pixel[DEPTH] == pytest.approx(expected, abs=0.006), place
