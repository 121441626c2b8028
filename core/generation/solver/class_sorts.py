"""Tell agents, codes, places, times and events from other things, by the names of a class and of those above it.

A class tree often puts these under something much wider: a person under physical objects, a language under
conceptual ones. What suits the wider class then seldom suits them.
"""

from enum import Enum, auto
from functools import cache

from ...rdf.terms import Term
from ...text.stemming import singular
from ...text.tokens import split_case, tokenise
from ..vocabulary_hints import VocabularyHints


class Sort(Enum):
    PERSON = auto()
    ORGANISATION = auto()
    AGENT = auto()  # a person or an organisation
    CODE = auto()  # a category, name or quantity: something that is said of things, and is hardly one itself
    PLACE = auto()
    TIME = auto()
    EVENT = auto()
    OTHER = auto()

    @property
    def is_shared(self) -> bool:
        """Whether it is usual for many things to lead to one of these."""
        return self.is_agent or self in (Sort.CODE, Sort.PLACE)

    @property
    def is_agent(self) -> bool:
        return self in (Sort.PERSON, Sort.ORGANISATION, Sort.AGENT)


def _phrases(listed: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(map(singular, phrase.split("-"))) for phrase in listed.split())


# For each sort: the words that decide it at the end of a name, and those that decide it only as the whole name.
_NAMES = {
    Sort.PERSON: (
        _phrases("person employee student customer patient persoon personne persona pessoa"),
        _phrases("human human-being people user author mensch mitarbeiter medewerker"),
    ),
    Sort.ORGANISATION: (
        _phrases("""organization organisation company organisatie organizacion organizzazione organizacao
            unternehmen bedrijf entreprise empresa"""),
        _phrases("corporate-body legal-entity institution"),
    ),
    Sort.AGENT: (_phrases(""), _phrases("agent actor party akteur acteur agente partij")),
    Sort.CODE: (
        _phrases("type category status identifier typ kategorie categorie categoria tipo soort"),
        _phrases("""concept code kind role language currency unit unit-of-measure unit-of-measurement measurement-unit
            name appellation title dimension quantity magnitude enumeration einheit eenheid unite unidad"""),
    ),
    Sort.PLACE: (
        _phrases("place location country city region ort plaats locatie lieu lugar luogo"),
        _phrases("site"),
    ),
    Sort.TIME: (_phrases("interval instant timespan zeitraum"), _phrases("time time-span time-period period-of-time")),
    Sort.EVENT: (_phrases("event activity ereignis gebeurtenis evenement evento"), _phrases("")),
}
_SEVERAL = frozenset({"group", "collection", "team", "gruppe", "groep", "groupe", "grupo", "gruppo"})


class ClassSorts:
    def __init__(self, hints: VocabularyHints) -> None:
        self._hints = hints
        self.of = cache(self._of)
        self._names = cache(self._find_names)
        self._own = cache(self._find_own)

    def _of(self, cls: Term) -> Sort:
        above = self._hints.taxonomy.ancestors(cls)
        named = [sort for kind in above if (sort := self._own(kind))]
        agents = [sort for sort in named if sort.is_agent]
        if agents and agents[0] == Sort.AGENT and any(n[-1] in _SEVERAL for kind in above for n in self._names(kind)):
            return Sort.ORGANISATION
        return next(iter(agents or named), Sort.OTHER)

    def _find_own(self, cls: Term) -> Sort | None:
        names = self._names(cls)
        for sort, (heads, wholes) in _NAMES.items():
            if any(name in wholes or (name[-1:] in heads and "of" not in name) for name in names):
                return sort
        return None

    def _find_names(self, cls: Term) -> list[tuple[str, ...]]:
        """A translation may mean something else in another language, so only the name and the best label count."""
        hints = self._hints
        said = (hints.name(cls), hints.ontology.label(cls), *hints.meanings.class_names((cls,))[:1])
        return [name for one in said if (name := tuple(map(singular, tokenise(split_case(one)))))]
