"""Gather the values of some properties: by the rules, and by the OWL reasoner where they may miss some."""

from collections.abc import Sequence

from ..rdf.paths import Step
from ..rdf.terms import Term
from .entailments import having
from .indexes import AnswerIndexes
from .property_values import PropertyValue, linked
from .property_words import Steps


def gather(
    known: AnswerIndexes, anchors: Sequence[Term], steps: Steps, kind: Term, any_member: bool
) -> tuple[list[PropertyValue], list[str]]:
    """The values that are in `kind`, and notes. With `any_member`, a class also stands for each of its instances."""
    ontology, entailments = known.ontology, known.entailments
    found: dict[Term, PropertyValue] = {}
    # The narrowest property first, so that a topping is not called an ingredient.
    ordered = sorted(steps, key=lambda step: (len(ontology.narrower_steps(step)), step))
    for step in ordered:
        for link in (link for anchor in anchors for link in linked(ontology, anchor, step, any_member=any_member)):
            if link.value != kind or link.outward:
                found.setdefault(link.value, link)
    notes: list[str] = []
    for step, anchor in ((step, anchor) for step in ordered for anchor in anchors):
        if _is_open(known, anchor, step, any_member, bool(found)):
            is_class = ontology.is_class(anchor)
            others = [term for term in entailments.individuals if term not in found]
            more = entailments.proved(others, having(step.reversed(), anchor, is_class))
            for value, facts in more.terms.items():
                found[value] = PropertyValue(value, facts, Step(step.predicate), not step.inverse, is_class)
            notes += more.notes
    if kind:
        typed = entailments.among(found, kind)
        found = {
            v: link._replace(facts=(*link.facts, *typed.terms[v])) for v, link in found.items() if v in typed.terms
        }
        notes += typed.notes
    return [found[value] for value in ontology.without_aliases(found)], list(dict.fromkeys(notes))


def _is_open(known: AnswerIndexes, anchor: Term, step: Step, any_member: bool, has_values: bool) -> bool:
    """A thing's own values, once some are found, are looked into further only under a property chain or a rule."""
    gaps = known.entailments.gaps
    if any_member:
        return gaps.may_link(step.reversed(), anchor)
    if known.ontology.is_class(anchor):
        return False
    return gaps.is_derived(step) or (not has_values and gaps.may_link(step.reversed(), anchor))
