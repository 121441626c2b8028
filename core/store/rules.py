"""Versioned CONSTRUCT rules, and the file that holds them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePath

from ..errors import InputError
from ..rdf.content import line_at
from ..rdf.vocabulary import STANDARD_PREFIXES
from ..sparql.query_text import body_start, declared_prefixes, normalised, prefix_lines, used_prefixes
from ..sparql.scanner import tokenise
from .rule_plans import RulePlan

MAX_RULE = 100_000

_NAME = r"[\w.-]+"
_HEADER = re.compile(rf"RULE[ \t]+({_NAME})[ \t]+VERSION[ \t]+({_NAME})[ \t]*(?:#.*)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Rule:
    """A named, versioned CONSTRUCT query. It declares its own prefixes, apart from rdf, rdfs, owl, xsd and sh.

    Two rules whose queries differ only in layout, comments and prefix names are equal.
    """

    id: str
    version: str
    query: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "version", str(self.version))  # Rule("adult", 1, ...) is natural to write

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and self.tag == other.tag and self._tokens == other._tokens

    def __hash__(self) -> int:
        return hash(self.tag)

    @cached_property
    def _tokens(self) -> tuple[str, ...]:
        return normalised(self.query)

    @property
    def tag(self) -> str:
        return f"{self.id}@{self.version}"

    @property
    def plan(self) -> RulePlan:
        return _compiled(self.query)


@lru_cache(maxsize=4096)
def _compiled(query: str) -> RulePlan:
    from ..sparql.algebra import QueryError  # loads rdflib's SPARQL parser, which takes a while
    from .rule_compiler import compile_rule

    if len(query) > MAX_RULE:
        raise InputError(f"is longer than the limit of {MAX_RULE:,} characters")
    try:
        return compile_rule(query)
    except QueryError as error:
        raise InputError(str(error), line=error.line) from error


def check_rules(new: Sequence[Rule], old: Sequence[Rule] = ()) -> None:
    """Refuse a rule that cannot be run, or that would replace another."""
    known = {rule.id: rule for rule in old}
    for rule in new:
        _check(rule)
        if (other := known.setdefault(rule.id, rule)) != rule:
            cause = f"the rule {rule.tag} has the name of another, {other.tag}."
            raise InputError(f"{cause} To change a rule, first withdraw it, or migrate the store.")


def _check(rule: Rule, name: str | None = None, line: int = 1, lines_added: int = 0) -> None:
    if not re.fullmatch(f"{_NAME}@{_NAME}", rule.tag):
        raise InputError(f"the id and version of the rule {rule.tag!r} can hold letters, digits, _, . and -.", name)
    try:
        _ = rule.plan
    except InputError as error:
        line += max((error.line or 1) - 1 - lines_added, 0)
        raise InputError(f"the rule {rule.tag} {error.cause}.", name, line) from error


def read_rules(text: str, name: str, prefixes: Mapping[str, str] | None = None) -> list[Rule]:
    """Read a rule file: PREFIX lines, and then CONSTRUCT queries that each follow a line ``RULE name VERSION 1``.

    A file that is just one query is version 1 of a rule named after the file.

    Args:
        text: The content of the file.
        name: The file's name, for errors.
        prefixes: Namespaces that the rules may use without declaring them.

    Returns:
        The rules in order, each with the prefixes that it needs, for ``Store`` or ``Store.add_rules``.

    Raises:
        InputError: A rule does not parse, or uses what a later fact could make false, such as NOT EXISTS.

    >>> read_rules("RULE mutual VERSION 2\\nCONSTRUCT { ?b owl:sameAs ?a } WHERE { ?a owl:sameAs ?b }", "a.rq")[0].tag
    'mutual@2'
    """
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    headers = list(_header_lines(text))
    preamble = text[: headers[0][0]] if headers else text
    stray = body_start(preamble)
    if not headers:
        if stray == len(text):
            raise InputError("holds no rule. Write RULE name VERSION 1, and a CONSTRUCT query below it.", name)
        missing = _missing_prefixes(text, prefixes or {})
        rule = Rule(re.sub(r"[^\w.-]+", "-", PurePath(name).stem) or "rule", "1", missing + text.rstrip())
        _check(rule, name, 1, missing.count("\n"))
        return [rule]
    if stray < len(preamble):
        raise InputError("only PREFIX and BASE lines can come before the first RULE.", name, line_at(text, stray))
    shared = "".join(token.text + ("\n" if token.kind == "iri" else " ") for token in tokenise(preamble))
    rules: dict[str, Rule] = {}
    for (header, after), end in zip(headers, [*(start for start, _ in headers[1:]), len(text)], strict=True):
        named = _HEADER.fullmatch(text, header, after)
        if named is None:
            cause = "write a rule's first line as: RULE name VERSION 1, and start its query on the next line."
            raise InputError(cause, name, line_at(text, header))
        if named[1] in rules:
            raise InputError(f"there is already a rule named {named[1]}.", name, line_at(text, header))
        # Comments after a query belong to the next rule.
        body = text[after:end].split("\n")
        while body and body[-1].lstrip()[:1] in ("", "#"):
            body.pop()
        query = "\n".join(body)
        prologue = _missing_prefixes(shared + query, prefixes or {}) + shared
        rules[named[1]] = Rule(named[1], named[2], prologue + query.strip())
        start = after + len(query) - len(query.lstrip())
        _check(rules[named[1]], name, line_at(text, start), prologue.count("\n"))
    return list(rules.values())


def _header_lines(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each line whose first word is RULE, outside strings."""
    previous_end = 0
    for token in tokenise(text):
        if token.key == "RULE" and (not previous_end or "\n" in text[previous_end : token.start]):
            end = text.find("\n", token.start)
            yield token.start, end if end >= 0 else len(text)
        previous_end = token.start + len(token.text)


def _missing_prefixes(query: str, prefixes: Mapping[str, str]) -> str:
    """Declarations of those of the prefixes that the query uses and lacks."""
    own, used = declared_prefixes(query), used_prefixes(query, prefixes)
    lacking = {name: space for name, space in used.items() if name not in own and STANDARD_PREFIXES.get(name) != space}
    return prefix_lines(lacking, "\n")
