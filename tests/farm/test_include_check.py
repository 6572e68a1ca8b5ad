"""The check of .ci/check_includes.py for circles between modules, on small trees of its own."""

import subprocess
import sys

import pytest

from support.farm import ROOT

CALLS_UP = 'void low(void) {\n    high();\n}\n'
HIGH = '#include "coordinator/low.h"\n\nvoid high(void) {\n    low();\n}\n'
LAYERED = {"low.h": "void low(void);\n", "low.c": "void low(void) {\n}\n", "high.h": "void high(void);\n",
           "high.c": HIGH}


def check(folder, changes):
    (folder / "coordinator").mkdir()
    for name, text in (LAYERED | changes).items():
        (folder / "coordinator" / name).write_text(text)
    return subprocess.run([sys.executable, ROOT / ".ci/check_includes.py"], cwd=folder, capture_output=True,
                          text=True)


@pytest.mark.parametrize("changes, through", [
    ({"low.c": '#include "coordinator/high.h"\n'}, "high.h"),
    ({"shared.h": "void high(void);\n", "low.c": '#include "coordinator/shared.h"\n' + CALLS_UP}, "high"),
    ({"low.c": "void high(void);\n" + CALLS_UP}, "high"),
    ({"high.c": HIGH + "const int TABLE[2] = {1, 2};\n",
      "low.c": "extern const int TABLE[2];\nstatic const int *first = TABLE;\n"}, "TABLE"),
], ids=["include", "shared header", "own declaration", "variable"])
def test_a_circle_is_refused_and_named(tmp_path, changes, through):
    result = check(tmp_path, changes)
    assert result.returncode == 1 and f"coordinator/high (through {through})" in result.stderr


@pytest.mark.parametrize("low", [
    "/* high() calls this. */\nvoid low(void) {\n}\n",
    "static void high(void) {\n}\n" + CALLS_UP,
    "void low(void) {\n    int high = 0;\n}\n",
], ids=["comment", "static function", "local variable"])
def test_a_name_that_is_only_alike_makes_no_circle(tmp_path, low):
    result = check(tmp_path, {"low.c": low})
    assert (result.returncode, result.stderr) == (0, "")
