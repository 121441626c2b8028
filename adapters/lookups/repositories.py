"""Where ontologies are published: OLS4, BioPortal, LOV and GitHub."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from ...core.errors import InputError
from ...core.graph.lookup_results import Found, entry
from ...core.rdf.terms import iri, words
from .connection import Connection, bare_words, first, listed, texts

_PAGE = 100
_LOOSE_SYNONYMS = ("related_synonyms", "broad_synonyms", "narrow_synonyms")
_OLS_FIELDS = ",".join(("iri", "label", "description", "synonym", "exact_synonyms", *_LOOSE_SYNONYMS))
_EXTENSIONS = ("ttl", "owl", "rdf")
_GITHUB_RESULTS = 1000


def ols4(connection: Connection, text: str, limit: int) -> Iterator[list[Found]]:
    if not (query := bare_words(text)):
        return
    # A term is listed once for each ontology that imports it, so a page holds fewer terms than rows.
    params = {"q": query, "fieldList": _OLS_FIELDS, "rows": min(limit * 4, _PAGE), "type": "class,property,individual"}
    params["ontology"] = ",".join(connection.options.ols4_ontologies).lower()
    start = 0
    while True:
        reply = connection.get("/api/search", params | {"start": start})["response"]
        docs = listed(reply["docs"])
        yield [entry(connection.name, doc["iri"], _ols_names(doc), first(doc.get("description"))) for doc in docs]
        start += len(docs)
        if not docs or start >= reply["numFound"]:
            return


def _ols_names(doc: dict[str, Any]) -> list[str]:
    loose = {name for field in _LOOSE_SYNONYMS for name in texts(doc.get(field))}
    others = [name for name in texts(doc.get("synonym")) if name not in loose]
    return [*texts(doc.get("label")), *texts(doc.get("exact_synonyms")), *others]


def bioportal(connection: Connection, text: str, limit: int) -> Iterator[list[Found]]:
    # The server escapes the text for Solr itself, but takes a last * as a wildcard.
    if not (query := text.rstrip("* ")):
        return
    params = {"q": query, "include": "prefLabel,synonym,definition", "pagesize": min(limit * 4, _PAGE)}
    params["ontologies"] = ",".join(connection.options.bioportal_ontologies).upper()
    headers = {"authorization": f"apikey token={connection.keys['BIOPORTAL_API_KEY']}"}
    for page in count(1):
        reply = connection.get("/search", params | {"page": page}, headers)
        yield [
            entry(
                connection.name,
                term["@id"],
                [*texts(term.get("prefLabel")), *texts(term.get("synonym"))],
                first(term.get("definition")),
                first(term.get("links", {}).get("ui")),
            )
            for term in listed(reply["collection"])
        ]
        if not reply["collection"] or not reply.get("nextPage", page * params["pagesize"] < reply["totalCount"]):
            return


def lov(connection: Connection, text: str, limit: int) -> Iterator[list[Found]]:
    # Its index holds local names, and finds nothing for a prefixed one.
    query, size = re.sub(r"^[\w-]+:(?=\w\S*$)", "", text), min(limit, _PAGE)
    for page in count(1):
        reply = connection.get("/term/search", {"q": query, "page": page, "page_size": size})
        yield [_lov_term(connection.name, term) for term in listed(reply["results"])]
        if not reply["results"] or page * size >= reply["total_results"]:
            return


def _lov_term(service: str, term: dict[str, Any]) -> Found:
    """The reply has no label and no definition, so both are made of the term's name."""
    address, name = texts(term["uri"])[0], first(term.get("prefixedName"))
    vocabulary = first(term.get("vocabulary.prefix") or (term.get("vocabulary") or {}).get("prefix"))
    kind = first(term.get("type")) or "term"
    return entry(service, address, [words(iri(address)), name], vocabulary and f"A {kind} of {vocabulary}.")


def github(connection: Connection, text: str, limit: int) -> Iterator[list[Found]]:
    if not (query := bare_words(text)):
        return
    token, size = connection.keys["GITHUB_TOKEN"], min(limit, _PAGE)
    headers = {"authorization": f"Bearer {token}", "accept": "application/vnd.github.text-match+json"}
    for extension in _EXTENSIONS:
        for page in count(1):
            params = {"q": f"{query} extension:{extension}", "per_page": size, "page": page}
            reply = connection.get("/search/code", params, headers)
            if not listed(reply["items"]) and reply.get("incomplete_results"):
                raise InputError("the search ran out of time before it found anything.")
            yield [_github_file(connection.name, item) for item in reply["items"]]
            if not reply["items"] or page * size >= min(reply["total_count"], _GITHUB_RESULTS):
                break


def _github_file(service: str, item: dict[str, Any]) -> Found:
    fragments = " … ".join(match["fragment"] for match in item.get("text_matches", ()))
    return entry(service, item["html_url"], [f"{item['repository']['full_name']}/{item['path']}"], fragments)
