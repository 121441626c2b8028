"""Answers about the ontology's own structure: what is above, below and in a class, and what a property joins."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from ..graph.names import is_label
from ..owl.declarations import declared_classes, declared_properties
from ..owl.hierarchy import DOMAIN_INCLUDES, RANGE_INCLUDES
from ..rdf.terms import Term, is_blank, is_iri, is_literal, local_name, text
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS, is_built_in
from ..shapes.paths import Step
from .answer import Answer, number
from .definitions import conditions, definition
from .knowledge import Knowledge
from .query import INCOMPLETE, Query
from .taxonomy import Facts, Reached
from .trees import relatives
from .wording import counted

_NOUNS = {
    "class": ("superclass", "superclasses", "subclass", "subclasses"),
    "property": ("superproperty", "superproperties", "subproperty", "subproperties"),
    "concept": ("broader concept", "broader concepts", "narrower concept", "narrower concepts"),
}


def structure(known: Knowledge, query: Query) -> Answer | None:
    """For a class, a property or a concept. An individual's "parents" and "type" are first looked for as properties."""
    return topic(known, query) if sort_of(known, query.thing) in _NOUNS else None


def topic(known: Knowledge, query: Query) -> Answer | None:
    return _counting(_TOPICS[query.topic](known, query), query)


def sort_of(known: Knowledge, term: Term) -> str:
    taxonomy = known.taxonomy
    if term in taxonomy.classes or term in taxonomy.properties:
        return "class" if term in taxonomy.classes else "property"
    return "concept" if taxonomy.is_concept(term) else "individual"


def _counting(answer: Answer | None, query: Query) -> Answer | None:
    if answer is None or not query.count:
        return answer
    if query.topic in ("definition", "restrictions"):
        return None
    unsure = not answer.values and any("incomplete" in note for note in answer.notes)
    return replace(answer, intent="count", values=() if unsure else (number(len(answer.values)),))


def _listing(known: Knowledge, query: Query, found: Reached, said: str, notes: Iterable[str] = ()) -> Answer:
    facts = tuple(fact for group in found.values() for fact in group)
    return Answer(said, query.topic, (query.thing,) if query.thing else (), tuple(found), facts, tuple(notes))


def _has(known: Knowledge, query: Query, found: Reached, one: str, many: str = "") -> Answer:
    wording = known.wording
    name = wording.name(query.thing)
    if not found:
        return _listing(known, query, found, f"The graph gives no {one} of {name}.")
    said = f"{name} has {counted(len(found), one, many)}: {_names(known, found)}"
    return _listing(known, query, found, said.removesuffix(".") + ".")


def _names(known: Knowledge, terms: Iterable[Term]) -> str:
    terms = list(terms)
    return known.wording.names(
        sorted(terms, key=lambda t: known.wording.name(t).casefold()) if len(terms) < 1000 else terms
    )


def _incomplete(known: Knowledge, cls: Term) -> list[str]:
    taxonomy = known.taxonomy
    unsure = cls in taxonomy.classes and taxonomy.is_defined(cls) and not taxonomy.is_primitive(cls)
    return [INCOMPLETE.format(known.wording.name(cls))] * unsure


def _tree(known: Knowledge, query: Query) -> Answer | None:
    if (sort := sort_of(known, query.thing)) not in _NOUNS:
        return None
    upward, name = query.topic in ("parents", "ancestors"), known.wording.name(query.thing)
    one, many = _NOUNS[sort][:2] if upward else _NOUNS[sort][2:]
    everything, direct = relatives(known.taxonomy, query.thing, upward)
    found = everything if query.topic in ("ancestors", "descendants") else {term: everything[term] for term in direct}
    notes = [] if upward else _incomplete(known, query.thing)
    if not found:
        said = (
            f"The graph does not say which classes are kinds of {name}."
            if notes
            else f"The graph gives no {one} of {name}."
        )
        return _listing(known, query, found, said, notes)
    told = known.taxonomy.told
    met = [t for t in direct if sort == "class" and not (t in told(query.thing) or query.thing in told(t))]
    stated, further = [term for term in direct if term not in met], [term for term in found if term not in direct]
    if len(found) == len(stated):
        kind = "direct " * (len(everything) > len(found))
        said = f"{name} has {counted(len(found), kind + one, kind + many)}: {_names(known, found)}."
    else:
        parts = {"Directly": stated, "By meeting a definition": met, f"Further {'up' if upward else 'down'}": further}
        said = f"{name} has {counted(len(found), one, many)}. "
        said += " ".join(f"{how}: {_names(known, terms)}." for how, terms in parts.items() if terms)
    return _listing(known, query, found, said, notes)


def _kinds(known: Knowledge, query: Query) -> Answer | None:
    """The types of a class are below it, and those of an individual above. Grapes may be a class's instances."""
    if sort_of(known, query.thing) == "individual":
        return _types(known, query)
    answer = _tree(known, replace(query, topic="descendants"))
    if answer and not answer.values and known.taxonomy.members(query.thing):
        return _instances(known, replace(query, topic="instances"))
    return answer


def _instances(known: Knowledge, query: Query) -> Answer | None:
    taxonomy, cls = known.taxonomy, query.thing
    if cls not in taxonomy.classes:
        return None
    found, same = {}, set()
    for member, facts in taxonomy.members(cls).items():
        if member not in same:
            same.update(taxonomy.aliases(member))
            found[member] = facts
    answer, notes = _has(known, query, found, "instance"), _incomplete(known, cls)
    if notes and not found:
        answer = replace(
            answer, text=f"The graph does not say which things are instances of {known.wording.name(cls)}."
        )
    if below := taxonomy.below(cls):
        notes.append(f"It has {counted(len(below), 'subclass', 'subclasses')}, which are not counted here.")
    return replace(answer, notes=tuple(notes))


def _examples(known: Knowledge, query: Query) -> Answer | None:
    if known.taxonomy.members(query.thing) or (
        query.thing in known.taxonomy.classes and not known.taxonomy.below(query.thing)
    ):
        return _instances(known, replace(query, topic="instances"))
    return _tree(known, replace(query, topic="descendants"))


def members(known: Knowledge, query: Query) -> Answer | None:
    """Which pizzas are there: the instances, or failing those the kinds."""
    return topic(known, replace(query, thing=query.kind, topic="examples"))


def members_of_both(known: Knowledge, query: Query) -> Answer | None:
    """Which toppings are spicy."""
    taxonomy, wording = known.taxonomy, known.wording
    if query.thing not in taxonomy.classes or query.thing == query.kind:
        return None
    for source in (taxonomy.members, taxonomy.below):
        both = ((term, facts, taxonomy.falls_under(term, query.kind)) for term, facts in source(query.thing).items())
        if found := {term: (*facts, *more) for term, facts, more in both if more is not None}:
            said = f"{len(found):,} {'is' if len(found) == 1 else 'are'} under both {wording.names([query.kind, query.thing])}"
            notes = _incomplete(known, query.thing) + _incomplete(known, query.kind)
            answer = _listing(
                known, replace(query, topic="instances"), found, f"{said}: {_names(known, found)}.", notes
            )
            return _counting(answer, query)
    return members(known, replace(query, kind=query.thing)) if query.kind in taxonomy.told(query.thing) else None


def _types(known: Knowledge, query: Query) -> Answer | None:
    taxonomy, term = known.taxonomy, query.thing
    if term in taxonomy.classes:
        return None
    above = taxonomy.above(term)
    found = {cls: above[cls] for cls in sorted(taxonomy.most_specific(taxonomy.named(above)))}
    if not found:
        return None
    return _listing(known, query, found, f"{known.wording.name(term)} is an instance of {_names(known, found)}.")


def classification(known: Knowledge, query: Query) -> Answer | None:
    """What kind of pizza is X."""
    if query.kind and known.taxonomy.falls_under(query.thing, query.kind) is None:
        return None
    is_individual = sort_of(known, query.thing) == "individual"
    return None if query.count else topic(known, replace(query, topic="types" if is_individual else "parents"))


def _siblings(known: Knowledge, query: Query) -> Answer | None:
    if sort_of(known, query.thing) not in _NOUNS:
        return None
    above, parents = relatives(known.taxonomy, query.thing, upward=True)
    found: dict[Term, Facts] = {}
    for parent in parents:
        if query.thing not in known.taxonomy.classes or parent in known.taxonomy.told(query.thing):
            below, children = relatives(known.taxonomy, parent, upward=False)
            found |= {child: (*above[parent], *below[child]) for child in children if child != query.thing}
    return _has(known, query, found, "sibling")


def _end(known: Knowledge, query: Query) -> Answer | None:
    """A property without a domain of its own has that of a superproperty, or the range of its inverse."""
    graph, taxonomy, p = known.graph, known.taxonomy, query.thing
    if p not in taxonomy.properties:
        return None
    sides = (RDFS.domain, *DOMAIN_INCLUDES), (RDFS.range, *RANGE_INCLUDES)
    own, other = sides if query.topic == "domain" else sides[::-1]
    turned = [(q, other, (q, OWL.inverseOf, p)) for q in graph.subjects(OWL.inverseOf, p)]
    turned += [(q, other, (p, OWL.inverseOf, q)) for q in graph.objects(p, OWL.inverseOf)]
    above = [(q, own[:1], (p, RDFS.subPropertyOf, q)) for q in graph.objects(p, RDFS.subPropertyOf)]
    found: dict[Term, Facts] = {cls: ((p, side, cls),) for side in own for cls in graph.objects(p, side)}
    found = found or {c: (via, (q, s, c)) for q, ways, via in turned + above for s in ways for c in graph.objects(q, s)}
    if not found:
        return _has(known, query, found, query.topic)
    loose = all(facts[-1][1] not in (RDFS.domain, RDFS.range) for facts in found.values())
    said = f"The {query.topic} of {known.wording.name(p)} {'includes' if loose else 'is'} {_names(known, found)}."
    parts = {
        part: facts for cls, facts in found.items() for part in is_blank(cls) and taxonomy.alternatives(cls) or [cls]
    }
    return _listing(known, query, parts, said)


def properties_at(known: Knowledge, query: Query) -> Answer | None:
    """The properties whose domain, or range, a class is in."""
    graph, taxonomy = known.graph, known.taxonomy
    if query.thing not in taxonomy.classes:
        return _TOPICS["definition"](known, query) if query.topic == "properties" else None
    sides = (RDFS.range, *RANGE_INCLUDES) if query.topic == "range" else (RDFS.domain, *DOMAIN_INCLUDES)
    found: dict[Term, Facts] = {}
    for cls, path in taxonomy.told(query.thing).items():
        found = {p: (*path, (p, side, cls)) for side in sides for p in graph.subjects(side, cls) if is_iri(p)} | found
    if query.topic == "properties":
        restricted = taxonomy.restrictions(taxonomy.told(query.thing))
        found = {has.step.predicate: facts for has, facts in restricted if not has.step.inverse} | found
    own = sorted(p for p, facts in found.items() if len(facts) == 1 or all(is_blank(fact[2]) for fact in facts[-1:]))
    inherited, name = sorted(set(found) - set(own)), known.wording.name(query.thing)
    said = f"{counted(len(found), 'property', 'properties')} can {'point to' if query.topic == 'range' else 'describe'} {name}"
    said += f": {_names(known, own)}." if own else "."
    said += f" Through its superclasses: {_names(known, inherited)}." * bool(inherited)
    said = said if found else f"The graph declares no such property for {name}."
    return _listing(known, replace(query, topic="properties"), dict(sorted(found.items())), said)


def _restrictions(known: Knowledge, query: Query) -> Answer | None:
    taxonomy, wording, term = known.taxonomy, known.wording, query.thing
    if term not in taxonomy.classes:
        return None
    if not (found := conditions(known, term)):
        return _has(known, query, found, "restriction")
    said = f"Every {wording.name(term)} {'; '.join(dict.fromkeys(map(wording.condition, found)))}."
    fillers = [has.filler for node in found for has in taxonomy.restrictions_at(node) if not is_blank(has.filler)]
    values = tuple(dict.fromkeys(filler for filler in fillers if filler != OWL.Thing)) or tuple(found)
    return replace(_listing(known, query, found, said), values=values)


def _disjoint(known: Knowledge, query: Query) -> Answer | None:
    taxonomy = known.taxonomy
    if query.thing not in taxonomy.classes:
        return None
    found: dict[Term, Facts] = {}
    for upper, path in taxonomy.told(query.thing).items():
        for group, fact in taxonomy.disjoint.get(upper, ()):
            found = {other: (*path, fact) for other in group if other != upper and is_iri(other)} | found
    name = known.wording.name(query.thing)
    said = f"{name} is disjoint with {_names(known, found)}, and so with their subclasses."
    return _listing(
        known,
        query,
        dict(sorted(found.items())),
        said if found else f"The graph names no class that is disjoint with {name}.",
    )


def _either_way(one: str, *links: Term) -> Callable[[Knowledge, Query], Answer | None]:
    def answer(known: Knowledge, query: Query) -> Answer | None:
        graph, term = known.graph, query.thing
        found = {o: ((term, p, o),) for p in links for o in graph.objects(term, p)}
        found |= {s: ((s, p, term),) for p in links for s in graph.subjects(p, term)}
        return _has(known, query, {other: found[other] for other in sorted(found) if other != term}, one)

    return answer


def _labels(known: Knowledge, query: Query) -> Answer | None:
    graph, term = known.graph, query.thing
    facts = [fact for fact in graph.triples(term) if is_label(fact[1]) or local_name(fact[1]).endswith("Synonym")]
    found: dict[Term, Facts] = {}
    for fact in facts:
        for value in [fact[2]] if is_literal(fact[2]) else graph.objects(fact[2], RDFS.label):
            if query.topic == "labels" or text(value) != known.wording.name(term):
                found.setdefault(value, (fact,))
    return _has(known, query, found, query.topic[:-1]) if found or query.topic != "labels" else None


def _address(known: Knowledge, query: Query) -> Answer:
    said = f"The IRI of {known.wording.name(query.thing)} is {query.thing}."
    return _listing(known, query, {query.thing: tuple(known.graph.triples(query.thing)[:1])}, said)


def census(known: Knowledge, query: Query) -> Answer | None:
    """The classes, properties or individuals of the whole graph."""
    graph, taxonomy, what = known.graph, known.taxonomy, query.topic
    # A school's graph has classes of its own.
    if any(taxonomy.members(cls) for cls in known.lexicon.whole((what,)) if not is_built_in(cls)):
        return None
    if what == "triples":
        said = f"The graph has {len(graph):,} triples, with those that its rules infer."
        return Answer(said, "count", (), (number(len(graph)),)) if query.count else None
    classes = declared_classes(graph) & taxonomy.classes or taxonomy.classes
    concepts = (
        [term for term in graph.all_subjects() if is_iri(term) and taxonomy.is_concept(term)]
        if "concept" in what
        else []
    )
    kinds: Mapping[str, Callable[[], Iterable[Term]]] = {
        "classes": lambda: classes,
        "concepts": lambda: concepts or classes,
        "top classes": lambda: (
            c for c in classes if all(c in taxonomy.told(up) for up in taxonomy.named(taxonomy.told(c)))
        ),
        "top concepts": lambda: (
            [c for c in concepts if not taxonomy.values(c, Step(SKOS.broader))] or kinds["top classes"]()
        ),
        "properties": lambda: declared_properties(graph) & taxonomy.properties or taxonomy.properties,
        "individuals": lambda: taxonomy.individuals,
    }
    declared = OWL[f"{what.split()[0].title()}Property"]
    terms = kinds[what]() if what in kinds else filter(is_iri, graph.subjects(RDF.type, declared))
    found = {t: tuple((t, RDF.type, c) for c in list(graph.objects(t, RDF.type))[:1]) for t in sorted(terms)}
    said = f"{what.capitalize()} in the graph: {len(found):,}."
    said += "" if query.count or not found else f" {_names(known, found)}."
    return _counting(_listing(known, query, found, said), query)


_TOPICS: dict[str, Callable[[Knowledge, Query], Answer | None]] = {
    **dict.fromkeys(("parents", "ancestors", "children", "descendants"), _tree),
    "kinds": _kinds,
    "types": _types,
    "instances": _instances,
    "examples": _examples,
    "siblings": _siblings,
    "domain": _end,
    "range": _end,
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
