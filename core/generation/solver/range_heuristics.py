"""Guesses from words and from the class tree about which kind of node suits a link.

Shapes say what is allowed. These rules choose, among what is allowed, what a reader would expect.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from ...rdf.literals import is_datatype
from ...rdf.paths import TYPE, Step, steps_in
from ...rdf.terms import Term
from ...rdf.vocabulary import OWL, RDF, RDFS, SCHEMA_ORG, SKOS, is_built_in
from ...shapes.contract import Contract
from ...shapes.list_cells import FIRST, REST
from ...shapes.model import BLANK, LITERAL, conjuncts
from ...text.stemming import is_verb_form
from ..inheritance import inherited_shapes
from ..vocabulary_hints import VocabularyHints
from .value_options import Need


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Things that belong to one owner, so that sharing them between nodes would read as a mistake.
_PERSONAL = _words("""address amount attribution checksum coordinate coordinates dimension distribution duration
    geometry hash identifier id instant interval magnitude measure measurement period price quantity range rating
    reference result shape span specification value""")
_ANY = _words("value reference range measure result")  # in a property's name these may lead to anything
# Links between things of the same sort.
_AMONG_PEERS = _words("""part next previous precedes follows revision version related relation derived replaces replaced
    supersedes superseded source parent child sub super broader narrower adjacent similar based depends references
    referenced requires contains linked associated connected influenced""")
_ADDRESSES = _words("url uri iri page homepage website link mbox email mail phone telephone same see img image logo")
_VAGUE = ("concept", "code", "document", "resource", "standard", "type", "media type")
_PREPOSITIONS = _words("by of to from with")
_FILLER = _words("has have had is was are of by to in on at for with from the a an uses used defines refers")
_TOO_COMMON = _words("type value name id code status number text title date time unit kind category level class format")
# A class with more below it than this is too wide for an arbitrary member to make sense.
WIDE = 60
LIST = "list cell"
_MOST_ROLES = 100  # for one property, which in a large ontology may have thousands of fillers


@dataclass(frozen=True)
class Role:
    """The node that a link should lead to."""

    classes: tuple[Term, ...] = ()
    noun: str = ""  # set when the property says more about it than its class does
    peer: bool = False  # something like the subject


class RangeHeuristics:
    def __init__(self, contract: Contract, hints: VocabularyHints, wanted: Collection[Term]) -> None:
        self.contract, self.hints, self.taxonomy = contract, hints, contract.taxonomy
        self.wanted = set(wanted)
        self._by_name: dict[str, list[Term]] = defaultdict(list)
        self._by_head: dict[str, list[Term]] = defaultdict(list)
        for cls in sorted(self.wanted):
            self._by_name[hints.name(cls).lower()].append(cls)
            self._by_head[hints.name(cls).lower().split()[-1]].append(cls)
        self.is_personal = cache(self._is_personal)
        self.users: dict[Term, list[Term]] = defaultdict(list)  # the classes whose shapes mention a property
        for cls, shapes in contract.by_class.items():
            for prop in (prop for shape in conjuncts(shapes) for prop in shape.properties if prop.most != 0):
                if isinstance(prop.path, Step) and not prop.path.inverse:
                    self.users[prop.path.predicate].append(cls)
        self.roles = cache(self._roles)
        self.is_concrete = cache(self._is_concrete)
        self.concrete_below = cache(self._concrete_below)
        self.is_code_list = cache(self._is_code_list)
        self.is_enumerated = cache(self._is_enumerated)
        self.has_facts = cache(self._has_facts)
        self.named_in = cache(self._named_in)

    def _is_concrete(self, cls: Term) -> bool:
        """A class gets instances of its own unless it divides into subclasses that can stand for it."""
        if cls not in self.wanted:
            return False
        above = self.taxonomy.ancestors
        below = [sub for sub in self.taxonomy.descendants(cls) if sub in self.wanted]
        same = [sub for sub in below if sub in above(cls)]
        if cls != min(same, key=lambda sub: (sum(map(str.isdigit, sub)), sub)):
            return False
        narrower = [sub for sub in below if sub not in same]
        return not narrower or (len(narrower) == 1 and not self.is_abstract(cls))

    def is_abstract(self, cls: Term) -> bool:
        return any(shape.any_of for shape in conjuncts(self.contract.by_class.get(cls, ())))

    def _concrete_below(self, classes: tuple[Term, ...]) -> dict[Term, int]:
        """The concrete classes under all of these, with their distance from the first."""
        above = self.taxonomy.ancestors
        below = self.taxonomy.descendants(classes[0]).items()
        return {sub: far for sub, far in below if self.is_concrete(sub) and all(cls in above(sub) for cls in classes)}

    def _is_enumerated(self, cls: Term) -> bool:
        """Whether the input lists all of a class's members."""
        if self.hints.code_lists.enumeration(cls) is not None:
            return True
        if any(shape.among is not None for shape in inherited_shapes(self.contract, cls)):
            return True
        above = self.taxonomy.ancestors(cls)
        return any(schema.Enumeration in above for schema in SCHEMA_ORG) and bool(self.hints.individuals.get(cls))

    def _is_code_list(self, cls: Term) -> bool:
        """Whether a class's individuals are there to be pointed at, not sample data to be added to."""
        individuals = self.hints.individuals.get(cls, ())
        if self.is_enumerated(cls) or (is_built_in(cls) and individuals):
            return bool(individuals)
        below = [sub for sub in self.taxonomy.descendants(cls) if self.is_concrete(sub)]
        listed = sum(bool(self.hints.individuals.get(sub)) for sub in below)
        return len(individuals) > 1 and 2 * listed >= len(below) and not any(map(self.has_facts, individuals[:20]))

    def _has_facts(self, individual: Term) -> bool:
        """Links to its fellow members, as from one weekday to the next, are part of a code list."""
        hints, graph = self.hints, self.hints.graph
        kinds = set(graph.objects(individual, RDF.type)) - {OWL.NamedIndividual}
        facts = [
            p
            for p, values in graph.about(individual).items()
            if any(kinds.isdisjoint(graph.objects(v, RDF.type)) for v in values)
        ]
        return (
            sum(
                (p, RDF.type, kind) in hints.graph for p in facts for kind in (OWL.ObjectProperty, OWL.DatatypeProperty)
            )
            > 1
        )

    def _is_personal(self, role: Role) -> bool:
        names = [role.noun] if role.noun else [self.hints.name(cls) for cls in role.classes]
        return not (role.classes or role.peer) or any(
            re.split(r" of ", name.lower())[0].split()[-1] in _PERSONAL for name in names
        )

    def is_personal_value(self, step: Step, role: Role) -> bool:
        """As `is_personal`, where the property may say what the class does not: a surface that is a geometry."""
        head = self.hints.name(step.predicate).lower().split()[-1]
        return self.is_personal(role) or (not step.inverse and head in _PERSONAL and head not in _ANY)

    def noun(self, step: Step) -> str:
        words = [word for word in self.hints.name(step.predicate).split() if word not in _FILLER]
        return " ".join([*words, "subject"] if step.inverse else words) or "resource"

    def joins_peers(self, step: Step) -> bool:
        return not _AMONG_PEERS.isdisjoint(self.hints.name(step.predicate).lower().split())

    def suits_tail(self, cls: Term) -> bool:
        """Whether a class of lists says what the first member is, and nothing that its tails could not meet too."""
        props = [prop for shape in inherited_shapes(self.contract, cls) for prop in shape.properties]
        longer = any(prop.floor and REST in steps_in(prop.path) for prop in props)
        return not longer and any(prop.path == FIRST for prop in props)

    def _list_classes(self, step: Step, need: Need) -> tuple[Term, ...] | None:
        """The types to write, if the value is to be an RDF list."""
        above, starts = (
            self.taxonomy.ancestors,
            (next(steps_in(p.path), None) for part in need.parts for p in part.properties),
        )
        if step == REST or any(RDF.List in above(cls) for cls in need.classes) or {FIRST, REST} & {*starts}:
            return tuple(self.taxonomy.narrowest(need.classes))
        ranges = () if need.classes or step.inverse else self.hints.graph.objects(step.predicate, RDFS.range)
        return tuple(sorted(cls for cls in ranges if RDF.List in above(cls))[:1]) or None

    def _roles(self, step: Step, need: Need) -> tuple[Role, ...]:
        """The nodes that could meet a need, the likeliest first; none if it calls for a literal or an address."""
        hints, predicate = self.hints, step.predicate
        if need.kinds == {LITERAL} or need.among is not None or step == TYPE or predicate in (OWL.sameAs, RDFS.seeAlso):
            return ()
        if (classes := self._list_classes(step, need)) is not None:
            return (Role(classes, LIST),)
        if need.classes:
            return (self.role(step, need.classes),)
        paths = [prop.path for part in need.parts for prop in part.properties if prop.floor]
        is_member = any(s.predicate in hints.code_lists.to_list for path in paths for s in steps_in(path))
        thing = need.described or is_member or step.inverse or need.kinds <= {BLANK, LITERAL}
        link = LITERAL not in need.kinds or (predicate, RDF.type, OWL.ObjectProperty) in hints.graph
        address = need.patterns or not _ADDRESSES.isdisjoint(hints.name(predicate).lower().split())
        usual = [cls for part in need.parts for cls in part.usual_classes]
        if not thing and (address or (predicate, RDF.type, OWL.DatatypeProperty) in hints.graph):
            return ()
        expected = hints.expected(predicate, "domain" if step.inverse else "range")
        words = hints.name(predicate).lower().split()
        if words[-1] in _TOO_COMMON and not step.inverse and RDFS.range not in hints.graph.about(predicate):
            expected = ()  # what one class has as its type says nothing about another's
        link = link or (
            words[0] in ("was", "is") and words[-1] in _PREPOSITIONS and not any(map(is_datatype, expected))
        )
        if not (thing or link) and any(map(is_datatype, expected)):
            return ()
        if not thing and any(cls in hints.datatypes for cls in expected):
            return ()  # of a range such as "Menu or URL", this need is the address
        suggested = usual[:1] or [
            cls for cls in expected if not is_datatype(cls) and not hints.ontology.is_retired(cls)
        ]
        peers = link and self.joins_peers(step)
        suggested = suggested or (self.users[predicate] if step.inverse else [] if peers else self.named_in(predicate))
        suggested = suggested[:: len(suggested) // _MOST_ROLES + 1]
        peers = peers or (step.inverse and self.contract.from_owl)
        roles = [self.role(step, (cls,)) for cls in suggested]
        if peers and not roles:
            roles.append(Role(peer=True))
        if thing or (link and self.contract.from_owl):
            roles.append(Role(noun=self.noun(step)))
        return tuple(roles)

    def role(self, step: Step, classes: Sequence[Term]) -> Role:
        narrow = tuple(self.taxonomy.narrowest(classes))
        name, noun = self.hints.name(narrow[0]).lower(), self.noun(step)
        # A concept used as a status is no use as a theme: each property gets its own.
        vague = narrow[0] == SKOS.Concept or name.partition(" or ")[0] in _VAGUE
        own = vague and not step.inverse and name not in noun.lower() and not self.joins_peers(step)
        own = own and not (name == "type" and is_verb_form(noun.split()[-1]))
        return Role(narrow, noun if own and step.predicate not in SKOS else "")

    def _named_in(self, predicate: Term) -> list[Term]:
        """The class that a property's name ends with: servesDataset leads to a Dataset."""
        name = self.hints.name(predicate).lower()
        # In "part of", the part is the subject.
        words = [] if name.endswith(" of") else [word for word in name.split() if word not in _FILLER]
        for start in range(len(words)):
            if found := self._by_name.get(" ".join(words[start:])):
                return found[:1] if words[start:] != words[-1:] or words[-1] not in _TOO_COMMON else []
        heads = self._by_head.get(words[-1], []) if len(words) == 1 and words[-1] not in _TOO_COMMON else []
        return heads if len(heads) == 1 else []
