"""Generate counterexamples for ontologies or shapes, and write them to a folder with a manifest."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from ..core.errors import InputError
from ..core.generation.counterexamples.suite import FORMAT, Suite, build_suite
from ..core.ontology.inferred_hierarchy import Reasoner
from ..core.shapes.schema import Schema
from ..core.text.json_text import json_text
from ..state.settings import Settings, load_settings
from .loader import Source
from .loading.schemas import load_inputs, open_schema
from .storage.artifacts import digest
from .storage.files import check_output, is_among
from .storage.outputs import Outputs

MANIFEST, UNBROKEN, VALID = "manifest.json", "unbroken.json", "valid.ttl"
_CASE_NAME = re.compile(r"[A-Za-z0-9_-]+\.ttl")


def counterexamples(
    ontologies: Sequence[Source] = (),
    shapes: Sequence[Source] = (),
    folder: str | Path | None = None,
    *,
    seed: int = 0,
    reasoner: Reasoner = "owl",
    settings: Settings | None = None,
) -> Suite:
    """Make valid data, and for each constraint a copy that breaks it.

    Args:
        ontologies: Paths, URLs or ``{name, content}``. Shapes are derived from them if none are given.
        shapes: SHACL files, in the same forms.
        folder: Where to write the cases and their manifest, if anywhere.
        seed: The same input and seed give the same bytes.
        reasoner: The inference under which data is validated.
        settings: By default, those of the environment and `owlsmith.toml`.

    Returns:
        The valid data, the cases, and the constraints that could not be broken.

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
    for name in (MANIFEST, UNBROKEN, VALID):
        check_output(folder / name, inputs)
    earlier = _recorded_hashes(folder)
    suite = build_suite(schema, seed, progress)
    entries = [case.entry | {"sha256": digest(case.turtle)} for case in suite.cases]
    files = {case.entry["file"]: case.turtle for case in suite.cases} | {VALID: suite.valid}
    files[UNBROKEN] = json_text({"format": FORMAT, "valid_sha256": digest(suite.valid), "constraints": suite.unbroken})
    for name, content in files.items():
        check_output(folder / name, inputs)
        if name != UNBROKEN and _fingerprint(folder / name) not in (None, earlier.get(name), digest(content)):
            raise _not_ours(folder / name)
    stale = [name for name in earlier if name not in files and (folder / name).exists()]
    kept = [name for name in stale if _fingerprint(folder / name) != earlier[name] or is_among(folder / name, inputs)]
    # Removed first: where names ignore case, a stale file and a new one may be the same file.
    for name in stale:
        if name not in kept:
            (folder / name).unlink()
    set_aside = []
    for name, content in (files | {MANIFEST: json_text(entries)}).items():
        if (found := _fingerprint(folder / name)) != digest(content):
            set_aside += outputs.write(folder / name, content, unedited=found == earlier.get(name))
    return suite, kept, set_aside


def _recorded_hashes(folder: Path) -> dict[str, str]:
    """The files that an earlier run wrote here, with their hashes."""
    found: dict[str, str] = {}
    for path in (path for name in (MANIFEST, UNBROKEN) if (path := folder / name).exists()):
        try:
            stored = json.loads(path.read_bytes())
            if path.name == UNBROKEN:
                stored = [{"file": VALID, "sha256": stored["valid_sha256"], "format": stored["format"]}]
            if not isinstance(stored, list):
                raise _not_ours(path)
            if any(entry["format"] > FORMAT for entry in stored):
                raise InputError("was written by a newer owlsmith. Upgrade, or choose another folder.", str(path))
            found |= {entry["file"]: entry["sha256"] for entry in stored if _CASE_NAME.fullmatch(entry["file"])}
        except (OSError, ValueError, KeyError, TypeError) as error:
            if isinstance(error, InputError):
                raise
            raise _not_ours(path) from error
    return found


def _fingerprint(path: Path) -> str | None:
    """A file's hash, whatever its line endings, which Git may have changed."""
    if not path.exists():
        return None
    try:
        return digest(path.read_text(encoding="utf-8"))
    except (OSError, UnicodeDecodeError):
        return "unreadable"


def _not_ours(path: Path) -> InputError:
    return InputError(
        "is not as owlsmith wrote it, and would be replaced. Move it, or choose another folder.", str(path)
    )
