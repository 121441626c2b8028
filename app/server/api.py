"""The FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool

from ...adapters.storage.runs import OutOfTurn
from ...core.errors import InputError
from ...state.policy import served
from ...state.settings import Settings
from .. import dashboard
from . import langserve_routes, run_routes
from .guard import Guard, refused
from .refusal import Refusal, without_paths
from .registry import Registry
from .run_requests import SERVED_GRAPHS

SHORTEST_TOKEN = 16


def check_token(token: str) -> None:
    if not (len(token) >= SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise InputError(f"the token needs at least {SHORTEST_TOKEN} ASCII characters. Make one: openssl rand -hex 32")


def create_app(settings: Settings, token: str | None = None, *, adopt: bool = True) -> FastAPI:
    """Build the application. With `adopt`, it starts a worker at once and finishes an earlier server's runs."""
    if token is not None:
        check_token(token)
    registry = Registry(served(settings))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if adopt:
            registry.scheduler.warm()
            registry.adopt()
        yield
        await run_in_threadpool(registry.scheduler.close)

    app = FastAPI(
        title="owlsmith",
        version=version("owlsmith"),
        lifespan=lifespan,
        docs_url=None,  # these two pages load their scripts from a CDN
        redoc_url=None,
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],  # for the schema: Guard checks it
    )
    app.state.registry = registry
    app.add_middleware(Guard, limits=settings.serve, token=token)
    for kind in (Refusal, InputError, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(404, _no_route)

    @app.get("/health")
    def health() -> dict[str, Any]:
        return {"status": "ok", **registry.scheduler.load}

    for graph in SERVED_GRAPHS:
        app.include_router(langserve_routes.routes(graph))
    app.include_router(run_routes.router)
    app.include_router(dashboard.router)
    return app


async def _no_route(_request: Request, _error: Exception) -> Response:
    return refused(Refusal(404, "there is no such route. /openapi.json lists them, and the dashboard is at /."))


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"][1:] or problem["loc"]))
        error = Refusal(422, f"{place[:80]}: {problem['msg']}.")
    elif isinstance(error, InputError):
        status = 409 if isinstance(error, OutOfTurn) else 422
        error = Refusal(status, without_paths(str(error), request.app.state.registry.settings))
    return refused(error if isinstance(error, Refusal) else Refusal(500, "owlsmith failed. The log says where."))
