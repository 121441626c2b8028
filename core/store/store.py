"""The store: validated, attributed facts, all that follows from them, and a history that is never erased."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from typing import Any, Self

from ..errors import InputError
from ..rdf.document import Dataset, Quad
from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple
from . import corrections
from .adoption import Adoption, check_adoption, enforceable
from .change import Applied, Change, Correction
from .change_format import with_history
from .corrections import Corrected
from .facts import By, Committed, Fact, FactChecker, Refused, blank_labels
from .notes import Notes
from .rules import Rule, check_rules
from .store_reads import Changes, StoreReads, sought
from .write_log import Journal, Log
from .write_validation import all_problems, beyond_format_one, validated

__all__ = ["Changes", "Store", "dataset_facts"]


class Store(StoreReads):
    """A knowledge graph of validated, attributed facts, with all that rules infer from them, and its history.

    Each write is checked against the shapes, the functional properties and the disjoint classes, and commits whole or
    not at all. A correction is one more write. Terms are N-Triples text.
    Threads may share a store. It can be used in a ``with`` block, which closes it.

    Args:
        shapes: SHACL shapes that the closure must meet after every write.
        rules: CONSTRUCT rules, which run beside the built-in RDFS and OWL ones.
        prefixes: Namespaces by prefix, for queries and messages.
        journal: Where changes are kept and other writers' are found, at each call. By default they stay in memory.

    Attributes:
        notes: JSON values that are kept with the store and are not facts.
        left_out: The ill-formed parts of ``shapes``, which are not enforced.

    Raises:
        InputError: A rule cannot be run, or two rules have one name.

    >>> store = Store()
    >>> store.add([Fact("<urn:ada>", "<urn:knows>", "<urn:bob>", source="<urn:diary>")])
    Committed(committed=1, inferred=0)
    >>> store.check("<urn:ada>", "<urn:knows>", "<urn:bob>").verdict
    'grounded'
    """

    def __init__(
        self,
        shapes: Graph | None = None,
        rules: Sequence[Rule] = (),
        prefixes: Mapping[str, str] | None = None,
        *,
        journal: Journal | None = None,
    ) -> None:
        super().__init__(Log(journal))
        self.notes = Notes(self._log)
        self.left_out: list[str] = []  # the ill-formed parts of these shapes, which are not enforced
        if shapes or rules or prefixes:
            # Not an adoption: a shape with sh:targetNode may well fail until the first write.
            given, self.left_out = enforceable(shapes or Graph(), Graph(), Prefixes(prefixes))
            self._write(Change(shapes=list(given), rules=rules, prefixes=prefixes or {}))

    def add(self, facts: Iterable[Fact]) -> Committed:
        """Commit all of the facts, or none.

        Args:
            facts: Each needs a source. A blank node's label is its name throughout the store, so for a file's blank
                nodes use ``add_dataset``.

        Returns:
            How many facts were new or came from a new source, and how many triples were inferred.

        Raises:
            Refused: A fact is malformed, or the closure would break a shape, a functional property or disjointness.
        """
        return _committed(self._write(self._checked(facts)))

    def add_dataset(self, dataset: Dataset, source: Term, by: By = "file", graph: Term | None = None) -> Committed:
        """Commit a parsed file and keep its prefixes. Returns and raises as ``add`` does.

        Args:
            dataset: What ``parse_quads`` gave. Only files of the same content share blank nodes.
            source: The IRI of where the file comes from.
            by: Who asserts it. Only a file may hold ill-typed literals.
            graph: The named graph for the triples of the file's default graph.
        """
        return _committed(self._write(self._checked_dataset(dataset, source, by, graph)))

    def add_rules(self, rules: Iterable[Rule]) -> Committed:
        """Apply rules to all that is stored, and to every later write.

        Returns:
            How many triples they inferred, in ``inferred``.

        Raises:
            InputError: A rule cannot be run, or has the name of a different one.
            Refused: What the rules infer is invalid, or has no end.
        """
        return self.write(Change(rules=list(rules)))

    def adopt(self, shapes: Graph, prefixes: Mapping[str, str] | None = None) -> Adoption:
        """Enforce from now on each of the shapes that the closure already meets.

        Args:
            shapes: A SHACL shapes graph.
            prefixes: Those of the shapes' file, which their queries may use.

        Returns:
            The accepted shapes, the rejected ones with the reasons, and the ill-formed parts.
        """
        with self._log.writing() as contents:
            adoption, triples = check_adoption(shapes, prefixes or {}, contents)
            if triples:
                contents.apply(Change(shapes=triples, prefixes=prefixes or {}))
            return adoption

    def retract(
        self,
        triples: Iterable[Triple | Fact],
        source: Term,
        by: By = "person",
        *,
        reason: str = "",
        graph: Term | None = None,
        asserted_by: Term | None = None,
    ) -> Corrected:
        """Take back asserted triples. What was inferred from them goes too, unless it has another proof.

        Args:
            triples: Every assertion of each is retracted, whatever its source and graph. Of a Fact, the triple counts.
            source: The IRI of what says that they are wrong.
            by: Who retracts them.
            reason: Why, for the history.
            graph: Retract only what is asserted in this named graph.
            asserted_by: Retract only what this source asserts.

        Raises:
            Refused: Nobody asserts one of the triples, or what is left would be invalid.
        """
        with self._log.writing() as contents:
            correction = corrections.signed(contents, "retract", source, by, reason)
            checked = [FactChecker(contents.prefixes).triple(*triple[:3]) for triple in triples]
            gone = corrections.assertions_of(contents, checked, sought(graph), sought(asserted_by))
            return self._correct(Change(retracted=gone), correction)

    def replace(self, facts: Iterable[Fact], *, reason: str = "") -> Corrected:
        """Add facts, and in the same write retract every other value that their subjects have for their predicates.

        The first fact's source and `by` stand for the correction. Raises as ``add`` does.
        """
        with self._log.writing() as contents:
            if not (change := self._checked(facts)).facts:
                raise Refused(["There is no fact to replace others with."])
            correction = corrections.signed(
                contents, "replace", change.facts[0].source or "", change.facts[0].by, reason
            )
            return self._correct(
                replace(change, retracted=corrections.other_values(contents, change.facts)), correction
            )

    def replace_dataset(
        self, dataset: Dataset, source: Term, by: By = "file", graph: Term | None = None, *, reason: str = ""
    ) -> Corrected:
        """As ``add_dataset``, for a source's new version: whatever else that source asserted is retracted."""
        with self._log.writing() as contents:
            correction = corrections.signed(contents, "replace", source, by, reason)
            change = self._checked_dataset(dataset, source, by, graph)
            gone = corrections.no_longer_said(contents, correction.source, change.facts)
            return self._correct(replace(change, retracted=gone), correction)

    def withdraw(
        self,
        shapes: Iterable[Term] = (),
        rules: Iterable[str] = (),
        *,
        source: Term,
        by: By = "person",
        reason: str = "",
    ) -> Corrected:
        """Stop enforcing adopted shapes, and stop applying rules, which go by name. What only those inferred goes.

        Raises:
            Refused: There is no such shape or rule, another shape uses the shape, or what is left would be invalid.
        """
        with self._log.writing() as contents:
            correction = corrections.signed(contents, "withdraw", source, by, reason)
            return self._correct(corrections.withdrawal(contents, list(shapes), list(rules)), correction)

    def undo(self, revision: int | None = None, *, source: Term, by: By = "person", reason: str = "") -> Corrected:
        """Take back what one write added, and put back what it took. By default, the latest that is not undone.

        Raises:
            InputError: There is no such revision.
            Refused: There is nothing to undo, or the result would be invalid.
        """
        with self._log.writing() as contents:
            correction = corrections.signed(contents, "undo", source, by, reason)
            revision = corrections.last_undoable(contents) if revision is None else revision
            done = self._correct(corrections.reversal(contents, revision), correction._replace(undoes=revision))
            if done.revision is None:
                raise Refused([f"Nothing of revision {revision} is left to undo."])
            return done

    def validate(self, facts: Iterable[Fact] = ()) -> list[str]:
        """The problems for which ``add`` would refuse these facts.

        With none, the whole store is checked, and a file that is damaged anywhere raises InputError.
        """
        with self._log.trying() as contents:
            if not (facts := list(facts)):
                self._log.verify()
                return all_problems(contents).refusal(contents).problems
            try:
                self.add(facts)
            except Refused as refusal:
                return refusal.problems
            return []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out, and make the block's writes last together or not at all. Each is still validated."""
        with self._log.writing():
            yield

    @contextmanager
    def dry_run(self) -> Iterator[None]:
        """Inside the block, writes work as usual, even on a read-only store. None of them is kept."""
        with self._log.trying():
            yield

    def write(self, change: Change) -> Committed:
        """Commit facts, shapes, rules, prefixes and notes as one write. Raises as ``add`` does."""
        return _committed(self._write(self._checked(change.facts, change)))

    def restore(self, snapshot: Change) -> Committed:
        """As ``write``, for what another store holds. A clash that such a store can hold already is let in."""
        return _committed(self._write(self._checked(snapshot.facts, snapshot), is_inherited=True))

    def replay(self, writes: Iterable[Change]) -> None:
        """Repeat writes whose terms have been checked, each as one revision. They are not validated."""
        with self._log.writing() as contents:
            for change in writes:
                contents.replay(change)

    def load_state(self, state: Mapping[str, Any]) -> None:
        """Fill an empty store from what ``export_state`` gave. Damaged or invalid state raises InputError."""
        snapshot, history = with_history(state)
        try:
            with self._log.writing() as contents:
                if contents.latest:
                    raise InputError("only an empty store can be filled from exported state.")
                if history is None:
                    self.restore(snapshot)
                    return
                FactChecker(contents.prefixes).facts(snapshot.facts)
                for change in history:
                    check_rules(
                        change.rules, [rule for rule in contents.schema.rules if rule not in change.withdrawn_rules]
                    )
                    contents.replay(self._checked(change.facts, change))
                corrections.check_history(contents, snapshot)
                if len(contents.closure) and (found := beyond_format_one(contents, all_problems(contents))):
                    raise found.refusal(contents)
        except Refused as refusal:
            raise InputError(f"the state is not that of a valid store. {' '.join(refusal.problems)}") from refusal

    @classmethod
    def import_state(cls, state: Mapping[str, Any]) -> Self:
        """A store in memory, from what ``export_state`` gave. Damaged or invalid state raises InputError."""
        store = cls()
        store.load_state(state)
        return store

    def close(self) -> None:
        """Release the journal, such as the store's file."""
        self._log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _checked(self, given: Iterable[Fact], rest: Change | None = None) -> Change:
        checker, change = FactChecker(self.prefixes), rest or Change()
        facts = checker.facts(given)
        return replace(change, facts=facts, typed_strings=sorted({*change.typed_strings, *checker.typed_strings}))

    def _checked_dataset(self, dataset: Dataset, source: Term, by: By, graph: Term | None) -> Change:
        checker, quads = FactChecker(self.prefixes), _labelled(dataset, graph)
        facts = checker.file_facts(quads, source) if by == "file" else None
        facts = facts or checker.facts(Fact(*quad, source, by) for quad in quads)
        typed_strings = sorted({*dataset.typed_strings, *checker.typed_strings})
        return Change(facts, prefixes=dataset.prefixes, typed_strings=typed_strings)

    def _correct(self, change: Change, correction: Correction) -> Corrected:
        with self._log.writing() as contents:
            return corrections.outcome(contents, self._write(replace(change, correction=correction)))

    def _write(self, change: Change, *, is_inherited: bool = False) -> Applied:
        with self._log.writing() as contents:
            check_rules(change.rules, contents.schema.rules)
            return validated(contents, change, is_inherited=is_inherited)


def dataset_facts(dataset: Dataset, source: Term, by: By, graph: Term | None) -> Iterator[Fact]:
    return (Fact(*quad, source, by) for quad in _labelled(dataset, graph))


def _labelled(dataset: Dataset, graph: Term | None) -> Sequence[Quad]:
    """The quads with the store's labels for their blank nodes, and with `graph` in place of the default one."""
    if not (labels := blank_labels(dataset.quads)) and graph is None:
        return dataset.quads
    label = labels.get
    return [(label(s, s), p, label(o, o), label(g, g) if g else graph) for s, p, o, g in dataset.quads]


def _committed(applied: Applied) -> Committed:
    inferred = sum(1 for triple in compress(applied.added, applied.reasons) if triple[1][0] == "<")
    return Committed(len(applied.change.facts), inferred)
