"""What the steps of one compiled ask graph share: open workspaces, the cache and model sessions."""

import json
from dataclasses import dataclass
from functools import cached_property

from ...adapters.cache.query_cache import QueryCache, open_cache
from ...adapters.models import Gateway
from ...adapters.models.deciders import Purpose, ThresholdDecider, decider_for
from ...adapters.processes.reasoner import check_memberships
from ...adapters.storage.artifacts import digest
from ...adapters.storage.snapshots import code_version, open_snapshot
from ...adapters.workspace import Workspace
from ...core.answers import Answerer
from ...core.budget import Budget
from ...state.ask import AskContext, AskState
from ...state.ledger import usage_of
from ...state.settings import Settings
from ..model_session import ModelSession
from ..resources import GraphResources, Recent

_OPEN_AT_ONCE = 4
_SHAPING = {"ask", "retrieval", "runtime", "lookups", "offline", "context_tokens", "native_tools"}


@dataclass
class OpenWorkspace:
    workspace: Workspace
    seconds: float  # for the OWL reasoner
    embeddings: object  # held so that its id, which is part of this entry's key, is not given to another

    @cached_property
    def answerer(self) -> Answerer:
        return Answerer(self.workspace.store, check_memberships, self.seconds)


class AskResources(GraphResources[AskContext]):
    def __init__(self, settings: Settings | None) -> None:
        super().__init__(settings, AskContext)
        self._opened: Recent[OpenWorkspace] = Recent(_OPEN_AT_ONCE)

    def opened(self, state: AskState) -> OpenWorkspace:
        """The workspace of the state's files. One that is not in memory is rebuilt from the artifact store."""
        content, settings, embeddings = state["graph"]["content"], self.settings, self.context.embeddings
        key = (content, repr(settings), id(embeddings))
        return self._opened.get(
            key,
            lambda: OpenWorkspace(open_snapshot(content, settings, embeddings), settings.reasoner_timeout, embeddings),
        )

    def cache(self, state: AskState) -> QueryCache | None:
        """The query cache, or None if it is off or the question's meaning may depend on earlier turns."""
        turn, settings, embeddings = state["turn"], self.settings, self.context.embeddings
        if not turn["use_cache"] or turn["follow_up"]:
            return None
        embedder = [
            type(embeddings).__name__,
            *(str(getattr(embeddings, name, "")) for name in ("model", "model_name")),
        ]
        shaping = [code_version(), settings.model_dump_json(include=_SHAPING), repr(settings.tools.answerer), embedder]
        prompt = digest(json.dumps([*shaping, turn["samples"] if turn["model"] else 1]))
        return open_cache(settings, state["graph"]["content"], turn["model"] or "", prompt)

    def gateway(self, routed: str | None = None) -> Gateway:
        models = {"default": self.context.model, "answerer": routed, "router": self.settings.runtime.router_model}
        return self.gateway_for(models)

    def session(self, role: str, state: AskState) -> ModelSession:
        left = Budget(**state["turn"]["budget"]).minus(usage_of(state["ledger"]))
        return ModelSession(self.gateway(state["routed"]), role, left)

    def decider(self, purpose: Purpose, session: ModelSession) -> ThresholdDecider | None:
        return decider_for(self.settings, purpose, session.ask)
