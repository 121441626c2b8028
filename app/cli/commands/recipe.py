"""`owlsmith recipe`."""

from typing import Annotated

import typer
from typer import Option

from .options import MaxCalls, MaxDollars, MaxTokens, Model, Offline, Ontologies, Quiet, Reasoning, Shapes


def recipe(
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE.yaml", help="Where to write the recipe. - is standard output.")
    ],
    ontologies: Ontologies = None,
    shapes: Shapes = None,
    sample: Annotated[list[str] | None, Option(metavar="DATA", help="Real data to imitate. Repeatable.")] = None,
    model: Model = None,
    prompt: Annotated[str | None, Option(metavar="TEXT", help="What the data should be about, for the model.")] = None,
    max_calls: MaxCalls = None,
    max_tokens: MaxTokens = None,
    max_dollars: MaxDollars = None,
    reasoner: Reasoning = "owl",
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """Write a recipe for generate: one to start from, one that imitates a sample, or one by a model."""
    from ....core.budget import Budget
    from ....nodes.generate.recipe_drafting import draft_recipe
    from ....state.settings import load_settings
    from ..output import printable, refuse_overwriting, say, section, tokens_and_price
    from ..recipe_file import check_recipe_output, deliver_recipe

    files = (ontologies or [], shapes or [], sample or [])
    check_recipe_output(output, [name for names in files for name in names])
    settings, budget = load_settings(offline=offline or None), Budget(max_calls, max_tokens, max_dollars)
    draft = draft_recipe(*files, model=model, prompt=prompt, budget=budget, reasoner=reasoner, settings=settings)
    refuse_overwriting(output, draft.paths)
    deliver_recipe(output, draft.text)
    title = "What had to differ from the sample" if sample else "Notes"
    say(*section(title, [*map(printable, draft.notes)], most=20))
    if not quiet:
        classes = {cls for group in draft.recipe.classes.values() for cls in group.types}
        source = "learned from the sample" if sample else "by the model" if draft.by_model else "made without a model"
        spent = f" ({tokens_and_price(draft.usage)})" if draft.usage else ""
        say(f"Wrote a recipe for {len(classes):,} classes to {output}, {source}{spent}")
    raise typer.Exit(0 if draft.builds else 1)
