"""Normalise a question for the cache: drop spacing, courtesy and final punctuation, and see where case matters."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from ..text.tokens import WITH_UNDERSCORES, runs
from .function_words import FUNCTION_WORDS

# Signs stay in their word, so that -5, 1.5, <3 and C++ differ from 5, 15, >3 and C#. A quotation is one word.
_WORD = re.compile(r"""(?:"[^"]{0,500}"|`[^`]{0,500}`|(?<!\S)'[^']{0,500}'(?!\w)|,(?=\d)|[^\s,])+|,""")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_FINAL = " \t\r\n?.!？。！؟…"
_PLEASE = r"please|pls|bitte|por favor|per favore|s'il (?:vous|te) pla[iî]t"
_OPENING = re.compile(
    rf"(?:(?:hi|hello|hey)\s*[,!]\s*)?(?:(?:{_PLEASE}|kindly)[\s,]+)?"
    r"(?:(?:can|could|would) you (?:please )?(?=(?:tell|list|show|give|name|define|describe|explain|count)\b))?"
    r"(?:tell me[\s,:]+(?=(?:what|which|who|whom|whose|when|where|why|how)\b))?",
    re.IGNORECASE,
)
# Without a mark before it, "Thank You" may be the title that is asked about.
_CLOSING = re.compile(rf"(?:[,.?!]\s*(?i:{_PLEASE}|thanks|thank you|danke|merci|gracias)|\s(?:{_PLEASE}))$")
_VERBATIM = re.compile(r"""["`]|^'|\w[:/#]\S""")
_MEASURE = re.compile(r"[-+<>=~]*[\d.,]*\d ?(?!(?:st|nd|rd|th)\b)[^\W\d]{1,4}[²³?.]?")
_LONGEST_ACRONYM = 4


@dataclass(frozen=True)
class QuestionText:
    typed: tuple[str, ...]
    # Not casefold, which makes one word of Maße and Masse.
    lower: tuple[str, ...]

    @property
    def shouted(self) -> bool:
        return " ".join(self.typed).isupper()

    @property
    def styled(self) -> bool:
        """Whether capitals are the style of the whole question, and so mark no name."""
        return not any(word[0].islower() for word in self.typed)

    def is_capitalised(self, place: int) -> bool:
        return place > 0 and self.typed[place] != self.lower[place] and not self.styled

    def without(self, fillers: Collection[str]) -> "QuestionText":
        return _of(word for word in self.typed if word not in fillers)


def wording(question: str) -> QuestionText:
    text = _unpunctuated(unicodedata.normalize("NFC", question).translate(_STRAIGHT).lstrip().lstrip("¿¡"))
    opening = _OPENING.match(text)
    bare = text[opening.end() if opening else 0 :]
    for _ in ("thanks", "please"):
        bare = _unpunctuated(_CLOSING.sub("", bare)).rstrip(", ")
    return _of(_WORD.findall(bare or text))


def same_case(asked: QuestionText, stored: QuestionText, cased: Collection[str]) -> bool:
    """Whether the capitals of two equally long questions can be ignored. `cased` is from `case_twins`."""
    return not any(
        one != other and one.lower() == other.lower() and _case_matters(asked, stored, place, cased)
        for place, (one, other) in enumerate(zip(asked.typed, stored.typed, strict=True))
    )


def case_twins(names: Mapping[str, Iterable[str]]) -> frozenset[str]:
    """The words, in lower case, by whose case alone the names of two things differ. `names` is by thing."""
    spellings: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for thing, its_names in names.items():
        for name in its_names:
            spellings[name.lower()][name].add(thing)
    return frozenset(
        forms[0].lower()
        for things in spellings.values()
        if len({frozenset(named) for named in things.values()}) > 1
        for forms in zip(*map(parts, things), strict=False)
        if len(set(forms)) > 1
    )


def parts(word: str) -> list[str]:
    return runs(word, WITH_UNDERSCORES)


def _case_matters(asked: QuestionText, stored: QuestionText, place: int, cased: Collection[str]) -> bool:
    word = asked.lower[place]
    if _VERBATIM.search(word):
        return True
    if any(part in cased for part in parts(word)):  # shouting picks no twin, unless it may be an acronym
        return not (asked.shouted and stored.typed[place] == word and len(word) > _LONGEST_ACRONYM)
    measure = _MEASURE.fullmatch(word) or _MEASURE.fullmatch(" ".join(asked.lower[max(place - 1, 0) : place + 1]))
    sides = ((asked, stored), (stored, asked))
    if measure and word not in FUNCTION_WORDS:  # mW and MW, though a shouted MM is mm
        return not any(one.shouted and other.typed[place] == word for one, other in sides)
    # Typed with no capital at all, "us suppliers" are still US suppliers, but "to us" may be to us.
    following = "".join(asked.lower[place + 1 : place + 2])
    is_plural = following.endswith("s") and following not in FUNCTION_WORDS
    if is_plural and asked.typed == asked.lower and stored.typed[0] != stored.lower[0]:
        return False
    for one, other in sides:
        tail = one.typed[place][1:]
        deliberate = tail != tail.lower() and not one.shouted
        if deliberate and (word in FUNCTION_WORDS or other.is_capitalised(place)):  # US and us, CO and Co
            return True
    return False


def _unpunctuated(text: str) -> str:
    bare = text.rstrip(_FINAL)
    factorial = bare[-1:].isdigit() and text[len(bare) :].startswith("!")
    return f"{bare}!" if factorial else bare


def _of(words: Iterable[str]) -> QuestionText:
    typed = tuple(words)
    return QuestionText(typed, tuple(word.lower() for word in typed))
