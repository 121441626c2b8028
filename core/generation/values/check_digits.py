"""Codes that check themselves. Each function completes one from its other digits."""

_ELEVEN = "0123456789X"


def gs1(digits: str) -> str:
    """An ISBN-13, a GTIN or the like.

    >>> gs1("978030640615")
    '9780306406157'
    """
    total = sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(reversed(digits)))
    return digits + str(-total % 10)


def modulo_11(digits: str) -> str:
    """An ISBN-10 or an ISSN.

    >>> modulo_11("030640615"), modulo_11("0378595")
    ('0306406152', '03785955')
    """
    return digits + _ELEVEN[-sum(weight * int(digit) for weight, digit in enumerate(reversed(digits), 2)) % 11]


def iswc(digits: str) -> str:
    """What follows the letter T, by ISO 15707.

    >>> iswc("034524680")
    '0345246801'
    """
    return digits + str(-(1 + sum(weight * int(digit) for weight, digit in enumerate(digits, 1))) % 10)


def orcid(digits: str) -> str:
    """An ORCID iD or ISNI, by ISO 7064 MOD 11-2.

    >>> orcid("000000021825009")
    '0000000218250097'
    """
    total = 0
    for digit in digits:
        total = (total + int(digit)) * 2
    return digits + _ELEVEN[(12 - total) % 11]


def german_iban(account: str) -> str:
    """What follows the letters DE.

    >>> german_iban("370400440532013000")
    '89370400440532013000'
    """
    return f"{98 - int(account + '131400') % 97:02}{account}"  # D is 13 and E is 14
