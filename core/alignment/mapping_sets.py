"""Read the mappings of an SSSOM table or of a file in the Alignment format, whatever their relation."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ..errors import InputError
from ..rdf.content import head
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term
from ..text.tables import parse_table, table_text
from .alignment_format import read_cells
from .relations import EXACT, Relation, relation_named
from .sssom import declared_prefixes, is_edited, justification_in

_DIFFERENT = ("differentfrom", "disjointwith")
_BY_PEOPLE = ("", "ManualMappingCuration", "MappingReview")
_HEADER = "subject_id, predicate_id and object_id. Give an SSSOM table, as text"


class MappingStatement(NamedTuple):
    subject: Term
    relation: Relation | None  # None if the predicate is none of the five
    object: Term
    predicate: str  # as it was typed
    negated: bool = False
    confidence: float | None = None
    curated: bool = False
    subject_type: str = ""
    object_type: str = ""
    line: int | None = None


def read_mappings(content: bytes | str, name: str) -> list[MappingStatement]:
    """Raises InputError for a file that is in neither format, and for a confidence that is not from 0 to 1."""
    if head(content).lstrip().startswith("<"):
        return [
            MappingStatement(one, relation_named(sign), other, sign, confidence=confidence_in(measure, name, None))
            for one, sign, other, measure in read_cells(content, name)
        ]
    table = parse_table(table_text(content, name), name, {"subject_id", "predicate_id", "object_id"}.issubset, _HEADER)
    prefixes, found = Prefixes(declared_prefixes(table.preamble)), []
    for line, record in table.records():
        if not record["subject_id"].startswith("#") and record["subject_id"] and record["object_id"]:
            (subject, other), (relation, negated) = ends_of(record, prefixes), stated_by(record)
            confidence = confidence_in(record.get("confidence", ""), name, line)
            types = record.get("subject_type", "").casefold(), record.get("object_type", "").casefold()
            said = subject, relation, other, record["predicate_id"], negated
            found.append(MappingStatement(*said, confidence, is_curated(record), *types, line=line))
    return found


def ends_of(record: Mapping[str, str], prefixes: Prefixes) -> list[Term]:
    ends = (record.get(column, "").strip().strip("<>") for column in ("subject_id", "object_id"))
    return [prefixes.expand(end) or f"<{end}>" for end in ends]


def stated_by(record: Mapping[str, str]) -> tuple[Relation | None, bool]:
    """The relation of an SSSOM row, and whether the row denies it."""
    predicate = record.get("predicate_id", "")
    negated = record.get("predicate_modifier", "").strip().casefold() == "not"
    if re.split(r"[:#/]", predicate.strip("<>"))[-1].casefold() in _DIFFERENT:
        return (None, True) if negated else (EXACT, True)
    return relation_named(predicate), negated


def is_curated(record: Mapping[str, str]) -> bool:
    """Whether a person is behind an SSSOM row: it names no program's method, or they changed what we wrote in it."""
    return justification_in(record) in _BY_PEOPLE or is_edited(record.get("comment", ""), *stated_by(record))


def confidence_in(cell: str, name: str, line: int | None) -> float | None:
    """A spreadsheet may have given the number a decimal comma or a percent sign."""
    if not (number := cell.strip().replace(",", ".")):
        return None
    try:
        value = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        value = -1.0
    if not 0 <= value <= 1:
        raise InputError(f"the confidence {cell!r:.40} is not a number from 0 to 1.", name, line)
    return value
