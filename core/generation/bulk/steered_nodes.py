"""Describe the copies of a template that a recipe steers: first as without it, and then property by property."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from math import gcd, isqrt

from ...rdf.terms import Term, is_literal, text
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF
from ..recipes import drawing
from ..recipes.evaluation import computed, condition
from ..recipes.model import (
    After,
    Between,
    Computed,
    FakerValues,
    LinkTargets,
    ListedValues,
    Normal,
    Quantiles,
    Series,
    TextPattern,
    Walk,
)
from ..solver.evaluate import precedes
from ..values.date_order import day_of, moved
from .dataset import constants_of
from .fanout import DRAWS, redraw
from .following_values import beside, renamed
from .nodes import Description, NodeWriter, TemplateWriter, checker
from .pairing import zipf
from .template import Pairing, SteeredProperty, ValueSlot
from .unique_values import numbering, split

Values = dict[Term, list[Term]]  # of one node, by property
# From a node's index, a draw, how many values it wants, and the node so far, to the values.
Maker = Callable[[int, int, int, "_Node"], list[Term]]

_REDRAWS, _ORDER_TRIES = 24, 200


class _Node:
    def __init__(self, values: Values, draws: Sequence[int], into: Description) -> None:
        self.values, self.draws, self.into = values, draws, into
        self.ranks: dict[Term, tuple[int, int]] = {}  # by dealt link: its target's number, and its place there


class SteeredWriter(TemplateWriter):
    def __init__(self, nodes: NodeWriter, place: int) -> None:
        super().__init__(nodes, place, 3 * len(nodes.dataset.templates[place].steered))
        template, dataset = self.template, self.dataset
        self._position = dataset.first_positions[place]
        self._by_predicate = {prop.predicate: prop for prop in template.steered}
        self.conditions = {p.predicate: self._condition(p) for p in template.steered if p.recipe.when}
        self._steps = [
            (prop.predicate, self.spare_draws + 3 * at, *self._gate(prop), self._maker(prop))
            for at, prop in enumerate(template.steered)
        ]
        # Steps of an irrational size spread evenly, so a share is met to within a node or two. Those of different
        # primes are unrelated, so one property's presence says nothing of another's.
        primes = (n for n in count(2) if all(n % d for d in range(2, isqrt(n) + 1)))
        self._strides = {
            p.predicate: isqrt(n * DRAWS**2) % DRAWS for p, n in zip(template.steered, primes, strict=False)
        }
        tabulated = (p for p in template.steered if is_dealt_when(p) or needs_table(p, self._by_predicate))
        self._frozen = set(reachable((need for p in tabulated for need in p.recipe.needs), self._needs))
        self._typed = [(p.predicate, p.classes, {*constants_of(p)}) for p in template.steered if p.classes]
        self._in_order = {predicate for pair in template.ordered for predicate in pair[:2]}
        read = {need for prop in template.steered for need in prop.recipe.needs}
        self._followers = {s.predicate: s for s in template.values if s.place >= 0 and s.predicate not in read}
        self._leaders = [p for p in template.steered if self._followers and p.slots and self._leads(p)]

    def _needs(self, predicate: Term) -> list[Term]:
        return self._by_predicate[predicate].recipe.needs if predicate in self._by_predicate else []

    def _condition(self, prop: SteeredProperty) -> Callable[[Values], bool]:
        assert prop.recipe.when
        return condition(prop.recipe.when, self.dataset.bulk.recipe.prefixes)

    def _gate(self, prop: SteeredProperty) -> tuple[Callable[[Values], bool] | None, int, Callable[[float], int] | int]:
        """The condition, the draws below which a node has the property, and how many values it then gets."""
        if prop.link and prop.link.pairing is Pairing.DEALT:
            return None, DRAWS, 1
        presence, fanout = 1 if prop.recipe.presence is None else prop.recipe.presence, prop.fanout
        number = fanout.least if fanout.least == fanout.most else fanout.at
        return self.conditions.get(prop.predicate), round(presence * DRAWS), number

    def describe(self, index: int, attempt: int, into: Description) -> None:
        name = self.name(index)
        values = self.values(index, attempt, into)
        into.triples += [(name, predicate, value) for predicate, found in values.items() for value in found]
        for predicate, classes, given in self._typed:
            made_up = (value for value in values.get(predicate, ()) if value[0] == "<" and value not in given)
            into.triples += [(value, RDF.type, cls) for value in made_up for cls in classes]

    def values(self, index: int, attempt: int, into: Description) -> Values:
        """What other nodes were counted by stays as at the first attempt."""
        draws, triples = self.draws(index, attempt), into.triples
        start, usual = len(triples), Values()
        self.write(index, attempt, draws, into)
        for _, predicate, value in triples[start:]:
            usual.setdefault(predicate, []).append(value)
        del triples[start:]
        first = self.draws(index, 0) if attempt and self._frozen else draws
        if first is not draws:
            kept = self.values(index, 0, Description(into.own))
            usual |= {p: kept.get(p, []) for p in self._frozen if p not in self._by_predicate}
        node, keys = _Node(usual, draws, into), len(into.keys)
        for turn in range(_ORDER_TRIES if self._in_order else 1):
            node.values = values = dict(usual) if self._in_order else usual
            del into.keys[keys:]
            for predicate, at, holds, threshold, number, make in self._steps:
                present, counted, draw = (first if predicate in self._frozen else draws)[at : at + 3]
                if threshold < DRAWS and (not attempt or predicate in self._frozen):
                    present = (self._position + index + 1) * self._strides[predicate] % DRAWS
                if present >= threshold or (holds and not holds(values)):
                    continue
                if turn and predicate in self._in_order:
                    draw = redraw(draw + turn)
                if wanted := number if isinstance(number, int) else number(counted / DRAWS):
                    made = make(index, draw, wanted, node)
                    values[predicate] = [*dict.fromkeys((*values[predicate], *made))] if predicate in values else made
            if self._leaders:
                self._follow(index, node)
            if not self._in_order or self._put_in_order(node):
                break
        for predicate, tags in self.template.languages.items():
            if found := node.values.get(predicate):
                node.values[predicate] = [f'"{split(value)[1]}"@{tag}' for value in found for tag in tags]
        return node.values

    def _maker(self, prop: SteeredProperty) -> Maker:
        if prop.link:
            return self._link_maker(prop)
        make = self._source(prop)

        def keyed(index: int, draw: int, wanted: int, node: _Node) -> list[Term]:
            found = make(index, draw, wanted, node)
            node.into.keys += [(prop.key_series, value) for value in found]
            return found

        return keyed if prop.key_series and not (prop.key and prop.key.period) else make

    def _source(self, prop: SteeredProperty) -> Maker:
        recipe, bulk = prop.recipe, self.dataset.bulk
        if cells := prop.cells:
            return lambda index, *_: list(cells[(self._position + index) % len(cells)])
        match recipe.source:
            case After(property=other):
                later = drawing.after(recipe, prop.spec)

                def following(_: int, draw: int, wanted: int, node: _Node) -> list[Term]:
                    earlier = node.values.get(other)
                    return _distinct((later(earlier[0], d) for d in _draws(draw, wanted)), wanted) if earlier else []

                return following
            case Computed():
                work_out = computed(recipe, bulk.recipe.prefixes)
                return lambda _, __, ___, node: [value] if (value := work_out(node.values)) else []
            case Series(per=per):
                point, rank = drawing.series(recipe), self._rank(per)
                return lambda index, _, __, node: [point(found[1])] if (found := rank(index, node)) else []
            case Walk(per=per):
                seed = redraw(bulk.seed % DRAWS + sum(f"{self.template.group} {prop.predicate}".encode()))
                walked, rank = drawing.walk(recipe, prop.spec, seed), self._rank(per)
                return lambda index, _, __, node: [walked(*found)] if (found := rank(index, node)) else []
        return self._drawn_values(prop)

    def _rank(self, per: Term | None) -> Callable[[int, _Node], tuple[int, int] | None]:
        """The number of a node's series, and its place in that."""
        if per is None:
            return lambda index, _: (0, self._position + index)
        if is_ranked(self._by_predicate.get(per)):
            return lambda _, node: node.ranks.get(per)
        numbers, places = self.dataset.series.get((self.place, per), ((), ()))
        return lambda index, node: (numbers[index], places[index]) if numbers and node.values.get(per) else None

    def _link_maker(self, prop: SteeredProperty) -> Maker:
        link, predicate, names, numbers = prop.link, prop.predicate, self.nodes.names, self.dataset.first_numbers
        assert link
        drawn, dealt = self.drawn(link), self.dataset.dealt.get(link)

        def make(index: int, draw: int, wanted: int, node: _Node) -> list[Term]:
            if dealt:
                targets = dealt.targets(index)
                if targets:
                    node.ranks[predicate] = (numbers[targets[0][0]] + targets[0][1], targets[0][2])
            else:
                assert drawn
                first = drawn.pick(index, draw) if wanted == 1 and drawn.places else None
                targets = [first] if first else drawn.several(index, draw, wanted)
            own = node.into.own
            node.into.targets += [(to[0], to[1], predicate) for to in targets if to[1] not in own[to[0]]]
            return list(dict.fromkeys([names[to[0]](to[1]) for to in targets]))

        return make

    def _drawn_values(self, prop: SteeredProperty) -> Maker:
        source, spec, key, dataset = prop.recipe.source, prop.spec, prop.key, self.dataset
        is_usual = source is None or isinstance(source, LinkTargets) or (key and isinstance(source, TextPattern))
        sample = (lambda _: None) if is_usual else drawing.sampler(prop.recipe, spec, dataset.bulk.locale)
        is_bounded = spec and (spec.patterns or spec.min_length or spec.max_length is not None)
        is_sure = isinstance(source, ListedValues | Between | Normal | Quantiles) and not (spec and spec.patterns)
        fits = checker(spec) if spec and is_bounded and not is_sure else None
        listed = list(source.weights) if isinstance(source, ListedValues) else []
        width, group = max(prop.fanout.most, 1), self.template.group
        total = width * sum(n for t, n in zip(dataset.templates, dataset.copies, strict=True) if t.group == group)
        stride = next(n for n in range(int(total * 0.618) + 1, 2 * total + 2) if gcd(n, total) == 1)

        def candidates(index: int, first: int, wanted: int, node: _Node) -> Iterator[Term | None]:
            for at, draw in enumerate(_draws(first, wanted)):
                value = sample(draw) or self._usual(prop, index, at, draw, node)
                yield value if value and (not fits or fits(value)) else None
            yield from listed or (option for slot in prop.slots for option in slot.options)
            if spec and prop.slots and (is_usual or isinstance(source, FakerValues)):
                spare = numbering(prop.predicate, spec, prop.slots[0].solved, 2 * width)
                yield from (spare.spell(n, prop.slots[0].solved) for n in range(min(spare.capacity, 2 * width)))

        def make(index: int, draw: int, wanted: int, node: _Node) -> list[Term]:
            if wanted == 1 and not fits and (value := sample(draw)):
                return [value]
            return _distinct(candidates(index, draw, wanted, node), wanted)

        def numbered(index: int, draw: int, wanted: int, node: _Node) -> list[Term]:
            assert key
            first, values = dataset.first_keys[self.place, prop.predicate], make(index, draw, 1, node) or ['""']
            return [key.spell(first + index * width + at, values[0]) for at in range(wanted)]

        def spaced(index: int, _: int, wanted: int, __: _Node) -> list[Term]:
            """Draws that are evenly apart give different values, as long as there are enough."""
            numbers = range((self._position + index) * width, (self._position + index) * width + wanted)
            return _distinct((sample((2 * (n * stride % total) + 1) * DRAWS // (2 * total)) for n in numbers), wanted)

        return numbered if key else spaced if prop.key_series and is_sure else make

    def _usual(self, prop: SteeredProperty, index: int, at: int, draw: int, node: _Node) -> Term | None:
        """A value as without a recipe. The first ones agree with the node's other values."""
        if not prop.slots:
            return None
        slot, source = prop.slots[at % len(prop.slots)], prop.recipe.source
        if slot.place >= 0:
            draws = node.draws if at < len(prop.slots) else self.draws(index, -draw)
            return self._filled(slot, index, draws)
        options = slot.options if len(prop.slots) == 1 else [o for each in prop.slots for o in each.options]
        if not options:
            return slot.solved
        skew = source.skew if isinstance(source, LinkTargets) else None
        if skew == 0 or (isinstance(source, LinkTargets) and source.owned):
            return options[((self._position + index) * prop.fanout.most + at) % len(options)]
        return options[zipf(0.5 if skew is None else skew)(draw / DRAWS, len(options))]

    def _filled(self, slot: ValueSlot, index: int, draws: Sequence[int]) -> Term:
        chosen, fields = self.fields(index, draws)
        value = chosen.formats[slot.place].format(*fields)
        return value if not slot.limits or checker(slot.limits)(value) else chosen.samples[slot.place]

    def _leads(self, prop: SteeredProperty) -> bool:
        """Whether a property is a text or a date that the node's other values would have agreed with."""
        slot = prop.slots[0]
        if slot.place < 0 or not (prop.cells or prop.recipe.source):
            return False
        samples = [each.samples for each in self.template.value_templates]
        if day_of(slot.solved):
            return any(day_of(other.solved) for other in self._followers.values())
        return slot.solved[-1] != ">" and any(
            text(each[other.place]).count(text(each[slot.place])) or "@" in text(other.solved)
            for each in samples
            for other in self._followers.values()
        )

    def _follow(self, index: int, node: _Node) -> None:
        """Let the values that no recipe steers move with its first date, and mention its texts."""
        has_moved = False
        for prop in self._leaders:
            if not (found := node.values.get(prop.predicate)) or not is_literal(found[0]):
                continue
            old, new = self._filled(prop.slots[0], index, node.draws), found[0]
            was, now = day_of(old), day_of(new)
            if was and (has_moved or not now):
                continue
            has_moved |= bool(was)
            for predicate, slot in self._followers.items():
                usual = node.values.get(predicate, [])
                changed = [moved(value, now - was) if was and now else renamed(value, old, new) for value in usual]
                if changed != usual and not slot.key and (not slot.limits or all(map(checker(slot.limits), changed))):
                    node.values[predicate] = list(dict.fromkeys(changed))

    def _put_in_order(self, node: _Node) -> bool:
        """Move a value that no recipe steers to its side of one that it does. False if that is not enough."""
        values = node.values
        for may_move in (True, False):
            for lesser, greater, strict in self.template.ordered:
                if all(precedes(a, b, strict) for a in values.get(lesser, ()) for b in values.get(greater, ())):
                    continue
                free, other = (greater, lesser) if greater in self._followers else (lesser, greater)
                if not may_move or free not in self._followers:
                    return False
                spec, draw = self._followers[free].limits, node.draws[0]
                found = beside(values[free][0], values[other][0], free == greater, spec, draw)
                values[free] = [found] if found else values[free]
        return True


def is_dealt_when(prop: SteeredProperty) -> bool:
    return bool(prop.recipe.when and prop.link and prop.link.pairing is Pairing.DEALT)


def is_ranked(prop: SteeredProperty | None) -> bool:
    """Whether a property is a link that knows its place among those to its target."""
    return bool(prop and prop.link and prop.link.pairing is Pairing.DEALT and prop.link.bounds[1] == 1)


def needs_table(prop: SteeredProperty, others: dict[Term, SteeredProperty]) -> bool:
    """Whether the places in a property's series have to be counted out node by node."""
    source = prop.recipe.source
    return isinstance(source, Series | Walk) and source.per is not None and not is_ranked(others.get(source.per))


def _draws(draw: int, wanted: int) -> Iterator[int]:
    for _ in range(3 * wanted + _REDRAWS):
        yield draw
        draw = redraw(draw)


def _distinct(candidates: Iterator[Term | None], wanted: int) -> list[Term]:
    seen: set[Term] = set()
    return list(islice((value for value in candidates if value and not (value in seen or seen.add(value))), wanted))
