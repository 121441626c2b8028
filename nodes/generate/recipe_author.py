"""A model writes a recipe once. It is checked and sent back, and one that is mostly unusable is not taken."""

from dataclasses import replace

from ...adapters.models import ModelUnavailable
from ...core.errors import InputError
from ...core.generation.job import Job
from ...core.generation.recipes.drafts import RecipeDraft, Trial, finished
from ...core.generation.recipes.faker_providers import PROVIDERS
from ...core.generation.recipes.from_layout import starting_recipe
from ...core.generation.recipes.model_reply import ProposedRecipe, read_reply
from ...core.generation.recipes.vocabulary_text import RecipeVocabulary
from ...core.generation.recipes.writer import Remarks
from ...prompts import blocks, prompt
from ..model_session import Message, ModelSession

_REPLY_TOKENS = 12_000
_VOCABULARY_TOKENS = 16_000
_ATTEMPTS = 3
_PROBLEMS_SHOWN = 20
_ENOUGH_DECISIONS = 5


def authored_recipe(session: ModelSession, job: Job, request: str, trial: Trial) -> RecipeDraft:
    length = session.reply_size(_REPLY_TOKENS)
    opening, best = _opening(session, job, request, length), None
    messages = opening
    for _ in range(_ATTEMPTS):
        if (reply := session.ask(messages, length)) is None:
            break
        proposed = read_reply(reply["text"], job)
        proposed = proposed._replace(problems=[*filter(None, [reply["problem"]]), *proposed.problems])
        if proposed.decisions and not (proposed.problems or proposed.gaps) and (refusal := trial(proposed.recipe)):
            proposed = proposed._replace(gaps=[str(refusal)])
        if best is None or _worth(proposed) >= _worth(best):
            best = proposed
        if not (problems := [*proposed.problems, *proposed.gaps]):
            break
        again = "\n".join([prompt("generate/recipe_again"), *problems[:_PROBLEMS_SHOWN]])
        messages = [*opening, {"role": "assistant", "content": reply["text"]}, {"role": "user", "content": again}]
    if session.entry["timeouts"] and not session.entry["answers"]:
        raise ModelUnavailable(f"{session.entry['notes'][-1]} Raise the setting model_timeout, or use another model.")
    notes = [note.partition(": ")[2] for note in dict.fromkeys(session.entry["notes"])]
    fault = best.problems[0] if best and best.problems else "it says too little" if best else "no reply"
    if best and best.decisions >= max(min(_ENOUGH_DECISIONS, len(job.scope.properties)), len(best.problems), 1):
        header = [f"Written by {session.gateway.name(session.role)}, and checked against the shapes."]
        header += [f"The request: {request}"] if request else []
        left_out = [f"Left out: {problem}" for problem in best.problems]
        draft = finished(best.recipe, job.schema, Remarks(header), [*notes, *left_out], trial)
        if draft.builds:
            return replace(draft, by_model=True)
        fault = draft.notes[-1]
    starting = starting_recipe(job, trial)
    said = f"The model gave no usable recipe ({fault.rstrip('.')}), so this is the one that needs no model."
    return replace(starting, notes=(*notes, said, *starting.notes))


def _worth(proposed: ProposedRecipe) -> tuple[int, int]:
    return proposed.decisions - len(proposed.problems), -len(proposed.gaps)


def _opening(session: ModelSession, job: Job, request: str, length: int) -> list[Message]:
    system = prompt("generate/recipe").replace("{providers}", ", ".join(PROVIDERS))

    def messages(vocabulary: str) -> list[Message]:
        task = blocks(vocabulary=vocabulary, request=request)
        return [{"role": "system", "content": system}, {"role": "user", "content": task}]

    room = session.room(length) - session.size(messages("")) - 100
    if room < 100:
        raise InputError("the prompt does not fit the model's context. Shorten it, or use a model with more.")
    used = (cls for cls in job.layout.units if cls in job.known_classes)
    classes = dict.fromkeys((*used, *job.scope.classes))
    vocabulary = RecipeVocabulary(job).of(classes, min(room, _VOCABULARY_TOKENS), attributes=True)
    if vocabulary.endswith("for lack of room.)"):
        session.note("the vocabulary did not fit the model's context, so it wrote from a shortened one.")
    return messages(vocabulary)
