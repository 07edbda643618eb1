"""Against an OpenID provider on loopback."""

import time

import httpx
import pytest
from fastapi.testclient import TestClient
from joserfc import jwt
from joserfc.jwk import OctKey, RSAKey

from tests.conftest import items, post

USERS = {"desk": ["newsroom", "everyone"], "visitor": ["unmapped"], "sre": ["ops"]}
GROUPS = {
    "newsroom": {"role": "editor", "library_ids": ["news", "not-made-yet"]},
    "everyone": {"role": "viewer", "library_ids": ["*"]},
    "ops": {"role": "admin", "library_ids": ["*"]},
}


@pytest.fixture
def site(new_site, issuer):
    for name, groups in USERS.items():
        httpx.put(f"{issuer}/users/{name}", json={"groups": groups}).raise_for_status()
    client = {"oidc_client_id": "grab", "oidc_client_secret": "secret"}
    site = new_site(oidc_issuer=issuer, oidc_groups=GROUPS, public_url="http://testserver", **client)
    post(site, "libraries", name="News", id="news")
    return site


def way_back(browser, user):
    return httpx.post(browser.get("/session/sso").headers["location"], data={"sub": user}).headers["location"]


def roles(client):
    return {library["id"]: library["role"] for library in items(client, "libraries")}


def token_for(issuer, user, audience):
    asked = {
        "client_id": audience,
        "redirect_uri": "http://testserver/",
        "response_type": "code",
        "scope": "openid",
        "nonce": "n",
    }
    back = httpx.post(f"{issuer}/oauth2/authorize", params=asked, data={"sub": user}).headers["location"]
    grant = {
        "grant_type": "authorization_code",
        "code": httpx.URL(back).params["code"],
        "redirect_uri": asked["redirect_uri"],
    }
    return httpx.post(f"{issuer}/oauth2/token", data=grant, auth=(audience, "secret")).json()["id_token"]


def test_groups_give_a_browser_its_roles_and_no_group_gives_nothing(site):
    expected = {
        "desk": {"default": "viewer", "news": "editor"},
        "visitor": {},
        "sre": {"default": "admin", "news": "admin"},
    }
    for user, its_roles in expected.items():
        browser = TestClient(site.app, follow_redirects=False)
        assert browser.get(way_back(browser, user)).headers["location"] == "/#/sign-in"
        assert roles(browser) == its_roles
        assert (browser.get("/v1/encoder").status_code == 200) == (user == "sre")
    assert [entry["principal_id"] for entry in items(site, "audit", action="signed_in")] == [
        "user:sre",
        "user:visitor",
        "user:desk",
    ]


def test_a_sign_in_ends_only_in_the_browser_that_began_it_and_only_once(site):
    browser, other = (TestClient(site.app, follow_redirects=False) for _ in range(2))
    other.get("/session/sso")
    back = way_back(browser, "desk")
    assert "failed" in other.get(back).headers["location"]
    assert other.get("/v1/me").status_code == 401
    other.cookies = dict(browser.cookies)
    assert "failed" not in browser.get(back).headers["location"]
    assert "failed" in other.get(back).headers["location"]


def test_a_bearer_token_must_be_the_providers_for_us_and_in_date(site, issuer, monkeypatch):
    def client(token):
        return TestClient(site.app, headers={"Authorization": f"Bearer {token}"})

    good = token_for(issuer, "desk", "grab")
    assert roles(client(good))["news"] == "editor"
    assert client(good).post("/v1/sign-in-links").status_code == 403
    claims = {"iss": issuer, "aud": "grab", "sub": "sre", "groups": ["ops"], "exp": time.time() + 99}
    not_the_providers = [
        jwt.encode({"alg": "RS256"}, claims, RSAKey.generate_key()),
        jwt.encode({"alg": "HS256"}, claims, OctKey.generate_key()),
    ]
    for token in (token_for(issuer, "sre", "another-service"), *not_the_providers, "eyJ.a.b"):
        assert client(token).get("/v1/me").status_code == 401
    tomorrow = time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert "expired" in client(good).get("/v1/me").json()["detail"]
