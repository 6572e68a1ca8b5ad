"""The table that a benchmark prints: each measure beside its target."""

import sys
from typing import Iterable, Iterator, NamedTuple, NoReturn, Optional


class Row(NamedTuple):
    measure: str
    value: str
    target: str = ""
    met: Optional[bool] = None


Rows = Iterator[Row]


def report(rows: Iterable[Row]) -> NoReturn:
    """Prints each row as it comes, and exits with 1 if a target was missed."""
    missed = False
    print("| Measure | Measured | Target |\n|---|---|---|")
    for row in rows:
        missed |= row.met is False
        print(f"| {row.measure} | {row.value}{' (missed)' * (row.met is False)} | {row.target} |", flush=True)
    sys.exit(missed)
