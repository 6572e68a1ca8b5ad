"""Gathers what a survey finds into one line for each cause."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Engine = Literal["cycles", "eevee"]

NAMES_LISTED = 4


@dataclass(frozen=True)
class Finding:
    text: str
    needs: Engine = "cycles"


class Subject(NamedTuple):
    """Something of the user's, such as ("material", "Oak")."""

    kind: str
    name: str


def listed(kind: str, names: list[str]) -> str:
    more = f" and {len(names) - NAMES_LISTED} more" if len(names) > NAMES_LISTED else ""
    quoted = ", ".join(f'"{name}"' for name in names[:NAMES_LISTED])
    return f"{kind}{'s' if len(names) > 1 else ''} {quoted}{more}"


class Report:
    def __init__(self) -> None:
        self._names: dict[tuple[Engine, str, str], set[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._names)

    def add(self, subject: Subject, cause: str, needs: Engine = "cycles") -> None:
        self._names.setdefault((needs, subject.kind, cause), set()).add(subject.name)

    def findings(self) -> list[Finding]:
        """Those that need EEVEE come first, since they decide the engine."""
        found = [Finding(f"{listed(kind, sorted(names))}: {cause}", needs)
                 for (needs, kind, cause), names in self._names.items()]
        return sorted(found, key=lambda finding: finding.needs != "eevee")
