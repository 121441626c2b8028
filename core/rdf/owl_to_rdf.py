"""The child process of ``read_owl``: an OWL document on standard input, JSON on standard output.

Where horned-owl departs from the OWL 2 mapping to RDF, its result is put right here.
"""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyhornedowl
import pyhornedowl.model as model

from .graph import from_lines, to_lines
from .terms import Triple
from .vocabulary import OWL, RDF, RDFS

_STAND_IN = "urn:owlsmith:all-disjoint:"
_UNQUALIFIED = {
    OWL.minQualifiedCardinality: OWL.minCardinality,
    OWL.maxQualifiedCardinality: OWL.maxCardinality,
    OWL.qualifiedCardinality: OWL.cardinality,
}
_PLAIN_LITERAL = re.compile(rf'(".*)@([A-Za-z0-9-]*)"\^\^{re.escape(RDF.PlainLiteral)}')


def convert(text: str, syntax: Any) -> dict[str, Any]:
    try:
        ontology = pyhornedowl.open_ontology_from_string(text, syntax)
        _keep_disjointness(ontology)
        lines = ontology.save_to_string("nt")  # pyright: ignore[reportArgumentType]
    except ValueError as error:
        return {"error": str(error)}
    prefixes = list(ontology.prefix_mapping)  # pyright: ignore[reportArgumentType]
    return {"triples": to_lines(_corrected(list(from_lines(lines)))), "prefixes": prefixes}


def _keep_disjointness(ontology: pyhornedowl.PyIndexedOntology) -> None:
    """horned-owl makes only the first class disjoint from the others. A disjoint union keeps the whole list."""
    for number, annotated in enumerate(sorted(filter(_is_all_disjoint, ontology.get_axioms()), key=str)):
        axiom: Any = annotated.component
        stand_in = model.IRI.parse(f"{_STAND_IN}{number}")
        ontology.remove_component(axiom)
        ontology.add_component(model.DisjointUnion(model.Class(stand_in), axiom.first))
        for annotation in annotated.ann:
            ontology.add_component(model.AnnotationAssertion(stand_in, annotation))


def _is_all_disjoint(annotated: model.AnnotatedComponent) -> bool:
    return isinstance(annotated.component, model.DisjointClasses) and len(annotated.component.first) > 2


def _corrected(triples: list[Triple]) -> Iterator[Triple]:
    any_literal = {s for s, p, o in triples if p == OWL.onDataRange and o == RDFS.Literal}
    for s, p, o in triples:
        # An anonymous individual keeps the _: of its name, and gets another.
        s, o = (re.sub(r"^_:_:", "_:named", term) for term in (s, o))
        if stands_in := s.startswith(f"<{_STAND_IN}"):
            s = f"_:disjoint{s[len(_STAND_IN) + 1 : -1]}"
        if stands_in and p == OWL.disjointUnionOf:
            yield s, RDF.type, OWL.AllDisjointClasses
            yield s, OWL.members, o
        elif s in any_literal:
            if p != OWL.onDataRange:
                yield s, _UNQUALIFIED.get(p, p), o
        elif plain := _PLAIN_LITERAL.fullmatch(o):
            yield s, p, f'{plain[1]}"{plain[2] and "@"}{plain[2]}'
        else:
            yield s, p, o


def _limit_memory(size: int) -> None:
    """A parser that runs away must fail by itself, before it exhausts the machine."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


if __name__ == "__main__":
    source = sys.stdin.buffer.read()
    _limit_memory(2**30 + 200 * len(source))
    json.dump(convert(source.decode(), sys.argv[1]), sys.stdout)
