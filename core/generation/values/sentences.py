"""English sentences that say what the data says: a node's class and its links."""

import random
import re
from collections.abc import Sequence
from functools import lru_cache

from ...text.english import capital
from .entity_name import Identity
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


def doings(me: Identity, links: Sequence[tuple[str, Identity]], rng: random.Random) -> str:
    """Up to two links that have a known wording and lead to a real name which is not already part of the node's."""
    told: dict[str, str] = {}
    for link, other in links:
        if verb(link) and other.proper and other.name not in me.name and other.mention not in told.values():
            told.setdefault(verb(link), other.mention)
    chosen = rng.sample(list(told.items()), min(2, len(told)))
    return " and ".join(f"{wording} {mention}" for wording, mention in chosen)


def defined_as(definition: str) -> str:
    """What the ontology says that a class's instances are, if that is a short "a thing that ..."."""
    first = re.split(r"(?<=[a-z)]{2})\.(?:\s|$)", " ".join(definition.split()))[0]
    found = _NOUN_PHRASE.fullmatch(first)
    if not found or _NOT_OF_AN_INSTANCE.search(re.split(" (?:that|which|who|where) ", found[1])[0]):
        return ""
    return capital(found[1])
