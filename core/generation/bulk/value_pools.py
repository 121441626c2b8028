"""Pools of texts from a model for bulk data: what to ask for, and which answers are good enough to use."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ...rdf.paths import TYPE
from ...rdf.terms import Term, datatype, is_literal, language, literal, text
from ...rdf.vocabulary import RDF, XSD
from ..agents.fields import record_schema
from ..agents.plausibility import absurdity
from ..job import Job
from ..values import ValueSpec, admits
from ..values.entity_name import class_noun
from ..values.kinds import kind_of

NAME = "name"
Pools = Mapping[str, Mapping[str, Sequence[str]]]  # a model's texts, by the names of the class and of the property

CALLS, VALUES = 8, 30
_FIELDS, _FEWEST, _LONGEST_NAME = 4, 8, 80
_NAMING = re.compile(r"\b(?:name|label|title)$")
_NOT_PROSE = re.compile(r"[<>{}\\`]|://|[\x00-\x1f\ud800-\udfff]")


class PoolRequest(NamedTuple):
    """The texts to ask for, for one class."""

    cls: Term
    node: Term  # an instance in the scenario
    noun: str
    definition: str
    fields: dict[str, tuple[ValueSpec, Term]]  # with the solver's value

    @property
    def schema(self) -> dict[str, Any]:
        return record_schema({name: {"type": "array", "items": {"type": "string"}} for name in self.fields})


def pool_requests(job: Job, counted: Collection[Term]) -> list[PoolRequest]:
    """Counted classes first, then those with the most texts. People's names, codes and keys stay the solver's."""
    working, found, weights = job.layout.working, {}, Counter[str]()
    for node in (node for node, facts in working.nodes.items() if facts.role == "new" and not facts.noun):
        if not (types := list(working.values(node, TYPE))):
            continue
        subject, slots = job.describer.subject(node), job.describer.slots(node)
        fields: dict[str, tuple[ValueSpec, Term]] = {}
        for (_, p, plain), (_, _, value) in zip(working.triples(node), job.describer.describe(node), strict=True):
            spec = slots.get((p, plain))
            if not spec or spec.unique or spec.patterns or not is_literal(value):
                continue
            if datatype(value) not in (XSD.string, RDF.langString):
                continue
            if text(value) == job.describer.writer.name(subject):
                fields |= {} if kind_of(subject.classes).family == "person" else {NAME: (spec, value)}
            elif re.fullmatch(r"[^\W\d_][^@/]*", text(value)) and not _NAMING.search(spec.name):
                fields[spec.name] = (spec, value)
        if fields:
            request = found.setdefault(
                noun := class_noun(subject), PoolRequest(types[0], node, noun, subject.definition, {})
            )
            request.fields.update(sorted(fields.items(), key=lambda field: field[0] != NAME))
            weights[noun] += len(fields) + (1000 if any(cls in working.classes(node) for cls in counted) else 0)
    chosen = (found[noun] for noun, _ in weights.most_common(CALLS))
    return [request._replace(fields=dict([*request.fields.items()][:_FIELDS])) for request in chosen]


def accepted(request: PoolRequest, reply: Any) -> dict[str, list[str]]:
    """A property gets a pool only if enough different values fit it. Otherwise the solver's are the better ones."""
    pools = {}
    for name, (spec, usual) in request.fields.items() if isinstance(reply, Mapping) else ():
        offered = reply.get(name)
        texts = (value.strip() for value in offered if isinstance(value, str)) if isinstance(offered, list) else ()
        fitting = (value for value in texts if _fits(value, spec, usual, name == NAME))
        # "Item 1" and "item 2" are one value.
        distinct = {re.sub(r"[\W\d_]+", "", value.casefold()): value for value in fitting}
        if len(kept := [value for letters, value in distinct.items() if len(letters) > 1]) >= _FEWEST:
            pools[name] = kept[: 2 * VALUES]
    return pools


def _fits(value: str, spec: ValueSpec, usual: Term, is_name: bool) -> bool:
    if _NOT_PROSE.search(value) or (is_name and len(value) > _LONGEST_NAME):
        return False
    term = literal(value, language=language(usual))
    return admits(spec, term) and not absurdity(term, usual, False)
