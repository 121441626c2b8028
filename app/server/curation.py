"""An integrate run with the decisions made on it in the dashboard: its rows, their knock-on changes and its files."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from ...adapters.storage.run_decisions import Decided, RowDecision, RowKey, RunDecisions
from ...adapters.storage.runs import Run
from ...core.alignment.coherence_status import coherence_in, not_checked
from ...core.errors import InputError
from ...graphs.integration import build_integrate
from ...nodes.integrate.revision import Reviser, Revision
from ...nodes.resources import Recent
from ..runner import Runner
from .registry import Registry
from .row_names import RELATIONS, curies_of

Row = dict[str, Any]


class Curation:
    """One run, as it last stopped. No model is called, and neither the run's record nor a store is changed."""

    def __init__(self, registry: Registry, run: Run) -> None:
        self.decisions = RunDecisions(registry.runs.folder(run))
        settings = registry.settings
        with Runner(build_integrate(settings), registry.runs, run, settings, run.thread_id) as runner:
            state = runner.last_state()
        if state is None:
            raise InputError("this run's checkpoints are gone, so its rows cannot be decided. Start the run again.")
        self.reviser, self._coherence = Reviser(settings, state.values), coherence_in(state.values)
        self._revisions: Recent[Revision] = Recent(3)

    @cached_property
    def rows(self) -> dict[RowKey, Row]:
        """The run's own rows, without the dashboard's decisions."""
        return {key: self._named(row) for key, row in _by_key(self.reviser.revise([]).rulings).items()}

    def check(self, decisions: Mapping[RowKey, RowDecision]) -> None:
        """Raise InputError unless these decisions can all hold."""
        self.reviser.check(self.as_answer(decisions))

    def as_answer(self, decisions: Mapping[RowKey, RowDecision]) -> list[Row]:
        """The decisions that the run does not have already, as rows of an answer to its review."""
        answer = []
        for key, now in decisions.items():
            row = self.rows.get(key)
            ends = key._asdict()
            if row and row["decision"]:
                if now == (row["decision"], row["relation"], row["comment"]):
                    continue
                answer.append(ends | {"decision": "clear", "relation": row["relation"]})
            if now.decision:
                answer.append(ends | now._asdict())
            if (key.task, now.decision) == ("edge", "reject"):  # or the pair could come back with the other relation
                answer += (answer[-1] | {"relation": other} for other in RELATIONS["edge"] if other != now.relation)
        return answer

    def revision(self, decided: Decided, full: bool) -> Revision:
        """What the decisions lead to. With `full`, the reasoner runs, and edges and places are sought again."""
        answer = self.as_answer(decided.rows)
        return self._revisions.get((decided.revision, full), lambda: self.reviser.revise(answer, full=full))

    def files(self) -> dict[str, str] | None:
        """The files under the present decisions, or None if they are the run's own."""
        decided = self.decisions.read()
        return self.revision(decided, full=True).output["files"] if self.as_answer(decided.rows) else None

    def effects(self, full: bool) -> dict[str, Any]:
        """How the rows differ from `rows` under the present decisions."""
        decided = self.decisions.read()
        revision = self.revision(decided, full)
        now = _by_key([*revision.rulings, *revision.knock_on])
        changed = (self._shown(row, self.rows.get(key)) for key, row in now.items())
        held = Counter(row["task"] for row in now.values() if _holds(row))
        figures: dict[str, Any] = {"matches": held["match"], "edges": held["edge"], "placements": held["place"]}
        figures["review"] = sum(bool(row["reason"]) for row in revision.rulings)
        unseen = not_checked("the reasoner has not seen the latest decisions")
        figures["coherence"] = unseen if self.as_answer(decided.rows) else self._coherence
        return {
            "revision": decided.revision,
            "rows": [*filter(None, changed)],
            "gone": [key._asdict() for key in self.rows if key not in now and key not in decided.rows],
            "knock_on": revision.knock_on,
            "report": revision.output["report"] if full else figures,
        }

    def _shown(self, row: Mapping[str, Any], own: Row | None) -> Row | None:
        """A row as the page needs it, or None if the run's own will do. A decided one keeps what the matcher said."""
        if own is None:
            return self._named(row)
        if row["decision"]:
            has_news = row["reason"] or (own["decision"] and own["reason"])
            return own | {part: row[part] for part in ("decision", "reason", "evidence")} if has_news else None
        return None if row.items() <= own.items() else self._named(row)

    def _named(self, row: Mapping[str, Any]) -> Row:
        return {**row, **curies_of(row, self.reviser.sides.terms.prefixes)}


def _holds(row: Mapping[str, Any]) -> bool:
    return row["now"] != "left out"


def _by_key(rows: Iterable[Mapping[str, Any]]) -> dict[RowKey, Mapping[str, Any]]:
    """One row for each pair of terms: the one whose relation holds, or else the first."""
    found: dict[RowKey, Mapping[str, Any]] = {}
    for row in rows:
        key = RowKey(row["task"], row["subject_id"], row["object_id"])
        if key not in found or (_holds(row) and not _holds(found[key])):
            found[key] = row
    return found


_opened: Recent[Curation] = Recent(2)


def curation_of(registry: Registry, run: Run) -> Curation:
    """Open a run, or find it among the latest that were opened. Its result is written whenever it stops anew."""
    result = registry.runs.folder(run) / "result.json"
    return _opened.get((result, result.stat().st_mtime_ns), lambda: Curation(registry, run))
