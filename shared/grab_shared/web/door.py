"""Checks who each request is from, and its size, before its body is read.

This is middleware and not a dependency, because FastAPI reads the whole body before it runs those.
"""

import secrets
from collections.abc import Awaitable, Callable, Mapping

from pydantic import ByteSize
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grab_shared.errors import GrabError, NotSignedInError
from grab_shared.web.problems import problem_for

MAX_JSON_SIZE = ByteSize(10**6)

Admit = Callable[[Request], Awaitable[None]]  # raises a GrabError to keep a request out


async def check_key(key: bytes, request: Request) -> None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secrets.compare_digest(given.strip().encode(), key):
        detail = "That key is not valid." if given else "This needs a key."
        raise NotSignedInError(f"{detail} Send Authorization: Bearer KEY.")


class Door:
    def __init__(self, app: ASGIApp, admit: Admit, size_limits: Mapping[str, ByteSize]) -> None:
        self.app = app
        self.admit = admit
        self.size_limits = size_limits  # of the paths that take files

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        try:
            if scope["path"].startswith("/v1"):
                await self.admit(request)
        except GrabError as error:
            return await problem_for(error)(scope, receive, send)
        limit = self.size_limits.get(scope["path"], MAX_JSON_SIZE)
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
