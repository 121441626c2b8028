"""Turn a node's realistic values into format strings, so that a copy's values cost a few draws.

The words that a name is made of are swapped wherever they occur, so a node's values still agree with each other.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import product
from random import Random
from typing import Any

from ...rdf.terms import Term, datatype, is_iri, is_literal, literal
from ...rdf.vocabulary import RDF, XSD
from ...text.english import capital, title
from ..fill_values import Slot
from ..job import Job
from ..values import Subject, ValueSpec, admits
from ..values.entity_name import Identity, identify, street
from ..values.locales import Locale
from ..values.ordered_numbers import ceilings
from ..values.regexes import is_format, sample
from ..values.rules import table
from .check_digit_codes import codes_like
from .template import DAYS_BACK, ValueTemplate
from .unique_values import split

Words = list[tuple[str, ...]]  # for each word that can be drawn, the forms in which it is written

_ORDINAL = 7919  # stands for the node's number: no year, and unlikely to turn up by chance
_FIRST_DRAW = 3
_PEOPLE, _CODES_PER_VARIANT = 1500, 100
_RANKS = 12  # enough to go through the templates for a name, and too few to run out of words
_SLOWNESS = (1, 2, 4, 8, 16, 32, 64)
_MARK = 0xF0000  # private use
_DATES = {XSD.date: 10, XSD.dateTime: 10, XSD.dateTimeStamp: 10, XSD.gYearMonth: 7, XSD.gYear: 4}
_TEXTS = (XSD.string, RDF.langString)
_PLACED = re.compile(r"lat|long|geometry|wkt|coordinat|post|zip|phone|address|region|locality|city", re.IGNORECASE)
_NUMBER = re.compile(r"(\d{1,15})(?:\.(\d{1,6}))?")
_TWO_NAMES = re.compile(r"(?:^|(?<=by ))([A-Z][a-z]+) ([A-Z][a-z]+)(?=[.,]|$)")
_CODE = re.compile(r"(?<![0-9A-Za-z%])[0-9a-f]{8,}(?![0-9A-Za-z])|(?<![0-9%])[0-9]{3,}(?![0-9])(?=\W*$)")


class ValueTemplateCompiler:
    def __init__(self, seed: int, locale: str) -> None:
        self.seed, self.locale = seed, Locale(locale)
        self.words = cache(self._words)
        self.known = cache(lambda name, gender: {forms[0] for forms in self.words(name, gender)})
        self.forms = cache(self._forms)
        self.codes = cache(self._codes)
        self._ranks: Counter[tuple[str, ...]] = Counter()

    def compile(
        self,
        job: Job,
        node: Term,
        slots: Mapping[Slot, ValueSpec],
        compared: Sequence[bool],
        number: int,
        names: Sequence[str],
    ) -> list[ValueTemplate]:
        """Value templates for the copies of a node. A value that shapes compare with others is varied less."""
        drafts = [self._describe(job, node, slots) for _ in range(number)]
        specs = list(slots.values())
        related = {place for pair in ceilings(specs).items() for place in pair}
        ranges = {
            place: found
            for place, spec in enumerate(specs)
            if not (compared[place] or place in related or _PLACED.search(spec.name))
            and (found := _range([values[place] for _, _, values in drafts]))
        }
        codes = {
            place: self.codes(spec, number)
            for place, ((_, plain), spec) in enumerate(slots.items())
            if _is_code(spec, plain) and not compared[place] and all(values[place] == plain for _, _, values in drafts)
        }
        return [
            _TemplateBuilder(self, identity, names).build(specs, values, compared, ranges, codes)
            for _, identity, values in drafts
        ]

    def _describe(self, job: Job, node: Term, slots: Mapping[Slot, ValueSpec]) -> tuple[Subject, Identity, list[Term]]:
        """Without its neighbours, which each copy has others of. A mother stays a woman of her generation."""
        describer, subject = job.describer, job.describer.subject(node)
        rank = self._ranks[subject.classes] = self._ranks[subject.classes] + 1
        alone = {
            "links": (),
            "linked_from": (),
            "wording": "",
            "shared": tuple(pick for pick in subject.shared if pick[0] == "gender"),
            "period": None,
            "copy": 0,
            "stage": "",
        }
        subject = replace(subject, id=f"{node} {rank}", ordinal=_ORDINAL, rank=(rank - 1) % _RANKS + 1, **alone)
        chosen = describer.choose(node, subject, slots, attempt=0, draws=3)
        return subject, identify(subject, job.scope.seed, self.locale), [chosen.get(slot, slot[1]) for slot in slots]

    def _codes(self, spec: ValueSpec, variants: int) -> list[str]:
        """Matches of a pattern, for a code that no rule knows how to write. A longer run can afford more."""
        rng = Random(f"{self.seed} {spec.predicate}")
        drawn = dict.fromkeys(sample(spec.patterns[0], rng) for _ in range(variants * _CODES_PER_VARIANT))
        return [_escaped(code) for code in drawn]

    def _words(self, name: str, gender: str) -> Words:
        rng = Random(f"{self.seed} {name} {gender}")
        rows: Sequence[Any]
        if name in ("given", "family"):
            what = f"{'first' if name == 'given' else 'last'}_name_{gender}"
            rows = list(dict.fromkeys(self.locale.fake(what, rng) for _ in range(_PEOPLE)))
        elif name == "street":
            rows = [street(self.locale, rng) for _ in range(_PEOPLE)]
        elif name == "town":
            rows = self.locale.towns
        else:
            rows = name.split("|") if "|" in name else table("words").get(name, [])
        spelt = [self.spellings(name, row) for row in rows]
        return [forms for forms in spelt if len(forms) == len(spelt[0])]

    def spellings(self, name: str, row: Any) -> tuple[str, ...]:
        if not isinstance(row, dict):
            return self.forms(str(row))
        cells = [row[column] for column in (("name", "region") if name == "town" else sorted(row))]
        texts = (cell[at % len(cell)] if isinstance(cell, list) else cell for cell in cells for at in range(3))
        return tuple(form for text in texts for form in self.forms(str(text)))

    def _forms(self, word: str) -> tuple[str, ...]:
        """The last two are fit for an address: its slug, and that slug's initial."""
        slug = self.locale.latin(word)
        return (*(_escaped(form) for form in (word, capital(word), title(word), word.lower())), slug, slug[:1])


_FORMS, _SLUG, _INITIAL = 6, 4, 5


class _TemplateBuilder:
    """Builds one value template. Until the end a field is one private character, which no swap can match."""

    def __init__(self, compiler: ValueTemplateCompiler, identity: Identity, names: Sequence[str]) -> None:
        self.compiler, self.me, self.names = compiler, identity, names
        self.pools: list[Sequence[Any]] = []
        self.days: list[int] = []
        self.fields: dict[int, str] = {ord("{"): "{{", ord("}"): "}}"}
        self.swaps: list[tuple[str, str, bool]] = []  # old text, new text, and whether it is fit for an address

    def build(
        self,
        specs: Sequence[ValueSpec],
        values: Sequence[Term],
        compared: Sequence[bool],
        ranges: Mapping[int, range],
        matches: Mapping[int, Sequence[str]],
    ) -> ValueTemplate:
        dated = [(spec, value) for spec, value in zip(specs, values, strict=True) if _day(value)]
        # Dates move together or not at all, so they keep their order.
        slowness = next((n for n in _SLOWNESS if all(_can_go_back(*pair, -(-DAYS_BACK // n)) for pair in dated)), 0)
        moving = bool(slowness) and not any(re.search(r"\bage\b", spec.name) for spec in specs)
        distinct = self._learn_name(any(_PLACED.search(spec.name) for spec in specs), moving)
        formats = []
        for place, (spec, value) in enumerate(zip(specs, values, strict=True)):
            opening, lexical, closing = split(value)
            kind = XSD.anyURI if is_iri(value) else datatype(value)
            if day := _day(value):
                lexical = self._date(day, _DATES[kind]) + lexical[_DATES[kind] :] if moving else lexical
            elif codes := codes_like(spec.name, lexical):
                lexical = self._draw(codes)
            elif place in matches:
                lexical = self._match(matches[place], spec)
            elif place in ranges and (number := _NUMBER.fullmatch(lexical)):
                digits = len(number[2] or "")
                fraction = f".{self._draw(range(10**digits), f':0{digits}')}" if digits else ""
                lexical = self._draw(ranges[place]) + fraction
            elif kind == XSD.boolean and not compared[place]:
                lexical = self._draw(("true", "false"))
            elif kind in (*_TEXTS, XSD.anyURI, XSD.hexBinary, XSD.token, XSD.normalizedString):
                lexical = self._text(value, kind)
            formats.append((opening + lexical + closing).translate(self.fields))
        return ValueTemplate(
            tuple(formats), tuple(values), tuple(self.pools), tuple(self.days), distinct, slowness or 1
        )

    def _learn_name(self, placed: bool, moving: bool) -> int:
        """Work out the swaps, and return how many nodes can have a name before it needs a number."""
        me, name = self.me, _escaped(self.me.name)
        self.swaps = [(str(_ORDINAL), self._field("0"), True)]
        names = 1
        for pick, row in me.picks.items():
            if pick == "year" and moving:
                self.swaps.append((str(row), self._date(date(int(row), 7, 1).toordinal(), 4), True))
            elif pick not in ("year", "gender") and not (pick == "town" and placed):
                names *= self._learn_word(pick, row)
        self._learn_compounds()
        self.swaps.sort(key=lambda swap: -len(swap[0]))
        if self.names:
            own = self._draw([_escaped(text) for text in self.names]) + self._field("1")
            self.swaps[:0] = [(old, own, False) for old in (f"the {name}", _escaped(me.mention), name)]
            return len(self.names) // 4
        if not me.kind.has_namesakes and str(_ORDINAL) not in name and "street" not in me.picks:
            self.swaps.insert(0, (name, name + self._field("1"), False))
        return names // 4

    def _learn_word(self, pick: str, row: Any) -> int:
        words, old = self.compiler.words(pick, self.me.picks.get("gender", "")), self.compiler.spellings(pick, row)
        if not words or len(words[0]) != len(old):
            return 1
        self.pools.append(words)
        at, seen = len(self.pools) - 1 + _FIRST_DRAW, set()
        for place, form in enumerate(old):
            slug = place % _FORMS == _SLUG
            if place % _FORMS != _INITIAL and (form, slug) not in seen and len(form) > (2 if form.isascii() else 0):
                seen.add((form, slug))
                self.swaps.append((form, self._field(f"{at}[{place}]"), slug))
        if pick == "family" and (given := self.compiler.forms(self.me.picks["given"])):
            first, family = at - 1, self._field(f"{at}[{_SLUG}]")
            for form, joint in ((_INITIAL, "."), (_INITIAL, ""), (_SLUG, "")):
                handle = self._field(f"{first}[{form}]") + joint + family
                self.swaps.append((given[form] + joint + old[_SLUG], handle, True))
        return len(words)

    def _learn_compounds(self) -> None:
        """Words that the name joins into one, as in "Clearhurst"."""
        name = self.me.name.lower()
        inside = [swap for swap in self.swaps if swap[0].lower() in name]
        for (first, a, fit), (second, b, also) in product(inside, repeat=2):
            if fit == also and (first + second).lower() in name:
                self.swaps.append((first + second, a + b, fit))

    def _someone(self, found: re.Match[str]) -> str:
        """A person whom a text mentions in passing."""
        for gender in ("female", "male"):
            if found[1] in self.compiler.known("given", gender) and found[2] in self.compiler.known("family", gender):
                return " ".join(self._draw(self.compiler.words(part, gender), "[0]") for part in ("given", "family"))
        return found[0]

    def _text(self, value: Term, kind: Term) -> str:
        lexical = split(value)[1]
        addressed = kind == XSD.anyURI or (" " not in lexical and ("@" in lexical or "://" in lexical))
        varied = lexical
        for old, new, fit in self.swaps:
            if old in varied and (fit or not addressed):
                varied = _swapped(varied, old, new)
        if re.fullmatch(r"\d+\.\d+\.\d+", lexical):
            varied = ".".join(self._draw(range(low, 13)) for low in (1, 0, 0))
        elif " " in lexical and self.compiler.locale.language == "en":
            varied = _TWO_NAMES.sub(self._someone, varied)
        if " " not in lexical or re.fullmatch(r"[+\d ()-]+", lexical):
            varied = varied if "\\" in varied else _CODE.sub(self._code, varied)
        return varied

    def _match(self, codes: Sequence[str], spec: ValueSpec) -> str:
        """One of the codes. If a long one may end in any digits, those are drawn apart, so that few nodes share it."""
        ends = ("000000", "999999", "123456")
        if not all(len(code) > len(end) and admits(spec, f'"{code[:-6]}{end}"') for code in codes[:9] for end in ends):
            return self._draw(codes)
        return self._draw([code[:-6] for code in codes]) + self._draw(range(10**6), ":06")

    def _code(self, found: re.Match[str]) -> str:
        """Other digits at the end of a code, or all through a digest."""
        code = found[0]
        if not code.isdigit():
            sizes = [len(code[start : start + 8]) for start in range(0, len(code), 8)]
            return "".join(self._draw(range(16**size), f":0{size}x") for size in sizes)
        if len(code) == 4 and code[:2] in ("19", "20"):
            return code
        # A telephone number stays among those that are kept for fiction.
        size = 2 if found.string.startswith("+") else min(len(code) - 1, 6)
        return code[:-size] + self._draw(range(10**size), f":0{size}")

    def _date(self, day: int, length: int) -> str:
        self.days.append(day)
        return self._field(f"2[{len(self.days) - 1}]:.{length}")

    def _draw(self, pool: Sequence[Any], spec: str = "") -> str:
        self.pools.append(pool)
        return self._field(f"{len(self.pools) - 1 + _FIRST_DRAW}{spec}")

    def _field(self, field: str) -> str:
        self.fields[_MARK + len(self.fields)] = f"{{{field}}}"
        return chr(_MARK + len(self.fields) - 1)


def _is_code(spec: ValueSpec, value: Term) -> bool:
    return (
        is_literal(value)
        and datatype(value) == XSD.string
        and len(spec.patterns) == 1
        and is_format(spec.patterns[0][0])
    )


def _escaped(text: str) -> str:
    return literal(text)[1:-1]


def _swapped(text: str, old: str, new: str) -> str:
    """Only where the old text is not part of a longer word. Scripts without spaces have no such test."""
    first, *rest = text.split(old)
    for part in rest:
        around = (first[-1:], part[:1])
        inside = first.endswith("\\") or any(char.isalnum() and char.isascii() for char in around)
        first += (old if inside else new) + part
    return first


def _day(value: Term) -> int | None:
    if is_iri(value) or datatype(value) not in _DATES:
        return None
    found = re.match(r'"([12]\d{3})(?:-(\d\d)(?!:))?(?:-(\d\d)(?!:))?(?!\d)', value)
    return date(int(found[1]), int(found[2] or 7), int(found[3] or 1)).toordinal() if found else None


def _can_go_back(spec: ValueSpec, value: Term, days: int) -> bool:
    if spec.patterns or not spec.low:
        return not spec.patterns
    (opening, lexical, closing), length = split(value), _DATES[datatype(value)]
    earliest = date.fromordinal((_day(value) or 0) - days).isoformat()
    return admits(spec, opening + earliest[:length] + lexical[length:] + closing)


def _range(values: Sequence[Term]) -> range | None:
    """The whole numbers between the least and the greatest of some values."""
    numbers = defaultdict(list)
    for value in values:
        if not is_iri(value) and datatype(value) not in (*_TEXTS, *_DATES) and _NUMBER.fullmatch(split(value)[1]):
            numbers[datatype(value)].append(float(split(value)[1]))
    found = next(iter(numbers.values()), [])
    span = range(math.ceil(min(found)), math.floor(max(found))) if len(found) == len(values) else range(0)
    return span if len(span) > 1 else None
