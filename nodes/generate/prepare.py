"""Load the inputs, settle the contract and lay out the scenario."""

from dataclasses import asdict
from typing import Any, cast
from uuid import uuid4

from ...adapters.loader import Source, load_rules
from ...adapters.loading.background_text import load_context
from ...adapters.loading.schemas import load_inputs
from ...adapters.storage.artifacts import Artifacts
from ...core.errors import InputError
from ...core.generation.given.overlap import inputs_beside
from ...core.generation.inheritance import with_ancestors
from ...core.generation.job import namespace_of
from ...core.generation.untargeted import with_example_targets
from ...core.ontology.declarations import declared_classes
from ...core.rdf.document import Loaded
from ...core.rdf.terms import Term, is_iri
from ...core.shapes.model import reachable
from ...core.shapes.schema import Inputs, Schema
from ...state.events import announce
from ...state.generate import GenerateInput, JobReference, RunConfig
from ...tools.roles import GENERATE_ROLES, allowed
from .commit import checked_store
from .consistency import empty_classes, refuse_counts
from .given_data import check_given, for_given, load_given, stored
from .query_input import requested_queries
from .recipe_input import requested_recipe
from .recipe_output import saves_recipe
from .resources import GenerateResources

LONGEST_PROMPT = 8000


def prepare(resources: GenerateResources, state: GenerateInput) -> dict[str, Any]:
    run_config, store = _run_config(resources, state), checked_store(resources, state)
    settings = resources.settings
    announce("prepare", "Reading the input")
    given = load_given(state, settings)
    sources = [cast(list[Source], files) for files in (state.ontologies, state.shapes)]
    # A recipe may declare all of its terms.
    inputs = (
        load_inputs(*sources, settings=settings) if any(sources) or not state.recipe else Inputs(Loaded(), Loaded())
    )
    inputs, counts = with_example_targets(
        inputs_beside(inputs.sorted_by_content(), given.merged()),
        {} if state.recipe else state.counts,
        namespace_of(state.base),
    )
    prefixes = inputs.prefixes
    rules = [asdict(rule) for file in state.rules for rule in load_rules(cast(Source, file), settings, prefixes)]
    options = state.model_dump(include={"seed", "richness", "locale", "base"}) | {"counts": counts}
    if "worker" in run_config["models"]:
        options["with_model"] = True
    reference = JobReference(
        inputs=Artifacts(settings).put(inputs.dumps()),
        reasoner=state.reasoner,
        options=options,
        rules=rules,
        plan=None,
        plan_locale=None,
        **stored(given, settings),
    )
    schema, seconds = resources.schema(reference, inputs), settings.reasoner_timeout
    has_model = bool(run_config["models"].keys() & {"supervisor", "worker"})
    queries, query_files = requested_queries(state, schema.prefixes, has_model, settings)
    if recipe := requested_recipe(state, schema, settings):
        reference["recipe"] = Artifacts(settings).put(recipe.model_dump_json())
        if recipe.locale and state.locale == GenerateInput.model_fields["locale"].default:
            options["locale"] = recipe.locale
    # A layout that has an instance of an empty class is made again. So ask first if the run is large, or if the
    # solver works from published shapes and cannot see such a class itself.
    early = {*filter(is_iri, declared_classes(schema.own))} if state.triples and not recipe else set()
    early |= _classes_of_shapes(schema) if schema.published and not recipe else set()
    if empty := empty_classes(schema, early, seconds):
        reference["empty_classes"] = empty
    announce("prepare", "Laying out the scenario")
    job = resources.job(reference, inputs)
    check_given(job, settings)
    announce("prepare", "Checking the classes with the reasoner")
    if empty := empty | empty_classes(schema, job.instantiated - early, seconds):
        groups = recipe.classes.values() if recipe else ()
        listed = {cls: 1 for group in groups if group.count != 0 for cls in group.types}
        refuse_counts(job, {**job.scope.counts, **listed}, empty)
        reference["empty_classes"] = empty
    return {
        **resources.first_round(resources.job(reference, inputs)),
        "job": reference,
        "commission": for_given(run_config, job, settings),
        "store": store,
        "saves_recipe": saves_recipe(state),
        "query_request": queries,
        "files": [
            *(str(path.absolute()) for path in (*inputs.paths, *given.paths)),
            *(recipe.files if recipe else ()),
            *query_files,
        ],
        **dict.fromkeys(("draft", "patches", "ledger", "consistency", "asked_change", "plan_edits")),
        **dict.fromkeys(("verdict", "wishes", "edit_problems"), ""),
        **{name: [] for name in ("reopened", "batches", "digest", "violations", "history", "edits", "reviews")},
        **{name: {} for name in ("attempts", "withdrawn", "revision")},
        "plan_problems": [],
    }


def _classes_of_shapes(schema: Schema) -> set[Term]:
    """The classes that the shapes target or ask for, with those above them."""
    contract = schema.contract
    asked = (cls for shape in reachable(contract.targeted()) for cls in shape.classes)
    return {*filter(is_iri, with_ancestors(contract.taxonomy, {*contract.by_class, *asked}))}


def _run_config(resources: GenerateResources, state: GenerateInput) -> RunConfig:
    """Whatever is wrong with the models or their tools is found before any is called."""
    settings, gateway, prompt = resources.settings, resources.gateway, (state.prompt or "").strip()
    budget = resources.budget(state)
    models = {role: name for role in GENERATE_ROLES if (name := gateway.name(role))}
    if (prompt or state.documents) and not models.keys() & {"supervisor", "worker"}:
        raise InputError(
            f"a {'prompt' if prompt else 'context'} needs a model. Add one, such as --model ollama:qwen3:8b or "
            "--model openai:gpt-6-luna, or set OWLSMITH_MODEL."
        )
    if len(prompt) > LONGEST_PROMPT:
        raise InputError(f"the prompt is longer than {LONGEST_PROMPT:,} characters. Give long texts with --context.")
    for role in GENERATE_ROLES:
        allowed(role, settings)
    for role in models:
        gateway.check(role, budget)
    texts = (load_context(cast(Any, file), settings) for file in state.documents)
    stored = {f"{n}. {name}": Artifacts(settings).put(text) for n, (name, text) in enumerate(texts, 1)}
    human = state.review == "human"
    return RunConfig(
        run=uuid4().hex, prompt=prompt, documents=stored, budget=asdict(budget), models=models, human=human
    )
