"""Write matches as an SSSOM table, and read its metadata: https://mapping-commons.github.io/sssom/."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import count
from typing import get_args

from ..ontology.declarations import Kind
from ..rdf.terms import Term, local_name, text
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS
from ..text.tables import write_table
from .entities import EntitySet
from .relations import EXACT, MATCH_RELATIONS, VERY_LIKELY
from .rulings import Ruling, Tier

COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "object_id", "object_label", "mapping_justification"),
    *("subject_type", "object_type", "confidence", "comment", "predicate_modifier"),
)
_BUILT_IN = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "skos": SKOS}
_BUILT_IN |= {"semapv": "https://w3id.org/semapv/vocab/", "sssom": "https://w3id.org/sssom/"}
_TYPES: dict[Kind, str] = {
    "class": "owl class",
    "object property": "owl object property",
    "data property": "owl data property",
    "property": "rdf property",
    "concept": "skos concept",
    "individual": "owl named individual",
}
_UNNAMED = "urn:owlsmith:mappings:"
_SET_ID = re.compile(f"(?<=mapping_set_id: ){_UNNAMED}[0-9a-f]*$")
METADATA = [
    "#curie_map:",
    f"#mapping_set_id: {_UNNAMED}",
    "#license: https://w3id.org/sssom/license/unspecified",
    "#mapping_tool: owlsmith",
]
_CURIE_MAP = re.compile(r"""#(\s*)["']?curie_map["']?\s*:\s*$""", re.I)
_KEY = re.compile(r"#(\s*)\w+:")
_PREFIX = re.compile(r"""#\s+["']?([\w.-]+)["']?\s*:\s+["']*([a-z][\w+.-]*:[^\s"']*?)[\s"',;]*(?:\s#.*)?$""", re.I)
# A comment has the tier, any relation but equivalence and the evidence, and then a person's words.
OUR_COMMENT = re.compile(
    rf"(?P<tier>{'|'.join(get_args(Tier))})(?: \((?P<relation>\w+)\))?: "
    r"(?:(?P<verdict>accepted|rejected) by a person(?:; |$))?"
)
NOTE = " | note: "
_METHODS = (
    "MappingReview ManualMappingCuration LogicalReasoning LexicalMatching CompositeMatching UnspecifiedMatching "
    "SemanticSimilarityThresholdMatching LexicalSimilarityThresholdMatching MappingChaining MappingInversion "
    "StructuralMatching InstanceBasedMatching BackgroundKnowledgeBasedMatching"
)
_JUSTIFICATIONS = {"": ""} | {method.casefold(): method for method in _METHODS.split()}
_OBO = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]+)_(?=\w+$)")


def write_sssom(matches: Sequence[Ruling], source: EntitySet, target: EntitySet, prefixes: dict[str, str]) -> str:
    """A match that does not hold is written with the modifier Not, and the confidence is then that of the denial."""
    curies, rows = _Curies(prefixes), []
    for match in matches:
        one, other = source.with_individuals[match.subject], target.with_individuals[match.object]
        predicate = f"skos:{local_name(MATCH_RELATIONS[match.relation].predicate)}"
        if one.kind == "individual" and match.relation == EXACT and (match.is_sure or not match.holds):
            predicate = "owl:sameAs"
        rows.append(
            (
                *(curies.of(one.iri, "source"), one.label, predicate, curies.of(other.iri, "target")),
                *(other.label, f"semapv:{_justification(match)}", _TYPES[one.kind], _TYPES[other.kind]),
                f"{_confidence(match):g}",
                *(_comment(match), "" if match.holds else "Not"),
            )
        )
    table = write_table(COLUMNS, rows)
    return with_metadata(table, curies.used, METADATA)


def with_metadata(table: str, prefixes: Mapping[str, str], metadata: Sequence[str]) -> str:
    """The whole file. The prefixes go under `curie_map`, and a set that we named is named after the table's content."""
    typed = _entries(metadata)
    kept = {line: prefix for line, (prefix, namespace) in typed.items() if prefixes.get(prefix, namespace) == namespace}
    lines = []
    for line in (line for line in metadata if line in kept or line not in typed):
        lines.append(_SET_ID.sub(_set_id(table), line))
        if opening := _CURIE_MAP.match(line):
            indent = next((re.split(r"[^#\s]", entry)[0] for entry in kept), f"#{opening[1]}  ")
            lines += (indent + _entry(*entry) for entry in sorted(prefixes.items()) if entry[0] not in kept.values())
    return "".join(f"{line}\n" for line in lines) + table


def _entry(prefix: str, namespace: str) -> str:
    return f"{json.dumps(prefix)}: {json.dumps(namespace, ensure_ascii=False)}"


def _set_id(table: str) -> str:
    return f"{_UNNAMED}{sha256(table.encode()).hexdigest()[:16]}"


def is_as_written(text: str) -> bool:
    """Whether the rows of a file are those that its set was named after."""
    rows = re.sub(r"\A(?:#.*\n)*", "", text)
    return f"{_set_id(rows)}\n" in text


def is_ours(preamble: Iterable[str]) -> bool:
    return any(_UNNAMED in line or re.search(r"mapping_tool:\s*owlsmith", line) for line in preamble)


def metadata_lines(preamble: Sequence[str]) -> list[str]:
    """The lines above a table's header, in the form of METADATA: without the prefixes and the name that we gave."""
    entries = {line for line, entry in _entries(preamble).items() if line.endswith(_entry(*entry))}
    lines = [_SET_ID.sub(_UNNAMED, f"#{line.removeprefix('#')}") for line in preamble if line not in entries]
    return lines if any(map(_CURIE_MAP.match, lines)) else [*lines, *METADATA[: 1 if lines else None]]


def _justification(match: Ruling) -> str:
    if match.tier == "person":
        return "ManualMappingCuration"
    return match.justification or ("LexicalMatching" if match.exact else "CompositeMatching")


def justification_in(record: Mapping[str, str]) -> str:
    """A row's method as SSSOM spells it, or nothing if it names none."""
    method = re.split(r"[:#/]", record.get("mapping_justification", "").strip("<> "))[-1]
    return _JUSTIFICATIONS.get(method.casefold(), "UnspecifiedMatching")


def _confidence(match: Ruling) -> float:
    """A match that is in doubt must not look very likely to a program that goes by the table alone."""
    if not match.holds:
        return 1 - match.confidence
    return match.confidence if match.is_sure else min(match.confidence, round(VERY_LIKELY - 0.01, 2))


def _comment(match: Ruling) -> str:
    relation = "" if match.relation == EXACT else f" ({match.relation})"
    return f"{match.tier}{relation}: {'; '.join(match.evidence)}{match.comment and NOTE + match.comment}"


def is_edited(comment: str, relation: str | None, negated: bool) -> bool:
    """Whether a row that we wrote as a match now says something else than its comment does."""
    ours = OUR_COMMENT.match(comment)
    return bool(ours) and (negated or relation != (ours["relation"] or EXACT))


def repeats_decision(comment: str, relation: str | None, negated: bool) -> bool:
    """Whether a row still says what we wrote in it of a person's decision."""
    ours = OUR_COMMENT.match(comment)
    if not ours or ours["tier"] != "person":
        return False
    return (relation, negated) == (ours["relation"] or EXACT, ours["verdict"] == "rejected")


def note_in(comment: str) -> str:
    """A comment without the part that we wrote."""
    return comment.partition(NOTE)[2] if OUR_COMMENT.match(comment) else comment


class _Curies:
    """SSSOM has no room for a bare IRI, so every namespace gets a prefix."""

    def __init__(self, declared: dict[str, str]) -> None:
        self.used = {prefix: str(namespace) for prefix, namespace in _BUILT_IN.items()}
        self._wanted = {to: name for name, to in declared.items() if re.fullmatch(r"[A-Za-z][\w-]*", name, re.A)}
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self._given = {namespace: prefix for prefix, namespace in self.used.items()}

    def of(self, term: Term, side: str) -> str:
        address = text(term)
        obo = _OBO.match(address)
        namespace = obo[0] if obo else re.sub(r"[^#/:]*[#/:]*$", "", address) or address[:-1]
        stem = obo[1] if obo else self._wanted.get(namespace, side)
        if not address[len(namespace) :].isascii():
            # sssom-py drops a row whose CURIE is not ASCII, and percent-encoding would name another term.
            namespace = address
        if namespace not in self._given:
            names = (f"{stem}{n if n > 1 else ''}" for n in self._numbers[stem])
            self._given[namespace] = prefix = next(name for name in names if name not in self.used)
            self.used[prefix] = namespace
        return f"{self._given[namespace]}:{address[len(namespace) :]}"


def declared_prefixes(preamble: Sequence[str]) -> dict[str, str]:
    """The curie_map in the lines above a table's header."""
    return dict(_entries(preamble).values())


def _entries(preamble: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The lines that are indented under curie_map, each with its prefix and namespace."""
    entries, margin = {}, None
    for line in preamble:
        if opening := _CURIE_MAP.match(line):
            margin = len(opening[1])
        elif margin is not None and (key := _KEY.match(line)) and len(key[1]) <= margin:
            margin = None
        elif margin is not None and (entry := _PREFIX.match(line)):
            entries[line] = entry[1], entry[2]
    return entries
