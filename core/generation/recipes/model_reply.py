"""Read a recipe that a model wrote: keep what is usable, and say what to mend. It reads no file and adds no terms."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...errors import InputError
from ...rdf.paths import Step
from ...rdf.terms import Term, is_literal
from ..agents.plausibility import absurdity
from ..job import Job
from .conflicts import RecipeConflict, without
from .constraints import GroupConstraints
from .document import Written, parse_yaml
from .model import FORMAT, Between, ClassRecipe, LinkTargets, ListedValues, Mixture, Normal, Quantiles, Recipe
from .reader import usable_recipe

NAME = "your recipe"
MOST_NODES = 1_000_000
_FENCED = re.compile(r"^```[a-z]*[ \t]*\n(.*?)(?:^```|\Z)", re.DOTALL | re.MULTILINE)


class ProposedRecipe(NamedTuple):
    recipe: Recipe
    problems: list[str]  # each is about a part that was left out
    gaps: list[str]  # required links that it leaves to the solver's guess, or why it cannot be built

    @property
    def decisions(self) -> int:
        """How many things it says about the data."""
        groups = self.recipe.classes.values()
        sources = sum(rule.source is not None for group in groups for rule in group.properties.values())
        return sources + sum(len(group.rows[0]) for group in groups if group.rows) + len(self.recipe.instances)


def read_reply(reply: str, job: Job) -> ProposedRecipe:
    fenced = _FENCED.search(reply)
    try:
        document = parse_yaml(fenced[1] if fenced else reply, NAME)
        recipe, errors = usable_recipe(_with_defaults(document), job.schema)
    except InputError as error:
        return ProposedRecipe(Recipe(), [str(error)], [])
    absurd = list(_absurdities(recipe, job))
    problems = [*map(str, errors), *(str(recipe.error(found.cause, found.line)) for found in absurd)]
    return ProposedRecipe(without(recipe, absurd), problems, [] if problems else list(_gaps(recipe, job)))


def _with_defaults(document: Written) -> Written:
    """What the model does not say is not said: the solver adds only what the shapes require."""
    entries = {key.text(): (key, value) for key, value in document.entries("a recipe") if key.text() != "declares"}
    defaults = {
        key: (Written(key, NAME), Written(value, NAME)) for key, value in (("format", str(FORMAT)), ("closed", "true"))
    }
    return replace(document, content=defaults | entries)


def _stated(group: ClassRecipe) -> Iterator[tuple[Term, Term, int | None]]:
    """Each value and bound of a group, with its property and line."""
    for row in group.rows:
        yield from ((predicate, value, group.line) for predicate, values in row.items() for value in values)
    for predicate, rule in group.properties.items():
        for source in [part for part, _ in rule.source.parts] if isinstance(rule.source, Mixture) else [rule.source]:
            match source:
                case ListedValues(weights=terms) | Quantiles(points=terms):
                    yield from ((predicate, term, rule.line) for term in terms)
                case Between(high=term) | Normal(mean=term):
                    yield predicate, term, rule.line


def _absurdities(recipe: Recipe, job: Job) -> Iterator[RecipeConflict]:
    short = job.prefixes.shorten
    usual = {p: o for _, p, o in job.graph(job.described) if is_literal(o)}
    stated = [(key, *one) for key, group in recipe.classes.items() for one in _stated(group)]
    stated += [(one.id, p, v, one.line) for one in recipe.instances for p, values in one.values.items() for v in values]
    causes = (
        ((owner, predicate), f"{short(predicate)} cannot be {short(value)[:60]}: {why}.", line)
        for owner, predicate, value, line in stated
        if (why := absurdity(value, usual.get(predicate, '"100"'), bounded=False))
    )
    yield from {part: RecipeConflict(cause, line, *part) for part, cause, line in causes}.values()
    for key, group in recipe.classes.items():
        if (group.count or 0) > MOST_NODES:
            yield RecipeConflict(f"a count is a proportion, of at most {MOST_NODES:,}.", group.line, key)


def _gaps(recipe: Recipe, job: Job) -> Iterator[str]:
    constraints, short = GroupConstraints(job.schema), job.prefixes.shorten
    rules = (entry for group in recipe.classes.values() for entry in group.properties.items())
    links = [(predicate, rule.source) for predicate, rule in rules if isinstance(rule.source, LinkTargets)]
    for key, group in recipe.classes.items():
        named = [instance for instance in recipe.instances if instance.group == key]
        if group.count == 0 or (named and len(named) >= (group.count or 0)):
            continue
        said = {Step(predicate) for predicate in (*group.properties, *(group.rows[0] if group.rows else ()))}
        said |= {Step(predicate, inverse=True) for predicate, link in links if key in link.to}
        said |= {Step(link.inverse) for _, link in links if link.inverse and key in link.to}
        for predicate in constraints.predicates(group.types):
            demands, steps = constraints.of(group.types, Step(predicate)), constraints.contract.roles.implying
            is_open = not any(prop.has_values for prop in demands.constraints) and not demands.takes_literals
            if demands.least[0] and is_open and said.isdisjoint(steps(Step(predicate))):
                name = short(key) if key.startswith("<") else key
                yield f"{name} must have {short(predicate)} ({demands.least[1]}). Say what it leads to."
