"""Compile solved scenarios into a mould."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from random import Random

from ...rdf.graph import Graph
from ...rdf.paths import TYPE
from ...rdf.terms import Term, is_blank, is_iri, is_literal, local_name
from ...rdf.vocabulary import OWL, RDF, RDFS, SH, SKOS
from ...shapes.model import Shape
from ..fill_values import Slot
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


def compile_mould(
    scenarios: Sequence[Scenario],
    cutter: ValueTemplateCompiler,
    counts: Mapping[Term, int],
    richness: Richness,
    triples: int,
) -> BulkTemplate:
    return _Compiler(scenarios, cutter, counts, richness, triples).mould()


def _drawn(world: WorkingGraph, node: Term) -> ValueSpec | None:
    """What was asked of a made-up address, such as a home page, that then had to be described."""
    incoming = (step for step in world.links.get(node, ()) if step.inverse)
    wants = (world.about(s).get(step.predicate, {}).get(node) for step in incoming for s in world.values(node, step))
    return next(filter(None, wants), None)


def _declared_keys(graph: Graph) -> list[tuple[Term, frozenset[Term]]]:
    """Published shapes seldom repeat these, but a reasoner would merge any two nodes that shared one."""
    keys = [(cls, frozenset(graph.items(head))) for cls, head in graph.pairs(OWL.hasKey)]
    return keys + [(OWL.Thing, frozenset([p])) for p in graph.subjects(RDF.type, OWL.InverseFunctionalProperty)]


class _Compiler:
    def __init__(
        self,
        scenarios: Sequence[Scenario],
        cutter: ValueTemplateCompiler,
        counts: Mapping[Term, int],
        richness: Richness,
        triples: int,
    ) -> None:
        self.scenarios, self.cutter, self.counts, self.triples = scenarios, cutter, counts, triples
        self.job = job = scenarios[0].job
        self.chances = _CHANCES[richness]
        self.delicate = delicate_steps(job.schema.contract)
        self.patterns: list[NodeTemplate] = []
        self.places: dict[tuple[int, Term], int] = {}
        self.singles: dict[Term, int] = {}
        self.numberings: dict[tuple[Term, ValueSpec], Numbering] = {}
        self.by_class: dict[Term, list[int]] = defaultdict(list)
        self.by_predicate: dict[Term, dict[int, None]] = defaultdict(dict)
        # A query that names a property twice may be looking for two nodes with one value.
        queries = [re.findall(r"[:#/](\w+)", query) for _, query in job.schema.validator.shapes.pairs(SH.select)]
        self.twice = {name for names in queries for name in names if names.count(name) > 1}
        self.declared = _declared_keys(job.schema.graph) if job.schema.published else []
        literals = sum(is_literal(o) for _, data, _ in scenarios for _, _, o in data)
        # The author takes a third of a millisecond for a value, which a longer run can afford more often.
        self.stencils = max(2, min(24, min(max(triples // 500, min(triples // 8, 2800)), 20_000) // max(literals, 1)))

    def mould(self) -> BulkTemplate:
        for number, (job, data, _) in enumerate(self.scenarios):
            nodes = job.layout.world.nodes
            linked = (o for _, p, o in data if p != RDF.type and o in nodes and nodes[o].role == "new")
            # A member of a code list may have no triple of its own, and still need the one that lists it.
            given = job.layout.world.is_given
            listed = (o for s, p, o in data if p != RDF.type and given(o) and s in nodes and nodes[s].role != "new")
            for node in dict.fromkeys((*data.all_subjects(), *linked, *listed)):
                self._enter(number, node)
        for (number, node), place in self.places.items():
            for _, predicate, value in self.scenarios[number].data.triples(node):
                if (number, value) in self.places:
                    self.by_predicate[predicate][self.places[number, value]] = None
            for cls in self.patterns[place].classes if not self.patterns[place].reference else ():
                self.by_class[cls].append(place)
        for place in range(len(self.patterns)):
            self._describe(place)
        stems = {pattern.stem for pattern in self.patterns}
        taken = (found for term in self.job.glossary.terms if (found := _NUMBERED.fullmatch(term)))
        first = sorted((int(found[2]), found[1]) for found in taken if found[1] in stems)
        return BulkTemplate(
            self.patterns, self.job.brief.seed, dict(self.counts), {stem: number for number, stem in first}
        )

    def _enter(self, number: int, node: Term) -> None:
        job = self.scenarios[number].job
        world, casting = job.layout.world, job.layout.offers.casting
        facts = world.nodes.get(node)
        # A target node that counts the instances of a class has counted this one.
        classes = (cls for cls in world.values(node, TYPE) if cls in world.contract.by_node)
        counted = any(world.on_step.get(cls, {}).get(TYPE.reversed()) for cls in classes)
        targeted = node in world.contract.by_node or (counted and not world.is_given(node))
        pattern = NodeTemplate(node, number, borrowed=world.is_given(node), targeted=targeted)
        if not pattern.borrowed:
            above = world.contract.taxonomy.ancestors
            types = self.scenarios[number].data.objects(node, RDF.type)
            pattern.classes = frozenset(kind for cls in types for kind in above(cls))
        need = Need(tuple(duty for duty in world.duties.get(node, ()) if isinstance(duty, Shape)))
        lists = (whole for step in job.glossary.code_lists.to_list.values() for whole in world.values(node, step))
        is_stand_in = facts and facts.noun and any(whole in job.glossary.terms for whole in lists)
        if facts and facts.role == "new" and not (pattern.targeted or is_stand_in):
            minted = _NUMBERED.fullmatch(node) if is_blank(node) or node.startswith(f"<{job.brief.base}") else None
            if is_iri(node) and (need.patterns or need.max_length is not None):
                want = ValueSpec(
                    "", "iri", min_length=need.min_length, max_length=need.max_length, patterns=need.patterns
                )
                way = self._numbering("names", want, node)
                pattern.numbering = way if way.form != "appended" or minted else None
            elif minted:
                pattern.stem = minted[1]
            elif _MADE_UP.match(node):
                pattern.numbering = self._numbering("names", ValueSpec("", "iri"), node)
            coded = SKOS.Concept in pattern.classes or any(map(casting.is_code_list, world.values(node, TYPE)))
            pattern.reference = coded and bool(facts.noun or SKOS.Concept not in self.job.brief.classes)
            pattern.reference &= pattern.classes.isdisjoint(self.counts)
        elif facts and facts.role == "named" and (want := _drawn(world, node)):
            pattern.numbering = self._numbering("names", want, node)
        if pattern.single and node in self.singles:
            self.places[number, node] = self.singles[node]
            return
        self.places[number, node] = len(self.patterns)
        if pattern.single:
            self.singles[node] = len(self.patterns)
        self.patterns.append(pattern)

    def _numbering(self, series: Term, want: ValueSpec, sample: Term) -> Numbering:
        alike = series, replace(want, index=0)
        if alike not in self.numberings:
            self.numberings[alike] = numbering(series, want, sample, self.triples)
        return self.numberings[alike]

    def _describe(self, place: int) -> None:
        pattern = self.patterns[place]
        job, data, _ = self.scenarios[pattern.scenario]
        node, world = pattern.solved, job.layout.world
        triples = data.triples(node)
        pattern.values = [ValueSlot(p, 1, o) for _, p, o in triples if p == RDF.type]
        ties = {(p, o): VariationLimits(job.layout, node, p, o) for _, p, o in triples if p != RDF.type}
        free = job.filler.slots(node) if node in world.nodes and not pattern.single else {}
        # The scenario has the author's values where the layout has plain ones, in the same order.
        plain = {
            (p, o): old
            for p, objects in data.about(node).items()
            if len(olds := list(world.about(node).get(p, ()))) == len(objects)
            for o, old in zip(objects, olds, strict=True)
            if world.about(node)[p][old]
        }
        ties |= {(p, o): VariationLimits(job.layout, node, p, old) for (p, o), old in plain.items()}
        slots = {(p, old): free[p, old] for (p, _), old in plain.items() if (p, old) in free}
        if slots:
            compared = [ties[slot].compared for slot, old in plain.items() if (slot[0], old) in slots]
            pattern.stencils = self.cutter.cut(job, node, slots, compared, self.stencils)
        places = {slot: at for at, slot in enumerate(slots)}
        wants = {(p, o): want for (p, o), old in plain.items() if (want := world.about(node)[p][old])}
        keyed = self._keyed(pattern, ties, wants)
        for (p, o), tie in ties.items():
            chance = 1.0 if tie.required or p == RDFS.label or pattern.single else self._chance(pattern, p)
            if (pattern.scenario, o) in self.places:
                pattern.links.append(self._link(place, p, o, tie, chance, (p, o) in keyed))
                continue
            want, at = wants.get((p, o)), places.get((p, plain.get((p, o), "")), -1)
            key = None
            if want and ((p, o) in keyed or tie.exclusive):
                key = self._numbering(tie.series, want, o)
            elif want and not tie.compared and (local_name(p) in self.twice or _IDENTIFIER.match(want.name)):
                key = way if (way := self._numbering(p, want, o)).capacity >= self.triples else None
            elif tie.exclusive or (p, o) in keyed:
                choices = self._options(pattern, p, o, tie, True)
                key = Numbering(tie.series, "listed", len(choices), places=choices)
            bounded = want and (want.patterns or want.low or want.high or want.min_length or want.max_length)
            options = () if want or pattern.single else self._options(pattern, p, o, tie, tie.replaceable)
            pattern.values.append(
                ValueSlot(p, chance, o, at, options * (len(options) > 1), want if bounded else None, key)
            )

    def _keyed(
        self, pattern: NodeTemplate, ties: Mapping[Slot, VariationLimits], wants: Mapping[Slot, ValueSpec]
    ) -> set[Slot]:
        """For each key, the values of the one of its properties that is easiest to keep unique."""
        parts: dict[Hashable, list[Slot]] = defaultdict(list)
        for slot, tie in ties.items():
            for key in tie.keys:
                parts[key].append(slot)
        for cls, predicates in self.declared:
            slots = [slot for slot in wants if slot[0] in predicates and not ties[slot].compared]
            if (cls == OWL.Thing or cls in pattern.classes) and {p for p, _ in slots} == predicates:
                parts[cls, predicates] = slots

        def ease(slot: Slot) -> int:
            if slot in wants:
                return min(self._numbering(ties[slot].series, wants[slot], slot[1]).capacity, self.triples)
            return self.triples - 1 if slot[1] in ties[slot].world.own_nodes() else 0

        return {slot for slots in parts.values() for slot in slots if slot[0] == max(slots, key=ease)[0]}

    def _chance(self, pattern: NodeTemplate, predicate: Term) -> float:
        return Random(f"{self.job.brief.seed} {pattern.stem} {predicate}").uniform(*self.chances)

    def _options(self, pattern: NodeTemplate, p: Term, o: Term, tie: VariationLimits, free: bool) -> tuple[Term, ...]:
        """The other members of a list or a code list that would do as well."""
        job, data, _ = self.scenarios[pattern.scenario]
        if not free or len(data.objects(pattern.solved, p)) > 1:
            return (o,)
        glossary = job.glossary
        kinds = list(glossary.graph.objects(o, RDF.type)) if glossary.is_individual(o) else []
        fellows = min(
            (glossary.individuals.get(cls, []) for cls in kinds if cls in glossary.individuals), key=len, default=[]
        )
        alike = (other for other in fellows[:500] if set(glossary.graph.objects(other, RDF.type)) == set(kinds))
        lists = [shape.among for shape in tie.demands if shape.among is not None]
        usable = (other for other in (lists[0] if lists else alike) if not glossary.ontology.is_retired(other))
        return tuple(dict.fromkeys((o, *(other for other in usable if tie.met_by(job.layout, other)))))

    def _link(self, place: int, p: Term, o: Term, tie: VariationLimits, chance: float, keyed: bool) -> LinkTemplate:
        pattern = self.patterns[place]
        job, data, _ = self.scenarios[pattern.scenario]
        world, at = job.layout.world, self.places[pattern.scenario, o]
        target, values = self.patterns[at], len(data.objects(pattern.solved, p))
        mutual = not target.single and any(pattern.solved in found for found in data.about(o).values())
        if (tie.needed_by_object or mutual) and place not in target.brings:
            target.brings.append(place)
        facts, exclusive = world.nodes.get(o), tie.exclusive or keyed
        role = Role(tuple(world.values(o, TYPE))[:1], facts.noun if facts else "")
        personal = is_blank(o) or job.layout.offers.casting.is_personal(role)
        personal = personal and not target.reference and target.classes.isdisjoint(self.counts)
        local = not target.single and any(step.reversed() in self.delicate for step in tie.steps)
        if exclusive or mutual or personal or tie.on_a_path:
            link = LinkTemplate(p, 1.0 if mutual else chance, (at,), owned=True, exclusive=exclusive, local=local)
            if keyed or mutual or personal or target.single or len(data.subjects(p, o)) > 1 or tie.sharers < 2:
                return link
            return link._replace(sharers=min(tie.sharers, _MOST_FURTHER))
        room = _MOST_FURTHER if tie.room is None else (tie.room - values) // values
        others = self._others(place, at, p, tie) if tie.replaceable and values == 1 and not local else []
        return LinkTemplate(
            p, chance, (at, *others), room=0 if target.reference or target.single else max(room, 0), local=local
        )

    def _others(self, place: int, at: int, p: Term, tie: VariationLimits) -> list[int]:
        """Other patterns that a link could lead to: subclasses, other branches, and other scenarios' nodes."""
        source, target = self.patterns[place], self.patterns[at]
        if target.borrowed:
            return [
                self._borrowed(target, o) for o in self._options(source, p, target.solved, tie, True)[1:_MOST_TARGETS]
            ]
        classes = [cls for shape in tie.demands for cls in shape.classes if not (target.reference or target.single)]
        wide = min((self.by_class[cls] for cls in classes), key=len, default=[])
        others = []
        for other in dict.fromkeys((*self.by_predicate[p], *(wide if len(wide) <= 4 * _MOST_TARGETS else ()))):
            pattern = self.patterns[other]
            # A link among a node's own kind keeps its direction, so that no hierarchy turns into a circle.
            if other == at or pattern.borrowed or pattern.stem == source.stem or is_blank(pattern.solved):
                continue
            layout = self.scenarios[pattern.scenario].job.layout
            noun = getattr(layout.world.nodes.get(pattern.solved), "noun", "")
            natural = noun == getattr(tie.world.nodes.get(target.solved), "noun", "")
            # Where no class is required, one property may mean different things to different classes.
            natural = natural and (bool(classes) or pattern.classes == target.classes)
            if natural and tie.met_by(layout, pattern.solved):
                others.append(other)
        return others[:_MOST_TARGETS]

    def _borrowed(self, like: NodeTemplate, individual: Term) -> int:
        if individual not in self.singles:
            data = self.scenarios[like.scenario].data
            types = [ValueSlot(RDF.type, 1, cls) for cls in data.objects(like.solved, RDF.type)]
            self.singles[individual] = len(self.patterns)
            self.patterns.append(NodeTemplate(individual, like.scenario, borrowed=True, values=types))
        return self.singles[individual]
