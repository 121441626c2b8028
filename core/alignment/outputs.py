"""Write the results of integrate: the alignment, SSSOM, the merged ontology and the review tables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

from ..rdf.document import Document, Loaded
from ..rdf.invented_prefixes import with_prefixes_for
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple, is_iri, text
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS
from ..rdf.write import serialise
from ..text.tables import write_table
from .alignment_format import write_alignment
from .decisions import Terms
from .entities import Entity, EntitySet, read_ontology
from .instances.individuals import Individuals
from .instances.matching import InstanceMatch, match_individuals
from .knock_on import KNOCK_ON, KnockOn
from .relations import axiom_of, unconfirmed_link
from .rulings import Key, Ruling
from .sssom import write_sssom

REVIEW, SSSOM, REPORT = "review.tsv", "mappings.sssom.tsv", "report.json"
TABLES = (REVIEW, "edges.tsv", "placements.tsv")
FILES = ("alignment.rdf", SSSOM, "merged.ttl", "bridge.ttl", *TABLES, REPORT)

_PROPOSAL = "subject_id subject_label relation object_id object_label confidence tier evidence decision comment"
_REVIEW = (
    "subject_label relation object_label decision now reason confidence tier evidence subject_id object_id comment"
)


@dataclass(frozen=True)
class Sides:
    """The two ontologies, as they were loaded and as they are matched."""

    loaded: tuple[Loaded, Loaded]
    instances: bool = False  # whether the individuals are matched too

    @property
    def documents(self) -> list[Document]:
        return [document for side in self.loaded for document in side.documents]

    @cached_property
    def source(self) -> EntitySet:
        return replace(read_ontology(self.loaded[0]), name="the source", individuals=self._entities(0))

    @cached_property
    def target(self) -> EntitySet:
        return replace(read_ontology(self.loaded[1]), name="the target", individuals=self._entities(1))

    @cached_property
    def _individuals(self) -> list[Individuals]:
        return [*map(Individuals, self.loaded)]

    def _entities(self, end: int) -> dict[Term, Entity]:
        side = self._individuals[end] if self.instances else None
        return {term: Entity(term, "individual", side.label(term)) for term in side.iris} if side else {}

    @cached_property
    def individual_matches(self) -> Callable[[tuple[Key, ...]], list[InstanceMatch]]:
        """Those that follow from some matches of classes and properties. A review asks for the same again and again."""
        return lru_cache(2)(partial(match_individuals, self._individuals))

    @cached_property
    def prefixes(self) -> dict[str, str]:
        """Where the files bind one prefix differently, the first keeps it and the other namespace gets a new one."""
        declared: dict[str, str] = {}
        for document in self.documents:
            declared |= {name: to for name, to in document.prefixes.items() if name and name not in declared}
        terms = (*self.source.with_individuals, *self.target.with_individuals)
        return with_prefixes_for(terms, declared, self.loaded[0].roots[0].graph)

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.source, self.target, Prefixes(self.prefixes))

    def row(self, ruling: Ruling) -> dict[str, Any]:
        ontology = self.source if ruling.side == "source" else self.target
        there = ontology if ruling.task == "edge" else self.target
        now = "left out" if not ruling.holds else "matched" if ruling.task == "match" else "proposed"
        return {
            "subject_id": text(ruling.subject),
            "subject_label": ontology.label(ruling.subject),
            "relation": ruling.relation,
            "object_id": ruling.object and text(ruling.object),
            "object_label": ruling.object and there.label(ruling.object),
            "now": now,
            "confidence": ruling.confidence,
            "tier": ruling.tier,
            "evidence": list(ruling.evidence),
            "reason": ruling.doubt,
            "decision": ("accept" if ruling.holds else "reject") if ruling.tier == "person" else "",
            "comment": ruling.comment,
        }

    def knock_on_row(self, change: KnockOn) -> dict[str, Any]:
        def outcome(ruling: Ruling | None) -> str:
            return self.row(ruling)["object_label" if ruling.task == "place" else "now"] if ruling else "left out"

        sides = {"before": outcome(change.before), "after": outcome(change.after)}
        return self.row(change.ruling) | {"task": change.ruling.task, **sides, "why": change.why}

    def link(self, match: Ruling) -> Triple:
        """A match as it stands in the merge: its axiom if it is sure, and else a weaker link."""
        kinds = self.source.with_individuals[match.subject].kind, self.target.with_individuals[match.object].kind
        return axiom_of(*match.key, kinds) if match.is_sure else unconfirmed_link(*match.key)

    def files(self, rulings: Sequence[Ruling]) -> dict[str, str]:
        """The text of each output file but the report. The review table repeats all decisions, to be given back."""
        matches = of_task(rulings, "match")
        denied = (r for r in rulings if r.task == "match" and not r.holds and r.tier in ("person", "file"))
        mappings = [*matches, *sorted((r for r in denied if not r.doubt), key=lambda ruling: ruling.key)]
        decided = sorted(
            (r for r in rulings if r.tier == "person" and not r.doubt), key=lambda r: (r.task != "match", r.key)
        )
        links = sorted(self.link(match) for match in matches if match.subject != match.object)
        bridge = serialise(links, "turtle", self._turtle_prefixes)
        return {
            "alignment.rdf": write_alignment(matches, [_ontology_iri(side) for side in self.loaded]),
            SSSOM: write_sssom(mappings, self.source, self.target, self.prefixes),
            "merged.ttl": f"{self.turtle}\n# The matches\n\n{bridge}" if links else self.turtle,
            "bridge.ttl": bridge,
            REVIEW: self._table(_REVIEW, [*queue(rulings), *decided]),
            "edges.tsv": self._table(_PROPOSAL, of_task(rulings, "edge")),
            "placements.tsv": self._table(_PROPOSAL, [*of_task(rulings, "place"), *unplaced(rulings)]),
        }

    def _table(self, columns: str, rulings: Iterable[Ruling]) -> str:
        rows = (
            row | {"evidence": "; ".join(row["evidence"]), "confidence": f"{row['confidence']:.2f}"}
            for row in map(self.row, rulings)
        )
        return write_table(columns.split(), ([row[column] for column in columns.split()] for row in rows))

    @cached_property
    def turtle(self) -> str:
        """Both ontologies, with their imports."""
        documents = self.documents
        # An import that is in the file would be fetched again by whoever opens it, perhaps in another version.
        missing = {f"<{lost.iri}>" for side in self.loaded for lost in side.missing}
        imports, stated = OWL.imports, (triple for document in documents for triple in document.graph)
        triples = [triple for triple in stated if triple[1] != imports or triple[2] in missing]
        typed = frozenset().union(*(document.typed_strings for document in documents))
        return serialise(triples, "turtle", self._turtle_prefixes, typed)

    @property
    def _turtle_prefixes(self) -> dict[str, str]:
        return {"owl": str(OWL), "rdfs": str(RDFS), "skos": str(SKOS)} | self.prefixes


def of_task(rulings: Iterable[Ruling], task: str) -> list[Ruling]:
    """The rulings of a task that hold, the surest first."""
    return sorted((r for r in rulings if r.task == task and r.holds), key=lambda r: (-r.confidence, r.key))


def unplaced(rulings: Sequence[Ruling]) -> list[Ruling]:
    return [r for r in rulings if r.task == "place" and not r.object]


def queue(rulings: Iterable[Ruling]) -> list[Ruling]:
    """What a person should look at: matches first, knock-on changes at the top, and rivals side by side."""
    return sorted(
        (r for r in rulings if r.doubt),
        key=lambda r: (r.task != "match", r.task, r.doubt != KNOCK_ON, not r.doubt.startswith("a tie"), r.key),
    )


def _ontology_iri(loaded: Loaded) -> str:
    graph = loaded.roots[0].graph
    imported = {o for _, o in graph.pairs(OWL.imports)}
    named = (term for cls in (OWL.Ontology, SKOS.ConceptScheme) for term in graph.subjects(RDF.type, cls))
    return next((text(term) for term in named if is_iri(term) and term not in imported), "")
