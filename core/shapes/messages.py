"""Validation results in plain words. A problem leaves out the offending value, so like problems group together."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import islice

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_blank, is_iri, is_literal, language, local_name, text
from ..rdf.vocabulary import SH, XSD
from .engine import ValidationRun
from .results import Check, Result
from .syntax import (
    LIST_PARAMETERS,
    SHAPES_NAMESPACE,
    TAKES_SHAPES,
    TRUE,
    WRITTEN_PATTERN,
    list_members,
    path_text,
    shape_name,
)
from .verdict import Violation

_KINDS = {
    SH.IRI: "an IRI",
    SH.BlankNode: "a blank node",
    SH.Literal: "a literal",
    SH.BlankNodeOrIRI: "a blank node or an IRI",
    SH.BlankNodeOrLiteral: "a blank node or a literal",
    SH.IRIOrLiteral: "an IRI or a literal",
}
# Each follows "must".
_DEMANDS = {
    SH.minInclusive: "be at least {}",
    SH.maxInclusive: "be at most {}",
    SH.minExclusive: "be greater than {}",
    SH.maxExclusive: "be less than {}",
    SH.minLength: "have a length of at least {}",
    SH.maxLength: "have a length of at most {}",
    SH.minListLength: "be a list of at least {}",
    SH.maxListLength: "be a list of at most {}",
    SH.equals: "have the same values as {}",
    SH.disjoint: "share no value with {}",
    SH.lessThan: "be less than {}",
    SH.lessThanOrEquals: "be at most {}",
}
_COUNTS = {SH.minCount: "at least", SH.maxCount: "at most"}
_QUALIFIED = {SH.qualifiedMinCount: "at least", SH.qualifiedMaxCount: "at most"}
_PLACEHOLDER = re.compile(r"\{[$?](\w+)\}")
_NUMBERS = (XSD.integer, XSD.decimal, XSD.double, XSD.boolean)
_LISTED = 5
_DEPTH = 3


class Messages:
    def __init__(self, shapes: Graph, prefixes: Prefixes) -> None:
        self._shapes, self._prefixes = shapes, prefixes
        self._demand = cache(self._word_demand)
        self._root_name = cache(lambda root: shape_name(shapes, root, prefixes))

    def violation(self, run: ValidationRun, result: Result, root: Term) -> Violation:
        shapes, source = self._shapes, result.source
        path = result.path or shapes.value(result.shape, SH.path)
        query = source and (shapes.value(source, SH.select) or shapes.value(source, SH.ask))
        return Violation(
            focus=result.focus,
            path=path and (result.path or path_text(shapes, path)),
            value=result.value,
            component=result.component,
            shape=result.shape,
            root=root,
            severity=SH.Violation if result.error else shapes.value(result.shape, SH.severity) or SH.Violation,
            message=self._message(result),
            query=text(query) if query else "",
            problem=self._problem(run, result, _DEPTH),
            root_name=self._root_name(root),
        )

    def _message(self, result: Result) -> str:
        owners = (result.source, result.shape, result.component) if result.source else (result.shape,)
        messages = next((found for owner in owners if (found := self._shapes.objects(owner, SH.message))), None)
        if not messages:
            return ""
        path = result.path or self._shapes.value(result.shape, SH.path)
        bound = {**result.bindings, "this": result.focus, "value": result.value, "path": path}

        def fill(placeholder: re.Match[str]) -> str:
            term = bound.get(placeholder[1])
            return placeholder[0] if term is None else text(term) if is_literal(term) else self._term(term)

        english = min(messages, key=lambda message: (not (language(message) or "en").startswith("en"), message))
        return _PLACEHOLDER.sub(fill, text(english))

    def _problem(self, run: ValidationRun, result: Result, depth: int) -> str:
        shape = result.shape
        subject = self._term(result.path) if result.path else self._path(shape) or "the node"
        if result.error:
            against = "a SPARQL constraint" if result.component in SH else self._term(result.component)
            return f"{subject} could not be checked against {against}: {result.error}"
        if result.component == SH.SPARQLConstraintComponent:
            if _is_derived(shape) and (demand := self._shapes.value(result.source or shape, SH.description)):
                return f"{subject} must {text(demand)}"
            named = result.source and is_iri(result.source)
            return f"{subject} fails " + (self._term(result.source or "") if named else "a SPARQL constraint")
        if result.source:
            return f"{subject} fails {self._term(result.component)}"
        name = local_name(result.component).removesuffix("ConstraintComponent")
        parameter = SH[name[0].lower() + name[1:]]
        argument = result.argument or TRUE
        if parameter == SH.closed:
            return f"{subject} is not allowed here, as the shape is closed"
        if parameter in _COUNTS:
            has = len(run.values(Check(shape, result.focus)))
            if text(argument) == "0":
                return f"{subject} allows no value and has {has}"
            verb = "needs" if parameter == SH.minCount else "allows"
            return f"{subject} {verb} {_COUNTS[parameter]} {_values(argument)} and has {has}"
        if parameter in _QUALIFIED:
            verb = "needs" if parameter == SH.qualifiedMinCount else "allows"
            return f"{subject} {verb} {_QUALIFIED[parameter]} {_values(argument)} to {self._qualifier(shape, depth)}"
        if parameter in LIST_PARAMETERS and list_members(run.view, result.value or result.focus) is None:
            return f"{subject} must be a well-formed list"
        if parameter == SH.datatype and result.value and result.value.endswith(f"^^{argument}"):
            return f"{subject} must be a well-formed {self._term(argument)}"
        inside = self._inside(run, result, parameter, argument, depth) if depth else ""
        return f"{subject} must {self._demand(shape, parameter, argument, _DEPTH)}" + (f" ({inside})" if inside else "")

    def _inside(self, run: ValidationRun, result: Result, parameter: Term, argument: Term, depth: int) -> str:
        """What is wrong within the shapes referred to, unless the demand has already said it."""
        node = result.value or result.focus
        if parameter == SH.memberShape:
            checks = [*filter(run.outcome, (Check(argument, member) for member in list_members(run.view, node) or ()))]
        elif parameter in TAKES_SHAPES:
            checks = [Check(member, node) for member in self._shapes.items(argument)]
        else:
            checks = [Check(argument, node)] if parameter == SH.node else []
        if parameter == SH.xone and (met := sum(not run.outcome(check) for check in checks)) > 1:
            return f"{met} of these hold"
        problems = []
        for check in checks[:_LISTED]:
            if self._own_words(check.shape):
                continue
            if is_iri(check.shape) or " and " in self._summary(check.shape, _DEPTH - 1):
                inner = sorted((found for found, _ in run.results(check)), key=_order)
                problems += (self._problem(run, found, depth - 1) for found in inner[:2])
        return "; ".join(islice(dict.fromkeys(problems), 3))

    def _word_demand(self, shape: Term, parameter: Term, value: Term, depth: int) -> str:
        """What one constraint asks of each value, as words that follow "must"."""
        shapes = self._shapes
        if parameter in _DEMANDS:
            size = f" member{'' if text(value) == '1' else 's'}" if parameter in LIST_PARAMETERS else ""
            return _DEMANDS[parameter].format(self._term(value) + size)
        if parameter == SH.memberShape:
            return f"be a list, and each member must {self._summary(value, depth - 1)}"
        if parameter == SH.uniqueMembers:
            return "be a list with no member twice" if value == TRUE else "be a list"
        if parameter in (SH["class"], SH.datatype):
            name = self._term(value) if is_iri(value) else "member of an unnamed class"
            return f"be {'an' if name.startswith(('xsd:', 'rdf', *'aeiou')) else 'a'} {name}"
        if parameter == SH.nodeKind:
            return f"be {_KINDS[value]}"
        if parameter == SH.hasValue:
            return f"{'have the value' if self._path(shape) else 'be'} {self._term(value)}"
        if parameter == SH["in"]:
            members = shapes.items(value)
            return f"be {_listing(map(self._term, members), 'or')}" if members else "be in an empty list"
        if parameter == SH.languageIn:
            return f"be in the language {_listing(map(text, shapes.items(value)), 'or')}"
        if parameter == SH.uniqueLang:
            return "have at most one value in each language"
        if parameter == SH.pattern:
            written = shapes.objects(shape, WRITTEN_PATTERN) or [value]
            return f"match the pattern {_listing(map(text, written), 'and')}"
        if parameter == SH.node:
            return self._summary(value, depth - 1)
        if parameter == SH["not"]:
            return f"not {_bracketed(self._summary(value, depth - 1))}"
        if parameter in TAKES_SHAPES:
            options = [self._summary(member, depth - 1) for member in shapes.items(value)]
            options = [_bracketed(option) for option in options] if len(options) > 1 else options
            if parameter == SH.xone:
                return f"do exactly one of: {_listing(options, 'or')}"
            joint = "and" if parameter == SH["and"] else "or"
            if all(option.startswith("be ") for option in options):
                return f"be {_listing((option[3:] for option in options), joint)}"
            return _listing(options, joint)
        return ""

    def _summary(self, shape: Term, depth: int) -> str:
        """What a whole shape asks, as words that follow "must"."""
        if is_iri(shape):
            return self._own_words(shape) or f"conform to {self._term(shape)}"
        path, parts = self._path(shape), []
        for parameter, values in self._shapes.about(shape).items():
            # However deep a shape lies, its class and its datatype take few words.
            for value in values if depth > 0 or parameter in (SH["class"], SH.datatype) else ():
                if parameter in _COUNTS:
                    parts.append(f"have {_COUNTS[parameter]} {text(value)} {path}".replace("at most 0 ", "no "))
                elif parameter in _QUALIFIED:
                    parts.append(f"have {_QUALIFIED[parameter]} {text(value)} {path} {self._qualifier(shape, depth)}")
                elif parameter == SH.hasValue and path:
                    parts.append(f"have {path} {self._term(value)}")
                elif parameter == SH.property:
                    parts.append(self._summary(value, depth if not path else depth - 1))
                elif demand := self._demand(shape, parameter, value, depth):
                    parts.append(f"have every {path} {demand}" if path else demand)
        parts = [_bracketed(part) if " or " in part and len(parts) > 1 else part for part in parts]
        return _listing(parts, "and") or "conform to an unnamed shape"

    def _own_words(self, shape: Term) -> str:
        """What a derived shape asks, where its constraints would be a long way to say it."""
        return text(self._shapes.value(shape, SH.description) or '""') if _is_derived(shape) else ""

    def _qualifier(self, shape: Term, depth: int) -> str:
        wanted = self._shapes.objects(shape, SH.qualifiedValueShape)
        return _listing((self._summary(one, depth - 1) for one in wanted), "and")

    def _path(self, shape: Term) -> str:
        path = self._shapes.value(shape, SH.path)
        return path_text(self._shapes, path, self._prefixes.shorten) if path else ""

    def _term(self, term: Term) -> str:
        if is_blank(term):
            return "a blank node"
        return text(term) if is_literal(term) and term.endswith(_NUMBERS) else self._prefixes.shorten(term)


def _is_derived(shape: Term) -> bool:
    return shape.startswith(f"<{SHAPES_NAMESPACE}")


def _order(result: Result) -> tuple[str, ...]:
    return result.shape, result.component, result.focus, result.path or "", result.value or "", result.source or ""


def _values(count: Term) -> str:
    return "1 value" if text(count) == "1" else f"{text(count)} values"


def _bracketed(demand: str) -> str:
    return f"[{demand}]" if " and " in demand or " or " in demand else demand


def _listing(parts: Iterable[str], joint: str) -> str:
    distinct = list(dict.fromkeys(parts))
    if len(distinct) > _LISTED + 1:
        distinct[_LISTED:] = [f"{len(distinct) - _LISTED:,} others"]
    return f"{', '.join(distinct[:-1])} {joint} {distinct[-1]}" if len(distinct) > 1 else "".join(distinct)
