"""Fallback levels for a node template. Each allows less variation, and is used when copies fail validation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...rdf.terms import Term
from ...rdf.vocabulary import RDFS
from ...shapes.verdict import Violation
from ..repair import mentioned_iris
from .template import NodeTemplate

# FREE: a copy may vary. EXACT: it is as in the scenario. SURROUNDED: so are the nodes that it links to.
# ONCE: there is one copy. BANNED: there is none.
FREE, EXACT, SURROUNDED, ONCE, BANNED = range(5)


@dataclass
class FallbackLevels:
    """The restrictions that failed validations have put on the templates."""

    pinned: set[tuple[int, Term]] = field(default_factory=set)  # properties that stay as in the scenario
    tied: set[tuple[int, int]] = field(default_factory=set)  # the first's copies link to the second's in their cluster
    levels: dict[int, int] = field(default_factory=dict)
    core_only: set[tuple[int, Term]] = field(default_factory=set)  # properties that no later chunk writes


def fall_back(
    fallbacks: FallbackLevels, place: int, template: NodeTemplate, faults: Sequence[Violation], least: int
) -> None:
    """Pin the properties that the faults name, or if that has been tried, go up a level."""
    named = mentioned_iris(faults)
    # A node lacks a link that it needs if the cluster's source gave it to an earlier node, before this one was made.
    ties = {(source, place) for source in template.brings if any("^" in (fault.path or "") for fault in faults)}
    if ties - fallbacks.tied and not least:
        fallbacks.tied |= ties
        return
    pins = {(place, part.predicate) for part in (*template.values, *template.links) if part.predicate in named}
    if pins - fallbacks.pinned and not least:
        fallbacks.pinned |= pins
        return
    level = fallbacks.levels[place] = min(max(fallbacks.levels.get(place, FREE) + 1, least), BANNED)
    for link in template.links if level >= SURROUNDED else ():
        fallbacks.levels[link.targets[0]] = max(fallbacks.levels.get(link.targets[0], FREE), EXACT)


def keep_to_core(fallbacks: FallbackLevels, place: int, template: NodeTemplate, predicate: Term) -> None:
    """Let no later chunk write a property of a template. If its copies need it, the core has the only ones."""
    fallbacks.core_only.add((place, predicate))
    if any(part.predicate == predicate and part.chance == 1 for part in (*template.values, *template.links)):
        fallbacks.levels[place] = max(fallbacks.levels.get(place, FREE), ONCE)


def with_fallbacks(place: int, template: NodeTemplate, fallbacks: FallbackLevels) -> NodeTemplate:
    """The template, with less variation where its copies have failed."""
    exact = fallbacks.levels.get(place, FREE) >= EXACT

    def is_pinned(predicate: Term) -> bool:
        return (place, predicate) in fallbacks.pinned or (exact and predicate != RDFS.label)

    if fallbacks.core_only:
        values = [value for value in template.values if (place, value.predicate) not in fallbacks.core_only]
        links = [link for link in template.links if (place, link.predicate) not in fallbacks.core_only]
        template = replace(template, values=values, links=links)
    if fallbacks.tied:
        tied = [
            k._replace(owned=True, local=True) if (place, k.targets[0]) in fallbacks.tied else k for k in template.links
        ]
        template = replace(template, links=tied)
    if not any(is_pinned(part.predicate) for part in (*template.values, *template.links)):
        return template
    values = [v._replace(chance=1, place=-1, options=()) if is_pinned(v.predicate) else v for v in template.values]
    links = [
        link._replace(chance=1, targets=link.targets[:1], owned=link.owned or exact, room=0, sharers=0)
        if is_pinned(link.predicate)
        else link
        for link in template.links
    ]
    return replace(template, values=values, links=links)
