"""Compact JSON-LD with the prefixes as its context."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from ..text.json_text import json_text
from .document import Dataset, Quad
from .nesting import Nesting, graph_layouts, own_labels
from .prefixes import Prefixes
from .terms import Term, Triple, datatype, is_blank, is_iri, is_literal, language, text
from .vocabulary import RDF, XSD

# A JSON number reads back as the same xsd:integer while a double can hold it.
_NATIVE = {XSD.integer: re.compile(r"0|-?[1-9][0-9]{0,14}"), XSD.boolean: re.compile(r"true|false")}


def write_json_ld(triples: Iterable[Triple], prefixes: Prefixes, typed_strings: Collection[Term]) -> str:
    return write_json_ld_quads(((*triple, None) for triple in triples), prefixes, typed_strings)


def write_json_ld_quads(quads: Iterable[Quad], prefixes: Prefixes, typed_strings: Collection[Term]) -> str:
    quads = list(quads)
    writer = _Writer(graph_layouts(quads), _usable(prefixes, quads), typed_strings)
    return json_text(writer.document())


def write_json_ld_pieces(pieces: Iterable[Dataset], prefixes: Prefixes) -> Iterator[str]:
    """One node a line. Those of a piece that cannot use the document's context have their own."""
    context, separator = _usable(prefixes, []).namespaces, "\n"
    yield f'{{"@context": {json.dumps(context, ensure_ascii=False)},\n"@graph": ['
    for piece in (piece for piece in pieces if piece.quads):
        usable = _usable(prefixes, [*piece.quads])
        own = {} if usable.namespaces == context else {"@context": [None, usable.namespaces]}
        document = _Writer(graph_layouts(piece.quads, own_labels(piece.quads)), usable, piece.typed_strings).document()
        yield separator + ",\n".join(json.dumps(own | node, ensure_ascii=False) for node in document["@graph"])
        separator = ",\n"
    yield "\n]}\n"


def _usable(prefixes: Prefixes, quads: list[Quad]) -> Prefixes:
    """JSON-LD has no empty prefix, and would take the scheme of urn:x for a prefix named urn."""
    iris = {datatype(term) if is_literal(term) else term for quad in quads for term in quad if term}
    schemes = {term[1:].partition(":")[0] for term in iris if is_iri(term)}
    namespaces = dict(prefixes.namespaces)
    if "" in namespaces:
        namespaces.setdefault("ns", namespaces.pop(""))
    # Only a namespace that ends in one of these makes its term a prefix (JSON-LD 1.1, section 4.1.5).
    return Prefixes({name: space for name, space in namespaces.items() if name not in schemes and space[-1] in "/#:?"})


class _Writer:
    def __init__(
        self, graphs: Mapping[Term | None, Nesting], prefixes: Prefixes, typed_strings: Collection[Term]
    ) -> None:
        self._graphs, self._prefixes, self._typed_strings = graphs, prefixes, typed_strings
        self._layout = graphs[None]  # that of the graph being written
        self._used: set[str] = set()

    def document(self) -> dict[str, Any]:
        nodes = []
        for name, layout in self._graphs.items():
            self._layout = layout
            inside = [self._node(subject) for subject in layout.subjects]
            nodes += [{"@id": self._name(name), "@graph": inside}] if name else inside
        return {"@context": {name: self._prefixes.namespaces[name] for name in sorted(self._used)}, "@graph": nodes}

    def _node(self, subject: Term) -> dict[str, Any]:
        unnamed = subject in self._layout.nested or self._layout.is_anonymous(subject)
        node: dict[str, Any] = {} if unnamed else {"@id": self._name(subject)}
        for predicate, objects in self._layout.about(subject):
            if predicate == RDF.type and all(map(is_iri, objects)):
                key, values = "@type", [self._name(o) for o in objects]
            else:
                key, values = self._name(predicate), [self._value(o) for o in objects]
            node[key] = values[0] if len(values) == 1 else values
        return node

    def _value(self, term: Term) -> Any:
        if term in self._layout.lists:
            return {"@list": [self._value(member) for member in self._layout.lists[term]]}
        if term in self._layout.nested:
            return self._node(term)
        if not is_literal(term):
            return {"@id": self._name(term)}
        lexical, kind = text(term), datatype(term)
        if tag := language(term):
            return {"@value": lexical, "@language": tag}
        if kind == XSD.string and term not in self._typed_strings:
            return lexical
        if kind in _NATIVE and _NATIVE[kind].fullmatch(lexical):
            return json.loads(lexical)
        return {"@value": lexical, "@type": self._name(kind)}

    def _name(self, term: Term) -> str:
        if is_blank(term):
            return f"_:{self._layout.label(term)}"
        parts = self._prefixes.split(term)
        if parts is None or not parts[1]:
            return text(term)
        self._used.add(parts[0])
        return ":".join(parts)
