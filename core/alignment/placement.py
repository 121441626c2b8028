"""Propose a parent in the target for each source class that has no match.

Matched classes serve as examples: each is placed as if its counterpart were not there, and the evidence is
weighed by how well it finds that counterpart's parents.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..rdf.terms import Term
from .conditional_logit import shares
from .entities import EntitySet
from .hierarchy import Hierarchy
from .integer_columns import Ints, among, best, paired
from .numbered_taxonomy import Links, NumberedTaxonomy, taxonomy_of
from .placement_evidence import RULES, EvidenceKind, Hints, Subjects, from_other_ontology, from_own_ontology, hints
from .placement_options import PlacementOptions, Trait, pooled, spread

_EXAMPLES = 500
_MAX_PARENTS = 6
_MIN_PROBABILITY = 0.02
_PHRASES = 3
_BRANCHES = 6


@dataclass(frozen=True)
class ProposedParent:
    iri: Term
    probability: float
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class Placement:
    """The best parent is first. The probability that is left over belongs to "none of these"."""

    subject: Term
    parents: tuple[ProposedParent, ...]


def place(
    source: EntitySet, target: EntitySet, matches: Mapping[Term, Term], about: Collection[Term] | None = None
) -> list[Placement]:
    """A placement for each unmatched class or concept of the source, or for those of them in ``about``."""
    other, taxonomy = taxonomy_of(source), taxonomy_of(target)
    asked = other.numbered(term for term in (other.numbers if about is None else about) if term not in matches)
    if not len(asked) or not len(taxonomy):
        return [Placement(other.entities[number].iri, ()) for number in asked]
    to_own = other.towards(taxonomy, matches)
    edges = taxonomy.edges.where(taxonomy.edges.links & 1 == 0)
    examples = np.flatnonzero(among(to_own, edges.owners))
    there = np.concatenate([asked, examples[spread(len(examples), _EXAMPLES)]])
    selves = to_own[there]
    subjects = Subjects(taxonomy.reading(other, there), selves, _carried(other.edges.at(there), to_own))

    found = pooled(_hints(taxonomy, edges, subjects, other, to_own, there))
    found = _without_selves(found.where(found.links & 1 == 0), edges, selves)
    options = PlacementOptions(taxonomy, edges, subjects, found, (other, "the source"))
    inherited = _carried(other.closure.at(there), to_own)
    scores = options.weigh(_traits(taxonomy, subjects, inherited, options), selves >= 0, edges.at(selves))
    chances = np.floor(shares(options.subjects, scores) * 1000) / 1000

    likely = np.flatnonzero((options.subjects < len(asked)) & (chances >= _MIN_PROBABILITY))
    likely = likely[best(options.subjects[likely], chances[likely], 2 * _MAX_PARENTS)]
    joined = Hierarchy([source, target], matches.items())
    terms = [other.entities[number].iri for number in asked]
    parents: list[list[ProposedParent]] = [[] for _ in terms]
    columns = likely, options.subjects[likely], options.links[likely] >> 1, chances[likely]
    for option, row, number, chance in zip(*(values.tolist() for values in columns), strict=True):
        parent = taxonomy.entities[number].iri
        if len(parents[row]) < _MAX_PARENTS and joined.can_go_under(terms[row], parent):
            parents[row].append(
                ProposedParent(parent, chance, options.evidence(option, 1 if parents[row] else _PHRASES))
            )
    return [Placement(term, tuple(found)) for term, found in zip(terms, parents, strict=True)]


def _carried(foreign: Links, to_own: Ints) -> Links:
    owners, links = foreign.where(to_own[foreign.links >> 1] >= 0)
    return Links.of(paired(owners, 2 * to_own[links >> 1] + (links & 1)))


def _hints(
    taxonomy: NumberedTaxonomy, edges: Links, subjects: Subjects, other: NumberedTaxonomy, to_own: Ints, there: Ints
) -> Iterator[Hints]:
    selves = subjects.selves
    yield from from_own_ontology(taxonomy, edges, subjects, other.openings[there])
    external = pooled(from_other_ontology(other, to_own, edges, there, selves))
    yield external

    # Below a matched ancestor, only the largest branches: names and siblings point to the others.
    sizes = np.bincount(edges.links >> 1, minlength=len(taxonomy))[edges.owners]
    largest = best(edges.links, sizes, _BRANCHES)
    branches = Links(edges.links[largest] >> 1, 2 * edges.owners[largest]).where(sizes[largest] > 0)
    anchors = external.where((external.rules == RULES.index(EvidenceKind.ABOVE_IN_OTHER)) & (external.links & 1 == 0))
    level = Links(np.arange(len(anchors.links)), anchors.links)
    for depth in (1, 2):
        at, links = level = level.then(branches)
        strengths, witnesses = anchors.strengths[at] / depth, anchors.links[at] >> 1
        near = hints(EvidenceKind.NEAR_IN_OTHER, anchors.subjects[at], links, strengths, witnesses)
        yield near.where(links >> 1 != selves[near.subjects])


def _without_selves(found: Hints, edges: Links, selves: Ints) -> Hints:
    """Redirect the hints that point at an example's own counterpart to that counterpart's parents."""
    is_own = found.links >> 1 == selves[found.subjects]
    own = found.where(is_own & (found.trials > 0) & (found.rules != RULES.index(EvidenceKind.ANALOGY)))
    positions, links = edges.at(selves[own.subjects])
    return pooled([found.where(~is_own), own.where(positions)._replace(links=links)])


def _traits(taxonomy: NumberedTaxonomy, subjects: Subjects, inherited: Links, options: PlacementOptions) -> list[Trait]:
    expected = taxonomy.implied(inherited)
    return [
        (options.agreement(subjects.told.keys) > 0, 0.5, 0.0),
        (options.agreement(inherited.keys) > 0, 0.5, 0.0),
        (among(options.keys, expected.keys), 0.0, 0.0),
        (options.agreement(expected.keys), 0.0, 0.0),
        (options.agreement(options.keys) > 0, 0.0, 0.0),
    ]
