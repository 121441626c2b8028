"""The limits on a run that someone other than the operator starts: files, addresses and models."""

import os
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from ..core.errors import InputError
from .settings import Settings

MOST_SERVED_TRIPLES = 10_000_000
_MODEL_FIELDS = ("model", "local", "api")


def served(settings: Settings) -> Settings:
    """Restrict settings for graphs that others call.

    Args:
        settings: The operator's settings, which are not changed.

    Returns:
        A copy that allows no local files, no private addresses, and no models but the operator's own and those in
        `allowed_models`. Unless `bulk.max_triples` is set, it is lowered to MOST_SERVED_TRIPLES.
    """
    closed = {"allow_local_files": False, "allow_private_addresses": False}
    bulk = settings.bulk
    if "max_triples" not in bulk.model_fields_set:
        bulk = bulk.model_copy(update={"max_triples": MOST_SERVED_TRIPLES})
    return settings.model_copy(update=closed | {"allowed_models": settings.allowed_models or (), "bulk": bulk})


def confined(settings: Settings, root: Path) -> Settings:
    """Restrict settings as `served` does, but to the files under one folder and not to none.

    Raises:
        InputError: There is no such folder, or the settings themselves do not allow it.
    """
    real = Path(os.path.realpath(root.expanduser()))
    if not os.path.isdir(real):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        raise InputError("no such folder.", str(root))
    if not settings.allow_local_files:
        raise InputError("cannot be served, since the setting allow_local_files is off.", str(root))
    require_under_root(real, settings)
    return served(settings).model_copy(update={"allow_local_files": True, "file_root": real})


def is_under_root(path: Path, settings: Settings) -> bool:
    """Whether `file_root` allows a path, once every symbolic link and `..` is followed. It need not exist."""
    if settings.file_root is None:
        return True
    if "\0" in str(path):
        return False
    real = os.path.realpath(path)
    # Before Python 3.13, realpath follows no more links once it has met a loop of them.
    return real == os.path.realpath(real) and Path(real).is_relative_to(os.path.realpath(settings.file_root))


def require_under_root(path: Path, settings: Settings) -> None:
    if not is_under_root(path, settings):
        raise InputError(f"is outside {settings.file_root}, or a link that leads out of it.", str(path))


def own_models(settings: Settings) -> list[str]:
    """The chat models that the operator has named, which a run may always choose."""
    runtime = settings.runtime
    return list(dict.fromkeys(filter(None, (settings.model, *settings.models.values(), *runtime.routes))))


def check_choices(context: Mapping[str, Any], settings: Settings) -> None:
    """Refuse a run's context if it names a model, an embedder or a store that the operator does not offer."""
    if store := context.get("store"):
        store_path(store, settings)
    if settings.allowed_models is not None:
        for model in filter(None, (*map(context.get, _MODEL_FIELDS), *(context.get("models") or {}).values())):
            _require("model", model, own_models(settings), settings.allowed_models)
    embedder, own = context.get("embeddings"), settings.retrieval.embedder
    if not embedder or embedder is True or embedder == own:
        return
    if settings.allowed_models is not None:
        _require("embedder", embedder, [own], settings.allowed_models)
    is_closed = not settings.allow_local_files or settings.file_root is not None
    if is_closed and isinstance(embedder, str) and _is_folder(embedder.strip()):
        raise InputError("local files may not be read here, so an embedder cannot be a folder.")


def store_path(store: str | Path | Literal[True], settings: Settings) -> Path:
    """The file of a run's store. True stands for the operator's, which is the only one that a served run may use."""
    if store is True:
        if not settings.serve.store:
            raise InputError("the operator has named no store. The setting is serve.store, or `serve --store FILE`.")
        return settings.serve.store.expanduser()
    if not settings.allow_local_files:
        raise InputError("a store cannot be named here. With store set to true, the run uses the operator's.")
    if "\0" in str(store):
        raise InputError("the store's name is not that of a file.")
    require_under_root(Path(store), settings)
    return Path(store)


def _require(what: str, choice: Any, own: list[str], patterns: tuple[str, ...]) -> None:
    if isinstance(choice, str) and (choice in own or any(fnmatchcase(choice, pattern) for pattern in patterns)):
        return
    offered = f"Choose from: {', '.join((*own, *patterns))}." if own or patterns else "None is."
    raise InputError(f"this {what} is not offered here. {offered} The operator lists them in allowed_models.")


def _is_folder(name: str) -> bool:
    """What looks like a path counts as one, so that the answer does not tell which folders exist."""
    return name.startswith(("/", "~", ".")) or ".." in name or "\\" in name or Path(name[:200]).is_dir()
