"""Find the parts of a recipe that the shapes or its other parts rule out. Only what is certain counts."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...rdf.paths import Step
from ...rdf.terms import Term
from ...rdf.traversal import reachable
from ..solver.clash import Unsatisfiable
from .constraints import GroupConstraints, PropertyDemands, may_be
from .model import ClassRecipe, GroupKey, LinkTargets, NamedInstance, PropertyRecipe, Recipe
from .names import RecipeNames
from .value_conflicts import ValueChecks, because, fewest_values, most_values


class RecipeConflict(NamedTuple):
    cause: str
    line: int | None
    owner: str  # the key of a group, or the id of an instance
    predicate: Term | None = None  # None: its count, or the whole instance
    is_consequence: bool = False  # of a part that was left out before


def conflicts(recipe: Recipe, constraints: GroupConstraints, names: RecipeNames) -> Iterator[RecipeConflict]:
    checks = RecipeChecks(recipe, constraints, names)
    for key, group in recipe.classes.items():
        if group.count == 0 and not checks.named[key]:
            continue
        for predicate, rule in group.properties.items():
            if cause := next(checks.of_property(key, predicate, rule), None):
                yield RecipeConflict(f"{checks.title(key, predicate)} {cause}", rule.line, key, predicate)
        for predicate in group.rows[0] if group.rows else ():
            if cause := next(checks.of_column(group, predicate), None):
                yield RecipeConflict(f"{checks.title(key, predicate)} {cause}", group.line, key, predicate)
    yield from checks.of_counts()
    for instance in recipe.instances:
        yield from checks.of_instance(instance)


def without(recipe: Recipe, found: Collection[RecipeConflict]) -> Recipe:
    """The recipe, less what conflicts. What is left out is decided as without a recipe."""
    gone = {(conflict.owner, conflict.predicate) for conflict in found}

    def kept(owner: str, table: dict) -> dict:
        return {predicate: entry for predicate, entry in table.items() if (owner, predicate) not in gone}

    classes = {
        key: group.model_copy(
            update={
                "properties": kept(key, group.properties),
                "rows": tuple(filter(None, (kept(key, row) for row in group.rows))),
                "count": None if (key, None) in gone else group.count,
            }
        )
        for key, group in recipe.classes.items()
    }
    instances = tuple(
        one.model_copy(update={"values": kept(one.id, one.values), "links": kept(one.id, one.links)})
        for one in recipe.instances
        if (one.id, None) not in gone
    )
    return recipe.model_copy(update={"classes": classes, "instances": instances})


class RecipeChecks:
    """Each check yields causes, as words that follow the name of a property."""

    def __init__(self, recipe: Recipe, constraints: GroupConstraints, names: RecipeNames) -> None:
        self.recipe, self.constraints, self.short = recipe, constraints, names.prefixes.shorten
        self.instances = {instance.id: instance for instance in recipe.instances}
        self.named = Counter(instance.group for instance in recipe.instances)
        self.values = ValueChecks(recipe, constraints, names)

    def name(self, key: str) -> str:
        return self.short(key) if key.startswith("<") else key

    def title(self, key: str, predicate: Term) -> str:
        return f"{self.short(predicate)} of {self.name(key)}"

    def group(self, key: str) -> ClassRecipe:
        return self.recipe.classes[self.instances[key].group if key in self.instances else key]

    def classes(self, group: ClassRecipe) -> Collection[Term]:
        try:
            return self.constraints.facts(group.types).classes
        except Unsatisfiable:
            return ()

    def demands(self, group: ClassRecipe, predicate: Term) -> PropertyDemands:
        return self.constraints.of(group.types, Step(predicate))

    def of_amount(self, group: ClassRecipe, step: Step, fewest: int, most: int) -> Iterator[str]:
        demands = self.constraints.of(group.types, step)
        least, origin = demands.least
        # In OWL, a subproperty can give the values that are required.
        if fewest < least and len(self.constraints.contract.roles.implying(step)) == 1:
            yield f"needs at least {least} on each node, and the recipe gives some {fewest or 'none'}.{because(origin)}"
        if demands.most and most > demands.most[0]:
            allowed = f"at most {demands.most[0]}" if demands.most[0] else "none"
            yield f"may have {allowed} on each node, and the recipe gives up to {most}.{because(demands.most[1])}"
        for shape in demands.on_subjects if most else ():
            if not may_be(self.classes(group), shape):
                yield f"is for nodes of another class. Add that class with the key also.{because(shape.origin)}"

    def of_property(self, key: GroupKey, predicate: Term, rule: PropertyRecipe) -> Iterator[str]:
        group = self.recipe.classes[key]
        demands = self.demands(group, predicate)
        fewest, most = fewest_values(rule, demands), most_values(rule, demands)
        yield from self.of_amount(group, Step(predicate), fewest, most)
        if rule.is_left_out:
            return
        needed = reachable(rule.needs, lambda p: group.properties[p].needs if p in group.properties else ())
        if predicate in needed:
            yield f"depends on itself, through {', '.join(map(self.short, needed))}."
        for other in rule.needs:
            if other in group.properties and group.properties[other].is_left_out:
                yield f"depends on {self.short(other)}, which is left out."
        if rule.when:
            yield from self.values.of_condition(group, rule.when)
        if isinstance(rule.source, LinkTargets):
            yield from self._of_link(key, rule.source, demands, fewest, most)
        else:
            yield from self.values.of_property(group, rule, demands)

    def of_column(self, group: ClassRecipe, predicate: Term) -> Iterator[str]:
        first = {len(row[predicate]): number for number, row in reversed([*enumerate(group.rows, 1)])}
        for size, number in first.items():
            for cause in self.of_amount(group, Step(predicate), size, size):
                yield f"(row {number}) {cause}"
        yield from self.values.of_key(group, predicate, len({row[predicate] for row in group.rows}))

    def _of_link(
        self, key: GroupKey, link: LinkTargets, demands: PropertyDemands, fewest: int, most: int
    ) -> Iterator[str]:
        group, predicate = self.recipe.classes[key], demands.step.predicate
        if not demands.takes_nodes:
            yield f"takes values, not links, so it has no to, owned or skew.{because(demands.origin)}"
        for name in link.to:
            if name not in self.instances and name not in self.recipe.classes:
                yield f"leads to {name}, which was left out."
                return
            target = self.group(name)
            if origin := demands.against_target(self.classes(target)):
                yield f"cannot lead to {self.name(name)}.{because(origin)}"
            if link.owned and name in self.instances:
                yield f"cannot own {name}, which is made once."
            if name in self.recipe.classes and target.count == 0:
                yield f"leads to {self.name(name)}, whose count is 0."
            if link.inverse:
                back = self.demands(target, link.inverse)
                if origin := back.against_target(self.classes(group)):
                    yield f"cannot have the inverse {self.short(link.inverse)}.{because(origin)}"
                causes = self.of_amount(target, Step(link.inverse), back.least[0], 1)
                yield from (f"has the inverse {self.title(name, link.inverse)}, which {cause}" for cause in causes)
        targets = [*link.to] or self._only_targets(demands)
        sizes = [1 if name in self.instances else self.group(name).count for name in targets]
        if not targets or None in sizes or not group.count:
            return
        size, names = sum(filter(None, sizes)), " and ".join(map(self.name, targets[:3]))
        if not link.owned and fewest > size and all(self.group(name).fixed or group.fixed for name in targets):
            yield f"needs {fewest} different targets, and there are {size} of {names}."
        limits = [self.constraints.of(self.group(name).types, Step(predicate, inverse=True)).most for name in targets]
        if link.owned and fewest * group.count > size:
            needed = f"{fewest * group.count:,}"
            has_rows = any(name not in self.instances and self.group(name).rows for name in targets)
            remedy = f"Give {names} a count of {needed}, and the rows repeat." if has_rows else "Leave that count out."
            yield f"needs {needed} or more of {names} to own, and the count is {size:,}. {remedy}"
        elif all(limits) and fewest * group.count > size * (widest := max(filter(None, limits)))[0]:
            yield f"needs {fewest * group.count:,} links, and {size:,} of {names} take fewer.{because(widest[1])}"

    def _only_targets(self, demands: PropertyDemands) -> list[GroupKey]:
        """The groups that a link must lead to, if the recipe lists each class that the shapes ask for."""
        if not all(need.classes and need.classes[0] in self.recipe.classes for need in demands.needs):
            return []
        groups = self.recipe.classes.items()
        return [key for key, group in groups if not demands.against_target(self.classes(group))]

    def of_counts(self) -> Iterator[RecipeConflict]:
        for key, group in self.recipe.classes.items():
            if group.count is not None and group.count < self.named[key]:
                cause = f"{self.name(key)} has {self.named[key]} named instances, and a count of {group.count}."
                yield RecipeConflict(cause, group.line, key)
            if not group.count:
                continue
            if shape := next((s for s in self.constraints.facts(group.types).shapes if s.among is not None), None):
                cause = f"{self.name(key)} has no count: the input lists all of its members.{because(shape.origin)}"
                yield RecipeConflict(cause, group.line, key)
            for predicate in self.constraints.predicates(group.types):
                yield from self._of_required_link(key, self.demands(group, predicate))

    def _of_required_link(self, key: GroupKey, demands: PropertyDemands) -> Iterator[RecipeConflict]:
        targets = self._only_targets(demands) if demands.least[0] else []
        if targets and all(self.group(name).count == 0 for name in targets) and not self.values.has_given(demands):
            title = self.title(key, demands.step.predicate)
            cause = f"the count of {self.name(targets[0])} is 0, and {title} needs one.{because(demands.least[1])}"
            yield RecipeConflict(cause, self.group(targets[0]).line, targets[0])

    def of_instance(self, instance: NamedInstance) -> Iterator[RecipeConflict]:
        group = self.recipe.classes[instance.group]
        if not self.classes(group):
            yield RecipeConflict(f"{self.name(instance.group)} can have no instance.", instance.line, instance.id)
            return
        for predicate in {**instance.values, **instance.links}:
            targets, title = instance.links.get(predicate, ()), self.title(instance.id, predicate)
            if any(target not in self.instances for target in targets):
                yield RecipeConflict(
                    f"{title} leads to what was left out.", instance.line, instance.id, predicate, True
                )
                continue
            size, demands = len(instance.values.get(predicate, ())) + len(targets), self.demands(group, predicate)
            # Fewer than are required is no conflict, since more can be added. None at all is one.
            causes = [*self.of_amount(group, Step(predicate), size and max(size, demands.least[0]), size)]
            for target in targets:
                origin = demands.against_target(self.classes(self.group(target)))
                address = self.instances[target].iri
                if origin and not (address and any(address in (need.among or ()) for need in demands.needs)):
                    causes.append(f"cannot lead to {target}.{because(origin)}")
            yield from (
                RecipeConflict(f"{title} {cause}", instance.line, instance.id, predicate) for cause in causes[:1]
            )
