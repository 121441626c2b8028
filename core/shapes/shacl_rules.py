"""SHACL rules (SHACL Advanced Features, section 8), whose inferences are validated along with the data.

The specification defines one pass over the rules. Here the rules of one sh:order repeat until nothing new follows, so
that they can build on each other.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import product

from ..errors import InputError
from ..rdf.graph import Extension, Graph
from ..rdf.terms import Term, Triple, is_blank, is_iri, is_literal, text
from ..rdf.traversal import grouped
from ..rdf.vocabulary import RDF, SH
from .data_view import Background, View
from .engine import Engine, ValidationRun
from .reader import read_path
from .results import Check
from .rule_order import ShaclRule, Tier, stages
from .syntax import TRIPLE_PARTS
from .targets import Targets
from .time_limits import TimeLimits, TooSlowError

_MOST_FIRINGS = 100  # of a rule that makes new terms, at one node


class ShaclRules:
    """The rules of usable shapes."""

    def __init__(self, engine: Engine) -> None:
        self._engine, shapes = engine, engine.source
        self._targets = Targets(shapes, {shape: None for shape, _ in shapes.pairs(SH.rule)})
        self._stages = stages(shapes, self._targets)

    def __bool__(self) -> bool:
        return bool(self._stages)

    def applied(
        self, data: Graph, background: Background, limits: TimeLimits, near: Collection[Term] | None = None
    ) -> Graph:
        """The data with what the rules infer, at every node or only at these and at their neighbours."""
        focus = None if near is None else _neighbourhood(data, near)
        inference = _Inference(self._engine, self._targets, Extension(data), background, limits, focus)
        for tiers in self._stages:
            inference.exhaust(tiers)
        return inference.graph


def _neighbourhood(data: Graph, nodes: Collection[Term]) -> list[Term]:
    links = [link for link in data.all_predicates() if link != RDF.type]
    after = (value for node in nodes for _, p, value in data.triples(node) if p != RDF.type)
    before = (owner for node in nodes for link in links for owner in data.subjects(link, node))
    return list(dict.fromkeys((*nodes, *after, *before)))


class _Inference:
    def __init__(
        self,
        engine: Engine,
        targets: Targets,
        graph: Graph,
        background: Background,
        limits: TimeLimits,
        focus: list[Term] | None,
    ) -> None:
        self.graph, self._shapes, self._targets, self._focus = graph, engine.source, targets, focus
        self._new_run = lambda: ValidationRun(engine, View(graph, background), limits)
        # A solution gets the same blank nodes each time that it is found.
        self._blanks: dict[tuple[object, ...], Term] = {}
        # For each node, the rules that made it or made what it was made from. None of them fires for it.
        self._makers: dict[Term, frozenset[Term]] = defaultdict(frozenset)
        self._firings: Counter[tuple[Term, Term]] = Counter()

    def exhaust(self, tiers: list[Tier]) -> None:
        """Apply one stage until nothing new follows, going back to its first tier whenever something has."""
        size = None
        while size != (size := len(self.graph)):
            run = self._new_run()
            targeted = self._targets.find(run.view, self._focus, run.limits)
            nodes = grouped((shape, node) for node, shapes in targeted.items() for shape in shapes)
            for tier in tiers:
                for rule in (rule for rule in tier if rule.shape in nodes):
                    found = list(self._inferred(run, rule, nodes[rule.shape]))
                    if sum(self.graph.add(*triple) for triple in found):
                        run = self._new_run()
                if len(self.graph) > size:
                    break

    def _inferred(self, run: ValidationRun, rule: ShaclRule, nodes: Iterable[Term]) -> Iterator[Triple]:
        shapes = self._shapes
        conditions = shapes.objects(rule.node, SH.condition)
        nodes = (node for node in nodes if not any(run.outcome(Check(shape, node)) for shape in conditions))
        if query := shapes.value(rule.node, SH.construct):
            yield from self._constructed(run, rule, text(query), nodes)
            return
        expressions = [shapes.value(rule.node, part) or "" for part in TRIPLE_PARTS]
        for node in nodes:
            subjects, predicates, objects = (self._nodes(run, expression, node) for expression in expressions)
            yield from filter(_is_rdf, product(subjects, predicates, objects))

    def _constructed(self, run: ValidationRun, rule: ShaclRule, query: str, nodes: Iterable[Term]) -> Iterator[Triple]:
        from ..sparql.algebra import QueryError, construction, has_chance, solutions  # loads rdflib's SPARQL parser
        from ..sparql.existence import has_solution

        template, makes_terms = construction(query)
        for node in nodes if has_chance(query, run.view) else ():
            if rule.node in self._makers[node] or (rule.is_volatile and self._firings[rule.node, node]):
                continue
            given = {"this": node, "currentShape": rule.shape}
            if run.limits.query(rule.shape, query, partial(has_solution, query, run.view, given)) is False:
                continue
            try:
                rows = run.limits.query(rule.shape, query, partial(solutions, query, run.view, given))
            except QueryError as error:
                raise InputError(f"a rule of {run.limits.name(rule.shape)} could not be applied: {error}.") from error
            made = [triple for row in rows for triple in self._filled(template, rule, given | row)]
            if makes_terms and any(triple not in self.graph for triple in made):
                self._note_firing(run, rule, node, made)
            yield from made

    def _filled(self, template: list[Triple], rule: ShaclRule, solution: dict[str, Term]) -> Iterator[Triple]:
        def filled(place: Term) -> Term:
            if is_blank(place):
                key = (rule.node, place, *sorted(solution.items()))
                return self._blanks.setdefault(key, f"_:inferred{len(self._blanks)}")
            return solution.get(place[1:], place) if place[0] == "?" else place

        triples = ((filled(s), filled(p), filled(o)) for s, p, o in template)
        return (triple for triple in triples if _is_rdf(triple) and all(place[0] != "?" for place in triple))

    def _note_firing(self, run: ValidationRun, rule: ShaclRule, node: Term, made: list[Triple]) -> None:
        self._firings[rule.node, node] += 1
        if self._firings[rule.node, node] > _MOST_FIRINGS:
            advice = "Guard it with FILTER NOT EXISTS"
            raise TooSlowError(f"a rule of {run.limits.name(rule.shape)} never stops inferring new values. {advice}.")
        for term in {term for s, _, o in made for term in (s, o) if not self._is_known(term)}:
            self._makers[term] = self._makers[node] | {rule.node}

    def _is_known(self, term: Term) -> bool:
        return bool(self.graph.about(term)) or any(self.graph.subjects(p, term) for p in self.graph.all_predicates())

    def _nodes(self, run: ValidationRun, expression: Term, focus: Term) -> Collection[Term]:
        """The value of a node expression (section 6)."""
        shapes = self._shapes
        if not is_blank(expression):
            return [focus if expression == SH.this else expression]
        if head := shapes.value(expression, SH.union) or shapes.value(expression, SH.intersection):
            members = [dict.fromkeys(self._nodes(run, member, focus)) for member in shapes.items(head)]
            combine = any if SH.union in shapes.about(expression) else all
            return {node: None for part in members for node in part if combine(node in other for other in members)}
        starts = self._nodes(run, shapes.value(expression, SH.nodes) or SH.this, focus)
        if path := shapes.value(expression, SH.path):
            return {end: None for start in starts for end in run.follow(start, read_path(shapes, path))}
        filters = shapes.objects(expression, SH.filterShape)
        return [node for node in starts if not any(run.outcome(Check(shape, node)) for shape in filters)]


def _is_rdf(triple: Triple) -> bool:
    return not is_literal(triple[0]) and is_iri(triple[1])
