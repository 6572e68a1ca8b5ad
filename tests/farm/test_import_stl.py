"""STL. tests/unit/test_model_files.c has the seeded round trips."""

import struct

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, assert_shows
from support.models import GREY, from_windows, refuse_each, render_each

# Two for the left half of the view, and two for the right.
FACETS = [[(x + dx, y, 0) for dx, y in corners] for x in (-1, 0)
          for corners in ([(0, -1), (1, -1), (1, 1)], [(0, -1), (1, 1), (0, 1)])]
TEXT = "solid my vertex\n" + "".join(
    " facet normal -1.#IND 0 0\n  outer loop\n" + "".join("   vertex %e %e %e\n" % corner for corner in facet)
    + "  endloop\n endfacet\n" for facet in FACETS) + "endsolid my vertex\n"
MATERIALISE = b"by Magics COLOR=\0\xff\0\xff"


def binary(comment=b"solid, as some programs write", left=0, right=0, count=4):
    return comment.ljust(80) + struct.pack("<I", count) + b"".join(
        struct.pack("<12fH", 0, 0, 0, *np.ravel(facet), left if number < 2 else right)
        for number, facet in enumerate(FACETS))


GOOD = {
    "text": (TEXT.strip(), GREY),
    "capitals": (from_windows(TEXT.upper().replace(" ", "\t")), GREY),
    "one line": (TEXT.replace("\n", " "), GREY),
    "empty solids": (f"solid\nendsolid\n{TEXT}solid b\nend solid b\n\0\0", GREY),
    "padded name": (TEXT.replace("\n", "\0\0\0\n", 1), GREY),
    "binary": (binary(), GREY),
    "spare bytes": (binary() + b"\r\n", GREY),
    "no count": (binary(count=0), GREY),
    "blank attributes": (binary(left=0x2020, right=0x2020), GREY),
    "viscam": (binary(left=0x8000 | 31), [[BLUE, GREY]]),
    "materialise": (binary(MATERIALISE, left=31, right=0x8000), [[RED, GREEN]]),
    "header's colour alone": (binary(MATERIALISE), GREEN),
}


@pytest.fixture(scope="module")
def rendered(module_sheaf):
    cases = {name: {"é a.STL": content} for name, (content, _) in GOOD.items()}
    cases["more"] = {"m.stl": binary(count=2)}
    return render_each(module_sheaf, module_sheaf.folder / "good", cases)


@pytest.mark.parametrize("name", GOOD)
def test_it_shows(rendered, name):
    pixels, said = rendered[name]
    assert_shows(pixels, GOOD[name][1], atol=0.05)
    assert not said


def test_triangles_past_the_count_are_left_out_with_a_warning(rendered):
    pixels, said = rendered["more"]
    assert_shows(pixels, [[GREY, 1]], atol=0.05)
    assert "100 bytes after its last triangle" in said


BAD = {
    "cut": (binary()[:-10], "cut off: it has 3 of its 4 triangles"),
    "cut header": (bytes(50), "cut off"),
    "cut text": (TEXT[:TEXT.index("endsolid")], "cut off"),
    "cut in a vertex": (TEXT[:TEXT.rindex("0.000000e+00\n")], "cut off in line 27"),
    "count": (binary(bytes(80), count=4 * 10 ** 9), "4000000000 triangles; the limit"),
    "nan": (binary()[:-6] + struct.pack("<fH", np.nan, 0), "facet 4: the face has a vertex at (0, 1, nan)"),
    "word": (TEXT.replace("-1.000000e+00", "x", 1), 'line 4: "x" is not a number'),
    "two vertices": (TEXT.replace("   vertex", "vertx", 1), "line 7: the facet has only 2"),
    "no facets": ("solid\nendsolid\n", "no faces"),
    "utf-16": (TEXT.encode("utf-16"), "save it as UTF-8"),
    "unmarked utf-16": (TEXT.encode("utf-16-be"), "save it as UTF-8"),
}


@pytest.fixture(scope="module")
def refused(module_sheaf):
    cases = {name: {"m.stl": content} for name, (content, _) in BAD.items()}
    return refuse_each(module_sheaf, module_sheaf.folder / "bad", cases)


@pytest.mark.parametrize("name", BAD)
def test_it_is_refused(refused, name):
    assert BAD[name][1] in refused[name]
