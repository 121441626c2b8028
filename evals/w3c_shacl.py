"""Run the W3C SHACL test suite through the validator.

    python evals/w3c_shacl.py SUITE

SUITE is the folder data-shapes-test-suite/tests of github.com/w3c/data-shapes. A test passes when ``validate`` and
``screen`` both give exactly the expected results: focus node, path, value, component and severity, as often as each
is expected. A test that expects a failure passes when a shape is named as left out.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from owlsmith.core.rdf.document import Document
from owlsmith.core.rdf.graph import Graph
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.rdf.terms import Term, text
from owlsmith.core.rdf.vocabulary import RDF, SH, Namespace
from owlsmith.core.shapes.syntax import path_text
from owlsmith.core.shapes.validator import Validator

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
SHT = Namespace("http://www.w3.org/ns/shacl-test#")

Row = tuple[str | None, ...]

KNOWN_FAILURES = {
    "sparql/pre-binding/shapesGraph-001": "$shapesGraph is optional in SHACL, and is left out",
}


def file_of(address: Term | None) -> Path:
    return Path(url2pathname(urlparse(text(address or "<>")).path))


@cache
def read(path: Path) -> Document:
    return parse(path.read_bytes(), path.name, path.as_uri(), scope=f"f{read.cache_info().misses}x")


def tests_in(folder: Path) -> Iterator[tuple[Path, Term]]:
    """Each test file is a manifest. They are found on disk because the index omits one (nodeValidator-001)."""
    for file in sorted(folder.rglob("*.ttl")):
        yield from ((file, test) for test in read(file).graph.subjects(RDF.type, SHT.Validate))


def expected_results(graph: Graph, report: Term) -> Counter[Row]:
    return Counter(
        (
            graph.value(result, SH.focusNode),
            (path := graph.value(result, SH.resultPath)) and path_text(graph, path),
            graph.value(result, SH.value),
            graph.value(result, SH.sourceConstraintComponent),
            graph.value(result, SH.resultSeverity),
        )
        for result in graph.objects(report, SH.result)
    )


def fault(graph: Graph, test: Term) -> str | None:
    """Why the test fails, if it does."""
    (action,), (report,) = graph.objects(test, MF.action), graph.objects(test, MF.result)
    data, shapes = (read(file_of(graph.value(action, role))) for role in (SHT.dataGraph, SHT.shapesGraph))
    validator = Validator(shapes.graph, prefixes=Prefixes(shapes.prefixes))
    if report == SHT.Failure:
        return None if validator.left_out else "nothing was left out"
    expected = expected_results(graph, report)
    for method in (validator.validate, validator.screen):
        results = method(data.graph).violations
        found = Counter[Row]((v.focus, v.path, v.value, v.component, v.severity) for v in results)
        if found != expected:
            return f"{method.__name__} misses {list(expected - found)} and adds {list(found - expected)}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", type=Path)
    suite = parser.parse_args().suite.resolve()
    surprises = 0
    for part in ("core", "sparql"):
        faults = {
            file.relative_to(suite).with_suffix("").as_posix(): fault(read(file).graph, test)
            for file, test in tests_in(suite / part)
        }
        if not faults:
            parser.error(f"no tests in {suite / part}")
        print(f"{part}: {sum(why is None for why in faults.values())} of {len(faults)}")
        for name, why in faults.items():
            if why and name in KNOWN_FAILURES:
                print(f"  known failure {name}: {KNOWN_FAILURES[name]}")
            elif why:
                surprises += 1
                print(f"  FAILED {name}: {why}")
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
