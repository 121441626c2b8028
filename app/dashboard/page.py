"""The page and its files. Nothing comes from another origin."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter
from starlette.responses import FileResponse

from ..server.refusal import Refusal

# With Trusted Types required and none allowed, the browser refuses to turn any string into markup or script.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
# The system's own table of types can be wrong about .js, and a browser then refuses the modules.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

router = APIRouter()


@cache
def _files() -> dict[str, Path]:
    return {path.name: path for path in Path(__file__).with_name("static").iterdir() if path.suffix in _TYPES}


@router.get("/")
def index() -> FileResponse:
    return static("index.html")


@router.get("/dashboard/static/{name}")
def static(name: str) -> FileResponse:
    if not (path := _files().get(name)):
        raise Refusal(404, "the dashboard has no such file.")
    return FileResponse(path, headers={"content-security-policy": POLICY}, media_type=_TYPES[path.suffix])
