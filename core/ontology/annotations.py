"""What a graph says of a term in words: its names, definitions, examples and cross-references, and if it is retired."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple, is_blank, is_iri, is_literal, language, local_name, text, words
from ..rdf.vocabulary import RDF, RDFS
from .annotation_properties import (
    NAMING,
    OBO_IN_OWL,
    RETIRING,
    SKOS_XL,
    Use,
    is_naming,
    standard_use,
    use_by_spelling,
)

_NOTES = ("note", "usageNote")
_TEXT_OF_A_NODE = (RDFS.label, SKOS_XL.literalForm, RDF.value)


class Annotation(NamedTuple):
    """One text about a term."""

    text: str  # on one line
    language: str  # the primary subtag ("en" for en-GB), or "" where the graph gives none
    use: Use
    rank: int  # of its property, among those of the same use
    literal: Term
    fact: Triple


class Annotations:
    """Each answer is read from the graph when it is asked for."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._uses: dict[Term, tuple[Use, int] | None] = {}

    def use_of(self, predicate: Term) -> Use | None:
        """What a property gives: by its IRI, or else by its own label or by a property above it."""
        return (found := self._ranked_use(predicate)) and found[0]

    def annotations(self, term: Term, uses: Collection[Use], wanted: str = "en") -> list[Annotation]:
        """The texts of these uses, the best first: by use, by language and then by property.

        The wanted language comes first and English next. A text with no tag counts as English.
        """
        wanted = wanted.partition("-")[0].lower()

        def order(one: Annotation) -> tuple[object, ...]:
            spoken = one.language or "en"
            place = NAMING.index(one.use) if one.use in NAMING else len(NAMING)
            return place, spoken != wanted, spoken != "en", one.rank, not one.language, one.text, one.language

        return sorted(self._annotations(term, uses), key=order)

    def names(self, term: Term) -> list[Annotation]:
        """Labels and then synonyms, in every language."""
        return self.annotations(term, NAMING)

    def names_given_by(self, triple: Triple) -> Iterator[tuple[Term, str]]:
        """The IRIs that one triple gives a label or a synonym, each with its text, for an index that grows."""
        s, p, o = triple
        if is_literal(o) and p == SKOS_XL.literalForm:
            links = (link for link in self.graph.all_predicates() if is_naming(link))
            yield from ((owner, text(o)) for link in links for owner in self.graph.subjects(link, s) if is_iri(owner))
        elif is_iri(s) and self.use_of(p) in NAMING[:3]:
            yield from ((s, text(literal)) for literal in self._literals(p, o))

    def label(self, term: Term, language: str = "en", *, any_language: bool = True) -> str:
        """The term's best label, or "". Without `any_language`, only one in that language or in English will do."""
        return _best(self.annotations(term, ("label",), language), language, any_language)

    def display_name(self, term: Term, language: str = "en") -> str:
        """What to call a term for a reader: its label, or else a synonym, or else its local name in words."""
        if not is_iri(term):
            return text(term) if is_literal(term) else self.label(term, language) or term
        any_language = not self.names_in_iri(term)
        names = (_best(self.annotations(term, [use], language), language, any_language) for use in NAMING[:2])
        return next(filter(None, names), "") or words(term) or text(term)

    def names_in_iri(self, term: Term) -> bool:
        """Whether the term's local name is its English name, as in an ontology whose labels are only translations."""
        return is_iri(term) and words(term).replace(" ", "").isalpha() and self._may_be_english

    def definition(self, term: Term, language: str = "en", *, any_language: bool = True) -> str:
        """The term's best definition, or ""."""
        return _best(self.annotations(term, ("definition",), language), language, any_language)

    def definitions(self, term: Term) -> list[str]:
        return list(dict.fromkeys(one.text for one in self.annotations(term, ("definition",))))

    def notes(self, term: Term) -> list[Annotation]:
        """The notes on how to use a term, which add to its definition."""
        about = self.graph.about(term)
        found = ((p, o) for p, values in about.items() if local_name(p) in _NOTES for o in values if is_literal(o))
        return [
            Annotation(
                " ".join(text(o).split()), (language(o) or "").partition("-")[0], "definition", 0, o, (term, p, o)
            )
            for p, o in sorted(found)
        ]

    def examples(self, term: Term) -> list[Term]:
        """The literals and IRIs that are given as examples."""
        return sorted(value for _, value in self._values(term, "example") if not is_blank(value))

    def cross_references(self, term: Term) -> list[str]:
        """The identifiers and addresses of what the term is said to be the same as, or close to."""
        values = self._values(term, "xref")
        held = (one for p, value in values for one in (p in OBO_IN_OWL and self._texts(value)) or [value])
        return sorted({text(one) for one in held if not is_blank(one)})

    def is_retired(self, term: Term) -> bool:
        """Whether the term is deprecated, obsolete, archaic or superseded, in any of the ways to say so."""
        return bool(self.retirement(term))

    def retirement(self, term: Term) -> tuple[Triple, ...]:
        """The facts that mark the term as retired."""
        about = self.graph.about(term)
        return tuple((term, p, o) for p, marks in RETIRING.items() if p in about for o in about[p] if marks(o))

    @cached_property
    def text_nodes(self) -> set[Term]:
        """The nodes that only hold the text of a name or a definition, as in SKOS-XL and older OBO exports."""
        holding = [p for p in self.graph.all_predicates() if self.use_of(p) and _holds_text(p)]
        return {node for p in holding for _, node in self.graph.pairs(p) if not is_literal(node)}

    @cached_property
    def _may_be_english(self) -> bool:
        defining = [p for p in self.graph.all_predicates() if self.use_of(p) == "definition"]
        tags = [tag for p in defining for _, value in self.graph.pairs(p) if (tag := language(value))]
        return 2 * sum(tag.startswith("en") for tag in tags) >= len(tags)

    def _annotations(self, term: Term, uses: Collection[Use]) -> Iterator[Annotation]:
        for predicate, values in self.graph.about(term).items():
            if (found := self._ranked_use(predicate)) is None or found[0] not in uses:
                continue
            for value in values:
                for literal in self._literals(predicate, value):
                    if written := " ".join(text(literal).split()):
                        tag = (language(literal) or "").partition("-")[0]
                        yield Annotation(written, tag, *found, literal, (term, predicate, value))

    def _values(self, term: Term, use: Use) -> Iterator[tuple[Term, Term]]:
        about = self.graph.about(term)
        return ((p, value) for p, values in about.items() if self.use_of(p) == use for value in values)

    def _literals(self, predicate: Term, value: Term) -> list[Term]:
        if is_literal(value):
            return [value]
        return self._texts(value) if is_blank(value) or _holds_text(predicate) else []

    def _texts(self, node: Term) -> list[Term]:
        about = self.graph.about(node)
        return [value for p in _TEXT_OF_A_NODE for value in about.get(p, ()) if is_literal(value)]

    def _ranked_use(self, predicate: Term) -> tuple[Use, int] | None:
        if predicate not in self._uses:
            graph = self.graph
            labels = (text(label) for label in graph.objects(predicate, RDFS.label) if text(label).lower() != "title")
            told = (*map(use_by_spelling, labels), *map(standard_use, graph.objects(predicate, RDFS.subPropertyOf)))
            # What only the graph says of a property ranks below what its name says.
            derived = next(filter(None, told), None)
            self._uses[predicate] = standard_use(predicate) or (derived and (derived[0], derived[1] + 100))
        return self._uses[predicate]


def best_text(values: Iterable[Term]) -> str:
    """The text of one of some literals, in English if there is a choice, or ""."""
    literals = [value for value in values if is_literal(value)]
    return text(min(literals, key=lambda one: ((language(one) or "en").partition("-")[0] != "en", one), default='""'))


def _best(ranked: list[Annotation], wanted: str, any_language: bool) -> str:
    understood = ("", "en", wanted.partition("-")[0].lower())
    return ranked[0].text if ranked and (any_language or ranked[0].language in understood) else ""


def _holds_text(predicate: Term) -> bool:
    return predicate in SKOS_XL or predicate in OBO_IN_OWL or local_name(predicate).endswith(("ynonym", "efinition"))
