"""OWL 2 axioms as nested tuples.

A class expression is a term, or one of:

    ("and", C, ...)   ("or", C, ...)   ("not", C)   ("one", individual, ...)   ("self", role)
    ("some", role, C)   ("only", role, C)   ("min", role, C, n)   ("max", role, C, n)
    ("data", datatype, ((facet, value), ...))   ("values", literal, ...)

A role is a term or ("inverse", term). Object and data properties are not told apart: a data range is the class of
its values.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...rdf.terms import Term, Triple
from ...rdf.vocabulary import OWL

Expression = Any
Role = Any
THING, NOTHING = OWL.Thing, OWL.Nothing
RESTRICTIONS = ("some", "only", "min", "max")
ASSERTIONS = ("type", "link", "no link", "same", "different")


class Axiom(NamedTuple):
    """`kind` and its `parts`:

    subclass (C, D); equivalent (C, D); disjoint (C, ...); domain (role, C); range (role, C);
    subproperty (role, role); chain (role, ..., super-role); disjoint properties (role, ...);
    functional, transitive, reflexive, irreflexive, asymmetric (role,); key (C, role, ...); rule (body, head);
    type (individual, C); link, no link (individual, role, value); same, different (individual, ...);
    unread (what it is, the terms that it names...).

    An atom of a rule is ("type", x, C), ("link", x, role, y), ("same", x, y), ("different", x, y) or
    ("built-in", name, x, ...), and its variables start with "?".
    """

    kind: str
    parts: tuple[Any, ...]
    triple: Triple  # the one that states it; several axioms may share it


def inverse(role: Role) -> Role:
    return ("inverse", role) if isinstance(role, str) else role[1]


def property_of(role: Role) -> Term:
    return role if isinstance(role, str) else role[1]


def is_of_values(expression: Expression) -> bool:
    """Whether an expression is a data range."""
    if expression[0] in ("and", "or", "not"):
        return any(map(is_of_values, expression[1:]))
    return expression[0] in ("data", "values")


def subexpressions(expression: Expression) -> Iterator[Expression]:
    """A class expression and all those inside it."""
    yield expression
    if not isinstance(expression, str):
        if expression[0] in ("and", "or", "not"):
            for operand in expression[1:]:
                yield from subexpressions(operand)
        elif expression[0] in RESTRICTIONS:
            yield from subexpressions(expression[2])


def class_expressions(axiom: Axiom) -> tuple[Expression, ...]:
    """The outermost class expressions of an axiom."""
    match axiom.kind:
        case "subclass" | "equivalent" | "disjoint":
            return axiom.parts
        case "domain" | "range" | "type":
            return axiom.parts[1:]
        case "key":
            return axiom.parts[:1]
        case "rule":
            return tuple(atom[2] for atoms in axiom.parts for atom in atoms if atom[0] == "type")
    return ()


def roles(axiom: Axiom) -> tuple[Role, ...]:
    """The roles of an axiom, outside its class expressions."""
    match axiom.kind:
        case "subclass" | "equivalent" | "disjoint" | "type" | "same" | "different" | "unread":
            return ()
        case "domain" | "range":
            return axiom.parts[:1]
        case "link" | "no link":
            return axiom.parts[1:2]
        case "key":
            return axiom.parts[1:]
        case "rule":
            return tuple(atom[2] for atoms in axiom.parts for atom in atoms if atom[0] == "link")
    return axiom.parts


def signature(axiom: Axiom) -> list[Term]:
    """The named classes and the properties of an axiom."""
    if axiom.kind == "unread":
        return list(axiom.parts[1:])
    terms = [property_of(role) for role in roles(axiom)]
    for outer in class_expressions(axiom):
        for expression in subexpressions(outer):
            if isinstance(expression, str):
                terms.append(expression)
            elif expression[0] in RESTRICTIONS or expression[0] == "self":
                terms.append(property_of(expression[1]))
    return terms


def enumerated_in(expression: Expression) -> list[Term]:
    """The individuals and literals that a class expression names."""
    return [term for each in subexpressions(expression) if each[0] in ("one", "values") for term in each[1:]]


def named_nodes(axiom: Axiom) -> list[Term]:
    """The individuals and literals that an axiom other than a rule names."""
    kind, parts, _ = axiom
    stated = {"type": parts[:1], "same": parts, "different": parts, "link": parts[::2], "no link": parts[::2]}
    return [*stated.get(kind, ()), *(term for outer in class_expressions(axiom) for term in enumerated_in(outer))]
