"""Find candidate matches between two ontologies and their probabilities, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..rdf.terms import Term
from . import lexical_evidence
from .embedding_evidence import Embed, similar_meanings
from .entities import EntitySet, Pair
from .identifier_evidence import DIRECT, add_background_names, same_identifiers
from .lexical_evidence import Side
from .pair_scores import PairScores, Signal
from .phrases import Phrase, in_shared_languages, languages, phrases_of, vocabulary, with_compounds_split
from .relations import EXACT, Relation
from .structural_evidence import same_shapes

# Less likely pairs are not reported.
_PLAUSIBLE = 0.02
# No evidence is so sure that an answer against it should count for nothing.
_SUREST = 0.9999


@dataclass(frozen=True)
class Candidate:
    source: Term
    target: Term
    # Allows for the rival candidates of both entities. Above 0.5, the pair is a match unless more is learnt.
    probability: float
    # Settled by a name or an IRI that the two share with each other alone.
    exact: bool
    evidence: tuple[str, ...]
    relation: Relation = EXACT

    @property
    def pair(self) -> Pair:
        return self.source, self.target


@dataclass(frozen=True)
class Matching:
    # The likeliest first.
    candidates: list[Candidate]
    notes: list[str]


def match(
    source: EntitySet, target: EntitySet, *, background: Sequence[EntitySet] = (), embed: Embed | None = None
) -> Matching:
    """Find and weigh the plausible pairs. ``embed`` turns texts into rows of unit length."""
    spoken, other_spoken = languages(source), languages(target)
    left, right = _sides(source, target, spoken, other_spoken)
    synonyms = [group for ontology in background for group in add_background_names((left, right), ontology)]
    same = lexical_evidence.same_names(left, right)
    references = list(same_identifiers(left, right, background))
    pairs = PairScores(left, right, _settled(same, references), synonyms)
    for pair, phrases in same.items():
        pairs.add(pair, [phrases])
    _search(pairs)
    pairs.add_signals("identifier", references)

    foreign = _is_foreign(left, right, spoken, other_spoken)
    if foreign:
        _search_across_languages(pairs, embed)
    elif embed:
        pairs.rescore_names(similar_meanings(*pairs.open_sides(), embed, even=0.7), share=0.5)
    candidates = [
        Candidate(*pair, min(round(chance, 4), _SUREST), pairs.is_settled(pair), tuple(pairs.evidence(pair)))
        for pair, chance in pairs.chances(doubt=1 if not foreign else 0.25 if embed else 0).items()
        if chance >= _PLAUSIBLE
    ]
    candidates.sort(key=lambda found: (-found.probability, found.source, found.target))
    return Matching(candidates, [_foreign_note(spoken, other_spoken, embedded=bool(embed))] if foreign else [])


def _search(pairs: PairScores) -> None:
    left, right = pairs.open_sides()
    for pair, names in lexical_evidence.similar_names(left.phrases, right.phrases, pairs.word_weights).items():
        pairs.add(pair, names)
    found = lexical_evidence.similar_texts(left, right, lexical_evidence.definition_words, 0.3)
    pairs.add_signals(
        "definition", ((pair, 8 * (like - 0.2), f"definitions overlap by {like:.0%}") for pair, like in found)
    )
    found = lexical_evidence.similar_texts(left, right, lexical_evidence.instance_names, 0.05)
    pairs.add_signals("instances", ((pair, 8 * like**0.5, f"instances overlap by {like:.0%}") for pair, like in found))


def _search_across_languages(pairs: PairScores, embed: Embed | None) -> None:
    """Spelling and shape give a model something to be asked about. Only vectors are enough for a match."""
    left, right = pairs.open_sides()
    found = lexical_evidence.similar_texts(left, right, lexical_evidence.letter_triples, 0.2)
    readings = [(pair, 6 * like - 3.5, f"names are spelt alike ({like:.0%})") for pair, like in found]
    shapes = [
        (p, like, f"linked alike in both ontologies ({like:.0%})")
        for p, like in same_shapes(left.ontology, right.ontology)
    ]
    if embed:
        readings += similar_meanings(left, right, embed, even=0.5)
        pairs.add_signals("shape", ((pair, 2 * like, wording) for pair, like, wording in shapes))
    else:
        readings += ((pair, 2.5 * like - 3, wording) for pair, like, wording in shapes)
    pairs.rescore_names(readings, share=1)


def _sides(source: EntitySet, target: EntitySet, spoken: set[str | None], other: set[str | None]) -> tuple[Side, Side]:
    left, right = ({iri: phrases_of(entity) for iri, entity in side.entities.items()} for side in (source, target))
    words, other_words = vocabulary(left), vocabulary(right)
    left, right = (
        in_shared_languages(left, spoken, other, other_words),
        in_shared_languages(right, other, spoken, words),
    )
    return (
        Side(source, with_compounds_split(left, words, other_words)),
        Side(target, with_compounds_split(right, other_words, words)),
    )


def _settled(same: dict[Pair, tuple[Phrase, Phrase]], references: list[Signal]) -> dict[Term, Term]:
    """A shared IRI settles a pair. So does a name, unless a cross-reference points elsewhere."""
    direct = dict.fromkeys(pair for pair, weight, _ in references if weight >= DIRECT)
    sources, targets = ({pair[end] for pair in direct} for end in (0, 1))
    shared = {iri: iri for iri, other in direct if iri == other}
    undisputed = {
        (iri, other): phrases
        for (iri, other), phrases in same.items()
        if iri not in shared and other not in shared
        if (iri, other) in direct or (iri not in sources and other not in targets)
    }
    return shared | dict(lexical_evidence.unambiguous(undisputed))


def _is_foreign(source: Side, target: Side, spoken: set[str | None], other: set[str | None]) -> bool:
    """Whether the two share no language. Names without a tag are judged by the words that they share."""
    if (spoken & other) - {None}:
        return False
    if None not in spoken | other:
        return True
    words, other_words = vocabulary(source.phrases), vocabulary(target.phrases)
    is_english = spoken | other <= {None, "en"} and "".join(words | other_words).isascii()
    # Two small English ontologies may well have no word in common.
    if is_english and min(len(words), len(other_words)) < 20:
        return False
    return 20 * len(words & other_words) < min(len(words), len(other_words))


def _foreign_note(spoken: set[str | None], other: set[str | None], *, embedded: bool) -> str:
    left, right = (", ".join(sorted(tag or "untagged" for tag in tags)) for tags in (spoken, other))
    cause = f"The two ontologies {'seem to ' if None in spoken | other else ''}share no language ({left} and {right})"
    if embedded:
        return f"{cause}, so names were compared through the embeddings. Their model must be a multilingual one."
    return f"{cause}, so names say little. Pass a multilingual --embedder, or a model (--local, --api)."
