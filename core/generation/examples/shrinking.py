"""Take out of an example what says the same thing twice."""

from collections.abc import Iterator
from itertools import combinations

from ...rdf.graph import Graph, to_lines
from ...rdf.terms import Term, Triple, is_literal, text
from ...rdf.traversal import grouped, reachable
from ...rdf.vocabulary import RDF, RDFS
from ..draft import Draft
from ..job import Job
from ..solver.range_heuristics import Role

_MOST_TRIES = 12
_SHORTEST_REPEAT = 12  # characters. Two counts or two dates may well be equal


def without_repeats(job: Job, node: Term) -> list[Triple]:
    """A node's triples, but for optional values that repeat another, and a label where other values name the node."""
    triples, working = job.describer.describe(node), job.layout.working
    about = working.about(node)
    optional = {p for p in about if all((node, p, o) in working.added for o in about[p])}
    texts = {(p, o): text(o) for _, p, o in triples if is_literal(o) and p != RDFS.label}
    first = {said: p for (p, _), said in sorted(texts.items(), key=lambda each: each[0][0] in optional)[::-1]}
    words = {word for said in texts.values() for word in said.split()}

    def is_needless(predicate: Term, value: Term) -> bool:
        if predicate not in optional or not is_literal(value):
            return False
        if predicate == RDFS.label:
            return words.issuperset(text(value).split()) or (job.schema.published and bool(texts))
        return len(text(value)) >= _SHORTEST_REPEAT and first[text(value)] != predicate

    return [(s, p, o) for s, p, o in triples if not is_needless(p, o)]


def merged(job: Job, draft: Draft, focus: Term) -> Draft:
    """Let one nameless node stand for others of its class, wherever the shapes allow that."""
    data, validate = job.graph(draft), job.schema.validator.validate
    refused: set[tuple[Term, Term]] = set()
    while len(refused) < _MOST_TRIES and (
        pair := next((p for p in _twins(job, data, focus) if p not in refused), None)
    ):
        smaller = _replaced(data, *pair, focus)
        if not (results := validate(smaller).violations) or len(results) <= len(validate(data).violations):
            data = smaller
        else:
            refused.add(pair)
    return {node: to_lines(data.triples(node)) for node in data.all_subjects()}


def _twins(job: Job, data: Graph, focus: Term) -> Iterator[tuple[Term, Term]]:
    working, heuristics = job.layout.working, job.layout.optionals.heuristics
    roles = grouped((o, (s, p)) for s, p, o in data)

    def may_be_shared(node: Term) -> bool:
        facts, classes = working.nodes.get(node), tuple(data.objects(node, RDF.type))
        if node == focus or node not in roles or not (facts and facts.role == "new" and classes):
            return False
        is_named = job.hints.meanings.has_name(tuple(working.shown[node]), facts.noun)
        return not (is_named or heuristics.is_personal(Role(classes)))

    def may_be_one(kept: Term, gone: Term) -> bool:
        """Not if they are linked, or if one node has them in two roles, as the start and the end of a journey."""
        if any({s, o} == {kept, gone} for s, _, o in data):
            return False
        return not any(s == other and p != q for s, p in roles[kept] for other, q in roles[gone])

    shared = filter(may_be_shared, data.all_subjects())
    for group in grouped((frozenset(data.objects(node, RDF.type)), node) for node in shared).values():
        yield from (pair for pair in combinations(group, 2) if may_be_one(*pair))


def _replaced(data: Graph, kept: Term, gone: Term, focus: Term) -> Graph:
    """The data with one node in place of another, and without what only that other one led to."""
    rest = Graph((s, p, kept if o == gone else o) for s, p, o in data if s != gone)
    below = set(reachable([gone], lambda node: (o for _, _, o in data.triples(node))))
    starts = [
        focus,
        *(s for s, _, o in rest if o == focus),
        *(node for node in rest.all_subjects() if node not in below),
    ]
    needed = set(reachable(starts, lambda node: (o for _, _, o in rest.triples(node))))
    return Graph(triple for triple in rest if triple[0] in needed)
