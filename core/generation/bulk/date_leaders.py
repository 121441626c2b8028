"""Which templates' dates have to keep to those of which others."""

from ...rdf.terms import Term
from ...rdf.traversal import reachable
from ..recipes.model import Between, Quantiles, Series
from ..values.date_order import NamedDate, day_of, follows, orders_between, orders_within
from .dataset import SizedDataset
from .template import NodeTemplate, Pairing


def leaders_of(dataset: SizedDataset) -> dict[int, set[int]]:
    """For each template, the linked ones whose dates are settled before its own. They form no circle."""
    templates, leaders = dataset.templates, dict[int, set[int]]()
    names = [tuple(template.dates.values()) for template in templates]
    is_set = [bool(template.dates.keys() - free_dates(template)) for template in templates]
    links = ((s, o, link) for s, t in enumerate(templates) if t.dates for link in t.all_links for o in link.targets)
    for source, target, link in links:
        if not (dataset.copies[source] and orders_between(names[source], names[target])):
            continue
        # A node knows the links to it only if they were not drawn by chance.
        is_after = follows(names[target], names[source]) if is_set[source] == is_set[target] else is_set[source]
        own, leader = (target, source) if is_after and link.pairing is not Pairing.DRAWN else (source, target)
        if free_dates(templates[own]) and own not in reachable([leader], lambda place: leaders.get(place, ())):
            leaders.setdefault(own, set()).add(leader)
    for place in earliest_set(dataset):
        leaders.setdefault(place, set())
    for place, template in enumerate(templates):
        if is_set[place] and free_dates(template) and orders_within(names[place]):
            leaders.setdefault(place, set())
    return leaders


def earliest_set(dataset: SizedDataset) -> dict[int, list[NamedDate]]:
    """For each template that cannot know the links to it, the first date that a recipe allows at their other end."""
    templates, found = dataset.templates, dict[int, list[NamedDate]]()
    for template in templates:
        starts = ((prop.predicate, _least(prop.recipe.source)) for prop in template.steered)
        dates = [NamedDate(template.dates[p], low, False) for p, low in starts if p in template.dates and day_of(low)]
        drawn = (to for link in template.all_links if dates and link.pairing is Pairing.DRAWN for to in link.targets)
        for target in drawn:
            if follows(tuple(each.name for each in dates), tuple(templates[target].dates.values())):
                found.setdefault(target, []).extend(dates)
    return found


def _least(source: object) -> Term:
    match source:
        case Between(low=low) | Series(start=low) | Quantiles(points=[low, *_]):
            return low
    return ""


def free_dates(template: NodeTemplate) -> set[Term]:
    """Those that are made up, and on which nothing else depends."""
    read = {need for prop in template.steered for need in prop.recipe.needs}
    made_up = (slot for prop in template.steered if not (prop.recipe.source or prop.cells) for slot in prop.slots)
    free = {slot.predicate for slot in (*template.values, *made_up) if slot.place >= 0 and not slot.key}
    return (free & template.dates.keys()) - read
