"""What the ontology and everyday words say of a triple, though the shapes do not.

Published shapes are the contract, and seldom repeat that a property is functional or has an inverse. Data that
ignored this would still be consistent, but only because two of its nodes would then be the same individual.
"""

from functools import cache

from ...rdf.paths import Step
from ...rdf.terms import Term, Triple, is_iri, is_literal, text, words
from ...rdf.vocabulary import OWL, RDF
from ..values.link_roles import gender_named, gender_of
from ..vocabulary_hints import VocabularyHints
from .working_graph import WorkingGraph


class OntologyFacts:
    def __init__(self, working: WorkingGraph, hints: VocabularyHints) -> None:
        self.working, self.hints = working, hints
        kinds = ((OWL.FunctionalProperty, False), (OWL.InverseFunctionalProperty, True))
        declared = (Step(p, inverse) for kind, inverse in kinds for p in hints.graph.subjects(RDF.type, kind))
        self._functional = set() if working.contract.from_owl else set(declared)
        self._implying = cache(hints.properties.implying)
        self._single = cache(self._single_steps)
        self._gender_by = cache(lambda predicate: gender_of(hints.meanings.link_name(predicate)))
        self.is_sex = cache(lambda predicate: hints.name(predicate).lower().rpartition(" ")[2] in ("sex", "gender"))

    def entailed(self, node: Term, step: Step) -> list[Term]:
        """The nodes that a step leads to by the ontology, because of a link from their end, though not as written."""
        if self.working.contract.from_owl:
            return []
        backwards = (other for other in self._implying(step) if other.inverse != step.inverse)
        written = self.working.values(node, step)
        return [value for other in backwards for value in self.working.values(node, other) if value not in written]

    def against(self, triple: Triple) -> str | None:
        """Why a triple would not fit with the others, to follow the name of its property."""
        s, p, o = triple
        for step, is_forward in () if is_literal(o) else self._single(p):
            node, value = (s, o) if is_forward else (o, s)
            if any(other != value for each in self._implying(step) for other in self.working.values(node, each)):
                return "would give a second value to a functional property"
        if gendered := self._gender_by(p):
            said = self._genders_stated(s if gendered[1] else o)
            return "does not suit the node's sex" if said - {gendered[0]} else None
        if self.is_sex(p) and (gender := _gender(o)) and self.genders_implied(s) - {gender}:
            return "does not suit the node's part in a family"
        return None

    def genders_implied(self, node: Term) -> set[str]:
        """A mother is female."""
        steps = (step for step, values in self.working.links.get(node, {}).items() if values)
        found = ((step, self._gender_by(step.predicate)) for step in steps)
        return {gendered[0] for step, gendered in found if gendered and gendered[1] != step.inverse}

    def _genders_stated(self, node: Term) -> set[str]:
        """A value that is still to be made up will suit the links."""
        about = self.working.about(node)
        settled = (o for p in about if self.is_sex(p) for o, spec in about[p].items() if spec is None)
        return set(filter(None, map(_gender, settled)))

    def _single_steps(self, predicate: Term) -> list[tuple[Step, bool]]:
        """The functional steps that a triple makes hold, each with whether it starts at the subject."""
        held = self.hints.properties.implied(Step(predicate)) if self._functional else ()
        ends = (end for step in held for end in ((step, True), (step.reversed(), False)))
        return [end for end in ends if end[0] in self._functional]


def _gender(value: Term) -> str:
    return gender_named(words(value) if is_iri(value) else text(value))
