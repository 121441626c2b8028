"""One question for each source term that the evidence leaves unmatched or in doubt: which target term, and how?"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from ..rdf.traversal import grouped
from ..text.tokens import compact, runs, split_case
from .embedding_evidence import Embed
from .entities import Entity, EntitySet
from .questions import NO, YES, AlignmentQuestion
from .relations import EXACT
from .term_candidates import retrieve, shares_words

OPTIONS = 10
# The chance of a counterpart that the evidence missed: with no name like the term's, and with one just like it.
_MISSED = (0.2, 0.4)


def with_term_questions(
    pairs: Sequence[AlignmentQuestion], source: EntitySet, target: EntitySet, accept: float, embed: Embed | None = None
) -> list[AlignmentQuestion]:
    """The evidence's pairs, with those that rest on an abbreviation marked, and then the questions to ask."""
    pairs = [
        replace(pair, abbreviated=_rests_on_abbreviation(source.entities[pair.subject], target.entities[pair.object]))
        for pair in pairs
    ]
    ranked = sorted(pairs, key=lambda pair: -pair.prior[YES])
    candidates = grouped((pair.subject, pair.object) for pair in ranked)
    ranked = [pair for pair in ranked if pair.relation == EXACT]
    settled = {pair.subject for pair in ranked if pair.prior[YES] >= accept and not pair.abbreviated}
    likely = {pair.subject: pair.object for pair in reversed(ranked) if pair.prior[YES] > 0.5}
    retrieved = retrieve(source, target, [term for term in source.entities if term not in settled], likely, embed)
    is_comparable, (least, most), questions = shares_words(source, target), _MISSED, []
    for term, (found, likeness) in sorted(retrieved.items()):
        missed = round(least + (most - least) * likeness, 4) if is_comparable else most
        options = tuple(dict.fromkeys(chain(candidates.get(term, ()), found)))[:OPTIONS]
        questions.append(AlignmentQuestion("match", term, "", {YES: missed, NO: 1 - missed}, {}, options=options))
    return [*pairs, *questions]


def _rests_on_abbreviation(one: Entity, other: Entity) -> bool:
    """Whether all names that the two share are abbreviations, or else one label has one that the other lacks."""
    if one.iri == other.iri:
        return False
    names, other_names = ({compact(name.text): name.text for name in entity.names} for entity in (one, other))
    if shared := names.keys() & other_names.keys():
        return all(_is_abbreviation(names[key]) and _is_abbreviation(other_names[key]) for key in shared)
    words, other_words = (runs(split_case(entity.label)) for entity in (one, other))
    common = {*map(str.casefold, words)} & {*map(str.casefold, other_words)}
    return any(
        word.casefold() not in common and (_is_abbreviation(word) if len(label) == 1 else word.isupper())
        for label in (words, other_words)
        for word in label
    )


def _is_abbreviation(name: str) -> bool:
    """Whether a name is a few letters that could stand for something else.

    >>> [_is_abbreviation(name) for name in ("K", "Sr", "PC", "NADPH", "heart", "心臓")]
    [True, True, True, True, False, False]
    """
    size = len(compact(name))
    return name.lower() != name.upper() and (size <= 3 or (size <= 6 and name.isupper()))
