"""Terms as people and models type them.

>>> from owlsmith.core.rdf.prefixes import Prefixes
>>> notation = Notation(Prefixes({"ex": "http://example.org/"}), Graph())
>>> notation.triple("ex:ada", "a", "http://example.org/Person")[2]
'<http://example.org/Person>'
>>> notation.triple("ex:ada", "ex:motto", "Note: be curious")[2]
'"Note: be curious"'
"""

import json
import re
from dataclasses import dataclass

from ..errors import InputError
from ..ontology.annotation_properties import is_defining, is_naming
from ..rdf.graph import Graph
from ..rdf.literals import is_datatype, well_formed
from ..rdf.prefixes import Prefixes
from ..rdf.quads import ABSOLUTE, legal_iri
from ..rdf.term_syntax import BLANK_NODE, unescaped
from ..rdf.terms import Term, Triple, iri, is_literal, literal, text
from ..rdf.vocabulary import OWL, RDF, RDFS, SH, XSD
from ..store import Store
from ..store.saved import Pattern

Written = str | int | float | bool

_BARE_IRI = re.compile(r"(?:[A-Za-z][A-Za-z0-9+.-]*://|(?:urn|mailto|tag|did|doi|tel|geo|info|file):)\S+")
_CURIE = re.compile(r"(?:[^\W\d_][\w.-]*)?:\S+")
_BLANK = re.compile(BLANK_NODE)
_QUOTED = re.compile(r'("(?:[^"\\]|\\.)*+")(?:@([A-Za-z]+(?:-[A-Za-z0-9]+)*)|\^\^(\S+))?', re.DOTALL)
# A leading zero or plus is how postcodes and phone numbers look, so those stay text.
_BARE_VALUES = {
    XSD.integer: "-?(?:0|[1-9][0-9]*)",
    XSD.decimal: r"-?(?:0|[1-9][0-9]*)\.[0-9]+",
    XSD.double: r"-?[0-9](?:\.[0-9]+[eE][+-]?|[eE][+-])[0-9]+",
    XSD.boolean: "true|false",
}
_LINKS = {RDF.type, RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range, OWL.sameAs, OWL.inverseOf}
_LINKS |= {OWL.disjointWith, OWL.equivalentClass, OWL.equivalentProperty}
_ANY_TEXT = (RDFS.Literal, RDF.langString, RDF.PlainLiteral)


@dataclass(frozen=True)
class Notation:
    """Reads the terms that a user or a model typed.

    Brackets and quotes say exactly what is meant. For a bare object, the schema and the data decide.
    """

    prefixes: Prefixes
    graph: Graph
    shapes: Graph | None = None

    def triple(self, subject: str, predicate: str, object: Written) -> Triple:
        s, p = self.node(subject, "subject"), self._predicate(predicate)
        return s, p, self._object(s, p, object if isinstance(object, str) else json.dumps(object))

    def pattern(self, subject: str | None, predicate: str | None, object: str | None = None) -> Pattern:
        """None matches any term. An object is read only along with a subject and a predicate."""
        if subject and predicate and object is not None:
            return self.triple(subject, predicate, object)
        return (
            self.node(subject, "subject") if subject else None,
            self._predicate(predicate) if predicate else None,
            None,
        )

    def node(self, written: str, role: str) -> Term:
        """An IRI or a blank node."""
        return written.strip() if _BLANK.fullmatch(written.strip()) else self.iri(written, role)

    def _predicate(self, written: str) -> Term:
        return RDF.type if written.strip() == "a" else self.iri(written, "predicate")

    def iri(self, written: str, role: str) -> Term:
        written = _checked(written).strip()
        bracketed = written.startswith("<") and written.endswith(">")
        address = written[1:-1] if bracketed else written
        if _BARE_IRI.fullmatch(address) or (bracketed and ABSOLUTE.match(address)):
            return iri(legal_iri(address))
        if not _CURIE.fullmatch(written):
            raise InputError(f"the {role} {_shown(written)} is not an IRI. Write <https://...> or prefix:name.")
        if (expanded := self.prefixes.expand(written)) is None:
            known = ", ".join(f"{prefix}:" for prefix in sorted(self.prefixes.namespaces)[:40])
            advice = "Write the IRI in full" + (", or put text in double quotes" if role == "object" else "")
            raise InputError(f"the {role} {_shown(written)} has an unknown prefix. {advice}. Known: {known}")
        return iri(legal_iri(text(expanded)))

    def _object(self, s: Term, p: Term, written: str) -> Term:
        bare = _checked(written).strip()
        if quoted := _QUOTED.fullmatch(bare):
            return literal(_unquoted(quoted[1]), quoted[3] and self.iri(quoted[3], "datatype"), quoted[2])
        if re.match(r'".*"(?:\^\^|@)', bare, re.DOTALL):
            raise InputError(f'{_shown(bare)} is not a literal. Write "text", "text"@en or "text"^^xsd:type.')
        if _BLANK.fullmatch(bare):
            return bare
        if re.fullmatch(r"<[^<>]*:[^<>]*>", bare):
            return self.iri(bare, "object")
        if same := [value for value in self.graph.objects(s, p) if is_literal(value) and text(value) == written]:
            return min(same)
        if (kind := self._datatype(p)) is not None:
            value = literal(written if kind == XSD.string else bare, kind)
            if not well_formed(value):
                takes = f"{self.prefixes.shorten(p)} takes {self.prefixes.shorten(kind)}"
                raise InputError(f"{takes}, and {_shown(bare)} is not one.")
            return value
        if is_naming(p) or is_defining(p):
            return literal(written)
        if self._is_link(p) or _BARE_IRI.fullmatch(bare) or _CURIE.fullmatch(bare):
            return self.iri(bare, "object")
        kind = next((kind for kind, pattern in _BARE_VALUES.items() if re.fullmatch(pattern, bare)), None)
        return literal(bare, kind) if kind else literal(written)

    def _datatype(self, p: Term) -> Term | None:
        """The one datatype that the ontology and the shapes give a property, if they agree.

        ``Ontology.ranges`` is not used: it adds what rangeIncludes only suggests, and this refuses other values.
        """
        kinds = {kind for kind in self.graph.objects(p, RDFS.range) if is_datatype(kind)}
        if self.shapes:
            kinds |= {
                kind for shape in self.shapes.subjects(SH.path, p) for kind in self.shapes.objects(shape, SH.datatype)
            }
        kinds.difference_update(_ANY_TEXT)
        return kinds.pop() if len(kinds) == 1 else None

    def _is_link(self, p: Term) -> bool:
        return p in _LINKS or (p, RDF.type, OWL.ObjectProperty) in self.graph


def notation_of(store: Store) -> Notation:
    """Use it inside ``store.reading()`` where other threads may write."""
    return Notation(store.prefixes, store.closure, store.shapes)


def is_mentioned(graph: Graph, term: Term) -> bool:
    predicates = graph.all_predicates()
    return bool(graph.about(term)) or term in predicates or any(graph.subjects(p, term) for p in predicates)


def named_term(phrase: str, prefixes: Prefixes, graph: Graph) -> Term | None:
    """The term of the graph whose IRI or CURIE this is, if there is one."""
    try:
        term = Notation(prefixes, graph).iri(phrase, "term")
    except InputError:
        return None
    return term if is_mentioned(graph, term) else None


def _checked(written: str) -> str:
    if re.search("[\ud800-\udfff]", written):
        raise InputError(f"{_shown(written)} is not valid Unicode.")
    return written


def _unquoted(quoted: str) -> str:
    try:
        return unescaped(quoted[1:-1])
    except InputError as error:
        raise InputError(f"in {_shown(quoted)}, {error.cause}") from error


def _shown(written: str) -> str:
    return repr(written if len(written) <= 80 else f"{written[:80]}...")
