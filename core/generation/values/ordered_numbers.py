"""Which of a node's numbers must not exceed which: a minimum its maximum, a part its whole."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .phrases import property_name
from .rules import rules_for
from .value_spec import ValueSpec

_ROLES = {
    "lower": r"min|minimum|minimal|low|lower|lowest|worst|start|begin|first|from|net|diastolic",
    "upper": r"max|maximum|maximal|high|higher|upper|highest|best|end|last|to|gross|systolic",
    "free": r"available|free|vacant|remaining|empty|spare",
    "taken": r"occupied|used|booked|sold|reserved|enrolled|current",
    "whole": r"capacity|total",
}
_ANY_ROLE = re.compile(rf"\b(?:{'|'.join(_ROLES.values())})\b")
_FULLNESS = re.compile(r"\b(?:occupancy|utili[sz]ation|fill|load) (?:rate|ratio|percentage|percent|level|factor)\b")


class NumberRole(NamedTuple):
    role: str
    stem: str  # the name without the words that give its role


@lru_cache(maxsize=1 << 13)
def read(spec: ValueSpec) -> NumberRole:
    name = property_name(spec).lower()
    stem = " ".join(word for word in _ANY_ROLE.sub("", name).split() if word not in ("limit", "bound"))
    if _FULLNESS.search(name):
        return NumberRole("fullness", stem)
    if any(rule.share for rule in rules_for(spec)) and not re.search(r"\b(?:min|max)", name):
        return NumberRole("", stem)
    return NumberRole(next((role for role, words in _ROLES.items() if re.search(rf"\b(?:{words})\b", name)), ""), stem)


def ceilings(specs: Sequence[ValueSpec]) -> dict[int, int]:
    """For each number that has one, the place of the number that it must not exceed."""
    readings = list(map(read, specs))
    found = {}
    for place, (role, stem) in enumerate(readings):
        if role in ("lower", ""):
            # A plain "rating" stays under "best rating" too.
            above = (("", stem), ("upper", stem)) if role else (("upper", stem),)
            uppers = [at for wanted in above for at, other in enumerate(readings) if other == wanted]
        elif role in ("free", "taken"):
            wholes = [at for at, other in enumerate(readings) if other.role in ("whole", "upper")]
            uppers = [at for at in wholes if readings[at].stem == stem]
            uppers += [at for at in wholes if "capacity" in property_name(specs[at]).lower()]
        else:
            continue
        if uppers:
            found[place] = uppers[0]
    return found
