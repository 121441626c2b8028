"""Where the traces of conversations are kept: JSON files, DuckDB or DynamoDB."""

from importlib import import_module

from ...core.errors import InputError
from ...state.settings import Settings
from ..storage.home import private
from .json_files import JsonTraces
from .records import TraceStore

__all__ = ["TraceStore", "prune_traces", "trace_store"]

_DUCKDB = "traces.duckdb"


def trace_store(settings: Settings) -> TraceStore | None:
    """The trace store that `settings.runtime.traces` chooses, or None for "none".

    Raises:
        InputError: Its extra is not installed, or the network policy forbids DynamoDB.
    """
    runtime = settings.runtime
    if runtime.traces == "none":
        return None
    folder = runtime.trace_folder.expanduser() if runtime.trace_folder else private(settings.home, "traces")
    if runtime.traces == "json":
        return JsonTraces(folder)
    _require(runtime.traces)
    if runtime.traces == "duckdb":
        from .duckdb_file import DuckTraces

        return DuckTraces(folder / _DUCKDB)
    from .dynamodb_table import DynamoTraces

    return DynamoTraces(settings)


def prune_traces(settings: Settings, before: float, dry_run: bool) -> int:
    """Delete and count the traces on this machine that were saved before a time, whichever store is now chosen."""
    count = 0
    for folder in {(settings.runtime.trace_folder or settings.home / "traces").expanduser(), settings.home / "traces"}:
        count += JsonTraces(folder).prune(before, dry_run)
        if (folder / _DUCKDB).exists():
            _require("duckdb")
            from .duckdb_file import DuckTraces

            count += DuckTraces(folder / _DUCKDB).prune(before, dry_run)
    return count


def _require(extra: str) -> None:
    try:
        import_module("duckdb" if extra == "duckdb" else "boto3")
    except ImportError as error:
        raise InputError(f"traces in {extra} need an extra: pip install 'owlsmith[{extra}]'.") from error
