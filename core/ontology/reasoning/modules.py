"""The axioms that can matter: syntactic locality modules (Cuenca Grau et al., "Modular Reuse of Ontologies").

An axiom is left out if it holds whenever the terms that no other axiom needs are empty (the bottom module), or whenever
they hold of everything (the top module). Either keeps every justification of an inconsistency.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...rdf.terms import Term
from ...rdf.traversal import reachable
from .axioms import (
    NOTHING,
    RESTRICTIONS,
    THING,
    Axiom,
    Expression,
    Role,
    class_expressions,
    property_of,
    roles,
    signature,
)


def module(axioms: Sequence[Axiom]) -> list[Axiom]:
    """The axioms that bear on consistency."""
    return _without_idle_transitivity(_local_module(_local_module(axioms, top=False), top=True))


def _local_module(axioms: Sequence[Axiom], top: bool) -> list[Axiom]:
    known: set[Term] = set()
    outside = _Interpretation(known, top)
    kept: set[int] = set()
    waiting: dict[Term, list[int]] = defaultdict(list)  # local axioms, by the terms that could change that
    for first, axiom in enumerate(axioms):
        if outside.satisfies(axiom):
            for term in signature(axiom):
                waiting[term].append(first)
            continue
        queue = [first]
        while queue:
            number = queue.pop()
            if number not in kept and not outside.satisfies(axioms[number]):
                kept.add(number)
                for term in signature(axioms[number]):
                    if term not in known:
                        known.add(term)
                        queue += waiting.pop(term, ())
    return [axioms[number] for number in sorted(kept)]


def _without_idle_transitivity(axioms: list[Axiom]) -> list[Axiom]:
    """A transitive closure can be quadratic, and matters only where an axiom looks at both ends of a link."""
    watched: set[Term] = set()
    below: dict[Term, list[Term]] = defaultdict(list)
    for axiom in axioms:
        if axiom.kind == "subproperty":
            below[property_of(axiom.parts[1])].append(property_of(axiom.parts[0]))
        elif axiom.kind not in ("link", "domain", "range", "transitive", "reflexive"):
            watched.update(map(property_of, roles(axiom)))
        for place, expression in enumerate(class_expressions(axiom)):
            is_concluded = axiom.kind in ("type", "domain", "range") or (axiom.kind == "subclass" and place == 1)
            watched.update(_watched(expression, is_concluded))
    watched.update(reachable(watched, lambda prop: below.get(prop, ())))
    return [axiom for axiom in axioms if axiom.kind != "transitive" or property_of(axiom.parts[0]) in watched]


def _watched(expression: Expression, is_concluded: bool) -> Iterator[Term]:
    """The properties for which one more link could make an axiom fail."""
    if isinstance(expression, str):
        return
    if expression[0] in ("and", "or", "not"):
        for operand in expression[1:]:
            yield from _watched(operand, is_concluded and expression[0] != "not")
    elif expression[0] in RESTRICTIONS or expression[0] == "self":
        if not (is_concluded and expression[0] in ("some", "min")):
            yield property_of(expression[1])
        if expression[0] != "self":
            yield from _watched(expression[2], is_concluded and expression[0] != "max")


class _Interpretation:
    """Takes each term outside `known` to hold of everything (`top`) or of nothing."""

    def __init__(self, known: set[Term], top: bool) -> None:
        self._known, self._top = known, top

    def satisfies(self, axiom: Axiom) -> bool:
        parts = axiom.parts
        match axiom.kind:
            case "subclass":
                return self._empty(parts[0]) or self._full(parts[1])
            case "equivalent":
                return all(map(self._empty, parts)) or all(map(self._full, parts))
            case "disjoint":
                return sum(not self._empty(part) for part in parts) <= 1
            case "domain" | "range":
                return self._never(parts[0]) or self._full(parts[1])
            case "subproperty" | "chain":
                return any(map(self._never, parts[:-1])) or self._always(parts[-1])
            case "disjoint properties":
                return sum(not self._never(part) for part in parts) <= 1
            case "transitive":
                return self._never(parts[0]) or self._always(parts[0])
            case "functional" | "irreflexive" | "asymmetric":
                return self._never(parts[0])
            case "reflexive":
                return self._always(parts[0])
            case "key":
                return self._empty(parts[0]) or any(map(self._never, parts[1:]))
            case "type":
                return parts[1] != THING and self._full(parts[1])
            case "link":
                return self._always(parts[1])
            case "no link":
                return self._never(parts[1])
            case "rule":
                body, head = parts
                return any(map(self._fails, body)) or (bool(head) and all(map(self._holds, head)))
            case "unread":
                return not self._top and len(parts) > 1 and self._known.isdisjoint(parts[1:])
        return False

    def _fails(self, atom: tuple) -> bool:
        return (atom[0] == "type" and self._empty(atom[2])) or (atom[0] == "link" and self._never(atom[2]))

    def _holds(self, atom: tuple) -> bool:
        return (atom[0] == "type" and self._full(atom[2])) or (atom[0] == "link" and self._always(atom[2]))

    def _never(self, role: Role) -> bool:
        return not self._top and property_of(role) not in self._known

    def _always(self, role: Role) -> bool:
        return self._top and property_of(role) not in self._known

    def _empty(self, expression: Expression) -> bool:
        if isinstance(expression, str):
            return expression == NOTHING or (not self._top and expression != THING and expression not in self._known)
        match expression[0]:
            case "and":
                return any(map(self._empty, expression[1:]))
            case "or":
                return all(map(self._empty, expression[1:]))
            case "not":
                return self._full(expression[1])
            case "some" | "min":
                return self._never(expression[1]) or self._empty(expression[2])
            case "self":
                return self._never(expression[1])
        return False

    def _full(self, expression: Expression) -> bool:
        if isinstance(expression, str):
            return expression == THING or (self._top and expression != NOTHING and expression not in self._known)
        match expression[0]:
            case "and":
                return all(map(self._full, expression[1:]))
            case "or":
                return any(map(self._full, expression[1:]))
            case "not":
                return self._empty(expression[1])
            case "some":
                return self._always(expression[1]) and (self._full(expression[2]) or expression[2][0] == "one")
            case "only":
                return self._never(expression[1]) or self._full(expression[2])
            case "max":
                return self._never(expression[1]) or self._empty(expression[2])
            case "self":
                return self._always(expression[1])
        return False
