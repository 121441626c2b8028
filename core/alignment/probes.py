"""Probes: questions with known answers that look like open ones, to measure a model's reliability."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import TypeVar

from rapidfuzz.fuzz import token_set_ratio

from ..rdf.terms import Term
from ..rdf.traversal import reachable
from ..text.tokens import compact
from .entities import EntitySet
from .questions import NO, NONE, RELATIONS, YES, AlignmentQuestion, Side, Task
from .relations import BROAD, NARROW, Relation

T = TypeVar("T")

MOST = 200
_FOR_MATCHES = 60
_DISTRACTORS = 4
_NEIGHBOURS = 30


def probes(task: Task, source: EntitySet, target: EntitySet, exact: Mapping[Term, Term]) -> list[AlignmentQuestion]:
    """The probes for a task, in the order to ask them. Positive and negative ones alternate."""
    draw = random.Random(0)
    pairs = draw.sample(sorted(exact.items()), len(exact))
    if task == "match":
        found = islice(_matches(source, target, pairs, draw), _FOR_MATCHES)
    elif task == "edge":
        found = chain(_edges(source, "source", draw), _edges(target, "target", draw))
    else:
        found = _placements(source, target, pairs, draw)
    return list({probe.id: probe for probe in islice(found, MOST)}.values())


def _probe(
    task: Task, subject: Term, other: Term, options: Sequence[str], truth: str, side: Side = "source"
) -> AlignmentQuestion:
    return AlignmentQuestion(task, subject, other, dict.fromkeys(options, 1 / len(options)), {}, side, truth=truth)


def _matches(
    source: EntitySet, target: EntitySet, pairs: list[tuple[Term, Term]], draw: random.Random
) -> Iterator[AlignmentQuestion]:
    """Half have the term's counterpart among the candidates. The rest have its parent, its child, or neither.

    Most are made within one ontology, so that there are enough where few terms match, or none.
    """
    synonyms = (
        _choice(s, "source", t, _unrelated(target, t, draw), YES)
        for s, t in pairs
        if compact(source.label(s)) != compact(target.label(t))
    )

    def within(truth: str, link: Relation | None) -> Iterator[AlignmentQuestion]:
        drawn = (draw.sample(list(ontology.entities), len(ontology.entities)) for ontology in (source, target))
        for term in _in_turn(*drawn):
            side: Side = "source" if term in source.entities else "target"
            ontology = source if side == "source" else target
            near = {
                None: [term if truth == YES else ""],
                BROAD: ontology.parents(term),
                NARROW: ontology.children(term),
            }
            for other in near[link][:1]:
                is_namesake = link and compact(ontology.label(term)) == compact(ontology.label(other))
                if not is_namesake and ((wrong := _unrelated(ontology, term, draw)) or other):
                    yield _choice(term, side, other, wrong, truth, link)

    positive = _in_turn(synonyms, within(YES, None))
    negative = _in_turn(within(NO, BROAD), within(NO, NARROW), within(NO, None))
    return chain.from_iterable(zip(positive, negative, strict=False))


def _in_turn(*streams: Iterable[T]) -> Iterator[T]:
    return (item for items in zip_longest(*streams) for item in items if item is not None)


def _choice(
    subject: Term, side: Side, right: Term, wrong: Sequence[Term], truth: str, link: Relation | None = None
) -> AlignmentQuestion:
    options = tuple(filter(None, (right, *wrong)))
    return replace(_probe("match", subject, right, (YES, NO), truth, side), options=options, link=link)


def _unrelated(ontology: EntitySet, term: Term, draw: random.Random) -> list[Term]:
    """Wrong candidates of a term's own kind: the siblings whose labels are most like its own, and some others."""
    entity, everything = ontology.entities[term], list(ontology.entities)
    siblings = sorted(_siblings(ontology, term), key=lambda near: -token_set_ratio(entity.label, ontology.label(near)))
    own, names = {term, *ontology.ancestors(term)}, {compact(name.text) for name in entity.names}
    wrong = (
        other
        for other in dict.fromkeys((*siblings[:2], *draw.sample(everything, min(len(everything), _NEIGHBOURS))))
        if other not in own and ontology.entities[other].kind == entity.kind
        if compact(ontology.label(other)) not in names and term not in ontology.ancestors(other)
    )
    return list(islice(wrong, _DISTRACTORS))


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
