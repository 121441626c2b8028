"""Short names for IRIs."""

import re
from collections.abc import Mapping

from ..errors import InputError
from .term_syntax import canonical
from .terms import Term, iri, is_iri, is_literal, text
from .vocabulary import STANDARD_PREFIXES

# Turtle's PN_CHARS_BASE as far as scripts go, with digits and the underscore.
_LETTER = "A-Za-z0-9_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff"
_LOCAL = re.compile(f"(?:[{_LETTER}](?:[{_LETTER}.-]*[{_LETTER}-])?)?")
_PREFIX = re.compile(r"(?:[^\W\d_](?:[\w.-]*[\w-])?)?")


class Prefixes:
    """Converts between IRIs and prefixed names.

    Args:
        declared: Namespaces by prefix. rdf, rdfs, owl, xsd and sh are added where those names are free.

    Attributes:
        namespaces: All of the namespaces, by prefix.

    >>> Prefixes({"ex": "http://example.org/"}).shorten("<http://example.org/a>")
    'ex:a'
    """

    def __init__(self, declared: Mapping[str, str] | None = None) -> None:
        self.namespaces = dict(declared or {})
        for prefix, namespace in STANDARD_PREFIXES.items():
            self.namespaces.setdefault(prefix, namespace)
        self._by_namespace: dict[str, str] = {}
        # A named prefix says more than the empty one.
        for prefix, namespace in sorted(self.namespaces.items(), key=lambda entry: not entry[0]):
            self._by_namespace.setdefault(namespace, prefix)
        self._lengths = sorted({len(namespace) for namespace in self._by_namespace}, reverse=True)

    def split(self, term: Term) -> tuple[str, str] | None:
        """The prefix and local name of an IRI, if together they are legal Turtle."""
        address = text(term)
        for length in self._lengths:
            prefix = self._by_namespace.get(address[:length])
            if prefix is not None and _LOCAL.fullmatch(address, length):
                return prefix, address[length:]
        return None

    def shorten(self, term: Term) -> str:
        """An N-Triples term with its IRI or datatype as a prefixed name, or unchanged if no prefix fits."""
        if is_literal(term) and term.endswith(">"):
            quoted, _, datatype = term.rpartition("^^")
            return f"{quoted}^^{self.shorten(datatype)}"
        parts = self.split(term) if is_iri(term) else None
        return ":".join(parts) if parts else term

    def expand(self, name: str) -> Term | None:
        """The IRI that a prefixed name stands for, in angle brackets, or None if its prefix is unknown."""
        prefix, colon, local = name.partition(":")
        return f"<{self.namespaces[prefix]}{local}>" if colon and prefix in self.namespaces else None


def check_prefixes(prefixes: Mapping[str, str], source: str | None = None) -> None:
    """Raise InputError for a prefix that could not be declared in Turtle or SPARQL."""
    for name, space in prefixes.items():
        if not _PREFIX.fullmatch(name) or not canonical(iri(space)):
            cause = f"{name!r} cannot be a prefix for {space!r}. Give a name, and an absolute IRI without brackets."
            raise InputError(cause, source)
