"""Put the nodes, links and values of one case into the solver's working graph."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term, Triple, iri, is_blank, is_iri, is_literal, text
from ...rdf.vocabulary import RDF
from ..recipes.model import LinkTargets
from ..solver.new_nodes import iri_stem, new_node
from ..solver.value_request import ValueRequest
from ..values import NodeValueWriter
from .candidates import Clues, addresses_near
from .case_values import CaseValues
from .cases import QueryCase
from .conditions import passing
from .engine import QueryEngine
from .input_matches import has_exists
from .node_classes import ClassChooser
from .recipe_values import RecipeValues
from .tree import is_variable, variables, walk

_DRAWS = 3


class CaseBuilder:
    """Call `build` inside an attempt of the solver, which then adds all that the shapes require of the nodes."""

    def __init__(
        self,
        classes: ClassChooser,
        engine: QueryEngine,
        writer: NodeValueWriter,
        recipe: RecipeValues,
        case: QueryCase,
        turn: int,
    ) -> None:
        self.classes, self.engine, self.case, self.turn = classes, engine, case, turn
        self.writer, self.recipe = writer, recipe
        self.optionals, self.selector = classes.optionals, classes.optionals.selector
        self.solver, self.working = self.optionals.solver, self.optionals.working
        self.nodes: dict[Term, Term] = {}  # by variable. A constant stands for itself
        self.pinned: list[Triple] = []  # the values that the query decides

    def build(self, is_near_miss: bool) -> None:
        case, solver = self.case, self.solver
        mentions = Counter(term for s, _, o in case.triples for term in (s, o))
        tested = {*variables((case.conditions, case.computed, case.ranks, case.absent))}
        free = {o for _, _, o in case.triples if is_variable(o) and mentions[o] == 1 and o not in tested}
        for term in self._in_order():
            if term not in free and self._is_node(term):
                self.nodes[term] = self._node(term)
        triples = case.substituted(self.nodes).triples
        for s, p, o in triples:
            if not is_variable(o):
                self.pinned.append(solver.link(s, Step(p), o))
        solver.propagate()
        slots = [triple for triple in triples if is_variable(triple[2]) and triple[2] not in free]
        values = self._values(slots, is_near_miss)
        for (s, p), number in Counter((s, p) for s, p, o in triples if o in free).items():
            self._add_free(s, p, number)
        bound = self.nodes | values
        for pattern in case.substituted(bound).absent:
            s, p, o = (None if is_variable(term) else term for term in pattern)
            if not any(term in free for term in pattern):
                self.working.put(solver.triple_rules.absent, (s, p, o))
        for node in (node for name, node in self.nodes.items() if is_variable(name)):
            for predicate, rule in self.recipe.rules(self.working.values(node, TYPE)).items():
                is_certain = rule.presence in (None, 1) and not (rule.when or rule.is_left_out)
                if is_certain and predicate not in self.working.about(node):
                    any(solver.attempt(change, choose=False) is None for change in self._by_recipe(node, predicate))

    def _by_recipe(self, node: Term, predicate: Term) -> Iterator[Callable[[], object]]:
        """Ways to give a node a value as the recipe would, if it has a rule for that."""
        step, rule = Step(predicate), self.recipe.rules(self.working.values(node, TYPE)).get(predicate)
        if rule is None or isinstance(rule.source, LinkTargets):
            return
        demands = self.optionals.demands
        spec = next((spec for need in demands.needs(node, step)[:1] for spec in demands.specs(node, step, need)), None)
        for value in self.recipe.draw(rule, spec, self.solver.rng, _DRAWS):
            if value not in self.working.values(node, step):
                yield partial(self.solver.link, node, step, value)
        yield partial(self.selector.add, ValueRequest(node, step))

    def _in_order(self) -> Iterator[Term]:
        """Each subject and object, after what links to it where that can be, since a link decides its class."""
        links = [(s, o) for s, p, o in self.case.triples if p != RDF.type]
        waiting = dict.fromkeys((*(s for s, _, _ in self.case.triples), *(o for _, o in links)))
        while waiting:
            targets = {o for s, o in links if s in waiting and s != o}
            for term in [term for term in waiting if term not in targets] or [next(iter(waiting))]:
                del waiting[term]
                yield term

    def _incoming(self, term: Term) -> list[tuple[Term, Step]]:
        return [(self.nodes[s], Step(p)) for s, p, o in self.case.triples if o == term and s in self.nodes]

    def _is_node(self, term: Term) -> bool:
        if any(s == term for s, _, _ in self.case.triples):
            if is_literal(term):
                raise self.solver.clash(f"the literal {self.solver.short(term)} cannot have properties")
            return True
        roles = (role for node, step in self._incoming(term) for _, role in self.optionals.roles(node, step))
        if is_variable(term):
            return any(not any(map(self.classes.heuristics.is_code_list, role.classes)) for role in roles)
        return is_iri(term) and not self.solver.hints.describes(term) and any(role.classes for role in roles)

    def _node(self, term: Term) -> Term:
        solver, triples = self.solver, self.case.triples
        stated = [o for s, p, o in triples if s == term and p == RDF.type]
        unlike = [o for s, p, o in self.case.absent if s == term and p == RDF.type and not is_variable(o)]
        if not is_variable(term) and (term in self.working.nodes or solver.hints.describes(term) or is_blank(term)):
            self.working.put(solver.constants, term)  # so that the data may say more of it than the input does
            return term
        ways = [found for node, step in self._incoming(term) if (found := self.optionals.roles(node, step))]
        taken = [found[self.turn % len(found)] for found in ways]
        steps = [Step(p, inverse=s != term) for s, p, o in triples if term in (s, o) and p != RDF.type]
        required = [cls for need, _ in taken for cls in need.classes]
        hinted = [cls for _, role in taken for cls in role.classes]
        if not (is_variable(term) or stated or self.turn):
            required += self.classes.named_by(term, [*required, *self.classes.implied(steps)])
        classes = stated or self.classes.choose(steps, required, hinted, unlike, self.turn)
        if barred := next((cls for cls in classes if cls in unlike), None):
            raise solver.clash(f"a node would have to be a {solver.short(barred)}, and also not be one")
        unit = classes[0] if classes else steps[0].predicate
        if is_variable(term):
            noun = "" if stated else next((role.noun for _, role in taken if role.classes == tuple(classes)), "")
            if not (classes or noun):
                noun = solver.hints.name(unlike[0]) if unlike else self.classes.heuristics.noun(steps[0].reversed())
            shapes = [part for found in ways if len(found) == 1 for part in found[0][0].parts]
            known = self._addresses(term, noun or solver.hints.name(unit))
            node = new_node(solver, self.selector.base, classes, shapes, unit, noun, known)
        else:
            solver.admit(node := term, unit)
            for cls in classes:
                solver.link(node, TYPE, cls)
        for cls in unlike:
            self.working.put(solver.triple_rules.absent, (node, RDF.type, cls))
        return node

    def _addresses(self, name: Term, noun: str) -> list[Term] | None:
        """IRIs for a node, if the query tests how it is spelt."""
        tests = [test for test in self.case.conditions if variables(test) == [name] and not has_exists(test)]
        if not (clues := Clues(tests)).texts:
            return None
        stem = iri_stem(noun)
        usual = f"{self.selector.base}{stem}-{len(self.working.numbered[stem]) + 1}"
        rows = [(iri(address),) for address in (usual, *addresses_near(usual, clues))]
        return [address for (address,) in passing(self.engine, (name,), rows, tests) if text(address) != usual] or None

    def _values(self, slots: list[Triple], is_near_miss: bool) -> dict[Term, Term]:
        def usable(tests: list) -> list:
            """An expression has no way to name a blank node. The query's result shows whether the rest held."""
            blanks = {term for term in walk(tests) if isinstance(term, str) and is_blank(term)}
            return [test for test in tests if not has_exists(test) and blanks.isdisjoint(walk(test))]

        case = self.case.substituted(self.nodes)
        case = replace(case, conditions=usable(case.conditions), computed=usable(case.computed))
        values = CaseValues(self.optionals, self.engine, self.writer, self.recipe, case, slots, is_near_miss)
        chosen = values.choose()
        for s, p, name in slots:
            spec = values.free_spec(name, chosen[name])
            triple = self.solver.link(s, Step(p), chosen[name], spec)
            self.pinned += [] if spec else [triple]
        self.solver.propagate()
        return chosen

    def _add_free(self, node: Term, predicate: Term, number: int) -> None:
        """Values that the query only shows, which are chosen like any others."""
        for _ in range(number - len(self.working.about(node).get(predicate, ()))):
            entailed = [
                v for v in self.working.values(node, Step(predicate)) if not self._is_stated(node, predicate, v)
            ]
            add = partial(self.selector.add, ValueRequest(node, Step(predicate)))
            changes = (
                *self._by_recipe(node, predicate),
                add,
                *(partial(self.solver.link, node, Step(predicate), value) for value in entailed[:1]),
            )
            self.solver.first_of(changes, "")

    def _is_stated(self, node: Term, predicate: Term, value: Term) -> bool:
        return value in self.working.about(node).get(predicate, ())
