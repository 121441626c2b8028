"""Describe any node of a data set from its template and its index alone."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache, cached_property, lru_cache, partial
from hashlib import shake_128
from struct import Struct
from typing import Any

from uritemplate import URITemplate

from ...rdf.terms import Term, Triple, iri
from ...rdf.vocabulary import RDF
from ..iri_templates import expanded
from ..values import ValueSpec, admits
from .dataset import NAME, SizedDataset
from .date_leaders import leaders_of
from .fanout import lookup_table
from .link_drawing import DrawnLink
from .template import DAYS_BACK, Copy, LinkTemplate, NodeTemplate, Pairing, ValueTemplate

# From this attempt on, every other one gives what no recipe steers as it is in the scenario.
AS_SOLVED = 4
_CHECKS_KEPT, _NAMES_KEPT = 512, 1 << 13
_NO_VALUES = ValueTemplate((), ())


class Description:
    """Collects the triples of some nodes."""

    def __init__(self, own: Sequence[range]) -> None:
        self.own = own  # by template, the copies that need not be reported as targets
        self.triples: list[Triple] = []
        self.targets: list[tuple[int, int, Term]] = []  # other copies that are linked to, and by which property
        self.keys: list[tuple[str, Term]] = []  # values that have to be unique, with their series


class NodeWriter:
    """Names nodes and finds their writers. Without `templated`, nodes keep their numbered names."""

    def __init__(self, dataset: SizedDataset, templated: bool = True) -> None:
        self.dataset = dataset
        self.names = [self._namer(place, template, templated) for place, template in enumerate(dataset.templates)]
        self._writers: dict[int, TemplateWriter] = {}
        self.date_leaders = leaders_of(dataset)

    def of(self, place: int) -> "TemplateWriter":
        if place not in self._writers:
            # These build on this module.
            from .ordered_dates import DateOrderingWriter
            from .steered_nodes import SteeredWriter

            if place in self.date_leaders:
                self._writers[place] = DateOrderingWriter(self, place)
            elif (template := self.dataset.templates[place]).steered or template.languages:
                self._writers[place] = SteeredWriter(self, place)
            else:
                self._writers[place] = TemplateWriter(self, place)
        return self._writers[place]

    def _namer(self, place: int, template: NodeTemplate, templated: bool) -> Callable[[int], Term]:
        if template.iri_template and templated:
            return self._templated_namer(place, *template.iri_template)
        if stem := template.stem:
            first, end = self.dataset.first_numbers[place] + 1, ">" if stem[0] == "<" else ""
            return lambda index: f"{stem}{first + index}{end}"
        if numbering := template.numbering:
            first = self.dataset.first_keys[place, NAME]
            return lambda index: numbering.spell(first + index, template.solved)
        return lambda _: template.solved

    def _templated_namer(self, place: int, pattern: str, variables: Mapping[str, Term]) -> Callable[[int], Term]:
        """Names are made from the values of a node's first attempt, so that no repair changes them."""
        template, bulk = URITemplate(pattern), self.dataset.bulk

        @lru_cache(maxsize=_NAMES_KEPT)
        def name(index: int) -> Term:
            writer, found = self._untemplated.of(place), Description(self.dataset.everything)
            writer.describe(index, 0, found)
            values = {v: min((o for _, q, o in found.triples if q == p), default=None) for v, p in variables.items()}
            return iri(expanded(template, values, writer.name(index), bulk.seed, bulk.base))

        return name

    @cached_property
    def _untemplated(self) -> "NodeWriter":
        return NodeWriter(self.dataset, templated=False)


class TemplateWriter:
    """Describes the copies of one template. `describe` runs for every node of the data, so it keeps its calls few."""

    def __init__(self, nodes: NodeWriter, place: int, further_draws: int = 0) -> None:
        self.nodes, self.place, self.dataset = nodes, place, (dataset := nodes.dataset)
        self.template = template = dataset.templates[place]
        self.name, self.copies = nodes.names[place], dataset.copies[place]
        self._first = dataset.first_numbers[place] + 1
        at = 1 + max((len(each.pools) for each in template.value_templates), default=0)
        self._constants: list[tuple[Term, Term]] = []
        self._values: list[tuple[Any, ...]] = []
        for number, slot in enumerate(template.values):
            if slot.chance == 1 and slot.place < 0 and not (slot.options or slot.key):
                self._constants.append((slot.predicate, slot.solved))
                continue
            options, turns = dataset.options.get((place, number), slot.options), dataset.rounds.get((place, number))
            key = slot.key and (slot.key, dataset.first_keys[place, number])
            fits = slot.limits and checker(slot.limits)
            threshold = round(slot.chance * 65536)
            self._values.append((slot.predicate, at, threshold, slot.solved, slot.place, options, turns, fits, key))
            at += 1
        self._links = [
            (link, link.predicate, at + 2 * number, lookup_table(link.fanout), self.drawn(link))
            for number, link in enumerate(template.links)
        ]
        self.spare_draws = at + 2 * len(template.links)
        self._unpack = Struct(f"<{self.spare_draws + further_draws}I")
        self._seed = f"{dataset.bulk.seed} {place} %d %d".encode()
        predicates = [part.predicate for part in (*template.values, *template.links) if part.predicate != RDF.type]
        self._mirrored = [pool for pool in dataset.watched.get(place, ()) if pool.is_mirrored]
        self._parallel = [(source, link) for source, link in dataset.parallel.get(place, ()) if link.inverse]
        self._may_repeat = len(set(predicates)) < len(predicates) or bool(self._mirrored or self._parallel)
        targets = [to for link in template.links for to in link.targets]
        self._may_meet = len(set(targets)) < len(targets)

    def drawn(self, link: LinkTemplate) -> DrawnLink | None:
        return DrawnLink(self.dataset, self.place, link) if link.pairing is Pairing.DRAWN else None

    def draws(self, index: int, attempt: int) -> tuple[int, ...]:
        return self._unpack.unpack(shake_128(self._seed % (index, attempt)).digest(self._unpack.size))

    def fields(self, index: int, draws: Sequence[int]) -> tuple[ValueTemplate, list[Any]]:
        """A value template, and what to fill it with. Dates advance with the index."""
        chosen = self.template.value_templates[draws[0] % len(self.template.value_templates)]
        _, _, pools, days, distinct, slowness = chosen
        number, shift = self._first + index, (index * DAYS_BACK // self.copies - DAYS_BACK) // slowness
        fields = [number, f" ({number})" if number > distinct else "", days and [_day(day + shift) for day in days]]
        for at, pool in enumerate(pools, 1):
            fields.append(pool[draws[at] % len(pool)])
        return chosen, fields

    def describe(self, index: int, attempt: int, into: Description) -> None:
        self.write(index, attempt, self.draws(index, attempt), into)

    def write(self, index: int, attempt: int, draws: Sequence[int], into: Description) -> None:
        """The first copy has every optional property, so that small data uses them all."""
        name, triples = self.name(index), into.triples
        write, start = triples.append, len(triples)
        as_solved = attempt >= AS_SOLVED and not attempt % 2
        may_skip = index and not as_solved
        for predicate, value in self._constants:
            write((name, predicate, value))
        if self.template.numbering:
            into.keys.append((self.template.numbering.series, name))
        elif self.template.iri_template:
            into.keys.append(("names", name))
        chosen, fields = self.fields(index, draws) if self.template.value_templates else (_NO_VALUES, ())
        formats = chosen.formats
        for predicate, at, threshold, value, place, options, turns, fits, key in self._values:
            if turns and index < len(turns) and not as_solved:
                write((name, predicate, options[turns[index] % len(options)]))
                continue
            if draws[at] & 65535 >= threshold and may_skip:
                continue
            if as_solved:
                pass
            elif place >= 0:
                value = formats[place].format(*fields)
                if fits and not fits(value):
                    value = chosen.samples[place]
            elif options:
                # The first members of a longer list are the commonest. Of two, neither is.
                share = draws[at] >> 16
                value = options[share**2 * len(options) >> 32 if len(options) > 2 else share & 1]
            if key:
                if key[1] + index >= key[0].capacity:
                    continue
                value = key[0].spell(key[1] + index, value)
                if not key[0].period:
                    into.keys.append((key[0].series, value))
            write((name, predicate, value))
        names, own, met = self.nodes.names, into.own, []
        for link, predicate, at, counts, drawn in self._links:
            number = counts[draws[at] & 255] if may_skip else len(link.solved)
            if drawn:
                if not (number and drawn.places):
                    continue
                first = drawn.pick(index, draws[at + 1]) if number == 1 else None
                targets = [first] if first and first not in met else drawn.several(index, draws[at + 1], number, met)
                if self._may_meet:
                    met += targets
            elif link.pairing is Pairing.DEALT:
                targets = self.dealt(link, index)
            else:
                targets = [(link.solved[0], index)] if number else []
            for to, target in targets:
                write((name, predicate, names[to](target)))
                if target not in own[to]:
                    into.targets.append((to, target, predicate))
        if self._may_repeat:
            self._mirror(index, name, into)
            triples[start:] = dict.fromkeys(triples[start:])

    def dealt(self, link: LinkTemplate, index: int) -> list[Copy]:
        return [target[:2] for target in self.dataset.dealt[link].targets(index)]

    def _mirror(self, index: int, name: Term, into: Description) -> None:
        """Write the links to this node backwards, where they have an inverse."""
        found = [(dealt.place, at, dealt.link) for p in self._mirrored for dealt, at in p.sources(self.place, index)]
        for source, at, link in (*found, *((source, index, link) for source, link in self._parallel)):
            if link.inverse:
                into.triples.append((name, link.inverse, self.nodes.names[source](at)))
                if at not in into.own[source]:
                    into.targets.append((source, at, link.inverse))


@lru_cache(maxsize=4096)
def checker(spec: ValueSpec) -> Callable[[Term], bool]:
    return lru_cache(maxsize=_CHECKS_KEPT)(partial(admits, spec))


@cache
def _day(ordinal: int) -> str:
    return date.fromordinal(ordinal).isoformat()
