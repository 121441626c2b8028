"""Make an example of each class, and write them to a folder with their diagrams, a page and an overlay."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.generation.examples.collection import Example, ExampleSet, Progress, build_examples, overlay
from ..core.generation.examples.page import page
from ..core.generation.job import Options
from ..core.generation.scope import DEFAULT_BASE
from ..core.ontology.inferred_hierarchy import Reasoner
from ..core.rdf.terms import is_iri, text
from ..core.shapes.schema import Schema
from ..core.text.json_text import json_text
from ..state.settings import Settings, load_settings
from .counterexamples import read_schema
from .loader import Source
from .processes.reasoner import check_consistency
from .storage.artifacts import digest
from .storage.case_folder import not_ours, too_new, update_folder
from .storage.files import check_output
from .storage.outputs import Outputs

FORMAT = 1
MANIFEST, SUMMARY, PAGE, OVERLAY = "manifest.json", "summary.json", "index.html", "overlay/examples.ttl"
_OWN_NAME = re.compile(r"[\w-]+\.(ttl|jsonld|svg|mmd)")


class FolderUpdate(NamedTuple):
    removed: list[str]  # the files of an earlier run that this one has no use for
    kept: list[str]  # such files that were kept, since someone changed them
    set_aside: list[str]  # a line for each backup


def examples(
    ontologies: Sequence[Source] = (),
    shapes: Sequence[Source] = (),
    folder: str | Path | None = None,
    *,
    classes: Sequence[str] = (),
    seed: int = 0,
    locale: str = "en_US",
    base: str = DEFAULT_BASE,
    reasoner: Reasoner = "owl",
    settings: Settings | None = None,
) -> ExampleSet:
    """Make, for each class, a small example that shows what sets it apart and conforms on its own.

    Args:
        ontologies: Paths, URLs or ``{name, content}``. Shapes are derived from them if none are given.
        shapes: SHACL files, in the same forms.
        folder: Where to write the examples, their diagrams, the page and the overlay, if anywhere.
        classes: IRIs, prefixed names, local names or labels. By default, every class.
        seed: The same input and seed give the same bytes.
        locale: The locale of names, addresses and language tags.
        base: The namespace of new nodes.
        reasoner: How much to infer. Only "owl" checks consistency.
        settings: By default, those of the environment and `owlsmith.toml`.

    Returns:
        The examples, each as Turtle, JSON-LD, SVG and Mermaid, and the classes that have none, each with the reason.

    Raises:
        InputError: An input cannot be read, a class is unknown, or the folder holds another program's manifest.
    """
    settings = settings or load_settings()
    schema = read_schema(ontologies, shapes, reasoner, settings)
    options, names = Options(seed, locale=locale, base=base), [classes] if isinstance(classes, str) else classes
    if folder is None:
        return checked_examples(schema, options, names, settings)
    return write_examples(schema, options, names, Path(folder), settings)[0]


def checked_examples(
    schema: Schema, options: Options, names: Sequence[str], settings: Settings, progress: Progress = lambda *_: None
) -> ExampleSet:
    """The examples of a schema, checked by the OWL reasoner unless the schema was read without it."""
    check = partial(check_consistency, schema.graph, prefixes=schema.prefixes, seconds=settings.reasoner_timeout)
    return build_examples(schema, options, names, check if schema.reasoner == "owl" else None, progress)


def write_examples(
    schema: Schema,
    options: Options,
    names: Sequence[str],
    folder: Path,
    settings: Settings,
    progress: Progress = lambda *_: None,
) -> tuple[ExampleSet, FolderUpdate]:
    """Write the folder. If no class has an example, nothing is written, and an earlier run's files stay."""
    for name in (MANIFEST, SUMMARY, PAGE, OVERLAY):
        check_output(folder / name, schema.inputs.paths)
    earlier = _recorded_hashes(folder)
    found = checked_examples(schema, options, names, settings, progress)
    if not found.examples:
        return found, FolderUpdate([], [], [])
    files = example_files(found)
    stale = [name for name in earlier if name not in files and (folder / name).exists()]
    kept, set_aside = update_folder(folder, files, earlier, schema.inputs.paths, Outputs(settings.home))
    return found, FolderUpdate([name for name in stale if name not in kept], kept, set_aside)


def example_files(found: ExampleSet) -> dict[str, str]:
    """The text of every file of the folder, by its path within it."""
    files = {name: content for example in found.examples for name, content in _files(example).values()}
    files |= {OVERLAY: overlay(found), PAGE: page(found), MANIFEST: json_text(list(map(_entry, found.examples)))}
    summary = {
        "format": FORMAT,
        "unchecked": found.unchecked,
        "left_out": [
            {"class": text(one.cls), "reason": one.reason, "axioms": one.axioms, "proven": one.is_proven}
            for one in found.left_out
        ],
        "without_shapes": [text(cls) for cls in found.without_shapes],
        "sha256": {name: digest(content) for name, content in files.items()},
    }
    return files | {SUMMARY: _with_own_hash(summary)}


def _files(example: Example) -> dict[str, tuple[str, str]]:
    """For each key of a manifest entry that names a file, that name and the file's text."""
    kinds = {
        "file": ("ttl", example.turtle),
        "jsonld": ("jsonld", example.jsonld),
        "svg": ("svg", example.svg),
        "mermaid": ("mmd", example.mermaid),
    }
    return {key: (f"{example.stem}.{ending}", content) for key, (ending, content) in kinds.items() if content}


def _entry(example: Example) -> dict[str, Any]:
    instance = example.instance
    return {
        "class": example.iri,
        **dict.fromkeys(("file", "jsonld", "svg", "mermaid")),
        **{key: name for key, (name, _) in _files(example).items()},
        "focus": text(instance.focus) if is_iri(instance.focus) else None,
        "triples": len(instance.triples),
        "sets_apart": list(dict.fromkeys(text(fact.step.predicate) for fact in instance.facts if fact.is_own)),
        "format": FORMAT,
    }


def _with_own_hash(summary: Mapping[str, Any]) -> str:
    """So that a copy of the folder on another machine can still tell whether the summary was edited."""
    rest = {key: value for key, value in summary.items() if key != "own_sha256"}
    return json_text(rest | {"own_sha256": digest(json_text(rest))})


def _recorded_hashes(folder: Path) -> dict[str, str]:
    """The files that an earlier run wrote here, with their hashes. Another program's folder is refused."""
    path = folder / SUMMARY
    try:
        if not path.exists():
            # A run that was cut short may have written the manifest, and not yet the summary.
            entries = json.loads(path.read_bytes()) if (path := folder / MANIFEST).exists() else None
            if entries is not None and not (entries and all("sets_apart" in entry for entry in entries)):
                raise not_ours(path)
            return {}
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise too_new(path)
        hashes = stored["sha256"].items()
        own = {name: sha for name, sha in hashes if _OWN_NAME.fullmatch(name) or name in (MANIFEST, PAGE, OVERLAY)}
        return own | {SUMMARY: digest(_with_own_hash(stored))}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        if isinstance(error, InputError):
            raise
        raise not_ours(path) from error
