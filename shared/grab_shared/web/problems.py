"""Every error is an RFC 9457 problem."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from grab_shared.contract import Shape, declared_examples, examples, explain_faults
from grab_shared.errors import (
    ConflictError,
    ForbiddenError,
    GrabError,
    InvalidRequestError,
    NotFoundError,
    NotSignedInError,
    TooLargeError,
    TooOftenError,
    UnavailableError,
    UnreadableVideoError,
    is_disk_full,
)

MEDIA_TYPE = "application/problem+json"
DISK_FULL = "The server's disk is full. Free some space, and try again."
# Apart, because these are not passed on: one service that refuses another is an outage to the caller.
REFUSALS = {NotSignedInError: 401, ForbiddenError: 403, TooLargeError: 413, TooOftenError: 429}
STATUSES = {
    InvalidRequestError: 422,
    NotFoundError: 404,
    ConflictError: 409,
    UnreadableVideoError: 409,
    UnavailableError: 503,
}
MEANINGS = {
    400: "The body can't be parsed.",
    401: "The key is missing or wrong.",
    403: "The caller may not do this.",
    404: "There is no such thing, or the caller may not see it.",
    409: "It can't be done as things stand, as when a video is not indexed.",
    412: "The request is not of the tus version that is spoken.",
    413: "The body is too large.",
    415: "The body is of the wrong type.",
    416: "The range lies outside the file.",
    422: "The request is not valid.",
    429: "Too many requests. Wait for `Retry-After` seconds.",
    503: "The service that `detail` names is down. Try again.",
}

log = logging.getLogger(__name__)


class Problem(Shape):
    model_config = examples(
        {
            "type": "about:blank",
            "title": "Forbidden",
            "status": 403,
            "detail": "This needs the role editor. Ask an admin.",
        }
    )

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """What went wrong, and what to do about it."""


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    # A detail may quote the request, and JSON can carry half a character.
    text = detail.encode(errors="replace").decode()
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=text)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def problem_for(error: GrabError) -> Response:
    if isinstance(error, UnavailableError):
        log.warning("%s", error.for_operators)
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, NotSignedInError) else {}
    if isinstance(error, TooOftenError):
        headers["Retry-After"] = str(error.wait_seconds)
    return problem((REFUSALS | STATUSES).get(type(error), 503), str(error), headers)


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The errors that a route can give, for its OpenAPI entry."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": MEANINGS[status], "content": content} for status in statuses}


def _complete_document(app: FastAPI) -> None:
    """Adds the one `Problem` that all errors refer to, and puts back the nulls that FastAPI drops from examples."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        schemas = document.setdefault("components", {}).setdefault("schemas", {})
        schemas["Problem"] = Problem.model_json_schema(mode="serialization")
        for name, bodies in declared_examples():
            if name in schemas:
                schemas[name]["examples"] = bodies
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def answer_errors_with_problems(app: FastAPI) -> None:
    _complete_document(app)

    @app.exception_handler(GrabError)
    async def ours(_: Request, error: GrabError) -> Response:
        return problem_for(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        hint = " Send JSON with Content-Type: application/json." if isinstance(error.body, bytes) else ""
        return problem(422, explain_faults(error.errors()) + hint)

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        if is_disk_full(error):  # FastAPI takes any failure to store a form for a fault in the form
            return problem(507, DISK_FULL)
        no_route = f"There is no route {request.method} {request.url.path}. /docs lists them."
        return problem(error.status_code, no_route if error.status_code in (404, 405) else error.detail, error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> Response:
        if is_disk_full(error):
            return problem(507, DISK_FULL)
        return problem(500, "Something failed unexpectedly. The server's log has the cause.")
