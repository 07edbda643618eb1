"""Gives every request an id and our headers, and times and logs it."""

import re
import secrets
import time
from http import HTTPMethod

from prometheus_client import Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grab_shared.telemetry import events, request_id

REQUESTS = Histogram("grab_http_request_duration_seconds", "Time to answer a request.", ["method", "route", "status"])
REQUEST_ID = "X-Request-Id"
# No shared cache may keep a reply, and no browser may take a user's file for a page.
EVERY_REPLY = {"Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}


class Observe:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, status = time.perf_counter(), 500
        given = Headers(scope=scope).get(REQUEST_ID, "")
        identity = given if re.fullmatch(r"[\w.-]{1,128}", given, re.ASCII) else secrets.token_hex(16)
        request_id.set(identity)

        async def send_and_note(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                for name, value in (EVERY_REPLY | {REQUEST_ID: identity}).items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        try:
            return await self.app(scope, receive, send_and_note)
        finally:
            # From our own routes and not from the request, so that callers can't add series or fill the log.
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            route = getattr(scope.get("route"), "path", "none")
            seconds = time.perf_counter() - began
            REQUESTS.labels(method, route, status).observe(seconds)
            events.info("%s %s", method, route, extra={"status": status, "seconds": round(seconds, 4)})
