"""Answers to questions, read from a store's closure with no model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType

from ..rdf.terms import Term, Triple
from ..store import Store
from .answer import Ambiguous, Answer
from .closest_facts import closest_facts
from .disambiguation import describe
from .ellipsis import follow, lacks_owner, lacks_referent
from .entailments import MembershipCheck, Reasoning, check_in_process
from .follow_ups import refers_back
from .indexes import AnswerIndexes
from .question_parser import read
from .question_words import tokens

_LONGEST, _MOST_WORDS = 2000, 40


class Answerer:
    """Answers English questions from a store and what its rules infer, with no model.

    Threads may share one: it works under the store's lock. Its indexes are rebuilt after the store changes.

    Args:
        store: The store to read. It is never changed.
        reasoner: The OWL reasoner, for what the rules may miss. `adapters.processes.reasoner.check_memberships` runs
            it in a process that is killed at the time limit. The default stops only between two searches.
        seconds: The reasoner's time for one question.
    """

    def __init__(self, store: Store, reasoner: MembershipCheck = check_in_process, seconds: float = 20) -> None:
        self._store, self._reasoning = store, Reasoning(reasoner, self._premises, seconds)
        self._known: tuple[tuple[int, int], AnswerIndexes] | None = None

    @contextmanager
    def reading(self) -> Iterator[AnswerIndexes]:
        """Hold the store's read lock, and give the indexes of its present revision."""
        with self._store.reading() as graph:
            version = self._store.revision, len(graph)
            if self._known is None or self._known[0] != version:
                self._known = version, AnswerIndexes(graph, self._store.prefixes, self._reasoning)
            yield self._known[1]

    def _premises(self) -> Iterable[Triple]:
        """What is asserted makes the plainest proofs. But the reasoner cannot apply the store's CONSTRUCT rules."""
        return self._store.closure if self._store.rules else dict.fromkeys(fact.triple for fact in self._store.facts())

    def answer(
        self,
        question: str,
        *,
        focus: Sequence[Term] = (),
        previous: str = "",
        chosen: Mapping[str, Term] = MappingProxyType({}),
    ) -> Answer | Ambiguous | None:
        """Answer one question, if every word of it is understood.

        Args:
            question: At most 40 words and 2,000 characters.
            focus: The terms that a pronoun may mean: the `about` of the last answer.
            previous: The `question` of the last answer, for a follow-up such as "And Soho?".
            chosen: The term that each ambiguous name stands for, by `Ambiguous.mention`.

        Returns:
            An `Answer`, an `Ambiguous` if a name fits several terms, or None if the question is too long or is not
            understood.
        """
        asked = tokens(question) if len(question) <= _LONGEST and len(previous) <= _LONGEST else ()
        if not 0 < len(asked) <= _MOST_WORDS:
            return None
        with self.reading() as known:
            known.entailments.start_question()
            found = (
                read(known, (*asked, *tokens(" of it")), focus, chosen) if focus and lacks_owner(known, asked) else None
            )
            found = found or read(known, asked, focus, chosen)
            result = found.result if found else follow(known, asked, previous, focus, chosen)
            return (
                replace(result, is_cut_short=known.entailments.is_cut_short) if isinstance(result, Answer) else result
            )

    def closest(self, question: str, terms: Sequence[Term]) -> list[Triple]:
        """Facts about the terms, which come best first, in the order of their bearing on the question."""
        with self.reading() as known:
            return closest_facts(known.ontology, known.wording, question, terms)

    def say(self, triple: Triple) -> str:
        """A triple as an English sentence."""
        with self.reading() as known:
            return known.wording.say(triple)

    def describe(self, term: Term, among: Sequence[Term] = ()) -> str:
        """A term's name and type, with the facts that tell it from the others `among` which it stands."""
        with self.reading() as known:
            return describe(known, term, among)

    def is_follow_up(self, question: str) -> bool:
        """Whether the question may mean something else after another turn. In doubt, it may."""
        asked = tokens(question)
        with self.reading() as known:
            words = [token.word for token in asked]
            return refers_back(words) or lacks_owner(known, asked) or lacks_referent(known, asked)
