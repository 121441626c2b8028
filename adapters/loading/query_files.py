"""Load the files and folders that hold queries or questions."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...core.errors import InputError
from ...core.generation.queries.query_files import (
    QUERY_EXTENSIONS,
    NamedQuery,
    read_queries,
    with_own_names,
)
from ...core.sparql.query_text import holds_sparql
from ...core.text.decoding import decoded
from ...state.policy import is_under_root
from ...state.settings import Settings
from ..http import is_url
from ..loader import Source, read_source

_TEXT_EXTENSIONS = (".txt", ".md")


class LoadedQueries(NamedTuple):
    queries: list[NamedQuery]
    paths: list[Path]
    skipped: list[str]  # the text files of a folder that hold no SPARQL


def load_queries(sources: Sequence[Source], prefixes: Mapping[str, str], settings: Settings) -> LoadedQueries:
    """A query is named after its file, and the folders that lead to it from the one that was given."""
    queries, paths, skipped = [], dict[Path, None](), []
    for source in sources:
        is_local = not isinstance(source, Mapping) and not is_url(str(source))
        folder = _folder(str(source), settings) if is_local else None
        has_any = False
        for file in _files_in(folder) if folder else [source]:
            name, content = read_source(file, settings)
            content = decoded(content, name)
            if folder and not (name.lower().endswith(QUERY_EXTENSIONS) or holds_sparql(content)):
                skipped.append(name)
                continue
            has_any, path = True, Path(name).absolute()
            if not (is_local and path in paths):
                shown = Path(str(file)).relative_to(folder).as_posix() if folder else re.split(r"[/\\]", name)[-1]
                queries += read_queries(content, name, shown.removesuffix(PurePosixPath(shown).suffix), prefixes)
            paths |= {path: None} if is_local else {}
        if not has_any:
            hint = "To use a file of questions in plain words, name the file itself."
            raise InputError(f"has no .rq or .sparql file. {hint}", str(source))
    return LoadedQueries(with_own_names(queries), list(paths), skipped)


def _folder(name: str, settings: Settings) -> Path | None:
    """A folder that may not be read is left to the loader, which refuses it as it does a file."""
    is_allowed = settings.allow_local_files and is_under_root(Path(name), settings)
    return Path(name) if is_allowed and os.path.isdir(name) else None  # noqa: PTH112


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in (*QUERY_EXTENSIONS, *_TEXT_EXTENSIONS) and path.is_file() and not is_hidden:
            yield path
