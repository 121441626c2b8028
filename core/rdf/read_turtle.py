"""Reading Turtle, TriG, N-Triples, N-Quads and N3."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import pyoxigraph as ox

from ..errors import InputError
from .content import MAX_NESTING, extension, line_at, too_deep
from .document import Dataset
from .quads import NO_TRIPLE_TERMS, SPELT_OUT, Collector, Scope, explained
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
_LONGEST_VALUE = 1 << 24  # pyoxigraph's own limit
_QUADS_IN_A_PIECE = 20_000


def read_turtle(text: str, name: str, base: str, scope: str) -> Dataset:
    """Read whichever of the family fits. If none does, report the error of the one that got furthest."""
    collector = Collector(name, base, scope)
    if quads := plain_lines(text, collector.term):
        collector.add_terms(quads)
        return collector.dataset({})
    scanner = _Scanner(name)
    text, unclosed = scanner.marked(text), scanner.unclosed
    text += scanner.rest[:1]  # what follows is unchecked, so the parser sees only enough to find an earlier mistake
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


def read_turtle_pieces(blocks: Iterator[str], name: str, base: str, scope: Scope) -> Iterator[Dataset]:
    """Read Turtle, TriG, N-Triples or N-Quads from blocks of text, some thousands of quads at a time."""
    first = next(blocks, "")
    syntax = ox.RdfFormat.N_QUADS if _is_n_quads(first.rpartition("\n")[0], name) else ox.RdfFormat.TRIG
    source = _Blocks(_Scanner(name).marked_blocks(chain([first], blocks)))
    parser = ox.parse(io.BufferedReader(source), syntax, base_iri=base, lenient=True)
    while True:
        collector = Collector(name, base, scope)
        try:
            collector.add(islice(parser, _QUADS_IN_A_PIECE))
        except SyntaxError as error:
            raise InputError(f"Turtle syntax error: {explained(error)}.", name, error.lineno) from error
        if not (piece := collector.dataset(parser.prefixes)).quads:
            return
        yield piece


def _is_n_quads(start: str, name: str) -> bool:
    try:
        quads = ox.parse(_Scanner(name).marked(start), ox.RdfFormat.N_QUADS, lenient=True)
        return any(not isinstance(quad.graph_name, ox.DefaultGraph) for quad in quads) or extension(name) == ".nq"
    except SyntaxError:
        return False


class _Blocks(io.RawIOBase):
    """Blocks of text as the file that pyoxigraph reads from."""

    def __init__(self, blocks: Iterator[str]) -> None:
        self._blocks, self._current = blocks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._current.readinto(buffer)) and (block := next(self._blocks, None)) is not None:
            self._current = io.BytesIO(block.encode())
        return size


def _candidates(text: str, name: str) -> Iterator[ox.RdfFormat]:
    yield ox.RdfFormat.TRIG  # which includes Turtle and N-Triples
    yield ox.RdfFormat.N_QUADS
    # N3 allows much that is a mistake in Turtle, so it is tried only on a sign that it was meant.
    if extension(name) == ".n3" or _N3_ONLY.search(re.sub(_OPAQUE, "_", text, flags=re.DOTALL)):
        yield ox.RdfFormat.N3


class _Scanner:
    """Marks string datatypes, and checks what the lenient parser does not.

    It lets a string or an IRI that was left open swallow the following lines, has no limit on
    nesting, and overflows the native stack on nested triple terms.
    """

    def __init__(self, name: str) -> None:
        self._name, self._depth, self._lines_before = name, 0, 0
        self.unclosed: InputError | None = None  # about a string or an IRI that the last text left open
        self.rest = ""  # that text, from where it opens

    def marked(self, text: str) -> str:
        """The text up to anything that is left open."""
        pieces, done, stop, self.unclosed = [], 0, len(text), None
        for found in _NEXT_MARK.finditer(text):
            mark, at = found[1], found.start(1)
            if mark in ("[", "(", "{"):
                self._depth += 1
                if self._depth > MAX_NESTING:
                    raise too_deep(self._name, self._line(text, at))
            elif mark in ("]", ")", "}"):
                self._depth = max(self._depth - 1, 0)
            elif mark == "<<":
                raise InputError(NO_TRIPLE_TERMS, self._name, self._line(text, at))
            elif mark in ("<", '"', "'"):
                opened, closer = ("an IRI", ">") if mark == "<" else ("a string", mark)
                cause = f"Turtle syntax error: {opened} starts here and has no closing {closer}."
                stop, self.unclosed = at, InputError(cause, self._name, self._line(text, at))
                break
            elif len(mark) > 2:
                end = found.end() - mark.endswith(">")
                pieces += text[done:end], SPELT_OUT
                done = end
        self.rest = text[stop:]
        self._lines_before += text.count("\n", 0, stop)
        return "".join([*pieces, text[done:stop]])

    def marked_blocks(self, blocks: Iterable[str]) -> Iterator[str]:
        """A string may go on in the next block. So may a comment, and therefore a line is only scanned whole."""
        begun = ""
        for block in blocks:
            lines, end, begun = (begun + block).rpartition("\n")
            if len(begun) > _LONGEST_VALUE:
                raise InputError("has a line longer than the limit of 16 MB.", self._name, self._lines_before + 1)
            yield self.marked(self.rest + lines + end)
            if self.unclosed and len(self.rest) > _LONGEST_VALUE:
                raise self.unclosed
        yield self.marked(self.rest + begun)
        if self.unclosed:
            raise self.unclosed

    def _line(self, text: str, position: int) -> int:
        return self._lines_before + line_at(text, position)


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
