"""What sort of thing a class's instances are, by the head nouns of its name and its ancestors' names."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from .phrases import ending, head_last
from .rules import table

ALONE = "{class:cap}"
NUMBERED = (f"{ALONE} {{n}}",)


@dataclass(frozen=True)
class Kind:
    """One entry of kinds.toml, where the keys are explained."""

    name: str = "thing"
    family: str = "thing"
    names: tuple[str, ...] = NUMBERED
    about: tuple[str, ...] = ()
    abroad: str = ""
    address: str = ""
    after: tuple[tuple[re.Pattern[str], str], ...] = ()
    follows: re.Pattern[str] | None = None

    def series(self, noun: str) -> tuple[str, ...]:
        """What the nodes have in common whose names must differ. Each code list starts afresh."""
        apart = self.family in ("thing", "code") or all("{class" in template for template in self.names)
        return (*self.names, noun) if apart else self.names


@dataclass(frozen=True)
class _Entry:
    heads: re.Pattern[str]
    firm: bool
    own: Kind
    inherited: Kind | None


@cache
def _entries() -> list[_Entry]:
    entries = []
    for name, row in table("kinds").items():
        own = Kind(
            name,
            row["family"],
            tuple(row.get("names", NUMBERED)),
            tuple(row.get("about", ())),
            row.get("abroad", ""),
            row.get("address", ""),
            tuple((ending(when), wording) for when, wording in row.get("after", ())),
            ending(row["follows"]) if "follows" in row else None,
        )
        heads, below = re.sub(r"\n *", "", row["heads"]), row.get("below")
        if below == "same":
            inherited = own
        else:
            names = tuple(below or NUMBERED)
            inherited = None if below == "none" else Kind(name, own.family, names, follows=own.follows)
        entries.append(_Entry(re.compile(rf"\b(?:{heads})$"), row.get("firm", False), own, inherited))
    return entries


@lru_cache(maxsize=1 << 14)
def _entry(name: str) -> _Entry | None:
    phrase = head_last(name)
    return next((entry for entry in _entries() if entry.heads.search(phrase)), None)


@lru_cache(maxsize=1 << 14)
def kind_of(classes: tuple[str, ...]) -> Kind:
    """The nearest class that is recognised decides, unless a firm ancestor belongs to another family.

    So a chair that is a professor is a person, and a weather station that is equipment is no place.
    """
    found = [(depth, entry) for depth, name in enumerate(classes) if (entry := _entry(name))]
    family = next((entry.own.family for _, entry in found if entry.firm), None)
    for depth, entry in found:
        kind = entry.inherited if depth else entry.own
        if kind and family in (None, kind.family):
            return kind
    return Kind()
