"""Go through all nodes of a group where a recipe makes one node's place depend on those before it.

That is the case for a dealt link with a condition, and for a series that follows no dealt link.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence

from ...rdf.terms import Term
from ..recipes.model import Series, Walk
from .dataset import SizedDataset
from .nodes import Description, NodeWriter
from .steered_nodes import SteeredWriter, needs_table
from .template import LinkTemplate, Pairing


def eligible_nodes(dataset: SizedDataset) -> dict[LinkTemplate, Sequence[int]]:
    """For each dealt link with a condition, the copies for which that holds."""
    found: dict[LinkTemplate, Sequence[int]] = {}
    for place, template in enumerate(dataset.templates):
        links = [p.link for p in template.steered if p.link and p.recipe.when and p.link.pairing is Pairing.DEALT]
        lists = {link: array("L") for link in links}
        if not links:
            continue
        writer = SteeredWriter(NodeWriter(dataset, templated=False), place)
        for index in range(dataset.copies[place]):
            values = writer.values(index, 0, Description(dataset.everything))
            for link in links:
                if writer.conditions[link.predicate](values):
                    lists[link].append(index)
        found |= lists
    return found


def number_series(dataset: SizedDataset) -> None:
    """Count out each node's place in the series that no link numbers. A group's templates share their series."""
    numbers: dict[tuple[str, Term], dict[Term, int]] = defaultdict(dict)
    lengths = Counter[tuple[str, Term, int]]()
    for place, template in enumerate(dataset.templates):
        by_predicate = {prop.predicate: prop for prop in template.steered}
        sources = [prop.recipe.source for prop in template.steered if needs_table(prop, by_predicate)]
        for per in dict.fromkeys(source.per for source in sources if isinstance(source, Series | Walk) and source.per):
            writer, known = SteeredWriter(NodeWriter(dataset, templated=False), place), numbers[template.group, per]
            series, places = array("I"), array("I")
            for index in range(dataset.copies[place]):
                found = writer.values(index, 0, Description(dataset.everything)).get(per)
                series.append(number := known.setdefault(found[0] if found else "", len(known)))
                places.append(lengths[template.group, per, number])
                lengths[template.group, per, number] += 1
            dataset.series[place, per] = series, places
