"""Serialise chunks of bulk data, in the syntaxes whose pieces can be joined into one file."""

import gzip
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import Literal, cast

from ...errors import InputError
from ...rdf.graph import to_lines
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, Triple
from ...rdf.vocabulary import RDF, XSD
from ...rdf.write import legal_prefixes

Format = Literal["nt", "nq", "ttl", "nt.gz", "nq.gz", "ttl.gz"]


def is_streamed(filename: str) -> bool:
    """Whether a file's syntax can be written in pieces."""
    return filename.lower().removesuffix(".gz").rpartition(".")[2] in ("nt", "nq", "ttl")


def format_for(filename: str) -> Format:
    """The format that a file's extension stands for.

    >>> format_for("Data.TTL.gz")
    'ttl.gz'
    """
    name = filename.lower()
    syntax = name.removesuffix(".gz").rpartition(".")[2]
    if not is_streamed(name):
        raise InputError(
            "--triples writes in pieces, which needs .nt, .nq or .ttl, each with or without .gz.", filename
        )
    return cast(Format, f"{syntax}.gz" if name.endswith(".gz") else syntax)


@dataclass(frozen=True)
class Writer:
    format: Format
    namespaces: Mapping[str, str]
    typed_strings: frozenset[Term]  # those that the input writes with ^^xsd:string

    def write(self, triples: Sequence[Triple], opens: bool) -> bytes:
        if (typed := self.typed_strings) and not typed.isdisjoint(map(itemgetter(2), triples)):
            triples = [(s, p, f"{o}^^{XSD.string}" if o in typed else o) for s, p, o in triples]
        text = "".join(self._turtle(triples, opens)) if self.format.startswith("ttl") else to_lines(triples)
        # A gzip file may have any number of members (RFC 1952, 2.2).
        return gzip.compress(text.encode(), 3, mtime=0) if self.format.endswith(".gz") else text.encode()

    def _turtle(self, triples: Sequence[Triple], opens: bool) -> Iterator[str]:
        prefixes: Prefixes = legal_prefixes(self.namespaces)
        shorten, last = cache(prefixes.shorten), None
        if opens:
            yield from (f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in prefixes.namespaces.items())
        for s, p, o in triples:
            yield " ;\n    " if s == last else f"{' .' if last else ''}\n{shorten(s)} "
            yield f"{'a' if p == RDF.type else shorten(p)} {o if o[-1] != '>' else shorten(o)}"
            last = s
        yield " .\n" if last else ""
