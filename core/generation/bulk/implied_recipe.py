"""The recipe that counts and a model's pools of texts amount to, so that the generator reads nothing else."""

from collections.abc import Mapping

from ...rdf.terms import Term, language, literal
from ..job import Job
from ..recipes.model import ClassRecipe, ListedValues, PropertyRecipe, Recipe
from .value_pools import NAME, Pools, pool_requests
from .variation_limits import VariationLimits

_PRESENCE = 0.5  # of an optional text


def implied_recipe(job: Job, counts: Mapping[Term, int], pools: Pools) -> Recipe:
    """The job's own recipe, or else one of the counts, which include subclasses. Pools fill what it leaves open."""
    recipe = job.recipe or _of_counts(job, {**job.scope.counts, **counts})
    groups = dict(recipe.classes)
    for request in pool_requests(job, counts) if pools else ():
        texts = pools.get(request.noun, {})
        keys = [key for key, group in groups.items() if group.cls == request.cls]
        for key in (keys or ([request.cls] if recipe.others else [])) if texts else ():
            group = groups.get(key) or ClassRecipe(cls=request.cls)
            properties = dict(group.properties)
            for name, (spec, usual) in request.fields.items():
                is_open = not group.closed and not any(spec.predicate in row for row in group.rows[:1])
                rule = properties.get(spec.predicate)
                if name != NAME and name in texts and (rule.source is None if rule else is_open):
                    is_required = VariationLimits(job.layout, request.node, spec.predicate, "").floor
                    rule = rule or PropertyRecipe(presence=None if is_required else _PRESENCE)
                    values = dict.fromkeys((literal(text, language=language(usual)) for text in texts[name]), 1.0)
                    properties[spec.predicate] = rule.model_copy(update={"source": ListedValues(weights=values)})
            names = group.names or tuple(texts.get(NAME, ()))
            groups[key] = group.model_copy(update={"properties": properties, "names": names})
    return recipe.model_copy(update={"classes": groups})


def _of_counts(job: Job, counts: Mapping[Term, int]) -> Recipe:
    """A group's count is its own, without those of the groups below it."""
    above, own = job.hints.taxonomy.ancestors, dict[Term, int]()
    for cls in sorted(counts, key=lambda cls: (-len(above(cls)), cls)):
        own[cls] = max(counts[cls] - sum(number for below, number in own.items() if cls in above(below)), 0)
    groups = {cls: ClassRecipe(cls=cls, count=own[cls]) for cls in sorted(own)}
    return Recipe(name="--count", prefixes=job.prefixes.namespaces, classes=groups, others=True)
