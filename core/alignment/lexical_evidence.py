"""Evidence for matches from the names of entities and of their instances."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import product

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from ..text.tokens import compact
from .entities import Entity, Pair
from .name_words import TURNED, is_number, words_of
from .nearest import nearest_bags
from .phrases import SETTLING, Phrase, Phrases, Side, can_match, family
from .weights import Features
from .word_weights import Bag, Overlap, WordWeights

# Overlap is counted from here. However unlike two names are, they may be synonyms, so it has a floor.
_EVEN, _UNLIKE = 0.75, 0.4
# The most that it counts for if each name has a word that the other lacks, and if only one has.
_DIFFERING, _ADDED = 0.75, 0.85
# Entities that share a name or identifier with more than this many others are not told apart by it.
MOST_NAMESAKES = 8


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


def same_name_features(one: Phrase, other: Phrase, source: Entity, target: Entity) -> Features:
    features = {"same name": 1.0}
    if len(one.words) == 1:
        features["same name: one word"] = 1
    if family(source) != "class":
        features[f"same name: {'described ' if source.definitions and target.definitions else ''}property"] = 1
    if compact(one.name.text) != compact(other.name.text):
        features["same name: other wording"] = 1
    for phrase, entity in ((one, source), (other, target)):
        if phrase.trust < 1:
            features["same name: exact synonym" if phrase.trust >= SETTLING else "same name: loose synonym"] = 1
            if phrase.name.role in ("broad synonym", "narrow synonym"):
                features["same name: broad or narrow synonym"] = 1
            if phrase.bag < {*words_of(entity.label, phrase.language)}:
                features["same name: shortened label"] = 1
    if trust(one, other) < min(one.trust, other.trust):
        features["same name: other language"] = 1
    return features


def similar_name_features(one: Phrase, other: Phrase, overlap: Overlap, word_weights: WordWeights) -> Features:
    left, right = overlap.left, overlap.right
    # Long names overlap well even where one word makes them two things.
    most = _DIFFERING if left and right else _ADDED if left or right else 1
    tenths = 10 * (min(max(overlap.score, _UNLIKE), most) - _EVEN)
    features = {"similar names": 1.0, "similar names: overlap": tenths}
    if (trusted := trust(one, other)) < 1:
        features["similar names: synonym"] = 10 * (1 - trusted)
    whys = {swap.why for swap in overlap.swaps}
    features |= {f"word read as: {why}": 1 for why in sorted(whys - {"inflection"})}
    if one.bag.isdisjoint(other.bag) and "inflection" not in whys:
        features["no word in common"] = 1
    if (TURNED in one.bag or TURNED in other.bag) and _point_apart(one, other):
        features |= {"similar names: overlap": 10 * (_UNLIKE - _EVEN), "words differ": 1}
    elif left and right:
        features["words differ"] = 1
        if any(map(is_number, left)) and any(map(is_number, right)):
            features["words differ: numbers"] = 1
        elif tenths > -2 and len(left) == len(right) == 1 and word_weights.are_opposed(*left, *right):
            features["words differ: opposed"] = 1
    elif left or right:
        shorter = other if left else one
        # A head word says what kind of thing is meant: a zinc alloy is not zinc, but a music album is an album.
        is_head = one.words[-1] in left or other.words[-1] in right
        is_counted = any(word[0].isdigit() for word in (*left, *right))
        features[f"word added: {'number' if is_counted else 'head' if is_head else 'modifier'}"] = 1
        if all(map(word_weights.is_common, (*left, *right))):
            features["word added: common"] = 1
        if len(shorter.words) == 1:
            features["word added: to one word"] = 1
        if tenths > -2:
            features["word added: tells siblings apart"] = math.log(max(word_weights.count_extensions(shorter.bag), 1))
    elif whys <= {"inflection"} and len(one.bag) == len(other.bag):
        features["similar names: same words"] = 1
    return features


def name_doubt(one: Phrase, other: Phrase, overlap: Overlap) -> str:
    """Why two names that differ cannot settle a match, if they cannot."""
    left, right = (" ".join(word for word in words if word != TURNED) for words in (overlap.left, overlap.right))
    if left and right:
        return f"nothing shows that '{left}' means '{right}'"
    if left or right:
        return f"only one name says '{left or right}'"
    for word, reading, why in overlap.swaps:
        if why == "initials":
            return f"nothing confirms that '{word}' is short for '{reading}'"
        if why in ("prefix", "same start", "typo") or (why == "stem" and one.bag.isdisjoint(other.bag)):
            return f"'{word}' and '{reading}' are only spelt alike"
    return ""


def _point_apart(one: Phrase, other: Phrase) -> bool:
    """Whether a preposition tells two properties apart: "member" and "member of", "sent to" and "sent by"."""
    a, b = (words_of(phrase.name.text, phrase.language)[-1] if TURNED in phrase.bag else "" for phrase in (one, other))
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
    swaps = "".join(f", reading '{a}' as '{b}'" for a, b, _ in overlap.swaps)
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


def letter_triples(entity: Entity) -> set[str]:
    """The trigrams of a label, which related languages often share: "Konferenz", "conference"."""
    spelling = f" {' '.join(words_of(entity.label))} ".replace("k", "c").replace("z", "c")
    return {spelling[at : at + 3] for at in range(len(spelling) - 2)}


def instance_names(entity: Entity) -> set[str]:
    return {"".join(words_of(name)) for name in entity.instances}
