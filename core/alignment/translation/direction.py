"""Which way a mapping set is to be read: as the user says, or away from the terms that the data uses."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from ...errors import InputError
from ...rdf.document import Dataset
from ...rdf.terms import Term, is_address
from ...rdf.vocabulary import is_built_in
from ...text.english import joined
from ..mapping_sets import MappingStatement
from ..relations import inverse

SIDES = ("subject", "object")
_QUADS_SAMPLED = 20_000
# How many times as many terms one side needs for the data to count as written in it.
_CLEAR_MAJORITY = 2
_OBO_NAMESPACE = re.compile(r"<http://purl\.obolibrary\.org/obo/[A-Za-z]+_")


def namespace_of(term: Term) -> str:
    """An IRI up to its local name. Each OBO ontology counts as a namespace.

    >>> namespace_of("<http://purl.obolibrary.org/obo/HP_0000118>"), namespace_of("<https://a.example/ns#Person>")
    ('http://purl.obolibrary.org/obo/HP_', 'https://a.example/ns#')
    """
    if obo := _OBO_NAMESPACE.match(term):
        return obo[0][1:]
    address = term[1:-1].rstrip("#/")
    return address[: max(map(address.rfind, "#/:")) + 1]


def turned(row: MappingStatement) -> MappingStatement:
    """The same mapping, read from its object to its subject."""
    return row._replace(
        subject=row.object,
        relation=row.relation and inverse(row.relation),
        object=row.subject,
        subject_type=row.object_type,
        object_type=row.subject_type,
    )


def one_way(rows: Sequence[MappingStatement]) -> list[MappingStatement]:
    """The rows between two namespaces all read as most of them are written, or in a tie as the first is."""
    ends = [(namespace_of(row.subject), namespace_of(row.object)) for row in rows]
    counts = Counter(ends)
    rank = {pair: (count, -place) for place, (pair, count) in enumerate(counts.items())}
    is_against = {(a, b): rank.get((b, a), (0, 0)) > rank[a, b] for a, b in counts}
    return [turned(row) if is_against[pair] else row for row, pair in zip(rows, ends, strict=True)]


def towards(
    rows: Sequence[MappingStatement], wanted: Sequence[str], prefixes: Mapping[str, str]
) -> list[MappingStatement]:
    """The rows that lead into a side of the table, or into some vocabularies, each with its destination as object."""
    if len(wanted) == 1 and wanted[0].casefold() in SIDES:
        return one_way(rows) if wanted[0].casefold() == "object" else [*map(turned, one_way(rows))]
    both_ways, starts = [*rows, *map(turned, rows)], []
    folded = {prefix.casefold(): namespace for prefix, namespace in prefixes.items()}
    for name in wanted:
        prefix = name.removesuffix(":")
        namespace = prefixes.get(prefix) or folded.get(prefix.casefold()) or name.strip("<>")
        if not (is_address(namespace) and any(row.object.startswith(f"<{namespace}") for row in both_ways)):
            known = sorted(p for p, to in prefixes.items() if p and any(to in row.object for row in both_ways))
            choices = joined([*SIDES, *known[:12], "a namespace"], "or")
            raise InputError(f"no mapping has a term in {name!r:.80}. For --to, give {choices}.")
        starts.append(f"<{namespace}")
    inside = tuple(starts)
    return [
        row
        for row in both_ways
        if row.object.startswith(inside) and (row.subject == row.object or not row.subject.startswith(inside))
    ]


def destination_for(rows: Sequence[MappingStatement], pieces: Iterable[Dataset], name: str) -> str:
    """The side that the data is not written in. Reading stops once a sample of the data shows it."""
    links = [row for row in one_way(rows) if row.subject != row.object]
    sides = [
        {t for t in terms if not is_built_in(t)} for terms in ({r.subject for r in links}, {r.object for r in links})
    ]
    used: list[set[Term | None]] = [set(), set()]
    read = 0
    for piece in pieces:
        terms = set(chain.from_iterable(piece.quads))
        used = [found | (terms & side) for found, side in zip(used, sides, strict=True)]
        read += len(piece.quads)
        fewer, more = sorted(map(len, used))
        if read >= _QUADS_SAMPLED and more > _CLEAR_MAJORITY * (fewer + 1):
            break
    subjects, objects = map(len, used)
    if min(subjects, objects) * _CLEAR_MAJORITY > max(subjects, objects):
        raise InputError(
            f"uses {subjects:,} of the mappings' subjects and {objects:,} of their objects, so the direction is not "
            "clear. Say where to translate with --to object, --to subject or --to PREFIX.",
            name,
        )
    return "subject" if objects > subjects else "object"
