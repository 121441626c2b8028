"""One field of a form: the JSON schema and the checks for a property whose values a model writes or chooses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...rdf.literals import INTEGER_LIMITS
from ...rdf.paths import Step
from ...rdf.terms import Term, datatype, iri, is_address, is_iri, is_literal, language, literal, local_name, text
from ...rdf.vocabulary import RDF, XSD
from ..job import Job
from ..values import ValueSpec, admits
from ..values.datatype_choice import FRACTIONAL
from .plausibility import absurdity

_MOST_OPTIONS = 30


class UnfitError(ValueError):
    """Says, to the model, why its value cannot be used."""


@dataclass(frozen=True)
class Field:
    predicate: Term
    held: tuple[Term, ...]  # the values that the draft has now
    # A free value has the layout's placeholder and what is wanted of it; a choice has options by name.
    slots: tuple[tuple[Term, ValueSpec], ...] = ()
    options: dict[str, Term] = field(default_factory=dict)

    @property
    def datatype(self) -> Term | None:
        return datatype(self.held[0]) if is_literal(self.held[0]) else None

    def schema(self) -> dict[str, Any]:
        kind = "integer" if self.datatype in INTEGER_LIMITS else "number" if self.datatype in FRACTIONAL else "string"
        one = {"type": "boolean" if self.datatype == XSD.boolean else kind}
        one = {"type": "string", "enum": list(self.options)} if self.options else one
        many = len(self.held)
        return one if many == 1 else {"type": "array", "items": one, "minItems": many, "maxItems": many}

    def hint(self) -> str:
        """What the value must look like, in a few words."""
        many = len(self.held)
        several = [f"{many} different values"] if many > 1 else []
        if self.options:
            return ", ".join([*several, "one of " + " | ".join(self.options)])
        spec, kind = self.slots[0][1], self.datatype
        plain = kind in (XSD.string, RDF.langString)
        notes = ["IRI" if kind is None else "text" if plain else local_name(kind), *several]
        notes += [f"in {' and '.join(str(language(value)) for value in self.held)}"] if spec.languages else []
        notes += self.limits()
        if spec.patterns or not (plain or kind in (*INTEGER_LIMITS, *FRACTIONAL, XSD.boolean)):
            notes.append(f"formatted like {text(self.held[0])[:80]}")
        return ", ".join(notes)

    def limits(self) -> list[str]:
        """What is asked of a free value that its datatype does not say."""
        if not self.slots:
            return []
        spec = self.slots[0][1]
        notes = [f"{'>=' if spec.low.inclusive else '>'} {text(spec.low.value)}"] if spec.low else []
        notes += [f"{'<=' if spec.high.inclusive else '<'} {text(spec.high.value)}"] if spec.high else []
        notes += [f"at least {spec.min_length} characters"] if spec.min_length else []
        notes += [f"at most {spec.max_length} characters"] if spec.max_length is not None else []
        notes += [f"matching {pattern}" for pattern, _ in spec.patterns]
        return [*notes, f"in {spec.unit}"] if spec.unit else notes

    def read(self, answer: Any, plan_language: str) -> tuple[Term, ...]:
        answers = answer if isinstance(answer, list) else [answer]
        if len(answers) < len(self.held) or not all(isinstance(one, str | int | float) for one in answers):
            raise UnfitError(f"give {self.hint()}")
        terms = tuple(self._term(one, at, plan_language) for at, one in enumerate(answers[: len(self.held)]))
        if len(set(terms)) < len(terms):
            raise UnfitError("the values must differ")
        return terms

    def _term(self, answer: str | int | float, at: int, plan_language: str) -> Term:
        spelling = _spelled(answer, self.datatype)
        if self.options:
            if spelling not in self.options:
                raise UnfitError(f"{spelling[:60]!r} is not {self.hint()}")
            return self.options[spelling]
        held, spec = self.held[at], self.slots[at][1]
        if is_iri(held):
            address = (
                f"mailto:{spelling}" if held.startswith("<mailto:") and ":" not in spelling else spelling.strip("<>")
            )
            term = iri(address) if is_address(address) else None
        else:
            tag = language(held) and (
                language(held) if spec.languages or spec.index else plan_language or language(held)
            )
            term = literal(spelling, datatype(held), tag)
        if term is None or not admits(replace(spec, datatype=self.datatype), term):
            raise UnfitError(f"{spelling[:60]!r} is not: {self.hint()}")
        if reason := absurdity(term, held, bounded=bool(spec.high or spec.patterns)):
            raise UnfitError(f"{spelling[:60]!r}: {reason}")
        return term


def record_schema(members: Mapping[str, Any]) -> dict[str, Any]:
    """The JSON schema of an object that has exactly these members."""
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}


def _spelled(answer: str | int | float, kind: Term | None) -> str:
    """JSON's spelling of a value, as XSD spells it."""
    if isinstance(answer, bool):
        return str(answer).lower()
    if isinstance(answer, float) and kind in (*INTEGER_LIMITS, XSD.decimal):
        if answer.is_integer():
            return f"{answer:.1f}" if kind == XSD.decimal else f"{answer:.0f}"
        return f"{answer:.12f}".rstrip("0").removesuffix(".")
    spelling = str(answer).encode(errors="ignore").decode().strip()
    spelling = "".join(char for char in spelling if char.isprintable() or char == "\n")
    if kind in (XSD.dateTime, XSD.dateTimeStamp) and re.fullmatch(r"\d{4}-\d\d-\d\d", spelling):
        return f"{spelling}T00:00:00Z"
    return spelling


def fields_of(job: Job, node: Term, held: dict[Term, list[Term]]) -> list[Field]:
    """`held` is what the draft says of the node, by predicate."""
    slots: dict[Term, list[tuple[Term, ValueSpec]]] = {}
    for (predicate, placeholder), spec in job.describer.slots(node).items():
        slots.setdefault(predicate, []).append((placeholder, spec))
    fields = []
    for predicate, values in held.items():
        if len(slots.get(predicate, ())) == len(values):
            fields.append(Field(predicate, tuple(values), slots=tuple(slots[predicate])))
        elif options := _options(job, node, predicate, values):
            fields.append(Field(predicate, tuple(values), options=options))
    return fields


def _options(job: Job, node: Term, predicate: Term, values: list[Term]) -> dict[str, Term]:
    """The members of a list or a code list that could stand where these values do."""
    working, optionals, step = job.layout.working, job.layout.optionals, Step(predicate)
    own = any(value in working.nodes and working.nodes[value].role == "new" for value in values)
    if predicate == RDF.type or own or node not in working.nodes or working.is_given(node):
        return {}
    # A value that a definition or a negation reads may decide what the node is.
    if any(job.layout.watchers.get((node, held)) for held in working.contract.roles.implied(step)):
        return {}
    if any(prop.has_values for prop in optionals.demands.constraints(node, step)):
        return {}
    found: dict[Term, None] = {}
    for need in optionals.demands.needs(node, step):
        listed = [
            i for cls in need.classes[:1] if optionals.heuristics.is_code_list(cls) for i in job.hints.individuals[cls]
        ]
        found |= dict.fromkeys(listed if need.among is None else need.among)
    if not all(value in found for value in values) or not len(values) < len(found) <= _MOST_OPTIONS:
        return {}
    return {text(option) if is_literal(option) else job.prefixes.shorten(option): option for option in found}
