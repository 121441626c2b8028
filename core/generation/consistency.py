"""Make generated data consistent with its ontology, by changing a triple of each justification.

No change may add a violation of the shapes. A triple whose property is used elsewhere is simply dropped. Otherwise
another value, target or subject is tried first, so that coverage is kept, and a node is removed only as a last resort.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import count, islice

from ..ontology.reasoning.verdict import SWRL, Consistency, Justification
from ..rdf.graph import Graph
from ..rdf.literals import parse, well_formed
from ..rdf.terms import Term, Triple, datatype, is_blank, is_literal, literal
from ..rdf.traversal import reachable
from ..rdf.vocabulary import RDF, RDFS, SH
from .draft import Draft, redescribe
from .inheritance import with_ancestors
from .job import Job
from .repair import LAST_RESORT, Change, Repairer

Check = Callable[[Graph], Consistency]
# How many replacements for one property of one node go to the reasoner, and how many are looked at to find each.
_MOST_TRIES, _MOST_CANDIDATES = 6, 24
_MOST_WATCHED = 20
_NUMBERED = re.compile(r"(.*-)[0-9]+(>?)")


@dataclass(frozen=True)
class Repaired:
    patch: Draft
    found: Consistency  # of the data after the patch
    repairs: list[Justification]  # the conflicts that are gone
    removed: dict[Term, Justification]  # for each class that lost an instance, why


def make_consistent(job: Job, draft: Draft, found: Consistency, check: Check) -> Repaired:
    """`found` is the verdict on the draft as it is."""
    if not found.conflicts:
        return Repaired({}, found, [], {})
    resolver = _ConflictResolver(job, draft)
    repairer = resolver.repairer
    while found.conflicts and resolver.round(found.conflicts):
        found = check(job.concluded(repairer.data))
    return Repaired(repairer.patch(), found, resolver.repairs, resolver.removed)


class _ConflictResolver:
    def __init__(self, job: Job, draft: Draft) -> None:
        self.job, self.repairer = job, Repairer(job, draft, LAST_RESORT)
        self.data, self.working = self.repairer.data, job.layout.working
        self.repairs: list[Justification] = []
        self.removed: dict[Term, Justification] = {}
        self._failed: dict[Triple, list[list[Triple]]] = defaultdict(list)  # the conflicts that each has been in
        self._tries: Counter[tuple[Term, Term]] = Counter()
        self._copies: set[Term] = set()

    def round(self, conflicts: tuple[Justification, ...]) -> bool:
        """Change something for each conflict that still stands, and say whether anything could be changed."""
        before, whole = len(self.repairs), self.job.concluded(self.data)
        given = self.job.schema.graph
        stated = [[t for t in conflict.triples if t not in given and t not in self.job.given] for conflict in conflicts]
        concluded = {triple for triples in stated for triple in triples if triple in whole and triple not in self.data}
        shared = Counter(triple for triples in stated for triple in triples)
        for triples in stated:
            for triple in triples:
                self._failed[triple].append(triples)
        for conflict, triples in zip(conflicts, stated, strict=True):
            stands = all(triple in self.data or triple in concluded for triple in triples)
            if stands and self._resolve(conflict, sorted(triples, key=lambda triple: -shared[triple])):
                self.repairs.append(conflict)
        return len(self.repairs) > before

    def _resolve(self, conflict: Justification, triples: list[Triple]) -> bool:
        if any(map(self._take, self._changes(conflict, [triple for triple in triples if triple in self.data]))):
            return True
        nodes = [s for s, _, _ in triples if self.data.about(s)]
        if not nodes:
            return False
        # The node whose loss costs least: one of several of its class, and with few links to it.
        node = min(nodes, key=lambda n: (self.working.is_given(n), self._is_last(n), len(self.repairer.referrers(n))))
        classes = {cls for _, cls in self.data.pairs(RDF.type)}
        self.repairer.withdraw(node)
        self.removed |= {cls: conflict for cls in sorted(classes) if not self.data.subjects(RDF.type, cls)}
        return True

    def _is_last(self, node: Term) -> bool:
        return any(len(self.data.subjects(RDF.type, cls)) == 1 for cls in self.data.objects(node, RDF.type))

    def _changes(self, conflict: Justification, triples: list[Triple]) -> Iterator[Change]:
        links = [triple for triple in triples if triple[1] != RDF.type]
        # Where there are many uses of a property, none is worth a search.
        yield from (self._without(t) for t in links if len(list(islice(self.data.pairs(t[1]), 2))) > 1)
        for triple in sorted(links, key=lambda triple: self._tries[triple[:2]]):
            if self._tries[triple[:2]] < _MOST_TRIES:
                self._tries[triple[:2]] += 1
                yield from self._replacements(triple, conflict)
        for triple in links:
            yield from self._with_own_target(triple, triples)
        yield from map(self._without, links)
        yield from (self._without(t) for t in triples if t not in links and len(self.data.objects(*t[:2])) > 1)

    def _without(self, triple: Triple) -> Change:
        return {triple[0]: [other for other in self.data.triples(triple[0]) if other != triple]}

    def _replacements(self, triple: Triple, conflict: Justification) -> Iterator[Change]:
        s, p, o = triple
        values = self._other_values(triple, conflict) if is_literal(o) else self._other_nodes(o, p, "range")
        for value in islice((v for v in values if v != s and self._is_untried((s, p, v), triple)), _MOST_CANDIDATES):
            yield {s: [(s, p, value) if old == triple else old for old in self.data.triples(s)]}
        subjects = (n for n in self._other_nodes(s, p, "domain") if self.data.about(n) and not self.working.is_given(n))
        for other in islice((n for n in subjects if n != o and self._is_untried((n, p, o), triple)), _MOST_CANDIDATES):
            if not self.data.objects(other, p) and self._tries[other, p] < _MOST_TRIES:
                # The count goes with the triple, or it could be handed from node to node for ever.
                self._tries[other, p] = max(self._tries[other, p], self._tries[s, p])
                yield {**self._without(triple), other: [*self.data.triples(other), (other, p, o)]}

    def _is_untried(self, new: Triple, old: Triple) -> bool:
        """Whether a triple would be new, and would not bring back a conflict that is known."""
        earlier = self._failed.get(new, ())
        return new not in self.data and not any(
            all(part == new or (part != old and part in self.data) for part in conflict) for conflict in earlier
        )

    def _other_values(self, triple: Triple, conflict: Justification) -> Iterator[Term]:
        """Numbers at the bounds that the axioms name, since chance may never reach those, and then fresh draws."""
        s, p, o = triple
        if (value := parse(o)) and value.space == "boolean":
            yield literal("false" if value.point else "true", datatype(o))
        if value and value.space == "number":
            bounds = [
                found.point for found in map(parse, self._constants(conflict)) if found and found.space == "number"
            ]
            near = (Decimal(str(bound)) + step for bound in bounds for step in (1, -1, 0))
            yield from filter(well_formed, (literal(f"{number.normalize():f}", datatype(o)) for number in near))
        for turn in range(_MOST_CANDIDATES // 2 if s in self.working.nodes else 0):
            drawn = self.repairer.redrawn(s, self._tries[s, p] * _MOST_CANDIDATES + turn)
            yield from (new for _, predicate, new in drawn if predicate == p)

    def _constants(self, conflict: Justification) -> list[Term]:
        """The literals in a justification's axioms."""
        graph = self.job.schema.graph

        def parts(term: Term) -> list[Term]:
            is_expression = is_blank(term) or not {SWRL.Imp, RDFS.Datatype}.isdisjoint(graph.objects(term, RDF.type))
            return [o for _, _, o in graph.triples(term)] if is_expression else []

        ends = (term for triple in conflict.triples if triple in graph for term in triple[::2])
        return list(filter(is_literal, reachable(ends, parts)))

    def _other_nodes(self, node: Term, predicate: Term, end: str) -> Iterator[Term]:
        """Nodes that could stand at one end of a link: first one of each other class, then those of the same."""
        graph, taxonomy = self.job.schema.graph, self.job.schema.contract.taxonomy
        own = [*self.data.objects(node, RDF.type), *graph.objects(node, RDF.type)]
        expected = list(self.job.hints.expected(predicate, end))
        above = expected or with_ancestors(taxonomy, own)
        classes = dict.fromkeys(kind for cls in above for kind in taxonomy.descendants(cls))
        individuals = self.job.hints.individuals
        groups = [
            list(islice((*self.data.subjects(RDF.type, cls), *individuals.get(cls, ())), _MOST_CANDIDATES))
            for cls in sorted(classes, key=lambda cls: cls in own)
        ]
        ranks = range(max(map(len, groups), default=0))
        return iter(dict.fromkeys(group[rank] for rank in ranks for group in groups if rank < len(group)))

    def _with_own_target(self, triple: Triple, triples: list[Triple]) -> Iterator[Change]:
        """Where two nodes ask different things of one that they share, each gets its own, unless counts forbid it."""
        s, p, o = triple
        classes = with_ancestors(self.job.schema.contract.taxonomy, self.data.objects(o, RDF.type))
        counted = any(cls in self.job.scope.counts for cls in classes)
        described = any(other[0] == o and other[1] != RDF.type for other in triples)
        is_made = o in self.working.nodes and self.working.nodes[o].role == "new"
        if counted or not (described and is_made and (stem := _NUMBERED.fullmatch(o))) or s in self._copies:
            return
        if self._tries[s, f"copy of {p}"] or len(self.repairer.referrers(o)) < 2:
            return
        self._tries[s, f"copy of {p}"] = 1
        names = (f"{stem[1]}{number}{stem[2]}" for number in count(1))
        taken = (self.working.nodes, self._copies, self.job.hints.terms, self.data.all_subjects())
        copy = next(name for name in names if not any(name in terms for terms in taken))
        self._copies.add(copy)
        yield {
            copy: [(copy, predicate, value) for _, predicate, value in self.repairer.redrawn(o, len(self._copies))],
            s: [(s, p, copy) if old == triple else old for old in self.data.triples(s)],
        }

    def _take(self, change: Change) -> bool:
        """Make a change if it adds no violation."""
        repairer = self.repairer
        ends = {o for node, new in change.items() for _, _, o in {*new} ^ {*self.data.triples(node)}}
        nodes = [*change, *sorted(ends)]
        watched = [*nodes, *(other for node in nodes for other in repairer.referrers(node)[:_MOST_WATCHED])]

        def violations() -> int:
            return sum(result.severity == SH.Violation for result in repairer.results(watched))

        before = violations()
        undo = redescribe(self.data, change)
        if violations() > before:
            redescribe(self.data, undo)
            return False
        repairer.changed |= dict.fromkeys(change)
        return True
