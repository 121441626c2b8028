"""What a definition says that a value or an instance is, and in what range a number lies.

>>> defined_phrase("This property gives the maximum spatial extent within which a place falls.")
'maximum spatial extent'
>>> defined_phrase("A lecturer is a person who teaches."), stated_range("A score (0-10) for severity.")
('person', ('0', '10'))
"""

import re
from functools import lru_cache

_VERB = (
    r"(?:describ|specif|indicat|identif|provid|giv|represent|contain|hold|record|defin|stat|stor|denot|document|express)"
    r"(?:e?s|ies|y?ing)|refers to|is|are"
)
_LEAD = re.compile(rf"(?:(?:[\w'\"-]+ ){{0,6}}?(?:{_VERB}) (?=(?:the|an?|some) ))?(?:(?:the|an?|some) )?")
_JOINS = re.compile(r"(?:link|associate|relate|connect)s? (?:an?|the|this) [\w ]{1,40}? (?:to|with) (?:its )?")
_LAPSE = re.compile(
    r"^(?:(?:total |maximum |minimum |average )?(?:amount of |length of )?time"
    r" (?:elapsed|remaining|left|spent|taken|added|needed|required|between|until)|(?:amount|length) of time)\b"
)
_END = re.compile(
    r"[,.;:(\[]| (?:that|which|who|whose|where|when|in|on|at|by|to|for|from|with|within|as|about|between|is|are|or|and"
    r"|an?|it|\w{3,}ed|used|(?!building|rating|reading)\w{3,}ing)\b"
)
_NUMBER = r"(-?\d{1,9}(?:[.,]\d{1,6})?)"
_RANGES = [
    re.compile(pattern.replace("N", _NUMBER) + r"(?![\w/-]|[.,:]\d)", re.IGNORECASE)
    for pattern in (
        r"\b(?:between|zwischen|tussen|mellan|entre|tra|fra) N ?%? (?:and|und|en|och|et|y|e) N",
        r"\b(?:from|range(?: of| is)?:?|scale(?: of)?|von|van|från|de|da)"
        r" N ?%? ?(?:to|through|bis|tot(?: en met)?|t/m|till|à|a|-|–) ?N",
        r"[(\[]N ?(?:-|–|\.\.\.?|to|, ) ?N(?=%?[)\]])",
        r"(?<![\w.])N ?\.\. ?N",
    )
]
_LONGEST_PHRASE = 6


@lru_cache(maxsize=1 << 13)
def defined_phrase(definition: str) -> str:
    """The noun phrase that an English definition starts with, in lower case, or "" if it is long."""
    start = " ".join(definition[:240].lower().split())
    start = start[joins.end() :].replace("corresponding ", "") if (joins := _JOINS.match(start)) else start
    rest = start[lead.end() :] if (lead := _LEAD.match(start)) else start
    rest = _LAPSE.sub("duration.", rest)
    # "The number of the policy" is no count.
    rest = re.sub(r"^number of (?:the|an?|this) (\w+)", r"\1 number.", rest)
    rest = re.sub(r"^((?:\w+ )?)amount of(?= (?:\w+ ){0,2}\w+s\b)", r"\1number of", rest)
    rest = re.sub(r"^(?:reference|pointer) to (?:an? |the )?(?=web )", "", rest)
    rest = re.sub(r"\bof (?:an?|the|this|some) ", "of ", rest).replace("date and time", "date time")
    phrase = _END.split(rest)[0].strip()
    return phrase if len(phrase.split()) <= _LONGEST_PHRASE else ""


@lru_cache(maxsize=1 << 13)
def stated_range(definition: str) -> tuple[str, str] | None:
    """The ends of a range such as "between 0 and 1", in any language of the glossary."""
    for found in filter(None, (pattern.search(definition) for pattern in _RANGES)):
        low, high = (end.replace(",", "" if re.search(r",\d{3}$", end) else ".") for end in found.groups())
        if float(low) < float(high):
            return low, high
    return None
