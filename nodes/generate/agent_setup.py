"""Give an agent its tools, its reference texts and the parts of its prompt that all roles share."""

from collections.abc import Callable, Collection
from typing import cast

from ...adapters.storage.artifacts import Artifacts
from ...core.budget import estimate_tokens
from ...core.generation.agents.agent_context import AgentContext
from ...core.generation.agents.vocabulary_text import Vocabulary
from ...core.generation.agents.working_copy import WorkingCopy
from ...core.generation.job import Job
from ...core.rdf.terms import Triple
from ...prompts import prompt
from ...state.generate import RunConfig
from ...state.settings import Settings
from ...tools.context import ToolContext
from ...tools.roles import Role, tools_for
from ..agent.conversation import Conversation
from ..model_session import ModelSession

WHOLE_VOCABULARY_TOKENS = 16_000
_DATA_TOKENS = 11_000
# A file of up to this size is shown whole. To read a short rest, an agent spends a turn that sends it all again.
_WHOLE_DATA_TOKENS = 16_000
_TOKENS_A_GUESS, _MOST_GUESSES = 25, 60


def scenario(job: Job, run_config: RunConfig) -> str:
    plan = job.plan
    parts = {
        "Request": run_config["prompt"],
        "Story": plan.story,
        "Language": ", ".join(filter(None, (plan.language, *plan.further_languages))),
        "Cast": "; ".join(plan.cast),
    }
    return "\n".join(f"{title}: {text}" for title, text in parts.items() if text)


def documents(run_config: RunConfig, settings: Settings) -> dict[str, str]:
    return {name: Artifacts(settings).get(reference) for name, reference in run_config["documents"].items()}


def conversation_of(
    session: ModelSession,
    copy: WorkingCopy,
    context: AgentContext,
    run_config: RunConfig,
    settings: Settings,
    *,
    part: str,
    done: Callable[[], bool],
    turns: int,
    without: Collection[str] = (),
) -> Conversation:
    """Fill an agent's context, and give it the prompt of its part and its role's tools, less some of no use here."""
    vocabulary = Vocabulary(copy.job)
    context.contexts = {"Ontology Summary": vocabulary.summary(), "Plan": scenario(copy.job, run_config)}
    if session.role != "worker" or settings.worker.ontology == "whole":
        context.contexts["Ontology"] = vocabulary.of(
            copy.job.scope.classes, 10 * WHOLE_VOCABULARY_TOKENS, attributes=True
        )
    context.contexts |= documents(run_config, settings)
    context.remembered = session.entry["memory"]
    role, on = cast(Role, session.role), ToolContext(settings, copy, copy.store, context)
    return Conversation(role, session, prompt(f"generate/{part}"), tools_for(role, settings, without), on, done, turns)


def guesses(copy: WorkingCopy, session: ModelSession, confirmed: Collection[Triple] = ()) -> str:
    """The guessed links of the nodes that this agent answers for, in at most a tenth of its context."""
    links = [link for link in copy.guessed_links(confirmed) if copy.own is None or link[0] in copy.own]
    most = min(session.room(0) // 10 // _TOKENS_A_GUESS, _MOST_GUESSES)
    shown = "\n".join(" ".join(map(copy.shown, link)) for link in links[:most])
    return f"{shown}\n...".lstrip() if len(links) > most else shown


def data_in_view(copy: WorkingCopy, room: int, *, numbered: bool) -> str:
    """The start of the file, where the plan's things are. The last line says if more follows.

    Only an agent that edits by line needs the numbers.
    """
    most = min(room, _WHOLE_DATA_TOKENS)
    if estimate_tokens(whole := copy.excerpt(1, 8 * most, numbered=numbered)) <= most:
        return whole
    room = min(room, _DATA_TOKENS)
    characters = 3 * room
    while estimate_tokens(view := copy.excerpt(1, characters, numbered=numbered)) > room and characters > 200:
        characters = characters * 4 // 5
    return view
