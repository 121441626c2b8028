"""A sized data set: how many copies each template has, which chunk each is in, and which numbers it takes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil

from ...rdf.terms import Term, Triple
from ...rdf.traversal import reachable
from ..recipes.model import ListedValues, Mixture
from .dealing import DealtPool, deal
from .sizes import KeyUse, Sizes
from .template import BulkTemplate, LinkTemplate, NodeTemplate, Pairing, SteeredProperty
from .unique_values import Numbering
from .wiring import Wiring

NAME = "name"
_FEW_OPTIONS = 8
# Something that takes numbers of a series: the name of a node, a value slot by its place, or a steered property.
KeyHolder = int | str


def key_holders(template: NodeTemplate) -> Iterator[tuple[KeyHolder, Numbering, int, bool]]:
    """Each with its numbering, how many numbers a copy takes, and whether a copy cannot do without them."""
    if template.numbering:
        yield NAME, template.numbering, 1, True
    yield from ((at, slot.key, 1, slot.chance == 1) for at, slot in enumerate(template.values) if slot.key)
    yield from ((prop.predicate, prop.key, prop.fanout.most, True) for prop in template.steered if prop.key)


def key_uses(templates: Sequence[NodeTemplate]) -> dict[str, list[KeyUse]]:
    uses = defaultdict(list)
    for place, template in enumerate(templates):
        for _, key, width, required in key_holders(template):
            if required:
                uses[key.series].append(KeyUse(key.capacity, place, width))
    return {series: sorted(found) for series, found in uses.items()}


class SizedDataset:
    """Templates with their numbers of copies and their dealt links. It is sent to each process that makes chunks.

    A template with more than one period has a period in each chunk, whose dealt and parallel links stay within it.
    """

    def __init__(
        self,
        bulk: BulkTemplate,
        wiring: Wiring,
        sizes: Sizes,
        periods: Sequence[int],
        chunks: int,
        eligible: Mapping[LinkTemplate, Sequence[int]],
    ) -> None:
        self.bulk, self.templates, self.chunks, self.periods = bulk, bulk.templates, chunks, periods
        self.is_periodic = max(periods, default=1) > 1
        self.copies = [copies * times for copies, times in zip(sizes.copies, periods, strict=True)]
        self.everything = [range(copies) for copies in self.copies]
        self.triples = 0  # as estimated, or for small data as counted
        self.limited = {place: sizes.limited[unit] for place, unit in enumerate(wiring.units) if unit in sizes.limited}
        self.scarce = [place for place, unit in enumerate(wiring.units) if unit in sizes.scarce]
        self.dealt, pools = deal(wiring, sizes, eligible, bulk.seed)
        # For each template, the pools and the parallel links whose sources a copy has to know.
        self.watched: dict[int, list[DealtPool]] = defaultdict(list)
        self.parallel: dict[int, list[tuple[int, LinkTemplate]]] = defaultdict(list)
        for pool in pools:
            for place in pool.places if pool.is_watched else ():
                self.watched[place].append(pool)
        for place, link in wiring.links:
            if link.pairing is Pairing.PARALLEL:
                self.parallel[link.targets[0]].append((place, link))
        self.first_numbers = self._running(lambda template: template.stem, bulk.first_numbers)
        self.first_positions = self._running(lambda template: template.group, {})
        self.first_keys = self._keys()
        self.rounds, self.options = self._option_rounds()
        self.facts = self._facts()
        # For a series that no link numbers: each copy's series, and its place in it.
        self.series: dict[tuple[int, Term], tuple[Sequence[int], Sequence[int]]] = {}

    def indexes(self, place: int, chunk: int) -> range:
        """The copies of a template that a chunk has. What is not repeated in a periodic data set is in the first."""
        copies = self.copies[place]
        if self.is_periodic and self.periods[place] == 1:
            return range(0 if chunk else copies)
        return range(-(-copies * chunk // self.chunks), -(-copies * (chunk + 1) // self.chunks))

    def facts_about(self, terms: Sequence[Term]) -> list[Triple]:
        """What is restated of these individuals, and of those that that mentions."""
        facts = self.bulk.facts
        reached = reachable(terms, lambda term: (end for triple in facts.get(term, ()) for end in triple[::2]))
        return list(dict.fromkeys(triple for term in reached for triple in facts.get(term, ())))

    def _running(self, series_of: Callable[[NodeTemplate], str], firsts: Mapping[str, int]) -> list[int]:
        taken, found = Counter(firsts), []
        for template, copies in zip(self.templates, self.copies, strict=True):
            found.append(taken[series_of(template)])
            taken[series_of(template)] += copies
        return found

    def _keys(self) -> dict[tuple[int, KeyHolder], int]:
        """Those that cannot do without a number come first, and of them those with the least room."""
        holders = [
            (not required, key.capacity, place, at, holder, key.series, width)
            for place, template in enumerate(self.templates)
            for at, (holder, key, width, required) in enumerate(key_holders(template))
        ]
        taken, firsts = Counter[str](), {}
        for _, _, place, _, holder, series, width in sorted(holders):
            firsts[place, holder] = taken[series]
            taken[series] += width * self.copies[place]
        return firsts

    def _option_rounds(self) -> tuple[dict[tuple[int, int], range], dict[tuple[int, int], tuple[Term, ...]]]:
        """The first copies take the members of a long list in turn, so that all are used. Each slot's part of them."""
        users = defaultdict(list)
        for place, template in enumerate(self.templates):
            for at, slot in enumerate(template.values if self.copies[place] else ()):
                if len(slot.options) > _FEW_OPTIONS and not slot.key:
                    users[slot.predicate, slot.options].append((place, at))
        rounds, usable = {}, {}
        for (_, options), slots in users.items():
            copies, start = sum(self.copies[place] for place, _ in slots), 0
            for place, at in slots:
                usable[place, at] = options[:copies]
                rounds[place, at] = range(start, start + ceil(min(len(options), copies) * self.copies[place] / copies))
                start = rounds[place, at].stop
        return rounds, usable

    def _facts(self) -> list[Triple]:
        used: list[Term] = []
        for place, template in enumerate(self.templates):
            for at, slot in enumerate(template.values if self.copies[place] and self.bulk.facts else ()):
                is_listed = slot.key and slot.key.form == "listed" and isinstance(slot.key.places, tuple)
                used += slot.key.places if slot.key and is_listed else self.options.get((place, at), slot.options)
                used.append(slot.solved)
            used += [template.solved] if template.single and self.copies[place] else []
            used += (term for prop in template.steered if self.copies[place] for term in constants_of(prop))
        return self.facts_about([term for term in used if term in self.bulk.facts])


def constants_of(prop: SteeredProperty) -> list[Term]:
    """The values that a steered property may have as they are written in the recipe or the input."""
    source = prop.recipe.source
    parts = [part for part, _ in source.parts] if isinstance(source, Mixture) else [source]
    listed = (term for part in parts if isinstance(part, ListedValues) for term in part.weights)
    usual = (term for slot in prop.slots for term in (slot.solved, *slot.options))
    return [*listed, *(term for cell in prop.cells for term in cell), *usual]
