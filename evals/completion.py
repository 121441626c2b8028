"""Score extraction and placement, with no model, by taking away what an ontology knows.

python evals/completion.py DATA [--task anatomy] [--first-seed 0]

DATA/TASK holds source.*, target.* and reference.rdf.
"""

import argparse
import gc
import random
import re
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from owlsmith.adapters.loader import load
from owlsmith.core.alignment.alignment_format import read_alignment
from owlsmith.core.alignment.conflicts import validate
from owlsmith.core.alignment.entities import EntitySet, read_ontology
from owlsmith.core.alignment.matching import match
from owlsmith.core.alignment.missing_edges import Edge, Relation, propose_edges
from owlsmith.core.alignment.placement import Placement, place
from owlsmith.core.rdf.terms import Term
from owlsmith.core.rdf.traversal import reachable
from owlsmith.state.settings import Settings

Triple = tuple[Term, Relation, Term]
SEEDS = 5


class Hidden(NamedTuple):
    ontology: EntitySet
    edges: frozenset[Triple]

    @property
    def about(self) -> list[Term]:
        return sorted({subject for subject, _, _ in self.edges})


class Removed(NamedTuple):
    target: EntitySet
    # For each source class that lost its counterpart: the counterpart's parents, and its ancestors that count.
    parents: dict[Term, frozenset[Term]]
    ancestors: dict[Term, frozenset[Term]]

    @property
    def about(self) -> list[Term]:
        return sorted(self.parents)


def hide_edges(ontology: EntitySet, seed: int, count: int = 150) -> Hidden:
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


def remove_classes(target: EntitySet, reference: Iterable[tuple[Term, Term]], seed: int, count: int = 100) -> Removed:
    """Take away random matched classes that have a parent, at most a third of them. Children move up."""
    classes = {iri for iri, entity in target.entities.items() if entity.kind in ("class", "concept")}
    sources = {there: here for here, there in sorted(reference) if there in classes and target.parents(there)}
    pairs = sorted({here: there for there, here in sources.items()}.items())
    lost = dict(random.Random(seed).sample(pairs, min(count, len(pairs) // 3)))
    gone = set(lost.values())

    def remaining(parents: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(p for p in reachable(parents, lambda p: target.parents(p) if p in gone else ()) if p not in gone)

    entities = {
        iri: replace(e, parents=remaining(e.parents), wholes=tuple(w for w in e.wholes if w not in gone))
        for iri, e in target.entities.items()
        if iri not in gone
    }
    disjoint = tuple(tuple(term for term in group if term not in gone) for group in target.disjoint)
    links = tuple(link for link in target.links if gone.isdisjoint(link))
    above = frozenset().union(*map(target.ancestors, gone))
    vast = {iri for iri in above if len(reachable([iri], target.children)) > len(classes) / 2}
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


def read_task(folder: Path) -> tuple[EntitySet, EntitySet, list[tuple[Term, Term]]]:
    source, target = (
        read_ontology(load([next(folder.glob(f"{side}.*"))], Settings(offline=True))) for side in ("source", "target")
    )
    reference = folder / "reference.rdf"
    return source, target, list(read_alignment(reference.read_bytes(), str(reference)).pairs)


def matched(source: EntitySet, target: EntitySet) -> dict[Term, Term]:
    likely = (candidate for candidate in match(source, target).candidates if candidate.probability > 0.5)
    return {kept.source: kept.target for kept in validate(likely, source, target).kept}


def enlarged(ontology: EntitySet, times: int) -> EntitySet:
    """Copies of the hierarchy side by side, each with words of its own."""

    def reworded(text: str, copy: int) -> str:
        return re.sub(r"[^\W_]{4,}", lambda word: chr(ord("a") + copy) + word[0].lower(), text)

    entities = [
        replace(
            entity,
            iri=_copied(entity.iri, copy),
            label=reworded(entity.label, copy),
            names=tuple(name._replace(text=reworded(name.text, copy)) for name in entity.names),
            definitions=tuple(reworded(definition, copy) for definition in entity.definitions),
            parents=tuple(_copied(parent, copy) for parent in entity.parents),
            wholes=tuple(_copied(whole, copy) for whole in entity.wholes),
        )
        for copy in range(times)
        for entity in ontology.entities.values()
    ]
    disjoint = tuple(tuple(_copied(t, copy) for t in group) for copy in range(times) for group in ontology.disjoint)
    return EntitySet(ontology.name, {entity.iri: entity for entity in entities}, ontology.part_of, disjoint)


def _copied(term: Term, copy: int) -> Term:
    return f"{term[:-1]}-{copy}>"


def _seconds(source: EntitySet, target: EntitySet, matches: Mapping[Term, Term], times: int) -> float:
    """The least CPU time, of three runs, for the edges of both sides and every placement."""
    forth = {_copied(a, copy): _copied(b, copy) for copy in range(times) for a, b in matches.items()}
    back = {b: a for a, b in forth.items()}
    taken = []
    for _ in range(3):
        one, other = enlarged(source, times), enlarged(target, times)
        gc.collect()
        start = time.process_time()
        propose_edges(one, other=other, counterparts=forth)
        propose_edges(other, other=one, counterparts=back)
        place(one, other, forth)
        taken.append(time.process_time() - start)
    return min(taken)


def _print(name: str, runs: list[dict[str, float]]) -> None:
    print(f"{name:58}", *(f"{key} {mean(run[key] for run in runs):.3f}" for key in runs[0]), sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--task", default="anatomy")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    source, target, reference = read_task(arguments.data / arguments.task)
    seeds = range(arguments.first_seed, arguments.first_seed + SEEDS)

    for side, ontology, other in (("source", source, target), ("target", target, source)):
        runs: dict[str, list[dict[str, float]]] = {}
        for seed in seeds:
            hidden = hide_edges(ontology, seed)
            helped = {"other": other, "counterparts": matched(hidden.ontology, other)}
            for name, given in (
                ("alone, classes named", {"about": hidden.about}),
                ("with the other, classes named", {"about": hidden.about, **helped}),
                ("alone, all classes", {}),
                ("with the other, all classes", helped),
            ):
                proposed = likely_edges(propose_edges(hidden.ontology, **given))
                runs.setdefault(name, []).append(score_edges(proposed, hidden))
        for name, scores in runs.items():
            _print(f"Extraction, {side} {name}", scores)

    scores = []
    for seed in seeds:
        removed = remove_classes(target, reference, seed)
        placements = place(source, removed.target, matched(source, removed.target), removed.about)
        scores.append(score_placements(best_parents(placements), removed))
    _print(f"Placement of {len(removed.about)} classes", scores)

    matches = matched(source, target)
    small, large = (_seconds(source, target, matches, times) for times in (1, 10))
    print(f"Both sides' edges and all placements: {small:.2f} s of CPU; ten times the classes: {large / small:.1f}x")


if __name__ == "__main__":
    main()
