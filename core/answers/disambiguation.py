"""Choose the yes/no question that best tells apart the terms that a name may mean."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..ontology.annotation_properties import is_naming
from ..rdf.terms import Term, is_blank, is_literal, text
from ..rdf.traversal import grouped
from ..rdf.vocabulary import RDF, RDFS, is_built_in
from ..text.english import with_article
from .indexes import AnswerIndexes

_LONGEST_VALUE, _EACH_PROPERTY = 60, 20


class Split(NamedTuple):
    text: str
    yes: frozenset[Term]


class _Trait(NamedTuple):
    effort: int  # people know what kind of thing they mean sooner than they know its numbers
    question: str
    statement: str


def narrowing_question(known: AnswerIndexes, weights: Mapping[Term, float]) -> Split | None:
    """The question whose answer gives the most information, and of those the easiest. None if none tells any apart.

    `weights` has the candidates, each with a positive number for how likely it is.
    """
    holders = grouped((trait, term) for term in weights for trait in _traits(known, term))
    splits = (Split(trait.question, frozenset(holders[trait])) for trait in sorted(holders))
    total = math.fsum(weights.values())

    def gain(split: Split) -> float:
        return round(_entropy(math.fsum(weights[term] for term in split.yes) / total), 13)

    return max((split for split in splits if len(split.yes) < len(weights)), key=gain, default=None)


def describe(known: AnswerIndexes, term: Term, among: Sequence[Term]) -> str:
    """A term's name and IRI, what it is, and the facts that the other candidates lack."""
    others = {trait for other in among if other != term for trait in _traits(known, other)}
    traits = sorted(set(_traits(known, term)))
    kinds = [trait for trait in traits if trait.effort == 0] or [trait for trait in traits if trait.effort == 1]
    own = [trait for trait in traits if trait.effort in (3, 4) and trait not in others]
    said = "; ".join(trait.statement for trait in (*kinds[:2], *own[:2]))
    return f"{known.wording.name(term)} ({known.wording.prefixes.shorten(term)})" + (f": {said}" if said else "")


def _entropy(chance: float) -> float:
    return -sum(part * math.log2(part) for part in (chance, 1 - chance) if part > 0)


def _traits(known: AnswerIndexes, term: Term) -> Iterator[_Trait]:
    ontology, wording = known.ontology, known.wording
    is_class = term in ontology.classes
    sort = "a class" if is_class else "a property" if term in ontology.properties else "an individual"
    yield _Trait(1, f"Is it {sort}?", sort)
    kinds = [cls for cls in ontology.named(ontology.told(term)) if cls != term]
    nearest = ontology.most_specific(kinds)
    for cls in kinds:
        kind = f"a kind of {wording.name(cls)}" if is_class else with_article(wording.name(cls))
        yield _Trait(0 if cls in nearest else 2, f"Is it {kind}?", kind)
    for p, values in ontology.graph.about(term).items():
        if p in (RDF.type, RDFS.subClassOf) or is_naming(p) or (is_built_in(p) and p not in (RDFS.domain, RDFS.range)):
            continue
        for value in sorted(values)[:_EACH_PROPERTY]:
            if not is_blank(value) and not (is_literal(value) and len(text(value)) > _LONGEST_VALUE):
                said, name = wording.verb(p), wording.name(value)
                verb, _, rest = said.partition(" ")
                asked = {"has": f"Is its {rest} {name}?", "is": f"Is it {rest} {name}?"}
                question = asked.get(verb) if rest and (len(values) == 1 or verb == "is") else None
                yield _Trait(3 + is_literal(value), question or f"Is it true that it {said} {name}?", f"{said} {name}")
    yield _Trait(5, f"Is it called “{wording.name(term)}”?", "")
    yield _Trait(6, f"Is it {wording.prefixes.shorten(term)}?", "")
