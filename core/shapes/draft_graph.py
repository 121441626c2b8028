"""A draft of triples that is read and written in Turtle, as the triplestore tools need it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from ..rdf.graph import Graph
from ..rdf.parse import parse
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple, is_blank
from ..rdf.vocabulary import RDF
from .findings import describe
from .verdict import Verdict

# Turtle cannot refer to an inlined blank node, so an agent sees each under a name in this namespace.
_BLANK = "urn:blank:"


class DraftGraph(ABC):
    def __init__(self, data: Graph, namespaces: Mapping[str, str], scope: str = "m") -> None:
        self.data, self.scope = data, scope
        self.namespaces = {**namespaces, "blank": _BLANK}
        self.prefixes = Prefixes(self.namespaces)
        self._edits = 0

    @abstractmethod
    def change(self, removed: Sequence[Triple], added: Sequence[Triple]) -> tuple[int, int]:
        """Returns how many triples went and came. A refused change changes nothing."""

    @abstractmethod
    def validate(self) -> Verdict: ...

    def problems(self) -> list[str]:
        """What is wrong after an edit."""
        return [f"{self.shown(v.focus)}: {v.problem}" for v in self.validate().violations]

    def report(self) -> str:
        """The verdict in words, with the verdict itself on the last line."""
        return describe(self.validate(), self.prefixes)

    def shown(self, term: Term) -> str:
        return self.prefixes.shorten(named(term))

    def read(self, turtle: str) -> list[Triple]:
        """The triples of an edit. Its blank nodes are new."""
        self._edits += 1
        return self._parsed(turtle)

    def _parsed(self, turtle: str) -> list[Triple]:
        declarations = "".join(f"@prefix {prefix}: <{namespace}> . " for prefix, namespace in self.namespaces.items())
        body = turtle.strip().removeprefix("```turtle").removeprefix("```").removesuffix("```")
        document = parse(declarations + body, "your Turtle", scope=f"{self.scope}-{self._edits}-")
        return [(_unnamed(s), p, _unnamed(o)) for s, p, o in document.graph]

    def term(self, written: str) -> Term:
        return RDF.type if written.strip() == "a" else self._parsed(f"<urn:s> <urn:p> {_as_turtle(written)} .")[0][2]

    def matching(self, *pattern: str | None) -> list[Triple]:
        wanted = [self.term(part) if part else None for part in pattern]
        triples = self.data.triples(wanted[0]) if wanted[0] else self.data
        return [triple for triple in triples if all(want in (None, t) for want, t in zip(wanted, triple, strict=True))]

    def add(self, triples: Sequence[Triple], replace: bool = False) -> tuple[int, int]:
        pairs = dict.fromkeys((s, p) for s, p, _ in triples if replace and p != RDF.type)
        return self.change([(s, p, o) for s, p in pairs for o in self.data.objects(s, p)], triples)

    def remove(self, *pattern: str | None) -> tuple[int, int]:
        return self.change(self.matching(*pattern), [])


def named(term: Term) -> Term:
    return f"<{_BLANK}{term[2:]}>" if is_blank(term) else term


def _unnamed(term: Term) -> Term:
    return f"_:{term[len(_BLANK) + 1 : -1]}" if term.startswith(f"<{_BLANK}") else term


def _as_turtle(written: str) -> str:
    written = written.strip()
    return f"<{written}>" if "://" in written and written[0] not in '<"' else written
