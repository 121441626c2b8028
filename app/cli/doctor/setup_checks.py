"""Try the folders, the embedder and the other services that the settings name."""

import shutil
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import closing
from os import R_OK, W_OK, access
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from ....adapters.embedding.embedders import open_embedder
from ....adapters.lookups import enabled_lookups, search_provider
from ....adapters.lookups.catalogue import LOOKUPS, enabled_names
from ....adapters.lookups.connection import NO_CONTACT, lacks_contact
from ....adapters.lookups.providers import enabled_provider
from ....adapters.models.backend import environment_keys
from ....adapters.models.failures import diagnose
from ....adapters.models.typed_questions import NoDecisionError, SystemOne, TypedQuestion
from ....adapters.storage.home import Entry
from ....core.errors import InputError
from ....prompts import prompt
from ....state.settings import Settings
from .findings import Diagnosis

_LITTLE_SPACE = 500_000_000


def folder_findings(folder: Path, setting: str) -> Iterator[Diagnosis]:
    """Whether runs can keep their files in a folder. It is made if it is missing, as a run would make it."""
    elsewhere = f"Set {setting} (OWLSMITH_{setting.upper()}) to a folder on a local disk that you can write to."
    try:
        folder.mkdir(mode=stat.S_IRWXU if setting == "home" else 0o777, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            Path(scratch, "file").write_bytes(b"owlsmith")
            if setting == "home":  # whose checkpoints need the locks that some network drives lack
                with closing(sqlite3.connect(Path(scratch, "trial.sqlite"))) as database:
                    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE trial (n)")
        free = shutil.disk_usage(folder).free
    except (OSError, sqlite3.Error) as error:
        cause = "a file has its name" if isinstance(error, FileExistsError) else getattr(error, "strerror", error)
        yield Diagnosis("writing", "failed", f"cannot be used: {cause}", elsewhere)
        return
    entries = [folder / entry for entry in get_args(Entry)] if setting == "home" else []
    if closed := [path.name for path in entries if path.exists() and not access(path, R_OK | W_OK)]:
        advice = "Make them yours with chown. A run under sudo or in a container leaves them so."
        yield Diagnosis("writing", "failed", f"you cannot write to {', '.join(closed)} in it", advice)
    else:
        yield Diagnosis("writing", "ok", "files can be kept there")
    if free < _LITTLE_SPACE:
        yield Diagnosis("space", "warning", f"{free / 1e6:,.0f} MB free", f"Free some space, or move {setting}.")
    else:
        yield Diagnosis("space", "ok", f"{free / 1e9:,.1f} GB free")


def embedder_findings(settings: Settings) -> Iterator[Diagnosis]:
    name, notes = settings.retrieval.embedder.strip(), []
    if name.lower() == "none":
        yield Diagnosis("vectors", "ok", "switched off, so retrieval goes by words alone")
        return
    advice = 'Or set retrieval.embedder to another, or to "none".'
    if name.startswith("ollama:"):
        advice = f"Check that `ollama serve` runs, and fetch it with `ollama pull {name[7:]}`. {advice}"
    elif name.startswith("openai:"):
        advice = f"Check its name, OPENAI_BASE_URL and OPENAI_API_KEY. {advice}"
    else:
        advice = f"Let it download once, or give a folder that holds it. {advice}"
    # In a home of its own, or the cache of vectors would answer for an embedder that is down.
    with TemporaryDirectory() as home:
        try:
            embedder, start = (
                open_embedder(settings.model_copy(update={"home": Path(home)}), None, notes),
                time.monotonic(),
            )
            if embedder is None:
                finding = Diagnosis("vectors", "warning" if settings.offline else "failed", " ".join(notes), advice)
            else:
                size = embedder.embed(["kiln"]).shape[1]
                finding = Diagnosis("vectors", "ok", f"{size} dimensions, in {time.monotonic() - start:.1f} s")
        except InputError as error:
            said = diagnose(error.__cause__, environment_keys()).detail[:240] if error.__cause__ else ""
            finding = Diagnosis("vectors", "failed", f"{error} {said}", advice)
    yield finding


def lookup_findings(settings: Settings) -> Iterator[Diagnosis]:
    """Whether the enabled lookups have their keys, addresses and drivers. Nothing is sent."""
    try:
        enabled_lookups(settings)
        services = [LOOKUPS[name] for name in enabled_names(settings)]
        if provider := enabled_provider(settings):
            search_provider(provider.name, settings)
            services.append(provider)
    except InputError as error:
        yield Diagnosis("settings", "failed", str(error))
        return
    names = ", ".join(service.name for service in services)
    if any(lacks_contact(service.address(settings), settings) for service in services):
        yield Diagnosis("settings", "warning", f"{names}: no contact is set", NO_CONTACT)
    else:
        yield Diagnosis("settings", "ok", f"{names}: complete, and not contacted" if names else "off while offline")


def decider_findings(url: str, settings: Settings) -> Iterator[Diagnosis]:
    question = {"greeting": TypedQuestion("noul", prompt("doctor/decision"))}
    try:
        SystemOne(url, settings.runtime.systemone_model, settings).decide({"text": "Hello"}, question)
    except NoDecisionError as error:
        advice = "Check runtime.systemone_url, runtime.systemone_model, and TYPESAFE_API_KEY or SYSTEMONE_API_KEY."
        yield Diagnosis("decision", "failed", str(error), advice)
    else:
        yield Diagnosis("decision", "ok", "a typed question was answered")
