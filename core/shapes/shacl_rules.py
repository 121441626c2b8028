"""SHACL rules (SHACL Advanced Features, section 8), whose inferences are validated along with the data.

The specification defines one pass over the rules. Here passes repeat until nothing new follows, so that rules with no
sh:order can build on each other. A rule that makes new terms fires once for a node, so the passes end.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import count, product
from typing import NamedTuple

from ..errors import InputError
from ..rdf.graph import Extension, Graph
from ..rdf.literals import parse
from ..rdf.terms import Term, Triple, is_blank, is_iri, is_literal, text
from ..rdf.vocabulary import RDF, SH
from .data_view import Background, View
from .engine import Engine, ValidationRun
from .reader import read_path
from .results import Check
from .syntax import TRIPLE_PARTS, TRUE
from .targets import Targets
from .time_limits import TimeLimits


class _Rule(NamedTuple):
    shape: Term
    node: Term


class ShaclRules:
    """The rules of usable shapes, in stages: by the sh:order of their shapes, and then by their own."""

    def __init__(self, engine: Engine) -> None:
        self._engine, shapes = engine, engine.source
        self._targets = targets = Targets(shapes, {shape: None for shape, _ in shapes.pairs(SH.rule)})
        stages: dict[tuple[float, float], dict[Term, list[Term]]] = defaultdict(lambda: defaultdict(list))
        for shape, rule in shapes.pairs(SH.rule):
            if shape in targets.shapes and (rule, SH.deactivated, TRUE) not in shapes:
                stages[_order(shapes, shape), _order(shapes, rule)][shape].append(rule)
        self._stages = [stages[key] for key in sorted(stages)]

    def __bool__(self) -> bool:
        return bool(self._stages)

    def applied(
        self, data: Graph, background: Background, limits: TimeLimits, near: Collection[Term] | None = None
    ) -> Graph:
        """The data with what the rules infer, at every node or only at these and at their neighbours."""
        focus = None if near is None else _neighbourhood(data, near)
        inference = _Inference(self._engine, self._targets, Extension(data), background, limits, focus)
        while sum(map(inference.exhaust, self._stages)) and len(self._stages) > 1:
            pass
        return inference.graph


def _neighbourhood(data: Graph, nodes: Collection[Term]) -> list[Term]:
    links = [link for link in data.all_predicates() if link != RDF.type]
    after = (value for node in nodes for _, p, value in data.triples(node) if p != RDF.type)
    before = (owner for node in nodes for link in links for owner in data.subjects(link, node))
    return list(dict.fromkeys((*nodes, *after, *before)))


def _order(shapes: Graph, node: Term) -> float:
    value = parse(shapes.value(node, SH.order) or node)
    return float(value.point) if value and value.space == "number" else 0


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
        self._labels = (f"_:inferred{number}" for number in count())
        # For each node, the rules that make new terms and have fired for it, or for a node that it was made from.
        self._fired: dict[Term, frozenset[Term]] = defaultdict(frozenset)

    def exhaust(self, stage: dict[Term, list[Term]]) -> int:
        """Apply one stage until nothing new follows, and count the triples that it added."""
        start, size = len(self.graph), None
        while size != (size := len(self.graph)):
            run, nodes = self._new_run(), defaultdict(list)
            for node, shapes in self._targets.find(run.view, self._focus, run.limits).items():
                for shape in shapes:
                    nodes[shape].append(node)
            for shape in filter(nodes.__contains__, stage):
                for rule in stage[shape]:
                    found = list(self._inferred(run, _Rule(shape, rule), nodes[shape]))
                    if sum(self.graph.add(s, p, o) for s, p, o in found if not is_literal(s) and is_iri(p)):
                        run = self._new_run()
        return len(self.graph) - start

    def _inferred(self, run: ValidationRun, rule: _Rule, nodes: Iterable[Term]) -> Iterator[Triple]:
        shapes = self._shapes
        conditions = shapes.objects(rule.node, SH.condition)
        nodes = (node for node in nodes if not any(run.outcome(Check(shape, node)) for shape in conditions))
        if query := shapes.value(rule.node, SH.construct):
            yield from self._constructed(run, rule, text(query), nodes)
            return
        expressions = [shapes.value(rule.node, part) or "" for part in TRIPLE_PARTS]
        for node in nodes:
            subjects, predicates, objects = (self._nodes(run, expression, node) for expression in expressions)
            yield from product(subjects, predicates, objects)

    def _constructed(self, run: ValidationRun, rule: _Rule, query: str, nodes: Iterable[Term]) -> Iterator[Triple]:
        from ..sparql.algebra import QueryError, construction, has_chance, solutions  # loads rdflib's SPARQL parser

        template, makes_terms = construction(query)
        for node in nodes if has_chance(query, run.view) else ():
            if rule.node in self._fired[node]:
                continue
            given, made = {"this": node, "currentShape": rule.shape}, list[Triple]()
            try:
                rows = run.limits.query(rule.shape, query, partial(solutions, query, run.view, given))
            except QueryError as error:
                raise InputError(f"a rule of {run.limits.name(rule.shape)} could not be applied: {error}.") from error
            for row in rows:
                bound = {f"?{name}": term for name, term in (given | row).items()}
                bound |= {term: next(self._labels) for triple in template for term in triple if is_blank(term)}
                filled = ([bound.get(term, term) for term in triple] for triple in template)
                made += ((s, p, o) for s, p, o in filled if "?" not in (s[0], p[0], o[0]))
            if made and makes_terms:
                self._fired[node] |= {rule.node}
                for term in {term for s, _, o in made for term in (s, o) if not self._is_known(term)}:
                    self._fired[term] |= self._fired[node]
            yield from made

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
