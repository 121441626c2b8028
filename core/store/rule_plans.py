"""A compiled rule, and the search for its solutions, each with the triples that it matched."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..rdf.graph import Graph
from ..rdf.path_search import Trail, admits, is_open, splits, triples_of, walk
from ..rdf.paths import Path, may_stay, reverse, steps_in
from ..rdf.terms import Term, Triple
from ..shapes.data_view import View

# A variable is written ?name, which no term starts like.
Bindings = Mapping[str, Term]
# One of a rule's solutions, and a trail of matched triples for each part of its WHERE clause.
Solution = tuple[Bindings, tuple[Trail, ...]]
_UNBOUNDED = 1 << 60


class TriplePattern(NamedTuple):
    subject: str
    link: str | Path
    object: str


class InlineData(NamedTuple):
    """VALUES."""

    names: tuple[str, ...]
    rows: Sequence[tuple[Term, ...]]


class Test(NamedTuple):
    """A FILTER, or with a target a BIND. ``compute`` gives None for false and for an error."""

    inputs: tuple[str, ...]
    compute: Callable[[Bindings], Term | None]
    target: str | None = None


@dataclass(frozen=True)
class Branch:
    """A conjunction. A WHERE clause is a union of these."""

    sources: tuple[TriplePattern | InlineData, ...] = ()
    tests: tuple[Test, ...] = ()
    names: frozenset[str] = frozenset()  # the variables in scope
    optional: frozenset[str] = frozenset()  # those that only an OPTIONAL binds, matched or not


class RulePlan(NamedTuple):
    branches: Sequence[Branch]
    template: Sequence[Triple]
    invents: bool  # whether it can conclude a term that is neither in the graph nor in the rule


def solutions(branch: Branch, graph: Graph, added: Mapping[Term, Sequence[Triple]] | None) -> Iterator[Solution]:
    """Those that use one of the added triples, which come by predicate. With None, all."""
    if added is None:
        yield from _extend(graph, branch.sources, branch.tests, {}, ())
        return
    for place, source in enumerate(branch.sources):
        if isinstance(source, TriplePattern):
            rest = branch.sources[:place] + branch.sources[place + 1 :]
            for bindings, trails in _new_matches(graph, source, added):
                yield from _extend(graph, rest, branch.tests, bindings, trails)


def solutions_with(branch: Branch, graph: Graph, given: Bindings) -> Iterator[Solution]:
    """Those in which some variables have the values that `presets` gave."""
    return _extend(graph, branch.sources, branch.tests, given, ())


def presets(branch: Branch, pattern: Triple, triple: Triple) -> tuple[tuple[str, Term], ...] | None:
    """Values that a solution must have for a template's pattern to give the triple, or None if it never does.

    A variable is left free unless a match vouches for its value: a BIND can fail, and an empty path fits any term.
    """
    kept = [place for place, slot in enumerate(pattern) if slot[0] != "_"]
    bindings = _unified([pattern[place] for place in kept], [triple[place] for place in kept], {})
    if bindings is None or any(slot[0] == "_" != term[0] for slot, term in zip(pattern, triple, strict=True)):
        return None
    matched = {
        name
        for source in branch.sources
        if isinstance(source, InlineData) or isinstance(source.link, str) or not may_stay(source.link)
        for name in (source.names if isinstance(source, InlineData) else source)
    }
    return tuple(pair for pair in bindings.items() if pair[0] in matched)


def premises(trails: Iterable[Trail]) -> tuple[Triple, ...]:
    return tuple(dict.fromkeys(triple for trail in trails for triple in triples_of(trail)))


def _extend(
    graph: Graph,
    sources: Sequence[TriplePattern | InlineData],
    tests: Sequence[Test],
    known: Bindings,
    trails: tuple[Trail, ...],
) -> Iterator[Solution]:
    waiting = []
    for test in tests:
        if not all(name in known or f"!{name}" in known for name in test.inputs):
            waiting.append(test)
            continue
        value = test.compute(known)
        if test.target is None:
            if value is None:
                return
        elif value is None:
            # A BIND that fails leaves its variable unbound. The mark lets the tests that wait for it go on.
            known = {**known, f"!{test.target}": ""}
        elif known.get(test.target, value) != value:
            return
        else:
            known = {**known, test.target: value}
    if not sources:
        yield known, trails
        return
    place = min(range(len(sources)), key=lambda at: _cost(graph, sources[at], known)) if sources[1:] else 0
    rest = (*sources[:place], *sources[place + 1 :])
    for bindings, trail in _matches(graph, sources[place], known):
        yield from _extend(graph, rest, waiting, bindings, (*trails, trail))


def _fixed(slot: str, known: Bindings) -> Term | None:
    return known.get(slot) if slot[0] == "?" else slot


def _cost(graph: Graph, source: TriplePattern | InlineData, known: Bindings) -> int:
    """About how many matches there are."""
    if isinstance(source, InlineData):
        return len(source.rows)
    s, o = _fixed(source.subject, known), _fixed(source.object, known)
    p = _fixed(source.link, known) if isinstance(source.link, str) else None
    if s and o:
        return 0
    if p and (s or o):
        return len(graph.objects(s, p) if s else graph.subjects(p, o or ""))
    return 20 if s else 200 if o else _UNBOUNDED + (p is None)


def _matches(graph: Graph, source: TriplePattern | InlineData, known: Bindings) -> Iterator[tuple[Bindings, Trail]]:
    found: Iterable[tuple[Sequence[Term], Trail]]
    if isinstance(source, InlineData):
        slots, found = source.names, ((row, None) for row in source.rows)
    else:
        s, o, link = _fixed(source.subject, known), _fixed(source.object, known), source.link
        if isinstance(link, str):
            slots = source.subject, link, source.object
            found = ((triple, (triple, None)) for triple in _triples(graph, s, _fixed(link, known), o))
        else:
            slots, found = (source.subject, source.object), _path_ends(graph, s, link, o)
    for terms, trail in found:
        if (bindings := _unified(slots, terms, known)) is not None:
            yield bindings, trail


def _triples(graph: Graph, s: Term | None, p: Term | None, o: Term | None) -> Iterable[Triple]:
    if s and p:
        return ([(s, p, o)] if (s, p, o) in graph else []) if o else [(s, p, value) for value in graph.objects(s, p)]
    return [(subject, p, o) for subject in graph.subjects(p, o)] if p and o else View(graph).match(s, p, o)


def _path_ends(graph: Graph, s: Term | None, path: Path, o: Term | None) -> Iterator[tuple[tuple[Term, Term], Trail]]:
    if o and not s:
        yield from (((start, o), trail) for start, trail in walk(graph, {o: None}, reverse(path)).items())
        return
    starts = {s: None} if s else _nodes(graph if may_stay(path) else _first_steps(graph, path))
    for start, witness in starts.items():
        yield from (((start, end), trail or witness) for end, trail in walk(graph, {start: None}, path).items())


def _first_steps(graph: Graph, path: Path) -> Iterator[Triple]:
    steps = list(steps_in(path))
    for p in graph.all_predicates():
        if any(admits(step, p) for step in steps):
            yield from ((s, p, o) for s, o in graph.pairs(p))


def _nodes(triples: Iterable[Triple]) -> dict[Term, Trail]:
    """Each subject and object, with a triple that shows it to be in the graph."""
    return {node: (triple, None) for triple in triples for node in (triple[0], triple[2])}


def _new_matches(graph: Graph, pattern: TriplePattern, added: Mapping[Term, Sequence[Triple]]) -> Iterator[Solution]:
    s, link, o = pattern
    if isinstance(link, str):
        for triple in _all(added, added if link[0] == "?" else [link]):
            if (bindings := _unified((s, link, o), triple, {})) is not None:
                yield bindings, ((triple, None),)
        return
    found: dict[tuple[Term, Term], tuple[Trail, ...]] = {}
    for before, step, after in splits(link):
        for triple in _all(added, [p for p in added if admits(step, p)] if is_open(step) else [step.predicate]):
            near, far = (triple[2], triple[0]) if step.inverse else (triple[0], triple[2])
            ends = _only(o, walk(graph, {far: (triple, None)}, after))
            for start, lead in _only(s, walk(graph, {near: None}, reverse(before))) if ends else ():
                found.update(((start, end), (lead, trail)) for end, trail in ends if (start, end) not in found)
    if may_stay(link) and s[0] == o[0] == "?":
        found.update(((node, node), (trail,)) for node, trail in _nodes(_all(added, added)).items())
    for pair, trails in found.items():
        if (bindings := _unified((s, o), pair, {})) is not None:
            yield bindings, trails


def _all(added: Mapping[Term, Sequence[Triple]], predicates: Iterable[Term]) -> Iterator[Triple]:
    return (triple for p in predicates for triple in added.get(p, ()))


def _only(slot: str, reached: Mapping[Term, Trail]) -> Collection[tuple[Term, Trail]]:
    return reached.items() if slot[0] == "?" else [(slot, reached[slot])] if slot in reached else []


def _unified(slots: Sequence[str], terms: Sequence[Term], known: Bindings) -> Bindings | None:
    bindings = dict(known)
    for slot, term in zip(slots, terms, strict=True):
        if (bindings.setdefault(slot, term) if slot[0] == "?" else slot) != term:
            return None
    return bindings
