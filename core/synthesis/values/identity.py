"""Who or what a node is: its name, and the picks that the name commits it to."""

import math
import random
from dataclasses import dataclass, field
from typing import Any

from .kinds import NUMBERED, Kind, kind_of
from .locales import Locale, Town, towns_of
from .phrases import plain
from .rules import table
from .templates import CASES, FIELD, column
from .wants import Subject


@dataclass(frozen=True)
class Identity:
    kind: Kind
    noun: str  # its class, in words
    name: str
    town: Town
    native: bool = False  # the name is in the locale's language, not in English
    numbered: bool = False  # the name is only its class and a number
    picks: dict[str, Any] = field(default_factory=dict)


def identify(subject: Subject, seed: int, locale: Locale) -> Identity:
    """Depends on nothing that differs between a node and the same node seen as a neighbour."""
    kind = kind_of(subject.classes)
    noun = (plain(subject.classes[0]) if subject.classes else "") or "item"
    rng = random.Random(f"{seed} identity {subject.id}")
    town = rng.choice(locale.towns)
    if kind.family == "person":
        picks = person(locale, rng)
        if subject.label:
            given, _, family = subject.label.rpartition(" ")
            picks |= {"given": given or family, "family": family}
        return Identity(kind, noun, subject.label or locale.name_order.format(**picks), town, True, picks=picks)
    if subject.label:
        return Identity(kind, noun, subject.label, town)
    if kind.name == "address":
        line = street(locale, rng)
        return Identity(kind, noun, line, town, True, picks={"street": line})
    if kind.abroad and locale.language != "en":
        return Identity(kind, noun, locale.fake(kind.abroad, rng), town, True)
    name, picks = _compose(kind.names, noun, subject, seed, locale)
    town = picks.get("nation", picks.get("town", town))
    return Identity(kind, noun, name, town, kind.names == ("{town}",), kind.names == NUMBERED, picks)


def person(locale: Locale, rng: random.Random) -> dict[str, Any]:
    gender = rng.choice(("female", "male"))
    given, family = (locale.fake(f"{part}_name_{gender}", rng) for part in ("first", "last"))
    return {"gender": gender, "given": given, "family": family}


def street(locale: Locale, rng: random.Random) -> str:
    return _american_street(rng) if locale.country == "US" else locale.fake("street_address", rng)


def _american_street(rng: random.Random) -> str:
    # Faker's are on the lines of "00123 Kevin Throughway Apt. 045".
    words = table("words")
    return f"{rng.randint(2, 2400)} {rng.choice(words['landmark'])} {rng.choice(words['way'])}"


def _compose(
    templates: tuple[str, ...], noun: str, subject: Subject, seed: int, locale: Locale
) -> tuple[str, dict[str, Any]]:
    """The n-th name of a class. No two ordinals get the same combination of template and words."""
    if templates == NUMBERED:
        return f"{CASES['cap'](noun)} {subject.ordinal}", {}
    rng = random.Random(f"{seed} names {subject.classes}")
    turn, which = divmod(subject.ordinal - 1, len(templates))
    template = templates[(which + rng.randrange(len(templates))) % len(templates)]
    fields = (found.partition(":")[0].partition(".")[0] for found in FIELD.findall(template))
    lists = {name: _options(name, locale) for name in fields if name not in ("class", "n")}
    size = math.prod(map(len, lists.values()))
    # A stride near the golden section, and coprime to the size, visits every combination once, far apart.
    stride = next(stride for stride in range(int(size * 0.618) + 1, size + 2) if math.gcd(stride, size) == 1)
    code = (random.Random(f"{rng.random()} {template}").randrange(size) + turn * stride) % size
    picks: dict[str, Any] = {}
    for name, options in lists.items():
        code, index = divmod(code, len(options))
        picks[name] = options[index]

    def fill(found: Any) -> str:
        path, _, case = found[1].partition(":")
        name, _, part = path.partition(".")
        return CASES[case](column({"class": noun, "n": subject.ordinal, **picks}[name], part, rng))

    lap = turn // size
    return FIELD.sub(fill, template) + (f" {lap + 1}" if lap and "{n}" not in template else ""), picks


def _options(name: str, locale: Locale) -> list[Any]:
    if name == "town":
        return locale.towns
    if name == "nation":
        return [towns_of(code)[0] for code in table("places")]
    return name.split("|") if "|" in name else table("words")[name]
