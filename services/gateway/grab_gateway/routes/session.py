"""Signing in to the web app."""

import logging

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from grab_gateway.access.admission import check_csrf, cookie_name, is_from_our_page, session_token
from grab_gateway.access.rules import VIEWER, Who
from grab_gateway.access.sessions import SESSION_LIFE
from grab_gateway.backend import Backend, TheBackend
from grab_shared import contract
from grab_shared.contract import Shape, SignInLink, examples, sign_in_path
from grab_shared.errors import ForbiddenError, NotFoundError, NotSignedInError, UnavailableError
from grab_shared.principal import Principal
from grab_shared.web.problems import problems

SSO_COOKIE = "grab_sso"
SSO_FAILED = "/#/sign-in?failed=1"

router = APIRouter(prefix="/session", tags=["Signing in"], responses=problems(503))
link_router = APIRouter(prefix="/v1", tags=["Signing in"])

log = logging.getLogger(__name__)


class Credentials(contract.Request):
    """Give one of these."""

    model_config = examples({"key": "grab_…"})

    code: str = Field("", max_length=200)
    """From a sign-in link."""
    key: str = Field("", max_length=4096)


class Session(Shape):
    csrf_token: str | None
    """Send this as `X-CSRF-Token` with every request but a GET. Null if nobody is signed in."""
    single_sign_on: bool
    """Whether a browser can go to `/session/sso` to sign in."""


@link_router.post("/sign-in-links", status_code=201, openapi_extra=VIEWER)
def create_sign_in_link(backend: TheBackend, who: Who) -> SignInLink:
    """A link that signs one browser in as your key, once, within an hour."""
    return SignInLink(path=sign_in_path(backend.sessions.new_code(who)))


@router.get("")
def get_session(request: Request, backend: TheBackend) -> Session:
    """Whether the browser's cookie is a live session's."""
    try:
        backend.sessions.owner(token := session_token(request) or "")
    except NotSignedInError:
        return _session(backend, None)
    return _session(backend, token)


@router.post("", responses=problems(400, 401, 403, 413, 422))
def sign_in(credentials: Credentials, request: Request, response: Response, backend: TheBackend) -> Session:
    """Sets an HttpOnly cookie, which stands in for the key for 30 days."""
    if not is_from_our_page(request):
        raise ForbiddenError("Another site can't sign a browser in.")
    who = backend.sessions.spend_code(credentials.code) if credentials.code else backend.holder_of(credentials.key)
    return _session(backend, _begin(backend, who, request, response))


@router.delete("", status_code=204, responses=problems(403))
def sign_out(request: Request, response: Response, backend: TheBackend) -> None:
    """Ends the session on the server too."""
    if token := session_token(request):
        check_csrf(request, token, backend.sessions)
        backend.sessions.end(token)
        response.delete_cookie(cookie_name(request))


@router.get("/sso", include_in_schema=False)
def begin_single_sign_on(request: Request, backend: TheBackend) -> Response:
    if not backend.provider:
        raise NotFoundError("Single sign-on is not set up.")
    try:
        url, to_bring_back = backend.provider.begin()
    except UnavailableError as error:
        return _sso_failed(error.for_operators)
    response = RedirectResponse(url, 303)
    # Lax, because the browser comes back from the provider's site.
    response.set_cookie(
        SSO_COOKIE, to_bring_back, 600, path="/session", httponly=True, secure=_is_https(backend, request)
    )
    return response


@router.get("/callback", include_in_schema=False)
def finish_single_sign_on(
    request: Request, backend: TheBackend, code: str = "", state: str = "", error: str = ""
) -> Response:
    if error or not backend.provider:
        return _sso_failed(f"The identity provider answered {error[:100]!r}.")
    try:
        user = backend.provider.finish(code, state, request.cookies.get(SSO_COOKIE, ""))
    except (NotSignedInError, UnavailableError) as refusal:
        return _sso_failed(refusal.for_operators if isinstance(refusal, UnavailableError) else str(refusal))
    response = RedirectResponse("/#/sign-in", 303)
    response.delete_cookie(SSO_COOKIE, path="/session")
    _begin(backend, backend.user(user), request, response)
    return response


def _sso_failed(cause: str) -> Response:
    log.warning("A single sign-on failed. %s", cause)
    return RedirectResponse(SSO_FAILED, 303)


def _begin(backend: Backend, who: Principal, request: Request, response: Response) -> str:
    token, seconds = backend.sessions.begin(who), int(SESSION_LIFE.total_seconds())
    secure = _is_https(backend, request)
    response.set_cookie(cookie_name(request), token, seconds, httponly=True, samesite="strict", secure=secure)
    return token


def _is_https(backend: Backend, request: Request) -> bool:
    """TLS ends at a proxy, but the browser knows."""
    return (request.headers.get("origin") or str(backend.settings.public_url)).startswith("https:")


def _session(backend: Backend, token: str | None) -> Session:
    return Session(csrf_token=token and backend.sessions.csrf_token(token), single_sign_on=bool(backend.provider))
