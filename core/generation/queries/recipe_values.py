"""What a recipe means for the nodes that are made for queries: their values, and how many there may be."""

from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random

from ...rdf.graph import Graph
from ...rdf.terms import Term, is_iri
from ...rdf.vocabulary import RDF
from ..job import Job
from ..recipes.drawing import DRAWS, sampler
from ..recipes.model import PropertyRecipe, Recipe
from ..values import ValueSpec


class RecipeValues:
    def __init__(self, job: Job, locale: str) -> None:
        self.recipe, self.taxonomy, self.locale = job.recipe or Recipe(), job.schema.contract.taxonomy, locale

    def group_of(self, types: Iterable[Term]) -> str | None:
        """The recipe's group for the nearest class."""
        above, groups = [cls for kind in types for cls in self.taxonomy.ancestors(kind)], self.recipe.classes
        fitting = [key for key, group in groups.items() if set(group.types) <= set(above)]
        return min(fitting, key=lambda key: (above.index(groups[key].cls), not is_iri(key)), default=None)

    def rules(self, types: Iterable[Term]) -> dict[Term, PropertyRecipe]:
        key = self.group_of(types)
        return self.recipe.classes[key].properties if key else {}

    def draw(self, rule: PropertyRecipe | None, spec: ValueSpec | None, rng: Random, number: int) -> Iterator[Term]:
        """Nothing for a rule that needs other values or nodes."""
        if rule and rule.source:
            draw = sampler(rule, spec, self.locale)
            yield from filter(None, (draw(rng.randrange(DRAWS)) for _ in range(number)))

    def limits(self, is_exact: bool) -> dict[Term, int]:
        """Near misses take at most half of a count, so that the data is still mostly the recipe's."""
        counts = Counter[Term]()
        for group in self.recipe.classes.values():
            if group.count is not None and (is_exact or group.fixed):
                counts.update(dict.fromkeys(self.taxonomy.ancestors(group.cls), group.count))
        listed = (group.cls for group in self.recipe.classes.values())
        return {cls: counts[cls] // 2 for cls in listed if cls in counts}

    def with_room_for(self, data: Graph, nodes: Iterable[Term], is_exact: bool) -> tuple[Recipe, dict[str, int]]:
        """The recipe with these nodes taken off its counts, and by how many a group then exceeds its count."""
        groups, excess = dict(self.recipe.classes), {}
        for key, number in Counter(self.group_of(data.objects(node, RDF.type)) for node in nodes).items():
            if key and (count := groups[key].count) is not None and (is_exact or groups[key].fixed):
                # The recipe's links need a node of the group to lead to.
                least = min(max(sum(each.group == key for each in self.recipe.instances), 1), count)
                groups[key] = groups[key].model_copy(update={"count": max(count - number, least)})
                excess[key] = least + number - count
        return self.recipe.model_copy(update={"classes": groups}), {k: n for k, n in excess.items() if n > 0}
