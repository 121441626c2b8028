"""The edits of a migration: renaming terms wherever they stand, and finding the triples to retract."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import urljoin

from ..rdf.graph import Graph
from ..rdf.quads import ABSOLUTE
from ..rdf.terms import Term, Triple, datatype, is_blank, is_literal, literal, text
from ..rdf.vocabulary import SH, STANDARD_PREFIXES
from .rule_plans import Branch, TriplePattern, premises, solutions

# Strings, comments and variables are matched only so that a name in them is passed over.
_TOKEN = re.compile(
    r"""("{3}|'{3}|"|')(?:\\.|[^\\])*?\1|#[^\n]*|[?$]\w+|_:[\w-]+"""
    r"|\b(?:PREFIX\s+(?P<declared>[^\s:]*):|BASE)\s*<(?P<namespace>[^<>\s]*)>"
    r"""|<(?P<address>[^<>"{}|^`\s]*)>"""
    r"|(?P<prefix>(?:[^\W\d_][\w.-]*)?):(?P<local>(?:[\w:%-]|\\.|\.+(?=[\w:%\\-]))*)",
    re.IGNORECASE | re.DOTALL,
)


def renamed(term: Term, renames: Mapping[Term, Term]) -> Term:
    """Renames apply at once and not in a chain, so two terms can swap."""
    if is_literal(term) and term[-1] == ">" and datatype(term) in renames:
        return literal(text(term), renames[datatype(term)])
    return renames.get(term, term)


def renamed_query(query: str, renames: Mapping[Term, Term]) -> str:
    """
    >>> renamed_query('PREFIX : <urn:x:> ASK { ?a :old ":old" }', {"<urn:x:old>": "<urn:x:new>"})
    'PREFIX : <urn:x:> ASK { ?a <urn:x:new> ":old" }'
    """
    namespaces: dict[str | None, str] = {None: "", **STANDARD_PREFIXES}  # the base is under None

    def absolute(address: str) -> str:
        return address if ABSOLUTE.match(address) else urljoin(namespaces[None], address)

    def respell(token: re.Match[str]) -> str:
        if token["namespace"] is not None:
            namespaces[token["declared"]] = absolute(token["namespace"])
        elif token["address"] is not None:
            return renames.get(f"<{absolute(token['address'])}>", token[0])
        elif token["prefix"] is not None and token["prefix"] in namespaces:
            return renames.get("<" + namespaces[token["prefix"]] + token["local"].replace("\\", "") + ">", token[0])
        return token[0]

    return _TOKEN.sub(respell, query)


def renamed_shapes(shapes: Graph, renames: Mapping[Term, Term]) -> Graph:
    def value(p: Term, o: Term) -> Term:
        is_query = p in (SH.select, SH.ask) and is_literal(o)
        return literal(renamed_query(text(o), renames)) if is_query else renamed(o, renames)

    return Graph((renamed(s, renames), renamed(p, renames), value(p, o)) for s, p, o in shapes)


def retractions(removed: Graph, asserted: Graph) -> Iterator[tuple[Triple, list[Triple]]]:
    """Each statement to remove, with the stored triples that it stands for.

    Blank nodes have other labels in the store. Triples joined by them are one statement, which stands for a stored
    structure only if it spells out all that is said of each of its blank nodes.
    """
    for statement in _statements(removed):
        patterns = [TriplePattern(*(f"?{term}" if is_blank(term) else term for term in triple)) for triple in statement]
        found: dict[Triple, None] = {}
        for bindings, trails in solutions(Branch(tuple(patterns)), asserted, None):
            matched = premises(trails)
            said = ((node, p, o) for node in bindings.values() for p, os in asserted.about(node).items() for o in os)
            if all(map(is_blank, bindings.values())) and set(matched).issuperset(said):
                found.update(dict.fromkeys(matched))
        yield statement[0], list(found)


def _statements(graph: Graph) -> Iterator[list[Triple]]:
    touching: dict[Term, list[Triple]] = {}
    for triple in graph:
        for node in filter(is_blank, triple):
            touching.setdefault(node, []).append(triple)
    seen: set[Triple] = set()
    for first in sorted(graph, key=lambda triple: is_blank(triple[0])):
        if first not in seen:
            seen.add(first)
            statement = [first]
            for triple in statement:
                joined = dict.fromkeys(other for node in triple for other in touching.get(node, ()))
                statement += (other for other in joined if other not in seen)
                seen.update(joined)
            yield statement
