"""A fast first pass with the Rust ``shacl`` engine. Only the checks that it does not pass go to our own engine.

A wrong report from that engine costs a recheck, but a wrong pass would be a wrong verdict. So it is only given
constraints on which it is at least as strict as SHACL. It never sees SPARQL, patterns, comparisons, recursion or
deep nesting, and it finds no targets of its own.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from ..rdf.graph import Graph, to_lines
from ..rdf.literals import well_formed
from ..rdf.terms import Term, Triple, is_blank, is_iri
from ..rdf.traversal import reachable
from ..rdf.vocabulary import RDF, SH
from .engine import Engine, ValidationRun
from .parameters import RULES, SINGLE_VALUED
from .results import Check
from .syntax import PATH_OPERATORS, TAKES_SHAPE, TAKES_SHAPES, TARGETS, references

_EXACT = {
    *(SH["class"], SH.nodeKind, SH.minCount, SH.maxCount, SH["in"], SH.hasValue, SH.equals, SH.disjoint),
    *(SH.qualifiedMinCount, SH.qualifiedMaxCount, *TAKES_SHAPE, *TAKES_SHAPES),
} - {SH.memberShape}
# Here it refuses a little more, such as very long decimals. Under a negation that would be accepting more.
_STRICTER = {SH.datatype, SH.closed, SH.ignoredProperties, SH.minLength, SH.maxLength}
_CONSTRAINTS = {*RULES, SH.hasValue} - {*TARGETS, SH.severity, SH.message}
_ONE_VALUE = {*SINGLE_VALUED, SH.qualifiedValueShape, SH.ignoredProperties}
_NESTING = 12
_NAME = "<urn:owlsmith:screen:"
_HAS = f"{_NAME}hasInstance>"


class _Share(NamedTuple):
    """How one targeted shape is divided between the engines."""

    link: Term  # ties the nodes to be checked to the Rust engine's part
    has_own: bool  # whether that part includes the constraints other than sh:property
    kept_back: list[Term]  # the property shapes that it does not include


def has_ill_formed(terms: Iterable[Term]) -> bool:
    """The Rust engine passes some literals that are not in their datatype's lexical space."""
    # A plain string can be ill-formed only by a character that is written as an escape.
    return any(term[0] == '"' and (term[-1] == ">" or "\\u" in term) and not well_formed(term) for term in terms)


class Prefilter:
    def __init__(self, engine: Engine, targeted: Iterable[Term]) -> None:
        self._shapes = engine.source
        self._constraints = _CONSTRAINTS | engine.fail_when_absent
        self._trusts = cache(self._is_trusted)
        self._given, self._copied = Graph(), set()
        self._shares: dict[Term, _Share] = {}
        self._classes: dict[Term, Term] = {}
        self._compiled: Any = None
        if find_spec("shacl"):  # there is no build for Linux on ARM
            for shape in targeted:
                self._divide(shape)
            try:
                self._compiled = import_module("shacl").Shapes.from_turtle(to_lines(self._given))
            except ValueError:  # such as an IRI with a space, or a count beyond 32 bits
                self._shares = {}

    def suspects(self, run: ValidationRun, checks: Sequence[Check]) -> Iterable[Check]:
        """The checks that may fail."""
        reported = self._reported(run, checks) if self._shares else None
        if reported is None:
            return checks
        return (check for place, check in enumerate(checks) if place in reported or self._fails_rest(run, check))

    def _reported(self, run: ValidationRun, checks: Sequence[Check]) -> set[int] | None:
        """The places of the checks that fail in the Rust engine, or None if it cannot judge this data."""
        triples = list(run.view.match())
        if has_ill_formed({value for _, _, value in triples}):
            return None
        asked = cache(lambda kind: [cls for cls in run.view.ancestors(kind) if cls in self._classes])
        triples += ((cls, _HAS, node) for node, _, kind in run.view.match(p=RDF.type) for cls in asked(kind))
        # Each check has an IRI, since the engine renames blank nodes.
        for place, (shape, node) in enumerate(checks):
            if shape in self._shares:
                triples.append((f"{_NAME}{place}>", self._shares[shape].link, node))
        try:
            report = self._compiled.validate_text(to_lines(triples), "ntriples")
        except ValueError:
            return None
        return {int(result.focus_node[len(_NAME) : -1]) for result in report.results}

    def _fails_rest(self, run: ValidationRun, check: Check) -> bool:
        share = self._shares.get(check.shape)
        if share is None or (not share.has_own and run.own_results(check)):
            return True
        return bool(share.kept_back) and any(map(run.outcome, run.property_checks(share.kept_back, check.node)))

    def _divide(self, shape: Term) -> None:
        shapes = self._shapes
        link, part = f"{_NAME}shape{len(self._shares)}>", f"{_NAME}part{len(self._shares)}>"
        if self._trusts(shape, True, _NESTING):
            self._shares[shape], part = _Share(link, True, []), shape
            self._copy(shape)
        elif shapes.objects(shape, SH.path):
            return
        else:
            own = [(key, value) for key, value in self._constraints_of(shape) if key != SH.property]
            share = self._shares[shape] = _Share(link, self._trusts_all(shape, own, True, _NESTING), [])
            self._give(part, own if share.has_own else [])
            for child in shapes.objects(shape, SH.property):
                if self._trusts(child, True, _NESTING - 1):
                    self._give(part, [(SH.property, child)])
                    continue
                share.kept_back.append(child)
                if SH.closed in shapes.about(shape) and is_iri(path := shapes.value(child, SH.path) or "_"):
                    allowed = f"{part[:-1]}-{len(share.kept_back)}>"
                    self._given.update([(part, SH.property, allowed), (allowed, SH.path, path)])
        self._given.update([(link, SH.targetSubjectsOf, link), (link, SH.path, link), (link, SH.node, part)])

    def _constraints_of(self, shape: Term) -> list[tuple[Term, Term]]:
        about = self._shapes.about(shape)
        return [(key, value) for key, values in about.items() if key in self._constraints for value in values]

    def _is_trusted(self, shape: Term, may_be_stricter: bool, depth: int) -> bool:
        """A recursive shape runs out of depth."""
        path = self._shapes.value(shape, SH.path)
        # The Rust engine is slow on long repeats, and has been tested only with the inverse of a single step.
        risky = path and any(
            link in (SH.zeroOrMorePath, SH.oneOrMorePath) or (link == SH.inversePath and is_blank(inner))
            for _, link, inner in self._structure(path)
        )
        if not depth or risky:
            return False
        return self._trusts_all(shape, self._constraints_of(shape), may_be_stricter, depth)

    def _trusts_all(self, shape: Term, constraints: list[tuple[Term, Term]], may_be_stricter: bool, depth: int) -> bool:
        about = self._shapes.about(shape)
        for key, value in constraints:
            known = key in _EXACT or (may_be_stricter and key in _STRICTER)
            constants = [value] if key in (SH["class"], SH.hasValue) else []
            terms = self._shapes.items(value) if key == SH["in"] else constants
            if not known or any(map(is_blank, terms)) or (key in _ONE_VALUE and len(about[key]) > 1):
                return False
        keys = {key for key, _ in constraints}
        negating = {SH["not"], SH.xone, *([SH.qualifiedValueShape] if SH.qualifiedMaxCount in about else [])}
        return all(
            self._trusts(inner, may_be_stricter and key not in negating, depth - 1)
            for key, _, inner in references(self._shapes, shape)
            if key in keys
        )

    def _copy(self, shape: Term) -> None:
        if shape not in self._copied:
            self._copied.add(shape)
            path = [(SH.path, path) for path in self._shapes.objects(shape, SH.path)]
            self._give(shape, path + self._constraints_of(shape))

    def _give(self, shape: Term, constraints: list[tuple[Term, Term]]) -> None:
        for key, value in constraints:
            self._given.add(shape, *((SH.node, self._membership(value)) if key == SH["class"] else (key, value)))
            if key in (SH["in"], SH.ignoredProperties, *TAKES_SHAPES) or (key == SH.path and is_blank(value)):
                self._given.update(self._structure(value))
            for inner in [value] if key in TAKES_SHAPE else self._shapes.items(value) if key in TAKES_SHAPES else ():
                self._copy(inner)

    def _membership(self, cls: Term) -> Term:
        """A shape that stands for sh:class, which that engine is very slow to check against a large class tree."""
        if cls not in self._classes:
            shape = self._classes[cls] = f"{_NAME}class{len(self._classes)}>"
            member = f"_:class{len(self._classes)}-screen"
            self._given.update([(shape, SH.property, member), (member, SH.hasValue, cls)])
            self._given.update([(member, SH.path, "_:classes-screen"), ("_:classes-screen", SH.inversePath, _HAS)])
        return self._classes[cls]

    def _structure(self, start: Term) -> list[Triple]:
        """The triples that spell a list or a path."""

        def spelling(node: Term) -> list[Triple]:
            links = (RDF.first, RDF.rest, *PATH_OPERATORS)
            return [(node, link, value) for link in links for value in self._shapes.objects(node, link)]

        nodes = reachable([start], lambda node: (value for _, _, value in spelling(node)))
        return [triple for node in nodes for triple in spelling(node)]
