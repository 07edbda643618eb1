"""Lets a request in by its key, the provider's token, a signature or the web app's cookie, before its body is read."""

import secrets

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from grab_gateway.access.sessions import Sessions
from grab_gateway.backend import Backend
from grab_shared.errors import ForbiddenError, NotSignedInError
from grab_shared.principal import Principal
from grab_shared.subtitles import MAX_SUBTITLES_SIZE
from grab_shared.vocabulary import Role
from grab_shared.web.door import MAX_JSON_SIZE, bearer

CSRF_HEADER = "X-CSRF-Token"
MAX_PICTURE_SIZE = 50 * 10**6


def cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports, and one machine may run two servers."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"grab_session_{port}" if port.isascii() and port.isdigit() else "grab_session"


def is_from_our_page(request: Request) -> bool:
    # SameSite alone would let a page on another port, or a sibling host, show our pictures.
    return request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")


def session_token(request: Request) -> str | None:
    return request.cookies.get(cookie_name(request)) if is_from_our_page(request) else None


def check_csrf(request: Request, token: str, sessions: Sessions) -> None:
    if not secrets.compare_digest(request.headers.get(CSRF_HEADER, "").encode(), sessions.csrf_token(token).encode()):
        raise ForbiddenError(f"This needs the {CSRF_HEADER} that GET /session gives. Reload the page.")


def upload_limit(backend: Backend, who: Principal) -> int:
    return min(backend.settings.max_upload_size, who.max_upload_size or backend.settings.max_upload_size)


async def admit(backend: Backend, request: Request) -> int:
    path = request.scope["path"]
    if (request.method, path) == ("OPTIONS", "/v1/uploads"):  # tus clients ask this before they have a key
        request.state.who = Principal("", "")
        return 0
    who = request.state.who = await run_in_threadpool(_identify_and_count, backend, request)
    if request.method in ("POST", "PATCH") and (path == "/v1/videos" or path.startswith("/v1/uploads/")):
        if not who.scope(Role.EDITOR).library_ids:  # the route would say so too, but only after reading it all
            raise ForbiddenError("This needs the role editor. Ask an admin.")
        return upload_limit(backend, who)
    if request.method == "PUT" and path.endswith("/subtitles"):
        return MAX_SUBTITLES_SIZE + MAX_JSON_SIZE  # with room for the form around the file
    return MAX_PICTURE_SIZE if path == "/v1/search/picture" else MAX_JSON_SIZE


def _identify_and_count(backend: Backend, request: Request) -> Principal:
    who = _identify(backend, request)
    backend.rate_limiter.count(who)
    return who


def _identify(backend: Backend, request: Request) -> Principal:
    key, token = bearer(request), session_token(request)
    if "signature" in request.query_params:
        with backend.database.read() as session:
            return backend.signer.holder(session, request)
    if key and backend.provider and key.startswith("eyJ") and key.count(".") == 2:  # a JWT
        return backend.user(backend.provider.bearer(key))
    if key:
        return backend.holder_of(key)
    if not token or "authorization" in request.headers:
        raise NotSignedInError("This needs a key. Send Authorization: Bearer KEY.")
    who = backend.sessions.owner(token)
    if request.method not in ("GET", "HEAD"):
        check_csrf(request, token, backend.sessions)
    return who
