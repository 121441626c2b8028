"""The order in which SHACL rules run: by sh:order, and then so that a rule sees all that other rules give it.

A plain rule only copies what it finds, so it may run early and again. One that computes a value, or looks for what is
absent, would infer something wrong from half of its input, and waits for the rules that it depends on.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ..rdf.graph import Graph
from ..rdf.literals import parse
from ..rdf.path_search import is_open
from ..rdf.terms import Term, is_blank, is_iri, text
from ..rdf.traversal import grouped, reachable
from ..rdf.vocabulary import RDF, SH
from .syntax import TRIPLE_PARTS, TRUE, references
from .targets import Targets

_ANY = "?"  # stands for every predicate
# By their names in rdflib's algebra.
_NOT_MONOTONIC = {"AggregateJoin", "LeftJoin", "Minus", "Slice", "Builtin_NOTEXISTS", "Builtin_EXISTS"}
_VOLATILE = {"Builtin_NOW", "Builtin_RAND", "Builtin_UUID", "Builtin_STRUUID", "Builtin_BNODE"}


class _Predicates(NamedTuple):
    reads: frozenset[Term]
    writes: frozenset[Term]


class ShaclRule(NamedTuple):
    shape: Term
    node: Term
    is_plain: bool
    is_volatile: bool  # whether it gives other terms each time that it runs
    predicates: _Predicates


Tier = list[ShaclRule]


def stages(shapes: Graph, targets: Targets) -> list[list[Tier]]:
    """The active rules, in a stage for each sh:order. A tier runs only once those before it have nothing to add."""
    active = [
        _described(shapes, targets, shape, node)
        for shape, node in shapes.pairs(SH.rule)
        if shape in targets.shapes and (node, SH.deactivated, TRUE) not in shapes
    ]
    by_order = grouped(((_order(shapes, rule.shape), _order(shapes, rule.node)), rule) for rule in active)
    return [_tiers(by_order[key]) for key in sorted(by_order)]


def _order(shapes: Graph, node: Term) -> float:
    value = parse(shapes.value(node, SH.order) or node)
    return float(value.point) if value and value.space == "number" else 0


def _tiers(rules: list[ShaclRule]) -> list[Tier]:
    kinds = list(dict.fromkeys(rule.predicates for rule in rules))

    def upstream(rule: ShaclRule, ignored: set[Term]) -> int:
        return len(
            reachable([rule.predicates], lambda one: (k for k in kinds if _feeds(k.writes - ignored, one.reads)))
        )

    # Most rules read rdf:type, for their targets. Where that puts two in a circle, the other predicates decide.
    waiting = [rule for rule in rules if not rule.is_plain]
    waiting.sort(key=lambda rule: (upstream(rule, set()), upstream(rule, {RDF.type, _ANY})))
    return [[rule for rule in rules if rule.is_plain], *([rule] for rule in waiting)]


def _feeds(writes: frozenset[Term], reads: frozenset[Term]) -> bool:
    return bool(writes) and (_ANY in writes or _ANY in reads or not writes.isdisjoint(reads))


def _described(shapes: Graph, targets: Targets, shape: Term, node: Term) -> ShaclRule:
    by_kind = {SH.targetClass: RDF.type, SH.target: _ANY}
    reads = {by_kind.get(kind, target) for kind, target in targets.of(shape)}
    expressions = [value for part in TRIPLE_PARTS for value in shapes.objects(node, part) if is_blank(value)]
    inside = _parts_of(shapes, [*shapes.objects(node, SH.condition), *expressions])
    reads.update(value for part in inside for _, _, value in shapes.triples(part) if is_iri(value))
    is_plain = SH.condition not in shapes.about(node) and not any(SH.filterShape in shapes.about(one) for one in inside)
    if (query := shapes.value(node, SH.construct)) is None:
        link = shapes.value(node, SH.predicate) or _ANY
        writes = frozenset([link if is_iri(link) and link != SH.this else _ANY])
        return ShaclRule(shape, node, is_plain, False, _Predicates(frozenset(reads), writes))
    from ..sparql.algebra import construction, parts, prepare  # loads rdflib's SPARQL parser, which takes a while
    from ..sparql.read_sets import query_reads

    template, makes_terms = construction(text(query))
    reads.update(_ANY if is_open(read.step) else read.step.predicate for read in query_reads(text(query), None))
    writes = frozenset(p if is_iri(p) else _ANY for _, p, _ in template)
    uses = {part.name for part in parts(prepare(text(query)).algebra)}
    is_plain = is_plain and not makes_terms and uses.isdisjoint(_NOT_MONOTONIC)
    return ShaclRule(shape, node, is_plain, not uses.isdisjoint(_VOLATILE), _Predicates(frozenset(reads), writes))


def _parts_of(shapes: Graph, starts: Iterable[Term]) -> list[Term]:
    """Some shapes or node expressions, and the shapes and blank nodes within them."""

    def inner(node: Term) -> list[Term]:
        blanks = (value for _, _, value in shapes.triples(node) if is_blank(value))
        return [*blanks, *shapes.objects(node, SH.filterShape), *(shape for _, _, shape in references(shapes, node))]

    return reachable(starts, inner)
