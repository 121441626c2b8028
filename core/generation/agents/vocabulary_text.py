"""The vocabulary as compact text for a model, in as much detail as there is room for."""

import re
from collections.abc import Collection, Iterable, Sequence

from ...budget import estimate_tokens
from ...rdf.paths import Step
from ...rdf.terms import Term, local_name
from ...rdf.vocabulary import is_built_in
from ...shapes.model import LITERAL, conjuncts
from ..iri_templates import template_of
from ..job import Job

_MOST_OPTIONS = 4
_MOST_INDIVIDUALS = 8


def gist(text: str, length: int = 140) -> str:
    """The first sentence of a definition."""
    first = re.split(r"(?<=[.!?])\s", " ".join(text.split()), maxsplit=1)[0]
    return first if len(first) <= length else first[:length].rsplit(" ", 1)[0] + "..."


class Vocabulary:
    def __init__(self, job: Job) -> None:
        self.job, self.short, self.optionals = job, job.prefixes.shorten, job.layout.optionals
        self.taxonomy = job.schema.contract.taxonomy
        self._declared: dict[Term, list[Step]] = {}
        for step, domains in self.optionals.domains.items():
            for classes in domains:
                self._declared.setdefault(classes[0], []).append(step)

    def summary(self) -> str:
        scope = self.job.scope
        return f"{len(scope.classes)} classes and {len(scope.properties)} properties."

    def whole(self, room: int) -> str:
        """Every class, those with instances first. What had to be left out is said."""
        used = [cls for cls in self.job.layout.units if cls in self.job.known_classes]
        # A code list from another vocabulary has no nodes of its own, and a plan must still link to its members.
        lists = filter(self.optionals.heuristics.is_code_list, sorted(self.job.known_classes))
        classes = dict.fromkeys((*used, *self.job.scope.classes, *lists))
        # Values show what facts a story can hold, but they are not worth crowding a small context for.
        full = "\n".join([*(self._line(cls, 3, False) for cls in classes), *self._anywhere()])
        return full if estimate_tokens(full) <= room // 2 else self.of(classes, room, attributes=False)

    def slice(self, nodes: Iterable[Term], room: int) -> str:
        """The classes of these nodes, with their ancestors."""
        shown = self.job.layout.working.shown
        classes = dict.fromkeys(cls for node in nodes for cls in shown.get(node, ()) if not is_built_in(cls))
        return self.of(classes, room, attributes=True)

    def of(self, classes: Collection[Term], room: int, attributes: bool) -> str:
        free = self._anywhere()
        for detail in (2, 1, 0):
            lines = [self._line(cls, detail, attributes) for cls in classes]
            lines += free if detail else []
            if estimate_tokens(text := "\n".join(lines)) <= room:
                return text + ("\n(Links are not shown, for lack of room.)" if not detail else "")
        lines = [self._line(cls, 0, False) for cls in classes]
        kept = max(1, len(lines) * (room - 30) // estimate_tokens("\n".join(lines)))
        return "\n".join(
            [*lines[:kept], f"(Links and {len(lines) - kept} more classes are not shown, for lack of room.)"]
        )

    def _anywhere(self) -> list[str]:
        free = [self._property(step, None, False) for step in self.optionals.anywhere if self._is_link(step, None)]
        return [f"any class: {'; '.join(free)}"] if free else []

    def _line(self, cls: Term, detail: int, attributes: bool) -> str:
        hints, short = self.job.hints, self.short
        parents = [short(parent) for parent in self.taxonomy.parents.get(cls, ()) if not is_built_in(parent)]
        line = short(cls) + (f" < {', '.join(parents[:3])}" if parents else "")
        if hints.name(cls).replace(" ", "").lower() not in re.sub(r"\W|_", "", short(cls)).lower():
            line += f' "{hints.name(cls)}"'
        if detail > 1 and (definition := gist(hints.definition(cls))):
            line += f" - {definition}"
        if detail and self.optionals.heuristics.is_code_list(cls):
            line += f"\n  members: {self._some(hints.individuals[cls], _MOST_INDIVIDUALS, ', ')}"
        if detail and (properties := self._properties(cls, attributes)):
            line += f"\n  {'; '.join(properties)}"
        if detail > 2 and (values := self._values(cls)):
            line += f"\n  values: {', '.join(values)}"
        if attributes and (template := template_of(hints, [cls])):
            line += f"\n  IRI template, applied for you at the end: {template}"
        return line

    def _steps(self, cls: Term) -> dict[Step, bool]:
        """The properties that a class itself introduces or restricts, and whether each is required."""
        props = [p for shape in conjuncts(self.job.schema.contract.by_class.get(cls, ())) for p in shape.properties]
        required = {prop.path for prop in props if prop.floor}
        steps = dict.fromkeys(
            (*(p.path for p in props if isinstance(p.path, Step) and p.most != 0), *self._declared.get(cls, ()))
        )
        return {step: step in required for step in steps if not step.inverse}

    def _example(self, cls: Term) -> Term | None:
        return next(iter(self.job.layout.working.pools.get(cls, ())), None)

    def _properties(self, cls: Term, attributes: bool) -> list[str]:
        example = self._example(cls)
        return [
            self._property(step, example, required)
            for step, required in self._steps(cls).items()
            if attributes or self._is_link(step, example)
        ]

    def _values(self, cls: Term) -> list[str]:
        steps = (step for step in self._steps(cls) if not self._is_link(step, self._example(cls)))
        return [local_name(step.predicate) for step in steps if not is_built_in(step.predicate)]

    def _is_link(self, step: Step, example: Term | None) -> bool:
        """Whether its values are nodes, of a known class or not."""
        needs = self.optionals.demands.needs(example, step)
        return bool(self._leads_to(step, example)) or (bool(needs) and all(LITERAL not in need.kinds for need in needs))

    def _leads_to(self, step: Step, example: Term | None) -> list[tuple[Term, ...]]:
        """The kinds of target, each with the classes that it has at once."""
        demands, heuristics = self.optionals.demands, self.optionals.heuristics
        wished = (q.shape for prop in demands.constraints(example, step) for q in prop.qualified)
        needs = [
            need for extra in ((), *((shape,) for shape in wished)) for need in demands.needs(example, step, extra)
        ]
        roles = (role for need in needs for role in heuristics.roles(step, need) if role.classes)
        return list(dict.fromkeys(tuple(sorted(self.taxonomy.narrowest(role.classes))) for role in roles))

    def _property(self, step: Step, example: Term | None, required: bool) -> str:
        demands = self.optionals.demands
        needs = demands.needs(example, step)
        values = ["&".join(map(self.short, classes)) for classes in self._leads_to(step, example)] or [
            self.short(v) for need in needs for v in need.among or (need.datatypes or ())[:1]
        ]
        single = any(prop.most == 1 for prop in demands.constraints(example, step))
        marks = ("!" if required else "") + ("" if single else "*")
        targets = _first_of(values, _MOST_OPTIONS, "|") or ("any" if self._is_link(step, example) else "")
        return self.short(step.predicate) + marks + (f" -> {targets}" if targets else "")

    def _some(self, terms: Sequence[Term], most: int, separator: str) -> str:
        return _first_of([*map(self.short, terms)], most, separator)


def _first_of(names: Sequence[str], most: int, separator: str) -> str:
    return separator.join([*names[:most], *(["..."] if len(names) > most else [])])
