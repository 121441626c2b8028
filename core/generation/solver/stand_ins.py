"""When a subclass can stand in for the class that a property was declared with, and when a plain instance will do."""

from collections.abc import Iterator
from functools import cache, cached_property

from ...rdf.paths import Step
from ...rdf.terms import Term
from ...text.stop_words import word_set
from .class_sorts import ClassSorts, Sort
from .declared_links import DeclaredLink, DeclaredLinks
from .range_heuristics import WIDE

_MANY_KINDS = 15  # subclasses, beyond which an attribute is unlikely to suit them all
_OF_ANYTHING = word_set("""name title label description summary comment note date time created modified identifier id
    url language status version""")
_LARGE_VOCABULARY = 300  # classes
_FEW_CLASSES = 8  # a class with no more than this below it is never too general


class StandIns:
    def __init__(self, declared: DeclaredLinks, sorts: ClassSorts) -> None:
        self.declared, self.sorts, self.heuristics = declared, sorts, declared.heuristics
        self.associations, self.taxonomy = declared.associations, declared.taxonomy
        self.is_wide = cache(self._is_wide)
        self.is_vague = cache(self._is_vague)
        self.as_subject = cache(self._as_subject)
        self.is_open = cache(self._is_open)
        self.doers = cache(self._doers)
        self.named_by = cache(self._named_by)

    def _is_wide(self, cls: Term) -> bool:
        """Whether so much lies below a class that any one subclass is unlikely to be meant."""
        below = len(self.taxonomy.descendants(cls))
        return below > WIDE or below > max(3 * _FEW_CLASSES, 0.3 * len(self.associations.classes))

    def _is_vague(self, cls: Term) -> bool:
        """Whether nearly everything is one."""
        return len(self.taxonomy.descendants(cls)) > max(_FEW_CLASSES, 0.6 * len(self.associations.classes))

    def _is_open(self, family: Term) -> bool:
        """Whether any subclass may do for a class: one that is divided into a few kinds, or into kinds of agent."""
        if self.is_wide(family) or self._has_plain_instances(family):
            return False
        # The subclasses of a large vocabulary are special cases, unless it says that they divide their class.
        if len(self.associations.classes) > _LARGE_VOCABULARY and not self._is_partitioned(family):
            return False
        return self.sorts.of(family).is_agent or len(self.taxonomy.descendants(family)) <= _FEW_CLASSES + 1

    def _is_partitioned(self, cls: Term) -> bool:
        disjoint = self.declared.hints.ontology.disjoint
        return self.heuristics.is_abstract(cls) or any(kind in disjoint for kind in self.taxonomy.children.get(cls, ()))

    def _has_plain_instances(self, cls: Term) -> bool:
        """Of several equivalent classes, only one gets instances."""
        below = self.taxonomy.descendants(cls)
        return any(kind in below and self.heuristics.is_concrete(kind) for kind in self.taxonomy.ancestors(cls))

    def is_beside_vague(self, step: Step, family: Term) -> bool:
        """Whether a range is only one alternative beside "anything", and so says as little."""
        ranges = self.declared.domains(step.reversed())[0]
        return family not in self.named_by(step) and any(cls != family and self.is_vague(cls) for cls in ranges)

    def says_nothing(self, cls: Term) -> bool:
        """Whether a plain instance of a class could be almost anything."""
        return self.is_vague(cls) or (self.is_wide(cls) and not self.sorts.of(cls).is_shared)

    def is_usual(self, cls: Term) -> bool:
        """Whether a class has plain instances, and is not only there to be divided."""
        heuristics = self.heuristics
        is_divided = cls in heuristics.wanted and not self._has_plain_instances(cls)
        is_divided = is_divided and (self.is_open(cls) or self.is_wide(cls) or len(self.taxonomy.children[cls]) > 3)
        return not is_divided or heuristics.is_code_list(cls) or self.sorts.of(cls).is_shared

    def is_other_sort(self, cls: Term, declared: Term) -> bool:
        """A person is a physical object, but is not meant where a property speaks of physical objects."""
        sort, wider = self.sorts.of(cls), self.sorts.of(declared)
        return not wider.is_agent if sort.is_agent else sort == Sort.CODE != wider

    def _as_subject(self, cls: Term, step: Step, link: DeclaredLink) -> bool:
        """Whether what is declared for a class is as good for this subclass."""
        owner = link.owner
        if self.is_vague(owner) or self.has_own_property(cls, owner) or self._is_misplaced(cls, owner):
            return False
        if self._is_named(cls, step, owner, link.target):
            return True
        if owner in self.declared.narrowed(step):
            return False
        if (sort := self.sorts.of(cls)) == Sort.PERSON and self._is_kind_of_link(step, link):
            return False  # a student has a degree, but not just any
        if sort.is_agent:
            # An agent that is not said to be an organisation is a person, as with one that has a birthday.
            return sort != Sort.ORGANISATION or self.sorts.of(owner) == sort
        is_setting = self.sorts.of(link.target) in (Sort.PLACE, Sort.TIME) and self.sorts.of(cls) == Sort.EVENT
        return not self.is_wide(owner) or (is_setting and link.target in self.associations.named_in(step.predicate))

    def as_described(self, cls: Term, step: Step, domain: Term) -> bool:
        """Whether an attribute of a class suits this subclass. Every document has a title, but few have an ISBN."""
        hints = self.declared.hints
        if cls in self.taxonomy.ancestors(domain) or any(k in self.named_by(step) for k in self._between(cls, domain)):
            return True
        is_common = hints.name(step.predicate).lower().split()[-1] in _OF_ANYTHING
        if self.is_other_sort(cls, domain):
            return is_common and self.is_vague(domain)
        return is_common or self.sorts.of(domain).is_agent or len(self.taxonomy.descendants(domain)) <= _MANY_KINDS

    def _doers(self, step: Step, family: Term) -> list[Term]:
        """The class of people, where a property is named for someone who acts and its range is far wider."""
        if step.inverse or self.sorts.of(family).is_agent or not self.associations.names_doer(step.predicate):
            return []
        return [cls for cls in self.taxonomy.descendants(family) if self.sorts.of(cls) == Sort.PERSON][:1]

    def _is_kind_of_link(self, step: Step, link: DeclaredLink) -> bool:
        """Whether a superproperty has the same domain and range, so that only its name says what a property adds."""
        declared = self.declared
        wider = (
            held for held in declared.properties.implied(step) if not (held.told or held in declared.same_steps(step))
        )
        return any(
            other.target == link.target for held in wider for other in declared.by_owner(held).get(link.owner, ())
        )

    def is_claimed(self, cls: Term, step: Step, target: Term) -> bool:
        """Whether restrictions give a target to other classes, and not to this one."""
        owners = self.declared.restricted_to(step).get(target, ())
        return bool(owners) and not any(cls in self.taxonomy.ancestors(owner) for owner in owners)

    def as_target(self, cls: Term, step: Step, link: DeclaredLink) -> bool:
        """Whether a subclass is as good a target as a plain instance of the class that is declared."""
        family, sort = link.target, self.sorts.of(cls)
        if not self.is_open(family):
            return False
        if self.sorts.of(family) == Sort.AGENT:
            is_personal = Sort.PERSON in map(self.sorts.of, self.named_by(step))
            return sort == Sort.PERSON or (not is_personal and self._is_named(cls, step, family, link.owner))
        is_odd = self.has_own_property(cls, family) or self._is_misplaced(cls, family)
        # A subclass that properties are declared for is special, and not the usual member of its family.
        return sort.is_agent or not (is_odd or cls in self._ranges)

    def _is_misplaced(self, cls: Term, declared: Term) -> bool:
        """A place may be a physical thing, but it is not moved or mended like one."""
        return self.sorts.of(cls) == Sort.PLACE != self.sorts.of(declared)

    def has_own_property(self, cls: Term, declared: Term) -> bool:
        """A language is a type, but it is meant only by the property that is there for languages."""
        return self.sorts.of(cls) == Sort.CODE and not self._ranges.isdisjoint(self._between(cls, declared))

    def _is_named(self, cls: Term, step: Step, declared: Term, other_end: Term) -> bool:
        """Whether a property's words name this subclass, and do not mean the link's other end by it."""
        named = (kind for kind in self._between(cls, declared) if kind in self.named_by(step))
        return any(other_end not in self.taxonomy.ancestors(kind) for kind in named)

    def _between(self, cls: Term, upper: Term) -> Iterator[Term]:
        return (kind for kind in self.taxonomy.ancestors(cls) if self.associations.is_member(kind, upper))

    def _named_by(self, step: Step) -> list[Term]:
        return [*self.associations.named_in(step.predicate), *self.associations.mentioned(step.predicate)]

    @cached_property
    def _ranges(self) -> set[Term]:
        ontology = self.declared.hints.ontology
        return {cls for predicate in ontology.properties for cls in ontology.ranges(predicate)}
