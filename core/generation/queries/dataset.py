"""Make the data that some queries need: a small data set that conforms by itself, for a run to start from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_blank, is_literal
from ...shapes.schema import Schema
from ..bulk.scenarios import Scenario, solve_scenario
from ..bulk.unique_values import numbering
from ..consistency import Check
from ..given.context import anchor_dates, given_names
from ..given.seeding import nodes_of
from ..job import Job, Options
from ..solver.goals import Progress
from ..solver.triple_rules import AbsentTriple
from ..values import ValueSpec
from .answers import has_answer
from .engine import QueryEngine
from .findings import QueryFinding
from .query_files import NamedQuery
from .seeding import QuerySeeder

SEARCH_SECONDS = 10.0  # for one run of a query while the data is small
_ROUNDS = 3
_FAR = 10**9


@dataclass(frozen=True)
class QueryData:
    triples: Graph  # without the data that the user gave
    absent: list[AbsentTriple]  # what must not be added to it
    pinned: Graph  # the links and values that the queries decide
    keys: list[Term]  # the properties whose values no two nodes share
    findings: dict[str, QueryFinding]  # by the name of a query that it does not answer


def background(schema: Schema) -> list[Triple]:
    """What a query sees beside the data: the ontologies, or without any the shapes, which then hold the class tree."""
    inputs = schema.inputs
    return [triple for document in inputs.ontologies.documents or inputs.documents for triple in document.graph]


def known_terms(job: Job) -> set[Term]:
    given = (term for triple in job.given for term in triple[1:] if term[0] == "<")
    return {*job.hints.terms, *given, *(job.recipe.declared if job.recipe else ())}


def query_data(
    job: Job,
    options: Options,
    queries: Sequence[NamedQuery],
    check: Check,
    progress: Progress,
    limits: Mapping[Term, int],
    is_bulk: bool,
) -> QueryData:
    """`job` is the run without the queries, and near misses stop at `limits` instances of a class.

    Repairs may cost an answer, and then other choices are tried.
    """
    made: list[QueryData] = []
    with QueryEngine(background(job.schema), SEARCH_SECONDS) as engine:
        for turn in range(_ROUNDS):
            seeder = QuerySeeder(queries, engine, job, known_terms(job), options, turn, limits, progress)
            own = Job(
                job.schema,
                replace(options, richness="minimal", with_model=False),
                job.rules,
                given=job.given_files,
                recipe=job.recipe,
                seed_queries=seeder,
            )
            _suit_values(own, seeder.pinned)
            scenario = solve_scenario(own, check)
            engine.remove(seeder.added)
            final = engine.add(own.concluded(scenario.data))
            lost = [q for q in queries if q.name in seeder.answers and not has_answer(engine, q)]
            engine.remove(final)
            findings = seeder.findings | {q.name: _why_lost(scenario, seeder.answers[q.name]) for q in lost}
            made.append(_finished(scenario, seeder, findings, is_bulk))
            if not lost or (turn and findings.keys() == made[-2].findings.keys()):
                break
    return min(made, key=lambda data: len(data.findings))


def _suit_values(job: Job, pinned: Graph) -> None:
    """Have the values that are still to be written follow the names and dates that the queries decide."""
    working = job.layout.working
    anchor_dates(pinned, working, job.hints)
    for node, name in given_names(pinned, working, job.hints, job.describer.writer).items():
        working.nodes[node] = replace(working.nodes[node], role="named")
        job.hints.given_names.setdefault(node, name)


def _why_lost(scenario: Scenario, triples: list[Triple]) -> QueryFinding:
    job, repaired = scenario.job, scenario.repaired
    for conflict in (*repaired.repairs, *repaired.found.conflicts):
        if not set(triples).isdisjoint(conflict.triples):
            return QueryFinding("has no answer: the data for it is inconsistent with the ontology", conflict.axioms)
    nodes = {s for s, _, _ in triples}
    for found in job.schema.validator.screen(job.graph(job.described)).violations:
        if found.focus in nodes:
            return QueryFinding(f"has no answer: the data for it breaks {found.root_name}: {found.problem}")
    return QueryFinding("has no answer: the values that complete the data take it away")


def _finished(scenario: Scenario, seeder: QuerySeeder, findings: dict[str, QueryFinding], is_bulk: bool) -> QueryData:
    """With the nodes' final names. Blank nodes get labels that the solver never makes."""
    job, data = scenario.job, scenario.data
    given = nodes_of(job.given)
    blanks = {node: f"_:q.{node[2:]}" for node in nodes_of(data) if is_blank(node) and node not in given}
    names = job.final_names(data) | blanks

    def renamed(triples: Iterable[Any]) -> list[Any]:
        return [(names.get(s, s), p, names.get(o, o)) for s, p, o in triples]

    about = job.layout.working.about
    keys = {p: spec for s, p, _ in data for spec in about(s).get(p, {}).values() if spec and spec.unique}
    triples = _with_far_keys(data, keys, seeder.pinned) if is_bulk else data
    own = Graph(renamed(triple for triple in triples if triple not in job.given))
    return QueryData(own, renamed(seeder.solver.triple_rules.absent), Graph(renamed(seeder.pinned)), [*keys], findings)


def _with_far_keys(data: Graph, keys: Mapping[Term, ValueSpec], pinned: Graph) -> Iterator[Triple]:
    """The bulk generator numbers keys from the start of their range, so these are taken from its far end."""
    taken = Counter[Term]()
    for s, p, o in data:
        if p in keys and is_literal(o) and (s, p, o) not in pinned:
            numbers = numbering(p, keys[p], o, _FAR)
            taken[p] += 1
            o = numbers.spell(min(numbers.capacity, _FAR) - taken[p], o) if taken[p] <= numbers.capacity else o
        yield s, p, o
