"""Find one more value for a property: a constant, a free value or a node."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from ...rdf.paths import TYPE, Alternative, Chain, Repeat, Step, follow, spell
from ...rdf.terms import Term, is_blank, is_iri
from ...rdf.vocabulary import RDF, XSD
from ...shapes.list_cells import FIRST, REST
from ...shapes.model import IRI, LITERAL
from ...text.english import counted
from ..values import ValueSpec, witnesses
from .clash import Clash
from .evaluate import Evaluation
from .evidence import Evidence, Strength
from .further_values import FurtherValues
from .link_targets import TargetChooser
from .node_selection import TRIED, NodeSelector
from .range_heuristics import LIST, RangeHeuristics, Role
from .reuse import SAMPLE
from .solver import Solver
from .value_options import Need
from .value_request import Change, ValueRequest
from .value_requirements import ValueRequirements
from .working_graph import triple_of

_USUAL_LIST, _LONG_LIST = 2, 30
_WHOLE_LIST = Chain((Repeat(Alternative((REST, REST.reversed())), optional=True, many=True), FIRST))


class ValueSelector:
    def __init__(self, solver: Solver, heuristics: RangeHeuristics, base: str) -> None:
        self.solver, self.heuristics, self.base = solver, heuristics, base
        self.working, self.hints, self.taxonomy = solver.working, solver.hints, solver.contract.taxonomy
        self.demands = ValueRequirements(solver)
        self.evidence = Evidence(heuristics, solver.orders, solver.prefixes)
        self.targets = TargetChooser(solver, self.evidence)
        self.nodes = nodes = NodeSelector(self.targets, self.demands, base)
        self.place, self.failed, self.refuter = nodes.place, nodes.failed, nodes.refuter
        self.members, self.reuse = nodes.members, nodes.reuse
        self._further = FurtherValues()
        self.with_model = False  # a model may be able to write the values that the solver cannot make believable
        self.unbelievable: dict[Term, None] = {}  # the properties of which an optional value was left out for that

    def add(self, request: ValueRequest) -> None:
        solver, node, step = self.solver, request.node, request.step
        name = spell(step, solver.short)
        if full := self.demands.full(node, step):
            problem = f"{name} allows at most {counted(full.most or 0, 'value')} and needs more"
            raise solver.clash(problem, self.working.requirements[node].get(full) or (full.origin, None))
        needs = self.demands.needs(node, step, request.extra)
        if request.optional:
            needs = [need for need in needs if len(self.taxonomy.narrowest(need.classes)) < 2] or needs
        changes = (change for need in self._ordered(node, step, needs) for change in self._changes(request, need))
        changes = chain(changes, request.last_resorts())
        changes = changes if request.urgent else (partial(solver.lazily, change) for change in changes)
        props, requirements = self.demands.constraints(node, step), self.working.requirements[node]
        # The node's own restrictions on the value are part of whatever goes wrong with it.
        own = [
            requirements[prop]
            for prop in props
            if prop in requirements and (prop.each or prop.most == 1) and not prop.origin
        ]
        general = [(prop.origin, None) for prop in props if prop.each and prop.origin]
        try:
            solver.first_of(changes, f"no value of {name} meets all that is asked of it", *general)
        except Clash as clash:
            clash.causes = (*own[:3], *clash.causes) if len(clash.causes) < TRIED * 2 else clash.causes
            raise

    def _ordered(self, node: Term, step: Step, needs: Sequence[Need]) -> Sequence[Need]:
        """Links at random, and before literals; literals in their author's order, but XSD's types first."""
        ends = [need for need in needs if need.among == (RDF.nil,)]
        length = len(self.reuse.chain(node, REST.reversed(), _LONG_LIST)) if step == REST else 0
        if length >= _LONG_LIST:
            # A cell that asks of its tail what was asked of it brings the end no nearer.
            earlier = next(iter(self.working.values(node, REST.reversed())))
            if ends or self.demands.shapes(earlier, REST) == self.demands.shapes(node, REST):
                return ends
        if len(needs) < 2 or (step == REST and not ends):
            return needs

        def rank(need: Need) -> float:
            if need in ends:
                return -1 if length >= _USUAL_LIST else 2
            if len(self.taxonomy.narrowest(need.classes)) > 1:
                return 1.4  # a node of two unrelated classes
            if roles := self.heuristics.roles(step, need):
                if self.targets.best(node, step, need, roles[0]).supports:
                    return self.solver.rng.random() * 1.2
                reasons = (self.targets.reason(self.targets.types(node), step, cls) for cls in roles[0].classes)
                is_wrong = any(reason.strength == Strength.AGAINST for reason in reasons)
                return (1.3 if is_wrong else 1.1) + self.solver.rng.random() / 10
            if need.among is not None:
                return self.solver.rng.random() * 1.2
            return 1.0 if not need.datatypes or need.datatypes[0] in XSD else 1.5

        return sorted(needs, key=rank)[: None if self.solver.retrying else SAMPLE]

    def _changes(self, request: ValueRequest, need: Need) -> Iterator[Change]:
        node, step = request.node, request.step
        if step == FIRST:
            yield from self._options(request, need, follow(node, _WHOLE_LIST, self._within_list))
            if any(prop.unique_members for prop in self.demands.constraints(node, step)):
                return
        taken = self.working.values(node, step)
        yield from self._options(
            request, need, {*taken, *apart} if (apart := self.demands.apart(node, step)) else taken
        )

    def _within_list(self, cell: Term, step: Step) -> Collection[Term]:
        return () if cell == RDF.nil else self.working.values(cell, step)

    def _options(self, request: ValueRequest, need: Need, taken: Collection[Term]) -> Iterator[Change]:
        """The ways to a value other than those taken, the best first."""
        node, step, rng, sample = request.node, request.step, self.solver.rng, self.reuse.sample
        entailed = (value for value in self.solver.ontology_facts.entailed(node, step) if value not in taken)
        yield from (partial(self.place, request, need, value) for value in islice(entailed, TRIED))
        if need.among is not None or step == TYPE:
            constants = need.among if need.among is not None else sorted(self.heuristics.wanted)
            yield from self._constants(request, need, [v for v in constants if not self.working.includes(taken, v)])
            return
        stated = [value for value in self.members.values(node, step) if not is_blank(value)]
        picked = self.members.picked(need)
        as_it_is = partial(self.nodes.as_it_is, request, need)
        yield from (partial(as_it_is, value) for value in sample(stated, taken)[:TRIED])
        for known in (picked.fitting, picked.others):
            yield from self._suited_first(request, need, sample(known, taken), as_it_is)
        is_member = any(prop.floor for part in need.parts for prop in part.properties)
        if is_member and not (picked.fitting or picked.others or need.classes) and self.solver.may_invent:
            # The shapes ask for a member of a list that they do not give, and the ontology may give it.
            listed = sample(self.hints.listed_values(step.predicate), taken) if not step.inverse else ()
            yield from (partial(self._amended, request, need, member) for member in listed[:TRIED])
        if picked.closed or (picked.fitting and request.optional):
            lacking = sample([*picked.fitting, *picked.others], taken)[:TRIED] if self.solver.may_invent else ()
            yield from (partial(self._amended, request, need, member) for member in lacking)
            yield partial(self._refuse, f"{spell(step, self.solver.short)} needs a member that its code list lacks")
            return
        roles = (Role((node,)),) if step == TYPE.reversed() and is_iri(node) else self.roles(node, step, need)
        hinted = [role for role in roles if role.classes]
        if roles and not (hinted or need.described or step.inverse) and self._has_address(node, step, need):
            yield from self._free_values(request, need, taken)  # a well-known IRI says more than a bare node
        if len(hinted) > 1:
            hinted.sort(key=lambda role: self.targets.best(node, step, need, role).cost + 2 * rng.random())
        for role in (*hinted[:TRIED], *(role for role in roles if not role.classes)):
            yield from self.nodes.changes(request, need, role, taken)
        if need.classes or step.inverse or (roles and request.optional and not roles[0].peer):
            return
        if LITERAL in need.kinds or (IRI in need.kinds and not need.described):
            yield from self._free_values(request, need, taken)
        if not (roles or request.optional) and need.kinds != {LITERAL}:
            yield from self.nodes.changes(request, need, Role(noun=self.heuristics.noun(step)), taken)

    def roles(self, node: Term, step: Step, need: Need) -> tuple[Role, ...]:
        """The nodes that could meet a need. Where it names no class, those that the evidence gives come first."""
        roles = self.heuristics.roles(step, need)
        if need.classes or not roles or roles[0].noun == LIST:
            return roles
        given = (link.target for cls in self.targets.types(node) for link in self.evidence.links(cls, step))
        classes = [cls for cls in given if cls in self.evidence.associations.classes][:SAMPLE]
        return tuple(dict.fromkeys((*(self.heuristics.role(step, (cls,)) for cls in classes), *roles)))

    def _has_address(self, node: Term, step: Step, need: Need) -> bool:
        is_known = IRI in need.kinds and self.hints.meanings.is_link(step.predicate)
        return is_known and any(self.is_believable(node, spec) for spec in self.demands.specs(node, step, need))

    def _suited_first(
        self, request: ValueRequest, need: Need, values: Sequence[Term], change: Callable[[Term], None]
    ) -> Iterator[Change]:
        """The changes for a few of the members of a list. Any of them is better than a new node."""
        liked = self.nodes.preference(request, need.classes) if len(values) > 1 else None
        ranked = sorted(values, key=lambda value: self.nodes.objection(request, value, liked) or 0)
        return (partial(change, value) for value in ranked[:TRIED])

    def _constants(self, request: ValueRequest, need: Need, values: list[Term]) -> Iterator[Change]:
        """Those of which the input says all that is needed come first."""
        self.solver.rng.shuffle(values)
        if 1 < len(values) <= 4 * SAMPLE and request.step != TYPE and all(map(is_iri, values)):
            liked = self.nodes.preference(request, need.classes)
            values.sort(key=lambda value: self.nodes.objection(request, value, liked) or 0)
        if len(values) > 1 and any(not part.is_about_the_term for part in need.parts):
            known = [v for v in values if self.hints.describes(v) and self.members.fits(v, need)]
            yield from (partial(self.nodes.as_it_is, request, need, value) for value in known[:TRIED])
        tried = values if self.solver.retrying else values[: 2 * SAMPLE]
        yield from (partial(self.place, request, need, value) for value in tried)

    def _amended(self, request: ValueRequest, need: Need, member: Term) -> None:
        """Use a member of a code list, with whatever the shapes demand of it and the input leaves out."""
        self.working.put(self.solver.constants, member)
        self.place(request, need, member)

    def _refuse(self, problem: str) -> None:
        raise self.solver.clash(problem)

    def _free_values(self, request: ValueRequest, need: Need, taken: Collection[Term]) -> Iterator[Change]:
        node, step = request.node, request.step
        # A value that has to differ from those of other cells is not swapped for another later.
        fixed = any(prop.unique_members for prop in self.demands.constraints(node, step))

        def usable(value: Term) -> bool:
            return not self.working.includes(taken, value) and self._suits(request, need, value)

        for spec in self.demands.specs(node, step, need):
            narrowed, place = self.demands.in_order(node, step, spec), partial(self.place, request, need)
            if request.optional and not self.is_believable(node, spec):
                self.unbelievable[step.predicate] = None
                if not self.with_model:
                    continue
                place = partial(self._for_model, request, need)
            drawn = filter(usable, witnesses(narrowed, self.solver.rng) if len(taken) < 2 * SAMPLE else ())
            offered = 0
            for value in islice(drawn, 2 * TRIED):
                offered += 1
                yield partial(place, value, None if fixed else spec)
            if spec.unique or (taken and offered < 2 * TRIED):
                used = len(self.working.uses[step.predicate] if spec.unique else taken)
                unused = (v for v in self._further.of(narrowed, max(used - 4 * SAMPLE, 0)) if v not in taken)
                unused = (v for v in unused if not (spec.unique and self.working.values(v, step.reversed())))
                further = filter(usable, islice(unused, 2 * SAMPLE))
                yield from (partial(place, value, None if fixed else spec) for value in islice(further, TRIED))

    def is_believable(self, node: Term, spec: ValueSpec) -> bool:
        facts = self.working.nodes.get(node)
        return self.hints.meanings.is_believable(spec, tuple(self.working.shown[node]), facts.noun if facts else "")

    def _for_model(self, request: ValueRequest, need: Need, value: Term, spec: ValueSpec | None) -> None:
        self.place(request, need, value, spec)
        self.working.put(self.working.for_model, triple_of(request.node, request.step, value))

    def _suits(self, request: ValueRequest, need: Need, value: Term) -> bool:
        """Rule out a drawn value cheaply, where that can be done before it is linked."""
        evaluation = Evaluation(self.working)
        banned = (shape for part in need.parts for shape in part.none_of if not shape.properties)
        return value not in self.working.nodes and not any(evaluation.holds(value, shape) for shape in banned)
