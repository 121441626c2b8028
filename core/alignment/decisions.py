"""What people have accepted and rejected: from an edited table, an SSSOM file or an answer to an interrupt."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, local_name
from ..tables import read_table, table_text
from .ontology import Ontology, grouped
from .questions import RELATIONS
from .rulings import MATCH, PLACE, Key
from .sssom import declared_prefixes

_WORDS = {
    **dict.fromkeys(("accept", "accepted", "approve", "approved", "yes", "y", "true", "1", "ok"), True),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "0"), False),
}
_UNDECIDED = ("", "?", "-", "skip", "unsure", "pending")
_RELATIONS = {relation.casefold().replace("_", ""): relation for relation in (MATCH, PLACE, *RELATIONS)}
_RELATIONS |= {"": MATCH, "=": MATCH, "'=": MATCH}
_SAME = ("exactmatch", "equivalentclass", "equivalentproperty", "sameas")
_DIFFERENT = ("differentfrom", "disjointwith")
_HEADER = "subject_id, object_id and either decision or predicate_id. Give a review.tsv or an SSSOM table, as text"
_ZIP = "PK\x03\x04"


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
    text = table_text(content)
    if text.startswith(_ZIP):
        raise InputError("is a workbook. Save the sheet as text (TSV or CSV).", name)
    prefixes = Prefixes(declared_prefixes(text))
    return list(rows_of(read_table(text, name, _is_header, _HEADER), name, prefixes))


def _is_header(cells: Collection[str]) -> bool:
    return {"subject_id", "object_id"} <= {*cells} and ("decision" in cells or "predicate_id" in cells)


def rows_of(records: Iterable[tuple[int | None, Mapping[str, str]]], name: str, prefixes: Prefixes) -> Iterator[Row]:
    for line, record in records:
        word, is_sssom = record.get("decision", "").strip().casefold(), "predicate_id" in record
        if word not in (*_WORDS, *_UNDECIDED):
            raise InputError(f"the decision {record['decision']!r:.40} is neither accept nor reject.", name, line)
        accepted, relation = _WORDS.get(word), MATCH
        if is_sssom:
            predicate = re.split(r"[:#/]", record["predicate_id"].strip("<>"))[-1].casefold()
            negated = record.get("predicate_modifier", "").casefold() == "not"
            stated = not negated if predicate in _SAME else False if predicate in _DIFFERENT and not negated else None
            accepted = stated if accepted is None or not stated else accepted
        elif accepted is not None:
            relation = _RELATIONS.get(re.sub(r"[\s_-]", "", record.get("relation", "")).casefold(), "")
            if not relation:
                known = ", ".join((MATCH, *RELATIONS, PLACE))
                raise InputError(f"the relation {record['relation']!r:.40} is none of {known}.", name, line)
        if accepted is not None:
            ends = [record.get(column, "").strip().strip("<>") for column in ("subject_id", "object_id")]
            subject, other = (prefixes.expand(end) or f"<{end}>" for end in ends)
            yield Row(Decision(subject, relation, other, accepted, record.get("comment", "")), line, is_sssom)


@dataclass(frozen=True)
class Terms:
    """Finds the term that a person means."""

    source: Ontology
    target: Ontology
    prefixes: Prefixes

    def decisions(self, rows: Iterable[Row], name: str) -> tuple[list[Decision], list[str]]:
        """The decisions of one file, and notes on it."""
        rows, found, foreign = list(rows), {}, 0
        folded = grouped(
            (term.casefold(), term) for term in dict.fromkeys((*self.source.entities, *self.target.entities))
        )

        def known(term: Term) -> Term:
            for spelling in (term, self.prefixes.expand(term[1:-1]) or term):
                if spelling in (terms := folded.get(spelling.casefold(), [])) or len(terms) == 1:
                    return spelling if spelling in terms else terms[0]
            return term

        for written, line, is_sssom in rows:
            decision = self._oriented(written._replace(subject=known(written.subject), object=known(written.object)))
            if isinstance(decision, str):
                if not is_sssom:
                    raise InputError(decision, name, line)
                foreign += 1
            elif found.setdefault(decision.key, decision).accepted != decision.accepted:
                raise InputError("this pair is both accepted and rejected.", name, line)
        if foreign and not found:
            raise InputError("none of its mappings links these two ontologies. Check its curie_map.", name)
        passed = f"{name}: {foreign:,} mappings are not between these ontologies, and were passed over."
        return list(found.values()), [passed] * bool(foreign) + [f"{name}: no row has a decision."] * (not rows)

    def _oriented(self, decision: Decision) -> Decision | str:
        """The decision with the source's term first, or what is wrong with it."""
        subject, other, sides = decision.subject, decision.object, (self.source.entities, self.target.entities)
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
