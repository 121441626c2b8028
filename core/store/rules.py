"""Versioned CONSTRUCT rules, and the file that holds them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

from ..errors import InputError
from ..rdf.vocabulary import STANDARD_PREFIXES
from .prologue import declarations, used_in
from .rule_plans import RulePlan

MAX_RULE = 100_000

_NAME = r"[\w.-]+"
_HEADER = re.compile(rf"RULE[ \t]+({_NAME})[ \t]+VERSION[ \t]+({_NAME})[ \t]*(?:#.*)?", re.IGNORECASE)
# Strings, IRIs and comments are matched only so that a header inside one is passed over.
_MARKS = re.compile(
    r"""("{3}|'{3})(?:\\.|[^\\])*?\1|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|<[^<>\s]*+>|#[^\n]*"""
    r"|^[ \t]*(?P<header>RULE(?![\w.:-])[^\n]*)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_DECLARATION = re.compile(r"#[^\n]*|((?:PREFIX\s+[^\s:]*:|BASE)\s*<[^<>\s]*>)|(\S)", re.IGNORECASE)


@dataclass(frozen=True)
class Rule:
    """The query declares its own prefixes, apart from rdf, rdfs, owl, xsd and sh."""

    id: str
    version: str
    query: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "version", str(self.version))  # Rule("adult", 1, ...) is natural to write

    @property
    def tag(self) -> str:
        return f"{self.id}@{self.version}"

    @property
    def plan(self) -> RulePlan:
        return _compiled(self.query)


@lru_cache(maxsize=4096)
def _compiled(query: str) -> RulePlan:
    from .rule_compiler import compile_rule  # loads rdflib's SPARQL parser, which takes a while

    if len(query) > MAX_RULE:
        raise InputError(f"is longer than the limit of {MAX_RULE:,} characters")
    return compile_rule(query)


def check_rules(new: Sequence[Rule], old: Sequence[Rule] = ()) -> None:
    """Refuse a rule that cannot be run, or that would replace another."""
    known = {rule.id: rule for rule in old}
    for rule in new:
        _check(rule)
        if (other := known.setdefault(rule.id, rule)) != rule:
            cause = f"the rule {rule.tag} has the name of another, {other.tag}."
            raise InputError(f"{cause} What a rule inferred is never deleted, so to change one, migrate the store.")


def _check(rule: Rule, name: str | None = None, line: int = 1, lines_added: int = 0) -> None:
    if not re.fullmatch(f"{_NAME}@{_NAME}", rule.tag):
        raise InputError(f"the id and version of the rule {rule.tag!r} can hold letters, digits, _, . and -.", name)
    try:
        _ = rule.plan
    except InputError as error:
        line += max((error.line or 1) - 1 - lines_added, 0)
        raise InputError(f"the rule {rule.tag} {error.cause}.", name, line) from error


def read_rules(text: str, name: str, prefixes: Mapping[str, str] | None = None) -> list[Rule]:
    """Read PREFIX lines, and then CONSTRUCT queries that each follow a line ``RULE name VERSION 1``.

    A file that is just one query is version 1 of a rule named after the file. ``prefixes`` need no declaring.

    >>> read_rules("RULE mutual VERSION 2\\nCONSTRUCT { ?b owl:sameAs ?a } WHERE { ?a owl:sameAs ?b }", "a.rq")[0].tag
    'mutual@2'
    """
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    headers = [found for found in _MARKS.finditer(text) if found["header"]]

    def line_of(place: int) -> int:
        return text.count("\n", 0, place) + 1

    preamble = list(_DECLARATION.finditer(text, 0, headers[0].start() if headers else len(text)))
    stray = next((found for found in preamble if found[2]), None)
    if not headers:
        if stray is None:
            raise InputError("holds no rule. Write RULE name VERSION 1, and a CONSTRUCT query below it.", name)
        lent = _lent(prefixes or {}, text)
        rule = Rule(re.sub(r"[^\w.-]+", "-", PurePath(name).stem) or "rule", "1", lent + text.rstrip())
        _check(rule, name, 1, lent.count("\n"))
        return [rule]
    if stray:
        raise InputError("only PREFIX and BASE lines can come before the first RULE.", name, line_of(stray.start()))
    shared = "".join(f"{found[1]}\n" for found in preamble if found[1])
    rules: dict[str, Rule] = {}
    for header, end in zip(headers, [*(later.start() for later in headers[1:]), len(text)], strict=True):
        named = _HEADER.fullmatch(header["header"])
        if named is None:
            cause = "write a rule's first line as: RULE name VERSION 1, and start its query on the next line."
            raise InputError(cause, name, line_of(header.start()))
        if named[1] in rules:
            raise InputError(f"there is already a rule named {named[1]}.", name, line_of(header.start()))
        # Comments after a query belong to the next rule. Leaving them out keeps this one the same when they change.
        body = text[header.end() : end].split("\n")
        while body and body[-1].lstrip()[:1] in ("", "#"):
            body.pop()
        query = "\n".join(body)
        prologue = _needed(shared, query)
        prologue = _lent(prefixes or {}, prologue + query) + prologue
        rules[named[1]] = Rule(named[1], named[2], prologue + query.strip())
        start = header.end() + len(query) - len(query.lstrip())
        _check(rules[named[1]], name, line_of(start), prologue.count("\n"))
    return list(rules.values())


def _lent(prefixes: Mapping[str, str], query: str) -> str:
    """Only what the query lacks, so that a file gives the same rules however many prefixes a store has gained."""
    own = re.findall(r"PREFIX\s+([^\s:]*):", _MARKS.sub(" ", query), re.IGNORECASE)
    lacking = {
        name: space for name, space in prefixes.items() if name not in own and STANDARD_PREFIXES.get(name) != space
    }
    return declarations(used_in(query, lacking), "\n")


def _needed(shared: str, query: str) -> str:
    """Leave out the prefixes that a query does not use, so that declaring one for a new rule changes no other."""
    unused = re.compile(r"PREFIX\s+([^\s:]*:)\s*<[^<>]*>\n", re.IGNORECASE)
    return unused.sub(lambda found: found[0] if found[1] in query else "", shared)
