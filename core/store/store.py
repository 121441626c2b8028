"""The store: facts that are validated, attributed and never deleted, and all that follows from them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, Self

from ..errors import InputError
from ..rdf.document import Dataset
from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.term_syntax import canonical
from ..rdf.terms import Term, Triple
from ..shapes.data_view import View
from .adoption import Adoption, check_adoption, enforceable
from .change_format import from_state, to_state
from .claims import check_claim
from .contents import Change, Contents
from .facts import By, Committed, Fact, FactChecker, Refused, blank_labels, inferred_fact
from .notes import Notes
from .proofs import Claim, Proof
from .rules import Rule, check_rules
from .write_log import Journal, Log, NoJournal
from .write_validation import problems


class Changes(NamedTuple):
    """What a store gained after some revision. It never loses anything."""

    revision: int  # the one to ask with next time
    triples: list[Triple]  # new in the closure, asserted or inferred
    facts: list[Fact]  # newly asserted, with their graphs


class Store:
    """A knowledge graph of validated, attributed facts, with all that rules infer from them. Nothing is deleted.

    Each write is checked against the shapes and the functional properties, and commits whole or not at all. Terms are
    N-Triples text. Threads may share a store. It can be used in a ``with`` block, which closes it.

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
        self._log = Log(journal or NoJournal())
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
            Refused: A fact is malformed, or the closure would violate a shape or a functional property.
        """
        return self._write(self._checked(facts))

    def add_dataset(self, dataset: Dataset, source: Term, by: By = "file", graph: Term | None = None) -> Committed:
        """Commit a parsed file and keep its prefixes. Returns and raises as ``add`` does.

        Args:
            dataset: What ``parse_quads`` gave. Only files of the same content share blank nodes.
            source: The IRI of where the file comes from.
            by: Who asserts it. Only a file may hold ill-typed literals.
            graph: The named graph for the triples of the file's default graph.
        """
        rest = Change(prefixes=dataset.prefixes, typed_strings=list(dataset.typed_strings))
        return self._write(self._checked(dataset_facts(dataset, source, by, graph), rest))

    def add_rules(self, rules: Iterable[Rule]) -> Committed:
        """Apply rules to all that is stored, and to every later write.

        Returns:
            How many triples they inferred, in ``inferred``.

        Raises:
            InputError: A rule cannot be run, or has the name of a different one.
            Refused: What the rules infer is invalid, or has no end.
        """
        return self._write(Change(rules=list(rules)))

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
                self._log.apply(Change(shapes=triples, prefixes=prefixes or {}))
            return adoption

    def validate(self, facts: Iterable[Fact] = ()) -> list[str]:
        """The problems for which ``add`` would refuse these facts. With none, the whole store is checked."""
        facts = list(facts)
        with self._log.reading() as contents:
            mark = contents.mark()
            try:
                contents.apply(self._checked(facts))
                return Refused(problems(contents, contents.reasoner.since(mark[0].triples) if facts else None)).problems
            except Refused as refusal:
                return refusal.problems
            finally:
                contents.rewind(mark)

    def match(
        self, s: Term | None = None, p: Term | None = None, o: Term | None = None, graph: Term | None = None
    ) -> Iterator[Fact]:
        """Each quad of the closure that has these terms, once, with its first source. None matches any term.

        What is only inferred is in no named graph. Raises InputError for an argument that is not an N-Triples term.
        """
        s, p, o, graph = map(_sought, (s, p, o, graph))
        with self._log.reading() as contents:
            everything = graph is not None and s is None and p is None and o is None
            triples = (
                contents.asserted.in_graph(graph) if graph and everything else View(contents.closure).match(s, p, o)
            )
            found = (fact for triple in triples for fact in _facts_of(contents, triple))
            return iter([fact for fact in found if graph in (None, fact.graph)])

    def facts(self) -> Iterator[Fact]:
        """What was asserted, in order: a quad once for each of its sources."""
        with self._log.reading() as contents:
            return contents.asserted.between(0, len(contents.asserted))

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

    def changes_since(self, revision: int) -> Changes:
        """The triples and facts gained after a revision, at a cost that follows their number.

        Revision 0 is the empty store. One that the store has not reached raises InputError.
        """
        with self._log.reading() as contents:
            if not 0 <= revision <= self._log.revision:
                raise InputError(f"the store has no revision {revision}. Its latest is {self._log.revision}.")
            then, now = self._log.sizes[revision], self._log.sizes[self._log.revision]
            facts = list(contents.asserted.between(then.facts, now.facts))
            return Changes(self._log.revision, contents.reasoner.since(then.triples, now.triples), facts)

    @contextmanager
    def reading(self) -> Iterator[Graph]:
        """The closure, which no other thread or process changes until the block ends."""
        with self._log.reading() as contents:
            yield contents.closure

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out, and make the block's writes last together or not at all. Each is still validated."""
        with self._log.writing():
            yield

    @property
    def closure(self) -> Graph:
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
            return list(contents.asserted.graphs())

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
        """All that the store holds, for ``restore``."""
        with self._log.reading() as contents:
            return contents.whole()

    def restore(self, snapshot: Change) -> Committed:
        """Add all of a snapshot as one write, validated like any other."""
        return self._write(self._checked(snapshot.facts, snapshot))

    def export_state(self) -> dict[str, Any]:
        """All that the store holds, with its sources, as versioned JSON data."""
        return to_state(self.snapshot())

    @classmethod
    def import_state(cls, state: Mapping[str, Any]) -> Self:
        """A store in memory, from what ``export_state`` gave. Damaged or invalid state raises InputError."""
        store = cls()
        try:
            store.restore(from_state(state))
        except Refused as refusal:
            raise InputError(f"the state is not that of a valid store. {refusal}") from refusal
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

    def _write(self, change: Change) -> Committed:
        with self._log.writing() as contents:
            check_rules(change.rules, contents.schema.rules)
            start = len(contents.reasoner.order)
            new = self._log.apply(change)
            added = contents.reasoner.since(start)
            if found := problems(contents, None if new.shapes and len(contents.closure) else added):
                raise Refused(found)
            return Committed(len(new.facts), sum(not contents.asserted.sources(triple) for triple in added))


def dataset_facts(dataset: Dataset, source: Term, by: By, graph: Term | None) -> Iterator[Fact]:
    label = blank_labels(dataset.quads).get
    return (Fact(label(s, s), p, label(o, o), label(g, g) if g else graph, source, by) for s, p, o, g in dataset.quads)


def _sought(term: Term | None) -> Term | None:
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
