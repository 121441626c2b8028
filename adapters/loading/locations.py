"""Reading local and inline sources, and the location against which each resolves its relative IRIs."""

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from ...core.errors import InputError
from ...core.rdf.relative_iris import LOCAL_BASE, Location, escaped, folder_iri, path_of, unescaped
from ...state.policy import require_under_root
from ...state.settings import Settings
from ..storage.files import read_file, real_path
from .import_resolver import file_path, is_file

Source = str | Path | Mapping[str, str]


class Locations:
    """The locations of a job's files, which relative IRIs are resolved against.

    `root` is the folder that LOCAL_BASE itself stands for, and `sources` are all the files given to the job.
    """

    def __init__(self, root: Path | None, sources: Iterable[Source] = ()) -> None:
        self._root = root and real_path(root)
        self._iris: dict[str, str] = {}
        self._folders: dict[str, Path] = {}
        self._inline: dict[str, set[str]] = defaultdict(set)  # the digests of the contents that each name has
        for source in sources:
            if isinstance(source, Mapping) and isinstance(source.get("content"), str | bytes):
                self._inline[path_of(_inline_name(source))].add(_digest(source["content"]))

    def of(self, name: str, content: str | bytes, path: Path | None) -> Location:
        if path is None:
            return self._of_inline(path_of(name), content)
        # A pipe, or a name such as /dev/stdin, says nothing of where its content is from.
        if not is_file(path) or (path.is_symlink() and path.absolute().parts[1] in ("dev", "proc")):
            return Location(f"/{_digest(content)}/{path.name}")
        return Location(path_of((real_path(path.parent) / path.name).as_posix()), self._on_disk)

    def file(self, iri: str, beside: Iterable[Path], is_found: Callable[[Path], bool]) -> Path | None:
        """The file that a resolved IRI names. One that was written in full is looked for `beside` its document."""
        folder, _, name = (address := iri.partition("#")[0].partition("?")[0]).rpartition("/")
        if known := self._folders.get(f"{folder}/"):
            paths = [known / unescaped(name)]
        else:
            paths = [place / unescaped(address.removeprefix(LOCAL_BASE)).lstrip("/") for place in beside]
        return next(filter(is_found, paths), None)

    def _on_disk(self, folder: str, _: str) -> str:
        if folder not in self._iris:
            real = _on_this_system(folder)
            if self._root and real.is_relative_to(self._root):
                iri = LOCAL_BASE + "".join(f"{escaped(part)}/" for part in real.relative_to(self._root).parts)
            else:
                iri = folder_iri(real.as_uri())
            self._iris[folder], self._folders[iri] = iri, real
        return self._iris[folder]

    def _of_inline(self, path: str, content: str | bytes) -> Location:
        """The location of an inline file. Different files of one name get a folder each, named by their content."""
        if len(self._inline.get(path, ())) < 2:
            return Location(path)
        own = _digest(content)

        def folder_for(folder: str, name: str) -> str:
            is_another_file = len(self._inline.get(posixpath.join(folder, unescaped(name)), ())) == 1
            return folder_iri(folder if is_another_file else own + folder)

        return Location(path, folder_for)


def read_inline(source: Mapping[str, str]) -> tuple[str, bytes | str]:
    """The name and the content of a source that is ``{name, content}``."""
    if not isinstance(source.get("content"), str | bytes):
        raise InputError('an inline file needs its text under "content".', source.get("name"))
    return _inline_name(source), source["content"]


def read_local(source: str | Path, settings: Settings) -> tuple[Path, bytes]:
    """The path and the content of a source that is a path or a file: IRI, if the settings allow local files."""
    path = local_path(source, settings)
    return path, read_file(path, settings.max_file_size)


def local_path(source: str | Path, settings: Settings) -> Path:
    """The path of such a source, which the settings allow to be read."""
    if not settings.allow_local_files:
        raise InputError("local files may not be read here. Send the file's content instead.", str(source))
    try:
        path = file_path(str(source)) or Path(source)
        require_under_root(path, settings)
        real_path(path)  # raises ValueError for a name that no file can have
        return path
    except InputError:
        raise
    except ValueError as error:
        raise InputError("is neither a file name nor a URL.", str(source)) from error


def _inline_name(source: Mapping[str, str]) -> str:
    return str(source.get("name") or "inline")


def _on_this_system(folder: str) -> Path:
    """The real path for the path of an IRI, which has a slash before any drive letter and may be no file name."""
    path = Path(folder[1:]) if Path(folder[1:]).drive else Path(folder)
    try:
        return real_path(path)
    except ValueError:
        return path


def _digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode(errors="surrogatepass") if isinstance(content, str) else content).hexdigest()
