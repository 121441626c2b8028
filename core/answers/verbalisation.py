"""Put terms, class expressions and facts into English."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ..ontology import Ontology
from ..ontology.annotations import best_text
from ..ontology.inferred_hierarchy import listed, step_of
from ..ontology.manchester import COUNTS, spell
from ..ontology.reasoning.verdict import SWRL
from ..ontology.reasoning.wording import rule_in_words
from ..ontology.term_wording import group_members
from ..rdf.graph import Graph
from ..rdf.paths import Step
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple, is_blank, is_iri, is_literal, local_name, text, words
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS, is_built_in
from ..text import english
from ..text.english import capital, with_article, with_full_stop
from ..text.stemming import PAST, is_verb_form
from ..text.stop_words import BE, HAVE, PREPOSITIONS
from ..text.tokens import split_identifier

MOST_LISTED = 40
_MOST_DEPTH, _LONGEST_TEXT = 7, 600
_AMOUNTS = {"min": "at least", "max": "at most", "exactly": "exactly"}
_BARE_COUNTS = re.compile(r"(?:(?:at least|at most|exactly) \d+(?:, | and |$))+")
_VERBS = {
    RDFS.subClassOf: "is a kind of",
    RDFS.subPropertyOf: "is a subproperty of",
    RDFS.comment: "is described as",
    RDFS.seeAlso: "refers to",
    OWL.equivalentClass: "is equivalent to",
    OWL.equivalentProperty: "is equivalent to",
    OWL.sameAs: "is the same as",
    OWL.inverseOf: "is the inverse of",
    OWL.members: "has the members",
    SKOS.broader: "is narrower than",
    SKOS.narrower: "is broader than",
    SKOS.related: "is related to",
    SKOS.inScheme: "is in the scheme",
}
_OPERATORS = {OWL.intersectionOf: "and", OWL.unionOf: "or", OWL.disjointUnionOf: "or", OWL.oneOf: "or"}
_PERSONAL = (("givenName", "firstName"), ("familyName", "lastName", "surname"))


def joined(parts: Sequence[str], conjunction: str = "and") -> str:
    return english.joined(parts, conjunction, MOST_LISTED)


def _value_named(graph: Graph, term: Term, local_names: Collection[str]) -> str:
    return best_text(
        value for p, values in graph.about(term).items() if local_name(p) in local_names for value in values
    )


def personal_name(graph: Graph, term: Term) -> str | None:
    """A given name and a family name, for people who have no label."""
    parts = [_value_named(graph, term, names) for names in _PERSONAL]
    return " ".join(filter(None, parts)) if all(parts) else None


@dataclass(frozen=True)
class Verbaliser:
    graph: Graph
    prefixes: Prefixes

    def name(self, term: Term, depth: int = 0) -> str:
        if is_literal(term):
            whole = " ".join(text(term).split())
            return whole if len(whole) <= _LONGEST_TEXT else f"{whole[:_LONGEST_TEXT]}..."
        if is_built_in(term):
            return self.prefixes.shorten(term)
        if label := self._label(term):
            return " ".join(label.split())
        if is_blank(term):
            return self._expression(term, depth + 1) if depth < _MOST_DEPTH else "..."
        named = self.graph.about(term) or self.prefixes.split(term) or term in self.graph.all_predicates()
        return (local_name(term) if named else "") or text(term)

    def _label(self, term: Term) -> str | None:
        ontology, graph = self._ontology, self.graph
        label = ontology.label(term, any_language=not ontology.names_in_iri(term))
        return label or personal_name(graph, term) or _value_named(graph, term, ["title"])

    @cached_property
    def _ontology(self) -> Ontology:
        return Ontology(self.graph)

    def names(self, terms: Iterable[Term], beside: Term = "") -> str:
        """Only those that are shown are put into words. Namesakes, also of the term `beside`, get their IRIs."""
        terms = list(terms)
        shown = [self.name(term) for term in terms[:MOST_LISTED]]
        taken = [*shown, self.name(beside)] if beside else shown
        told = [
            f"{name} ({self.prefixes.shorten(term)})" if taken.count(name) > 1 and is_iri(term) else name
            for name, term in zip(shown, terms, strict=False)
        ]
        return joined([*told, *terms[MOST_LISTED:]])

    def property_words(self, predicate: Term) -> str:
        label = self._label(predicate)
        return (label if " " in label else split_identifier(label)) if label else words(predicate)

    def verb(self, predicate: Term) -> str:
        """What stands between a subject and a value: "has topping", "is part of", "knows"."""
        if predicate in _VERBS:
            return _VERBS[predicate]
        said = self.property_words(predicate)
        said = " ".join(word.lower() if word.istitle() else word for word in said.split())
        first, last = (said.split() or [""])[0], (said.split() or [""])[-1]
        if first in BE | HAVE:
            return said
        if last in PREPOSITIONS or first in PREPOSITIONS or (first in PAST and PREPOSITIONS & set(said.split())):
            return said if first.endswith("s") and is_verb_form(first) and first != "as" else f"is {said}"
        takes_text = (predicate, RDF.type, OWL.DatatypeProperty) in self.graph
        takes_text = takes_text or any(is_literal(value) for _, value in islice(self.graph.pairs(predicate), 1))
        return said if first in PAST or (is_verb_form(first) and not takes_text) else f"has {said}"

    def step(self, step: Step) -> str:
        if step.inverse:
            return f"is the value of “{self.property_words(step.predicate)}” for"
        return self.verb(step.predicate)

    def condition(self, node: Term, depth: int = 0) -> str:
        """What a class says of its members: "has topping some Ham", "is a Pizza"."""
        graph = self.graph
        if is_blank(node) and depth < _MOST_DEPTH:
            if step := step_of(graph, graph.value(node, OWL.onProperty)):
                verb, amounts = self.step(step), self._amounts(node, depth)
                if _BARE_COUNTS.fullmatch(amounts):
                    one = amounts.endswith(" 1")
                    if verb.startswith("has "):
                        return f"has {amounts} {verb.removeprefix('has ')}{'' if one else ' values'}"
                    amounts += " thing" if one else " things"
                return f"{verb} {amounts}"
            if parts := listed(graph, node, OWL.intersectionOf):
                return joined([self.condition(part, depth + 1) for part in parts])
            if other := graph.value(node, OWL.complementOf):
                said = self.condition(other, depth + 1)
                if said.startswith("has ") and OWL.someValuesFrom in graph.about(other):
                    return f"does not have {said.removeprefix('has ').replace(' some ', ' ', 1)}"
                return f"is not {self._one(other, depth + 1)}"
        return f"is {self._one(node, depth)}"

    def _one(self, node: Term, depth: int) -> str:
        return self.name(node, depth) if is_blank(node) else with_article(self.name(node))

    def _amounts(self, node: Term, depth: int) -> str:
        graph = self.graph

        def fillers(*keys: Term) -> list[str]:
            return [self.name(value, depth) for key in keys for value in graph.objects(node, key)]

        of = "".join(f" {kind}" for kind in fillers(OWL.onClass, OWL.onDataRange))
        parts = [f"some {kind}" for kind in fillers(OWL.someValuesFrom)] + fillers(OWL.hasValue)
        parts += [f"{_AMOUNTS[word]} {count}{of}" for key, word in COUNTS.items() for count in fillers(key)]
        parts += [f"only {kind}" for kind in fillers(OWL.allValuesFrom)]
        return joined([*parts, "itself"] if OWL.hasSelf in graph.about(node) else parts)

    def _expression(self, node: Term, depth: int) -> str:
        graph, about = self.graph, self.graph.about(node)
        if OWL.onProperty in about or OWL.intersectionOf in about or OWL.complementOf in about:
            said = f"something that {self.condition(node, depth)}"
            return f"({said})" if depth > 1 else said
        for operator, conjunction in _OPERATORS.items():
            if operator in about:
                return joined([self.name(part, depth) for part in listed(graph, node, operator)], conjunction)
        if RDF.first in about:
            return joined([self.name(part, depth) for part in graph.items(node)])
        if inverse := graph.value(node, OWL.inverseOf):
            return f"the inverse of {self.name(inverse, depth)}"
        if OWL.onDatatype in about or OWL.datatypeComplementOf in about:
            return spell(graph, node, self.prefixes)
        kind = next((cls for cls in graph.objects(node, RDF.type) if is_iri(cls)), None)
        texts = [f"{self.property_words(p)} {self.name(o)}" for _, p, o in graph.triples(node) if is_literal(o)]
        return f"an unnamed {self.name(kind) if kind else 'thing'}" + (f" ({', '.join(texts[:6])})" if texts else "")

    def say(self, triple: Triple) -> str:
        s, p, o = triple
        subject = capital(self.name(s)) if is_blank(s) else self.name(s)
        if p == RDF.type and (members := group_members(self.graph, s)):
            said = f"{self.name(members)} are {'all different' if o == OWL.AllDifferent else 'disjoint'}"
        elif p == RDF.type and o == SWRL.Imp:
            said = f"There is the {rule_in_words(self.graph, s, self.prefixes)}"
        elif p == RDF.type and o == OWL.NegativePropertyAssertion:
            keys = (OWL.sourceIndividual, OWL.assertionProperty, OWL.targetIndividual, OWL.targetValue)
            denied = [term for key in keys for term in self.graph.objects(s, key)]
            said = f"It is false that {self.say((denied[0], denied[1], denied[2]))}" if len(denied) == 3 else subject
        elif p == OWL.propertyChainAxiom:
            steps = " followed by ".join(f"“{self.name(step)}”" for step in self.graph.items(o))
            said = f"{steps} implies “{self.name(s)}”"
        elif p == RDF.type:
            said = f"{subject} is {with_article(words(o))}" if is_built_in(o) else f"{subject} {self.condition(o)}"
        elif p == RDFS.subClassOf and is_blank(o):
            said = f"Every {self.name(s)} {self.condition(o)}" if is_iri(s) else f"{subject} {self.condition(o)}"
        elif p in _OPERATORS:
            members = joined([self.name(part) for part in self.graph.items(o)], _OPERATORS[p])
            both = joined([self.condition(part, 1) for part in self.graph.items(o)])
            said = f"{subject} is whatever {both}" if p == OWL.intersectionOf else f"{subject} is {members}"
            said = f"Every {subject} is exactly one of {members}" if p == OWL.disjointUnionOf else said
        elif p == OWL.members and (s, RDF.type, OWL.AllDisjointClasses) in self.graph:
            said = f"{self.name(o)} are disjoint"
        else:
            said = f"{subject} {self.verb(p)} {self.name(o)}"
        return with_full_stop(said)
