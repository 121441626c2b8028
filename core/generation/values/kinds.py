"""What sort of thing a class's instances are, by the head nouns of its name and its ancestors' names."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from .phrases import ending, head_last
from .rules import table

Wordings = tuple[tuple[re.Pattern[str], str], ...]


@dataclass(frozen=True, eq=False)
class Kind:
    """One entry of kinds.toml, where the keys are explained."""

    name: str = "thing"
    family: str = "thing"
    names: tuple[str, ...] = ()
    about: tuple[str, ...] = ()
    purpose: tuple[str, ...] = ()
    abroad: str = ""
    address: str = ""
    after: Wordings = ()
    of: Wordings = ()
    passes: tuple[str, ...] = ()
    is_brief: bool = False
    context: re.Pattern[str] | None = None

    def series(self, noun: str) -> tuple[str, ...]:
        """What the nodes have in common whose names must differ. Each code list starts afresh."""
        apart = (self.family in ("thing", "code") and self.name != ANIMAL) or all(
            "{class" in template for template in self.names
        )
        return (*self.names, noun) if apart else self.names

    def carries(self, pick: str) -> bool:
        """Whether its nodes have a topic, a year or another such pick."""
        return pick in self.passes or any(f"{{{pick}" in template for template in (*self.names, *self.about))

    @property
    def is_named(self) -> bool:
        """Whether such things have real names. Those of people and addresses come from the locale."""
        return bool(self.names) or self.family == "person" or self.name == "address"

    @property
    def has_namesakes(self) -> bool:
        """Whether two may well have one name, so that neither needs a number."""
        return self.family == "person" or self.name == ANIMAL

    @property
    def is_defining(self) -> bool:
        """Whether a class that is defined as "a ..." of this kind is surely of it."""
        return self.name in ("person", "occupation", "company", "organisation", "venue", "site", "device", "period")


_THING = Kind()
ANIMAL = "creature"  # the entry's name
# Put last among a node's class names, where the ontology lacks the `context` of the kind that they suggest.
OUT_OF_CONTEXT = "(out of context)"
_COLLECTIVE = ending("group|team|band|ensemble|orchestra|choir|crew|family|household|body|board|council|community")
_IMPERSONAL = ending(r"\w+(?:tion|sion|ism|ity|ship)|software|system|machine|robot")


@dataclass(frozen=True)
class _Entry:
    heads: re.Pattern[str]
    firm: bool
    own: Kind
    inherited: Kind | None
    elsewhere: Kind


@cache
def _entries() -> list[_Entry]:
    entries = []
    for name, row in table("kinds").items():
        lists = {key: tuple(row.get(key, ())) for key in ("names", "about", "purpose", "passes")}
        pairs = {key: tuple((ending(when), wording) for when, wording in row.get(key, ())) for key in ("after", "of")}
        own = Kind(name, row["family"], abroad=row.get("abroad", ""), address=row.get("address", ""))
        own = replace(own, is_brief=row.get("brief", False), **lists, **pairs)
        if "context" in row:
            own = replace(own, context=re.compile(rf"\b(?:{row['context']})s?\b"))
        elsewhere = Kind(f"other {name}", own.family, tuple(row.get("elsewhere", ())))
        heads, below = re.sub(r"\n *", "", row["heads"]), row.get("below", ())
        if isinstance(below, str):
            inherited = own if below == "same" else None
        else:
            inherited = Kind(name, own.family, tuple(below), passes=own.passes, is_brief=own.is_brief)
        entries.append(_Entry(re.compile(rf"\b(?:{heads})$"), row.get("firm", False), own, inherited, elsewhere))
    return entries


@lru_cache(maxsize=1 << 14)
def _entry(name: str) -> _Entry | None:
    phrase = head_last(name)
    return next((entry for entry in _entries() if entry.heads.search(phrase)), None)


def is_recognised(name: str) -> bool:
    return _entry(name) is not None


def is_collective(name: str) -> bool:
    return bool(_COLLECTIVE.search(head_last(name)))


def may_be_person(name: str) -> bool:
    """Whether a class that lies under one for people, or for agents of any sort, can stand for one person."""
    return not (is_collective(name) or _IMPERSONAL.search(head_last(name)))


@lru_cache(maxsize=1 << 14)
def kind_of(classes: tuple[str, ...]) -> Kind:
    """The nearest class that is recognised decides, unless a firm ancestor belongs to another family.

    So a chair that is a professor is a person, and a weather station that is equipment is no place.
    """
    found = [(depth, entry) for depth, name in enumerate(classes) if (entry := _entry(name))]
    family = next((entry.own.family for _, entry in found if entry.firm), None)
    for depth, entry in found:
        kind = entry.inherited if depth else entry.own
        is_code = kind and family == "classifier" and (kind.address or kind.family == "code")
        if kind and kind.family == "person" and not family and is_collective(classes[0]):
            return kind_of((classes[0], "organisation"))  # a band is an artist, but no person
        if kind and (is_code or family in (None, kind.family)):
            return entry.elsewhere if kind.context and classes[-1] == OUT_OF_CONTEXT else kind
    return _THING


@lru_cache(maxsize=1 << 14)
def descriptors_of(classes: tuple[str, ...]) -> tuple[str, ...]:
    """A node's family, kind and class, which the tables' `of` and `unless` are matched against."""
    kind = kind_of(classes)
    return kind.family, kind.name, head_last(classes[0]) if classes else "item"
