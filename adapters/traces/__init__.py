"""Where the traces of conversations are kept: JSON files, DuckDB or DynamoDB."""

from importlib import import_module

from ...core.errors import InputError
from ...state.settings import Settings
from .json_files import JsonTraces
from .records import TraceStore

__all__ = ["TraceStore", "trace_store"]


def trace_store(settings: Settings) -> TraceStore | None:
    runtime = settings.runtime
    folder = (runtime.trace_folder or settings.home / "traces").expanduser()
    if runtime.traces == "none":
        return None
    if runtime.traces == "json":
        return JsonTraces(folder)
    try:
        import_module("duckdb" if runtime.traces == "duckdb" else "boto3")
    except ImportError as error:
        raise InputError(
            f"traces in {runtime.traces} need an extra: pip install 'owlsmith[{runtime.traces}]'."
        ) from error
    if runtime.traces == "duckdb":
        from .duckdb_file import DuckTraces

        return DuckTraces(folder / "traces.duckdb")
    from .dynamodb_table import DynamoTraces

    return DynamoTraces(settings)
