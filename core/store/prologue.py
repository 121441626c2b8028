"""Prefixes that are declared on an author's behalf."""

import re
from collections.abc import Mapping

from ..errors import InputError
from ..rdf.terms import iri
from .facts import canonical

_PREFIX = re.compile(r"(?:[^\W\d_](?:[\w.-]*[\w-])?)?")


def check_prefixes(prefixes: Mapping[str, str], source: str | None = None) -> None:
    for name, space in prefixes.items():
        if not _PREFIX.fullmatch(name) or not canonical(iri(space)):
            cause = f"{name!r} cannot be a prefix for {space!r}. Give a name, and an absolute IRI without brackets."
            raise InputError(cause, source)


def used_in(text: str, prefixes: Mapping[str, str]) -> dict[str, str]:
    """
    >>> used_in("ASK { ?s rdf:type ex:A }", {"": "urn:a:", "x": "urn:b:", "ex": "urn:c:"})
    {'ex': 'urn:c:'}
    """
    return {name: space for name, space in prefixes.items() if re.search(rf"(?<!\w){re.escape(name)}:", text)}


def declarations(prefixes: Mapping[str, str], end: str = " ") -> str:
    """By default on the first line of what follows, so that the line numbers in errors stay right."""
    return "".join(f"PREFIX {name}: <{space}>{end}" for name, space in prefixes.items())
