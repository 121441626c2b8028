"""Changes that may make a SPARQL constraint fire: its own triple patterns, filled in at random."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from typing import Any

from rdflib import Literal, URIRef
from rdflib.plugins.sparql.parserutils import CompValue

from ...rdf.graph import Graph
from ...rdf.path_search import walk
from ...rdf.paths import SELF, Path, Step, reverse, steps_in
from ...rdf.terms import Term, is_iri, is_literal, literal, text
from ...rdf.vocabulary import RDF, SH, XSD
from ...sparql.algebra import QueryError, prepare
from ...sparql.property_paths import to_path
from ...sparql.rdflib_bridge import to_term
from .checks import Data
from .constraints import Constraint
from .edits import fresh, linked, without
from .near_misses import UNRELATED_TERMS, neighbours

Pattern = tuple[str, Path, str]  # a variable is its name after a question mark
_VALIDATORS = (SH.validator, SH.nodeValidator, SH.propertyValidator)
_NUMBERS = tuple(literal(number, XSD.integer) for number in ("0", "2", "-1", "1000000"))
_TRIES = 60


@dataclass
class Outline:
    """What a query looks for. The patterns are those of one choice among its unions and optional parts."""

    patterns: list[Pattern] = field(default_factory=list)
    absent: list[Term] = field(default_factory=list)  # predicates that it may want not to find
    constants: list[Term] = field(default_factory=list)


def outline(shapes: Graph, constraint: Constraint, path: Path, rng: Random) -> Outline:
    owners = [constraint.value, *(v for key in _VALIDATORS for v in shapes.objects(constraint.component, key))]
    queries = [query for owner in owners for key in (SH.select, SH.ask) for query in shapes.objects(owner, key)]
    found = Outline(constants=[] if constraint.parameter == SH.sparql else [constraint.value])

    def visit(part: Any, wanted: bool) -> None:
        if isinstance(part, Literal | URIRef):
            found.constants.append(to_term(part))
        elif isinstance(part, list):
            for item in part:
                visit(item, wanted)
        elif not isinstance(part, CompValue):
            return
        elif part.name == "BGP":
            for s, p, o in part.triples:
                if (link := path if str(p) == "PATH" else _path(p)) == SELF:
                    continue
                if wanted:
                    found.patterns.append((_slot(s), link, _slot(o)))
                else:
                    found.absent += (step.predicate for step in steps_in(link))
        elif part.name == "Union":
            visit(rng.choice((part.p1, part.p2)), wanted)
        elif part.name == "LeftJoin":
            visit(part.p1, wanted)
            visit([part.p2, part.expr], wanted and rng.random() < 0.5)
        elif part.name in ("Builtin_NOTEXISTS", "Builtin_EXISTS"):
            # Either may stand under a negation.
            visit(part.graph, (wanted == (part.name == "Builtin_EXISTS")) == (rng.random() < 0.8))
        else:
            visit(list(part.values()), wanted)

    with suppress(QueryError):  # one that only parses once $PATH is filled in
        visit([prepare(text(query)).algebra for query in queries[:1]], True)
    return found


def query_mutations(
    shapes: Graph, constraint: Constraint, path: Path, data: Data, focus: Term, rng: Random
) -> Iterator[Data]:
    for turn in range(_TRIES):
        wanted, changed = outline(shapes, constraint, path, rng), data
        if wanted.absent and rng.random() < 0.7:
            gone = rng.sample(wanted.absent, rng.randint(1, len(wanted.absent)))
            changed = without(data, [t for t in data if t[1] in gone and (t[0], t[1]) != (focus, RDF.type)])
        # Early turns keep the values that are there, which conform.
        yield _filled(changed, wanted, focus, rng, keep=1 - 0.8 * min(turn / 20, 1))


def _filled(data: Data, wanted: Outline, focus: Term, rng: Random, keep: float) -> Data:
    bound, waiting = {"?this": focus}, list(wanted.patterns)
    nodes = {s for s, _, _ in waiting} | {o for _, path, o in waiting if isinstance(path, Step) and path.inverse}
    while waiting:
        pattern = max(waiting, key=lambda p: sum((2 if end in bound else 0) + (end[0] != "?") for end in (p[0], p[2])))
        waiting.remove(pattern)
        s, path, o = pattern
        if s not in bound and o in bound:
            s, path, o = o, reverse(path), s
        if s[0] == "?" and s not in bound:
            bound[s] = next(fresh(data))
        start = bound.get(s, s)
        there = list(walk(Graph(data), {start: None}, path))
        if o[0] == "?" and o not in bound:
            unused = [value for value in there if value not in bound.values()] if rng.random() < 0.7 else there
            if unused and rng.random() < keep:
                bound[o] = rng.choice(unused)
            elif o in nodes:
                bound[o] = next(node for node in fresh(data) if node not in bound.values())
            else:
                bound[o] = _value([*there, *bound.values()], wanted.constants, rng)
        end = bound.get(o, o)
        if end not in there:
            if isinstance(path, Step) and path.predicate != RDF.type and rng.random() < 0.6:
                data = without(data, [(start, path.predicate, old) for old in there if old not in bound.values()])
            data = linked(data, start, path, end, rng.randrange(4))
    return data


def _value(known: list[Term], constants: list[Term], rng: Random) -> Term:
    """One that the query or the data has, one next to that, or an unrelated one."""
    near = [*(value for value in known if is_literal(value)), *constants]
    if not near or rng.random() < 0.25:
        return rng.choice((*UNRELATED_TERMS, *_NUMBERS, *filter(is_iri, known)))
    value = rng.choice(near)
    return rng.choice((value, value, *islice(neighbours(value), 0, None, 3)))


def _slot(node: Any) -> str:
    return to_term(node) if isinstance(node, Literal | URIRef) else f"?{node}"


def _path(node: Any) -> Path:
    return to_path(node, lambda: Step(RDF.value))  # any predicate will do
