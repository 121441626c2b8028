"""Which templates belong to which of a recipe's groups, and which templates the recipe has no need of."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from ...rdf.graph import Graph
from ...rdf.paths import Step
from ...rdf.terms import Term, is_iri
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF, RDFS
from ...shapes.model import Shape
from ..job import Job
from ..recipes.model import ClassRecipe, LinkTargets, NamedInstance, PropertyRecipe
from ..solver.evaluate import Evaluation
from ..solver.new_nodes import iri_stem
from .dataset import constants_of
from .link_compiler import SolvedLink
from .recipe_seeding import RecipeSeeder, is_steering
from .template import UNLIMITED, LinkTemplate, NodeTemplate, Quota, ValueSlot
from .variation_limits import VariationLimits, is_flat

_FEW = 3  # instances of a listed class that has no count, and that no link leads to


class RecipeGroups:
    """There are several jobs only if no group was seeded, and so no link is steered.

    Attributes:
        keys: For each template that the recipe steers, the key of its group or the id of its named instance.
        targets: The templates that a link to a group or an instance leads to. A group's named instances come first.
    """

    def __init__(self, jobs: Sequence[Job], seeder: RecipeSeeder, templates: list[NodeTemplate]) -> None:
        self.jobs, self.seeder, self.recipe, self.templates = jobs, seeder, seeder.recipe, templates
        self.instances = {instance.id: instance for instance in self.recipe.instances}
        self.evaluation = Evaluation(jobs[0].layout.working)
        self.keys: dict[int, str] = {}
        self.targets: dict[str, list[int]] = defaultdict(list)
        self._take_seeded()
        self._take_others()

    def job(self, place: int) -> Job:
        return self.jobs[self.templates[place].scenario]

    def group(self, place: int) -> ClassRecipe:
        return self.seeder.groups[self.keys[place]]

    def rules(self, place: int) -> dict[Term, PropertyRecipe]:
        return self.group(place).properties if place in self.keys else {}

    def instance(self, place: int) -> NamedInstance | None:
        return self.instances.get(self.keys.get(place, ""))

    def limits(self, place: int, predicate: Term, value: Term = "") -> VariationLimits:
        return VariationLimits(self.job(place).layout, self.templates[place].solved, predicate, value)

    def meets(self, place: int, shapes: Iterable[Shape]) -> bool:
        """Whether every copy of a template does."""
        node, evaluation = self.templates[place].solved, self.evaluation
        bound = evaluation.working.requirements[node]
        return all(shape in bound or (is_flat(shape) and evaluation.holds(node, shape)) for shape in shapes)

    def unclaimed(self, places: Iterable[int], predicate: Term) -> list[int]:
        """Without the named instances that another one links to by this property."""
        ids = (name for instance in self.instances.values() for name in instance.links.get(predicate, ()))
        claimed = {place for name in ids for place in self.targets[name]}
        return [place for place in places if place not in claimed]

    def is_stated(self, place: int, predicate: Term) -> bool:
        """Whether the named instances' own links give this one all that it needs of a property, in any direction."""
        if not (instance := self.instance(place)):
            return False
        names: set[str] = set()
        for step in self.jobs[0].schema.contract.roles.implying(Step(predicate)):
            back = (other.id for other in self.instances.values() if instance.id in other.links.get(step.predicate, ()))
            names.update(back if step.inverse else instance.links.get(step.predicate, ()))
        limits, ends = self.limits(place, predicate), [to for name in names for to in self.targets[name]]
        kinds = (q for prop in limits.ahead for q in prop.qualified)
        has_kinds = all(sum(self.meets(to, [q.shape]) for to in ends) >= q.least for q in kinds)
        return has_kinds and len(ends) >= max(limits.floor, 1)

    def is_all_stated(self) -> bool:
        """Whether each group is closed and filled by named instances, which conform with just what they state."""
        recipe, named = self.recipe, Counter(instance.group for instance in self.instances.values())
        filled = (g.closed and named[key] and g.count in (None, named[key]) for key, g in recipe.classes.items())
        if recipe.others or not named or not all(filled):
            return False
        nodes = {each.id: each.iri or f"_:b{number}" for number, each in enumerate(recipe.instances)}
        data = Graph()
        for each in recipe.instances:
            stated = [(RDF.type, cls) for cls in recipe.classes[each.group].types if cls != RDFS.Resource]
            stated += [(p, value) for p, values in each.values.items() for value in values]
            stated += [(p, nodes[name]) for p, names in each.links.items() for name in names]
            data.update((nodes[each.id], p, value) for p, value in stated)
        return self.jobs[0].schema.validator.validate(data).conforms

    def leave_out_filled(self) -> None:
        """A group whose exact count its named instances fill has no further node, and so none that needs a link."""
        named = Counter(instance.group for instance in self.instances.values())
        for place, key in self.keys.items():
            if key in named and self.recipe.classes[key].count == named[key]:
                template = self.templates[place]
                template.most, template.links, template.steered = 0, [], []

    def _take_seeded(self) -> None:
        places = {template.solved: place for place, template in enumerate(self.templates)}
        for key, nodes in self.seeder.nodes.items():
            group, instance = self.seeder.groups[key], self.instances.get(key)
            if not (found := [places[node] for node in nodes if node in places]):
                name = self.jobs[0].prefixes.shorten(group.cls)
                raise self.recipe.error(f"no instance of {name} could be made to conform.", group.line)
            for place in found:
                self._take(place, key, instance.group if instance else key)
                self.targets[self.templates[place].group].append(place)
            if instance:
                self.templates[found[0]].least = self.templates[found[0]].most = 1
                self.targets[key] = found

    def _take_others(self) -> None:
        """A node that the solver made counts towards the group of its class."""
        for place, template in enumerate(self.templates):
            classes = self.job(place).layout.working.shown.get(template.solved, {})
            if place in self.keys or template.single or not (key := self.seeder.group_of(classes)):
                continue
            if self.recipe.others:
                self.targets[key].append(place)
            if not self.recipe.others or is_steering(key, self.recipe.classes[key]):
                self._take(place, key, key)

    def _take(self, place: int, key: str, group_key: str) -> None:
        """A group's nodes can be copied, though the solver gave one a well-known IRI."""
        template, group, job = self.templates[place], self.seeder.groups[key], self.job(place)
        self.keys[place], template.group, template.reference = key, group_key, False
        if group.cls in self.seeder.untargeted:
            template.examples_of = (group.cls,)
        stem = f"{iri_stem(job.hints.name(group.cls))}-"
        if group.blank:
            template.stem, template.numbering = f"_:{stem}", None
        elif template.single and not template.targeted:
            template.stem = f"<{job.scope.base}{stem}"
        template.most = 1 if template.single else UNLIMITED

    def redirect(self, link: SolvedLink) -> tuple[int, ...]:
        """The groups that a link leads to, where the scenario has it lead to a node of a listed class."""
        target, limits = self.templates[link.target], link.limits
        if self.recipe.others or target.borrowed or target.targeted:
            return ()
        if limits.incoming[0] and target.group and target.group == self.templates[link.place].group:
            # Each node of the group needs such a link from another, so all that the solver made for that take part.
            return tuple(place for place in self.keys if self.templates[place].group == target.group)
        wished = (q.shape for prop in limits.ahead for q in prop.qualified if q.least)
        shapes = [*limits.demands, *(shape for shape in wished if self.evaluation.meets(target.solved, shape))]
        classes = {cls for shape in shapes for cls in shape.classes}
        # The reason for an optional link was the class of its target, and not the wider one that is allowed.
        wanted = (classes or target.classes) if limits.floor else (target.classes or classes)
        places = (place for key in self.recipe.classes for place in self.targets.get(key, ()) if wanted)
        fitting = (place for place in places if wanted <= self.templates[place].classes and self.meets(place, shapes))
        found = [place for place in fitting if self._accepts(place, link)]
        is_bounded = limits.incoming[1] is not None
        return tuple((self.unclaimed(found, link.predicate) if is_bounded else None) or found)

    def _accepts(self, place: int, link: SolvedLink) -> bool:
        """Whether a template's own shapes and recipe let it be at the far end of a link."""
        limits, rules = self.limits(link.place, link.predicate, self.templates[place].solved), self.rules(place)
        back = (rules[step.predicate].source for step in limits.steps if step.inverse and step.predicate in rules)
        names = (self.templates[link.place].group, self.keys.get(link.place))
        is_taken = any(isinstance(each, LinkTargets) and each.to and each.to.keys().isdisjoint(names) for each in back)
        return not is_taken and self.meets(link.place, (prop.each for prop in limits.behind if prop.each))

    def keep_required(self, place: int) -> None:
        """Leave out all that the shapes do not call for."""
        template = self.templates[place]

        def is_required(part: ValueSlot | LinkTemplate) -> bool:
            if isinstance(part, ValueSlot):
                return part.predicate == RDF.type or self.limits(place, part.predicate, part.solved).required
            return part.incoming[0] > 0 or (part.required and self.limits(place, part.predicate).required)

        template.values = list(filter(is_required, template.values))
        template.links = list(filter(is_required, template.links))

    def leave_out_unneeded(self) -> None:
        """A class that the recipe does not list has instances only where a link needs them."""
        templates, listed = self.templates, {place for places in self.targets.values() for place in places}
        wanted = listed.union(place for place, each in enumerate(templates) if each.borrowed or not each.classes)
        for template in templates:
            template.links = [k for k in template.links if k.required or k.incoming[0] or wanted.issuperset(k.targets)]
        singles = {template.solved: place for place, template in enumerate(templates) if template.single}
        spelt = (v for at in listed for prop in templates[at].steered for v in constants_of(replace(prop, slots=())))
        given = {singles[value] for value in spelt if value in singles}
        for place in given:
            templates[place].least = 1
            self.keep_required(place)
        reached = self._needed([*listed, *given, *(place for place, each in enumerate(templates) if each.targeted)])
        pointed = {to for at in reached for k in templates[at].all_links for to in k.targets if at not in k.targets}
        named = {instance.group for instance in self.instances.values()}
        for place, template in enumerate(templates):
            if place not in reached:
                template.most, template.links, template.steered = 0, [], []
            has_count = place in listed and self.recipe.classes[template.group].count is not None
            is_root = place in listed and not (has_count or place in pointed or template.group in named)
            template.idle = not (has_count or is_root)
            if is_root:
                template.least = max(_FEW // len(self.targets[template.group]), 1)

    def _needed(self, kept: list[int]) -> Collection[int]:
        """These templates, those that they link to, and a source for each link that one of those has to get."""
        templates = self.templates
        while True:
            reached = set(reachable(kept, lambda at: (to for link in templates[at].all_links for to in link.targets)))
            fed = {(link.predicate, to) for at in reached for link in templates[at].all_links for to in link.targets}
            sources = (
                place
                for place, template in enumerate(templates)
                for link in template.links
                if link.incoming[0] and any(to in reached and (link.predicate, to) not in fed for to in link.targets)
            )
            if (source := next(sources, None)) is None:
                return reached
            kept.append(source)

    def quotas(self) -> list[Quota]:
        """With `others`, a class's count takes in more than its group, and is left to the caller."""
        found = []
        for key, group in self.recipe.classes.items():
            places = tuple(place for place in self.keys if self.templates[place].group == key)
            if group.count is not None and places and not (self.recipe.others and key == group.cls):
                name = self.jobs[0].prefixes.shorten(key) if is_iri(key) else key
                found.append(Quota(name, places, group.count, group.fixed, group.line))
        return found
