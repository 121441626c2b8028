"""RDF terms as their N-Triples text.

Text keeps a literal exactly as it was written, hashes fast and survives a checkpoint, which
rdflib's and pyoxigraph's objects do not all do. The escaping is that of ``str()`` on a
pyoxigraph term, so a term has one spelling.

>>> literal("01", "<http://www.w3.org/2001/XMLSchema#int>")
'"01"^^<http://www.w3.org/2001/XMLSchema#int>'
>>> words(iri("http://example.org/ns#hasISBNCode"))
'has ISBN code'
"""

import re
from functools import lru_cache
from urllib.parse import unquote

from ..text.tokens import split_identifier
from .vocabulary import RDF, XSD

Term = str
Triple = tuple[Term, Term, Term]

_SHORT = {"\b": "b", "\t": "t", "\n": "n", "\f": "f", "\r": "r", '"': '"', "\\": "\\"}
_ESCAPES = {code: f"\\u{code:04X}" for code in (*range(0x20), 0x7F, 0xFFFE, 0xFFFF)} | {
    ord(char): "\\" + short for char, short in _SHORT.items()
}
_UNESCAPES = {escape: chr(code) for code, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\(?:u[0-9A-F]{4}|.)")
_ADDRESS = re.compile(r"""[A-Za-z][A-Za-z0-9+.-]*:[^\s<>"{}|^`\\]+""")


def iri(value: str) -> Term:
    return f"<{value}>"


def literal(lexical: str, datatype: Term | None = None, language: str | None = None) -> Term:
    quoted = f'"{lexical.translate(_ESCAPES)}"'
    if language:
        return f"{quoted}@{language.lower()}"
    return quoted if datatype in (None, XSD.string) else f"{quoted}^^{datatype}"


def is_iri(term: Term) -> bool:
    return term[0] == "<"


def is_address(value: str) -> bool:
    """Whether a text is an absolute IRI that can be written as it is."""
    return bool(_ADDRESS.fullmatch(value))


def is_blank(term: Term) -> bool:
    return term[0] == "_"


def is_literal(term: Term) -> bool:
    return term[0] == '"'


def text(term: Term) -> str:
    """The lexical form of a literal, the address of an IRI or the label of a blank node."""
    if term[0] == "<":
        return term[1:-1]
    if term[0] == "_":
        return term[2:]
    lexical = term[1 : term.rindex('"')]
    return _ESCAPE.sub(lambda found: _UNESCAPES[found[0]], lexical) if "\\" in lexical else lexical


def datatype(term: Term) -> Term:
    """The datatype of a literal."""
    tail = term[term.rindex('"') + 1 :]
    if not tail:
        return XSD.string
    return RDF.langString if tail[0] == "@" else tail[2:]


def language(term: Term) -> str | None:
    tail = term[term.rindex('"') + 1 :] if is_literal(term) else ""
    return tail[1:] if tail.startswith("@") else None


def local_name(term: Term) -> str:
    """What follows the namespace of an IRI."""
    return re.split(r"[#/:]", text(term).rstrip("#/"))[-1]


@lru_cache(maxsize=1 << 16)
def words(term: Term) -> str:
    """The local name of an IRI as words."""
    return split_identifier(unquote(local_name(term)))
