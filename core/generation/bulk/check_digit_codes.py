"""Number ISBNs and other codes for bulk data, so that each has valid check digits."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..values.check_digits import german_iban, gs1, modulo_11, orcid

_STRIDE = 618_033_988_749_893  # prime to 10, so that it scatters the numbers and repeats none
_GS1 = r"isbn|gtin|\bean|\bupc|bar ?code|global location number"
# A property's name, the digits of its codes, the first of these that stay, how many follow, and what completes them.
_Scheme = tuple[str, str, str, int, Callable[[str], str]]
_SCHEMES: tuple[_Scheme, ...] = (
    ("isbn", r"97\d{11}", "9781", 8, gs1),
    ("isbn", r"\d{9}[\dX]", "1", 8, modulo_11),
    ("issn", r"\d{7}[\dX]", "", 7, modulo_11),
    ("orcid|isni", r"\d{15}[\dX]", "00000002", 7, orcid),
    ("iban", r"DE\d{20}", "7", 17, german_iban),
    *((_GS1, rf"\d{{{size}}}", "4", size - 2, gs1) for size in (8, 12, 13, 14)),
)
_LAST_CODE = re.compile(r"(.*?)((?:DE)?[0-9][0-9 -]*[0-9X])")


@dataclass(frozen=True)
class Codes(Sequence[str]):
    """All the codes of one form, each worked out when it is asked for."""

    layout: str  # with a field for each digit
    head: str
    width: int
    complete: Callable[[str], str]

    def __len__(self) -> int:
        return 10**self.width

    def __getitem__(self, number: int) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        digits = (number + 1) * _STRIDE % 10**self.width
        return self.layout.format(*self.complete(f"{self.head}{digits:0{self.width}}"))


def codes_like(name: str, sample: str) -> Codes | None:
    """For a property of that name, codes that are written as the sample is.

    >>> codes_like("isbn", "urn:isbn:978-0-306-40615-7")[0]
    'urn:isbn:978-1-887-49893-7'
    """
    for _, form, head, width, complete in _schemes(name):
        if (found := _LAST_CODE.fullmatch(sample)) and re.fullmatch(form, re.sub("[ -]", "", found[2])):
            before = found[1].replace("{", "{{").replace("}", "}}")
            return Codes(before + re.sub("[0-9X]", "{}", found[2]), head, width, complete)
    return None


@lru_cache(maxsize=4096)
def _schemes(name: str) -> list[_Scheme]:
    return [scheme for scheme in _SCHEMES if re.search(scheme[0], name, re.IGNORECASE)]
