"""What the fuzzers of the importers in Python share, since libFuzzer cannot drive those. Import it first: it
puts the package, its libraries and the tests' writers of files on the path."""

import argparse
import random
import subprocess
import sys
import time
import warnings
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = subprocess.check_output([sys.executable, ROOT / "python/sheaf/importers/main.py", "where"],
                                    text=True)
sys.path[:1] = [str(ROOT / "python"), LIBRARIES.strip(), str(ROOT / "tests/farm")]


def run(description, check_round_trip, read_changed):
    """Each round calls both with a generator that its number seeds. The second may raise only BadInput."""
    from sheaf.importers.conversion import BadInput

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=sys.maxsize)
    parser.add_argument("--seconds", type=int, default=600)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)  # Overflows are found by their results.
    end, done, refused = time.monotonic() + arguments.seconds, 0, 0
    while done < arguments.rounds and time.monotonic() < end:
        chance = random.Random(done)
        try:
            check_round_trip(chance)
            try:
                read_changed(chance)
            except BadInput:
                refused += 1
        except Exception as error:
            error.add_note(f"in round {done}")
            raise
        done += 1
    print(f"{done} rounds, in {done - refused} of which the changed input was read")
    assert 0 < refused < done
