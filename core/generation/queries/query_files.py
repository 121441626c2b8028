"""Find the queries and the plain questions in a file."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ...errors import InputError
from ...rdf.content import line_at
from ...rdf.prefixes import Prefixes
from ...sparql.parser import for_mirror
from ...sparql.query_text import declared_prefixes, holds_sparql, keywords
from ...sparql.scanner import MAX_QUERY, Token, tokenise
from .tree import Select, walk
from .tree_reader import read_tree

QUERY_EXTENSIONS = (".rq", ".sparql", ".rql", ".sq", ".qry")
MOST_QUERIES = 1000
MOST_PARTS = 5000  # terms and operators of one query
_STARTS = ("PREFIX", "BASE", "SELECT", "ASK", "CONSTRUCT", "DESCRIBE", "INSERT", "DELETE")
_FENCED = re.compile(r"^[ \t]*(```+|~~~+)[^\n]*\n(.*?)^[ \t]*\1", re.DOTALL | re.MULTILINE)
_BULLET = re.compile(r"\s*(?:[-*+•]\s+|(?:[A-Za-z]{1,2}\s?)?\d+[.):]\s+)?")


@dataclass(frozen=True)
class NamedQuery:
    name: str  # no other query of the run has it, and it can name a file
    text: str  # with every prefix that it uses declared. Empty for a question that has no query yet
    question: str = ""

    @cached_property
    def tree(self) -> Select:
        return read_tree(self.text, {})

    @property
    def uses_graph(self) -> bool:
        return "GRAPH" in keywords(self.text)

    @property
    def prefixes(self) -> dict[str, str]:
        return declared_prefixes(self.text)


def read_queries(content: str, file: str, stem: str, prefixes: Mapping[str, str]) -> list[NamedQuery]:
    """The queries of a file, of its fenced blocks if it is Markdown, or else its questions, one a line."""
    fenced = [(found.start(2), found[2]) for found in _FENCED.finditer(content) if holds_sparql(found[2])]
    found: list[tuple[str, str]] = []
    if fenced or file.lower().endswith(QUERY_EXTENSIONS) or holds_sparql(content):
        known = dict(prefixes)
        for start, block in fenced or [(0, content)]:
            for offset, query in _split(block):
                try:
                    found.append((checked(query, known), ""))
                except InputError as error:
                    line = line_at(content, start + offset) + (error.line or 1) - 1
                    raise InputError(error.cause, file, line) from None
                known |= declared_prefixes(found[-1][0])
    else:
        found = [("", question) for question in _questions(content, file)]
    if not found:
        raise InputError("holds no query or question.", file)
    numbers = [f"-{number:0{len(str(len(found)))}}" for number in range(1, len(found) + 1)] if found[1:] else [""]
    return [NamedQuery(stem + number, *each) for number, each in zip(numbers, found, strict=True)]


def checked(query: str, prefixes: Mapping[str, str]) -> str:
    """A query that declares its prefixes and names no dataset. Raises InputError if it could reach beyond the data."""
    if len(query) > MAX_QUERY:
        raise InputError(f"the query is longer than the limit of {MAX_QUERY:,} characters.")
    tokens = list(tokenise(query))
    for token in reversed(list(_ignored(tokens))):
        query = query[: token.start] + " " * len(token.text) + query[token.start + len(token.text) :]
    if any(token.key == "SERVICE" for token in tokens):
        line = line_at(query, next(token.start for token in tokens if token.key == "SERVICE"))
        raise InputError("SERVICE would reach the network, and a query reads only the generated data.", "query", line)
    if form := next((token for token in tokens if token.key in ("CONSTRUCT", "DESCRIBE")), None):
        cause = f"{form.key} has no answers to test. Give SELECT or ASK queries, and rules with --rules."
        raise InputError(cause, "query", line_at(query, form.start))
    for_mirror(query, prefixes)
    used = {token.prefix for token in tokenise(query) if token.prefix is not None}
    missing = sorted(used - declared_prefixes(query).keys())
    query = "".join(f"PREFIX {name}: <{prefixes[name]}>\n" for name in missing) + query
    try:
        if sum(1 for _ in walk(read_tree(query, {}))) > MOST_PARTS * 4:
            raise InputError(f"the query has more than about {MOST_PARTS:,} terms and operators.")
    except RecursionError:
        raise InputError("the query is nested too deeply.") from None
    return query.strip() + "\n"


def with_own_names(queries: Iterable[NamedQuery]) -> list[NamedQuery]:
    """Each with a name that differs from the others, even where a file system ignores case."""
    named: dict[str, NamedQuery] = {}
    for query in queries:
        stem = name = _file_stem(query.name)
        number = 1
        while name.casefold() in named:
            number += 1
            name = f"{stem}-{number}"
        named[name.casefold()] = replace(query, name=name)
        if len(named) > MOST_QUERIES:
            raise InputError(f"--queries takes at most {MOST_QUERIES:,} queries.")
    return list(named.values())


def prefixes_of(queries: Iterable[NamedQuery], usual: Prefixes) -> Prefixes:
    """The input's prefixes, and those of the queries for other namespaces."""
    own = {name: space for query in queries for name, space in query.prefixes.items()}
    taken = usual.namespaces
    return Prefixes(taken | {name: s for name, s in own.items() if name not in taken and s not in taken.values()})


def _file_stem(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip("-.")[-100:] or "query"


def _ignored(tokens: list[Token]) -> Iterator[Token]:
    """Spaces that SPARQL does not know, as pasted from a web page, and FROM clauses: the data is the only dataset."""
    is_dataset = False
    for token in tokens:
        is_space = token.kind == "mark" and (token.text.isspace() or token.text in "\u200b\ufeff")
        if is_space or token.key == "FROM" or (is_dataset and (token.key == "NAMED" or token.kind in ("iri", "name"))):
            yield token
        is_dataset = token.key == "FROM" or (is_dataset and (is_space or token.key == "NAMED"))


def _split(content: str) -> Iterator[tuple[int, str]]:
    """Each query of a text, with its offset. A semicolon or a line of dashes may stand between two."""
    start = end = depth = 0
    has_body = False
    for token in tokenise(content):
        if has_body and not depth and token.key in _STARTS:
            yield start, content[start:end]
            start, has_body = token.start, False
        depth += (token.text in ("{", "(")) - (token.text in ("}", ")"))
        has_body = has_body or (token.text == "}" and not depth)
        if depth or not has_body or token.text not in (";", "-", "="):
            end = token.start + len(token.text)
    if end > start:
        yield start, content[start:end]


def _questions(content: str, file: str) -> list[str]:
    """Headings and comments are none. In Markdown, prose is none either: a question is in a list, or ends in "?"."""
    found = []
    for line in content.splitlines():
        bullet = _BULLET.match(line)
        question = " ".join(line[bullet.end() if bullet else 0 :].split())
        is_prose = file.lower().endswith(".md") and question == " ".join(line.split()) and not question.endswith("?")
        if re.search(r"\w", question) and not (question.startswith("#") or is_prose):
            found.append(question)
    return found
