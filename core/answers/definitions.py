"""Answer "What is X?" for a class, a property or an individual."""

from collections.abc import Iterator

from ..ontology.annotation_properties import is_defining, is_naming
from ..ontology.model import Facts
from ..rdf.terms import Term, Triple, is_blank, is_iri, words
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS, is_built_in
from ..text.english import with_article, with_full_stop
from .answer import Answer
from .indexes import AnswerIndexes
from .listings import noting_empty
from .verbalisation import joined

_MOST_PROPERTIES, _MOST_VALUES = 15, 8
_Said = Iterator[tuple[str, Facts]]


def definition(known: AnswerIndexes, term: Term) -> Answer | None:
    ontology = known.ontology
    tell = _class if term in ontology.classes else _property if term in ontology.properties else _individual
    first, *others = [*tell(known, term)] or [("", ())]
    parts = [part for part in (first, *_prose(known, term), *others) if part[0]]
    if not parts:
        return None
    facts = [fact for _, found in parts for fact in found] or known.graph.triples(term)[:1]
    answer = Answer(" ".join(said for said, _ in parts), "definition", (term,), (term,), tuple(facts))
    clash = ontology.contradiction(term) if term in ontology.classes else None
    return noting_empty(known, answer, [(term, clash)] if clash else [])


def _prose(known: AnswerIndexes, term: Term) -> _Said:
    for best in known.ontology.annotations(term, ["definition"])[:1]:
        yield with_full_stop(known.wording.name(best.literal)), (best.fact,)
    if facts := known.ontology.retirement(term):
        yield "It is deprecated.", facts


def conditions(known: AnswerIndexes, term: Term) -> dict[Term, Facts]:
    """The restrictions, own and inherited, and the other expressions that a class or an individual is under."""
    graph, ontology = known.graph, known.ontology
    told = ontology.told(term)
    # A union that merely lists the class, as many a domain does, says nothing about it.
    return {
        node: facts
        for node, facts in told.items()
        if is_blank(node)
        and OWL.intersectionOf not in graph.about(node)
        and not any(part in told for part in ontology.alternatives(node))
    }


def _class(known: AnswerIndexes, cls: Term) -> _Said:
    graph, ontology, wording = known.graph, known.ontology, known.wording
    name, told = wording.name(cls), ontology.told(cls)
    same = [other for other in ontology.named(told) if other != cls and cls in ontology.told(other)]
    parents = sorted(ontology.most_specific(c for c in ontology.named(told) if c != cls and c not in same))
    kind = f"a kind of {wording.names(parents)}" if parents else "a class"
    yield f"{name} is {kind}.", tuple(fact for parent in parents for fact in told[parent])
    if same:
        yield (
            f"It is equivalent to {wording.names(same, beside=cls)}.",
            tuple(fact for other in same for fact in told[other]),
        )
    defining = [(cls, OWL.equivalentClass, o) for o in graph.objects(cls, OWL.equivalentClass) if is_blank(o)]
    defining += [
        t for t in graph.triples(cls) if t[1] in (OWL.intersectionOf, OWL.unionOf, OWL.disjointUnionOf, OWL.oneOf)
    ]
    yield from ((wording.say(fact), (fact,)) for fact in defining)
    rest = {node: facts for node, facts in conditions(known, cls).items() if not set(defining) & set(facts[:1])}
    if rest:
        said = "; ".join(list(dict.fromkeys(map(wording.condition, rest)))[:_MOST_PROPERTIES])
        yield f"Every {name} {said}{'; ...' if len(rest) > _MOST_PROPERTIES else ''}.", sum(rest.values(), ())


def _property(known: AnswerIndexes, p: Term) -> _Said:
    graph, wording = known.graph, known.wording
    kinds = [kind for kind in graph.objects(p, RDF.type) if kind in OWL]
    adjectives = ", ".join(sorted((words(kind).removesuffix(" property") for kind in kinds), key=len, reverse=True))
    yield (
        f"{wording.name(p)} is {with_article(f'{adjectives} property'.strip())}.",
        tuple((p, RDF.type, k) for k in kinds),
    )
    ends = known.ontology.end_predicates
    yield from _values(known, p, [*ends["domain"], *ends["range"], RDFS.subPropertyOf])
    yield from _values(known, p, [OWL.inverseOf, OWL.equivalentProperty])


def _individual(known: AnswerIndexes, term: Term) -> _Said:
    ontology, wording = known.ontology, known.wording
    types = ontology.types(term)
    name = wording.name(term)
    if types:
        facts = tuple(fact for cls in types for fact in ontology.told(term)[cls])
        yield f"{name} is {joined([with_article(wording.name(cls)) for cls in types])}.", facts
    shown = [p for p in known.graph.about(term) if p != RDF.type and not is_naming(p) and not is_defining(p)]
    shown.sort(key=lambda p: (p != SKOS.broader, is_built_in(p), p))
    for place, (said, facts) in enumerate(_values(known, term, shown[:_MOST_PROPERTIES])):
        yield said if types or place else name + said.removeprefix("It"), facts


def _values(known: AnswerIndexes, term: Term, predicates: list[Term]) -> _Said:
    for p in predicates:
        values = sorted(o for o in known.graph.objects(term, p) if not (is_iri(o) and o == term))
        if values:
            facts: tuple[Triple, ...] = tuple((term, p, value) for value in values[:_MOST_VALUES])
            names = [known.wording.name(o) for _, _, o in facts]
            if len(values) > _MOST_VALUES:
                names.append(f"{len(values) - _MOST_VALUES:,} more")
            yield f"It {known.wording.verb(p)} {joined(names)}".removesuffix(".") + ".", facts
