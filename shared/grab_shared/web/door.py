"""Checks who each request is from, and its size, before its body is read.

This is middleware and not a dependency, because FastAPI reads the whole body before it runs those.
"""

import secrets
from collections.abc import Awaitable, Callable

from pydantic import ByteSize
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grab_shared.errors import GrabError, NotSignedInError
from grab_shared.web.problems import problem_for

MAX_JSON_SIZE = 10**6

# Gives the most bytes that a request's body may have, or raises a GrabError to keep it out.
Admit = Callable[[Request], Awaitable[int]]


def bearer(request: Request) -> str | None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else None


async def check_key(key: bytes, request: Request) -> int:
    if not secrets.compare_digest((bearer(request) or "").encode(), key):
        raise NotSignedInError("This needs the internal key.")
    return MAX_JSON_SIZE


class Door:
    def __init__(self, app: ASGIApp, admit: Admit) -> None:
        self.app = app
        self.admit = admit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        try:
            limit = ByteSize(await self.admit(request) if scope["path"].startswith("/v1") else MAX_JSON_SIZE)
        except GrabError as error:
            return await problem_for(error)(scope, receive, send)
        return await self.app(scope, _limited(receive, int(request.headers.get("content-length", 0)), limit), send)


def _limited(receive: Receive, declared: int, limit: ByteSize) -> Receive:
    # Starlette has a limit of its own, but answers in plain text.
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        if declared <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(413, f"The request is larger than the limit of {limit.human_readable(decimal=True)}.")

    return receive_within_limit
