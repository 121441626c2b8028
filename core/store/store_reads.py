"""The reading half of a store's interface."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.term_syntax import canonical
from ..rdf.terms import Term, Triple
from ..shapes.data_view import View
from .change import Change, differences
from .change_format import to_state
from .claims import check_claim
from .closure import Closure
from .contents import Contents
from .facts import Fact, FactChecker, inferred_fact
from .history import HistoryEntry, entries
from .proofs import Claim, Proof
from .rules import Rule
from .saved import Saved
from .write_log import Log


class Changes(NamedTuple):
    """What a store gained, or lost, after some revision."""

    revision: int  # the one to ask with next time
    triples: list[Triple]  # of the closure, asserted or inferred
    facts: list[Fact]  # asserted, with their graphs


class StoreReads:
    def __init__(self, log: Log) -> None:
        self._log = log

    def match(
        self, s: Term | None = None, p: Term | None = None, o: Term | None = None, graph: Term | None = None
    ) -> Iterator[Fact]:
        """Each quad of the closure that has these terms, once, with its first source. None matches any term.

        What is only inferred is in no named graph. Raises InputError for an argument that is not an N-Triples term.
        """
        s, p, o, graph = map(sought, (s, p, o, graph))
        with self._log.reading() as contents:
            triples: Iterable[Triple] = View(contents.closure).match(s, p, o)
            if graph and s is None and p is None and o is None:
                triples = dict.fromkeys(fact.triple for fact in contents.asserted.standing(graph=graph))
            found = (fact for triple in triples for fact in _facts_of(contents, triple))
            return iter([fact for fact in found if graph in (None, fact.graph)])

    def facts(self) -> Iterator[Fact]:
        """What is asserted and not retracted, in order: a quad once for each of its sources."""
        with self._log.reading() as contents:
            return iter(contents.asserted.standing())

    def why(self, s: Term, p: Term, o: Term) -> Proof | None:
        """The proof of a triple, or None if the closure lacks it in this spelling. A bad term raises InputError."""
        with self._log.reading() as contents:
            triple = FactChecker(contents.prefixes).triple(s, p, o)
            return contents.prove(triple) if triple in contents.closure else None

    def check(self, s: Term, p: Term, o: Term) -> Claim:
        """Whether the store supports a triple, contradicts it or does neither. Equal values and owl:sameAs count.

        Returns:
            The verdict (grounded, contradicted or unknown), its proofs, and the reason in words.

        Raises:
            InputError: An argument is not an N-Triples term that can stand in its place.
        """
        with self._log.reading() as contents:
            return check_claim(contents, FactChecker(contents.prefixes).triple(s, p, o))

    def history(
        self,
        s: Term | None = None,
        p: Term | None = None,
        o: Term | None = None,
        *,
        revision: int | None = None,
        limit: int | None = None,
        most_facts: int | None = None,
    ) -> list[HistoryEntry]:
        """The writes, newest first, with what each asserted and retracted.

        Args:
            s: Only the facts with this subject, and only the writes that have such. The same goes for `p` and `o`.
            p: A predicate.
            o: An object.
            revision: Only this write. One that the store has not reached raises InputError.
            limit: The most writes to give.
            most_facts: The most asserted facts to show of each write, and the most retracted ones.
        """
        with self._log.reading() as contents:
            if revision is not None:
                _check_revision(revision, 1, contents.latest)
            return entries(contents, (sought(s), sought(p), sought(o)), revision, limit, most_facts)

    def changes_since(self, revision: int) -> Changes:
        """The triples and facts that the store has and did not have at a revision, at a cost that follows the writes.

        Revision 0 is the empty store. One that the store has not reached raises InputError.
        """
        return self.differences(revision)[0]

    def differences(self, revision: int) -> tuple[Changes, Changes]:
        """What `changes_since` gives, and what the store had at that revision and has no longer."""
        with self._log.reading() as contents:
            now, saved = self._log.revision, contents.saved
            _check_revision(revision, 0, now)
            unsaved = contents.applied[revision - saved.revision : now - saved.revision]
            gained, lost = saved.differences(revision) if revision < saved.revision else differences(unsaved)
            return Changes(now, *gained), Changes(now, *lost)

    @property
    def saved(self) -> Saved:
        """What the store's file holds, without any open transaction. For a store in memory it is empty."""
        with self._log.reading() as contents:
            return contents.saved

    @contextmanager
    def reading(self) -> Iterator[Closure]:
        """The closure, which no other thread or process changes until the block ends."""
        with self._log.reading() as contents:
            yield contents.closure

    @property
    def closure(self) -> Closure:
        """Every triple, live and not to be changed. Where other threads use the store, take it from ``reading``."""
        with self.reading() as closure:
            return closure

    @property
    def revision(self) -> int:
        """Grows with every write that changes something. Inside a transaction it stands still."""
        with self._log.reading():
            return self._log.revision

    @property
    def graphs(self) -> list[Term]:
        """The names of the named graphs."""
        with self._log.reading() as contents:
            return contents.asserted.graphs()

    @property
    def prefixes(self) -> Prefixes:
        """Those that the store was given, with the standard ones."""
        with self._log.reading() as contents:
            return contents.prefixes

    @property
    def shapes(self) -> Graph:
        """The shapes as they are enforced. Not to be changed."""
        with self._log.reading() as contents:
            return contents.schema.shapes

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The CONSTRUCT rules, without the built-in ones."""
        with self._log.reading() as contents:
            return contents.schema.rules

    @property
    def typed_strings(self) -> frozenset[Term]:
        """The strings that were written with ^^xsd:string, for an export to spell them so."""
        with self._log.reading() as contents:
            return frozenset(contents.typed_strings)

    def snapshot(self) -> Change:
        """All that the store holds now, for ``restore``."""
        with self._log.reading() as contents:
            return contents.whole()

    def writes(self) -> list[Change]:
        """Every write, oldest first, for ``replay``."""
        with self._log.reading() as contents:
            return [contents.excerpt(revision).change for revision in range(1, contents.latest + 1)]

    def export_state(self) -> dict[str, Any]:
        """All that the store holds, with its sources and its history, as versioned JSON data."""
        with self._log.reading():
            return to_state(self.snapshot(), self.writes())


def _check_revision(revision: int, first: int, latest: int) -> None:
    if not first <= revision <= latest:
        raise InputError(f"the store has no revision {revision}. Its latest is {latest}.")


def sought(term: Term | None) -> Term | None:
    """What is not a term would match nothing, and look like a fact that is missing."""
    if (found := canonical(term)) is None and term is not None:
        raise InputError(f'{term!a:.120} is not an N-Triples term, such as <https://example.org/a>, _:b or "text".')
    return found


def _facts_of(contents: Contents, triple: Triple) -> Iterable[Fact]:
    if sources := contents.asserted.sources(triple):
        quads: dict[Term | None, Fact] = {}
        for source, by, graph in sources:
            quads.setdefault(graph, Fact(*triple, graph, source, by))
        return quads.values()
    rule, _ = contents.reasoner.reason(triple) or ("", ())
    return [inferred_fact(triple, rule)]
