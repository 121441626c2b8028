"""Search for a finite model of some axioms, with dependency-directed backtracking.

It settles what rustdl leaves out or stalls on: rules, keys, literal values, and many individuals under nominals and
disjunctions. A model proves consistency, and a clash that rests on no choice proves the opposite. There is no
blocking: a node that an existential needs is shared where possible, and where no model turns up the search gives up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, count

from ...rdf.terms import Term
from .axioms import Axiom
from .completion import EITHER, LABEL, LOGIC, NEEDS_CHOICE, SAME, CompletionGraph, Fact, Reason, choice, is_value, link
from .normal_form import DIFFERENT, TOP, NormalForm
from .rules import RuleEngine
from .unnamed_values import ValueDemand
from .value_check import check_values

Option = tuple[Fact, ...]
_MOST_SHARED = 4  # nodes that are offered to all who need the same kind of successor
# By its distance from the named nodes, a node is shared even if its role has a maximum, and at last is not made.
_SHARED_DEPTH, _MOST_DEPTH = 2, 6
_GAVE_UP = 1 << 62  # among the sources of a failure, if not every option was tried
_FREE_FACTS, _FACTS_PER_AXIOM = 1_000_000, 20


@dataclass(frozen=True)
class TableauOutcome:
    cores: list[list[Axiom]]  # each is inconsistent, though not minimal
    is_complete: bool  # with no cores: a model was found
    unapplied: list[Axiom]  # rules that could not be evaluated
    doubtful_values: Sequence[ValueDemand] = ()  # that the model needs, and that may not exist


@dataclass
class _Choice:
    fact: Fact
    size: int  # of the graph before it
    premises: Reason
    options: Iterator[Option | None]  # None: the options so far were special cases of those that follow
    failures: set[int] = field(default_factory=set)


def search(axioms: Sequence[Axiom], effort: int, most_cores: int) -> TableauOutcome:
    """`effort` bounds the number of inferences, so that the outcome does not depend on the machine."""
    return _Search(axioms, effort, most_cores).run()


def _is_forced(options: object) -> bool:
    return isinstance(options, list) and len(options) == 1


class _Search:
    def __init__(self, axioms: Sequence[Axiom], effort: int, most_cores: int) -> None:
        self._axioms, self._effort, self._most_cores = axioms, effort, most_cores
        self._room = _FREE_FACTS + _FACTS_PER_AXIOM * len(axioms)
        self._form = NormalForm(axioms)
        self._graph = CompletionGraph(self._form)
        self._rules = RuleEngine(self._graph)
        self._choices: list[_Choice] = []
        self._cores: dict[frozenset[int], None] = {}
        self._abandoned: set[Fact] = set()  # no option works, so the search goes on without them to find more clashes
        self._depths: dict[Term, int] = {}
        self._serial = count()
        self._gave_up = False

    def run(self) -> TableauOutcome:
        graph, doubtful = self._graph, []
        self._assert()
        self._propagate()
        while not self._should_stop():
            before = graph.work
            # The newest is taken first, so that a wrong choice fails before others are built on it.
            forms = self._form.forms
            graph.open = [fact for fact in reversed(graph.reasons) if fact[1] == EITHER or self._may_choose(fact)]
            graph.open.sort(key=lambda fact: fact[1] == LABEL and forms[fact[2]][0] == "max")
            self._settle_open()
            if graph.work == before:
                self._decide_non_horn()
            if graph.work == before and not (self._cores or self._gave_up):
                doubtful = check_values(graph)
                self._propagate()
            if graph.work == before:
                break
        cores = [[self._axioms[number] for number in sorted(core)] for core in self._cores]
        unapplied = [self._axioms[number] for number in self._rules.unapplied]
        return TableauOutcome(cores, not self._gave_up and not self._should_stop(), unapplied, doubtful)

    def _settle_open(self) -> None:
        while self._graph.open and not self._should_stop():
            self._settle(self._graph.open.pop())

    def _should_stop(self) -> bool:
        graph = self._graph
        return graph.work > self._effort or len(graph.reasons) > self._room or len(self._cores) >= self._most_cores

    def _may_choose(self, fact: Fact) -> bool:
        return fact[1] == LABEL and self._form.forms[fact[2]][0] in NEEDS_CHOICE

    def _assert(self) -> None:
        graph, form = self._graph, self._form
        graph.add("?", LABEL, TOP, (LOGIC,))  # no model is empty
        for individual in form.nominals:
            graph.add(graph.node(individual), LABEL, TOP, (LOGIC,))
        for number, (kind, parts, _) in enumerate(self._axioms):
            if kind == "type":
                graph.add(parts[0], LABEL, form.number(parts[1]), (number,))
            elif kind == "link":
                graph.add(parts[0], form.role(parts[1]), graph.node(parts[2]), (number,))
            elif kind == "no link":
                graph.add(parts[0], LABEL, form.number(("only", parts[1], ("not", ("one", parts[2])))), (number,))
            elif kind == "same":
                graph.add(parts[0], SAME, parts[1], (number,))
        self._rules.start()

    def _propagate(self) -> None:
        graph, has_rules = self._graph, bool(self._form.rules)
        while (graph.queue or graph.clashes) and not self._should_stop():
            if graph.clashes:
                self._backtrack(graph.sources(graph.clashes.pop()))
            else:
                fact = graph.queue.popleft()
                graph.expand(fact)
                if has_rules:
                    self._rules.expand(fact)

    def _backtrack(self, failure: set[int]) -> None:
        """Take the next option of the latest choice that a failure rests on."""
        graph = self._graph
        while (latest := min(failure, default=0)) < 0:
            level = choice(latest)
            graph.open += [later.fact for later in reversed(self._choices[level + 1 :])]
            del self._choices[level + 1 :]
            current = self._choices[level]
            graph.undo(current.size)
            current.failures |= failure - {latest}
            if self._take_option():
                return
            self._choices.pop()
            failure = current.failures | graph.sources(current.premises)
            if min(failure, default=0) >= 0:
                self._abandoned.add(current.fact)
        if _GAVE_UP in failure:
            self._gave_up = True
        else:
            self._cores[frozenset(failure)] = None

    def _take_option(self) -> bool:
        current = self._choices[-1]
        for option in current.options:
            if option is None:
                current.failures.clear()
            elif not option:
                current.failures.add(_GAVE_UP)
            else:
                self._graph.work += 1
                for fact in option:
                    self._graph.add(*fact, (choice(len(self._choices) - 1),))
                return True
        return False

    def _settle(self, fact: Fact) -> None:
        """Make a fact true, if it is not yet."""
        graph = self._graph
        if fact not in graph.reasons or fact in self._abandoned or (fact[1] == LABEL and fact[0] in graph.merged):
            return
        if (need := self._need(fact)) is None:
            return
        premises, options = need
        if not _is_forced(options) and (narrowest := self._narrowest_union(fact[0])) and narrowest != fact:
            graph.open += [fact, narrowest]
            return
        if _is_forced(options):
            # What is forced may still clash, and must then not be tried for ever.
            size = len(graph.reasons)
            for forced in next(iter(options)) or ():
                graph.add(*forced, premises)
            if len(graph.reasons) == size:
                return
        else:
            self._choices.append(_Choice(fact, len(graph.reasons), premises, iter(options)))
            self._take_option()
        self._propagate()

    def _narrowest_union(self, x: Term) -> Fact | None:
        """The node's open choice of classes with the fewest options. Made first, it often settles the wider ones."""
        forms, labels = self._form.forms, self._graph.labels[x]
        unions = (n for n in labels & self._form.unions if labels.isdisjoint(forms[n][1:]))
        facts = [(x, LABEL, number) for number in unions if (x, LABEL, number) not in self._abandoned]
        is_live = x not in self._graph.merged
        return min(facts, key=lambda fact: (len(forms[fact[2]]), fact[2]), default=None) if is_live else None

    def _need(self, fact: Fact) -> tuple[Reason, list[Option] | Iterator[Option | None]] | None:
        """Why something must be added for a fact to hold, and the ways to do so."""
        graph = self._graph
        x, kind, number = fact
        if kind == EITHER:
            return None if any(all(map(self._is_known, option)) for option in number) else ((LOGIC, fact), list(number))
        word, *operands = self._form.forms[number]
        if word == "or":
            if any(graph.has(x, operand) for operand in operands):
                return None
            return (LOGIC, fact), [((x, LABEL, operand),) for operand in operands]
        if word == "one":
            members = [graph.node(operand) for operand in operands]
            if x in members or any(graph.current(member)[0] == x for member in members):
                return None
            return (LOGIC, fact), [((x, SAME, member),) for member in members]
        role, filler, bound = operands if word != "some" else (*operands, 1)
        members = [y for y in graph.neighbours(x, role) if graph.has(y, filler)]
        if len(members) <= bound if word == "max" else len(members) >= bound:
            return None
        if word != "max":
            existing = ((y, LABEL, TOP) for y in members)
            return (LOGIC, fact, *existing), self._successors(x, role, filler, members)
        members = members[: bound + 1]
        premises = (LOGIC, fact, *(link(x, role, y) for y in members), *((y, LABEL, filler) for y in members))
        merges = (((a, SAME, b),) for b, a in combinations(reversed(members), 2))
        return premises, list(merges) if bound == 1 else merges

    def _is_known(self, fact: Fact) -> bool:
        graph = self._graph
        x, kind, y = fact
        x, y = graph.current(x)[0], y if kind == LABEL else graph.current(y)[0]
        return x == y if kind == SAME else (link(x, kind, y) if kind >= 0 else (x, kind, y)) in graph.reasons

    def _successors(self, x: Term, role: int, filler: int, members: list[Term]) -> Iterator[Option | None]:
        """Ways to give a node one more successor. A new node is the most general, and the others are guesses."""

        def option(y: Term) -> Option:
            return ((x, role, y), (y, LABEL, filler), *((y, DIFFERENT, other) for other in members))

        graph, counted, depth = self._graph, self._form.counted, self._depths.get(x, 0)
        mark = '?"' if role in self._form.data_roles else "?"
        if role in counted:
            yield from (option(y) for y in graph.neighbours(x, role) if y not in members and y[0] == "?")
        new = f"{mark}{next(self._serial)}" if depth < _MOST_DEPTH else None
        for variant in range(_MOST_SHARED if role ^ 1 not in counted or depth >= _SHARED_DEPTH else 0):
            if (shared := f"{mark}{role} {filler} {len(members)} {variant}") not in graph.labels:
                new = shared
                break
            if shared not in graph.merged or depth >= _SHARED_DEPTH:
                yield option(shared)
        if new is None:
            yield ()
            return
        yield None
        self._depths[new] = depth + 1
        yield option(new)

    def _decide_non_horn(self) -> None:
        """Where a node is in an expression only because nothing says otherwise, make that a choice."""
        graph, form = self._graph, self._form
        # An expression with a complement comes last, since another choice may yet put the node in that class.
        numbers = sorted(form.non_horn, key=self._complements)
        tests = [(number, self._named_operands(number), self._is_data_range(number)) for number in numbers]
        for x in list(graph.labels) if tests else ():
            for number, named, of_values in tests:
                labels = graph.labels.get(x)
                if labels is None or not named <= labels or number in labels or x in graph.merged:
                    continue
                if of_values == is_value(x) and self._holds(x, number) and not self._should_stop():
                    graph.add_choice(x, number)
                    self._propagate()
                    self._settle_open()

    def _named_operands(self, number: int) -> set[int]:
        word, *operands = self._form.forms[number]
        return {operand for operand in operands if word == "and" and self._form.forms[operand][0] == "class"}

    def _complements(self, number: int) -> int:
        """How many complements apply to the node itself."""
        word, *operands = self._form.forms[number]
        return sum(map(self._complements, operands)) if word in ("and", "or") else int(word == "not")

    def _is_data_range(self, number: int) -> bool:
        word, *operands = self._form.forms[number]
        if word in ("and", "or", "not"):
            return any(map(self._is_data_range, operands))
        return word == "data" or (word == "one" and operands[0][0] == '"')

    def _holds(self, x: Term, number: int) -> bool:
        """Whether a node is in an expression, if the graph is all that there is."""
        graph = self._graph
        word, *operands = self._form.forms[number]
        match word:
            case "and":
                return all(self._holds(x, operand) for operand in operands)
            case "or":
                return any(self._holds(x, operand) for operand in operands)
            case "not":
                return not self._holds(x, operands[0])
            case "some" | "only":
                test = any if word == "some" else all
                return test(self._holds(y, operands[1]) for y in graph.neighbours(x, operands[0]))
            case "min" | "max":
                found = sum(self._holds(y, operands[1]) for y in graph.neighbours(x, operands[0]))
                return found >= operands[2] if word == "min" else found <= operands[2]
        return graph.has(x, number)
