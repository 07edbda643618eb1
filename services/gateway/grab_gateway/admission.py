"""Lets a request in by its key, or by the web app's cookie."""

import secrets

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from grab_gateway.sessions import Sessions
from grab_shared.errors import ForbiddenError, NotSignedInError
from grab_shared.web.door import check_key

CSRF_HEADER = "X-CSRF-Token"


def cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports, and one machine may run two servers."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"grab_session_{port}" if port.isascii() and port.isdigit() else "grab_session"


def session_token(request: Request) -> str | None:
    # SameSite alone would let a page on another port, or a sibling host, show our pictures.
    ours = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    return request.cookies.get(cookie_name(request)) if ours else None


def check_csrf(request: Request, token: str, sessions: Sessions) -> None:
    if not secrets.compare_digest(request.headers.get(CSRF_HEADER, "").encode(), sessions.csrf_token(token).encode()):
        raise ForbiddenError(f"This needs the {CSRF_HEADER} that GET /session gives. Reload the page.")


async def admit(sessions: Sessions, request: Request) -> None:
    token = session_token(request)
    if not token or "authorization" in request.headers:
        return await check_key(sessions.key, request)
    if not await run_in_threadpool(sessions.is_live, token):
        raise NotSignedInError("Your session has ended. Sign in again.")
    if request.method not in ("GET", "HEAD"):
        check_csrf(request, token, sessions)
    return None
