"""English sentences that say what the data says: a node's class and its links."""

import re
from functools import lru_cache

from .phrases import noun
from .rules import table

_NOUN_PHRASE = re.compile(r"(?:(?:An?|The) [\w ()-]{1,40}? (?:is|represents) |Represents )?([Aa]n? [\w ,'/-]{8,140})")
_NOT_OF_AN_INSTANCE = re.compile(
    r"\b(?:(?:sub|super)?class|is|are|can|may|has|represents|describes|defines|specifies|provides|contains|indicates)\b"
)


@lru_cache(maxsize=1 << 13)
def verb(link: str) -> str:
    """What a node with this link does or is, as in "works for"; empty unless the wording is known to work."""
    name = noun(link).lower()
    matches = ((re.fullmatch(pattern, name), wording) for pattern, wording in table("links").items())
    return next((found.expand(wording) for found, wording in matches if found), "")


def defined_as(definition: str) -> str:
    """What the ontology says that a class's instances are, if that is a short "a thing that ..."."""
    first = re.split(r"(?<=[a-z)]{2})\.(?:\s|$)", " ".join(definition.split()))[0]
    found = _NOUN_PHRASE.fullmatch(first)
    if not found or _NOT_OF_AN_INSTANCE.search(re.split(" (?:that|which|who|where) ", found[1])[0]):
        return ""
    return found[1][0].lower() + found[1][1:]
