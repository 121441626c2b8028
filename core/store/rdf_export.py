"""All that a store holds as an RDF dataset, and back.

The facts that share a source, an asserter and a graph go in one named graph, and the shapes in another. The default
graph says what each named graph holds, and has the rules, the prefixes and the notes.
"""

import json
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..rdf.document import Dataset, Quad
from ..rdf.graph import Graph
from ..rdf.terms import Term, is_blank, is_literal, literal, text
from ..rdf.traversal import grouped
from ..rdf.vocabulary import XSD, Namespace
from .change import Change
from .change_format import FORMAT, to_write

VERSION = 1
_OWN = Namespace("urn:owlsmith:export:")
IS_EXPORT = _OWN.version
_DERIVED_FROM = "<http://www.w3.org/ns/prov#wasDerivedFrom>"
# Parsers rename blank nodes, and a store knows a file that is added again by their labels. So they travel as IRIs.
_BLANK = "<urn:owlsmith:blank:"


def to_quads(snapshot: Change) -> list[Quad]:
    settings = to_write(Change(rules=snapshot.rules, prefixes=snapshot.prefixes, notes=snapshot.notes))
    quads: list[Quad] = [
        (_OWN.store, IS_EXPORT, literal(str(VERSION), XSD.integer), None),
        (_OWN.store, _OWN.settings, literal(json.dumps(settings, ensure_ascii=False)), None),
    ]
    for number, ((graph, source, by), facts) in enumerate(grouped((f[3:], f) for f in snapshot.facts).items(), 1):
        name = _OWN[f"facts{number}"]
        quads += [(name, _DERIVED_FROM, source or "", None), (name, _OWN.by, literal(by), None)]
        quads += [(name, _OWN.graph, _named(graph), None)] if graph else []
        quads += ((_named(s), p, _named(o), name) for s, p, o, *_ in facts)
    return quads + [(_named(s), p, _named(o), _OWN.shapes) for s, p, o in snapshot.shapes]


def from_quads(dataset: Dataset, name: str) -> dict[str, Any]:
    """The state for `Store.load_state`. Raises InputError if `to_quads` did not write the dataset."""
    graphs = grouped((graph, (_blank(s), p, _blank(o))) for s, p, o, graph in dataset.quads)
    about = Graph(graphs.pop(None, ()))
    if (version := about.value(_OWN.store, IS_EXPORT)) is None:
        raise InputError("was not written by `graph export --all`. To add plain RDF, use `graph add`.", name)
    if text(version) != str(VERSION):
        raise InputError(f"is an export of version {text(version):.20}, and this owlsmith reads {VERSION}.", name)
    try:
        settings = {**json.loads(text(about.value(_OWN.store, _OWN.settings) or '""'))}
    except (ValueError, TypeError) as error:
        raise InputError(f"is damaged: {_OWN.settings} is not the JSON that was exported.", name) from error
    shapes = graphs.pop(_OWN.shapes, [])

    def facts(graph: Term) -> Iterator[tuple[Any, ...]]:
        source, by = about.value(graph, _DERIVED_FROM), about.value(graph, _OWN.by)
        if not (source and by and is_literal(by)):
            raise InputError(f"is damaged: it does not say where the graph {graph} comes from.", name)
        return ((*triple, about.value(graph, _OWN.graph), source, text(by)) for triple in graphs[graph])

    ordered = sorted(filter(None, graphs), key=lambda graph: (len(graph), graph))
    held = {"facts": [fact for graph in ordered for fact in facts(graph)], "shapes": shapes}
    return settings | held | {"format": FORMAT, "version": 2, "typed_strings": sorted(dataset.typed_strings)}


def _named(term: Term) -> Term:
    """An IRI that looks like a renamed blank node is marked, so that it comes back as itself."""
    if term.startswith(_BLANK):
        return f"{_BLANK}:{term[len(_BLANK) :]}"
    return f"{_BLANK}{term[2:]}>" if is_blank(term) else term


def _blank(term: Term) -> Term:
    if not term.startswith(_BLANK):
        return term
    rest = term[len(_BLANK) :]
    return _BLANK + rest[1:] if rest[0] == ":" else f"_:{rest[:-1]}"
