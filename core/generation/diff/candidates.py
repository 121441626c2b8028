"""The differences for which one version may reject what the other accepts, each with places to look for a witness."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

from ...rdf.paths import SELF, TYPE, Step, steps_in
from ...rdf.terms import Term, is_iri, text
from ...rdf.traversal import grouped
from ...rdf.vocabulary import SH
from ...shapes.model import Shape
from ...shapes.syntax import TARGETS
from ...text.english import joined
from ..counterexamples.constraints import Constraint
from ..counterexamples.seed_graphs import having
from ..counterexamples.seed_solver import Target
from .hierarchy import HierarchyLink, PropertyLink, class_links, disjoint_pairs, memberships, property_links
from .implication import NEED_VALUES, Implications, is_vacuous
from .normal_form import ShapesNormalForm, alternatives
from .occurrences import Occurrence, Occurrences
from .sentences import Direction, Sentence, Sentences, lowered
from .versions import SchemaVersion
from .witnesses import Lead
from .wording import ChangeWording

_AGAINST = (SH["not"], SH.qualifiedMaxCount)
_MOST_NAMED = 6


@dataclass(frozen=True)
class Difference:
    subjects: list[str]  # what it applies to
    sentence: str | Callable[[Occurrence], Sentence]  # the words may depend on where the witness is found
    leads: list[Lead]
    constraint: Constraint | None = None  # the one to name, if not the one that the witness breaks
    axiom: str | None = None

    def said_at(self, lead: Lead | None = None) -> Sentence:
        if isinstance(self.sentence, str):
            return Sentence(self.sentence, None, None)
        return self.sentence((lead or self.leads[0]).occurrence)


class Differences:
    """For one direction: `rejecting` is the new version if the direction is "tightened"."""

    def __init__(self, accepting: SchemaVersion, rejecting: SchemaVersion, direction: Direction) -> None:
        self._accepting, self._rejecting, self._is_new = accepting, rejecting, direction == "tightened"
        self._are_ontologies = accepting.is_derived and rejecting.is_derived
        self._wording = ChangeWording(rejecting.prefixes)
        self._implications, self._walk = self._beside(accepting.form)
        self._all = list(self._walk.everywhere())
        compared = self._all
        unproven = {(found.target, found.constraint) for found in self._all if found.standing == "unproven"}
        if self._are_ontologies and unproven:
            # A difference that goes away once both have the same hierarchy belongs to the hierarchy.
            self._implications, walk = self._beside(accepting.under_hierarchy_of(rejecting))
            compared = [
                found
                for found in walk.everywhere()
                if found.standing != "unproven" or (found.target, found.constraint) in unproven
                if not (self._is_disjointness(found) or self._needs_unknown_term(found))
            ]
        self._compared = compared
        self._open = [found for found in compared if found.standing in ("unproven", "warned")]
        self._sentences = Sentences(self._wording, self._implications, direction)
        self._classes_in = cache(self._named_classes)

    def _beside(self, form: ShapesNormalForm) -> tuple[Implications, Occurrences]:
        implications = Implications(form, self._rejecting.form, self._rejecting.taxonomy)
        return implications, Occurrences(self._rejecting.form, implications)

    def of_constraints(self) -> Iterator[Difference]:
        for group in grouped((self._cause(found), found) for found in self._open).values():
            first, sentences = group[0], self._sentences
            reference = self._new_reference(first)
            sentence = partial(sentences.for_reference, reference=reference) if reference else sentences.for_constraint
            leads = _spread(group, lambda found: found.constraint)
            subjects = self._subjects(found for found in group if len(found.paths) <= max(len(first.paths), 1))
            yield Difference(subjects, sentence, [*map(Lead, leads)], reference, self._axiom(first))
        if self._are_ontologies:
            yield from self._disjointness()

    def redundant(self) -> Iterator[tuple[list[str], str]]:
        """The constraints that only this version has, and that follow from the other's."""
        changed = {self._cause(found) for found in self._open}
        implied = (
            found
            for found in self._compared
            if found.standing == "implied" and found.other.uses and not is_vacuous(found.demand)
            if self._cause(found) not in changed and not self._sentences.counterparts(found)
            if not self._rejecting.is_derived and not self._is_stated_nearby(found)
        )
        for group in grouped((found.constraint, found) for found in implied).values():
            found, verb = group[0], "Added" if self._is_new else "Removed"
            asked = self._wording.phrase(found.here.form, found.constraint)
            subject = self._sentences.subject(found, found.constraint)
            yield (
                self._subjects(group),
                f"{verb}: {lowered(subject)} must {asked}. That follows from other constraints.",
            )

    def _is_stated_nearby(self, found: Occurrence) -> bool:
        """Whether it is only written another way, as an sh:or with one member less is."""
        return any(demand.constraint.parameter == SH["or"] for demand in found.other.by_path.get(SELF, ()))

    def of_link(self, link: HierarchyLink | PropertyLink, is_own: bool, subject: str, words: str) -> Difference | None:
        """For a link that only the rejecting version has, or only the other. None if it tightens nothing."""
        is_of_properties = isinstance(link, PropertyLink)
        leads = self._property_leads(link, is_own) if is_of_properties else self._class_leads(link, is_own)
        # What has itself changed is reported as that.
        changed = {(found.reported, found.constraint) for found in self._open}
        leads = [lead for lead in leads if (lead.occurrence.reported, lead.occurrence.constraint) not in changed]
        return Difference([subject], partial(self._link_sentence, words), leads) if leads else None

    def _link_sentence(self, words: str, found: Occurrence) -> Sentence:
        if self._is_disjointness(found):
            return Sentence(f"{words} This changes which classes it is disjoint with.", None, None)
        return self._sentences.for_link(words, found._replace(target=_first_target(found)))

    def links(self) -> Iterator[HierarchyLink | PropertyLink]:
        """Those that only the rejecting version has."""
        yield from class_links(self._rejecting, self._accepting)
        yield from memberships(self._rejecting, self._accepting)
        if self._are_ontologies:
            yield from property_links(self._rejecting, self._accepting)

    @cached_property
    def _first_occurrences(self) -> list[Occurrence]:
        usable = (found for found in self._all if not self._needs_unknown_term(found))
        groups = grouped(((found.reported, found.constraint), found) for found in usable)
        return [min(group, key=lambda found: found.target != _first_target(found)) for group in groups.values()]

    def _class_leads(self, link: HierarchyLink, is_own: bool) -> Iterator[Lead]:
        lower, gained = link.lowers[0], set(link.gained)
        if is_own and link.kind == "subclass":
            for found in self._walk.at((SH.targetClass, lower)):
                is_inherited = _first_target(found)[1] in gained
                if found.standing == "unproven" and is_inherited and not self._is_disjointness(found):
                    yield Lead(found, None, lower)
            groups = self._rejecting.schema.contract.disjoint
            rivals = (cls for g in groups if gained & {*g.classes} for cls in g.classes if cls not in gained)
            for rival in filter(self._accepting.mentions, rivals):
                yield from self._both_classes(lower, rival)
        value = Shape(classes=(lower,)) if link.kind == "subclass" else Shape(among=(lower,))
        for found in self._first_occurrences:
            constraint = found.constraint
            can_fail = constraint.parameter == SH.xone or (constraint.parameter in _AGAINST) == is_own
            is_targeted = not found.paths and found.demand.path == SELF and found.target[0] == SH.targetClass
            certain = self._rejecting.taxonomy.ancestors(found.target[1]) if is_targeted and not is_own else ()
            named = [cls for cls in self._classes_in(constraint) if cls in gained and cls not in certain]
            is_listed = link.kind == "instance" and SH["in"] in self._rejecting.index.shapes.about(constraint.shape)
            if named and can_fail and not (is_listed or self._is_disjointness(found)):
                count = constraint.number + 1 if constraint.parameter == SH.qualifiedMaxCount else 1
                yield Lead(found, having(self._rejecting.index.path(constraint.shape), count, value), lower, named[0])

    def _property_leads(self, link: PropertyLink, is_own: bool) -> Iterator[Lead]:
        lower, upper = link
        holder, other = (self._rejecting, self._accepting) if is_own else (self._accepting, self._rejecting)
        known = other.schema.contract.roles.implied(lower)
        gained = [step for step in holder.schema.contract.roles.implied(upper) if step not in known]
        for kind in (SH.targetSubjectsOf, SH.targetObjectsOf) if is_own else ():
            for found in self._walk.at((kind, lower.predicate)):
                if found.standing == "unproven" and any(_first_target(found)[1] == one.predicate for one in gained):
                    yield Lead(found, None, lower, upper)
        for found in self._first_occurrences:
            steps = {step for path in (*found.paths, found.demand.path) for step in steps_in(path)}
            if (found.constraint.parameter in NEED_VALUES) != is_own:
                for step in gained:
                    if step in steps or step.reversed() in steps:
                        yield Lead(found, None, lower, step)

    def _named_classes(self, constraint: Constraint) -> list[Term]:
        named = [(constraint.parameter, constraint.value), *self._rejecting.index.constants(constraint)]
        return [term for parameter, term in named if parameter == SH["class"]]

    def _disjointness(self) -> Iterator[Difference]:
        for axiom, pairs in disjoint_pairs(self._rejecting, self._accepting):
            both = [self._wording.terms(pair) for pair in pairs]
            listed = both[0] if len(both) == 1 else joined([f"({pair})" for pair in both], "or", _MOST_NAMED)
            words = f"{'Nothing may now' if self._is_new else 'A node may now'} be an instance of both {listed}."
            leads = [lead for pair in pairs[:2] for lead in self._both_classes(*pair)]
            subject = self._wording.term(max(pairs[0], key=lambda cls: sum(cls in pair for pair in pairs)))
            yield Difference([subject], words, leads, None, axiom)

    def _both_classes(self, one: Term, other: Term) -> Iterator[Lead]:
        for cls, second in ((one, other), (other, one)):
            for found in self._walk.at((SH.targetClass, cls)):
                if found.standing == "unproven" and self._is_disjointness(found):
                    named = {term for _, term in self._rejecting.index.constants(found.constraint, most=None)}
                    if second in named:
                        yield Lead(found, Shape(classes=(second,)), second)

    def _is_disjointness(self, found: Occurrence) -> bool:
        """Derived shapes use sh:xone, and sh:not on rdf:type, for nothing else."""
        parameter = found.constraint.parameter
        is_on_types = parameter == SH["not"] and found.paths == (TYPE,)
        return self._are_ontologies and (parameter == SH.xone or is_on_types)

    def _needs_unknown_term(self, found: Occurrence) -> bool:
        """Whether only data with a term that the other version lacks can break it. It comes and goes with that term."""
        if not self._are_ontologies:
            return False
        paths = found.paths if found.constraint.parameter in NEED_VALUES else (*found.paths, found.demand.path)
        steps = ([step for step in alternatives(path) if isinstance(step, Step)] for path in paths)
        mentions = self._accepting.mentions
        return not mentions(found.target[1]) or any(
            some and not any(mentions(step.predicate) for step in some) for some in steps
        )

    def _cause(self, found: Occurrence) -> Hashable:
        """The same for the occurrences that are one change."""
        if found.standing == "warned":
            return found.reported.shape
        return found.reported if self._rejecting.is_derived else self._new_reference(found) or found.constraint

    def _axiom(self, found: Occurrence) -> str | None:
        shapes = self._rejecting.index.shapes
        route = (found.route.start, *(hop.child for hop in found.route.hops)) if self._rejecting.is_derived else ()
        return next((text(message) for shape in route for message in shapes.objects(shape, SH.message)), None)

    def _new_reference(self, found: Occurrence) -> Constraint | None:
        """The sh:node that is itself the change, since the shape that it names is unchanged or altogether new here."""
        if self._rejecting.is_derived or found.standing == "warned":
            return None
        form, depth = self._rejecting.form, 0
        for parent, via, child in found.route.hops:
            depth += form.path(parent) != SELF
            if via and via.parameter == SH.node and is_iri(child):
                other = self._implications.at_target(found.target)
                for path in found.paths[:depth]:
                    other = self._implications.at_values(other, path)
                inner = form.of_shape(child)
                is_unchanged = self._implications.signatures.occurs_in(inner, other.form)
                is_unheard_of = not (other.named or other.of_values or {*inner.by_path} & {*other.by_path} - {SELF})
                has_parts = len(inner.by_path) + len(inner.of_values) > 1
                if is_unchanged or (is_unheard_of and has_parts):
                    return via
        return None

    def _subjects(self, group: Iterable[Occurrence]) -> list[str]:
        """The targets, without those that derived shapes spell out for subclasses and subproperties."""
        targets: list[Target] = []
        for found in group:
            if found.target not in targets:
                targets.append(found.target)
            if self._rejecting.is_derived and len(targets) == 1:
                first = _first_target(found)
                if first[0] != SH.targetClass or self._accepting.mentions(first[1]):
                    return [self._wording.target(first)]
        above = self._rejecting.taxonomy.ancestors
        inherited = {t for t in targets for up in above(t[1]) if (t[0], up) in targets and t[1] not in above(up)}
        return [self._wording.target(target) for target in targets if target not in inherited]


def _spread(group: list[Occurrence], key: Callable[[Occurrence], Hashable]) -> list[Occurrence]:
    """The first of each kind before any second, and within a kind the shape's own first target before the others."""
    kinds = grouped((key(found), found) for found in group).values()
    ranked = [sorted(kind, key=lambda found: found.target != _first_target(found)) for kind in kinds]
    return [found for _, found in sorted(((n, f) for kind in ranked for n, f in enumerate(kind)), key=lambda e: e[0])]


def _first_target(found: Occurrence) -> Target:
    """As written. A derived shape names the term of its axiom first, and then those below it."""
    written = found.here.form.index.shapes.triples(found.route.start)
    return next(((kind, term) for _, kind, term in written if kind in TARGETS), found.target)
