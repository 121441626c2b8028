"""Propose the subClassOf and part_of edges that an ontology seems to lack.

Some asserted edges are hidden in turn, and the evidence is weighed by how well it finds them again.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

import numpy as np

from ..rdf.terms import Term
from .conditional_logit import ChoiceSets, shares
from .edge_checks import EdgeChecks
from .entities import EntitySet
from .integer_columns import Floats, Ints, among, best, find, paired
from .numbered_taxonomy import Links, NumberedTaxonomy, taxonomy_of
from .placement_evidence import EvidenceKind, Hints, Subjects, from_other_ontology, from_own_ontology, votes
from .placement_options import PlacementOptions, Trait, pooled, spread

Relation = Literal["subClassOf", "part_of"]
_RELATIONS: tuple[Relation, ...] = ("subClassOf", "part_of")

_EXAMPLES = 700
_MIN_PROBABILITY = 0.1
_MAX_PER_CLASS = 3
_PHRASES = 3
# Bounds on how many edges are taken to be missing for each that is asserted.
_LEAST_MISSING, _MOST_MISSING = 0.05, 0.3


@dataclass(frozen=True)
class Edge:
    """The probability that is left over belongs to "no edge". For concepts, subClassOf means skos:broader."""

    subject: Term
    object: Term
    probabilities: dict[Relation, float]
    evidence: tuple[str, ...]


def propose_edges(
    ontology: EntitySet,
    *,
    other: EntitySet | None = None,
    counterparts: Mapping[Term, Term] = MappingProxyType({}),
    about: Collection[Term] | None = None,
) -> list[Edge]:
    """Likely edges, the likeliest first. Those above 0.5 can all be added together.

    ``counterparts`` leads from this ontology to ``other``. ``about`` names classes known to lack an edge.
    """
    taxonomy = taxonomy_of(ontology)
    asked = np.arange(len(taxonomy)) if about is None else taxonomy.numbered(about)
    if not len(asked):
        return []
    hidden = taxonomy.edges.where(spread(len(taxonomy.edges.links), _EXAMPLES))
    answers = Links(len(asked) + np.arange(len(hidden.links)), hidden.links)
    selves = np.concatenate([asked, hidden.owners])
    told = taxonomy.edges.at(selves)
    subjects = Subjects(taxonomy.words[selves], selves, told.where(~among(told.keys, answers.keys)))

    external = taxonomy_of(other) if other and counterparts else None
    found = pooled(_hints(taxonomy, subjects, external, counterparts))
    implied = taxonomy.implied(subjects.told)
    found = _possible(taxonomy, subjects, implied, found)
    options = PlacementOptions(
        taxonomy, taxonomy.edges, subjects, found, None if external is None else (external, "the other ontology")
    )
    is_example = np.arange(len(selves)) >= len(asked)
    scores = options.weigh(_traits(subjects, implied, options), is_example, answers)
    chances = shares(options.subjects, scores)
    if about is None:
        chances *= _lacking(taxonomy, subjects, options.subjects, scores)[options.subjects]
        # The parents of a borrowed term are stated elsewhere.
        chances[np.array([entity.borrowed for entity in taxonomy.entities])[selves[options.subjects]]] = 0
    return _edges(EdgeChecks(ontology), taxonomy, selves, options, np.where(is_example[options.subjects], 0, chances))


def _hints(
    taxonomy: NumberedTaxonomy, subjects: Subjects, other: NumberedTaxonomy | None, counterparts: Mapping[Term, Term]
) -> Iterator[Hints]:
    edges, selves = taxonomy.edges, subjects.selves
    yield from from_own_ontology(taxonomy, edges, subjects, taxonomy.openings[selves])
    yield votes(EvidenceKind.CHILDREN, edges, edges, Links(np.arange(len(selves)), 2 * selves), selves)
    if other is not None:
        to_own = other.towards(taxonomy, {there: here for here, there in sorted(counterparts.items())})
        yield from from_other_ontology(other, to_own, edges, taxonomy.towards(other, counterparts)[selves], selves)


def _possible(taxonomy: NumberedTaxonomy, subjects: Subjects, implied: Links, found: Hints) -> Hints:
    selves, objects = subjects.selves[found.subjects], found.links >> 1
    keep = (objects != selves) & (taxonomy.is_concept[objects] == taxonomy.is_concept[selves])
    keep &= ~among(paired(found.subjects, found.links), implied.keys)
    keep &= ~among(paired(objects, selves), Links.of(paired(taxonomy.closure.owners, taxonomy.closure.links >> 1)).keys)
    if not taxonomy.has_parts:
        keep &= found.links & 1 == 0
    return found.where(keep)


def _traits(subjects: Subjects, implied: Links, options: PlacementOptions) -> list[Trait]:
    told, rows, links = subjects.told, options.subjects, options.links
    held = np.bincount(2 * told.owners + (told.links & 1), minlength=2 * len(subjects.selves)) > 0
    return [
        (held[2 * rows], -1.0, 0.5),
        (held[2 * rows + 1], 0.5, -1.0),
        (among(paired(rows, links ^ 1), implied.keys), -1.0, -3.0),
        (among(paired(rows, links ^ 1), told.keys), -3.0, -3.0),
        (options.agreement(told.keys) > 0, 0.0, 0.0),
        (options.agreement(implied.keys), 0.0, 0.0),
        (options.agreement(options.keys) > 0, 0.5, 0.5),
        (options.is_above_another(), -0.5, -0.5),
    ]


def _lacking(taxonomy: NumberedTaxonomy, subjects: Subjects, rows: Ints, scores: Floats) -> Floats:
    """The probability that each subject lacks an edge, from how classes with one hidden differ from the rest."""
    size = len(subjects.selves)
    pull = np.log1p(np.bincount(rows, np.exp(np.minimum(scores, 30)), size))
    is_loose = np.bincount(subjects.told.owners, minlength=size) == 0
    below = np.log1p(np.bincount(taxonomy.closure.links >> 1, minlength=len(taxonomy)))[subjects.selves]
    # A class with no edge has probably lost one, unless much is under it: then it is a root.
    table = np.column_stack([np.ones(size), pull, is_loose, is_loose * below])
    at, columns = np.nonzero(table)
    choices = ChoiceSets(np.arange(size), at, columns, table[at, columns])
    defaults = np.array([-4.0, 1.0, 3.0, -0.7])
    if size == len(taxonomy):
        return shares(choices.questions, choices.scores(defaults))
    sampled = (size - len(taxonomy)) / len(taxonomy.edges.links)
    defaults[0] += np.log(sampled / _LEAST_MISSING)
    signs = choices.scores(choices.fit(np.ones(size, bool), np.arange(size) >= len(taxonomy), defaults))

    # Classes that look like the clearest quarter of the examples mostly do lack an edge, which gives the base rate.
    examples = np.sort(signs[len(taxonomy) :])
    clear = (signs[: len(taxonomy)] > examples[3 * len(examples) // 4]).sum()
    missing = np.clip(3 * clear / len(taxonomy.edges.links), _LEAST_MISSING, _MOST_MISSING)
    return shares(choices.questions, signs + np.log(missing / sampled))


def _edges(
    checks: EdgeChecks, taxonomy: NumberedTaxonomy, selves: Ints, options: PlacementOptions, chances: Floats
) -> list[Edge]:
    # Rounding down keeps sums below one, and the last bits of the arithmetic out of the output.
    chances = np.floor(chances * 1000) / 1000
    likely = np.flatnonzero(chances >= _MIN_PROBABILITY)
    likely = likely[best(options.subjects[likely], chances[likely], _MAX_PER_CLASS)]
    likely = likely[np.argsort(-chances[likely], kind="stable")]
    twins = find(options.keys[likely] ^ 1, options.keys)
    edges: dict[tuple[Term, Term], Edge] = {}
    for option, twin in zip(likely.tolist(), twins.tolist(), strict=True):
        subject = taxonomy.entities[selves[options.subjects[option]]].iri
        object, part = taxonomy.entities[options.links[option] >> 1].iri, bool(options.links[option] & 1)
        if (subject, object) in edges or not checks.allows(subject, object, part=part):
            continue
        probabilities: dict[Relation, float] = {_RELATIONS[part]: float(chances[option])}
        if twin >= 0 and chances[twin] and checks.allows(subject, object, part=not part):
            probabilities[_RELATIONS[not part]] = float(chances[twin])
        edges[subject, object] = Edge(subject, object, probabilities, options.evidence(option, _PHRASES))
        if chances[option] > 0.5:
            checks.add(subject, object, part=part)
    return list(edges.values())
