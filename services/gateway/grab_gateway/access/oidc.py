"""Single sign-on: the authorization code flow for browsers, and the provider's own tokens for services."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, NamedTuple

import httpx2
from authlib.integrations.httpx_client import OAuth2Client, OAuthError
from cachetools import TTLCache, cached
from joserfc import jwt
from joserfc.errors import InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet

from grab_shared.errors import NotSignedInError, UnavailableError
from grab_shared.settings import Settings

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
TIMEOUT_SECONDS = 5
CLOCK_SKEW_SECONDS = 30


class User(NamedTuple):
    id: str
    name: str
    groups: list[str]


class Provider:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.issuer, self.client_id = settings.require("oidc_issuer"), settings.require("oidc_client_id")
        self.callback = f"{settings.require('public_url').rstrip('/')}/session/callback"
        self.document = cached(TTLCache(1, 3600), lock=Lock())(self._read_document)
        # A token with a new key has the keys read again, but strangers' tokens can cause that only so often.
        self.newest_keys = cached(TTLCache(1, 10), lock=Lock())(self._read_keys)
        self.keys = cached(TTLCache(1, 600), lock=Lock())(lambda: self.newest_keys())

    def begin(self) -> tuple[str, str]:
        """Where to send a browser, and what it must bring back."""
        state, nonce, verifier = (secrets.token_urlsafe(32) for _ in range(3))
        with self._client() as client:
            url, _ = client.create_authorization_url(
                self.document()["authorization_endpoint"], state, verifier, nonce=nonce
            )
        return url, f"{state}.{nonce}.{verifier}"

    def finish(self, code: str, state: str, brought: str) -> User:
        expected_state, nonce, verifier, *_ = *brought.split("."), "", ""
        if not (verifier and secrets.compare_digest(state.encode(), expected_state.encode())):
            raise NotSignedInError("This sign-in was not begun in this browser, or took too long.")
        try:
            with self._client() as client, _reaching():
                tokens = client.fetch_token(self.document()["token_endpoint"], code=code, code_verifier=verifier)
        except OAuthError as error:
            raise NotSignedInError(f"The identity provider refused ({error.error}).") from None
        return self._user(tokens.get("id_token", ""), self.client_id, nonce={"essential": True, "value": nonce})

    def bearer(self, token: str) -> User:
        return self._user(token, self.settings.oidc_audience or self.client_id)

    def _user(self, token: str, audience: str, **more: Any) -> User:
        rules = jwt.JWTClaimsRegistry(
            leeway=CLOCK_SKEW_SECONDS,
            iss={"essential": True, "value": self.issuer},
            aud={"essential": True, "value": audience},
            sub={"essential": True},
            exp={"essential": True},
            **more,
        )
        try:
            try:
                claims = jwt.decode(token, self.keys(), ALGORITHMS).claims
            except InvalidKeyIdError:
                claims = jwt.decode(token, self.newest_keys(), ALGORITHMS).claims
            rules.validate(claims)
        except (JoseError, ValueError, TypeError) as error:
            raise NotSignedInError(f"That token is not valid ({getattr(error, 'error', 'malformed')}).") from None
        name = claims.get("email") or claims.get("preferred_username") or claims.get("name") or claims["sub"]
        return User(f"user:{claims['sub']}", str(name), _groups(claims, self.settings.oidc_groups_claim))

    def _client(self) -> OAuth2Client:
        secret = self.settings.oidc_client_secret
        return OAuth2Client(
            self.client_id,
            secret and secret.get_secret_value().strip(),
            scope=self.settings.oidc_scopes,
            redirect_uri=self.callback,
            code_challenge_method="S256",
            timeout=TIMEOUT_SECONDS,
        )

    def _read_document(self) -> Any:
        return _read(f"{self.issuer.rstrip('/')}/.well-known/openid-configuration")

    def _read_keys(self) -> KeySet:
        return KeySet.import_key_set(_read(self.document()["jwks_uri"]))


def _groups(claims: Any, path: str) -> list[str]:
    """Keycloak nests them, as in realm_access.roles, and Auth0's claim names are URLs, dots and all."""
    for name in [path] if path in claims else path.split("."):
        claims = claims.get(name) if isinstance(claims, dict) else None
    return [group for group in (claims if isinstance(claims, list) else [claims]) if isinstance(group, str)]


def _read(url: str) -> Any:
    with _reaching():
        return httpx2.get(url, timeout=TIMEOUT_SECONDS).raise_for_status().json()


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (httpx2.HTTPError, ValueError) as error:
        raise UnavailableError.of("identity provider") from error
