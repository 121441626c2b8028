"""A finite interpretation, and which axioms hold in it (OWL 2 Direct Semantics, section 2), a set of nodes at a time.

A node is a term, or starts with "?" if it has no name. All literals of one value are one node, as are the names that
are taken to mean one individual.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import combinations, filterfalse, islice, product
from typing import TypeVar

from ...rdf.literals import common_form, owl_value
from ...rdf.relation import Relation
from ...rdf.terms import Term, literal
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF, XSD
from .axioms import THING, Axiom, Expression, Role, is_of_values, property_of
from .data_ranges import ANY_LITERAL, ancestors, are_disjoint, contains, is_within

T = TypeVar("T")

_NONE: Set[Term] = frozenset()
_UNLINKED = Relation()
_COMMONEST = (XSD.string, RDF.langString, XSD.integer, XSD.decimal)
_MOST_KEYS = 64  # combinations of values of one node


class NoModelError(Exception):
    """This interpretation cannot be made a model. Another may be one. `nodes` are some at which an axiom fails."""

    def __init__(self, nodes: Iterable[Term] = ()) -> None:
        self.nodes = set(nodes)


class Interpretation:
    """`same` maps a name to another that stands for it. `tick` is called during long work, and may raise."""

    def __init__(self, same: Mapping[Term, Term], tick: Callable[[], None]) -> None:
        # What axioms about everything apply to: the individuals, and any literal that the axioms treat as one.
        self.things: set[Term] = {"?"}
        self.literals: set[Term] = set()
        self.classes: dict[Term, set[Term]] = defaultdict(set)
        self.links: dict[Term, Relation] = {}
        # Links that were added for want of a value, and whose string stands for one of its own for each node.
        self.placeholders: set[tuple[Term, Role, Term]] = set()
        self._same, self._tick = same, tick
        self._spellings: dict[Hashable, Term] = {}
        self._assumed: dict[Term, Expression] = {}

    def node(self, term: Term) -> Term:
        if term[0] != '"' or term[-1] != ">":
            return self._same.get(term, term)
        value = owl_value(term)
        if isinstance(value, tuple) and value[0] == "string":
            return literal(value[1])
        return self._spellings.setdefault(value, term)

    def as_nodes(self, stated: Relation) -> Relation:
        """The same pairs of nodes as these of terms. They become part of the interpretation's domain."""
        terms = {term for term in stated.values if term[0] == '"' and term[-1] == ">"}
        if self._same:
            terms |= self._same.keys() & stated.nodes | self._same.keys() & stated.values
        if new := {term: node for term in sorted(terms) if (node := self.node(term)) != term}:
            stated = Relation.of((new.get(s, s), new.get(o, o)) for s, o in stated.pairs())
        literals = {node for node in stated.values if node[0] == '"'}
        self.literals |= literals
        self.things.update(stated.nodes, stated.values - literals)
        return stated

    def relation(self, role: Role) -> Relation:
        named = self.links.get(property_of(role), _UNLINKED)
        return named if isinstance(role, str) else named.inverse

    def members(self, expression: Expression) -> Set[Term]:
        nodes = self._candidates(expression)
        return nodes if isinstance(expression, str) else nodes - self.outside(expression, nodes)

    def outside(self, expression: Expression, nodes: Set[Term]) -> Set[Term]:
        """Those of the nodes that are not in a class expression or a data range."""
        if not nodes or expression in (THING, ANY_LITERAL):
            return _NONE
        if isinstance(expression, str):
            return nodes - self.classes.get(expression, _NONE)
        word, *operands = expression
        match word:
            case "and":
                return set().union(*(self.outside(operand, nodes) for operand in operands))
            case "or":
                for operand in operands:
                    nodes = self.outside(operand, nodes)
                return nodes
            case "not":
                return nodes - self.outside(operands[0], nodes)
            case "one" | "values":
                return nodes - set(map(self.node, operands))
            case "self":
                return nodes - {s for s, o in self.relation(operands[0]).pairs() if s == o}
            case "data":
                unusual: Iterable[Term] = nodes
                for kind in () if operands[1] else (operands[0], *_COMMONEST):
                    if operands[0] in ancestors(kind):
                        unusual = filterfalse(common_form(kind).fullmatch, unusual)
                return {node for node in unusual if not self._contains(expression, node)}
        links = self.relation(operands[0]).restricted(nodes)
        others = self.values_outside(operands[1], links.values)
        if word == "only":
            return links.having(others)
        counted, bound = links.values - others if others else links.values, 1 if word == "some" else operands[2]
        return links.having(counted, bound + 1) if word == "max" else nodes - links.having(counted, bound)

    def values_outside(self, expression: Expression, nodes: Set[Term]) -> Set[Term]:
        """As `outside`, for nodes that may be literals. One of which a class is asked is taken for an individual."""
        if expression != THING and not is_of_values(expression):
            self.things.update(nodes)
        return self.outside(expression, nodes)

    def assume(self, data_range: Expression, node: Term) -> bool:
        """Put a literal in a range if that can be done: once, and if nothing defines one of their datatypes."""
        is_open = node[0] == '"' and not data_range[2] and data_range[1] != XSD.boolean
        if not is_open or node in self._assumed or contains(data_range, node) is not None:
            return False
        self._assumed[node] = data_range
        return True

    def breaking(self, axiom: Axiom) -> Iterable[Term]:
        """The nodes at which an axiom fails, for the kinds that no further link or membership can make true."""
        kind, parts, _ = axiom
        match kind:
            case "disjoint":
                return _overlap([self.members(part) for part in parts])
            case "disjoint properties":
                return (s for s, _ in _overlap([set(self.relation(part).pairs()) for part in parts]))
            case "asymmetric":
                links = self.relation(parts[0])
                return (s for s, _ in set(links.pairs()).intersection(links.inverse.pairs()))
            case "irreflexive":
                return (s for s, o in self.relation(parts[0]).pairs() if s == o)
            case "different":
                return (node for node, names in Counter(map(self.node, parts)).items() if names > 1)
            case "no link":
                source, target = self.node(parts[0]), self.node(parts[2])
                return (source,) if target in self.relation(parts[1]).values_of(source) else ()
        raise ValueError(kind)

    def sharing_keys(self, cls: Expression, roles: Sequence[Role]) -> Iterator[list[Term]]:
        """Each group of named members of a class that have a named value in common for every role."""
        members = self.members(cls)
        links = [self.relation(role).restricted(members) for role in roles]
        # A node can share a key only if it shares a value of each role.
        for each in links:
            members = members & each.having(each.inverse.having(each.nodes, 2))
        keys = []
        for node in sorted(node for node in members if node[0] != "?"):
            values = (
                [v for v in each.values_of(node) if v[0] != "?" and (node, role, v) not in self.placeholders]
                for role, each in zip(roles, links, strict=True)
            )
            own = list(islice(product(*values), _MOST_KEYS + 1))
            if len(own) > _MOST_KEYS:
                raise NoModelError
            keys += ((key, node) for key in own)
        return (group for group in grouped(keys).values() if len(group) > 1)

    def _candidates(self, expression: Expression) -> Set[Term]:
        """Some nodes that include all members of an expression."""
        if isinstance(expression, str):
            return set(self.things) if expression == THING else self.classes.get(expression, _NONE)
        word, *operands = expression
        match word:
            case "and":
                named = [operand for operand in operands if isinstance(operand, str) and operand != THING]
                return min(map(self._candidates, named or operands), key=len)
            case "or":
                return set().union(*map(self._candidates, operands))
            case "some" | "min" | "self":
                return self.relation(operands[0]).nodes
            case "one" | "values":
                return set(map(self.node, operands))
        return self.things | self.literals if is_of_values(expression) else set(self.things)

    def _contains(self, data_range: Expression, node: Term) -> bool:
        self._tick()
        within = node[0] == '"' and contains(data_range, node)
        if within is not None:
            return within
        if (assumed := self._assumed.get(node)) is None or are_disjoint(assumed, data_range):
            return False
        if not is_within(assumed, data_range):
            raise NoModelError
        return True


def _overlap(sets: Iterable[Set[T]]) -> set[T]:
    return set().union(*(a & b for a, b in combinations(filter(None, sets), 2)))
