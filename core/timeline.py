"""A run's snapshots, worked out from its recorded events alone, so that they can be rebuilt at any time."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

LIVE = "LIVE"
LIVE_SECONDS = 2.0
COUNTS = ("messages", "tool_calls", "tokens")
COUNTED = {"model.replied": "messages", "tool.called": "tool_calls", "tool.blocked": "tool_calls"}

# The kind of event that marks where a run starts or resumes: the time before it was a pause, not work.
BEGAN = "run.began"

_TITLES = {"finalise": "FINALIZING", "review": "REVIEW_ITERATION"}


class Snapshot(TypedDict):
    """Every count is a total since the run began."""

    stage: str  # LIVE for a tick within a stage
    during: str  # the stage, also for a tick
    message: str
    seconds: float  # of work, without pauses
    seq: int  # the last event that it covers
    figures: dict[str, int]  # messages, tool calls, tokens, and what the graph measured, such as triples
    agents: dict[str, dict[str, int]]


class Timeline:
    """Takes events in order, and gives the snapshots that each one completes."""

    def __init__(self) -> None:
        self._stage, self._title, self._message = "", "", ""
        self._reviews = self._seq = 0
        self._seconds, self._clock = 0.0, None
        self._measured: dict[str, int] = {}
        self._agents: dict[str, Counter[str]] = {}
        self._last: Snapshot | None = None

    def add(self, event: Mapping[str, Any]) -> list[Snapshot]:
        kind, data = event["kind"], event["data"]
        if self._clock is not None and kind != BEGAN:
            self._seconds += max(event["time"] - self._clock, 0)
        self._clock = event["time"]
        taken = self._tick() if kind == BEGAN else []  # or what was done just before a stop would be dated after it
        if kind in ("progress", "stage.measured"):
            if event["stage"] != self._stage:
                taken += self.close()
                self._enter(event["stage"])
            self._message = event["message"]
        self._seq = event["seq"]
        if kind in COUNTED:
            usage = data.get("usage", {})
            counts = self._agents.setdefault(event["stage"], Counter(messages=0, tool_calls=0, tokens=0))
            counts[COUNTED[kind]] += 1
            counts["tokens"] += usage.get("input_tokens", 0) + usage.get("output_tokens", 0)
        if kind == "stage.measured":
            self._measured |= data["figures"]
            taken += self.close()
            if self._stage == "review":
                self._stage = ""  # the next review is another iteration, even with nothing between them
        elif self._seconds - (self._last["seconds"] if self._last else 0) >= LIVE_SECONDS:
            taken += self._tick()
        return taken

    def close(self) -> list[Snapshot]:
        """The stage as it stands, unless it has been taken and nothing has changed since."""
        last = self._last
        taken = last and last["stage"] == self._title and last["figures"] == self._figures()
        return [self._take(self._title)] if self._title and not taken else []

    def _tick(self) -> list[Snapshot]:
        before = self._last["figures"] if self._last else {}
        changed = any(before.get(name, 0) != count for name, count in self._figures().items())
        return [self._take(LIVE)] if changed else []

    def _enter(self, stage: str) -> None:
        self._stage, self._title = stage, _TITLES.get(stage, stage.upper())
        if stage == "review":
            self._reviews += 1
            self._title += f"_{self._reviews}"

    def _figures(self) -> dict[str, int]:
        return {name: sum(counts[name] for counts in self._agents.values()) for name in COUNTS} | self._measured

    def _take(self, stage: str) -> Snapshot:
        self._last = Snapshot(
            stage=stage,
            during=self._title,
            message=self._message,
            seconds=round(self._seconds, 3),
            seq=self._seq,
            figures=self._figures(),
            agents={role: dict(counts) for role, counts in sorted(self._agents.items())},
        )
        return self._last


def snapshots(events: Iterable[Mapping[str, Any]]) -> list[Snapshot]:
    """Summarise a run as a series of snapshots.

    Args:
        events: The run's recorded events, in order.

    Returns:
        A snapshot for the end of each stage, and a LIVE one every two seconds in which a figure changed. The last is of
        the stage that the run is in, or ended in.
    """
    timeline = Timeline()
    return [*(taken for event in events for taken in timeline.add(event)), *timeline.close()]
