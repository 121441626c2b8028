"""How much reason the input gives to link an instance of a class, by a property, to a class or an individual.

A domain and a range vouch for a link between plain instances of the two. Each subclass that stands in for one of them
claims more than was declared. One such step is usually safe. Two seldom are, unless words tie the two subclasses
together: a device is used for a commodity, but a light switch is not used for gas.
"""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from ...rdf.paths import Step
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term
from ...rdf.vocabulary import RDF, is_built_in
from ...shapes.model import reachable
from .class_sorts import ClassSorts, Sort
from .declared_links import DeclaredLink, DeclaredLinks
from .orders import Orders
from .range_heuristics import WIDE, RangeHeuristics
from .stand_ins import StandIns
from .word_associations import Associations


class Strength(IntEnum):
    AGAINST = 0  # the input suggests that the link is wrong
    ALLOWED = 1  # nothing speaks for it
    DECLARED = 2  # a specific domain and range
    NAMED = 3  # names or definitions that point at each other
    STATED = 4  # a restriction, a shape or an example


class LinkReason(NamedTuple):
    strength: Strength
    why: str
    distance: float = 0  # among reasons of one strength, the lower the better

    @property
    def supports(self) -> bool:
        """Whether this is enough for an optional link."""
        return self.strength >= Strength.DECLARED

    @property
    def cost(self) -> float:
        return 4 * (Strength.STATED - self.strength) + min(self.distance, 3.9)


NO_REASON = LinkReason(Strength.ALLOWED, "nothing in the input speaks for it")
_FEW_CLASSES = 8
_SOME = 0.25  # of the subclasses of a class
_INDIRECT = ("superproperty", "words")
_RESTRICTING = ("requirement", "restriction")


class Evidence:
    def __init__(self, heuristics: RangeHeuristics, orders: Orders, prefixes: Prefixes) -> None:
        self.heuristics, self.orders, self.short = heuristics, orders, cache(prefixes.shorten)
        self.hints, self.taxonomy, contract = heuristics.hints, heuristics.taxonomy, heuristics.contract
        shaped = (cls for shape in reachable(contract.targeted()) for cls in shape.classes)
        classes = {*heuristics.wanted, *self.hints.ontology.classes, *shaped}
        self.associations = Associations(self.hints, classes - self.hints.datatypes.keys())
        self.declared = DeclaredLinks(heuristics, self.associations)
        self.sorts = ClassSorts(self.hints)
        self.stand_ins = StandIns(self.declared, self.sorts)
        self.of = cache(self._of)
        self.targets = cache(self._targets)
        self.links = cache(self._links)
        self.bearing = cache(self._bearing)
        self.suits_subject = cache(self._suits_subject)
        self.is_essential = cache(self._is_essential)

    def _links(self, cls: Term, step: Step) -> list[DeclaredLink]:
        """What is declared for a class or for one above it."""
        by_owner = self.declared.by_owner(step)
        return [link for kind in self.taxonomy.ancestors(cls) for link in by_owner.get(kind, ())] if by_owner else []

    def _bearing(self, cls: Term, step: Step) -> list[DeclaredLink]:
        """Those of the declarations that could support a link from this class. In a large ontology, few can."""
        stand_ins = self.stand_ins

        def may_support(link: DeclaredLink) -> bool:
            if link.source == "guess":
                return False
            if link.source == "requirement" or cls in self.taxonomy.ancestors(link.owner):
                return True
            is_narrow = not (stand_ins.is_wide(link.owner) or stand_ins.is_vague(link.owner))
            return is_narrow or bool(stand_ins.doers(step, link.target)) or stand_ins.as_subject(cls, step, link)

        return list(filter(may_support, self.links(cls, step)))

    def _of(self, cls: Term, step: Step, target: Term) -> LinkReason:
        """The best reason for a link. The target is a class or one of the input's individuals."""
        above = self._above(target)
        reasons = [self._judge(cls, step, target, link) for link in self.links(cls, step) if link.target in above]
        below, by_owner = self.taxonomy.descendants(cls), self.declared.by_owner(step)
        if len(below) <= _FEW_CLASSES and reasons:
            own = (link for kind in below if kind != cls for link in by_owner.get(kind, ()))
            borrowed = (link.owner for link in own if link.target == target and link.source in _RESTRICTING)
            reasons += (
                LinkReason(Strength.DECLARED, f"its subclass {self.short(kind)} has it", 1) for kind in borrowed
            )
        return min(reasons, key=lambda reason: reason.cost, default=NO_REASON)

    def _targets(self, cls: Term, step: Step) -> Mapping[Term, LinkReason]:
        """The classes that there is reason to link to, and the individuals that are singled out, the best first."""
        reasons = {target: self.of(cls, step, target) for target in self._candidates(cls, step)}
        supported = [target for target, reason in reasons.items() if reason.supports]
        return {target: reasons[target] for target in sorted(supported, key=lambda t: (reasons[t].cost, t))}

    def _candidates(self, cls: Term, step: Step) -> Iterator[Term]:
        stand_ins, sort = self.stand_ins, self.sorts.of
        for link in self.bearing(cls, step):
            family, own_subject = link.target, cls in self.taxonomy.ancestors(link.owner)
            if link.source == "requirement" or own_subject or stand_ins.as_subject(cls, step, link):
                is_open = stand_ins.is_open(family) and (own_subject or sort(cls).is_agent or sort(family).is_agent)
                yield from self.taxonomy.descendants(family) if is_open else [family]
                yield from [cls] if link.owner == family else ()
                yield from (term for term in stand_ins.named_by(step) if self.associations.is_member(term, family))
            yield from stand_ins.doers(step, family)
            if not stand_ins.is_vague(family):
                yield from self.associations.partners(cls, self._within(cls, link), family)
        below, by_owner = self.taxonomy.descendants(cls), self.declared.by_owner(step)
        yield from (link.target for kind in below if len(below) <= _FEW_CLASSES for link in by_owner.get(kind, ()))

    def _within(self, cls: Term, link: DeclaredLink) -> Term:
        """The class among whose subclasses this one stands out by its words."""
        is_owner = cls in self.taxonomy.ancestors(link.owner)
        return next(iter(self.taxonomy.parents.get(cls, ())), link.owner) if is_owner else link.owner

    def distance(self, cls: Term, step: Step) -> float:
        """How far above a class, or above a property, the nearest declaration is. It is cheaper than `targets`."""
        above = self.taxonomy.ancestors(cls)
        far = (above[link.owner] + (0.5 if link.source in _INDIRECT else 0) for link in self.links(cls, step))
        return min(far, default=0)

    def _above(self, target: Term) -> Mapping[Term, int]:
        if target in self.associations.classes or not self.hints.is_individual(target):
            return self.taxonomy.ancestors(target)
        return dict.fromkeys((target, *sorted(self.hints.classes_of(target))), 0)

    def _judge(self, cls: Term, step: Step, target: Term, link: DeclaredLink) -> LinkReason:
        """What one declaration says for a link from a class below its owner to a term below its target."""
        owner, family, above, stand_ins = link.owner, link.target, self.taxonomy.ancestors, self.stand_ins
        is_class, is_required = target in self.associations.classes or target == family, link.source == "requirement"
        own_subject, own_target = cls in above(owner), target in above(family)
        if link.source == "guess" or (is_built_in(family) and not is_required):
            return NO_REASON
        if target in stand_ins.doers(step, family) and (own_subject or not stand_ins.is_vague(owner)):
            return LinkReason(Strength.NAMED, f"{self.short(step.predicate)} is named for someone who acts", 1)
        if link.source == "domain and range" and stand_ins.is_beside_vague(step, family):
            return NO_REASON
        if clash := self._against(cls, step, target, link):
            return clash
        declared = self._declared(step, link, above(cls)[owner] / 2 + self._above(target)[family] / 4)
        inherits = is_required or own_subject or stand_ins.as_subject(cls, step, link)
        if is_class and self._is_reversible(cls, step, target, link):
            return self._between_peers(cls, step, target, link, declared if inherits else NO_REASON)
        if own_subject and own_target:
            is_empty = not is_required and link.source != "example" and stand_ins.says_nothing(family)
            return NO_REASON if is_empty else declared
        if stand_ins.is_vague(family) or (not inherits and stand_ins.is_wide(owner)):
            return NO_REASON
        partners = self.associations.partners(cls, self._within(cls, link), family)
        paired = next((partners[kind] for kind in self._above(target) if kind in partners), None)
        if paired and (is_required or self._explains_words(cls, step, target, link)):
            return LinkReason(Strength.NAMED, paired.why, 1 / paired.weight + self._above(target)[family] / 4)
        is_agent = is_class and self.sorts.of(target).is_agent
        is_categorical = not (own_subject or own_target or is_agent or paired)
        if is_categorical and (partners or self.associations.pairing(owner, family) >= _SOME):
            return LinkReason(Strength.AGAINST, f"other kinds of {self.short(family)} go with {self.short(cls)}")
        if not inherits:
            return NO_REASON
        weaker = declared._replace(strength=Strength.DECLARED)
        if own_target:
            return weaker if is_required or stand_ins.is_usual(family) else NO_REASON
        if own_subject and not is_agent and target in stand_ins.named_by(step):
            return LinkReason(Strength.NAMED, f"{self.short(step.predicate)} names {self.short(target)}", 1)
        is_one_step = own_subject or is_agent or self.sorts.of(cls).is_agent
        if is_class and not is_agent and stand_ins.is_claimed(cls, step, target):
            return NO_REASON
        if not is_class:
            is_direct = family in self.hints.graph.objects(target, RDF.type)
            return weaker if is_direct or stand_ins.is_open(family) else NO_REASON
        return weaker if (is_one_step and stand_ins.as_target(target, step, link)) else NO_REASON

    def _between_peers(
        self, cls: Term, step: Step, target: Term, link: DeclaredLink, declared: LinkReason
    ) -> LinkReason:
        """Only between two of a kind is there no wrong way round. Two floors do not intersect, though two zones may."""
        if cls != target:
            return LinkReason(
                Strength.AGAINST, f"nothing says which way {self.short(step.predicate)} runs between them"
            )
        if link.owner != link.target:
            return NO_REASON
        is_widest = all(other.owner == cls for other in self.links(cls, step) if other.source == link.source)
        is_social = self.sorts.of(cls).is_agent and not self.orders.is_hierarchy(step)
        is_timed = self.sorts.of(cls) == Sort.TIME  # their dates would have to agree
        return (
            declared._replace(distance=declared.distance + 2)
            if (is_widest or is_social) and not is_timed
            else NO_REASON
        )

    def _against(self, cls: Term, step: Step, target: Term, link: DeclaredLink) -> LinkReason | None:
        is_class, short = target in self.associations.classes, self.short
        ends = [(cls, link.owner)] if link.source != "requirement" else []
        for kind, declared in (*ends, *([(target, link.target)] if is_class else ())):
            if self.stand_ins.is_other_sort(kind, declared):
                why = f"{short(kind)} is seldom meant where {short(declared)} is asked for"
                return NO_REASON if self.stand_ins.is_vague(declared) else LinkReason(Strength.AGAINST, why)
        if ends and self.associations.denies(cls, step.predicate):
            return LinkReason(Strength.AGAINST, f"the definition of {short(cls)} says that it has none")
        for kind, declared, outward in ((cls, link.owner, step), (target, link.target, step.reversed())):
            is_stand_in = kind != declared and kind in self.associations.classes and (ends or kind == target)
            may_measure = not is_stand_in or not self.associations.leads_from_instrument(outward)
            if not (may_measure or self.sorts.of(kind).is_agent or self.associations.is_instrument(kind)):
                return LinkReason(Strength.AGAINST, f"nothing says that {short(kind)} measures anything")
        own = [back for back in self.links(target, step.reversed()) if is_class and back.source in _RESTRICTING]
        own = [back for back in own if self.associations.is_member(back.owner, link.target)]
        if own and not any(back.target in self.taxonomy.ancestors(cls) for back in own):
            return LinkReason(Strength.AGAINST, f"{short(target)} goes with {short(own[0].target)}")
        return None

    def _explains_words(self, cls: Term, step: Step, target: Term, link: DeclaredLink) -> bool:
        """Words say that two classes go together, not how. They speak for a property if no other could be meant."""
        if self.stand_ins.is_vague(link.owner) or self.stand_ins.has_own_property(cls, link.owner):
            return False
        same = {*self.declared.same_steps(step), *self.declared.same_steps(step.reversed())}
        pairs = product(self.taxonomy.ancestors(cls), self._above(target))
        others = (one for a, b in pairs for ends in ((a, b), (b, a)) for one in self.declared.steps_between(*ends))
        return all(other in same for other in others)

    def _declared(self, step: Step, link: DeclaredLink, distance: float) -> LinkReason:
        name, ends = self.short(step.predicate), f"from {self.short(link.owner)} to {self.short(link.target)}"
        match link.source:
            case "requirement" | "restriction" | "restriction of the target":
                return LinkReason(Strength.STATED, link.origin or f"a restriction on {name} leads {ends}", distance)
            case "example":
                return LinkReason(Strength.STATED, f"an example of {name} leads {ends}", distance)
            case "domain and range":
                return LinkReason(Strength.DECLARED, f"the domain and range of {name} lead {ends}", distance)
            case "superproperty":
                return LinkReason(Strength.DECLARED, f"a property above {name} leads {ends}", distance + 1)
            case "words" | "guess":
                return LinkReason(Strength.DECLARED, f"the name or definition of {name} leads {ends}", distance + 1)

    def _suits_subject(self, cls: Term, step: Step) -> bool:
        """Whether a property that leads to a literal is meant for this class, of those that its domain allows."""
        above = self.taxonomy.ancestors(cls)
        domains = [kind for kind in self.declared.domains(step)[0] if kind in above]
        return not domains or any(self.stand_ins.as_described(cls, step, domain) for domain in domains)

    def _is_reversible(self, cls: Term, step: Step, target: Term, link: DeclaredLink) -> bool:
        """Whether the same declaration would allow the link the other way round, and so says nothing of direction."""
        above = self.taxonomy.ancestors
        if link.source in ("requirement", "example") and cls in above(link.owner) and target in above(link.target):
            return False
        if link.target in above(cls) and link.owner in above(target):
            return True
        return any(back.source == link.source and back.target in above(cls) for back in self.links(target, step))

    def _is_essential(self, cls: Term, step: Step) -> bool:
        """Whether the definition of a class speaks of a link, or of what it leads to."""
        associations = self.associations
        for link in self.links(cls, step):
            if link.source == "superproperty" or link.target in self.taxonomy.ancestors(cls):
                continue
            if self.taxonomy.ancestors(cls)[link.owner] > 1:
                continue
            for kind in dict.fromkeys((cls, link.owner)):
                if associations.speaks_of(kind, step.predicate):
                    return True
                if link.target in associations.mentioned(kind) and step == self._usual_step(cls, link.target):
                    return True
        return False

    def is_main(self, cls: Term, step: Step) -> bool:
        """Whether a property is named after the class that it leads to, and so is the usual way to one."""
        targets = (link.target for link in self.links(cls, step) if link.target in self.heuristics.wanted)
        return any(self.associations.is_named_after(step.predicate, target) for target in targets)

    def _usual_step(self, cls: Term, target: Term) -> Step | None:
        """Of the properties that lead from a class to another, the one that definitions speak of most."""
        steps = (step for kind in self.taxonomy.ancestors(cls) for step in self.declared.steps_between(kind, target))
        steps = (step for step in steps if len(self.hints.properties.implying(step)) <= 2)
        return max(steps, key=lambda step: self.associations.times_spoken_of(step.predicate), default=None)

    def lacking(self, predicate: Term) -> str:
        """What the input would have to add for a property to be used as a link. Empty if it has enough."""
        step = Step(predicate)
        by_owner = self.declared.by_owner(step)
        if any(self.targets(cls, step) for owner in by_owner for cls in self._with_instances(owner)):
            return ""
        sides = (("domain", step), ("range", step.reversed()))
        is_restricted = any(link.source not in (*_INDIRECT, "guess") for links in by_owner.values() for link in links)
        if missing := [
            side for side, end in sides if not is_restricted and self.declared.domains(end)[1] != "domain and range"
        ]:
            return f"give it a {' and a '.join(missing)}, or an example"
        link = next((links[0] for links in by_owner.values()), None)
        ends = f" of {self.short(link.owner)} and of {self.short(link.target)}" if link else ""
        return f"say which kinds{ends} it links, in a restriction, an example or their definitions"

    def _with_instances(self, cls: Term) -> Iterator[Term]:
        return islice(filter(self.heuristics.is_concrete, self.taxonomy.descendants(cls)), WIDE)
