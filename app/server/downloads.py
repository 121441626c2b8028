"""A finished run's output as files."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from starlette.responses import FileResponse, Response

from ...core.text.json_text import json_text
from .refusal import Refusal

_TYPES = {
    ".gz": "application/gzip",
    ".json": "application/json",
    ".nq": "application/n-quads",
    ".nt": "application/n-triples",
    ".rdf": "application/rdf+xml",
    ".tsv": "text/tab-separated-values",
    ".ttl": "text/turtle",
    ".zip": "application/zip",
}


def is_bulk(output: Mapping[str, Any]) -> bool:
    """Whether `data` says where the triples are, in place of holding them."""
    return "chunks" in (report := output.get("report", {})) and report["options"]["format"] is not None


def bulk_name(format: str) -> str:
    return f"data.{format}"


def bulk_address(run: str, name: str) -> str:
    return f"/runs/{run}/files/{name}"


def files_of(graph: str, output: Mapping[str, Any] | None) -> dict[str, Any]:
    """Give the content of each of a run's files, by name. None is a file in the run's folder. A .zip holds files."""
    if not output:
        return {}
    if graph in ("integrate", "recipe"):
        return output["files"]
    if graph == "ask":
        return {"answer.json": output}
    if graph != "generate":
        return {f"{graph}.zip": output["files"]} if output["files"] else {}
    data = {bulk_name(output["report"]["options"]["format"]): None} if is_bulk(output) else {"data.ttl": output["data"]}
    asked = {"recipe.yaml": output.get("saved_recipe"), "answers.json": output.get("answers")}
    files = data if output["data"] and output["report"]["triples"] else {}
    return files | {"report.json": output["report"]} | {name: content for name, content in asked.items() if content}


def download(files: Mapping[str, Any], name: str, folder: Path) -> Response:
    if name not in files or (files[name] is None and not (folder / name).is_file()):
        raise Refusal(
            404, f"this run has no such file. It has: {', '.join(sorted(files.keys() - {name})) or 'none yet'}."
        )
    # The text is a stranger's, so a browser must save it and never run it.
    headers = {"content-disposition": f'attachment; filename="{name}"', "content-security-policy": "sandbox"}
    content, kind = files[name], _TYPES.get(PurePosixPath(name).suffix, "text/plain")
    if content is None:
        return FileResponse(folder / name, headers=headers, media_type=kind)
    if name.endswith(".zip"):
        return Response(_zipped(content), headers=headers, media_type=kind)
    text = content if isinstance(content, str) else json_text(content)
    return Response(text, headers=headers, media_type=kind)


def _zipped(files: Mapping[str, str]) -> bytes:
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
