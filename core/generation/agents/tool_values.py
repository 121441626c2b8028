"""Check the values that an agent writes with its tools, as strictly as those that it fills into a form."""

from ...rdf.graph import Graph
from ...rdf.literals import well_formed
from ...rdf.terms import Term, Triple, datatype, is_literal, literal, text
from ...rdf.vocabulary import RDF, XSD
from ..job import Job
from ..values.datatype_choice import NUMBERS
from .plausibility import absurdity

_BARE_NUMBERS = (XSD.integer, XSD.decimal, XSD.double)


def retyped(triple: Triple, draft: Graph) -> Term:
    """A bare number or text takes the datatype that the property has in the draft, if it is a value of that."""
    s, p, o = triple
    if not is_literal(o) or triple in draft or datatype(o) not in (XSD.string, *_BARE_NUMBERS):
        return o
    held = draft.objects(s, p) or [value for _, value in draft.pairs(p)]
    kinds = {datatype(value) for value in held if is_literal(value)}
    if len(kinds) != 1 or (kind := kinds.pop()) in (XSD.string, RDF.langString):
        return o
    if datatype(o) != XSD.string and kind not in (*NUMBERS, XSD.gYear):
        return o
    return typed if well_formed(typed := literal(text(o), kind)) else o


def absurd(triple: Triple, draft: Graph, job: Job) -> str | None:
    """Only a free value is judged: one that the shapes list or fix is as the shapes want it."""
    s, p, o = triple
    slots = job.describer.slots(s) if s in job.layout.working.nodes else {}
    specs = [spec for (predicate, _), spec in slots.items() if predicate == p]
    usual = draft.value(s, p)
    return absurdity(o, usual, any(spec.high or spec.patterns for spec in specs)) if specs and usual else None
