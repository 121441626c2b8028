"""Find candidate matches between two ontologies and their probabilities, with no model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..rdf.terms import Term
from . import lexical_evidence
from .definition_evidence import definition_words
from .duplicates import pooled_equivalents, tied_namesakes
from .embedding_evidence import Embed, Meanings
from .entities import EntitySet, Pair
from .identifier_evidence import DIRECT, add_background_names, same_identifiers
from .languages import Comparison, compare_languages
from .pair_scores import PairScores, Reading, Signal
from .phrases import Phrase, Side
from .relations import EXACT, VERY_LIKELY, Relation
from .structural_evidence import same_shapes
from .subsumption_evidence import subsumptions
from .translation_evidence import Translations
from .weights import WEIGHTS, Weights, weigh

# Less likely pairs are not reported.
_PLAUSIBLE = 0.02
# From here on, a pair is close enough to a match for its doubt to be worth saying.
_CLOSE = 0.3
# No evidence is so sure that an answer against it should count for nothing.
_SUREST = 0.9999
# The most that a pair in doubt gets, which leaves it to review.
_DOUBTED = VERY_LIKELY - 0.02


@dataclass(frozen=True)
class Candidate:
    source: Term
    target: Term
    # Allows for the rival candidates of both entities. Above 0.5, the pair is a match unless more is learnt.
    probability: float
    # Settled by a name or an IRI that the two share with each other alone, and that nothing puts in doubt.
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
    source: EntitySet,
    target: EntitySet,
    *,
    background: Sequence[EntitySet] = (),
    embed: Embed | None = None,
    multilingual: Callable[[], Embed | None] = lambda: None,
    weights: Weights = WEIGHTS,
) -> Matching:
    """Find and weigh the plausible pairs.

    `embed` turns texts into rows of unit length, and is used for all names and definitions. `multilingual` is called
    only if some names share no language with the other ontology, for an embedder that is then used for those.
    """
    pairs, notes = gather(
        source, target, background=background, embed=embed, multilingual=multilingual, weights=weights
    )
    candidates = [found for found in _candidates(pairs) if found.probability >= _PLAUSIBLE]
    return Matching(sorted(candidates, key=lambda found: (-found.probability, found.source, found.target)), notes)


def gather(
    source: EntitySet,
    target: EntitySet,
    *,
    background: Sequence[EntitySet] = (),
    embed: Embed | None = None,
    multilingual: Callable[[], Embed | None] = lambda: None,
    weights: Weights = WEIGHTS,
) -> tuple[PairScores, list[str]]:
    """The pairs that any evidence brings up, and notes for the user."""
    compared = compare_languages(_without_mentions(source, target), _without_mentions(target, source))
    left, right = compared.source, compared.target
    synonyms = [group for ontology in background for group in add_background_names((left, right), ontology)]
    same = lexical_evidence.same_names(left, right)
    references = list(same_identifiers(left, right, background))
    pairs = PairScores(left, right, _settled(same, references), synonyms, weights)
    for pair, phrases in same.items():
        pairs.add(pair, [phrases])

    across = (compared.obstacle and multilingual()) or embed
    if across and any(compared.foreign):
        _search_by_meaning(pairs, compared, across, weights)
    _search(pairs)
    pairs.add_signals("identifier", references)
    if not compared.shares_a_language and not across:
        _search_by_spelling_and_shape(pairs)
    elif compared.shares_a_language and embed:
        _search_synonyms(pairs, embed)
    if embed_definitions := embed if compared.shares_a_language else across:
        _search_definitions(pairs, embed_definitions)
    if not compared.shares_a_language:
        pairs.reliance = 0.25 if across else 0
    return pairs, [_language_note(compared.obstacle, embedded=bool(across))] if compared.obstacle else []


def _candidates(pairs: PairScores) -> list[Candidate]:
    ontologies = pairs.source.ontology, pairs.target.ontology
    chances = pooled_equivalents(ontologies, pairs.chances())
    doubts = {pair: pairs.doubt(pair) for pair, chance in chances.items() if chance > _PLAUSIBLE}
    for pair, chance, evidence in list(tied_namesakes(ontologies, chances, pairs.totals)):
        chances[pair], doubts[pair] = chance, ", and ".join(filter(None, (doubts[pair], evidence)))

    def candidate(pair: Pair, chance: float) -> Candidate:
        evidence = tuple(pairs.evidence(pair))
        if chance > _CLOSE and doubts[pair]:
            chance = min(chance, 0.5 + (2 * chance - 1) * (_DOUBTED - 0.5))
            evidence += (f"in doubt: {doubts[pair]}",)
        return Candidate(*pair, min(round(chance, 4), _SUREST), pairs.is_settled(pair), evidence)

    found = {pair: candidate(pair, chances[pair]) for pair in doubts}
    for pair, relation, chance, evidence in subsumptions(pairs, chances):
        found[pair] = Candidate(*pair, chance, False, (evidence, *pairs.evidence(pair)), relation)
    return list(found.values())


def _without_mentions(ontology: EntitySet, other: EntitySet) -> EntitySet:
    """Without the other's terms that this one only declares. They would take the place of its own counterparts."""
    mentioned = [iri for iri, entity in ontology.entities.items() if entity.borrowed and iri in other.entities]
    if not mentioned:
        return ontology
    entities = ontology.entities.values()
    used = {term for e in entities for term in (*e.parents, *e.wholes, *e.domains, *e.ranges)}
    idle = {iri for iri in mentioned if iri not in used and not other.entities[iri].borrowed}
    return replace(ontology, entities={entity.iri: entity for entity in entities if entity.iri not in idle})


def _search(pairs: PairScores) -> None:
    left, right = pairs.open_sides()
    for pair, names in lexical_evidence.similar_names(left.phrases, right.phrases, pairs.word_weights).items():
        pairs.add(pair, names)
    found = lexical_evidence.similar_texts(left, right, definition_words, 0.3)
    pairs.add_signals(
        "definition",
        ((p, 9 * (like - 0.2), f"definitions overlap by {like:.0%}") for p, like in found if not pairs.are_siblings(p)),
    )
    found = lexical_evidence.similar_texts(left, right, lexical_evidence.instance_names, 0.05)
    pairs.add_signals("instances", ((pair, 9 * like**0.5, f"instances overlap by {like:.0%}") for pair, like in found))


def _search_by_meaning(pairs: PairScores, compared: Comparison, embed: Embed, weights: Weights) -> None:
    """Compare by their vectors the names that share no language with the other ontology."""
    left, right = compared.foreign
    # All names are embedded across from a foreign one, and else only those and what is around them.
    sides = [
        _around(side, own) if not others else side
        for side, own, others in ((pairs.source, left, right), (pairs.target, right, left))
    ]
    meanings = Meanings.of_names(sides[0], sides[1], embed)
    shapes = {} if compared.shares_a_language else dict(same_shapes(pairs.source.ontology, pairs.target.ontology))
    translations = Translations(meanings, pairs.around, shapes)

    def reading(pair: Pair) -> Reading | None:
        if not meanings.has(pair) or (pair[0] not in left and pair[1] not in right):
            return None
        features = translations.features(pair)
        return Reading(weigh(features, weights), features, wording=meanings.wording(pair))

    pairs.by_meaning = reading
    for pair in (*meanings.pairs(), *shapes):
        if pair[0] in left or pair[1] in right:
            pairs.add(pair)


def _around(side: Side, iris: set[Term]) -> Side:
    return side.only(iris.union(*map(side.ontology.parents, iris)))


def _search_by_spelling_and_shape(pairs: PairScores) -> None:
    """With no shared language and no vectors, these give a model something to be asked about, and no match."""
    left, right = pairs.open_sides()
    found = lexical_evidence.similar_texts(left, right, lexical_evidence.letter_triples, 0.2)
    readings = [(pair, 6 * like - 3.5, f"names are spelt alike ({like:.0%})") for pair, like in found]
    shapes = same_shapes(left.ontology, right.ontology)
    readings += ((pair, 2.5 * like - 3, f"linked alike in both ontologies ({like:.0%})") for pair, like in shapes)
    pairs.rescore_names(readings, share=1)


def _search_synonyms(pairs: PairScores, embed: Embed) -> None:
    meanings = Meanings.of_names(*pairs.open_sides(), embed)
    weights = ((p, 10 * (meanings.likeness(p) - 0.7 + meanings.lead(p))) for p in meanings.pairs())
    # Embeddings put opposites and numbered siblings as close as synonyms.
    kept = ((p, weight) for p, weight in weights if weight > -4 and not pairs.are_siblings(p))
    pairs.rescore_names(((pair, weight, meanings.wording(pair)) for pair, weight in kept), share=0.5)


def _search_definitions(pairs: PairScores, embed: Embed) -> None:
    if meanings := Meanings.of_definitions(*pairs.open_sides(), embed):
        close = ((p, like) for p in meanings.pairs() if (like := meanings.likeness(p)) > 0.45)
        signals = (
            (pair, 8 * (like - 0.3 + meanings.lead(pair)), f"definitions are close in meaning ({like:.2f})")
            for pair, like in close
        )
        pairs.add_signals("definition", (s for s in signals if s[1] > 0 and not pairs.are_siblings(s[0])))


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


def _language_note(obstacle: str, *, embedded: bool) -> str:
    if embedded:
        return f"{obstacle}, so those names were compared by meaning, through embeddings."
    return f"{obstacle}, so those names say little. Use a multilingual --embedder, or a model (--local, --api)."
