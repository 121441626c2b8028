"""Lay out one instance of a class: what it requires, and a few facts that set its class apart."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, product
from typing import Any, NamedTuple

from ...rdf.paths import TYPE, Step
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, is_iri
from ...rdf.vocabulary import RDF, RDFS
from ...shapes.contract import Contract
from ...shapes.model import Shape, conjuncts
from ..rules_and_targets import AdvancedFeatures
from ..scope import Scope
from ..solver.clash import Clash
from ..solver.goals import Progress
from ..solver.scenario_layout import LayoutBuilder, ScenarioLayout
from ..solver.selection import TargetSelector
from ..solver.value_request import ValueRequest
from ..vocabulary_hints import VocabularyHints
from .features import Feature, Features

# Sizes are in triples.
_SMALL, _USUAL = 4, 20  # an instance that needs no second try, and an example that takes no further link
_MOST_FOR_A_LINK = 8
_LINKS, _ATTRIBUTES, _FACTS = 3, 3, 5  # of its own that an instance is given
_TRIES, _CANDIDATES, _SUBCLASSES = 3, 6, 8

Ways = Mapping[Any, Callable[[], Clash | None]]  # changes to choose from, each by a name that seeds it


class Instance(NamedTuple):
    node: Term
    layout: ScenarioLayout  # good until the next is made


class InstanceLayouts:
    """One solver for all classes, since its evidence is costly. Each layout is undone before the next."""

    def __init__(
        self,
        contract: Contract,
        hints: VocabularyHints,
        prefixes: Prefixes,
        scope: Scope,
        advanced: AdvancedFeatures | None,
        progress: Progress,
    ) -> None:
        _add_listed_members(contract, hints)
        self.builder = builder = LayoutBuilder(contract, hints, prefixes, scope, progress)
        self.solver, self.working, self.goals = builder.solver, builder.working, builder.goals
        self.optionals, self.heuristics, self.hints = builder.optionals, builder.heuristics, hints
        self.features, self._advanced, self._scope = Features(self.optionals, scope.properties), advanced, scope
        builder.selector.nodes.burden, builder.selector.nodes.is_enough = self.features.burden, self.features.is_enough
        self._targets = TargetSelector(advanced, self.optionals, self.goals) if advanced else None
        # A node that sh:targetNode names is validated in every graph.
        for node, shapes in contract.by_node.items():
            self.goals.achieve(node, "node", partial(builder.satisfy, node, shapes))
        self.goals.may_be_undone = True
        self._start, self._in_every_graph = len(self.working.trail), set(self.working.nodes)
        self._watchers = {key: dict(readers) for key, readers in self.solver.watchers.items()}

    def current(self) -> ScenarioLayout:
        return self.builder.layout(self._advanced)

    def of(self, cls: Term, turn: int, with_optional: bool) -> Instance | Clash:
        """An instance of a class, or why there is none. Another turn makes other choices."""
        node = self._explained(cls, turn, with_optional)
        if with_optional and not isinstance(node, Clash) and self._is_bare(node):
            # The input says nothing of the class itself, so an instance of a subclass explains it best.
            below = (self._explained(kind, turn, True) for kind in self._subclasses(cls)[:_TRIES])
            telling = (one for one in below if not isinstance(one, Clash) and not self._is_bare(one))
            node = next(telling, None) or self._explained(cls, turn, True)
        if isinstance(node, Clash):
            return node
        with self.solver.without_inventing():
            for other in self.working.own_nodes() if with_optional else ():
                self._give_name(other)
                self._give_value(other)
        self.builder.add_labels_and_types()
        self._bind_selected(turn)
        return Instance(node, self.current())

    def _explained(self, cls: Term, turn: int, with_optional: bool) -> Term | Clash:
        self._clear()
        self.goals.stream(cls, turn)
        if self.heuristics.is_code_list(cls) and (member := self._listed_member(cls, with_optional)):
            return member
        if isinstance(node := self._smallest(cls, turn), Clash):
            return node
        self._bind_selected(turn)
        self.goals.stream(cls, turn, "optional")
        if with_optional and node in self.working.own_nodes():
            with self.solver.without_inventing():
                self._give_name(node)
                self._set_apart(node, cls)
        return node

    def _is_bare(self, node: Term) -> bool:
        steps = (step for step, values in self.working.links.get(node, {}).items() if values)
        return all(step.predicate in (RDF.type, RDFS.label) for step in steps)

    def _clear(self) -> None:
        self.working.undo(self._start)
        self.solver.watchers.clear()
        self.solver.watchers.update({key: dict(readers) for key, readers in self._watchers.items()})
        self.builder.selector.nodes.forget()
        self.goals.failures.clear()

    def _bind_selected(self, turn: int) -> None:
        """Meet the shapes of SPARQL targets. Those are slow to evaluate, so the first turn tries without."""
        if self._targets and turn:
            self._targets.bind_selected()

    def _size(self) -> int:
        return sum(len(values) for node in self.working.nodes for values in self.working.about(node).values())

    def _smallest(self, cls: Term, turn: int) -> Term | Clash:
        """A plain instance if there can be one. A class may be abstract, and then one of its subclasses stands in."""
        plain = [(cls, 3 * _TRIES * turn + number) for number in range(_TRIES)]
        if node := self._best_of(plain, stop_at_failure=True):
            return node
        self.goals.explain()
        clash = self.goals.failures[cls]
        return self._best_of([(kind, turn) for kind in self._subclasses(cls)], stop_at_failure=False) or clash

    def _subclasses(self, cls: Term) -> list[Term]:
        below = (kind for kind in self.solver.contract.taxonomy.descendants(cls) if kind != cls and is_iri(kind))
        usable = [kind for kind in below if not self.hints.ontology.is_retired(kind)]
        leaves = [kind for kind in usable[_SUBCLASSES:] if self.heuristics.is_concrete(kind)]
        return usable[:_SUBCLASSES] + leaves[:_SUBCLASSES]

    def _best_of(self, tries: Sequence[tuple[Term, int]], stop_at_failure: bool) -> Term | None:
        sizes = {}
        for one in tries:
            if node := self._instance(*one):
                sizes[one] = self._size()
                if sizes[one] <= _SMALL:
                    return node
            elif stop_at_failure:
                break
        return self._instance(*min(sizes, key=sizes.__getitem__)) if sizes else None

    def _instance(self, cls: Term, number: int) -> Term | None:
        self._clear()
        made: list[Term] = []
        self.goals.scope = replace(self._scope, seed=self._scope.seed * 1000 + number)
        is_made = self.goals.achieve(cls, "class", lambda: made.append(self.builder.instantiate((cls,))))
        self.goals.scope = self._scope
        return made[-1] if is_made else None

    def _listed_member(self, cls: Term, with_optional: bool) -> Term | None:
        """A code list is explained by a use of one of its members, and not by a new member."""
        members = sorted(self.hints.individuals[cls], key=lambda one: (one, RDF.type, cls) not in self.hints.graph)
        if not self.hints.is_individual(members[0]):
            members = members[:1]
            self.solver.attempt(partial(self.solver.require, members[0], Shape(classes=(cls,))))
        general = product(members[:_TRIES], self.features.incoming(cls)[:_CANDIDATES])
        singled_out = ((member, feature) for member in members for feature in self.features.incoming(member))
        for member, feature in chain(general, islice(singled_out, _CANDIDATES)) if with_optional else ():
            if self._add(member, feature, None):
                return member
        return members[0] if self.heuristics.is_enumerated(cls) else None

    def _set_apart(self, node: Term, cls: Term) -> None:
        """Its own properties first, then a use of it, and what it inherits only if those say too little."""
        outgoing, has = self.features.outgoing(node, cls), partial(self.working.values, node)
        is_name = self.features.is_name
        if any(has(feature.step) for feature in outgoing if is_name(feature.step)):
            outgoing = [feature for feature in outgoing if has(feature.step) or not is_name(feature.step)]
        own = [feature for feature in outgoing if not feature.distance]
        for is_link, most in ((True, _LINKS), (False, _ATTRIBUTES)):
            kind = [feature for feature in own if feature.is_link == is_link and feature.is_supported]
            room = min(most - sum(bool(has(f.step)) for f in kind), _FACTS - sum(bool(has(f.step)) for f in own))
            self._add_some(node, kind, room)
        shown = [feature for feature in own if has(feature.step)]
        is_pointed_at = any(step.inverse and others for step, others in self.working.links[node].items())
        incoming = self.features.incoming(cls) if sum(f.is_link for f in shown) < 2 else []
        uses = [feature for feature in incoming if not (feature.distance or has(feature.step.reversed()))]
        if not is_pointed_at and self._add_some(node, uses, 1):
            return
        if not (shown or is_pointed_at):
            self._add_any(node, [*outgoing, *incoming])

    def _add_any(self, node: Term, features: list[Feature]) -> None:
        """Anything is better than a bare type: a large link of its own, an inherited fact, or a plain value."""
        supported = [f for f in features if f.is_supported and not self.working.values(node, f.step)]
        own = [feature for feature in supported if not feature.distance]
        if any(self._add(node, feature, None) for feature in own[:_CANDIDATES]):
            return
        for feature in (feature for feature in own if not feature.hosts):
            if self.optionals.use(node, feature.step, optional=False) is None:
                return
        inherited = sorted(supported, key=lambda feature: (feature.distance, bool(feature.hosts)))
        if len(self.working.about(node)) < 3 and not self._add_some(node, inherited, 1):
            allowed = [feature for feature in features if feature.hosts and not feature.is_supported]
            any(self._add(node, feature, None) for feature in (*inherited[:_CANDIDATES], *allowed[:_CANDIDATES]))

    def _add_some(self, node: Term, features: Iterable[Feature], wanted: int) -> int:
        """Add up to so many, each only if it keeps the example small. Returns how many were added."""
        untried = (feature for feature in features if not self.working.values(node, feature.step))
        rooms = ((feature, min(_MOST_FOR_A_LINK, _USUAL - self._size())) for feature in untried)
        added = (f for f, room in islice(rooms, 4 * _CANDIDATES) if self._add(node, f, room if f.is_link else _SMALL))
        return len(list(islice(added, max(wanted, 0))))

    def _add(self, node: Term, feature: Feature, room: int | None) -> bool:
        """Add a feature in the way that takes fewest triples, if that is no more than `room`."""
        if feature.hosts:
            return any(self._cheapest(node, ways, room) for ways in self._ways_to_point_at(node, feature))
        tries = range(_TRIES if feature.is_link else 1)
        return self._cheapest(node, dict.fromkeys(tries, partial(self.optionals.use, node, feature.step)), room)

    def _ways_to_point_at(self, node: Term, feature: Feature) -> Iterator[Ways]:
        """From the feature's hosts, and then, since a host may be abstract, from the classes below the first."""
        step, targets = feature.step.reversed(), self.optionals.targets
        tries = product(range(_TRIES // len(feature.hosts) or 1), feature.hosts)
        yield {(turn, host): partial(self._point_at, node, step, host) for turn, host in tries}
        below = sorted(self._subclasses(feature.hosts[0]), key=self.features.burden)
        strength = {host: max(targets.reason((host,), step, k).strength for k in targets.kinds(node)) for host in below}
        best = max(strength.values(), default=None)
        yield {host: partial(self._point_at, node, step, host) for host in below if strength[host] == best}

    def _cheapest(self, node: Term, ways: Ways, room: int | None) -> bool:
        mark, before, costs = len(self.working.trail), self._size(), {}

        def take(name: object) -> bool:
            self.goals.stream(node, before, name)
            self.builder.selector.nodes.forget()
            return ways[name]() is None

        for name in ways if room is None or room > 0 else ():
            if take(name):
                costs[name] = self._size() - before
                if costs[name] <= min(_SMALL, room or _SMALL):
                    return True
                self.working.undo(mark)
        best = min(costs, key=costs.__getitem__, default=None)
        return best is not None and (room is None or costs[best] <= room) and take(best)

    def _point_at(self, node: Term, step: Step, cls: Term) -> Clash | None:
        """Make a node of a class that links to this one. The link comes before whatever else that node requires."""
        selector = self.builder.selector

        def change() -> None:
            host = self.builder.instantiate((cls,))
            self.solver.propagate()
            if node not in self.working.values(host, step):
                needs = selector.demands.needs(host, step)
                fitting = (n for n in needs if all(kind in self.working.classes(node) for kind in n.classes))
                if (need := next(fitting, None)) is None:
                    raise self.solver.clash("the property does not lead to this class")
                selector.place(ValueRequest(host, step, added=True), need, node)

        with self.solver.without_inventing():
            return self.optionals.attempt_optional(change)

    def _attributes(self, node: Term) -> Iterator[tuple[Step, int]]:
        """The properties with plain values that a new node could have, the nearest first, with their distances."""
        cls = next(iter(self.working.values(node, TYPE)), None)
        if cls and node not in self._in_every_graph and self.working.nodes[node].role == "new":
            steps = (*self.optionals.of(node), *filter(self.features.is_name, self.optionals.anywhere))
            for distance, step in sorted((self.features.owner(cls, step)[1], step) for step in steps):
                if (self.features.is_name(step) or not distance) and not self.optionals.roles(node, step):
                    yield step, distance

    def _give_name(self, node: Term) -> None:
        if self.hints.meanings.has_name(tuple(self.working.shown[node])):
            names = [step for step, _ in self._attributes(node) if self.features.is_name(step)]
            if not any(self.working.values(node, step) for step in names):
                any(self.optionals.use(node, step) is None for step in names)

    def _give_value(self, node: Term) -> None:
        """Give a node that would be only a type one value of its own."""
        if len(self.working.about(node)) == 1 and not self.hints.meanings.has_name(tuple(self.working.shown[node])):
            own = (step for step, distance in self._attributes(node) if not distance)
            any(self.optionals.use(node, step) is None for step in islice(own, _CANDIDATES))


def _add_listed_members(contract: Contract, hints: VocabularyHints) -> None:
    """Count what owl:oneOf or sh:in lists for a class among its individuals, though the input gives them no type."""
    for cls, shapes in contract.by_class.items():
        if not hints.individuals.get(cls):
            listed = (member for shape in conjuncts(shapes) for member in shape.among or () if is_iri(member))
            hints.individuals[cls].extend(dict.fromkeys(listed))
