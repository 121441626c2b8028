"""A job as an MCP tool: its listing, and a call in a thread with progress, cancellation and errors as results."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from inspect import getdoc
from itertools import count
from time import monotonic
from typing import Any

from mcp import types
from pydantic import ValidationError

from ...core.errors import InputError
from ...state.settings import Settings
from ...tools.replies import bounded
from . import diff, examples, generate, integrate, translate, validate
from .ask import ask_job
from .job import Call, JobResult, ServedJob

ReportProgress = Callable[[float, float | None, str], Awaitable[None]]
_OWN_LIMITS = ("summary", "data", "files")  # of the fields that `bounded` would cut in the middle
_LONGEST_MESSAGE = 4000
_PROGRESS_SECONDS = 0.25


class JobTools:
    """The jobs on the files under `settings.file_root`. Without `allow_writes` they have no argument `output`."""

    def __init__(self, settings: Settings, allow_writes: bool) -> None:
        self._settings, self._allow_writes, self.root = settings, allow_writes, settings.file_root
        jobs: list[ServedJob[Any]] = [
            generate.JOB,
            validate.JOB,
            examples.JOB,
            diff.JOB,
            integrate.JOB,
            translate.JOB,
            ask_job(settings),
        ]
        self.by_name = {job.run.__name__: job for job in jobs}

    def listed(self) -> list[types.Tool]:
        return [self._listed(name, job) for name, job in self.by_name.items()]

    def _listed(self, name: str, job: ServedJob[Any]) -> types.Tool:
        arguments = job.arguments.model_json_schema()
        if not self._allow_writes:
            for needs_writes in ("output", "triples"):
                arguments["properties"].pop(needs_writes, None)
        writes = "output" in arguments["properties"]
        return types.Tool(
            name=name,
            description=getdoc(job.run),
            input_schema=arguments,
            output_schema=job.result.model_json_schema(mode="serialization"),
            # A job replaces its own earlier output, and fetches the imports that a file declares.
            annotations=types.ToolAnnotations(
                read_only_hint=not writes, destructive_hint=writes, open_world_hint=not self._settings.offline
            ),
        )

    async def call(self, name: str, arguments: dict[str, Any], report: ReportProgress) -> types.CallToolResult:
        job, call = self.by_name[name], Call(self._settings, _notifier(report))
        try:
            given = job.arguments.model_validate(arguments)
        except ValidationError as error:
            problems = (f"- {'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:12])
            return _error("\n".join(["the arguments are not valid. Fix these and retry:", *problems]))
        if getattr(given, "output", None) is not None and not self._allow_writes:
            return _error("this server writes no file without --allow-writes. Leave `output` out to get the result.")
        try:
            content = _within_limits(await asyncio.to_thread(job.run, given, call))
        except asyncio.CancelledError:
            call.cancel()
            raise
        except InputError as error:
            return _error(str(error))
        except Exception as error:  # the server has other calls to answer
            logging.getLogger(__name__).exception("%s failed", name)
            return _error(f"{name} failed, through no fault of the arguments: {type(error).__name__}: {error}")
        text = types.TextContent(text=json.dumps(content, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=content)


def _notifier(report: ReportProgress) -> Callable[[str], None]:
    """Sends a job's messages from its thread. The protocol wants a number that only grows, so they are counted."""
    loop, numbers, latest = asyncio.get_running_loop(), count(1), -_PROGRESS_SECONDS

    async def send(message: str) -> None:
        await report(next(numbers), None, message)

    def notify(message: str) -> None:
        nonlocal latest
        if monotonic() - latest >= _PROGRESS_SECONDS:
            latest = monotonic()
            asyncio.run_coroutine_threadsafe(send(message), loop)

    return notify


def _within_limits(result: JobResult) -> dict[str, Any]:
    whole = result.model_dump(mode="json")
    rest = {key: value for key, value in whole.items() if key not in _OWN_LIMITS}
    cut = json.loads(bounded(rest)) | {"summary": result.summary[:_LONGEST_MESSAGE]}
    return whole | cut | {"truncated": result.truncated or whole | cut != whole}


def _error(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=f"Error: {message[:_LONGEST_MESSAGE]}")], is_error=True)
