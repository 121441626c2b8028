r"""The regular expressions of sh:pattern, in Python's dialect.

SHACL takes them from XPath (Functions and Operators, 5.6.1). Only what Python lacks is rewritten;
where both dialects have a construct, such as ``\w`` or ``$``, Python's meaning stands, as in pySHACL.

>>> to_python("[a-z-[aeiou]]+", "i")
'(?i)(?:(?![aeiou])[a-z])+'
"""

import re
import sys
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby

from ..rdf.literals import NAME_REST, NAME_START

Span = tuple[int, int]

_BLOCKS: dict[str, Span] = {
    "BasicLatin": (0x0000, 0x007F),
    "Latin-1Supplement": (0x0080, 0x00FF),
    "LatinExtended-A": (0x0100, 0x017F),
    "LatinExtended-B": (0x0180, 0x024F),
    "IPAExtensions": (0x0250, 0x02AF),
    "SpacingModifierLetters": (0x02B0, 0x02FF),
    "CombiningDiacriticalMarks": (0x0300, 0x036F),
    "Greek": (0x0370, 0x03FF),
    "GreekandCoptic": (0x0370, 0x03FF),
    "Cyrillic": (0x0400, 0x04FF),
    "CyrillicSupplement": (0x0500, 0x052F),
    "Armenian": (0x0530, 0x058F),
    "Hebrew": (0x0590, 0x05FF),
    "Arabic": (0x0600, 0x06FF),
    "Devanagari": (0x0900, 0x097F),
    "Bengali": (0x0980, 0x09FF),
    "Tamil": (0x0B80, 0x0BFF),
    "Thai": (0x0E00, 0x0E7F),
    "Georgian": (0x10A0, 0x10FF),
    "HangulJamo": (0x1100, 0x11FF),
    "Ethiopic": (0x1200, 0x137F),
    "LatinExtendedAdditional": (0x1E00, 0x1EFF),
    "GreekExtended": (0x1F00, 0x1FFF),
    "GeneralPunctuation": (0x2000, 0x206F),
    "SuperscriptsandSubscripts": (0x2070, 0x209F),
    "CurrencySymbols": (0x20A0, 0x20CF),
    "LetterlikeSymbols": (0x2100, 0x214F),
    "NumberForms": (0x2150, 0x218F),
    "Arrows": (0x2190, 0x21FF),
    "MathematicalOperators": (0x2200, 0x22FF),
    "CJKSymbolsandPunctuation": (0x3000, 0x303F),
    "Hiragana": (0x3040, 0x309F),
    "Katakana": (0x30A0, 0x30FF),
    "CJKUnifiedIdeographs": (0x4E00, 0x9FFF),
    "HangulSyllables": (0xAC00, 0xD7AF),
    "PrivateUse": (0xE000, 0xF8FF),
    "PrivateUseArea": (0xE000, 0xF8FF),
    "HalfwidthandFullwidthForms": (0xFF00, 0xFFEF),
}
_TOKEN = re.compile(r"\\[pP]\{[^}]*\}|\\.|.", re.DOTALL)
_CLASS_ESCAPE = re.compile(r"\\(?:[pP]\{.*\}|[icIC])")


@lru_cache(maxsize=4096)
def to_python(pattern: str, flags: str = "") -> str:
    """The same expression for `re`, flags included. Raises re.error for an unknown category or block."""
    if "q" in flags:
        return ("(?i)" if "i" in flags else "") + re.escape(pattern)
    tokens, parts, at = _TOKEN.findall(pattern), [], 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        if token == "[":
            token, at = _character_class(tokens, at)
        elif _CLASS_ESCAPE.fullmatch(token):
            token = f"[{_members(token)}]"
        elif "x" in flags and token in " \t\n\r":
            continue  # Not (?x), under which Python would read "#" as a comment.
        parts.append(token)
    inline = "".join(flag for flag in "ims" if flag in flags)
    return (f"(?{inline})" if inline else "") + "".join(parts)


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str, flags: str = "") -> re.Pattern[str]:
    """Raises re.error for a pattern that is not a regular expression."""
    return re.compile(to_python(pattern, flags))


def _character_class(tokens: list[str], at: int) -> tuple[str, int]:
    """Translate the class whose "[" is just before `at`, and say where it ends."""
    inside = ""
    while at < len(tokens):
        token, at = tokens[at], at + 1
        is_first = inside in ("", "^")
        if token == "]" and not is_first:
            return f"[{inside}]", at
        if token == "-" and not is_first and tokens[at : at + 1] == ["["]:
            excluded, end = _character_class(tokens, at + 1)
            if tokens[end : end + 1] == ["]"]:
                return f"(?:(?!{excluded})[{inside}])", end + 1
        if _CLASS_ESCAPE.fullmatch(token):
            token = _members(token)
        elif token == "[" or (token in "&|~" and inside.endswith(token)):
            token = "\\" + token  # Python warns that these may become set operators.
        inside += token
    return f"[{inside}", at


@cache
def _members(escape: str) -> str:
    """What a category, block or XML name escape stands for, as the inside of a character class."""
    letter, name = escape[1], escape[3:-1]
    if letter in "icIC":
        ranges = re.findall(r"\\?(.)(?:-(.))?", ":" + (NAME_START if letter in "iI" else NAME_REST))
        spans = [(ord(first), ord(last or first)) for first, last in ranges]
    elif name.startswith("Is") and name[2:] in _BLOCKS:
        spans = [_BLOCKS[name[2:]]]
    else:
        spans = [span for category, span in _categories() if name in (category, category[0])]
    if not spans:
        raise re.error(f"unknown Unicode category or block {escape}")
    # The complement of the complement has its neighbouring spans merged.
    outside = _complement(spans)
    spans = outside if letter.isupper() else _complement(outside)
    return "".join(_spell(first) + ("" if first == last else f"-{_spell(last)}") for first, last in spans)


def _complement(spans: Iterable[Span]) -> list[Span]:
    gaps, start = [], 0
    for first, last in [*sorted(spans), (sys.maxunicode + 1, 0)]:
        if first > start:
            gaps.append((start, first - 1))
        start = max(start, last + 1)
    return gaps


def _spell(code: int) -> str:
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


@cache
def _categories() -> list[tuple[str, Span]]:
    runs, start = [], 0
    for category, run in groupby(map(unicodedata.category, map(chr, range(sys.maxunicode + 1)))):
        size = len(list(run))
        runs.append((category, (start, start + size - 1)))
        start += size
    return runs
