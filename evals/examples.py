"""How many classes get an example, how small the examples are, and how many say more than a type.

    python evals/examples.py DATA dcat-ap org saref spdx3 [--judge SCRIPT]

Each folder under DATA holds shapes.* or ontology.* or both. owlsmith runs as a command, and none of its code is used
here. Each example is validated alone by plain pySHACL, with the input's class tree, against the published shapes or
those that `owlsmith shapes` derives. With --judge, `SCRIPT FOLDER EXAMPLE` must also exit with 0.
"""

import argparse
import json
import logging
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pyshacl
import rdflib
from rdflib import OWL, RDF, RDFS, SH, Graph, URIRef

OWLSMITH = Path(sys.executable).with_name("owlsmith")


def read(*paths: Path) -> Graph:
    rdflib.NORMALIZE_LITERALS = False  # pySHACL turns it on again after each validation
    graph = Graph()
    for path in paths:
        graph.parse(path, format="turtle" if path.suffix == ".ttl" else "xml")
    return graph


def wanted_classes(schema: Graph, has_shapes: bool) -> set[URIRef]:
    classes = {cls for kind in (OWL.Class, RDFS.Class) for cls in schema.subjects(RDF.type, kind)}
    if has_shapes:
        classes = {
            *schema.objects(None, SH.targetClass),
            *classes.intersection(schema.subjects(RDF.type, SH.NodeShape)),
        }
    retired = {cls for cls, flag in schema.subject_objects(OWL.deprecated) if str(flag) == "true"}
    return {cls for cls in classes - retired if isinstance(cls, URIRef) and not cls.startswith((str(OWL), str(RDFS)))}


def conforms(data: Graph, tree: Graph, shapes: Graph) -> bool:
    _, report, _ = pyshacl.validate(data + tree, shacl_graph=shapes, inplace=True)
    return isinstance(report, Graph) and (None, SH.resultSeverity, SH.Violation) not in report


def says_more_than_a_type(data: Graph, focus: URIRef) -> bool:
    return (None, None, focus) in data or bool(set(data.predicates(focus)) - {RDF.type, RDFS.label})


def measure(folder: Path, out: Path, judge: str | None) -> str:
    ontologies, published = sorted(folder.glob("ontology.*")), sorted(folder.glob("shapes.*"))
    command = [OWLSMITH, "examples", *ontologies, *(f"--shapes={path}" for path in published), "-o", out, "--offline"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    if not published:
        subprocess.run(
            [OWLSMITH, "shapes", *ontologies, "-o", out / "derived.shapes.ttl", "--offline"], capture_output=True
        )
    schema, shapes = read(*ontologies, *published), read(*(published or [out / "derived.shapes.ttl"]))
    tree = Graph()
    tree += (triple for triple in schema.triples((None, RDFS.subClassOf, None)) if isinstance(triple[2], URIRef))
    manifest, sizes, sound, telling = json.loads((out / "manifest.json").read_text()), [], 0, 0
    for entry in manifest:
        data = read(out / entry["file"])
        sizes.append(len(data))
        is_judged = not judge or not subprocess.call([sys.executable, judge, folder, out / entry["file"]], stdout=2)
        if is_judged and conforms(data, tree, shapes):
            sound += 1
        if entry["focus"] and says_more_than_a_type(data, URIRef(entry["focus"])):
            telling += 1
    missing = wanted_classes(schema, bool(published)) - {URIRef(entry["class"]) for entry in manifest}
    row = (folder.name, len(manifest), len(missing), sound, telling, f"{statistics.median(sizes):g}", max(sizes))
    return f"| {' | '.join(map(str, row))} | {seconds:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--judge")
    arguments = parser.parse_args()
    logging.disable(logging.CRITICAL)
    print("| Input | Examples | Classes without | Conform | More than a type | Median triples | Most | CPU seconds |")
    print("|---|---|---|---|---|---|---|---|")
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as out:
            print(measure(arguments.data / name, Path(out), arguments.judge), flush=True)


if __name__ == "__main__":
    main()
