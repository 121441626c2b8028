"""Compare two versions of an ontology or a profile, and write the changes and their witnesses to a folder."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.generation.diff.compare import Progress, compare_versions
from ..core.generation.diff.comparison import Comparison
from ..core.generation.diff.report import as_markdown, verdict
from ..core.ontology.inferred_hierarchy import Reasoner
from ..core.text.json_text import json_text
from ..state.settings import Settings, load_settings
from .loader import Source, load
from .storage.artifacts import digest
from .storage.case_folder import not_ours, too_new, update_folder
from .storage.files import check_output
from .storage.outputs import Outputs

FORMAT = 1
CHANGES, MARKDOWN, REPORT = "changes.json", "changes.md", "report.json"
_OWN_NAME = re.compile(r"[A-Za-z0-9_-]+\.(ttl|json|md)")
Version = Source | list[Source]


def diff(
    old: Version,
    new: Version,
    folder: str | Path | None = None,
    *,
    ontologies: Sequence[Source] = (),
    seed: int = 0,
    reasoner: Reasoner = "owl",
    settings: Settings | None = None,
) -> Comparison:
    """Say what a new version tightens and loosens, each with data that only one of the two accepts.

    Args:
        old: An ontology or SHACL shapes: a path, a URL, ``{name, content}`` or an rdflib graph, or a list of those.
        new: The same for the new version.
        folder: Where to write the changes and their witnesses, if anywhere.
        ontologies: Files that belong to both versions, such as the class tree of a profile.
        seed: The same input and seed give the same bytes.
        reasoner: How much to infer when shapes are derived from an ontology.
        settings: By default, those of the environment and `owlsmith.toml`.

    Returns:
        The changes with their witnesses, those that are undecided, and the terms that came and went.

    Raises:
        InputError: An input cannot be read, or the folder cannot be written.
    """
    where = None if folder is None else Path(folder)
    return run_diff(old, new, where, ontologies, seed, reasoner, settings or load_settings())[0]


def run_diff(
    old: Version,
    new: Version,
    folder: Path | None,
    ontologies: Sequence[Source],
    seed: int,
    reasoner: Reasoner,
    settings: Settings,
    progress: Progress = lambda *_: None,
) -> tuple[Comparison, list[str], list[str]]:
    """Return the comparison, the stale witnesses kept because someone changed them, and a line for each backup."""
    if any(isinstance(one, list) and not one for one in (old, new)):
        raise InputError("each version needs at least one file.")
    before, after = (load(one if isinstance(one, list) else [one], settings, scope="v") for one in (old, new))
    shared = load(ontologies, settings, scope="o")
    inputs, earlier = before.paths + after.paths + shared.paths, {}
    if folder:
        for name in (CHANGES, MARKDOWN, REPORT):
            check_output(folder / name, inputs)
        earlier = _recorded_hashes(folder / REPORT)
    comparison = compare_versions(before, after, shared, reasoner, seed, settings.shapes_timeout, progress)
    if folder is None:
        return comparison, [], []
    return comparison, *update_folder(folder, diff_files(comparison), earlier, inputs, Outputs(settings.home))


def diff_files(comparison: Comparison) -> dict[str, str]:
    """The text of every file of the folder, by its name."""
    files = {change.witness: change.turtle for change in comparison.changes}
    files |= {f"{name}-derived-shapes.ttl": turtle for name, turtle in comparison.derived_shapes.items()}
    report = as_json(comparison)
    files |= {CHANGES: json_text(report.pop("changes")), MARKDOWN: as_markdown(comparison)}
    files[REPORT] = json_text(report | {"files": {name: digest(content) for name, content in files.items()}})
    return files


def as_json(comparison: Comparison, with_witnesses: bool = False) -> dict[str, Any]:
    """A comparison as plain data. With `with_witnesses`, each change has the text of its own under "turtle"."""
    found = asdict(comparison)
    del found["derived_shapes"]
    for change in () if with_witnesses else found["changes"]:
        del change["turtle"]
    return {"format": FORMAT, "verdict": verdict(comparison), **found}


def _recorded_hashes(report: Path) -> dict[str, str]:
    """The files that an earlier run wrote beside its report, and the report itself."""
    if not report.exists():
        return {}
    try:
        content = report.read_text(encoding="utf-8")
        stored = json.loads(content)
        is_newer = stored["format"] > FORMAT
        files = {} if is_newer else {name: one for name, one in stored["files"].items() if _OWN_NAME.fullmatch(name)}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise not_ours(report) from error
    if is_newer:
        raise too_new(report)
    return files | {REPORT: digest(content)}
