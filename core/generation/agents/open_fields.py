"""Which of a node's values and links a model may write, choose or decline."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from ...rdf.paths import Step
from ...rdf.terms import Term, datatype, is_iri, is_literal, local_name, text
from ...rdf.vocabulary import RDF, SKOS, XSD
from ..job import Job
from ..solver.working_graph import triple_of
from ..values import ValueSpec
from .fields import Field

_MOST_OPTIONS, _MOST_TARGETS = 30, 12
_EXAMPLE_HOST = re.compile(r"(^|\.)example\.(org|com|net)$")


def name_of(job: Job, node: Term) -> str:
    """What a model calls a node."""
    if node in job.things and is_well_known(job, node):
        return f"iri-{job.things[node].id}"
    return local_name(node) if node.startswith((f"<{job.scope.base}", "_:")) else job.prefixes.shorten(node).strip("<>")


def is_well_known(job: Job, node: Term) -> bool:
    """Whether the solver gave a node an IRI that means something already, as a language's or a licence's does."""
    facts = job.layout.working.nodes.get(node)
    return bool(facts and facts.role == "new" and is_iri(node) and not node.startswith(f"<{job.scope.base}"))


def fields_of(job: Job, node: Term, held: Mapping[Term, Sequence[Term]]) -> list[Field]:
    """`held` is what the draft says of the node, by predicate."""
    # Such a node's values say what its IRI stands for, and a model that changed them would make them lie.
    if is_well_known(job, node) and node not in job.things:
        return []
    slots: dict[Term, list[tuple[Term, ValueSpec]]] = {}
    for (predicate, placeholder), spec in job.describer.slots(node).items():
        slots.setdefault(predicate, []).append((placeholder, spec))
    found = (
        _free_values(job, node, predicate, values, slots[predicate])
        if len(slots.get(predicate, ())) == len(values)
        else _choice(job, node, predicate, values)
        for predicate, values in held.items()
        if predicate != RDF.type and not any((node, predicate, value) in job.given for value in values)
    )
    return [field for field in found if field]


def _free_values(
    job: Job, node: Term, predicate: Term, values: Sequence[Term], slots: Sequence[tuple[Term, ValueSpec]]
) -> Field:
    least = sum(job.layout.origin((node, predicate, placeholder)) != "added" for placeholder, _ in slots)
    plan, spec, most = job.plan, slots[0][1], len(values)
    languages = tuple(filter(None, (plan.language, *plan.further_languages)))
    is_text = is_literal(values[0]) and datatype(values[0]) in (XSD.string, RDF.langString)
    if not (is_text and spec.datatype in (None, RDF.langString) and not spec.patterns) or languages in ((), ("en",)):
        return Field(predicate, tuple(values), least, most, tuple(slots))
    limits = (prop.most for prop in job.layout.optionals.demands.constraints(node, Step(predicate)))
    most = max(most, min([most * len(languages), *(limit for limit in limits if limit is not None)]))
    return Field(predicate, tuple(values), least, most, tuple(slots), languages=languages)


def _choice(job: Job, node: Term, predicate: Term, values: Sequence[Term]) -> Field | None:
    """The links, or members of a list, that the solver chose. The plan's own are not open to choice again."""
    layout, step = job.layout, Step(predicate)
    if node not in layout.working.nodes or layout.working.is_given(node):
        return None
    origins = {value: layout.origin((node, predicate, value)) for value in values}
    chosen = [value for value in values if origins[value] != "planned" and not has_echo(job, node, predicate, value)]
    if not chosen or any(prop.has_values for prop in layout.optionals.demands.constraints(node, step)):
        return None
    least = sum(origins[value] == "required" for value in chosen)
    # A value that a definition or a negation reads may decide what the node is.
    implied = layout.working.contract.roles.implied(step)
    is_read = layout.working.contract.from_owl and any(layout.watchers.get((node, held)) for held in implied)
    others = [] if is_read else _members(job, node, step) or _planned_targets(job, node, step, chosen[0])
    options = dict.fromkeys((*chosen, *(other for other in others if other not in values)))
    authority = _authority(chosen[0]) if is_well_known(job, chosen[0]) else ""
    if least == len(options) and not authority:
        return None
    names = {text(option) if is_literal(option) else name_of(job, option): option for option in options}
    return Field(predicate, tuple(chosen), least, len(chosen), options=names, authority=authority)


def _authority(code: Term) -> str:
    """How an IRI starts that may stand in this one's place: one of the same registry, or for a made-up page any."""
    address = urlsplit(text(code))
    if _EXAMPLE_HOST.search(address.netloc):
        return f"{address.scheme}://"
    return f"{address.scheme}://{address.netloc}/" if address.netloc else ""


def has_echo(job: Job, node: Term, predicate: Term, value: Term) -> bool:
    """Whether the data says the same by an inverse or a superproperty too, which would have to change with it."""
    working = job.layout.working

    def is_written(s: Term, p: Term, o: Term) -> bool:
        return o in working.about(s).get(p, ())

    same = (triple_of(node, held, value) for held in working.contract.roles.implied(Step(predicate)))
    return any(triple != (node, predicate, value) and is_written(*triple) for triple in same)


def _members(job: Job, node: Term, step: Step) -> list[Term]:
    """The members of a list or a code list that could be values of this step."""
    optionals, found = job.layout.optionals, dict[Term, None]()
    for need in optionals.demands.needs(node, step):
        listed = [
            i for cls in need.classes[:1] if optionals.heuristics.is_code_list(cls) for i in job.hints.individuals[cls]
        ]
        found |= dict.fromkeys(listed if need.among is None else need.among)
    return list(found) if len(found) <= _MOST_OPTIONS else []


def _planned_targets(job: Job, node: Term, step: Step, held: Term) -> list[Term]:
    """The plan's things that are of a class which this step may lead to."""
    working = job.layout.working
    if held not in working.nodes:
        return []
    wanted = [need.classes for need in job.layout.optionals.demands.needs(node, step) if need.classes]
    wanted = wanted or [tuple(working.shown.get(held, ()))[:1]]
    fitting = (
        thing
        for thing in job.things
        if thing != node and any(classes and working.kinds[thing].keys() >= set(classes) for classes in wanted)
    )
    return [thing for thing in fitting if not _is_other_code(job, thing, step)][:_MOST_TARGETS]


def _is_other_code(job: Job, thing: Term, step: Step) -> bool:
    """Whether the plan uses a code for something else. A theme is no status, though both are concepts."""
    uses = {p for _, p, o in job.layout.planned_links if o == thing}
    return bool(uses) and step.predicate not in uses and SKOS.Concept in job.layout.working.kinds[thing]
