"""Extends the facts of large data to a model of the axioms, by adding what each axiom demands of whole sets of nodes.

It never takes a choice back, so it often fails where the tableau would not. But it is done only when every axiom has
been found to hold, so a poor choice costs time and never gives a wrong verdict.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from enum import IntEnum
from functools import cache
from itertools import islice
from typing import NamedTuple

from ...rdf.relation import Relation
from ...rdf.terms import Term
from ...rdf.traversal import grouped, reachable
from .axioms import (
    NOTHING,
    THING,
    Axiom,
    Expression,
    Role,
    enumerated_in,
    inverse,
    is_of_values,
    named_nodes,
    property_of,
    signature,
)
from .interpretation import Interpretation, NoModelError
from .normal_form import NormalForm

_PROHIBITIONS = ("disjoint", "disjoint properties", "asymmetric", "irreflexive", "different", "no link")
_MOST_ROUNDS, _MOST_MERGES = 100, 4
_FREE_LINKS, _LINKS_PER_FACT = 20_000, 3  # that may be added
_TRIED_VALUES = 20  # of each property, for a data value that is needed


class BulkAssertions(NamedTuple):
    """The members that the data gives each class, and the pairs that it gives each property."""

    types: Sequence[tuple[Expression, Set[Term]]]
    links: Mapping[Term, Relation]


class _Stage(IntEnum):
    """What a round may add. Each waits until those before it add nothing, which often leaves it nothing to do."""

    FORCED, CLASS_CHOICES, NEW_NODES = range(3)


class _MergeError(Exception):
    """Each of these groups of names has to be one individual."""

    def __init__(self, groups: Iterable[Iterable[Term]]) -> None:
        self.groups = [list(group) for group in groups]


def build_model(axioms: Sequence[Axiom], facts: BulkAssertions, tick: Callable[[], None]) -> None:
    """Return once a model of the axioms and the facts is found. Raises NoModelError, which proves nothing."""
    groups: list[Sequence[Term]] = [axiom.parts for axiom in axioms if axiom.kind == "same"]
    for _ in range(0 if any(axiom.kind == "rule" for axiom in axioms) else _MOST_MERGES):
        same = _representatives(groups)
        try:
            return _Builder(axioms, facts, Interpretation(same, tick), tick).run()
        except _MergeError as error:
            groups += error.groups
        except NoModelError as error:
            raise NoModelError({*error.nodes, *(name for name in same if same[name] in error.nodes)}) from error
    raise NoModelError


def _representatives(groups: Sequence[Sequence[Term]]) -> dict[Term, Term]:
    """The node that stands for each member of these groups. Only a node with no name can be one with a literal."""
    linked = grouped(pair for first, *rest in groups for node in rest for pair in ((first, node), (node, first)))
    same: dict[Term, Term] = {}
    for node in sorted(linked, key=lambda node: (node[0] == "?", node)):
        if node not in same:
            same.update(dict.fromkeys(reachable([node], linked.__getitem__), node))
    if any(kept[0] == '"' and node != kept and node[0] != "?" for node, kept in same.items()):
        raise NoModelError
    return same


class _Builder:
    def __init__(
        self, axioms: Sequence[Axiom], facts: BulkAssertions, model: Interpretation, tick: Callable[[], None]
    ) -> None:
        self._axioms, self._facts, self._model, self._tick = axioms, facts, model, tick
        self._form, self._named = NormalForm(axioms), {model.node(t) for each in axioms for t in named_nodes(each)}
        self._room = _FREE_LINKS + _LINKS_PER_FACT * sum(map(len, facts.links.values()))
        self._changed: set[Term] = set()  # the classes and properties that have gained since they were last looked at
        self._stage, self._is_put_off = _Stage.FORCED, False
        self._merges: list[Iterable[Term]] = []
        self._unmet: set[Term] = set()  # the nodes of which something is demanded that cannot be added
        named = [axiom for axiom in axioms if all(isinstance(part, str) for part in axiom.parts)]
        above = grouped(axiom.parts for axiom in named if axiom.kind == "subclass")
        self._ancestors = cache(lambda cls: reachable([cls], lambda below: above.get(below, ())))
        self._disjoint = grouped((cls, a.parts) for a in named if a.kind == "disjoint" for cls in a.parts)

    def run(self) -> None:
        """Raises NoModelError or _MergeError unless the interpretation ends as a model."""
        model = self._model
        for prop, links in self._facts.links.items():
            model.links[prop] = model.as_nodes(links)
        types = [(cls, set(map(model.node, nodes))) for cls, nodes in self._facts.types]
        model.things.update(*(nodes for _, nodes in types))
        for node in self._named:
            (model.literals if node[0] == '"' else model.things).add(node)
        demands = [Axiom("members", pair, ("", "", "")) for pair in types]
        demands += (axiom for axiom in self._axioms if axiom.kind not in (*_PROHIBITIONS, "key", "same", "unread"))
        are_met = self._meet_all(demands)
        size = len(model.things)
        for kind, parts, _ in self._axioms:
            if kind == "key":
                self._merges += model.sharing_keys(parts[0], parts[1:])
        if self._merges:
            raise _MergeError(self._merges)
        self._unmet.update(*(model.breaking(axiom) for axiom in self._axioms if axiom.kind in _PROHIBITIONS))
        # If there are more things, a literal has been taken for an individual since the demands were met.
        if self._unmet or not are_met or len(model.things) > size:
            raise NoModelError(self._unmet)

    def _meet_all(self, demands: list[Axiom]) -> bool:
        """Meet each demand, and again after any change to what it reads. Says whether that came to an end."""
        readers = defaultdict(list)
        for number, demand in enumerate(demands):
            for term in _read_by(demand):
                readers[term].append(number)
        due, put_off = set(range(len(demands))), set()
        for _ in range(_MOST_ROUNDS):
            if not (due or put_off):
                return True
            self._stage = _Stage.FORCED if due else _Stage(min(self._stage + 1, _Stage.NEW_NODES))
            if not due and self._merges:
                raise _MergeError(self._merges)
            size = len(self._model.things)
            for number in sorted(due or put_off):
                self._tick()
                self._is_put_off = False
                self._meet(demands[number])
                (put_off.add if self._is_put_off else put_off.discard)(number)
            if len(self._model.things) > size:
                self._changed.add(THING)
            if put_off and self._stage == _Stage.NEW_NODES and not (self._changed or self._merges):
                break
            due = {number for term in self._changed for number in readers[term]}
            self._changed.clear()
        return False

    def _meet(self, axiom: Axiom) -> None:
        model, (kind, parts, _) = self._model, axiom
        match kind:
            case "members":
                self._put(parts[0], parts[1])
            case "type":
                self._put(parts[1], {model.node(parts[0])})
            case "subclass":
                self._put(parts[1], model.members(parts[0]))
            case "equivalent":
                self._put(parts[1], model.members(parts[0]))
                self._put(parts[0], model.members(parts[1]))
            case "domain":
                self._put(parts[1], model.relation(parts[0]).nodes)
            case "range":
                self._put(parts[1], model.relation(parts[0]).values)
            case "functional":
                self._put(("max", parts[0], THING, 1), model.relation(parts[0]).nodes)
            case "reflexive":
                self._put(("self", parts[0]), set(model.things))
            case "link":
                self._link(parts[1], [(model.node(parts[0]), model.node(parts[2]))])
            case "subproperty":
                self._link(parts[1], model.relation(parts[0]).pairs())
            case "transitive" | "chain":
                *steps, whole = parts if kind == "chain" else parts * 3
                self._link(whole, self._along(steps))
            case _:
                raise ValueError(kind)

    def _along(self, steps: Sequence[Role]) -> Iterable[tuple[Term, Term]]:
        pairs = self._model.relation(steps[0]).pairs()
        for links in map(self._model.relation, steps[1:]):
            found = list(islice(((s, end) for s, o in pairs for end in links.values_of(o)), self._room + 1))
            if len(found) > self._room:
                raise NoModelError
            pairs = dict.fromkeys(found)
        return pairs

    def _link(self, role: Role, pairs: Iterable[tuple[Term, Term]]) -> None:
        old = self._model.relation(property_of(role))
        forward = pairs if isinstance(role, str) else ((o, s) for s, o in pairs)
        if new := [(s, o) for s, o in forward if o not in old.values_of(s)]:
            self._room -= len(new)
            if self._room < 0:
                raise NoModelError
            self._model.links[property_of(role)] = old.extended(new)
            self._changed.add(property_of(role))

    def _put(self, expression: Expression, nodes: Set[Term]) -> None:
        """Take a step towards having the nodes in an expression, put that off, or note that it cannot be done."""
        model = self._model
        if not (nodes := model.values_outside(expression, nodes)):
            return
        if isinstance(expression, str):
            if NOTHING in (classes := self._ancestors(expression)):
                self._unmet.update(nodes)
                return
            for cls in classes:
                model.classes[cls].update(nodes)
            self._changed.update(classes)
            return
        self._is_put_off = True  # one step may not be enough
        word, *operands = expression
        if word == "and":
            for operand in operands:
                self._put(operand, nodes)
        elif word == "only":
            self._put(operands[1], model.relation(operands[0]).restricted(nodes).values)
        elif word == "self":
            self._link(operands[0], ((node, node) for node in nodes))
        elif word == "data":
            refused = {node for node in nodes if not model.assume(expression, node)}
            self._unmet.update(refused)
            if len(refused) < len(nodes):
                self._changed.update([THING, *model.links])
        elif word == "max" and operands[2]:
            self._merge(nodes, *operands)
        elif word == "some" and operands[1][0] in ("one", "values") and len(operands[1]) == 2:
            self._link(operands[0], ((node, model.node(operands[1][1])) for node in nodes))
        elif word == "or":
            if self._stage >= _Stage.CLASS_CHOICES:
                self._choose(operands, nodes)
        elif word in ("some", "min"):
            if self._stage >= _Stage.NEW_NODES:
                self._give_values(nodes, *operands)
        else:
            self._unmet.update(nodes)

    def _merge(self, nodes: Set[Term], role: Role, filler: Expression, most: int) -> None:
        links = self._model.relation(role).restricted(nodes)
        counted = links.values - self._model.outside(filler, links.values)
        for node in nodes:
            group = sorted(filter(counted.__contains__, links.values_of(node)))[most - 1 :]
            if group[0][0] == '"' and any(value[0] != "?" for value in group[1:]):
                self._unmet.add(node)
            else:
                self._merges.append(group)
        self._is_put_off = False

    def _choose(self, operands: Sequence[Expression], nodes: Set[Term]) -> None:
        """Put each node in the first named class that it is not plainly outside of, or else in another operand."""
        for cls in (operand for operand in operands if isinstance(operand, str)):
            above = self._ancestors(cls)
            others = {other for each in above for group in self._disjoint.get(each, ()) for other in group} - {*above}
            barred = set().union(*(nodes & self._model.members(other) for other in others))
            self._put(cls, nodes - barred)
            nodes = barred
        unnamed = (each for each in operands if each[0] in ("and", "or", "some", "min", "only", "data"))
        self._put(next(unnamed, NOTHING), nodes)

    def _give_values(self, nodes: Set[Term], role: Role, filler: Expression, least: int = 1) -> None:
        model, form = self._model, self._form
        links = model.relation(role).restricted(nodes)
        if is_of_values(filler) or filler[0] == "one":
            values = self._named_values(role, filler, least)
            pairs = [(node, value) for node in nodes for value in values if value not in links.values_of(node)]
            model.placeholders.update((s, role, o) for s, o in pairs if o[-1] == '"' and o not in self._named)
            self._link(role, pairs)
        elif form.role(role) in form.counted and (unfit := model.outside(filler, links.values)):
            self._put(filler, unfit)  # there may be no room for another value
        else:
            # All nodes get the same new value, unless a node may be the value of only so many.
            is_shared = form.role(inverse(role)) not in form.counted
            name = f"?{form.role(role)} {form.number(filler)}"
            fitting = links.values - model.outside(filler, links.values)
            pairs = [
                (node, model.node(f"{name} {place} {'' if is_shared else node}"))
                for node in nodes
                for place in range(sum(v in fitting and v[0] != "?" for v in links.values_of(node)), least)
            ]
            new = {value for _, value in pairs}
            model.things.update(new)
            self._link(role, pairs)
            self._put(filler, new)

    def _named_values(self, role: Role, filler: Expression, amount: int) -> list[Term]:
        """Values that are in the filler and in the role's ranges, from those that the axioms and the data name."""
        model = self._model
        ranges = [parts[1] for kind, parts, _ in self._axioms if kind == "range" and parts[0] == role]
        listed = enumerated_in(filler)
        used = (value for links in model.links.values() for value in links.ends[:_TRIED_VALUES] if value[0] == '"')
        tried = set(map(model.node, listed)) or set(used)
        fitting = sorted(tried - model.outside(("and", filler, *filter(is_of_values, ranges)), tried))
        if len(fitting) < amount:
            raise NoModelError
        return fitting[:amount]


def _read_by(demand: Axiom) -> list[Term]:
    """The classes and properties that decide whether a demand holds, and owl:Thing if a new node could break it."""
    if demand.kind == "members":
        return signature(Axiom("type", ("", demand.parts[0]), demand.triple))
    sides = {"subclass": demand.parts[:1], "equivalent": demand.parts}.get(demand.kind, ())
    is_general = demand.kind == "reflexive" or any(not isinstance(side, str) for side in sides)
    return [*signature(demand), *([THING] if is_general else [])]
