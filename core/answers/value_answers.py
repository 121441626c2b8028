"""Answer questions about the values of a property, in either direction."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ..ontology.class_hierarchy import EVERYTHING
from ..ontology.model import Facts, Restriction
from ..rdf.paths import Step
from ..rdf.terms import Term, is_blank, is_literal, text
from ..rdf.traversal import grouped
from ..rdf.vocabulary import OWL, RDFS
from ..text.english import counted
from ..text.stop_words import word_set
from .answer import Answer, number
from .gathering import gather
from .indexes import AnswerIndexes
from .listings import in_order
from .parsed_question import ParsedQuestion
from .property_values import PropertyValue, ends, is_transitive, linked, may_start
from .property_words import Steps
from .verbalisation import joined

_SOMEBODY = word_set("person human agent employee member user customer student")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")


def objects(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """The manager of X; what X is part of."""
    links, notes = gather(known, [query.thing], query.steps, query.kind, any_member=False)
    return _noted(_objects(known, query, links), notes)


def _objects(known: AnswerIndexes, query: ParsedQuestion, links: list[PropertyValue]) -> Answer | None:
    ontology, thing = known.ontology, query.thing
    bounds = [] if query.kind and not _covers(known, query.kind, query.steps) else _bounds(known, thing, query.steps)
    if ontology.is_class(thing) and query.count and (bounds or any(link.outward for link in links)):
        return _how_many_required(known, thing, links, bounds)
    if ontology.is_class(thing):
        links = [link for link in links if ontology.is_class(link.value)] + [
            link for link in links if link.outward and not ontology.is_class(link.value)
        ]
    elif any(not ontology.is_class(link.value) or not link.outward for link in links):
        return _answer(known, thing, _one_level(known, links), query)
    if bounds and (not links or any(link.outward and ontology.is_class(link.value) for link in links)):
        return _with_bounds(known, thing, links, bounds, query)
    return _answer(known, thing, links, query) if links else _not_stated(known, thing, query.steps, query)


def subjects(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Who manages Y; which pizzas have topping Y."""
    steps = tuple(step.reversed() for step in query.steps)
    links, notes = gather(known, query.value, steps, query.kind, any_member=True)
    # What every Y is linked to does not say what is linked to some Y, so it is only a last resort.
    links = [link for link in links if not (link.outward and known.ontology.is_class(link.value))] or links
    if not links:
        return _noted(_not_stated(known, query.value[0], steps, query), notes)
    kept = _one_level(known, links)
    answer = _answer(known, query.value[0], kept, query)
    if classes := [link.value for link in links if known.ontology.is_class(link.value)] if kept != links else []:
        answer = replace(answer, notes=(*answer.notes, f"It also holds for every {known.wording.names(classes)}."))
    return _noted(answer, notes)


def _noted(answer: Answer | None, notes: Iterable[str]) -> Answer | None:
    return answer and replace(answer, notes=(*notes, *answer.notes))


def owned(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Which cheeses does X have: the property goes unnamed."""
    steps = fitting(known, query.kind)
    if query.thing not in known.ontology.classes:  # having a father is not having a man
        steps = tuple(step for step in steps if step.inverse or ends(known.ontology, step))
    return _if_found(objects(known, replace(query, steps=steps)))


def by_range(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """The author of X, if just one of the properties that X can have leads to authors."""
    ontology = known.ontology
    steps = [Step(p) for p in known.graph.subjects(RDFS.range, query.kind) if may_start(ontology, query.thing, Step(p))]
    if len(steps) != 1 or query.thing in ontology.classes:
        return None
    return _if_found(objects(known, replace(query, steps=tuple(steps), kind="")))


def owners(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Which pizzas have Y."""
    return _if_fitting(known, query, subjects(known, replace(query, steps=fitting(known, query.value[0]))))


def holders(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Which employees have a manager."""
    ontology, wording = known.ontology, known.wording
    members = known.entailments.members(query.kind)
    found = {
        member: (*typing, *facts)
        for member, typing in members.terms.items()
        for step in query.steps
        for facts in list(ontology.values(member, step).values())[:1]
    }
    if not found:
        return None
    said = f"The graph gives {counted(len(found), 'instance')} of {wording.name(query.kind)} a value for "
    said += f"{_properties(known, query.steps)}: {wording.names(found)}."
    values = (number(len(found)),) if query.count else tuple(found)
    return Answer(
        said, "count" if query.count else "values", (query.kind,), values, _facts(found.values()), members.notes
    )


def container(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """In which department is X."""
    return _if_found(objects(known, replace(query, steps=known.relations.inside([query.kind]))))


def contents(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Who is in Y."""
    return _if_fitting(known, query, subjects(known, replace(query, steps=inside(known, query.value[0]))))


def place(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    return _if_found(objects(known, replace(query, steps=known.relations.place())))


def inside(known: AnswerIndexes, value: Term) -> Steps:
    """A property named after a place or a group puts a thing in it. One named "manager" does not."""
    kinds = [] if is_literal(value) else known.ontology.named(known.ontology.told(value))
    return known.relations.inside(kinds)


def fitting(known: AnswerIndexes, value: Term) -> Steps:
    """The properties that a bare "has" may mean before this value: those whose range it is in, or that have none."""
    ontology = known.ontology

    def fits(step: Step) -> bool:
        classes = ends(ontology, step)
        return is_literal(value) or not classes or any(ontology.falls_under(value, cls) is not None for cls in classes)

    return tuple(filter(fits, known.relations.having()))


def _if_found(answer: Answer | None) -> Answer | None:
    """The answer if it has values and facts. An empty one proves nothing where the property was guessed."""
    return answer if answer and answer.values and answer.facts else None


def _if_fitting(known: AnswerIndexes, query: ParsedQuestion, answer: Answer | None) -> Answer | None:
    """As `_if_found`, but "who" must find people: the cities in France do not answer "Who is in France?"."""

    def is_somebody(term: Term) -> bool:
        return any(name[-1] in _SOMEBODY for cls in known.ontology.told(term) for name in known.lexicon.names(cls))

    return (
        _if_found(answer) if answer and (not query.who or query.kind or all(map(is_somebody, answer.values))) else None
    )


def _one_level(known: AnswerIndexes, links: list[PropertyValue]) -> list[PropertyValue]:
    """The individuals among the values, or the classes if there are none. The two cannot be counted together."""
    return [link for link in links if not known.ontology.is_class(link.value)] or links


def _covers(known: AnswerIndexes, kind: Term, steps: Steps) -> bool:
    return any(kind in known.ontology.told(cls) for step in steps for cls in ends(known.ontology, step))


def _bounds(known: AnswerIndexes, thing: Term, steps: Steps) -> list[tuple[Restriction, Facts]]:
    """The restrictions that say "only" or how many."""
    ontology = known.ontology
    found = ontology.restrictions(ontology.told(thing))
    same = [one for step in steps for one in ontology.equivalent_steps(step)]
    return [(has, facts) for has, facts in found if has.kind not in ("some", "value") and has.step in same]


def _with_bounds(
    known: AnswerIndexes,
    thing: Term,
    links: list[PropertyValue],
    bounds: list[tuple[Restriction, Facts]],
    query: ParsedQuestion,
) -> Answer | None:
    ontology, wording = known.ontology, known.wording
    if query.count:
        return _how_many_required(known, thing, links, bounds)
    values = {link.value for link in links}
    closing = [facts for has, facts in bounds if has.kind == "only" and set(known.ontology.parts(has.filler)) == values]
    said = _sentences(known, thing, links)
    if closing and len(said) == 1:
        said, shown = [f"{said[0][:-1]}, and only {'those' if len(values) > 1 else 'that'}."], closing[:1]
    else:
        only = ontology.most_specific(has.filler for has, _ in bounds if has.kind == "only")
        bounds = [(has, facts) for has, facts in bounds if has.kind != "only" or has.filler in only]
        conditions = list(dict.fromkeys(wording.condition(has.node) for has, _ in bounds))
        said.append(f"{'It' if links else known.as_subject(thing, 'Every')} {joined(conditions)}.")
        shown = [facts for _, facts in bounds]
    answer = _answer(known, thing, links, query)
    return replace(answer, text=" ".join(said), intent="restrictions", facts=_facts([answer.facts, *shown]))


def _how_many_required(
    known: AnswerIndexes, thing: Term, links: list[PropertyValue], bounds: list[tuple[Restriction, Facts]]
) -> Answer | None:
    """Restrictions give a number only if they state one, or close the list of kinds."""
    wording, values = known.wording, {link.value for link in links}
    for has, facts in bounds:
        if has.kind == "exactly" and has.filler in EVERYTHING:
            said = f"{known.as_subject(thing, 'Every')} {wording.condition(has.node)}."
            return Answer(said, "count", (thing,), (number(has.amount),), facts)
    for has, facts in bounds:
        if has.kind == "only" and set(known.ontology.parts(has.filler)) == values:
            said = f"{counted(len(values), 'kind')}. {' '.join(_sentences(known, thing, links))[:-1]}, and only those."
            return Answer(said, "count", (thing,), (number(len(values)),), _facts([*(k.facts for k in links), facts]))
    said = ["The graph does not say exactly how many.", *_sentences(known, thing, links)]
    if conditions := list(dict.fromkeys(wording.condition(has.node) for has, _ in bounds)):
        said.append(f"{known.as_subject(thing, 'Every')} {joined(conditions)}.")
    return Answer(" ".join(said), "count", (thing,), (), _facts([*(k.facts for k in links), *(f for _, f in bounds)]))


def _answer(known: AnswerIndexes, anchor: Term, links: list[PropertyValue], query: ParsedQuestion) -> Answer:
    ontology = known.ontology
    # "How many pages does it have?" asks for the value, when that is a number.
    amounts = [link for link in links if query.count and is_literal(link.value) and _NUMBER.fullmatch(text(link.value))]
    links = amounts or links
    values = tuple(link.value for link in links)
    values = tuple(value for value in values if not (is_blank(value) and ontology.is_class(value))) or values
    said, facts = " ".join(_sentences(known, anchor, links)), _facts(link.facts for link in links)
    notes = _unchained(known, links)
    about = () if is_literal(anchor) else (anchor,)
    if len(values) == 1 and not is_literal(values[0]) and not ontology.is_class(values[0]):
        about = tuple(dict.fromkeys((*about, *values)))
    if query.count and not amounts:
        said = said.replace(f"Each of these {len(values):,} ", "Each ", 1)
        return Answer(said, "count", about, (number(len(values)),), facts, tuple(notes))
    by_class = any(ontology.is_class(value) for value in values) or ontology.is_class(anchor)
    return Answer(said, "restrictions" if by_class else "values", about, values, facts, tuple(notes))


def _unchained(known: AnswerIndexes, links: list[PropertyValue]) -> list[str]:
    ontology, values = known.ontology, {link.value for link in links}
    for link in links[:50]:
        onward = link.step if link.outward else link.step.reversed()
        stops = link.value in ontology.classes and not is_transitive(ontology, onward)
        if stops and any(more.value not in values for more in linked(ontology, link.value, onward)):
            return [f"{_properties(known, (onward,))} is not declared transitive, so its chains are not followed."]
    return []


def _sentences(known: AnswerIndexes, anchor: Term, links: list[PropertyValue]) -> list[str]:
    wording, said = known.wording, []
    groups = grouped(((not link.outward, link.step, link.of_member), link.value) for link in links)
    for (inward, step, of_member), values in sorted(groups.items()):
        verb, name = wording.step(step), ("some " if of_member else "") + wording.name(anchor)
        if not inward:
            annotated = all(link.facts and link.facts[0][1] == step.predicate for link in links)
            subject = f"S{name[1:]}" if of_member else name if annotated else known.as_subject(anchor, "Every")
            said.append(f"{subject} {verb} {in_order(known, values)}")
        elif len(values) == 1:
            said.append(f"{known.as_subject(values[0], 'Every')} {verb} {name}")
        else:
            said.append(f"Each of these {len(values):,} {verb} {name}: {in_order(known, values)}")
    return [sentence.removesuffix(".") + "." for sentence in said]


def _not_stated(known: AnswerIndexes, anchor: Term, steps: Steps, query: ParsedQuestion) -> Answer | None:
    """The answer that the graph does not say, or None if the term could not have the property at all."""
    ontology, wording = known.ontology, known.wording
    steps = tuple(step for step in steps if may_start(ontology, anchor, step))
    if not steps or (
        query.kind and not _covers(known, query.kind, steps) and not _below_range(known, query.kind, steps)
    ):
        return None
    restricted = any(known.graph.subjects(OWL.onProperty, step.predicate) for step in steps)
    if ontology.is_class(anchor) and (not restricted or (ontology.members(anchor) and not query.value)):
        return None
    verb, name = wording.step(Step(steps[0].predicate)), wording.name(anchor)
    what = f"any {wording.name(query.kind)}" if query.kind else "anything"
    claim = f"{what} {verb} {name}" if steps[0].inverse else f"{name} {verb} {what}"
    if not steps[0].inverse and not query.kind and verb.startswith("has "):
        claim = f"{known.as_subject(anchor)} has any {verb.removeprefix('has ')}"
    return Answer(f"The graph does not say that {claim}.", "values", (anchor,))


def _below_range(known: AnswerIndexes, kind: Term, steps: Steps) -> bool:
    return any(cls in known.ontology.told(kind) for step in steps for cls in ends(known.ontology, step))


def _properties(known: AnswerIndexes, steps: Steps) -> str:
    return joined(list(dict.fromkeys(f"“{known.wording.property_words(step.predicate)}”" for step in steps)), "or")


def _facts(groups: Iterable[Facts]) -> Facts:
    return tuple(fact for group in groups for fact in group)
