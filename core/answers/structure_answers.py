"""Answer questions about an ontology's structure: parents, children, instances, siblings, restrictions."""

from collections.abc import Callable
from dataclasses import replace

from ..ontology.model import Facts
from ..rdf.terms import Term, is_blank, is_iri
from ..rdf.vocabulary import OWL, SKOS
from ..text.english import counted
from .answer import Answer
from .definitions import conditions, definition
from .domains_and_ranges import domain_or_range, properties_at
from .entailments import is_incomplete
from .hierarchies import relatives
from .indexes import AnswerIndexes
from .listings import counting, in_order, listing, listing_of, noting_empty, noting_retired
from .parsed_question import ParsedQuestion

_NOUNS = {
    "class": ("superclass", "superclasses", "subclass", "subclasses"),
    "property": ("superproperty", "superproperties", "subproperty", "subproperties"),
    "concept": ("broader concept", "broader concepts", "narrower concept", "narrower concepts"),
}


def structure(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """For a class, a property or a concept. An individual's "parents" and "type" are first looked for as properties."""
    return topic(known, query) if sort_of(known, query.thing) in _NOUNS else None


def topic(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    answer = _TOPICS[query.topic](known, query)
    return counting(answer and noting_retired(known, answer), query)


def sort_of(known: AnswerIndexes, term: Term) -> str:
    ontology = known.ontology
    if term in ontology.classes or term in ontology.properties:
        return "class" if term in ontology.classes else "property"
    return "concept" if ontology.is_concept(term) else "individual"


def _tree(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    if (sort := sort_of(known, query.thing)) not in _NOUNS:
        return None
    upward, name = query.topic in ("parents", "ancestors"), known.wording.name(query.thing)
    one, many = _NOUNS[sort][:2] if upward else _NOUNS[sort][2:]
    related, direct = relatives(known, query.thing, upward)
    everything, notes = related.terms, related.notes
    found = everything if query.topic in ("ancestors", "descendants") else {term: everything[term] for term in direct}
    empty = [(cls, facts) for cls, facts in related.empty if cls in found or cls == query.thing]
    if not found:
        if not is_incomplete(notes):
            return noting_empty(known, listing_of(known, query, found, one), empty)
        said = f"The graph does not say which classes are {'above' if upward else 'kinds of'} {name}."
        return listing(query, found, said, notes)
    told = known.ontology.told
    met = [t for t in direct if sort == "class" and not (t in told(query.thing) or query.thing in told(t))]
    stated, further = [term for term in direct if term not in met], [term for term in found if term not in direct]
    if len(found) == len(stated):
        kind = "direct " if len(everything) > len(found) else ""
        said = f"{name} has {counted(len(found), kind + one, kind + many)}: {in_order(known, found)}."
    else:
        parts = {"Directly": stated, "By meeting a definition": met, f"Further {'up' if upward else 'down'}": further}
        said = f"{name} has {counted(len(found), one, many)}. "
        said += " ".join(f"{how}: {in_order(known, terms)}." for how, terms in parts.items() if terms)
    return noting_empty(known, listing(query, found, said, notes), empty)


def _kinds(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """The types of a class are below it, and those of an individual above. Grapes may be a class's instances."""
    if sort_of(known, query.thing) == "individual":
        return _types(known, query)
    answer = _tree(known, replace(query, topic="descendants"))
    if answer and not answer.values and _has_instances(known, query.thing):
        return _instances(known, query)
    return answer


def _has_instances(known: AnswerIndexes, cls: Term) -> bool:
    return bool(known.ontology.members(cls) or known.entailments.members(cls).terms)


def _instances(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    ontology, cls = known.ontology, query.thing
    if cls not in ontology.classes:
        return None
    instances, notes, _ = known.entailments.members(cls)
    found = {member: instances[member] for member in ontology.without_aliases(instances)}
    answer = listing_of(known, replace(query, topic="instances"), found, "instance")
    if not found and is_incomplete(notes):
        said = f"The graph does not say which things are instances of {known.wording.name(cls)}."
        answer = replace(answer, text=said)
    elif not found and known.entailments.gaps.has_expressions:
        answer = noting_empty(known, answer, known.entailments.unsatisfiable([cls]).terms.items())
    if below := ontology.below(cls):
        least = "at least " if cls in known.entailments.gaps.classes else ""
        notes += (f"It also has {least}{counted(len(below), 'subclass', 'subclasses')}, not counted here.",)
    return replace(answer, notes=notes)


def _examples(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    if _has_instances(known, query.thing) or (
        query.thing in known.ontology.classes and not known.entailments.below(query.thing).terms
    ):
        return _instances(known, query)
    answer = _tree(known, replace(query, topic="descendants"))
    if answer and query.thing in known.ontology.classes:
        return replace(
            answer, text=f"The graph lists kinds of {known.wording.name(query.thing)}, not instances. {answer.text}"
        )
    return answer


def _class_members(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Where groups have members, the members of a Group are not the groups."""
    return None if known.relations.noun(("member",)) else _instances(known, query)


def members(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Which pizzas are there: the instances, or failing those the kinds."""
    return topic(known, replace(query, thing=query.kind, topic="examples"))


def members_of_both(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Which toppings are spicy."""
    ontology, wording = known.ontology, known.wording
    if query.thing not in ontology.classes or query.thing == query.kind:
        return None
    for source in (known.entailments.members, known.entailments.below):
        first = source(query.thing)
        both = known.entailments.among(first.terms, query.kind)
        if found := {term: (*first.terms[term], *both.terms[term]) for term in ontology.without_aliases(both.terms)}:
            said = f"Under both {wording.names([query.kind, query.thing])} the graph has {len(found):,}"
            notes = (*first.notes, *both.notes)
            answer = listing(replace(query, topic="instances"), found, f"{said}: {in_order(known, found)}.", notes)
            answer = noting_empty(known, answer, (one for one in first.empty if one[0] in found))
            return counting(noting_retired(known, answer), query)
    return members(known, replace(query, kind=query.thing)) if query.kind in ontology.told(query.thing) else None


def _types(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    ontology, term = known.ontology, query.thing
    if term in ontology.classes:
        return None
    above = known.entailments.above(term)
    found = {cls: above.terms[cls] for cls in sorted(ontology.most_specific(above.terms))}
    if not found:
        return None
    return listing(query, found, f"{known.wording.name(term)} is an instance of {in_order(known, found)}.", above.notes)


def classification(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """What kind of pizza is X."""
    if query.kind and not known.entailments.among([query.thing], query.kind).terms:
        return None
    is_individual = sort_of(known, query.thing) == "individual"
    return None if query.count else topic(known, replace(query, topic="types" if is_individual else "parents"))


def _siblings(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    if sort_of(known, query.thing) not in _NOUNS:
        return None
    above, parents = relatives(known, query.thing, upward=True)
    found: dict[Term, Facts] = {}
    for parent in parents:
        if query.thing not in known.ontology.classes or parent in known.ontology.told(query.thing):
            below, children = relatives(known, parent, upward=False)
            found |= {child: (*above.terms[parent], *below.terms[child]) for child in children if child != query.thing}
    return listing_of(known, query, found, "sibling")


def _restrictions(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    ontology, wording, term = known.ontology, known.wording, query.thing
    if term not in ontology.classes:
        return None
    if not (found := conditions(known, term)):
        return listing_of(known, query, found, "restriction")
    said = f"Every {wording.name(term)} {'; '.join(dict.fromkeys(map(wording.condition, found)))}."
    fillers = [has.filler for node in found for has in ontology.restrictions_at(node) if not is_blank(has.filler)]
    values = tuple(dict.fromkeys(filler for filler in fillers if filler != OWL.Thing)) or tuple(found)
    return replace(listing(query, found, said), values=values)


def _disjoint(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    ontology = known.ontology
    if query.thing not in ontology.classes:
        return None
    found: dict[Term, Facts] = {}
    for upper, path in ontology.told(query.thing).items():
        for group, fact in ontology.disjoint.get(upper, ()):
            found = {other: (*path, fact) for other in group if other != upper and is_iri(other)} | found
    name = known.wording.name(query.thing)
    said = f"{name} is disjoint with {in_order(known, found)}, and so with their subclasses."
    return listing(
        query,
        dict(sorted(found.items())),
        said if found else f"The graph names no class that is disjoint with {name}.",
    )


def _either_way(one: str, *links: Term) -> Callable[[AnswerIndexes, ParsedQuestion], Answer | None]:
    def answer(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
        graph, term = known.graph, query.thing
        found = {o: ((term, p, o),) for p in links for o in graph.objects(term, p)}
        found |= {s: ((s, p, term),) for p in links for s in graph.subjects(p, term)}
        notes: tuple[str, ...] = ()
        if OWL.equivalentClass in links and term in known.entailments.gaps.classes:
            above = known.entailments.above(term)
            same = known.entailments.among(above.terms, term)
            found = {other: (*above.terms[other], *facts) for other, facts in same.terms.items()} | found
            notes = tuple(note for note in (*above.notes, *same.notes) if is_incomplete([note]))
        others = {other: found[other] for other in sorted(found) if other != term}
        return replace(listing_of(known, query, others, one), notes=notes)

    return answer


def _labels(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    found: dict[Term, Facts] = {}
    for name in known.ontology.names(query.thing):
        if query.topic == "labels" or name.text != known.wording.name(query.thing):
            found.setdefault(name.literal, (name.fact,))
    return listing_of(known, query, found, query.topic[:-1]) if found or query.topic != "labels" else None


def _address(known: AnswerIndexes, query: ParsedQuestion) -> Answer:
    said = f"The IRI of {known.wording.name(query.thing)} is {query.thing}."
    return listing(query, {query.thing: tuple(known.graph.triples(query.thing)[:1])}, said)


_TOPICS: dict[str, Callable[[AnswerIndexes, ParsedQuestion], Answer | None]] = {
    **dict.fromkeys(("parents", "ancestors", "children", "descendants"), _tree),
    "kinds": _kinds,
    "types": _types,
    "instances": _instances,
    "examples": _examples,
    "members": _class_members,
    "siblings": _siblings,
    "domain": domain_or_range,
    "range": domain_or_range,
    "properties": properties_at,
    "restrictions": _restrictions,
    "disjoint": _disjoint,
    "inverse": _either_way("inverse", OWL.inverseOf),
    "equivalents": _either_way("equivalent", OWL.equivalentClass, OWL.equivalentProperty, OWL.sameAs, SKOS.exactMatch),
    "labels": _labels,
    "synonyms": _labels,
    "iri": _address,
    "definition": lambda known, query: definition(known, query.thing),
}
