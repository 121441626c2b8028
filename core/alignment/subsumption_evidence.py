"""Broad and narrow matches that the names or the domains and ranges show, for terms with no equivalent."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..rdf.terms import Term
from ..rdf.traversal import reachable
from ..text.stop_words import CONJUNCTIONS, NEGATIONS
from ..text.tokens import tokenise
from .entities import Pair
from .name_words import TURNED
from .pair_scores import PairScores, Reading
from .phrases import Phrase, family
from .relations import BROAD, NARROW, Relation

# None is very likely, so each goes to review.
_BY_SCOPE, _BY_ENDS, _BY_MODIFIER = 0.75, 0.65, 0.7


class Subsumption(NamedTuple):
    pair: Pair
    relation: Relation
    probability: float
    evidence: str


def subsumptions(pairs: PairScores, chances: Mapping[Pair, float]) -> Iterator[Subsumption]:
    """For each unmatched term, the likeliest broader one across, unless the matches already put it below that."""
    found_for = {pair: found for pair in chances if (found := _narrower_end(pairs, pair))}
    # A shared name is read as the relation that is likelier. A modifier may only repeat what the other name implies.
    outweighed = {
        p
        for p, (_, probability, _) in found_for.items()
        if chances[p] < probability and "same name" in pairs.readings[p].features
    }
    matches = [pair for pair, chance in chances.items() if chance > 0.5 and pair not in outweighed]
    across = dict(matches), {other: iri for iri, other in matches}
    ontologies = pairs.source.ontology, pairs.target.ontology
    done: set[tuple[int, Term]] = set()
    for pair in sorted(found_for.keys() - matches, key=lambda pair: (-pairs.totals[pair], pair)):
        end, probability, evidence = found_for[pair]
        low, high = pair[end], pair[1 - end]
        if low in across[end] or (end, low) in done:
            continue
        done.add((end, low))
        above = (across[end].get(term) for term in reachable([low], ontologies[end].parents))
        if not any(term and pairs.around[1 - end].is_under(term, high) for term in above):
            yield Subsumption(pair, NARROW if end else BROAD, probability, evidence)


def _narrower_end(pairs: PairScores, pair: Pair) -> tuple[int, float, str] | None:
    """Which of the two is the narrower, 0 or 1, with the probability and the evidence."""
    reading = pairs.readings[pair]
    if not reading.phrases or reading.features.keys().isdisjoint(("same name", "word added: modifier")):
        return None
    features = pairs.features(pair)
    if not features.keys().isdisjoint(("branches differ", "ends differ", "ends unmatched")):
        return None
    if "same name" in features:
        for end, phrase in enumerate(reading.phrases):
            if phrase.name.role in ("broad synonym", "narrow synonym") and reading.phrases[1 - end].trust == 1:
                scope = phrase.name.role
                return end if scope == "broad synonym" else 1 - end, _BY_SCOPE, f"'{phrase.name.text}' is a {scope}"
        ends = pairs.narrower_ends(pair)
        return (
            (min(ends), _BY_ENDS, "the name is the same, and one applies to fewer things") if len(ends) == 1 else None
        )
    is_class = family(pairs.source.ontology.entities[pair[0]]) == "class"
    is_supported = not features.keys().isdisjoint(("parents match", "ancestors match", "children match"))
    if (end := _modified(reading)) is None or not (is_supported if is_class else features.get("ends match")):
        return None
    added = " ".join(reading.overlap.right if end else reading.overlap.left)
    return (
        (end, _BY_MODIFIER, f"one name narrows the other by '{added}'") if pairs.narrower_ends(pair) <= {end} else None
    )


def _modified(reading: Reading) -> int | None:
    """The end whose label is the other's with a modifier."""
    if not reading.phrases or "word added: modifier" not in reading.features:
        return None
    end = 0 if reading.overlap.left else 1
    longer, shorter = reading.phrases[end], reading.phrases[1 - end]
    is_plain = all(map(_is_plain_label, reading.phrases))
    return end if is_plain and shorter.bag < longer.bag and longer.words[-1] == shorter.words[-1] else None


def _is_plain_label(phrase: Phrase) -> bool:
    """A word that is joined by "or", or that denies, does not narrow."""
    words = tokenise(phrase.name.text)
    is_joined = "/" in phrase.name.text or not (CONJUNCTIONS | NEGATIONS).isdisjoint(words)
    return phrase.trust == 1 and TURNED not in phrase.bag and not is_joined
