"""Prove that no node can meet some shapes, whatever is chosen.

The solver's search is bounded and follows heuristics, so its failure shows nothing. This is a tableau that uses only
what the shapes entail, and refutes an alternative only by refuting each of its branches. It is sound and not complete.
"""

from collections.abc import Callable, Generator, Sequence
from functools import cache

from ...rdf.paths import SELF, Step
from ...rdf.terms import Term
from ...rdf.vocabulary import RDF, is_built_in
from ...shapes.contract import Contract, Implication
from ...shapes.model import Property, Shape, conjuncts
from ..vocabulary_hints import VocabularyHints
from .clash import Unsatisfiable
from .complement import exactly, is_atomic, other_than, tests_term
from .node_facts import Applied, Consequences, NodeFacts
from .term_space import TermSpace
from .value_counts import Asking, Proof, Question, ValueCounts
from .working_graph import Cause

_MOST_CASES = 4000  # for one goal
_MOST_NODES = 200_000
_MOST_NESTED_CASES = 40
_MOST_CAUSES = 12


class Refuter:
    def __init__(self, contract: Contract, hints: VocabularyHints, short: Callable[[Term], str]) -> None:
        self.contract, self.hints, self.short = contract, hints, short
        self._known = Consequences(contract, short)
        self._terms = TermSpace(hints.graph, contract.from_owl)
        self._counts = ValueCounts(self._known, self._terms)
        self.refuted = self._known.refuted
        self._answers: dict[frozenset[tuple[Shape, bool]], Unsatisfiable | None] = {}
        self._cases = 0
        self._instance = cache(lambda *classes: Shape(classes=classes))
        self._as_alternatives = cache(_as_alternatives)

    def of_class(self, cls: Term, thorough: bool = False) -> Unsatisfiable | None:
        """With `thorough`, also by the defined classes that an instance would fall into, which takes longer."""
        if cls not in self.refuted and (found := self._refute([(self._instance(cls), False)], thorough)):
            self.refuted[cls] = found
        return self.refuted.get(cls)

    def of_node(self, node: Term) -> Unsatisfiable | None:
        return self._refute([(exactly(node), False)], thorough=True)

    def of_property(self, predicate: Term) -> Unsatisfiable | None:
        return self._refute([(Shape(properties=(Property(Step(predicate), least=1),)), False)], thorough=True)

    def _refute(self, goal: Question, thorough: bool) -> Unsatisfiable | None:
        """Runs the proofs about values from a stack of its own, since a chain of required values may be long.

        A question that is still open counts as not refuted: data may go round in a circle.
        """
        answers, self._cases = self._answers, 0
        start = len(answers)
        stack: list[tuple[frozenset | None, int, Proof]] = [(None, start, self._node(goal, thorough))]
        unanswered, assumed, answer = set(), set(), None
        while stack and len(answers) < start + _MOST_NODES:
            key, mark, proof = stack[-1]
            try:
                question = proof.send(answer)
            except (StopIteration, Unsatisfiable) as end:
                answer = self._conclusion(end)
                stack.pop()
                unanswered.discard(key)
                if answer and key in assumed:
                    self._forget_open_ends(mark)
                if key is not None:
                    answers[key] = answer
                continue
            asked = frozenset(question)
            answer = answers.get(asked)
            if asked in unanswered:
                assumed.add(asked)
            elif asked not in answers:
                unanswered.add(asked)
                stack.append((asked, len(answers), self._node(question, thorough=False)))
        if self._cases > _MOST_CASES or answer:
            self._forget_open_ends(start)
        return None if stack else answer

    @staticmethod
    def _conclusion(end: Exception) -> Unsatisfiable | None:
        return Unsatisfiable(end.problem, *end.causes[:_MOST_CAUSES]) if isinstance(end, Unsatisfiable) else None

    def _forget_open_ends(self, mark: int) -> None:
        """Drop the latest answers that found no proof, because more is known now."""
        latest = [self._answers.popitem() for _ in range(len(self._answers) - mark)]
        self._answers.update((key, answer) for key, answer in latest if answer)

    def _node(self, question: Question, thorough: bool) -> Proof:
        facts = NodeFacts(self._known).extended((shape, None, targeted) for shape, targeted in question)
        values = self._terms.values(facts.need)
        if self.contract.from_owl and values and len(values) == 1:
            stated = self.hints.graph.objects(values[0], RDF.type)
            facts = facts.extended([(self._instance(*sorted(c for c in stated if not is_built_in(c))), None, False)])
        yield from self._examine(facts)
        facts = yield from self._narrow(facts, thorough)
        yield from self._split(facts, _MOST_NESTED_CASES)

    def _examine(self, facts: NodeFacts) -> Proof:
        """Look for a clash that needs no alternative to be decided."""
        need, short = facts.need, self.short
        if problem := self._terms.problem(need):
            raise Unsatisfiable(problem, *(cause for shape, cause in facts.shapes.items() if _limits_term(shape)))
        for banned, cause in facts.banned.items():
            if is_atomic(banned) and banned.classes and (cls := banned.classes[0]) in facts.classes:
                raise Unsatisfiable(f"it must not be a {short(cls)}, and is", cause, facts.classes[cls])
            on_term = is_atomic(banned) and not banned.classes
            if banned in facts.shapes or (on_term and self._terms.entails(need, banned)):
                raise Unsatisfiable("it meets a shape that it must not", cause, facts.shapes.get(banned))
        for shape, cause in facts.shapes.items():
            if shape.closed is not None and RDF.type not in shape.closed and facts.classes:
                raise Unsatisfiable("a closed shape does not allow rdf:type", cause)
            loops = {held for step in shape.loops for held in self._known.implied(step)}
            for prop, why in facts.properties.items() if loops else ():
                if prop.path == SELF and not loops.isdisjoint(prop.disjoint):
                    raise Unsatisfiable("it must be linked to itself, and may not be", cause, why)
        yield from self._counts.examine(facts)

    def _case(self, facts: NodeFacts, applied: Applied, nesting: int = 0) -> Asking:
        """The clash in one branch, with as many further alternatives decided as `nesting` allows."""
        self._cases += 1
        if self._cases > _MOST_CASES:
            return None
        try:
            wider = facts.extended([applied])
            yield from self._examine(wider)
            yield from self._split(wider, nesting)
        except Unsatisfiable as clash:
            return clash
        return None

    def _narrow(self, facts: NodeFacts, thorough: bool) -> Generator[Question, Unsatisfiable | None, NodeFacts]:
        """Take each alternative on its own, and adopt its last branch once the others are refuted."""
        before = None
        while facts is not before:
            before = facts
            rules = [rule for rule in self.contract.rules if thorough and _may_apply(rule, facts)]
            defined = [(self._as_alternatives(rule), (rule.origin, None)) for rule in rules]
            for group, cause in (*facts.open_alternatives(), *defined):
                clashes, left = [], []
                for option in group:
                    # Whether a definition's condition holds is itself a matter of cases.
                    nesting = 3 if thorough and option.none_of else 0
                    if len(left) < 2 and (clash := (yield from self._case(facts, (option, cause, False), nesting))):
                        clashes.append(clash)
                    else:
                        left.append(option)
                if not left:
                    raise _of_all(clashes, cause)
                if len(left) == 1 and left[0] not in facts.shapes and not left[0].approximate:
                    facts = facts.extended([(left[0], cause, False)])
                    yield from self._examine(facts)
        return facts

    def _split(self, facts: NodeFacts, nesting: int) -> Proof:
        """Refute every branch of the latest open alternative, if that can be done."""
        for group, cause in facts.open_alternatives()[-1:] if nesting else ():
            clashes = []
            for option in group:
                if not (clash := (yield from self._case(facts, (option, cause, False), nesting - 1))):
                    return
                clashes.append(clash)
            raise _of_all(clashes, cause)


def _of_all(clashes: Sequence[Unsatisfiable], cause: Cause) -> Unsatisfiable:
    problems = list(dict.fromkeys(clash.problem.removeprefix(_EVERY) for clash in clashes))
    said = _EVERY + problems[0] if len(problems) > 1 else clashes[0].problem if clashes else "it has no alternative"
    return Unsatisfiable(said, cause, *(why for clash in clashes for why in clash.causes[:3]))


_EVERY = "each of its alternatives clashes, the first because "


def _as_alternatives(rule: Implication) -> tuple[Shape, ...]:
    return other_than(rule.condition), rule.consequence or Shape(classes=(rule.cls,) if rule.cls else ())


def _may_apply(rule: Implication, facts: NodeFacts) -> bool:
    named = (cls for part in conjuncts([rule.condition]) for cls in part.classes)
    return rule.cls not in facts.classes and all(cls in facts.classes for cls in named)


def _limits_term(shape: Shape) -> bool:
    return bool(shape.classes) or tests_term(shape)
