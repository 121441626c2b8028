"""Compile solved scenarios into a bulk template: a node template for each of their nodes."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from random import Random

from ...rdf.graph import Graph
from ...rdf.paths import TYPE
from ...rdf.terms import Term, is_blank, is_iri, is_literal, local_name, text
from ...rdf.vocabulary import OWL, RDF, RDFS, SH, SKOS
from ...shapes.model import Shape
from ...shapes.schema import EXAMPLE_TARGETS
from ...sparql.query_text import iris
from ..fill_values import Slot
from ..inheritance import with_ancestors
from ..scope import Richness
from ..solver.class_sorts import Sort
from ..solver.scenario_layout import ScenarioLayout
from ..solver.value_options import Need
from ..solver.working_graph import WorkingGraph
from ..values import ValueSpec
from ..values.date_order import day_of, is_death
from .individuals import Individuals
from .link_compiler import LinkCompiler, SolvedLink
from .recipe_compiler import RecipeCompiler
from .recipe_groups import RecipeGroups
from .recipe_seeding import class_totals
from .rule_reads import RuleReads
from .scenarios import Scenario
from .shape_reads import view_depth
from .template import BulkTemplate, LinkTemplate, NodeTemplate, Pairing, Quota, ValueSlot
from .templated_names import note_iri_template
from .unique_values import Numbering, numbering
from .value_templates import ValueTemplateCompiler
from .variation_limits import VariationLimits, delicate_steps

_CHANCES = {"minimal": (1.0, 1.0), "balanced": (0.2, 0.8), "rich": (0.7, 0.98)}  # of an optional property
_DEAD = 0.1  # the share of nodes with an optional date of death
_SCARCE = 50  # a class that may have fewer instances keeps those of the scenario
_REFERENCES = 5  # copies of a made-up code
_IDENTIFIER = re.compile(r"(?:has )?(?:id|identifier|uuid)$", re.IGNORECASE)
_MADE_UP = re.compile(r"<https?://[^/]*\bexample\.(?:org|net|com)/")  # unlike the address of a real licence or code
_NUMBERED = re.compile(r"(.*-)([0-9]+)>?")


def compile_template(
    scenarios: Sequence[Scenario],
    value_compiler: ValueTemplateCompiler,
    richness: Richness,
    triples: int,
    is_exact: bool,
) -> BulkTemplate:
    """`triples` is about as many as there will be. With `is_exact`, the counts are not proportions."""
    return _Compiler(scenarios, value_compiler, richness, triples).compile(is_exact)


def _drawn(working: WorkingGraph, node: Term) -> ValueSpec | None:
    """What was asked of a made-up address, such as a home page, that then had to be described."""
    incoming = (step for step in working.links.get(node, ()) if step.inverse)
    specs = (
        working.about(s).get(step.predicate, {}).get(node) for step in incoming for s in working.values(node, step)
    )
    return next(filter(None, specs), None)


def _is_implied(layout: ScenarioLayout, node: Term, predicate: Term) -> bool:
    facts = layout.optionals.solver.ontology_facts
    return facts.is_sex(predicate) and bool(facts.genders_implied(node))


def _declared_keys(graph: Graph) -> list[tuple[Term, frozenset[Term]]]:
    """Published shapes seldom repeat these, but a reasoner would merge any two nodes that shared one."""
    keys = [(cls, frozenset(graph.items(head))) for cls, head in graph.pairs(OWL.hasKey)]
    return keys + [(OWL.Thing, frozenset([p])) for p in graph.subjects(RDF.type, OWL.InverseFunctionalProperty)]


class _Compiler:
    def __init__(
        self,
        scenarios: Sequence[Scenario],
        value_compiler: ValueTemplateCompiler,
        richness: Richness,
        triples: int,
    ) -> None:
        self.scenarios, self.value_compiler, self.triples = scenarios, value_compiler, triples
        self.job = job = scenarios[0].job
        assert job.seeder, "even plain counts come as a recipe"
        self.seeder, self.recipe = job.seeder, job.seeder.recipe
        self.counts = {cls: n for cls, n in class_totals(self.recipe, job.hints.taxonomy).items() if n}
        self.chances = _CHANCES[richness]
        self.templates: list[NodeTemplate] = []
        self.places: dict[tuple[int, Term], int] = {}
        self.singles: dict[Term, int] = {}
        self.numberings: dict[tuple[Term, ValueSpec], Numbering] = {}
        self.individuals, self.links = Individuals(), list[SolvedLink]()
        self.hard_keys: set[tuple[int, Term]] = set()  # as against identifiers, which no constraint makes unique
        documents = job.schema.inputs.documents
        self.examples = next((document.graph for document in documents if document.name == EXAMPLE_TARGETS), Graph())
        # A query that names a property twice may be looking for two nodes with one value.
        queries = [[*map(local_name, iris(text(query)))] for _, query in job.schema.validator.shapes.pairs(SH.select)]
        self.twice = {name for names in queries for name in names if names.count(name) > 1}
        self.declared = _declared_keys(job.schema.graph) if job.schema.published else []
        literals = sum(is_literal(o) for _, data, _ in scenarios for _, _, o in data)
        # The value writer takes a third of a millisecond for a value, which a longer run can afford more often.
        self.variants = max(2, min(24, min(max(triples // 500, min(triples // 8, 2800)), 20_000) // max(literals, 1)))

    def compile(self, is_exact: bool) -> BulkTemplate:
        job, templates = self.job, self.templates
        for number, scenario in enumerate(self.scenarios):
            data, nodes = scenario.data, scenario.job.layout.working.nodes
            constants = self.individuals.constants(scenario)
            # A node may have no triple of its own, and still need the links to it.
            linked = (o for _, p, o in data if p != RDF.type and o in nodes and nodes[o].role != "named")
            for node in dict.fromkeys((*data.all_subjects(), *linked)):
                if node not in constants:
                    self._enter(number, node)
        rules = RuleReads(job.rules, job.hints.ontology)
        watched = {*delicate_steps(job.schema.contract), *rules.backwards}
        groups = RecipeGroups([scenario.job for scenario in self.scenarios], self.seeder, templates)
        steering = RecipeCompiler(groups, watched, self.hard_keys, is_exact)
        for place in range(len(templates)):
            self._describe(place, steering.drawn_names(place))
        LinkCompiler(templates, self.links, watched, groups.redirect).compile()
        steering.compile()
        quotas = [*groups.quotas(), *(self._quotas() if self.recipe.others else ())]
        if is_exact or not self.recipe.others:
            self._deal_to_uncounted(quotas)
        for template in templates:
            note_iri_template(template, job.hints, self._numbering, self._specs(template))
        stems = {template.stem for template in templates}
        names = (*job.hints.terms, *(template.solved for template in templates if template.single))
        taken = (found for term in names if (found := _NUMBERED.fullmatch(term)) and found[1] in stems)
        first = sorted(
            (int(found[2]), found[1]) for found in taken if not self.examples.subjects(SH.targetNode, found[0])
        )
        return BulkTemplate(
            templates,
            job.scope.seed,
            self.recipe,
            quotas,
            self.individuals.facts,
            {stem: number for number, stem in first},
            job.scope.base,
            self.value_compiler.locale.code,
            view_depth(job.schema, templates, self.individuals.facts, rules, not self.recipe.others),
            rules.reads_everywhere(templates),
        )

    def _quotas(self) -> list[Quota]:
        """The narrowest classes first."""
        templates, above = self.templates, self.job.schema.contract.taxonomy.ancestors
        return [
            Quota(
                self.job.prefixes.shorten(cls),
                tuple(place for place, t in enumerate(templates) if cls in t.classes or cls in t.examples_of),
                self.counts[cls],
                self.recipe.classes[cls].fixed,
                self.recipe.classes[cls].line,
            )
            for cls in sorted(self.counts, key=lambda cls: (-len(above(cls)), cls))
        ]

    def _deal_to_uncounted(self, quotas: Sequence[Quota]) -> None:
        """Nodes that are there for the sake of some links are as many as those call for, and each gets one."""
        counted = {place for quota in quotas for place in quota.places}

        def dealt(place: int, link: LinkTemplate) -> LinkTemplate:
            is_needed = any(to not in counted and self.templates[to].most > 1 for to in link.targets)
            if link.pairing is not Pairing.DRAWN or not is_needed or place in link.targets:
                return link
            return replace(link, pairing=Pairing.DEALT, pool=link.pool or link.predicate)

        for place, template in enumerate(self.templates):
            template.links = [dealt(place, link) for link in template.links]
            template.steered = [replace(p, link=dealt(place, p.link)) if p.link else p for p in template.steered]

    def _enter(self, number: int, node: Term) -> None:
        job = self.scenarios[number].job
        working, heuristics = job.layout.working, job.layout.optionals.heuristics
        facts = working.nodes.get(node)
        # A target node that counts the instances of a class has counted this one.
        classes = (cls for cls in working.values(node, TYPE) if cls in working.contract.by_node)
        counting = [prop for cls in classes for prop in working.on_step.get(cls, {}).get(TYPE.reversed(), ())]
        bounds = [most for prop in counting for most in (prop.most, *(q.most for q in prop.qualified))]
        is_scarce = self.recipe.others and any(most is not None and most < _SCARCE for most in bounds)
        examples_of = tuple(self.examples.subjects(SH.targetNode, node))
        is_target = node in working.contract.by_node and not examples_of
        targeted = is_target or (bool(counting) and not working.is_given(node))
        template = NodeTemplate(node, number, borrowed=working.is_given(node), targeted=targeted)
        template.examples_of = examples_of
        if not template.borrowed:
            types = self.scenarios[number].data.objects(node, RDF.type)
            template.classes = frozenset(with_ancestors(working.contract.taxonomy, types))
        need = Need(
            tuple(requirement for requirement in working.requirements.get(node, ()) if isinstance(requirement, Shape))
        )
        lists = (whole for step in job.hints.code_lists.to_list.values() for whole in working.values(node, step))
        is_stand_in = facts and facts.noun and any(whole in job.hints.terms for whole in lists)
        if facts and facts.role == "new" and not (is_target or is_scarce or is_stand_in):
            numbered = _NUMBERED.fullmatch(node) if is_blank(node) or node.startswith(f"<{job.scope.base}") else None
            if is_iri(node) and (need.patterns or need.max_length is not None):
                spec = ValueSpec(
                    "", "iri", min_length=need.min_length, max_length=need.max_length, patterns=need.patterns
                )
                way = self._numbering("names", spec, node)
                template.numbering = way if way.form != "appended" or numbered else None
            elif numbered:
                template.stem = numbered[1]
            elif _MADE_UP.match(node):
                template.numbering = self._numbering("names", ValueSpec("", "iri"), node)
            coded = SKOS.Concept in template.classes or any(map(heuristics.is_code_list, working.values(node, TYPE)))
            coded = coded or (bool(facts.noun) and job.layout.optionals.targets.sort(node) == Sort.CODE)
            template.reference = coded and bool(facts.noun or SKOS.Concept not in self.job.scope.classes)
            template.reference &= template.classes.isdisjoint(self.counts)
        elif facts and facts.role == "named" and (spec := _drawn(working, node)):
            template.numbering = self._numbering("names", spec, node)
        if template.single and node in self.singles:
            self.places[number, node] = self.singles[node]
            return
        template.least, template.idle = int(template.targeted), template.borrowed
        template.most = 1 if template.single else _REFERENCES if template.reference else template.most
        self.places[number, node] = len(self.templates)
        if template.single:
            self.singles[node] = len(self.templates)
        self.templates.append(template)

    def _numbering(self, series: Term, spec: ValueSpec, sample: Term) -> Numbering:
        alike = series, replace(spec, index=0)
        if alike not in self.numberings:
            self.numberings[alike] = numbering(series, spec, sample, self.triples)
        return self.numberings[alike]

    def _specs(self, template: NodeTemplate) -> Mapping[Term, Mapping[Term, ValueSpec | None]]:
        return self.scenarios[template.scenario].job.layout.working.about(template.solved)

    def _describe(self, place: int, names: Sequence[str]) -> None:
        template = self.templates[place]
        job, data, _ = self.scenarios[template.scenario]
        node, about = template.solved, self._specs(template)
        triples = [triple for triple in data.triples(node) if triple not in self.individuals.facts.get(triple[2], ())]
        group = self.recipe.classes.get(template.group)
        steered = {*group.properties, *([RDFS.label] if group.names else ())} if group else ()
        is_untyped = group and group.cls == RDFS.Resource
        types = (o for _, p, o in triples if p == RDF.type and not (is_untyped and o == RDFS.Resource))
        template.values = [ValueSlot(RDF.type, 1, cls) for cls in types]
        template.dates = {p: job.describer.date_name(node, p) for _, p, o in triples if day_of(o)}
        all_limits = {(p, o): VariationLimits(job.layout, node, p, o) for _, p, o in triples if p != RDF.type}
        free = job.describer.slots(node) if node in job.layout.working.nodes and not template.single else {}
        # The scenario has the value writer's values where the layout has plain ones, in the same order.
        plain = {
            (p, o): old
            for p, objects in data.about(node).items()
            if len(olds := list(about.get(p, ()))) == len(objects)
            for o, old in zip(objects, olds, strict=True)
            if about[p][old]
        }
        all_limits |= {(p, o): VariationLimits(job.layout, node, p, old) for (p, o), old in plain.items()}
        slots = {(p, old): free[p, old] for (p, _), old in plain.items() if (p, old) in free}
        if slots:
            compared = [all_limits[slot].compared for slot, old in plain.items() if (slot[0], old) in slots]
            template.value_templates = self.value_compiler.compile(job, node, slots, compared, self.variants, names)
        places = {slot: at for at, slot in enumerate(slots)}
        specs = {(p, o): spec for (p, o), old in plain.items() if (spec := about[p][old])}
        keyed = self._keyed(template, all_limits, specs)
        for (p, o), limits in all_limits.items():
            if job.layout.needs_model((node, p, plain.get((p, o), o))) and p not in steered:
                continue
            chance = 1.0 if p == RDFS.label or template.single else self._chance(template, p)
            if (target := self.places.get((template.scenario, o))) is not None:
                self.links.append(SolvedLink(place, p, target, limits, chance, (p, o) in keyed, p in steered))
                continue
            spec, at = specs.get((p, o)), places.get((p, plain.get((p, o), "")), -1)
            key, options = None, ()
            if (p, o) in keyed or limits.exclusive:
                choices = () if spec else self._options(template, p, o, limits)
                listed = Numbering(limits.series, "listed", len(choices), places=choices)
                key = self._numbering(limits.series, spec, o) if spec else listed
                if key.capacity < self.triples and (p, o) not in keyed and not limits.is_rigid:
                    key = key.shared_by(limits.incoming[1] or 1)
                if not key.period:
                    self.hard_keys.add((place, p))
            elif spec and not limits.compared and (local_name(p) in self.twice or _IDENTIFIER.match(spec.name)):
                key = way if (way := self._numbering(p, spec, o)).capacity >= self.triples else None
            elif not (spec or template.single) and limits.replaceable and not _is_implied(job.layout, node, p):
                options = self._options(template, p, o, limits)
            bounded = spec and (spec.patterns or spec.low or spec.high or spec.min_length or spec.max_length)
            chance, options = 1.0 if limits.required else chance, options if len(options) > 1 else ()
            template.values.append(ValueSlot(p, chance, o, at, options, spec if bounded else None, key))

    def _keyed(
        self, template: NodeTemplate, all_limits: Mapping[Slot, VariationLimits], specs: Mapping[Slot, ValueSpec]
    ) -> set[Slot]:
        """For each key, the values of the one of its properties that is easiest to keep unique."""
        parts: dict[Hashable, list[Slot]] = defaultdict(list)
        for slot, limits in all_limits.items():
            for key in limits.keys:
                parts[key].append(slot)
        for cls, predicates in self.declared:
            slots = [slot for slot in specs if slot[0] in predicates and not all_limits[slot].compared]
            if (cls == OWL.Thing or cls in template.classes) and {p for p, _ in slots} == predicates:
                parts[cls, predicates] = slots

        def ease(slot: Slot) -> int:
            if slot in specs:
                return min(self._numbering(all_limits[slot].series, specs[slot], slot[1]).capacity, self.triples)
            return self.triples - 1 if slot[1] in all_limits[slot].working.own_nodes() else 0

        return {slot for slots in parts.values() for slot in slots if slot[0] == max(slots, key=ease)[0]}

    def _chance(self, template: NodeTemplate, predicate: Term) -> float:
        if predicate in template.dates and is_death(template.dates[predicate]):
            return min(self.chances[0], _DEAD)
        return round(Random(f"{self.job.scope.seed} {template.stem} {predicate}").uniform(*self.chances), 2)

    def _options(self, template: NodeTemplate, p: Term, o: Term, limits: VariationLimits) -> tuple[Term, ...]:
        """The members of a list that would do as well. Several values of one property each get some of them."""
        scenario = self.scenarios[template.scenario]
        taken = list(scenario.data.objects(template.solved, p))
        others = [
            other for other in self.individuals.suiting(scenario, (template.solved, p, o), limits) if other not in taken
        ]
        return (o, *others[taken.index(o) :: len(taken)])
