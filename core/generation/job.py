"""One generation job: the schema, scope and layout, all derived from the inputs so that any process can rebuild it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial

from ..errors import InputError
from ..ontology.declarations import declared_classes
from ..ontology.inferred_hierarchy import check_depth
from ..rdf.document import Loaded
from ..rdf.graph import Graph, to_lines
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_address, is_iri
from ..rdf.write import serialise
from ..shapes.model import reachable
from ..shapes.schema import EXAMPLE_TARGETS, Schema
from ..store import Rule, apply_rules
from .bulk.recipe_seeding import RecipeSeeder, class_totals, is_steering
from .draft import Draft, graph_of
from .fill_values import NodeDescriber
from .given.context import anchor_dates, given_names
from .given.misplaced import instance_files
from .given.seeding import nodes_of
from .iri_comments import opaque_label
from .iri_templates import templated_iris
from .plan import Plan, Thing
from .recipes.model import Recipe
from .rules_and_targets import AdvancedFeatures
from .scope import DEFAULT_BASE, Richness, Scope, check_counts, resolve_counts, subject_matter
from .solver.goals import Progress
from .solver.scenario_layout import ScenarioLayout, lay_out
from .solver.triple_rules import AbsentTriple
from .values import NodeValueWriter
from .vocabulary_hints import VocabularyHints


@dataclass(frozen=True)
class Options:
    seed: int = 0
    richness: Richness = "balanced"
    counts: Mapping[str, int] = field(default_factory=dict)
    locale: str = "en_US"
    base: str = DEFAULT_BASE
    with_model: bool = False  # then the layout also has the values that only a model can make believable


class Job:
    def __init__(
        self,
        schema: Schema,
        options: Options,
        rules: Sequence[Rule] = (),
        plan: Plan | None = None,
        progress: Progress = lambda *_: None,
        given: Loaded | None = None,
        recipe: Recipe | None = None,
        lay_out: Callable[..., ScenarioLayout] = lay_out,
        absent: Sequence[AbsentTriple] = (),
        seed_queries: Callable[..., None] | None = None,
    ) -> None:
        base = namespace_of(options.base)
        writer = NodeValueWriter(options.seed, options.locale, plan.place if plan else "")
        self.plan = plan = plan or Plan()
        self.schema, contract = schema, schema.contract
        self.rules = rules
        self.given_files = given = given or Loaded()
        self.given = given.merged()
        self.typed_strings = schema.typed_strings.union(*(document.typed_strings for document in given.roots))
        self.prefixes = _with_base(_with_those_of(given, recipe, schema.prefixes), base)
        check_depth(contract.taxonomy, self.prefixes)
        self.hints = VocabularyHints(schema.graph, contract.taxonomy, writer.language, self.prefixes)
        classes, properties = subject_matter(contract, schema.own, self.hints)
        if not (
            classes or recipe or (schema.published and (contract.by_node or contract.by_step or contract.by_query))
        ):
            hint = _ONLY_DATA if instance_files(schema) else ""
            raise InputError(_NO_TARGETS if schema.published else _NO_CLASSES + hint, schema.inputs.names)
        is_advanced = schema.published and schema.validator.reads_whole_graph
        self.features = AdvancedFeatures(contract, schema.validator) if is_advanced else None
        known = {
            *(cls for target in (self.features.targets if self.features else ()) for cls in target.pattern.classes),
            *classes,
            *declared_classes(schema.graph),
            *(c for s in reachable(contract.targeted()) for c in s.classes),
        }
        self.known_classes = known
        planned = {} if len(self.given) else plan.counts  # a plan does not know how many the given data has
        counts = planned | resolve_counts(options.counts, known, self.hints, self.prefixes)
        check_counts(counts if not planned else {}, contract, self.prefixes)
        has_examples = any(document.name == EXAMPLE_TARGETS for document in schema.inputs.documents)
        self.untargeted = {shape for shape in contract.shapes if is_iri(shape)} if has_examples else set()
        self.recipe, self.seeder = recipe, recipe and RecipeSeeder(recipe, self.untargeted)
        groups = recipe.classes.items() if recipe else ()
        is_seeded = recipe and (not recipe.others or recipe.instances or any(is_steering(*each) for each in groups))
        if recipe and recipe.others:
            counts |= {cls: 0 for cls, number in class_totals(recipe, contract.taxonomy).items() if not number}
        self.scope = Scope(
            tuple(classes),
            tuple(properties),
            counts,
            options.richness,
            options.seed,
            base,
            plan,
            self.given,
            with_model=options.with_model,
            seed_recipe=self.seeder if is_seeded else None,
            seed_queries=seed_queries,
            absent=absent,
            covers_all=not seed_queries and (not recipe or recipe.others),
        )
        self.layout = lay_out(contract, self.hints, self.prefixes, self.scope, self.features, progress)
        self.hints.given_names = given_names(self.given, self.layout.working, self.hints, writer)
        anchor_dates(self.given, self.layout.working, self.hints)
        self.describer = NodeDescriber(self.layout, self.hints, writer)

    def with_recipe(self, recipe: Recipe) -> "Job":
        """The same layout, for a recipe that adds only counts and values to what it was laid out for."""
        job = copy(self)
        job.recipe, job.seeder = recipe, RecipeSeeder(recipe, self.untargeted)
        job.seeder.nodes = self.seeder.nodes if self.seeder else {}
        return job

    @property
    def instantiated(self) -> set[Term]:
        """The classes that the layout has an instance of."""
        return {cls for cls in self.known_classes if self.layout.working.pools.get(cls)}

    @cached_property
    def things(self) -> dict[Term, Thing]:
        """The plan's things that were built, by their nodes."""
        nodes = self.layout.planned
        return {nodes[thing.id]: thing for thing in self.plan.things if thing.id in nodes}

    def describe(self, unit: Term, attempt: int = 0) -> Draft:
        return {node: to_lines(self.describer.describe(node, attempt)) for node in self.layout.units[unit]}

    @cached_property
    def described(self) -> Draft:
        """Every node as the solver describes it, which is what a model's values fall back to."""
        return {node: text for unit in self.layout.units for node, text in self.describe(unit).items()}

    def graph(self, draft: Draft, pending: Collection[Term] = ()) -> Graph:
        """The draft's triples. Units that no worker has had yet stand in with the layout's plain values."""
        working = self.layout.working
        plain = {node: to_lines(working.triples(node)) for unit in pending for node in self.layout.units[unit]}
        return self.concluded(graph_of(plain | dict(draft), working.nodes))

    def concluded(self, data: Graph) -> Graph:
        """The data with what the rules conclude. A value that a rule works out replaces one that was made up.

        The given triples are always there, whatever a repair or a model has done to the draft.
        """
        if not all(triple in data for triple in self.given):
            data = Graph((*data, *self.given))
        if not self.rules:
            return data
        about = self.layout.working.about
        worked_out = {(s, p) for s, p, _ in apply_rules(data, self.schema.graph, self.rules)}
        made_up = {(s, p) for s, p in worked_out if about(s).get(p) and all(about(s)[p].values())}
        kept = Graph(triple for triple in data if triple[:2] not in made_up or triple in self.given)
        kept.update(apply_rules(kept, self.schema.graph, self.rules))
        return kept

    def pending(self, draft: Draft) -> list[Term]:
        """The units that have a node with no description yet."""
        return [unit for unit, nodes in self.layout.units.items() if not all(node in draft for node in nodes)]

    def unit_of(self, focus: Term) -> Term:
        """Who answers for a focus node: its own unit, or for a bare value that of a node which has it."""
        working, units = self.layout.working, self.layout.units
        owners = (working.nodes[node].unit for node in (focus, *working.neighbours(focus)) if node in working.nodes)
        return next((unit for unit in owners if unit in units), next(iter(units), focus))

    def final_names(self, data: Graph) -> dict[Term, Term]:
        names = templated_iris(data, self.layout.working, self.hints, self.scope.seed, self.scope.base)
        own = nodes_of(self.given)
        return {node: name for node, name in names.items() if node not in own and name not in own}

    def turtle(self, data: Graph, renamed: bool = True) -> str:
        """Without `renamed`, the nodes keep their names though their classes have IRI templates."""
        names = self.final_names(data) if renamed else {}
        triples = ((names.get(s, s), p, names.get(o, o)) for s, p, o in data)
        label = partial(opaque_label, self.hints.ontology, self.hints.language)
        return serialise(triples, "turtle", self.prefixes.namespaces, self.typed_strings, label)


def namespace_of(base: str) -> str:
    if not is_address(base):
        raise InputError(f"the base {base!r} is not an absolute IRI, such as {DEFAULT_BASE}")
    return base if base.endswith(("/", "#", ":")) else f"{base}/"


def _with_those_of(given: Loaded, recipe: Recipe | None, prefixes: Prefixes) -> Prefixes:
    taken = prefixes.namespaces
    declared = [*(document.prefixes for document in given.roots), recipe.prefixes if recipe else {}]
    own = {name: space for each in declared for name, space in each.items() if name not in taken}
    return Prefixes(taken | own) if own else prefixes


def _with_base(prefixes: Prefixes, base: str) -> Prefixes:
    taken = prefixes.namespaces
    free = next(name for name in ("ex", "data", *(f"data{n}" for n in range(len(taken)))) if name not in taken)
    return prefixes if base in taken.values() else Prefixes(taken | {free: base})


_NO_CLASSES = "there are no classes to generate from. Declare one with owl:Class or rdfs:Class, or give SHACL shapes."
_ONLY_DATA = " To complete instance data, give it with --from, beside its ontology or shapes."
_NO_TARGETS = (
    "no shape has a target, so there is nothing to generate. Give a shape an sh:targetClass, "
    "or pass an ontology without --shapes."
)
