"""What a diagram shows: a box for each node, with its classes and values, and an arrow for each link."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...ontology import Ontology
from ...rdf.graph import Graph
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, Triple, datatype, is_blank, is_iri, is_literal, language, local_name, text
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF, XSD, is_built_in
from ..iri_comments import opaque_label

MOST_BOXES, MOST_ARROWS = 120, 300
_MOST_ROWS = 14
_BREAKS = tuple(map(re.compile, (" ", "[/#]", "[-_:]", "[a-z](?=[A-Z])")))  # where a line may end, the best first
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling of Persian and Indic words


class ValueRow(NamedTuple):
    name: str
    value: str


class Box(NamedTuple):
    classes: tuple[str, ...]
    name: str
    rows: tuple[ValueRow, ...]
    kind: str  # "focus", "node", or "given" for one of the input's own individuals


class Arrow(NamedTuple):
    start: int  # the place of a box in the diagram
    end: int
    names: tuple[str, ...]


@dataclass(frozen=True)
class Diagram:
    """Every text is on one line, and has no control characters."""

    title: str
    boxes: tuple[Box, ...]
    arrows: tuple[Arrow, ...]

    @property
    def is_too_large(self) -> bool:
        return len(self.boxes) > MOST_BOXES or len(self.arrows) > MOST_ARROWS


def diagram_of(
    triples: Iterable[Triple],
    ontology: Ontology,
    prefixes: Prefixes,
    title: str,
    focus: Term | None = None,
    language: str = "en",
) -> Diagram:
    """Arrange triples as boxes and arrows.

    Args:
        triples: The data. Boxes keep the order of its subjects.
        ontology: Gives labels to terms whose IRIs are codes. An individual of its own is drawn as a value, unless the
            data says more of it than its class.
        prefixes: For short names.
        title: What the diagram is of.
        focus: The node to highlight.
        language: That of the labels.
    """
    data, label = Graph(triples), partial(opaque_label, ontology, language)

    def classes_in_input(term: Term) -> list[Term]:
        return sorted(cls for cls in ontology.graph.objects(term, RDF.type) if not is_built_in(cls))

    def name(term: Term) -> str:
        short = prefixes.shorten(term)
        if short == term and is_iri(term):
            short = f"…/{local_name(term)}" if any(classes_in_input(term)) else text(term)
        return one_line(label(term) or short)

    def class_name(term: Term) -> str:
        return name(term) if prefixes.split(term) or label(term) else one_line(local_name(term)) or name(term)

    def value(term: Term) -> str:
        return _literal(term) if is_literal(term) else name(term)

    values = {o for _, p, o in data if p != RDF.type}

    def is_code(node: Term) -> bool:
        is_only_typed = all(predicate == RDF.type for predicate in data.about(node))
        return node != focus and node in values and is_only_typed and any(classes_in_input(node))

    nodes = (*(node for node in data.all_subjects() if not is_code(node)), *(o for _, _, o in data if is_blank(o)))
    places = {node: place for place, node in enumerate(dict.fromkeys(nodes))}

    def box(node: Term) -> Box:
        said = [(p, o) for _, p, o in data.triples(node) if p != RDF.type and (o not in places or o == node)]
        rows = [ValueRow(class_name(p), "(itself)" if o == node else value(o)) for p, o in said]
        if len(rows) > _MOST_ROWS:
            rows[_MOST_ROWS - 1 :] = [ValueRow("…", f"{len(rows) - _MOST_ROWS + 1:,} more")]
        given = classes_in_input(node)
        classes = tuple(class_name(cls) for cls in data.objects(node, RDF.type) or given if is_iri(cls))
        kind = "focus" if node == focus else "given" if given else "node"
        return Box(classes, "(blank node)" if is_blank(node) else name(node), tuple(rows), kind)

    links = grouped(((places[s], places[o]), class_name(p)) for s, p, o in data if p != RDF.type and o in places)
    arrows = tuple(Arrow(start, end, tuple(names)) for (start, end), names in links.items() if start != end)
    return Diagram(one_line(title), tuple(map(box, places)), arrows)


def _literal(term: Term) -> str:
    """A text in quotes, with its language, and any other value as it is written."""
    if datatype(term) not in (XSD.string, RDF.langString):
        return one_line(text(term))
    return one_line(f'"{text(term)}"@{language(term)}' if language(term) else f'"{text(term)}"')


def one_line(said: str) -> str:
    """A text without line breaks, or the control and direction characters that could disturb what is around it."""
    return " ".join("".join(char if char.isprintable() or char in _JOINERS else " " for char in said).split())


def columns(said: str) -> float:
    """How many characters of a monospaced font a text may be as wide as. Other scripts come from other fonts."""
    return len(said) if said.isascii() else sum(map(_columns, said))


def _columns(char: str) -> float:
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(char) in "WF" or ord(char) > 0xFFFF:
        return 2.1
    return 1 if ord(char) < 0x530 or char in "…‘’“”–—€" else 1.5


def wrapped(said: str, width: int, most: int) -> list[str]:
    """At most so many lines of a text. Lines end at a space or within an address where they can.

    >>> wrapped("https://example.org/a/long/address", 22, 2), wrapped("one two three four", 8, 2)
    (['https://example.org/a/', 'long/address'], ['one two', 'three…'])
    """
    lines, rest = [], said
    while rest and len(lines) < most:
        end = min(len(rest), 2 * width)
        while columns(rest[:end]) > width:
            end -= 1
        if end < len(rest) and rest[end] != " ":
            breaks = ([found.end() for found in gap.finditer(rest, width // 3, end)] for gap in _BREAKS)
            end = next(filter(None, breaks), [end])[-1]
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*lines[:-1], f"{lines[-1]}…"] if rest else lines
