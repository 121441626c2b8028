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
from .entities import EntitySet
from .questions import RELATIONS
from .rulings import MATCH, PLACE, Key
from .sssom import declared_prefixes

_WORDS = {
    **dict.fromkeys(("accept", "accepted", "approve", "approved", "yes", "y", "true", "1", "ok"), True),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "0"), False),
}
UNDECIDED = ("", "?", "-", "skip", "unsure", "pending")
_RELATIONS = {relation.casefold().replace("_", ""): relation for relation in (MATCH, PLACE, *RELATIONS)}
_RELATIONS |= {"": MATCH, "=": MATCH, "'=": MATCH}
_SAME = ("exactmatch", "equivalentclass", "equivalentproperty", "sameas")
_DIFFERENT = ("differentfrom", "disjointwith")
_HEADER = "subject_id, object_id and either decision or predicate_id. Give a review.tsv or an SSSOM table, as text"


class Decision(NamedTuple):
    subject: Term
    relation: str
    object: Term
    accepted: bool
    comment: str = ""

    @property
    def key(self) -> Key:
        return self.subject, self.relation, self.object


class Row(NamedTuple):
    """A decision as it was written. An SSSOM set may well cover more than these two ontologies."""

    decision: Decision
    line: int | None
    is_sssom: bool = False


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
        accepted, relation = _WORDS.get(word), MATCH
        if is_sssom:
            stated = stated_by(record)
            accepted = stated if accepted is None or not stated else accepted
        elif accepted is not None:
            relation = relation_of(record)
            if not relation:
                known = ", ".join((MATCH, *RELATIONS, PLACE))
                raise InputError(f"the relation {record['relation']!r:.40} is none of {known}.", name, line)
        if accepted is not None:
            subject, other = ends_of(record, prefixes)
            yield Row(Decision(subject, relation, other, accepted, record.get("comment", "")), line, is_sssom)


def stated_by(mapping: Mapping[str, str]) -> bool | None:
    """Whether an SSSOM row says that its terms are the same, or that they are not. None if it says something else."""
    predicate = re.split(r"[:#/]", mapping["predicate_id"].strip("<>"))[-1].casefold()
    negated = mapping.get("predicate_modifier", "").casefold() == "not"
    return not negated if predicate in _SAME else False if predicate in _DIFFERENT and not negated else None


def relation_of(record: Mapping[str, str]) -> str:
    """The relation of a row in its usual spelling, or nothing if it is unknown."""
    return _RELATIONS.get(re.sub(r"[\s_-]", "", record.get("relation", "")).casefold(), "")


def ends_of(record: Mapping[str, str], prefixes: Prefixes) -> list[Term]:
    ends = (record.get(column, "").strip().strip("<>") for column in ("subject_id", "object_id"))
    return [prefixes.expand(end) or f"<{end}>" for end in ends]


@dataclass(frozen=True)
class Terms:
    """Resolves the IRIs, CURIEs and labels that a person typed to terms of the two ontologies."""

    source: EntitySet
    target: EntitySet
    prefixes: Prefixes

    def decisions(self, rows: Iterable[Row], name: str) -> tuple[list[Decision], list[str]]:
        """The decisions of one file, and notes on it."""
        rows, found, foreign = list(rows), {}, 0
        for written, line, is_sssom in rows:
            decision = self._oriented(written)
            if isinstance(decision, str):
                if not is_sssom:
                    raise InputError(decision, name, line)
                foreign += 1
            elif found.setdefault(decision.key, decision).accepted != decision.accepted:
                raise InputError("this pair is both accepted and rejected.", name, line)
        if foreign and not found:
            raise InputError("none of its mappings links these two ontologies. Check its curie_map.", name)
        notes = [] if rows else [f"{name}: no row has a decision."]
        if foreign:
            notes.append(f"{name}: {foreign:,} mappings are not between these ontologies, and were passed over.")
        return list(found.values()), notes

    def key(self, subject: Term, relation: str, other: Term) -> Key:
        """A statement as the results spell it, as far as the ontologies know its terms."""
        found = self._oriented(Decision(subject, relation, other, True))
        return (self._known(subject), relation, self._known(other)) if isinstance(found, str) else found.key

    def _known(self, term: Term) -> Term:
        for spelling in (term, self.prefixes.expand(term[1:-1]) or term):
            if spelling in (terms := self._folded.get(spelling.casefold(), [])) or len(terms) == 1:
                return spelling if spelling in terms else terms[0]
        return term

    @cached_property
    def _folded(self) -> dict[str, list[Term]]:
        terms = dict.fromkeys((*self.source.entities, *self.target.entities))
        return grouped((term.casefold(), term) for term in terms)

    def _oriented(self, decision: Decision) -> Decision | str:
        """The decision with the source's term first, or what is wrong with it."""
        subject, other = self._known(decision.subject), self._known(decision.object)
        decision, sides = decision._replace(subject=subject, object=other), (self.source.entities, self.target.entities)
        if unknown := [term for term in (subject, other) if not any(term in side for side in sides)]:
            return f"neither ontology has the term {unknown[0]}. Mend the row, or clear its decision."
        if decision.relation in RELATIONS:
            together = any(subject in side and other in side for side in sides)
            return decision if together else f"{decision.relation} links two terms of one ontology."
        if subject in sides[0] and other in sides[1]:
            return decision
        if decision.relation == MATCH and other in sides[0] and subject in sides[1]:
            return decision._replace(subject=other, object=subject)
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
