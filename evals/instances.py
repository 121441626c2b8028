"""Score `integrate --instances` on linking tasks.

    python evals/instances.py TASK...

Each TASK is a folder with source.* and target.* in RDF, and reference.tsv with two IRIs a line. A match of individuals
counts only if its subject is of a class that the reference has a subject of. The table gives precision and recall for
the matches that hold, and for those that become owl:sameAs. References are often incomplete, so it also gives the
number of owl:sameAs links that are contradicted: the reference links one of the two to something else.
"""

import argparse
import time
from pathlib import Path

from owlsmith.adapters.loader import load
from owlsmith.core.alignment.alignment_format import Reference, score
from owlsmith.core.alignment.mapping_sets import read_mappings
from owlsmith.core.alignment.relations import VERY_LIKELY
from owlsmith.core.rdf.terms import iri
from owlsmith.core.rdf.vocabulary import RDF
from owlsmith.graphs import integrate
from owlsmith.state.settings import Settings


def scored(task: Path) -> list[str]:
    source, target = (str(next(task.glob(f"{side}.*"))) for side in ("source", "target"))
    reference = [tuple(map(iri, line.split())) for line in (task / "reference.tsv").read_text().splitlines()]
    start, request = time.process_time(), {"source": source, "target": target, "instances": True, "tasks": ["match"]}
    output = integrate.invoke(request, context={"offline": True})
    seconds, graph = time.process_time() - start, load([source], Settings(offline=True)).merged()
    classes = {cls for one, _ in reference for cls in graph.objects(one, RDF.type)}
    rows = read_mappings(output["files"]["mappings.sssom.tsv"], "mappings")
    rows = [row for row in rows if not row.negated and classes.intersection(graph.objects(row.subject, RDF.type))]
    cells = [task.name, f"{len(reference):,}"]
    for least in (0, VERY_LIKELY):
        found = score([(r.subject, r.object) for r in rows if r.confidence >= least], Reference(reference, []))
        cells += (f"{found[figure]:.3f}" for figure in ("precision", "recall"))
    sure, (subjects, objects) = (
        {(r.subject, r.object) for r in rows if r.confidence >= VERY_LIKELY},
        map(set, zip(*reference, strict=True)),
    )
    contradicted = sum(one in subjects or other in objects for one, other in sure - {*reference})
    return [*cells, f"{contradicted:,} of {len(sure):,}", f"{output['report']['review']:,}", f"{seconds:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="+", type=Path)
    tasks = parser.parse_args().tasks
    print("| Task | Links | P | R | P of sameAs | R of sameAs | Contradicted | To review | CPU seconds |")
    print("|---" * 9 + "|")
    for task in tasks:
        print("|", " | ".join(scored(task)), "|", flush=True)


if __name__ == "__main__":
    main()
