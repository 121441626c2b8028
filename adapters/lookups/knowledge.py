"""Knowledge graphs on the web: Wikidata, DBpedia and any SPARQL endpoint."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from ...core.errors import InputError
from ...core.graph.lookup_results import Found, entry
from ...core.graph.results import Results
from ...core.ontology.annotation_properties import COMMON_DEFINITIONS, COMMON_NAMES
from ...core.rdf.terms import Term, language, literal, text
from ..remote_sparql import Auth, RemoteSparql
from .connection import Connection, first, listed, texts

SPARQL_TOKEN = "OWLSMITH_SPARQL_LOOKUP_TOKEN"
_PAGE = 50


def wikidata(connection: Connection, query: str, limit: int) -> Iterator[list[Found]]:
    tag = connection.options.language.lower()
    params = {"action": "wbsearchentities", "search": query, "type": "item", "format": "json"}
    params |= {"language": tag, "uselang": tag, "limit": min(limit, _PAGE)}
    continuation = ""
    while continuation is not None:
        reply = connection.get("", params | {"continue": continuation})
        yield [
            entry(
                connection.name,
                item.get("concepturi") or "http://www.wikidata.org/entity/" + item["id"],
                [*texts(item.get("label")), *texts(item.get("aliases"))],
                first(item.get("description")),
            )
            for item in listed(reply["search"])
        ]
        continuation = reply.get("search-continue")


def dbpedia(connection: Connection, query: str, limit: int) -> Iterator[list[Found]]:
    reply = connection.get("/api/search", {"query": query, "format": "JSON_RAW", "maxResults": limit})
    yield [
        entry(connection.name, texts(doc["resource"])[0], texts(doc.get("label")), first(doc.get("comment")))
        for doc in listed(reply["docs"])
    ]


def sparql(connection: Connection, query: str, limit: int) -> Iterator[list[Found]]:
    """First the names that equal the text, which an index finds. Then those that hold it, which takes a scan."""
    spellings = dict.fromkeys((query, query.lower(), query.capitalize(), query.title()))
    names = " ".join(literal(name, None, tag) for name in spellings for tag in (None, connection.options.language))
    named = f"VALUES ?naming {{ {' '.join(COMMON_NAMES)} }} ?term ?naming ?name . FILTER (isIRI(?term))"
    patterns = [f"VALUES ?name {{ {names} }} {named}"]
    if connection.options.sparql_scan:
        patterns.append(f"{named} FILTER (isLiteral(?name) && CONTAINS(LCASE(STR(?name)), LCASE({literal(query)})))")
    size = min(limit, _PAGE)
    for pattern in patterns:
        select = f"SELECT ?term (MIN(STRLEN(STR(?name))) AS ?length) {{ {pattern} }} GROUP BY ?term"
        for offset in count(0, size):
            rows = _select(connection, f"{select} ORDER BY ?length ?term LIMIT {size} OFFSET {offset}")
            # Some servers give one empty row for a grouping of nothing.
            terms = [row["term"] for row in rows if "term" in row]
            yield _described(connection, terms) if terms else []
            if len(terms) < size:
                break


def _described(connection: Connection, terms: list[Term]) -> list[Found]:
    given = f"VALUES ?term {{ {' '.join(terms)} }} VALUES ?property {{ {' '.join(COMMON_NAMES + COMMON_DEFINITIONS)} }}"
    rows = _select(connection, f"SELECT DISTINCT * {{ {given} ?term ?property ?value FILTER (isLiteral(?value)) }}")
    values: defaultdict[tuple[Term, Term], list[Term]] = defaultdict(list)
    for row in rows:
        values[row["term"], row["property"]].append(row["value"])
    wanted = connection.options.language.lower().partition("-")[0]

    def best(term: Term, properties: tuple[Term, ...]) -> list[str]:
        every = [value for property in properties for value in sorted(values[term, property])]
        own = [value for value in every if (language(value) or wanted).partition("-")[0] == wanted]
        return [*map(text, own or every)]

    return [
        entry(connection.name, text(term), best(term, COMMON_NAMES), first(best(term, COMMON_DEFINITIONS)))
        for term in terms
    ]


def _select(connection: Connection, query: str) -> Results:
    token, settings = connection.keys.get(SPARQL_TOKEN), connection.settings
    endpoint = RemoteSparql(connection.address, auth=Auth.bearer(token) if token else None, settings=settings)
    with connection.rate_limited():
        results = endpoint.select(query)
    if results.truncated:
        raise InputError("the endpoint cut its answer short. If it is a large one, set lookups.sparql_scan to false.")
    if "term" not in results.variables:
        raise ValueError(results.variables)
    return results
