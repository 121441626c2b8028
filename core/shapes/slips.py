"""Misspelt SHACL and XSD terms, which a validator passes over in silence."""

import difflib

from rdflib import namespace

from ..rdf.graph import Graph
from ..rdf.literals import is_datatype
from ..rdf.prefixes import Prefixes
from ..rdf.terms import iri, is_iri, local_name
from ..rdf.vocabulary import SH, XSD


def slips(shapes: Graph, prefixes: Prefixes) -> list[str]:
    notes = []
    datatypes = (datatype for _, datatype in shapes.pairs(SH.datatype))
    for terms, ours, known in ((shapes.all_predicates(), SH, namespace.SH), (datatypes, XSD, namespace.XSD)):
        spellings = {local_name(iri(str(term))).lower(): iri(str(term)) for term in dir(known)}
        for term in sorted({term for term in terms if term in ours} - set(spellings.values())):
            if term[1:-1] not in known:
                near = difflib.get_close_matches(local_name(term).lower(), sorted(spellings), n=1, cutoff=0.8)
                hint = f" Did you mean {prefixes.shorten(spellings[near[0]])}?" if near else ""
                notes.append(f"{prefixes.shorten(term)} is not a term of that vocabulary.{hint}")
    for cls in sorted({cls for _, cls in shapes.pairs(SH["class"]) if cls in XSD and is_datatype(cls)}):
        notes.append(f"sh:class {prefixes.shorten(cls)} asks for a node. For a literal, write sh:datatype.")
    for shape in sorted({shape for _, shape in shapes.pairs(SH.node) if is_iri(shape) and not shapes.about(shape)}):
        notes.append(f"{prefixes.shorten(shape)} is used with sh:node but never defined, so it allows anything.")
    return notes
