"""Reading Turtle, TriG, N-Triples, N-Quads and N3."""

import logging
import re
from collections.abc import Iterator

import pyoxigraph as ox

from ..errors import InputError
from .content import MAX_NESTING, extension, line_at, too_deep
from .document import Dataset
from .quads import NO_TRIPLE_TERMS, SPELT_OUT, Collector, explained
from .read_ntriples import plain_lines

# Strings, IRIs, comments and escapes: text in which brackets and quotes mean nothing.
_OPAQUE = "|".join(
    [
        r'"""(?:[^"\\]++|\\.|"(?!""))*+"""',
        r"'''(?:[^'\\]++|\\.|'(?!''))*+'''",
        r'"(?!"")(?:[^"\\\n]++|\\.)*+"',
        r"'(?!'')(?:[^'\\\n]++|\\.)*+'",
        r"<[^<>\n]*+>|<=|#[^\n]*+|\\.",
    ]
)
_STRING_TYPE = r"\^\^\s*(?:[\w.-]*:string(?![\w:%\\-]|\.+[\w:%\\-])|<[^<>\n]*#string>)"
_NEXT_MARK = re.compile(
    rf"""(?:[^"'<#\\^\[\](){{}}]++|{_OPAQUE})*+({_STRING_TYPE}|<<|.|\Z)""",
    re.DOTALL,
)
_N3_ONLY = re.compile(r"=>|\s=\s|\sis\s+\S+\s+of\s|\shas\s|\s\?\w")


def read_turtle(text: str, name: str, base: str, scope: str) -> Dataset:
    """Read whichever of the family fits. If none does, report the error of the one that got furthest."""
    collector = Collector(name, base, scope)
    if quads := plain_lines(text, collector.term):
        collector.add_terms(quads)
        return collector.dataset({})
    text, unclosed = _scanned(text, name)
    failures: list[tuple[int, str]] = []
    for syntax in _candidates(text, name):
        collector = Collector(name, base, scope)
        parser = ox.parse(text, syntax, base_iri=base, lenient=True)
        try:
            collector.add(_asserted(parser, name) if syntax == ox.RdfFormat.N3 else parser)
        except SyntaxError as error:
            failures.append((error.lineno or 0, explained(error)))
            continue
        if unclosed:
            raise unclosed
        return collector.dataset(parser.prefixes)
    line, cause = max(failures, key=lambda failure: failure[0])
    if unclosed and (unclosed.line or 0) <= line:
        raise unclosed
    # An error at the very end belongs to the last line that says something.
    raise InputError(f"Turtle syntax error: {cause}.", name, min(line, line_at(text, len(text.rstrip()))))


def _candidates(text: str, name: str) -> Iterator[ox.RdfFormat]:
    yield ox.RdfFormat.TRIG  # which includes Turtle and N-Triples
    yield ox.RdfFormat.N_QUADS
    # N3 allows much that is a mistake in Turtle, so it is tried only on a sign that it was meant.
    if extension(name) == ".n3" or _N3_ONLY.search(re.sub(_OPAQUE, "_", text, flags=re.DOTALL)):
        yield ox.RdfFormat.N3


def _scanned(text: str, name: str) -> tuple[str, InputError | None]:
    """Mark string datatypes, and check what the lenient parser does not.

    It lets a string or an IRI that was left open swallow the following lines, has no limit on
    nesting, and overflows the native stack on nested triple terms.
    """
    pieces, done, depth = [], 0, 0
    for found in _NEXT_MARK.finditer(text):
        mark, at = found[1], found.start(1)
        if mark in ("[", "(", "{"):
            depth += 1
            if depth > MAX_NESTING:
                raise too_deep(name, line_at(text, at))
        elif mark in ("]", ")", "}"):
            depth = max(depth - 1, 0)
        elif mark == "<<":
            raise InputError(NO_TRIPLE_TERMS, name, line_at(text, at))
        elif mark in ("<", '"', "'"):
            opened, closer = ("an IRI", ">") if mark == "<" else ("a string", mark)
            cause = f"Turtle syntax error: {opened} starts here and has no closing {closer}."
            # What follows is unchecked, so the parser sees only enough to find an earlier mistake.
            return text[: at + 1], InputError(cause, name, line_at(text, at))
        elif len(mark) > 2:
            end = found.end() - mark.endswith(">")
            pieces += text[done:end], SPELT_OUT
            done = end
    return "".join([*pieces, text[done:]]), None


def _asserted(parser: ox.QuadParser, name: str) -> list[ox.Quad]:
    """The plain RDF of an N3 file. A formula is quoted, not asserted, so rules are left out."""
    quads, skipped = [], False
    while True:
        try:
            quads.append(next(parser))
        except StopIteration:
            break
        except SyntaxError as error:
            # A statement that is good N3 but not RDF, such as one with a variable, has no position.
            if error.lineno is not None:
                raise
            skipped = True
    formulas = {quad.graph_name for quad in quads}
    plain = [
        quad
        for quad in quads
        if isinstance(quad.graph_name, ox.DefaultGraph)
        and quad.subject not in formulas
        and quad.object not in formulas
        and quad.predicate.value != "http://www.w3.org/2000/10/swap/log#implies"
    ]
    if skipped or len(plain) < len(quads):
        logging.getLogger(__name__).warning("%s: its N3 rules and formulas are not RDF, and were left out.", name)
    return plain
