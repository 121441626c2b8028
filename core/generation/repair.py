"""Mend what the layout could not foresee, such as SPARQL constraints, by trying changes and validating each."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..rdf.graph import to_lines
from ..rdf.paths import Step
from ..rdf.terms import Term, Triple, is_blank, is_literal
from ..rdf.vocabulary import RDF, SH
from ..shapes.sparql_as_shapes import predicates_in
from ..shapes.verdict import Violation
from .draft import Draft, graph_of, redescribe
from .job import Job

Change = Mapping[Term, Sequence[Triple]]  # new descriptions of some nodes
_REDRAWS = 12
_MOST_NEIGHBOURS = 20
# Before this attempt a node is never given up.
LAST_RESORT = 2


def repair(job: Job, draft: Draft, violations: Sequence[Violation], attempt: int) -> Draft:
    """A patch that leaves fewer violations on these nodes. It depends on nothing but its arguments."""
    repairer = Repairer(job, draft, attempt)
    for node in dict.fromkeys(violation.focus for violation in violations):
        repairer.mend(node)
    return repairer.patch()


class Repairer:
    def __init__(self, job: Job, draft: Draft, attempt: int) -> None:
        self.job, self.attempt = job, attempt
        self.data, self.working = graph_of(draft, job.layout.working.nodes), job.layout.working
        self.changed: dict[Term, None] = {}

    def referrers(self, node: Term) -> list[Term]:
        predicates = (p for p in self.data.all_predicates() if p != RDF.type)
        return list({s: None for p in predicates for s in self.data.subjects(p, node)})

    def results(self, nodes: Collection[Term]) -> Sequence[Violation]:
        return self.job.schema.validator.validate(self.job.concluded(self.data), nodes).violations

    def patch(self) -> Draft:
        return {node: to_lines(self.data.triples(node)) for node in self.changed}

    def mend(self, node: Term) -> None:
        while (found := self.results([node])) and any(self.improves(node, c) for c in self.changes(node, found)):
            pass
        if self.attempt >= LAST_RESORT and _weight(found)[0] and (node in self.working.nodes or self.data.about(node)):
            self.withdraw(node)

    def improves(self, node: Term, change: Change) -> bool:
        watched = [
            node,
            *change,
            *(other for changed in change for other in self.referrers(changed)[:_MOST_NEIGHBOURS]),
        ]
        before = _weight(self.results(watched))
        undo = redescribe(self.data, change)
        if _weight(self.results(watched)) < before:
            self.changed |= dict.fromkeys(change)
            return True
        redescribe(self.data, undo)
        return False

    def changes(self, node: Term, found: Sequence[Violation]) -> Iterator[Change]:
        """Other values first, then other links, and only then less data."""
        mentioned = mentioned_iris(found)
        if features := self.job.features:
            yield from self.inferred(node, sorted(mentioned & features.written))
            premises = features.premises(mentioned)
            yield from self.dropped([(node, p) for p in self.data.about(node) if p in premises and p != RDF.type])
            mentioned |= premises | features.selecting if mentioned else set()
        around = [o for _, p, o in self.data.triples(node) if p in mentioned and o in self.working.nodes]
        around += self.referrers(node) if is_literal(node) or node not in self.working.nodes else []
        nodes = [n for n in dict.fromkeys((node, *around[:_MOST_NEIGHBOURS])) if not self.working.is_given(n)]
        involved = [
            (n, p) for n in nodes for p in self.data.about(n) if p != RDF.type and (p in mentioned or not mentioned)
        ]
        drawn = [
            n
            for n in nodes
            if n in self.working.nodes
            and any((n, p) in involved for p, _ in self.job.describer.slots(n, with_pinned=True))
        ]
        for turn in range(_REDRAWS if drawn else 0):
            yield {n: self.redrawn(n, self.attempt * _REDRAWS + turn) for n in drawn}
        for n, p in involved:
            yield from self.relinked(n, p)
            yield from self.to_members(n, p, mentioned)
        yield from self.dropped(involved)
        yield from self.merged(node, found)

    def dropped(self, involved: Sequence[tuple[Term, Term]]) -> Iterator[Change]:
        """Each of these nodes without one value of a predicate, and then without all."""
        for node, predicate in involved:
            triples = self.data.triples(node)
            values = [triple for triple in triples if triple[1] == predicate]
            for gone in values[:_MOST_NEIGHBOURS] if len(values) > 1 else ():
                yield {node: [triple for triple in triples if triple != gone]}
            yield {node: [triple for triple in triples if triple[1] != predicate]}

    def inferred(self, node: Term, predicates: Sequence[Term]) -> Iterator[Change]:
        """What a SHACL rule works out, in place of made-up values. It is written, for validators that run no rules."""
        for predicate in (p for p in predicates if p != RDF.type and p in self.data.about(node)):
            kept = [triple for triple in self.data.triples(node) if triple[1] != predicate]
            undo = redescribe(self.data, {node: kept})
            found = self.job.schema.validator.inferred(self.data, [node])
            redescribe(self.data, undo)
            if values := [t for t in found if t[:2] == (node, predicate) and not is_blank(t[2])]:
                yield {node: kept + sorted(values)}

    def merged(self, node: Term, found: Sequence[Violation]) -> Iterator[Change]:
        """Fewer instances of the node's class, or of the node if it is a class, for a query that counts them."""
        classes = [node, *self.data.objects(node, RDF.type)] if any(violation.query for violation in found) else []
        for cls in classes:
            kinds = self.working.contract.taxonomy.descendants(cls)
            typed = {member for kind in kinds for member in self.data.subjects(RDF.type, kind)}
            instances = [n for n, facts in self.working.nodes.items() if n in typed and facts.role == "new"]
            for number in range(min(len(instances) - 1, _MOST_NEIGHBOURS), 0, -1):
                yield self.replacing({old: instances[at % number] for at, old in enumerate(instances[number:])})

    def replacing(self, substitutes: Mapping[Term, Term]) -> Change:
        """Remove some nodes, and point the links to each at its substitute."""
        others = (other for old in substitutes for other in self.referrers(old))
        change = {n: [(s, p, substitutes.get(o, o)) for s, p, o in self.data.triples(n)] for n in others}
        return change | {old: [] for old in substitutes}

    def redrawn(self, node: Term, attempt: int) -> list[Triple]:
        free = {p for p, _ in self.job.describer.slots(node, with_pinned=True)} & set(self.data.about(node))
        fresh = [triple for triple in self.job.describer.describe(node, attempt, with_pinned=True) if triple[1] in free]
        return [triple for triple in self.data.triples(node) if triple[1] not in free] + fresh

    def relinked(self, node: Term, predicate: Term) -> Iterator[Change]:
        """Point a link at another node of the same class, or at another value that the property has elsewhere."""
        working, triples = self.working, self.data.triples(node)
        if predicate in self.job.hints.code_lists.to_list:
            return
        for old in list(self.data.objects(node, predicate)):
            if working.about(node).get(predicate, {}).get(old) is None:
                alike = [other for cls in self.data.objects(old, RDF.type) for other in working.pools.get(cls, ())]
                alike += [o for _, _, o in working.uses.get(predicate, ())]
                props = working.on_step.get(node, {}).get(Step(predicate), ())
                alike += [value for prop in props if prop.each for value in prop.each.among or ()]
                for new in [other for other in dict.fromkeys(alike) if other not in (old, node)][:_REDRAWS]:
                    if new not in working.nodes or working.is_given(new) or self.data.about(new):
                        yield {node: [(s, p, new if (p, o) == (predicate, old) else o) for s, p, o in triples]}

    def to_members(self, node: Term, predicate: Term, mentioned: Collection[Term]) -> Iterator[Change]:
        """Point a link at a member of a code list that a query names, and copy the triples that make it one."""
        hints, triples = self.job.hints, self.data.triples(node)
        listed = [(whole, member) for whole in sorted(mentioned) for member in hints.code_lists.members(whole)]
        for old in [value for value in self.data.objects(node, predicate) if not is_literal(value)]:
            for whole, member in listed[:_REDRAWS]:
                facts = [t for t in hints.graph.triples(member) if t[1] == RDF.type or t[1] in mentioned]
                facts += [t for t in hints.graph.triples(whole) if t[2] == member]
                change = {s: self.data.triples(s) + [t for t in facts if t[0] == s] for s, _, _ in facts}
                yield change | {node: [(s, p, member if (p, o) == (predicate, old) else o) for s, p, o in triples]}

    def withdraw(self, node: Term) -> None:
        """Remove a node, and those that cannot do without it."""
        doomed = [node]
        for current in doomed:
            others = [*self.referrers(current), *(o for _, _, o in self.data.triples(current) if self.data.about(o))]
            sound = set(others) - {v.focus for v in self.results(others) if v.severity == SH.Violation}
            change = {
                other: [t for t in self.data.triples(other) if t[2] != current] for other in self.referrers(current)
            }
            redescribe(self.data, change | {current: []})
            self.changed |= dict.fromkeys((*change, current))
            broken = (v.focus for v in self.results(sorted(sound)) if v.severity == SH.Violation)
            doomed += [other for other in dict.fromkeys(broken) if other not in doomed]


def mentioned_iris(results: Sequence[Violation]) -> set[Term]:
    """The IRIs in the query of each result, or else in its path."""
    sources = {(result.query, result.path or "") for result in results}
    return {p for query, path in sources for p in (predicates_in(query) if query else re.findall(r"<[^>]*>", path))}


def _weight(results: Sequence[Violation]) -> tuple[int, int]:
    return sum(result.severity == SH.Violation for result in results), len(results)
