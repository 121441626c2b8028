"""The policy table for matching, extraction and placement, through the integrate graph.

python evals/policies.py DATA [--task anatomy] [--seeds 5] [--local M --api M]

DATA/TASK holds source.*, target.* and reference.rdf. Without models, the judges are simulations.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from completion import hide_edges, read_task, remove_classes, score_edges, score_placements
from judges import Judge, Oracle

from owlsmith.core.alignment.entities import EntitySet
from owlsmith.core.rdf.graph import to_lines
from owlsmith.core.rdf.terms import literal
from owlsmith.core.rdf.vocabulary import OWL, RDF, RDFS, SKOS
from owlsmith.graphs import build_integrate
from owlsmith.state.settings import Settings


def as_file(ontology: EntitySet, name: str) -> dict[str, str]:
    """The classes of a changed ontology, for the graph to read."""

    def triples() -> Iterator[tuple[str, str, str]]:
        for iri, entity in ontology.entities.items():
            if entity.kind.endswith("property"):
                continue
            yield iri, RDF.type, OWL.Class
            for text, _, role in entity.names:
                if role != "local name":
                    kind = "hasExactSynonym" if role == "exact synonym" else "hasRelatedSynonym"
                    obo = f"<http://www.geneontology.org/formats/oboInOwl#{kind}>"
                    yield iri, RDFS.label if role == "label" else obo, literal(text)
            yield from ((iri, SKOS.definition, literal(text)) for text in entity.definitions)
            yield from ((iri, RDFS.subClassOf, parent) for parent in entity.parents)
            for whole in entity.wholes:
                node = f"_:b{len(nodes)}"
                nodes.append(node)
                yield from ((iri, RDFS.subClassOf, node), (node, OWL.onProperty, part_of))
                yield node, OWL.someValuesFrom, whole
        yield from ((a, OWL.disjointWith, b) for group in ontology.disjoint for a in group for b in group if a < b)

    nodes: list[str] = []
    part_of = ontology.part_of or "<http://purl.obolibrary.org/obo/BFO_0000050>"
    return {"name": f"{name}.nt", "content": to_lines(triples())}


def rows(oracle: Oracle, seed: int, local: str | None, api: str | None) -> dict[str, tuple[dict, dict]]:
    """For each row, what it adds to the request, and its models."""
    if local or api:
        models = {"local": local, "api": api}
        policies = [
            "evidence",
            *(tier for tier in models if models[tier]),
        ]
        if local and api:
            policies += ["routed", "capped"]
        return {policy: ({"policy": policy}, models) for policy in policies}
    both = {"local": Judge(oracle=oracle, error=0.25, seed=seed), "api": Judge(oracle=oracle, error=0.1, seed=seed)}
    return {
        "evidence": ({"policy": "evidence"}, {}),
        "local (25% error)": ({"policy": "local"}, both),
        "api (10% error)": ({"policy": "api"}, both),
        "routed": ({"policy": "routed"}, both),
        "capped (10 calls)": ({"policy": "capped"}, both),
        "api, 300 questions": ({"policy": "api", "max_calls": 15}, both),
        "coin flip as local": ({}, {"local": Judge(oracle=oracle, habit="coin", seed=seed)}),
        "always yes as api": ({}, {"api": Judge(oracle=oracle, habit="yes")}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--task", default="anatomy")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", choices=("match", "edge", "place"))
    parser.add_argument("--local")
    parser.add_argument("--api")
    given = parser.parse_args()
    folder = given.data / given.task
    source, target, reference = read_task(folder)
    files = {side: str(next(folder.glob(f"{side}.*"))) for side in ("source", "target", "reference")}
    # Extraction is scored on the source alone, since the other ontology would give hidden edges away.
    nothing = {"name": "nothing.nt", "content": to_lines([("<urn:x:Nothing>", RDF.type, OWL.Class)])}
    oracle, table = Oracle(source, target, reference), {}
    with tempfile.TemporaryDirectory() as home:
        graph = build_integrate(
            Settings(home=Path(home), offline=True, integrate={"cache": False, "investigations": 0})
        )
        for seed in range(given.seeds):
            hidden, removed = hide_edges(source, seed), remove_classes(target, reference, seed)
            requests = {
                "match": files,
                "edge": {"source": as_file(hidden.ontology, "source"), "target": nothing, "about": hidden.about},
                "place": {
                    "source": files["source"],
                    "target": as_file(removed.target, "target"),
                    "about": removed.about,
                },
            }
            for name, (options, models) in rows(oracle, seed, given.local, given.api).items():
                for task in [given.only] if given.only else requests:
                    found = graph.invoke(requests[task] | options | {"tasks": [task]}, context=models)
                    for column, value in measured(task, found, hidden, removed).items():
                        table.setdefault(name, {}).setdefault(column, []).append(value)
    judges = "real models" if given.local or given.api else "SIMULATED judges"
    print(f"{given.task}, mean of {given.seeds} seeds, {judges}\n")
    columns = list(table["evidence"])
    print(f"| Policy | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name, cells in table.items():
        shown = (f"{mean(cells[column]):.{0 if 'calls' in column else 3}f}" for column in columns)
        print(f"| {name} | {' | '.join(shown)} |")


def measured(task: str, found: dict[str, Any], hidden: Any, removed: Any) -> dict[str, float]:
    if task == "match":
        scores = {"F1": found["report"]["score"]["f1"]}
    elif task == "edge":
        scores = score_edges(
            {(f"<{e['subject_id']}>", e["relation"], f"<{e['object_id']}>") for e in found["edges"]}, hidden
        )
    else:
        scores = score_placements({f"<{p['subject_id']}>": f"<{p['object_id']}>" for p in found["placements"]}, removed)
    calls = found["report"]["usage"]["roles"].get("api", {}).get("calls", 0)
    return {f"{task.capitalize()}: {name}": value for name, value in (scores | {"API calls": calls}).items()}


if __name__ == "__main__":
    main()
