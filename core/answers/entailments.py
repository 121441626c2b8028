"""What the rules find, completed by the OWL reasoner where they may have missed something."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from time import monotonic
from typing import NamedTuple

from ..ontology.model import Facts
from ..ontology.reasoning.axioms import NOTHING, Expression, inverse
from ..ontology.reasoning.verdict import Entailed, Membership
from ..rdf.paths import Step
from ..rdf.terms import Term, Triple, is_literal
from ..rdf.vocabulary import OWL, is_built_in
from .classification import Classifier
from .rule_gaps import RuleGaps
from .verbalisation import Verbaliser

# Given the triples, the memberships to decide and a time limit in seconds.
MembershipCheck = Callable[[Iterable[Triple], Sequence[Membership], float], Entailed]
MOST_TRIPLES = 300_000
INCOMPLETE = "The answer may be incomplete"
REASONED = "The OWL reasoner found what the rules could not."
_MOST_TESTED = 100  # classes of a list that the rules test for a contradiction
_LEAST_SECONDS = 0.001  # for which the reasoner is started
_MOST_KEPT = 32  # results of the reasoner


class Reasoning(NamedTuple):
    check: MembershipCheck
    premises: Callable[[], Iterable[Triple]]
    seconds: float  # for one question


class InferredTerms(NamedTuple):
    terms: dict[Term, Facts]
    notes: tuple[str, ...] = ()
    empty: tuple[tuple[Term, Facts], ...] = ()  # the classes among those looked at that can have no instance


def is_incomplete(notes: Iterable[str]) -> bool:
    return any(note.startswith(INCOMPLETE) for note in notes)


def having(step: Step, value: Term, is_class: bool) -> Expression:
    """The class of all that have this value, or one in this class."""
    filler = value if is_class else ("values" if is_literal(value) else "one", value)
    return ("some", inverse(step.predicate) if step.inverse else step.predicate, filler)


def check_in_process(triples: Iterable[Triple], asked: Sequence[Membership], seconds: float) -> Entailed:
    """The reasoner without a process of its own, so the time is looked at only between two of its searches."""
    from ..ontology.reasoning.entailment import entailments
    from ..ontology.reasoning.refutation import FallbackReasoner
    from ..ontology.reasoning.verdict import EntailmentTask

    end, found = monotonic() + seconds, Entailed()
    for found in entailments(
        EntailmentTask(list(triples), asked), FallbackReasoner(lambda _: None, lambda _: ((), False))
    ):
        if monotonic() > end:
            return Entailed(found.proofs, found.empty, found.set_aside, ("the reasoner ran out of time",), True)
    return found


class Entailments:
    """All of one question's calls to the reasoner share one time limit."""

    def __init__(self, ontology: Classifier, wording: Verbaliser, reasoning: Reasoning) -> None:
        self.gaps, self.is_cut_short = RuleGaps(ontology), False
        self._ontology, self._wording, self._reasoning = ontology, wording, reasoning
        self._seconds = self._seconds_left = reasoning.seconds
        self._results: dict[tuple[Membership, ...], Entailed] = {}

    def start_question(self) -> None:
        self._seconds_left, self.is_cut_short = self._seconds, False

    def members(self, cls: Term) -> InferredTerms:
        known = self._ontology.members(cls)
        if cls not in self.gaps.classes:
            return InferredTerms(known)
        more = self.proved([term for term in self.individuals if term not in known], cls)
        return more._replace(terms=more.terms | known)

    def below(self, cls: Term) -> InferredTerms:
        """The named classes strictly below a class. One that can have no instance is there only if the rules say so."""
        ontology, known = self._ontology, self._ontology.below(cls)
        if cls not in self.gaps.classes:
            tested = (cls, *known) if len(known) <= _MOST_TESTED else (cls,)
            return InferredTerms(known, empty=tuple((c, facts) for c in tested if (facts := ontology.contradiction(c))))
        others = [c for c in sorted(ontology.classes) if c not in known and c not in ontology.told(cls)]
        result = self._decide([*(Membership(c, True, cls) for c in others), *(_emptiness(c) for c in (cls, *known))])
        found = {one.subject: proof for one, proof in result.proofs.items()} | known
        unstated = [Membership(cls, True, lower) for lower in found if cls not in ontology.told(lower)]
        reverse = self._decide(unstated)
        same = {one.expression for one in reverse.proofs}
        found = {lower: facts for lower, facts in found.items() if lower not in same}
        empty = tuple((c, proof) for c, proof in result.empty.items() if c == cls or c in found)
        return InferredTerms(found, self._notes(any(c not in known for c in found), result), empty)

    def above(self, term: Term) -> InferredTerms:
        """The named classes that an individual is in, or that a class is under or equivalent to."""
        ontology, is_class = self._ontology, self._ontology.is_class(term)
        told = ontology.above(term)
        known = {cls: told[cls] for cls in ontology.named(told)}
        others = [cls for cls in sorted(ontology.named(self.gaps.classes)) if cls not in known]
        result = self._decide([Membership(term, is_class, cls) for cls in others])
        more = {one.expression: proof for one, proof in result.proofs.items()}
        return InferredTerms(more | known, self._notes(bool(more), result), tuple(result.empty.items()))

    def among(self, terms: Iterable[Term], cls: Term) -> InferredTerms:
        """Those of some individuals and classes that are in a class."""
        by_rules = {term: self._ontology.falls_under(term, cls) for term in terms}
        known = {term: facts for term, facts in by_rules.items() if facts is not None}
        others = [term for term in by_rules if term not in known and not is_literal(term)]
        more = self.proved(others, cls) if others and cls in self.gaps.classes else InferredTerms({})
        return InferredTerms(more.terms | known, more.notes)

    def proved(self, terms: Iterable[Term], expression: Expression) -> InferredTerms:
        """Those of some individuals and classes that the reasoner finds in an expression."""
        result = self._decide([Membership(term, self._ontology.is_class(term), expression) for term in terms])
        found = {one.subject: proof for one, proof in result.proofs.items()}
        return InferredTerms(found, self._notes(bool(found), result), tuple(result.empty.items()))

    def either(self, term: Term, expression: Expression) -> tuple[Facts | None, Facts | None, InferredTerms]:
        """The reasoner's proof that a term is in an expression, its proof that it is outside, and its notes."""
        is_class = self._ontology.is_class(term)
        inside, outside = Membership(term, is_class, expression), Membership(term, is_class, ("not", expression))
        result = self._decide([inside, outside])
        yes, no = result.proofs.get(inside), result.proofs.get(outside)
        notes = (REASONED,) if result.proofs or result.empty else self._notes(False, result)
        return yes, no, InferredTerms({}, notes, tuple(result.empty.items()))

    def unsatisfiable(self, classes: Iterable[Term]) -> InferredTerms:
        result = self._decide([*map(_emptiness, classes)])
        return InferredTerms(dict(sorted(result.empty.items())), self._notes(False, result))

    @cached_property
    def individuals(self) -> list[Term]:
        """All that has a type of the graph's own, or a link, or is the value in a restriction."""
        ontology, graph = self._ontology, self._ontology.graph
        links = (pair for p in graph.all_predicates() if not is_built_in(p) for pair in graph.pairs(p))
        named = {term for pair in links for term in pair} | {value for _, value in graph.pairs(OWL.hasValue)}
        things = (term for term in named - ontology.properties if not (is_literal(term) or ontology.is_class(term)))
        return sorted({*ontology.individuals, *things})

    def _decide(self, asked: list[Membership]) -> Entailed:
        graph, key = self._ontology.graph, tuple(asked)
        if not asked or key in self._results:
            return self._results.get(key, Entailed())
        if len(graph) > MOST_TRIPLES:
            return Entailed(unchecked=(f"the OWL reasoner is not used on more than {MOST_TRIPLES:,} triples",))
        if self._seconds_left < _LEAST_SECONDS:
            self.is_cut_short = True
            return Entailed(unchecked=(f"the reasoner ran out of time ({self._seconds:.3g} s, see reasoner_timeout)",))
        start = monotonic()
        result = self._reasoning.check(self._reasoning.premises(), asked, self._seconds_left)
        self._seconds_left -= monotonic() - start
        if result.is_cut_short:
            self.is_cut_short = True
        else:
            self._results = dict([*self._results.items(), (key, result)][-_MOST_KEPT:])
        return result

    def _notes(self, has_added: bool, result: Entailed) -> tuple[str, ...]:
        notes = [REASONED] if has_added else []
        notes += (f"{INCOMPLETE}: {reason}." for reason in result.unchecked)
        if result.set_aside:
            left_out = " ".join(map(self._wording.say, result.set_aside[:3]))
            more = " And others." if len(result.set_aside) > 3 else ""
            notes.append(f"{INCOMPLETE}: the graph contradicts itself, so the reasoner left this out: {left_out}{more}")
        return tuple(notes)


def _emptiness(cls: Term) -> Membership:
    return Membership(cls, True, NOTHING)
