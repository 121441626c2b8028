"""Write a resolved recipe as a file that reads back as the same recipe."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ...errors import InputError
from ...rdf.paths import Step
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, datatype, is_iri, text
from ...rdf.vocabulary import XSD
from ...shapes.schema import Schema
from .constraints import GroupConstraints
from .document import Written
from .keys import SCHEMA_NAME
from .model import (
    FORMAT,
    After,
    Between,
    ClassRecipe,
    Computed,
    FakerValues,
    GroupKey,
    LinkTargets,
    ListedValues,
    Mixture,
    NamedInstance,
    Normal,
    PropertyRecipe,
    Quantiles,
    Recipe,
    Series,
    TextPattern,
    Walk,
)
from .names import RecipeNames, written_iri
from .typed_values import AS_IRI, ValueReader, inferred
from .yaml_text import Bare, Block, Commented, comment, lines


@dataclass
class Remarks:
    """What a recipe file says in comments."""

    header: list[str] = field(default_factory=list)
    beside: dict[tuple[GroupKey, Term | None], str] = field(default_factory=dict)  # by group, and property if any
    suggested: dict[GroupKey, dict[Term, PropertyRecipe]] = field(default_factory=dict)  # lines to switch on


def recipe_yaml(recipe: Recipe, schema: Schema, remarks: Remarks | None = None) -> str:
    remarks = remarks or Remarks()
    header = [line for paragraph in remarks.header for line in comment(paragraph) or ["#"]]
    body = lines(_Writer(recipe, schema, remarks).document())
    return "\n".join([f"# yaml-language-server: $schema={SCHEMA_NAME}", *header, *body]) + "\n"


def _weights(weights: Mapping[Any, float]) -> Any:
    """A list where the weights are equal."""
    return [*weights] if len(set(weights.values())) == 1 else {key: float(f"{w:.6g}") for key, w in weights.items()}


def _one_or_all(values: Any) -> Any:
    return values[0] if isinstance(values, list) and len(values) == 1 else values


def _present(**entries: Any) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value is not False and value not in (None, "", [], {})}


class _Writer:
    def __init__(self, recipe: Recipe, schema: Schema, remarks: Remarks) -> None:
        self.recipe, self.remarks, self.taxonomy = recipe, remarks, schema.contract.taxonomy
        self.prefixes = Prefixes(recipe.prefixes | schema.prefixes.namespaces | recipe.prefixes)
        self.names, self.constraints = RecipeNames(schema, self.prefixes), GroupConstraints(schema)
        self.used: set[str] = set()
        self.unknown: dict[str, dict[str, None]] = {"classes": {}, "properties": {}}
        groups = recipe.classes.items()
        self.parents = {a for key, g in groups for cls in g.types for a in self.taxonomy.ancestors(cls) if a != key}
        self.is_closed = bool(recipe.classes) and all(group.closed for group in recipe.classes.values())

    def document(self) -> dict[str, Any]:
        recipe = self.recipe
        classes = {
            self.key(key): Commented(self.group(key, group), self.remarks.beside.get((key, None), ""))
            for key, group in recipe.classes.items()
        }
        # A class that only its instances name needs no entry.
        named = {self.key(instance.group) for instance in recipe.instances}
        classes = {name: entry for name, entry in classes.items() if entry.value or name not in named}
        instances = {instance.id: self.instance(instance) for instance in recipe.instances}
        return {"format": FORMAT} | _present(
            prefixes=Block(
                (name, space) for name, space in sorted(self.prefixes.namespaces.items()) if name in self.used
            ),
            languages=[*recipe.languages],
            locale=recipe.locale,
            story=recipe.story,
            cast=[*recipe.cast],
            others=recipe.others,
            closed=self.is_closed,
            declares=Block(_present(**{kind: [*terms] for kind, terms in self.unknown.items()})),
            classes=Block(classes),
            instances=Block(instances),
        )

    def iri(self, term: Term) -> str:
        if parts := self.prefixes.split(term):
            self.used.add(parts[0])
            return ":".join(parts)
        return text(term) if written_iri(text(term), self.prefixes) == term else term

    def cls(self, term: Term) -> str:
        self.unknown["classes"] |= {} if term in self.names.classes.terms else {self.iri(term): None}
        return self.iri(term)

    def predicate(self, term: Term) -> str:
        self.unknown["properties"] |= {} if term in self.names.properties.terms else {self.iri(term): None}
        return self.iri(term)

    def key(self, key: str) -> str:
        return self.cls(key) if key.startswith("<") else key

    def reader(self, group: ClassRecipe, predicate: Term) -> ValueReader:
        return ValueReader(self.names, self.constraints.of(group.types, Step(predicate)), self.recipe.languages)

    def value(self, term: Term, reader: ValueReader) -> str:
        """The plainest spelling that is read as this term."""
        if is_iri(term):
            spellings = [self.iri(term), term]
        else:
            tail = term[term.rindex('"') + 1 :]
            exact = term if tail.startswith("@") else f"{term.removesuffix(tail)}^^{self.iri(datatype(term))}"
            is_bare = tail.startswith("^") and (inferred(text(term)) or datatype(term) == XSD.boolean)
            spellings = [Bare(text(term)) if is_bare else text(term), exact]
        with suppress(InputError):
            if reader.value(Written(str(spellings[0]), "", quoted=not isinstance(spellings[0], Bare))) == term:
                return spellings[0]
        return spellings[1]

    def values(self, table: Mapping[Term, Sequence[Term]], group: ClassRecipe) -> dict[str, Any]:
        return {
            self.predicate(p): _one_or_all([self.value(term, self.reader(group, p)) for term in terms])
            for p, terms in table.items()
        }

    def group(self, key: GroupKey, group: ClassRecipe) -> dict[str, Any]:
        suggested = self.remarks.suggested.get(key, {})
        properties = {
            self.predicate(p): Commented(
                self.rule(rule, group, p), self.remarks.beside.get((key, p), ""), p in suggested
            )
            for p, rule in (group.properties | suggested).items()
        }
        found = {} if key.startswith("<") else {"class": self.cls(group.cls)}
        found |= {} if group.count is None else {"count": group.count}
        found |= {"subclasses": False} if key in self.parents else {}
        return found | _present(
            also=[*map(self.cls, group.also)],
            fixed=group.fixed,
            closed=group.closed and not self.is_closed,
            blank=group.blank,
            names=[*group.names],
            rows=[self.values(row, group) for row in group.rows],
            properties=Block(properties),
        )

    def instance(self, instance: NamedInstance) -> dict[str, Any]:
        return {"class": self.key(instance.group)} | _present(
            label=instance.label,
            iri=instance.iri and self.iri(instance.iri),
            note=instance.note,
            values=self.values(instance.values, self.recipe.classes[instance.group]),
            links={self.predicate(p): _one_or_all([*ids]) for p, ids in instance.links.items()},
        )

    def rule(self, rule: PropertyRecipe, group: ClassRecipe, predicate: Term) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if rule.count:
            counts = {Bare(least if least == most else f"{least}..{most}"): w for least, most, w in rule.count}
            found["count"] = next(iter(counts)) if len(counts) == 1 else counts
        found |= {} if rule.presence is None else {"presence": rule.presence}
        found |= {"when": self.expression(rule.when.text)} if rule.when else {}
        reader = self.reader(group, predicate)
        kind = self._stated_datatype(rule, reader)
        found |= self.source(rule.source, replace(reader, kind=kind, language=rule.language))
        found |= {} if rule.decimals is None else {"decimals": rule.decimals}
        return found | _present(datatype=kind if kind in (None, AS_IRI) else self.iri(kind), language=rule.language)

    def _stated_datatype(self, rule: PropertyRecipe, reader: ValueReader) -> Term | None:
        """None where the shapes already say it."""
        parts = [part for part, _ in rule.source.parts] if isinstance(rule.source, Mixture) else [rule.source]
        if reader.demands.takes_literals and any(isinstance(part, TextPattern) and part.is_iri for part in parts):
            return AS_IRI
        if rule.datatype == XSD.string and not reader.datatypes and isinstance(rule.source, TextPattern):
            return None
        return None if reader.datatypes == [rule.datatype] or rule.language else rule.datatype

    def expression(self, written: str) -> str:
        self.used.update(re.findall(r"([\w.-]*):", written))
        return written

    def source(self, source: Any, reader: ValueReader) -> dict[str, Any]:
        def bare(*terms: Term | None) -> list[Bare]:
            return [Bare(text(term)) for term in terms if term]

        match source:
            case LinkTargets(to=to, owned=owned, skew=skew, inverse=inverse):
                targets = _one_or_all(_weights({self.key(key): weight for key, weight in to.items()})) if to else None
                found = _present(to=targets, owned=owned, inverse=inverse and self.predicate(inverse))
                return (found | ({} if skew is None else {"skew": skew})) or {"owned": False}
            case ListedValues(weights=weights):
                spelt = {self.value(term, reader): weight for term, weight in weights.items()}
                return {"values": _weights(spelt)}
            case Between(low=low, high=high):
                return {"between": bare(low, high)}
            case Normal():
                return _present(normal=bare(source.mean, source.deviation), between=bare(source.low, source.high))
            case Quantiles(points=points):
                return {"quantiles": bare(*points)}
            case FakerValues(provider=provider):
                return {"faker": provider}
            case TextPattern(regex=regex):
                return {"pattern": regex}
            case Mixture(parts=parts):
                return {"mix": [{"weight": weight} | self.source(part, reader) for part, weight in parts]}
            case After(property=earlier, by=by):
                return _present(after=self.predicate(earlier), by=bare(*by or ()))
            case Series(start=start, every=every, per=per):
                own = dict(zip(("start", "every"), bare(start, every), strict=True))
                return {"series": own | _present(per=per and self.predicate(per))}
            case Walk(start=start, step=step, per=per):
                own = dict(zip(("start", "step"), bare(start, step), strict=True))
                return _present(
                    walk=own | _present(per=per and self.predicate(per)), between=bare(source.low, source.high)
                )
            case Computed(expression=expression):
                return {"expression": self.expression(expression.text)}
        return {}
