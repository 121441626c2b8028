"""Put a node for each group and named instance of a recipe into a scenario, bound to all that its properties bring."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

from ...ontology.class_hierarchy import Taxonomy
from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term, is_iri, is_literal
from ...rdf.vocabulary import RDF, RDFS
from ...shapes.model import LITERAL, Property, Shape, conjuncts
from ..inheritance import inherited_shapes
from ..recipes.model import (
    ClassRecipe,
    CountRange,
    LinkTargets,
    ListedValues,
    Mixture,
    NamedInstance,
    PropertyRecipe,
    Recipe,
    TextPattern,
)
from ..solver.new_nodes import new_node
from ..solver.optional_properties import OptionalProperties

Columns = dict[Term, tuple[tuple[Term, ...], ...]]  # for each property, its values in each row

_ALTERNATIVES = 3  # nodes for a group whose shapes leave a choice
_MOST_SLOTS = 6  # of one property, for values that are made as without a recipe
_TRIES = 4
BY_RECIPE = "the recipe"  # the origin of what a scenario is asked for, as against what the shapes demand


def instance_group(recipe: Recipe, instance: NamedInstance) -> ClassRecipe:
    """A named instance as a group of one, whose own values are a row and whose own links name their targets."""
    group, own = recipe.classes[instance.group], {**instance.values, **instance.links}
    links = {
        predicate: PropertyRecipe(
            count=(CountRange(len(ids), len(ids)),), source=LinkTargets(to=dict.fromkeys(ids, 1)), line=instance.line
        )
        for predicate, ids in instance.links.items()
    }
    number = (
        [each.id for each in recipe.instances if each.group == instance.group].index(instance.id) if group.rows else 0
    )
    row = {p: cell for p, cell in group.rows[number % len(group.rows)].items() if p not in own} if group.rows else {}
    properties = links | {predicate: rule for predicate, rule in group.properties.items() if predicate not in own}
    return group.model_copy(update={"count": 1, "rows": (row | instance.values,), "properties": properties})


def class_totals(recipe: Recipe, taxonomy: Taxonomy) -> dict[Term, int]:
    """For each class that is counted under its own name, its instances and those of the groups below it."""
    groups = recipe.classes.values()
    counted = [key for key, group in recipe.classes.items() if key == group.cls and group.count is not None]
    return {cls: sum(group.count or 0 for group in groups if cls in taxonomy.ancestors(group.cls)) for cls in counted}


def is_steering(key: str, group: ClassRecipe) -> bool:
    """Whether a group says more than how many instances a class has."""
    return key != group.cls or group != ClassRecipe(cls=key, count=group.count, fixed=group.fixed, line=group.line)


def columns(group: ClassRecipe) -> Columns:
    predicates = dict.fromkeys(predicate for row in group.rows for predicate in row)
    return {predicate: tuple(row.get(predicate, ()) for row in group.rows) for predicate in predicates}


class RecipeSeeder:
    """A layout calls it once it has what is required. Links are not made: their ends are only fitted to them."""

    def __init__(self, recipe: Recipe, untargeted: Collection[Term]) -> None:
        self.recipe, self.untargeted = recipe, untargeted  # those are shapes that a recipe may list as classes
        self.groups = {each.id: instance_group(recipe, each) for each in recipe.instances} | dict(recipe.classes)
        self.nodes: dict[str, list[Term]] = {}  # by the key of a group, or the id of an instance

    def __call__(self, optionals: OptionalProperties) -> None:
        self.optionals, self.solver = optionals, optionals.solver
        self.working, self.demands = optionals.working, optionals.demands
        self.solver.constants.update(dict.fromkeys((*self.recipe.declared, RDFS.Resource)))
        keys = [key for key, group in self.groups.items() if group.count != 0 and not self._is_all_named(key)]
        if self.recipe.others:
            met = {key for key, _ in self._members()}
            keys = [key for key in keys if key not in met and is_steering(key, self.groups[key])]
        # All at once where that works, so that the groups' nodes meet each other's requirements.
        if self.solver.attempt(partial(self._make, keys, True)):
            self.nodes = {}
            for key in keys:
                self._make_alone(key)
        for _ in range(2):
            for key, node in list(self._members()):
                self._fit(key, node)
        for node in () if self.recipe.others else self.working.own_nodes():
            self._fit_targets(node)

    def group_of(self, classes: Mapping[Term, object] | list[Term]) -> str | None:
        """The group that a node counts towards though it was not made for it. `classes` has the nearest first."""
        groups = self.recipe.classes.items()
        fitting = [(key, group) for key, group in groups if all(cls in classes for cls in group.types)]
        order = list(classes)
        return min(fitting, key=lambda e: (order.index(e[1].cls), e[1].count == 0, len(e[1].also)), default=(None,))[0]

    def _is_all_named(self, key: str) -> bool:
        """A group with named instances and no count has no others, unless a link is to own them."""
        if self.groups[key].count is not None or all(each.group != key for each in self.recipe.instances):
            return False
        sources = (rule.source for group in self.groups.values() for rule in group.properties.values())
        return not any(isinstance(source, LinkTargets) and source.owned and key in source.to for source in sources)

    def _make(self, keys: list[str], with_properties: bool) -> None:
        for key in keys:
            group, contract = self.groups[key], self.solver.contract
            has_choice = any(shape.any_of for cls in group.types for shape in inherited_shapes(contract, cls))
            number = _ALTERNATIVES if has_choice and key in self.recipe.classes else 1
            self.nodes[key] = [self._new_node(group) for _ in range(min(number, group.count or number))]
            for node in self.nodes[key] if with_properties else ():
                self.solver.require(node, Shape(properties=tuple(self._wanted(group))))

    def _new_node(self, group: ClassRecipe) -> Term:
        solver, base = self.solver, self.optionals.selector.base
        if group.cls not in self.untargeted:
            return new_node(solver, base, group.types, (), group.cls)
        shape, noun = solver.contract.shapes[group.cls], solver.hints.name(group.cls).removesuffix(" shape")
        node = new_node(solver, base, group.also, [shape], group.cls, noun)
        solver.require(node, shape, top=True)
        return node

    def _make_alone(self, key: str) -> None:
        clash = None
        for turn in range(2 * _TRIES):
            self.solver.retrying = turn % _TRIES > 0
            clash = self.solver.attempt(partial(self._make, [key], turn < _TRIES))
            self.solver.retrying = False
            if clash is None:
                return
        group = self.groups[key]
        why = "".join(f" ({axiom})" for axiom in clash.axioms[:1]) if clash else ""
        cause = f"no instance of {self.solver.short(group.cls)} can be made: {clash and clash.problem}{why}."
        raise self.recipe.error(cause, group.line)

    def _members(self) -> Iterator[tuple[str, Term]]:
        seeded = {node: key for key, nodes in self.nodes.items() for node in nodes}
        for node, facts in self.working.nodes.items():
            if facts.role == "new" and (key := seeded.get(node) or self.group_of(self.working.shown[node])):
                yield key, node

    def _adopted(self, key: str) -> list[Term]:
        return [node for own, node in self._members() if own == key] if self.recipe.others else []

    def _wanted(self, group: ClassRecipe) -> Iterator[Property]:
        """What makes the solver choose branches that suit the recipe, and give each property a usual value."""
        cells = columns(group)
        if group.names and not (group.closed or RDFS.label in group.properties):
            yield Property(Step(RDFS.label), BY_RECIPE, least=1, each=_literals(PropertyRecipe()))
        for predicate, rule in {**dict.fromkeys(cells, PropertyRecipe()), **group.properties}.items():
            step, source = Step(predicate), rule.source
            given = _given(rule, cells.get(predicate, ()))
            if predicate == RDF.type:
                continue
            if rule.is_left_out or (predicate in cells and not given and not source):
                yield Property(step, BY_RECIPE, most=0)
            elif isinstance(source, LinkTargets):
                yield from () if source.to else [Property(step, BY_RECIPE, least=1)]
            elif source is None and not given:
                most = max((part.most for part in rule.count or ()), default=1)
                least = min(most, _MOST_SLOTS) if self._takes_literals(step, rule) else 1
                each = _literals(rule) if rule.datatype or rule.language else None
                yield Property(step, BY_RECIPE, least=least, each=each)
            elif all(map(is_literal, given)) and not (isinstance(source, TextPattern) and source.is_iri):
                yield Property(step, BY_RECIPE, least=1, each=_literals(rule))

    def _takes_literals(self, step: Step, rule: PropertyRecipe) -> bool:
        return bool(rule.datatype) or not any(need.classes for need in self.demands.needs(None, step))

    def _fit(self, key: str, node: Term) -> None:
        """Whatever cannot be done here is left to validation, which names the constraint."""
        group, cells = self.groups[key], columns(self.groups[key])
        for prop in self._wanted(group):
            if prop.least > len(self.working.values(node, prop.path) if isinstance(prop.path, Step) else ()):
                self.solver.attempt(partial(self.solver.require, node, Shape(properties=(prop,))))
        for predicate, rule in {**dict.fromkeys(cells, PropertyRecipe()), **group.properties}.items():
            source, given = rule.source, _given(rule, cells.get(predicate, ()))
            if rule.is_left_out or (predicate in cells and not given and not source):
                continue
            names = source.to if isinstance(source, LinkTargets) else {}
            members = [*names, *(each.id for each in self.recipe.instances if each.group in names)]
            targets = [target for name in members for target in self.nodes.get(name) or self._adopted(name)]
            self._bind(node, Step(predicate), [*targets, *filter(is_iri, given)])
            if isinstance(source, LinkTargets) and source.inverse:
                for target in targets:
                    self._bind(target, Step(source.inverse), [node])

    def _bind(self, node: Term, step: Step, values: list[Term]) -> None:
        """Require of both ends what a triple between them would."""
        solver, contract = self.solver, self.solver.contract
        for shape in (shape for held in contract.roles.implied(step) for shape in contract.by_step.get(held, ())):
            if shape not in self.working.requirements[node]:
                solver.attempt(partial(solver.require, node, shape, top=True))
        for shape in self._asked(node, step) if values else ():
            for value in values:
                if shape not in self.working.requirements.get(value, ()):
                    solver.attempt(partial(self._require, value, shape, step.predicate))

    def _asked(self, node: Term, step: Step) -> list[Shape]:
        own = [prop.each for prop in self.demands.constraints(node, step) if prop.each]
        asked = (*own, *self.demands.triggered(step, False)[1])
        return [shape for shape in asked if not all(part.is_about_the_term for part in conjuncts([shape]))]

    def _require(self, value: Term, shape: Shape, unit: Term) -> None:
        self.solver.admit(value, unit)
        self.solver.require(value, shape)

    def _fit_targets(self, node: Term) -> None:
        """Let a group's nodes stand in for any other node of their types that the solver has linked to."""
        for predicate, values in list(self.working.about(node).items()):
            for value in [v for v in values if predicate != RDF.type and v in self.working.nodes]:
                key = self.group_of(self.working.shown[value]) if self.working.values(value, TYPE) else None
                named = [each.id for each in self.recipe.instances if each.group == key]
                if key and predicate not in self._steered(node):
                    self._bind(node, Step(predicate), [n for name in (key, *named) for n in self.nodes.get(name, ())])

    def _steered(self, node: Term) -> set[Term]:
        key = next((key for key, nodes in self.nodes.items() if node in nodes), None)
        rules = self.groups[key].properties.items() if key else ()
        return {predicate for predicate, rule in rules if isinstance(rule.source, LinkTargets) and rule.source.to}


def _literals(rule: PropertyRecipe) -> Shape:
    kinds, tags = (rule.datatype,) if rule.datatype else None, (rule.language,) if rule.language else None
    return Shape(kinds=frozenset({LITERAL}), datatypes=None if tags else kinds, languages=tags)


def _given(rule: PropertyRecipe, cells: tuple[tuple[Term, ...], ...]) -> list[Term]:
    """The values that the recipe spells out for a property."""
    parts = [part for part, _ in rule.source.parts] if isinstance(rule.source, Mixture) else [rule.source]
    listed = (term for part in parts if isinstance(part, ListedValues) for term in part.weights)
    return list(dict.fromkeys((*listed, *(term for cell in cells for term in cell))))
