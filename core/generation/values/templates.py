"""Templates such as "{given:slug}@{host}", and the facts that fill them.

{name}             a fact, or a pick from the list of that name in words.toml
{format.media}     one column of a pick; a node keeps its picks, so columns agree
{topic:title}      with a change of case: cap, title, lower, upper or slug
{red|green}        one of these
{1..40}            a whole number
{#AA-999}          a mask: A is a capital, 9 a digit, N a digit but 0, X either, x a hex digit
"""

import hashlib
import random
import re
import string
import uuid
from collections.abc import Callable
from typing import Any

from ...rdf.vocabulary import RDF
from ...text.english import capital, title
from .check_digits import german_iban, gs1, iswc, modulo_11, orcid
from .phrases import initials, slug
from .rules import table
from .scales import TODAY, Point, Span, calendar
from .value_spec import Subject, ValueSpec

FIELD = re.compile(r"\{([^{}]+)\}")
CASES: dict[str, Callable[[str], str]] = {
    "": str,
    "cap": capital,
    "title": title,
    "lower": str.lower,
    "upper": str.upper,
    "slug": slug,
}
_MASKS = {
    "A": "ABCDEFGHJKLMNPRSTUVWXYZ",
    "9": string.digits,
    "N": string.digits[1:],
    "X": "ABCDEFGHJKLMNPRSTUVWXYZ" + string.digits,
    "x": "0123456789abcdef",
}
_DIGEST_DIGITS = {"md5": 32, "sha1": 40, "224": 56, "256": 64, "384": 96, "512": 128, "adler32": 8}


class UnknownFactError(LookupError):
    """The template asks for something that is not known of the node, or there is no node."""


def masked(mask: str, rng: random.Random) -> str:
    return "".join([rng.choice(_MASKS[char]) if char in _MASKS else char for char in mask])


def column(pick: Any, name: str, rng: random.Random) -> str:
    value = pick[name or "name"] if isinstance(pick, dict) else pick
    return rng.choice(value) if isinstance(value, list) else str(value)


class Facts:
    """What can be said with no node in view. Each `fact_x` method fills {x}."""

    subject: Subject | None = None
    descriptors: tuple[str, ...] = ()  # the node's family, kind and class, for a rule's `of`
    spread = 0  # how far numbers and dates may stray from the usual
    spec = ValueSpec(RDF.value)  # the value that is being written
    strict = True  # say only what there is a reason to say

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.picks: dict[str, Any] = {}
        self.property = "value"
        self.fresh = True  # pick anew, because the node's own pick did not fit or is already written

    def fill(self, template: str) -> str:
        return FIELD.sub(lambda found: self._field(found[1]), template)

    def _field(self, field: str) -> str:
        if field[0] == "#":
            return masked(field[1:], self.rng)
        if "|" in field:
            return self.rng.choice(field.split("|"))
        if ".." in field:
            return str(self.rng.randint(*map(int, field.split(".."))))
        path, _, case = field.partition(":")
        name, _, part = path.partition(".")
        if fact := getattr(self, f"fact_{name}", None):
            return CASES[case](column(fact(), part, self.rng))
        return CASES[case](column(self.pick(name), part, self.rng))

    def pick(self, name: str) -> Any:
        if name not in table("words"):
            raise UnknownFactError(name)
        drawn = self.rng.choice(table("words")[name])
        return drawn if self.fresh else self.picks.setdefault(name, drawn)

    def language_of(self, template: str) -> str:
        return "en"

    def moment(self, phase: str, is_year: bool = False) -> Point | None:
        """When a phase of the node's life falls, if that is settled."""
        return None

    def duration(self) -> Point | None:
        """The time from the node's start to its end, if it has both."""
        return None

    def measured_time(self) -> Point | None:
        """The seconds that the node's value stands for, if it is the duration of a period."""
        return None

    def truth(self) -> bool | None:
        """The answer to the current yes-or-no property, if the node's dates or other values imply one."""
        return None

    def shape_names(self) -> tuple[str, ...]:
        """The classes that may tell whether the node's geometry is a point, a line or an area."""
        return ()

    def measured(self) -> list[str]:
        """The names that may tell what the node's value measures, the likeliest first."""
        return []

    def unit_name(self) -> str:
        """The unit that the node states or links to."""
        return ""

    def expected(self, usual: Span) -> Span:
        """Where the current number should lie, given the node's other values."""
        return usual

    def linked_words(self) -> str:
        return ""

    def fact_property(self) -> str:
        return self.property

    def fact_class(self) -> str:
        return re.sub(r" ?\b(?:id|ID|identifier|code|number|nummer|key)$", "", self.property) or "id"

    def fact_prefix(self) -> str:
        return initials(self.fact_class())

    def fact_code(self) -> str:
        """A prefix for a code that the property names, as "ORD" for an order number."""
        return initials(Facts.fact_class(self))

    def fact_named(self) -> str:
        """A name for the other thing that a property such as "process name" names."""
        if self.strict:
            raise UnknownFactError("named")
        return self._invented_name()

    def _invented_name(self) -> str:
        return "".join(self.rng.choice(table("words")[half]) for half in ("landmark", "settlement"))

    def fact_page(self) -> str:
        """The last part of the address of the page that a property such as "fare URL" leads to."""
        return re.sub(r"(?:^|-)(?:url|uri|iri|link|locator)s?$", "", slug(self.property)) or "about"

    def fact_packed(self) -> str:
        return ""

    def fact_braced(self) -> str:
        return "{id}"

    def fact_serial(self) -> str:
        return masked("N9999999", self.rng)

    def fact_name(self) -> str:
        return f"{self._invented_name()} {masked('N999', self.rng)}"

    def fact_slug(self) -> str:
        return f"item-{self.fact_serial()}"

    def fact_host(self) -> str:
        return "example.org"

    def fact_handle(self) -> str:
        return f"user{self.fact_serial()}"

    def fact_email(self) -> str:
        return f"contact{self.fact_serial()}@example.org"

    def fact_phone(self) -> str:
        return f"+1 {self.rng.randint(201, 989)} 555 01{masked('99', self.rng)}"

    def fact_position(self) -> dict[str, str]:
        return {"latitude": f"{self.rng.uniform(47.5, 51):.5f}", "longitude": f"{self.rng.uniform(2.5, 16):.5f}"}

    def fact_day(self) -> str:
        return calendar(TODAY - self.rng.randint(1, 700) * 86_400).date().isoformat()

    def fact_uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def fact_mailbox_digest(self) -> str:
        return hashlib.sha1(f"mailto:{self.fact_email()}".encode(), usedforsecurity=False).hexdigest()

    def fact_digest(self) -> str:
        """A checksum as long as the algorithm that the property or a link names would make it."""
        named = re.sub(r"[\W_]", "", f"{self.property} {self.linked_words()}".lower())
        digits = next((digits for name, digits in _DIGEST_DIGITS.items() if name in named), 64)
        return self.rng.randbytes(digits // 2).hex()

    def fact_isbn(self) -> str:
        return gs1("9781" + masked("99999999", self.rng))

    def fact_short_isbn(self) -> str:
        return modulo_11(masked("199999999", self.rng))

    def fact_gtin(self) -> str:
        size = re.search(r"(8|12|14)$", self.property)
        return gs1(masked("N".ljust(int(size[1]) - 1 if size else 12, "9"), self.rng))

    def fact_issn(self) -> str:
        digits = modulo_11(masked("N999999", self.rng))
        return f"{digits[:4]}-{digits[4:]}"

    def fact_ismn(self) -> str:
        return gs1("9790" + masked("99999999", self.rng))

    def fact_iswc(self) -> str:
        return "T" + iswc(masked("999999999", self.rng))

    def fact_orcid(self) -> str:
        digits = orcid(masked("000000029999999", self.rng))
        return "-".join(digits[start : start + 4] for start in range(0, 16, 4))

    def fact_iban(self) -> str:
        return "DE" + german_iban(masked("N".ljust(18, "9"), self.rng))
