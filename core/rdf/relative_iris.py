"""What the relative IRIs of a file with no web address resolve to.

RFC 3986, 5.1.3 resolves them against the place of the file. A file is therefore parsed at its path, under a
temporary origin, and in each IRI that results the folders are then replaced by their digest. Files in different
folders stay apart, a reference from one file to another arrives, and no folder's name shows.
"""

import hashlib
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from urllib.parse import quote, unquote

from .document import Dataset

# The domain is reserved, so it is nobody's.
LOCAL_BASE = "https://local.example/"
_UNRESOLVED = "https://relative.local.example"
_PARTS = re.compile(rf"{re.escape(_UNRESOLVED)}(/(?:[^?#]*/)?)([^/?#]*)(.*)")
_IN_TERM = re.compile(rf"(?<=<){re.escape(_UNRESOLVED)}/[^<>]*(?=>\Z)")


def folder_iri(folder: str) -> str:
    """The IRI that stands for a folder without showing its name.

    >>> folder_iri("/"), folder_iri("/north/")
    ('https://local.example/', 'https://local.example/5e5369b89ac7625b/')
    """
    if folder == "/":
        return LOCAL_BASE
    return f"{LOCAL_BASE}{hashlib.sha256(folder.encode(errors='surrogatepass')).hexdigest()[:16]}/"


def escaped(path: str) -> str:
    return quote(path, errors="surrogatepass")


def unescaped(path: str) -> str:
    """The inverse of `escaped`. An escape that is not UTF-8 stays as it is."""
    try:
        return unquote(path, errors="surrogatepass")
    except UnicodeDecodeError:
        return path


def path_of(name: str) -> str:
    """A file's name as an absolute path with forward slashes. Compressing a file does not change its IRIs."""
    return posixpath.normpath("/" + re.sub(r"(?i)\.gz$", "", name).replace("\\", "/").lstrip("/"))


@dataclass(frozen=True)
class Location:
    """Where a file is. `folder_for` gives the IRI of a folder, from its path and the escaped name of a file in it."""

    path: str
    folder_for: Callable[[str, str], str] = lambda folder, _: folder_iri(folder)

    @property
    def base(self) -> str:
        """The base IRI to parse with. What was parsed then goes through `resolved`."""
        return _UNRESOLVED + escaped(self.path)

    def address(self, parsed: str) -> str:
        if not (parts := _PARTS.fullmatch(parsed)):
            return parsed
        return self.folder_for(unescaped(parts[1]), parts[2]) + parts[2] + parts[3]

    def resolved(self, dataset: Dataset) -> Dataset:
        terms = set(chain.from_iterable(dataset.quads))
        new = {t: _IN_TERM.sub(lambda iri: self.address(iri[0]), t) for t in terms if t and _UNRESOLVED in t}
        quads = dataset.quads
        if new:
            moved = ((new.get(s, s), new.get(p, p), new.get(o, o), g and new.get(g, g)) for s, p, o, g in quads)
            quads = tuple(dict.fromkeys(moved))
        prefixes = {prefix: self.address(namespace) for prefix, namespace in dataset.prefixes.items()}
        return Dataset(quads, prefixes, dataset.typed_strings)
