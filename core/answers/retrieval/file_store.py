"""Build an in-memory store, with prefixes, from the files that are asked about."""

from collections.abc import Sequence

from ...errors import InputError
from ...rdf.document import Document, Loaded
from ...rdf.graph import Graph
from ...rdf.invented_prefixes import with_prefixes_for
from ...rdf.prefixes import Prefixes
from ...rdf.relative_iris import escaped
from ...rdf.terms import Term, Triple, is_address, is_iri, text
from ...rdf.vocabulary import RDF
from ...store import Fact, Refused, Store, canonical
from ...store.change import Change
from ...store.contents import COMMON_PREFIXES
from ...store.facts import blank_labels
from ...store.unchecked import unchecked_store


def triples_of(document: Document) -> list[Triple]:
    """With labels for blank nodes that depend on this file's content alone."""
    triples = list(document.graph)
    label = blank_labels(triples).get
    return [(label(s, s), p, label(o, o)) for s, p, o in triples]


def prefixes_of(loaded: Loaded, graph: Graph) -> Prefixes:
    """Where two files bind one prefix, the first counts. A vocabulary that is left without one is given one."""
    declared: dict[str, str] = {}
    for prefixes in (*(document.prefixes for document in loaded.documents), COMMON_PREFIXES):
        declared |= {prefix: space for prefix, space in prefixes.items() if prefix not in declared}
    kinds = {cls for _, cls in graph.pairs(RDF.type)}
    defined = (
        term for kind in kinds if kind.endswith(("Class>", "Property>")) for term in graph.subjects(RDF.type, kind)
    )
    terms = filter(is_iri, (*kinds, *graph.all_predicates(), *defined))
    return Prefixes(with_prefixes_for(terms, declared, graph))


def open_store(loaded: Loaded, prefixes: Prefixes) -> tuple[Store, list[str]]:
    """A store of all that the files say, each as a source, and notes on what a write would have been refused for.

    The store's rules never conclude from a conflict, so each proof holds even where the files disagree.
    """
    facts, notes = [], []
    for document in loaded.documents:
        triples, source = triples_of(document), _source(document)
        faulty = {term for term in {term for triple in triples for term in triple} if canonical(term) is None}
        facts += (Fact(*triple, None, source, "file") for triple in triples if faulty.isdisjoint(triple))
        if faulty:
            notes.append(f"{document.name}: triples with a term that is not RDF were left out: {min(faulty)!r:.120}.")
    typed = sorted({term for document in loaded.documents for term in document.typed_strings})
    store = unchecked_store(Change(facts, prefixes=prefixes.namespaces, typed_strings=typed))
    try:
        return store, notes + _conflicts(store.validate())
    except Refused as refusal:
        raise InputError(str(refusal), ", ".join(document.name for document in loaded.roots)) from refusal


def _conflicts(problems: Sequence[str]) -> list[str]:
    more = " There are more such conflicts." if len(problems) > 1 else ""
    return [f"The graph contradicts itself, and both sides were kept. {problems[0]}{more}"] if problems else []


def _source(document: Document) -> Term:
    if document.path:
        return f"<{document.path.absolute().as_uri()}>"
    named = f"<{document.name}>"
    return named if is_address(text(named)) and canonical(named) else f"<urn:owlsmith:file:{escaped(document.name)}>"
