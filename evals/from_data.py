"""Give generate its own output with --from, and count what it adds and loses.

    python evals/from_data.py FOLDER [--only NAME ...] [--subclass-of IRI]

Each subfolder holds ontology.* and/or shapes.*. With --subclass-of, the second run's ontology has one new subclass of
that class, and the table also says how many triples a run without --from would lose.
"""

import argparse
from pathlib import Path
from typing import Any

from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.vocabulary import OWL, RDFS
from owlsmith.graphs import generate


def run(request: dict[str, Any]) -> tuple[str, int, set[tuple[str, ...]]]:
    """The data, its size, and its triples with every blank node under one name."""
    result = generate.invoke(request, context={"offline": True})
    if result["status"] != "accepted":
        raise SystemExit(f"{request['ontologies'] or request['shapes']}: {result['report']['reason']}")
    graph = parse(result["data"], "data.ttl").graph
    return result["data"], len(graph), {tuple("_" if term[0] == "_" else term for term in triple) for triple in graph}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="*")
    parser.add_argument("--subclass-of", metavar="IRI")
    options = parser.parse_args()
    print("| Input | Triples | Lost | Added | Lost without --from |\n|---|---|---|---|---|")
    for folder in sorted(path for path in options.folder.iterdir() if path.is_dir()):
        if options.only and folder.name not in options.only:
            continue
        request: dict[str, Any] = {"ontologies": [*folder.glob("ontology.*")], "shapes": [*folder.glob("shapes.*")]}
        data, size, old = run(request)
        afresh = ""
        if options.subclass_of:
            axiom = f"<urn:new#Branch> a {OWL.Class} ; {RDFS.subClassOf} <{options.subclass_of}> ."
            request["ontologies"].append({"name": "new.ttl", "content": axiom})
            afresh = len(old - run(request)[2])
        _, grown, new = run(request | {"from_data": [{"name": "old.ttl", "content": data}]})
        print(f"| {folder.name} | {size:,} | {len(old - new)} | {grown - size} | {afresh} |", flush=True)


if __name__ == "__main__":
    main()
