"""Write axioms in OWL's functional syntax, under made-up names.

New names keep a punned term apart from itself, give blank nodes a name, and leave the reasoner no address to fetch.
"""

from collections.abc import Hashable, Iterable
from itertools import product

from ...rdf.literals import owl_value
from ...rdf.terms import Term, is_literal
from .axioms import NOTHING, THING, Axiom, Expression, Role
from .data_ranges import ANY_LITERAL, BUILT_IN, contains

BASE = "urn:x:"
_DECLARATIONS = {"c": "Class", "p": "ObjectProperty", "i": "NamedIndividual"}
_OPERATORS = {"and": "IntersectionOf", "or": "UnionOf", "not": "ComplementOf"}
_RESTRICTIONS = {"some": "SomeValuesFrom", "only": "AllValuesFrom", "min": "MinCardinality", "max": "MaxCardinality"}
_CLASS_AXIOMS = {"subclass": "SubClassOf", "equivalent": "EquivalentClasses", "disjoint": "DisjointClasses"}


class FunctionalDocument:
    """A literal becomes an individual and a data range a class. Keys and rules are left out."""

    def __init__(self, axioms: Iterable[Axiom]) -> None:
        self._names: dict[tuple[str, Term], str] = {}
        self._literals: dict[Hashable, Term] = {}
        self._data_ranges: dict[Expression, None] = {}
        self._lines = dict.fromkeys(line for axiom in axioms for line in self._axiom(axiom))
        self._lines |= dict.fromkeys(line for axiom in self._about_literals() for line in self._axiom(axiom))

    def class_iri(self, cls: Term) -> str:
        return self._name("c", cls)[1:-1]

    def text(self) -> str:
        declarations = (f"Declaration({_DECLARATIONS[kind]}({name}))" for (kind, _), name in self._names.items())
        return "\n".join([f"Ontology(<{BASE}>", *declarations, *self._lines, ")"])

    def _name(self, kind: str, term: Term) -> str:
        return self._names.setdefault((kind, term), f"<{BASE}{kind}{len(self._names)}>")

    def _individuals(self, terms: Iterable[Term]) -> str:
        nodes = (self._literals.setdefault(owl_value(term), term) if is_literal(term) else term for term in terms)
        return " ".join(self._name("i", node) for node in nodes)

    def _about_literals(self) -> list[Axiom]:
        literals = tuple(self._literals.values())
        axioms = [Axiom("different", literals, BUILT_IN)] if len(literals) > 1 else []
        for value, data_range in product(literals, self._data_ranges):
            if (is_member := contains(data_range, value)) is not None:
                axioms.append(Axiom("type", (value, data_range if is_member else ("not", data_range)), BUILT_IN))
        return axioms

    def _role(self, role: Role) -> str:
        return self._name("p", role) if isinstance(role, str) else f"ObjectInverseOf({self._name('p', role[1])})"

    def _class(self, expression: Expression) -> str:
        if isinstance(expression, str):
            return expression if expression in (THING, NOTHING) else self._name("c", expression)
        word, *operands = expression
        if word in _OPERATORS:
            return f"Object{_OPERATORS[word]}({' '.join(map(self._class, operands))})"
        if expression == ANY_LITERAL:
            return THING
        if word == "data":
            self._data_ranges[expression] = None
            return self._name("c", str(expression))
        if word in ("one", "values"):
            return f"ObjectOneOf({self._individuals(operands)})"
        if word == "self":
            return f"ObjectHasSelf({self._role(operands[0])})"
        role, filler, *count = operands
        return f"Object{_RESTRICTIONS[word]}({' '.join([*map(str, count), self._role(role), self._class(filler)])})"

    def _axiom(self, axiom: Axiom) -> list[str]:
        kind, parts, _ = axiom
        match kind:
            case "key" | "rule" | "unread":
                return []
            case "disjoint" if len(set(parts)) == 1:
                return [f"SubClassOf({self._class(parts[0])} {NOTHING})"]
            case "subclass" | "equivalent" | "disjoint":
                return [f"{_CLASS_AXIOMS[kind]}({' '.join(map(self._class, parts))})"]
            case "domain" | "range":
                return [f"ObjectProperty{kind.title()}({self._role(parts[0])} {self._class(parts[1])})"]
            case "subproperty":
                return [f"SubObjectPropertyOf({' '.join(map(self._role, parts))})"]
            case "chain":
                return self._chain(parts)
            case "disjoint properties":
                return [f"DisjointObjectProperties({' '.join(map(self._role, parts))})"]
            case "functional" if not isinstance(parts[0], str):
                return [f"InverseFunctionalObjectProperty({self._role(parts[0][1])})"]
            case "type":
                return [f"ClassAssertion({self._class(parts[1])} {self._individuals(parts[:1])})"]
            case "link" | "no link":
                negative = "Negative" if kind == "no link" else ""
                return [f"{negative}ObjectPropertyAssertion({self._role(parts[1])} {self._individuals(parts[::2])})"]
            case "same":
                return [f"SameIndividual({self._individuals(parts)})"]
            case "different":
                return [f"DifferentIndividuals({self._individuals(parts)})"]
        return [f"{kind.title()}ObjectProperty({self._role(parts[0])})"]

    def _chain(self, parts: tuple[Role, ...]) -> list[str]:
        """The reasoner takes chains of two, so each longer start of a chain gets a property of its own."""
        lines, start = [], self._role(parts[0])
        for length in range(2, len(parts)):
            whole = self._role(parts[-1] if length == len(parts) - 1 else str(parts[:length]))
            lines.append(f"SubObjectPropertyOf(ObjectPropertyChain({start} {self._role(parts[length - 1])}) {whole})")
            start = whole
        return lines
