"""Find the terms and properties that a question's words can stand for in each slot of a pattern."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ..rdf.paths import Step
from ..rdf.terms import Term
from ..text.stemming import singulars
from ..text.stop_words import ARTICLES, BE
from .follow_ups import POSSESSIVES, PRONOUNS
from .grammar import TABLES, WORDS
from .indexes import AnswerIndexes
from .property_words import Steps
from .question_words import QuestionToken, key, singular_phrases, words_of, written
from .value_answers import inside

_PLACING = ("in", "at", "for")


class Filling(NamedTuple):
    """The things that a mention may mean, of which the question means one."""

    mention: str
    terms: tuple[Term, ...]
    literals: tuple[Term, ...] = ()
    guessed: bool = False
    pronoun: bool = False


class Slots:
    def __init__(
        self, known: AnswerIndexes, tokens: Sequence[QuestionToken], focus: Sequence[Term], chosen: Mapping[str, Term]
    ) -> None:
        self.known, self.tokens, self._focus = known, tuple(tokens), tuple(dict.fromkeys(focus))
        self.words = tuple(token.word for token in tokens)
        self._chosen = {key(words_of(mention)): term for mention, term in chosen.items()}
        self.things, self.steps, self._named = cache(self._things), cache(self._steps), cache(self._find)

    def fills(self, slot: str, start: int, end: int) -> object:
        if slot in TABLES:
            return self.topic(slot, start, end)
        return self.things(slot, start, end) if slot in "XYKA" else self.steps(slot, start, end)

    def topic(self, slot: str, start: int, end: int) -> str:
        words = self.words[start:end]
        forms = (words, *singular_phrases(words)) if len(words) < 5 else ()
        return next((TABLES[slot][form] for form in forms if form in TABLES[slot]), "")

    def _steps(self, slot: str, start: int, end: int) -> Steps:
        words, relations = self.words[start:end], self.known.relations
        if len(words) == 1 and ":" in words[0] and slot in "NV":
            found = self.known.lexicon.find(self.tokens[start:end]).terms
            return tuple(
                Step(p) for p in found if p in self.known.graph.all_predicates() or p in self.known.ontology.properties
            )
        if slot == "W":
            forms = [words] if words[-1] in _PLACING else [(*words, last) for last in _PLACING]
            return tuple(dict.fromkeys(step for form in forms for step in relations.verb(form)))
        if slot == "S":
            # "What colour is X?" asks for X's colour, but "Which toppings are X?" not for X's toppings.
            is_kind, single = self.known.lexicon.is_kind(words), self.known.ontology.single_valued
            steps = () if singulars(words[-1]) else relations.noun(words)
            return tuple(step for step in steps if not is_kind or single(step))
        if slot == "V":
            return relations.verb(words, after_be=not BE.isdisjoint(self.words[:start]))
        return relations.noun(words) if slot == "N" else relations.time(words)

    def _things(self, slot: str, start: int, end: int) -> tuple[Filling, ...]:
        """The ways to take the words, best first."""
        span, lexicon = self.tokens[start:end], self.known.lexicon
        classes = self.known.ontology.classes
        if slot == "A":
            found = tuple(term for term in lexicon.shortened(self.words[start:end]) if term in classes)
            return (self._settled(Filling(written(span), found)),) if found else ()
        if slot == "K":
            named = self._named(start, end)
            found = tuple(term for term in named.terms if term in classes)
            return (self._settled(named._replace(terms=found)),) if found and not named.pronoun else ()
        named = self._named(start, end)
        determiners = ARTICLES | {"our"} | ({"any", "some"} if slot == "Y" else set())
        if not named.terms and span[0].word in determiners and len(span) > 1:
            if slot == "Y" and lexicon.is_particular(self.words[start:end]):
                return ()
            span, named = span[1:], self._named(start + 1, end)
        literals = lexicon.literals(span) if slot == "Y" and not named.pronoun else ()
        alone = [Filling(written(span), (), literals)] if literals and (named.guessed or not named.terms) else []
        ways = [named._replace(literals=() if alone else literals)] if named.terms else []
        # "Mushroom" is a pizza, but a pizza with mushrooms has MushroomTopping.
        if not named.guessed and not named.pronoun and (short := lexicon.shortened(tuple(t.word for t in span))):
            ways.append(Filling(written(span), short, guessed=True))
        return (*alone, *map(self._settled, ways))

    def _find(self, start: int, end: int) -> Filling:
        span = self.tokens[start:end]
        words, mention = self.words[start:end], written(span)
        pointing = words[0] in ("this", "that") and words[1:] in (("one",), ("class",), ("property",), ("concept",))
        if (pointing or (len(words) == 1 and words[0] in PRONOUNS | POSSESSIVES)) and mention != "IT":
            return Filling(mention, self._focus, pronoun=True)
        terms, guessed = self.known.lexicon.find(span)
        if guessed and len(words) == 1 and words[0] in WORDS:
            terms = ()
        return Filling(mention, terms, guessed=guessed) if terms else self._placed(start, end)

    def _placed(self, start: int, end: int) -> Filling:
        """ "Ada in Sales", where there are several of that name."""
        ontology, mention = self.known.ontology, written(self.tokens[start:end])
        for at in (at for at in range(start + 1, end - 1) if self.words[at] in ("in", "from")):
            if len(namesakes := self._named(start, at).terms) > 1:
                ways = self.things("Y", at + 1, end)
                places = [term for way in ways if not way.guessed for term in (*way.terms, *way.literals)]
                steps = [(place, step) for place in places for step in inside(self.known, place)]
                found = [
                    term for term in namesakes if any(place in ontology.values(term, step) for place, step in steps)
                ]
                return Filling(mention, tuple(found), guessed=True)
        return Filling(mention, ())

    def _settled(self, filling: Filling) -> Filling:
        pick = self._chosen.get(key(words_of(filling.mention)))
        return (
            filling._replace(terms=(pick,), guessed=False, pronoun=True) if pick in filling.terms and pick else filling
        )
