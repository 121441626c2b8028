"""Reading JSON-LD. Remote contexts are written into the document, so that the parser fetches nothing."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any
from urllib.parse import urljoin

import pyoxigraph as ox

from ..errors import InputError
from ..text.decoding import decoded
from .content import MAX_NESTING, line_at, too_deep, too_large
from .document import Dataset
from .quads import ABSOLUTE, SPELT_OUT, Collector, Scope, explained

# Gives the document at a URL, or raises InputError.
Fetch = Callable[[str], bytes]

MAX_CONTEXTS = 32
_MAX_CONTEXT_CHAIN = 8
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)


def read_json_ld(text: str, name: str, base: str, scope: str, fetch: Fetch | None, limit: int) -> Dataset:
    document = _json(text, name)
    dataset = _dataset(document, name, base, scope, fetch, limit)
    if document and not dataset.quads and '"@graph"' not in text:
        raise _no_statements(name)
    return dataset


def read_json_ld_pieces(
    documents: Iterable[Any], name: str, base: str, scope: Scope, fetch: Fetch | None, limit: int
) -> Iterator[Dataset]:
    """Read the parts of one file, each of which is a document with the file's context."""
    is_empty = True
    for document in documents:
        if _depth(document) > 2 * MAX_NESTING:
            raise too_deep(name, None, 2 * MAX_NESTING)
        yield (dataset := _dataset(document, name, base, scope, fetch, limit))
        is_empty = is_empty and not dataset.quads
    if is_empty:
        raise _no_statements(name)


def _depth(document: Any) -> int:
    level, depth = [document], 0
    while level := [value for value in level if isinstance(value, dict | list)]:
        level, depth = [v for one in level for v in (one.values() if isinstance(one, dict) else one)], depth + 1
    return depth


def _no_statements(name: str) -> InputError:
    return InputError("is JSON, but holds no JSON-LD statements: no @context defines its keys.", name)


def _dataset(document: Any, name: str, base: str, scope: Scope, fetch: Fetch | None, limit: int) -> Dataset:
    prepared = _Contexts(name, fetch, limit).resolved(document, (base,))
    collector = Collector(name, base, scope)
    parser = ox.parse(json.dumps(prepared), ox.RdfFormat.JSON_LD, base_iri=base, lenient=True)
    try:
        # JSON-LD ignores keys that no context defines; the lenient parser passes them on.
        collector.add(quad for quad in parser if ABSOLUTE.match(quad.predicate.value))
    except SyntaxError as error:
        raise InputError(f"not valid JSON-LD: {explained(error)}.", name) from error
    return collector.dataset(parser.prefixes)


def with_context(content: bytes, name: str, context: str) -> bytes:
    """Plain JSON as JSON-LD, under the context at a URL. A context of its own still applies, after that one."""
    document = _json(decoded(content, name), name)
    members: dict[str, Any] = document if isinstance(document, dict) else {"@graph": document}
    own = members.pop("@context", [])
    return json.dumps({"@context": [context, *(own if isinstance(own, list) else [own])], **members}).encode()


def _json(text: str, name: str) -> Any:
    depth = 0
    for found in _STRING_OR_BRACKET.finditer(text):
        depth += (found[0] in "[{") - (found[0] in "]}")
        if depth > 2 * MAX_NESTING:
            raise too_deep(name, line_at(text, found.start()), 2 * MAX_NESTING)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"JSON syntax error: {error.msg.removesuffix(' at')}.", name, error.lineno) from error
    except ValueError as error:
        raise InputError("holds a number with too many digits. Write it as a typed string.", name) from error


class _Contexts:
    def __init__(self, name: str, fetch: Fetch | None, limit: int) -> None:
        self._name, self._fetch, self._limit = name, fetch, limit
        self._fetched: dict[str, tuple[list[Any], int]] = {}
        self._size = 0

    def resolved(self, value: Any, via: tuple[str, ...]) -> Any:
        """A copy with contexts in place of their URLs. ``via`` is the chain of URLs that led to the value."""
        if isinstance(value, list):
            return [self.resolved(item, via) for item in value]
        if not isinstance(value, dict):
            return value
        copy = {}
        for key, item in value.items():
            if key == "@context":
                copy[key] = self._context(item, via)
            elif key == "@type" and isinstance(item, str) and item.endswith((":string", "#string")):
                copy[key] = item + SPELT_OUT
            else:
                copy[key] = item if key == "@value" else self.resolved(item, via)
        return copy

    def _context(self, context: Any, via: tuple[str, ...]) -> list[Any]:
        parts = []
        for part in context if isinstance(context, list) else [context]:
            if isinstance(part, str):
                parts += self._remote(part, via)
                continue
            if isinstance(part, dict):
                part = self.resolved(part, via)
                if isinstance(part.get("@import"), str):
                    imported = self._remote(part.pop("@import"), via)
                    part = {
                        key: item for one in (*imported, part) if isinstance(one, dict) for key, item in one.items()
                    }
                self._check_definitions(part)
            parts.append(part)
        return parts

    def _remote(self, reference: str, via: tuple[str, ...]) -> list[Any]:
        try:
            url = urljoin(via[-1], reference)
            if url not in self._fetched:
                parts = self._download(url, via)
                self._fetched[url] = parts, len(json.dumps(parts))
        except RecursionError as error:
            raise too_deep(self._name, None, 2 * MAX_NESTING) from error
        except ValueError as error:
            if len(via) > 1:
                raise
            cause = error.cause if isinstance(error, InputError) else f"{error}."
            raise InputError(f"needs the JSON-LD context {reference}: {cause}", self._name) from error
        parts, size = self._fetched[url]
        self._size += size
        if self._size > self._limit:
            raise too_large(self._name, self._limit, " with its contexts written out")
        return parts

    def _download(self, url: str, via: tuple[str, ...]) -> list[Any]:
        if self._fetch is None:
            raise InputError("remote contexts are not fetched here. Put the context into the file.")
        if len(via) > _MAX_CONTEXT_CHAIN or len(self._fetched) >= MAX_CONTEXTS:
            raise InputError("its contexts refer to each other in a circle, or to too many others.")
        document = _json(decoded(self._fetch(url), url), url)
        if not isinstance(document, dict) or "@context" not in document:
            raise InputError("the document there has no @context.")
        # JSON-LD 1.1 API, section 4.1.2, step 5.7: a remote context cannot set the base.
        return [
            {key: item for key, item in part.items() if key != "@base"} if isinstance(part, dict) else part
            for part in self._context(document["@context"], (*via, url))
        ]

    def _check_definitions(self, context: dict[str, Any]) -> None:
        """pyoxigraph recurses through terms defined by other terms, and a long chain overflows its stack."""
        needs = {}
        for term, definition in context.items():
            values = definition.values() if isinstance(definition, dict) else [definition]
            names = [
                name for value in (term, *values) if isinstance(value, str) for name in (value, value.split(":")[0])
            ]
            needs[term] = [name for name in names if name != term and name in context and name[:1] != "@"]
        depths: dict[str, int] = {}
        try:
            for term in TopologicalSorter(needs).static_order():
                depths[term] = 1 + max((depths[name] for name in needs[term]), default=0)
        except CycleError as error:
            raise InputError(f'not valid JSON-LD: "{error.args[1][0]}" is defined by itself.', self._name) from error
        if max(depths.values(), default=0) > MAX_NESTING:
            raise too_deep(self._name, None)
