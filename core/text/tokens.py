"""Split identifiers and text into words."""

import re
import unicodedata

_LOWER, _UPPER = "a-zà-öø-ÿа-я", "A-ZÀ-ÖØ-ÞА-Я"
_CASE_BREAK = re.compile(f"(?<=[{_LOWER}])(?=[{_UPPER}])|(?<=[A-Z0-9])(?=[A-Z][a-z]{{2}})")
_ACCENTS = re.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
# Chinese and Japanese put no spaces between words, so each of their characters counts as one. The range from U+0900
# lets in the vowel signs of Indic scripts and Thai, which \w leaves out.
_IDEOGRAPHS = r"\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_IDEOGRAPHS}]|[\u0900-\u109f]"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|(?:{_LETTER}|\d)+")
# As in "C++" and "CD4- cell", but not in "pre- and postnatal".
_SIGN = r"[+#]+|(?<=\w)-(?=\)|$)|(?<=\d)-(?= )"
_WORD_NUMBER_OR_SIGN = re.compile(rf"[a-z]+(?![^\x00-\x7f])|\d+(?:\.\d+)?|[{_IDEOGRAPHS}]|(?:{_LETTER})+|{_SIGN}")

# What `runs` may take as unbroken.
ALPHANUMERIC = re.compile(r"[^\W_]+")
LETTERS = re.compile(r"[^\W\d_]+")
WITH_UNDERSCORES = re.compile(r"\w+")
WITH_POSSESSIVE = re.compile(rf"{ALPHANUMERIC.pattern}(?:['’]s\b)?")


def split_case(name: str) -> str:
    """Put a space at each change of case that starts a word.

    >>> split_case("hasISBNCode")
    'has ISBN Code'
    """
    return name if name.islower() else _CASE_BREAK.sub(" ", name)


def split_identifier(name: str) -> str:
    """Turn camelCase or snake_case into lower-case words, keeping acronyms.

    >>> split_identifier("has_ISBNCode")
    'has ISBN code'
    """
    return " ".join(word if len(word) > 1 and word.isupper() else word.lower() for word in runs(split_case(name)))


def fold(text: str) -> str:
    """The text without case or accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())))


def runs(text: str, of: re.Pattern[str] = ALPHANUMERIC) -> list[str]:
    """The unbroken runs of letters and digits, or of another kind above, as they are written.

    >>> runs("Ada's R2_unit"), runs("Ada's R2_unit", LETTERS), runs("Ada's R2_unit", WITH_POSSESSIVE)
    (['Ada', 's', 'R2', 'unit'], ['Ada', 's', 'R', 'unit'], ["Ada's", 'R2', 'unit'])
    """
    return of.findall(text)


def compact(text: str) -> str:
    """The letters and digits alone, without case: one key for "Ice cream" and "ice-cream"."""
    return "".join(runs(text.casefold()))


def tokenise(text: str, *, symbols: bool = False) -> list[str]:
    """The folded words of a text. With `symbols`, numbers and signs are tokens of their own.

    >>> tokenise("Zoë's CD4+ cells"), tokenise("CD4+ cells", symbols=True)
    (['zoe', 'cd4', 'cells'], ['cd', '4', '+', 'cells'])
    """
    if symbols:
        return _WORD_NUMBER_OR_SIGN.findall(fold(text))
    return _WORD.findall(re.sub(r"['’]s\b", "", fold(text)))
