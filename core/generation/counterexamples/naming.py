"""Give each constraint a file name, a manifest entry and a line of text, even when its shape is a blank node."""

import re
from collections import Counter
from typing import Any

from ...rdf.graph import Graph
from ...rdf.paths import steps_in
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, datatype, is_blank, is_iri, is_literal, local_name, text
from ...rdf.vocabulary import SH, XSD
from ...shapes.reader import read_path
from ...shapes.syntax import TAKES_SHAPES, TARGETS, path_text, references, shapes_in
from .constraints import Constraint

Entry = dict[str, Any]
_LISTED, _LONGEST = 4, 100


def plain(term: Term | None) -> str | None:
    """An IRI without its brackets, and any other term as in N-Triples."""
    return text(term) if term and is_iri(term) else term


def safe_name(words: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", words).strip("-")


class ConstraintNames:
    def __init__(self, shapes: Graph, written: Graph, prefixes: Prefixes) -> None:
        self._shapes, self._written, self._short = shapes, written, prefixes.shorten
        self._parents: dict[Term, tuple[Term, str]] = {}
        for graph in (shapes, written):
            for parent in shapes_in(graph):
                for key, value, child in references(graph, parent):
                    place = f" {graph.items(value).index(child) + 1}" if key in TAKES_SHAPES else ""
                    self._parents.setdefault(child, (parent, "" if key == SH.property else local_name(key) + place))
        self._ids: dict[Constraint, str] = {}
        self._taken: Counter[str] = Counter()

    def _lineage(self, shape: Term) -> list[Term]:
        """From the nearest named shape down to this one."""
        line = [shape]
        while is_blank(line[0]) and line[0] in self._parents and self._parents[line[0]][0] not in line:
            line.insert(0, self._parents[line[0]][0])
        return line

    def _target(self, shape: Term) -> Term | None:
        return next((t for key in TARGETS for t in self._written.objects(shape, key) if not is_blank(t)), None)

    def stem(self, shape: Term) -> str:
        """The start of the name of a file that is about a shape."""
        line = self._lineage(shape)
        parts = [local_name(line[0] if is_iri(line[0]) else self._target(line[0]) or SH.shape)]
        if is_iri(line[0]) and (owner := self._parents.get(line[0])) and not owner[1] and is_iri(owner[0]):
            parts.insert(0, local_name(owner[0]))
        for inner in line:
            parts += [self._parents[inner][1].replace(" ", "")] if inner != line[0] else []
            if path := self._shapes.value(inner, SH.path):
                steps = list(steps_in(read_path(self._shapes, path)))[:3]
                parts += [("inverse-" if step.inverse else "") + local_name(step.predicate) for step in steps]
        return safe_name("-".join(dict.fromkeys(parts)))[:_LONGEST] or "shape"

    def identifier(self, constraint: Constraint) -> str:
        """Unique, and safe as a file's name on any system. Constraints that read alike are numbered as they come."""
        if constraint not in self._ids:
            stem = self.stem(constraint.shape)
            name = f"{stem}-{re.sub(r'[^A-Za-z]+', '', local_name(constraint.parameter))[:30]}"
            self._taken[name.lower()] += 1
            number = self._taken[name.lower()]
            self._ids[constraint] = name if number == 1 else f"{name}-{number}"
        return self._ids[constraint]

    def location(self, shape: Term) -> Entry:
        line = self._lineage(shape)
        path = next((path for inner in line[::-1] if (path := self._shapes.value(inner, SH.path))), None)
        return {
            "shape": text(line[0]) if is_iri(line[0]) else None,
            "path": path and (text(path) if is_iri(path) else path_text(self._shapes, path)),
        }

    def entry(self, constraint: Constraint) -> Entry:
        return {
            "id": self.identifier(constraint),
            **self.location(constraint.shape),
            "component": text(constraint.component),
            "anonymous": is_blank(constraint.shape),
            "severity": text(self._shapes.value(constraint.shape, SH.severity) or SH.Violation),
            "constraint": self.words(constraint),
        }

    def words(self, constraint: Constraint) -> str:
        """On one line, such as ``ex:PersonShape > ex:age > sh:minInclusive 0``."""
        asked = f"{self._short(constraint.parameter)} {self._argument(constraint)}".strip()
        return f"{self.place(constraint.shape)} > {asked}"

    def place(self, of: Term) -> str:
        line, short = self._lineage(of), self._short
        target = self._target(line[0])
        parts = [short(line[0]) if is_iri(line[0]) else f"the shape for {short(target)}" if target else "a shape"]
        for shape in line:
            if shape != line[0] and self._parents[shape][1]:
                parts.append(f"sh:{self._parents[shape][1]}")
            if path := self._shapes.value(shape, SH.path):
                parts.append(path_text(self._shapes, path, short))
        return " > ".join(parts)

    def _argument(self, constraint: Constraint) -> str:
        value = constraint.value
        if not is_blank(value):
            is_bare = is_literal(value) and datatype(value) in (XSD.integer, XSD.boolean)
            return text(value) if is_bare else self._short(value)
        members = self._shapes.items(value)
        listed = ["[...]" if is_blank(member) else self._short(member) for member in members[:_LISTED]]
        return f"({' '.join(listed)}{' ...' if len(members) > _LISTED else ''})" if members else "[...]"
