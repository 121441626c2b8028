"""Read the matches and proposals that people accepted or rejected, from a table or a reply to an interrupt."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..errors import InputError
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, local_name
from ..rdf.traversal import grouped
from ..text.tables import Table, parse_table, table_text
from .entities import EntitySet, Pair
from .mapping_sets import confidence_in, ends_of, is_curated, stated_by
from .questions import RELATIONS, Task
from .relations import BROAD, MATCH_RELATIONS, inverse, relation_named
from .rulings import MATCH, PLACE, Key
from .sssom import declared_prefixes, justification_in, note_in, repeats_decision

_WORDS = {
    **dict.fromkeys(("accept", "accepted", "approve", "approved", "yes", "y", "true", "1", "ok"), True),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "0"), False),
}
UNDECIDED = ("", "?", "-", "skip", "unsure", "pending")
_PROPOSALS = {"": MATCH} | {relation.casefold().replace("_", ""): relation for relation in (PLACE, *RELATIONS)}
_HEADER = "subject_id, object_id and either decision or predicate_id. Give a review.tsv or an SSSOM table, as text"


class Decision(NamedTuple):
    subject: Term
    relation: str
    object: Term
    accepted: bool
    comment: str = ""
    # Of an SSSOM row that a program made: its method and its confidence. Such a row is no person's decision.
    justification: str = ""
    confidence: float = 1.0

    @property
    def is_curated(self) -> bool:
        return not self.justification

    @property
    def task(self) -> Task:
        return "match" if self.relation in MATCH_RELATIONS else "place" if self.relation == PLACE else "edge"

    @property
    def pair(self) -> Pair:
        return self.subject, self.object

    @property
    def key(self) -> Key:
        return self.subject, self.relation, self.object


class Row(NamedTuple):
    """A decision as it was written. An SSSOM set may well cover more than these two ontologies."""

    decision: Decision
    line: int | None
    is_sssom: bool = False
    # An SSSOM row in which an earlier run recorded a decision, and which nobody has edited since.
    is_repeated: bool = False


def read_rows(content: bytes | str, name: str) -> list[Row]:
    table = read_statements(content, name)
    return list(rows_of(table.records(), name, Prefixes(declared_prefixes(table.preamble))))


def read_statements(content: bytes | str, name: str) -> Table:
    """A review table or an SSSOM file, as it was typed."""
    return parse_table(table_text(content, name), name, _is_header, _HEADER)


def _is_header(cells: Collection[str]) -> bool:
    return {"subject_id", "object_id"} <= {*cells} and ("decision" in cells or "predicate_id" in cells)


def rows_of(records: Iterable[tuple[int | None, Mapping[str, str]]], name: str, prefixes: Prefixes) -> Iterator[Row]:
    for line, record in records:
        if record.get("subject_id", "").startswith("#"):
            continue
        word, is_sssom = record.get("decision", "").strip().casefold(), "predicate_id" in record
        if word not in (*_WORDS, *UNDECIDED):
            raise InputError(f"the decision {record['decision']!r:.40} is neither accept nor reject.", name, line)
        accepted, comment, (subject, other) = _WORDS.get(word), record.get("comment", ""), ends_of(record, prefixes)
        if is_sssom:
            relation, negated = stated_by(record)
            if relation is None:
                continue
            decision = Decision(subject, relation, other, not negated and accepted is not False, note_in(comment))
            if accepted is None and not is_curated(record):
                confidence = confidence_in(record.get("confidence", ""), name, line)
                found = {
                    "justification": justification_in(record),
                    "confidence": 1 if confidence is None else confidence,
                }
                decision = decision._replace(**found)
            is_repeated = accepted is None and repeats_decision(comment, relation, negated)
            yield Row(decision, line, is_sssom=True, is_repeated=is_repeated)
        elif accepted is not None:
            if not (stated := relation_of(record)):
                known = ", ".join((*MATCH_RELATIONS, *RELATIONS, PLACE))
                raise InputError(f"the relation {record['relation']!r:.40} is none of {known}.", name, line)
            yield Row(Decision(subject, stated, other, accepted, comment), line)


def relation_of(record: Mapping[str, str]) -> str:
    """The relation of a row in its usual spelling, or nothing if it is unknown."""
    typed = record.get("relation", "")
    return _PROPOSALS.get(re.sub(r"[\s_-]", "", typed).casefold()) or relation_named(typed) or ""


@dataclass(frozen=True)
class Terms:
    """Resolves the IRIs, CURIEs and labels that a person typed to terms of the two ontologies."""

    source: EntitySet
    target: EntitySet
    prefixes: Prefixes

    def decisions(self, rows: Iterable[Row], name: str) -> tuple[list[Decision], list[str]]:
        """The decisions of one file, and notes on it."""
        rows, found, relations, foreign = list(rows), {}, {}, 0
        for written, line, is_sssom, _ in rows:
            decision = self.oriented(written)
            if isinstance(decision, str):
                if not is_sssom:
                    raise InputError(decision, name, line)
                foreign += 1
                continue
            same = found.setdefault((decision.key, decision.is_curated), decision)
            if same.accepted != decision.accepted:
                raise InputError("this pair is both accepted and rejected.", name, line)
            is_link = decision.accepted and decision.relation in MATCH_RELATIONS and not is_sssom
            if is_link and (first := relations.setdefault(decision.pair, decision.relation)) != decision.relation:
                raise InputError(f"this pair is accepted as both {first} and {decision.relation}.", name, line)
        if foreign and not found:
            raise InputError("none of its mappings links these two ontologies. Check its curie_map.", name)
        notes = [] if rows else [f"{name}: no row has a decision."]
        if foreign:
            notes.append(f"{name}: {foreign:,} mappings are not between these ontologies, and were passed over.")
        return _strongest(list(found.values())), notes

    def key(self, subject: Term, relation: str, other: Term) -> Key:
        """A statement as the results spell it, as far as the ontologies know its terms."""
        found = self.oriented(Decision(subject, relation, other, True))
        return (self._known(subject), relation, self._known(other)) if isinstance(found, str) else found.key

    def _known(self, term: Term) -> Term:
        for spelling in (term, self.prefixes.expand(term[1:-1]) or term):
            if spelling in (terms := self._folded.get(spelling.casefold(), [])) or len(terms) == 1:
                return spelling if spelling in terms else terms[0]
        return term

    @cached_property
    def _folded(self) -> dict[str, list[Term]]:
        terms = dict.fromkeys((*self.source.with_individuals, *self.target.with_individuals))
        return grouped((term.casefold(), term) for term in terms)

    def oriented(self, decision: Decision) -> Decision | str:
        """The decision with the source's term first, or what is wrong with it."""
        subject, other = self._known(decision.subject), self._known(decision.object)
        decision = decision._replace(subject=subject, object=other)
        sides = self.source.with_individuals, self.target.with_individuals
        if unknown := [term for term in (subject, other) if not any(term in side for side in sides)]:
            hint = (
                ""
                if self.source.individuals or self.target.individuals
                else " Individuals need `integrate --instances`."
            )
            return f"neither ontology has the term {unknown[0]}.{hint} Mend the row, or clear its decision."
        individuals = [term in self.source.individuals or term in self.target.individuals for term in (subject, other)]
        if any(individuals):
            sides = self.source.individuals, self.target.individuals
            if not (all(individuals) and decision.relation in MATCH_RELATIONS):
                return "an individual can only be matched, and only with another individual."
        if decision.relation in RELATIONS:
            together = any(subject in side and other in side for side in sides)
            if together or decision.relation != "subClassOf":
                return decision if together else f"{decision.relation} links two terms of one ontology."
            decision = decision._replace(relation=BROAD)
        if subject in sides[0] and other in sides[1]:
            return decision
        if other in sides[0] and subject in sides[1]:
            # Only the source's classes are placed. A placement of the target's says what a narrow match says.
            relation = BROAD if decision.relation == PLACE else decision.relation
            return decision._replace(subject=other, relation=inverse(relation), object=subject)
        return f"{decision.relation} links a term of the source to a term of the target."

    def named(self, name: str) -> list[Term]:
        """The classes and concepts with this IRI, CURIE, label or local name."""
        term = self.prefixes.expand(name) or f"<{name.strip('<>')}>"
        if term in self.source.entities or term in self.target.entities:
            return [term]
        entities, folded = (*self.source.entities.values(), *self.target.entities.values()), name.strip().casefold()
        found = [e.iri for e in entities if folded in (e.label.casefold(), local_name(e.iri).casefold())]
        if not found:
            raise InputError(f"neither ontology has a class {name!r:.80}. Give its IRI, CURIE or label.")
        return found


def _strongest(decisions: list[Decision]) -> list[Decision]:
    """Of the relations that one SSSOM set gives a pair, such as exact and close, only the one that says most."""
    order = [*MATCH_RELATIONS]
    links = grouped(((d.pair, d.is_curated), d) for d in decisions if d.accepted and d.relation in order)
    weaker = {d for same in links.values() for d in sorted(same, key=lambda d: order.index(d.relation))[1:]}
    return [decision for decision in decisions if decision not in weaker]
