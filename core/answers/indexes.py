"""The indexes that questions are answered from, for one revision of a store."""

from functools import cached_property

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term
from .classification import Classifier
from .entailments import Entailments, Reasoning
from .lexicon import Lexicon
from .property_words import Relations
from .verbalisation import Verbaliser


class AnswerIndexes:
    """Each part is built when it is first used."""

    def __init__(self, graph: Graph, prefixes: Prefixes, reasoning: Reasoning) -> None:
        self._reasoning = reasoning
        self.graph, self.wording = graph, Verbaliser(graph, prefixes)

    @cached_property
    def ontology(self) -> Classifier:
        return Classifier(self.graph)

    @cached_property
    def entailments(self) -> Entailments:
        return Entailments(self.ontology, self.wording, self._reasoning)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.graph, self.wording.prefixes, self.ontology)

    @cached_property
    def relations(self) -> Relations:
        return Relations(self.ontology, self.lexicon)

    def as_subject(self, term: Term, every: str = "every") -> str:
        """A term as the subject of a sentence: "every Pizza" for a class, and else its name."""
        return f"{every} {self.wording.name(term)}" if term in self.ontology.classes else self.wording.name(term)
