"""English sentences that say what the data says: a node's class and its links."""

import re

from .phrases import noun, plain, with_article

_PREPOSITION = re.compile(r"\b(?:of|by|in|at|on|to|for|with|from|as|about|into|within|under|over|after|before)$")
_AUXILIARY = re.compile(r"(?:is|was|were|are|can|may|must) ")
# Words in -s that start a property's name without being a verb.
_NOT_A_VERB = re.compile(
    r"\w*(?:ss|us|is|ics|ings|ments|ions|ers|ors|ies)|rights|terms|sales|goods|news|gas|bias|alias|lens|means|parts"
    r"|keywords|items|events|steps|parents|friends|colleagues|awards|notes|tracks|photos|results|contents|roles|[A-Z].*"
)
_VERB = re.compile(
    r"\w+(?:ifies|plies|pies|rries)|covers|offers|refers|triggers|delivers|monitors|mentions|implements|documents"
)
_PAST = re.compile(
    r"used|made|took|generated|created|produced|influenced|invalidated|wrote|brought|carried|moved|acted"
)


# Names that are neither a noun nor a verb, and so have no place in a sentence.
_AWKWARD = re.compile(r"to|from|of|by|temporal|spatial|inverse|.*\b(?:using|transitive|related|during)|")


def reads_well(name: str) -> bool:
    return not _AWKWARD.fullmatch(plain(name))


def predicate(name: str, other: str) -> str:
    """What a node with this link does or is, as in "works for Acme" or "has Acme as its publisher"."""
    phrase = plain(name)
    first = phrase.split()[0]
    if _AUXILIARY.match(phrase) and _PREPOSITION.search(phrase):
        return f"{phrase} {other}"
    if re.fullmatch(rf"{re.escape(noun(name))}(?: \w+)? \d+", other):
        return f"has {other}"  # not "has checksum 1 as its checksum"
    if phrase in ("broader", "narrower"):
        return f"is {'narrower' if phrase == 'broader' else 'broader'} than {other}"
    if first == "in":
        return f"is in {other}"
    if phrase != noun(name):
        return f"{phrase} {other}" if _PREPOSITION.search(phrase) else f"{first} {other} as its {noun(name)}"
    is_verb = _VERB.fullmatch(first) or (first.endswith("s") and not _NOT_A_VERB.fullmatch(first))
    if is_verb or (_PAST.fullmatch(first) and not phrase.endswith((" by", " in", " of", " for", " at"))):
        # "takes course" names the object's class, which the object's own name makes needless.
        return f"{phrase if _PREPOSITION.search(phrase) else _verb(phrase)} {other}"
    if _PREPOSITION.search(phrase):
        is_role = phrase.endswith(" of") and not re.match(r"part |\w+ed |made ", phrase)
        return f"is {with_article(phrase) if is_role else phrase} {other}"
    if _AUXILIARY.match(phrase) or re.match(r"(?:on|at|for|of|from|to|by|with) ", phrase):
        return f"is linked to {other}"
    return f"has {other} as its {phrase}"


def _verb(phrase: str) -> str:
    found = re.match(r"\S+(?: (?:place )?(?:to|in|at|on|for|with|from|of|out)\b)?", phrase)
    return found[0] if found else phrase


def from_definition(name: str, definition: str) -> str | None:
    """Say of a node what the ontology says of its class, if that is a short "A thing that ..."."""
    first = re.split(r"(?<=[a-z)]{2})\.(?:\s|$)", " ".join(definition.split()))[0]
    found = re.fullmatch(r"(?:(?:An?|The) [\w ()-]{1,40}? is )?([Aa]n? [\w ,'/-]{8,140})", first)
    if not found or re.search(r"\b(?:class|is|are|can|may)\b", found[1].partition(" that ")[0].partition(" which ")[0]):
        return None
    return f"{name} is {found[1][0].lower()}{found[1][1:]}."
