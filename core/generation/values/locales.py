"""Names, streets and towns of one country, from Faker and from places.toml."""

import locale as python_locale
import random
import threading
from functools import cached_property
from typing import Any

from ...errors import InputError
from ...text.fuzzy import closest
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


class Locale:
    def __init__(self, name: str) -> None:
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
        if self.country in table("places"):
            return towns_of(self.country)
        from faker.providers.date_time import Provider as Countries
        from faker.providers.geo import Provider as Geography

        country = next((entry.name for entry in Countries.countries if entry.alpha_2_code == self.country), None)
        known = [
            {"name": name, "region": name, "latitude": float(north), "longitude": float(east)}
            for north, east, name, code, _ in Geography.land_coords
            if code == self.country
        ]
        if not country or not known:
            return towns_of("US")
        return [town | {"country": country, "code": self.country} for town in known]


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
