"""Give each query an answer in the solver's working graph, and then near misses. Running it decides each time."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice

from ...errors import InputError
from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_literal
from ...rdf.vocabulary import RDF
from ..job import Job, Options
from ..solver.clash import Clash
from ..solver.enrichment import Enricher
from ..solver.goals import Progress
from ..solver.optional_properties import OptionalProperties
from ..values.scales import position
from .answers import comparable, differ, has_answer, is_answered, is_monotonic, is_ranked
from .case_builder import CaseBuilder
from .cases import QueryCase
from .engine import QueryEngine
from .expansion import ExpansionContext, cases_of
from .findings import QueryFinding, ill_formed_finding, undeclared, undeclared_finding, vocabulary_of
from .input_matches import InputMatcher
from .mutations import mutations
from .node_classes import ClassChooser
from .query_files import NamedQuery, prefixes_of
from .recipe_values import RecipeValues
from .tree import Select, is_variable

_ANSWER_TRIES, _NEAR_MISS_TRIES = 24, 5
_TURNS = 3  # for one case, with other classes and values
_FURTHER_NODES = 3
MOST_NODES = 4000  # after which no more near misses are added


class QuerySeeder:
    """A layout calls it before it adds anything else."""

    def __init__(
        self,
        queries: Sequence[NamedQuery],
        engine: QueryEngine,
        job: Job,
        known: Collection[Term],
        options: Options,
        turn: int,
        limits: Mapping[Term, int],
        progress: Progress,
    ) -> None:
        self.queries, self.engine, self.known = queries, engine, known
        self.prefixes, self.writer = prefixes_of(queries, job.prefixes), job.describer.writer
        self.options, self.seed, self.limits, self.progress = options, (options.seed, turn), limits, progress
        self.recipe = RecipeValues(job, options.locale)
        self.findings: dict[str, QueryFinding] = {}
        self.answers: dict[str, list[Triple]] = {}  # the triples that were added for each query's answer
        self.pinned = Graph()  # the links and values that the queries decide
        self.added: list[Triple] = []  # all that the engine got
        self._stopped: set[str] = set()  # the queries that ran out of time, themselves or once they were changed
        self._hopeless: set[tuple[str, Select]] = set()  # the changed queries for which no near miss was found
        self._ranked = {term for query in queries if is_ranked(query.tree) for term in vocabulary_of(query.tree)}
        self._loaded: dict[Term, int] = {}  # how many uses of each predicate the engine has

    def __call__(self, optionals: OptionalProperties, add_labels: Callable[[list[Term]], None]) -> None:
        self.solver, self.working, self.add_labels = optionals.solver, optionals.working, add_labels
        self.classes = ClassChooser(optionals, (query.tree for query in self.queries))
        self.matcher, self.is_link = InputMatcher(self.classes, self.engine), cache(optionals.is_link)
        self.solver.constants.update(dict.fromkeys(sorted(set(self.known) - self.solver.hints.terms)))
        self.solver.settled = 0  # a constant may gain a class from a later query
        self._keep(self.engine.add(self._new_triples()))
        self._each("Answering the queries", self.queries, self._answer)
        # A near miss may rest on what a node happens to lack, so nothing is added to the nodes after this.
        if self.options.richness != "minimal":
            with self.solver.without_inventing():
                Enricher(optionals, self.options.richness, _FURTHER_NODES).enrich()
            add_labels(self.working.own_nodes())
            self._keep(self.engine.add(self._new_triples()))
        lost = [query for query in self._at_risk() if not has_answer(self.engine, query)]
        for query in lost:
            del self.answers[query.name]
        self._each("Answering the queries", lost, self._answer)
        answered = [query for query in self.queries if query.name in self.answers and not query.tree.is_ask]
        self.solver.caps = {**self.limits, **self.solver.caps}
        self._each("Adding near misses", answered, self._add_near_misses)
        # A near miss that had to come first in an order may have been overtaken since.
        ranked = [query for query in answered if is_ranked(query.tree)]
        self._each("Adding near misses", ranked, partial(self._add_near_misses, keeps_result=True))

    def _each(self, task: str, queries: Sequence[NamedQuery], step: Callable[[NamedQuery], None]) -> None:
        for done, query in enumerate(queries):
            self.progress(task, done, len(queries))
            try:
                if query.name not in self._stopped:
                    step(query)
            except InputError as error:
                self._stopped.add(query.name)
                if query.name not in self.answers:
                    self.findings[query.name] = QueryFinding(error.cause)

    def _at_risk(self) -> Iterator[NamedQuery]:
        """The queries whose answer more data could take away."""
        answered = (q for q in self.queries if q.name in self.answers and q.name not in self._stopped)
        return (query for query in answered if not is_monotonic(query.tree))

    def _answer(self, query: NamedQuery) -> None:
        tree = query.tree
        if query.uses_graph:
            self.findings[query.name] = QueryFinding("uses GRAPH, and the data has no named graphs")
            return
        start, clash = len(self.added), None
        # A query that any data answers, such as one that asks for what is missing, still gets nodes of its own.
        if not (self._is_answered(query) and is_monotonic(tree)):
            clash = self._plant(query, [tree], partial(self._is_answered, query), is_near_miss=False)
        if self._is_answered(query):
            self.answers[query.name] = self.added[start:]
        elif terms := undeclared(vocabulary_of(tree), self.known):
            self.findings[query.name] = undeclared_finding(terms, self.known, self.prefixes)
        else:
            reason = clash.problem if clash else "its conditions contradict each other"
            found = QueryFinding(f"has no answer: {reason}", tuple(clash.axioms) if clash else ())
            self.findings[query.name] = ill_formed_finding(tree, self.prefixes) or found

    def _is_answered(self, query: NamedQuery) -> bool:
        return is_answered(query.tree, self.engine.run(query.text, 10))

    def _add_near_misses(self, query: NamedQuery, keeps_result: bool = False) -> None:
        tree, engine = query.tree, self.engine
        result = comparable(engine, tree)
        # With one row, a join that is dropped has nothing to be crossed with, and an order shows nothing.
        if len(result.rows) == 1 and (tree.keys or not tree.aggregates) and tree.limit != 1 and not keeps_result:
            self._plant(query, [tree], lambda: len(comparable(engine, tree).rows) > 1, is_near_miss=True)
            result = comparable(engine, tree)

        def tells_apart(mutant: Select) -> bool:
            now = comparable(engine, tree)
            return (now == result or not keeps_result) and differ(now, mutant, comparable(engine, mutant))

        for mutant, probes in mutations(tree):
            if len(self.working.nodes) > MOST_NODES:
                return
            if (query.name, mutant) not in self._hopeless and not differ(result, mutant, comparable(engine, mutant)):
                if self._plant(query, probes, partial(tells_apart, mutant), is_near_miss=True):
                    self._hopeless.add((query.name, mutant))
                result = comparable(engine, tree)

    def _plant(
        self, query: NamedQuery, probes: Sequence[Select], works: Callable[[], bool], is_near_miss: bool
    ) -> Clash | None:
        """Add the first case that works. If none does, returns what stopped the first that was tried."""
        context = ExpansionContext(self._is_declared, self.is_link, is_near_miss)
        first = None
        for probe in probes:
            tries = _with_turns(filter(self._is_usable, cases_of(probe, context)), 2 if is_near_miss else _TURNS)
            for case, turn in islice(tries, _NEAR_MISS_TRIES if is_near_miss else _ANSWER_TRIES):
                self.solver.rng.seed(f"{self.seed}|{query.name}|{len(self.added)}|{turn}")
                if (clash := self._try(query, case, turn, works, is_near_miss)) is None:
                    return None
                first = first or clash
        return first

    def _try(
        self, query: NamedQuery, case: QueryCase, turn: int, works: Callable[[], bool], is_near_miss: bool
    ) -> Clash | None:
        solver, working = self.solver, self.working
        try:
            builder = CaseBuilder(
                self.classes, self.engine, self.writer, self.recipe, self.matcher.matched(case, turn), turn
            )
        except Clash as clash:
            return clash
        mark, size, new = len(working.trail), len(working.nodes), list[Triple]()
        solver.retrying = turn > 1
        try:
            clash = solver.attempt(partial(builder.build, is_near_miss))
            if not clash:
                self.add_labels([node for node in islice(working.nodes, size, None) if not working.is_given(node)])
                new = self.engine.add(self._new_triples())
            if not (clash := clash or self._fault(works, new)):
                self._keep(new)
                self.pinned.update(builder.pinned)
                self._close(query, (node for name, node in builder.nodes.items() if is_variable(name)))
                mark, new = len(working.trail), []
            return clash
        finally:
            solver.retrying = False
            working.undo(mark)
            self.engine.remove(new)

    def _fault(self, works: Callable[[], bool], new: list[Triple]) -> Clash | None:
        if not works():
            return Clash("the data that was made for its patterns does not answer it")
        touched = {o if p == RDF.type else p for _, p, o in new}
        for other in self._at_risk():
            if not touched.isdisjoint(vocabulary_of(other.tree)) and not has_answer(self.engine, other):
                return Clash(f"data that answers it would leave {other.name} without an answer")
        return None

    def _close(self, query: NamedQuery, nodes: Iterable[Term]) -> None:
        """Where more data could take a query's answer away, its nodes get no more of the properties that it reads."""
        if not is_monotonic(query.tree):
            predicates = [term for term in dict.fromkeys(vocabulary_of(query.tree)) if self.working.uses.get(term)]
            for node in nodes:
                for predicate in (p for p in predicates if p != RDF.type):
                    self.solver.triple_rules.absent |= dict.fromkeys([(node, predicate, None), (None, predicate, node)])

    def _new_triples(self) -> list[Triple]:
        return [triple for p, triples in self.working.uses.items() for triple in triples[self._loaded.get(p, 0) :]]

    def _keep(self, new: list[Triple]) -> None:
        """Numbers and dates that a query ranks stay as they are, where others are written again for their nodes."""
        self.added += new
        for s, p, o in new:
            if p in self._ranked and is_literal(o) and position(o) is not None:
                self.working.stated[s][p][o] = None
                self.pinned.add(s, p, o)
        self._loaded = {predicate: len(triples) for predicate, triples in self.working.uses.items()}

    def _is_declared(self, patterns: object) -> bool:
        return not undeclared(vocabulary_of(patterns), self.known)

    def _is_usable(self, case: QueryCase) -> bool:
        used = [term for _, p, o in case.triples for term in ((o,) if p == RDF.type else (p,)) if not is_variable(term)]
        return not undeclared(used, self.known)


def _with_turns(cases: Iterable[QueryCase], turns: int) -> Iterator[tuple[QueryCase, int]]:
    """Each case once, and the first few again."""
    seen = []
    for case in islice(cases, _ANSWER_TRIES // 2):
        seen.append(case)
        yield case, 0
    yield from ((case, turn) for turn in range(1, turns + (len(seen) == 1 and turns > 2) * 3) for case in seen[:4])
