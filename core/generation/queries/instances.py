"""The data for some queries as named instances of a recipe, which the bulk generator makes once at any size."""

from collections import Counter

from ...rdf.terms import Term, is_iri
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF, RDFS
from ..job import Job
from ..recipes.model import ClassRecipe, LinkTargets, NamedInstance, Recipe
from .dataset import QueryData


def with_instances(job: Job, data: QueryData) -> Recipe:
    """The job's recipe with these nodes.

    A node follows the rules for values of the recipe's group for its class, and counts towards it. It is in a group of
    its own, so that the recipe's links pass it by and a near miss stays one.
    """
    recipe, graph = job.recipe or Recipe(others=True), data.triples
    named = {each.iri: each for each in recipe.instances if each.iri}
    own = [node for node in graph.all_subjects() if not job.hints.describes(node)]
    ids = {node: named[node].id if node in named else f"query node {at}" for at, node in enumerate(own, 1)}
    lacking = grouped((s, p) for s, p, _ in data.absent if s and p)
    classes, instances, taken = dict(recipe.classes), {each.id: each for each in recipe.instances}, Counter[str]()
    for node, name in ids.items():
        types = tuple(graph.objects(node, RDF.type)) or (RDFS.Resource,)
        key = _group_of(job, recipe, types)
        model = recipe.classes[key] if key else ClassRecipe(cls=types[0])
        rules = {p: rule for p, rule in model.properties.items() if not isinstance(rule.source, LinkTargets)}
        values: dict[Term, tuple[Term, ...]] = {p: () for p in lacking.get(node, ()) if p != RDF.type}
        links = {}
        for p, objects in graph.about(node).items():
            is_decided = any((node, p, o) in data.pinned for o in objects) or p in lacking.get(node, ())
            if linked := tuple(ids[o] for o in objects if o in ids and p != RDF.type):
                links[p] = linked
                values.pop(p, None)
            rest = tuple(o for o in objects if o not in ids)
            is_ruled = p in rules and rules[p].presence is None and not rules[p].when and not rules[p].is_left_out
            if rest and p != RDF.type and (is_decided or not is_ruled):
                values[p] = rest
        if old := named.get(node):
            instances[name] = old.model_copy(update={"values": values | old.values, "links": links | old.links})
            continue
        group = f"for the queries: {' '.join(types)}"
        changes = {"cls": types[0], "also": types[1:], "count": None, "properties": rules, "rows": (), "line": None}
        classes[group] = model.model_copy(
            update=changes | {"closed": not key or model.closed, "blank": not is_iri(node)}
        )
        instances[name] = NamedInstance(
            id=name, group=group, iri=node if is_iri(node) else None, values=values, links=links
        )
        taken.update([key] if key else [])
    for key, number in taken.items():
        if count := classes[key].count:
            least = max(sum(each.group == key for each in recipe.instances), 1)
            classes[key] = classes[key].model_copy(update={"count": max(count - number, least)})
    declared = tuple(dict.fromkeys((*recipe.declared, RDFS.Resource)))
    return recipe.model_copy(update={"classes": classes, "instances": (*instances.values(),), "declared": declared})


def _group_of(job: Job, recipe: Recipe, types: tuple[Term, ...]) -> str | None:
    """The recipe's group for the nearest class."""
    above = [cls for kind in types for cls in job.schema.contract.taxonomy.ancestors(kind)]
    fitting = [key for key, group in recipe.classes.items() if set(group.types) <= set(above)]
    return min(fitting, key=lambda key: (above.index(recipe.classes[key].cls), not is_iri(key)), default=None)
