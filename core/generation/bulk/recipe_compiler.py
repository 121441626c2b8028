"""Apply a recipe to the templates of its scenario: whose each is, what is steered, and what is not needed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from ...rdf.literals import language_matches
from ...rdf.paths import Step
from ...rdf.terms import Term, datatype, is_iri, is_literal, language, literal, text
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF, RDFS, XSD
from ...shapes.model import Shape
from ..recipes import drawing
from ..recipes.model import ClassRecipe, FakerValues, LinkTargets, PropertyRecipe, Series, TextPattern, Walk
from ..solver.evaluate import Evaluation
from ..solver.new_nodes import iri_stem
from ..values import ValueSpec
from ..values.kinds import kind_of
from .dataset import constants_of
from .fanout import Fanout
from .link_compiler import OWNED, SolvedLink
from .recipe_seeding import Columns, RecipeSeeder, columns, is_steering
from .scenarios import Scenario
from .template import UNLIMITED, LinkTemplate, NodeTemplate, Pairing, Quota, SteeredProperty, TargetBranch, ValueSlot
from .unique_values import numbering
from .variation_limits import VariationLimits, is_flat

_FEW = 3  # instances of a listed class that has no count, and that no link leads to


class RecipeCompiler:
    def __init__(
        self,
        scenarios: Sequence[Scenario],
        seeder: RecipeSeeder,
        templates: list[NodeTemplate],
        watched: Collection[Step],
        hard_keys: Collection[tuple[int, Term]],
        is_exact: bool,
    ) -> None:
        self.jobs, self.is_exact = [scenario.job for scenario in scenarios], is_exact
        self._enter(templates[0] if templates else NodeTemplate("", 0))
        self.recipe, self.seeder, self.templates, self.watched = seeder.recipe, seeder, templates, watched
        self.hard_keys = hard_keys
        self.instances = {instance.id: instance for instance in self.recipe.instances}
        self.keys: dict[int, str] = {}  # of each template's group, or its instance's id
        self.seeds: dict[str, list[int]] = defaultdict(list)  # by group, its named instances first, and by instance

    def _enter(self, template: NodeTemplate) -> None:
        """Turn to a template's scenario. There are several only where no group was seeded, and so no link steered."""
        self.job = self.jobs[template.scenario]
        self.layout, self.working = self.job.layout, self.job.layout.working
        self.evaluation = Evaluation(self.working)

    def assign(self) -> None:
        """Give each template its group. A group's own nodes can always be copied."""
        places = {template.solved: place for place, template in enumerate(self.templates)}
        for key, nodes in self.seeder.nodes.items():
            group, instance = self.seeder.groups[key], self.instances.get(key)
            if not (found := [places[node] for node in nodes if node in places]):
                raise self.recipe.error(
                    f"no instance of {self._short(group.cls)} could be made to conform.", group.line
                )
            for place in found:
                self._adopt(place, key, instance.group if instance else key)
                self.seeds[self.templates[place].group].append(place)
            if instance:
                template = self.templates[found[0]]
                template.least = template.most = 1
                self.seeds[key] = found
        for place, template in enumerate(self.templates):
            shown = self.jobs[template.scenario].layout.working.shown.get(template.solved, {})
            key = self.seeder.group_of(shown) if place not in self.keys and not template.single else None
            if key and not self.recipe.others:
                self._adopt(place, key, key)
            elif key:
                self.seeds[key].append(place)
                if is_steering(key, self.recipe.classes[key]):
                    self._adopt(place, key, key)

    def drawn_names(self, template: NodeTemplate) -> Sequence[str]:
        """The names that a template's values are made from. Persons, and nodes with a name each, take them in turn."""
        group, job = self.recipe.classes.get(template.group), self.jobs[template.scenario]
        if not (group and group.names) or (self.is_exact and group.count and group.count <= len(group.names)):
            return ()
        return () if kind_of(job.describer.subject(template.solved).classes).family == "person" else group.names

    def _adopt(self, place: int, key: str, group_key: str) -> None:
        template, group = self.templates[place], self.seeder.groups[key]
        self.keys[place], template.group, template.reference = key, group_key, False
        stem = f"{iri_stem(self.job.hints.name(group.cls))}-"
        template.examples_of = (group.cls,) if group.cls in self.seeder.untargeted else template.examples_of
        if group.blank:
            template.stem, template.numbering = f"_:{stem}", None
        elif template.single and not template.targeted:
            template.stem = f"<{self.job.scope.base}{stem}"
        template.most = 1 if template.single else UNLIMITED

    def redirect(self, link: SolvedLink) -> tuple[int, ...]:
        """The groups that a link leads to, where the scenario has it lead to a node of a listed class."""
        target, limits = self.templates[link.target], link.limits
        if self.recipe.others:
            return ()
        wished = (q.shape for prop in limits.ahead for q in prop.qualified if q.least)
        shapes = [*limits.demands, *(shape for shape in wished if self.evaluation.meets(target.solved, shape))]
        classes = {cls for shape in shapes for cls in shape.classes}
        if target.borrowed or target.targeted or not (classes or target.classes):
            return ()
        wanted = classes if classes and limits.floor else set(self.working.shown[target.solved]) or classes
        places = (place for key in self.recipe.classes for place in self.seeds.get(key, ()))
        fitting = (place for place in places if wanted <= self.templates[place].classes and self._meets(place, shapes))
        return tuple(place for place in fitting if self._accepts(place, link))

    def _accepts(self, place: int, link: SolvedLink) -> bool:
        """Whether a template's own shapes and recipe let it be at the far end of a link."""
        source, rules = self.templates[link.place], self.seeder.groups[self.keys[place]].properties
        limits = VariationLimits(self.layout, source.solved, link.predicate, self.templates[place].solved)
        back = (rules[step.predicate].source for step in limits.steps if step.inverse and step.predicate in rules)
        names = (source.group, self.keys.get(link.place))
        is_taken = any(isinstance(to, LinkTargets) and to.to and to.to.keys().isdisjoint(names) for to in back)
        return not is_taken and self._meets(link.place, [prop.each for prop in limits.behind if prop.each])

    def _meets(self, place: int, shapes: Collection[Shape]) -> bool:
        node = self.templates[place].solved
        bound = self.working.requirements[node]
        return all(shape in bound or (is_flat(shape) and self.evaluation.holds(node, shape)) for shape in shapes)

    def steer(self) -> list[Quota]:
        for place, key in self.keys.items():
            self._enter(self.templates[place])
            self._steer(place, self.seeder.groups[key])
        for place in self.keys:
            self._drop_inverses(place)
        if not self.recipe.others:
            self._leave_out_unneeded()
        quotas = []
        for key, group in self.recipe.classes.items():
            places = tuple(place for place in self.keys if self.templates[place].group == key)
            if group.count is not None and places and not (self.recipe.others and key == group.cls):
                name = self._short(key) if is_iri(key) else key
                quotas.append(Quota(name, places, group.count, group.fixed, group.line))
        for key, instance in self.instances.items():
            if instance.iri:
                template = self.templates[self.seeds[key][0]]
                template.solved, template.stem, template.numbering = instance.iri, "", None
        return quotas

    def _steer(self, place: int, group: ClassRecipe) -> None:
        template, cells = self.templates[place], columns(group)
        if (instance := self.instances.get(self.keys[place])) and instance.label:
            cells = self._naming(template, [instance.label], group) | cells
        elif group.names and not self.drawn_names(template):
            cells = self._naming(template, group.names, group) | cells
        sources = [rule.source for rule in group.properties.values()]
        pers = [source.per for source in sources if isinstance(source, Series | Walk) and source.per]
        linked = {link.predicate for link in template.links}
        rules = {p: PropertyRecipe() for p in (*cells, *(per for per in pers if per in linked))}
        rules = {p: rule for p, rule in rules.items() if p not in group.properties} | group.properties
        slots, links = template.values, template.links
        template.values = [slot for slot in slots if slot.predicate not in rules or slot.predicate == RDF.type]
        template.links = [link for link in links if link.predicate not in rules]
        if group.closed:
            template.values = [slot for slot in template.values if self._is_needed(template, slot)]
            template.links = [link for link in template.links if self._is_needed(template, link)]
        for predicate, rule in rules.items():
            if rule.is_left_out:
                continue
            limits = VariationLimits(self.layout, template.solved, predicate, "")
            fanout = Fanout(rule.count) if rule.count else Fanout.between(*(max(limits.floor, 1),) * 2)
            usual = [link for link in links if link.predicate == predicate]
            if isinstance(rule.source, LinkTargets) and predicate in cells:
                template.steered.append(self._values(place, predicate, PropertyRecipe(), fanout, [], cells[predicate]))
            if ((source := rule.source) and isinstance(source, LinkTargets) and (source.to or usual)) or (
                not source and usual and predicate not in cells
            ):
                template.steered += self._links(place, predicate, rule, fanout, usual, predicate in pers)
            else:
                own = [slot for slot in slots if slot.predicate == predicate]
                template.steered.append(self._values(place, predicate, rule, fanout, own, cells.get(predicate, ())))
        self._note_order(template, rules)
        self._note_languages(template)

    def _is_needed(self, template: NodeTemplate, part: ValueSlot | LinkTemplate) -> bool:
        """Whether the shapes call for it."""
        if isinstance(part, LinkTemplate) and (part.incoming[0] or not template.single):
            return part.required or part.incoming[0] > 0
        value = part.solved if isinstance(part, ValueSlot) else ""
        return (
            part.predicate == RDF.type or VariationLimits(self.layout, template.solved, part.predicate, value).required
        )

    def _naming(self, template: NodeTemplate, labels: Sequence[str], group: ClassRecipe) -> Columns:
        """Labels, as the values of each property that would have held the node's name."""
        name = self.job.describer.writer.name(self.job.describer.subject(template.solved))
        holders = {
            s.predicate: language(s.solved) for s in template.values if is_literal(s.solved) and text(s.solved) == name
        }
        is_open = all(s.closed is None for s in self.working.requirements[template.solved] if isinstance(s, Shape))
        if not holders and is_open and not group.closed:
            holders = {RDFS.label: None}
        return {p: tuple((literal(label, language=tag),) for label in labels) for p, tag in holders.items()}

    def _values(
        self,
        place: int,
        predicate: Term,
        rule: PropertyRecipe,
        fanout: Fanout,
        slots: list[ValueSlot],
        cells: tuple[tuple[Term, ...], ...],
    ) -> SteeredProperty:
        node, step, demands = self.templates[place].solved, Step(predicate), self.layout.optionals.demands
        specs = [*filter(None, self.working.about(node).get(predicate, {}).values())]
        specs = specs or [spec for need in demands.needs(node, step)[:1] for spec in demands.specs(node, step, need)]
        spec = next((s for s in specs if s.datatype == rule.datatype), specs[0] if specs else None)
        fixed = tuple(value for prop in demands.constraints(node, step) for value in prop.has_values)
        key = next((slot.key for slot in slots if slot.key), None)
        is_key = (place, predicate) in self.hard_keys or bool(spec and spec.unique and not slots)
        series, source = (key.series if key else predicate) if is_key else "", rule.source
        if isinstance(source, TextPattern) and is_key:
            sample = drawing.sampler(rule, spec, self.job.describer.writer.language)(0) or '""'
            exact = replace(spec or ValueSpec(predicate), patterns=((f"^(?:{source.regex})$", ""),))
            key = numbering(series, exact, sample, UNLIMITED)
        elif cells or not (
            source is None or (is_key and isinstance(source, FakerValues) and key and key.form == "appended")
        ):
            key = None
        series = key.series if key else series
        classes = next((need.classes for need in demands.needs(node, step)), ()) if source else ()
        return SteeredProperty(predicate, rule, fanout, spec, tuple(slots), None, cells, fixed, classes, key, series)

    def _links(
        self, place: int, predicate: Term, rule: PropertyRecipe, fanout: Fanout, usual: list[LinkTemplate], ranks: bool
    ) -> Iterator[SteeredProperty]:
        """`ranks` says that a series follows the link."""
        template, source = self.templates[place], rule.source if isinstance(rule.source, LinkTargets) else LinkTargets()
        is_named = bool(source.to) and source.to.keys() <= self.instances.keys() and fanout.least == len(source.to)
        is_named = is_named and self.keys[place] in self.instances
        branches = self._branches(source, usual, is_named)
        if not branches:
            raise self.recipe.error(f"{self._short(predicate)} has nothing to lead to.", rule.line)
        targets = [to for branch in branches for to in branch.places]
        limits = [VariationLimits(self.layout, template.solved, predicate, self.templates[to].solved) for to in targets]
        # A kind of value that the shapes require, and that the recipe's targets need not be, stays beside them.
        kinds = [q.shape for prop in limits[0].ahead for q in prop.qualified if q.least]
        if (kept := [link for link in usual if link.required]) and not all(self._meets(to, kinds) for to in targets):
            template.links += [
                replace(k, fanout=Fanout.between(*(k.bounds[0],) * 2), bounds=(k.bounds[0],) * 2) for k in kept
            ]
            taken = sum(link.bounds[0] for link in kept)
            fanout = Fanout(
                tuple(r._replace(least=max(r.least - taken, 0), most=max(r.most - taken, 0)) for r in fanout.ranges)
            )
            others = {to for link in kept for to in link.targets}
            branches = tuple(b for b in branches if others.isdisjoint(b.places)) or branches
        lacking = {
            to: each.incoming[0] for to, each in zip(targets, limits, strict=True) if self._lacks(place, to, each)
        }
        least = (
            min(lacking.get(to, 0) for to in targets if to in lacking or self.keys.get(to) not in self.instances)
            if lacking
            else 0
        )
        most = min(each.incoming[1] or UNLIMITED for each in limits)
        inverse = source.inverse or self._inverse(place, source.owned, targets, usual)
        if inverse:
            back = [VariationLimits(self.layout, self.templates[to].solved, inverse, template.solved) for to in targets]
            least, most = max(least, min(b.floor for b in back)), min(most, *(b.most or UNLIMITED for b in back))
        is_key = any(each.keys for each in limits) or any(link.incoming[1] == 1 for link in usual if not source.to)
        owned = source.owned or (source.skew is None and not source.to and any(link.owned for link in usual))
        tracked = most < UNLIMITED or any(step.reversed() in self.watched for step in limits[0].steps)
        most = 1 if source.owned or (is_key and source.skew is None) else most
        pool = OWNED if owned and not least else (predicate, template.group if not (least or tracked) else None)
        if is_named:
            least, most, owned, pool, tracked = 1, 1, False, (place, predicate), True
        elif least or most < UNLIMITED or owned:
            branches = tuple(
                branch._replace(places=self._unclaimed(branch.places, predicate, lacking if least else None))
                for branch in branches
            )
        is_dealt = least or most < UNLIMITED or owned or tracked or inverse or ranks or source.skew == 0
        presence = 1 if rule.presence is None else rule.presence
        if place in targets and not fanout.least and fanout.most:
            share, fanout = fanout.without_zero()
            presence, rule = presence * share, rule.model_copy(update={"presence": presence * share})
        stretch = (limits[0].most or UNLIMITED) if rule.count is None and owned and not ranks else fanout.most
        if fanout.most:
            link = LinkTemplate(
                predicate,
                (),
                branches,
                Pairing.DEALT if is_dealt else Pairing.DRAWN,
                presence,
                fanout,
                (fanout.least, stretch),
                (least, most),
                owned,
                0 if ranks and source.skew is None else source.skew,
                inverse,
                pool,
                tracked,
                steered=True,
            )
            yield SteeredProperty(predicate, rule, fanout, link=link)

    def _lacks(self, place: int, target: int, limits: VariationLimits) -> bool:
        """Whether a target needs links of this kind, and has not got the like by an inverse property of its own."""
        source, own = self.templates[place].solved, self._certain(target)
        is_met = any(step.inverse and step.predicate in own for step in limits.steps)
        kinds = [q.shape for prop in limits.behind for q in prop.qualified if q.least]
        counts = any(prop.least for prop in limits.behind) or any(self.evaluation.meets(source, kind) for kind in kinds)
        return counts and not is_met

    def _certain(self, place: int) -> set[Term]:
        """The properties that the recipe gives to every copy of a template."""
        rules = self.seeder.groups[self.keys[place]].properties.items() if place in self.keys else ()
        always = ((p, rule) for p, rule in rules if rule.presence in (None, 1) and not rule.when)
        return {p for p, rule in always if all(part.least for part in rule.count or ())}

    def _branches(self, source: LinkTargets, usual: list[LinkTemplate], is_named: bool) -> tuple[TargetBranch, ...]:
        if not source.to:
            return (TargetBranch(tuple(dict.fromkeys(to for link in usual for to in link.targets))),)
        branches = tuple(
            TargetBranch(tuple(self.seeds[name]), w) for name, w in source.to.items() if w and self.seeds[name]
        )
        return (TargetBranch(tuple(to for branch in branches for to in branch.places)),) if is_named else branches

    def _unclaimed(self, places: tuple[int, ...], predicate: Term, lacking: Collection[int] | None) -> tuple[int, ...]:
        """Without the named instances that another already links to by this property, or that need no such link."""
        ids = (name for instance in self.instances.values() for name in instance.links.get(predicate, ()))
        claimed = {place for name in ids for place in self.seeds[name]}
        claimed |= {at for at in places if lacking and at not in lacking and self.keys.get(at) in self.instances}
        return tuple(place for place in places if place not in claimed) or places

    def _inverse(self, place: int, owned: bool, targets: list[int], usual: list[LinkTemplate]) -> Term | None:
        """The property with which the scenario writes a link backwards too, or with which a part names its owner."""
        back = (link for to in targets for link in self.templates[to].links if owned and place in link.targets)
        found = [*(link.inverse for link in usual), *(link.predicate for link in back if link.bounds == (1, 1))]
        steered = {p for to in targets if to in self.keys for p in self.seeder.groups[self.keys[to]].properties}
        return next((predicate for predicate in found if predicate and predicate not in steered), None)

    def _drop_inverses(self, place: int) -> None:
        """A steered link says all there is to say between its ends, by its inverse too."""
        for link in (prop.link for prop in self.templates[place].steered if prop.link):
            back = {
                step.predicate for step in self.working.contract.roles.implied(Step(link.predicate)) if step.inverse
            }
            for target in (self.templates[to] for to in link.targets):
                gone = {link.inverse, *(back if link.incoming[0] else ())}
                is_back = [
                    place in k.targets and (k.predicate in gone or (k.predicate in back and not k.required))
                    for k in target.links
                ]
                target.links = [k for k, dropped in zip(target.links, is_back, strict=True) if not dropped]

    def _note_order(self, template: NodeTemplate, rules: Mapping[Term, PropertyRecipe]) -> None:
        for prop in self.working.comparisons.get(template.solved, ()):
            for than, strict in prop.less:
                if isinstance(prop.path, Step) and not rules.keys().isdisjoint((prop.path.predicate, than.predicate)):
                    template.ordered.append((prop.path.predicate, than.predicate, strict))

    def _note_languages(self, template: NodeTemplate) -> None:
        made_up = [prop.slots[0] for prop in template.steered if prop.slots and not (prop.recipe.source or prop.cells)]
        for slot in (*template.values, *made_up) if self.recipe.languages else ():
            specs = [*filter(None, self.working.about(template.solved).get(slot.predicate, {}).values())]
            if not specs or slot.key or not is_literal(slot.solved) or specs[0].datatype not in _TAGGABLE:
                continue
            is_prose = datatype(slot.solved) == XSD.string and (slot.predicate == RDFS.label or " " in slot.solved)
            if language(slot.solved) or (is_prose and text(slot.solved)[:1].isalpha()):
                allowed, limits = specs[0].languages, VariationLimits(self.layout, template.solved, slot.predicate, "")
                tags = [
                    t.lower()
                    for t in self.recipe.languages
                    if not allowed or any(language_matches(t, a) for a in allowed)
                ]
                if tags := tags[: (limits.most or UNLIMITED) // len(specs)]:
                    is_unique = any(prop.unique_language for prop in limits.ahead)
                    template.languages |= {} if is_unique and len(specs) > 1 else {slot.predicate: tuple(tags)}

    def _leave_out_unneeded(self) -> None:
        """A class that the recipe does not list has instances only where a link needs them."""
        templates, seeds = self.templates, {place for places in self.seeds.values() for place in places}

        def is_wanted(place: int) -> bool:
            return place in seeds or templates[place].borrowed or not templates[place].classes

        for template in templates:
            template.links = [
                k for k in template.links if k.required or k.incoming[0] or all(map(is_wanted, k.targets))
            ]
        named = {t.solved: place for place, t in enumerate(templates) if t.single}
        given = {named[v] for p in seeds for prop in templates[p].steered for v in _spelt_out(prop) if v in named}
        for place in given:
            template = templates[place]
            template.least, template.links = 1, [link for link in template.links if self._is_needed(template, link)]
            template.values = [slot for slot in template.values if self._is_needed(template, slot)]
        kept = [*seeds, *given, *(place for place, template in enumerate(templates) if template.targeted)]
        while True:
            reached = set(reachable(kept, lambda at: (to for link in templates[at].all_links for to in link.targets)))
            fed = {(k.predicate, to) for at in reached for k in templates[at].all_links for to in k.targets}
            needing = (
                place
                for place, template in enumerate(templates)
                for link in template.links
                if link.incoming[0] and any(to in reached and (link.predicate, to) not in fed for to in link.targets)
            )
            if (source := next(needing, None)) is None:
                break
            kept.append(source)
        pointed = {to for at in reached for k in templates[at].all_links for to in k.targets if at not in k.targets}
        for place, template in enumerate(templates):
            if place not in reached:
                template.most, template.links, template.steered = 0, [], []
            group = self.recipe.classes.get(template.group)
            has_named = any(instance.group == template.group for instance in self.instances.values())
            is_root = place in seeds and group and group.count is None and place not in pointed and not has_named
            template.idle = not is_root and not (place in seeds and group and group.count is not None)
            if is_root:
                template.least = max(_FEW // len(self.seeds[template.group]), 1)

    def _short(self, term: Term) -> str:
        return self.job.prefixes.shorten(term)


_TAGGABLE = (None, RDF.langString, RDFS.Literal)


def _spelt_out(prop: SteeredProperty) -> list[Term]:
    return constants_of(replace(prop, slots=()))
