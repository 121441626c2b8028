"""Look labels up in outside services, with a cache, as evidence for matching."""

import json
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict

from ...core.graph.lookup_results import Found, LookupFailed, one_line
from ..cache.downloads import Download, WebCache
from .lookup import MAX_TEXT, Lookup

_FORMAT = 2
_CANDIDATES = 10
_FAILURES = 3
# Their entries are files and pages, whose titles are not names of things, and each request uses up a quota.
_NAMELESS = ("github", "tavily")


def outside_names(
    lookups: Sequence[Lookup], labels: Sequence[str], most: int
) -> tuple[dict[str, list[Found]], list[str]]:
    """The entries that have a label as their label or synonym, for the first ``most`` distinct labels, and notes.

    Letter case, spacing and underscores do not count. A label that nothing is called by is left out.
    """
    if not lookups:
        return {}, []
    spellings: dict[str, str] = {}
    for label in labels:
        if (key := _key(label)) and len(spelt := one_line(label.replace("_", " "))) <= MAX_TEXT:
            spellings.setdefault(key, spelt)
    asked = dict([*spellings.items()][: max(most, 0)])
    notes = [f"Only {len(asked):,} of {len(spellings):,} labels were looked up."] if len(asked) < len(spellings) else []
    found: dict[str, list[Found]] = {}
    for lookup in lookups:
        if lookup.name in _NAMELESS:
            notes.append(f"{lookup.name} was not asked about labels, as it finds documents and not terms.")
            continue
        answers, trouble = _ask(lookup, asked)
        notes += trouble
        for key, entries in answers.items():
            found.setdefault(key, []).extend(it for it in entries if key in map(_key, (it.label, *it.synonyms)))
    return {label: [*entries] for label in labels if (entries := found.get(_key(label)))}, notes


def _ask(lookup: Lookup, asked: dict[str, str]) -> tuple[dict[str, list[Found]], list[str]]:
    options = lookup.connection.options
    cache = WebCache(lookup.connection.settings.home, "lookups")
    own = {name: value for name, value in options if name.startswith(lookup.name)}
    scope = [_FORMAT, lookup.name, lookup.connection.address, options.language, own]
    answers: dict[str, list[Found]] = {}
    in_a_row, cause = 0, ""
    for key, label in asked.items():
        place = json.dumps([*scope, label])
        if (kept := cache.get(place)) and kept.is_fresh(options.cache_days):
            answers[key] = [Found(**it | {"synonyms": tuple(it["synonyms"])}) for it in json.loads(kept.content)]
        elif in_a_row < _FAILURES:
            try:
                answers[key], in_a_row = lookup.search(label, _CANDIDATES), 0
            except LookupFailed as error:
                in_a_row, cause = in_a_row + 1, error.cause
                continue
            if options.cache_days:
                content = json.dumps([*map(asdict, answers[key])]).encode()
                cache.put(place, Download(lookup.name, content, private=False, fetched=time.time()))
    dropped = f"was dropped after {_FAILURES} failures in a row, and " if in_a_row == _FAILURES else ""
    note = f"{lookup.name} {dropped}gave no answer for {len(asked) - len(answers):,} of {len(asked):,} labels: {cause}"
    return answers, [note] if cause else []


def _key(name: str) -> str:
    return one_line(unicodedata.normalize("NFKC", name).casefold().replace("_", " "))
