"""Score the matcher with no model: pairs above 0.5, then validation.

python evals/matching.py DATA... [--embedder NAME] [--fit [--partial TASK...]] [--ablate] [--judge] [--scale 3000]

DATA has a folder for each task, with source.*, target.* and reference.rdf, or with ontologies/NAME.owl and
references/NAME-NAME.rdf, whose pairs are pooled.

--fit scores each task with weights that were fitted to the others, and prints the weights that all of them give. The
features are gathered once, so each further fit takes a fraction of a second.
"""

import argparse
import gc
import json
import random
import resource
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from matching_weights import fit, table_of

from owlsmith.adapters.embedding.embedders import open_embedder
from owlsmith.adapters.loader import load
from owlsmith.core.alignment.alignment_format import Reference, read_alignment, score
from owlsmith.core.alignment.conflicts import validate
from owlsmith.core.alignment.embedding_evidence import Embed
from owlsmith.core.alignment.entities import Entity, EntitySet, Name, read_ontology
from owlsmith.core.alignment.matching import Candidate, gather, match
from owlsmith.core.alignment.relations import EXACT, VERY_LIKELY
from owlsmith.core.alignment.weights import WEIGHTS, Weights
from owlsmith.state.settings import Settings

ABLATIONS: dict[str, Callable[[Entity], Entity]] = {
    "synonyms": lambda e: replace(e, names=tuple(name for name in e.names if "synonym" not in name.role)),
    "definitions": lambda e: replace(e, definitions=()),
    "xrefs": lambda e: replace(e, xrefs=()),
    "instances": lambda e: replace(e, instances=()),
    "hierarchy": lambda e: replace(e, parents=(), wholes=()),
    "part_of": lambda e: replace(e, wholes=()),
    "domains": lambda e: replace(e, domains=(), ranges=()),
}
QUESTIONS, ERROR_RATE, SEEDS = 260, 0.1, 10


class Case(NamedTuple):
    source: EntitySet
    target: EntitySet
    reference: Reference


@cache
def ontology_at(path: Path) -> EntitySet:
    return read_ontology(load([str(path)], Settings(offline=True)))


def case_of(source: Path, target: Path, reference: Path) -> Case:
    return Case(ontology_at(source), ontology_at(target), read_alignment(reference.read_bytes(), str(reference)))


def tasks(data: Path) -> Iterator[tuple[str, list[Case]]]:
    for folder in sorted(data.iterdir()):
        if (reference := folder / "reference.rdf").exists():
            yield folder.name, [case_of(next(folder.glob("source.*")), next(folder.glob("target.*")), reference)]
        elif references := sorted(folder.glob("references/*.rdf")):
            sides = ([folder / "ontologies" / f"{name}.owl" for name in path.stem.split("-")] for path in references)
            yield folder.name, [case_of(one, other, path) for (one, other), path in zip(sides, references, strict=True)]


def pooled(cases: list[Case], candidates: list[list[Candidate]]) -> tuple[float, float, float, float, float]:
    """Precision, recall and F1 of the equivalences. Then the share of them that is very likely, and its precision."""
    matches, reference = [], Reference([], [])
    for case, found in zip(cases, candidates, strict=True):
        kept = validate([c for c in found if c.probability > 0.5], case.source, case.target).kept
        matches += (candidate for candidate in kept if candidate.relation == EXACT)
        reference.pairs.extend(case.reference.pairs)
        reference.undecided.extend(case.reference.undecided)
    figures = score([candidate.pair for candidate in matches], reference)
    sure = [candidate.pair for candidate in matches if candidate.probability >= VERY_LIKELY]
    share, right = len(sure) / max(len(matches), 1), score(sure, reference)["precision"]
    return figures["precision"], figures["recall"], figures["f1"], share, right


def left_out(
    scored: dict[str, list[Case]], partial_tasks: list[str], multilingual: Callable[[], Embed | None]
) -> tuple[dict[str, Weights], Weights]:
    """For each task the weights that the others give, and the weights that all give."""
    tables = {
        name: [
            table_of(
                gather(source, target, multilingual=multilingual)[0], reference, WEIGHTS, partial=name in partial_tasks
            )
            for source, target, reference in cases
        ]
        for name, cases in scored.items()
    }
    folds = {name: fit([found for other, found in tables.items() if other != name]) for name in tables}
    return dict(folds), fit(tables.values())


def without(change: Callable[[Entity], Entity], ontology: EntitySet) -> EntitySet:
    return replace(ontology, entities={iri: change(entity) for iri, entity in ontology.entities.items()})


def judged(case: Case, candidates: list[Candidate], rng: random.Random) -> list[Candidate]:
    """A simulated judge answers about the least certain pairs, and Bayes' rule weighs its answers."""
    ranked = sorted(candidates, key=lambda c: (c.exact, abs(c.probability - 0.5)))
    for at, candidate in enumerate(ranked[:QUESTIONS]):
        if not candidate.exact:
            says_yes = ((candidate.source, candidate.target) in case.reference.pairs) != (rng.random() < ERROR_RATE)
            likelihood = 1 - ERROR_RATE if says_yes else ERROR_RATE
            yes, no = candidate.probability * likelihood, (1 - candidate.probability) * (1 - likelihood)
            ranked[at] = replace(candidate, probability=yes / (yes + no))
    return ranked


def synthetic(size: int) -> tuple[EntitySet, EntitySet]:
    """Two views of one hierarchy, named from a Zipf vocabulary: a third each the same, reworded and unrelated."""
    rng = random.Random(size)
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstv" for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(size)]
    frequencies = list(accumulate(1 / rank for rank in range(1, size + 1)))

    def some(count: int) -> list[str]:
        return rng.choices(words, cum_weights=frequencies, k=count)

    sides: tuple[dict[str, Entity], dict[str, Entity]] = {}, {}
    names = [some(2)]
    for number in range(size):
        parent, whole = (rng.randrange(number // 8, number // 4 + 1) for _ in range(2))
        names.append(name := [*some(rng.randint(1, 2)), *names[parent][-rng.randint(1, 2) :]])
        reworded = rng.choice([[*name, *some(1)], name[::-1], [name[0] + "l", *name[1:]]])
        for side, label in enumerate((name, rng.choice([name, reworded, some(3)]))):
            iri, above, around = (f"<http://example.org/{side}/{n}>" for n in (number, parent, whole))
            synonym = Name(" ".join([*some(1), *label[1:]]), "en", "other synonym")
            synonyms = [synonym] if rng.random() < 0.3 else []
            definition = " ".join(label + some(8))
            sides[side][iri] = Entity(
                iri,
                "class",
                " ".join(label),
                (Name(" ".join(label), "en"), *synonyms),
                (definition,) if rng.random() < 0.3 else (),
                parents=(above,) if number > 0 else (),
                wholes=(around,) if number % 3 == 1 else (),
            )
    disjoint = (tuple(f"<http://example.org/1/{n}>" for n in range(16, 32)),)
    return EntitySet("source", sides[0]), EntitySet("target", sides[1], disjoint=disjoint)


def seconds(size: int) -> float:
    source, target = synthetic(size)
    start = time.process_time()
    validate([c for c in match(source, target).candidates if c.probability > 0.5], source, target)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--embedder", help="a multilingual one, for names that share no language")
    parser.add_argument("--fit", action="store_true", help="fit the weights, leaving out one task at a time")
    parser.add_argument("--partial", nargs="+", default=[], metavar="TASK", help="its reference maps only some terms")
    parser.add_argument("--ablate", action="store_true", help="F1 without each kind of evidence")
    parser.add_argument("--judge", action="store_true", help="F1 after asking a simulated judge")
    parser.add_argument("--scale", type=int, metavar="CLASSES", help="time this many classes against ten times as many")
    options = parser.parse_args()
    # As the command line sets it.
    gc.set_threshold(200_000, 30, 100)

    reasons: list[str] = []
    embedder = open_embedder(Settings(), options.embedder, reasons) if options.embedder else None
    if options.embedder and not embedder:
        parser.error(reasons[0])

    def multilingual() -> Embed | None:
        return embedder.embed if embedder else None

    matched = partial(match, multilingual=multilingual)
    found_tasks = (task for folder in options.data for task in tasks(folder))
    scored = {name: cases for name, cases in found_tasks if any(case.reference.pairs for case in cases)}
    folds, fitted = left_out(scored, options.partial, multilingual) if options.fit else ({}, WEIGHTS)

    columns = ["precision", "recall", "F1", "from 0.9", "those right"]
    columns += ["left-out F1", "those right"] if options.fit else []
    columns += ["simulated"] if options.judge else []
    columns += [f"-{kind}" for kind in ABLATIONS if options.ablate]
    print(f"{'task':36}", *(f"{column:>12}" for column in columns))
    for name, cases in scored.items():
        found = [matched(case.source, case.target).candidates for case in cases]
        figures = list(pooled(cases, found))
        if options.fit:
            unseen = [matched(case.source, case.target, weights=folds[name]).candidates for case in cases]
            figures += pooled(cases, unseen)[2::2]
        if options.judge:
            streams = map(random.Random, range(SEEDS))
            runs = ([judged(*asked, rng) for asked in zip(cases, found, strict=True)] for rng in streams)
            figures.append(mean(pooled(cases, run)[2] for run in runs))
        for change in ABLATIONS.values() if options.ablate else ():
            ablated = [matched(without(change, case.source), without(change, case.target)).candidates for case in cases]
            figures.append(pooled(cases, ablated)[2])
        print(f"{name:36}", *(f"{figure:12.3f}" for figure in figures), flush=True)
    if options.fit:
        print("WEIGHTS: Weights =", json.dumps(fitted, indent=4))
    if options.judge:
        print(f"simulated: {QUESTIONS} questions a pair of ontologies, {ERROR_RATE:.0%} wrong, mean of {SEEDS} seeds")
    if options.scale:
        small, large = mean(seconds(options.scale) for _ in range(3)), seconds(10 * options.scale)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{options.scale} classes: {small:.2f} s of CPU; tenfold: {large:.2f} s, {large / small:.1f} times")
        print(f"peak memory of this script: {peak} MB")


if __name__ == "__main__":
    main()
