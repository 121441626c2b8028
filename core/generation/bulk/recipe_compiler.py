"""Apply what a recipe says of each property to the templates of its groups."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...rdf.literals import language_matches
from ...rdf.paths import Step
from ...rdf.terms import Term, datatype, is_literal, language, literal, text
from ...rdf.vocabulary import RDF, RDFS, XSD
from ...shapes.model import Shape
from ..recipes import drawing
from ..recipes.model import FakerValues, LinkTargets, PropertyRecipe, Series, TextPattern, Walk
from ..values import ValueSpec
from ..values.kinds import kind_of
from .fanout import ONE, Fanout
from .recipe_groups import RecipeGroups
from .recipe_seeding import Columns, columns
from .steered_links import SteeredLinkCompiler, drop_inverses
from .template import UNLIMITED, SteeredProperty, ValueSlot
from .unique_values import numbering

_TAGGABLE = (None, RDF.langString, RDFS.Literal)


class RecipeCompiler:
    """Steers the templates of a recipe's groups.

    Args:
        groups: The templates, by group.
        watched: The steps whose values must all be in view when a node is validated.
        hard_keys: The properties of each template whose values a constraint makes unique.
        is_exact: Whether counts are exact, and not proportions.
    """

    def __init__(
        self, groups: RecipeGroups, watched: Collection[Step], hard_keys: Collection[tuple[int, Term]], is_exact: bool
    ) -> None:
        self.groups, self.templates, self.recipe = groups, groups.templates, groups.recipe
        self.watched, self.hard_keys, self.is_exact = watched, hard_keys, is_exact

    def drawn_names(self, place: int) -> Sequence[str]:
        """The names that a template's values are made from. Persons, and nodes with a name each, take them in turn."""
        template = self.templates[place]
        group = self.recipe.classes.get(template.group)
        if not (group and group.names) or (self.is_exact and group.count and group.count <= len(group.names)):
            return ()
        subject = self.groups.job(place).describer.subject(template.solved)
        return () if kind_of(subject.classes).family == "person" else group.names

    def compile(self) -> None:
        groups = self.groups
        if groups.is_all_stated():
            # The scenario may have met the shapes in other ways, which would add links and types to the stated ones.
            for place, template in enumerate(self.templates):
                template.links = [] if self.is_exact or groups.instance(place) else template.links
            for place in (place for place in groups.keys if self.is_exact or groups.instance(place)):
                template, types = self.templates[place], groups.group(place).types
                template.values = [s for s in template.values if s.predicate != RDF.type or s.solved in types]
        for place in groups.keys:
            self._steer(place)
        for place in groups.keys:
            drop_inverses(groups, place)
        if not self.recipe.others:
            if self.is_exact:
                groups.leave_out_filled()
            groups.leave_out_unneeded()
        for place, template in enumerate(self.templates):
            if (instance := groups.instance(place)) and instance.iri:
                template.solved, template.stem, template.numbering = instance.iri, "", None

    def _steer(self, place: int) -> None:
        template, group = self.templates[place], self.groups.group(place)
        cells = self._names(place) | columns(group)
        sources = [rule.source for rule in group.properties.values()]
        pers = [source.per for source in sources if isinstance(source, Series | Walk) and source.per]
        slots, links = template.values, template.links
        implied = (*cells, *(link.predicate for link in links if link.predicate in pers))
        rules = {p: PropertyRecipe() for p in implied if p not in group.properties} | group.properties
        template.values = [slot for slot in slots if slot.predicate not in rules or slot.predicate == RDF.type]
        template.links = [link for link in links if link.predicate not in rules]
        if group.closed:
            self.groups.keep_required(place)
            template.links = [link for link in template.links if not self.groups.is_stated(place, link.predicate)]
        for predicate, rule in ((p, rule) for p, rule in rules.items() if not rule.is_left_out):
            source, usual = rule.source, [link for link in links if link.predicate == predicate]
            limits = self.groups.limits(place, predicate)
            fanout = Fanout(rule.count) if rule.count else Fanout.exactly(max(limits.floor, 1))
            is_link = (source.to or usual) if isinstance(source, LinkTargets) else usual and not source
            if predicate in cells or not is_link:
                # Every node has the values that the shapes name, whatever the recipe adds to them.
                fixed = dict.fromkeys(value for each in limits.ahead for value in each.has_values)
                template.values += (ValueSlot(predicate, 1, value) for value in fixed)
                is_added = fixed and source and not rule.count and len(fixed) < (limits.most or UNLIMITED)
                own = tuple(slot for slot in slots if slot.predicate == predicate and slot.solved not in fixed)
                left = ONE if is_added else fanout.less(len(fixed)) if predicate not in cells else fanout
                prop = SteeredProperty(predicate, rule, left, slots=own, cells=cells.get(predicate, ()))
                template.steered.append(self._with_constraints(place, prop))
            if is_link and (source or predicate not in cells):
                compiler = SteeredLinkCompiler(self.groups, place, predicate, rule, usual)
                template.steered += filter(None, [compiler.compile(fanout, self.watched, predicate in pers)])
        for prop in self.groups.job(place).layout.working.comparisons.get(template.solved, ()):
            for than, strict in prop.less:
                if isinstance(prop.path, Step) and not rules.keys().isdisjoint((prop.path.predicate, than.predicate)):
                    template.ordered.append((prop.path.predicate, than.predicate, strict))
        made_up = [
            prop.slots[0]
            for prop in template.steered
            if prop.slots and not (prop.recipe.source or prop.cells or prop.recipe.language)
        ]
        for slot in (*template.values, *made_up) if self.recipe.languages else ():
            if tags := self._languages(place, slot):
                template.languages[slot.predicate] = tags

    def _names(self, place: int) -> Columns:
        """An instance's label or a group's names, as the values of each property that would have held a name."""
        template, group, job = self.templates[place], self.groups.group(place), self.groups.job(place)
        instance = self.groups.instance(place)
        names = [instance.label] if instance and instance.label else () if self.drawn_names(place) else group.names
        if not names:
            return {}
        usual = job.describer.writer.name(job.describer.subject(template.solved))
        texts = (slot for slot in template.values if is_literal(slot.solved))
        holders = {slot.predicate: language(slot.solved) for slot in texts if text(slot.solved) == usual}
        shapes = (each for each in job.layout.working.requirements[template.solved] if isinstance(each, Shape))
        if not (holders or group.closed) and all(shape.closed is None for shape in shapes):
            holders = {RDFS.label: None}
        return {p: tuple((literal(name, language=tag),) for name in names) for p, tag in holders.items()}

    def _specs(self, place: int, predicate: Term) -> list[ValueSpec]:
        about = self.groups.job(place).layout.working.about(self.templates[place].solved)
        return [spec for spec in about.get(predicate, {}).values() if spec]

    def _with_constraints(self, place: int, prop: SteeredProperty) -> SteeredProperty:
        node, step, source = self.templates[place].solved, Step(prop.predicate), prop.recipe.source
        demands = self.groups.job(place).layout.optionals.demands
        needs = demands.needs(node, step)[:1]
        specs = self._specs(place, step.predicate) or [s for need in needs for s in demands.specs(node, step, need)]
        prop = replace(
            prop,
            spec=next((spec for spec in specs if spec.datatype == prop.recipe.datatype), next(iter(specs), None)),
            classes=needs[0].classes if needs and source else (),
        )
        return self._with_key(place, prop)

    def _with_key(self, place: int, prop: SteeredProperty) -> SteeredProperty:
        """Values are numbered where they are made up or follow a pattern. Any others are only checked."""
        source, spec = prop.recipe.source, prop.spec
        key = next((slot.key for slot in prop.slots if slot.key), None)
        if (place, prop.predicate) not in self.hard_keys and not (spec and spec.unique and not prop.slots):
            return replace(prop, key=key, key_series=key.series) if key and not (source or prop.cells) else prop
        series = key.series if key else prop.predicate
        if isinstance(source, TextPattern):
            sample = drawing.sampler(prop.recipe, spec, self.groups.job(place).describer.writer.language)(0) or '""'
            exact = replace(spec or ValueSpec(prop.predicate), patterns=((f"^(?:{source.regex})$", ""),))
            key = numbering(series, exact, sample, UNLIMITED)
        elif prop.cells or (source and not (isinstance(source, FakerValues) and key and key.form == "appended")):
            key = None
        return replace(prop, key=key, key_series=series)

    def _languages(self, place: int, slot: ValueSlot) -> tuple[str, ...]:
        """The recipe's languages that a made-up text is in. A person's name is in all, and a code in none."""
        specs, value = self._specs(place, slot.predicate), slot.solved
        if not specs or slot.key or not is_literal(value) or specs[0].datatype not in _TAGGABLE:
            return ()
        is_prose = datatype(value) == XSD.string and (slot.predicate == RDFS.label or " " in value)
        limits = self.groups.limits(place, slot.predicate)
        is_crowded = len(specs) > 1 and any(prop.unique_language for prop in limits.ahead)
        if is_crowded or not (language(value) or (is_prose and text(value)[:1].isalpha())):
            return ()
        allowed = specs[0].languages or ("*",)
        tags = [tag.lower() for tag in self.recipe.languages if any(language_matches(tag, each) for each in allowed)]
        own = self._language_of(place, slot)
        if own:
            self.templates[place].untranslated.update(tag for tag in tags if not language_matches(tag, own))
            tags = [tag for tag in tags if language_matches(tag, own)]
        return tuple(tags[: (limits.most or UNLIMITED) // len(specs)])

    def _language_of(self, place: int, slot: ValueSlot) -> str:
        """English, or for the recipe's own names its first language. A person's name has none."""
        describer = self.groups.job(place).describer
        subject = describer.subject(self.templates[place].solved)
        if text(slot.solved) != describer.writer.name(subject):
            return "en"
        if kind_of(subject.classes).family == "person":
            return ""
        return self.recipe.languages[0].lower() if self.drawn_names(place) else "en"
