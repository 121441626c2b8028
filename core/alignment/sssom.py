"""Matches as an SSSOM table: https://mapping-commons.github.io/sssom/."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import count

from ..rdf.terms import Term, text
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS
from ..tables import write_table
from .ontology import Kind, Ontology
from .rulings import Ruling

_COLUMNS = "subject_id subject_label predicate_id object_id object_label mapping_justification subject_type object_type"
_BUILT_IN = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "skos": SKOS}
_BUILT_IN |= {"semapv": "https://w3id.org/semapv/vocab/", "sssom": "https://w3id.org/sssom/"}
_TYPES: dict[Kind, str] = {
    "class": "owl class",
    "object property": "owl object property",
    "data property": "owl data property",
    "property": "rdf property",
    "concept": "skos concept",
}
_NO_LICENCE = "https://w3id.org/sssom/license/unspecified"
_PREFIX = re.compile(r"""^["']?#\s+["']?([\w.-]+)["']?\s*:\s+["']*([a-z][\w+.-]*:[^\s"']*?)[\s"',;]*$""", re.M | re.I)
_OBO = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]+)_(?=\w+$)")


def write_sssom(matches: Sequence[Ruling], source: Ontology, target: Ontology, prefixes: dict[str, str]) -> str:
    curies, rows = _Curies(prefixes), []
    for match in matches:
        one, other = source.entities[match.subject], target.entities[match.object]
        rows.append(
            (
                *(curies.of(one.iri, "source"), one.label, "skos:exactMatch", curies.of(other.iri, "target")),
                *(other.label, f"semapv:{_justification(match)}", _TYPES[one.kind], _TYPES[other.kind]),
                f"{match.confidence:g}",
                f"{match.tier}: {'; '.join(match.evidence)}",
            )
        )
    table = write_table([*_COLUMNS.split(), "confidence", "comment"], rows)
    metadata = [
        "curie_map:",
        *(
            f"  {json.dumps(prefix)}: {json.dumps(namespace, ensure_ascii=False)}"
            for prefix, namespace in sorted(curies.used.items())
        ),
        f"mapping_set_id: urn:owlsmith:mappings:{sha256(table.encode()).hexdigest()[:16]}",
        f"license: {_NO_LICENCE}",
        "mapping_tool: owlsmith",
    ]
    return "".join(f"#{line}\n" for line in metadata) + table


def _justification(match: Ruling) -> str:
    if match.tier == "person":
        return "ManualMappingCuration"
    return "LexicalMatching" if match.exact else "CompositeMatching"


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


def declared_prefixes(table: str) -> dict[str, str]:
    """The curie_map, also after a spreadsheet has quoted and padded its lines."""
    lines = (line for line in table.splitlines() if line.lstrip('"').startswith("#"))
    plain = (next(csv.reader([line], delimiter="\t"))[0] if line.startswith('"') else line for line in lines)
    return dict(_PREFIX.findall("\n".join(plain)))
