"""Blocking: the few individuals of the target that each one of the source is compared with."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from ...rdf.terms import Term
from ...rdf.traversal import grouped
from ...rdf.vocabulary import OWL
from ..entities import Pair
from .classes import ClassFit
from .fields import Field
from .individuals import SAME, Individuals

# An individual is looked up by its rarest tokens, and only by those that few of the target's have. So the work for
# each one is bounded, and the whole grows in proportion to the data.
_TOKENS, _LARGEST_BLOCK, _CANDIDATES = 16, 100, 6
_MOST_WITH_ONE_KEY = 3  # a value that more have is a placeholder


def candidates(fields: Sequence[Field], may_match: Callable[[Term, Term], bool]) -> Iterator[Pair]:
    source, target = (_tokens(fields, end) for end in (0, 1))
    blocks = grouped((token, term) for term, tokens in target.items() for token in tokens)
    for term, tokens in sorted(source.items()):
        usable = [token for token in tokens if 0 < len(blocks.get(token, ())) <= _LARGEST_BLOCK]
        scores: dict[Term, float] = {}
        for token in heapq.nsmallest(_TOKENS, usable, key=lambda token: len(blocks[token]) / tokens[token] ** 2):
            weight = tokens[token] * math.log(1 + len(target) / len(blocks[token]))
            for other in blocks[token]:
                scores[other] = scores.get(other, 0.0) + weight
        found = 0
        for other in sorted(scores, key=scores.__getitem__, reverse=True):
            if may_match(term, other):
                yield term, other
                if (found := found + 1) == _CANDIDATES:
                    break


def _tokens(fields: Sequence[Field], end: int) -> dict[Term, dict[tuple[int, str], int]]:
    """The words and the whole values of each individual, each with the number of its field and a weight."""
    found: dict[Term, dict[tuple[int, str], int]] = {}
    for number, field in enumerate(fields):
        weight = 1 if field.kind in ("other", "fixed") else 3
        for term, values in field.values[end].items():
            own = found.setdefault(term, {})
            own.update(((number, token), weight) for value in values for token in (value.key, *value.tokens))
    return found


def by_keys(sides: Sequence[Individuals], fields: Sequence[Field], classes: ClassFit) -> dict[Pair, str]:
    """The pairs that the data states to be the same, or that share a key, each with the evidence in words."""
    field_of, found = {p: field for field in fields for p in field.properties}, {}
    keys: list[tuple[Term | None, list[Field], str]] = []
    for field in (field for field in fields if field.kind == "key"):
        is_inverse_functional = field.is_declared(OWL.InverseFunctionalProperty)
        said = "both are the same as" if SAME in field.properties else f"the same {field.label}"
        keys.append(
            (None, [field], f"{said} {{}}" + (", which is inverse functional" if is_inverse_functional else ""))
        )
    for side in sides:
        for cls, head in sorted(side.graph.pairs(OWL.hasKey)):
            if (parts := side.graph.items(head)) and all(p in field_of or side.is_naming(p) for p in parts):
                used = [*{field_of.get(p, fields[0]): None for p in parts}]
                keys.append((cls, used, f"the same key ({', '.join(field.label for field in used)}) {{}}"))
    for cls, used, said in keys:
        own, theirs = (_holders(side, end, cls, used, classes) for end, side in enumerate(sides))
        for key, holders in own.items():
            if max(len(holders), len(theirs.get(key, ()))) <= _MOST_WITH_ONE_KEY:
                for (one, shown), (other, _) in product(holders, theirs.get(key, ())):
                    found.setdefault((one, other), said.replace("{}", shown))
    for side in sides:
        for a, b in side.graph.pairs(OWL.sameAs):
            stated = (pair for pair in ((a, b), (b, a)) if pair[0] in sides[0].by_iri and pair[1] in sides[1].by_iri)
            found.update(dict.fromkeys(stated, "the data states owl:sameAs"))
    return found


def _holders(
    side: Individuals, end: int, cls: Term | None, fields: Sequence[Field], classes: ClassFit
) -> dict[tuple[str, ...], list[tuple[Term, str]]]:
    """The members of the class that have each combination of values, with those values in words."""
    members = (t for t in fields[0].values[end] if cls is None or cls in classes.above(side.by_iri[t].classes))
    return grouped(
        entry
        for term in members
        for entry in {
            tuple(value.key for value in values): (term, ", ".join(f"'{value.shown}'" for value in values))
            for values in product(*(field.values[end].get(term, ()) for field in fields))
        }.items()
    )
