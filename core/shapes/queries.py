"""The SPARQL in a shapes graph: parsed once, and refused if it could look beyond the data."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pyparsing import ParseException, ParseResults
from rdflib.plugins.sparql.algebra import translateQuery
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue
from rdflib.plugins.sparql.sparql import Query

# By their names in rdflib's grammar. See SHACL, appendix A.
_REFUSED = {
    "ServiceGraphPattern": "uses SERVICE, which would reach the network",
    "DatasetClause": "uses FROM, which would read other files",
    "GraphGraphPattern": "uses GRAPH, and the data is one graph",
    "MinusGraphPattern": "uses MINUS, which SHACL forbids",
    "InlineData": "uses VALUES, which SHACL forbids",
    "ValuesClause": "uses VALUES, which SHACL forbids",
}


class QueryError(ValueError):
    """Completes the sentence "the query ..."."""


@lru_cache(maxsize=2048)
def prepare(query: str) -> Query:
    """Call this, and run what it returns, inside ``rdflib_alone``."""
    try:
        tree = parseQuery(query)
        refusal = next((_REFUSED[part.name] for part in _parts(tree) if part.name in _REFUSED), None)
        prepared = translateQuery(tree)
    except ParseException as error:
        raise QueryError(f"does not parse near '{error.line.strip()[:60]}'") from error
    except Exception as error:  # rdflib raises a bare Exception for an unknown prefix
        raise QueryError(f"does not parse ({error})") from error
    if refusal:
        raise QueryError(refusal)
    return prepared


def _parts(tree: Any) -> Iterator[CompValue]:
    if isinstance(tree, CompValue):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list | ParseResults):
        for branch in tree:
            yield from _parts(branch)
