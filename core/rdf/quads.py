"""From pyoxigraph's quads to exact terms."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import quote, urljoin

import pyoxigraph as ox

from ..errors import InputError
from .document import Dataset, Quad
from .terms import Term
from .vocabulary import XSD

# pyoxigraph drops ^^xsd:string. Readers append this to any datatype that may be that one, and it is
# taken off again here, where prefixes have been expanded.
SPELT_OUT = "--spelt-out"
NO_TRIPLE_TERMS = "uses the triple terms or annotations of RDF 1.2, which are not supported."

# The start of each blank node's label, or what gives the term for a blank node as the parser spells it.
Scope = str | Callable[[str], Term]

ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_ILLEGAL_IN_IRI = re.compile(r'[\x00-\x20\x7f<>"{}|^`\\\s]')
_QUOTED = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_LANGUAGE = re.compile(r"[a-z]+(?:-[a-z0-9]+)*")
_POSITION = re.compile(r"^Parser error (?:at|between) line \d+[^:]*: ")


def legal_iri(address: str) -> str:
    """Percent-encode what N-Triples forbids, and no more, so that other tools still see the same IRI.

    >>> legal_iri("http://example.org/Red Wine ")
    'http://example.org/Red%20Wine'
    """
    return _ILLEGAL_IN_IRI.sub(lambda found: quote(found[0]), address.strip())


def explained(error: SyntaxError) -> str:
    """pyoxigraph's message without the position, which the caller reports."""
    message = _POSITION.sub("", error.msg).replace(SPELT_OUT, "").rstrip(".")[:300]
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in message)


class Collector:
    """Gathers the quads of one file, numbering blank nodes as they come."""

    def __init__(self, name: str, base: str, scope: Scope) -> None:
        self._name, self._base, self._scope = name, base, scope
        self._quads: dict[Quad, None] = {}
        self._terms: dict[str, Term] = {}
        self._blanks = self._directions = 0
        self._typed_strings: set[Term] = set()

    def add(self, quads: Iterable[ox.Quad]) -> None:
        known, new = self._terms.get, self._new_term
        try:
            for quad in quads:
                s, p, o, g = str(quad.subject), str(quad.predicate), quad.object, quad.graph_name
                if isinstance(o, ox.Triple):
                    raise InputError(NO_TRIPLE_TERMS, self._name)
                o, g = str(o), None if isinstance(g, ox.DefaultGraph) else str(g)
                self._quads[known(s) or new(s), known(p) or new(p), known(o) or new(o), g and (known(g) or new(g))] = (
                    None
                )
        except MemoryError as error:  # how pyoxigraph reports a token that outgrows its buffer
            raise InputError("holds a single value larger than the limit of 16 MB.", self._name) from error

    def add_terms(self, quads: Iterable[Quad]) -> None:
        """Add quads whose terms need no change, or have been through `term`."""
        self._quads.update(dict.fromkeys(quads))

    def term(self, written: str) -> Term:
        return self._terms.get(written) or self._new_term(written)

    def dataset(self, prefixes: Mapping[str, str]) -> Dataset:
        if self._directions:
            logging.getLogger(__name__).warning("%s: RDF 1.1 has no text directions, so they were dropped.", self._name)
        namespaces = {prefix: self._address(namespace) for prefix, namespace in sorted(prefixes.items())}
        return Dataset(tuple(self._quads), namespaces, frozenset(self._typed_strings))

    def _new_term(self, written: str) -> Term:
        if written[0] == "_":
            self._blanks += 1
            term = f"_:{self._scope}{self._blanks}" if isinstance(self._scope, str) else self._scope(written)
        elif written[0] == "<":
            term = f"<{self._address(written[1:-1])}>"
        else:
            term = self._literal(written)
        self._terms[written] = term
        return term

    def _address(self, written: str) -> str:
        address = legal_iri(written.removesuffix(SPELT_OUT))
        if ABSOLUTE.match(address):
            return address
        try:
            return urljoin(self._base, address)
        except ValueError as error:
            raise InputError(f"<{address}> is not an IRI.", self._name) from error

    def _literal(self, written: str) -> Term:
        if written[-1] == '"':
            return written
        # A lenient parser lets quotes into a datatype, so the end of the value is found from the left.
        end = _QUOTED.match(written).end()  # pyright: ignore[reportOptionalMemberAccess]
        quoted, tail = written[:end], written[end:]
        if tail[0] == "@":
            # Exports from Java and .NET write locales, such as en_GB. RDF 1.2 appends a text direction.
            if "--" in tail:
                self._directions += 1
            tag = tail[1:].partition("--")[0].strip().lower().replace("_", "-")
            if tag and not _LANGUAGE.fullmatch(tag):
                raise InputError(f'"{tail[1:]}" is not a language tag, on {quoted[:60]}.', self._name)
            return f"{quoted}@{tag}" if tag else quoted
        datatype = f"<{self._address(tail[3:-1])}>"
        if datatype == XSD.string:
            self._typed_strings.add(quoted)
            return quoted
        return f"{quoted}^^{datatype}"
