"""Find the properties that a noun or a verb stands for, and in which direction.

A noun leads from the owner: "the manager of X" starts at X. A verb leads from its subject: "X manages".
"""

from collections.abc import Iterable

from ..rdf.paths import Step
from ..rdf.terms import Term
from ..text.stemming import PAST, doer_stem, is_verb_form, verb_stem
from ..text.stop_words import ARTICLES, BE, HAVE, PREPOSITIONS, word_set
from .classification import Classifier
from .lexicon import Lexicon
from .question_words import Words, key, singular_phrases

Steps = tuple[Step, ...]
_Index = dict[str, dict[Step, None]]


def _phrases(listed: str) -> list[Words]:
    return [tuple(phrase.split()) for phrase in listed.split(",")]


_SAME_NOUNS = [
    _phrases("phone, telephone, phone number, telephone number"),
    _phrases("email, email address, mbox"),
    _phrases("birth date, date of birth"),
    _phrases("family name, last name, surname"),
    _phrases("given name, first name"),
    _phrases("website, homepage"),
    _phrases("postal code, postcode, zip code"),
    _phrases("colour, color"),
    _phrases("flavour, flavor"),
]
_EMPLOYMENT = _phrases("works for, works at, works in, employed by, employed at")
_LOCATION = _phrases("located in, located at, situated in")
_MEMBERSHIP = _phrases("member of, belongs to")
_INSIDE = [*_EMPLOYMENT, *_LOCATION, *_MEMBERSHIP, *_phrases("part of, contained in, based in, lives in, in")]
_PLACES = word_set("location place city town locality region country")
_TIMES = word_set("date time year")
_EVENTS = {"birth": "born", "death": "died", "publication": "published", "creation": "created"}


def _verb_key(words: Words) -> str:
    return " ".join((verb_stem(words[0]), *words[1:]))


def _turned(steps: Iterable[Step]) -> Steps:
    return tuple(step.reversed() for step in steps)


class Relations:
    def __init__(self, ontology: Classifier, lexicon: Lexicon) -> None:
        self._ontology, self._lexicon = ontology, lexicon
        self._whole: _Index = {}
        self._nouns: _Index = {}
        self._verbs: _Index = {}
        self._doers: _Index = {}  # by the verb: "manages" leads to the manager
        self._times: _Index = {}
        self._owning: dict[Step, None] = {}
        self._places: dict[Step, None] = {}
        for p in sorted(ontology.properties):
            for name in lexicon.names(p):
                self._add(Step(p), name)

    def _add(self, step: Step, name: Words) -> None:
        self._whole.setdefault(key(name), {})[step] = None
        words: Words = tuple(word for word in name[name[0] in BE :] if word not in ARTICLES) or name
        first, last = words[0], words[-1]
        if len(words) == 2 and len(event := [word for word in words if word not in _TIMES]) == 1:
            self._times.setdefault(verb_stem(_EVENTS.get(event[0], event[0])), {})[step] = None
        if first in HAVE and len(words) > 1:
            self._add_noun(step, words[1:])
        elif " ".join(words).startswith("number of "):
            self._add_noun(step, words[2:])
        elif last == "of" and len(words) > 1:
            self._add_verb(step, words)
            self._add_noun(step.reversed(), words[:-1])
        elif key(words) in ("related", "linked", "connected"):
            self._add_verb(step, (*words, "to"))
        elif last in PREPOSITIONS or first in PREPOSITIONS or is_verb_form(first):
            self._add_verb(step, words)
        elif name[0] not in BE:
            self._add_noun(step, words)

    def _add_noun(self, step: Step, words: Words) -> None:
        for form in (words, *singular_phrases(words)):
            self._nouns.setdefault(key(form), {})[step] = None
        self._owning[step] = None
        if len(words) == 1 and (stem := doer_stem(words[0])):
            self._doers.setdefault(stem, {})[step] = None
        if words[-1] in _PLACES and words[:-1] in ((), ("address",)):
            self._places[step] = None

    def _add_verb(self, step: Step, words: Words) -> None:
        """takesCourse is also "takes", as the rest only names a class."""
        cuts = [cut for cut in range(1, len(words)) if self._lexicon.is_kind(words[cut:])]
        for form in (words, *(words[:cut] for cut in cuts)):
            self._verbs.setdefault(_verb_key(form), {})[step] = None
            if len(form) == 2 and form[1] == "by":
                self._verbs.setdefault(_verb_key(form[:1]), {})[step.reversed()] = None

    def noun(self, words: Words) -> Steps:
        forms = [words, *singular_phrases(words)]
        forms += [same for group in _SAME_NOUNS if any(form in group for form in forms) for same in group]
        found = [step for form in forms for index in (self._nouns, self._whole) for step in index.get(key(form), ())]
        if not {("parent",), ("child",)}.isdisjoint(forms):
            upward = [step for word in ("parent", "mother", "father") for step in self._nouns.get(word, ())]
            upward += _turned(step for word in ("child", "son", "daughter") for step in self._nouns.get(word, ()))
            found += upward if ("parent",) in forms else _turned(upward)
        doers = [stem for form in forms if len(form) == 1 and (stem := doer_stem(form[0]))]
        return tuple(dict.fromkeys(found or _turned(step for stem in doers for step in self._verbs.get(stem, ()))))

    def verb(self, words: Words, after_be: bool = False) -> Steps:
        words = tuple(word for word in words if word not in ARTICLES) if words[-1] == "of" else words
        # "X is taught Y" is not "X taught Y".
        if after_be and len(words) == 1 and (words[0] in PAST or words[0].endswith("ed")):
            return ()
        if words[0] in PREPOSITIONS and len(words) == 1:
            return ()
        found = self._plain_verb(words)
        for group, fallback in ((_EMPLOYMENT, _MEMBERSHIP), (_LOCATION, []), (_MEMBERSHIP, [])):
            if not found and _verb_key(words) in map(_verb_key, group):
                found = self._any_verb(group) or self._any_verb(fallback)
                found += self.noun(("department",)) if group is _EMPLOYMENT else ()
                found += tuple(self._places) if group is _LOCATION else ()
        return tuple(dict.fromkeys(found))

    def _any_verb(self, phrases: list[Words]) -> Steps:
        return tuple(dict.fromkeys(step for words in phrases for step in self._plain_verb(words)))

    def _plain_verb(self, words: Words) -> Steps:
        found = [*self._verbs.get(_verb_key(words), ())]
        # A bare noun does not say which way it points when it is used as a verb.
        found += [
            step for step in self._whole.get(key(words), ()) if step not in self._owning or key(words)[:3] == "has"
        ]
        found += self._whole.get(key(("is", *words)), ())
        if len(words) == 1:
            found += _turned(self._doers.get(verb_stem(words[0]), ()))
        elif words[-1] == "of":
            forms = (words[:-1], *singular_phrases(words[:-1]))
            found += _turned(step for form in forms for step in self._nouns.get(key(form), ()))
        elif words[1:] == ("by",):
            found += _turned(self._plain_verb(words[:1]))
        return tuple(found)

    def time(self, words: Words) -> Steps:
        """The dates that "when" asks for with this verb."""
        return tuple(self._times.get(verb_stem(words[0]), ())) if len(words) == 1 else ()

    def having(self) -> Steps:
        """What a bare "has" may mean."""
        return tuple(self._owning)

    def place(self) -> Steps:
        return (*self._any_verb([*_LOCATION, ("based", "in"), ("lives", "in")]), *self._places)

    def inside(self, kinds: Iterable[Term] = ()) -> Steps:
        """What a bare "in" may mean, before a thing of these kinds."""
        named = [
            step for kind in kinds for name in self._lexicon.names(kind) for step in self._nouns.get(key(name), ())
        ]
        return tuple(dict.fromkeys((*self._any_verb(_INSIDE), *self._places, *named)))
