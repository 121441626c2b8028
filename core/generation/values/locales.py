"""Names, streets and towns of one country, from Faker and from places.toml."""

import locale as python_locale
import random
import threading
from functools import cache, cached_property
from itertools import chain
from typing import Any

from ...errors import InputError
from ...text.fuzzy import closest
from ...text.tokens import fold
from .phrases import slug
from .rules import table

_FAMILY_NAME_FIRST = {
    "ja": "{family} {given}",
    "hu": "{family} {given}",
    "zh": "{family}{given}",
    "ko": "{family}{given}",
}
_TOWN_COLUMNS = ("name", "region", "postcode", "phone", "latitude", "longitude")

Town = dict[str, Any]


def towns_of(code: str) -> list[Town]:
    country = table("places")[code]
    return [dict(zip(_TOWN_COLUMNS, row, strict=True), country=country["name"], code=code) for row in country["towns"]]


@cache
def all_towns() -> list[Town]:
    return [town for code in table("places") for town in towns_of(code)]


class Locale:
    def __init__(self, name: str, place: str = "") -> None:
        """`place` is a town, a region or a country that all is set in."""
        self._place = " ".join(place.split())
        self.code = _resolve(name)
        self.language, _, self.country = self.code.partition("_")
        self.name_order = _FAMILY_NAME_FIRST.get(self.language, "{given} {family}")
        self.phone_method = "mobile_number" if self.country == "PH" else "phone_number"  # Faker has no other there
        self._lock = threading.Lock()

    @cached_property
    def _faker(self) -> Any:
        from faker import Factory

        # Unweighted, rare names are as likely as common ones, so fewer people share one.
        return Factory.create(self.code, use_weighting=False)

    def fake(self, what: str, rng: random.Random) -> str:
        """One of Faker's values, drawn from `rng` and nothing else."""
        with self._lock:
            self._faker.random = rng
            return " ".join(getattr(self._faker, what)().split())

    def latin(self, name: str) -> str:
        """A name as it would stand in an address on the web."""
        from faker.decode import unidecode

        return slug(name if name.isascii() else unidecode(name))

    @cached_property
    def towns(self) -> list[Town]:
        if not self._place:
            return self._own_towns()
        for towns in (all_towns, _fakers_towns):
            for column in ("name", "region", "country"):
                if found := [town for town in towns() if _is_called(town[column], self._place)]:
                    return [found[0] | {"name": self._place.partition(",")[0]}] if column == "name" else found
        # Nothing is known of it. It has coordinates only for where they are required.
        near = self._own_towns()[0]
        known = {column: near[column] for column in ("country", "code", "latitude", "longitude")}
        return [known | {"name": self._place, "region": self._place}]

    def _own_towns(self) -> list[Town]:
        if self.country in table("places"):
            return towns_of(self.country)
        return [town for town in _fakers_towns() if town["code"] == self.country] or towns_of("US")


def _fakers_towns() -> list[Town]:
    from faker.providers.date_time import Provider as Countries
    from faker.providers.geo import Provider as Geography

    countries = {entry.alpha_2_code: entry.name for entry in Countries.countries}
    return [
        {"name": name, "region": name, "latitude": float(north), "longitude": float(east)}
        | {"country": countries[code], "code": code}
        for north, east, name, code, _ in Geography.land_coords
        if code in countries
    ]


def _is_called(name: str, place: str) -> bool:
    others = (table("code-names")[names].get(name, "").split(", ") for names in ("place", "member_state"))
    return fold(place.partition(",")[0]).removeprefix("the ") in map(fold, chain([name], *others))


def _resolve(name: str) -> str:
    """Faker's code for "de", "de-DE" or "DE_de"."""
    if name == "en_US":
        return name  # The default needs no check, and so no import.
    from faker.config import AVAILABLE_LOCALES

    language, _, country = name.strip().partition(".")[0].replace("-", "_").partition("_")
    language = language.lower()
    # Faker keeps fr_QC only to warn that it is now fr_CA.
    known = [code for code in AVAILABLE_LOCALES if "_" in code and code != "fr_QC"]
    same_language = [code for code in known if code.startswith(f"{language}_")]
    if country:
        wanted = [f"{language}_{country.upper()}"]
    else:
        wanted = [python_locale.normalize(language).partition(".")[0], *same_language]
    if code := next((code for code in wanted if code in known), None):
        return code
    near = same_language or closest(name, known, 0.4, limit=3) or ["en_US", "de_DE", "fr_FR"]
    raise InputError(f"there is no locale {name!r}. Try {', '.join(near)}.")
