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
from ...sparql.query_text import iris
from ..fill_values import Slot
from ..inheritance import with_ancestors
from ..scope import Richness
from ..solver.range_heuristics import Role
from ..solver.value_options import Need
from ..solver.working_graph import WorkingGraph
from ..values import ValueSpec
from .scenarios import Scenario
from .template import BulkTemplate, LinkTemplate, NodeTemplate, ValueSlot
from .unique_values import Numbering, numbering
from .value_templates import ValueTemplateCompiler
from .variation_limits import VariationLimits, delicate_steps

_CHANCES = {"minimal": (1.0, 1.0), "balanced": (0.2, 0.8), "rich": (0.7, 0.98)}  # of an optional property
_MOST_TARGETS = 24
_MOST_FURTHER = 15
_IDENTIFIER = re.compile(r"(?:has )?(?:id|identifier|uuid)$", re.IGNORECASE)
_MADE_UP = re.compile(r"<https?://[^/]*\bexample\.(?:org|net|com)/")  # unlike the address of a real licence or code
_NUMBERED = re.compile(r"(.*-)([0-9]+)>?")


def compile_template(
    scenarios: Sequence[Scenario],
    value_compiler: ValueTemplateCompiler,
    counts: Mapping[Term, int],
    richness: Richness,
    triples: int,
) -> BulkTemplate:
    return _Compiler(scenarios, value_compiler, counts, richness, triples).compile()


def _drawn(working: WorkingGraph, node: Term) -> ValueSpec | None:
    """What was asked of a made-up address, such as a home page, that then had to be described."""
    incoming = (step for step in working.links.get(node, ()) if step.inverse)
    specs = (
        working.about(s).get(step.predicate, {}).get(node) for step in incoming for s in working.values(node, step)
    )
    return next(filter(None, specs), None)


def _declared_keys(graph: Graph) -> list[tuple[Term, frozenset[Term]]]:
    """Published shapes seldom repeat these, but a reasoner would merge any two nodes that shared one."""
    keys = [(cls, frozenset(graph.items(head))) for cls, head in graph.pairs(OWL.hasKey)]
    return keys + [(OWL.Thing, frozenset([p])) for p in graph.subjects(RDF.type, OWL.InverseFunctionalProperty)]


class _Compiler:
    def __init__(
        self,
        scenarios: Sequence[Scenario],
        value_compiler: ValueTemplateCompiler,
        counts: Mapping[Term, int],
        richness: Richness,
        triples: int,
    ) -> None:
        self.scenarios, self.value_compiler, self.counts, self.triples = scenarios, value_compiler, counts, triples
        self.job = job = scenarios[0].job
        self.chances = _CHANCES[richness]
        self.delicate = delicate_steps(job.schema.contract)
        self.templates: list[NodeTemplate] = []
        self.places: dict[tuple[int, Term], int] = {}
        self.singles: dict[Term, int] = {}
        self.numberings: dict[tuple[Term, ValueSpec], Numbering] = {}
        self.by_class: dict[Term, list[int]] = defaultdict(list)
        self.by_predicate: dict[Term, dict[int, None]] = defaultdict(dict)
        # A query that names a property twice may be looking for two nodes with one value.
        queries = [[*map(local_name, iris(text(query)))] for _, query in job.schema.validator.shapes.pairs(SH.select)]
        self.twice = {name for names in queries for name in names if names.count(name) > 1}
        self.declared = _declared_keys(job.schema.graph) if job.schema.published else []
        literals = sum(is_literal(o) for _, data, _ in scenarios for _, _, o in data)
        # The value writer takes a third of a millisecond for a value, which a longer run can afford more often.
        self.variants = max(2, min(24, min(max(triples // 500, min(triples // 8, 2800)), 20_000) // max(literals, 1)))

    def compile(self) -> BulkTemplate:
        for number, (job, data, _) in enumerate(self.scenarios):
            nodes = job.layout.working.nodes
            linked = (o for _, p, o in data if p != RDF.type and o in nodes and nodes[o].role == "new")
            # A member of a code list may have no triple of its own, and still need the one that lists it.
            given = job.layout.working.is_given
            listed = (o for s, p, o in data if p != RDF.type and given(o) and s in nodes and nodes[s].role != "new")
            for node in dict.fromkeys((*data.all_subjects(), *linked, *listed)):
                self._enter(number, node)
        for (number, node), place in self.places.items():
            for _, predicate, value in self.scenarios[number].data.triples(node):
                if (number, value) in self.places:
                    self.by_predicate[predicate][self.places[number, value]] = None
            for cls in self.templates[place].classes if not self.templates[place].reference else ():
                self.by_class[cls].append(place)
        for place in range(len(self.templates)):
            self._describe(place)
        stems = {template.stem for template in self.templates}
        taken = (found for term in self.job.hints.terms if (found := _NUMBERED.fullmatch(term)))
        first = sorted((int(found[2]), found[1]) for found in taken if found[1] in stems)
        return BulkTemplate(
            self.templates, self.job.scope.seed, dict(self.counts), {stem: number for number, stem in first}
        )

    def _enter(self, number: int, node: Term) -> None:
        job = self.scenarios[number].job
        working, heuristics = job.layout.working, job.layout.optionals.heuristics
        facts = working.nodes.get(node)
        # A target node that counts the instances of a class has counted this one.
        classes = (cls for cls in working.values(node, TYPE) if cls in working.contract.by_node)
        counted = any(working.on_step.get(cls, {}).get(TYPE.reversed()) for cls in classes)
        targeted = node in working.contract.by_node or (counted and not working.is_given(node))
        template = NodeTemplate(node, number, borrowed=working.is_given(node), targeted=targeted)
        if not template.borrowed:
            types = self.scenarios[number].data.objects(node, RDF.type)
            template.classes = frozenset(with_ancestors(working.contract.taxonomy, types))
        need = Need(
            tuple(requirement for requirement in working.requirements.get(node, ()) if isinstance(requirement, Shape))
        )
        lists = (whole for step in job.hints.code_lists.to_list.values() for whole in working.values(node, step))
        is_stand_in = facts and facts.noun and any(whole in job.hints.terms for whole in lists)
        if facts and facts.role == "new" and not (template.targeted or is_stand_in):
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
            template.reference = coded and bool(facts.noun or SKOS.Concept not in self.job.scope.classes)
            template.reference &= template.classes.isdisjoint(self.counts)
        elif facts and facts.role == "named" and (spec := _drawn(working, node)):
            template.numbering = self._numbering("names", spec, node)
        if template.single and node in self.singles:
            self.places[number, node] = self.singles[node]
            return
        self.places[number, node] = len(self.templates)
        if template.single:
            self.singles[node] = len(self.templates)
        self.templates.append(template)

    def _numbering(self, series: Term, spec: ValueSpec, sample: Term) -> Numbering:
        alike = series, replace(spec, index=0)
        if alike not in self.numberings:
            self.numberings[alike] = numbering(series, spec, sample, self.triples)
        return self.numberings[alike]

    def _describe(self, place: int) -> None:
        template = self.templates[place]
        job, data, _ = self.scenarios[template.scenario]
        node, working = template.solved, job.layout.working
        triples = data.triples(node)
        template.values = [ValueSlot(p, 1, o) for _, p, o in triples if p == RDF.type]
        all_limits = {(p, o): VariationLimits(job.layout, node, p, o) for _, p, o in triples if p != RDF.type}
        free = job.describer.slots(node) if node in working.nodes and not template.single else {}
        # The scenario has the value writer's values where the layout has plain ones, in the same order.
        plain = {
            (p, o): old
            for p, objects in data.about(node).items()
            if len(olds := list(working.about(node).get(p, ()))) == len(objects)
            for o, old in zip(objects, olds, strict=True)
            if working.about(node)[p][old]
        }
        all_limits |= {(p, o): VariationLimits(job.layout, node, p, old) for (p, o), old in plain.items()}
        slots = {(p, old): free[p, old] for (p, _), old in plain.items() if (p, old) in free}
        if slots:
            compared = [all_limits[slot].compared for slot, old in plain.items() if (slot[0], old) in slots]
            template.value_templates = self.value_compiler.compile(job, node, slots, compared, self.variants)
        places = {slot: at for at, slot in enumerate(slots)}
        specs = {(p, o): spec for (p, o), old in plain.items() if (spec := working.about(node)[p][old])}
        keyed = self._keyed(template, all_limits, specs)
        for (p, o), limits in all_limits.items():
            chance = 1.0 if limits.required or p == RDFS.label or template.single else self._chance(template, p)
            if (template.scenario, o) in self.places:
                template.links.append(self._link(place, p, o, limits, chance, (p, o) in keyed))
                continue
            spec, at = specs.get((p, o)), places.get((p, plain.get((p, o), "")), -1)
            key = None
            if spec and ((p, o) in keyed or limits.exclusive):
                key = self._numbering(limits.series, spec, o)
            elif spec and not limits.compared and (local_name(p) in self.twice or _IDENTIFIER.match(spec.name)):
                key = way if (way := self._numbering(p, spec, o)).capacity >= self.triples else None
            elif limits.exclusive or (p, o) in keyed:
                choices = self._options(template, p, o, limits, True)
                key = Numbering(limits.series, "listed", len(choices), places=choices)
            bounded = spec and (spec.patterns or spec.low or spec.high or spec.min_length or spec.max_length)
            options = () if spec or template.single else self._options(template, p, o, limits, limits.replaceable)
            template.values.append(
                ValueSlot(p, chance, o, at, options if len(options) > 1 else (), spec if bounded else None, key)
            )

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
        return Random(f"{self.job.scope.seed} {template.stem} {predicate}").uniform(*self.chances)

    def _options(
        self, template: NodeTemplate, p: Term, o: Term, limits: VariationLimits, free: bool
    ) -> tuple[Term, ...]:
        """The other members of a list or a code list that would do as well."""
        job, data, _ = self.scenarios[template.scenario]
        if not free or len(data.objects(template.solved, p)) > 1:
            return (o,)
        hints = job.hints
        kinds = list(hints.graph.objects(o, RDF.type)) if hints.is_individual(o) else []
        fellows = min(
            (hints.individuals.get(cls, []) for cls in kinds if cls in hints.individuals), key=len, default=[]
        )
        alike = (other for other in fellows[:500] if set(hints.graph.objects(other, RDF.type)) == set(kinds))
        lists = [shape.among for shape in limits.demands if shape.among is not None]
        usable = (other for other in (lists[0] if lists else alike) if not hints.ontology.is_retired(other))
        return tuple(dict.fromkeys((o, *(other for other in usable if limits.met_by(job.layout, other)))))

    def _link(self, place: int, p: Term, o: Term, limits: VariationLimits, chance: float, keyed: bool) -> LinkTemplate:
        template = self.templates[place]
        job, data, _ = self.scenarios[template.scenario]
        working, at = job.layout.working, self.places[template.scenario, o]
        target, values = self.templates[at], len(data.objects(template.solved, p))
        mutual = not target.single and any(template.solved in found for found in data.about(o).values())
        if (limits.needed_by_object or mutual) and place not in target.brings:
            target.brings.append(place)
        facts, exclusive = working.nodes.get(o), limits.exclusive or keyed
        role = Role(tuple(working.values(o, TYPE))[:1], facts.noun if facts else "")
        personal = is_blank(o) or job.layout.optionals.heuristics.is_personal(role)
        personal = personal and not target.reference and target.classes.isdisjoint(self.counts)
        local = not target.single and any(step.reversed() in self.delicate for step in limits.steps)
        if exclusive or mutual or personal or limits.on_a_path:
            link = LinkTemplate(p, 1.0 if mutual else chance, (at,), owned=True, exclusive=exclusive, local=local)
            if keyed or mutual or personal or target.single or len(data.subjects(p, o)) > 1 or limits.sharers < 2:
                return link
            return link._replace(sharers=min(limits.sharers, _MOST_FURTHER))
        room = _MOST_FURTHER if limits.room is None else (limits.room - values) // values
        others = self._others(place, at, p, limits) if limits.replaceable and values == 1 and not local else []
        return LinkTemplate(
            p, chance, (at, *others), room=0 if target.reference or target.single else max(room, 0), local=local
        )

    def _others(self, place: int, at: int, p: Term, limits: VariationLimits) -> list[int]:
        """Other templates that a link could lead to: subclasses, other branches, and other scenarios' nodes."""
        source, target = self.templates[place], self.templates[at]
        if target.borrowed:
            return [
                self._borrowed(target, o)
                for o in self._options(source, p, target.solved, limits, True)[1:_MOST_TARGETS]
            ]
        classes = [cls for shape in limits.demands for cls in shape.classes if not (target.reference or target.single)]
        wide = min((self.by_class[cls] for cls in classes), key=len, default=[])
        others = []
        for other in dict.fromkeys((*self.by_predicate[p], *(wide if len(wide) <= 4 * _MOST_TARGETS else ()))):
            template = self.templates[other]
            # A link among a node's own kind keeps its direction, so that no hierarchy turns into a circle.
            if other == at or template.borrowed or template.stem == source.stem or is_blank(template.solved):
                continue
            layout = self.scenarios[template.scenario].job.layout
            noun = getattr(layout.working.nodes.get(template.solved), "noun", "")
            natural = noun == getattr(limits.working.nodes.get(target.solved), "noun", "")
            # Where no class is required, one property may mean different things to different classes.
            natural = natural and (bool(classes) or template.classes == target.classes)
            if natural and limits.met_by(layout, template.solved):
                others.append(other)
        return others[:_MOST_TARGETS]

    def _borrowed(self, like: NodeTemplate, individual: Term) -> int:
        if individual not in self.singles:
            data = self.scenarios[like.scenario].data
            types = [ValueSlot(RDF.type, 1, cls) for cls in data.objects(like.solved, RDF.type)]
            self.singles[individual] = len(self.templates)
            self.templates.append(NodeTemplate(individual, like.scenario, borrowed=True, values=types))
        return self.singles[individual]
