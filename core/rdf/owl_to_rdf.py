"""The child process of ``read_owl``: it turns an OWL document into triples with horned-owl.

Where horned-owl departs from the OWL 2 mapping to RDF, its result is put right here.
"""

import re
from collections.abc import Iterator
from typing import Any

import pyhornedowl
import pyhornedowl.model as model

from ..processes.serving import ParentChannel, limited
from .graph import from_lines, to_lines
from .terms import Triple
from .vocabulary import OWL, RDF, RDFS

_PLACEHOLDER = "urn:owlsmith:all-disjoint:"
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
        placeholder = model.IRI.parse(f"{_PLACEHOLDER}{number}")
        ontology.remove_component(axiom)
        ontology.add_component(model.DisjointUnion(model.Class(placeholder), axiom.first))
        for annotation in annotated.ann:
            ontology.add_component(model.AnnotationAssertion(placeholder, annotation))


def _is_all_disjoint(annotated: model.AnnotatedComponent) -> bool:
    return isinstance(annotated.component, model.DisjointClasses) and len(annotated.component.first) > 2


def _corrected(triples: list[Triple]) -> Iterator[Triple]:
    any_literal = {s for s, p, o in triples if p == OWL.onDataRange and o == RDFS.Literal}
    for s, p, o in triples:
        # An anonymous individual keeps the _: of its name, and gets another.
        s, o = (re.sub(r"^_:_:", "_:named", term) for term in (s, o))
        if is_placeholder := s.startswith(f"<{_PLACEHOLDER}"):
            s = f"_:disjoint{s[len(_PLACEHOLDER) + 1 : -1]}"
        if is_placeholder and p == OWL.disjointUnionOf:
            yield s, RDF.type, OWL.AllDisjointClasses
            yield s, OWL.members, o
        elif s in any_literal:
            if p != OWL.onDataRange:
                yield s, _UNQUALIFIED.get(p, p), o
        elif plain := _PLAIN_LITERAL.fullmatch(o):
            yield s, p, f'{plain[1]}"{plain[2] and "@"}{plain[2]}'
        else:
            yield s, p, o


def serve(parent: ParentChannel) -> None:
    for text, syntax in parent:
        # A parser that runs away must fail by itself, before it exhausts the machine.
        with limited(2**30 + 200 * len(text.encode())):
            parent.send(convert(text, syntax))
