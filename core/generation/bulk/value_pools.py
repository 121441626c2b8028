"""What a model is asked to supply, and which of its texts are good enough to use."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from ...rdf.terms import Term, datatype, is_literal, language, literal, text
from ...rdf.vocabulary import RDF, XSD
from ..agents.plausibility import absurdity
from ..job import Job
from ..values import ValueSpec, admits
from ..values.entity_name import class_noun
from ..values.kinds import kind_of
from .value_templates import NAME

CALLS, VALUES = 8, 30
_FIELDS, _FEWEST, _LONGEST_NAME = 4, 8, 80
_NAMING = re.compile(r"\b(?:name|label|title)$")
_NOT_PROSE = re.compile(r"[<>{}\\`]|://|[\x00-\x1f\ud800-\udfff]")


class PoolRequest(NamedTuple):
    """The texts to ask for, for one class."""

    noun: str
    definition: str
    fields: dict[str, tuple[ValueSpec, Term]]  # with the solver's value

    @property
    def schema(self) -> dict[str, Any]:
        texts = {"type": "array", "items": {"type": "string"}}
        properties = dict.fromkeys(self.fields, texts)
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def orders(job: Job, counted: Collection[Term]) -> list[PoolRequest]:
    """Counted classes first, then those with the most texts. People's names, codes and keys stay the solver's."""
    world, found, weights = job.layout.world, {}, Counter[str]()
    for node in (node for node, facts in world.nodes.items() if facts.role == "new"):
        subject, slots = job.filler.subject(node), job.filler.slots(node)
        fields: dict[str, tuple[ValueSpec, Term]] = {}
        for (_, p, plain), (_, _, value) in zip(world.triples(node), job.filler.describe(node), strict=True):
            want = slots.get((p, plain))
            if not want or want.unique or want.patterns or not is_literal(value):
                continue
            if datatype(value) not in (XSD.string, RDF.langString):
                continue
            if text(value) == job.filler.author.name(subject):
                fields |= {} if kind_of(subject.classes).family == "person" else {NAME: (want, value)}
            elif re.fullmatch(r"[^\W\d_][^@/]*", text(value)) and not _NAMING.search(want.name):
                fields[want.name] = (want, value)
        if fields:
            order = found.setdefault(noun := class_noun(subject), PoolRequest(noun, subject.definition, {}))
            order.fields.update(sorted(fields.items(), key=lambda field: field[0] != NAME))
            weights[noun] += len(fields) + 1000 * any(cls in world.classes(node) for cls in counted)
    chosen = (found[noun] for noun, _ in weights.most_common(CALLS))
    return [order._replace(fields=dict([*order.fields.items()][:_FIELDS])) for order in chosen]


def accepted(order: PoolRequest, reply: Any) -> dict[str, list[str]]:
    """A property gets a pool only if enough different values fit it. Otherwise the solver's are the better ones."""
    pools = {}
    for name, (want, usual) in order.fields.items() if isinstance(reply, Mapping) else ():
        offered = reply.get(name)
        texts = (value.strip() for value in offered if isinstance(value, str)) if isinstance(offered, list) else ()
        fitting = (value for value in texts if _fits(value, want, usual, name == NAME))
        # "Item 1" and "item 2" are one value.
        distinct = {re.sub(r"[\W\d_]+", "", value.casefold()): value for value in fitting}
        if len(kept := [value for letters, value in distinct.items() if len(letters) > 1]) >= _FEWEST:
            pools[name] = kept[: 2 * VALUES]
    return pools


def _fits(value: str, want: ValueSpec, usual: Term, is_name: bool) -> bool:
    if _NOT_PROSE.search(value) or (is_name and len(value) > _LONGEST_NAME):
        return False
    term = literal(value, language=language(usual))
    return admits(want, term) and not absurdity(term, usual, False)
