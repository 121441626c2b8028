"""Takes triples out of a closure by deleting and rederiving (Gupta, Mumick and Subrahmanian, 1993).

All that was derived from them goes first, and then whatever has another proof comes back. Only a triple's one recorded
reason is followed, so a triple whose reason still stands is never touched.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from ..ontology.same_as import either_way
from ..rdf.terms import Triple
from ..rdf.traversal import reachable
from .built_in_rules import DOMAIN, EQUIVALENCES, HIERARCHIES, INVERSE, RANGE, SUBCLASS, SUBPROPERTY, SYMMETRIC, TYPE
from .change import PackedReason
from .reasoner import Reasoner
from .rule_engine import rederived, run_rules
from .rules import Rule


def retract(
    reasoner: Reasoner, unsupported: Iterable[Triple], is_asserted: Callable[[Triple], object], rules: Sequence[Rule]
) -> None:
    """Leave the closure as if these triples had never had the reason, or the source, that they have lost."""
    gone, start = reachable(unsupported, reasoner.dependents), len(reasoner.order)
    for triple in gone:
        reasoner.remove(triple)
    with reasoner.restoring():
        for triple in filter(is_asserted, gone):
            reasoner.add(triple, None)
        for triple in _missing(reasoner, gone):
            if reason := next(built_in_reasons(reasoner, triple), None):
                reasoner.add(triple, reason)
    for triple, reason in rederived(reasoner.closure, _missing(reasoner, gone), rules).items():
        reasoner.add(triple, reason)
    reasoner.settle()
    run_rules(reasoner, start, rules)


def concluded_by(reasoner: Reasoner, rules: Collection[Rule]) -> list[Triple]:
    tags = {rule.tag for rule in rules}
    return [triple for triple in reasoner.closure if (reason := reasoner.reason(triple)) and reason.rule in tags]


def _missing(reasoner: Reasoner, triples: Iterable[Triple]) -> list[Triple]:
    return [triple for triple in triples if triple not in reasoner.holder(triple[1])]


def built_in_reasons(reasoner: Reasoner, triple: Triple) -> Iterator[PackedReason]:
    """The ways in which one built-in rule concludes a triple from what the closure holds."""
    (s, p, o), graph, holder = triple, reasoner.closure, reasoner.holder
    if p == TYPE:
        for cls in graph.objects(s, TYPE):
            if (axiom := (cls, SUBCLASS, o)) in graph:
                yield "RDFS-TYPE", (s, TYPE, cls), axiom
        for link in graph.subjects(DOMAIN, o):
            yield from (("RDFS-DOMAIN", (s, link, end), (link, DOMAIN, o)) for end in holder(link).objects(s, link))
        for link in graph.subjects(RANGE, o):
            yield from (("RDFS-RANGE", (end, link, s), (link, RANGE, o)) for end in holder(link).subjects(link, s))
    for link in graph.subjects(SUBPROPERTY, p):
        if (s, link, o) in holder(link):
            yield "RDFS-SUBPROP", (s, link, o), (link, SUBPROPERTY, p)
    for link, axiom in either_way(graph, p, INVERSE):
        if (o, link, s) in holder(link):
            yield "OWL-INVERSE", (o, link, s), axiom
    if (axiom := (p, TYPE, SYMMETRIC)) in graph and (o, p, s) in holder(p):
        yield "OWL-SYMMETRIC", (o, p, s), axiom
    if found := HIERARCHIES.get(p):
        yield from ((found.inclusion, axiom) for other, axiom in either_way(graph, s, found.equivalence) if other == o)
    if (found := EQUIVALENCES.get(p)) and s != o and (s, found.below, o) in graph and (o, found.below, s) in graph:
        yield found.mutuality, (s, found.below, o), (o, found.below, s)
    if p in reasoner.chained:
        rule, *axioms = reasoner.chained[p]
        for middle in holder(p).objects(s, p):
            if (middle, p, o) in holder(p):
                yield rule, (s, p, middle), (middle, p, o), *axioms
