"""Signing in to the web app."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from grab_gateway.admission import check_csrf, cookie_name, session_token
from grab_gateway.backend import TheBackend
from grab_gateway.sessions import SESSION_LIFE
from grab_shared import search_contract
from grab_shared.contract import Shape, SignInLink, sign_in_path
from grab_shared.errors import ForbiddenError, NotSignedInError
from grab_shared.web.problems import problems

router = APIRouter(prefix="/session", tags=["Signing in"], responses=problems(503))
link_router = APIRouter(prefix="/v1", tags=["Signing in"])


class Credentials(search_contract.Request):
    """Give one of these."""

    code: str = Field("", max_length=200)
    """From a sign-in link."""
    key: str = Field("", max_length=4096)


class Session(Shape):
    csrf_token: str | None
    """Send this as `X-CSRF-Token` with every request but a GET. Null if nobody is signed in."""


@link_router.post("/sign-in-links", status_code=201)
def create_sign_in_link(backend: TheBackend) -> SignInLink:
    """A link that signs one browser in, once, within an hour."""
    return SignInLink(path=sign_in_path(backend.sessions.new_code()))


@router.get("")
def get_session(request: Request, backend: TheBackend) -> Session:
    """Whether the browser's cookie is a live session's."""
    token = session_token(request)
    return Session(csrf_token=backend.sessions.csrf_token(token) if token and backend.sessions.is_live(token) else None)


@router.post("", responses=problems(400, 401, 403, 413, 422))
def sign_in(credentials: Credentials, request: Request, response: Response, backend: TheBackend) -> Session:
    """Sets an HttpOnly cookie, which stands in for the key for 30 days."""
    sessions = backend.sessions
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise ForbiddenError("Another site can't sign a browser in.")
    if credentials.code and not sessions.spend_code(credentials.code):
        raise NotSignedInError("That link has been used, or is over an hour old. Run `grab link` for another.")
    if not credentials.code and not sessions.is_key(credentials.key):
        raise NotSignedInError("That key is not valid.")
    token = sessions.begin()
    response.set_cookie(
        cookie_name(request),
        token,
        max_age=int(SESSION_LIFE.total_seconds()),
        httponly=True,
        samesite="strict",
        secure=request.headers.get("origin", "").startswith("https:"),  # TLS ends at a proxy, but the browser knows
    )
    return Session(csrf_token=sessions.csrf_token(token))


@router.delete("", status_code=204, responses=problems(403))
def sign_out(request: Request, response: Response, backend: TheBackend) -> None:
    """Ends the session on the server too."""
    if token := session_token(request):
        check_csrf(request, token, backend.sessions)
        backend.sessions.end(token)
        response.delete_cookie(cookie_name(request))
