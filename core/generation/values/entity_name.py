"""Choose a node's name, and with it the town, topic and other picks that its values have to agree with."""

import math
import random
import re
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from .addresses import picks_at, units_for
from .kinds import Kind, kind_of
from .locales import Locale, Town, all_towns, towns_of
from .phrases import head_last, initials, plain
from .rules import table
from .templates import CASES, FIELD, column
from .value_spec import Subject

_GENDERS = {
    **dict.fromkeys(("woman", "female", "girl", "mother", "daughter", "sister", "wife", "actress"), "female"),
    **dict.fromkeys(("man", "male", "boy", "father", "son", "brother", "husband"), "male"),
}
_ABSTRACT = re.compile(r"(?:tion|sion|ment|ship|ity|ness|[ae]nce|ing|info)$")
_SAYS_NOTHING = {"collection", "entity", "party", "agent", "actor", "thing", "set"}
_MADE_UP = ("{landmark}{settlement} {class:title}",)
_RAW_NAME = re.compile(r"_|^\w*[a-z][A-Z]\w*$|^[\W\d]+$|[a-z]\d+$")  # the end of an IRI, standing in for a label


@dataclass(frozen=True)
class Identity:
    kind: Kind
    noun: str  # its class, in words
    name: str
    town: Town
    native: bool = False  # the name is in the locale's language, not in English
    numbered: bool = False  # such a thing has no real name, and this one only stands in where one is required
    common: bool = False  # the name starts with its class, as "Loan to Ada Byron" does
    picks: dict[str, Any] = field(default_factory=dict)

    @property
    def proper(self) -> bool:
        """Whether the name tells a reader something."""
        return not self.numbered and not _RAW_NAME.search(self.name)

    @property
    def mention(self) -> str:
        """The name as it stands inside a sentence."""
        if not self.common:
            is_title = self.kind.family == "work" and re.search("[,:]| in ", self.name)
            return f"“{self.name}”" if is_title else self.name
        return f"the {self.noun}{self.name[len(self.noun) :]}"


def class_noun(subject: Subject) -> str:
    return (plain(subject.classes[0]) if subject.classes else "") or "item"


def identify(subject: Subject, seed: int, locale: Locale) -> Identity:
    """Depends on nothing that differs between a node and the same node seen as a neighbour."""
    kind, noun = kind_of(subject.classes), class_noun(subject)
    rng = random.Random(f"{seed} identity {subject.id}")
    shared = dict(subject.shared)
    fixed = {name: _row(name, wanted) for name, wanted in shared.items() if name not in ("town", "gender", "family")}
    if town := _town_named(shared.get("town", ""), locale):
        fixed["town"] = town
    if kind.name == "country" and 0 < subject.rank <= len(nations := _options("nation", locale)):
        fixed["nation"] = nations[subject.rank - 1]
    if subject.rank == 1 and kind.name in ("language", "currency"):
        fixed |= local_pick(kind.name, locale, fixed.get("town", locale.towns[0]))
    fixed |= picks_at(kind.address, subject.id)
    town = fixed.get("town", rng.choice(locale.towns))
    if kind.family == "person":
        picks = person(locale, rng, _GENDERS.get(head_last(noun).rpartition(" ")[2], shared.get("gender", "")))
        picks["family"] = shared.get("family", picks["family"])
        if subject.label:
            given, _, family = subject.label.rpartition(" ")
            picks |= {"given": given or family, "family": family}
        return Identity(kind, noun, subject.label or locale.name_order.format(**picks), town, True, picks=picks)
    if subject.label:
        return Identity(kind, noun, subject.label, town)
    if kind.name == "address":
        line = street(locale, rng)
        return Identity(kind, noun, line, town, True, picks={"street": line})
    copy = f" ({subject.copy})" if subject.copy else ""
    if kind.abroad and locale.language != "en":
        return Identity(kind, noun, locale.fake(kind.abroad, rng) + copy, town, True)
    templates = (subject.wording,) if subject.wording else kind.names
    if templates or _can_take_a_name(kind, noun):
        name, picks = _compose(templates or _MADE_UP, subject, fixed, seed, locale)
    else:
        name, picks = f"{initials(noun)}-{subject.ordinal:03}", fixed
    town = picks.get("nation", picks.get("town", town))
    common = bool(templates) and all(template.startswith("{class:cap}") for template in templates)
    return Identity(kind, noun, name + copy, town, templates == ("{town}",), not templates, common, picks)


def has_designation(classes: tuple[str, ...]) -> bool:
    """Whether a node of these classes is known only by a code."""
    kind = kind_of(classes)
    return not (kind.is_named or _can_take_a_name(kind, class_noun(Subject("", classes))))


def _can_take_a_name(kind: Kind, noun: str) -> bool:
    """Equipment, records and abstractions have a designation such as "TS-004" in place of a name."""
    is_concrete = kind.family in ("place", "organisation", "work") or kind.name in ("thing", "product")
    return is_concrete and len(noun.split()) <= 2 and not _ABSTRACT.search(noun)


def local_pick(name: str, locale: Locale, town: Town) -> dict[str, Any]:
    """The row of the locale's language, or of the town's currency, if the list has it."""
    code = locale.language if name == "language" else table("places").get(town["code"], {}).get("currency", "EUR")
    return next(({name: row} for row in table("words")[name] if row["code"] == code), {})


def _row(name: str, wanted: str) -> Any:
    return next(row for row in table("words")[name] if str(row["name"] if isinstance(row, dict) else row) == wanted)


def _town_named(name: str, locale: Locale) -> Town | None:
    return next((town for town in chain(locale.towns, all_towns()) if town["name"] == name), None) if name else None


def person(locale: Locale, rng: random.Random, gender: str = "") -> dict[str, Any]:
    gender = gender or rng.choice(("female", "male"))
    given, family = (locale.fake(f"{part}_name_{gender}", rng) for part in ("first", "last"))
    return {"gender": gender, "given": given, "family": family}


def street(locale: Locale, rng: random.Random) -> str:
    return _american_street(rng) if locale.country == "US" else locale.fake("street_address", rng)


def _american_street(rng: random.Random) -> str:
    # Faker's are on the lines of "00123 Kevin Throughway Apt. 045".
    words = table("words")
    return f"{rng.randint(2, 2400)} {rng.choice(words['landmark'])} {rng.choice(words['way'])}"


def _compose(
    templates: tuple[str, ...], subject: Subject, fixed: dict[str, Any], seed: int, locale: Locale
) -> tuple[str, dict[str, Any]]:
    """The n-th name from some templates. No two ranks get the same combination of template and words."""
    noun = class_noun(subject)
    head = head_last(noun).rpartition(" ")[2]
    # A long class name inside a proper name would give it away as made up.
    short = " ".join(word for word in noun.rpartition(" or ")[2].split()[-3:] if word.isalpha()) or noun
    if head in _SAYS_NOTHING and kind_of(subject.classes).family == "organisation":
        short = "group"
    known = {"class": noun if templates[0].startswith("{class") else short, "head": head, "n": subject.ordinal, **fixed}
    rng = random.Random(f"{seed} names {kind_of(subject.classes).series(noun)}")
    turn, which = divmod((subject.rank or subject.ordinal) - 1, len(templates))
    template = templates[(which + rng.randrange(len(templates))) % len(templates)]
    fields = [found.partition(":")[0].partition(".")[0] for found in FIELD.findall(template)]
    lists = {name: _options(name, locale, noun) for name in fields if name not in known}
    size = math.prod(map(len, lists.values()))
    # A stride near the golden section, and coprime to the size, visits every combination once, far apart.
    stride = next(stride for stride in range(int(size * 0.618) + 1, size + 2) if math.gcd(stride, size) == 1)
    code = (random.Random(f"{rng.random()} {template}").randrange(size) + turn * stride) % size
    picks: dict[str, Any] = {}
    for name, options in lists.items():
        code, index = divmod(code, len(options))
        picks[name] = options[index]

    own = random.Random(f"{seed} {subject.id}")

    def fill(found: Any) -> str:
        path, _, case = found[1].partition(":")
        name, _, part = path.partition(".")
        return CASES[case](column((known | picks)[name], part, own))

    # Where neighbours or an address have a say in the name, it is for them to keep it distinct.
    lap = 0 if subject.wording or fixed.keys() & set(fields) or "{n}" in template else turn // size
    lap = 0 if kind_of(subject.classes).has_namesakes else lap
    return FIELD.sub(fill, template).strip() + (f" {lap + 1}" if lap else ""), fixed | picks


def _options(name: str, locale: Locale, noun: str = "") -> list[Any]:
    if name == "town":
        return locale.towns
    if name == "nation":
        own = locale.towns[0]
        return [own, *(towns_of(code)[0] for code in table("places") if code != own["code"])]
    if name == "unit":
        return units_for(noun)
    return name.split("|") if "|" in name else table("words")[name]
