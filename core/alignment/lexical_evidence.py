"""Evidence for matches from names, definitions and the names of instances.

Every weight is in log-odds: 0 is an even chance, 2 is about 0.9 and -2 about 0.1.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .entities import Entity, EntitySet, Pair
from .name_words import TURNED, content_words, is_number, words_of
from .nearest import nearest_bags
from .phrases import SETTLING, Phrase, Phrases, can_match, family
from .word_weights import Bag, Overlap, WordWeights

# Names that overlap this much are an even chance, and each further tenth adds this weight.
_EVEN, _SLOPE = 0.75, 1.5
# Entities that share a name or identifier with more than this many others are not told apart by it.
MOST_NAMESAKES = 8


@dataclass(frozen=True)
class Side:
    ontology: EntitySet
    phrases: Phrases


def same_names(source: Side, target: Side) -> dict[Pair, tuple[Phrase, Phrase]]:
    """The pairs that share a name, each with its most trusted one. A name of many entities is skipped."""
    left, right = (
        grouped((phrase.key, (iri, phrase)) for iri, found in side.phrases.items() for phrase in found)
        for side in (source, target)
    )
    best: dict[Pair, tuple[Phrase, Phrase]] = {}
    for key, ones in left.items():
        others = right.get(key, ())
        if len(ones) * len(others) > 2 * MOST_NAMESAKES:
            ones, others = (list({i: (i, p) for i, p in named if p.trust == 1}.values()) for named in (ones, others))
        if len(ones) * len(others) > 2 * MOST_NAMESAKES:
            continue
        for (iri, phrase), (other_iri, other) in product(ones, others):
            pair = iri, other_iri
            if comparable(source, target, pair) and (pair not in best or trust(phrase, other) > trust(*best[pair])):
                best[pair] = phrase, other
    return best


def comparable(source: Side, target: Side, pair: Pair) -> bool:
    return can_match(family(source.ontology.entities[pair[0]]), family(target.ontology.entities[pair[1]]))


def trust(one: Phrase, other: Phrase) -> float:
    """The trust in a pair of names: the lower of the two, and less if their languages differ."""
    a, b = one.name.language, other.name.language
    return min(one.trust, other.trust) * (0.9 if a and b and a != b else 1)


def unambiguous(names: dict[Pair, tuple[Phrase, Phrase]]) -> list[Pair]:
    """The pairs whose common name is a label or exact synonym, and better than any that either shares elsewhere."""
    strengths = {pair: one.trust * other.trust for pair, (one, other) in names.items() if trust(one, other) >= SETTLING}
    by_source, by_target = (grouped((pair[end], strength) for pair, strength in strengths.items()) for end in (0, 1))
    return [
        pair
        for pair, strength in strengths.items()
        if sum(rival >= strength for rival in (*by_source[pair[0]], *by_target[pair[1]])) == 2
    ]


def similar_names(
    source: Phrases, target: Phrases, word_weights: WordWeights
) -> dict[Pair, list[tuple[Phrase, Phrase]]]:
    left, right = ([(iri, phrase) for iri, found in side.items() for phrase in found] for side in (source, target))
    counts = Counter(word for _, phrase in right for word in phrase.bag)

    @cache
    def variants(word: str) -> list[str]:
        alike = word_weights.alike.get(word, {})
        return sorted((w for w in alike if alike[w] >= 0.5 and w in counts), key=lambda w: (-alike[w], w))[:4]

    acronyms = {word for _, phrase in (*left, *right) for word in phrase.words if 1 < len(word) < 6}
    extras = (
        [{v for word in p.bag for v in variants(word)} - p.bag | _outlines(p, acronyms) for _, p in left],
        [_outlines(phrase, acronyms) for _, phrase in right],
    )
    found = nearest_bags([p.bag for _, p in left], [p.bag for _, p in right], 3, 0.4, extras)
    named = (((left[i][0], right[j][0]), (left[i][1], right[j][1])) for i, j, _ in found)
    return grouped((pair, (one, other)) for pair, (one, other) in named if one.key != other.key)


def _outlines(phrase: Phrase, acronyms: Collection[str]) -> set[Bag]:
    """Extra index keys for a name, shared by names that differ from it by one word or an acronym."""
    words, bag = phrase.words, phrase.bag
    outlines = {bag, *(bag - {word} for word in bag)} if 2 < len(bag) < 10 else {bag}
    initials = "".join([word[0] for word in words])
    for end in (len(words) - 1, len(words)):
        if initials[:end] in acronyms:
            outlines.add(Bag((initials[:end], *words[end:])))
    return outlines


def name_weight(one: Phrase, other: Phrase, overlap: Overlap, word_weights: WordWeights) -> float:
    if one.key == other.key:
        return 10 * _SLOPE * (trust(one, other) - _EVEN) + 1
    weight = 10 * _SLOPE * (overlap.score * trust(one, other) - _EVEN)
    if (TURNED in one.bag or TURNED in other.bag) and _point_apart(one, other):
        return weight - 5
    if overlap.left and overlap.right:
        # Each name says something that the other does not, as the names of siblings do.
        if any(map(is_number, overlap.left)) and any(map(is_number, overlap.right)):
            return weight - 3
        is_close = weight > -3 and len(overlap.left) == len(overlap.right) == 1
        return weight - (2.5 if is_close and word_weights.are_opposed(*overlap.left, *overlap.right) else 1)
    if any(word[0].isdigit() for word in (*overlap.left, *overlap.right)):
        return weight - 2
    # A head word says what kind of thing is meant: a zinc alloy is not zinc, but a music album is an album.
    if one.words[-1] in overlap.left or other.words[-1] in overlap.right:
        return weight - 0.5
    # Long names overlap well even where one more modifier makes a narrower thing.
    if (overlap.left or overlap.right) and min(len(one.words), len(other.words)) > 1:
        return min(weight + 1, 0.5)
    return weight + 1


def _point_apart(one: Phrase, other: Phrase) -> bool:
    """Whether a preposition tells two properties apart: "member" and "member of", "sent to" and "sent by"."""
    a, b = (words_of(phrase.name.text)[-1] if TURNED in phrase.bag else "" for phrase in (one, other))
    return one.bag ^ other.bag <= {TURNED} and a != b and (bool(a and b) or a + b in ("of", "by"))


def name_evidence(one: Phrase, other: Phrase, overlap: Overlap) -> str:
    def shown(phrase: Phrase) -> str:
        kind = "synonym " if phrase.name.role.endswith("synonym") else ""
        background = f" (from {phrase.background})" if phrase.background else ""
        return f"{kind}'{phrase.name.text.replace('_', ' ')}'{background}"

    if one.key == other.key:
        a, b = shown(one), shown(other)
        return f"same name {a}" if a.casefold() == b.casefold() else f"same name: {a} and {b}"
    degree = "similar names" if overlap.score >= 0.5 else "unlike names"
    swaps = "".join(f", reading '{a}' as '{b}'" for a, b in overlap.swaps)
    return f"{degree} ({overlap.score:.0%} overlap): {shown(one)} and {shown(other)}{swaps}"


def similar_texts(
    source: Side, target: Side, features: Callable[[Entity], Collection[str]], floor: float
) -> Iterator[tuple[Pair, float]]:
    def bags(side: Side) -> dict[Term, Collection[str]]:
        return {iri: bag for iri in side.phrases if (bag := features(side.ontology.entities[iri]))}

    left = bags(source)
    right = bags(target) if left else {}
    iris, other_iris = list(left), list(right)
    for i, j, cosine in nearest_bags(list(left.values()), list(right.values()), 3, floor):
        yield (iris[i], other_iris[j]), cosine


def definition_words(entity: Entity) -> set[str]:
    """The content words of an entity's definitions. A very short one gives none, as it is likely a note."""
    words = {word for text in entity.definitions[:2] for word in content_words(words_of(text[:500]))}
    return words if len(words) >= 4 else set()


def letter_triples(entity: Entity) -> set[str]:
    """The trigrams of a label, which related languages often share: "Konferenz", "conference"."""
    spelling = f" {' '.join(words_of(entity.label))} ".replace("k", "c").replace("z", "c")
    return {spelling[at : at + 3] for at in range(len(spelling) - 2)}


def instance_names(entity: Entity) -> set[str]:
    return {"".join(words_of(name)) for name in entity.instances}
