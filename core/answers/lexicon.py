"""Find the terms and values that some words of a question name. A name must fit whole."""

import re
from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from ..graph.typed_terms import named_term
from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, datatype, is_iri, is_literal, literal, local_name, text
from ..rdf.traversal import grouped
from ..rdf.vocabulary import OWL, RDF, XSD, is_built_in
from ..text.fuzzy import within_edits
from ..text.stemming import singulars
from ..text.stop_words import word_set
from ..text.typos import inflects, is_english, may_be_typo
from .classification import Classifier
from .question_words import FUNCTION_WORDS, QuestionToken, Words, key, singular_phrases, words_of, written
from .verbalisation import personal_name

_LONGEST_NAME = 200
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_CODES = word_set("id identifier notation code")
_TITLES = word_set("mr mrs ms miss dr prof")
_Index = dict[str, dict[Term, None]]


class Named(NamedTuple):
    terms: tuple[Term, ...] = ()
    guessed: bool = False  # by a part of the name, which the answer has to admit


class Lexicon:
    def __init__(self, graph: Graph, prefixes: Prefixes, ontology: Classifier) -> None:
        self._graph, self._prefixes, self._ontology = graph, prefixes, ontology
        self._exact: _Index = {}
        self._other: _Index = {}  # codes, loose synonyms, and the singular of a name in the plural
        self._short: _Index = {}
        self._parts: _Index = {}
        self._words: set[str] = set()
        self._names: dict[Term, list[Words]] = {}
        self._index()

    def _index(self) -> None:
        graph, ontology = self._graph, self._ontology
        terms = {term: None for triple in graph for term in triple if is_iri(term)}
        for term in [term for term in terms if not is_built_in(term) and term not in ontology.text_nodes]:
            self._add(term, unquote(local_name(term)), self._exact)
            if name := personal_name(graph, term):
                self._add(term, name, self._exact)
            # A broader or a narrower synonym names something else.
            for name in ontology.annotations(term, ("label", "exact synonym", "related synonym")):
                self._add(term, name.text, self._other if name.use == "related synonym" else self._exact)
            for _, p, code in graph.triples(term):
                if is_literal(code) and local_name(p) in _CODES:
                    self._add(term, text(code), self._other)
        for s, o in (pair for p in graph.all_predicates() if local_name(p) == "title" for pair in graph.pairs(p)):
            # Of a thing with another name, a title is more likely "Dr".
            if is_iri(s) and is_literal(o) and not ontology.label(s) and not personal_name(graph, s):
                self._add(s, text(o), self._exact)
        for term, names in self._names.items():
            self._add_shortened(term, names)

    def _add(self, term: Term, name: str, index: _Index) -> None:
        if len(name) > _LONGEST_NAME or not (words := words_of(name)):
            return
        index.setdefault(key(words), {})[term] = None
        self._words.update(words, [key(words)])
        if index is self._exact and words not in self._names.setdefault(term, []):
            self._names[term].append(words)
            for one in singular_phrases(words[-1:]):
                self._other.setdefault(key((*words[:-1], *one)), {})[term] = None
        if bracketed := re.fullmatch(r"(.+?)\s*\(([^()]+)\)", name):
            self._add(term, bracketed[1], index if term in self._ontology.properties else self._other)
            if bracketed[2].isupper():
                self._add(term, bracketed[2], self._other)

    def _add_shortened(self, term: Term, names: list[Words]) -> None:
        """Index short names: "ham" for HamTopping, which is a topping, and "Ada" or "Lovelace" for Ada Lovelace."""
        ontology = self._ontology
        if term in ontology.properties or not (long := [name for name in names if len(name) > 1]):
            return
        is_class = term in ontology.classes
        kinds = ontology.told(term) if is_class else self._graph.objects(term, RDF.type)
        heads = {name[-1] for kind in kinds if kind != term for name in self._names.get(kind, ())}
        for name in long:
            if name[-1] in heads:
                self._short.setdefault(key(name[:-1]), {})[term] = None
            if not is_class and len(name) <= 3 and not ontology.is_concept(term):
                for part in (name[0], name[-1]):
                    if part.isalpha() and len(part) > 1:
                        self._parts.setdefault(part, {})[term] = None

    def names(self, term: Term) -> list[Words]:
        return self._names.get(term, [])

    def is_kind(self, words: Words) -> bool:
        return any(term in self._ontology.classes for term in self.whole(words)) or words in self._heads

    @cached_property
    def _heads(self) -> dict[Words, list[Term]]:
        return grouped((name[-1:], cls) for cls in self._ontology.classes for name in self.names(cls))

    def _headed(self, words: Words) -> tuple[Term, ...]:
        """The class that a head noun names: "topping" is PizzaTopping, if all other toppings are below that."""
        classes = {cls for form in (words, *singular_phrases(words)) for cls in self._heads.get(form, ())}
        tops = classes.intersection(*map(self._ontology.told, classes)) if len(classes) > 2 else ()
        return self._distinct(tops)

    def is_spelt(self, words: Words) -> bool:
        """Whether something has this very name, and not only its singular."""
        return key(words) in self._exact

    def is_particular(self, words: Words) -> bool:
        """Whether the words, like "the department", mean one instance of a class and do not say which."""
        named = self._exact.get(key(words[1:]), ()) if words[:1] == ("the",) else ()
        return any(term in self._ontology.classes and self._ontology.graph.subjects(RDF.type, term) for term in named)

    def shortened(self, words: Words) -> tuple[Term, ...]:
        return self._distinct(self._look_up(self._short, words))

    def find(self, span: tuple[QuestionToken, ...]) -> Named:
        """The things that the words name best."""
        words = tuple(token.word for token in span)
        if len(span) == 1 and ":" in words[0]:
            if term := named_term(span[0].written, self._prefixes, self._graph):
                return Named((term,))
            words = words_of(span[0].written)
        if all(word in FUNCTION_WORDS for word in words) and not written(span).isupper():
            return Named()
        if found := self.whole(words) or self._qualified(words):
            return Named(self._distinct(found))
        if found := self.shortened(words) or self._headed(words):
            return Named(found, guessed=True)
        if len(words) > 1 and words[0] in _TITLES:
            return Named(self._distinct(self.whole(words[1:]) or self._parts.get(" ".join(words[1:]), ())), True)
        return Named(self._distinct(self._parts.get(" ".join(words), ())), guessed=True)

    def whole(self, words: Words) -> list[Term]:
        # "a typical cell" is no atypical cell.
        if len(words) > 1 and words[0] in ("a", "an"):
            return [term for term in self._exact.get(key(words), ()) if words in self._names[term]]
        found = self._look_up(self._exact, words) or self._look_up(self._other, words)
        # A property "events" does not hide the class Event.
        if self._ontology.properties.issuperset(found):
            found += [term for one in singular_phrases(words) for term in self._exact.get(key(one), ())]
        return found

    def _look_up(self, index: _Index, words: Words) -> list[Term]:
        return [*index.get(key(words), ())] or [t for one in singular_phrases(words) for t in index.get(key(one), ())]

    def _qualified(self, words: Words) -> list[Term]:
        """A name beside what it is: "the Marketing department", "the class Pizza". Or a name beside a code."""
        found = []
        for cut in range(1, len(words)):
            for name, kind in ((words[:cut], words[cut:]), (words[cut:], words[:cut])):
                name = name[1:] if name[0] in ("named", "called") else name
                sort = {"class": self._ontology.classes, "property": self._ontology.properties}.get(key(kind), ())
                kinds = self.whole(kind)
                for term in self.whole(name) if name and (sort or kinds or kind == ("concept",)) else ():
                    is_concept = kind == ("concept",) and self._ontology.is_concept(term)
                    renamed = term in kinds and key(kind) != key(name)
                    is_one = any(k != term and k in self._ontology.told(term) for k in kinds)
                    if term in sort or is_concept or renamed or is_one:
                        found.append(term)
        return found

    def _distinct(self, terms: Collection[Term]) -> tuple[Term, ...]:
        """One of each group that the graph says are the same thing."""
        kept: list[Term] = []
        seen: set[Term] = set()
        graph = self._graph
        # An ontology is often named after its main class, and a term may link to an outside namesake.
        found = set(terms).difference(graph.subjects(RDF.type, OWL.Ontology)) or set(terms)
        for term in sorted([term for term in found if graph.about(term)] or found):
            if term not in seen:
                kept.append(term)
                for link in (OWL.sameAs, OWL.equivalentClass, OWL.equivalentProperty):
                    seen.update(graph.objects(term, link), graph.subjects(link, term))
        return tuple(kept)

    def literals(self, span: tuple[QuestionToken, ...]) -> tuple[Term, ...]:
        """The values that are written so."""
        said = written(span)
        if _NUMBER.fullmatch(said):
            found = [*self._literals.get(words_of(said), ()), *self._literals.get(_amount(said), ())]
            return tuple(dict.fromkeys(found or [literal(said, XSD.decimal)]))
        return tuple(self._literals.get(words_of(said), ()))

    @cached_property
    def _literals(self) -> dict[Words, list[Term]]:
        found: dict[Words, list[Term]] = {}
        for value in {o: None for _, _, o in self._graph if is_literal(o) and len(o) < _LONGEST_NAME}:
            is_number = datatype(value) not in (XSD.string, RDF.langString) and _NUMBER.fullmatch(text(value))
            found.setdefault(_amount(text(value)) if is_number else words_of(text(value)), []).append(value)
        return found

    def corrections(self, word: str, also: frozenset[str]) -> Iterator[str]:
        """The known words that an unknown one may be a typo of. An English word is no typo: sulfite is not sulfate."""
        forms = (word, *singulars(word))
        known = any(form in self._words or form in also for form in forms)
        if known or len(word) < 3 or not word.isalpha() or word in self._literal_words:
            return
        for form in forms:
            pool = [*self._by_initial.get(form[0], ()), *sorted(also)]
            near = within_edits(form, pool, 2)
            typos = [(distance, meant) for meant, distance in near if _is_typo(form, meant, distance)]
            if typos and not is_english(word):
                yield from sorted({meant for distance, meant in typos if distance == min(typos)[0]})
                return

    def is_in_proper_name(self, typed: QuestionToken, meant: str, term: Term) -> bool:
        """Whether `meant` is in the name of an individual or in a value, and is no common noun such as "sulfate"."""
        ontology = self._ontology
        if term in ontology.classes or term in ontology.properties or ontology.is_concept(term):
            return False
        if is_literal(term):
            return meant in words_of(text(term))
        if not any(meant in (*name, key(name)) for name in self.names(term)):
            return False
        shown = personal_name(self._graph, term) or ontology.label(term) or local_name(term)
        return not (typed.written.islower() and meant in shown.split() and inflects(meant))

    @cached_property
    def _literal_words(self) -> set[str]:
        return {word for words in self._literals if len(words) <= 3 for word in words}

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        return grouped((word[0], word) for word in sorted(filter(str.isalpha, self._words)))


def _amount(number: str) -> Words:
    """One key for 5, 05 and 5.0."""
    return ("", str(Fraction(number)))


def _is_typo(typed: str, meant: str, distance: int) -> bool:
    if distance == 2:
        return len(typed) >= 9 and typed[:4] == meant[:4] and abs(len(typed) - len(meant)) < 2
    return (len(meant) >= 5 or sorted(typed) == sorted(meant)) and may_be_typo(typed, meant)
