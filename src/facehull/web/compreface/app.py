"""The routes as an application of their own, so that every error has CompreFace's form."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from facehull.errors import FacehullError, GalleryError, ModelError, UnknownPersonError, UnreadableError
from facehull.names import storable
from facehull.web.compreface import errors, example_routes, recognition_routes
from facehull.web.context import Context
from facehull.web.wording import causes_in, said_on_the_web

_CODES = (
    (UnknownPersonError, 404, errors.NO_SUCH_SUBJECT),
    (UnreadableError, 400, errors.NOT_A_PICTURE),
    (GalleryError | ModelError, 409, errors.UNDEFINED),
    (FacehullError, 400, errors.INVALID),
)


def compreface_app(context: Context) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.context = context
    for module in (recognition_routes, example_routes):
        app.include_router(module.router)
    for kind in (FacehullError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        error = errors.Refusal(400, causes_in(error), errors.INVALID)
    elif not isinstance(error, HTTPException):
        status, code = next((status, code) for kind, status, code in _CODES if isinstance(error, kind))
        error = errors.Refusal(status, said_on_the_web(error), code)
    error.detail = storable(error.detail)
    return JSONResponse(errors.as_json(error), error.status_code)
