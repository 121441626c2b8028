"""The data under construction, with a trail that lets any suffix of changes be undone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ...rdf.literals import owl_value
from ...rdf.paths import Step
from ...rdf.terms import Term, Triple, is_literal
from ...rdf.vocabulary import RDFS
from ...shapes.contract import Contract, Implication
from ...shapes.model import Key, Property, Shape
from ..values import ValueSpec

# Something that one node has to meet.
Requirement = Shape | Property | Implication | Key
# Why something was required: an axiom in words, and why that axiom applied.
Cause = tuple[str, "Cause"] | None
_NOTHING: dict = {}


@dataclass(frozen=True)
class Node:
    # "new" nodes are made up, "named" ones have an IRI that the input fixes, and of "given" ones the
    # input has said all that may be said.
    role: Literal["new", "named", "given"]
    serial: int
    unit: Term  # the class or shape whose worker describes it
    noun: str = ""  # what it is called, where its class does not say
    ordinal: int = 1


def triple_of(node: Term, step: Step, value: Term) -> Triple:
    return (value, step.predicate, node) if step.inverse else (node, step.predicate, value)


class WorkingGraph:
    def __init__(self, contract: Contract, given_classes: Callable[[Term], Collection[Term]]) -> None:
        self.contract, self._given_classes = contract, given_classes
        self.nodes: dict[Term, Node] = {}
        # What will be written: subject, predicate, object, and for a free value its spec.
        self.stated: dict[Term, dict[Term, dict[Term, ValueSpec | None]]] = defaultdict(dict)
        # What holds, entailments included, from both ends.
        self.links: dict[Term, dict[Step, dict[Term, None]]] = defaultdict(dict)
        self.kinds: dict[Term, dict[Term, Cause]] = defaultdict(dict)  # every class a node is in
        self.shown: dict[Term, dict[Term, None]] = defaultdict(dict)  # those that its written types imply
        self.groups: dict[Term, dict[int, Term]] = defaultdict(dict)  # its class in each disjoint group
        self.requirements: dict[Term, dict[Requirement, Cause]] = defaultdict(dict)
        self.on_step: dict[Term, dict[Step, list[Property]]] = defaultdict(dict)
        self.comparisons: dict[Term, list[Property]] = defaultdict(list)
        # Nodes to reuse, by class or by shape; and the triples written with each predicate.
        self.pools: dict[Term | Shape, list[Term]] = defaultdict(list)
        self.uses: dict[Term, list[Triple]] = defaultdict(list)
        self.numbered: dict[str, list[Term]] = defaultdict(list)
        # For an ontology, the literals that have been used for each value.
        self._spellings: dict[Hashable, dict[Term, None]] = defaultdict(dict)
        self.added: dict[Triple, None] = {}  # the triples that no shape asked for
        self.for_model: dict[Triple, None] = {}  # the values that are only worth having if a model writes them
        self.matched: dict[Triple, None] = {}  # the links whose target was chosen to agree with a neighbour
        self.mixed: list[Term] = []  # a node, each time that it got a class unrelated to one that it had
        # For each order, such as part-of, the nodes directly above and below a node.
        self.above: dict[tuple[str, Term], dict[Term, None]] = defaultdict(dict)
        self.below: dict[tuple[str, Term], dict[Term, None]] = defaultdict(dict)
        self.trail: list[Callable[[], object]] = []

    def put(self, table: dict, key: object, value: object = None) -> bool:
        if key in table:
            return False
        table[key] = value
        self.trail.append(partial(table.pop, key))
        return True

    def replace(self, table: dict, key: object, value: object) -> None:
        self.trail.append(partial(table.__setitem__, key, table[key]))
        table[key] = value

    def push(self, items: list, item: object) -> None:
        items.append(item)
        self.trail.append(items.pop)

    def undo(self, mark: int) -> None:
        while len(self.trail) > mark:
            self.trail.pop()()

    def hold(self, node: Term, step: Step, value: Term) -> list[Step]:
        """Make a step hold with all that it implies, and return the steps that did not hold before."""
        new = []
        if self.contract.from_owl and is_literal(value):
            self.put(self._spellings[owl_value(value)], value)
        for implied in self.contract.roles.implied(step):
            if self.put(self.links[node].setdefault(implied, {}), value):
                self.put(self.links[value].setdefault(implied.reversed(), {}), node)
                new.append(implied)
        return new

    def state(self, triple: Triple, spec: ValueSpec | None = None) -> None:
        s, p, o = triple
        self.put(self.stated[s], p, {})
        if self.put(self.stated[s][p], o, spec):
            self.push(self.uses[p], triple)

    def values(self, node: Term, step: Step) -> Collection[Term]:
        if step.predicate == RDFS.subClassOf:
            taxonomy = self.contract.taxonomy
            return (taxonomy.children if step.inverse else taxonomy.parents).get(node, ())
        return self.links.get(node, _NOTHING).get(step, _NOTHING)

    def spellings(self, term: Term) -> Collection[Term]:
        """The literals in use that OWL counts as the same value as a term. SHACL compares terms, so there are none."""
        return self._spellings.get(owl_value(term), ()) if self._spellings and is_literal(term) else ()

    def includes(self, values: Collection[Term], term: Term) -> bool:
        """Whether some values of the graph include a term, in any spelling."""
        return term in values or any(other in values for other in self.spellings(term))

    def classes(self, node: Term) -> Collection[Term]:
        return self.kinds.get(node) or self._given_classes(node)

    def about(self, node: Term) -> Mapping[Term, Mapping[Term, ValueSpec | None]]:
        return self.stated.get(node, _NOTHING)

    def is_given(self, node: Term) -> bool:
        return node in self.nodes and self.nodes[node].role == "given"

    def own_nodes(self) -> list[Term]:
        return [node for node, facts in self.nodes.items() if facts.role != "given"]

    def neighbours(self, node: Term) -> Iterator[Term]:
        for step, values in self.links.get(node, _NOTHING).items():
            if not step.told:
                yield from (value for value in values if value in self.nodes)

    def triples(self, node: Term) -> Iterator[Triple]:
        return ((node, p, o) for p, objects in self.about(node).items() for o in objects)
