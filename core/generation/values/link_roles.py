"""What a link's name says of how its two ends stand to each other in time and in a family.

>>> role_of("is part of"), role_of("has mother"), role_of("is mother of"), role_of("colour")
('in', 'child of', 'parent of', '')
"""

import re
from functools import lru_cache

from .phrases import noun

_PIECE = r"(?:part|component|segment|phase|step|stage|session|episode|sub ?(?!ject|scri|stan|stit|mit|miss|sid)\w+)s?"
_PARENT = r"(?:parent|father|mother|ancestor|grand ?(?:parent|father|mother))s?"
_CHILD = r"(?:child|children|son|daughter|descendant|offspring|grand ?(?:child|son|daughter))s?"
_EARLIER = r"(?:previous|prior|preceding|predecessor|earlier)(?: \w+)?"
_LATER = r"(?:next|following|successor|later|subsequent)(?: \w+)?"
# What the subject is to the object. The first that matches the whole name, less its "has" or "is", applies.
_ROLES = {
    "in": rf"(?:\w+ )?{_PIECE} of(?: \w+)?|(?:\w+ )?(?:during|within|inside)|contained in|super ?(?!vis|sed)\w+"
    rf"|(?:{_PIECE}|event|action|activity) in(?: \w+){{1,2}}",
    "around": rf"(?:\w+ )?{_PIECE}|consists of|(?:\w+ )?contains(?: \w+){{0,2}}|comprises|composed of",
    "parent of": rf"(?:\w+ )?{_PARENT} (?:of|for)|(?:\w+ )?{_CHILD}",
    "child of": rf"(?:\w+ )?{_CHILD} of|(?:\w+ )?{_PARENT}|born to",
    "peer of": r"(?:spouse|wife|husband|sibling|brother|sister|twin|married)(?: of| to| with)?",
    "before": rf"{_EARLIER} (?:of|to)|(?:\w+ )?(?:before|precedes)"
    rf"|(?:followed|replaced|superseded|succeeded) by|{_LATER}",
    "after": rf"{_EARLIER}|(?:\w+ )?(?:after|follows)|preceded by|replaces|supersedes|succeeds"
    r"|derived from|revision of",
    "starts at": r"beginning|begin|start(?: \w+)?",
    "ends at": r"end(?: \w+)?",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_GENDERED = re.compile(r"\b(?:(mother|daughter|sister|wife)|father|son|brother|husband)\b( (?:of|for|to)$)?")


@lru_cache(maxsize=1 << 13)
def role_of(link: str) -> str:
    name = re.sub(r"^(?:is|was|forms) (?:an? |the )?", "", noun(link).lower())
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(name)), "")


@lru_cache(maxsize=1 << 13)
def gender_of(link: str) -> tuple[str, bool] | None:
    """The gender that a link such as "has mother" implies, and whether it is the subject's."""
    found = _GENDERED.search(link.lower())
    return found and ("female" if found[1] else "male", bool(found[2]))


def gender_named(value: str) -> str:
    """The gender that a value such as "F" or "male" stands for, if any."""
    last = value.lower().rpartition(" ")[2]
    return "female" if last in ("f", "female", "woman") else "male" if last in ("m", "male", "man") else ""
