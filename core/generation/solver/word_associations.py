"""Which terms point at each other in words: a definition that names a term, or two names that share a word."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from ...rdf.paths import Step
from ...rdf.terms import Term, is_iri, words
from ...rdf.traversal import grouped
from ...rdf.vocabulary import is_built_in
from ...text.stemming import is_verb_form, singular, stem_words
from ...text.stop_words import HAVE, PREPOSITIONS, stop_words, word_set
from ...text.tokens import runs, split_case, tokenise
from ..vocabulary_hints import VocabularyHints

Phrase = tuple[str, ...]
_LONGEST_NAME = 6  # words
_LONGEST_TEXT = 900  # characters. What follows is mostly about other things.
_MOST_ALIKE = 12  # a word or a mention that leads to more terms than this picks out none
_MOST_COMPARED = 60
_ROOT = 7  # letters that two words of one root share, as "cardiologist" and "cardiology" do
# A term that is written as one: with a prefix, or with a capital inside a sentence.
_MARKED = re.compile(r"\w(?<!owl)(?<!rdf)(?<!rdfs):[A-Z]|[a-z,] [A-Z][a-z]")
_NEGATED = re.compile(r"\b(?:not|never|unlike|except|rather than|instead of)\b[^.;,)]*", re.IGNORECASE)
_LACKING = re.compile(r"\b(?:without|(?:has|have|with) no) (?:any |an? )?(\w+)")
_MEASURING = re.compile(r"^(?:makes|made|takes|took|records) (?:measurement|observation|reading)s?$|^measures\b")
_MEASURED_BY = re.compile(r"^(?:measurement|observation|reading) (?:made|taken|recorded) by\b|\bmeasured by\b")
_INSTRUMENT = re.compile(r"sensor|meter|detector|gauge|instrument|probe|monitor|station|observer")
_DOERS = word_set("actor author creator owner editor contributor publisher sender recipient participant manager")
_DEEDS = word_set("created made written owned signed approved performed published reviewed edited managed sent")
# "On" and "off" tell two states apart, so the prepositions that can do that stay.
_UNTELLING = stop_words() - {"on", "in"}


class Association(NamedTuple):
    weight: float
    why: str


class Associations:
    def __init__(self, hints: VocabularyHints, classes: Collection[Term]) -> None:
        self.hints, self.ontology, self.taxonomy = hints, hints.ontology, hints.taxonomy
        self.classes = {cls: None for cls in sorted(classes) if is_iri(cls) and not is_built_in(cls)}
        self.mentioned = cache(self._mentioned)
        self.named_in = cache(self._named_in)
        self.partners = cache(self._partners)
        self.pairing = cache(self._pairing)
        self._words = cache(self._find_words)
        self._defining_words = cache(self._find_defining_words)
        self._lacked = cache(self._find_lacked)
        self.pairing_by_name = cache(self._pairing_by_name)
        self.usual_members = cache(self._usual_members)
        self.is_member = cache(self._is_member)
        self._own_partners = cache(self._find_own_partners)
        self.is_verb = cache(self._is_verb)
        self._index = cache(self._find_index)
        self._by_word = cache(self._find_by_word)

    @cached_property
    def _terms(self) -> list[Term]:
        members = (one for cls in self.classes for one in self.hints.individuals.get(cls, ()))
        return list(dict.fromkeys((*self.classes, *members)))

    def _find_index(self, language: str) -> dict[Phrase, list[Term]]:
        """The classes and individuals by each of their names, as a text in this language would have them."""

        def spellings(term: Term) -> set[Phrase]:
            labels = self.ontology.annotations(term, ("label", "exact synonym"))
            said = {words(term), self.hints.name(term), *(one.text for one in labels if one.language in ("", language))}
            return {_phrase(one, language) for one in said}

        index = grouped((name, term) for term in self._terms for name in spellings(term))
        return {name: terms for name, terms in index.items() if len(name) != 1 or _is_telling(name[0])}

    def _mentioned(self, term: Term) -> list[Term]:
        """The classes and individuals that a term's definitions name, in order."""
        definitions = self.ontology.annotations(term, ("definition",))
        language = definitions[0].language or "en" if definitions else "en"
        definitions += self.ontology.notes(term) if term not in self.classes else ()
        texts = (one.text[:_LONGEST_TEXT] for one in definitions if (one.language or "en") == language)
        found = (other for said in texts for other in self._terms_in(_NEGATED.sub("", said), language))
        return [other for other in dict.fromkeys(found) if other != term]

    def classes_spoken_of(self, predicate: Term) -> list[Term]:
        """The classes that a property's definition names, but for those that nearly every definition does."""
        usual = max(_MOST_ALIKE, len(self.ontology.properties) // 2)
        named = (cls for cls in self.mentioned(predicate) if cls in self.classes)
        return [cls for cls in named if min((self._property_words[w] for w in self._words(cls)), default=0) <= usual]

    def _is_verb(self, predicate: Term) -> bool:
        """Whether a property is named by a verb, as "observed by" is, and not by a noun."""
        name = self.hints.meanings.link_name(predicate).lower().split() or [""]
        is_english = self.ontology.names_in_iri(predicate) or len(name) > 1
        return name[-1] in PREPOSITIONS or (is_english and name[0] not in HAVE and is_verb_form(name[0]))

    def names_doer(self, predicate: Term) -> bool:
        """Whether a property's name says that it leads to whoever does something: "actor", "signed by"."""
        last = self.hints.name(predicate).lower().split()[-1]
        return last in _DOERS or (last == "by" and self.hints.name(predicate).lower().split()[-2:][0] in _DEEDS)

    def speaks_of(self, cls: Term, predicate: Term) -> bool:
        """Whether a class's definition has all the words of a property's name."""
        name = self._words(predicate)
        return bool(name) and self._defining_words(cls).issuperset(name)

    def speaks_of_person(self, term: Term) -> bool:
        return not self._defining_words(term).isdisjoint(("person", "people"))

    def is_introduced(self, cls: Term, predicate: Term) -> bool:
        """Whether a property's definition has a class after a preposition, as its subject is: "the price of a book"."""
        said, name = " ".join(_phrase(self.ontology.definition(predicate), "en")), " ".join(self._words(cls))
        return bool(
            re.search(rf"\b(?:of|for|from|to|by|between|with|link|relate) (?:\w+ ){{0,2}}{re.escape(name)}\b", said)
        )

    def times_spoken_of(self, predicate: Term) -> int:
        """In how many definitions of other properties the rarest word of a property's name occurs."""
        own = self._defining_words(predicate)
        return min((self._property_words[word] - (word in own) for word in self._words(predicate)), default=0)

    @cached_property
    def _property_words(self) -> Counter[str]:
        return Counter(word for predicate in self.ontology.properties for word in self._defining_words(predicate))

    def is_named_after(self, predicate: Term, cls: Term) -> bool:
        """Whether a property's name says no more than the class that it leads to: "has order line"."""
        return self._words(predicate) == self._words(cls)

    def shares_root(self, predicate: Term, cls: Term) -> bool:
        """Whether a property and a class are named by different words of one root."""
        first, second = self._words(predicate), self._words(cls)
        return first != second and [word[:_ROOT] for word in first] == [word[:_ROOT] for word in second]

    def denies(self, cls: Term, predicate: Term) -> bool:
        """Whether a class is defined by lacking what a property leads to, as an empty list is."""
        return not self._lacked(cls).isdisjoint(self._words(predicate)[-1:])

    def _find_lacked(self, cls: Term) -> set[str]:
        return {singular(word) for word in _LACKING.findall(self.ontology.definition(cls).partition(". ")[0].lower())}

    def _find_defining_words(self, cls: Term) -> set[str]:
        return set(_phrase(self.ontology.definition(cls)[: _LONGEST_TEXT // 3], "en"))

    def _named_in(self, predicate: Term) -> list[Term]:
        """The classes and individuals that a property's own name holds."""
        return list(dict.fromkeys(self._terms_in(self.hints.name(predicate).lower(), "en")))

    def _terms_in(self, said: str, language: str) -> Iterator[Term]:
        """Where an author marks terms, a plain word such as "set" or "right" is only a word."""
        (tokens, capitalised), index = _written(said, language), self._index(language)
        marks, at = bool(_MARKED.search(said)), 0
        while at < len(tokens):
            sizes = range(min(_LONGEST_NAME, len(tokens) - at), 0, -1)
            size = next((size for size in sizes if tokens[at : at + size] in index), 0)
            if size > 1 or (size and (capitalised[at] or not marks)):
                yield from index[tokens[at : at + size]][:_MOST_ALIKE]
            at += size or 1

    @cached_property
    def _mentioning(self) -> dict[Term, list[Term]]:
        return grouped((other, term) for term in self._terms for other in self.mentioned(term))

    def _is_member(self, term: Term, family: Term) -> bool:
        """Whether a term is a class strictly below another, or an individual of it."""
        if term in self.classes:
            return family in self.taxonomy.ancestors(term) and term not in self.taxonomy.ancestors(family)
        return family in self.hints.classes_of(term)

    def _partners(self, cls: Term, within: Term, family: Term) -> Mapping[Term, Association]:
        """The members of a family that go with a subclass of `within`: of the units, the one for a temperature.

        A class that has none takes those of the nearest class above it, or else those of the classes below it.
        """
        above, below = self.taxonomy.ancestors(cls), self.taxonomy.descendants(cls)
        for kind in (kind for kind in above if self.is_member(kind, within)):
            if found := self._own_partners(kind, within, family):
                return found
        narrower = below if len(below) <= _MOST_ALIKE and self.is_member(cls, within) else ()
        return {term: why for kind in narrower for term, why in self._own_partners(kind, within, family).items()}

    def _find_own_partners(self, cls: Term, within: Term, family: Term) -> dict[Term, Association]:
        name, weights, reasons = self.hints.name, defaultdict[Term, float](float), dict[Term, str]()

        def note(term: Term, weight: float, why: str) -> None:
            weights[term] += weight
            reasons.setdefault(term, why)

        for term in self.mentioned(cls):
            if self.is_member(term, family):
                note(term, 2, f'the definition of "{name(cls)}" names "{name(term)}"')
        naming = [term for term in self._mentioning.get(cls, ()) if self.is_member(term, family)]
        for term in naming if len(naming) <= _MOST_ALIKE else ():
            note(term, 1.5, f'the definition of "{name(term)}" names "{name(cls)}"')
        own = self._qualifiers(cls, within)
        for word in own:
            for term in self._by_word(family).get(word, ()):
                share = 2 / max(len(own), len(self._qualifiers(term, family)))
                note(term, share, f'"{name(cls)}" and "{name(term)}" share a word')
        best = max(weights.values(), default=0)
        return {term: Association(weight, reasons[term]) for term, weight in weights.items() if 2 * weight >= best}

    def _find_by_word(self, family: Term) -> dict[str, list[Term]]:
        terms = (*self.taxonomy.descendants(family), *self.hints.individuals.get(family, ()))
        members = (term for term in terms if self.is_member(term, family))
        index = grouped((word, term) for term in members for word in self._qualifiers(term, family))
        return {word: terms for word, terms in index.items() if len(terms) <= _MOST_ALIKE}

    def _qualifiers(self, term: Term, family: Term) -> list[str]:
        """The words of a name that its family's name lacks. In a compound, those are what comes before that name."""
        common = self._words(family)
        ends = [word for word in common if len(word) > 3]
        own = [word for word in self._words(term) if word not in common] or self._words(term)[:-1]
        return [next((singular(w[: -len(end)]) for end in ends if w[3:].endswith(end)), w)[:_ROOT] for w in own]

    def _find_words(self, term: Term) -> list[str]:
        return [word for word in _phrase(self.hints.name(term), "en") if word not in _UNTELLING and word.isalpha()]

    def _pairing_by_name(self, one: Term, other: Term) -> float:
        """The share of the kinds of either of two classes that have a word in common with a kind of the other."""
        first, second = self._by_word(one), self._by_word(other)
        shared = [word for word in first if word in second]
        shares = (
            len({term for word in shared for term in index[word]}) / len({t for terms in index.values() for t in terms})
            for index in (first, second)
        )
        return max(shares) if len(shared) > 1 else 0

    def either_way(self, term: Term) -> list[Term]:
        """The terms that a term's definition names, and those whose definitions name it."""
        return [*self.mentioned(term), *self._mentioning.get(term, ())]

    def usualness(self, individual: Term) -> int:
        """How many definitions name an individual, and how many others are linked to it. Usual ones have the most."""
        return len(self._mentioning.get(individual, ())) + self._references[individual]

    def qualifier_count(self, individual: Term) -> int:
        """How many words narrow the name of an individual that has its own definition. A general one has none."""
        if not self.ontology.definition(individual):
            return 0
        name = words(individual) if self.ontology.names_in_iri(individual) else self.hints.name(individual)
        return min(len(name.split()) - 1, 2)

    def leads_from_instrument(self, step: Step) -> bool:
        """Whether a step's name says that it leads from whatever took a measurement."""
        pattern = _MEASURED_BY if step.inverse else _MEASURING
        return bool(pattern.search(self.hints.name(step.predicate).lower()))

    def is_instrument(self, cls: Term) -> bool:
        return any(_INSTRUMENT.search(self.hints.name(kind).lower()) for kind in self.taxonomy.ancestors(cls))

    def _usual_members(self, cls: Term) -> list[Term]:
        members = [member for member in self.hints.individuals.get(cls, ()) if self.usualness(member)]
        return sorted(members, key=lambda member: -self.usualness(member))[:3]

    @cached_property
    def _references(self) -> Counter[Term]:
        about, individuals = self.hints.graph.about, (term for term in self._terms if term not in self.classes)
        return Counter(o for s in individuals for p, values in about(s).items() if not is_built_in(p) for o in values)

    def _pairing(self, within: Term, family: Term) -> float:
        """The share of the kinds of one class that go with kinds of another, as quantities do with units."""
        kinds = [cls for cls in list(self.taxonomy.descendants(within))[:_MOST_COMPARED] if self.is_member(cls, within)]
        paired = sum(bool(self._own_partners(cls, within, family)) for cls in kinds)
        return paired / len(kinds) if paired > 1 else 0


def _is_telling(word: str) -> bool:
    return len(word) > 1 and word not in stop_words() and not word.isdigit()


@lru_cache(maxsize=1 << 14)
def _phrase(name: str, language: str) -> Phrase:
    return _stems(tokenise(split_case(name)), language)


@lru_cache(maxsize=1 << 12)
def _written(said: str, language: str) -> tuple[Phrase, tuple[bool, ...]]:
    """The stems of a text, and whether each starts with a capital."""
    written = [(token, run[0].isupper()) for run in runs(split_case(said)) for token in tokenise(run)]
    return _stems([token for token, _ in written], language), tuple(is_capital for _, is_capital in written)


def _stems(tokens: Sequence[str], language: str) -> Phrase:
    """English loses only its plurals, since its stemmer makes one word of "light" and "lighting"."""
    return tuple(map(singular, tokens) if language == "en" else stem_words(tokens, language))
