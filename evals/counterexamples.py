"""How many constraints get a case, and how many cases break nothing else.

    python evals/counterexamples.py DATA dcat-ap health-ri skohub spdx3

Each folder under DATA holds shapes.* or ontology.* or both. owlsmith runs as a command, and none of its code is used
here: the constraints are counted with rdflib, and every file is validated by a full run of plain pySHACL.
"""

import argparse
import json
import logging
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyshacl
import rdflib
from rdflib import OWL, RDF, RDFS, SH, Graph, URIRef
from rdflib.term import Node

PARAMETERS = {
    SH[name]: SH[f"{name[0].upper()}{name[1:]}ConstraintComponent"]
    for name in """class datatype nodeKind minCount maxCount minExclusive minInclusive maxExclusive maxInclusive
    minLength maxLength pattern languageIn uniqueLang equals disjoint lessThan lessThanOrEquals not and or xone node
    qualifiedMinCount qualifiedMaxCount closed hasValue in""".split()  # noqa: SIM905
} | {SH.sparql: SH.SPARQLConstraintComponent}
TARGETS = (SH.targetClass, SH.targetNode, SH.targetSubjectsOf, SH.targetObjectsOf)
LISTS = (SH["and"], SH["or"], SH.xone)
# A value of the wrong kind cannot have the right datatype or class, or be on the list.
IMPLY_A_KIND = {PARAMETERS[key] for key in (SH.datatype, SH["class"], SH["in"])}
Key = tuple[str | None, str | None, str]  # the nearest named shape, a plain path, the component
Result = tuple[Node, Node]  # source shape and component


def children(shapes: Graph, shape: Node) -> Iterator[Node]:
    for key in (SH.property, SH.node, SH["not"], SH.qualifiedValueShape):
        yield from shapes.objects(shape, key)
    for key in LISTS:
        yield from (member for head in shapes.objects(shape, key) for member in shapes.items(head))


def applicable(shapes: Graph) -> dict[Node, tuple[str | None, str | None]]:
    """Each shape that a target reaches, with its nearest named shape and its path."""
    starts = {shape for key in TARGETS for shape in shapes.subjects(key)}
    classes = {cls for kind in (RDFS.Class, OWL.Class) for cls in shapes.subjects(RDF.type, kind)}
    starts |= {cls for cls in classes if (cls, RDF.type, SH.NodeShape) in shapes or (cls, SH.property, None) in shapes}
    found, waiting = {}, [(shape, None, None) for shape in starts]
    for shape, name, path in waiting:
        if shape not in found:
            if isinstance(shape, URIRef):
                name, path = str(shape), None
            if own := shapes.value(shape, SH.path):
                path = str(own) if isinstance(own, URIRef) else "complex"
            found[shape] = name, path
            waiting += [(child, name, path) for child in children(shapes, shape)]
    return found


def key_of(entry: dict) -> Key:
    path = entry["path"]
    return entry["shape"], "complex" if path and "<" in path else path, entry["component"]


def validate(data: Path, shapes: Graph, ontology: Graph | None, **options: object) -> list[tuple[Result, Node]]:
    _, report, _ = pyshacl.validate(Graph().parse(data), shacl_graph=shapes, ont_graph=ontology, **options)
    return [
        (
            (report.value(result, SH.sourceShape), report.value(result, SH.sourceConstraintComponent)),
            report.value(result, SH.focusNode),
        )
        for result in report.objects(None, SH.result)
    ]


def breaks_nested(data: Path, entry: dict, shapes: Graph, owners: list[Node]) -> bool:
    """pySHACL hides what fails inside sh:or, so the inner shape is aimed at the focus node for one run."""
    focus = rdflib.util.from_n3(entry["focus"]) if entry["focus"].startswith('"') else URIRef(entry["focus"])
    targets = [(shape, SH.targetNode, focus) for shape in owners if (shape, SH.targetNode, focus) not in shapes]
    for target in targets:
        shapes.add(target)
    results = validate(data, shapes, None)
    for target in targets:
        shapes.remove(target)
    return any(shape in owners and str(component) == entry["component"] for (shape, component), _ in results)


def is_alone(own: Result, results: set[Result], shapes: Graph) -> bool:
    """Excuses only a sibling on the same path: the same constraint again, or one that implies an sh:nodeKind."""

    def is_excused(other: Result) -> bool:
        (parameter,) = [key for key, component in PARAMETERS.items() if component == own[1]] or [None]
        twin = other[1] == own[1] and set(shapes.objects(other[0], parameter)) == set(shapes.objects(own[0], parameter))
        implies = own[1] == SH.NodeKindConstraintComponent and other[1] in IMPLY_A_KIND
        return shapes.value(other[0], SH.path) == shapes.value(own[0], SH.path) and (twin or implies)

    return all(map(is_excused, results - {own}))


def owlsmith(*arguments: object) -> float:
    """Runs the command, and returns its CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([Path(sys.executable).with_name("owlsmith"), *map(str, arguments), "--offline"], capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(folder: Path, work: Path, every: int) -> str:
    ontologies, files, output = sorted(folder.glob("ontology.*")), sorted(folder.glob("shapes.*")), work / "cases"
    seconds = owlsmith("counterexamples", *ontologies, *(x for f in files for x in ("--shapes", f)), "-o", output)
    ontology = Graph().parse(ontologies[0]) if files and ontologies else None
    if not files:
        owlsmith("shapes", *ontologies, "-o", work / "shapes.ttl")
    shapes = Graph().parse(files[0] if files else work / "shapes.ttl")
    places = applicable(shapes)
    wanted: Counter[Key] = Counter()
    for shape, place in places.items():
        wanted.update((*place, str(PARAMETERS[key])) for key in shapes.predicates(shape) if key in PARAMETERS)

    def is_meant(result: Result, entry: dict) -> bool:
        return (*places.get(result[0], ()), str(result[1])) == key_of(entry)

    manifest = json.loads((output / "manifest.json").read_text())
    noise = set(validate_nothing(work, shapes, ontology))
    confirmed: Counter[Key] = Counter()
    counts: Counter[str] = Counter()
    for entry in manifest[::every]:
        data, reported = output / entry["file"], entry["reported"]
        found = validate(data, shapes, None)
        results = {result for result, _ in found}
        is_named = not reported["focus"].startswith(("_:", '"'))
        own = [r for r, focus in found if is_meant(r, reported) and (not is_named or str(focus) == reported["focus"])]
        owners = [shape for shape, place in places.items() if place == key_of(entry)[:2]] if entry["nested"] else []
        if not own or (entry["nested"] and not breaks_nested(data, entry, shapes, owners)):
            print(f"not confirmed: {entry['file']}", file=sys.stderr)
            continue
        confirmed[key_of(entry)] += 1
        listed = {key_of(other) for other in (reported, *entry["also_breaks"])}
        counts["listed"] += listed == {(*places[shape], str(component)) for shape, component in results}
        counts["strictly"] += len(results) == 1
        counts["alone"] += any(is_alone(result, results, shapes) for result in own)
        if ontology:
            counts["changed"] += results != {r for r, _ in set(validate(data, shapes, ontology)) - noise}
    bounds = json.loads((output / "boundaries.json").read_text())
    reached = sum(len(case["boundaries"]) for case in bounds["cases"])
    invalid = sum(bool(validate(output / case["file"], shapes, None)) for case in bounds["cases"][::every])
    reasons = Counter(map(key_of, json.loads((output / "unbroken.json").read_text())["constraints"]))
    total, cases, tried = wanted.total(), confirmed.total(), len(manifest[::every])
    covered = (wanted & (confirmed if every == 1 else Counter(map(key_of, manifest)))).total()
    cells = [
        folder.name,
        total,
        f"{covered} ({covered / total:.1%})",
        (wanted - Counter(map(key_of, manifest)) - reasons).total(),
        f"{cases} of {tried}",
        f"{counts['alone'] / cases:.1%}",
        f"{counts['strictly'] / cases:.1%}",
        cases - counts["listed"],
        counts["changed"] if ontology else "",
        len(validate(output / "valid.ttl", shapes, None)),
        f"{reached} of {reached + len(bounds['unreached'])}",
        invalid,
        f"{seconds:.0f} s",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def validate_nothing(work: Path, shapes: Graph, ontology: Graph | None) -> list[tuple[Result, Node]]:
    """What the ontology's own individuals break, whatever the data."""
    (work / "empty.ttl").write_text("")
    return validate(work / "empty.ttl", shapes, ontology) if ontology else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="Confirm only every Nth case.")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    print(
        "| Profile | Constraints | With a case | With no case or reason | Confirmed | Alone | Strictly alone "
        "| Wrong `also_breaks` | Changed by `-e` | Results on `valid.ttl` | Boundaries with a case "
        "| Invalid boundary cases | CPU |\n" + "|---" * 13 + "|"
    )
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as work:
            print(measure(arguments.data / name, Path(work), arguments.every), flush=True)


if __name__ == "__main__":
    main()
