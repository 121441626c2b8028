"""The triples of an OBO file while it is read: identifiers, declarations, annotated axioms and lists."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from .obo_syntax import Stanza, unquoted
from .obo_tags import LABELS, OBO, OBO_IN_OWL, PREDECLARED
from .quads import legal_iri
from .terms import Term, Triple, iri, literal
from .vocabulary import OWL, RDF, RDFS, XSD

Annotation = tuple[Term, Term]

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
_PREFIXED = re.compile(r"[A-Za-z]\w*:\w+")


def is_url(identifier: str) -> bool:
    return bool(_URL.match(identifier))


def oboinowl(tag: str) -> Term:
    return OBO_IN_OWL[legal_iri(tag).replace("#", "%23")]


class OboGraph:
    def __init__(self, header: Stanza, stanzas: Sequence[Stanza], scope: str) -> None:
        self.triples: dict[Triple, None] = {}
        self.ontology = next(iter(header.texts("ontology")), None)
        spaces = (clause.words for clause in header.clauses if clause.tag == "idspace")
        self.idspaces = {unquoted(w[0]): legal_iri(unquoted(w[1])) for w in spaces if len(w) > 1 and ":" in w[1]}
        self._blanks = (f"_:{scope}{number}" for number in count(1))
        self._terms: dict[str, Term] = {}
        self._kinds: dict[Term, Term] = {}
        # Section 5.9.3: a relation with a short identifier takes its IRI from an xref, by preference to RO or BFO.
        self.shorthands: dict[str, str] = {}
        for stanza in (stanza for stanza in stanzas if stanza.kind == "Typedef"):
            xrefs = [word for c in stanza.clauses if c.tag == "xref" for word in map(unquoted, c.words[:1])]
            usable = [xref for xref in xrefs if _PREFIXED.fullmatch(xref) or (len(xrefs) == 1 and is_url(xref))]
            if usable and ":" not in (name := stanza.texts("id")[0]):
                self.shorthands[name] = min(usable, key=lambda xref: not xref.startswith(("RO:", "BFO:")))

    def term(self, identifier: str) -> Term:
        if identifier not in self._terms:
            self._terms[identifier] = iri(legal_iri(self._address(self.shorthands.get(identifier, identifier))))
        return self._terms[identifier]

    def _address(self, identifier: str) -> str:
        prefix, colon, local = identifier.partition(":")
        if is_url(identifier):
            return identifier
        if colon:
            return (self.idspaces.get(prefix) or PREDECLARED.get(prefix) or f"{OBO}{prefix}_") + local
        if not self.ontology:
            return f"{OBO}{identifier}"
        return f"{self.ontology.rstrip('#') if is_url(self.ontology) else f'{OBO}{self.ontology}'}#{identifier}"

    def declare(self, term: Term, kind: Term) -> Term:
        """Give a term its type. A property keeps the kind that it was first given, as OWL 2 DL allows only one."""
        if kind.endswith("Property>"):
            kind = self._kinds.setdefault(term, kind)
        if term not in XSD and term not in (OWL.Thing, OWL.Nothing):
            self.triples[term, RDF.type, kind] = None
        return term

    def kind(self, prop: Term) -> Term | None:
        return self._kinds.get(prop)

    def add(self, triple: Triple, annotations: Iterable[Annotation] = (), kind: Term = OWL.Axiom) -> Term | None:
        """Add a triple. If it has annotations, return the node, an owl:Axiom or owl:Annotation, that holds them."""
        self.triples[triple] = None
        if not (annotations := list(annotations)):
            return None
        parts = zip((OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget), triple, strict=True)
        node = self.node(kind, *parts)
        for prop, value in annotations:
            self.annotate(node, prop, value)
        return node

    def annotate(self, subject: Term, prop: Term, value: Term, annotations: Iterable[Annotation] = ()) -> Term | None:
        if prop not in self._kinds:
            self.declare(prop, OWL.AnnotationProperty)
            if prop in LABELS:
                self.annotate(prop, RDFS.label, literal(LABELS[prop]))
        return self.add((subject, prop, value), annotations)

    def node(self, kind: Term, *pairs: tuple[Term, Term]) -> Term:
        node = next(self._blanks)
        self.triples |= dict.fromkeys((node, *pair) for pair in ((RDF.type, kind), *pairs))
        return node

    def combined(self, operator: Term, members: Sequence[Term]) -> Term:
        return members[0] if len(members) == 1 else self.node(OWL.Class, (operator, self.rdf_list(members)))

    def rdf_list(self, members: Sequence[Term]) -> Term:
        cells = [next(self._blanks) for _ in members]
        for cell, member, rest in zip(cells, members, [*cells[1:], RDF.nil], strict=True):
            self.triples[cell, RDF.first, member] = self.triples[cell, RDF.rest, rest] = None
        return cells[0]
