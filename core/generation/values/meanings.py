"""What an ontology's terms mean, as far as values go: by their labels, definitions and the terms that they map to."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from ...ontology import Ontology
from ...ontology.annotations import Annotation
from ...rdf.graph import Graph
from ...rdf.terms import Term, is_iri, is_literal, words
from ...rdf.traversal import reachable
from ...rdf.vocabulary import DCT, GEO, OWL, RDF, RDFS, SH, SKOS, Namespace, is_built_in
from ...text.stemming import singular
from ...text.tokens import split_identifier
from .believability import Believability
from .datatype_choice import NUMBERS
from .definitions import defined_phrase, stated_range
from .documented_values import described_values, split_gloss
from .glossary import in_english, language_of_names, language_of_text, languages_of_name
from .kinds import OUT_OF_CONTEXT, descriptors_of, is_collective, is_recognised, kind_of, may_be_person
from .link_roles import role_of
from .observed_values import ObservedValues
from .phrases import head_last
from .quantities import counts_time
from .rules import rules_ending, rules_for
from .value_spec import ValueSpec

_FOAF = Namespace("http://xmlns.com/foaf/0.1/")
# Widely used properties whose local name suggests something else.
_MISLEADING = {_FOAF.title: "honorific prefix", _FOAF.status: "status message", DCT.valid: "valid until"}
_ORG, _QUDT = Namespace("http://www.w3.org/ns/org#"), Namespace("http://qudt.org/schema/qudt/")
_TEXTS_OF_ORG = {_ORG.identifier, _ORG.purpose, _ORG.location, _ORG.remuneration}
_LINKS = {
    *(GEO[name] for name in ("hasGeometry", "hasDefaultGeometry", "hasCentroid", "hasBoundingBox")),
    *(_QUDT[name] for name in ("unit", "hasUnit", "hasQuantityKind", "quantityValue")),
}
_EQUAL = (OWL.equivalentProperty, OWL.equivalentClass, OWL.sameAs, SKOS.exactMatch, SKOS.closeMatch)
_ABOVE = (RDFS.subPropertyOf, SKOS.broadMatch)
_ABOUT = (DCT.subject, RDFS.seeAlso, SKOS.relatedMatch)
_WORDY = re.compile(r"[^\W\d_]{3}")
_SERIAL = re.compile(r"\d{4}")
_CODE = re.compile(r"^[A-Z]{1,3}\d+[a-z]? |^[a-z]\d+[a-z]? ")
_CLASSIFYING = re.compile(r"\b(?:type|kind|category|class|classification)$")
_MEANT_FOR = re.compile(r"(?:.* )?(?:about|for|of|on) (?:an? |the )?(.+)")
_MOST_NAMES = 6
_NARROW = 12  # classes under a domain, up to which a property is made for them
_NAMES_SAMPLED, _TEXTS_SAMPLED = 200, 30


class Meanings:
    """Every answer is worked out once."""

    def __init__(self, ontology: Ontology, examples: Graph) -> None:
        """`examples` is the data that the ontology's annotations hold as Turtle."""
        self._ontology, self._graph, self._examples = ontology, ontology.graph, examples
        self._observed, self._believability = ObservedValues(ontology, examples), Believability()
        self.name = cache(self._name)
        self.is_link = cache(self._is_link)
        self.is_ordered = cache(self._is_ordered)
        self.link_name = cache(self._link_name)
        self._class_name = cache(self._read_class)
        self._class_names = cache(self._read_classes)
        self._has_context = cache(self._find_context)
        self._explained = cache(self._explain)
        self._definitions = cache(self._read_definitions)

    def explained(self, spec: ValueSpec, classes: Iterable[Term]) -> ValueSpec:
        """The spec, with all that the ontology says of its property on a node of these classes."""
        classes, spec = tuple(classes), self._explained(spec)
        if spec.examples:
            spec = replace(spec, examples=self._examples_for(spec, classes))
        if observed := self._observed.of(spec.predicate, classes):
            spec = replace(spec, examples=(*spec.examples, *observed))
        if self._is_other_role(spec):
            spec = replace(spec, meaning="kind")
        if spec.datatype in (None, RDFS.Literal) and (rules := rules_for(spec)):
            descriptors = descriptors_of(self._class_names(classes, ""))
            if (rule := next((rule for rule in rules if rule.suits(descriptors)), None)) and rule.of:
                spec = replace(spec, form=rule.form)
            if counts_time(spec):
                spec = replace(spec, form="integer")
        return spec

    def _is_other_role(self, spec: ValueSpec) -> bool:
        """Whether a text names a role or a position in an ontology that is not about work, and so is no job title."""
        is_role = spec.name in ("role", "has role", "position", "has position") and spec.datatype not in NUMBERS
        return is_role and not self._has_context(kind_of(("role",)).context)

    def _examples_for(self, spec: ValueSpec, classes: tuple[Term, ...]) -> tuple[Term, ...]:
        """The examples without their glosses, less those that are meant for another class of node."""
        if spec.is_general and any(rule.say == ("{name}",) for rule in rules_for(spec)):
            return ()  # Each is the name of something else.
        own = {self.name(cls).lower() for cls in classes}
        meant = ((value, self._classes_meant(gloss)) for value, gloss in map(split_gloss, spec.examples))
        return tuple(value for value, names in meant if not names or not own.isdisjoint(names))

    def _classes_meant(self, gloss: str) -> set[str]:
        """The names of the classes in a gloss such as "about a Person or Group"."""
        found = _MEANT_FOR.fullmatch(gloss.lower())
        return self._class_words.intersection(re.split(r",? or (?:an? )?|, ", found[1])) if found else set()

    def is_believable(self, spec: ValueSpec, classes: Iterable[Term], noun: str = "") -> bool:
        """Whether an explained spec can get a value that says something, on a node of these classes."""
        return self._believability.holds(spec, self.class_names(classes, noun))

    def has_name(self, classes: Iterable[Term], noun: str = "") -> bool:
        """Whether a node of these classes can get a label that says more than its class does."""
        return kind_of(self.class_names(classes, noun)).is_named

    def _is_ordered(self, term: Term) -> bool:
        """Whether a term stands for a number, a date or a length of time, by its name or its definition."""
        phrases = map(head_last, (*self._own_names(term), self._defined_as(term)))
        rules = (rule for phrase in phrases for rule in rules_ending(phrase) if not (rule.vague or rule.guess))
        return any(rule.form in ("integer", "decimal", "duration") or rule.phase for rule in rules)

    def _is_link(self, predicate: Term) -> bool:
        """Whether a property that the input may not declare leads to nodes: by its use there, or as is well known."""
        if predicate in _LINKS or (predicate in _ORG and predicate not in _TEXTS_OF_ORG):
            return True
        values = [value for graph in (self._graph, self._examples) for _, value in graph.pairs(predicate)]
        return bool(values) and not any(map(is_literal, values)) and not is_built_in(predicate)

    def class_names(self, classes: Iterable[Term], noun: str = "") -> tuple[str, ...]:
        """What to call a node's classes, nearest first, in words that the tables know where there are such."""
        return self._class_names(tuple(classes), noun)

    def _name(self, term: Term) -> str:
        """A class or property as words. Its local name is the steadier guide, unless that is a code."""
        name = _CODE.sub("", words(term))
        if not _WORDY.search(name) or _SERIAL.search(name):
            name = split_identifier(self._ontology.label(term)) or name
        return name or "thing"

    def _link_name(self, predicate: Term) -> str:
        """A link's name in English: that of a property above it, if only that one tells how its ends are related."""
        own = self._own_names(predicate)
        names = (*own, *self._equal_names(predicate), *self._names_above(predicate))
        return next(filter(role_of, names), own[0])

    def _read_classes(self, classes: tuple[Term, ...], noun: str) -> tuple[str, ...]:
        own = [cls for cls in classes if not is_built_in(cls)]
        first = [self._recognised((noun, in_english(noun, self._language))) or noun] if noun else []
        names = tuple(dict.fromkeys((*first, *map(self._class_name, own))))
        if (kind := kind_of(names)).name != "thing":
            return names if self._has_context(kind.context) else (*names, OUT_OF_CONTEXT)
        # "A lecturer is a person who ..." puts the class under Person.
        above = (name for cls in own[:4] for name in (*self._names_above(cls), self._defined_as(cls)))
        defining = next((name for name in above if name and kind_of((name,)).is_defining), "")
        if kind_of((defining,)).family == "person" and not may_be_person(names[0]):
            # "A person or a group" leaves it to each subclass to say which.
            defining = "organisation" if is_collective(names[0]) else ""
        return (*names, defining) if defining else names

    def _find_context(self, context: re.Pattern[str] | None) -> bool:
        """Whether the name of some class or property has one of a kind's context words."""
        return context is None or any(map(context.search, self._term_names))

    def _read_class(self, cls: Term) -> str:
        name = self.name(cls)
        if self._language == "en" and is_recognised(name):
            return name
        return self._recognised((*self._own_names(cls), *self._equal_names(cls))) or name

    @staticmethod
    def _recognised(names: Iterable[str]) -> str:
        return next(filter(is_recognised, names), "")

    def _explain(self, spec: ValueSpec) -> ValueSpec:
        predicate = spec.predicate
        if predicate in (RDF.first, RDFS.label):
            return spec
        # A label may be loosely worded, as "can be reached at" is, so it counts only where the name says little.
        own, *labels = self._own_names(predicate)
        equal = (own, *self._equal_names(predicate), in_english(spec.name, self._language))
        name = next((_MISLEADING[term] for term in (predicate, *self._equals(predicate)) if term in _MISLEADING), "")
        description = spec.description or next((one.text for one in self._definitions(predicate)), "")
        texts = (spec.description, *(one.text for one in self._definitions(predicate)))
        return replace(
            spec,
            meaning=name,
            synonyms=tuple(dict.fromkeys(other for other in equal if other != spec.name))[:_MOST_NAMES],
            broader=(*(one for one in labels if one != spec.name), *self._names_above(predicate))[:_MOST_NAMES],
            description=description,
            defined_as=self._defined_as(predicate) or self._phrase(description, ""),
            stated_range=next(filter(None, map(stated_range, texts)), None),
            lists_values=not self._lists_terms(spec.name, description),
            is_general=self._is_general(predicate),
        )

    def _own_names(self, term: Term) -> tuple[str, ...]:
        """In English as far as the glossary goes, and then as they are written."""
        labels = self._ontology.annotations(term, ("label",))
        english = [split_identifier(one.text) for one in labels if one.language == "en"][:1]
        name = self.name(term)
        if english and self._language == "en":
            return (name, *english)
        translated = [in_english(one.text, one.language or self._language) for one in labels if one.language != "en"]
        if self._language != "en":
            return (*english, in_english(name, self._language), *translated, name)
        strays = languages_of_name(name, compounds=False) if " " not in name else ()
        return (name, *translated, *(in_english(name, language) for language in strays[:1]))

    def _equals(self, term: Term) -> list[Term]:
        def either_way(one: Term) -> Iterable[Term]:
            return sorted(o for p in _EQUAL for o in (*self._graph.objects(one, p), *self._graph.subjects(p, one)))

        return reachable([term], lambda one: filter(is_iri, either_way(one)))[1:_MOST_NAMES]

    def _equal_names(self, term: Term) -> tuple[str, ...]:
        # A name that is mapped to dct:title, as schema.org's is, must not be taken for a person's title.
        equals = (other for other in self._equals(term) if other != DCT.title or "name" not in self.name(term).split())
        return tuple(_MISLEADING.get(other) or self._own_names(other)[0] for other in equals)

    def _names_above(self, term: Term) -> tuple[str, ...]:
        """The names of the properties above a term, nearest first, then of what it only refers to."""
        above = reachable([term, *self._equals(term)], lambda one: self._objects(one, _ABOVE))
        # Among the ontology's own terms, "see also" leads as often to the opposite.
        outside = [other for other in self._objects(term, _ABOUT) if other not in self._ontology.properties]
        outside = [other for other in outside if other not in self._ontology.classes]
        others = (other for other in (*above[1:], *outside) if other not in OWL)
        return tuple(dict.fromkeys(_MISLEADING.get(other) or self._own_names(other)[0] for other in others))

    def _objects(self, term: Term, links: Sequence[Term]) -> list[Term]:
        return [other for link in links for other in sorted(self._graph.objects(term, link)) if is_iri(other)]

    def _read_definitions(self, term: Term) -> list[Annotation]:
        """The term's own, English first, or else those of the concept or term that it points to."""
        if own := self._ontology.annotations(term, ("definition",)):
            return own
        others = (*self._equals(term), *self._objects(term, (DCT.subject,)))
        return [one for other in others for one in self._ontology.annotations(other, ("definition",))]

    def _defined_as(self, term: Term) -> str:
        return next((self._phrase(one.text, one.language) for one in self._definitions(term)), "")

    def _phrase(self, definition: str, language: str) -> str:
        language = language or language_of_text(definition)
        first = re.split(r"[.,;:(]", definition)[0]
        return defined_phrase(definition if language == "en" else in_english(first, language, is_name=False))

    def _lists_terms(self, name: str, description: str) -> bool:
        """Whether what follows "e.g." is the ontology's classes, and so tells what has the value, not what it is."""
        items = described_values(description, name)
        if not items or _CLASSIFYING.search(head_last(name)):
            return False
        return 2 * sum(singular(item.lower()) in self._class_words for item in items) > len(items)

    @cached_property
    def _class_words(self) -> set[str]:
        return {self.name(cls).lower() for cls in self._ontology.classes}

    def _is_general(self, predicate: Term) -> bool:
        """Whether the ontology offers a property for anything, or for a great many classes."""
        ontology = self._ontology
        if RDF.type not in self._graph.about(predicate):
            return is_built_in(predicate)
        domains = ontology.union_members(ontology.domains(predicate))
        if not domains:
            return not self._graph.subjects(OWL.onProperty, predicate)
        return OWL.Thing in domains or any(len(ontology.told_below(cls)) > _NARROW for cls in domains)

    @cached_property
    def _terms(self) -> list[Term]:
        paths = (path for _, path in self._graph.pairs(SH.path) if is_iri(path))
        return sorted(t for t in {*self._ontology.classes, *self._ontology.properties, *paths} if not is_built_in(t))

    @cached_property
    def _term_names(self) -> list[str]:
        return [self._own_names(term)[0].lower() for term in self._terms]

    @cached_property
    def _language(self) -> str:
        """The language of the local names, and of labels that have no tag."""
        sample = self._terms[:: len(self._terms) // _NAMES_SAMPLED + 1]
        texts = (one for term in sample[:: len(sample) // _TEXTS_SAMPLED + 1] for one in self._definitions(term)[:1])
        of_texts = Counter(one.language or language_of_text(one.text) for one in texts).most_common(1)
        return language_of_names([self.name(term) for term in sample], of_texts[0][0] if of_texts else "en")
