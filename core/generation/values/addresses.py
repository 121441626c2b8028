"""Well-known IRIs for the members of classes such as languages, licences and media types."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from random import Random
from typing import Any

from ...rdf.terms import Term, iri
from ...text.tokens import fold, runs
from .kinds import kind_of
from .phrases import head_last
from .rules import table
from .templates import FIELD, Facts

_SAYS_NO_MORE = {"licence", "license", "file", "files", "format", "language", "the", "updated", "international"}


def addresses(classes: tuple[str, ...]) -> Collection[Term]:
    """What a node of these classes could be known as, the commonest first. Most classes have none."""
    template = kind_of(classes).address
    listed = _listed(template) if template else {}
    if "{unit." not in template:
        return listed
    return [address for address, picks in listed.items() if picks["unit"] in units_for(classes[0])]


def units_for(name: str) -> list[dict[str, Any]]:
    """The units of the quantity that a name such as "temperature unit" mentions, or all if it mentions none."""
    return units_measuring(name) or table("words")["unit"]


def likely_unit(names: Iterable[str]) -> dict[str, Any] | None:
    """The usual unit for the first of these names that mentions a quantity."""
    return next((rows[0] for rows in map(units_measuring, names) if rows), None)


def everyday_unit(turn: int) -> dict[str, Any]:
    """Of a quantity that nothing explains, a weight or a length is the least likely to be absurd."""
    rows = [row for quantity in ("mass", "length") for row in units_measuring(quantity)]
    return rows[turn % len(rows)]


def units_measuring(name: str) -> list[dict[str, Any]]:
    return [row for row in table("words")["unit"] if re.search(rf"\b(?:{row['measures']})\b", head_last(name))]


def address_for(classes: tuple[str, ...], label: str) -> Term | None:
    """The well-known IRI that a label names for a node of these classes, if there is one.

    >>> address_for(("linguistic system",), "Nederlands")
    '<http://publications.europa.eu/resource/authority/language/NLD>'
    """
    template = kind_of(classes).address
    listed = _listed(template) if template else {}
    return next((address for address, picks in listed.items() if _is_named(picks, label)), None)


def contradicts(address: Term, label: str) -> bool:
    """Whether an IRI is that of a well-known code, and the label is not one of that code's names."""
    picks = _codes().get(address)
    return picks is not None and not _is_named(picks, label)


def codes_clash(one: Term, other: Term) -> bool:
    """Whether two lists' IRIs name different things of one sort, as the media type of CSV and the file type JSON do."""
    first, second = (_codes().get(address, {}) for address in (one, other))
    in_one_list = any(one in _listed(template) and other in _listed(template) for template in _templates())
    return first.keys() == second.keys() and first != second and not in_one_list


def picks_at(template: str, node: Term) -> dict[str, Any]:
    """The row that a node's address stands for, if the template gave it that address."""
    return _listed(template).get(node, {}) if template else {}


def _is_named(picks: dict[str, Any], label: str) -> bool:
    [(name, row)] = picks.items()
    if not isinstance(row, dict):
        return False
    cells = [cell for column, cell in row.items() if column not in ("measures", "observed")]
    known = {_key(one) for one in (*cells, *table("code-names").get(name, {}).get(row["name"], "").split(", ")) if one}
    return any(_key(part) in known for part in (label, *re.split(r"[()]", label)))


def _key(name: str) -> str:
    """Without case, accents, punctuation and words that only repeat the class. A sign such as "%" stays as it is."""
    return "".join(word for word in runs(fold(name)) if word not in _SAYS_NO_MORE) or name.strip()


@cache
def _templates() -> tuple[str, ...]:
    return tuple(row["address"] for row in table("kinds").values() if "address" in row)


@cache
def _codes() -> dict[Term, dict[str, Any]]:
    """Every listed code. A made-up page is no code, and suits any label."""
    return {address: picks for one in _templates() if "example." not in one for address, picks in _listed(one).items()}


@cache
def _listed(template: str) -> dict[Term, dict[str, Any]]:
    [name] = {field.partition(":")[0].partition(".")[0] for field in FIELD.findall(template)}
    facts, listed = Facts(Random(0)), {}
    facts.fresh = False
    for row in table("words")[name]:
        facts.picks = {name: row}
        listed[iri(facts.fill(template))] = facts.picks
    return listed
