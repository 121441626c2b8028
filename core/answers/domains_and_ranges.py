"""Answers about domains and ranges."""

from dataclasses import replace

from ..ontology.model import Facts
from ..rdf.terms import Term, is_blank, is_iri
from ..rdf.vocabulary import OWL, RDFS
from ..text.english import counted
from .answer import Answer
from .definitions import definition
from .indexes import AnswerIndexes
from .listings import in_order, listing, listing_of
from .parsed_question import ParsedQuestion


def domain_or_range(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """A property without a domain of its own has that of a superproperty, or the range of its inverse."""
    graph, ontology, p = known.graph, known.ontology, query.thing
    if p not in ontology.properties:
        return None
    sides = ontology.end_predicates["domain"], ontology.end_predicates["range"]
    own, other = sides if query.topic == "domain" else sides[::-1]
    turned = [(q, other, (q, OWL.inverseOf, p)) for q in graph.subjects(OWL.inverseOf, p)]
    turned += [(q, other, (p, OWL.inverseOf, q)) for q in graph.objects(p, OWL.inverseOf)]
    above = [(q, own[:1], (p, RDFS.subPropertyOf, q)) for q in graph.objects(p, RDFS.subPropertyOf)]
    found: dict[Term, Facts] = {cls: ((p, side, cls),) for side in own for cls in graph.objects(p, side)}
    found = found or {c: (via, (q, s, c)) for q, ways, via in turned + above for s in ways for c in graph.objects(q, s)}
    if not found:
        return listing_of(known, query, found, query.topic)
    loose = all(facts[-1][1] not in (RDFS.domain, RDFS.range) for facts in found.values())
    said = f"The {query.topic} of {known.wording.name(p)} {'includes' if loose else 'is'} {in_order(known, found)}."
    parts = {part: facts for cls, facts in found.items() for part in ontology.parts(cls)}
    return listing(query, parts, said)


def properties_at(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """The properties whose domain, or range, a class is in."""
    graph, ontology = known.graph, known.ontology
    if query.thing not in ontology.classes:
        return definition(known, query.thing) if query.topic == "properties" else None
    sides = ontology.end_predicates["range" if query.topic == "range" else "domain"]
    found: dict[Term, Facts] = {}
    for cls, path in ontology.told(query.thing).items():
        found = {p: (*path, (p, side, cls)) for side in sides for p in graph.subjects(side, cls) if is_iri(p)} | found
    if query.topic == "properties":
        restricted = ontology.restrictions(ontology.told(query.thing))
        found = {has.step.predicate: facts for has, facts in restricted if not has.step.inverse} | found
    own = sorted(p for p, facts in found.items() if len(facts) == 1 or all(is_blank(fact[2]) for fact in facts[-1:]))
    inherited, name = sorted(set(found) - set(own)), known.wording.name(query.thing)
    verb = "point to" if query.topic == "range" else "describe"
    said = f"{counted(len(found), 'property', 'properties')} can {verb} {name}"
    said += f": {in_order(known, own)}." if own else "."
    if inherited:
        said += f" Through its superclasses: {in_order(known, inherited)}."
    said = said if found else f"The graph declares no such property for {name}."
    return listing(replace(query, topic="properties"), dict(sorted(found.items())), said)
