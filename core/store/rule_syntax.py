"""Parses a CONSTRUCT rule, and refuses what a store could not keep up as facts arrive.

Only rdflib's parse tree is used. Its evaluator cannot start from a new triple, or say which triples a solution matched.
"""

from typing import Any

import rdflib

from ..rdf.term_syntax import canonical
from ..rdf.vocabulary import XSD
from ..sparql.algebra import QueryError, nodes, parse_tree, parts, simplified
from ..sparql.rdflib_bridge import rdflib_alone, to_term

_TAKEN_BACK = "so a later fact could take a conclusion back"
_UNSTABLE = "whose value would differ each time the store is opened"
# By their names in rdflib's grammar.
_REFUSED = {
    "MinusGraphPattern": f"uses MINUS, {_TAKEN_BACK}",
    "Builtin_NOTEXISTS": f"uses NOT EXISTS, {_TAKEN_BACK}",
    "LimitOffsetClauses": f"uses LIMIT or OFFSET, {_TAKEN_BACK}",
    "Aggregate": f"uses an aggregate, {_TAKEN_BACK}",
    "GroupClause": f"uses GROUP BY, {_TAKEN_BACK}",
    "HavingClause": f"uses HAVING, {_TAKEN_BACK}",
    "InversePath": "uses ^ inside !( ). Write ^!( ) and join the two directions with |",
    "Builtin_BNODE": f"uses BNODE(), {_UNSTABLE}. Write a blank node in the template",
    **{f"Builtin_{name}": f"uses {name}(), {_UNSTABLE}" for name in ("RAND", "NOW", "UUID", "STRUUID")},
}
_CASTS = {name: XSD[name] for name in ("string", "boolean", "integer", "decimal", "float", "double", "dateTime")}


def parse_rule(query: str) -> tuple[Any, Any]:
    """The parse tree of a rule and its prologue, or QueryError."""
    with rdflib_alone():
        tree, prologue = parse_tree(query)
    if tree.name != "ConstructQuery":
        raise QueryError("must be a CONSTRUCT query")
    tree = simplified(tree)
    for node in nodes(tree):
        named = node.datatype if isinstance(node, rdflib.Literal) else node
        if isinstance(named, rdflib.URIRef) and not canonical(to_term(named)):
            raise QueryError(f"uses {to_term(named)}, which is not an absolute IRI")
    for part in parts(tree):
        if refusal := _REFUSED.get(part.name) or _REFUSED.get(part.name.partition("_")[0]):
            raise QueryError(refusal)
        if part.name == "Function" and to_term(part.iri) not in _CASTS.values():
            casts = ", ".join(f"xsd:{name}" for name in _CASTS)
            raise QueryError(f"calls {to_term(part.iri)}. Besides SPARQL's own functions, it can cast to {casts}")
    return tree, prologue
