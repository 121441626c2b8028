"""Values that an ontology's author offers, in examples or in a property's description."""

import random
import re
from functools import lru_cache

from ...rdf.terms import Term, datatype, is_iri, is_literal, language, literal, text

_OFFER = re.compile(
    r"\b(?:e\.g\.?|eg\.|for example|for instance|such as|examples?(?: include| are)?"
    r"|(?P<closed>one of(?: the following)?|(?:possible|allowed|permitted|valid|typical) values(?: are| include)?)"
    r"|z\. ?B\.|zum Beispiel|bijv\.|bijvoorbeeld|p\. ?e[xj]\.|par exemple|por ejemplo|ad esempio|t\.ex\.)"
    r"[:,]? (?P<items>.+)",
    re.I,
)
# After one of these, "e.g." gives examples of something that the definition only mentions.
_ASIDE = re.compile(r"\b(?:that|which|who|when|where|if|about|used|using|for|by|with|from|in|to)\b", re.I)
_SORTS = re.compile(r"\b(?:value|type|kind|categor|option|name|code|term)\w*$", re.I)
_FREE_TEXT = re.compile(r"\b(?:note|comment|description|remark|summary|information|detail|text|history|statement)s?$")
_NEAR_THE_START = 240  # characters. Further on, a definition has most often turned to something else.
_QUOTED = re.compile(r"""(?<!\w)["'“‘`]([^"'“”‘’`]{1,48})["'”’`](?!\w)""")
_TYPED = re.compile(r"""["'](.+)["']\^\^\S+""")
_TURTLE = re.compile(r"\n|^\s*[@<\[{]|(?:^|\s)\w*:\w+\s+(?:a|\w*:\w+)\s")
_GLOSSED = re.compile(r"([^()]*[^()\s]) +\(([^()]*\b[a-z]{2}[^()]*)\)\.?")
_NO_VALUE = re.compile(r"unknown|unspecified|undefined|not (?:applicable|available|known)|n/a|none|other", re.I)
_NOT_A_VALUE = re.compile(
    r"\b(?:an?|the|if|when|is|are|to|of|in|by|for|from|with|as|that|this|it|its|see|other|may|can|include|their|several)\b"
)


@lru_cache(maxsize=4096)
def split_gloss(example: Term) -> tuple[Term, str]:
    """An example without the remark in brackets that ends it, and that remark.

    >>> split_gloss('"Lyon (for a city)"')
    ('"Lyon"', 'for a city')
    """
    found = _GLOSSED.fullmatch(" ".join(text(example).split())) if is_literal(example) else None
    if not found or _TURTLE.search(found[1]):
        return example, ""
    tag = language(example)
    return literal(found[1], None if tag else datatype(example), tag), found[2]


@lru_cache(maxsize=4096)
def example_values(examples: tuple[Term, ...]) -> tuple[str, ...]:
    """The examples that are values, as opposed to prose or Turtle."""
    found = []
    for example in examples:
        written = text(example).strip()
        if is_iri(example):
            found.append(written)
        elif not is_literal(example):
            continue
        elif typed := _TYPED.fullmatch(written) or _QUOTED.fullmatch(written):
            found.append(typed[1])
        elif written and not _TURTLE.search(written) and not _is_prose(written):
            found.append(written)
    return tuple(found)


def _is_prose(written: str) -> bool:
    size = len(written.split())
    return size > 6 or (size > 1 and written.endswith(".")) or bool(re.search(r" (?:is|are) |\be\.g\.", written))


@lru_cache(maxsize=4096)
def described_values(description: str, name: str) -> tuple[str, ...]:
    """What follows "e.g." and the like, if it is quoted, or is a list of short items that the value could be."""
    offer = _OFFER.search(description)
    if not offer or _FREE_TEXT.search(name.lower()):
        return ()
    rest = re.split(r"\.(?:\s|$)|[);]", offer["items"])[0]
    rest = re.sub(r",? (?:etc|and so on)\b.*", "", rest)
    if (quoted := _QUOTED.findall(rest)) and (offer["closed"] or offer.start() < _NEAR_THE_START):
        is_one_case = len(quoted) == 1 and not offer["closed"] and _shows_one_case(quoted[0], description)
        return () if is_one_case else tuple(item.strip(" ,") for item in quoted)
    if not offer["closed"] and not _is_about_the_value(description[: offer.start()], name):
        return ()
    items = [item for item in re.split(r",\s+(?:or |and )?| (?:or|oder|ou) ", rest.strip()) if item.strip(".…")]
    short = all(re.fullmatch(r"[\w/+.-]+(?: [\w/+.-]+){0,2}", item) and not _NOT_A_VALUE.search(item) for item in items)
    return tuple(items) if short and (len(items) > 1 or re.search(r"\d", rest)) else ()


def _shows_one_case(example: str, description: str) -> bool:
    """Whether a lone example is the exception, as "unknown" is, or a free text, which suits only its own subject."""
    return bool(_NO_VALUE.fullmatch(example) or re.search(r"\bfree[ -](?:text|form)\b", description, re.I))


def _is_about_the_value(before: str, name: str) -> bool:
    """Whether examples that follow this part of a definition are of the property's value."""
    *earlier, sentence = (part.strip(" ,:(") for part in re.split(r"\.\s", before))
    last = sentence.lower().rpartition(" ")[2]
    if _SORTS.search(last) or (len(last) > 2 and last[:5] in name.lower()):
        return True
    return not (earlier and sentence) and len(earlier) < 2 and not _ASIDE.search(sentence)


def imitate(example: str, rng: random.Random) -> str:
    """A code in the example's format, with other digits. Words, dates and addresses stay as they are."""
    if re.search(r"^\d{4}-\d\d|^(?:1[6-9]|20)\d\d$|://|^\w+/\w|[a-z]{3} ", example):
        return example
    return re.sub(r"[1-9]\d{2,}", lambda run: str(rng.randrange(10 ** (len(run[0]) - 1), 10 ** len(run[0]))), example)
