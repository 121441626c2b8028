"""Read the alignment that a run is scored against, and score it."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from ...adapters.loader import Source, read_source
from ...core.alignment.alignment_format import Reference, read_cells, score
from ...core.alignment.alignment_graph import cells_in
from ...core.alignment.decisions import Terms, read_rows
from ...core.alignment.relations import EXACT, inverse, relation_named
from ...core.alignment.rulings import Key, Ruling
from ...core.errors import InputError
from ...core.rdf.content import extension, head
from ...core.rdf.parse import parse
from ...state.requests import File
from ...state.settings import Settings
from .resources import counterpart_pairs

_UNDECIDED = "?"


def read_reference(file: File, terms: Terms, settings: Settings) -> list[Any]:
    """Its equivalences, its undecided pairs and its other links, each with the source's term first."""
    name, content = read_source(cast(Source, file), settings)
    cells: Iterable[Key]
    if extension(name) in (".ttl", ".trig", ".nt"):
        cells = cells_in(parse(content, name).graph)
    elif head(content).lstrip().startswith("<"):
        cells = (cell[:3] for cell in read_cells(content, name))
    else:
        cells = (decision.key for decision in terms.decisions(read_rows(content, name), name)[0] if decision.accepted)
    links = [
        (a, relation, b) for a, sign, b in cells if (relation := sign if sign == _UNDECIDED else relation_named(sign))
    ]
    source, target = terms.source.with_individuals, terms.target.with_individuals
    forward = sum(one in source and other in target for one, relation, other in links if relation != _UNDECIDED)
    backward = sum(other in source and one in target for one, relation, other in links if relation != _UNDECIDED)
    if not (forward or backward):
        raise InputError("has no match between these two ontologies.", name)
    if backward > forward:
        links = [(b, relation if relation == _UNDECIDED else inverse(relation), a) for a, relation, b in links]
    pairs = ([(a, b) for a, relation, b in links if relation == wanted] for wanted in (EXACT, _UNDECIDED))
    return [*pairs, [link for link in links if link[1] not in (EXACT, _UNDECIDED)]]


def scored(matches: Sequence[Ruling], stored: Sequence[Any]) -> dict[str, Any]:
    """Precision, recall and F1 are of the equivalences. A run of an earlier version stored no other links."""
    pairs, undecided, *others = ([tuple(link) for link in links] for links in stored)
    found: dict[str, Any] = score(counterpart_pairs(matches), Reference(pairs, undecided))
    if wanted := {link for links in others for link in links}:
        found["other_relations"] = {"found": len(wanted & {match.key for match in matches}), "reference": len(wanted)}
    return found
