"""The example data that authors write in Turtle inside an ontology's annotations."""

import html
import re
from collections.abc import Iterator, Mapping

from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.parse import parse
from ..rdf.terms import Triple, is_literal, text

_LONGEST = 20_000  # characters of one annotation
_TYPING = re.compile(r"(?:\sa|rdf:type)\s+(?:[\w-]*:\w|<http)")
_MARKUP = re.compile(r"```\w*|~~~\w*|</?(?:pre|code|p|br)\b[^<>]*>")
_DECLARATION = re.compile(r"(?im)^[ \t]*@?prefix\s+([\w.-]*):\s*<([^<>\s]*)>[ \t]*\.?")
_PREFIX = re.compile(r"(?<![\w/<#.-])([A-Za-z][\w-]*|):(?=\w)")
# A subject that is followed by a predicate, which prose seldom has.
_START = re.compile(r"(?:(?<![\w:-])[\w-]*:[\w-]+|<[^<>\s]*>|\[\]?)\s+(?:a\s|[\w-]*:\w|<http)")
_END = re.compile(r"\.[ \t]*(?:#[^\n]*)?(?:\n|$)|(?<=\s)\.\s")
_BASE = "https://example.org/embedded/"


def embedded_examples(graph: Graph, namespaces: Mapping[str, str]) -> Graph:
    """The triples of every Turtle statement in the graph's texts. Prose and broken statements are passed over.

    An example seldom declares its prefixes, so those of the ontology's file apply.
    """
    texts = sorted({o for _, _, o in graph if is_literal(o) and len(o) < _LONGEST and ":" in o and _TYPING.search(o)})
    found = Graph()
    for number, written in enumerate(texts):
        found.update(_statements(html.unescape(_MARKUP.sub("\n", text(written))), namespaces, f"e{number}"))
    return found


def _statements(example: str, namespaces: Mapping[str, str], scope: str) -> Iterator[Triple]:
    # Each example has its own individuals, though many are called ex:a.
    base = f"{_BASE}{scope}/"
    known = {**namespaces, **dict(_DECLARATION.findall(example))}
    body = _DECLARATION.sub("", example)
    for number, piece in enumerate(_END.split(body)):
        if start := _START.search(piece):
            statement = piece[start.start() :]
            used = dict.fromkeys(_PREFIX.findall(statement))
            header = "".join(f"@prefix {prefix}: <{known.get(prefix, f'{base}{prefix}/')}> .\n" for prefix in used)
            try:
                yield from parse(f"{header}{statement}\n.", "example.ttl", base, scope=f"{scope}s{number}x").graph
            except InputError:
                continue
