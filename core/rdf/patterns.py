r"""The regular expressions of SHACL and SPARQL (XPath Functions and Operators, 5.6.1), and those of XSD's facets.

A pattern is respelt for Python token by token, with elementpath's character classes, and run by `regex`, which can be
stopped. elementpath's own translation of a whole pattern is not used: it leaves ``\w`` and ``\s`` with Python's
meaning, and gets classes such as ``[\D\S]`` wrong. What XPath lacks and authors write anyway, such as a lookahead,
keeps its usual meaning.

>>> to_python("[a-z-[aeiou]]+$", "i")
'(?i)(?:(?![aeiou])[a-z])+\\Z'
>>> from_facet("[0-9]+$")
'^([0-9]+\\$)$'
"""

import re
import sys
import warnings
from functools import cache, lru_cache

import regex

_TOKEN = re.compile(r"\\[pP]\{[^}]*\}|\\.|.", re.DOTALL)
_CLASS_ESCAPE = re.compile(r"\\(?:[pP]\{.*\}|[iIcCwWsS])")
_INLINE_FLAGS = re.compile(r"\(\?([imsx]+)\)")
_PERL_ESCAPES = (r"\w", r"\W", r"\s", r"\S")
_LINE_ANCHORS = {"^": r"(?:\A|(?<=\n)(?!\Z))", "$": r"(?:(?=\n)|(?<!\n)\Z)"}
PATTERN_SECONDS = 2.0  # for one value
_TRIAL_SECONDS = 0.1  # for a value that is only being tried


class PatternError(ValueError):
    """Says why a text is not a regular expression."""


@lru_cache(maxsize=4096)
def to_python(pattern: str, flags: str = "", *, perl_escapes: bool = False) -> str:
    r"""The same expression for `re` and `regex`, flags included.

    With `perl_escapes`, ``\w`` and ``\s`` mean what most other validators take them to.
    """
    if unknown := re.sub("[smixq]", "", flags):
        raise PatternError(f'"{unknown}" is not among the flags s, m, i, x and q')
    if "q" in flags:
        return ("(?i)" if "i" in flags else "") + re.escape(pattern)
    if inline := _INLINE_FLAGS.match(pattern):
        return to_python(pattern[inline.end() :], flags + inline[1], perl_escapes=perl_escapes)
    meanings = {".": r"[\s\S]" if "s" in flags else r"[^\n\r]"} | (_LINE_ANCHORS if "m" in flags else {"$": r"\Z"})
    kept = _PERL_ESCAPES if perl_escapes else ()
    tokens, parts, at = _TOKEN.findall(pattern), [], 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        if token == "[":
            token, at = _character_class(tokens, at, "i" in flags, kept)
        elif _CLASS_ESCAPE.fullmatch(token):
            token, _ = _character_class([token, "]"], 0, "i" in flags, kept)
        elif re.fullmatch(r"\\[1-9]", token) and not "".join(tokens[at : at + 1]).isdigit():
            token = f"(?({token[1]}){token})"  # a group that took no part counts as empty
        elif "x" in flags and token in " \t\n\r":
            continue  # Not (?x), under which Python would read "#" as a comment.
        parts.append(meanings.get(token, token))
    return ("(?i)" if "i" in flags else "") + "".join(parts)


def from_facet(pattern: str) -> str:
    """An xsd:pattern as an sh:pattern. The facet matches the whole value, and ^ and $ are ordinary characters in it."""
    tokens, parts, at = _TOKEN.findall(pattern), [], 0
    while at < len(tokens):
        end = _character_class(tokens, at + 1, False, ())[1] if tokens[at] == "[" else at + 1
        parts += ["\\", tokens[at]] if tokens[at] in ("^", "$") else tokens[at:end]
        at = end
    return f"^({''.join(parts)})$"


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str, flags: str = "", *, perl_escapes: bool = False) -> regex.Pattern[str]:
    """Raises PatternError. Search with a timeout, since a pattern can backtrack for years."""
    translated = to_python(pattern, flags, perl_escapes=perl_escapes)
    try:
        # `regex` alone would read a stray brace as fuzzy matching, where `re` is as strict as XPath.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            re.compile(translated)
        return regex.compile(translated)
    except (re.error, regex.error) as error:
        raise PatternError(str(error).partition(" at position")[0]) from error
    except (OverflowError, RecursionError) as error:
        raise PatternError("it is too large or too deeply nested") from error


def trial_match(value: str, pattern: str, flags: str = "", *, perl_escapes: bool = False) -> str | None:
    """The part of a candidate value that matches. One on which the pattern is slow is taken not to."""
    try:
        found = compile_pattern(pattern, flags, perl_escapes=perl_escapes).search(value, timeout=_TRIAL_SECONDS)
    except TimeoutError:
        return None
    return found[0] if found else None


def _character_class(tokens: list[str], at: int, any_case: bool, kept: tuple[str, ...]) -> tuple[str, int]:
    """Translate the class whose "[" is just before `at`, and say where it ends."""
    is_negated = tokens[at : at + 1] == ["^"]
    first = at = at + 1 if is_negated else at
    inside, exact_case, excluded = "", "", ""
    while tokens[at : at + 1] != ["]"] or at == first:
        if at == len(tokens):
            raise PatternError("a [ is not closed")
        token, at = tokens[at], at + 1
        if token == "-" and at > first + 1 and tokens[at : at + 1] == ["["]:
            subtracted, end = _character_class(tokens, at + 1, any_case, kept)
            if tokens[end : end + 1] == ["]"]:
                excluded, at = subtracted, end
                continue
        if _CLASS_ESCAPE.fullmatch(token):
            members = token if token in kept else _members(token)
            # The flag i leaves a category as it is: \p{Lu} still takes only capitals.
            inside, exact_case = (inside, exact_case + members) if any_case else (inside + members, exact_case)
        elif token == "-":
            beside_escape = any(map(_is_multiple, (tokens[at - 2], *tokens[at : at + 1])))
            inside += r"\-" if beside_escape or inside.endswith("-") else token
        else:
            inside += f"\\{token}" if token in "[]^&|~" else token  # Python may take these for set operators
    if exact_case:
        either = f"(?-i:[{exact_case}])" + (f"|[{inside}]" if inside else "")
        whole = rf"(?:(?!{either})[\s\S])" if is_negated else f"(?>{either})"
    else:
        whole = f"[^{inside}]" if is_negated else f"[{inside}]"
    return f"(?:(?!{excluded}){whole})" if excluded else whole, at + 1


def _is_multiple(token: str) -> bool:
    return token in (r"\d", r"\D") or bool(_CLASS_ESCAPE.fullmatch(token))


@cache
def _members(escape: str) -> str:
    """What an escape for many characters stands for, as the inside of a character class."""
    from elementpath.regex import CharacterClass, RegexError, unicode_subset  # slow to load, and seldom needed

    try:
        subset = unicode_subset(escape[3:-1]) if escape[2:] else CharacterClass(escape.lower()).positive
    except RegexError as error:
        raise PatternError(f"{escape} is no Unicode category or block") from error
    spans = [(item, item + 1) if isinstance(item, int) else item for item in subset.codepoints]
    if escape[1] in "iIcC":
        spans.append((0x10000, 0xF0000))  # XML names may use these too, and elementpath stops short of them
    if escape[1].isupper():
        edges = [0, *(edge for span in spans for edge in span), sys.maxunicode + 1]
        spans = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
    return "".join(_spell(start) + (f"-{_spell(end - 1)}" if end > start + 1 else "") for start, end in spans)


def _spell(code: int) -> str:
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
