"""Facts, the checks on their terms, and the results of a write."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from hashlib import sha256
from itertools import chain, repeat
from operator import itemgetter
from typing import Literal, NamedTuple, get_args
from urllib.parse import quote

from ..errors import InputError
from ..rdf.document import Quad
from ..rdf.literals import well_formed
from ..rdf.prefixes import Prefixes
from ..rdf.term_syntax import canonical
from ..rdf.terms import Term, Triple, datatype
from ..rdf.vocabulary import RDF, XSD

By = Literal["person", "file", "rule", "model"]

MAX_PROBLEMS = 50
_SHOWN = 120

_AN_IRI = "an absolute IRI such as <https://example.org/a>"
# The first characters that each place allows, and how to ask for them.
_PLACES = {
    "subject": ("<_", f"{_AN_IRI}, or a blank node"),
    "predicate": ("<", _AN_IRI),
    "object": ('<_"', f'{_AN_IRI}, a blank node, or a literal such as "text", "text"@en or "1"^^{XSD.integer}'),
    "graph": ("<_", f"{_AN_IRI}, or a blank node"),
    "source": ("<", _AN_IRI),
}


class Fact(NamedTuple):
    """A quad, and one source that asserts it. Terms are N-Triples text, such as ``<https://example.org/a>``.

    Attributes:
        subject: An IRI or a blank node.
        predicate: An IRI.
        object: An IRI, a blank node or a literal.
        graph: The named graph, or None for the default one.
        source: The IRI of where the fact comes from. A store refuses a fact without one.
        by: Who asserts it: person, file, rule or model.
    """

    subject: Term
    predicate: Term
    object: Term
    graph: Term | None = None
    source: Term | None = None
    by: By = "person"

    @property
    def triple(self) -> Triple:
        return self.subject, self.predicate, self.object

    @property
    def quad(self) -> Quad:
        return self.subject, self.predicate, self.object, self.graph


# From a tuple of all six fields. It takes half the time of Fact(), whose constructor is written in Python.
make_fact: Callable[[tuple], Fact] = partial(tuple.__new__, Fact)


class Source(NamedTuple):
    """Who asserted a triple, on what authority, and in which graph."""

    source: Term
    by: By
    graph: Term | None = None


class Committed(NamedTuple):
    committed: int  # facts that were new, or came from a new source
    inferred: int


class Refused(Exception):
    """Raised by a write that was invalid. The store is as it was before.

    Attributes:
        problems: A sentence for each cause. After 50, one more says how many are left out.
        conflicting: The stored facts that the write conflicts with. If they are wrong, retract or replace them.
    """

    def __init__(self, problems: Iterable[str], conflicting: Iterable[Fact] = ()) -> None:
        self.problems = list(dict.fromkeys(problems))
        self.conflicting = list(dict.fromkeys(conflicting))[:MAX_PROBLEMS]
        if (more := len(self.problems) - MAX_PROBLEMS) > 1:
            self.problems[MAX_PROBLEMS:] = [f"There are {more:,} more problems."]
        super().__init__(self.problems)

    def __str__(self) -> str:
        stored = dict.fromkeys(" ".join(fact.triple) for fact in self.conflicting)
        return "\n".join([*self.problems, *(f"If it is wrong, retract or replace {triple}." for triple in stored)])


def inferred_fact(triple: Triple, rule: str) -> Fact:
    """A triple that nobody asserted, with the rule that inferred it as its source."""
    return Fact(*triple, None, f"<urn:owlsmith:rule:{quote(rule, safe='@')}>", "rule")


def spelt(terms: Iterable[Term], prefixes: Prefixes) -> str:
    """Terms for a message, with long literals cut."""
    return " ".join(
        f"{short[:_SHOWN]}..." if len(short := prefixes.shorten(term)) > _SHOWN and term[0] == '"' else short
        for term in terms
    )


class _CheckedTerms(dict[object, Term]):
    """The terms that one place of a fact allows, each checked once. One that is not allowed raises KeyError."""

    def __init__(self, starts: str, shared: dict[object, Term]) -> None:
        self._starts, self._shared = starts, shared

    def __missing__(self, given: object) -> Term:
        term = self._shared.get(given) or canonical(given)
        if term is None or term[0] not in self._starts:
            raise KeyError(given)
        self[given] = self._shared[given] = term
        return term


class FactChecker:
    """Checks the terms of one write, and makes equal terms one object."""

    def __init__(self, prefixes: Prefixes) -> None:
        self._prefixes, shared = prefixes, {}
        self._places = {place: _CheckedTerms(starts, shared) for place, (starts, _) in _PLACES.items()}

    @property
    def typed_strings(self) -> list[Term]:
        """The strings that were given with ^^xsd:string."""
        return [term for given, term in self._places["object"].items() if term[-1] == '"' and str(given)[-1] == ">"]

    def facts(self, given: Iterable[Fact]) -> list[Fact]:
        subjects, predicates, objects, graphs, sources = self._places.values()
        checked, problems = [], []
        for number, fact in enumerate(given, 1):
            s, p, o, graph, source, by = fact
            try:
                graph = None if graph is None else graphs[graph]
                fact = make_fact((subjects[s], predicates[p], objects[o], graph, sources[source], by))
            except (KeyError, TypeError):
                problems += self.faults(fact[:5] if source else fact[:4], f" of fact {number}")
                problems += [] if source else [f"Fact {number} has no source. Give the IRI of where it comes from."]
                continue
            checked.append(fact)
            if by not in _ASSERTERS:
                problems.append(f"Fact {number} is by {by!r}, and must be by one of: {', '.join(_ASSERTERS)}.")
            # RDF allows an ill-typed literal and published files have them. Anyone else can correct theirs.
            elif by != "file" and _is_ill_typed(o := fact.object):
                value, kind = spelt([o], self._prefixes), self._prefixes.shorten(datatype(o))
                problems.append(f"The object of fact {number} is {value}, which is not a valid {kind}.")
        if problems:
            raise Refused(problems)
        return checked

    def file_facts(self, quads: Sequence[Quad], source: Term) -> list[Fact] | None:
        """What `facts` gives for a file's quads, sooner. None if any term is faulty, and `facts` then says which."""
        *places, graphs, sources = self._places.values()
        columns = [map(terms.__getitem__, map(itemgetter(at), quads)) for at, terms in enumerate(places)]
        try:
            names = {name: None if name is None else graphs[name] for name in set(map(itemgetter(3), quads))}
            rest = map(names.__getitem__, map(itemgetter(3), quads)), repeat(sources[source]), repeat("file")
            return list(map(make_fact, zip(*columns, *rest, strict=False)))
        except (KeyError, TypeError):
            return None

    def triple(self, s: Term, p: Term, o: Term) -> Triple:
        if faults := list(self.faults((s, p, o))):
            raise InputError(" ".join(faults))
        return self._places["subject"][s], self._places["predicate"][p], self._places["object"][o]

    def source(self, source: Term) -> Term:
        if (canonical(source) or " ")[0] != "<":
            raise Refused([f"The source is {source!a:.{_SHOWN}}, and must be {_AN_IRI}."])
        return self._places["source"][source]

    def faults(self, terms: Iterable[object], where: str = "") -> Iterator[str]:
        for given, (place, (starts, expected)) in zip(terms, _PLACES.items(), strict=False):
            if (canonical(given) or " ")[0] not in starts and (place, given) != ("graph", None):
                yield f"The {place}{where} is {given!a:.{_SHOWN}}, and must be {expected}."


_ASSERTERS = get_args(By)


def _is_ill_typed(term: Term) -> bool:
    return term[0] == '"' and term[-1] == ">" and (not well_formed(term) or datatype(term) == RDF.langString)


def blank_labels(rows: Sequence[Sequence[Term | None]]) -> dict[Term, Term]:
    """A label for each blank node of some triples or quads that depends on all they say, and not on the old labels."""
    blanks = dict.fromkeys(term for term in filter(None, chain.from_iterable(rows)) if term[0] == "_")
    numbers: dict[Term | None, int] = {blank: number for number, blank in enumerate(blanks)}
    digest = sha256()
    for row in rows if blanks else ():
        digest.update(ascii([numbers.get(term, term) for term in row]).encode())
    return {blank: f"_:b{digest.hexdigest()[:16]}n{numbers[blank]}" for blank in blanks}


def is_given_label(blank: Term) -> bool:
    """Whether a label has the form of those that `blank_labels` and rules give, which nobody chooses by chance."""
    return bool(re.fullmatch(r"_:(?:b[0-9a-f]{16}n[0-9]+|r[0-9a-f]{20})", blank))
