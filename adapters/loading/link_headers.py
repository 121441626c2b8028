"""What a reply's Link headers (RFC 8288) say about its RDF, as section 6 of JSON-LD 1.1 reads them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

from ...core.errors import InputError
from ..http import Response

_CONTEXT = "http://www.w3.org/ns/json-ld#context"
RDF_TYPES = re.compile(r"turtle|trig|n3|n-triples|n-quads|(?:rdf|owl)\+xml|ld\+json")
_LINK = re.compile(r'<([^<>]*)>((?:[^",<]|"(?:[^"\\]|\\.)*+")*+)')
_PARAMETER = re.compile(r';\s*([\w*-]++)\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)"|([^;\s]*))')


def alternate(response: Response, accept: str) -> str | None:
    """Where a reply that is not what was asked for says that its RDF is, in the first form that `accept` names.

    schema.org answers every request with a web page, and links to its context in this way.
    """
    wanted = [kind.partition(";")[0].strip() for kind in accept.split(",") if RDF_TYPES.search(kind)]
    given = _media_type(response)
    # Servers also send RDF as plain text or XML, so of those only one that is asked for JSON has failed to give it.
    if not ("html" in given or (wanted == ["application/ld+json"] and not _is_json(given))):
        return None
    offered = dict(reversed(list(_links(response, "alternate"))))
    return next((offered[kind] for kind in wanted if kind in offered), None)


def linked_context(response: Response) -> str | None:
    """The context under which a reply in plain JSON is JSON-LD."""
    kind = _media_type(response)
    if not _is_json(kind) or kind == "application/ld+json":
        return None
    contexts = {target for _, target in _links(response, _CONTEXT)}
    if len(contexts) > 1:
        raise InputError("its Link header names more than one JSON-LD context.", response.url)
    return next(iter(contexts), None)


def _links(response: Response, relation: str) -> Iterator[tuple[str, str]]:
    """The media type and the address of each link with this relation."""
    for target, rest in _LINK.findall(response.headers.get("link", "")):
        parameters = {name.lower(): (quoted or bare).lower() for name, quoted, bare in _PARAMETER.findall(rest)}
        if relation in parameters.get("rel", "").split():
            with suppress(ValueError):
                yield parameters.get("type", "").partition(";")[0].strip(), urljoin(response.url, target.strip())


def _media_type(response: Response) -> str:
    return response.headers.get("content-type", "").partition(";")[0].strip().lower()


def _is_json(media_type: str) -> bool:
    return media_type == "application/json" or media_type.endswith("+json")
