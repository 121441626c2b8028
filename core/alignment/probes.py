"""Probes: questions with known answers that look like open ones, to measure a model's reliability."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest

from rapidfuzz.fuzz import token_set_ratio

from ..rdf.terms import Term
from ..rdf.traversal import reachable
from ..text.tokens import compact
from .entities import EntitySet
from .questions import NO, NONE, RELATIONS, YES, AlignmentQuestion, Side, Task

MOST = 200
_DISTRACTORS = 4
_NEIGHBOURS = 30


def probes(task: Task, source: EntitySet, target: EntitySet, exact: Mapping[Term, Term]) -> list[AlignmentQuestion]:
    """The probes for a task, in the order to ask them. Positive and negative ones alternate."""
    draw = random.Random(0)
    pairs = draw.sample(sorted(exact.items()), len(exact))
    if task == "match":
        found = chain(_matches(source, target, pairs), _identities(source, draw))
    elif task == "edge":
        found = chain(_edges(source, "source", draw), _edges(target, "target", draw))
    else:
        found = _placements(source, target, pairs, draw)
    return list({probe.id: probe for probe in islice(found, MOST)}.values())


def _probe(
    task: Task, subject: Term, other: Term, options: Sequence[str], truth: str, side: Side = "source"
) -> AlignmentQuestion:
    return AlignmentQuestion(task, subject, other, dict.fromkeys(options, 1 / len(options)), {}, side, truth=truth)


def _matches(source: EntitySet, target: EntitySet, pairs: list[tuple[Term, Term]]) -> Iterator[AlignmentQuestion]:
    """Match probes from exact matches. A wrong partner is the sibling whose label is most like the right one."""
    taken = {t: s for s, t in pairs}
    ranked = sorted(pairs, key=lambda pair: compact(source.label(pair[0])) == compact(target.label(pair[1])))
    for (s, t), (other, its_own) in zip(ranked, reversed(pairs), strict=True):
        rivals = [near for near in _siblings(target, its_own) if near in taken]
        if rivals or t != its_own:
            rival = max(rivals or [t], key=lambda near: token_set_ratio(source.label(other), target.label(near)))
            yield _probe("match", s, t, (YES, NO), YES)
            yield _probe("match", other, rival, (YES, NO), NO)


def _identities(ontology: EntitySet, draw: random.Random) -> Iterator[AlignmentQuestion]:
    """Match probes for when exact matches are few: a term is itself, and is no other term of its ontology."""
    terms = draw.sample(list(ontology.entities), len(ontology.entities))
    for term, other in zip(terms, [*terms[1:], terms[0]], strict=True):
        rival = next(iter(_siblings(ontology, other)), term)
        if compact(ontology.label(rival)) != compact(ontology.label(other)):
            yield _probe("match", term, term, (YES, NO), YES)
            yield _probe("match", other, rival, (YES, NO), NO)


def _edges(ontology: EntitySet, side: Side, draw: random.Random) -> Iterator[AlignmentQuestion]:
    """An asserted edge holds, and none runs from a class down to one of its own parts or subclasses."""
    classes = [entity for entity in ontology.entities.values() if not entity.kind.endswith("property")]
    above = [(e.iri, parent, RELATIONS[0]) for e in classes for parent in e.parents if parent not in e.wholes]
    within = [(e.iri, whole, RELATIONS[1]) for e in classes for whole in e.wholes if whole not in e.parents]
    mixed = zip_longest(draw.sample(above, len(above)), draw.sample(within, len(within)))
    edges, options = [edge for both in mixed for edge in both if edge], (*RELATIONS, NONE)

    def upward(term: Term) -> tuple[Term, ...]:
        return (*ontology.entities[term].parents, *ontology.entities[term].wholes)

    for (lower, upper, relation), (child, parent, _) in zip(edges, reversed(edges), strict=True):
        unrelated = next((term for term in _siblings(ontology, child) if draw.random() < 0.5), parent)
        if child not in reachable([unrelated], upward):
            yield _probe("edge", lower, upper, options, relation, side)
            yield _probe("edge", unrelated, child, options, NONE, side)


def _placements(
    source: EntitySet, target: EntitySet, pairs: list[tuple[Term, Term]], draw: random.Random
) -> Iterator[AlignmentQuestion]:
    """A matched class belongs under its counterpart's parent, which one question in three leaves out."""
    placed = [(s, t) for s, t in pairs if target.parents(t) and not source.entities[s].kind.endswith("property")]
    parents = sorted({parent for _, t in placed for parent in target.parents(t)})
    for turn, (s, t) in enumerate(placed):
        parent, own = target.parents(t)[0], {t, *target.ancestors(t)}
        near = chain(_siblings(target, parent)[:2], draw.sample(parents, min(len(parents), 2 * _DISTRACTORS)))
        wrong = [term for term in dict.fromkeys(near) if term not in own][:_DISTRACTORS]
        if wrong:
            offered = wrong if turn % 3 == 2 else [parent, *wrong]
            yield _probe("place", s, "", (*offered, NONE), parent if parent in offered else NONE)


def _siblings(ontology: EntitySet, term: Term) -> list[Term]:
    beside = (other for parent in ontology.parents(term) for other in ontology.children(parent) if other != term)
    return list(islice(beside, _NEIGHBOURS))
