"""Find the sources of values that the shapes rule out, by their bounds or by trying them."""

import math
import random
from collections.abc import Iterator
from itertools import islice, product

from ...rdf.literals import compare, well_formed
from ...rdf.paths import Step
from ...rdf.terms import Term, datatype, is_literal
from ...shapes.model import LITERAL
from ..solver.value_options import tightest
from ..values import ValueSpec, witnesses
from ..values.datatype_choice import MOMENTS, NUMBERS
from .constraints import GroupConstraints, PropertyDemands
from .drawing import DRAWS, sampler, series
from .grids import Grid
from .model import (
    After,
    Between,
    ClassRecipe,
    Computed,
    FakerValues,
    ListedValues,
    Mixture,
    Normal,
    PropertyRecipe,
    Quantiles,
    Recipe,
    RecipeExpression,
    Series,
    TextPattern,
    Walk,
)
from .names import RecipeNames

_TRIALS = 24
_MOST_COMBINATIONS = 500


def because(origin: str) -> str:
    return f" The constraint: {origin}" if origin else ""


def fewest_values(rule: PropertyRecipe, demands: PropertyDemands) -> int:
    if rule.when or (rule.presence is not None and rule.presence < 1):
        return 0
    return min(least for least, _, _ in rule.count) if rule.count else max(demands.least[0], 1)


def most_values(rule: PropertyRecipe, demands: PropertyDemands) -> int:
    if rule.is_left_out:
        return 0
    return max(most for _, most, _ in rule.count) if rule.count else max(demands.least[0], 1)


def _spec(demands: PropertyDemands) -> ValueSpec | None:
    """What the shapes ask of a value, where they leave one way."""
    if len(demands.needs) != 1:
        return None
    need = demands.needs[0]
    return ValueSpec(
        demands.step.predicate,
        "iri" if LITERAL not in need.kinds else "literal" if need.kinds == {LITERAL} else "either",
        next(iter(need.datatypes or ()), None),
        need.languages or (),
        tightest(need.lows, 1),
        tightest(need.highs, -1),
    )


class ValueChecks:
    """Each check yields causes, as words that follow the name of a property."""

    def __init__(self, recipe: Recipe, constraints: GroupConstraints, names: RecipeNames) -> None:
        self.recipe, self.constraints, self.names, self.short = recipe, constraints, names, names.prefixes.shorten

    def has_given(self, demands: PropertyDemands) -> bool:
        """Whether one of the input's own individuals may be a value."""
        graph, below = self.names.ontology, self.constraints.contract.taxonomy.descendants
        wanted = {kind for need in demands.needs for cls in need.classes for kind in below(cls)}
        return any(not wanted.isdisjoint(graph.told(term)) for term in self.names.individuals.terms)

    def of_property(self, group: ClassRecipe, rule: PropertyRecipe, demands: PropertyDemands) -> Iterator[str]:
        source, most = rule.source, most_values(rule, demands)
        if isinstance(source, After | Series | Walk | Computed) and most > 1:
            yield f"gets one value from its {source.kind}, and needs up to {most}."
        match source:
            case ListedValues(weights=weights):
                if len(weights) < (wanted := max(least for least, _, _ in rule.count) if rule.count else most):
                    yield f"needs {wanted} different values on a node, and lists {len(weights)}."
                if fewest_values(rule, demands):
                    yield from self.of_key(group, demands.step.predicate, len(weights))
            case After():
                yield from self._of_after(group, source, rule, demands)
            case Walk(per=per):
                others = (other.source for other in group.properties.values())
                if (pers := [other.per for other in others if isinstance(other, Series)]) and per not in pers:
                    yield "walks along no series: give it the same per as the series of this class."
            case Computed():
                yield from self._of_expression(group, source.expression, rule, demands)
            case Series() if group.count and source.per is None:
                yield from self._of_terms([series(rule)(group.count - 1)], demands, "would end at")
        for part in [one for one, _ in source.parts] if isinstance(source, Mixture) else [source]:
            yield from self._of_source(rule.model_copy(update={"source": part}), demands)
        yield from self._of_order(group, rule, demands)

    def of_key(self, group: ClassRecipe, predicate: Term, size: int) -> Iterator[str]:
        step, facts = Step(predicate), self.constraints.facts(group.types)
        origins = [key.origin for shape in facts.shapes for key in shape.keys if key.steps == (step,)]
        implied = self.constraints.contract.by_step.get(step.reversed(), ())
        stated = (prop for shape in implied for part in (shape, *shape.all_of) for prop in part.properties)
        origins += [prop.origin for prop in stated if prop.path == step.reversed() and prop.most == 1]
        if origins and (group.count or 0) > size:
            yield f"must differ on each of {group.count:,} nodes, and has {size:,} values.{because(origins[0])}"

    def _of_terms(self, terms: list[Term], demands: PropertyDemands, verb: str = "cannot be") -> Iterator[str]:
        for term in terms:
            if (origin := demands.against(term)) is not None or not well_formed(term):
                yield f"{verb} {self.short(term)[:100]}.{because(origin or '')}"

    def _of_source(self, rule: PropertyRecipe, demands: PropertyDemands) -> Iterator[str]:
        def drawn(*terms: Term) -> list[Term]:
            grid = Grid(terms[0], rule.datatype, rule.decimals, terms)
            return [grid.term(round(grid.at(term))) for term in terms]

        match source := rule.source:
            case Between(low=low, high=high):
                grid = Grid(low, rule.datatype, rule.decimals, [high])
                first, last = math.ceil(grid.at(low)), math.floor(grid.at(high))
                if first > last:
                    yield "has no value with so few decimals between its bounds."
                if rule.count and (wanted := max(least for least, _, _ in rule.count)) > last - first + 1:
                    yield f"needs {wanted} different values on a node, and its bounds hold {last - first + 1}."
                yield from self._of_terms([grid.term(first), grid.term(last)], demands)
            case Quantiles(points=points):
                yield from self._of_terms(drawn(points[0], points[-1]), demands)
            case Normal(mean=middle) | Walk(start=middle):
                centre, *ends = drawn(middle, *filter(None, (source.low, source.high)))
                role = "the mean" if isinstance(source, Normal) else "the start"
                yield from self._of_terms([centre], demands, f"cannot be drawn around {role}")
                yield from self._of_terms(ends, demands)
            case Series(start=start):
                yield from self._of_terms(drawn(start), demands)
            case FakerValues() | TextPattern():
                tried = self._drawn(rule, demands)
                if len(causes := [*self._of_terms(tried, demands, "would be")]) > len(tried) * 3 // 4:
                    yield causes[0]

    def _drawn(self, rule: PropertyRecipe, demands: PropertyDemands) -> list[Term]:
        draw = sampler(rule, _spec(demands), self.recipe.locale or "en_US")
        return list(filter(None, (draw(n * (DRAWS - 1) // (_TRIALS - 1)) for n in range(_TRIALS))))

    def _examples(self, group: ClassRecipe, predicate: Term) -> tuple[list[Term], bool]:
        """Some values that the property can have, and whether those are all. Empty if none are known."""
        demands, rule = self.constraints.of(group.types, Step(predicate)), group.properties.get(predicate)
        if group.rows and predicate in group.rows[0]:
            return list(dict.fromkeys(value for row in group.rows for value in row[predicate])), True
        if rule and isinstance(rule.source, ListedValues):
            return list(rule.source.weights), True
        if rule and isinstance(rule.source, Series | Walk):
            return [rule.source.start], False
        if rule and (drawn := self._drawn(rule, demands)):
            return drawn[::6], False
        if all(need.among is not None for need in demands.needs):
            return [value for need in demands.needs for value in need.among or ()], True
        spec = _spec(demands)
        return (list(islice(witnesses(spec, random.Random(0)), 3)) if spec and spec.datatype else []), False

    def _results(
        self, group: ClassRecipe, expression: RecipeExpression, as_condition: bool
    ) -> tuple[list[Term | None], bool]:
        """What an expression gives for example values, and whether it can give nothing else."""
        from .evaluation import evaluator

        examples = [self._examples(group, predicate) for predicate in expression.variables.values()]
        if not all(values for values, _ in examples):
            return [], False
        rows = list(islice(product(*([*values, None] for values, _ in examples)), _MOST_COMBINATIONS))
        work_out = evaluator(expression, self.recipe.prefixes, as_condition)
        return [*map(work_out, rows)], len(rows) < _MOST_COMBINATIONS and all(is_all for _, is_all in examples)

    def of_condition(self, group: ClassRecipe, when: RecipeExpression) -> Iterator[str]:
        results, is_all = self._results(group, when, as_condition=True)
        if results and (not any(results) or (is_all and not any(r and r.startswith('"true') for r in results))):
            yield f"has a condition that never holds. {self._described(group, when)}"

    def _of_expression(
        self, group: ClassRecipe, expression: RecipeExpression, rule: PropertyRecipe, demands: PropertyDemands
    ) -> Iterator[str]:
        from .evaluation import converted

        results, is_all = self._results(group, expression, as_condition=False)
        values = [converted(result, rule) for result in results if result]
        if results and not values:
            yield f"has an expression that gives no value. {self._described(group, expression)}"
        causes = [*self._of_terms(values, demands, "would be")]
        kinds = [need.datatypes for need in demands.needs]
        is_other_kind = not any(is_literal(v) and (k is None or datatype(v) in k) for v in values for k in kinds)
        if causes and len(causes) == len(values) and (is_all or is_other_kind):
            yield causes[0]

    def _described(self, group: ClassRecipe, expression: RecipeExpression) -> str:
        shown = {name: self._examples(group, predicate)[0][:5] for name, predicate in expression.variables.items()}
        return " ".join(f"?{name} is like {', '.join(map(self.short, some))}." for name, some in shown.items())

    def _of_after(
        self, group: ClassRecipe, source: After, rule: PropertyRecipe, demands: PropertyDemands
    ) -> Iterator[str]:
        other, earlier = self.short(source.property), self._examples(group, source.property)[0]
        kinds = {datatype(term) if is_literal(term) else term for term in earlier[:1]}
        kinds |= {rule.datatype} if rule.datatype else set()
        if not (kinds <= NUMBERS or kinds <= MOMENTS):
            yield f"cannot come after {other}: they are not both numbers, or both dates."
        if kinds and source.by and (datatype(source.by[0]) in NUMBERS) != (kinds <= NUMBERS):
            yield f"comes after {other} by {'a number' if kinds <= NUMBERS else 'a duration, such as P3D'}."
        for prop in demands.constraints:
            if any(order.than == Step(source.property) for order in prop.less):
                yield f"must come before {other}.{because(prop.origin)}"
        before = group.properties.get(source.property)
        if demands.least[0] and before and not fewest_values(before, demands):
            yield f"is required, and comes after {other}, which some nodes lack.{because(demands.least[1])}"

    def _of_order(self, group: ClassRecipe, rule: PropertyRecipe, demands: PropertyDemands) -> Iterator[str]:
        for prop in demands.constraints:
            for than, is_strict in prop.less:
                later = group.properties[than.predicate].source if than.predicate in group.properties else None
                if not (isinstance(rule.source, Between) and isinstance(later, Between)):
                    continue
                if compare(rule.source.low, later.high) in ((0, 1) if is_strict else (1,)):
                    yield f"must come before {self.short(than.predicate)}, and its bounds do not.{because(prop.origin)}"
