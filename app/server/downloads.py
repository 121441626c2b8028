"""A finished run's output as files."""

import json
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from starlette.responses import Response

from .refusal import Refusal

_TYPES = {
    ".json": "application/json",
    ".rdf": "application/rdf+xml",
    ".tsv": "text/tab-separated-values",
    ".ttl": "text/turtle",
}


def files_of(graph: str, output: Mapping[str, Any] | None) -> dict[str, Any]:
    if not output:
        return {}
    if graph == "integrate":
        return output["files"]
    return (
        {"data.ttl": output["data"], "report.json": output["report"]}
        if graph == "generate"
        else {"answer.json": output}
    )


def download(files: Mapping[str, Any], name: str) -> Response:
    if name not in files:
        raise Refusal(404, f"this run has no such file. It has: {', '.join(files) or 'none yet'}.")
    content = files[name]
    text = content if isinstance(content, str) else json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    # The text is a stranger's, so a browser must save it and never run it.
    headers = {"content-disposition": f'attachment; filename="{name}"', "content-security-policy": "sandbox"}
    return Response(text, headers=headers, media_type=_TYPES.get(PurePosixPath(name).suffix, "text/plain"))
