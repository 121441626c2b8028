"""Score extraction and placement, with no model, by taking away what an ontology knows.

python evals/completion.py DATA [--task anatomy] [--first-seed 0]

DATA/TASK holds source.*, target.* and reference.rdf.
"""

import argparse
import random
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from owlsmith.adapters.loader import load
from owlsmith.core.alignment.alignment_format import read_alignment
from owlsmith.core.alignment.extraction import Edge, Relation, propose_edges
from owlsmith.core.alignment.matching import match
from owlsmith.core.alignment.ontology import Ontology, reached, read_ontology
from owlsmith.core.alignment.placement import Placement, place
from owlsmith.core.alignment.validation import validate
from owlsmith.core.rdf.terms import Term
from owlsmith.state.settings import Settings

Triple = tuple[Term, Relation, Term]
SEEDS = 5


class Hidden(NamedTuple):
    ontology: Ontology
    edges: frozenset[Triple]

    @property
    def about(self) -> list[Term]:
        return sorted({subject for subject, _, _ in self.edges})


class Removed(NamedTuple):
    target: Ontology
    # For each source class that lost its counterpart: the counterpart's parents, and its ancestors that count.
    parents: dict[Term, frozenset[Term]]
    ancestors: dict[Term, frozenset[Term]]

    @property
    def about(self) -> list[Term]:
        return sorted(self.parents)


def hide_edges(ontology: Ontology, seed: int, count: int = 150) -> Hidden:
    """Take away random direct edges, at most a fifth of them."""
    edges: list[Triple] = [
        (iri, relation, end)
        for iri, entity in sorted(ontology.entities.items())
        if entity.kind in ("class", "concept")
        for relation, ends in (("subClassOf", entity.parents), ("part_of", entity.wholes))
        for end in sorted(ends)
    ]
    hidden = frozenset(random.Random(seed).sample(edges, min(count, len(edges) // 5)))
    entities = dict(ontology.entities)
    for iri, _, _ in hidden:
        entities[iri] = replace(
            entities[iri],
            parents=tuple(end for end in entities[iri].parents if (iri, "subClassOf", end) not in hidden),
            wholes=tuple(end for end in entities[iri].wholes if (iri, "part_of", end) not in hidden),
        )
    return Hidden(replace(ontology, entities=entities), hidden)


def remove_classes(target: Ontology, reference: Iterable[tuple[Term, Term]], seed: int, count: int = 100) -> Removed:
    """Take away random matched classes that have a parent, at most a third of them. Children move up."""
    classes = {iri for iri, entity in target.entities.items() if entity.kind in ("class", "concept")}
    sources = {there: here for here, there in sorted(reference) if there in classes and target.parents(there)}
    pairs = sorted({here: there for there, here in sources.items()}.items())
    lost = dict(random.Random(seed).sample(pairs, min(count, len(pairs) // 3)))
    gone = set(lost.values())

    def remaining(parents: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(p for p in reached(parents, lambda p: target.parents(p) if p in gone else ()) if p not in gone)

    entities = {
        iri: replace(e, parents=remaining(e.parents), wholes=tuple(w for w in e.wholes if w not in gone))
        for iri, e in target.entities.items()
        if iri not in gone
    }
    disjoint = tuple(tuple(term for term in group if term not in gone) for group in target.disjoint)
    links = tuple(link for link in target.links if gone.isdisjoint(link))
    above = frozenset().union(*map(target.ancestors, gone))
    vast = {iri for iri in above if len(reached([iri], target.children)) > len(classes) / 2}
    parents = {here: frozenset(target.parents(there)) for here, there in lost.items()}
    ancestors = {here: target.ancestors(there) - vast | parents[here] for here, there in lost.items()}
    return Removed(replace(target, entities=entities, disjoint=disjoint, links=links), parents, ancestors)


def likely_edges(edges: Iterable[Edge]) -> set[Triple]:
    return {(e.subject, r, e.object) for e in edges for r, probability in e.probabilities.items() if probability > 0.5}


def best_parents(placements: Iterable[Placement]) -> dict[Term, Term]:
    return {placement.subject: placement.parents[0].iri for placement in placements if placement.parents}


def score_edges(proposed: Collection[Triple], hidden: Hidden) -> dict[str, float]:
    right = len(hidden.edges.intersection(proposed))
    return {"precision": right / max(len(proposed), 1), "recall": right / max(len(hidden.edges), 1)}


def score_placements(chosen: Mapping[Term, Term], removed: Removed) -> dict[str, float]:
    """A class that is not in ``chosen``, because it was wrongly matched or not placed, is a miss."""
    return {
        name: sum(chosen.get(iri) in right for iri, right in answers.items()) / max(len(answers), 1)
        for name, answers in (("correct", removed.ancestors), ("exact", removed.parents))
    }


def read_task(folder: Path) -> tuple[Ontology, Ontology, list[tuple[Term, Term]]]:
    source, target = (
        read_ontology(load([next(folder.glob(f"{side}.*"))], Settings(offline=True))) for side in ("source", "target")
    )
    reference = folder / "reference.rdf"
    return source, target, list(read_alignment(reference.read_bytes(), str(reference)).pairs)


def matched(source: Ontology, target: Ontology) -> dict[Term, Term]:
    likely = (candidate for candidate in match(source, target).candidates if candidate.probability > 0.5)
    return {kept.source: kept.target for kept in validate(likely, source, target).kept}
