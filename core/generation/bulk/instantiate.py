"""Draw the nodes, values and links of one chunk of bulk data, as copies of the node templates.

Copies are made in clusters: a root, and the nodes that its links bring in. Within a cluster each template has one copy,
so a cluster is a piece of the scenario and keeps its counts. Any other link leads to an earlier node of the chunk or
of the core, and favours the earliest, which makes for a few hubs and a long tail.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from math import inf
from random import Random

from ...rdf.terms import Term, Triple
from ...rdf.vocabulary import RDF
from ..values import admits
from .fallback_levels import BANNED, ONCE, FallbackLevels, with_fallbacks
from .template import DAYS_BACK, BulkTemplate, LinkTemplate, NodeTemplate
from .unique_values import Numbering

_GROWTH = (0.3, 0.15, 0.05)  # the chance that a link gets a new node, by its distance from the root
_FURTHER = 0.2  # the chance that a property has more values than in the scenario
_SHARING = 0.6  # the chance that a link takes a place that is left at a node with a maximum count
_REFERENCES = 4
_CORE_DAYS = 120  # dates advance as a chunk fills, and the core has the earliest
_DAYS = DAYS_BACK - _CORE_DAYS
_PATIENCE = 60


@dataclass
class Instances:
    triples: list[Triple]
    copies: list[list[Term]]  # by template, the core's first
    numbers: dict[str, int]  # for each stem or series, the next
    made: list[tuple[int, Term]]  # the template and name of each node of this chunk
    keys: list[tuple[str, Term]]
    closed: set[int]  # the templates of which there can be no more copies


class _NoCopy(Exception):
    """A template cannot be copied again, and with it fails the cluster that needs it."""


def instantiate(
    bulk: BulkTemplate, fallbacks: FallbackLevels, quota: int, core: Instances | None = None, at: int = 0, of: int = 1
) -> Instances:
    """The core, or chunk number `at` of the `of` that follow it."""
    instantiator = _Instantiator(bulk, fallbacks, quota, core, at, of)
    if core is None:
        instantiator.start_core()
    instantiator.fill()
    return instantiator.instances


@cache
def _day(ordinal: int) -> str:
    return date.fromordinal(ordinal).isoformat()


def _excess(bulk: BulkTemplate, core: Instances, at: int, of: int) -> Counter[Term]:
    """A chunk's part of the instances that the core's scenarios have beyond the proportions."""
    made = {cls: sum(cls in bulk.templates[place].classes for place, _ in core.made) for cls in bulk.counts}
    rounds = min(made[cls] / number for cls, number in bulk.counts.items())
    return Counter({cls: (made[cls] - round(rounds * number) + at) // of for cls, number in bulk.counts.items()})


class _Instantiator:
    def __init__(
        self, bulk: BulkTemplate, fallbacks: FallbackLevels, quota: int, core: Instances | None, at: int, of: int
    ) -> None:
        self.bulk, self.quota, self.is_core, self.stride = bulk, quota, core is None, of
        self.templates = [with_fallbacks(place, template, fallbacks) for place, template in enumerate(bulk.templates)]
        places = list(enumerate(bulk.templates))
        self.once = {place for place, template in places if template.single or fallbacks.levels.get(place) == ONCE}
        self.may_repeat = {place for place, template in places if _repeats(template)}
        self.rng = Random(f"{bulk.seed} {'core' if core is None else at}")
        # Chunks take turns at the numbers that the core left, so no two can use the same one.
        numbers = {name: number + at for name, number in (core.numbers if core else bulk.first_numbers).items()}
        self.first = at
        copies = [list(names) for names in core.copies] if core else [[] for _ in bulk.templates]
        self.in_core = [len(names) for names in copies]
        closed = {place for place, level in fallbacks.levels.items() if level >= (ONCE if core else BANNED)}
        if core:
            closed |= core.closed | self.once
        self.instances = Instances([], copies, numbers, [], [], closed)
        self.counted = [[cls for cls in bulk.counts if cls in template.classes] for template in bulk.templates]
        # Links do not bring about more of these: counts govern them, or the core has them all.
        self.shared = {place for place, template in places if self.counted[place] or (core and template.reference)}
        self.tally = _excess(bulk, core, at, of) if core and bulk.counts else Counter[Term]()
        self.waiting: list[tuple[int, Term, int, int]] = []
        self.cluster: dict[int, Term] = {}
        self.adopted: dict[int, Term] = {}
        # Nodes of this chunk, once for each further link that they will take.
        self.vacant: dict[LinkTemplate, list[Term]] = {}
        self.whole = self.lean = False
        self.shift = 0

    def start_core(self) -> None:
        """Begin the core: target nodes, the scenarios in full if there is room, and some of each reference."""
        self.whole = self.quota >= self.bulk.size
        wanted = [place for place, p in enumerate(self.templates) if p.targeted or (self.whole and not p.borrowed)]
        for place in wanted:
            if place not in self.cluster:
                self._cluster(place, None)
        self.whole = False
        for place in [place for place, p in enumerate(self.templates) if p.reference and wanted] * _REFERENCES:
            self.cluster = {}
            self._cluster(place, min(self.quota, self.bulk.size * 3 // 2))

    def fill(self) -> None:
        triples, failures, slack = self.instances.triples, 0, self.quota // 400
        for root in self._roots():
            if len(triples) >= self.quota or failures > _PATIENCE + len(self.templates):
                break
            self.cluster, self.lean = {}, failures > 3
            failures = 0 if self._cluster(root, self.quota + slack) else failures + 1
        if not triples and self.is_core:
            # Too few triples were asked for to hold any cluster.
            self.cluster, self.lean = {}, True
            typed = [place for place, template in enumerate(self.templates) if template.classes] or self._free_roots()
            any(self._cluster(root, None) for root in sorted(typed, key=lambda place: self.templates[place].burden))

    def _free_roots(self) -> list[int]:
        """A node that only others lead to is made when they ask for it."""
        pointed = {link.targets[0]: link.owned for template in self.templates for link in template.links}
        usable = [
            place for place, p in enumerate(self.templates) if not p.single and place not in self.instances.closed
        ]
        roots = [
            place
            for place in usable
            if not (template := self.templates[place]).reference
            and (place not in pointed or template.brings or (template.links and not pointed[place]))
        ]
        linked = [place for place in roots if self.templates[place].links or self.templates[place].brings]
        return [*roots, *linked * 4] or usable

    def _roots(self) -> Iterator[int]:
        """In turn, but a counted class goes first whenever it is behind its share."""
        counts, closed, rng = self.bulk.counts, self.instances.closed, self.rng
        free = [place for place in self._free_roots() if not self.counted[place]]
        kinds = len({self.templates[place].stem for place in free}) or 1
        members = {cls: self._members(cls) for cls in counts}
        rounds, turns = 0.0, []
        while members or free:
            behind = min(members, key=lambda cls: (self.tally[cls] + 0.5) / counts[cls], default=None)
            if behind and (not free or self.tally[behind] + 0.5 <= rounds * counts[behind]):
                if open_ := [place for place in members[behind] if place not in closed]:
                    yield rng.choice(open_)
                else:
                    del members[behind]
                continue
            if not turns:
                free = [place for place in free if place not in closed]
                turns = rng.sample(free, len(free))
            rounds += 1 / kinds
            if turns and (root := turns.pop()) not in closed:
                yield root

    def _members(self, cls: Term) -> list[int]:
        """The templates of a class, without those that a narrower count governs if there are others."""
        places = [place for place, counted in enumerate(self.counted) if cls in counted]
        fewest = min((len(self.counted[place]) for place in places), default=0)
        return [place for place in places if len(self.counted[place]) == fewest]

    def _cluster(self, root: int, limit: int | None) -> bool:
        """Make a root and all that follows from it, or leave no trace."""
        instances = self.instances
        marks = len(instances.triples), len(instances.made), len(instances.keys)
        filled, closed = min(marks[0] / self.quota, 1), len(instances.closed)
        self.shift = int((_CORE_DAYS * filled - _CORE_DAYS - _DAYS) if self.is_core else _DAYS * (filled - 1))
        self.adopted = {}
        try:
            self._make(root, 0)
            while self.waiting:
                self._describe(*self.waiting.pop())
            if limit is None or len(instances.triples) <= limit:
                return True
        except _NoCopy:
            # Once the template that failed is closed, the root may do without it.
            if len(instances.closed) == closed:
                instances.closed.add(root)
        self.vacant.clear()
        for place, _ in reversed(instances.made[marks[1] :]):
            instances.copies[place].pop()
            self.cluster.pop(place, None)
            self.tally.subtract(self.counted[place])
        del instances.triples[marks[0] :], instances.made[marks[1] :], instances.keys[marks[2] :], self.waiting[:]
        return False

    def _number(self, series: str) -> int:
        numbers = self.instances.numbers
        number = numbers.get(series, self.first)
        numbers[series] = number + self.stride
        return number

    def _unique(self, numbering: Numbering, value: Term) -> Term | None:
        if self.instances.numbers.get(numbering.series, self.first) >= numbering.capacity:
            return None
        value = numbering.spell(self._number(numbering.series), value)
        self.instances.keys.append((numbering.series, value))
        return value

    def _can_make(self, place: int) -> bool:
        return place not in self.instances.closed and not (place in self.once and self.instances.copies[place])

    def _make(self, place: int, depth: int) -> Term:
        template, instances = self.templates[place], self.instances
        if place in instances.closed or (place in self.once and instances.copies[place]):
            raise _NoCopy
        stem = template.stem
        number = self._number(stem or template.solved) + 1
        if stem:
            name = f"{stem}{number}>" if stem[0] == "<" else f"{stem}{number}"
        elif (
            name := self._unique(template.numbering, template.solved) if template.numbering else template.solved
        ) is None:
            instances.closed.add(place)
            raise _NoCopy
        self.cluster[place] = name
        instances.copies[place].append(name)
        instances.made.append((place, name))
        for cls in self.counted[place]:
            self.tally[cls] += 1
        self.waiting.append((place, name, number, depth))
        return name

    def _describe(self, place: int, name: Term, number: int, depth: int) -> None:
        """This runs for every node of the data, so it keeps its calls few."""
        template, random, triples = self.templates[place], self.rng.random, self.instances.triples
        write, start, odds = triples.append, len(triples), 0.0 if self.whole else inf if self.lean else 1.0
        formats: Sequence[str] = ()
        samples: Sequence[Term] = ()
        fields = []
        if value_templates := template.value_templates:
            formats, samples, pools, days, distinct, slowness = value_templates[int(random() * len(value_templates))]
            dates = days and [_day(day + self.shift // slowness) for day in days]
            fields = [number, f" ({number})" if number > distinct else "", dates]
            for pool in pools:
                fields.append(pool[int(random() * len(pool))])
        for predicate, chance, value, at, options, limits, key in template.values:
            if chance < 1 and random() * odds > chance:
                continue
            if at >= 0:
                value = formats[at].format(*fields)
                if limits and not admits(limits, value):
                    value = samples[at]
            elif options:
                value = options[int(random() * random() * len(options))]
            if key and (value := self._unique(key, value)) is None:
                self._do_without(place, chance)
            else:
                write((name, predicate, value))
        links = template.links
        # A root has at least one link, which ties its cluster to the rest.
        anchor = links[int(random() * len(links))] if links and not (depth or self.lean) else None
        for link in links:
            predicate, chance, _, _, _, room, _, _ = link
            if chance < 1 and link is not anchor and random() * odds > chance:
                continue
            if (target := self._target(link, depth, link is anchor)) is None:
                self._do_without(place, chance)
                continue
            write((name, predicate, target))
            if room and odds == 1 and random() < _FURTHER:
                further = (self._existing(link) for _ in range(min(int(self.rng.paretovariate(1.3)), room)))
                others = dict.fromkeys(other for other in further if other and other not in (name, target))
                triples += [(name, predicate, other) for other in others]
        for source in template.brings:
            if source not in self.cluster:
                if not self._can_make(source):
                    self._do_without(place, 1)
                self._make(source, depth + 1)
        if place in self.may_repeat:
            triples[start:] = dict.fromkeys(triples[start:])

    def _do_without(self, place: int, chance: float) -> None:
        if chance == 1:
            self.instances.closed.add(place)
            raise _NoCopy

    def _target(self, link: LinkTemplate, depth: int, anchor: bool) -> Term | None:
        first = link.targets[0]
        if first in self.cluster:
            return self.cluster[first]
        if first in self.adopted and not (link.exclusive or link.local):
            return self.adopted[first]
        if not (link.owned or self.whole):
            if self.is_core and self.templates[first].single and len(link.targets) > 1:
                first = self.rng.choice(link.targets)
                return (self.instances.copies[first] or [self._make(first, depth + 1)])[0]
            grows = depth < len(_GROWTH) and not (anchor or self.lean or first in self.shared)
            if not (grows and self.rng.random() < _GROWTH[depth]) and (found := self._existing(link)):
                # A new copy, later in this cluster, would lack the link that has just gone elsewhere.
                if self.templates[first].brings and len(link.targets) == 1 and not link.local:
                    self.adopted[first] = found
                return found
        if link.sharers and not self.whole and (found := self._shared(link, depth)):
            return found
        if self._can_make(first) and not (self.lean and link.chance < 1):
            return self._make(first, depth + 1)
        return None if link.exclusive else self._existing(link)

    def _shared(self, link: LinkTemplate, depth: int) -> Term | None:
        vacant, random = self.vacant.setdefault(link, []), self.rng.random
        if vacant and random() < _SHARING:
            return vacant.pop(int(random() * len(vacant)))
        if self.lean or not self._can_make(link.targets[0]):
            return None
        name = self._make(link.targets[0], depth + 1)
        vacant += [name] * int(random() ** 2 * link.sharers)
        return name

    def _existing(self, link: LinkTemplate) -> Term | None:
        random, targets, copies = self.rng.random, link.targets, self.instances.copies
        first = targets[0]
        names = (len(targets) > 1 and copies[targets[int(random() * random() * len(targets))]]) or copies[first]
        early, start = random(), self.in_core[first] if link.local else 0
        return names[start + int(early * early * (len(names) - start))] if len(names) > start else None


def _repeats(template: NodeTemplate) -> bool:
    """Whether two of its values for one property might come out the same."""
    predicates = [part.predicate for part in (*template.values, *template.links) if part.predicate != RDF.type]
    return len(set(predicates)) < len(predicates)
