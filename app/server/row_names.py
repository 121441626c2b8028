"""The names under which the dashboard shows the relations and the terms of integrate's rows."""

from collections.abc import Mapping
from typing import Any

from ...core.alignment.relations import EXACT, MATCH_RELATIONS
from ...core.alignment.rulings import PLACE
from ...core.rdf.prefixes import Prefixes
from ...core.rdf.terms import iri

# By task: each relation's name in the files, in the table, and in a sentence.
RELATIONS: dict[str, dict[str, tuple[str, str]]] = {
    "match": {
        name: ("exact" if name == EXACT else name.removesuffix("Match"), spellings.words)
        for name, spellings in MATCH_RELATIONS.items()
    },
    "edge": {"subClassOf": ("is a", "is a subclass of"), "part_of": ("part of", "is a part of")},
    "place": {PLACE: ("under", "is placed under")},
}
WORDS = {name: words for names in RELATIONS.values() for name, (_, words) in names.items()}


def curies_of(row: Mapping[str, Any], prefixes: Prefixes) -> dict[str, str]:
    """The short ids of a row's two terms. One that no prefix fits keeps its IRI."""
    ids = {f"{end}_curie": row.get(f"{end}_id", "") for end in ("subject", "object")}
    return {name: id and prefixes.shorten(iri(id)).strip("<>") for name, id in ids.items()}
