"""How a pattern loses its freedom, step by step, when its copies fail validation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...rdf.terms import Term
from ...rdf.vocabulary import RDFS
from ...shapes.sparql_as_shapes import predicates_in
from ...shapes.verdict import Violation
from .template import NodeTemplate

# A copy may vary; is as in the scenario; so are the nodes that it links to; there is one copy; there is none.
FREE, EXACT, SURROUNDED, ONCE, BANNED = range(5)


@dataclass
class FallbackLevels:
    """What validation has taught about the patterns."""

    pinned: set[tuple[int, Term]] = field(default_factory=set)  # properties that stay as in the scenario
    tied: set[tuple[int, int]] = field(default_factory=set)  # the first's copies link to the second's in their cluster
    levels: dict[int, int] = field(default_factory=dict)
    core_only: set[tuple[int, Term]] = field(default_factory=set)  # properties that no later chunk writes


def restrain(
    caution: FallbackLevels, place: int, pattern: NodeTemplate, faults: Sequence[Violation], least: int
) -> None:
    """Pin the properties that the faults name, or if that has been tried, go up a level."""
    paths = {(fault.query, fault.path or "") for fault in faults}
    named = {p for query, path in paths for p in (predicates_in(query) if query else re.findall(r"<[^>]*>", path))}
    # A node lacks a link that it needs if the cluster's source gave it to an earlier node, before this one was made.
    ties = {(source, place) for source in pattern.brings if any("^" in path for _, path in paths)}
    if ties - caution.tied and not least:
        caution.tied |= ties
        return
    pins = {(place, part.predicate) for part in (*pattern.values, *pattern.links) if part.predicate in named}
    if pins - caution.pinned and not least:
        caution.pinned |= pins
        return
    level = caution.levels[place] = min(max(caution.levels.get(place, FREE) + 1, least), BANNED)
    for link in pattern.links if level >= SURROUNDED else ():
        caution.levels[link.targets[0]] = max(caution.levels.get(link.targets[0], FREE), EXACT)


def keep_to_core(caution: FallbackLevels, place: int, pattern: NodeTemplate, predicate: Term) -> None:
    """Let no later chunk write a property of a pattern. If its copies need the property, the core has the only ones."""
    caution.core_only.add((place, predicate))
    if any(part.predicate == predicate and part.chance == 1 for part in (*pattern.values, *pattern.links)):
        caution.levels[place] = max(caution.levels.get(place, FREE), ONCE)


def cautious(place: int, pattern: NodeTemplate, caution: FallbackLevels) -> NodeTemplate:
    """The pattern, with less freedom where its copies have failed."""
    exact = caution.levels.get(place, FREE) >= EXACT

    def is_pinned(predicate: Term) -> bool:
        return (place, predicate) in caution.pinned or (exact and predicate != RDFS.label)

    if caution.core_only:
        values = [value for value in pattern.values if (place, value.predicate) not in caution.core_only]
        links = [link for link in pattern.links if (place, link.predicate) not in caution.core_only]
        pattern = replace(pattern, values=values, links=links)
    if caution.tied:
        tied = [
            k._replace(owned=True, local=True) if (place, k.targets[0]) in caution.tied else k for k in pattern.links
        ]
        pattern = replace(pattern, links=tied)
    if not any(is_pinned(part.predicate) for part in (*pattern.values, *pattern.links)):
        return pattern
    values = [v._replace(chance=1, place=-1, options=()) if is_pinned(v.predicate) else v for v in pattern.values]
    links = [
        link._replace(chance=1, targets=link.targets[:1], owned=link.owned or exact, room=0, sharers=0)
        if is_pinned(link.predicate)
        else link
        for link in pattern.links
    ]
    return replace(pattern, values=values, links=links)
