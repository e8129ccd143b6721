"""The FastAPI application: routes, pages, and errors as JSON."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from facehull import __version__
from facehull.errors import FacehullError, GalleryError, ModelError, UnknownPersonError
from facehull.names import storable
from facehull.web import schemas
from facehull.web.compreface.app import compreface_app
from facehull.web.compreface.errors import PREFIX
from facehull.web.context import Context
from facehull.web.guard import Guard
from facehull.web.hosts import Hosts
from facehull.web.routes import decisions, files, library, outputs, pages, people, recognition, status, transfers
from facehull.web.wording import causes_in, said_on_the_web

STATIC = Path(__file__).parent / "static"
_STATUSES = ((UnknownPersonError, 404), (GalleryError, 409), (ModelError, 409), (FacehullError, 422))
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": schemas.Error, "description": "The cause, and what to do."}
}


def create_app(context: Context, token: str, hosts: Hosts) -> ASGIApp:
    # FastAPI's own documentation page loads its scripts from the internet, so /docs is ours.
    app = FastAPI(title="facehull", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.context = context
    api = APIRouter(prefix="/api", responses=_ERRORS, dependencies=[Depends(HTTPBearer(auto_error=False))])
    for module in (people, recognition, library, decisions, outputs, status, pages, files, transfers):
        api.include_router(module.router)
    app.mount(PREFIX, compreface_app(context))
    app.include_router(api)
    app.add_route("/health", _health, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_route("/", lambda _: FileResponse(STATIC / "index.html"), include_in_schema=False)
    app.add_route("/docs", lambda _: FileResponse(STATIC / "index.html"), include_in_schema=False)
    for kind in (FacehullError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return Guard(app, token, context.media_key, hosts, context.max_upload)


async def _health(_: Request) -> JSONResponse:
    return JSONResponse({"status": "ok"})


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": storable(str(error.detail))}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError) and isinstance(error.body, bytes) and error.body:
        return JSONResponse({"error": "send the body as JSON, with 'Content-Type: application/json'"}, 415)
    if isinstance(error, RequestValidationError):
        return JSONResponse({"error": causes_in(error)}, 422)
    code = next(code for kind, code in _STATUSES if isinstance(error, kind))
    return JSONResponse({"error": said_on_the_web(error)}, code)
