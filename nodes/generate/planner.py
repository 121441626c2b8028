"""The supervisor turns the request into a plan, and the solver says how much of it can be built."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ...adapters.models import ModelUnavailable
from ...core.budget import estimate_tokens
from ...core.errors import InputError
from ...core.generation.agents.plan_reading import as_written, harmful_counts, plan_schema, read_plan
from ...core.generation.agents.requested_facts import with_requested_facts
from ...core.generation.agents.vocabulary_text import Vocabulary
from ...core.generation.job import Options
from ...core.generation.plan import Plan
from ...core.generation.plan_edits import edits, with_edits
from ...core.generation.values import NodeValueWriter
from ...prompts import blocks, prompt
from ...state.events import announce
from ...state.generate import GenerateState, JobReference
from ..model_session import Message, ModelSession
from .agent_setup import WHOLE_VOCABULARY_TOKENS, documents
from .resources import GenerateResources

_REPLY_TOKENS = 5000
_DOCUMENT_TOKENS = 30_000
_ATTEMPTS = 2
_PROBLEMS_SHOWN = 15


def plan(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    announce("plan", "Planning the scenario")
    session = resources.session("supervisor", state)
    assert session, "the router comes here only with a supervisor"
    schema, length = plan_schema(resources.job(_unplanned(state["job"]))), session.reply_size(_REPLY_TOKENS)
    messages = _opening(resources, state, session, schema, length)
    best = adopt(resources, state, {})
    for _ in range(_ATTEMPTS):
        reply = session.ask(messages, length, schema=schema)
        if reply is None:
            break
        candidate = adopt(resources, state, reply["value"] or {})
        if _worth(resources, candidate) >= _worth(resources, best):
            best = candidate
        problems = [*filter(None, [reply["problem"]]), *candidate["plan_problems"]][:_PROBLEMS_SHOWN]
        if not problems:
            break
        again = "\n".join(["These parts cannot be used. Reply with the whole plan again, mended:", *problems])
        messages = [
            *messages,
            {"role": "assistant", "content": json.dumps(reply["value"] or {})},
            {"role": "user", "content": again},
        ]
    if session.entry["timeouts"] and not session.entry["answers"]:
        raise ModelUnavailable(f"{session.entry['notes'][-1]} Raise the setting model_timeout, or use another model.")
    if (asked := state.get("asked_change")) and "plan" in asked and "edited" in asked:
        best = _revised(resources, state, best, asked["plan"], asked["edited"])
    if not _worth(resources, best):
        fault = "it gave no usable plan" if session.entry["answers"] else "no plan was made"
        session.note(f"{fault}, so the solver chose the structure.")
    return best | {"ledger": [session.entry]}


def _revised(
    resources: GenerateResources, state: GenerateState, reply: dict[str, Any], shown: dict, edited: dict
) -> dict[str, Any]:
    """The model's new plan with the person's edits, or the plan as it was if the model gave none."""
    merged = with_edits(written_plan(resources, reply), shown, edited) if _worth(resources, reply) else edited
    update = adopt(resources, state, merged)
    rewritten = edits(edited, written_plan(resources, update))
    problems = dict.fromkeys(
        (*(state["plan_problems"] if shown != edited else ()), *reply["plan_problems"], *update["plan_problems"])
    )
    own = [key for key in state.get("plan_edits") or () if tuple(key) not in rewritten]
    return update | {"plan_problems": [*problems], "plan_edits": own}


def written_plan(resources: GenerateResources, update: Mapping[str, Any]) -> dict[str, Any]:
    job = resources.job(update["job"])
    return as_written(job.plan, job)


def adopt(resources: GenerateResources, state: GenerateState, written: Mapping[str, Any]) -> dict[str, Any]:
    """The state update that makes a written plan the run's, less what cannot be built."""
    reference = _unplanned(state["job"])
    plain = resources.job(reference)
    chosen, problems = read_plan(written, plain)
    chosen = with_requested_facts(chosen, state["commission"]["prompt"], plain)
    while True:
        planned = _planned(reference, chosen)
        job = resources.job(planned)
        harmful = harmful_counts(plain, job)
        if not harmful:
            problems += job.layout.refused
            return {"job": planned, "plan_problems": problems, **resources.first_round(job)}
        problems += harmful.values()
        chosen = chosen.model_copy(update={"counts": {c: n for c, n in chosen.counts.items() if c not in harmful}})


def _unplanned(reference: JobReference) -> JobReference:
    return {**reference, "plan": None, "plan_locale": None}


def _planned(reference: JobReference, chosen: Plan) -> JobReference:
    """Unless the user chose a locale, the solver's own names follow the plan's language."""
    locale = None
    if chosen.language and not chosen.language.startswith("en") and reference["options"]["locale"] == Options.locale:
        with suppress(InputError):
            locale = NodeValueWriter(0, chosen.language) and chosen.language
    return {**reference, "plan": chosen.model_dump() if chosen != Plan() else None, "plan_locale": locale}


def _worth(resources: GenerateResources, update: Mapping[str, Any]) -> int:
    job = resources.job(update["job"])
    return bool(job.plan.story) + len(job.plan.things) + len(job.plan.links) - len(job.layout.refused)


def _opening(
    resources: GenerateResources, state: GenerateState, session: ModelSession, schema: dict, length: int
) -> list[Message]:
    run_config, job = state["commission"], resources.job(_unplanned(state["job"]))
    fixed = {
        "request": run_config["prompt"],
        "fixed_counts": ", ".join(f"{job.prefixes.shorten(cls)}: {n}" for cls, n in job.scope.counts.items()),
        "your_earlier_plan": json.dumps(as_written(resources.job(state["job"]).plan, job)) if state["wishes"] else "",
        "what_the_user_wants_changed": state["wishes"],
    }

    def messages(**sections: str) -> list[Message]:
        return [
            {"role": "system", "content": prompt("generate/plan")},
            {"role": "user", "content": blocks(**sections, **fixed)},
        ]

    room = session.room(length) - session.size(messages(), schema=schema) - 100
    if room < 100:
        raise InputError("the prompt does not fit the supervisor's context. Shorten it, or give it with --context.")
    texts = documents(run_config, resources.settings)
    vocabulary = Vocabulary(job).whole(min(room // 2 if texts else room, WHOLE_VOCABULARY_TOKENS))
    if vocabulary.endswith("for lack of room.)"):
        session.note("the vocabulary did not fit its context, so it planned from a shortened one.")
    share = min(room - estimate_tokens(vocabulary), _DOCUMENT_TOKENS) // max(len(texts), 1) - 40
    excerpts = "\n\n".join(f"# {name}\n{_excerpt(session, name, text, share)}" for name, text in texts.items())
    return messages(vocabulary=vocabulary, documents=excerpts)


def _excerpt(session: ModelSession, name: str, text: str, room: int) -> str:
    kept = text[: 5 * max(room, 0)]
    while estimate_tokens(kept) > max(room, 0):
        kept = kept[: len(kept) * 9 // 10]
    if len(kept) < len(text):
        session.note(
            f"only the first {len(kept):,} of {len(text):,} characters of {name} fit into the planning prompt."
        )
        return f"{kept}\n(The rest is not shown, for lack of room.)"
    return text
