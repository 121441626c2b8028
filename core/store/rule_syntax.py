"""The text of a CONSTRUCT rule as a parse tree with exact terms.

The parser is rdflib's. Its algebra and its evaluator are not used: they cannot start from a new triple, or say which
triples a solution matched.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import rdflib
from pyparsing import ParseException
from rdflib.plugins.sparql.algebra import traverse
from rdflib.plugins.sparql.operators import simplify
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue, Expr
from rdflib.plugins.sparql.sparql import Prologue

from ..errors import InputError
from ..rdf.terms import literal
from ..rdf.vocabulary import STANDARD_PREFIXES, XSD
from ..sparql.functions import mended
from ..sparql.rdflib_bridge import rdflib_alone, to_node, to_term
from .facts import canonical

_TAKEN_BACK = "so a later fact could take a conclusion back, and a store never deletes"
_UNSTABLE = "whose value would differ each time the store is opened"
# By their names in rdflib's grammar.
_REFUSED = {
    "ServiceGraphPattern": "uses SERVICE, which would reach the network",
    "DatasetClause": "uses FROM, which would read other files",
    "GraphGraphPattern": "uses GRAPH, but a rule sees the closure, which is one graph",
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


class RuleError(InputError):
    """The cause completes the sentence "the rule ...", and the line is counted within its query."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause, line=line)


def parse_rule(query: str) -> tuple[Any, Prologue]:
    with rdflib_alone():
        try:
            declarations, tree = parseQuery(query)
        except ParseException as error:
            raise RuleError(f"does not parse near '{error.line.strip()[:60]}'", error.lineno) from error
        except RecursionError as error:
            raise RuleError("is too long or nested too deeply to parse. Split it") from error
        except Exception as error:  # rdflib's parse actions raise anything
            raise RuleError(f"does not parse ({error})") from error
        if tree.name != "ConstructQuery":
            raise RuleError("must be a CONSTRUCT query")
        # rdflib's own table forgets a prefix when a second one is declared for its namespace.
        prologue, namespaces = Prologue(), dict(STANDARD_PREFIXES)
        for declaration in declarations:
            if declaration.name == "Base":
                prologue.base = declaration.iri
            else:
                namespaces[declaration.prefix or ""] = str(prologue.absolutize(declaration.iri))
        tree = traverse(tree, visitPost=lambda node: _resolved(node, namespaces, prologue))
        tree = traverse(tree, visitPre=lambda node: simplify(node) if isinstance(node, Expr) else None)
        tree = traverse(tree, visitPost=mended)
    for part in parts(tree):
        if isinstance(part, CompValue):
            if refusal := _REFUSED.get(part.name) or _REFUSED.get(part.name.partition("_")[0]):
                raise RuleError(refusal)
            if part.name == "Function" and to_term(part.iri) not in _CASTS.values():
                casts = ", ".join(f"xsd:{name}" for name in _CASTS)
                raise RuleError(f"calls {to_term(part.iri)}. Besides SPARQL's own functions, it can cast to {casts}")
    return tree, prologue


def parts(tree: Any) -> Iterator[Any]:
    yield tree
    if isinstance(tree, CompValue | list):
        for branch in tree.values() if isinstance(tree, CompValue) else tree:
            yield from parts(branch)


def _resolved(node: Any, namespaces: Mapping[str, str], prologue: Prologue) -> Any:
    if isinstance(node, CompValue) and node.name == "literal":
        return to_node(literal(str(node.string), node.datatype and to_term(node.datatype), node.lang))
    if isinstance(node, CompValue) and node.name == "pname":
        if (prefix := node.prefix or "") not in namespaces:
            raise RuleError(f'uses the prefix "{prefix}:" without declaring it. Add a PREFIX line')
        node = rdflib.URIRef(namespaces[prefix] + re.sub(r"\\(.)", r"\1", node.localname or ""))
    if not isinstance(node, rdflib.URIRef):
        return None
    node = prologue.absolutize(node)
    if not canonical(to_term(node)):
        raise RuleError(f"uses {to_term(node)}, which is not an absolute IRI")
    return node
