"""Run a graph until it ends or waits for a person. The command line, the chat and the server all do so here.

On a cluster, Aegra does the streaming and keeps the checkpoints, so a worker needs only `next_input`.
"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Self

from langgraph.runtime import RunControl
from langgraph.types import Command, StateSnapshot
from langsmith import tracing_context

from ..adapters.records import STREAM_MODES, Recorder
from ..adapters.storage.runs import WAITING, Run, Runs
from ..state.checkpoints import open_checkpointer
from ..state.settings import Settings


def next_input(
    state: StateSnapshot, metadata: Mapping[str, str], request: Any, answers: Mapping[str, Any] | None = None
) -> Any:
    """Choose what to send to a graph: the request to start, answers to an interrupt, or None to carry on.

    `metadata` is what this run's checkpoints carry, and those of earlier runs on the thread do not. `answers` are
    keyed by the id of their interrupt, so that after a crash one cannot be taken for the answer to the next.
    """
    if state.created_at is None or not metadata.items() <= (state.metadata or {}).items():
        return request
    if answers and any(question.id in answers for question in state.interrupts):
        return Command(resume=dict(answers))
    return None


def status_of(state: StateSnapshot) -> str:
    """Give the status of a run whose graph has stopped."""
    if state.interrupts:
        return WAITING
    return state.values.get("status") or ("answered" if state.values["answered"] else "unanswered")


class Runner:
    """A context manager that drives one run, and records its events and its result in the run's folder.

    A graph with no checkpointer gets the run's own file. `thread` names a thread that the run shares with others.
    """

    def __init__(self, graph: Any, runs: Runs, run: Run, settings: Settings, thread: str | None = None) -> None:
        self._graph, self._runs, self._run, self._offline = graph, runs, run, settings.offline
        self._config = {
            "configurable": {"thread_id": thread or run.id},
            "metadata": {"run": run.id} if thread else {},
        }
        self._open = ExitStack()

    def __enter__(self) -> Self:
        if self._graph.checkpointer is None:
            checkpointer = self._open.enter_context(open_checkpointer(self._runs.checkpoints(self._run)))
            self._graph = self._graph.copy({"checkpointer": checkpointer})
        if self._offline:
            self._open.enter_context(tracing_context(enabled=False))
        return self

    def __exit__(self, *error: Any) -> None:
        self._open.__exit__(*error)

    def state(self) -> StateSnapshot:
        """Read the thread's latest checkpoint."""
        return self._graph.get_state(self._config)

    def last_state(self) -> StateSnapshot | None:
        """Read this run's latest checkpoint, even if later runs have used its thread."""
        top = {"configurable": self._config["configurable"] | {"checkpoint_ns": ""}}
        return next(iter(self._graph.get_state_history(top, filter=self._config["metadata"], limit=1)), None)

    def advance(
        self,
        request: Mapping[str, Any],
        answers: Mapping[str, Any] | None = None,
        show: Callable[[Mapping[str, Any]], None] | None = None,
        control: RunControl | None = None,
    ) -> StateSnapshot:
        """Start or continue the run, as `next_input` decides, and return the state at which the graph stops.

        `show` is called with each event. Through `control`, another thread or a signal can ask the graph to stop.
        """
        given = next_input(self.state(), self._config["metadata"], request, answers)
        stream = self._graph.stream(
            given, self._config, context=self._run.context, stream_mode=STREAM_MODES, durability="sync", control=control
        )
        for event in self._recorder.follow(stream):
            if show:
                show(event)
        return self.state()

    def keep_result(self, state: StateSnapshot) -> None:
        """Write the graph's output, or the question that it waits on, to the run's folder."""
        self._runs.keep_result(self._run, self._graph.output_channels, state)

    @cached_property
    def _recorder(self) -> Recorder:
        """Opened on first use, because opening it records that the run has started or resumed."""
        return self._open.enter_context(Recorder(self._runs.folder(self._run)))
