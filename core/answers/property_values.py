"""Find the values of a property, from the triples of individuals and the restrictions on classes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..ontology.class_hierarchy import EVERYTHING
from ..ontology.model import Facts, Restriction
from ..rdf.paths import Step
from ..rdf.terms import Term, is_blank, is_literal
from ..rdf.vocabulary import OWL, RDF
from .classification import Classifier

_POINTING = (OWL.someValuesFrom, OWL.hasValue, OWL.onClass, OWL.allValuesFrom)


class PropertyValue(NamedTuple):
    value: Term
    facts: Facts
    step: Step  # from the subject of the sentence that states the link
    outward: bool  # whether that subject is the thing asked about, or the value
    of_member: bool = False  # whether it holds of an instance of the class asked about, and not of the class


def linked(ontology: Classifier, anchor: Term, step: Step, *, any_member: bool = False) -> list[PropertyValue]:
    """The values of a step from a term. With `any_member`, a class also stands for each of its instances."""
    found = {link.value: link for link in reversed(_direct(ontology, anchor, step, any_member))}
    for chain in [one for one in ontology.narrower_steps(step) if is_transitive(ontology, one)]:
        reached = {link.value: link for link in _direct(ontology, anchor, chain, any_member)}
        # The closure has chained the triples already, but not the restrictions.
        restricted = any(ontology.graph.subjects(OWL.onProperty, p) for p, *_ in ontology.narrower_steps(chain))
        for link in (waiting := list(reached.values()) if restricted else []):
            for onward in _direct(ontology, link.value, chain, any_member):
                follows = onward.outward == link.outward or not ontology.is_class(link.value)
                if follows and onward.value not in reached and onward.value != anchor:
                    reached[onward.value] = link._replace(value=onward.value, facts=(*link.facts, *onward.facts))
                    waiting.append(reached[onward.value])
        found = reached | found
    return sorted(found.values())


def is_transitive(ontology: Classifier, step: Step) -> bool:
    return (step.predicate, RDF.type, OWL.TransitiveProperty) in ontology.graph


def _direct(ontology: Classifier, anchor: Term, step: Step, any_member: bool) -> list[PropertyValue]:
    is_class = ontology.is_class(anchor)
    members = ontology.members(anchor) if is_class and any_member else {}
    stated, outward = Step(step.predicate), not step.inverse
    found = [
        PropertyValue(value, (*facts, *typing), stated, outward, member != anchor)
        for member, typing in ({anchor: ()} | members).items()
        for value, facts in ontology.values(member, step).items()
    ]
    if not is_literal(anchor):
        required = [(has, facts) for has, facts in ontology.stated(anchor, step) if has.requires and has.node != anchor]
        # What must have a base, and has only thin ones, has a thin one.
        required += [
            (limit._replace(kind="some", step=has.step), (*facts, *more))
            for has, facts in required
            for limit, more in ontology.limits(ontology.above(anchor), has.step)
            if has.kind != "value" and limit.filler in ontology.classes
            if all(ontology.falls_under(other.filler, limit.filler) is None for other, _ in required)
        ]
        exact = [has.filler for has, _ in required if has.kind == "value"] + [link.value for link in found]
        # "Some Topping" adds nothing to "some Ham", nor to a value that is known.
        kinds = ontology.most_specific(has.filler for has, _ in required if has.kind != "value")
        kinds = [
            k for k in kinds if k not in EVERYTHING and not any(is_literal(v) or k in ontology.told(v) for v in exact)
        ]
        found += [
            PropertyValue(has.filler, facts, has.step, True)
            for has, facts in required
            if has.filler in (*kinds, *exact)
        ]
    return found + list(_inward(ontology, anchor, step, members))


def _inward(ontology: Classifier, anchor: Term, step: Step, members: Iterable[Term]) -> Iterator[PropertyValue]:
    """The classes, and their instances, that have a restriction which points at the anchor."""
    graph, steps = ontology.graph, ontology.narrower_steps(step.reversed())
    fillers = [anchor, *members]
    if ontology.is_class(anchor):
        fillers = list(dict.fromkeys((*ontology.told_below(anchor), *ontology.below(anchor), *fillers)))
    for filler in fillers:
        for node in (node for p in _POINTING for node in graph.subjects(p, filler)):
            for has in ontology.restrictions_at(node):
                if (has.requires or has.kind == "only") and has.filler == filler and has.step in steps:
                    within = (ontology.falls_under(filler, anchor) or ()) if filler != anchor else ()
                    yield from (
                        PropertyValue(term, (*facts, *within), has.step, False) for term, facts in _bound(ontology, has)
                    )


def _bound(ontology: Classifier, has: Restriction) -> Iterator[tuple[Term, Facts]]:
    """The classes and individuals under a restriction. For an "only", those that also have some value."""
    for lower in ontology.told_below(has.node):
        path = ontology.told(lower).get(has.node, ())
        found = [(member, ((member, RDF.type, lower), *path)) for member in ontology.graph.subjects(RDF.type, lower)]
        for term, facts in found if is_blank(lower) else [(lower, path), *found]:
            reasons = [()] if has.requires else [why for one, why in ontology.stated(term, has.step) if one.requires]
            yield from ((term, (*facts, *why)) for why in reasons[:1])


def ends(ontology: Classifier, step: Step) -> list[Term]:
    """The classes that are declared for where a step arrives."""
    ways = ontology.equivalent_steps(step)
    found = (cls for way in ways for cls in (ontology.domains if way.inverse else ontology.ranges)(way.predicate))
    return [cls for cls in dict.fromkeys(found) if cls not in EVERYTHING]


def may_be(ontology: Classifier, term: Term, classes: list[Term]) -> bool:
    """Whether a thing is in one of the classes, or is of a kind that one of them narrows: a person may be an author."""
    kinds = [term] if term in ontology.classes else ontology.types(term)
    wider = any(kind in ontology.told(cls) for kind in kinds for cls in classes)
    return wider or any(ontology.falls_under(term, cls) is not None for cls in classes)


def may_start(ontology: Classifier, anchor: Term, step: Step) -> bool:
    """Whether such a thing can have the property: it is in the domain, or others of its kind have a value."""
    graph = ontology.graph
    if is_literal(anchor):
        return False
    if starts := ends(ontology, step.reversed()):
        return may_be(ontology, anchor, starts)
    if ontology.is_class(anchor):
        return any(graph.subjects(OWL.onProperty, one.predicate) for one in ontology.narrower_steps(step))
    kinds = set(ontology.types(anchor))
    kinds.update(ontology.most_specific(cls for cls in ontology.named(ontology.told(anchor)) if cls not in kinds))
    holders = (pair[one.inverse] for one in ontology.narrower_steps(step) for pair in graph.pairs(one.predicate))
    return any(not kinds or not kinds.isdisjoint(graph.objects(holder, RDF.type)) for holder in holders)
