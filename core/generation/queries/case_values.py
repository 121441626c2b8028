"""The values of a case that its conditions, joins or order decide."""

from collections.abc import Sequence
from itertools import islice

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term, Triple, is_literal, text
from ...rdf.traversal import grouped
from ...rdf.vocabulary import is_built_in
from ..solver.clash import Clash
from ..solver.evaluate import term_fits
from ..solver.optional_properties import OptionalProperties
from ..solver.value_options import Need
from ..values import NodeValueWriter, Subject, ValueSpec, admits, witnesses
from ..values.scales import position
from .candidates import Clues, beyond, suggested_values, usual_values
from .cases import QueryCase
from .conditions import NoValues, choose_values
from .engine import QueryEngine
from .findings import shortened
from .recipe_values import RecipeValues
from .tree import call, integer, substituted, variables, written

_MOST_NEEDS = 4
_DRAWS = 3
_MOST_MEMBERS = 200


class CaseValues:
    """`slots` are the triples whose object is a variable that needs a value."""

    def __init__(
        self,
        optionals: OptionalProperties,
        engine: QueryEngine,
        writer: NodeValueWriter,
        recipe: RecipeValues,
        case: QueryCase,
        slots: list[Triple],
        is_near_miss: bool,
    ) -> None:
        self.demands, self.solver, self.working = optionals.demands, optionals.solver, optionals.working
        self.engine, self.case, self.is_near_miss = engine, case, is_near_miss
        self.writer, self.recipe = writer, recipe
        self.slots = grouped((name, (s, Step(p))) for s, p, name in slots)
        self.usual: dict[Term, dict[Term, ValueSpec | None]] = {name: self._usual(name) for name in self.slots}
        self.decided = {*variables((case.conditions, case.ranks, case.absent))}

    def choose(self) -> dict[Term, Term]:
        """Raises Clash."""
        case, rng = self.case, self.solver.rng
        options: dict[Term, list[Term]] = {}
        # What is compared with the highest value has to know it.
        for name in sorted(self.slots, key=lambda name: name not in variables(case.ranks)):
            options[name] = self._options(name, options)
        computed = (value for value in case.computed if variables(value) and {*variables(value)} <= options.keys())
        have_values = [call(">=", call("STRLEN", call("STR", value)), integer(0)) for value in computed]
        try:
            try:
                return choose_values(self.engine, options, [*case.conditions, *have_values], rng)
            except NoValues:
                return choose_values(self.engine, options, case.conditions, rng)
        except NoValues as error:
            raise self._clash(error) from None

    def free_spec(self, name: Term, value: Term) -> ValueSpec | None:
        """The spec of a value that any other usual one may replace."""
        return self.usual[name].get(value) if name not in self.decided and len(self.slots[name]) == 1 else None

    def _needs(self, node: Term, step: Step) -> Sequence[Need]:
        return self.demands.needs(node, step)[:_MOST_NEEDS]

    def _specs(self, name: Term) -> list[ValueSpec]:
        return [
            self.demands.in_order(node, step, spec)
            for node, step in self.slots[name][:2]
            for need in self._needs(node, step)
            if need.among is None and not need.classes
            for spec in self.demands.specs(node, step, need)
        ]

    def _usual(self, name: Term) -> dict[Term, ValueSpec | None]:
        node, step = self.slots[name][0]
        listed = [value for need in self._needs(node, step) for value in self._listed(node, step, need)]
        self.solver.rng.shuffle(listed)
        drawn = {value: spec for spec in self._specs(name) for value in self._drawn(node, spec)}
        rule = self.recipe.rules(self.working.values(node, TYPE)).get(step.predicate)
        ruled = dict.fromkeys(self.recipe.draw(rule, next(iter(drawn.values()), None), self.solver.rng, 4 * _DRAWS))
        return ruled | dict.fromkeys(listed[:_MOST_MEMBERS]) | drawn | ruled

    def _drawn(self, node: Term, spec: ValueSpec) -> list[Term]:
        """Values that suit this node, and then some that suit the property."""
        facts, classes = self.working.nodes[node], [c for c in self.working.shown[node] if not is_built_in(c)]
        subject = Subject(node, self.solver.hints.meanings.class_names(classes, facts.noun), facts.ordinal)
        own = (self.writer.describe(subject, [spec], draw=draw)[0] for draw in range(_DRAWS))
        return [*(value for value in own if value and admits(spec, value)), *usual_values(spec, self.solver.rng)]

    def _listed(self, node: Term, step: Step, need: Need) -> Sequence[Term]:
        if need.among is not None:
            return need.among
        roles = self.solver.hints.expected(step.predicate, "range") if not need.classes else need.classes[:1]
        return [member for cls in roles for member in self.solver.hints.individuals.get(cls, ())]

    def _options(self, name: Term, earlier: dict[Term, list[Term]]) -> list[Term]:
        """The best first: for an answer what is usual, and for a near miss what is near a constant."""
        case, rng, usual = self.case, self.solver.rng, list(self.usual[name])
        tests = [test for test in (*case.conditions, *case.computed) if name in variables(test)]
        compared = variables([test for test in case.conditions if name in variables(test)])
        firsts = (earlier.get(other) or list(self.usual.get(other, ())) for other in compared[:4] if other != name)
        others = [values[0] for values in firsts if values]
        clues, specs = Clues(tests, others), self._specs(name)
        own = {spec: [value for value in usual if self.usual[name][value] == spec] for spec in specs}
        suggested = [value for spec in specs for value in suggested_values(spec, own[spec], clues, rng)]
        is_near = self.is_near_miss and name in variables(case.conditions) and not others
        near = [value for value in suggested if is_near and is_literal(value) and position(value) is not None]
        node, step = self.slots[name][0]
        used = {o for _, _, o in self.working.uses.get(step.predicate, ())}
        suggested = _nearest_first(suggested, usual)
        values = sorted(dict.fromkeys((*near, *usual, *suggested)), key=used.__contains__)
        if sign := sum(rank for ranked, rank in case.ranks if ranked == name):
            drawn = [value for spec in specs[:1] for value in islice(witnesses(spec, rng), 8)]
            extreme = [value for spec in specs[:1] for value in beyond([*used, *drawn], spec, sign)]
            values = [*extreme, *sorted(values, key=_sort_key, reverse=sign > 0)]
        held = [value for value in self.working.values(node, step) if value[0] != "_"]
        values = held if self.demands.full(node, step) else [*values, *held]
        return [value for value in dict.fromkeys(values) if self._fits(name, value)]

    def _fits(self, name: Term, value: Term) -> bool:
        return all(
            any(all(term_fits(value, part) for part in need.parts) for need in self.demands.needs(node, step))
            for node, step in self.slots[name][:2]
        )

    def _clash(self, error: NoValues) -> Clash:
        short, slots = self.solver.short, [self.slots[name][0] for name in error.names]
        named = {name: step.predicate for name, (_, step) in zip(error.names, slots, strict=True)}
        tests = " && ".join(written(substituted(test, named)) for test in error.conditions[:3])
        tests = shortened(tests, self.solver.prefixes)
        if not slots:
            return Clash(f"the filter {tests} does not hold")
        kinds = dict.fromkeys(
            short(kind) for slot in slots for need in self._needs(*slot) for kind in need.datatypes or ()
        )
        origins = [part.origin for slot in slots for need in self._needs(*slot) for part in need.parts]
        origins += [prop.origin for slot in slots for prop in self.demands.constraints(*slot) if prop.each]
        of = " and ".join(dict.fromkeys(map(short, named.values())))
        kind = f"{next(iter(kinds))} " if len(kinds) == 1 else ""
        problem = f"no {kind}value of {of} was found" + (f" that passes {tests}" if tests else "")
        return Clash(problem, *((origin, None) for origin in origins if origin))


def _nearest_first(values: list[Term], usual: list[Term]) -> list[Term]:
    """Numbers and dates by how far they are from a usual one."""
    if not usual or (kind := _sort_key(usual[0]))[0] == 0:
        return values
    return sorted(values, key=lambda value: (0, abs(key[1] - kind[1])) if (key := _sort_key(value))[0] else (1, 0))


def _sort_key(value: Term) -> tuple:
    point = position(value) if is_literal(value) else None
    return (0, text(value)) if point is None else (1, point)
