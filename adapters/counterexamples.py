"""Generate counterexamples for ontologies or shapes, and write them to a folder with a manifest."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.generation.counterexamples.case import FORMAT, VALID, Case
from ..core.generation.counterexamples.naming import Entry
from ..core.generation.counterexamples.suite import Suite, build_suite
from ..core.generation.counterexamples.w3c_manifest import W3C_MANIFEST, W3C_SHAPES
from ..core.ontology.inferred_hierarchy import Reasoner
from ..core.shapes.schema import Schema
from ..core.text.json_text import json_text
from ..state.settings import Settings, load_settings
from .loader import Source
from .loading.schemas import load_inputs, open_schema
from .storage.artifacts import digest
from .storage.case_folder import file_hash, not_ours, too_new, update_folder
from .storage.files import check_output
from .storage.outputs import Outputs

MANIFEST, UNBROKEN, BOUNDARIES = _INDEXES = "manifest.json", "unbroken.json", "boundaries.json"
_CASE_NAME = re.compile(r"(boundaries/|w3c/)?[A-Za-z0-9_-]+\.ttl")


def counterexamples(
    ontologies: Sequence[Source] = (),
    shapes: Sequence[Source] = (),
    folder: str | Path | None = None,
    *,
    seed: int = 0,
    reasoner: Reasoner = "owl",
    settings: Settings | None = None,
) -> Suite:
    """Make valid data, a graph that breaks each constraint, and valid graphs at the edges of what is allowed.

    Args:
        ontologies: Paths, URLs or ``{name, content}``. Shapes are derived from them if none are given.
        shapes: SHACL files, in the same forms.
        folder: Where to write the cases and their manifest, if anywhere.
        seed: The same input and seed give the same bytes.
        reasoner: The inference under which data is validated.
        settings: By default, those of the environment and `owlsmith.toml`.

    Returns:
        The valid data, the cases, the boundary cases, and the constraints that could not be broken.

    Raises:
        InputError: An input cannot be read, or the folder holds an edited file that would be replaced.
    """
    settings = settings or load_settings()
    schema = read_schema(ontologies, shapes, reasoner, settings)
    if folder is None:
        return build_suite(schema, seed)
    return write_suite(schema, Path(folder), seed, Outputs(settings.home))[0]


def read_schema(
    ontologies: Sequence[Source], shapes: Sequence[Source], reasoner: Reasoner, settings: Settings
) -> Schema:
    return open_schema(load_inputs(ontologies, shapes, settings).sorted_by_content(), reasoner, settings)


def write_suite(
    schema: Schema, folder: Path, seed: int, outputs: Outputs, progress: Callable[[int, int], None] = lambda *_: None
) -> tuple[Suite, list[str], list[str]]:
    """Write a suite. Return it, the stale cases kept because someone changed them, and a line for each backup."""
    inputs = schema.inputs.paths
    for name in (*_INDEXES, VALID, W3C_MANIFEST):
        check_output(folder / name, inputs)
    earlier = _recorded_hashes(folder)
    suite = build_suite(schema, seed, progress)
    files = suite_files(suite)
    for name, content in files.items():
        check_output(folder / name, inputs)
        if name not in _INDEXES and file_hash(folder / name) not in (None, earlier.get(name), digest(content)):
            raise not_ours(folder / name)
    return suite, *update_folder(folder, files, earlier, inputs, outputs)


def suite_files(suite: Suite) -> dict[str, str]:
    """The text of every file of the folder, by its path within it."""
    harness = {W3C_SHAPES: suite.shapes, W3C_MANIFEST: suite.w3c_manifest}
    files = {case.entry["file"]: case.turtle for case in (*suite.cases, *suite.boundaries)}
    files |= {VALID: suite.valid, **harness}
    files[UNBROKEN] = json_text({"format": FORMAT, "valid_sha256": digest(suite.valid), "constraints": suite.unbroken})
    files[BOUNDARIES] = json_text(
        {
            "format": FORMAT,
            "cases": _entries(suite.boundaries),
            "unreached": suite.unreached,
            "w3c": [{"file": name, "sha256": digest(content)} for name, content in harness.items()],
        }
    )
    files[MANIFEST] = json_text(_entries(suite.cases))
    return files


def _entries(cases: list[Case]) -> list[Entry]:
    return [case.entry | {"sha256": digest(case.turtle)} for case in cases]


def _recorded_hashes(folder: Path) -> dict[str, str]:
    """The files that an earlier run wrote here, with their hashes."""
    found: dict[str, str] = {}
    for path in (path for name in _INDEXES if (path := folder / name).exists()):
        try:
            stored: Any = json.loads(path.read_bytes())
            if (path.name == MANIFEST) != isinstance(stored, list):
                raise not_ours(path)
            if any(part["format"] > FORMAT for part in (stored if path.name == MANIFEST else [stored])):
                raise too_new(path)
            if path.name == UNBROKEN:
                entries = [{"file": VALID, "sha256": stored["valid_sha256"]}]
            else:
                entries = stored["cases"] + stored["w3c"] if path.name == BOUNDARIES else stored
            found |= {entry["file"]: entry["sha256"] for entry in entries if _CASE_NAME.fullmatch(entry["file"])}
        except (OSError, ValueError, KeyError, TypeError) as error:
            if isinstance(error, InputError):
                raise
            raise not_ours(path) from error
    return found
