"""One field of a form: the JSON schema and the checks for a property whose values a model writes or chooses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...rdf.literals import INTEGER_LIMITS
from ...rdf.terms import Term, datatype, iri, is_address, is_iri, is_literal, language, literal, local_name, text
from ...rdf.vocabulary import RDF, XSD
from ..values import ValueSpec, admits
from ..values.datatype_choice import FRACTIONAL
from .plausibility import absurdity

_LONGEST_EXAMPLE = 400  # characters: enough for a polygon


class UnfitError(ValueError):
    """Says, to the model, why its value cannot be used."""


@dataclass(frozen=True)
class Field:
    predicate: Term
    held: tuple[Term, ...]  # the values that the draft has now, and that the model may change
    least: int  # the fewest values to give. With 0, the model may decline
    most: int
    # A free value has the layout's placeholder and what is wanted of it; a choice has options by name.
    slots: tuple[tuple[Term, ValueSpec], ...] = ()
    options: dict[str, Term] = field(default_factory=dict)
    authority: str = ""  # for a choice among well-known IRIs, how any other of them starts
    languages: tuple[str, ...] = ()  # the tags that the model may put on a text

    @property
    def datatype(self) -> Term | None:
        return datatype(self.held[0]) if is_literal(self.held[0]) else None

    def schema(self) -> dict[str, Any]:
        kind = "integer" if self.datatype in INTEGER_LIMITS else "number" if self.datatype in FRACTIONAL else "string"
        kind = "string" if self.options else "boolean" if self.datatype == XSD.boolean else kind
        listed = {"enum": list(self.options)} if self.options and not self.authority else {}
        if self.most > 1:
            fewest = {"minItems": self.least} if self.least else {}
            return {"type": "array", "items": {"type": kind} | listed, **fewest, "maxItems": self.most}
        if self.least:
            return {"type": kind} | listed
        return {"type": [kind, "null"]} | ({"enum": [*self.options, None]} if listed else {})

    def hint(self) -> str:
        """What the value must look like, in a few words."""
        if self.most == 1:
            number = [] if self.least else ["optional"]
        else:
            number = [f"{self.most} different values" if self.least == self.most else f"{self.least} to {self.most}"]
        if self.options:
            other = [f"or another IRI under {self.authority}"] if self.authority else []
            return ", ".join([*number, "one of " + " | ".join(self.options), *other])
        spec, kind = self.slots[0][1], self.datatype
        plain = kind in (XSD.string, RDF.langString)
        notes = ["IRI" if kind is None else "text" if plain else local_name(kind), *number]
        if self.languages:
            notes.append(" ".join(f"@{tag}" for tag in self.languages))
        elif spec.languages:
            notes.append(f"in {' and '.join(str(language(value)) for value in self.held)}")
        notes += self.limits()
        if spec.patterns or not (plain or kind in (*INTEGER_LIMITS, *FRACTIONAL, XSD.boolean)):
            example = text(self.held[0])
            notes.append(f"formatted like {example[:_LONGEST_EXAMPLE]}{'...' if example[_LONGEST_EXAMPLE:] else ''}")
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
        """The terms that an answer stands for. There are none if the model declines."""
        answers = [] if answer is None else answer if isinstance(answer, list) else [answer]
        if len(answers) < self.least or not all(isinstance(one, str | int | float) for one in answers):
            raise UnfitError(f"give {self.hint()}")
        places = (min(at, len(self.held) - 1) for at in range(self.most))
        terms = tuple(self._term(one, at, plan_language) for one, at in zip(answers, places, strict=False))
        if len(set(terms)) < len(terms):
            raise UnfitError("the values must differ")
        return terms

    def _term(self, answer: str | int | float, at: int, plan_language: str) -> Term:
        spelling = _spelled(answer, self.datatype)
        if self.options:
            address = spelling.strip("<>")
            if self.authority and address.startswith(self.authority) and is_address(address):
                return iri(address)
            if spelling not in self.options:
                raise UnfitError(f"{spelling[:60]!r} is not {self.hint()}")
            return self.options[spelling]
        held, spec = self.held[at], self.slots[at][1]
        words, _, suffix = spelling.rpartition("@")
        if is_iri(held):
            address = (
                f"mailto:{spelling}" if held.startswith("<mailto:") and ":" not in spelling else spelling.strip("<>")
            )
            term = iri(address) if is_address(address) else None
        elif words and suffix in self.languages:
            # Which languages the shapes allow, and how often, is for the validator to say.
            term, spec = literal(words.strip(), RDF.langString, suffix), replace(spec, languages=())
        else:
            tag = language(held) and (
                language(held) if spec.languages or spec.index else plan_language or language(held)
            )
            term = literal(spelling, datatype(held), tag)
        if term is None or not admits(replace(spec, datatype=datatype(term) if is_literal(term) else None), term):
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
