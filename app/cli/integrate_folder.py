"""Writing the output folder of `integrate` without losing what people have put into it."""

import json
import re
from collections.abc import Hashable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ...adapters.loader import read_source
from ...adapters.storage.artifacts import Artifacts
from ...adapters.storage.files import is_among, read_file
from ...adapters.storage.outputs import Outputs
from ...adapters.store_file import open_store
from ...core.alignment.decisions import Decision, read_rows, read_statements
from ...core.alignment.entities import Pair
from ...core.alignment.outputs import FILES, SSSOM, TABLES, Sides
from ...core.alignment.stored_decisions import all_decisions
from ...core.alignment.table_additions import with_additions
from ...core.errors import InputError
from ...core.rdf.document import Loaded
from ...core.text.tables import table_text
from ...state.settings import Settings


def check_folder(folder: Path, given: list[str], settings: Settings, store: str | None = None) -> None:
    """Refuse, before any work is done, to replace a table that cannot be read or whose decisions were not given."""
    tables = _tables(folder, settings)
    # A URL or a pipe is read only once, by the graph. Its decisions are compared when the folder is written.
    if tables and all(Path(file).is_file() for file in given):
        sources = (read_source(file, settings) for file in given)
        known = {
            _outline(row.decision)
            for name, content in sources
            for row in read_rows(content, name)
            if row.decision.is_curated
        }
        if store and Path(store).is_file() and Path(store).stat().st_size:
            with open_store(store, read_only=True) as opened:
                known.update(map(_outline, all_decisions(opened)))
        for path, text in tables.items():
            if not known.issuperset(map(_outline, _decisions(path, text))):
                raise _not_given(path)


def write_folder(folder: Path, state: Mapping[str, Any], given: list[str], settings: Settings) -> list[str]:
    """Write the results, after checking the tables again. Returns a line for each edited file that was set aside."""
    tables, terms = _tables(folder, settings), cache(lambda: stored_sides(state, settings).terms)
    decided = [decision for stored in state["decided"] if (decision := Decision(*stored)).is_curated]
    used, topics = {decision[:4] for decision in decided}, {*map(_topic, decided)}
    for path, text in tables.items():
        # The run passes over some rows of an SSSOM file, such as those about other ontologies.
        if path.name == SSSOM and is_among(path, given):
            continue
        for typed in (decision for decision in _decisions(path, text) if decision[:4] not in used):
            decision = Decision(*terms().key(*typed.key), typed.accepted)
            # A file of decisions may overrule an old table, but a table that was given has to be as the run read it.
            if decision[:4] not in used and (is_among(path, given) or _topic(decision) not in topics):
                raise _not_given(path)
    files = with_additions(state["files"], [(str(path), text) for path, text in tables.items()], terms)
    outputs = Outputs(settings.home)
    return [line for name in FILES for line in outputs.write(folder / name, files[name])]


def stored_sides(state: Mapping[str, Any], settings: Settings) -> Sides:
    one, other = (Loaded.from_json(json.loads(Artifacts(settings).get(key))) for key in state["brief"]["sides"])
    return Sides((one, other), state["brief"].get("instances", False))


def _tables(folder: Path, settings: Settings) -> dict[Path, str]:
    """The text of each table that is there and holds something."""
    tables = {}
    for path in (folder / name for name in (SSSOM, *TABLES)):
        if path.is_file() and (text := table_text(read_file(path, settings.max_file_size), str(path))).strip():
            try:
                read_statements(text, str(path))
            except InputError as error:
                cause = f"{error.cause} This run would replace it, so mend it, move it or choose another folder."
                raise InputError(cause, error.source, error.line) from error
            tables[path] = text
    return tables


def _decisions(path: Path, text: str) -> list[Decision]:
    """Read a table's decisions. Of the SSSOM file, those are the rows that a person added or edited."""
    return [row.decision for row in read_rows(text, str(path)) if row.decision.is_curated and not row.is_repeated]


def _topic(decision: Decision) -> tuple[str, Pair]:
    """What a later decision must be about to overrule this one. For a match, that is the pair with any relation."""
    return "match" if decision.task == "match" else decision.relation, decision.pair


def _outline(decision: Decision) -> Hashable:
    """Key a decision by its topic and local names. Until the ontologies are read, a CURIE cannot be expanded."""
    return _topic(decision)[0], frozenset(re.split(r"[#/:_]", term.casefold())[-1] for term in decision.key[::2])


def _not_given(path: Path) -> InputError:
    cause = f"holds decisions that this run would overwrite. Add --decisions {path}, or choose another folder."
    return InputError(cause, str(path))
