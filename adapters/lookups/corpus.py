"""Searching documents that are at hand: a list, or a file of text, CSV, TSV, JSON or JSON Lines."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.graph.lookup_results import Found, entry, plain
from ...core.rdf.content import extension, unpacked
from ...core.text.decoding import decoded
from ...core.text.stemming import singular_words
from ...core.text.tables import read_table
from ..storage.files import read_file
from .lookup import checked

_TITLES = ("title", "label", "name")
_TEXTS = ("text", "content", "body", "abstract", "description", "snippet")
_ADDRESSES = ("url", "link", "iri", "uri")
_LABEL_LENGTH = 80


class Corpus:
    """A search provider over documents. Each is a text, or a record with a title, a text and perhaps an address."""

    def __init__(self, name: str, documents: Iterable[Any], source: str | None = None) -> None:
        self.name = name
        self._entries: list[Found] = []
        self._words: list[str] = []
        for number, document in enumerate(documents, 1):
            title, text, address = _fields(document, number, source or name)
            if title or text:
                label = title or plain(text)[:_LABEL_LENGTH]
                self._entries.append(entry(name, address or f"urn:{name}:{number}", [label], text))
                self._words.append(f"{_spaced(plain(title))}\n{_spaced(self._entries[-1].description)}")
        if not self._entries:
            raise InputError("holds no documents.", source or name)

    def search(self, text: str, limit: int = 5) -> list[Found]:
        """Documents with all of the words. Those with the whole phrase come first, above all if it is in the title."""
        phrase = _spaced(checked(text, limit))
        wanted = [f" {word} " for word in phrase.split()]
        hits = [at for at, words in enumerate(self._words) if wanted and all(word in words for word in wanted)]
        hits.sort(key=lambda at: (phrase not in self._words[at], phrase not in self._words[at].partition("\n")[0]))
        return [self._entries[at] for at in hits[:limit]]

    def count(self, *phrases: str) -> int:
        wanted = [_spaced(checked(phrase)) for phrase in phrases]
        return sum(all(phrase.strip() and phrase in words for phrase in wanted) for words in self._words)

    def size(self) -> int:
        return len(self._entries)


def read_documents(path: Path, limit: int) -> list[Any]:
    name = str(path)
    text, kind = decoded(unpacked(read_file(path, limit), name, limit), name), extension(name)
    if "\0" in text or text.startswith("%PDF-"):
        raise InputError("is not a text file. Save it as text, CSV, TSV, JSON or JSON Lines.", name)
    if kind in (".csv", ".tsv"):
        columns = (*_TEXTS, *_TITLES)
        rows = read_table(
            text, name, lambda cells: len({*cells} & {*columns}), f"one of the columns {', '.join(columns)}"
        )
        return [row for _, row in rows]
    if kind in (".json", ".jsonl", ".ndjson"):
        return _records(text, name)
    return text.split("\n")


def _records(text: str, name: str) -> list[Any]:
    """One value after another, so that a list and JSON Lines are both read, whatever the extension says."""
    decoder, values, at = json.JSONDecoder(), [], 0
    try:
        while at < len(text):
            if text[at].isspace():
                at += 1
                continue
            value, at = decoder.raw_decode(text, at)
            values += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        raise InputError(f"is not valid JSON: {error.msg}.", name, error.lineno) from error
    except RecursionError as error:
        raise InputError("is nested too deeply.", name) from error
    return values


def _fields(document: Any, number: int, source: str) -> tuple[str, str, str]:
    record = document if isinstance(document, Mapping) else {"text": document}
    fields = {str(name).strip().lower(): value for name, value in record.items()}
    given = [[fields[name] for name in names if name in fields] for names in (_TITLES, _TEXTS, _ADDRESSES)]
    if not (given[0] or given[1]):
        has = ", ".join(fields)[:200] or "none"
        cause = f"document {number} needs one of the fields or columns {', '.join(_TEXTS + _TITLES)}. It has: {has}."
        raise InputError(cause, source)
    if any(isinstance(value, list | dict) for values in given for value in values):
        raise InputError(f"document {number} has a list or an object where a text belongs.", source)
    titles, texts, addresses = ([str(value).strip() for value in values if value] or [""] for values in given)
    return titles[0], " ".join(texts).strip(), addresses[0]


def _spaced(text: str) -> str:
    return f" {' '.join(singular_words(text))} "
