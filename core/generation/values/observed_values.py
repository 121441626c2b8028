"""The values that a property has on the ontology's own individuals, and in the Turtle or JSON of its examples."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from ...ontology import Ontology
from ...rdf.terms import Term, is_literal, literal, local_name, text
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF, XSD

# Examples are fragments, with prefixes that nothing declares, so no parser reads them.
_STATEMENT = re.compile(
    r'(?:\w*:([\w-]+)\s+|"(?:\w+:)?([\w-]+)"\s*:\s*)'
    r'(?:"([^"\\\n]{1,120})"(?:\^\^xsd:(\w+))?|(-?\d+(?:\.\d+)?)(?=\s*(?:[;,\]}]|\.(?!\d)|$)))'
)
_MOST = 24


class ObservedValues:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._by_class = cache(self._of_individuals)

    def of(self, predicate: Term, classes: Sequence[Term]) -> tuple[Term, ...]:
        """Those of the nearest class whose individuals have any. A name or a definition suits only its owner."""
        if self._ontology.use_of(predicate):
            return ()
        by_class = self._by_class(predicate)
        nearest = next((by_class[cls] for cls in classes if cls in by_class), ()) if by_class else ()
        return (*nearest, *self._in_examples.get(local_name(predicate), ())[:_MOST])

    def _of_individuals(self, predicate: Term) -> dict[Term, list[Term]]:
        ontology = self._ontology
        pairs = sorted(pair for pair in ontology.graph.pairs(predicate) if is_literal(pair[1]))
        found = grouped(
            (cls, value)
            for owner, value in pairs[:: len(pairs) // 500 + 1]
            for kind in ontology.graph.objects(owner, RDF.type)
            if kind in ontology.classes
            for cls in ontology.told(kind)
        )
        return {cls: sorted(set(values))[:: len(set(values)) // _MOST + 1] for cls, values in found.items()}

    @cached_property
    def _in_examples(self) -> dict[str, list[Term]]:
        return grouped(sorted(set(self._statements())))

    def _statements(self) -> Iterator[tuple[str, Term]]:
        ontology = self._ontology
        carrying = (p for p in ontology.graph.all_predicates() if ontology.use_of(p) in ("example", "definition"))
        for _, said in (pair for p in carrying for pair in ontology.graph.pairs(p)):
            is_code = is_literal(said) and ":" in said and re.search(r"[;{\[]| \.(?:\\n|\")", said)
            for name, key, lexical, kind, number in _STATEMENT.findall(text(said)) if is_code else ():
                if number:
                    yield name or key, literal(number, XSD.decimal if "." in number else XSD.integer)
                else:
                    yield name or key, literal(lexical, XSD[kind] if kind else None)
