"""Well-known IRIs for the members of classes such as languages, licences and media types."""

from collections.abc import Collection
from functools import cache
from random import Random
from typing import Any

from ...rdf.terms import Term, iri
from .kinds import kind_of
from .rules import table
from .templates import FIELD, Facts


def addresses(classes: tuple[str, ...]) -> Collection[Term]:
    """What a node of these classes could be known as, the commonest first. Most classes have none."""
    template = kind_of(classes).address
    return _listed(template) if template else ()


def picks_at(template: str, node: Term) -> dict[str, Any]:
    """The row that a node's address stands for, if the template gave it that address."""
    return _listed(template).get(node, {}) if template else {}


@cache
def _listed(template: str) -> dict[Term, dict[str, Any]]:
    [name] = {field.partition(":")[0].partition(".")[0] for field in FIELD.findall(template)}
    facts, listed = Facts(Random(0)), {}
    facts.fresh = False
    for row in table("words")[name]:
        facts.picks = {name: row}
        listed[iri(facts.fill(template))] = facts.picks
    return listed
