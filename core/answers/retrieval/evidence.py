"""Describe the retrieved terms for a model's prompt, within a budget of tokens."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ...budget import estimate_tokens
from ...ontology.annotation_properties import is_defining, is_naming
from ...ontology.manchester import spell
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, is_blank, is_literal, literal, local_name, text
from ...rdf.vocabulary import OWL, RDF, RDFS, SH
from ...text.tokens import compact
from .concept_graph import ConceptGraph, mentioned
from .hits import Hit, Passage, Retrieval
from .searchable_terms import SearchableTerms

_LONGEST_TEXT, _MOST_LISTED, _MOST_FACTS = 200, 8, 14
# The share of the budget that is kept for saying more about the best things, and not spent on naming further ones.
_DEPTH = 0.4
_WEAKEST = 0.2


@dataclass(frozen=True)
class EvidenceSelector:
    searchable: SearchableTerms
    concepts: ConceptGraph
    prefixes: Prefixes
    merged: Mapping[Term, Sequence[Term]]

    def passages(self, retrieval: Retrieval, values: Sequence[Term], tokens: int) -> list[Passage]:
        """The best first. Things are named while there is room, and then each gets one more sentence in turn."""
        ranked = self._reranked(retrieval)
        relevant = {term: place for place, term in enumerate(ranked)}
        waiting: dict[Term, Iterator[str]] = {}
        said: dict[Term, list[str]] = {}
        room = tokens
        for term in ranked:
            sentences = filter(None, self._sentences(term, relevant, values))
            cost = estimate_tokens(first := next(sentences)) + 1
            if cost <= room - (_DEPTH * tokens if said else 0):
                said[term], waiting[term], room = [first], sentences, room - cost
        while waiting:
            for term, sentences in list(waiting.items()):
                if (sentence := next(sentences, None)) is None:
                    del waiting[term]
                elif (cost := estimate_tokens(f" {sentence}")) <= room:
                    said[term].append(sentence)
                    room -= cost
        return [Passage(term, " ".join(sentences)) for term, sentences in said.items()]

    def _reranked(self, retrieval: Retrieval) -> list[Term]:
        """One order for both lists, without faint hits. What is linked to another hit moves up."""
        found = {hit.iri for hit in retrieval.terms}

        def worth(hit: Hit) -> float:
            linked = self.concepts.neighbours.get(hit.iri) or self.searchable.graph.about(hit.iri)
            return hit.score * (1 if found.intersection((*linked, *self.searchable.types(hit.iri))) else 0.8)

        lists = (retrieval.individuals, retrieval.terms)
        hits = [hit for hits in lists for hit in hits if hit.score >= _WEAKEST * hits[0].score]
        return list(dict.fromkeys(hit.iri for hit in sorted(hits, key=worth, reverse=True)))

    def _sentences(self, term: Term, relevant: Mapping[Term, int], values: Sequence[Term]) -> Iterator[str]:
        match self.searchable.kind(term):
            case "class":
                yield from self._of_class(term, relevant)
            case "property":
                yield from self._of_property(term, values)
            case "individual":
                yield from self._of_individual(term, relevant)

    def _of_class(self, term: Term, relevant: Mapping[Term, int]) -> Iterator[str]:
        graph, searchable = self.searchable.graph, self.searchable
        yield f"{self._named(term)} is a class. {self._list('Subclass of', searchable.parents(term))}".strip()
        yield self._list("Equivalent to", graph.objects(term, OWL.equivalentClass))
        restrictions = [o for o in graph.objects(term, RDFS.subClassOf) if is_blank(o)]
        restrictions.sort(key=lambda node: -len(relevant.keys() & mentioned(graph, node)))
        yield self._list("Restrictions (rdfs:subClassOf)", restrictions)
        near = [p for p in self.concepts.neighbours[term] if searchable.kind(p) == "property"]
        used = [p for p in near if term in self.concepts.subjects.get(p, ())]
        shapes = (term, *graph.subjects(SH.targetClass, term))
        declared = [p for p in near if term in searchable.ontology.domains(p)]
        declared += [p for s in shapes for part in graph.objects(s, SH.property) for p in graph.objects(part, SH.path)]
        yield self._list("Properties", _first([p for p in used or declared if not is_blank(p)], relevant), _MOST_FACTS)
        yield self._definition(term)
        if members := graph.subjects(RDF.type, term):
            yield f"Stated instances: {len(members):,}, such as {self._named(next(iter(members)))}."
        yield self._list("Subclasses", _first(graph.subjects(RDFS.subClassOf, term), relevant))
        yield self._list("Merged with", self.merged.get(term, ()))

    def _of_property(self, term: Term, values: Sequence[Term]) -> Iterator[str]:
        graph = self.searchable.graph
        domains, ranges = self.searchable.ontology.domains(term), self.searchable.ontology.ranges(term)
        ends = (self._list("Domain", domains, 4), self._list("Range", ranges, 4))
        yield " ".join(filter(None, (f"{self._named(term)} is a property.", *ends)))
        named = [value for value in values if graph.subjects(term, value)]
        yield self._list("Values like the question's", named, 3)
        for title, seen, declared in (
            ("Used on", self.concepts.subjects, domains),
            ("Leads to", self.concepts.objects, ranges),
        ):
            classes = [cls for cls, _ in seen.get(term, Counter()).most_common()]
            yield self._list(title, classes, 4) if classes != declared else ""
        samples = list(dict.fromkeys(o for _, o in islice(graph.pairs(term), 500) if not is_blank(o)))
        yield self._list("Sample values", [value for value in samples if value not in named][:2])
        yield self._definition(term)
        kinds = [local_name(kind).removesuffix("Property") for kind in graph.objects(term, RDF.type) if kind in OWL]
        if traits := [kind for kind in kinds if kind not in ("Object", "Datatype")]:
            yield f"Characteristics: {', '.join(traits)}."
        yield self._list("Subproperty of", self.searchable.parents(term))
        yield self._list("Inverse of", [*graph.objects(term, OWL.inverseOf), *graph.subjects(OWL.inverseOf, term)])
        yield self._list("Merged with", self.merged.get(term, ()))
        if not samples and (users := graph.subjects(OWL.onProperty, term)):
            yield f"It has no triples, and is the owl:onProperty of {len(users):,} restrictions."

    def _of_individual(self, term: Term, relevant: Mapping[Term, int]) -> Iterator[str]:
        graph = self.searchable.graph
        yield f"{self._named(term)} is an individual. {self._list('Type', self.searchable.types(term))}".strip()
        leading = [p for p in self.concepts.objects if graph.subjects(p, term)]
        yield self._list("It is the object of", _first(leading, relevant))
        about = graph.about(term)
        for p in _first(about, relevant)[:_MOST_FACTS]:
            is_said = p == RDF.type or is_defining(p) or (is_naming(p) and len(about[p]) == 1 and p not in relevant)
            yield "" if is_said else self._list(self._spelt(p), about[p], 4)
        yield self._definition(term)

    def _named(self, term: Term) -> str:
        label = self.searchable.label(term)
        is_plain = compact(label) == local_name(term).casefold() or is_blank(term)
        short = self.prefixes.shorten(term)
        return short if is_plain else f"{short} {self._spelt(literal(label))}"

    def _definition(self, term: Term) -> str:
        definition = self.searchable.ontology.definition(term)
        return definition and f"Definition: {self._spelt(literal(definition))}."

    def _list(self, title: str, terms: Collection[Term], most: int = _MOST_LISTED) -> str:
        terms = dict.fromkeys(terms)
        more = f" and {len(terms) - most:,} more" if len(terms) > most else ""
        return f"{title}: {'; '.join(map(self._spelt, islice(terms, most)))}{more}." if terms else ""

    def _spelt(self, term: Term) -> str:
        graph = self.searchable.graph
        if is_literal(term):
            whole = text(term)
            return (
                self.prefixes.shorten(term) if len(whole) <= _LONGEST_TEXT else literal(f"{whole[:_LONGEST_TEXT]}...")
            )
        if not is_blank(term):
            # An identifier such as obo:MA_0000072 says nothing without its label.
            return self._named(term) if any(map(str.isdigit, local_name(term))) else self.prefixes.shorten(term)
        if any(p in OWL for p in graph.about(term)):
            return spell(graph, term, self.prefixes)
        facts = islice(((p, o) for _, p, o in graph.triples(term) if not is_blank(o)), _MOST_LISTED)
        return f"[{'; '.join(f'{self._spelt(p)} {self._spelt(o)}' for p, o in facts)}]"


def _first(terms: Iterable[Term], relevant: Mapping[Term, int]) -> list[Term]:
    return sorted(terms, key=lambda term: relevant.get(term, len(relevant)))
